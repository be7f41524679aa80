"""Lifetimes whose likelihood keeps rising as the distribution spreads out for ever.

An exact value, or an interval, becomes ever less likely as the spread grows, and so
rules that out. But a row that is open at one end does not, nor does one that entered
late, whose probability is a share of a tail that grows thin as well.
"""

from collections.abc import Iterable

import numpy as np

from ..base.data import Data
from ..base.errors import CollinearityError, NoMaximumError, SeparationError
from ..base.types import Vector
from ..likelihood.base import Likelihood
from ..likelihood.fixed import Held
from ..optimize.newton_raphson import newton_step
from ..optimize.solvers import NEWTON, Solver
from .optimum import Optimum
from .peaks import Outcome, Peaks, attempt, rounding
from .pipeline import Search, climb

DOUBLINGS = 9  # further out than that, rounding would hide the rise


def may_spread(data: Data) -> bool:
    is_closed = (data.y > 0) & (data.upper < np.inf) | data.is_exact
    return not (
        is_closed if data.entry is None else is_closed & (data.entry == 0)
    ).any()


def is_settled(outcome: Outcome, name: str) -> bool:
    """The score fades as ℓ levels off, but then Newton's step stays a good share of σ."""
    if not isinstance(outcome, Optimum):
        return False
    if outcome.likelihood.pinned(outcome.phi):  # that climb checked its own edges
        return True
    j = outcome.likelihood.names.index(name)
    step = newton_step(outcome.sums.hessian, outcome.sums.score)
    return bool(abs(step[j]) < 1e-5 * outcome.phi[j])


@np.errstate(all="ignore")
def climb_or_spread(
    likelihood: Likelihood,
    start: Vector,
    solver: Solver,
    name: str,
    first_climb: Search = climb,
) -> Optimum:
    """Climb. If that settles nowhere, follow the profile of `name`, a σ or a shape."""
    is_free = likelihood.bounds.get(name) == (0, np.inf)
    if not is_free or solver.n_steps is not None or not may_spread(likelihood.data):
        return first_climb(likelihood, start, solver)
    outcome = attempt(first_climb, likelihood, start, solver)
    if isinstance(outcome, SeparationError | CollinearityError):
        raise outcome
    if isinstance(outcome, Optimum) and is_settled(outcome, name):
        j = likelihood.names.index(name)
        if abs(np.log2(outcome.phi[j] / start[j])) > DOUBLINGS:
            # So far out, it may have been rounding that stopped the climb.
            follow_profile(likelihood, outcome.phi, name, outcome)
    else:
        near_top = follow_profile(likelihood, start, name, outcome)
        if solver.name == NEWTON.name and solver.max_iter >= NEWTON.max_iter:
            near_top = InLogs().rough_climb(likelihood, near_top).phi
            return first_climb(likelihood, near_top, solver)
    if isinstance(outcome, Optimum):
        return outcome
    raise outcome


@np.errstate(all="ignore")
def follow_profile(
    likelihood: Likelihood, phi: Vector, name: str, outcome: Outcome
) -> Vector:
    """Double the spread until the best ℓ falls, and return the point before. Or raise."""
    j, factor = likelihood.names.index(name), 2.0 if name == "sigma" else 0.5
    heights: list[float] = []
    for value in phi[j] * factor ** np.arange(DOUBLINGS + 1):
        held = Held(likelihood, {j: value})
        psi = held.project(phi)
        height = held.log_posterior(psi, 0).value
        if held.names:
            height, psi = InLogs().rough_climb(held, psi)
        if height == -np.inf and len(heights) > 3:  # a scale has left float64's range
            break
        if not height > max(heights, default=-np.inf) - rounding(likelihood, height):
            return phi
        phi = held.expand(psi)
        heights.append(height)
    error = _spreads_for_ever(likelihood.data, name, phi[j], len(heights) > DOUBLINGS)
    error.trace = outcome.trace
    raise error


class InLogs(Peaks):
    """It lends `rough_climb`, which can take a scale across many powers of ten."""

    def is_in_doubt(self, optimum: Optimum) -> bool:
        return False

    def starts(self, likelihood: Likelihood, phi: Vector) -> Iterable[Vector]:
        return ()


def _spreads_for_ever(
    data: Data, name: str, reached: float, is_far: bool
) -> NoMaximumError:
    if "at_limit" in data.per_row:
        cause = (
            "Every row is at a limit, so only the ratios of the slopes to sigma can be "
            "known. ProbitRegression estimates those."
        )
    elif data.entry is None:
        cause = (
            "Each row says only whether it had ended by some time, and the rows that "
            "were looked at later had not ended more often. Some rows need an exact "
            "time, or both ends of an interval."
        )
    else:
        cause = (
            "The rows that could settle it all entered late, and their hazard falls "
            "with age faster than this family allows. Try a heavier tail, such as "
            "distributions.Pareto, or add rows that were watched from the start."
        )
    way = "grows" if name == "sigma" else "falls toward 0"
    where = "" if is_far else " at any scale that float64 can hold"
    return NoMaximumError(
        f"There is no maximum{where}: the likelihood keeps rising as {name} {way} (it "
        f"was followed to {reached:.3g}). {cause}",
        [name],
    )
