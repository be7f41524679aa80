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
    extra: Vector | None = None  # a second number for each row, such as log y!
    offset: Vector | None = None  # added to the first linear predictor

    def take(self, rows: slice | Vector) -> "Rows":
        y, weights, extra, offset = (
            None if vector is None else np.ascontiguousarray(vector[rows])
            for vector in (self.y, self.weights, self.extra, self.offset)
        )
        assert y is not None
        return Rows(self.X[rows], self.centre, self.scale, y, weights, extra, offset)
