"""The likelihood of a sample: a family's row terms, added up."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from ..base.bounds import Range
from ..base.types import Matrix, Sums, Vector
from ..likelihood.bounded import BoundedLikelihood
from .sample import Sample

if TYPE_CHECKING:
    from .base import Distribution

BLOCK = 8192  # rows at a time, so that NumPy's temporaries stay in cache


class SampleLikelihood(BoundedLikelihood):
    def __init__(
        self, family: "Distribution", sample: Sample, ranges: Mapping[str, Range]
    ) -> None:
        super().__init__(family.title, ranges, sample)
        self.family, self.sample = family, sample
        self.condensed = family.condense(sample)

    def sums(self, phi: Vector, order: int) -> Sums:
        if not self.allows(phi):
            return self.outside(order)
        return self._sums(self.condensed, phi, order)

    def _sums(self, sample: Sample, theta: Vector, order: int) -> Sums:
        value, score, hessian = 0.0, np.zeros(len(theta)), np.zeros((len(theta),) * 2)
        for start in range(0, len(sample.x), BLOCK):
            rows = slice(start, start + BLOCK)
            x, more = sample.x[rows], _censoring(sample, rows)
            weights = (
                np.ones(len(x)) if sample.weights is None else sample.weights[rows]
            )
            value += _total(weights, self.family.loglik(x, *theta, **more))
            if order:
                slopes, curvatures = self.family.derivatives(x, *theta, **more)
                for a, slope in enumerate(slopes):
                    score[a] += _total(weights, slope)
                    for b in range(a + 1):
                        hessian[a, b] += _total(weights, curvatures[a][b])
                        hessian[b, a] = hessian[a, b]
        return Sums(float(value), *(score, hessian)[:order])

    def working_scores(self, phi: Vector, rows: slice) -> Matrix:
        x, more = self.sample.x[rows], _censoring(self.sample, rows)
        slopes, _ = self.family.derivatives(x, *phi, **more)
        return np.column_stack([np.broadcast_to(slope, len(x)) for slope in slopes])

    def expected_information(self, phi: Vector) -> Matrix:
        """−n·E[∇²ℓ], as the Hessian of an ideal sample that follows the model exactly."""
        if self.sample.event is not None:  # it would depend on how rows are censored
            return super().expected_information(phi)
        # The tanh-sinh rule for ∫₀¹ f(quantile(u)) du: its points crowd into both tails.
        t = np.linspace(-3.1, 3.1, 201)
        u = 1 / (1 + np.exp(-np.pi * np.sinh(t)))
        x, weights = self.family.quantile(u, *phi), np.cosh(t) * u * (1 - u)
        if self.family.support.is_discrete and x[-1] - x[0] < 1e6:
            x = np.arange(x[0], x[-1] + 1)
            weights = np.exp(self.family.loglik(x, *phi))
        usable = self.family.support.holds(x) & np.isfinite(x)
        ideal = self.sample.standing_for(x[usable], weights[usable])
        return -self._sums(ideal, phi, 2).hessian * self.n / ideal.n


def _censoring(sample: Sample, rows: slice) -> dict[str, Vector]:
    return {} if sample.event is None else {"event": sample.event[rows]}


def _total(weights: Vector, terms: Any) -> float:
    """Σ wᵢ·termᵢ. A term that is the same in every row may be one number."""
    return weights @ terms if np.ndim(terms) else weights.sum() * terms
