"""The log-probability that η plus noise falls between two cuts.

    ℓ = log(F(b) − F(a)),   where a = lower − η and b = upper − η

Far out, both terms round to 0 or to 1. So each link's difference is written as a product.
The derivatives are in η, the lower cut and the upper, in that order. A cut may be infinite.
"""

import numpy as np

from ..base.types import Term, Vector
from .family import RowTerms
from .links import log_logistic_cdf
from .special import log_normal_cdf


def log_one_less(d: Term) -> tuple[Vector, Vector, Vector]:
    """log(1 − e^−d) for d > 0; its slope ρ; and κ = ρ(1 + ρ), which is minus its bend."""
    rest, share = np.exp(-d), -np.expm1(-d)
    rho = rest / share
    return np.where(d < 0.7, np.log(share), np.log1p(-rest)), rho, rho / share


@np.errstate(all="ignore")
def logit(eta: Vector, lower: Term, upper: Term) -> RowTerms:
    """F(b) − F(a) = F(b)·F(−a)·(1 − e^−(b − a)), so ℓ is a sum of three logs."""
    below, below_slope, below_bend = log_logistic_cdf(upper - eta)
    above, above_slope, above_bend = log_logistic_cdf(eta - lower)
    width, rho, kappa = log_one_less(upper - lower)
    return RowTerms(
        loglik=below + above + width,
        slope=[above_slope - below_slope, -above_slope - rho, below_slope + rho],
        curvature=[
            [below_bend + above_bend],
            [-above_bend, above_bend - kappa],
            [-below_bend, kappa, below_bend - kappa],
        ],
    )


@np.errstate(all="ignore")
def probit(eta: Vector, lower: Term, upper: Term) -> RowTerms:
    """Φ(b) − Φ(a) = Φ(b)·(1 − e^−d), where d = log Φ(b) − log Φ(a).

    log Φ keeps its digits on the left. So an interval on the right is mirrored first.
    """
    a, b = lower - eta, upper - eta
    is_mirrored = a + b > 0
    a, b = np.where(is_mirrored, -b, a), np.where(is_mirrored, -a, b)
    is_open = a == -np.inf  # then d = ∞ and ρ = 0, whatever stands in for a
    _, slope_a, bend_a = log_normal_cdf(np.where(is_open, b, a))
    log_b, slope_b, bend_b = log_normal_cdf(b)
    # With λ for its slope, log Φ = log φ − log λ. So d is a sum, and nothing cancels.
    d = (lower - upper) * (a + b) / 2 + np.log(slope_a / slope_b)
    width, rho, kappa = log_one_less(np.where(is_open, np.inf, d))
    # d′ = λ(b) − λ(a), as both move together. On the left, λ(z) = −z − λ′/λ keeps digits.
    on_left = lower - upper + (bend_a / slope_a - bend_b / slope_b)
    d_slope = np.where((b < 0) & ~is_open, on_left, slope_b - slope_a)

    by_a, by_b = -rho * slope_a, (1 + rho) * slope_b
    by_a_a = -rho * bend_a - kappa * slope_a * slope_a
    by_b_b = (1 + rho) * bend_b - kappa * slope_b * slope_b
    by_a_eta = rho * bend_a - kappa * slope_a * d_slope
    by_b_eta = kappa * slope_b * d_slope - (1 + rho) * bend_b
    by_eta_eta = bend_b + rho * (bend_b - bend_a) - kappa * d_slope * d_slope

    def unmirrored(of_a: Vector, of_b: Vector) -> tuple[Vector, Vector]:
        return np.where(is_mirrored, of_b, of_a), np.where(is_mirrored, of_a, of_b)

    sign = np.where(is_mirrored, -1.0, 1.0)
    slopes = [-slope_b - rho * d_slope, *unmirrored(by_a, by_b)]
    lower_eta, upper_eta = unmirrored(by_a_eta, by_b_eta)
    lower_lower, upper_upper = unmirrored(by_a_a, by_b_b)
    return RowTerms(
        loglik=log_b + width,
        slope=[sign * slope for slope in slopes],
        curvature=[
            [by_eta_eta],
            [lower_eta, lower_lower],
            [upper_eta, kappa * slope_a * slope_b, upper_upper],
        ],
    )


BETWEEN_CUTS = {"logit": logit, "probit": probit}
