"""Poisson regression, for counts.

    μ = E[y | x] = exposure · e^(b₀ + xᵀβ) = e^η        ℓ = yη − e^η − log y!

The score Xᵀ(y − μ) has mean zero whenever μ is right, even if y is not Poisson. So any
y ≥ 0 is accepted, whole or not, and cov="HC0" then gives valid errors.
"""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ..base.data import read_data
from ..base.estimator import with_options
from ..base.support import NON_NEGATIVES
from ..base.types import Matrix, Vector
from ..fitting.pipeline import find_optimum
from ..inference.make_result import make_result
from ..likelihood.family import Family, Mean, NullFit, Response, RowTerms
from ..likelihood.prior import GaussianPrior
from ..likelihood.regression import RegressionLikelihood
from .counts import CountRegression, log_mean_rate, with_log_factorial


def row_terms(eta: Vector, y: Vector, log_y_factorial: Vector) -> RowTerms:
    mu = np.exp(eta)
    return RowTerms(
        loglik=y * eta - mu - log_y_factorial,  # ℓ  = y log μ − μ − log y!
        slope=y - mu,  # ℓ′ = y − μ
        curvature=-mu,  # ℓ″ = −μ
    )


def escapes(y: Vector, _: Any) -> list[Matrix]:
    """A zero never minds a smaller η. Any other count minds a change either way."""
    return [-np.ones((len(y), 1)), (y > 0)[:, None] * 1.0]


def saturated(_: Any, y: Vector, log_y_factorial: Vector) -> Vector:
    """ℓ at μ = y, where 0 log 0 = 0."""
    return y * (np.log(y + (y == 0)) - 1) - log_y_factorial


def null_fit(likelihood: RegressionLikelihood) -> NullFit:
    """With no slopes, the score is zero where Σμ = Σy."""
    data, (y, log_y_factorial) = likelihood.data, likelihood.arguments
    intercept = log_mean_rate(data)
    from_offset = 0 if data.offset is None else data.total(y * data.offset)
    loglik = data.y_total * (intercept - 1) + from_offset - data.total(log_y_factorial)
    return NullFit(intercept, loglik)


POISSON = Family(
    "Poisson regression",
    row_terms,
    kernel="poisson",
    response=Response(
        means=lambda eta: [Mean(*[np.exp(eta)] * 3)],  # e^η is its own derivative
        variance=np.exp,
        draw=lambda eta, rng: rng.poisson(np.exp(eta)),
        saturated=saturated,
    ),
    support=NON_NEGATIVES,
    per_row=("exposure",),
    arguments=with_log_factorial,
    null_fit=null_fit,
    escapes=escapes,
    distribution="poisson",
)


@with_options
class PoissonRegression(CountRegression):
    """Poisson regression, for counts: E[y | x] = exposure · e^(b₀ + xᵀβ).

    One more unit of a column multiplies the rate by e^β. The model takes the variance
    to equal the mean: if it is larger, use cov="HC0" or `NegativeBinomialRegression`.

    Parameters
    ----------
    {shared options}

    Attributes
    ----------
    intercept_, coef_ : float, ndarray
        b₀, and a slope for each column.
    result_ : Result
        The estimates with their standard errors, tests and intervals.

    Examples
    --------
    >>> from scratchmle import PoissonRegression
    >>> smokes, visits, years = [[0], [0], [1], [1]], [1, 5, 4, 8], [1, 2, 1, 1]
    >>> model = PoissonRegression().fit(smokes, visits, exposure=years)
    >>> model.predict([[0], [1]]).round(3)  # visits a year
    array([2., 6.])
    >>> model.rate_ratios().estimate.round(3)
    array([2., 3.])
    """

    family = POISSON

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        exposure: ArrayLike | None = None,
        offset: ArrayLike | None = None,
    ) -> Self:
        """Climb to the maximum of ℓ, and return the model.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_columns)
            The predictors, without a column of ones.
        y : array-like of shape (n_rows,)
            The counts: 0 or more, whole or not.
        sample_weight, groups : array-like of shape (n_rows,), optional
            Each row's weight (see `weighting`); and its cluster, for cov="cluster".
        exposure : array-like of shape (n_rows,), optional
            Time at risk, or a population. It multiplies the mean: do not take its log.
        offset : array-like of shape (n_rows,), optional
            Added to η, with no coefficient.
        """
        data = read_data(
            X,
            y,
            sample_weight,
            groups,
            POISSON.support,
            exposure=exposure,
            offset=offset,
        )
        likelihood = RegressionLikelihood.of(
            self, POISSON, data, GaussianPrior(self.alpha)
        )
        # A row carries information μ, so a tiny y needs a finer tolerance.
        finer = min(1, data.y_total / data.n) ** 0.5
        optimum = find_optimum(likelihood, self, tol_factor=finer)
        return self.store(likelihood, make_result(optimum, self))
