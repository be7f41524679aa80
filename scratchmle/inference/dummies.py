"""Which 0/1 columns are one factor: those that are never 1 together.

A few rows cannot tell, since any two columns may happen not to meet in them. The fit
keeps no rows, but its information matrix can tell. The entry for columns j and k is

    Iⱼₖ = Σᵢ cᵢ xᵢⱼ xᵢₖ,   where cᵢ is row i's curvature,

which is 0 if no row of the fit has both.
"""

import numpy as np

from ..base.errors import InputError
from ..base.types import Matrix
from ..base.zero_one import is_dummy, together_in
from ..linalg import EPSILON
from .covariance import Covariance, row_lengths
from .result import Result
from .surface import Surface


def group(together: Matrix) -> list[list[int]]:
    """The columns, in groups of which no two members are together."""
    groups: list[list[int]] = []
    for j in range(len(together)):
        # A factor's columns usually stand side by side, so try the latest group first.
        for members in reversed(groups):
            if not together[j, members].any():
                members.append(j)
                break
        else:
            groups.append([j])
    return groups


def factors_of_columns(surface: Surface, result: Result) -> list[list[int]]:
    """The 0/1 columns of X, by factor."""
    X = surface.X.values
    dummies = [j for j, x in enumerate(X.T) if is_dummy(x)]
    together = together_in(X[:, dummies])
    if len(group(together)) < len(dummies):  # some never meet in these rows
        places = [surface.kept[0].index(1 + j) for j in dummies]
        if (in_fit := _together_in_fit(result.covariance, places)) is not None:
            together |= in_fit
        elif len(X) < result.fingerprint.n_rows and not _is_linear(surface):
            raise InputError(
                "Some 0/1 columns are never 1 together in these rows. Neither so few "
                "rows nor this fit's covariance can tell whether they are one factor. "
                "Pass all the rows of the fit, with a sample_weight of 0 for those to "
                "leave out of the mean."
            )
    return [[dummies[k] for k in members] for members in group(together)]


def _together_in_fit(covariance: Covariance, places: list[int]) -> Matrix | None:
    """Whether each Iⱼₖ is other than 0. None if the covariance cannot be inverted."""
    if type(covariance) is not Covariance:  # it is too large to form
        return None
    root = covariance.root if covariance.bread is None else covariance.bread
    is_free = np.isfinite(row_lengths(root))  # not on a boundary
    if root.shape[1] != is_free.sum() or not is_free[places].all():
        return None
    root = root[is_free] / row_lengths(root[is_free])[:, None]  # units play no part
    try:
        inverse = np.linalg.inv(root)  # V = RRᵀ, so I = V⁻¹ = R⁻ᵀR⁻¹
    except np.linalg.LinAlgError:
        return None
    rounding = 100 * EPSILON * np.linalg.norm(inverse)
    if not rounding < 1e-6:
        return None
    columns = inverse[:, np.cumsum(is_free)[places] - 1]
    columns /= np.linalg.norm(columns, axis=0)
    return np.abs(columns.T @ columns) > max(rounding, 1e-9)  # Iⱼₖ/√(IⱼⱼIₖₖ)


def _is_linear(surface: Surface) -> bool:
    """Then a column's effect is its slope, whatever the other columns hold."""
    return not any(
        np.any(bend)
        for mean in surface.means()
        for row in mean.curvature
        for bend in row
    )
