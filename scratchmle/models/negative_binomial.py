"""Negative binomial regression (NB2), for counts that vary more than Poisson ones do.

    E[y | x] = μ = e^η        Var[y | x] = μ + αμ²

    ℓ = Σⱼ log(1 + jα) + yη − (y + 1/α) log(1 + αμ) − log y!,   j = 0, …, y − 1

The dispersion α is estimated jointly with β. Written like this, ℓ passes smoothly into
Poisson regression's at α = 0.
"""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ..base.data import read_data
from ..base.estimator import with_options
from ..base.support import COUNTS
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
from ..likelihood.special import damped_mean, log_factorial, log_rising
from . import poisson
from .counts import CountRegression, log_mean_rate, with_log_factorial
from .dispersion_peaks import DispersionPeaks


def row_terms(eta: list[Any], y: Vector, log_y_factorial: Vector) -> RowTerms:
    """Each row's ℓ, and its derivatives in η = log μ and in α."""
    log_mu, alpha = eta
    mu = np.exp(log_mu)
    rising, rising_slope, rising_bend = log_rising(y, alpha)  # Σⱼ log(1 + jα)
    G, G_slope, G_bend = damped_mean(log_mu, alpha)  # log(1 + αμ)/α
    shrink = 1 / (1 + alpha * mu)  # the Poisson's variance over ours
    m = 1 / (alpha + 1 / mu)  # μ/(1 + αμ), even if μ overflows
    by_eta = y * shrink - m  # ∂ℓ/∂η = (y − μ)/(1 + αμ)
    return RowTerms(
        loglik=rising + y * log_mu - (1 + alpha * y) * G - log_y_factorial,
        slope=[by_eta, rising_slope - y * m - G_slope],  # ∂ℓ/∂η, ∂ℓ/∂α
        curvature=[
            [-m * shrink * (1 + alpha * y)],  # ∂²ℓ/∂η²
            [-by_eta * m, rising_bend + y * m**2 - G_bend],  # ∂²ℓ/∂α∂η, ∂²ℓ/∂α²
        ],
    )


def draw(eta: list[Any], rng: np.random.Generator) -> Vector:
    mu, alpha = np.exp(eta[0]), np.max(eta[1], initial=0)
    return rng.poisson(mu * rng.gamma(1 / alpha, alpha, len(mu)) if alpha else mu)


def escapes(y: Vector, extra: Any) -> list[Matrix]:
    return [signs * [1, 0] for signs in poisson.escapes(y, extra)]


def means(eta: list[Any]) -> list[Mean]:
    mu = np.exp(eta[0])
    return [Mean(mu, [mu, 0.0], [[mu], [0.0, 0.0]])]


def saturated(eta: list[Any], y: Vector, log_y_factorial: Vector) -> Vector:
    """ℓ at μ = y. Small counts repeat, so they are looked up in a table."""
    if y.max() + 1 < len(y):
        counts = np.arange(y.max() + 1)
        return saturated(eta, counts, log_factorial(counts))[y.astype(np.intp)]
    at_y = row_terms([np.log(np.maximum(y, 1)), eta[1]], y, log_y_factorial).loglik
    return np.where(y > 0, at_y, 0)


def information(eta: list[Any]) -> list[list[Any]]:
    """−E[ℓ″]. The mean and the dispersion carry no information about each other."""
    mu, alpha = np.exp(eta[0]), eta[1]
    near_poisson = (mu / (1 + alpha * mu)) ** 2 / 2
    if alpha == 0:
        return [[mu], [0.0, near_poisson]]
    # In r = 1/α it is E[ψ′(r) − ψ′(r + y)] − μ/(r(r + μ)). As ψ′(r) = ∫t e^−rt/(1 − e^−t),
    # the mean is an integral of E[e^−ty] = (1 + αμ(1 − e^−t))^−r, taken in steps of log t.
    total = np.zeros_like(mu)
    for t in alpha * np.exp(
        np.arange(4, -20 - np.log1p(alpha * mu.max() + alpha), -0.25)
    ):
        reach = -np.expm1(-t)
        total -= (
            0.25
            * t**2
            * np.exp(-t / alpha)
            / reach
            * np.expm1(-np.log1p(alpha * mu * reach) / alpha)
        )
    exact = (total - alpha**2 * mu / (1 + alpha * mu)) / alpha**4
    return [
        [mu / (1 + alpha * mu)],
        [0.0, np.where(alpha**2 * mu > 1e-10, exact, near_poisson)],
    ]


def null_fit(likelihood: RegressionLikelihood) -> NullFit:
    """Climb from the α that matches the variance: Σ(y − μ)² = Σμ + αΣμ²."""
    data = likelihood.data
    intercept = log_mean_rate(data)
    mu = (
        np.exp(intercept + (np.zeros(1) if data.offset is None else data.offset))
        + 0 * data.y
    )
    alpha = max(data.total((data.y - mu) ** 2 - mu) / data.total(mu**2), 0)
    null = climb_without_slopes(likelihood, [intercept, alpha])
    intercept, alpha = null.phi
    # Start inside the range of α, where any solver can move.
    return NullFit([intercept, alpha or 0.01], null.sums.value)


NEGATIVE_BINOMIAL = Family(
    "Negative binomial regression",
    row_terms,
    kernel="negative_binomial",
    response=Response(
        means, lambda eta: np.exp(eta[0]) + eta[1] * np.exp(2 * eta[0]), draw, saturated
    ),
    predictors=(Predictor(), Parameter("dispersion", edges=(0.0,))),
    support=COUNTS,
    per_row=("exposure",),
    arguments=with_log_factorial,
    null_fit=null_fit,
    information=information,
    escapes=escapes,
    distribution="negative binomial",
    nests={"poisson": True},
)


@with_options
class NegativeBinomialRegression(CountRegression):
    """Negative binomial regression, for counts that vary more than Poisson ones do.

    The mean μ is as in Poisson regression, but the variance is μ + dispersion·μ². The
    dispersion is estimated. It is not the option `alpha`, which is a prior on the slopes.

    Parameters
    ----------
    {shared options}

    Attributes
    ----------
    intercept_, coef_ : float, ndarray
        b₀, and a slope for each column.
    dispersion_ : float
        At 0, its boundary, the fit is Poisson regression's.
    result_ : Result
        The estimates with their standard errors, tests and intervals.

    Examples
    --------
    >>> from scratchmle import NegativeBinomialRegression
    >>> X, y = [[0]] * 4 + [[1]] * 4, [0, 0, 1, 7, 0, 2, 6, 16]
    >>> model = NegativeBinomialRegression().fit(X, y)
    >>> model.predict([[0], [1]]).round(3), round(model.dispersion_, 2)
    (array([2., 6.]), 1.83)
    """

    family = NEGATIVE_BINOMIAL
    peaks = DispersionPeaks()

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
            The counts: whole numbers, 0 or more.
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
            self.family.support,
            exposure=exposure,
            offset=offset,
        )
        likelihood = RegressionLikelihood.of(
            self, self.family, data, GaussianPrior(self.alpha)
        )
        optimum = find_optimum(likelihood, self)
        return self.store(likelihood, make_result(optimum, self))
