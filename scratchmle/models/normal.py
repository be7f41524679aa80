"""The whole likelihood of a line with normal errors, σ included.

A fit needs only the sum of squares (see linear.py). Tests, profiles, robust errors and
pictures need this.
"""

from functools import cached_property
from typing import Any

import numpy as np

from ..base.data import Data
from ..base.types import Matrix, Sums, SumsFunction, Vector
from ..likelihood.base import outside
from ..likelihood.family import Family, Mean, Parameter, Predictor, Response, RowTerms
from ..likelihood.prior import GaussianPrior, HasSlopes
from ..likelihood.regression import RegressionLikelihood


def row_terms(eta: list[Any], y: Vector) -> RowTerms:
    """Each row's ℓ, and its derivatives in the mean μ and in σ."""
    mean, sigma = eta
    z = (y - mean) / sigma
    return RowTerms(
        loglik=-0.5 * z**2 - np.log(sigma * np.sqrt(2 * np.pi)),
        slope=[z / sigma, (z**2 - 1) / sigma],  # ∂ℓ/∂μ, ∂ℓ/∂σ
        curvature=[
            [-1 / sigma**2],  # ∂²ℓ/∂μ²
            [-2 * z / sigma**2, (1 - 3 * z**2) / sigma**2],  # ∂²ℓ/∂σ∂μ, ∂²ℓ/∂σ²
        ],
    )


def information(eta: list[Any]) -> list[list[Any]]:
    """−E[ℓ″], from E[z] = 0 and E[z²] = 1."""
    sigma = eta[1]
    return [[1 / sigma**2], [0.0, 2 / sigma**2]]


NORMAL = Family(
    "Linear regression",
    row_terms,
    kernel="normal",
    response=Response(
        means=lambda eta: [Mean(eta[0], [1.0, 0.0], [[0.0], [0.0, 0.0]])],
        variance=lambda eta: eta[1] ** 2,
        draw=lambda eta, rng: rng.normal(*eta),
        saturated=lambda eta, y: row_terms([y, eta[1]], y).loglik,
        is_discrete=False,
    ),
    predictors=(Predictor(), Parameter("sigma")),
    information=information,
    residuals="response",
    dispersion=lambda eta: eta[1] ** 2,
    has_precision=True,
    distribution="normal",
)


def precision_constant(data: Data) -> float:
    """If Var y = σ²/w, a row's ℓ is −½wz² − log σ + ½ log w, less a constant.

    The weights have a mean of 1, so that adds up to Σwℓ and this, ½ Σ log w.
    """
    if data.weighting != "precision" or data.weights is None:
        return 0.0
    return 0.5 * float(np.log(data.weights).sum())


class NormalLikelihood(RegressionLikelihood):
    """It differs from any other regression's only under precision weights."""

    @cached_property
    def sums(self) -> SumsFunction:
        weighted, constant = super().sums, precision_constant(self.data)
        return lambda phi, order: weighted(phi, order).plus(Sums(constant, 0.0, 0.0))

    def working_scores(self, phi: Vector, rows: slice) -> Matrix:
        scores = super().working_scores(phi, rows)
        if self.data.weighting == "precision" and self.weights is not None:
            scores[:, -1] += (1 - 1 / self.weights[rows]) / phi[-1]  # (z² − 1/w)/σ
        return scores


class RidgePrior(GaussianPrior):
    """Each slope is Normal(0, σ²/α), so the log-prior is −α‖β‖²/(2σ²), up to a constant."""

    def log_density(self, likelihood: HasSlopes) -> SumsFunction:
        precision = self.precision(likelihood)  # its last row and column, σ's, are 0

        def log_prior(phi: Vector, order: int) -> Sums:
            sigma = phi[-1]
            if not sigma > 0:
                return outside(len(phi), 2)
            score, hessian = -precision @ phi / sigma**2, -precision / sigma**2
            value = float(phi @ score) / 2
            hessian[-1, :] = hessian[:, -1] = -2 * score / sigma  # ∂²/∂σ∂β
            hessian[-1, -1] = 6 * value / sigma**2  # ∂²/∂σ²
            score[-1] = -2 * value / sigma  # ∂/∂σ
            return Sums(value, score, hessian)

        return log_prior
