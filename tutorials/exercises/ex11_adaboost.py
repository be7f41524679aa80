"""Exercise 11. AdaBoost

Read first: 13_adaboost.py

Each new stump attends to the rows that the earlier ones got wrong, and then they vote.
The labels y are 1 or −1. You may assume that no stump is perfect, so that 0 < ε < 1.
"""

import numpy as np
from ex10_stump import best_stump, stump_predict, weighted_error

import scratchmle as mle
from scratchmle.course.real_data import compare, tumours


def vote(error):
    """The vote of a stump whose weighted error is ε: α = log((1 − ε)/ε)."""
    raise NotImplementedError  # your code goes here


def reweight(w, is_wrong, alpha):
    """The next round's weights, with shape (n,). `is_wrong` is an array of booleans.

    Multiply the weight of each wrong row by e^α. Then rescale all the weights, so that
    they add up to 1 again.
    """
    raise NotImplementedError  # your code goes here


def adaboost(X, y, n_rounds):
    """The pair (stumps, votes): two lists, with an entry for each round.

    Start with every weight at 1/n. In each round, find the `best_stump` for the weights,
    give it the `vote` that its `weighted_error` earns, and `reweight` the rows.
    """
    raise NotImplementedError  # your code goes here


def boosted_predict(stumps, votes, X):
    """Each row's label, with shape (n,): 1 where F(x) = Σ α·h(x) > 0, and else −1."""
    raise NotImplementedError  # your code goes here


# Given: your code on real data. `scratchmle check 11` runs it once the rest passes.
def on_real_data():
    X, y = tumours(standardised=False)
    X, y = X[::4, 1:], 2 * y[::4] - 1  # a quarter, in case your search is plain loops
    stumps, votes = adaboost(X, y, 5)
    share_right = np.mean(boosted_predict(stumps, votes, X) == y)

    library = mle.AdaBoostClassifier(n_estimators=5, criterion="error").fit(X, y)
    compare(
        f"Five questions about the radius and texture of {len(y)} tumours:",
        ([f"vote {i}" for i in range(1, 6)], votes, library.estimator_weights_),
        ("share classified rightly", share_right, library.score(X, y)),
    )


if __name__ == "__main__":
    on_real_data()
