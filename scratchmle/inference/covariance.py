"""The covariance of an estimate, kept as a square root.

With V = RRᵀ, the variance of gᵀθ is ‖gᵀR‖². That keeps the digits that gᵀVg loses
when two coefficients are almost perfectly correlated, as an intercept and the slope of
a timestamp are.
"""

from dataclasses import dataclass

import numpy as np

from ..base.types import Matrix, Vector


def row_lengths(root: Matrix) -> Vector:
    """√Σₖ Rⱼₖ², which is the standard error of row j. No square can overflow."""
    return np.hypot.reduce(root, axis=1, initial=0)


@dataclass(eq=False)
class Covariance:
    root: Matrix  # R; a row of NaN for a parameter that has no standard error

    def standard_errors(self) -> Vector:
        return row_lengths(self.root)

    def root_of(self, gradients: Matrix) -> Matrix:
        """GR, which is the square root of the covariance of Gθ."""
        used = gradients.any(axis=0)
        return gradients[:, used] @ self.root[used]

    def whole_root(self) -> Matrix:
        return self.root

    def matrix(self) -> Matrix:
        root = self.whole_root()
        return root @ root.T
