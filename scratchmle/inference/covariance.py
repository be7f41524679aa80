"""The covariance of an estimate, kept as a square root.

With V = RRᵀ, the variance of gᵀθ is ‖gᵀR‖². That keeps the digits that gᵀVg loses
when two coefficients are almost perfectly correlated, as an intercept and the slope of
a timestamp are.
"""

from dataclasses import dataclass

import numpy as np

from ..base.limits import check_parameter_count
from ..base.types import Matrix, Vector


def row_lengths(root: Matrix) -> Vector:
    """√Σₖ Rⱼₖ², which is the standard error of row j. No square can overflow."""
    return np.hypot.reduce(root, axis=1, initial=0)


@dataclass(eq=False)
class Covariance:
    root: Matrix  # R; a row of NaN for a parameter that has no standard error
    bread: Matrix | None = None  # for a sandwich: the root if the model were right
    floor: float = 0.0  # a sandwich below this share of its bread is 0 by construction

    def times(self, jacobian: Matrix) -> "Covariance":
        """The covariance of Jθ, which is JVJᵀ."""
        used = jacobian.any(axis=0)
        bread = None if self.bread is None else jacobian[:, used] @ self.bread[used]
        return Covariance(jacobian[:, used] @ self.root[used], bread, self.floor)

    def of(self, places: list[int]) -> "Covariance":
        """The covariance of some of the parameters."""
        bread = None if self.bread is None else self.bread[places]
        return Covariance(self.whole_root()[places], bread, self.floor)

    def among(self, size: int, places: Vector) -> "Covariance":
        """As some of `size` parameters, of which the others have no standard error."""

        def padded(root: Matrix) -> Matrix:
            whole = np.full((size, max(len(places), 1)), np.nan)
            whole[places, : len(places)] = root
            return whole

        bread = None if self.bread is None else padded(self.bread)
        return Covariance(padded(self.root), bread, self.floor)

    def says_nothing(self) -> Vector:
        """The rows for which a sandwich is 0, whatever y had been."""
        if self.bread is None:
            return np.zeros(len(self.root), bool)
        return row_lengths(self.root) < self.floor * row_lengths(self.bread)

    def meaningful_root(self) -> Matrix:
        if self.bread is None:
            return self.whole_root()
        return np.where(self.says_nothing()[:, None], np.nan, self.root)

    def standard_errors(self) -> Vector:
        return row_lengths(self.meaningful_root())

    def root_of(self, gradients: Matrix) -> Matrix:
        """GR, which is the square root of the covariance of Gθ."""
        return self.times(gradients).meaningful_root()

    def whole_root(self) -> Matrix:
        return self.root

    def matrix(self) -> Matrix:
        root = self.meaningful_root()
        check_parameter_count(len(root), "Use result_.se, which needs no such matrix.")
        return root @ root.T
