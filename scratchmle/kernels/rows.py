"""What one pass over a regression's data reads."""

from typing import NamedTuple

import numpy as np

from ..base.types import Matrix, Vector


class Rows(NamedTuple):
    """The recipe for the design Z = [1, (X − centre)/scale], and the vectors along its rows."""

    X: Matrix
    centre: Vector
    scale: Vector
    y: Vector
    weights: Vector | None = None
    extra: tuple[Vector, ...] = ()  # more numbers for each row, such as log y!
    offset: Vector | None = None  # added to the first linear predictor

    def take(self, rows: slice | Vector) -> "Rows":
        def some(vector: Vector) -> Vector:
            return np.ascontiguousarray(vector[rows])

        return self._replace(
            X=self.X[rows],
            y=some(self.y),
            weights=None if self.weights is None else some(self.weights),
            extra=tuple(map(some, self.extra)),
            offset=None if self.offset is None else some(self.offset),
        )
