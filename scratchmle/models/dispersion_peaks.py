"""The peaks of negative binomial regression.

With α held, ℓ is concave in β. But a row that fits badly can either bend β toward
itself, with a small α, or be put down to a large one.
"""

from collections.abc import Iterator

from ..base.types import Vector
from ..fitting.peaks import whole_of
from ..fitting.regression_peaks import RegressionPeaks, regression_of
from ..likelihood.base import Likelihood


class DispersionPeaks(RegressionPeaks):
    n_random = 2

    def own_starts(self, likelihood: Likelihood, phi: Vector) -> Iterator[Vector]:
        """Poisson regression, which is the limit α = 0; and these slopes with a large α."""
        whole = regression_of(likelihood)
        poisson = whole.flat(whole.null_fit.levels)
        poisson[-1] = 0
        yield poisson
        dispersed = whole_of(likelihood, phi)[1].copy()
        dispersed[-1] = 3 * dispersed[-1] + 3
        yield dispersed
