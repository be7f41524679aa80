"""Naive Bayes' compiled products, spread over threads. See words.pxi.

Each returns its table, and whether every count was finite and not negative.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from ..base.counts import is_sparse, strips
from ..base.types import Matrix, Vector
from .backend import compiled
from .threads import in_threads

LEAST_COUNTS = 200_000  # in a chunk, to be worth a thread


def suits_kernels(X: Any) -> bool:
    """They run along one document at a time, so its counts must lie side by side."""
    return is_sparse(X) or abs(X.strides[1]) <= abs(X.strides[0])


def compiled_totals(
    X: Any, y: Vector, weights: Vector, n_classes: int, threads: int
) -> tuple[Matrix, bool]:
    """The twin of `models.naive_bayes.word_totals`."""
    shape, y = (n_classes, X.shape[1]), y.astype(np.intp)
    kernels = compiled()
    kernel = kernels.add_sparse_totals if is_sparse(X) else kernels.add_dense_totals

    def add(chunk: slice) -> tuple[Matrix, bool]:
        totals, valid = np.zeros(shape), True
        for rows, arrays in _pieces(X, chunk):
            valid &= kernel(*arrays, y[rows], weights[rows], totals)
        return totals, valid

    # Each chunk fills a table of its own, which must be small beside its counts.
    chunks = _chunks(X, max(LEAST_COUNTS, 4 * shape[0] * shape[1]), most=8)
    tables, valid = zip(*in_threads(add, chunks, threads), strict=True)
    return sum(tables[1:], tables[0]), all(valid)


def compiled_sums(X: Any, table: Matrix, threads: int) -> tuple[Matrix, bool]:
    """The twin of X @ table.T."""
    kernels, sums = compiled(), np.empty((X.shape[0], len(table)))
    lanes, tile, block = kernels.padding()
    if is_sparse(X):
        kernel = kernels.fill_sparse_sums
        packed = _padded(table.T, 1, 2 if len(table) == 2 else lanes)
    else:
        kernel, packed = kernels.fill_dense_sums, _padded(table, tile, block)
        packed = packed.reshape(len(packed), -1, block).swapaxes(0, 1).copy()

    def fill(chunk: slice) -> bool:
        pieces = _pieces(X, chunk)
        return all(kernel(*arrays, packed, sums[rows]) for rows, arrays in pieces)

    return sums, all(in_threads(fill, _chunks(X, LEAST_COUNTS, most=64), threads))


def _padded(table: Matrix, down: int, across: int) -> Matrix:
    """With zeros added, until its sides are multiples of these."""
    height, width = table.shape
    shape = height + -height % down, width + -width % across
    memory = np.zeros(shape[0] * shape[1] + 8)
    skip = -memory.ctypes.data % 64 // 8  # so that no vector straddles two cache lines
    padded = memory[skip : skip - 8].reshape(shape)
    padded[:height, :width] = table
    return padded


def _pieces(X: Any, chunk: slice) -> Iterator[tuple[slice, list[Vector]]]:
    """Runs of a chunk's rows, each with the arrays that hold it. Most are views."""
    dtype = X.dtype if X.dtype in (np.float64, np.float32, np.int64) else float
    if is_sparse(X):
        starts = X.indptr[chunk.start : chunk.stop + 1]
        held = slice(starts[0], starts[-1])
        words = np.ascontiguousarray(X.indices[held], starts.dtype)
        counts = np.ascontiguousarray(X.data[held], dtype)
        yield chunk, [starts - starts[0], words, counts]
        return
    for rows, part in strips(X[chunk]):
        first = chunk.start + rows.start
        yield slice(first, first + len(part)), [np.ascontiguousarray(part, dtype)]


def _chunks(X: Any, least_counts: int, most: int) -> list[slice]:
    n, count = X.shape[0], min(max(X.size // least_counts, 1), most)
    return [slice(*ends) for ends in pairwise(n * k // count for k in range(count + 1))]
