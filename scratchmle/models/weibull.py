"""Weibull regression, for lifetimes that may be right-censored.

Each row has the scale e^η, so a column stretches or shrinks time itself (an accelerated
failure time model). All rows share the shape k. With w = log t − η and u = e^kw:

    S(t) = e^−u        ℓ = event·(log k + kw − log t) − u
"""

from typing import Any, Self

import numpy as np
import scipy

from ..base.estimator import with_options
from ..base.options import check_number
from ..base.types import Matrix, Vector
from ..distributions.weibull import best_log_scale, guess_shape
from ..likelihood.family import Family, Mean, Parameter, Predictor, Response, RowTerms
from ..optimize.solvers import choose_solver
from .lifetimes import LifetimeRegression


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
    information=information,
    escapes=escapes,
)


@with_options
class WeibullRegression(LifetimeRegression):
    _family = WEIBULL

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        groups: Any = None,
        event: Any = None,
    ) -> Self:
        """`event` is 1 where the lifetime ended, and 0 where it was censored."""
        data = self._read_rows(
            X, y, sample_weight=sample_weight, groups=groups, event=event
        )
        logs, events = data.more["y"], self._count_events(data)
        shape = guess_shape(data, logs)
        flat = self._climb_flat(
            WEIBULL, data, [best_log_scale(data, logs, shape, events), shape]
        )
        return self._fit(WEIBULL, data, choose_solver(self), flat)

    @np.errstate(over="ignore", divide="ignore")
    def predict_survival(self, X: Any, times: Any) -> Matrix:
        """S(t), with a row for each row of X and a column for each time."""
        w = np.add.outer(-self._eta(X), np.log(self._read_times(times)))
        return np.exp(-np.exp(self.result_.params[-1] * w))

    def predict_quantile(self, X: Any, q: float = 0.5) -> Vector:
        """The time by which the share q has ended: by default, the median."""
        check_number("q", q, below=1)
        return np.exp(self._eta(X) + np.log(-np.log1p(-q)) / self.result_.params[-1])
