"""Linear regression by maximum likelihood.

    y = b₀ + xᵀβ + ε,   ε ~ Normal(0, σ²)

    ℓ = −n log σ − RSS/(2σ²) − (n/2) log 2π,   RSS = Σ(y − b₀ − xᵀβ)²

Whatever σ is, the best β has the least RSS: maximum likelihood is least squares. Then
∂ℓ/∂σ = 0 gives σ² = RSS/n.

A fit needs only XᵀX and Xᵀy, from likelihood/squares.py. `row_terms` here is the whole
likelihood, σ included, which tests and robust errors use.
"""

from typing import Any, Self

import numpy as np

from ..base.estimator import with_options
from ..base.types import Matrix, Vector
from ..likelihood.family import Family, Mean, Parameter, Predictor, Response, RowTerms
from ..optimize.solvers import choose_solver
from .least_squares import LeastSquares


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


def normal_equations(gram: Matrix, moment: Vector) -> Vector:
    """The score Xᵀ(y − Xβ) is zero where XᵀXβ = Xᵀy."""
    return np.linalg.solve(gram, moment)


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
)


@with_options
class LinearRegression(LeastSquares):
    """Least squares, as the maximum likelihood fit under normal errors."""

    cov: str = "ols"

    _family = NORMAL

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None
    ) -> Self:
        data = self._read(X, y, sample_weight, groups)
        squares = self._squares(data)  # one pass, for XᵀX and Xᵀy
        if self.solver == "closed_form":
            line = squares.solved(normal_equations(squares.gram, squares.moment))
        else:
            line = self._climb(squares, choose_solver(self))
        sigma = np.sqrt(line.rss / data.n)  # σ² = RSS/n
        return self._keep_line(squares, line, sigma)
