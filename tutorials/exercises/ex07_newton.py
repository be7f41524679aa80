"""Exercise 7. Newton-Raphson with a line search

Read first: 05_newton_raphson.py

Far from the top, Newton's step points uphill but can be much too long.
"""

import numpy as np
from ex03_logistic import loglik
from ex04_score import score
from ex06_hessian import hessian, newton_step

import scratchmle as mle
from scratchmle.course.real_data import compare, tumours


def line_search(f, beta, step):
    """The first of the points β + s, β + s/2, β + s/4, … that is no lower than β:

        f(point) ≥ f(β)

    Outside its domain f may return NaN. Such a point is not good enough.
    """
    raise NotImplementedError  # your code goes here


def newton(f, gradient, curvature, start, tol, max_steps):
    """Climb f from `start`, and return the β that you reach.

    `gradient` and `curvature` are functions of β, which give g and the Hessian H. Do this
    at most `max_steps` times:

        s = newton_step(g, H)
        stop if   gᵀs ≤ tol             (the parabola promises a rise of only ½gᵀs)
        or else   β ← line_search(f, β, s)
    """
    raise NotImplementedError  # your code goes here


def fit_logistic(X, y):
    """The most likely β, by your `newton` on your `loglik`, `score` and `hessian`.

    Start from zeros, with tol = 1e-10 and at most 100 steps.
    """
    raise NotImplementedError  # your code goes here


# Given: your code on real data. `scratchmle check 7` runs it once the rest passes.
def on_real_data():
    X, y = tumours(standardised=False)  # gradient ascent stalls on these
    beta = fit_logistic(X, y)

    library = mle.LogisticRegression().fit(X[:, 1:], y).result_
    compare(
        "Which tumours are malignant? In the units that were measured:",
        (["intercept", "radius", "texture"], beta, library.params),
        ("log-likelihood", loglik(beta, X, y), library.loglik),
    )


if __name__ == "__main__":
    on_real_data()
