"""Pieces of densities that lose their digits if they are typed as the textbook has them.

Each is a difference of two nearly equal numbers somewhere in its range. There we use a
series for the difference itself.
"""

import math
from collections.abc import Callable

import numpy as np
import scipy
from numpy.polynomial.polynomial import polyval

from ..base.types import Vector

LOG_SQRT_2PI = math.log(2 * math.pi) / 2

# Stirling's series: log Γ(k) − (k − ½) log k + k − log √2π = Σ cⱼ/k^(2j+1), for k ≥ 16.
STIRLING = np.array([1 / 12, -1 / 360, 1 / 1260, -1 / 1680, 1 / 1188, -691 / 360360])
POWERS = np.arange(1, 12, 2)
LARGE = 16


def trigamma(x: Vector | float) -> Vector:
    return scipy.special.zeta(2, x)  # ψ′(x) = Σ 1/(x + j)²


def stirling_series(u: Vector) -> tuple[Vector, Vector, Vector]:
    """Σ cⱼu^(2j+1) for u = 1/k, and its first two derivatives in u."""
    square = u * u
    return (
        u * polyval(square, STIRLING),
        polyval(square, STIRLING * POWERS),
        u * polyval(square, (STIRLING * POWERS * (POWERS - 1))[1:]),
    )


def stirling_error(k: float) -> tuple[float, float, float]:
    """δ(k) = log Γ(k) − (k − ½) log k + k − log √2π, and its first two derivatives."""
    if k < LARGE:
        return (
            math.lgamma(k) - (k - 0.5) * math.log(k) + k - LOG_SQRT_2PI,
            scipy.special.digamma(k) - math.log(k) + 0.5 / k,
            float(trigamma(k)) - 1 / k - 0.5 / k / k,
        )
    terms = STIRLING * (1 / k) ** POWERS
    return terms.sum(), -terms @ POWERS / k, terms @ (POWERS * (POWERS + 1)) / k / k


def gamma_constant(k: Vector) -> tuple[Vector, Vector, Vector]:
    """c(k) = k log k − k − log Γ(k) = ½ log(k/2π) − δ(k), and its first two derivatives."""
    u, log_k = 1 / np.maximum(k, LARGE), np.log(k)
    delta, slope, bend = stirling_series(u)
    by_series = (
        log_k / 2 - LOG_SQRT_2PI - delta,
        u * (0.5 + u * slope),
        -u * u * (0.5 + u * (2 * slope + u * bend)),
    )
    as_typed = (
        k * log_k - k - scipy.special.gammaln(k),
        log_k - scipy.special.digamma(k),
        1 / k - trigamma(k),
    )
    value, slope, bend = np.where(k < LARGE, as_typed, by_series)
    return value, slope, bend


def exp_gap(w: Vector) -> Vector:
    """eʷ − 1 − w = w²/2! + w³/3! + … ≥ 0"""
    gap = np.expm1(w) - w
    near = np.flatnonzero(np.abs(w) < 0.01)
    gap[near] = w[near] ** 2 * polyval(w[near], 1 / np.cumprod(np.arange(2, 9)))
    return gap


def log1p_cubic(x: Vector) -> Vector:
    """(log(1 + x) − x + x²/2)/x³, for −0.29 < x < 0.41.

    With s = x/(2 + x), log(1 + x) = 2(s + s³/3 + s⁵/5 + …), and 2s cancels the rest.
    """
    inverse = 1 / (2 + x)
    tail = polyval((x * inverse) ** 2, 1 / np.arange(3, 23, 2))
    return inverse / 2 + 2 * tail * inverse**3


def log_gap(x: Vector, centre: float) -> Vector:
    """u − log(1 + u) ≥ 0, where 1 + u = x/centre."""
    u = (x - centre) / centre
    gap = u - np.log(x / centre)
    if (near := np.abs(u) < 0.01).any():
        gap[near] = u[near] ** 2 * (0.5 - u[near] * log1p_cubic(u[near]))
    return gap


@np.errstate(divide="ignore", invalid="ignore")
def log1p_ratio(x: Vector) -> tuple[Vector, Vector, Vector]:
    """L(x) = log(1 + x)/x for x ≥ 0, and its first two derivatives. L(0) = 1."""
    near, inverse = x < 0.4, 1 / (1 + x)
    series = _log1p_ratio_near_zero(x)
    value = np.where(near, series[0], np.log1p(x) / x)
    slope = np.where(near, series[1], (inverse - value) / x)
    bend = np.where(near, series[2], -(inverse**2 + 2 * slope) / x)
    return value, slope, bend


def _log1p_ratio_near_zero(x: Vector) -> tuple[Vector, Vector, Vector]:
    x = np.minimum(x, 0.4)
    cubic, inverse = log1p_cubic(x), 1 / (1 + x)
    return (
        1 - x * (0.5 - x * cubic),
        0.5 - inverse - x * cubic,
        2 * cubic - x * inverse**2,
    )


