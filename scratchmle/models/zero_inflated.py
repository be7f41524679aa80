"""Zero-inflated Poisson regression, for counts with too many zeros.

With probability π = 1/(1 + e^−γ) a row is a sure zero; otherwise it is Poisson(λ = e^η).

    P(0) = π + (1 − π)e^−λ        P(y) = (1 − π)·Poisson(y; λ)

γ is a second linear predictor, on the columns that `inflate` names.
"""

from typing import Any, Self

import numpy as np

from ..base.estimator import with_options
from ..base.features import Features, select_columns
from ..base.types import Matrix, Vector
from ..inference.estimates import Estimates
from ..likelihood.family import Family, Mean, Predictor, Response, RowTerms
from ..likelihood.special import softplus
from ..optimize.solvers import choose_solver
from . import poisson
from .counts import CountRegression, log_mean_rate
from .logistic import sigmoid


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


def family(inflate: list[int]) -> Family:
    return Family(
        "Zero-inflated Poisson regression",
        row_terms,
        kernel="zero_inflated",
        response=Response(means, variance, draw, poisson.saturated),
        predictors=(Predictor(), Predictor("inflate_", inflate, is_optional=True)),
        information=information,
        escapes=escapes,
        may_level_off=True,
        # With slopes in γ, Poisson regression is no regular special case.
        nests={} if inflate else {poisson.POISSON.title: True},
    )


@with_options
class ZeroInflatedPoissonRegression(CountRegression):
    """`inflate` lists columns of X, by name or position. By default π is a constant."""

    inflate: Any = None

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        groups: Any = None,
        exposure: Any = None,
    ) -> Self:
        data = self._read_rows(
            X, y, sample_weight=sample_weight, groups=groups, exposure=exposure
        )
        # Guess that half of the zeros are sure ones.
        pi = (data.total(data.y == 0) + 0.5) / (2 * data.n + 1)
        guess = [log_mean_rate(data) - np.log1p(-pi), np.log(pi / (1 - pi))]
        flat = self._climb_flat(family([]), data, guess)
        # Start inside, where any solver can move.
        flat.levels[1] = max(flat.levels[1], -4)
        return self._fit(
            self._family_for(data.X, None), data, choose_solver(self), flat
        )

    def odds_ratios(self, level: float = 0.95) -> Estimates:
        """e^β for the odds of a sure zero."""
        inflation = slice(self._n_count_coefficients(), None)
        return self._ratios("Odds ratios of a sure zero", level, inflation)

    def _family_for(self, X: Features, classes: Any) -> Family:
        return family(select_columns(X, self.inflate, "inflate"))
