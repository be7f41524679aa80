"""The highest of several peaks.

A climb finds the peak that its start leads to. Where ℓ need not be concave, and the
first climb leaves room for doubt, we make rough climbs from other starts. Any that ends
higher is finished and checked like the first. If the highest has no top, its error stands.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple, TypeAlias

import numpy as np

from ..base.errors import ConvergenceError, FitError, NoMaximumError, SeparationError
from ..base.types import Vector
from ..likelihood.base import Likelihood
from ..likelihood.fixed import Held, interior
from ..optimize.driver import maximize
from ..optimize.line_search import backtrack
from ..optimize.newton_raphson import newton_step
from ..optimize.objective import Objective
from ..optimize.solvers import NEWTON, Solver
from ..optimize.trace import Trace
from .optimum import Optimum
from .pipeline import Search, climb
from .unconstrained import Unconstrained


def cautious_newton(f: Objective, theta: Vector) -> Iterator[Vector]:
    """Far from any top, Newton's step may be absurd. Start near the last length that worked."""
    longest = math.inf
    while True:
        step = newton_step(f.hessian(theta), f.score(theta))
        step = step * min(1, longest / np.abs(step).max())
        last, theta = theta, backtrack(f, theta, step)
        longest = 8 * np.abs(theta - last).max() + 1
        yield theta


ROUGH = Solver(steps=cautious_newton, max_iter=60, tol=1e-5)

Outcome: TypeAlias = Optimum | FitError


class RoughTop(NamedTuple):
    height: float
    phi: Vector


class Peaks(ABC):
    """What a model knows of its peaks. A model, or its prior, offers one as `peaks`."""

    @abstractmethod
    def is_in_doubt(self, optimum: Optimum) -> bool:
        """Whether there is any sign that this top is not the highest. It must be cheap."""

    @abstractmethod
    def starts(self, likelihood: Likelihood, phi: Vector) -> Iterable[Vector]:
        """Other places to climb from, besides φ. Any limiting model is among them."""

    def climb(self, likelihood: Likelihood, start: Vector, solver: Solver) -> Optimum:
        """One climb, with whatever the model knows about its limits."""
        return climb(likelihood, start, solver)

    def is_spike(self, likelihood: Likelihood, phi: Vector) -> bool:
        """Whether the density is collapsing on one value. Such a height does not count."""
        return False

    def explained(self, likelihood: Likelihood, error: FitError) -> FitError:
        """The error to raise, once no start has led any higher than this failure."""
        return error

    @np.errstate(all="ignore")
    def search(
        self,
        likelihood: Likelihood,
        start: Vector,
        solver: Solver,
        first_climb: Search | None = None,
        insist: bool = True,
    ) -> Optimum:
        """Climb from `start`, and look further if need be.

        Unless we `insist`, a solver that fails is left to say so.
        """
        first = attempt(first_climb or self.climb, likelihood, start, solver)
        if isinstance(first, Optimum):
            if not self.is_in_doubt(first):
                return first
            return self.look_further(first, likelihood, first.phi, solver)
        if isinstance(first, SeparationError):
            raise first  # ℓ rises from every point
        if isinstance(first, ConvergenceError) and not insist:
            raise first
        return self.look_further(first, likelihood, start, solver)

    def height(self, likelihood: Likelihood, outcome: Outcome) -> float:
        """The most that a climb has shown ℓ to reach."""
        if isinstance(outcome, Optimum):
            return outcome.sums.value
        if self.is_spike(
            likelihood, likelihood.to_user.inverse(outcome.trace.params[-1])
        ):
            return -math.inf
        return height_reached(outcome)

    @np.errstate(all="ignore")
    def look_further(
        self,
        best: Outcome,
        likelihood: Likelihood,
        phi: Vector,
        solver: Solver,
        hints: Iterable[Vector] = (),
    ) -> Optimum:
        """The best of this outcome, at φ, and those from the other starts."""
        starts = [*hints, *self.starts(likelihood, phi)]
        first_height = self.height(likelihood, best)
        tops = [self.rough_climb(likelihood, start, first_height) for start in starts]
        finish, tried = replace(NEWTON, tol=solver.tol), math.inf
        for top in sorted(tops, key=lambda top: -top.height):
            height, noise = (
                self.height(likelihood, best),
                rounding(likelihood, top.height),
            )
            # A climb that failed may succeed from another point that is just as high.
            needed = height - 1e-3 if isinstance(best, ConvergenceError) else height
            if not top.height > needed + noise:
                break
            if top.height > tried - noise:  # the same top again
                continue
            other, tried = attempt(self.climb, likelihood, top.phi, finish), top.height
            gain = self.height(likelihood, other) - height
            if gain > noise or (gain > -noise and _rank(other) > _rank(best)):
                best = other
        if isinstance(best, FitError):
            raise self.explained(likelihood, best)
        if best.sums.value > first_height + rounding(likelihood, best.sums.value):
            # Some starts are made from φ, so a new peak suggests new ones.
            return self.look_further(best, likelihood, best.phi, solver)
        return best

    def rough_climb(
        self, likelihood: Likelihood, start: Vector, to_beat: float = -math.inf
    ) -> RoughTop:
        """A few Newton steps, with no checks, and in coordinates that have no bounds."""
        whole = Unconstrained(likelihood)
        phi = np.clip(start, whole.lower, whole.upper)
        inside, free = interior(likelihood, phi)
        coordinates = Unconstrained(inside)

        def moved_to(u: Vector) -> Vector:
            phi[free] = coordinates.phi(u)
            return phi

        def give_up(u: Vector, value: float, step: Vector) -> Vector | None:
            is_hopeless = False
            if len(trace) > 3:  # by now, the steps show how much is left to climb
                left = trace.rows[-1][2] ** 2 + value - trace.rows[-3][1]
                is_hopeless = (
                    value + 10 * left + likelihood.n / likelihood.n_rows < to_beat
                )
            return u if is_hopeless or self.is_spike(likelihood, moved_to(u)) else None

        problem = inside.problem()._replace(sums=coordinates.sums, jump=give_up)
        trace = Trace(inside.names)
        end = maximize(problem, coordinates.of(phi[free]), ROUGH, trace)
        counts = math.isfinite(end.sums.value) and not (end.jumped or end.broke_down)
        return RoughTop(end.sums.value if counts else -math.inf, moved_to(end.phi))


