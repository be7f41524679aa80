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
    spare,
    squares_family,
)
from .new_rows import first_predictor, read_rows
from .normal import NORMAL, NormalLikelihood, RidgePrior
from .regression import Regression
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
    """Linear regression that minimises RSS + alpha·‖slopes‖².

    Shrinking the slopes toward 0 adds bias and removes variance, which pays when the
    columns are many or alike. X may have more columns than rows.

    Parameters
    ----------
    alpha : float, list of float or "loo", default=1.0
        The penalty on the slopes, in your units. Of a list, the value with the least
        leave-one-out error is chosen; "loo" searches all values.
    prior_sd : float, optional
        τ, the standard deviation of each slope's prior, in place of alpha = σ²/τ².
    cov : str, default="hessian"
        Where the standard errors come from. "hessian" is the posterior's covariance,
        σ²(XᵀX + αI)⁻¹. The other kinds are those of `LinearRegression`.
    solver : str or generator function, default="closed_form"
        Or climb: "newton", "fisher", "bfgs", "lbfgs", "gradient", "sgd" (which stops
        short of the top), or your own function.
    {shared options}

    Attributes
    ----------
    intercept_, coef_ : float, ndarray
        b₀, and a slope for each column.
    alpha_ : float
        The penalty that was used.
    loo_alphas_, loo_errors_ : ndarray
        With a list or "loo", the values tried and their leave-one-out errors.
    result_ : Result
        The estimates with their standard errors, tests and intervals.

    Examples
    --------
    >>> from scratchmle import RidgeRegression
    >>> X, y = [[1], [2], [3], [4]], [2, 3, 5, 6]
    >>> RidgeRegression(alpha=5).fit(X, y).coef_.round(3)  # least squares gives 1.4
    array([0.7])
    >>> RidgeRegression(alpha=[0.1, 1, 10]).fit(X, y).alpha_
    0.1
    """

    alpha: float | ArrayLike | str = field(default=1.0, kw_only=False)
    prior_sd: float | None = None
    solver: str | Steps = "closed_form"

    family = NORMAL._replace(title="Ridge regression", has_precision=False)
    covariance_kinds = COVARIANCE_KINDS
    own_solvers = ("closed_form",)

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        offset: ArrayLike | None = None,
    ) -> Self:
        """Choose alpha, find the posterior's mean, and return the model.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_columns)
            The predictors, without a column of ones.
        y : array-like of shape (n_rows,)
            The response.
        sample_weight, groups : array-like of shape (n_rows,), optional
            Each row's weight (see `weighting`); and its cluster, for cov="cluster".
        offset : array-like of shape (n_rows,), optional
            Added to η, with no coefficient.
        """
        data = read_data(X, y, sample_weight, groups, offset=offset)
        choice = self._choose_alpha(data)
        family = squares_family(self.family, products)
        if self._is_wide(data, choice.alpha):
            squares, result = fit_wide(self, family, data, choice, noise_sd)
        else:
            squares = SumOfSquares.of(self, family, data, GaussianPrior(choice.alpha))
            mean, root, df = posterior(*squares.centred_products())
            exact = squares.solved(mean)
            line = find_optimum(squares, self, closed_form=exact, search=climb_to_line)
            sigma = noise_sd(*spare(line, df))
            result = line_result(line, self, sigma, df, root)

        self.store(squares, result)
        self.alpha_ = choice.alpha
        if choice.tried is not None:
            self.loo_alphas_, self.loo_errors_ = choice.tried
        return self

    def predict(self, X: ArrayLike, *, offset: ArrayLike | None = None) -> Vector:  # type: ignore[override]
        """b₀ + xᵀβ for each row.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_columns)
            Rows with the columns of the fit.
        offset : array-like of shape (n_rows,) or float, optional
            Added to η. A model that was fitted with one needs it.

        Returns
        -------
        ndarray of shape (n_rows,)
        """
        return first_predictor(self, X, offset)

    def likelihood(
        self,
        X: ArrayLike,
        y: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        **per_row: ArrayLike | None,
    ) -> RegressionLikelihood:
        """ℓ(intercept, slopes, sigma) for this data, with the prior. It needs no fit.

        Parameters
        ----------
        X, y, sample_weight : array-like
            As for `fit`.
        **per_row : array-like
            Any `offset`.

        Returns
        -------
        RegressionLikelihood
            It has `value`, `score` and `hessian`, each a function of the parameters.
        """
        data = read_rows(self, X, y, sample_weight, per_row)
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
        is_plain = self.solver == "closed_form" and self.cov in (*FROM_GRAM, "HC0")
        return is_plain and alpha > 0 and n_columns > max(n_rows, 100)
