"""Linear regression by maximum likelihood.

    y = b₀ + xᵀβ + ε,   ε ~ Normal(0, σ²)

    ℓ = −n log σ − RSS/(2σ²) − (n/2) log 2π,   RSS = Σ(y − b₀ − xᵀβ)²

Whatever σ is, the best β has the least RSS: maximum likelihood is least squares. Then
∂ℓ/∂σ = 0 gives σ² = RSS/n.

>>> X = np.array([[1.0, 1], [1, 2], [1, 3], [1, 4]])  # a column of ones, and x
>>> y = np.array([2.0, 3, 5, 6])
>>> gram, moment = products(X, y)
>>> beta = normal_equations(gram, moment)
>>> rss = np.sum((y - X @ beta) ** 2)
>>> covariance = rss / (4 - 2) * np.linalg.inv(gram)  # s²(XᵀX)⁻¹, s² = RSS/(n − p)
>>> beta.round(3), np.sqrt(covariance.diagonal()).round(3)
(array([0.5, 1.4]), array([0.387, 0.141]))

`fit` does the same with the columns and y centred and scaled, which saves digits, and
turns the answer back. normal.py has the whole ℓ, with its derivatives in σ too.
"""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ..base.data import read_data
from ..base.estimator import with_options
from ..base.types import Matrix, Term, Vector
from ..fitting.pipeline import find_optimum
from ..likelihood.regression import RegressionLikelihood
from ..linalg import inverse_root
from ..optimize.objective import Steps
from .least_squares import (
    COVARIANCE_KINDS,
    SumOfSquares,
    climb_to_line,
    line_result,
    rss_of,
    squares_family,
)
from .new_rows import first_predictor, read_rows
from .normal import NORMAL, NormalLikelihood
from .regression import Regression


def products(X: Matrix, y: Vector, w: Term = 1.0) -> tuple[Matrix, Vector]:
    """All that the fit needs of the rows, each counted w times."""
    weighted = X.T * w
    return weighted @ X, weighted @ y  # XᵀX, Xᵀy


def normal_equations(gram: Matrix, moment: Vector) -> Vector:
    """The score Xᵀ(y − Xβ) is zero where XᵀXβ = Xᵀy."""
    return np.linalg.solve(gram, moment)


@with_options
class LinearRegression(Regression):
    """Least squares, as the maximum likelihood fit under normal errors.

    Each slope is the change in E[y] for one more unit of its column, with the others
    held. The noise's standard deviation, `sigma`, is the last parameter.

    Parameters
    ----------
    cov : str, default="ols"
        Where the standard errors come from. "ols" is s²(XᵀX)⁻¹ with s² = RSS/(n − p),
        and gives t and F tests. The others give z and χ²: "hessian", "expected",
        "opg", a sandwich ("HC0" to "HC3") or "cluster".
    solver : str or generator function, default="closed_form"
        Or climb: "newton", "fisher", "bfgs", "lbfgs", "gradient", "sgd" (which stops
        short of the top), or your own function.
    {shared options}

    Attributes
    ----------
    intercept_, coef_ : float, ndarray
        b₀, and a slope for each column.
    result_ : Result
        Standard errors, tests and intervals. Its `facts` hold the RSS, R² and F.

    Examples
    --------
    >>> from scratchmle import LinearRegression
    >>> model = LinearRegression().fit([[1], [2], [3], [4]], [2, 3, 5, 6])
    >>> model.result_.names, model.result_.params.round(3)
    (['intercept', 'x0', 'sigma'], array([0.5  , 1.4  , 0.224]))
    >>> model.predict([[5]]).round(3)
    array([7.5])
    """

    cov: str = "ols"
    solver: str | Steps = "closed_form"

    family = NORMAL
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
        """Find the line with the least RSS, and return the model.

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
        squares = SumOfSquares.of(self, squares_family(NORMAL, products), data)
        gram, moment, _ = squares.centred_products()  # one pass over the rows
        exact = squares.solved(normal_equations(gram, moment))
        line = find_optimum(squares, self, closed_form=exact, search=climb_to_line)
        sigma = np.sqrt(rss_of(line) / squares.n)  # σ² = RSS/n
        result = line_result(line, self, sigma, len(gram), inverse_root(gram))
        return self.store(squares, result)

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
        """ℓ(intercept, slopes, sigma) for this data. It needs no fit.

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
        return NormalLikelihood.of(self.as_fitted(), NORMAL, data).checked()
