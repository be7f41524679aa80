"""Log-normal regression, for lifetimes: linear regression of log t, with censoring.

Each row has the median e^η, so a column stretches or shrinks time itself. Unlike the
Weibull's, the hazard first rises and then falls. With z = (log t − η)/σ:

    f(t) = φ(z)/(σt)        S(t) = Φ(−z)

likelihood/censoring.py makes each row's ℓ from those two.
"""

from typing import Any, Self

import numpy as np
import scipy
from numpy.typing import ArrayLike

from ..base.data import read_data
from ..base.estimator import with_options
from ..base.types import Term, Vector
from ..fitting.censored import censored_null_fit, climb_censored
from ..fitting.pipeline import find_optimum
from ..inference.make_result import make_result
from ..likelihood.censoring import Law, censored_terms
from ..likelihood.family import Mean, NullFit, Parameter, Response, RowTerms
from ..likelihood.prior import GaussianPrior
from ..likelihood.regression import RegressionLikelihood
from ..likelihood.tails import normal_above, normal_below, standardised
from . import normal
from .lifetime_family import LIFETIMES, lifetime_family, rough_logs
from .lifetimes import LifetimeRegression


def log_density(t: Vector, eta: Term, sigma: float) -> RowTerms:
    logs = np.log(t)
    of_logs = normal.row_terms([eta, sigma], logs)
    return of_logs._replace(loglik=of_logs.loglik - logs)  # d log t = dt/t


def log_survival(t: Vector, eta: Term, sigma: float) -> RowTerms:
    return normal_above(standardised(np.log(t), eta, sigma))


def log_cdf(t: Vector, eta: Term, sigma: float) -> RowTerms:
    return normal_below(standardised(np.log(t), eta, sigma))


LAW = Law(log_density, log_survival, log_cdf)


def row_terms(eta: list[Any], lower: Vector, upper: Vector, entry: Vector) -> RowTerms:
    return censored_terms(LAW, eta, lower, upper, entry)


def log_quantile(q: float, sigma: float) -> tuple[float, float]:
    """log t_q − η = σΦ⁻¹(q), and its slope in σ."""
    z = scipy.special.ndtri(q)
    return sigma * z, z


def means(eta: list[Any]) -> list[Mean]:
    sigma = eta[1]
    m = np.exp(eta[0] + sigma**2 / 2)  # E[t]
    return [Mean(m, [m, sigma * m], [[m], [sigma * m, (1 + sigma**2) * m]])]


def variance(eta: list[Any]) -> Vector:
    return np.exp(2 * eta[0] + eta[1] ** 2) * np.expm1(eta[1] ** 2)


def null_fit(likelihood: RegressionLikelihood) -> NullFit:
    rough, logs = rough_logs(likelihood)
    sigma = np.sqrt(rough.variance(logs - logs[0])) or 1.0
    return censored_null_fit(likelihood, [rough.mean(logs), sigma])


LOG_NORMAL = lifetime_family(
    "Log-normal regression",
    row_terms,
    Parameter("sigma"),
    Response(means, variance, draw=lambda eta, rng: rng.lognormal(*eta)),
    null_fit=null_fit,
    information=normal.information,
    distribution="lognormal",
)


@with_options
class LogNormalRegression(LifetimeRegression):
    """Log-normal regression, for lifetimes that may be censored or have entered late.

    One more unit of a column stretches a lifetime by e^β, so a positive slope means a
    longer life. With no censoring, the estimates are those of least squares on log y.

    Parameters
    ----------
    {shared options}

    Attributes
    ----------
    intercept_, coef_ : float, ndarray
        b₀ and β of the log median.
    sigma_ : float
        The standard deviation of log y about that.
    result_ : Result
        The estimates with their standard errors, tests and intervals.

    Examples
    --------
    >>> from scratchmle import LogNormalRegression
    >>> treated, months = [[0]] * 4 + [[1]] * 4, [2, 3, 5, 8, 4, 9, 12, 12]
    >>> model = LogNormalRegression().fit(treated, months, event=[1] * 6 + [0] * 2)
    >>> round(model.sigma_, 2), model.predict_quantile([[0], [1]]).round(1)
    (0.61, array([ 3.9, 10.6]))
    """

    family = LOG_NORMAL
    survival = staticmethod(lambda w, sigma: scipy.special.ndtr(-w / sigma))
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
        likelihood = RegressionLikelihood.of(
            self, LOG_NORMAL, data, GaussianPrior(self.alpha)
        )
        optimum = find_optimum(likelihood, self, search=climb_censored)
        return self.store(likelihood, make_result(optimum, self))
