"""Weibull regression, for lifetimes that may be right-censored.

Each row has the scale e^η, so a column stretches or shrinks time itself (an accelerated
failure time model). All rows share the shape k. With w = log t − η and u = e^kw:

    S(t) = e^−u        ℓ = event·(log k + kw − log t) − u
"""

from typing import Any, Self

import numpy as np
import scipy
from numpy.typing import ArrayLike

from ..base.data import Data, read_data
from ..base.estimator import with_options
from ..base.options import check_number
from ..base.types import Matrix, Vector
from ..fitting.null_fit import climb_without_slopes
from ..fitting.pipeline import find_optimum
from ..inference.make_result import make_result
from ..likelihood.family import (
    Family,
    Mean,
    NullFit,
    Parameter,
    Predictor,
    Response,
    RowTerms,
)
from ..likelihood.prior import GaussianPrior
from ..likelihood.regression import RegressionLikelihood
from .lifetimes import (
    LIFETIMES,
    LifetimeRegression,
    count_events,
    log_time_and_event,
    read_times,
)
from .new_rows import first_predictor


def row_terms(eta: list[Any], log_time: Vector, event: Vector) -> RowTerms:
    log_scale, shape = eta
    w = log_time - log_scale
    u = np.exp(shape * w)  # the hazard so far
    surplus = u - event
    by_eta_eta = -(shape**2) * u  # ∂²ℓ/∂η²
    by_k_eta = surplus + shape * w * u  # ∂²ℓ/∂k∂η
    by_k_k = -event / shape**2 - w**2 * u  # ∂²ℓ/∂k²
    return RowTerms(
        loglik=event * (np.log(shape) + shape * w - log_time) - u,
        slope=[shape * surplus, event / shape - w * surplus],  # ∂ℓ/∂η, ∂ℓ/∂k
        curvature=[[by_eta_eta], [by_k_eta, by_k_k]],
    )


def information(eta: list[Any]) -> list[list[Any]]:
    """−E[ℓ″] with no censoring. Then u is a standard exponential."""
    shape, c = eta[1], 1 - np.euler_gamma  # c = E[u log u]
    return [[shape**2], [-c, (c**2 + np.pi**2 / 6) / shape**2]]


def information_at_risk(eta: list[Any], log_time: Vector) -> list[list[Any]]:
    """∫ ∇log h ∇log hᵀ du, over the hazard so far. It holds under any censoring.

    ∂ log h/∂η = −k, and ∂ log h/∂k = (1 + log u)/k.
    """
    log_scale, shape = eta
    log_u = shape * (log_time - log_scale)
    u = np.exp(log_u)
    return [[shape**2 * u], [-u * log_u, u * (1 + log_u**2) / shape**2]]


def escapes(_: Vector, event: Vector) -> list[Matrix]:
    """A censored row never minds a larger η. One that ended minds a change either way."""
    return [np.outer(np.ones_like(event), [1, 0]), np.outer(event, [-1, 0])]


def means(eta: list[Any]) -> list[Mean]:
    log_scale, shape = eta
    # E[t] = e^η Γ(1 + 1/k)
    m = np.exp(log_scale + scipy.special.gammaln(1 + 1 / shape))
    g = -scipy.special.digamma(1 + 1 / shape) / shape**2  # ∂ log m/∂k
    g_slope = scipy.special.zeta(2, 1 + 1 / shape) / shape**4 - 2 * g / shape
    return [Mean(m, [m, g * m], [[m], [g * m, (g**2 + g_slope) * m]])]


def variance(eta: list[Any]) -> Vector:
    one, two = scipy.special.gammaln(1 + np.array([1, 2]) / eta[1])
    return np.exp(2 * (eta[0] + one)) * np.expm1(two - 2 * one)


def guess_shape(sample: Data, logs: Vector) -> float:
    """The log of a Weibull has standard deviation π/(k√6)."""
    spread = np.sqrt(sample.variance(logs))
    return np.pi / np.sqrt(6) / spread if logs.min() < logs.max() else 1.0


def best_log_scale(sample: Data, logs: Vector, shape: float, events: float) -> float:
    """Given k, sᵏ = Σxᵏ/events. Measured from the largest x, no power can overflow."""
    top = logs.max()
    return top + np.log(sample.total(np.exp(shape * (logs - top))) / events) / shape


