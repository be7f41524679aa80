"""Priors. The MAP estimate maximises log-likelihood + log-prior."""

from dataclasses import dataclass
from functools import partial
from typing import Protocol

import numpy as np

from ..base.types import Matrix, Sums, SumsFunction, Vector
from ..linalg import block_diagonal


class HasSlopes(Protocol):
    def slope_maps(self) -> list[Matrix]:
        """For each linear predictor, the matrix that turns its φ into its slopes."""


@dataclass(frozen=True)
class GaussianPrior:
    """Each slope is Normal(0, 1/alpha), in the user's units. Intercepts are free.

    Its log is −½·alpha·‖slopes‖², the ridge penalty. With alpha = 0 there is no prior.
    """

    alpha: float

    is_information = True

    @property
    def words(self) -> str:
        return f"Gaussian on the slopes, alpha = {self.alpha:.6g}"

    def precision(self, likelihood: HasSlopes) -> Matrix:
        """P such that φᵀPφ = alpha·‖slopes‖²."""
        roots = [np.sqrt(self.alpha) * slopes for slopes in likelihood.slope_maps()]
        return block_diagonal([root.T @ root for root in roots])

    def log_density(self, likelihood: HasSlopes) -> SumsFunction:
        return partial(log_gaussian, self.precision(likelihood))


def log_gaussian(precision: Matrix, beta: Vector, order: int) -> Sums:
    """−½βᵀPβ, with score −Pβ and Hessian −P."""
    beta = np.where(np.isinf(beta), 0, beta)  # an intercept, so it is free
    pull = precision @ beta
    return Sums(-0.5 * float(beta @ pull), -pull, -precision)
