"""The gamma distribution's tails, for censored rows. With z = x/s:

cdf        P(k, z), the lower incomplete gamma function
survival   Q(k, z) = 1 − P(k, z), the upper one
"""

from collections.abc import Callable

import numpy as np
import scipy

from ..base.types import Vector
from ..likelihood.censoring import each
from ..likelihood.family import RowTerms
from ..likelihood.special import LOG_SQRT_2PI, log_gap, stirling_error
from ..likelihood.tails import chain

TINY = 1e-250  # a tail that is about to underflow


def log_upper(shape: float, z: Vector) -> Vector:
    """log Q. Where Q underflows, Legendre's continued fraction needs only a few terms."""
    tail = scipy.special.gammaincc(shape, z)
    logs, far = np.log(tail), tail < TINY
    if far.any():
        t, fraction = z[far], 0.0
        for j in range(20, 0, -1):
            fraction = j * (j - shape) / (t + 2 * j + 1 - shape - fraction)
        logs[far] = log_front(shape, t, shape) - np.log(t + 1 - shape - fraction)
    return logs


def log_lower(shape: float, z: Vector) -> Vector:
    """log P. Where P underflows, it is zᵏe^−z/Γ(k + 1) times Kummer's series."""
    tail = scipy.special.gammainc(shape, z)
    logs, far = np.log(tail), tail < TINY
    if far.any():
        series = scipy.special.hyp1f1(1, shape + 1, z[far])
        logs[far] = log_front(shape, z[far], shape) + np.log(series / shape)
    return logs


def log_front(shape: float, x: Vector, mean: float) -> Vector:
    """log zᵏe^−z/Γ(k) for z = kx/mean, in the form with no large term. See gamma.py."""
    constant = np.log(shape) / 2 - LOG_SQRT_2PI - stirling_error(shape)[0]
    return constant - shape * log_gap(x, mean)


def tail_terms(
    log_tail: Callable[[float, Vector], Vector], x: Vector, shape: float, scale: float
) -> RowTerms:
    """`log_upper` or `log_lower`, with its derivatives in k and s."""
    terms = _differenced(log_tail, x, shape, scale)
    if (is_most := terms.loglik > -0.01).any():  # then the other tail has the digits
        other = log_lower if log_tail is log_upper else log_upper
        rest = _differenced(other, x[is_most], shape, scale)
        odds = 1 / np.expm1(-rest.loglik)
        better = chain(
            (-np.log1p(odds), -odds, -odds * (1 + odds)), rest
        )  # log(1 − e^g)
        better = each(lambda v: np.where(odds == 0, 0, v), better)
        each(lambda whole, part: np.place(whole, is_most, part), terms, better)
    return terms


def _differenced(
    log_tail: Callable[[float, Vector], Vector], x: Vector, shape: float, scale: float
) -> RowTerms:
    """The derivative in k is no standard function, so that one is differenced, to 1e-9."""
    z, h = x / scale, 0.005 * min(shape, shape**0.5)
    far_back, back, here, on, far_on = (
        log_tail(shape + j * h, z) for j in range(-2, 3)
    )
    by_k = (8 * (on - back) - (far_on - far_back)) / (12 * h)
    by_kk = (16 * (on + back) - (far_on + far_back) - 30 * here) / (12 * h * h)
    sign = 1 if log_tail is log_upper else -1  # a larger scale adds to the upper tail
    H = sign * np.exp(log_front(shape, z, shape) - here)  # ± z·density/tail
    by_sk = H * (np.log(z) - scipy.special.digamma(shape) - by_k) / scale
    by_ss = -H * (1 + shape - z + H) / scale**2
    return RowTerms(here, [by_k, H / scale], [[by_kk], [by_sk, by_ss]])
