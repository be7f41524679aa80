"""Exercise 15. The likelihood, score and Hessian in one loop

Read first: 14d_cython_step_by_step.py

Your NumPy functions each find η and p again, and each makes its own trips through
memory. One loop can visit a row once, and add its share to all three sums.

Start from your loop of exercise 14. To fill an array at the speed of C, give it a type:

    cdef double[:] score = np.zeros(k)
    cdef double[:, :] hessian = np.zeros((k, k))

`np.asarray(score)` turns it back into a NumPy array, with no copy.
"""

from libc.math cimport exp, fabs, log, log1p

import numpy as np
from ex07_newton import newton
from ex08_inference import standard_errors

import scratchmle as mle
from scratchmle.course.real_data import compare, tumours


def sums(const double[:] beta, const double[:, :] X, const double[:] y):
    """The triple (ℓ, score, Hessian): a number, and arrays of shape (k,) and (k, k).

    With η = xᵀβ and p = 1/(1 + e^−η), each row adds

        yη − max(η, 0) − log(1 + e^−|η|)     to ℓ
        (y − p)·xⱼ                           to entry j of the score
        −p(1 − p)·xⱼxₘ                       to entry (j, m) of the Hessian
    """
    raise NotImplementedError  # your code goes here


# Given: your code on real data. `scratchmle check 15` runs it once the rest passes.
def on_real_data():
    X, y = tumours(standardised=False)

    def part(index):
        return lambda beta: np.asarray(sums(beta, X, y)[index])

    beta = newton(part(0), part(1), part(2), np.zeros(3), 1e-10, 100)
    se = standard_errors(part(2)(beta))

    library = mle.LogisticRegression().fit(X[:, 1:], y).result_
    names = ["intercept", "radius", "texture"]
    compare(
        "Which tumours are malignant? Your kernel, your optimiser and your errors:",
        (names, beta, library.params),
        ([f"standard error, {name}" for name in names], se, library.se),
        ("log-likelihood", part(0)(beta), library.loglik),
    )
