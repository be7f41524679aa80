"""From one start to its peak.

EM never falls, and gains most of the height in its first steps. But near the top each step
closes only a fixed share of the gap, and a small one where components overlap. There
Newton-Raphson takes over, which doubles the number of correct digits at each step.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...base.errors import NoMaximumError
from ...base.types import Vector
from ...fitting.diagnosis import confirm
from ...fitting.optimum import Optimum
from ...optimize.driver import maximize
from ...optimize.em import em
from ...optimize.objective import Objective
from ...optimize.solvers import Solver
from ...optimize.trace import Trace
from .collapse import Collapse, collapsed, spurious
from .likelihood import MixtureLikelihood
from .parameters import Mixture, flatten, parameter_names
from .points import Points

EM_STEPS = 60  # at most, before Newton-Raphson takes over
SLOW = 1e-6  # or until a step raises ℓ by less than this for each row
PATIENCE = 100  # steps at the present pace: a climb that needs more to lead is dropped
SETTLING = 8  # the steps before that is asked


class CollapseError(NoMaximumError):
    """A climb's own account of a collapse. messages.py turns it into the user's."""

    collapse: Collapse


class Ends(NamedTuple):
    """Where EM took a stack of starts."""

    mixtures: Mixture
    heights: Vector
    hopes: Vector  # how high each may yet go; −∞ if it collapsed
    collapses: list[Collapse]


def run_em(
    points: Points,
    starts: Mixture,
    to_beat: float = -math.inf,
    lead: float = math.inf,
    most_steps: int = EM_STEPS,
    trace: Trace | None = None,
) -> Ends:
    """EM from all the starts at once, each until it slows, collapses or falls behind.

    It is behind if it cannot hope to beat `to_beat`, or to come within `lead` of one that
    has slowed.
    """
    count = len(starts.weights)
    ends = Ends(
        Mixture(*map(np.copy, starts)), np.full(count, -np.inf), np.empty(count), []
    )
    going, now = np.arange(count), starts
    for step in range(most_steps + 1):
        heights, after = points.passes.em_steps(now)
        if trace is not None:  # of a single start
            theta = flatten(now.take(0).shifted(points.centre))
            trace.record(theta, heights[0], math.nan, "EM")
        rises = heights - ends.heights[going]
        hopes = heights + PATIENCE * np.maximum(rises, 0)
        has_collapsed = collapsed(points, after)
        for s in np.flatnonzero(has_collapsed.any(axis=1)):
            ends.collapses.append(Collapse(now.take(s), has_collapsed[s].argmax()))
            hopes[s] = -np.inf
        ends.heights[going], ends.hopes[going] = heights, hopes
        for whole, part in zip(ends.mixtures, now, strict=True):
            whole[going] = part

        goes_on = rises > SLOW * points.data.n
        has_slowed = ~goes_on & (hopes > -np.inf)
        to_beat = max(to_beat, heights.max(where=has_slowed, initial=-np.inf) - lead)
        goes_on &= hopes > (to_beat if step >= SETTLING else -np.inf)
        going, now = going[goes_on], after.take(goes_on)
        if not len(going):
            break
    return ends


def em_then(
    solver: Solver, points: Points, start: Mixture, em_steps: int = EM_STEPS
) -> Optimum:
    """EM until it slows, and then the solver."""
    trace = Trace(parameter_names(len(start.weights), points.data.X.names))
    ends = run_em(points, start.take(None), most_steps=em_steps, trace=trace)
    if ends.collapses:
        raise collapse_error(ends.collapses[0], trace)
    return climb(solver, points, ends.mixtures.take(0), trace)


def climb(
    solver: Solver, points: Points, start: Mixture, earlier: Trace | None = None
) -> Optimum:
    """Run a solver, and make sure that where it stops is a regular peak."""
    likelihood = MixtureLikelihood(points, anchor=start)
    trace, collapses = Trace(likelihood.names), []
    if solver.name == "EM":
        solver = replace(solver, steps=lambda f, phi: em_steps(likelihood, f, phi))

    def stop_at_collapse(phi: Vector, *_: object) -> Vector | None:
        """Other solvers only creep up a spike. One step of EM tells that it is one."""
        if solver.name == "EM" or len(trace) > 3:
            ends = run_em(points, likelihood.mixture(phi).take(None), most_steps=0)
            collapses.extend(ends.collapses)
        return phi if collapses else None

    problem = likelihood.problem()._replace(jump=stop_at_collapse)
    end = maximize(problem, likelihood.phi(start), solver, trace)
    if earlier is not None:  # its last point is this one's first
        trace.rows[0] = (*trace.rows[0][:3], "EM")
        trace.rows[:0] = earlier.rows[:-1]
    if not (
        collapses or end.broke_down or (end.failure and solver.n_steps is not None)
    ):
        stop = likelihood.mixture(end.phi)
        if (has_collapsed := collapsed(points, stop)).any():
            collapses.append(Collapse(stop, int(has_collapsed.argmax())))
        elif found := spurious(points, stop):
            collapses.append(found)
    if collapses:
        raise collapse_error(collapses[0], trace)
    confirm(likelihood, end, solver)
    return Optimum(likelihood, end.phi, end.sums, trace, end.failure)


def em_steps(
    likelihood: MixtureLikelihood, _: Objective, phi: Vector
) -> Iterator[Vector]:
    """EM as a solver. One pass over the rows makes the E step and the M step's sums."""

    def expect(phi: Vector) -> Mixture:
        return likelihood.points.passes.em_steps(likelihood.mixture(phi).take(None))[1]

    return em(expect, lambda after: likelihood.phi(after.take(0)), phi)


def collapse_error(collapse: Collapse, trace: Trace) -> CollapseError:
    error = CollapseError(f"Component {collapse.component} collapses.")
    error.collapse, error.trace = collapse, trace
    return error
