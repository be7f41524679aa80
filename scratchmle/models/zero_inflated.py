"""Zero-inflated Poisson regression, for counts with too many zeros.

With probability π = 1/(1 + e^−γ) a row is a sure zero; otherwise it is Poisson(λ = e^η).

    P(0) = π + (1 − π)e^−λ        P(y) = (1 − π)·Poisson(y; λ)

γ is a second linear predictor, on the columns that `inflate` names.
"""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ..base.data import read_data
from ..base.estimator import with_options
from ..base.support import COUNTS
from ..base.types import Matrix, Vector
from ..fitting.null_fit import climb_without_slopes
from ..fitting.pipeline import find_optimum
from ..inference.estimates import Estimates, ratios_table
from ..inference.make_result import make_result
from ..inference.revisit import result_of
from ..likelihood.family import Family, Mean, NullFit, Predictor, Response, RowTerms
from ..likelihood.prior import GaussianPrior
from ..likelihood.regression import RegressionLikelihood
from . import poisson
from .counts import CountRegression, log_mean_rate, with_log_factorial
from .logistic import sigmoid, softplus
from .new_rows import read_rows
from .no_inflation import InflatedLikelihood, climb_or_drop_inflation


def row_terms(eta: list[Any], y: Vector, log_y_factorial: Vector) -> RowTerms:
    log_rate, gamma = eta
    rate, zero = np.exp(log_rate), y == 0
    pi, not_pi = sigmoid(gamma), sigmoid(-gamma)
    log_sure = -softplus(-gamma)  # log π
    log_count = y * log_rate - rate - log_y_factorial - softplus(gamma)
    # Given y, the chance that the row is a sure zero (r), or a Poisson count (s).
    r = np.where(zero, sigmoid(gamma + rate), 0)
    s = np.where(zero, sigmoid(-gamma - rate), 1)
    return RowTerms(
        loglik=np.where(zero, np.logaddexp(log_sure, log_count), log_count),
        slope=[
            s * (y - rate),  # ∂ℓ/∂η = s(y − λ)
            np.where(zero, -r * not_pi * np.expm1(-rate), -pi),  # ∂ℓ/∂γ = r − π
        ],
        curvature=[
            [(r * s * rate - s) * rate],  # ∂²ℓ/∂η² = rsλ² − sλ
            [r * s * rate, r * s - pi * not_pi],  # ∂²ℓ/∂γ∂η, ∂²ℓ/∂γ²
        ],
    )


def information(eta: list[Any]) -> list[list[Any]]:
    """−E[ℓ″]. Every y > 0 has the same curvature, so y = 1 can stand for them all."""
    nothing = np.zeros_like(eta[0])
    zero, positive = (row_terms(eta, nothing + y, nothing) for y in (0, 1))
    p_zero, p_positive = np.exp(zero.loglik), -np.expm1(zero.loglik)
    return [
        [-p_zero * a - p_positive * b for a, b in zip(*rows, strict=True)]
        for rows in zip(zero.curvature, positive.curvature, strict=True)
    ]


def escapes(y: Vector, extra: Any) -> list[Matrix]:
    """η as in Poisson regression; γ as in a logistic regression of y = 0."""
    counts = [signs * [1, 0] for signs in poisson.escapes(y, extra)]
    return [*counts, np.where(y[:, None] == 0, [0, 1], [0, -1])]


def means(eta: list[Any]) -> list[Mean]:
    pi = sigmoid(eta[1])
    m = sigmoid(-eta[1]) * np.exp(eta[0])  # E[y] = (1 − π)λ
    return [Mean(m, [m, -pi * m], [[m], [-pi * m, -pi * (1 - 2 * pi) * m]])]


def variance(eta: list[Any]) -> Vector:
    # (1 − π)λ(1 + πλ)
    return means(eta)[0].value * (1 + sigmoid(eta[1]) * np.exp(eta[0]))


def draw(eta: list[Any], rng: np.random.Generator) -> Vector:
    return rng.poisson(np.exp(eta[0])) * (rng.random(len(eta[0])) >= sigmoid(eta[1]))


