"""Exercise 3. A logistic log-likelihood that cannot overflow

Read first: 04_logistic_regression.py

Each row is now a coin of its own, whose log-odds are η = xᵀβ. From here on, X has n rows
and k columns, `beta` has shape (k,), and y has shape (n,) and holds 0 or 1. For an
intercept, the caller gives X a column of ones.
"""

import numpy as np
from ex01_coin import grid_search

import scratchmle as mle
from scratchmle.course.real_data import compare, tumours


def sigmoid(eta):
    """The probability p = 1/(1 + e^−η), for each value in the array `eta`.

    It must be right at η = ±1,000, although e^710 is too large for a float.
    """
    return np.exp(-np.logaddexp(0, -eta))  # log p = −log(1 + e^−η)


def loglik(beta, X, y):
    """The log-likelihood, one number.

        ℓ(β) = Σ y log p + (1 − y) log(1 − p) = Σ yη − log(1 + e^η),   η = Xβ

    It too must be right at η = ±1,000. A row with y = 0 and η = 1,000 adds −1,000.
    """
    eta = X @ beta
    return np.sum(y * eta - np.logaddexp(0, eta))


# Given: your code on real data. `scratchmle check 3` runs it once the rest passes.
def on_real_data():
    X, y = tumours()
    X = X[:, :2]  # the ones and the radius: a grid in more dimensions takes too long
    best = np.zeros(2)
    for spacing in 1, 0.1, 0.01, 0.001:  # a finer grid around each winner
        moves = spacing * np.arange(-10, 11)
        grid = [best + np.array([a, b]) for a in moves for b in moves]
        best = grid_search(lambda beta: loglik(beta, X, y), grid)

    library = mle.LogisticRegression().fit(X[:, 1:], y).result_
    compare(
        "Does a tumour's radius tell whether it is malignant? By 1,764 guesses:",
        (["intercept", "radius"], best, library.params),
        ("log-likelihood", loglik(best, X, y), library.loglik),
    )


if __name__ == "__main__":
    on_real_data()
