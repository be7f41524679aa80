"""Stumps in plain Python, one number at a time. Read it beside models/stumps.py."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from ..base.types import Matrix, Vector
from .splits import TIE, Search, Split, no_cut


def gini_purity(side: Sequence[int]) -> float:
    return sum(weight * weight for weight in side) / sum(side)  # Σwₖ²/W


def python_search(X: Matrix, y: Vector, n_classes: int, criterion: str) -> Search:
    """The twin of `models.stumps.numpy_search`."""
    columns, labels = X.T.astype(float).tolist(), y.tolist()
    orders = [sorted(range(len(labels)), key=x.__getitem__) for x in columns]

    def purity(side: Sequence[int]) -> float:
        return gini_purity(side) if criterion == "gini" else max(side)

    def search(whole_weights: Vector) -> tuple[Split, Vector]:
        weights = whole_weights.tolist()
        totals = [0] * n_classes
        for label, weight in zip(labels, weights, strict=True):
            totals[label] += weight

        def every_split() -> Iterator[tuple[float, Split]]:
            yield purity(totals), no_cut(totals)
            for j, (x, order) in enumerate(zip(columns, orders, strict=True)):
                left, right = [0] * n_classes, totals.copy()
                for row, next_row in pairwise(order):  # one row crosses the cut
                    left[labels[row]] += weights[row]
                    right[labels[row]] -= weights[row]
                    if x[row] < x[next_row]:
                        split = Split(j, x[row], x[next_row], left[:], right[:])
                        yield purity(left) + purity(right), split

        good_enough = max(value for value, _ in every_split()) - TIE * sum(totals)
        best = next(split for value, split in every_split() if value >= good_enough)
        return best, np.array([x <= best.below for x in columns[best.feature]])

    return search


def python_votes(X: Matrix, stumps: Sequence[tuple], n_classes: int) -> Matrix:
    """The twin of `models.stumps.numpy_votes`."""
    table = []
    for x in X.astype(float).tolist():
        votes = [0.0] * n_classes
        for feature, threshold, left, right, _, vote in stumps:
            votes[left if x[feature] <= threshold else right] += vote
        table.append(votes)
    return np.array(table, order="F")
