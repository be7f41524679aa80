"""The multivariate normal distribution.

    ℓ = −½ rᵀΣ⁻¹r − ½ log det Σ − d log √2π,   r = x − μ

    μ̂ = x̄        Σ̂ = Σ rrᵀ/n

Its parameters are the d means and then the lower triangle of Σ, row by row.
"""

from typing import Any, Self

import numpy as np
import scipy

from ..base.data import Data
from ..base.errors import InputError
from ..base.estimator import with_options
from ..base.options import check_count
from ..base.types import Matrix, Sums, Vector
from ..likelihood.special import LOG_SQRT_2PI
from ..linalg import block_diagonal, is_well_conditioned
from .base import parameter
from .multivariate_likelihood import Multivariate, WhitenedLikelihood
from .sample import check_no_response


def closed_form(
    X: Matrix, weights: Vector, mean: Vector | None
) -> tuple[Vector, Matrix]:
    if mean is None:
        mean = X[0] + weights @ (X - X[0]) / weights.sum()
    residuals = X - mean
    return mean, (residuals.T * weights) @ residuals / weights.sum()


def log_density(X: Matrix, mean: Vector, covariance: Matrix) -> Vector:
    """With Σ = LLᵀ: rᵀΣ⁻¹r = ‖L⁻¹r‖², and ½ log det Σ = Σ log Lⱼⱼ."""
    L = np.linalg.cholesky(covariance)
    z = (X - mean) @ np.linalg.inv(L).T
    return (
        -0.5 * np.einsum("ij,ij->i", z, z)
        - np.log(L.diagonal()).sum()
        - len(L) * LOG_SQRT_2PI
    )


def pairs(A: Matrix, B: Matrix) -> Matrix:
    """tr(AEBF), for each two of the symmetric matrices E and F that move one entry of Σ."""
    i, j = np.tril_indices(len(A))
    half = np.where(i == j, 0.5, 1.0)
    products = sum(
        A[np.ix_(a, b)] * B[np.ix_(c, d)]
        for a, c in [(i, j), (j, i)]
        for b, d in [(i, j), (j, i)]
    )
    return products * np.outer(half, half)


class Likelihood(WhitenedLikelihood):
    """In terms of P = Σ⁻¹ and u = Pr: ∂ℓ/∂μ = u, and ∂ℓ/∂Σ = ½(uuᵀ − P)."""

    def sums(self, phi: Vector, order: int) -> Sums:
        mean, covariance = self.split(phi)
        if not is_well_conditioned(covariance, 0):
            return self.outside(order)
        n, P, (i, j) = self.n, np.linalg.inv(covariance), self.triangle
        gap = self.sample_mean - mean
        scatter = self.sample_covariance + np.outer(gap, gap)  # the mean of rrᵀ
        value = n * (
            log_density(mean[None], mean, covariance)[0] - np.sum(P * scatter) / 2
        )
        u, uu = P @ gap, P @ scatter @ P  # the means of u and of uuᵀ
        score = n * np.append(u, (uu - P)[i, j] * self.half)
        if order < 2:
            return Sums(value + self.log_jacobian, score if order else None)
        cross = -(P[:, i] * u[j] + P[:, j] * u[i]) * self.half
        hessian = n * np.block([[-P, cross], [cross.T, pairs(P, P / 2 - uu)]])
        return Sums(value + self.log_jacobian, score, hessian)

    def working_scores(self, phi: Vector, rows: slice) -> Matrix:
        mean, covariance = self.split(phi)
        P, (i, j) = np.linalg.inv(covariance), self.triangle
        u = (self.whitened(rows) - mean) @ P
        return np.hstack([u, (u[:, i] * u[:, j] - P[i, j]) * self.half])

    def expected_information(self, phi: Vector) -> Matrix:
        P = np.linalg.inv(self.split(phi)[1])
        return self.n * block_diagonal([P, pairs(P, P / 2)])  # E[u] = 0 and E[uuᵀ] = P


@with_options
class MultivariateNormal(Multivariate):
    mean: Any = parameter()
    covariance: Any = parameter()

    title = "Multivariate normal distribution"

    def fit(
        self, X: Any, y: None = None, *, sample_weight: Any = None, groups: Any = None
    ) -> Self:
        check_no_response(y)
        data, weights = self._read(X, sample_weight, groups)
        mean, covariance = closed_form(
            data.X.values, weights, self._given().get("mean")
        )
        return self._keep(self._likelihood(data, weights), data, mean, covariance)

    def _whole_likelihood(self, data: Data, weights: Vector) -> WhitenedLikelihood:
        return Likelihood(
            self.title, data, *closed_form(data.X.values, weights, None), self._given()
        )

    def logpdf(self, X: Any) -> Any:
        """The log-density at one point, or at each row of X."""
        return self._at_points(log_density, X)

    def cdf(self, X: Any) -> Any:
        """P(every coordinate ≤ x). Past two dimensions it is integrated to about 1e-5."""
        return self._at_points(scipy.stats.multivariate_normal.cdf, X)

    def ppf(self, q: Any) -> Any:
        raise InputError(
            "A vector has no quantiles. Take one coordinate: Normal(mu, sigma).ppf(q)."
        )

    def sample(self, n: int, seed: Any = None, *, params: Any = None) -> Matrix:
        check_count("n", n, at_least=0)
        mean, covariance = self._values(params)
        z = np.random.default_rng(seed).normal(size=(n, len(mean)))
        return mean + z @ np.linalg.cholesky(covariance).T  # x = μ + Lz
