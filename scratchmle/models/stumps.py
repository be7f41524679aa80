"""Decision stumps: trees that ask one question, "is x ≤ threshold?".

The search is exact: it tries every gap between neighbouring values of every column.
Each column is sorted once. A running sum down the sorted rows then gives the weight of
each class on the left of every cut, and the totals less that give the right.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..base.types import Matrix, Vector
from ..kernels.splits import TIE, Search, Split, no_cut


class Stump(NamedTuple):
    """Predict classes_[left] if X[:, feature] ≤ threshold, or else classes_[right].

    Both sides may name the same class. Where no cut helps, the threshold is ∞.
    """

    feature: int
    threshold: float
    left: int
    right: int
    error: float  # the share of its round's weight that it gets wrong
    vote: float = 1.0

    def goes_left(self, X: Matrix) -> Vector:
        # Against a float32 column, NumPy would round the threshold to float32.
        return X[:, self.feature].astype(float) <= self.threshold

    def is_wrong(self, goes_left: Vector, y: Vector) -> Vector:
        return (goes_left & (y != self.left)) | (~goes_left & (y != self.right))


# The purity of one side of a cut, from its class weights wₖ (a row for each class).
# The best cut has the greatest purity(left) + purity(right).


def gini_purity(side: Matrix) -> Vector:
    """Σwₖ²/W, where W = Σwₖ. This is W·(1 − Gini impurity)."""
    return np.square(side, dtype=float).sum(axis=0) / side.sum(axis=0)


def majority_purity(side: Matrix) -> Vector:
    """max wₖ, the weight that the side's heaviest class gets right: W·(1 − error)."""
    return side.max(axis=0)


PURITY = {"gini": gini_purity, "error": majority_purity}


def numpy_search(X: Matrix, y: Vector, n_classes: int, criterion: str) -> Search:
    """Sort the columns, and return the search that each round runs."""
    purity = PURITY[criterion]
    columns = np.ascontiguousarray(X.T, dtype=float)
    orders = np.argsort(columns, axis=1)
    values = np.take_along_axis(columns, orders, axis=1)
    cuts = [np.flatnonzero(x[:-1] < x[1:]) for x in values]  # never between equals
    in_class = y == np.arange(n_classes)[:, None]

    def search(weights: Vector) -> tuple[Split, Vector]:
        by_class = in_class * weights
        totals = by_class.sum(axis=1)

        def every_cut(j: int) -> tuple[Matrix, Matrix, Vector]:
            left = by_class.take(orders[j], axis=1).cumsum(axis=1).take(cuts[j], axis=1)
            right = totals[:, None] - left
            return left, right, purity(left) + purity(right)

        best = np.array([every_cut(j)[2].max(initial=0) for j in range(len(cuts))])
        good_enough = best.max() - TIE * totals.sum()
        if purity(totals) >= good_enough:
            return no_cut(totals.tolist()), np.ones(len(y), bool)

        j = int(np.argmax(best >= good_enough))  # argmax finds the first True
        left, right, purities = every_cut(j)
        i = np.argmax(purities >= good_enough)
        below, above = values[j, cuts[j][i] :][:2].tolist()
        split = Split(j, below, above, left[:, i].tolist(), right[:, i].tolist())
        return split, columns[j] <= below

    return search


def stump_at(split: Split) -> Stump:
    """The stump that cuts midway, and names the heaviest class on each side."""
    total = sum(split.left) + sum(split.right)

    def heaviest(side: Sequence[int]) -> int:
        good_enough = max(side) - TIE * total
        return next(k for k, weight in enumerate(side) if weight >= good_enough)

    left = heaviest(split.left)
    right = heaviest(split.right) if any(split.right) else left
    error = (total - split.left[left] - split.right[right]) / total
    return Stump(split.feature, midpoint(split.below, split.above), left, right, error)


def midpoint(below: float, above: float) -> float:
    middle = below / 2 + above / 2  # below + above could overflow
    # Neighbouring floats have nothing between them, and `above` must go right.
    return middle if middle < above else below


def running_votes(
    X: Matrix, stumps: Sequence[Stump], n_classes: int
) -> Iterator[Matrix]:
    """Each row's votes for each class, after each stump: one array, kept up to date."""
    votes = np.zeros((len(X), n_classes), order="F")
    for stump in stumps:
        goes_left = stump.goes_left(X)
        votes[:, stump.left] += stump.vote * goes_left
        votes[:, stump.right] += stump.vote * ~goes_left
        yield votes


def numpy_votes(X: Matrix, stumps: Sequence[Stump], n_classes: int) -> Matrix:
    *_, votes = running_votes(X, stumps, n_classes)
    return votes