def null_fit(likelihood: RegressionLikelihood) -> NullFit:
    data, (logs, event) = likelihood.data, likelihood.arguments
    if data.offset is not None:
        logs = logs - data.offset
    events, shape = count_events(data, logs, event), guess_shape(data, logs)
    null = climb_without_slopes(
        likelihood, [best_log_scale(data, logs, shape, events), shape]
    )
    return NullFit(null.phi, null.sums.value)


WEIBULL = Family(
    "Weibull regression",
    row_terms,
    kernel="weibull",
    response=Response(
        means,
        variance,
        draw=lambda eta, rng: np.exp(eta[0]) * rng.weibull(eta[1], len(eta[0])),
        saturated=lambda eta, log_time, event: event * (np.log(eta[1]) - log_time - 1),
        is_discrete=False,
    ),
    predictors=(Predictor(), Parameter("shape")),
    support=LIFETIMES,
    per_row=("event",),
    arguments=log_time_and_event,
    null_fit=null_fit,
    information=information,
    information_at_risk=information_at_risk,
    escapes=escapes,
    distribution="weibull",
    nests={"exponential": False},
)


@with_options
class WeibullRegression(LifetimeRegression):
    """Weibull regression, for lifetimes that may be right-censored.

    One more unit of a column stretches a lifetime by e^β, so a positive slope means a
    longer life. A censored row says only that its lifetime was longer than y.

    Parameters
    ----------
    {shared options}

    Attributes
    ----------
    intercept_, coef_ : float, ndarray
        b₀ and β of the log scale.
    shape_ : float
        k. The hazard rises with time if k > 1, and falls if k < 1.
    result_ : Result
        The estimates with their standard errors, tests and intervals.

    Examples
    --------
    >>> from scratchmle import WeibullRegression
    >>> treated, months = [[0]] * 4 + [[1]] * 4, [2, 3, 5, 8, 4, 9, 12, 12]
    >>> model = WeibullRegression().fit(treated, months, event=[1] * 6 + [0] * 2)
    >>> round(model.shape_, 2), model.predict_quantile([[0], [1]]).round(1)
    (2.01, array([ 4.2, 11.5]))
    >>> model.predict_survival([[0], [1]], times=6).round(2)
    array([0.24, 0.83])
    """

    family = WEIBULL

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        event: ArrayLike | None = None,
        offset: ArrayLike | None = None,
    ) -> Self:
        """Climb to the maximum of ℓ, and return the model.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_columns)
            The predictors, without a column of ones.
        y : array-like of shape (n_rows,)
            The lifetimes, above 0.
        sample_weight, groups : array-like of shape (n_rows,), optional
            Each row's weight (see `weighting`); and its cluster, for cov="cluster".
        event : array-like of shape (n_rows,), optional
            1 where the lifetime ended, and 0 where it was censored. By default, all 1.
        offset : array-like of shape (n_rows,), optional
            Added to η, with no coefficient.
        """
        data = read_data(
            X, y, sample_weight, groups, LIFETIMES, event=event, offset=offset
        )
        likelihood = RegressionLikelihood.of(
            self, WEIBULL, data, GaussianPrior(self.alpha)
        )
        optimum = find_optimum(likelihood, self)
        return self.store(likelihood, make_result(optimum, self))

    @np.errstate(over="ignore", divide="ignore")
    def predict_survival(
        self, X: ArrayLike, times: ArrayLike, *, offset: ArrayLike | None = None
    ) -> Matrix:
        """S(t): the probability of lasting beyond each time.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_columns)
            Rows with the columns of the fit.
        times : float or array-like
            The times, 0 or more.
        offset : array-like of shape (n_rows,) or float, optional
            Added to η. A model that was fitted with one needs it.

        Returns
        -------
        ndarray
            A row for each row of X and, given several times, a column for each.
        """
        w = np.add.outer(-first_predictor(self, X, offset), np.log(read_times(times)))
        return np.exp(-np.exp(self.result_.params[-1] * w))

    def predict_quantile(
        self, X: ArrayLike, q: float = 0.5, *, offset: ArrayLike | None = None
    ) -> Vector:
        """The time by which the share q has ended: by default, the median.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_columns)
            Rows with the columns of the fit.
        q : float, default=0.5
            The share, between 0 and 1.
        offset : array-like of shape (n_rows,) or float, optional
            Added to η. A model that was fitted with one needs it.

        Returns
        -------
        ndarray of shape (n_rows,)
        """
        check_number("q", q, below=1)
        return np.exp(
            first_predictor(self, X, offset)
            + np.log(-np.log1p(-q)) / self.result_.params[-1]
        )
