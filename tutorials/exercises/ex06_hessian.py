"""Exercise 6. The Hessian, and Newton's step

Read first: 05_newton_raphson.py

The score says which way is up. The Hessian says how soon the slope runs out.
"""

import numpy as np
from ex03_logistic import sigmoid
from ex04_score import score

import scratchmle as mle
from scratchmle.course.real_data import compare, tumours


def hessian(beta, X, y):
    """The second derivatives of your `loglik` in β, with shape (k, k).

        H = −Σ pᵢ(1 − pᵢ)xᵢxᵢᵀ = −XᵀWX,   W = diag(p(1 − p))

    y drops out. It is an argument so that all three functions are called alike.
    """
    raise NotImplementedError  # your code goes here


def newton_step(g, H):
    """The step s to the top of the parabola with gradient g and Hessian H.

    That parabola is gᵀs + ½sᵀHs, and its own gradient, g + Hs, is zero at

        s = −H⁻¹g
    """
    raise NotImplementedError  # your code goes here


# Given: your code on real data. `scratchmle check 6` runs it once the rest passes.
def on_real_data():
    X, y = tumours()
    beta = np.zeros(3)
    for _ in range(8):
        beta = beta + newton_step(score(beta, X, y), hessian(beta, X, y))

    library = mle.LogisticRegression().fit(X[:, 1:], y).result_
    compare(
        "Which tumours are malignant? After only 8 of your steps, with no rate to choose:",
        (["intercept", "radius", "texture"], beta, library.params),
    )


if __name__ == "__main__":
    on_real_data()
