"""Coordinates u in which no step can reach a bound: a log for one bound, a logit for two."""

import numpy as np

from ..base.types import Matrix, Sums, Vector
from ..likelihood.base import Likelihood


class Unconstrained:
    def __init__(self, likelihood: Likelihood) -> None:
        ranges = [likelihood.bounds.get(k, (-np.inf, np.inf)) for k in likelihood.names]
        self.likelihood = likelihood
        ends: Matrix = np.reshape(ranges, (-1, 2))
        self.lower, self.upper = ends[:, 0], ends[:, 1]
        has_lower, has_upper = np.isfinite(self.lower), np.isfinite(self.upper)
        self._cases = [has_lower & has_upper, has_lower, has_upper]

    def of(self, phi: Vector) -> Vector:
        """u, for a φ inside the bounds."""
        above, below = np.log(phi - self.lower), np.log(self.upper - phi)
        return np.select(self._cases, [above - below, above, -below], phi)

    def phi(self, u: Vector) -> Vector:
        between = self.lower + (self.upper - self.lower) / (1 + np.exp(-u))
        return np.select(
            self._cases, [between, self.lower + np.exp(u), self.upper - np.exp(-u)], u
        )

    def sums(self, u: Vector, order: int) -> Sums:
        """By the chain rule, ℓᵤ = ℓ′φ′ and ℓᵤᵤ = ℓ″φ′² + ℓ′φ″."""
        phi = self.phi(u)
        value, score, hessian = self.likelihood.log_posterior(phi, 2)
        above, below = phi - self.lower, self.upper - phi
        width = above + below
        slope = np.select(self._cases, [above * below / width, above, below], 1)  # φ′
        bend = slope * np.select(self._cases, [(below - above) / width, 1, -1], 0)  # φ″
        hessian = hessian * np.outer(slope, slope) + np.diag(score * bend)
        return Sums(value, score * slope, hessian)
