# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
"""A first kernel: logistic regression's sums, in one plain loop over the rows.

This is Python with types. `cdef double` makes a name a C number, and `double[:]`, a
typed memoryview, reads a NumPy array in place. So the loop compiles to plain C. The
line above turns off Python's checks of each index and each division.
"""

from libc.math cimport exp, fabs, log1p

import numpy as np


def sums(
    const double[:] beta not None,
    const double[:, :] X not None,
    const double[:] y not None,
    int order=2,
):
    """(ℓ, score, Hessian) at β, for arrays of float64. y is 0 or 1.

    For an intercept, give X a column of ones. Derivatives beyond `order` stay 0.
    """
    cdef Py_ssize_t i, j, k, n_rows = X.shape[0], n_columns = X.shape[1]
    if beta.shape[0] != n_columns or y.shape[0] != n_rows:  # no index is checked below
        raise ValueError(f"to match X, beta needs {n_columns} values and y {n_rows}")

    cdef double loglik = 0
    cdef double[:] score = np.zeros(n_columns)
    cdef double[:, :] hessian = np.zeros((n_columns, n_columns))
    cdef double eta, sign, margin, odds, p_likely, p_unlikely, slope, curvature

    for i in range(n_rows):
        eta = 0
        for j in range(n_columns):
            eta += X[i, j] * beta[j]  # η = xᵀβ

        sign = 2 * y[i] - 1  # with y as ±1 we never form 1 − p, which can cancel
        margin = sign * eta  # positive where the model leans toward the right label
        odds = exp(-fabs(eta))  # e^−|η| cannot overflow
        p_likely = 1 / (1 + odds)  # the larger of p and 1 − p
        p_unlikely = odds / (1 + odds)  # the smaller

        loglik += min(margin, 0) - log1p(odds)  # ℓ = Σ −log(1 + e^−margin)
        slope = sign * (p_unlikely if margin > 0 else p_likely)  # ℓ′ = y − p
        curvature = -p_likely * p_unlikely  # ℓ″ = −p(1 − p)

        if order >= 1:
            for j in range(n_columns):
                score[j] += slope * X[i, j]  # score = Σ ℓ′x
        if order >= 2:
            for j in range(n_columns):
                for k in range(n_columns):
                    hessian[j, k] += curvature * X[i, j] * X[i, k]  # Hessian = Σ ℓ″xxᵀ

    return loglik, np.asarray(score), np.asarray(hessian)


# A fit runs the tuned pass, blocked_pass.pxi. It finds the same sums, with more tricks:
#
#   blocks.pxi       copies 128 rows at a time into columns that stay in the cache, so
#                    that every later loop runs along memory, whatever X's layout.
#   vector_math.pxi  writes exp and log as arithmetic. A call to the C library takes
#                    one number, and stops the loop around it from being vectorised.
#   row_terms.pxi    gives ℓ, ℓ′ and ℓ″ a loop of their own, with no call or branch, so
#                    that each instruction works on several rows.
#   products.pxi     keeps several running sums in registers, so that no addition waits
#                    for the last, and skips the half of the Hessian that is a mirror.
#   meson.build      compiles it all for each width of vector register, so that a new
#                    CPU uses its widest and an old one still runs.
#   passes.py        gives chunks of rows to threads, so that every core works.
#
# docs/benchmarks.md and lesson 15 measure the gain.
