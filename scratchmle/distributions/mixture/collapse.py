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
THIN = 0.1  # of another component's standard deviation, in some direction
FLAT = 0.03  # of its own longest axis
LARGER = 2  # times its weight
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
    """A thin component of a few rows, which lie inside a larger one or nearly in line.

    A small cluster that stands apart from the others is neither, however tight.
    """
    weights, means, covariances = mixture
    d, W, sd = means.shape[1], whitener(covariances), mixture.deviations
    # Component k's variances where j is a unit sphere, at [k, j].
    axes = np.linalg.eigvalsh(W @ covariances[:, None] @ W.mT)
    is_thin = axes[..., 0] < THIN**2
    for k in np.flatnonzero(is_thin.any(axis=1)).tolist():
        rows = rows_of(points, mixture, k)
        if points.observations(rows) >= FEW * (d + 1):
            continue
        z = (points.X[rows] - means[:, None]) @ W.mT
        nearest = np.sum(z**2, axis=-1).min(axis=1, initial=np.inf if len(rows) else 0)
        is_inside = nearest < scipy.special.chdtri(d, 1 - INSIDE)
        is_inside &= weights >= LARGER * weights[k]
        # Beside a long, slanting component, a round one would look flat too.
        upright = np.linalg.eigvalsh(covariances[k] / sd[:, None] / sd[..., None])
        is_flat = _is_flat(axes[k]) & _is_flat(upright)
        if (is_thin[k] & (is_inside | is_flat)).any():
            return Collapse(mixture, k, is_spurious=True)
    return None


def _is_flat(variances: Matrix) -> Vector:
    return variances[:, 0] < FLAT**2 * variances[:, -1]


def rows_of(points: Points, mixture: Mixture, k: int) -> Vector:
    """The rows that more likely than not came from component k."""
    return np.flatnonzero(points.passes.e_step(mixture)[1][:, k] > 0.5)
