"""Links: how η becomes a probability, p = F(η).

    logit     F = 1/(1 + e^−η)     the logistic distribution
    probit    F = Φ(η)             the normal
    cloglog   F = 1 − exp(−e^η)    Gumbel's, of a minimum

F rounds to 0 or 1 long before a likelihood stops changing. So each link gives log F
and log(1 − F), each with its first two derivatives, and nothing is clipped.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np
import scipy
from numpy.polynomial.polynomial import polyval

from ..base.types import Vector
from .special import log_normal_cdf

Tail: TypeAlias = tuple[Vector, Vector, Vector]  # a log-probability, its slope and bend


class Link(NamedTuple):
    name: str
    chances: Callable[[Vector], tuple[Vector, Vector]]  # F and 1 − F, each exact
    log_cdf: Callable[[Vector], Tail]  # log F
    log_survival: Callable[[Vector], Tail]  # log(1 − F)
    # The η at which F is p. It takes 1 − p too, whose digits a p near 1 has lost.
    quantile: Callable[[Vector, Vector], Vector]


@np.errstate(over="ignore")
def logistic_chances(eta: Vector) -> tuple[Vector, Vector]:
    return 1 / (1 + np.exp(-eta)), 1 / (1 + np.exp(eta))


def log_logistic_cdf(eta: Vector) -> Tail:
    odds = np.exp(-np.abs(eta))  # it cannot overflow
    likely = 1 / (1 + odds)
    unlikely = odds * likely
    return (
        np.minimum(eta, 0) - np.log1p(odds),  # log p
        np.where(eta > 0, unlikely, likely),  # 1 − p
        -likely * unlikely,  # −p(1 − p)
    )


def log_logistic_survival(eta: Vector) -> Tail:
    value, slope, bend = log_logistic_cdf(-eta)  # 1 − F(η) = F(−η)
    return value, -slope, bend


def normal_chances(eta: Vector) -> tuple[Vector, Vector]:
    tail, is_high = scipy.special.ndtr(-np.abs(eta)), eta > 0
    return np.abs(is_high - tail), np.abs(~is_high - tail)  # 1 − tail, or the tail


def log_normal_survival(eta: Vector) -> Tail:
    value, slope, bend = log_normal_cdf(-eta)
    return value, -slope, bend


def normal_quantile(p: Vector, q: Vector) -> Vector:
    return np.where(p < q, scipy.special.ndtri(p), -scipy.special.ndtri(q))


@np.errstate(over="ignore")
def gumbel_chances(eta: Vector) -> tuple[Vector, Vector]:
    log_q = -np.exp(eta)
    return -np.expm1(log_q), np.exp(log_q)


@np.errstate(all="ignore")
def log_gumbel_cdf(eta: Vector) -> Tail:
    """log(1 − e^−u), where u = e^η. Far to the left it is η itself."""
    u = np.minimum(np.exp(eta), 1000)  # beyond this, F is 1
    share = np.where(u > 0, -np.expm1(-u) / u, 1)  # F/u
    slope = np.exp(-u) / share  # λ = u/(eᵘ − 1)
    series = u * polyval(u, [1 / 2, -1 / 12, 0, 1 / 720, 0, -1 / 30240])
    shortfall = np.where(u < 0.02, series, 1 - slope)  # 1 − λ, without cancelling
    value = np.where(u < 1, eta + np.log(share), np.log1p(-np.exp(-u)))
    return value, slope, slope * (shortfall - u)


@np.errstate(over="ignore")
def log_gumbel_survival(eta: Vector) -> Tail:
    value = -np.exp(eta)  # it is its own derivative
    return value, value, value


LOGIT = Link(
    "logit",
    logistic_chances,
    log_logistic_cdf,
    log_logistic_survival,
    lambda p, q: np.log(p / q),
)
PROBIT = Link(
    "probit", normal_chances, log_normal_cdf, log_normal_survival, normal_quantile
)
CLOGLOG = Link(
    "cloglog",
    gumbel_chances,
    log_gumbel_cdf,
    log_gumbel_survival,
    lambda p, q: np.log(np.log1p(p / q)),
)
LINKS = {link.name: link for link in (LOGIT, PROBIT, CLOGLOG)}
