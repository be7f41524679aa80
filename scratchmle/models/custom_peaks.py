"""A second opinion on a custom likelihood, whose climb failed or ended on a bound.

Newton's first steps can land on a bound far from the top, or start on a plateau. So we
climb again, in coordinates that have no bounds, and from beyond any flat place.
"""

import math
from collections.abc import Iterator

import numpy as np

from ..base.errors import ConvergenceError, FitError, NoMaximumError
from ..base.types import Matrix, Sums, Vector
from ..fitting.causes import UnboundedError, finite_path, true_cause, unbounded
from ..fitting.optimum import Optimum
from ..fitting.peaks import Outcome, Peaks, attempt
from ..fitting.pipeline import climb
from ..fitting.probes import axes
from ..likelihood.base import Likelihood
from ..likelihood.fixed import Held
from ..linalg import balanced_eigh, is_well_conditioned
from ..optimize.solvers import NEWTON, Solver
from ..optimize.trace import Trace


class CustomPeaks(Peaks):
    def __init__(self, start: Vector | None = None) -> None:
        self.start = start

    def is_in_doubt(self, optimum: Optimum) -> bool:
        return bool(optimum.likelihood.pinned(optimum.phi))

    def starts(self, likelihood: Likelihood, phi: Vector) -> Iterator[Vector]:
        yield from _off_a_plateau(likelihood, phi)
        yield from _off_a_saddle(likelihood, phi)

    @np.errstate(all="ignore")
    def climb(self, likelihood: Likelihood, start: Vector, solver: Solver) -> Optimum:
        try:
            return climb(likelihood, start, solver)
        except FitError as error:
            if (cause := unbounded(likelihood, error)) is None:
                raise
            cause.trace = error.trace
        raise cause

    def height(self, likelihood: Likelihood, outcome: Outcome) -> float:
        if isinstance(outcome, UnboundedError):
            return -math.inf
        return super().height(likelihood, outcome)

    def explained(self, likelihood: Likelihood, error: FitError) -> FitError:
        return true_cause(likelihood, error, self, self.start)


@np.errstate(all="ignore")
def climb_twice(
    likelihood: Likelihood, start: Vector, solver: Solver, insist: bool
) -> Optimum:
    """Unless we `insist`, a solver that ran out of steps is left to say so."""
    peaks = CustomPeaks(start)
    outcome = attempt(peaks.climb, likelihood, start, solver)
    if isinstance(outcome, Optimum) and not peaks.is_in_doubt(outcome):
        return outcome
    _check_sign(likelihood, start, outcome)
    if isinstance(outcome, ConvergenceError) and not insist:
        raise outcome
    end = outcome.phi if isinstance(outcome, Optimum) else start
    if isinstance(outcome, FitError) and len(path := finite_path(likelihood, outcome)):
        end = path[-1]
    hints = [start, *_off_a_plateau(likelihood, start)]
    return peaks.look_further(outcome, likelihood, end, solver, hints)


def _off_a_plateau(likelihood: Likelihood, phi: Vector) -> Iterator[Vector]:
    """The highest point that a far search finds, along the axes that are flat at φ."""
    lines = [axis for axis in axes(likelihood, phi) if axis.is_flat()]
    best, point = -math.inf, None
    for axis in lines:
        for x in axis.far_points():
            if max(best, axis.height + axis.rounding) < (height := axis(x)) < math.inf:
                best, point = height, axis.point(x)
    if point is not None:
        yield point


def _off_a_saddle(likelihood: Likelihood, phi: Vector) -> Iterator[Vector]:
    """A symmetric start, such as two equal means, has no slope to lead it off."""
    information = -likelihood.log_posterior(phi, 2).hessian
    if np.isfinite(information).all() and not is_well_conditioned(information, 1e-9):
        _, directions, sizes = balanced_eigh(information)
        yield from (phi + way * directions[:, 0] / sizes for way in (1, -1))


class Negated(Held):
    """−ℓ, with nothing held."""

    def __init__(self, whole: Likelihood) -> None:
        super().__init__(whole, {})

    def sums(self, phi: Vector, order: int) -> Sums:
        sums = super().sums(phi, order)
        if not math.isfinite(sums.value):
            return sums._replace(value=-math.inf)
        score, hessian = (part if part is None else -part for part in sums[1:])
        return Sums(-sums.value, score, hessian)

    def working_scores(self, phi: Vector, rows: slice) -> Matrix:
        return -super().working_scores(phi, rows)


def _check_sign(likelihood: Likelihood, start: Vector, outcome: Outcome) -> None:
    """−ℓ is positive far from the data, and has a regular bottom where ℓ has its top."""
    trace: Trace = outcome.trace  # type: ignore[assignment]
    if not np.nanmax(trace.loglik) > 0:
        return
    negated = Negated(likelihood)
    rough = CustomPeaks().rough_climb(negated, start)
    if not math.isfinite(rough.height):
        return
    bottom = attempt(climb, negated, rough.phi, NEWTON)
    if isinstance(bottom, Optimum) and not negated.pinned(bottom.phi):
        theta = likelihood.to_user(bottom.phi)
        pairs = list(zip(likelihood.names, theta, strict=True))[:6]
        where = ", ".join(f"{name} = {value:.6g}" for name, value in pairs)
        error = NoMaximumError(
            f"row_loglik has a minimum, at {where}, and only rises away from it. Is it "
            "−ℓ, by mistake? We maximise, so return the log-likelihood with its own sign.",
            list(likelihood.names),
        )
        error.trace = trace
        raise error
