"""What a censored row adds to a gamma likelihood: log Q(k, z), where z = x/s.

Q is the upper incomplete gamma function, P(Gamma(k, 1) > z).
"""

import numpy as np
import scipy

from ..base.types import Vector
from ..likelihood.special import LOG_SQRT_2PI, log_gap, stirling_error


def log_survival(shape: float, z: Vector) -> Vector:
    tail = scipy.special.gammaincc(shape, z)
    logs = np.log(tail)
    # Where Q underflows, Legendre's continued fraction needs only a few terms.
    far = tail < 1e-250
    t, fraction = z[far], 0.0
    for j in range(20 if far.any() else 0, 0, -1):
        fraction = j * (j - shape) / (t + 2 * j + 1 - shape - fraction)
    logs[far] = log_front(shape, t, shape) - np.log(t + 1 - shape - fraction)
    return logs


def log_front(shape: float, x: Vector, mean: float) -> Vector:
    """log zᵏe^−z/Γ(k) for z = kx/mean, in the form with no large term. See gamma.py."""
    constant = np.log(shape) / 2 - LOG_SQRT_2PI - stirling_error(shape)[0]
    return constant - shape * log_gap(x, mean)


def survival_derivatives(shape: float, scale: float, z: Vector) -> list[Vector]:
    """∂/∂k, ∂/∂s, ∂²/∂k², ∂²/∂s∂k and ∂²/∂s² of log Q.

    Q's derivative in k is no standard function, so that one is differenced, to 1e-9.
    """
    h = 0.005 * min(shape, shape**0.5)
    far_back, back, here, on, far_on = (
        log_survival(shape + j * h, z) for j in range(-2, 3)
    )
    by_shape = (8 * (on - back) - (far_on - far_back)) / (12 * h)
    bend = (16 * (on + back) - (far_on + far_back) - 30 * here) / (12 * h * h)
    H = np.exp(log_front(shape, z, shape) - here)  # z × the hazard
    cross = H * (np.log(z) - scipy.special.digamma(shape) - by_shape) / scale
    return [by_shape, H / scale, bend, cross, -H * (1 + shape - z + H) / scale**2]
