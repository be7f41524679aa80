"""The compiled stump search and vote, spread over threads."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from ..base.errors import InputError
from ..base.types import Matrix, Vector
from .backend import compiled
from .splits import TIE, Search, Split, no_cut
from .threads import LEAST_WORK, MOST_WORK, in_threads, row_chunks

MAX_ROWS = 2**32 - 1  # the kernel numbers the rows in 32 bits
# What one value of X costs, in the multiplications that threads.py counts in.
SORT_WORK, TALLY_WORK = 500, 10


def compiled_search(
    X: Matrix, y: Vector, n_classes: int, criterion: str, threads: int
) -> Search:
    """The twin of `models.stumps.numpy_search`. See stumps.pxi."""
    if len(X) > MAX_ROWS:
        raise InputError(f"X has over {MAX_ROWS:,} rows. Fit a sample of them.")
    kernel = compiled().StumpSearch(y, n_classes, X.shape[1], criterion == "gini")

    def sort(columns: range) -> None:
        for j in columns:
            x = X[:, j].astype(float)
            kernel.set_column(j, x, x.argsort())

    def tally(weights: Vector, columns: range) -> float:
        return kernel.tally(weights, columns.start, columns.stop)

    in_threads(sort, column_chunks(X, SORT_WORK, threads), threads)
    chunks = column_chunks(X, TALLY_WORK, threads)

    def search(weights: Vector) -> tuple[Split, Vector]:
        best_edge = max(in_threads(partial(tally, weights), chunks, threads))
        j, place, left, right = kernel.best_cut(weights, best_edge, TIE)
        if place == 0:
            return no_cut(right), np.ones(len(y), bool)
        neighbours, goes_left = kernel.rows_at(j, place)
        below, above = (float(X[row, j]) for row in neighbours)
        return Split(j, below, above, left, right), goes_left

    return search


def column_chunks(X: Matrix, work_per_value: float, threads: int) -> list[range]:
    """A run of columns for each thread. The sums are exact, so any cut will do."""
    work, p = X.size * work_per_value, X.shape[1]
    count = max(min(threads, work // LEAST_WORK), work / MOST_WORK, 1)
    size = math.ceil(p / count)
    return [range(start, min(start + size, p)) for start in range(0, p, size)]


def compiled_votes(
    X: Matrix, stumps: Sequence[tuple], n_classes: int, threads: int
) -> Matrix:
    """The twin of `models.stumps.numpy_votes`. See votes.pxi."""
    columns: slice | list[int] = slice(None)
    if X.shape[1] > len(stumps):  # wide data: give each stump its column, and no more
        columns = [stump[0] for stump in stumps]
        stumps = [(j, *stump[1:]) for j, stump in enumerate(stumps)]
    kernel = compiled().Ballot(stumps, n_classes)
    votes = np.empty((len(X), n_classes), order="F")

    def count(rows: slice) -> None:
        kernel.count(X[rows, columns], votes[rows])

    chunks = row_chunks(len(X), 4 * (len(stumps) + n_classes))
    in_threads(count, chunks, threads)
    return votes
