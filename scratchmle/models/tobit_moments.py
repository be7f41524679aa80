"""What a tobit model expects of the y that is seen: a normal, piled up at the limits.

In standard units the limits are a = (low − η)/σ and b = (high − η)/σ, and a row lies
between them with the probability P = Φ(b) − Φ(a).
"""

from typing import Any, NamedTuple

import numpy as np
import scipy

from ..base.types import Vector
from ..likelihood.family import Mean
from ..likelihood.special import LOG_SQRT_2PI, log_normal_cdf
from .tobit_limits import Limits


class Standard(NamedTuple):
    a: Vector
    b: Vector
    at_a: Vector  # φ(a)
    at_b: Vector
    inside: Vector  # P


def standard(limits: Limits, eta: list[Any]) -> Standard:
    # Beyond 40 every tail is 0 in float64, so that can stand for ∞.
    a, b = (np.clip((limit - eta[0]) / eta[1], -40, 40) for limit in limits)
    cdf = scipy.special.ndtr
    inside = np.where(a > 0, cdf(-a) - cdf(-b), cdf(b) - cdf(a))
    return Standard(a, b, density(a), density(b), inside)


def density(z: Vector) -> Vector:
    return np.exp(-0.5 * z * z - LOG_SQRT_2PI)


def excess(t: Vector) -> Vector:
    """E[max(Z − t, 0)]"""
    return density(t) - t * scipy.special.ndtr(-t)


def means(limits: Limits, eta: list[Any]) -> list[Mean]:
    """E[y] = low·Φ(a) + high·Φ(−b) + ηP + σ(φ(a) − φ(b)), arranged so as not to cancel."""
    (a, b, at_a, at_b, inside), sigma = standard(limits, eta), eta[1]
    value = np.clip(eta[0], *limits) + sigma * (excess(np.abs(a)) - excess(np.abs(b)))
    by_eta_eta = (at_a - at_b) / sigma
    by_sigma_eta = (a * at_a - b * at_b) / sigma
    by_sigma_sigma = (a * a * at_a - b * b * at_b) / sigma
    # ∂E[y]/∂η = P: a slope moves only the rows that are between the limits.
    slopes = [inside, at_a - at_b]
    return [Mean(value, slopes, [[by_eta_eta], [by_sigma_eta, by_sigma_sigma]])]


def variance(limits: Limits, eta: list[Any]) -> Vector:
    """From two moments about the median c, where most of the probability is."""
    a, b, at_a, at_b, inside = standard(limits, eta)
    c, cdf = np.clip(0, a, b), scipy.special.ndtr
    at_limits = (a - c) ** 2 * cdf(a) + (b - c) ** 2 * cdf(-b)
    between = inside * (1 + c * c) + (a - 2 * c) * at_a - (b - 2 * c) * at_b
    first = excess(np.abs(a)) - excess(np.abs(b))
    return eta[1] ** 2 * np.maximum(at_limits + between - first**2, 0)


def information(limits: Limits, eta: list[Any]) -> list[list[Any]]:
    """E[∇ℓ∇ℓᵀ]. The limits are part of the model, so it says how rows are censored."""
    a, b, at_a, at_b, inside = standard(limits, eta)
    low = at_a * log_normal_cdf(a)[1]  # φ(a)²/Φ(a)
    high = at_b * log_normal_cdf(-b)[1]
    eta_eta = inside + a * at_a - b * at_b + low + high
    sigma_eta = (a * a + 1) * at_a - (b * b + 1) * at_b + a * low + b * high
    between = 2 * inside + (a**3 + a) * at_a - (b**3 + b) * at_b
    sigma_sigma = between + a * a * low + b * b * high
    square = eta[1] ** 2
    return [[eta_eta / square], [sigma_eta / square, sigma_sigma / square]]
