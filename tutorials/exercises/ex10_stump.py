"""Exercise 10. The best stump

Read first: 13_adaboost.py

A stump asks one question about one column. It is a tuple (column, threshold, sign), where
the sign is 1 or −1. Here the labels y are 1 or −1 too, X has no column of ones, and each
row has a weight. The weights w add up to 1.
"""

import numpy as np
from ex01_coin import grid_search

import scratchmle as mle
from scratchmle.course.real_data import compare, tumours


def stump_predict(stump, X):
    """The stump's answer for each row, with shape (n,).

    With x the row's value in the stump's column,

        h(x) = −sign  if x ≤ threshold,   and   sign  if x > threshold
    """
    raise NotImplementedError  # your code goes here


def weighted_error(stump, X, y, w):
    """The weight of the rows that the stump gets wrong: ε = Σ wᵢ·[h(xᵢ) ≠ yᵢ]."""
    raise NotImplementedError  # your code goes here


def best_stump(X, y, w):
    """The stump (column, threshold, sign) with the least weighted error.

    ε has no slope to follow, so try them all: every column, each of that column's values
    as the threshold, and both signs. If several tie, any of them will do.
    """
    raise NotImplementedError  # your code goes here


# Given: your code on real data. `scratchmle check 10` runs it once the rest passes.
def on_real_data():
    X, y = tumours(standardised=False)
    X, y, w = X[:, 1:], 2 * y - 1, np.full(len(y), 1 / len(y))
    stump = best_stump(X, y, w)
    name = ["radius", "texture"][stump[0]]

    library = mle.AdaBoostClassifier(n_estimators=1, criterion="error").fit(X, y)
    compare(
        f"The best single question about a tumour: is its {name} above {stump[1]:g}?",
        ("error", weighted_error(stump, X, y, w), library.estimator_errors_[0]),
    )


if __name__ == "__main__":
    on_real_data()
