"""The covariance of an estimate, kept as a square root.

With V = RRᵀ, the variance of gᵀθ is ‖gᵀR‖². That keeps the digits that gᵀVg loses
when two coefficients are almost perfectly correlated, as an intercept and the slope of
a timestamp are.
"""

import numpy as np

from ..base.limits import check_parameter_count
from ..base.types import Matrix, Vector


def row_lengths(root: Matrix) -> Vector:
    """√Σₖ Rⱼₖ², which is the standard error of row j. No square can overflow."""
    return np.hypot.reduce(root, axis=1, initial=0)


class Covariance:
    def __init__(self, root: Matrix) -> None:
        self.root = root  # R; a row of NaN for a parameter that has no standard error

    @classmethod
    def unknown(cls, size: int) -> "Covariance":
        return cls(np.full((size, 1), np.nan))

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


def inverse_root(information: Matrix) -> Matrix:
    """R with RRᵀ = I⁻¹. From Cholesky's I = LLᵀ, R = L⁻ᵀ."""
    return np.linalg.inv(np.linalg.cholesky(information).T)


class WideCovariance(Covariance):
    """Ridge's σ²(XᵀX + αI)⁻¹ for more columns than rows, never formed unless asked for.

    With X = U diag(d) Vᵀ, the slopes have variance σ²/(d² + α) along each row of Vᵀ.
    In all other directions the data is silent, and they keep the prior's σ²/α.
    """

    def __init__(
        self,
        Vt: Matrix,
        d: Vector,
        alpha: float,
        sigma: float,
        n: float,
        x_mean: Vector | None,
    ) -> None:
        self.Vt, self.x_mean = Vt, x_mean  # x_mean is None without an intercept
        self.informed, self.silent = sigma / np.sqrt(d**2 + alpha), sigma / alpha**0.5
        self.mean_se = sigma / np.sqrt(n)
        self.first_slope = int(x_mean is not None)
        self.size = self.first_slope + Vt.shape[1] + 1

    def root_of(self, gradients: Matrix) -> Matrix:
        on_slopes = gradients[:, self.first_slope : -1]
        parts = [gradients[:, -1:] * self.mean_se / np.sqrt(2)]  # σ
        if self.x_mean is not None:  # intercept = ȳ − x̄ᵀβ
            on_slopes = on_slopes - gradients[:, :1] * self.x_mean
            parts.append(gradients[:, :1] * self.mean_se)
        along = on_slopes @ self.Vt.T
        across = on_slopes - along @ self.Vt
        return np.hstack([*parts, along * self.informed, across * self.silent])

    def standard_errors(self) -> Vector:
        squares = self.Vt**2
        across = 1 - squares.sum(axis=0)
        variances = self.informed**2 @ squares + self.silent**2 * np.maximum(across, 0)
        se = np.concatenate([[0] * self.first_slope, np.sqrt(variances), [0]])
        # The long way for the intercept and σ, and where 1 − Σ has cancelled.
        cancelled = self.first_slope + np.flatnonzero(across < 1e-6)
        others = np.array([0, -1, *cancelled])
        picks = np.zeros((len(others), self.size))
        picks[np.arange(len(others)), others] = 1
        se[others] = np.linalg.norm(self.root_of(picks), axis=1)
        return se

    def whole_root(self) -> Matrix:
        check_parameter_count(self.size, "Use result_.se, which needs no such matrix.")
        return self.root_of(np.eye(self.size))
