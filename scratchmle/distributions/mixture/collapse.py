"""What is no estimate, however high its ℓ.

Centre a component on one row, and let its variance shrink: ℓ rises without limit. So a
mixture's likelihood never has a highest point, and the estimate is its best *regular*
peak. Beside each such spike lie spurious peaks, at which a component holds a few rows
that happen to be close together, or nearly in line. They are set aside too.
"""

from typing import NamedTuple

import numpy as np
import scipy

from ...base.types import Matrix, Vector
from ...linalg import EPSILON
from ...models.gaussian_classifier import whitener
from ..multivariate_likelihood import SINGULAR
from .parameters import Mixture
from .points import Points

FEW = 3  # times d + 1, which is the fewest rows that have a covariance
THIN = 0.1  # of a larger component's standard deviation, in some direction
LARGER = 3  # times the weight
INSIDE = 0.999  # the share of a component that counts as its inside


class Collapse(NamedTuple):
    mixture: Mixture  # at the last step that had a density
    component: int
    is_spurious: bool = False  # it stopped at a peak, just short of a spike


def collapsed(points: Points, mixtures: Mixture) -> Matrix:
    """Which components have no spread left in some direction, or no rows."""
    sd = mixtures.deviations
    rounding = points.grain + 16 * EPSILON * np.abs(mixtures.means + points.centre)
    has_spread = ((sd > rounding) & (sd < np.inf)).all(axis=-1)
    has_spread &= mixtures.weights > EPSILON
    if sd.shape[-1] == 1:
        return ~has_spread
    correlations = mixtures.covariances / sd[..., None] / sd[..., None, :]
    correlations[~has_spread] = 0
    return np.linalg.eigvalsh(correlations)[..., 0] <= SINGULAR


def spurious(points: Points, mixture: Mixture) -> Collapse | None:
    """A component that is a thin slice, of a few rows, through a larger one.

    A small cluster that stands apart from the others is no such thing, however tight.
    """
    weights, means, covariances = mixture
    d, W = means.shape[1], whitener(covariances)
    # Component k in the coordinates in which j is a unit sphere, at [k, j].
    thinnest = np.linalg.eigvalsh(W @ covariances[:, None] @ W.mT)[..., 0]
    is_slice = (thinnest < THIN**2) & (weights >= LARGER * weights[:, None])
    for k in np.flatnonzero(is_slice.any(axis=1)):
        rows = rows_of(points, mixture, k)
        if points.observations(rows) < FEW * (d + 1):
            hosts = is_slice[k]
            z = (points.X[rows] - means[hosts, None]) @ W[hosts].mT
            is_inside = np.sum(z**2, axis=-1) < scipy.special.chdtri(d, 1 - INSIDE)
            if is_inside.any() or not len(rows):
                return Collapse(mixture, int(k), is_spurious=True)
    return None


def rows_of(points: Points, mixture: Mixture, k: int) -> Vector:
    """The rows that more likely than not came from component k."""
    return np.flatnonzero(points.passes.e_step(mixture)[1][:, k] > 0.5)
