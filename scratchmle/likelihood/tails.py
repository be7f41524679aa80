"""The logs of some tail probabilities, with their derivatives, however far out.

A family's survival function is usually a standard one, of some z that holds the
parameters. For the normal, z = (y − μ)/σ. For any lifetime, z may be the log of the
hazard so far, since then S = exp(−e^z), which is Gumbel's distribution of a minimum.

Here a `RowTerms` may hold any value beside its derivatives, and `loglik` is that value.
"""

from ..base.types import Term, Vector
from .family import RowTerms
from .links import log_gumbel_cdf, log_gumbel_survival, log_normal_survival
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
    return chain(log_normal_cdf(z.loglik), z)  # log Φ(z)


def normal_above(z: RowTerms) -> RowTerms:
    return chain(log_normal_survival(z.loglik), z)  # log Φ(−z)


def gumbel_below(z: RowTerms) -> RowTerms:
    return chain(log_gumbel_cdf(z.loglik), z)  # log(1 − exp(−e^z))


def gumbel_above(z: RowTerms) -> RowTerms:
    return chain(log_gumbel_survival(z.loglik), z)  # −e^z
