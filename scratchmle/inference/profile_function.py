"""The profile of a function g(θ): the highest ℓ among the points with each value of g.

We do not solve g(θ) = c. We add a quadratic penalty, and maximise ℓ − (g − c)²/2s². Where
that ends, ∇ℓ is a multiple of ∇g, which is Lagrange's condition. So the point lies
exactly on the profile, though at a value of g that falls a little short of c.

g is measured in standard errors from its estimate and, far out, on a log scale: there a
long tail would otherwise make the penalty too steep to climb along.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..base.errors import InputError, NoMaximumError
from ..base.types import Sums, SumsFunction, Vector
from ..fitting.pipeline import climb
from ..fitting.unconstrained import Unconstrained
from ..likelihood.base import Likelihood
from ..likelihood.fixed import Held
from ..likelihood.numerical import UNDEFINED, Differences
from .chi_square import critical_drop
from .covariance import row_lengths
from .crossing import crossing
from .delta import caller, linearize
from .null_on_boundary import just_inside
from .restricted import Revisit

SLACK = 1 / 3  # s
FAR = 25.0  # on that scale, about 300,000 standard errors


@np.errstate(all="ignore")
def function_interval(fit: Revisit, function: Callable, level: float) -> Vector:
    result = fit.result
    values, tested = linearize(result, function)
    if len(values) != 1:
        raise InputError(
            f"The function must return one number, not {len(values)}. Profile them one "
            "at a time."
        )
    estimate, se = values[0], row_lengths(tested.root)[0]
    g = caller(result, function)
    if np.isnan(se):  # it rests on a parameter that is on a bound. Any scale will do.
        inside = just_inside(fit, list(fit.likelihood.pinned(fit.phi)))
        se = abs(np.ravel(g(fit.likelihood.to_user(inside)))[0] - estimate)
    if not 0 < se < math.inf or result.irregular:
        raise InputError(
            "The function has no standard error to start from: it is constant, or it "
            "rests on a parameter that has none. Profile that parameter by name."
        )
    z = math.sqrt(2 * critical_drop(tested, level))
    scaled = _scaled(fit.likelihood, g, estimate, se)
    ends = [_end(fit, scaled, direction, z) for direction in (-1, 1)]
    return estimate + se * 2 * np.sinh(np.array(ends) / 2)


def _scaled(
    likelihood: Likelihood, g: Callable, estimate: float, se: float
) -> SumsFunction:
    """2·arcsinh((g − ĝ)/2se), and its derivatives in the working coordinates φ."""

    def value(phi: Vector) -> Vector:
        try:
            errors = (np.ravel(g(likelihood.to_user(phi))) - estimate) / se
        except UNDEFINED:
            return np.array([np.nan])
        return 2 * np.arcsinh(errors / 2)

    bounds = Unconstrained(likelihood)
    return Differences(value, np.ones(1), bounds.lower, bounds.upper).sums


def _end(fit: Revisit, g: SumsFunction, direction: int, z: float) -> float:
    """The scaled g at which the root deviance reaches z."""
    phi = accepted = fit.phi  # the last point, and the last inside the interval
    reached = pulled_to = 0.0

    def root_deviance(s: float) -> float:
        nonlocal phi, accepted, reached, pulled_to
        if abs(reached) > FAR:
            raise NoMaximumError("The interval has no end on this side.")
        penalty = Penalty(g, direction * s, fit.likelihood)
        phi = climb(
            fit.likelihood.changed(prior=penalty, log_prior=penalty.sums), accepted
        ).phi
        height = fit.likelihood.log_posterior(phi, 0).value
        fit.check_no_higher(Held(fit.likelihood, {}), phi, height)
        root = math.sqrt(2 * max(fit.top - height, 0))
        if root < z:
            accepted, reached, pulled_to = phi, g(phi, 0).value, s
        return root

    if crossing(root_deviance, z) is not None:
        return g(phi, 0).value
    # ℓ never drops so far. Either g follows the target for ever, or it has its own limit.
    return direction * math.inf if abs(reached) >= pulled_to / 2 else reached


class Penalty(NamedTuple):
    """It acts as a prior, on top of any that the likelihood has, such as Firth's."""

    g: SumsFunction
    target: float  # c
    whole: Likelihood
    words: str = "a penalty"
    is_information: bool = False

    def sums(self, phi: Vector, order: int) -> Sums:
        g, slope, bend = self.g(phi, order)
        pull = (self.target - g) / SLACK**2
        penalty = Sums(
            -pull * (self.target - g) / 2,
            None if order < 1 else pull * slope,
            None if order < 2 else pull * bend - np.outer(slope, slope) / SLACK**2,
        )
        if self.whole.prior is None:
            return penalty
        return penalty.plus(self.whole.log_prior(phi, order))
