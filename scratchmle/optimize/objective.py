"""What an optimiser sees: a function with a value, a score and a Hessian."""

import weakref
from collections.abc import Callable, Iterator
from functools import wraps
from typing import Protocol, TypeAlias

from ..base.types import Matrix, Sums, SumsFunction, Unasked, Vector


class Objective(Protocol):
    def value(self, theta: Vector) -> float: ...
    def score(self, theta: Vector) -> Vector: ...
    def hessian(self, theta: Vector) -> Matrix: ...


class HasInformation(Objective, Protocol):
    def information(self, theta: Vector) -> Matrix: ...


class HasBatches(Protocol):
    n_rows: int

    def batch_score(self, theta: Vector, rows: Vector) -> Vector: ...
    def within_bounds(self, theta: Vector, step: Vector) -> Vector: ...


Steps: TypeAlias = Callable[[Objective, Vector], Iterator[Vector]]


def remember_last(
    solve: Callable[[Matrix, Vector], Vector],
) -> Callable[[Matrix, Vector], Vector]:
    """The stopping rule and Newton-Raphson want the same step in turn: solve for it once."""
    last: tuple = (lambda: None, b"", None)

    @wraps(solve)
    def remembering(hessian: Matrix, score: Vector) -> Vector:
        nonlocal last
        last_hessian, last_score, step = last
        if last_hessian() is not hessian or last_score != score.tobytes():
            step = solve(hessian, score)
            last = weakref.ref(hessian), score.tobytes(), step
        return step

    return remembering


class Remembered:
    """An objective that makes one pass over the data for each point.

    An optimiser asks for the value, the score and the Hessian in turn. The first
    request computes the derivatives up to `order` too, and keeps them for the others.
    """

    def __init__(
        self,
        sums: SumsFunction,
        order: int,
        information: Callable[[Vector], Matrix] | Unasked = None,
        hessian_diagonal: Callable[[Vector], Vector] | Unasked = None,
    ) -> None:
        self._sums, self._order = sums, order
        self.information, self.hessian_diagonal = information, hessian_diagonal
        self._point: bytes | None = None

    def at(self, theta: Vector, order: int = 0) -> Sums:
        point = theta.tobytes()
        if point != self._point or self._kept[order] is None:
            self._kept: Sums = self._sums(theta, max(order, self._order))
            self._point = point
        return self._kept

    def value(self, theta: Vector) -> float:
        return self.at(theta).value

    def score(self, theta: Vector) -> Vector:
        return self.at(theta, 1).score

    def hessian(self, theta: Vector) -> Matrix:
        return self.at(theta, 2).hessian
