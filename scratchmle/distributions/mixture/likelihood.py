"""A mixture's ℓ, score and Hessian.

If we knew each row's component, ℓ would be a normal's. Call its score g and its Hessian
G. Averaged over the components that a row may have come from, they give the mixture's:

    ∇ℓ = Σ E[g]                    Fisher's identity
    ∇²ℓ = Σ E[G] + Σ Var[g]        Louis's: not knowing the components costs information

Both are simplest in each component's own coordinates, z = W(x − μ), where it has the mean
m = 0 and the covariance S = I. There, in log π, m and S,

    g = (1, z, ½(zzᵀ − I))

and an entry of S off the diagonal counts twice.
"""

from typing import Any, Self

import numpy as np

from ...base.types import Matrix, Params, Sums, Vector
from ...inference.components_test import MIXTURE
from ...likelihood.base import Likelihood, outside
from ...likelihood.form import Block, Form
from ...linalg import Affine, block_diagonal
from ...models.gaussian_classifier import whitener
from ..multivariate_normal import pairs
from .parameters import (
    Mixture,
    flatten,
    parameter_names,
    read_mixture,
    symmetric,
    triangle,
    unflatten,
    weight_slopes,
)
from .passes import statistics
from .points import Points


def expected_hessians(moments: Matrix, d: int) -> Matrix:
    """Σ E[G] for each component, from its Σ r·t."""
    (i, j), identity = triangle(d), np.eye(d)
    count, z = moments[:, :1, None], moments[:, 1 : d + 1]
    zz = symmetric(moments[:, d + 1 :], d)
    m, S = slice(1, d + 1), slice(d + 1, None)
    G = np.zeros((*moments.shape, moments.shape[1]))
    G[:, :1, :1] = -count  # log π itself curves in π: its second derivative is −slope²
    G[:, m, m] = -count * identity
    G[:, m, S] = -(
        identity[:, i] * z[:, None, j] + identity[:, j] * z[:, None, i]
    ) * half(d)
    G[:, S, m] = G[:, m, S].mT
    G[:, S, S] = pairs(identity, count * identity / 2 - zz)
    return G


def half(d: int) -> Vector:
    i, j = triangle(d)
    return np.where(i == j, 0.5, 1.0)


def lift(M: Matrix) -> Matrix:
    """The matrix that takes the lower triangle of S to that of MSMᵀ."""
    return pairs(M, M) / (2 * half(M.shape[-1])[:, None])


