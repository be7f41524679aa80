"""A likelihood that rises for ever toward a limit, as some parameters run off together.

They may follow a curved ridge, which no straight probe can. So we take the profile of
one of them: move it four times further each time, and let the others follow.
"""

import math
from collections.abc import Iterator

import numpy as np

from ..base.errors import NoMaximumError
from ..base.types import Matrix, Vector
from ..likelihood.base import Likelihood
from ..likelihood.fixed import Held
from .peaks import Peaks
from .probes import Axis
from .unconstrained import Unconstrained

LEVEL = 1e-4  # a gain in ℓ that no longer matters
SUSPECTS = 3


def runaway(
    likelihood: Likelihood, path: Matrix, peaks: Peaks
) -> NoMaximumError | None:
    """`path` holds the points φ of a climb that failed."""
    thetas = np.array([likelihood.to_user(phi) for phi in path])
    ranges = Unconstrained(likelihood)
    ends = np.where(thetas[-1] > thetas[0], ranges.upper, ranges.lower)
    # The suspects are those that went on moving late in the climb.
    late = _change(thetas[len(path) // 2], thetas[-1], ends)
    suspicion = late + _change(thetas[0], thetas[-1], ends) / 10
    reached = likelihood.log_posterior(path[-1], 0).value - 0.01

    for j in np.argsort(-suspicion)[:SUSPECTS]:
        if math.isfinite(ends[j] + Axis(likelihood, path[-1], j)(ends[j])):
            continue  # that bound can be reached, so it is no limit to run toward
        phi, heights, points = path[0], [], []
        for value in _further(thetas[:, j], ends[j]):
            held = Held(likelihood, {int(j): value})
            top = peaks.rough_climb(held, held.project(phi))
            if not math.isfinite(top.height):
                break
            phi = held.expand(top.phi)
            heights.append(top.height)
            points.append(likelihood.to_user(phi))
            if top.height < max(heights) - 1:
                break
            is_level = len(heights) > 2 and max(heights) - min(heights[-3:]) < LEVEL
            # Further out, where the climb went, rounding may have lifted it higher.
            is_passed = (thetas[-1, j] - value) * (ends[j] - value) > 0
            if (
                is_level
                and np.ptp(heights) > 10 * LEVEL
                and (is_passed or top.height > reached)
            ):
                return _error(likelihood, points[-2], points[-1], ranges)
    return None


def _change(before: Vector, after: Vector, ends: Vector) -> Vector:
    """From 0 to 1: how much each has changed in size, or in its distance from its end."""
    origin = np.where(np.isfinite(ends), ends, 0)
    sizes = np.abs(before - origin) + np.abs(after - origin)
    return np.nan_to_num(np.abs(after - before) / sizes)


def _further(values: Vector, end: float) -> Iterator[float]:
    """From the start toward the end of the range, by the way that the climb went."""
    start = values[0]
    moves = (values - start)[np.sign(values - start) == np.sign(end - start)]
    for k in range(25 if len(moves) else 0):
        if math.isfinite(end):
            yield end + (start - end) / 4**k
        else:
            yield start + math.copysign(abs(start) or moves[0], end) * (4**k - 1) / 3


def _error(
    likelihood: Likelihood, before: Vector, after: Vector, ranges: Unconstrained
) -> NoMaximumError:
    ends = np.where(after > before, ranges.upper, ranges.lower)
    is_outward = np.isfinite(ends) | (np.abs(after) > np.abs(before))
    running = np.flatnonzero(is_outward & (_change(before, after, ends) > 0.15))
    names = [likelihood.names[j] for j in running]
    ways = [
        f"{name!r} {toward(end)}"
        for name, end in zip(names, ends[running], strict=True)
    ]
    return NoMaximumError(
        f"There is no maximum: the likelihood levels off, and never falls, as "
        f"{' and '.join(ways[:6])}. The data sets no limit there. Fit the simpler model "
        "that is the limit, or hold one of them back with fixed= or bounds=.",
        names,
    )


def toward(end: float) -> str:
    if math.isfinite(end):
        return f"nears {end:.10g}"
    return "runs to infinity" if end > 0 else "runs to minus infinity"
