"""Boosted stumps, summed up for people to read."""

import math
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from ..base.types import Vector
from .class_tables import with_positive_class
from .tables import Table, number

Stump: TypeAlias = Any  # as in models/stumps.py


def vote_shares(stumps: Sequence[Stump], n_features: int) -> Vector:
    """Each column's share of the votes of the stumps that make a cut."""
    votes = np.zeros(n_features)
    for stump in stumps:
        if stump.threshold < math.inf:
            votes[stump.feature] += stump.vote
    return votes / (votes.sum() or 1)


def stump_table(
    stumps: Sequence[Stump], names: Sequence[str], classes: Vector, rounds_asked: int
) -> Table:
    def cells(stump: Stump) -> list[str]:
        # Fifteen digits tell timestamps apart, and hide the rounding of a midpoint.
        question = f"{names[stump.feature]} <= {number(stump.threshold, 15)}"
        return [
            question if stump.threshold < math.inf else "(every row)",
            *(str(classes[k]) for k in (stump.left, stump.right)),
            *map(number, (stump.error, stump.vote)),
        ]

    notes = ["Each error is a share of that round's row weights."]
    if stumps[-1].error == 0:
        notes.append("Stopped at a perfect stump, whose infinite vote is capped.")
    elif len(stumps) < rounds_asked:
        notes.append("Stopped early: no further stump beats chance.")
    return Table(
        with_positive_class(
            f"AdaBoost: {len(stumps)} of {rounds_asked} rounds, {len(classes)} classes",
            classes,
        ),
        ["round", "if", "then", "else", "error", "vote"],
        [[str(t), *cells(stump)] for t, stump in enumerate(stumps, start=1)],
        notes,
    )
