"""Priors. The MAP estimate maximises log-likelihood + log-prior."""

from dataclasses import dataclass

import numpy as np

from ..base.types import Matrix, Sums, Vector


@dataclass
class GaussianPrior:
    """β ~ Normal(0, P⁻¹). With P = alpha·I on the slopes, this is the ridge penalty."""

    precision: Matrix  # P

    def __call__(self, beta: Vector, order: int) -> Sums:
        beta = np.where(np.isinf(beta), 0, beta)  # an intercept, so it is free
        pull = self.precision @ beta
        # log-prior = −½βᵀPβ + a constant, with score −Pβ and Hessian −P.
        return Sums(-0.5 * float(beta @ pull), -pull, -self.precision)
