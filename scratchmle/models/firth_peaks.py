"""The peaks of Firth's penalised likelihood.

The penalty rewards rows with p near ½. In data that is separated, or nearly, different
rows can be left near the dividing line, and each choice of them may be a peak.
"""

from collections.abc import Iterator

from ..base.types import Vector
from ..fitting.peaks import whole_of
from ..fitting.regression_peaks import RegressionPeaks
from ..likelihood.base import Likelihood


class FirthPeaks(RegressionPeaks):
    vague = 1.0

    def own_starts(self, likelihood: Likelihood, phi: Vector) -> Iterator[Vector]:
        """The same dividing line, made sharper."""
        _, whole_phi = whole_of(likelihood, phi)
        return (factor * whole_phi for factor in (2, 4, 8))
