"""Why a likelihood that we cannot see into has no regular top.

A climb that fails shows only a symptom: a flat ridge, a runaway, a kink and a plateau all
leave a singular Hessian. So each cause is looked for on its own, and named only if found.
"""

import math

import numpy as np

from ..base.errors import ConvergenceError, FitError, NoMaximumError, listing
from ..base.types import Matrix, Vector
from ..likelihood.base import Likelihood
from ..linalg import EPSILON
from .peaks import Peaks
from .probes import Axis, axes, noise
from .runaway import runaway, toward


class UnboundedError(NoMaximumError):
    """ℓ → ∞ somewhere. Any regular peak is preferred to that."""


@np.errstate(all="ignore")
def true_cause(
    likelihood: Likelihood, error: FitError, peaks: Peaks, start: Vector | None
) -> FitError:
    """The error that names the cause; or the climb's own, if none is found.

    `start` is the user's, since the climb that failed may have been a second one.
    """
    path = finite_path(likelihood, error)
    if isinstance(error, UnboundedError) or not len(path):
        return error
    if start is not None:
        path = np.vstack([start, path])
    start, end = path[0], path[-1]
    found = (
        _edge_of_support(likelihood, end)
        or _plateau(likelihood, start, end)
        or runaway(likelihood, path, peaks)
        or _lost_digits(likelihood, end)
        or _kink(likelihood, end)
        or error
    )
    found.trace = error.trace
    return found


def finite_path(likelihood: Likelihood, error: FitError) -> Matrix:
    """The points φ of a climb that failed, where ℓ was finite."""
    points = error.trace.params[np.isfinite(error.trace.loglik)]
    return np.array([likelihood.to_user.inverse(theta) for theta in points])


def unbounded(likelihood: Likelihood, error: FitError) -> FitError | None:
    """ℓ → ∞, as when a density closes in on one row."""
    path = finite_path(likelihood, error)
    if error.trace.loglik[-1] == math.inf and len(path):  # it stepped on the very spot
        last = likelihood.to_user.inverse(error.trace.params[-1])
        for axis in axes(likelihood, path[-1]):
            if axis(last[axis.j]) == math.inf:
                return _grows(axis, last[axis.j])
    if not len(path):
        return None
    if collapse := _collapse(likelihood, path[0], path[-1]):
        return collapse
    for axis in axes(likelihood, path[-1]) + axes(likelihood, path[0]):
        for direction in -1, 1:
            wall = axis.wall(direction)
            if wall and axis.is_infinite_at(wall):
                return _grows(axis, wall.outside)
    return None


def _collapse(likelihood: Likelihood, start: Vector, end: Vector) -> FitError | None:
    """A spike so narrow that only the rounding of the parameters stopped the climb."""
    every = sorted(axes(likelihood, end), key=lambda a: a.name not in likelihood.bounds)
    widths = [axis for axis in every if not axis.is_needle()]
    if len(widths) == len(every):
        return None
    for axis in widths:  # such as σ
        for limit in (*axis.bounds, 0.0):
            if abs(axis.here - limit) < 1e-7 * abs(start[axis.j] - limit):
                return _grows(axis, limit)
    for axis in widths:  # such as log σ, in which ℓ rises as a straight line
        moved = axis.here - start[axis.j]
        gains = np.diff([axis(start[axis.j] + moved * t) for t in (0.25, 0.5, 0.75)])
        if abs(moved) > 15 and 0.01 < 0.9 * gains[0] < gains[1]:
            return _grows(axis, math.copysign(math.inf, moved))
    return None


def _grows(axis: Axis, limit: float) -> FitError:
    if math.isinf(limit):
        cause = (
            "Check that ℓ has all of its terms, such as a normalising constant, and that "
            "the model does not fit some rows exactly."
        )
    else:
        limit = 0.0 if abs(limit) < 1e-100 else axis.in_user_units(limit)
        cause = (
            "There the density of some rows becomes infinite. Bound it away from that "
            "value, or hold it fixed."
        )
    return UnboundedError(
        f"There is no maximum: the likelihood grows without limit as {axis.name!r} "
        f"{toward(limit)}. {cause}",
        [axis.name],
    )


def _edge_of_support(likelihood: Likelihood, end: Vector) -> FitError | None:
    """ℓ rises right up to where some row becomes impossible, as a uniform's does."""
    for axis in axes(likelihood, end):
        for direction in -1, 1:
            wall = axis.wall(direction)
            if not wall or math.isinf(wall.outside) or wall.outside in axis.bounds:
                continue
            back = wall.inside - direction * 1e-3 * (abs(wall.inside) or 1)
            if axis(wall.inside) > axis(back) + 1e3 * axis.rounding:
                value = axis.in_user_units(wall.inside)
                side = "an upper" if direction > 0 else "a lower"
                return ConvergenceError(
                    f"The likelihood rises until {axis.name!r} reaches {value:.10g}, and "
                    "past that it is not finite. A maximum on such an edge has no slope "
                    f"of 0 to find. Give that edge as {side} bound, in bounds=."
                )
    return None


def _plateau(likelihood: Likelihood, start: Vector, end: Vector) -> FitError | None:
    """Some parameters have no effect here, though they have elsewhere."""
    flat = [axis for axis in axes(likelihood, end) if axis.is_flat()]
    if not flat or any(axis.has_kink() for axis in flat):
        return None
    names = listing([axis.name for axis in flat], 12)
    if len(flat) == len(end) and all(a.is_flat() for a in axes(likelihood, start)):
        return ConvergenceError(
            f"At the start the likelihood is flat in {names}, so there is no slope to "
            "climb. Choose a start nearer to the data. If row_loglik takes the log of a "
            "density, with a tiny number added, use the log-density itself."
        )
    if pinned := likelihood.pinned(end):
        where = " and ".join(
            f"{likelihood.names[j]} = {v:g}" for j, v in pinned.items()
        )
        return NoMaximumError(
            f"There is no unique maximum: the climb ended on a bound, at {where}, where "
            f"the likelihood does not depend on {names}. Fit that simpler model, or look "
            "for a higher peak from another start, or with n_starts=.",
            [axis.name for axis in flat],
        )
    return None


def _lost_digits(likelihood: Likelihood, end: Vector) -> FitError | None:
    jitter, height = noise(likelihood, end), likelihood.log_posterior(end, 0).value
    if not jitter > max(1e-10 * likelihood.n, 1e3 * EPSILON * abs(height)):
        return None
    return ConvergenceError(
        f"The log-likelihood jitters by about {jitter:.0e} where the optimiser stopped, "
        "which hides its top: row_loglik is losing digits. Centre and scale the columns, "
        "avoid differences of huge terms, and tighten the tolerance of any solver in it."
    )


def _kink(likelihood: Likelihood, end: Vector) -> FitError | None:
    names = [axis.name for axis in axes(likelihood, end) if axis.has_kink()]
    if not names:
        return None
    return ConvergenceError(
        f"The log-likelihood is not smooth in {listing(names, 12)}: it has a kink or a "
        "jump, as |x − μ| has. Newton's steps and standard errors need a parabola at the "
        "top. Use a smooth model, such as Student's t for Laplace's, or hold it fixed."
    )
