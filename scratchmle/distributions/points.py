"""A family's formulas at the points that a user asks about, inside its support or not."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import as_array, as_numbers, require
from ..base.types import Term, Vector


def read_points(values: ArrayLike, name: str) -> tuple[Vector, tuple[int, ...]]:
    array = as_numbers(as_array(values, name), name)
    points = array.astype(float, copy=False).ravel()
    require(points == points, points, name, "a number")
    return points, array.shape


def where(
    inside: Vector,
    formula: Callable[..., Vector],
    points: Vector,
    params: list,
    otherwise: Term,
) -> Vector:
    """The formula where it applies, and `otherwise` elsewhere."""
    if len(points) and inside.all():
        return formula(points, *params)
    values = np.full(len(points), otherwise, dtype=float)
    if inside.any():
        values[inside] = formula(points[inside], *params)
    return values


def least_count(cumulative: Callable[..., Vector], q: Vector, *params: float) -> Vector:
    """A discrete family's quantile: the least count whose cdf reaches q, by bisection."""
    most = 1.0
    while most < 1e300 and cumulative(np.array([most]), *params)[0] < q.max():
        most *= 2
    if most < 10 * len(q):  # then one table of the cdf is quicker
        table = cumulative(np.arange(most + 1), *params)
        return np.searchsorted(table, q).astype(float)
    low, high = np.full(len(q), -1.0), np.full(len(q), most)
    for _ in range(int(np.log2(most)) + 1):
        middle = np.ceil((low + high) / 2)
        reached = cumulative(middle, *params) >= q
        low, high = np.where(reached, low, middle), np.where(reached, middle, high)
    return high
