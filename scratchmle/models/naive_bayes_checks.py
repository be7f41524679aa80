"""Naive Bayes' checks, and its two products on each backend."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..base.arrays import Features, as_column, in_rows
from ..base.counts import bad_counts_error, is_sparse, is_valid, read_counts, strips
from ..base.data import Data, check_same_index, read_weights, with_classes
from ..base.errors import InputError, NoMaximumError, listing
from ..base.limits import check_table_size
from ..base.types import Matrix, Vector
from ..kernels.backend import Backend
from ..kernels.word_passes import compiled_sums, compiled_totals, suits_kernels
from .classifier_checks import check_has_columns


def read_documents(X: Any, y: Any, sample_weight: Any) -> Data:
    counts = read_counts(X)
    check_has_columns(counts)
    check_same_index(X=X, y=y, sample_weight=sample_weight)
    n_rows, n_words = counts.values.shape
    weights = read_weights(sample_weight, n_rows)
    if weights is not None and not weights.all():
        _require(is_valid(counts.values), counts)  # while the rows keep their numbers
        kept = weights > 0
        counts = Features(counts.values[kept], counts.columns)
        y, weights = as_column(y, "y", n_rows)[kept], weights[kept]
    data = with_classes(counts, y, weights, None, None)
    check_table_size(
        len(data.classes) * n_words,
        f"The counts of {n_words:,} words in {len(data.classes):,} classes",
        "Use a smaller vocabulary.",
    )
    return data


def totals_on(backend: Backend, data: Data, reference: Callable[..., Matrix]) -> Matrix:
    """Each class's count of each word."""
    X, K = data.X.values, len(data.classes)
    weights = np.ones(len(data.y)) if data.weights is None else data.weights
    if backend.name == "cython" and suits_kernels(X):
        totals, valid = compiled_totals(X, data.y, weights, K, backend.threads)
        _require(valid, data.X)
        return totals
    totals = np.zeros((K, X.shape[1]))
    for rows, part in strips(X, K):
        _require(is_valid(part), data.X)
        totals += reference(part, data.y[rows], weights[rows], K)
    return totals


def sums_on(backend: Backend, X: Features, table: Matrix) -> Matrix:
    """X @ table.T"""
    # The dense kernel pads a row to 128 words, so BLAS is quicker for a few.
    is_narrow = not is_sparse(X.values) and table.shape[1] < 64
    if backend.name == "cython" and suits_kernels(X.values) and not is_narrow:
        sums, valid = compiled_sums(X.values, table, backend.threads)
        _require(valid, X)
        return sums
    sums = np.empty((X.values.shape[0], len(table)))
    for rows, part in strips(X.values, len(table)):
        _require(is_valid(part), X)
        sums[rows] = part @ table.T
    return sums


def check_totals(totals: Matrix, classes: Vector, alpha: float) -> None:
    if not totals.max() < 1e300:
        raise InputError("The counts overflow. Scale down X or sample_weight.")
    if alpha == 0 and (empty := ~totals.any(axis=1)).any():
        raise NoMaximumError(
            f"There is no unique maximum: the documents of class "
            f"{listing(classes[empty])} hold no words, so any probabilities fit them. "
            "Add a prior, with alpha=1.0."
        )


def check_possible(scores: Matrix, X: Features, unseen: Matrix) -> None:
    """Refuse a document that every class rules out: its posterior is 0/0."""
    rows = np.flatnonzero(np.isinf(scores).all(axis=1))
    if len(rows):
        present = X.values[rows[:1]].nonzero()[1]
        blamed = present[unseen[:, present].any(axis=0)]
        nowhere = blamed[unseen[:, blamed].all(axis=0)]
        names = X.names
        words = [names[j] for j in (nowhere if len(nowhere) else blamed)]
        raise InputError(
            f"Every class gives probability 0 to {in_rows(rows)} of X. With alpha=0, "
            "one word that a class never showed in training rules that class out; in "
            f"row {rows[0]}, see {listing(words)}. Smooth the counts, with alpha=1.0."
        )


def _require(valid: bool, X: Features) -> None:
    if not valid:
        raise bad_counts_error(X)
