"""Ridge regression with more columns than rows, from the decomposition in ridge_path.py."""

from collections.abc import Callable

import numpy as np

from ..base.data import Data, weighted_as
from ..base.limits import check_parameter_count
from ..base.types import Matrix, Vector
from ..fitting.pipeline import find_optimum
from ..inference.covariance import Covariance
from ..inference.result import Result
from ..inference.sandwich import SANDWICHES, kind_for
from ..kernels.backend import choose_backend
from ..likelihood.family import Family
from ..likelihood.prior import GaussianPrior
from .least_squares import SumOfSquares, less_offset, line_at, result_with_sigma, spare
from .regression import Regression
from .ridge_alpha import Choice, checked_path
from .ridge_path import RidgePath


def fit_wide(
    model: Regression,
    family: Family,
    data: Data,
    choice: Choice,
    noise_sd: Callable[[float, float], float],
) -> tuple[SumOfSquares, Result]:
    choose_backend(model.backend, model.n_jobs, has_loops=True)
    alpha, intercept = choice.alpha, model.fit_intercept
    data = weighted_as(data, model.weighting, has_prior=True)
    path = choice.path or checked_path(data, intercept)
    # It is all one decomposition, with no per-row work for a kernel.
    squares = SumOfSquares(family, data, GaussianPrior(alpha), intercept)

    beta, rss, df_resid = path.slopes(alpha), path.rss(alpha), path.residual_df(alpha)
    if intercept:
        beta = np.append(path.y_mean - path.x_mean @ beta, beta)
    line = find_optimum(squares, model, closed_form=line_at(squares, beta, rss))
    df = data.n - df_resid
    is_counted = (
        data.weighting == "frequency"
    )  # then n − df is known without cancelling
    sigma = noise_sd(rss, df_resid) if is_counted else noise_sd(*spare(line, df))
    covariance: Covariance
    if kind_for(model.cov, data) in SANDWICHES:
        covariance = Covariance(_sandwich_root(path, data, alpha, sigma))
    else:
        x_mean = path.x_mean if intercept else None
        covariance = WideCovariance(path.Vt, path.d, alpha, sigma, data.n, x_mean)
    return squares, result_with_sigma(
        line, model, np.append(beta, sigma), df, covariance
    )


def _sandwich_root(path: RidgePath, data: Data, alpha: float, sigma: float) -> Matrix:
    """A column for each row: how far that row's score moves the estimates."""
    slopes, w = path.slopes(alpha), path.weights
    residuals = less_offset(data) - path.y_mean - (data.X.values - path.x_mean) @ slopes
    counts = w if data.weighting == "frequency" else 1.0
    pull = w * residuals / np.sqrt(counts)
    # (XᵀWX + αI)⁻¹xᵢ = V diag(d/(d² + α)) uᵢ/√wᵢ
    root = (path.Vt.T * (path.d / (path.d**2 + alpha))) @ (
        path.U.T * (pull / np.sqrt(w))
    )
    if path.intercept:  # b₀ = ȳ − x̄ᵀβ
        root = np.vstack([pull / data.n - path.x_mean @ root, root])
    of_sigma = w * (residuals**2 - sigma**2) / (2 * sigma * data.n * np.sqrt(counts))
    return np.vstack([root, of_sigma])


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
        se = np.zeros(self.size)
        se[self.first_slope : -1] = np.sqrt(variances)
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
