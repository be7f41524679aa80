"""A log-posterior as minibatch gradient ascent sees it: a few rows at a time."""

import numpy as np

from ..base.errors import InputError
from ..base.types import Vector
from .base import Likelihood


class Batches:
    """Its points are φ or, for a `learning_rate` that the user chose, θ."""

    def __init__(self, likelihood: Likelihood, in_user_units: bool) -> None:
        if likelihood.prior is not None and not likelihood.prior.is_information:
            raise InputError(
                "solver='sgd' reads a few rows at a time, but this prior, "
                f"{likelihood.prior.words}, depends on them all. Use solver='newton'."
            )
        self.likelihood, self.in_user_units = likelihood, in_user_units
        self.n_rows = likelihood.n_rows

    def point(self, phi: Vector) -> Vector:
        return self.likelihood.to_user(phi) if self.in_user_units else phi

    def working(self, point: Vector) -> Vector:
        return self.likelihood.to_user.inverse(point) if self.in_user_units else point

    def batch_score(self, theta: Vector, rows: Vector) -> Vector:
        likelihood, phi = self.likelihood, self.working(theta)
        try:
            score = likelihood.working_batch_score(phi, rows)
        except np.linalg.LinAlgError:  # a covariance is no longer positive definite
            return np.full(len(phi), np.nan)
        if likelihood.prior is not None:
            score = score + likelihood.log_prior(phi, 1).score
        return (
            score @ likelihood.to_user.inverse.matrix if self.in_user_units else score
        )

    def within_bounds(self, theta: Vector, step: Vector) -> Vector:
        return self.likelihood.within_bounds(theta, step)  # each is its own coordinate
