"""Pieces of the binomial's ℓ that keep their digits, however many trials there are."""

import numpy as np
import scipy

from ..base.types import Vector
from .special import LARGE, LOG_SQRT_2PI, exp_gap, stirling_series, tabulated


def times(factor: Vector, term: Vector) -> Vector:
    """Their product, in which 0·∞ is 0: what never happened may be impossible."""
    return factor * np.where(factor == 0, 0, term)


def log_ratio(y: Vector, a: Vector, failures: Vector, b: Vector) -> Vector:
    """y·a + failures·b, where a = log(p/p̂) and b = log(q/q̂).

    Near p̂ the two cancel. But y(eᵃ − 1) + failures·(eᵇ − 1) = n(p + q) − n = 0, so we
    may take that away, which leaves two terms of one sign.
    """
    total = times(y, a) + times(failures, b)
    near = np.flatnonzero(np.maximum(np.abs(a), np.abs(b)) < 0.1)
    total[near] = -y[near] * exp_gap(a[near]) - failures[near] * exp_gap(b[near])
    return total


def best_binomial(y: Vector, failures: Vector) -> tuple[Vector, Vector, Vector]:
    """log p̂, log q̂, and ℓ* = log C(n, y) + y log p̂ + failures·log q̂.

    Small counts repeat, so each pair of them is worked out once.
    """
    sizes = int(y.max()) + 1, int(failures.max()) + 1
    if 4 * sizes[0] * sizes[1] > len(y):
        return _best_binomial(y, failures)
    table = _best_binomial(*np.indices(sizes, float).reshape(2, -1))
    places = (y * sizes[1] + failures).astype(np.intp)
    return table[0][places], table[1][places], table[2][places]


def _best_binomial(y: Vector, failures: Vector) -> tuple[Vector, Vector, Vector]:
    # The log of a share of 0 is only ever multiplied by 0, so it is given as 0.
    log_p_hat = -np.log1p(failures / np.maximum(y, 1)) * (y > 0)
    log_q_hat = -np.log1p(y / np.maximum(failures, 1)) * (failures > 0)
    of_y, of_failures, of_n = (tabulated(_rest, m) for m in (y, failures, y + failures))
    return log_p_hat, log_q_hat, of_n - of_y - of_failures


def _rest(m: Vector) -> Vector:
    """log m! − (m log m − m), which by Stirling is log √(2πm) + δ(m)."""
    large = np.maximum(m, LARGE)
    by_series = np.log(large) / 2 + LOG_SQRT_2PI + stirling_series(1 / large)[0]
    few = np.arange(LARGE + 1.0)
    as_typed = scipy.special.gammaln(few + 1) - scipy.special.xlogy(few, few) + few
    return np.where(m < LARGE, as_typed[np.minimum(m, LARGE).astype(int)], by_series)
