"""Gamma regression, for amounts above 0 whose spread grows with their mean.

    E[y | x] = μ = e^η        Var[y | x] = μ²/k

    ℓ = c(k) − k·g − log y,   where c(k) = k log k − k − log Γ(k)

The gap g = y/μ − 1 − log(y/μ) is 0 at μ = y, and positive elsewhere. So the best β makes
Σg least, whatever the shape k; and the best k then solves c′(k) = log k − ψ(k) = ḡ.
"""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ..base.data import read_data
from ..base.estimator import with_options
from ..base.support import POSITIVES
from ..base.types import Params, Seed, Vector
from ..fitting.pipeline import find_optimum
from ..inference.estimates import Estimates, ratios_table
from ..inference.make_result import make_result
from ..inference.revisit import result_of
from ..likelihood.family import Family, Mean, Parameter, Predictor, Response, RowTerms
from ..likelihood.prior import GaussianPrior
from ..likelihood.special import exp_gap, gamma_constant
from .gamma_likelihood import GammaLikelihood
from .gamma_starts import GammaPeaks, null_fit
from .new_rows import precisions_of, read_new_rows, surface_at
from .regression import Regression


def row_terms(eta: list[Any], log_y: Vector) -> RowTerms:
    """Each row's ℓ, and its derivatives in η = log μ and in the shape k."""
    log_mu, shape = eta
    w = log_y - log_mu
    excess, gap = np.expm1(w), exp_gap(w)  # y/μ − 1, and g = eʷ − 1 − w
    c, c_slope, c_bend = gamma_constant(shape)
    return RowTerms(
        loglik=c - shape * gap - log_y,
        slope=[shape * excess, c_slope - gap],  # ∂ℓ/∂η = k(y − μ)/μ, ∂ℓ/∂k
        curvature=[
            [-shape * np.exp(w)],  # ∂²ℓ/∂η² = −ky/μ
            [excess, c_bend],  # ∂²ℓ/∂k∂η, ∂²ℓ/∂k²
        ],
    )


def information(eta: list[Any]) -> list[list[Any]]:
    """−E[ℓ″], from E[y/μ] = 1. The mean and the shape say nothing of each other."""
    shape = eta[1]
    return [[shape], [0.0, -gamma_constant(shape)[2]]]


def means(eta: list[Any]) -> list[Mean]:
    mu = np.exp(eta[0])
    return [Mean(mu, [mu, 0.0], [[mu], [0.0, 0.0]])]


def draw(eta: list[Any], rng: np.random.Generator) -> Vector:
    y = rng.gamma(eta[1], np.exp(eta[0]) / eta[1])
    return np.maximum(y, np.finfo(float).tiny)  # with a tiny shape, y may round to 0


GAMMA = Family(
    "Gamma regression",
    row_terms,
    kernel="gamma",
    response=Response(
        means,
        variance=lambda eta: np.exp(2 * eta[0]) / eta[1],
        draw=draw,
        saturated=lambda eta, log_y: gamma_constant(eta[1])[0] - log_y,
        is_discrete=False,
        pearson=lambda eta, log_y: np.sqrt(eta[1]) * np.expm1(log_y - eta[0]),
    ),
    predictors=(Predictor(), Parameter("shape")),
    support=POSITIVES,
    arguments=lambda data: (np.log(data.y),),
    null_fit=null_fit,
    information=information,
    dispersion=lambda eta: 1 / eta[1],
    has_precision=True,
    distribution="gamma",
    nests={"exponential": False},
)


@with_options
class GammaRegression(Regression):
    """Gamma regression, for amounts above 0: E[y | x] = e^(b₀ + xᵀβ).

    One more unit of a column multiplies the mean by e^β, and the standard deviation with
    it. With weighting="precision", a row is the mean of w amounts, so its shape is w·k.

    Parameters
    ----------
    {shared options}

    Attributes
    ----------
    intercept_, coef_ : float, ndarray
        b₀, and a slope for each column.
    shape_ : float
        k, by maximum likelihood. y's coefficient of variation is 1/√k.
    result_ : Result
        The estimates with their standard errors, tests and intervals.

    Examples
    --------
    >>> from scratchmle import GammaRegression
    >>> urban, claim = [[0]] * 3 + [[1]] * 3, [1, 2, 6, 4, 9, 14]
    >>> model = GammaRegression().fit(urban, claim)
    >>> model.predict([[0], [1]]).round(3), round(model.shape_, 2)
    (array([3., 9.]), 2.7)
    """

    alpha: float = 0.0

    family = GAMMA
    likelihood_type = GammaLikelihood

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
            The amounts, above 0.
        sample_weight, groups : array-like of shape (n_rows,), optional
            Each row's weight (see `weighting`); and its cluster, for cov="cluster".
        offset : array-like of shape (n_rows,), optional
            Added to η, with no coefficient.
        """
        data = read_data(X, y, sample_weight, groups, POSITIVES, offset=offset)
        likelihood = GammaLikelihood.of(self, GAMMA, data, GaussianPrior(self.alpha))
        optimum = find_optimum(likelihood, self)
        return self.store(likelihood, make_result(optimum, self))

    @property
    def peaks(self) -> GammaPeaks | None:
        """Without a prior, ℓ has just one."""
        return GammaPeaks() if self.alpha else None

    def mean_ratios(self, level: float = 0.95) -> Estimates:
        """e^β: the factor by which one more unit of a column multiplies the mean.

        Parameters
        ----------
        level : float, default=0.95
            The confidence level, between 0 and 1.

        Returns
        -------
        Estimates
            A table of the ratios, with tests and intervals made on the log scale.
        """
        return ratios_table("Ratios of means", result_of(self), level)

    def sample(  # type: ignore[override]
        self,
        X: ArrayLike,
        *,
        seed: Seed = None,
        params: Params | None = None,
        sample_weight: ArrayLike | None = None,
        offset: ArrayLike | None = None,
    ) -> Vector:
        """A simulated amount for each row of X, from the fit or from `params`.

        Parameters
        ----------
        X, seed, params, offset
            As in any regression's `sample`.
        sample_weight : array-like of shape (n_rows,), optional
            With weighting="precision", each row's weight. By default, an average one.

        Returns
        -------
        ndarray of shape (n_rows,)
        """
        rows = read_new_rows(self, X, offset=offset, sample_weight=sample_weight)
        log_mu, shape = surface_at(self, rows, params).etas
        shapes = shape * precisions_of(self, rows.weights, params)
        return draw([log_mu, shapes], np.random.default_rng(seed))
