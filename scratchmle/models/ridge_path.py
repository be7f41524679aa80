"""Ridge regression for every α at once, from one singular value decomposition.

With the centred X = U diag(d) Vᵀ, ridge keeps the share d²/(d² + α) of y's component
along each column of U. Nothing here is larger than X, however many columns it has.
"""

import numpy as np

from ..base.data import are_whole
from ..base.types import Matrix, Vector


class RidgePath:
    def __init__(
        self, X: Matrix, y: Vector, weights: Vector | None, intercept: bool
    ) -> None:
        self.weights = np.ones(len(y)) if weights is None else weights
        self.n, self.intercept = self.weights.sum(), intercept
        self.x_mean = self._mean(X) if intercept else np.zeros(X.shape[1])
        self.y_mean = self._mean(y) if intercept else 0.0

        root = np.sqrt(self.weights)  # a weight w is the same as scaling a row by √w
        centred = X - self.x_mean
        if weights is not None:
            centred *= root[:, None]
        self.U, self.d, self.Vt = thin_svd(centred)
        y = (y - self.y_mean) * root
        self.components = y @ self.U  # Uᵀy

        # What no α can explain, and each row's leverage outside the span of X and 1.
        # Both are exactly zero when X is wide enough to fit every row.
        self.spare_rows = len(y) - intercept - len(self.d)
        self.residuals = (y - self.U @ self.components) * (self.spare_rows > 0)
        inside = (
            np.einsum("ij,ij->i", self.U, self.U) + intercept * self.weights / self.n
        )
        self.outside = np.maximum(1 - inside, 0) * (self.spare_rows > 0)

    def _mean(self, values: Matrix) -> Vector:
        # Measured from here, a constant's mean is exact.
        first = values[0].astype(float)
        return first + self.weights @ (values - first) / self.n

    def slopes(self, alpha: float) -> Vector:
        """β = V diag(d/(d² + α)) Uᵀy"""
        return (self.d / (self.d**2 + alpha) * self.components) @ self.Vt

    def given_up(self, alpha: float | Vector) -> Vector:
        """α/(d² + α): the share of each component that ridge does not fit."""
        return alpha / np.add.outer(self.d**2, alpha)

    def rss(self, alpha: float) -> float:
        unfitted = self.given_up(alpha) * self.components
        return float(self.residuals @ self.residuals + unfitted @ unfitted)

    def residual_df(self, alpha: float) -> float:
        """n − df, where df = 1 + Σ d²/(d² + α)."""
        return float(self.n - self.intercept - len(self.d) + self.given_up(alpha).sum())

    def leave_one_out(self, alphas: Vector) -> Vector:
        """The mean squared error, for each α, of predicting each row from the others.

        It needs no refit: a row's error is its residual over 1 − h, where its
        leverage h is the weight of its own y in its fitted value.
        """
        given_up = self.given_up(alphas)
        unfitted = given_up * self.components[:, None]
        # Of a repeated row, one copy is left out. Other weights stand for one row.
        share = 1 / self.weights if are_whole(self.weights) else np.ones(len(self.U))
        total = np.zeros(len(alphas))
        for start in range(0, len(share), 2048):  # in blocks, to stay in cache
            rows = slice(start, start + 2048)
            U, part = self.U[rows], share[rows, None]
            residuals = self.residuals[rows, None] + U @ unfitted
            slack = self.outside[rows, None] + U**2 @ given_up  # 1 − h
            errors = residuals / (1 - part + part * slack)
            total += np.einsum("ij,ij->j", errors, errors)
        return total / self.n

    def best_alpha(self) -> tuple[Vector, Vector]:
        """Values of α and their leave-one-out errors, on grids that close in."""
        low, high = self.d[-1] ** 2 / 1e6, self.d[0] ** 2 * 1e6
        alphas, errors = np.empty(0), np.empty(0)
        for size in (int(2 * np.log10(high / low)), 8, 8, 8):
            grid = np.geomspace(low, high, size + 2)[1:-1]
            alphas, order = np.unique(np.append(alphas, grid), return_index=True)
            errors = np.append(errors, self.leave_one_out(grid))[order]
            best = int(errors.argmin())
            low, high = alphas[max(best - 1, 0)], alphas[min(best + 1, len(alphas) - 1)]
        return alphas, errors

    def alpha_for_prior(self, prior_sd: float) -> float:
        """The α with α = σ²/τ², where σ² = RSS/(n − df) itself depends on α.

        Come down from where the slopes are all zero until σ²/τ² is passed, then bisect.
        Returns 0 if the prior alone accounts for all of y, with no noise.
        """

        def too_large(alpha: float) -> bool:
            return alpha * prior_sd**2 * self.residual_df(alpha) > self.rss(alpha)

        total = self.residuals @ self.residuals + self.components @ self.components
        high = float(2 * total / prior_sd**2)
        while high > 0 and not too_large(high):
            high *= 2
        while too_large(high / 2):
            high /= 2
            if high < 1e-30 * self.d[-1] ** 2:
                return 0.0
        low = high / 2
        for _ in range(53):
            middle = (low + high) / 2
            low, high = (low, middle) if too_large(middle) else (middle, high)
        return float(high)


def thin_svd(X: Matrix) -> tuple[Matrix, Vector, Matrix]:
    """U, d and Vᵀ, without the directions in which X is zero up to rounding."""
    if X.shape[0] < X.shape[1]:
        V, d, Ut = thin_svd(X.T)
        return Ut.T, d, V.T
    # The eigenvectors of XᵀX are V, and cost far less than an SVD. But squaring X
    # doubles the digits lost, so they serve only if each d² is large or truly zero.
    squares, V = np.linalg.eigh(X.T @ X)
    squares, V = squares[::-1], V[:, ::-1]
    large = squares > 1e-6 * squares[0]
    rounding = 4 * np.finfo(float).eps * np.sqrt(squares[0] * X.shape[1])
    if np.linalg.norm(X @ V[:, ~large]) <= 16 * rounding:
        d = np.sqrt(squares[large])
        return X @ (V[:, large] / d), d, V[:, large].T
    U, d, Vt = np.linalg.svd(X, full_matrices=False)
    return U[:, d > rounding], d[d > rounding], Vt[d > rounding]
