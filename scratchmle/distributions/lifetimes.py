"""What a distribution of lifetimes needs beside its formulas: to see that ℓ has no top."""

from typing import Any

import numpy as np

from ..base.errors import ConvergenceError, NoMaximumError
from ..base.lifetimes import one_sided
from ..base.types import Vector
from ..fitting.spread import climb_or_spread
from ..likelihood.base import Likelihood
from ..likelihood.regression import RegressionLikelihood
from ..models.weibull import ANY_WEIBULL
from ..optimize.solvers import NEWTON
from .sample import Sample


def check_both_sides(sample: Sample, scale: str) -> None:
    """Something must keep the lifetimes from being ever longer, or ever shorter."""
    if cause := one_sided(sample.lower, sample.upper):
        raise NoMaximumError(f"There is no maximum: {cause}.", [scale])


def check_lifetimes(
    family: Any, sample: Sample, scale: str, spike: float | None = None
) -> None:
    """And no one value may suit every row, or the density would pile up on it.

    If the scale is held, that can happen only at `spike`.
    """
    check_both_sides(sample, scale)
    spread = family.spread
    if getattr(family, spread) is not None or spread in (family.bounds or ()):
        return
    latest, earliest = sample.lower.max(), sample.upper.min()
    if getattr(family, scale) is not None:
        if spike is None or not latest <= spike <= earliest:
            return
        latest = spike
    if latest > earliest:
        return
    cause = "every observed value is the same, and none is larger"
    if sample.has_intervals:
        cause = f"every row's interval holds or touches {latest:g}"
    raise family.no_maximum(spread, cause)


def start_in_logs(likelihood: Likelihood, start: Vector) -> Vector:
    """A Weibull's (shape, scale), from a regression with no columns, whose η is log s."""
    regression = RegressionLikelihood(ANY_WEIBULL, likelihood.data)
    guess = np.array([np.log(start[1]), start[0]])
    log_scale, shape = climb_or_spread(regression, guess, NEWTON, "shape").phi
    if abs(log_scale) > 340:  # the Hessian holds 1/s²
        raise ConvergenceError(
            f"The maximum has shape = {shape:.3g} and scale = e^{log_scale:.0f}, which is "
            "beyond float64. WeibullRegression, with the formula 'x ~ 1', gives log scale."
        )
    # A start that is near enough stays, so that the trace shows the solver's own climb.
    is_near = abs(log_scale - guess[0]) < 2
    return start if is_near else np.array([shape, np.exp(log_scale)])
