"""Orthogonal columns, in place of a design's that are nearly dependent.

Z = QR, so Q = ZR⁻¹ spans the same space, and its Hessian loses no digits.
"""

from typing import NamedTuple

import numpy as np
import scipy

from ..base.types import Matrix, Vector
from .collinearity import dependent_columns, null_space


class Orthogonal(NamedTuple):
    Q: Matrix  # without the column of ones
    directions: Matrix  # [1, Q] is Z times this
    dependent: tuple[int, ...] = ()  # collinear columns of X. Then Z stays as it is.


def orthogonal(
    Z: Matrix,
    weights: Vector | None,
    n: float,
    prior: Matrix | None,
    noise: Vector,
    used: slice,
) -> Orthogonal:
    """A `prior` acts as one more row for each slope. `noise` is each column's rounding."""
    weighted = Z if weights is None else Z * np.sqrt(weights)[:, None]
    triangle = of_data = np.linalg.qr(weighted[:, used], mode="r") / np.sqrt(n)
    if prior is not None:
        triangle = np.linalg.qr(np.vstack([of_data, prior[:, used]]), mode="r")
    R = np.eye(Z.shape[1])
    if dependent := dependent_columns(triangle, noise[used]):
        columns = tuple(j + used.start - 1 for j in dependent if j + used.start > 0)
        return Orthogonal(Z[:, 1:], R, columns)

    if prior is not None and (silent := null_space(of_data, noise[used])).size:
        return _with_silent_directions(Z, of_data, prior[:, used], silent, used)
    R[used, used] = triangle
    R[0] /= R[0, 0]  # so that the column of ones stays as it is
    inverse = np.linalg.inv(R)
    return Orthogonal(Z @ inverse[:, 1:], inverse)


def _with_silent_directions(
    Z: Matrix, of_data: Matrix, of_prior: Matrix, silent: Matrix, used: slice
) -> Orthogonal:
    """Zv = 0 for each column v of `silent`.

    Only the prior has a say along those, and R⁻¹ would magnify Z's rounding there. So
    they get columns of exact zeros, and the rest of Q comes from independent columns.
    """
    size, count = silent.shape
    first = 1 - used.start  # the first slope, among the columns that are used
    pivots = scipy.linalg.qr(silent[first:].T, mode="r", pivoting=True)[1]
    kept = np.delete(np.arange(size), first + pivots[:count])

    # Of all the coefficients that give the same fit, the prior takes the shortest.
    across, lengths = np.linalg.qr(of_prior @ silent)
    silent = silent @ np.linalg.inv(lengths)
    shortest = np.eye(size)[:, kept] - silent @ (across.T @ of_prior[:, kept])
    R = np.linalg.qr(np.vstack([of_data[:, kept], of_prior @ shortest])).R
    if first:
        R[0] /= R[0, 0]
    inverse, directions = np.linalg.inv(R), np.eye(Z.shape[1])
    directions[used, used] = np.hstack([shortest @ inverse, silent])
    Q = Z[:, used][:, kept] @ inverse[:, first:]
    return Orthogonal(np.hstack([Q, np.zeros((len(Z), count))]), directions)
