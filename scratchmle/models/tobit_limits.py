"""A tobit model's limits: the checks on them, and which rows lie at each."""

import math
from dataclasses import replace
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from ..base.data import Data, read_data
from ..base.errors import InputError, NoMaximumError, SeparationError
from ..base.support import Support
from ..base.types import Vector


class Limits(NamedTuple):
    low: float  # −∞ if there is none
    high: float

    def sides(self, y: Vector) -> Vector:
        """−1 at low and 1 at high. A limit such as log 5 may be rounded, in y or in itself."""
        sides = np.zeros(len(y))
        for side, limit in zip((-1, 1), self, strict=True):
            if math.isfinite(limit):
                sides[_is_at(y, limit)] = side
        return sides

    def support(self) -> Support:
        def holds(y: Vector) -> Vector:
            inside = (self.low <= y) & (y <= self.high)
            return inside if inside.all() else inside | (self.sides(y) != 0)

        ends = [f"at least low={self.low!r}", f"at most high={self.high!r}"]
        words = " and ".join(np.compress(np.isfinite(self), ends))
        words += " (the model's limits, each of which may be None)"
        return Support(words, holds, lower=self.low, upper=self.high)

    def read(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, **more: Any
    ) -> Data:
        """The data, with a column that says which rows are censored."""
        data = read_data(X, y, sample_weight, groups, self.support(), **more)
        return replace(data, per_row={**data.per_row, "at_limit": self.sides(data.y)})

    def ends(self, data: Data) -> tuple[Vector, Vector]:
        """Between which y* lay."""
        y, sides = data.y, data.per_row["at_limit"]
        return np.where(sides < 0, -np.inf, y), np.where(sides > 0, np.inf, y)


@np.errstate(over="ignore")
def _is_at(y: Vector, limit: float) -> Vector:
    is_at = np.abs(y - limit) <= 2 * np.spacing(abs(limit))
    as_float32 = float(np.float32(limit))
    if as_float32 not in (limit, 0) and (y == y.astype(np.float32)).all():
        is_at |= y == as_float32
    return is_at


def read_limits(low: Any, high: Any) -> Limits:
    for name, limit in ("low", low), ("high", high):
        is_number = isinstance(limit, Real) and not isinstance(limit, bool)
        if limit is not None and not (is_number and limit == limit):
            raise InputError(f"{name} must be one number, or None; not {limit!r}.")
    limits = Limits(
        -math.inf if low is None else float(low),
        math.inf if high is None else float(high),
    )
    if not limits.low < limits.high:
        raise InputError(
            f"low must be below high, but they are {low!r} and {high!r}. For no lower "
            "limit, pass low=None."
        )
    return limits


def spread_of(data: Data) -> float:
    """The standard deviation of y less its offset. It is the unit of η, and σ's start."""
    y = data.y if data.offset is None else data.y - data.offset
    size = np.ptp(y) or np.abs(y).max() or 1.0
    if not 1e-100 < size < 1e100:
        raise InputError(
            "The range of y must lie between 1e-100 and 1e100, since powers of it are "
            "needed. Change its unit."
        )
    return math.sqrt(data.variance(y - y[0])) or size


def check_some_row_is_inside(data: Data) -> None:
    sides = data.per_row["at_limit"]
    if sides.min() == sides.max() != 0:
        limit, way = ("low", "smaller") if sides[0] < 0 else ("high", "larger")
        raise SeparationError(
            f"There is no maximum: every row is censored, at {limit}={data.y[0]:g}, so a "
            f"{way} mean is always likelier. Check that this is the limit of your data."
        )
    if data.offset is None and data.y.min() == data.y.max():
        raise NoMaximumError(
            f"There is no maximum: in these {len(data.y)} sample(s) every y is the same, "
            "so sigma shrinks to 0.",
            ["sigma"],
        )
