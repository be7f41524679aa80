"""The peaks of Student's t.

With ν ≥ 1 held, ℓ has one peak in μ and σ. But ν may have several: a small one that
treats all but one cluster as outliers, and a large one, up to the normal at ν = ∞.

ℓ also grows without limit as σ and ν shrink around any one value. That spike is no
estimate, so we keep the highest regular peak, and report the spike only if there is none.
"""

from collections.abc import Iterator
from typing import cast

import numpy as np

from ..base.errors import FitError
from ..base.types import Vector
from ..fitting.optimum import Optimum
from ..fitting.peaks import Peaks, projected, whole_of
from ..fitting.pipeline import climb
from ..likelihood.base import Likelihood
from ..optimize.solvers import Solver
from ..optimize.trace import Trace
from .likelihood import SampleLikelihood
from .sample import Sample

FEW_ROWS = 30
SAMPLE = 1000  # rows: enough to see a cluster


class StudentPeaks(Peaks):
    def is_in_doubt(self, optimum: Optimum) -> bool:
        likelihood, sample = optimum.likelihood, cast(Sample, optimum.likelihood.data)
        _, (_, scale, df) = whole_of(likelihood, optimum.phi)
        if "scale" not in likelihood.names:
            return "loc" in likelihood.names and df < np.inf
        if df < 1:
            return True
        if "df" not in likelihood.names:
            return False
        # The narrowest quarter of a t is at least 0.64σ wide.
        if likelihood.n_rows <= FEW_ROWS or cluster(sample, 1 / 4)[1] < 0.3 * scale:
            return True
        return likelihood.sums(normal_limit(likelihood), 0).value > optimum.sums.value

    def starts(self, likelihood: Likelihood, phi: Vector) -> Iterator[Vector]:
        sample = cast(Sample, likelihood.data)
        yield normal_limit(likelihood)
        guesses = [(sample.average, sample.deviation, 10.0)]
        for share, df in (3 / 4, 2.0), (1 / 2, 1.0), (1 / 3, 0.5), (1 / 5, 0.3):
            centre, width = cluster(sample, share)
            if width:
                guesses.append((centre, width / 2, df))
        if likelihood.n_rows <= SAMPLE or "scale" not in likelihood.names:
            guesses.extend(around_single_values(sample.x))
        for guess in guesses:
            yield projected(likelihood, np.array(guess))

    def climb(
        self,
        likelihood: Likelihood,
        start: Vector,
        solver: Solver,
        trace: Trace | None = None,
    ) -> Optimum:
        try:
            return climb(likelihood, start, solver, trace)
        except FitError as error:
            if not self.is_spike(likelihood, error.trace.params[-1]):
                raise
            family = cast(SampleLikelihood, whole_of(likelihood, start)[0]).family
            spike = family.no_maximum(
                "scale", "the density shrinks to a spike on one value"
            )
            spike.trace = error.trace
            raise spike from None

    def is_spike(self, likelihood: Likelihood, phi: Vector) -> bool:
        """Whether one value alone lies within a thousand σ of the centre."""
        if "scale" not in likelihood.names or likelihood.bounds["scale"][0] > 0:
            return False
        x, (_, (loc, scale, _)) = likelihood.data.y, whole_of(likelihood, phi)
        near = x[np.abs(x - loc) <= 1000 * scale]
        return len(near) > 0 and near.min() == near.max()


def normal_limit(likelihood: Likelihood) -> Vector:
    """The best normal, around μ if that is held."""
    sample = cast(Sample, likelihood.data)
    free = projected(likelihood, np.array([sample.average, 1.0, np.inf]))
    loc = whole_of(likelihood, free)[1][0]
    scale = np.hypot(sample.deviation, sample.average - loc)
    return projected(likelihood, np.array([loc, scale, np.inf]))


def around_single_values(x: Vector) -> Iterator[tuple[float, float, float]]:
    """In a small sample, a few neighbours are a cluster: narrow, or wider."""
    for loc in np.unique(np.quantile(x, [0.1, 0.3, 0.5, 0.7, 0.9], method="nearest")):
        distances = np.abs(x[x != loc] - loc)
        for share, df in ((0.1, 0.3), (0.35, 0.5)) if len(distances) else ():
            yield loc, np.quantile(distances, share), df


def cluster(sample: Sample, share: float) -> tuple[float, float]:
    """The centre and width of the narrowest interval that holds this share of the sample."""
    some = sample.take(slice(None, None, 1 + len(sample.x) // SAMPLE))
    order = np.argsort(some.y)
    x, weights = some.y[order], np.ones(len(order))
    if some.weights is not None:
        weights = some.weights[order]
    so_far = np.cumsum(weights)
    last = np.searchsorted(so_far, so_far - weights + share * so_far[-1])
    last = last[last < len(x)]
    first = np.argmin(x[last] - x[: len(last)])
    gaps = np.diff(np.unique(x))
    grain = gaps.min() if len(gaps) else 0  # a rounded value stands for an interval
    return (x[first] + x[last[first]]) / 2, x[last[first]] - x[first] + grain
