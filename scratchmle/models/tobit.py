"""Tobit regression: a line with normal errors, seen only between two limits.

    y* = η + σε        y = y*, but no less than `low` and no more than `high`

A row at a limit says only that y* lay beyond it. With z = (y − η)/σ:

    between the limits   ℓ = log φ(z) − log σ
    at low               ℓ = log Φ(z)
    at high              ℓ = log Φ(−z)
"""

from dataclasses import field
from functools import partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import scipy
from numpy.typing import ArrayLike

from ..base.estimator import with_options
from ..base.options import check_number
from ..base.types import Vector
from ..fitting.censored import censored_null_fit, climb_censored, escapes_between
from ..fitting.pipeline import find_optimum
from ..inference.effects import Prediction
from ..inference.make_result import make_result
from ..inference.quantiles import linear_interval
from ..inference.revisit import result_of
from ..likelihood.censoring import Law, censored_terms
from ..likelihood.family import (
    Family,
    NullFit,
    Parameter,
    Predictor,
    Response,
    RowTerms,
)
from ..likelihood.prior import GaussianPrior
from ..likelihood.regression import RegressionLikelihood
from ..likelihood.tails import normal_above, normal_below, standardised
from ..report.censoring import censoring_notes
from . import normal, tobit_moments
from .new_rows import first_predictor, surface_of
from .regression import Regression
from .tobit_limits import Limits, check_some_row_is_inside, read_limits, spread_of

NORMAL = Law(
    log_density=lambda y, mu, sigma: normal.row_terms([mu, sigma], y),
    log_survival=lambda y, mu, sigma: normal_above(standardised(y, mu, sigma)),
    log_cdf=lambda y, mu, sigma: normal_below(standardised(y, mu, sigma)),
    least=-np.inf,
)


def row_terms(eta: list[Any], lower: Vector, upper: Vector) -> RowTerms:
    """y* lay between lower and upper, which are equal unless y is at a limit."""
    return censored_terms(NORMAL, eta, lower, upper)


def saturated(eta: list[Any], lower: Vector, upper: Vector) -> Vector:
    """An exact row is best off with η = y. One at a limit can be made certain."""
    return np.where(lower == upper, -np.log(eta[1] * np.sqrt(2 * np.pi)), 0)


def null_fit(likelihood: RegressionLikelihood) -> NullFit:
    data = likelihood.data
    if likelihood.intercept:
        check_some_row_is_inside(data)
    y = data.y if data.offset is None else data.y - data.offset
    return censored_null_fit(likelihood, [data.mean(y), spread_of(data)])


def tobit_family(limits: Limits) -> Family:
    return Family(
        "Tobit regression",
        row_terms,
        response=Response(
            partial(tobit_moments.means, limits),
            partial(tobit_moments.variance, limits),
            draw=lambda eta, rng: np.clip(rng.normal(*eta), *limits),
            saturated=saturated,
            is_discrete=False,
        ),
        predictors=(Predictor(), Parameter("sigma")),
        support=limits.support(),
        read=limits.read,
        arguments=limits.ends,
        null_fit=null_fit,
        information=partial(tobit_moments.information, limits),
        escapes=lambda lower, upper: escapes_between(lower > -np.inf, upper < np.inf),
        distribution="normal",
        notes=censoring_notes,
        unit=spread_of,
    )


@with_options
class TobitRegression(Regression):
    """Linear regression for a response that piles up at a limit, such as spending at 0.

    The slopes are those of the latent y*, which has no limits. `predict` and
    `marginal_effects` are for the y that is seen, which moves less.

    Parameters
    ----------
    low, high : float or None, default=0 and None
        The limits. A y that equals one is censored there. None means no limit.
    {shared options}

    Attributes
    ----------
    intercept_, coef_ : float, ndarray
        b₀ and β of the latent mean.
    sigma_ : float
        The standard deviation of y* about that.
    result_ : Result
        The estimates with their standard errors, tests and intervals.

    Examples
    --------
    >>> from scratchmle import TobitRegression
    >>> income, spent = [[1], [2], [3], [4], [5], [6]], [0, 0, 1, 0, 4, 5]
    >>> model = TobitRegression().fit(income, spent)
    >>> model.predict_latent([[1], [6]]).round(1), model.predict([[1], [6]]).round(1)
    (array([-3.8,  4.9]), array([0. , 4.9]))
    """

    low: float | None = 0
    high: float | None = None
    alpha: float = 0.0

    if TYPE_CHECKING:
        sigma_: float = field(init=False)

    @property
    def family(self) -> Family:  # type: ignore[override]
        """It depends on the limits."""
        return tobit_family(read_limits(self.low, self.high))

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        offset: ArrayLike | None = None,
    ) -> Self:
        """Climb to the maximum of ℓ, and return the model.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_columns)
            The predictors, without a column of ones.
        y : array-like of shape (n_rows,)
            The response, from `low` to `high`.
        sample_weight, groups : array-like of shape (n_rows,), optional
            Each row's weight (see `weighting`); and its cluster, for cov="cluster".
        offset : array-like of shape (n_rows,), optional
            Added to η, with no coefficient.
        """
        limits = read_limits(self.low, self.high)
        data = limits.read(X, y, sample_weight, groups, offset=offset)
        likelihood = RegressionLikelihood.of(
            self, tobit_family(limits), data, GaussianPrior(self.alpha)
        )
        optimum = find_optimum(likelihood, self, search=climb_censored)
        return self.store(likelihood, make_result(optimum, self))

    def predict_latent(
        self, X: ArrayLike, *, offset: ArrayLike | None = None
    ) -> Vector:
        """η = E[y*]: the mean that y would have without its limits.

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

    def quantile_interval(
        self,
        X: ArrayLike,
        q: float = 0.5,
        level: float = 0.95,
        *,
        offset: ArrayLike | None = None,
    ) -> Prediction:
        """A quantile of each row's y, by default the median, and its confidence interval.

        They are those of y*, cut off at the limits.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_columns)
            Rows with the columns of the fit.
        q : float, default=0.5
            The share, between 0 and 1.
        level : float, default=0.95
            The confidence level, between 0 and 1.
        offset : array-like of shape (n_rows,) or float, optional
            Added to η. A model that was fitted with one needs it.

        Returns
        -------
        Prediction
            The named tuple (estimate, lower, upper, se). At a limit, se is NaN.
        """
        check_number("q", q, below=1)
        surface, z = surface_of(self, X, offset=offset), scipy.special.ndtri(q)
        latent = linear_interval(surface, result_of(self), self.sigma_ * z, z, level)
        support = surface.family.support
        seen, lower, upper = np.clip(latent[:3], support.lower, support.upper)
        return Prediction(
            seen, lower, upper, np.where(seen == latent.estimate, latent.se, np.nan)
        )
