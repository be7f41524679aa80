"""Exercise 14. The likelihood in Cython

Read first: 14d_cython_step_by_step.py

Cython is Python with C types, and `scratchmle check` compiles this file for you. A loop
over typed numbers becomes a loop in C. A name with no type may stay a Python object.

    cdef double total = 0       a C number with 16 digits, like Python's float
    cdef Py_ssize_t i           a C integer, for an index
    X.shape[0], X[i, j]         the number of rows of a typed array, and one entry
    exp, log, log1p, fabs       from the C library; log1p(x) is log(1 + x)

Put the `cdef` lines at the top of the function, outside any loop.
"""

from libc.math cimport exp, fabs, log, log1p

import numpy as np
from ex04_score import numeric_gradient
from ex05_gradient_ascent import gradient_ascent

import scratchmle as mle
from scratchmle.course.real_data import compare, tumours


def loglik(const double[:] beta, const double[:, :] X, const double[:] y):
    """Exercise 3's log-likelihood, as a loop over the rows with no NumPy in it.

    For each row, add up η = Σⱼ xⱼβⱼ in an inner loop. Then add to the total

        yη − log(1 + e^η) = yη − max(η, 0) − log(1 + e^−|η|)

    The second form cannot overflow.
    """
    cdef Py_ssize_t i, j
    cdef double eta
    cdef double total = 0
    for i in range(X.shape[0]):
        eta = 0
        for j in range(X.shape[1]):
            eta += X[i, j] * beta[j]
        total += y[i] * eta - max(eta, 0) - log1p(exp(-fabs(eta)))
    return total


# Given: your code on real data. `scratchmle check 14` runs it once the rest passes.
def on_real_data():
    X, y = tumours()

    def gradient(beta):
        return np.asarray(numeric_gradient(lambda b: loglik(b, X, y), beta, 1e-5))

    beta, _ = gradient_ascent(gradient, np.zeros(3), 0.01, 1e-6, 1000)

    library = mle.LogisticRegression().fit(X[:, 1:], y).result_
    compare(
        "Which tumours are malignant? By your gradient ascent, on your kernel:",
        (["intercept", "radius", "texture"], beta, library.params),
        ("log-likelihood", loglik(beta, X, y), library.loglik),
    )
