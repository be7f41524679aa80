"""What one pass over a regression's data reads."""

from typing import NamedTuple

import numpy as np

from ..base.types import Matrix, Vector


class Rows(NamedTuple):
    """The design Z = [1, (X − centre)/scale], and the vectors along its rows."""

    X: Matrix
    centre: Vector
    scale: Vector
    y: Vector
    weights: Vector | None = None
    extra: Vector | None = None  # a second number for each row, such as log y!
    offset: Vector | None = None  # added to the first linear predictor

    def design(self) -> Matrix:
        """Z itself. The kernels never need it whole."""
        Z = np.empty((len(self.X), 1 + len(self.centre)), order="F")
        Z[:, 0] = 1
        np.subtract(self.X, self.centre, out=Z[:, 1:])
        Z[:, 1:] /= self.scale
        return Z

    def take(self, rows: slice | Vector) -> "Rows":
        y, weights, extra, offset = (
            None if vector is None else np.ascontiguousarray(vector[rows])
            for vector in (self.y, self.weights, self.extra, self.offset)
        )
        assert y is not None
        return Rows(self.X[rows], self.centre, self.scale, y, weights, extra, offset)
