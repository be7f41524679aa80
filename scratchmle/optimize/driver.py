"""Run any optimiser: ask it for steps, record them, and say when and why to stop."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np

from ..base.errors import InputError
from ..base.types import Matrix, Sums, SumsFunction, Unasked, Vector
from ..linalg import Affine, diagonal_sizes
from .objective import Remembered
from .solvers import Solver
from .stopping import decrement
from .trace import Trace


class Problem(NamedTuple):
    """A function to maximise, in working coordinates φ where it is well scaled."""

    sums: SumsFunction
    names: list[str]  # of the trace's columns
    to_user: Affine  # φ → θ
    n: float  # the number of rows that it sums
    unit: float  # the size of one row's term
    describe: Callable[[Vector, float], tuple[Vector, float]]  # (φ, value) → trace row
    hessian_is_cheap: bool = True  # enough to pay for one at each step, for the trace
    # (φ, value, Newton step) → a point on a bound to go to instead, or None.
    jump: Callable[[Vector, float, Vector], Vector | None] | None = None
    information: Callable[[Vector], Matrix] | None = None  # E[−H], for Fisher scoring
    hessian_diagonal: Callable[[Vector], Vector] | None = None  # for L-BFGS
    variance: float = 1.0  # σ² at the top, if the function is −½ RSS and not ℓ


@dataclass
class Climb:
    """Where an optimiser ended, in working coordinates."""

    phi: Vector
    sums: Sums  # the value, score and Hessian there
    trace: Trace
    next_step: Vector | Unasked = None  # the Newton step that is still to go
    failure: str | None = None  # why this is not the top, in words
    broke_down: bool = False  # a step could not be taken, or led nowhere
    jumped: bool = False  # φ is a point on a bound, to climb on from


@np.errstate(all="ignore")  # a trial step may overflow; the values tell us
def maximize(problem: Problem, start: Vector, solver: Solver, trace: Trace) -> Climb:
    f = Remembered(
        problem.sums, solver.order, problem.information, problem.hessian_diagonal
    )
    rule = solver.rule(f, solver.tol, problem.n * problem.unit)
    last_step = solver.max_iter if solver.n_steps is None else solver.n_steps
    steps = _steps(f, start, solver, problem.to_user)

    phi = start
    for step_number in count():
        sums = f.at(phi, 1)
        if not _is_finite(sums):
            trace.record(*problem.describe(phi, sums.value), math.nan, solver.name)
            return Climb(phi, sums, trace, None, _not_finite(step_number), True)
        done = rule.is_met(phi, step_number)
        is_last = step_number == last_step or (
            (done or rule.is_stuck) and solver.n_steps is None
        )
        distance = rule.distance if rule.is_exact else math.nan
        if not rule.is_exact and (is_last or problem.hessian_is_cheap):
            distance = decrement(f.at(phi, 2))
        distance /= math.sqrt(problem.variance)
        params, value = problem.describe(phi, sums.value)
        if step_number or not trace.ends_at(params):  # one climb may continue another
            trace.record(params, value, distance, solver.name)
        if is_last:
            break
        if (
            problem.jump
            and (edge := problem.jump(phi, sums.value, rule.next_step)) is not None
        ):
            return Climb(edge, sums, trace, jumped=True)
        try:
            phi = next(steps)
        except StopIteration:
            break
        except np.linalg.LinAlgError:
            cause = f"Step {step_number} reached a place so flat that its Hessian is singular."
            return Climb(phi, sums, trace, None, f"{cause} {CAUTION}", True)

    failure = None if done else _out_of_steps(trace, solver, step_number, rule.is_stuck)
    return Climb(phi, f.at(phi, 2), trace, rule.next_step, failure)


def _steps(
    f: Remembered, start: Vector, solver: Solver, to_user: Affine
) -> Iterator[Vector]:
    """The solver's steps. It works in the units that it asks for, and we in φ."""
    if solver.units == "working":
        yield from solver.steps(f, start)
        return
    if solver.units == "user":
        to_working, own_start = to_user.inverse, to_user(start)
    else:
        sizes = diagonal_sizes(f.hessian(start))
        to_working, own_start = Affine(np.diag(1 / sizes)), start * sizes

    def sums(point: Vector, order: int) -> Sums:
        return to_working.pull_back(f.at(to_working(point), order))

    for point in solver.steps(Remembered(sums, solver.order), own_start):
        if np.shape(point) != start.shape:
            raise InputError(
                f"A solver must yield the {len(start)} parameters as one array, but "
                f"{solver.name} yielded {point!r}."
            )
        yield to_working(np.asarray(point, dtype=float))


def _is_finite(sums: Sums) -> bool:
    curvature = 0 if sums.hessian is None else sums.hessian.sum()
    return math.isfinite(sums.value + sums.score.sum() + curvature)


CAUTION = "Keep the line search on, lower any learning_rate, or choose another start."


def _not_finite(step_number: int) -> str:
    if step_number == 0:
        return (
            "The log-likelihood or a derivative is not finite at the start. "
            "Choose another start."
        )
    return f"The log-likelihood is not finite after step {step_number}. {CAUTION}"


def _out_of_steps(
    trace: Trace, solver: Solver, step_number: int, is_stuck: bool
) -> str:
    values = trace.loglik[-1 - step_number :]
    falls = np.count_nonzero(np.diff(values) < -1e-8 * (1 + np.abs(values[1:])))
    if falls > step_number // 10:
        cause = (
            f"The log-likelihood fell at {falls:,} of them: they overshoot. {CAUTION}"
        )
    elif is_stuck:
        cause = "No step along its direction climbs any more. Choose another start."
    elif solver.n_steps is not None:
        cause = "Leave out n_steps to reach the top, or to learn why there is none."
    elif solver.order == 1:
        cause = "It was still climbing. Raise max_iter, or use solver='newton'."
    else:
        cause = "It was still climbing. Raise max_iter, or choose another start."
    return (
        f"After {step_number:,} steps, {solver.name} was still "
        f"{trace.distance[-1]:.2g} standard errors from the top. {cause}"
    )
