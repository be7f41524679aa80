"""Climb a likelihood to its maximum, inside its bounds or on them."""

from functools import partial

import numpy as np

from ..base.types import Vector
from ..likelihood.base import Likelihood
from ..likelihood.fixed import Held
from ..optimize.driver import Climb, Problem, maximize
from ..optimize.newton_raphson import newton_step
from ..optimize.solvers import NEWTON, Solver
from ..optimize.trace import Trace
from .boundary import jump_to_edge, on_edges, step_inward
from .diagnosis import confirm


def problem_of(likelihood: Likelihood) -> Problem:
    return Problem(
        likelihood.log_posterior,
        likelihood.to_user,
        likelihood.n,
        likelihood.unit,
        likelihood.describe,
    )


def find_maximum(
    likelihood: Likelihood,
    start: Vector,
    solver: Solver = NEWTON,
    trace: Trace | None = None,
) -> Climb:
    """The top of the log-posterior, from a start in working coordinates.

    The climb's derivatives leave out any parameter that ended on an edge.
    """
    trace = trace or Trace(likelihood.traced_names, solver.verbose)
    if likelihood.edges and solver.n_steps is None:
        return _climb_with_edges(likelihood, start, solver, trace)
    climb = _climb(likelihood, problem_of(likelihood), start, solver, trace)
    if on_edges(likelihood, climb.phi):
        climb.failure = "It stopped on the edge of a parameter's range."
    confirm(likelihood, climb, solver)
    return climb


def _climb(
    likelihood: Likelihood,
    problem: Problem,
    start: Vector,
    solver: Solver,
    trace: Trace,
) -> Climb:
    """Run the optimiser, and again from beyond any ledge that it stops on."""
    climb = maximize(problem, start, solver, trace)
    for _ in range(len(start) if solver.n_steps is None else 0):
        if (further := _past_a_ledge(likelihood, climb)) is None:
            break
        climb = maximize(problem, further, solver, trace)
    return climb


@np.errstate(all="ignore")
def _past_a_ledge(likelihood: Likelihood, climb: Climb) -> Vector | None:
    """A point far along the last step from which ℓ rises again, if there is one.

    One wild row (x = 10³⁰, say) can supply nearly all the curvature even once it is
    fitted almost perfectly, and so make the top seem near.
    """
    if climb.failure or climb.jumped or not likelihood.is_moved_by(climb.next_step):
        return None
    further = climb.phi + 1000 * climb.next_step
    value, score, hessian = likelihood.log_posterior(further, 2)
    noise = 1e-9 * likelihood.n
    is_level = abs(value - climb.sums.value) < noise and np.isfinite(hessian).all()
    return (
        further
        if is_level and score @ newton_step(hessian, score) > 10 * noise
        else None
    )


def interior(
    likelihood: Likelihood, phi: Vector, pinned: dict[int, float] | None = None
) -> tuple[Likelihood, Vector]:
    """The likelihood of the parameters that are not on an edge at φ, and their places."""
    pinned = on_edges(likelihood, phi) if pinned is None else pinned
    if not pinned:
        return likelihood, np.arange(len(phi))
    held = Held(likelihood, pinned)
    return held, np.array(held.free, dtype=int)


@np.errstate(all="ignore")
def _climb_with_edges(
    likelihood: Likelihood, start: Vector, solver: Solver, trace: Trace
) -> Climb:
    """See boundary.py."""
    phi = start.copy()

    def describe(inner: Vector, value: float) -> tuple[Vector, float]:
        phi[free] = inner
        return likelihood.describe(phi, value)

    for _ in range(10 + 4 * len(likelihood.edges)):
        inside, free = interior(likelihood, phi)
        jump = partial(jump_to_edge, inside)
        problem = problem_of(inside)._replace(describe=describe, jump=jump)
        climb = _climb(inside, problem, phi[free], solver, trace)
        phi[free] = climb.phi
        if climb.jumped:
            continue
        if climb.failure:
            break
        higher = step_inward(likelihood, phi, climb.sums.value, start)
        if higher is None:
            break
        phi = higher
    else:
        climb.failure = (
            "The optimiser kept moving on and off a bound. Try another start."
        )
    confirm(inside, climb, solver)
    climb.phi = phi
    return climb
