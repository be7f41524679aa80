"""Rows with a value far from all the others, such as 999 for "missing"."""

import numpy as np

from ..base.types import Matrix, Vector

SAMPLE = 256  # rows: enough for a median
BLOCK = 100_000  # values at a time


def centre_and_spread(X: Matrix, centred: bool = True) -> tuple[Vector, Vector]:
    """Each column's median, and the median distance from it. No wild value sways them."""
    sample = X[:: 1 + len(X) // SAMPLE].astype(float)
    centre = np.sort(sample, axis=0)[len(sample) // 2] * centred
    distances = np.sort(np.abs(sample - centre), axis=0)
    # Most of a dummy may be at its centre, so only the other values count.
    others = np.count_nonzero(distances, axis=0)
    spread = distances[-1 - others // 2, np.arange(len(centre))]
    for j in np.flatnonzero(others == 0):  # and a sample may miss them all
        rest = np.sort(np.abs(X[X[:, j] != centre[j], j] - centre[j]))
        spread[j] = rest[(len(rest) - 1) // 2] if len(rest) else 1
    return centre, spread


def wild_rows(X: Matrix) -> Vector:
    """The rows that could outweigh all the others in some column, wildest first."""
    centre, spread = centre_and_spread(X)
    limit = np.clip(np.sqrt(len(X)) / 2, 8, 200)  # a row's weight grows like x²
    rows = np.arange(len(X))
    if X.size > BLOCK:  # a wild value shows in a sum of the columns, which is quicker
        mix = np.linspace(1, 2, len(spread)) / spread
        blocks = np.array_split(X, X.size // BLOCK)
        sums = np.concatenate([block @ mix for block in blocks]) - centre @ mix
        rows = rows[np.abs(sums) > limit / 2]
    distances = np.abs(X[rows] - centre) / spread
    if not (distances > limit).any():
        return rows[:0]
    distances = distances.max(axis=1)
    order = np.argsort(-distances, kind="stable")
    return rows[order[: np.count_nonzero(distances > limit)]]
