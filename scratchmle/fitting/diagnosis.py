"""Make sure that where an optimiser stopped is a maximum, or say why it is not."""

import numpy as np

from ..base.errors import ConvergenceError, FitError, NoMaximumError, listing
from ..base.types import Matrix, Vector
from ..likelihood.base import Likelihood
from ..linalg import balanced_eigh, diagonal_sizes, is_well_conditioned
from ..optimize.driver import Climb
from ..optimize.solvers import Solver
from .separation import check_runaway, moves_some_row

FLAT = 1e-12  # curvature this far below the others' cannot be told from none
PROBE = 0.01  # standard errors: how far to look around a supposed top


def confirm(likelihood: Likelihood, climb: Climb, solver: Solver) -> None:
    """Raise an error that says why, unless the climb ended on a maximum.

    With `n_steps` the user is watching the optimiser, so the climb is only marked.
    """
    watching = solver.n_steps is not None and not climb.broke_down
    if watching and climb.failure:
        return
    try:
        _check(likelihood, climb)
    except FitError as error:
        error.trace = climb.trace
        if not watching:
            raise
        climb.failure = str(error)


@np.errstate(all="ignore")
def _check(likelihood: Likelihood, climb: Climb) -> None:
    if climb.broke_down:
        check_runaway(likelihood, climb.phi)
        raise ConvergenceError(climb.failure)
    information = -climb.sums.hessian
    is_sharp = not climb.failure and is_well_conditioned(information, 1e-9)
    is_moving = not is_sharp or (
        not likelihood.is_negligible(climb.next_step)
        and moves_some_row(likelihood, climb.next_step)
    )
    if is_moving:
        check_runaway(likelihood, climb.phi)
    if not likelihood.is_trusted:
        _check_scores_differ(likelihood, climb.phi, information)
    if not likelihood.is_trusted or (is_moving and likelihood.may_level_off):
        _check_falls_both_ways(likelihood, climb, information)
    if climb.failure:
        raise ConvergenceError(climb.failure)
    if not is_sharp and not is_well_conditioned(information, FLAT):
        curvatures, directions, sizes = balanced_eigh(information)
        level = directions[:, curvatures <= max(2 * FLAT, curvatures[0])]
        names = _moved_by(likelihood, level, sizes)
        if curvatures[0] < -1e-3:
            raise ConvergenceError(
                f"The optimiser stopped at a saddle point or a minimum in "
                f"{listing(names)}. Choose another start."
            )
        raise _not_identified(names)
    if not likelihood.is_trusted:
        _check_smooth(likelihood, climb, information)


def _check_scores_differ(
    likelihood: Likelihood, phi: Vector, information: Matrix
) -> None:
    """If no row's ℓ changes in some direction, the data cannot speak about it.

    This finds a curved ridge, such as a·b = 1, where the Hessian is singular only at
    the exact top.
    """
    if is_well_conditioned(information, 1e-4):
        return
    scores = likelihood.weighted_scores(phi, slice(None))
    products = scores.T @ scores
    if not np.isfinite(products).all() or likelihood.n_rows <= len(phi):
        return
    spreads, directions, sizes = balanced_eigh(products)
    if spreads[0] < 1e-14:
        raise _not_identified(
            _moved_by(likelihood, directions[:, spreads < 1e-14], sizes)
        )


def _check_falls_both_ways(
    likelihood: Likelihood, climb: Climb, information: Matrix
) -> None:
    """Where ℓ levels off toward infinity, its score fades as it does at a top."""
    sizes = diagonal_sizes(information)
    names = [
        name
        for name, step in zip(likelihood.names, np.diag(1 / sizes), strict=True)
        if _levels_off(likelihood, climb, step)
    ]
    if not names and _levels_off(likelihood, climb, climb.next_step):
        change = np.abs(likelihood.to_user.matrix @ climb.next_step)
        change /= np.abs(likelihood.to_user(climb.phi)) + change + 1e-300
        names = [
            likelihood.names[j] for j in np.flatnonzero(change > change.max() / 20)
        ]
    # A top may lie so near to an infinite edge that the edge is hardly lower.
    names = [k for k in names if not np.isinf(likelihood.edges.get(k, 0)).any()]
    if names:
        raise NoMaximumError(
            f"There is no maximum: the likelihood levels off, and never falls, along "
            f"{listing(names, 12)}. The data sets no limit there. Remove what it cannot "
            "settle, or hold it back with bounds or a prior.",
            names,
        )


def _levels_off(likelihood: Likelihood, climb: Climb, step: Vector) -> bool:
    """Whether ℓ stays level one way, for as far as it takes to drop by 1 the other."""

    def drops(t: float) -> Vector:
        sides = [
            likelihood.log_posterior(climb.phi + s * step, 0).value for s in (t, -t)
        ]
        return np.nan_to_num(
            climb.sums.value - np.array(sides), nan=np.inf, posinf=np.inf
        )

    t, both = 2.0, drops(2.0)
    factor = 4 if both.max() < 1 else 1 / 4
    for _ in range(40):
        # A side that is out of bounds says nothing of how far away the other falls.
        is_moderate = both.max() < 1e3 or (both.min() < 1e3 and both.max() == np.inf)
        if np.abs(both).min() > 1e-3 and is_moderate:
            return False
        if both.max() >= 1 and np.abs(both).min() <= 1e-3:
            further = 4 * t
            if both.max() == np.inf and not likelihood.is_trusted:
                # That may be a bound close by, so the other side must be level for long.
                further = max(
                    further, 1 / np.sqrt(abs(step @ climb.sums.hessian @ step))
                )
            return bool(np.abs(drops(further)).min() <= 1e-3)
        if (both.max() < 1) != (factor == 4):
            break
        t *= factor
        both = drops(t)
    return False


def _check_smooth(likelihood: Likelihood, climb: Climb, information: Matrix) -> None:
    """Standard errors assume a parabola. At a kink, as in |x − μ|, there is none."""
    if abs(climb.sums.value) > 1e8:  # rounding would hide so small a drop
        return
    for j, size in enumerate(diagonal_sizes(information)):
        step = np.eye(len(climb.phi))[j] * PROBE / size
        sides = [
            likelihood.log_posterior(climb.phi + s, 0).value for s in (step, -step)
        ]
        bend = (2 * climb.sums.value - sum(sides)) / PROBE**2  # 1, on a parabola
        if np.isfinite(bend) and not 0.5 < bend < 2:
            raise ConvergenceError(
                f"The log-likelihood is not smooth in {likelihood.names[j]!r} where the "
                "optimiser stopped, so neither the maximum nor its errors can be trusted. "
                "Replace abs, max or where by a smooth function."
            )


def _moved_by(likelihood: Likelihood, directions: Matrix, sizes: Vector) -> list[str]:
    """The parameters that change along some of these balanced directions."""
    in_user_units = likelihood.to_user.matrix / sizes
    share = np.linalg.norm(in_user_units @ directions, axis=1)
    share /= np.linalg.norm(in_user_units, axis=1)
    return [likelihood.names[j] for j in np.flatnonzero(share > 1e-3 * share.max())]


def _not_identified(names: list[str]) -> NoMaximumError:
    return NoMaximumError(
        f"There is no unique maximum: the likelihood is flat along some change of "
        f"{listing(names, 12)}, so they are not identified. Remove one, or hold it fixed.",
        names,
    )
