"""A warm start for large data: rehearse on a subsample, then finish on all the rows.

Newton-Raphson spends most of its passes getting near the top, and a seventeenth of the
rows can do that. The finish, with its stopping rule, is the ordinary one, so the answer
is the same. If anything looks amiss, the caller fits in the ordinary way.
"""

import math
from dataclasses import replace

import numpy as np

from ..base.types import Matrix, Sums, Vector
from ..likelihood.base import Likelihood
from ..likelihood.design import GRAM_MARGIN
from ..likelihood.prior import log_gaussian
from ..likelihood.regression import RegressionLikelihood
from ..linalg import is_well_conditioned
from ..optimize.bfgs import bfgs
from ..optimize.driver import Climb, maximize
from ..optimize.newton_raphson import newton_step
from ..optimize.objective import Remembered
from ..optimize.solvers import Solver
from ..optimize.trace import Trace
from .diagnosis import confirm
from .optimum import Optimum

STRIDES = (17, 13, 11, 7, 5)  # primes, which are seldom the period of a panel
ROWS_PER_PARAMETER = 25  # in the subsample
LEAST_SUBSAMPLE = 2000
LEAST_ROWS = LEAST_SUBSAMPLE * min(STRIDES)


@np.errstate(all="ignore")
def warm_start(likelihood: Likelihood, solver: Solver) -> Optimum | None:
    """None if this likelihood has no such route, or if the route went wrong."""
    if not (isinstance(likelihood, RegressionLikelihood) and likelihood.can_rehearse):
        return None
    enough = max(LEAST_SUBSAMPLE, ROWS_PER_PARAMETER * len(likelihood.names))
    stride = next((s for s in STRIDES if likelihood.n_rows // s >= enough), None)
    if stride is None:
        return None

    # The check for collinearity would cost a pass. It is made at the end instead.
    rough = likelihood.on(likelihood.rough_design(), likelihood.data)
    start, trace = rough.flat(rough.null_fit.levels), Trace(rough.names)
    rehearsal = _rehearse(rough, start, solver, stride, trace)
    if rehearsal.failure or not is_well_conditioned(-rehearsal.sums.hessian, 1e-12):
        return None
    phi = _approach(rough, rehearsal.phi, rehearsal.sums.hessian, trace)
    climb = maximize(rough.problem(), phi, replace(solver, max_iter=12), trace)
    if climb.failure or not _is_sound(rough, -climb.sums.hessian):
        return None
    confirm(rough, climb, solver)
    return Optimum(rough, climb.phi, climb.sums, trace)


def _subsample(likelihood: RegressionLikelihood, stride: int) -> RegressionLikelihood:
    """The same likelihood, in the same coordinates, of every `stride`th row."""
    design, rows = likelihood.design, slice(None, None, stride)
    some = design.rows.take(rows)
    if not (design.rows.X.flags.c_contiguous and some.X[0].nbytes > 512):
        some = some._replace(X=some.X.copy(order="K"))  # scattered, so gather them once
    return likelihood.on(replace(design, rows=some), likelihood.data.take(rows))


def _rehearse(
    likelihood: RegressionLikelihood,
    start: Vector,
    solver: Solver,
    stride: int,
    trace: Trace,
) -> Climb:
    """The maximum of a subsample's likelihood, scaled up to stand for all the rows."""
    sample = _subsample(likelihood, stride)
    factor = likelihood.n / sample.n
    # The subsample may miss a rare class or dummy, and have no maximum of its own. A
    # weak pull toward the start gives it one.
    # A shape or a σ needs none, and has a scale of its own.
    is_free = [k in sample.bounds and k not in sample.edges for k in sample.names]
    tether = np.diag(np.where(is_free, 0, likelihood.n / sample.n_rows / 4))

    def sums(phi: Vector, order: int) -> Sums:
        value, score, hessian = sample.sums(phi, 2)
        scaled = Sums(factor * value, factor * score, factor * hessian)
        scaled = scaled.plus(log_gaussian(tether, phi - start, 2))
        return scaled.plus(likelihood.log_prior(phi, 2)) if likelihood.prior else scaled

    # Closer than the subsample's own standard error would be wasted effort.
    tol = 0.5 * math.sqrt(len(start) / sample.n_rows)
    rough = replace(
        solver, name=f"subsample of 1 row in {stride}", tol=tol, max_iter=30
    )
    climb = maximize(likelihood.problem()._replace(sums=sums), start, rough, trace)
    if not climb.failure:
        climb.phi = climb.phi + climb.next_step
    return climb


def _approach(
    likelihood: RegressionLikelihood,
    phi: Vector,
    hessian: Matrix,
    trace: Trace,
) -> Vector:
    """BFGS steps with the score of all the rows, from the subsample's Hessian.

    They cost a fraction of a Newton step, and are taken while they gain a lot, until one
    Newton step will finish.
    """
    near = 3e-5 * math.sqrt(likelihood.n)
    f = Remembered(likelihood.log_posterior, order=1)
    steps, last_distance = bfgs(f, phi, np.linalg.inv(-hessian)), math.inf
    while np.isfinite(score := f.score(phi)).all():
        step = newton_step(hessian, score)
        distance = math.sqrt(abs(score @ step))
        # That distance is rough, since its Hessian is stale, so the trace shows none.
        trace.record(
            likelihood.to_user(phi), f.value(phi), math.nan, "BFGS from the subsample"
        )
        shrinkage = distance / last_distance
        if not 0 <= shrinkage < 0.5 or distance == 0:
            break
        if shrinkage and distance * shrinkage < near:
            return phi + step
        phi, last_distance = next(steps), distance
    return phi


def _is_sound(likelihood: RegressionLikelihood, information: Matrix) -> bool:
    """The check for collinearity that was skipped, made on the final Hessian."""
    design = likelihood.design
    return is_well_conditioned(information, GRAM_MARGIN) and (
        not design.intercept or design.is_sound(likelihood.gram_in(information))
    )
