"""The logs of some tail probabilities, with their derivatives, however far out.

A family's survival function is usually a standard one, of some z that holds the
parameters. For the normal, z = (y − μ)/σ. For any lifetime, z may be the log of the
hazard so far, since then S = exp(−e^z), which is Gumbel's distribution of a minimum.
"""

import numpy as np

from ..base.types import Term, Vector
from .family import RowTerms
from .special import log_normal_cdf


def chain(outer: tuple[Vector, Term, Term], z: RowTerms) -> RowTerms:
    """g(z) and its derivatives in the parameters, from (g, g′, g″) and those of z."""
    value, slope, bend = outer
    return RowTerms(
        value,
        [slope * by_a for by_a in z.slope],  # g′ ∂z/∂a
        [  # g″ ∂z/∂a ∂z/∂b + g′ ∂²z/∂a∂b
            [bend * by_a * z.slope[b] + slope * by_ab for b, by_ab in enumerate(row)]
            for by_a, row in zip(z.slope, z.curvature, strict=True)
        ],
    )


def standardised(y: Vector, mu: Term, sigma: Term) -> RowTerms:
    """z = (y − μ)/σ, and its derivatives in μ and σ."""
    z = (y - mu) / sigma
    return RowTerms(
        z, [-1 / sigma, -z / sigma], [[0.0], [1 / sigma**2, 2 * z / sigma**2]]
    )


def normal_below(z: RowTerms) -> RowTerms:
    """log Φ(z)"""
    return chain(log_normal_cdf(z[0]), z)


def normal_above(z: RowTerms) -> RowTerms:
    """log(1 − Φ(z)) = log Φ(−z)"""
    value, slope, bend = log_normal_cdf(-z[0])
    return chain((value, -slope, bend), z)


def gumbel_above(z: RowTerms) -> RowTerms:
    """log S = −e^z, which is its own derivative."""
    value = -np.exp(z[0])
    return chain((value, value, value), z)


def gumbel_below(z: RowTerms) -> RowTerms:
    """log F = log(1 − e^−u), where u = e^z. Far to the left it is z itself."""
    u = np.clip(np.exp(z[0]), 1e-300, 1000)  # beyond these, nothing below changes
    value = np.where(u < 1, z[0] + np.log(-np.expm1(-u) / u), np.log1p(-np.exp(-u)))
    slope = u / np.expm1(u)
    shortfall = np.where(u < 1e-4, u / 2 - u * u / 12, 1 - slope)  # with no cancelling
    return chain((value, slope, slope * (shortfall - u)), z)