def null_fit(likelihood: RegressionLikelihood) -> NullFit:
    """Climb from the guess that half of the zeros are sure ones."""
    data = likelihood.data
    pi = (data.total(data.y == 0) + 0.5) / (2 * data.n + 1)
    guess = [log_mean_rate(data) - np.log1p(-pi), np.log(pi / (1 - pi))]
    null = climb_without_slopes(likelihood, guess)
    intercept, gamma = null.phi
    # Start well short of γ = −∞, where any solver can move.
    return NullFit([intercept, max(gamma, -4)], null.sums.value)


def family(inflate: tuple[str | int, ...]) -> Family:
    return Family(
        "Zero-inflated Poisson regression",
        row_terms,
        kernel="zero_inflated",
        response=Response(means, variance, draw, poisson.saturated),
        predictors=(
            Predictor(),
            Predictor("inflate_", inflate, always_has_intercept=True),
        ),
        support=COUNTS,
        per_row=("exposure",),
        arguments=with_log_factorial,
        null_fit=null_fit,
        information=information,
        escapes=escapes,
        # With slopes in γ, Poisson regression is no regular special case.
        nests={} if inflate else {"poisson": True},
        distribution="zero-inflated poisson",
    )


@with_options
class ZeroInflatedPoissonRegression(CountRegression):
    """Zero-inflated Poisson regression, for counts with too many zeros.

    A zero has two sources: some rows could never have had an event (a sure zero, with
    probability π), and others had none by chance. The fit estimates both parts.

    Parameters
    ----------
    inflate : list of str or int, optional
        The columns of X, by name or position, that also predict the log-odds of a
        sure zero. By default π is a constant.
    {shared options}

    Attributes
    ----------
    intercept_, coef_ : float, ndarray
        b₀ and β of the Poisson part's log rate.
    inflate_intercept_, inflate_coef_ : float, ndarray
        Those of the log-odds of a sure zero. A column not in `inflate` has a 0.
    result_ : Result
        The estimates with their standard errors, tests and intervals.

    Examples
    --------
    >>> from scratchmle import ZeroInflatedPoissonRegression
    >>> X, y = [[0]] * 5 + [[1]] * 5, [0, 0, 2, 3, 4, 0, 0, 5, 6, 7]
    >>> model = ZeroInflatedPoissonRegression().fit(X, y)
    >>> model.result_.names
    ['intercept', 'x0', 'inflate_intercept']
    >>> model.result_.params.round(2)
    array([ 1.04,  0.75, -0.48])
    """

    inflate: Sequence[str | int] | str | int | None = None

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
        likelihood = InflatedLikelihood.of(
            self, self.family, data, GaussianPrior(self.alpha)
        )
        optimum = find_optimum(likelihood, self, search=climb_or_drop_inflation)
        return self.store(likelihood, make_result(optimum, self))

    def odds_ratios(self, level: float = 0.95) -> Estimates:
        """e^β for the odds of a sure zero.

        Parameters
        ----------
        level : float, default=0.95
            The confidence level, between 0 and 1.

        Returns
        -------
        Estimates
            A table of the ratios, with tests and intervals made on the log scale.
        """
        result = result_of(self)
        count = result.options["fit_intercept"] + self.n_features_in_
        return ratios_table(
            "Odds ratios of a sure zero", result, level, slice(count, None)
        )

    def likelihood(
        self,
        X: ArrayLike,
        y: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        **per_row: ArrayLike | None,
    ) -> RegressionLikelihood:
        """ℓ for this data. It needs no fit.

        Parameters
        ----------
        X, y, sample_weight : array-like
            As for `fit`.
        **per_row : array-like
            Any `exposure`, as for `fit`.

        Returns
        -------
        RegressionLikelihood
            It has `value`, `score` and `hessian`, each a function of the parameters.
        """
        model, data = self.as_fitted(), read_rows(self, X, y, sample_weight, per_row)
        return InflatedLikelihood.of(
            model, model.family, data, GaussianPrior(model.alpha)
        ).checked()

    @property
    def family(self) -> Family:  # type: ignore[override]
        if self.inflate is None:
            return family(())
        return family(tuple(self.inflate) if np.ndim(self.inflate) else (self.inflate,))  # type: ignore[arg-type]