def attempt(
    search: Search, likelihood: Likelihood, start: Vector, solver: Solver
) -> Outcome:
    try:
        return search(likelihood, start, solver)
    except FitError as error:
        if error.trace is None:  # it was the data, and not the climb
            raise
        return error


def height_reached(error: FitError) -> float:
    """The highest ℓ of a climb that failed, or that of the limit which it approaches."""
    if isinstance(error, NoMaximumError) and error.limit is not None:
        return error.limit.result_.loglik
    heights = error.trace.loglik
    return float(np.max(heights, initial=-np.inf, where=~np.isnan(heights)))


def rounding(likelihood: Likelihood, height: float) -> float:
    """Heights that differ by less than this are the same."""
    return 1e-8 * likelihood.n + 1e-11 * abs(height)


def _rank(outcome: Outcome) -> int:
    """At the same height, a top is better than a reason for none, and that than a failure."""
    if isinstance(outcome, Optimum):
        return 2
    return 1 if isinstance(outcome, NoMaximumError) else 0


# ---- A model describes its whole likelihood, though a fit may hold some parameters


def whole_of(likelihood: Likelihood, phi: Vector) -> tuple[Likelihood, Vector]:
    """The likelihood with nothing held, and φ in its coordinates."""
    while isinstance(likelihood, Held):
        phi, likelihood = likelihood.expand(phi), likelihood.whole
    return likelihood, phi


def projected(likelihood: Likelihood, whole_phi: Vector) -> Vector:
    """This likelihood's nearest point to one of the whole's."""
    if isinstance(likelihood, Held):
        return likelihood.project(projected(likelihood.whole, whole_phi))
    return whole_phi


def held_values(likelihood: Likelihood) -> dict[str, float]:
    """The parameters that are held, by name."""
    if not isinstance(likelihood, Held):
        return {}
    names = likelihood.whole.names
    here = {names[j]: value for j, value in likelihood.values.items()}
    return held_values(likelihood.whole) | here
