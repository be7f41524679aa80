"""Weibull regression, for lifetimes.

Each row has the scale e^η, so a column stretches or shrinks time itself (an accelerated
failure time model). All rows share the shape k. With w = log t − η and u = e^kw:

    S(t) = e^−u        ℓ = event·(log k + kw − log t) − u

With event = 1 that is log f, and with 0 it is log S. So it serves right-censored rows as
it stands, and has a kernel. From those two, likelihood/censoring.py makes all the others.
"""

from typing import Any, Self

import numpy as np
import scipy
from numpy.typing import ArrayLike

from ..base.data import Data, read_data
from ..base.estimator import with_options
from ..base.types import Term, Vector
from ..fitting.censored import censored_null_fit, climb_censored, escapes_between
from ..fitting.pipeline import find_optimum
from ..inference.covariance import row_lengths
from ..inference.estimates import Estimates, estimates_table
from ..inference.make_result import make_result
from ..inference.revisit import result_of
from ..likelihood.base import Prior
from ..likelihood.censoring import Law, censored_terms
from ..likelihood.family import Family, Mean, NullFit, Parameter, Response, RowTerms
from ..likelihood.prior import GaussianPrior
from ..likelihood.regression import Options, RegressionLikelihood
from ..likelihood.tails import gumbel_above, gumbel_below
from .lifetime_family import LIFETIMES, lifetime_family, rough_logs
from .lifetime_starts import best_log_scale, guess_shape
from .lifetimes import LifetimeRegression


def row_terms(eta: list[Any], log_time: Vector, event: Term) -> RowTerms:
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


def log_hazard_so_far(t: Vector, log_scale: Term, shape: float) -> RowTerms:
    """log u = kw, and its derivatives in η and k."""
    w = np.log(t) - log_scale
    return RowTerms(shape * w, [-shape, w], [[0.0], [-1.0, 0.0]])


LAW = Law(
    log_density=lambda t, *eta: row_terms(list(eta), np.log(t), 1.0),
    log_survival=lambda t, *eta: gumbel_above(log_hazard_so_far(t, *eta)),
    log_cdf=lambda t, *eta: gumbel_below(log_hazard_so_far(t, *eta)),
)


def any_row_terms(
    eta: list[Any], lower: Vector, upper: Vector, entry: Vector
) -> RowTerms:
    return censored_terms(LAW, eta, lower, upper, entry)


def log_quantile(q: float, shape: float) -> tuple[float, float]:
    """log t_q − η = log(−log(1 − q))/k, and its slope in k."""
    log_u = np.log(-np.log1p(-q))
    return log_u / shape, -log_u / shape**2


def information(eta: list[Any]) -> list[list[Any]]:
    """−E[ℓ″] with no censoring. Then u is a standard exponential."""
    shape, c = eta[1], 1 - np.euler_gamma  # c = E[u log u]
    return [[shape**2], [-c, (c**2 + np.pi**2 / 6) / shape**2]]


def information_at_risk(eta: list[Any], log_time: Vector, _: Vector) -> list[list[Any]]:
    """∫ ∇log h ∇log hᵀ du, over the hazard so far. It holds however rows are stopped.

    ∂ log h/∂η = −k, and ∂ log h/∂k = (1 + log u)/k.
    """
    log_scale, shape = eta
    log_u = shape * (log_time - log_scale)
    u = np.exp(log_u)
    return [[shape**2 * u], [-u * log_u, u * (1 + log_u**2) / shape**2]]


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


def null_fit(likelihood: RegressionLikelihood) -> NullFit:
    rough, logs = rough_logs(likelihood)
    shape, events = guess_shape(rough, logs), rough.total(rough.is_exact) or rough.n
    return censored_null_fit(
        likelihood, [best_log_scale(rough, logs, shape, events), shape]
    )


def draw(eta: list[Any], rng: np.random.Generator) -> Vector:
    return np.exp(eta[0]) * rng.weibull(eta[1], len(eta[0]))


ANY_WEIBULL = lifetime_family(
    "Weibull regression",
    any_row_terms,
    Parameter("shape"),
    Response(means, variance, draw),
    null_fit=null_fit,
    information=information,
    distribution="weibull",
    nests={"exponential": False},
)
# For rows that are exact or right-censored, and were watched from the start.
WEIBULL = ANY_WEIBULL._replace(
    row_terms=row_terms,
    kernel="weibull",
    response=Response(
        means,
        variance,
        draw,
        saturated=lambda eta, log_time, event: event * (np.log(eta[1]) - log_time - 1),
        is_discrete=False,
    ),
    arguments=lambda data: (np.log(data.y), data.is_exact),
    example=lambda y: {"event": 1.0 * (np.arange(len(y)) % 3 > 0)},
    information_at_risk=information_at_risk,
    escapes=lambda _, event: escapes_between(np.ones_like(event), event),
)


class WeibullLikelihood(RegressionLikelihood):
    @classmethod
    def of(
        cls, model: Options, family: Family, data: Data, prior: Prior | None = None
    ) -> Self:
        """With the kernel's family, if the rows allow."""
        is_plain = not data.has_intervals and data.entry is None
        return super().of(model, WEIBULL if is_plain else family, data, prior)


@with_options
class WeibullRegression(LifetimeRegression):
    """Weibull regression, for lifetimes that may be censored or have entered late.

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

    family, likelihood_type = ANY_WEIBULL, WeibullLikelihood
    survival = staticmethod(lambda w, shape: np.exp(-np.exp(shape * w)))
    log_quantile = staticmethod(log_quantile)

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        event: ArrayLike | None = None,
        offset: ArrayLike | None = None,
        *,
        upper: ArrayLike | None = None,
        entry: ArrayLike | None = None,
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
        upper : array-like of shape (n_rows,), optional
            Each lifetime lay in (y, upper]. y may be 0, and upper infinite. They are
            equal where it is exact.
        entry : array-like of shape (n_rows,), optional
            The age from which each row was watched. By default, 0.
        """
        seen = {"event": event, "upper": upper, "entry": entry}
        data = read_data(X, y, sample_weight, groups, LIFETIMES, offset=offset, **seen)
        likelihood = WeibullLikelihood.of(
            self, ANY_WEIBULL, data, GaussianPrior(self.alpha)
        )
        optimum = find_optimum(likelihood, self, search=climb_censored)
        return self.store(likelihood, make_result(optimum, self))

    def hazard_ratios(self, level: float = 0.95) -> Estimates:
        """e^−kβ: the factor by which one more unit of a column multiplies the hazard.

        The hazard is k·t^(k−1)·e^−kη, so that factor is the same at every age. The
        intercept's is the hazard so far at t = 1, for a row of zeros.

        Parameters
        ----------
        level : float, default=0.95
            The confidence level, between 0 and 1.

        Returns
        -------
        Estimates
            A table of the ratios, with tests and intervals made on the log scale. They
            allow for the error in k.
        """
        result = result_of(self)
        beta, shape = result.params[:-1], result.params[-1]
        gradients = -np.column_stack([shape * np.eye(len(beta)), beta])  # of −kβ
        se = row_lengths(result.covariance.root_of(gradients))
        title, names = result.heading("Hazard ratios"), result.names[:-1]
        return estimates_table(
            title, names, -shape * beta, se, result, level, exponentiate=True
        )