@np.errstate(all="ignore")
def damped_mean(log_mu: Vector, a: float) -> tuple[Vector, Vector, Vector]:
    """G = log(1 + aμ)/a, and its first two derivatives in a. At a = 0 it is μ.

    μ may overflow where G does not: then log(1 + aμ) is log a + log μ.
    """
    mu = np.exp(log_mu)
    x, m = a * mu, 1 / (a + 1 / mu)
    value = np.where(x < np.inf, np.log1p(x), np.log(a) + log_mu) / a
    slope = (m - value) / a
    bend = -(m * m + 2 * slope) / a
    near = x < 0.4  # there those cancel, but G = μ·L(aμ)
    ratio, ratio_slope, ratio_bend = _log1p_ratio_near_zero(x)
    return (
        np.where(near, mu * ratio, value),
        np.where(near, mu * mu * ratio_slope, slope),
        np.where(near, mu * mu * mu * ratio_bend, bend),
    )


def log_rising(y: Vector, a: float) -> tuple[Vector, Vector, Vector]:
    """Σ log(1 + ja) over j = 0, …, y − 1, and its first two derivatives in a.

    It equals log Γ(y + 1/a) − log Γ(1/a) + y log a, which is hopeless as a → 0. We add
    up the first 16 terms, and take any others from Stirling's series.
    """
    j = np.arange(LARGE)
    terms = np.array([np.log1p(j * a), j / (1 + j * a), -((j / (1 + j * a)) ** 2)])
    totals = np.cumsum(np.insert(terms, 0, 0, axis=1), axis=1)
    sums = totals[:, np.minimum(y, LARGE).astype(int)]
    if (large := y > LARGE).any():
        tail = _stirling_sum(np.append(y[large], LARGE), a)
        sums[:, large] += tail[:, :-1] - tail[:, -1:]
    return sums[0], sums[1], sums[2]


def _stirling_sum(t: Vector, a: float) -> Vector:
    """F(t) = t·L(ta) + (t − ½) log(1 + ta) − t + δ(t + 1/a), and its derivatives in a."""
    ratio, ratio_slope, ratio_bend = log1p_ratio(t * a)
    v = 1 / (1 + t * a)
    delta, delta_slope, delta_bend = stirling_series(a * v)  # 1/(t + 1/a) = av
    return np.array(
        [
            t * (ratio - 1) + (t - 0.5) * np.log1p(t * a) + delta,
            t * t * ratio_slope + (t - 0.5) * t * v + delta_slope * v**2,
            t**3 * ratio_bend
            - (t - 0.5) * (t * v) ** 2
            + (delta_bend * v - 2 * t * delta_slope) * v**3,
        ]
    )


def tabulated(function: Callable[[Vector], Vector], y: Vector) -> Vector:
    """A function of counts. Small ones repeat, so they are looked up in a table."""
    if len(y) > 2000 and (most := y.max()) < len(y) and y.min() >= 0:
        whole = y.astype(np.intp)
        if (whole == y).all():
            return function(np.arange(most + 1))[whole]
    return function(y)


def log_factorial(y: Vector) -> Vector:
    return tabulated(lambda m: scipy.special.gammaln(m + 1), y)  # log Γ(y + 1)


def log_normal_cdf(z: Vector) -> tuple[Vector, Vector, Vector]:
    """log Φ(z) and its first two derivatives, λ = φ/Φ and −λ(λ + z), in any tail."""
    ratio = math.sqrt(2 / math.pi) / scipy.special.erfcx(-z / math.sqrt(2))  # λ
    excess = ratio + z
    # Far to the left λ ≈ −z. Laplace: λ + z = 1/(t + 2/(t + 3/(t + …))), with t = −z.
    far = z < -10
    t, fraction = -z[far], np.zeros(np.count_nonzero(far))
    for j in range(16 if len(t) else 0, 0, -1):
        fraction = j / (t + fraction)
    excess[far] = fraction
    return scipy.special.log_ndtr(z), ratio, -ratio * excess


def log_t_constant(df: float) -> tuple[float, float, float]:
    """log Γ((ν + 1)/2) − log Γ(ν/2) − ½ log νπ, and its first two derivatives."""
    if df < 50:
        low, high, psi = df / 2, (df + 1) / 2, scipy.special.digamma
        value = math.lgamma(high) - math.lgamma(low) - math.log(df * math.pi) / 2
        slope = (psi(high) - psi(low) - 1 / df) / 2
        return value, slope, float(trigamma(high) - trigamma(low)) / 4 + 0.5 / df**2
    powers = POWERS[:5]
    terms = np.array([-1 / 4, 1 / 24, -1 / 20, 17 / 112, -31 / 36]) / df**powers
    bend = terms @ (powers * (powers + 1)) / df**2
    return terms.sum() - LOG_SQRT_2PI, -terms @ powers / df, bend
