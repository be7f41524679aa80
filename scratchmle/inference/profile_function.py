"""The profile of a function g(θ): the highest ℓ among the points with each value of g.

We do not solve g(θ) = c. We tie g to c by a spring, and maximise ℓ − (g − c)²/2s². Where
that ends, ∇ℓ is a multiple of ∇g, which is Lagrange's condition. So the point lies
exactly on the profile, though at a value of g that falls a little short of c.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ..base.errors import InputError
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
from .restricted import Revisit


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
    if not se > 0 or result.irregular:
        raise InputError(
            "The function has no standard error to start from: it is constant, or it "
            "rests on a parameter that has none. Profile that parameter by name."
        )
    z = math.sqrt(2 * critical_drop(tested, level))
    g = InErrors(fit.likelihood, caller(result, function), estimate, se)
    return estimate + se * np.array([_end(fit, g, way, z) for way in (-1, 1)])


def _end(fit: Revisit, g: "InErrors", direction: int, z: float) -> float:
    """g, in standard errors from its estimate, where the root deviance reaches z."""
    phi = accepted = fit.phi

    def root_deviance(s: float) -> float:
        nonlocal phi, accepted
        phi = climb(tied(fit.likelihood, g, direction * s), accepted).phi
        height = fit.likelihood.log_posterior(phi, 0).value
        fit.check_no_higher(Held(fit.likelihood, {}), phi, height)
        root = math.sqrt(2 * max(fit.top - height, 0))
        if root < z:
            accepted = phi
        return root

    s = crossing(root_deviance, z)
    if s is not None:
        return g.sums(phi, 0).value
    # ℓ never drops so far. Either g can go on for ever, or it has reached its own limit.
    reached = g.sums(accepted, 0).value
    return direction * math.inf if abs(reached) > 1e3 * z else reached


class InErrors:
    """(g(θ) − ĝ)/se, and its derivatives in the working coordinates φ."""

    def __init__(
        self, likelihood: Likelihood, g: Callable, estimate: float, se: float
    ) -> None:
        def value(phi: Vector) -> Vector:
            try:
                return (np.ravel(g(likelihood.to_user(phi))) - estimate) / se
            except UNDEFINED:
                return np.array([np.nan])

        bounds = Unconstrained(likelihood)
        self.sums = Differences(value, np.ones(1), bounds.lower, bounds.upper).sums


class Spring(NamedTuple):
    """It acts as a prior, on top of any that the likelihood has, such as Firth's."""

    g: InErrors
    target: float  # c
    slack: float  # s
    whole: Likelihood
    words: str = "a spring"
    is_information: bool = False

    def log_density(self, likelihood: Any) -> SumsFunction:
        def sums(phi: Vector, order: int) -> Sums:
            g, slope, bend = self.g.sums(phi, order)
            pull = (self.target - g) / self.slack**2
            spring = Sums(
                -pull * (self.target - g) / 2,
                None if order < 1 else pull * slope,
                None
                if order < 2
                else pull * bend - np.outer(slope, slope) / self.slack**2,
            )
            if self.whole.prior is None:
                return spring
            return spring.plus(self.whole.log_prior(phi, order))

        return sums


def tied(likelihood: Likelihood, g: InErrors, target: float) -> Likelihood:
    """The likelihood, with g pulled toward `target` standard errors from its estimate."""
    spring = Spring(g, target, max(1, abs(target) / 2) / 3, likelihood)
    return likelihood.changed(prior=spring, log_prior=spring.log_density(likelihood))
