"""What the three searches for a stump agree on: whole weights, and ties.

Equally good stumps are common, and a sum of floats depends on the order of its terms,
so rounding would pick the winner. The searches add whole numbers instead. Those sums
are exact, whatever the backend, the number of threads or the order of the rows.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from ..base.types import Vector

# Shares of the total weight that differ by less than this are equal. It covers what
# rounding is left, in the weights themselves and in the last few operations.
TIE = 1e-12


class Split(NamedTuple):
    """A cut between two neighbouring values of a feature. Both are ∞ for no cut."""

    feature: int
    below: float
    above: float
    left: Sequence[int]  # each class's weight in the rows with x ≤ below
    right: Sequence[int]  # and in the rest


# From the rows' whole weights to the best split, and whether each row goes left. Of
# the splits that tie for best, the first wins: no cut at all, then by column, then from
# the lowest threshold up.
Search: TypeAlias = Callable[[Vector], tuple[Split, Vector]]


def no_cut(totals: Sequence[int]) -> Split:
    return Split(0, math.inf, math.inf, totals, [0] * len(totals))


def whole_weights(weights: Vector) -> Vector:
    """The weights in a unit so small that they total 2⁶¹ to 2⁶², as int64."""
    _, exponent = math.frexp(weights.sum())
    whole = (weights * 2.0 ** (62 - exponent)).astype(np.int64)
    whole |= 1  # rounding to an odd number is unbiased, and leaves no row weightless
    return whole
