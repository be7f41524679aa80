"""Ridge regression: linear regression with a Gaussian prior on the slopes.

    y ~ Normal(b₀ + xᵀβ, σ²)        βⱼ ~ Normal(0, τ²)

    log-posterior = −(RSS + α‖β‖²)/(2σ²) + a constant,   α = σ²/τ²

The posterior is Gaussian, with mean (XᵀX + αI)⁻¹Xᵀy and covariance σ²(XᵀX + αI)⁻¹.
Shrunken slopes use up fewer than one degree of freedom each, and σ² = RSS/(n − df).

>>> X = np.array([[1.0, 1], [1, 2], [1, 3], [1, 4]])  # a column of ones, and x
>>> y = np.array([2.0, 3, 5, 6])
>>> penalty = 5.0 * np.diag([0, 1])  # αI, with a zero for the intercept
>>> beta, root, df = posterior(*products(X, y), penalty)
>>> sigma = noise_sd(np.sum((y - X @ beta) ** 2), len(y) - df)
>>> covariance = sigma**2 * root @ root.T
>>> beta.round(3), round(df, 3), np.sqrt(covariance.diagonal()).round(3)
(array([2.25, 0.7 ]), 1.5, array([0.963, 0.326]))

ridge_alpha.py has the ways to choose α, and ridge_wide.py fits more columns than rows.
"""

import math
from dataclasses import field
from numbers import Real
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ..base.data import Data, read_data
from ..base.estimator import with_options
from ..base.options import check_number
from ..base.types import Matrix, Term, Vector
from ..fitting.pipeline import find_optimum
from ..likelihood.prior import GaussianPrior
from ..likelihood.regression import RegressionLikelihood
from ..optimize.objective import Steps
from .least_squares import (
    COVARIANCE_KINDS,
    FROM_GRAM,
    SumOfSquares,
    climb_to_line,
    line_result,
    rss_of,
    squares_family,
)
from .normal import NORMAL, NormalLikelihood, RidgePrior
from .regression import Regression, first_predictor
from .ridge_alpha import Choice, choose_alpha
from .ridge_wide import fit_wide


def products(X: Matrix, y: Vector, w: Term = 1.0) -> tuple[Matrix, Vector]:
    """All that the fit needs of the rows, each counted w times."""
    weighted = X.T * w
    return weighted @ X, weighted @ y  # XᵀX, Xᵀy


def posterior(
    gram: Matrix, moment: Vector, penalty: Matrix
) -> tuple[Vector, Matrix, float]:
    """The mean, the covariance's root R and df, from XᵀX, Xᵀy and the penalty's matrix.

    The penalty is βᵀPβ, where P is `penalty`. For columns as they were measured, P is αI
    with a zero for the intercept. `fit` passes centred and scaled columns, which save
    digits: dividing a column by s multiplies its slope by s, so its entry of P is α/s².
    The mean and R then belong to those columns, and `fit` turns them back.
    """
    precision = gram + penalty  # XᵀX + P
    mean = np.linalg.solve(precision, moment)  # (XᵀX + P)⁻¹Xᵀy
    root = np.linalg.inv(np.linalg.cholesky(precision).T)  # RRᵀ = (XᵀX + P)⁻¹
    df = len(mean) - np.sum(root * (penalty @ root))  # tr (XᵀX + P)⁻¹XᵀX = p − tr RᵀPR
    return mean, root, float(df)


def noise_sd(rss: float, df_resid: float) -> float:
    """σ = √(RSS/(n − df)). With no degrees of freedom left, only an exact fit has one."""
    if df_resid <= 0:
        return math.nan if rss else 0.0
    return math.sqrt(rss / df_resid)


@with_options
class RidgeRegression(Regression):
    """Minimises RSS + alpha·‖slopes‖².

    `alpha` may be a number; a list, to choose from by leave-one-out error; or "loo",
    to search all values. Or give `prior_sd`, which is τ, in its place.
    """

    alpha: float | ArrayLike | str = field(default=1.0, kw_only=False)
    prior_sd: float | None = None
    solver: str | Steps = "closed_form"

    family = NORMAL._replace(title="Ridge regression")
    covariance_kinds = COVARIANCE_KINDS
    own_solvers = ("closed_form",)

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        data = read_data(X, y, sample_weight, groups)
        choice = self._choose_alpha(data)
        family, prior = (
            squares_family(self.family.title, products),
            GaussianPrior(choice.alpha),
        )
        if self._is_wide(data, choice.alpha):
            squares, result = fit_wide(self, family, data, choice, noise_sd)
        else:
            squares = SumOfSquares.of(self, family, data, prior)
            mean, root, df = posterior(*squares.centred_products())
            exact = squares.solved(mean)
            line = find_optimum(squares, self, closed_form=exact, search=climb_to_line)
            sigma = noise_sd(rss_of(line), data.n - df)
            result = line_result(line, self, sigma, df, root)

        self.store(squares, result)
        self.alpha_ = choice.alpha
        if choice.tried is not None:
            self.loo_alphas_, self.loo_errors_ = choice.tried
        return self

    def predict(self, X: ArrayLike) -> Vector:  # type: ignore[override]
        """b₀ + xᵀβ for each row."""
        return first_predictor(self, X)

    def likelihood(  # type: ignore[override]
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> RegressionLikelihood:
        """ℓ(intercept, slopes, sigma) for this data, with the prior. It needs no fit."""
        data = read_data(X, y, sample_weight)
        alpha = (
            self.alpha_ if hasattr(self, "alpha_") else self._choose_alpha(data).alpha
        )
        return NormalLikelihood.of(
            self.as_fitted(), self.family, data, RidgePrior(alpha)
        ).checked()

    def _choose_alpha(self, data: Data) -> Choice:
        if self.prior_sd is None and isinstance(self.alpha, Real):
            check_number("alpha", self.alpha, zero=True)
            return Choice(float(self.alpha))
        return choose_alpha(data, self.alpha, self.prior_sd, self.fit_intercept)

    def _is_wide(self, data: Data, alpha: float) -> bool:
        """Whether a Gram matrix of columns by columns would be mostly waste."""
        n_rows, n_columns = data.X.values.shape
        is_plain = self.solver == "closed_form" and self.cov in FROM_GRAM
        return is_plain and alpha > 0 and n_columns > max(n_rows, 100)
