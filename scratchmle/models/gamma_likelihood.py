"""Gamma regression's likelihood under precision weights.

The mean of w gamma amounts is gamma, with the shape kw. So its ℓ is

    c(kw) − kw·g − log y

Weighting a row's ℓ by w gets the middle term right. This file mends the other two.
"""

from functools import cached_property

import numpy as np

from ..base.types import Matrix, Sums, SumsFunction, Term, Vector
from ..likelihood.family import Curvatures
from ..likelihood.regression import RegressionLikelihood
from ..likelihood.special import gamma_constant
from . import gamma_starts


class GammaLikelihood(RegressionLikelihood):
    @property
    def precisions(self) -> Vector | None:
        return self.weights if self.data.weighting == "precision" else None

    @cached_property
    def _distinct(self) -> tuple[Vector, Vector]:
        """The multiples of k that are shapes, and how many rows have each."""
        if self.precisions is None:
            return np.ones(1), np.array([self.n])
        return np.unique(self.precisions, return_counts=True)

    def constants(self, shape: float) -> Vector:
        """Σ c(kwᵢ), and its first two derivatives in k."""
        w, counts = self._distinct
        value, slope, bend = gamma_constant(shape * w)
        return np.array([value, w * slope, w * w * bend]) @ counts

    @cached_property
    def log_y_total(self) -> float:
        log_y = self.arguments[0]
        return self.data.total(log_y) if self.precisions is None else log_y.sum()

    @cached_property
    def _extra_log_y(self) -> float:
        return self.data.total(self.arguments[0]) - self.log_y_total

    def beyond_rows(self, phi: Vector) -> Sums:
        """Σ c(kw) − log y, in place of Σ w·(c(k) − log y)."""
        if self.precisions is None or not (shape := phi[-1]) > 0:
            return super().beyond_rows(phi)
        counted = self.n * np.array(gamma_constant(shape))
        value, slope, bend = self.constants(shape) - counted
        last = np.eye(len(phi))[-1]
        return Sums(value + self._extra_log_y, slope * last, np.diag(bend * last))

    @cached_property
    def sums(self) -> SumsFunction:
        weighted = super().sums
        if self.precisions is None:
            return weighted
        return lambda phi, order: weighted(phi, order).plus(self.beyond_rows(phi))

    def working_scores(self, phi: Vector, rows: slice) -> Matrix:
        scores, shape = super().working_scores(phi, rows), phi[-1]
        if self.precisions is not None:
            own = gamma_constant(shape * self.precisions[rows])
            scores[:, -1] += own[1] - gamma_constant(shape)[1]
        return scores

    def row_information(self, etas: list[Term], rows: slice | Vector) -> Curvatures:
        if self.precisions is None:
            return super().row_information(etas, rows)
        shape, w = etas[1], self.precisions[rows]
        return [[shape], [0.0, -w * gamma_constant(shape * w)[2]]]

    def first_guess(self) -> Vector:
        self.check_identified()
        return gamma_starts.first_guess(self)