class MixtureLikelihood(Likelihood):
    """Working coordinates measure each component against its like in `anchor`.

    A mean is in that one's standard deviations, and a covariance is LSLᵀ, where that
    one's is LLᵀ. So near the anchor the Hessian is well scaled, whatever the data.
    """

    def __init__(self, points: Points, anchor: Mixture) -> None:
        self.points, self.anchor = points, anchor
        self.K, self.d = K, d = anchor.means.shape
        names = parameter_names(K, points.data.X.names)
        is_variance = np.append(np.zeros(K - 1 + K * d, bool), np.tile(half(d) < 1, K))
        bounds = dict.fromkeys(names[: K - 1], (0.0, 1.0))
        bounds |= {names[j]: (0.0, np.inf) for j in np.flatnonzero(is_variance)}
        title = f"Gaussian mixture of {K} component{'s' if K > 1 else ''}"
        super().__init__(title, names, points.data, bounds, {}, None, points.backend)

        self.units = 2 ** np.log2(anchor.deviations).round()  # which cost no digit
        self.L, self.W = (
            np.linalg.cholesky(anchor.covariances),
            whitener(anchor.covariances),
        )
        scales = np.append(np.ones(K - 1), self.units)
        offset = np.zeros(len(names))
        offset[K - 1 : len(scales)] = np.tile(points.centre, K)
        self.to_user = Affine(block_diagonal([np.diag(scales), *lift(self.L)]), offset)
        inverse = block_diagonal([np.diag(1 / scales), *lift(self.W)])
        self.to_user.inverse = Affine(inverse, -inverse @ offset)  # exact in any units

    @classmethod
    def at_large(cls, points: Points, K: int) -> Self:
        """Before any fit, each component is measured against all the data."""
        anchor = points.normal.take(np.zeros(K, int))
        return cls(points, anchor._replace(weights=np.full(K, 1 / K)))

    def first_guess(self) -> Vector:
        return self.phi(self.anchor)

    def mixture(self, phi: Vector) -> Mixture:
        weights, means, S = unflatten(phi, self.K, self.d)
        return Mixture(weights, means * self.units, self.L @ S @ self.L.mT)

    def phi(self, mixture: Mixture) -> Vector:
        weights, means, covariances = mixture
        S = self.W @ covariances @ self.W.mT
        return flatten(Mixture(weights, means / self.units, S))

    def sums(self, phi: Vector, order: int) -> Sums:
        mixture = self.mixture(phi)
        try:
            W = whitener(mixture.covariances)
        except np.linalg.LinAlgError:
            return outside(len(phi), order)
        if not ((mixture.weights > 0).all() and np.isfinite(W).all()):
            return outside(len(phi), order)
        loglik, moments, variance = self.points.passes.totals(mixture, order == 2)
        if order == 0:
            return Sums(loglik)
        J, to_score = self._chain_rule(mixture.weights, W)
        score = moments.ravel() @ to_score  # Σ E[g]
        if order == 1:
            return Sums(loglik, score)
        expected = block_diagonal(list(expected_hessians(moments, self.d)))
        return Sums(
            loglik, score, J.T @ expected @ J + to_score.T @ variance @ to_score
        )

    def working_scores(self, phi: Vector, rows: slice) -> Matrix:
        mixture, X = self.mixture(phi), self.points.X[rows]
        r = self.points.steps.e_step(X, mixture)[1]
        to_score = self._chain_rule(mixture.weights, whitener(mixture.covariances))[1]
        return (r[..., None] * statistics(X, mixture)).reshape(len(X), -1) @ to_score

    def _chain_rule(self, weights: Vector, W: Matrix) -> tuple[Matrix, Matrix]:
        """J, the slopes of each component's (log π, m, S) in φ; and what turns t into gᵀJ."""
        K, d = self.K, self.d
        by_weights = weight_slopes(K) / weights[:, None]
        by_means = block_diagonal(list(W * self.units[:, None]))
        by_covariances = block_diagonal(list(lift(W @ self.L)))
        parts = block_diagonal([by_weights, by_means, by_covariances])
        rows = [
            part.reshape(K, -1, len(self.names))
            for part in np.split(parts, [K, K + K * d])
        ]
        J = np.concatenate(rows, axis=1)

        g = np.diag(
            np.append(np.ones(d + 1), half(d))
        )  # g = (1, z, ½(zzᵀ − I)), from t
        g[0, d + 1 :] = half(d) - 1
        return J.reshape(-1, len(self.names)), (g @ J).reshape(-1, len(self.names))

    def read(self, theta: Params, what: str = "theta") -> Vector:
        """θ may also be given as a dict of "weights", "means" and "covariances"."""
        if isinstance(theta, dict) and "means" in theta:
            return flatten(read_mixture(theta, what, self.K, self.data.X.names))
        return super().read(theta, what)

    def read_start(self, start: Params) -> Vector:
        spread = self.points.normal.covariances[0] / self.K**2
        mixture = read_mixture(start, "start", self.K, self.data.X.names, spread)
        return self.phi(mixture.shifted(-self.points.centre))

    def details(self, params: Vector) -> dict[str, Any]:
        form = Form(MIXTURE, [Block(range(len(params)))])
        return {"is_discrete": False, "form": form}

    def attributes(self, params: Vector) -> dict[str, Any]:
        weights, means, covariances = unflatten(params.copy(), self.K, self.d)
        return {
            "X": self.data.X,
            "backend_": self.backend.name,
            "weights_": weights,
            "means_": means,
            "covariances_": covariances,
        }
