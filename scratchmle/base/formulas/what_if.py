"""A frame's rows as they would be if some of its columns were changed."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ..types import Matrix, Term, Vector
from .formula import Formula


class WhatIf(NamedTuple):
    """Each of the `changes` sets a column to a level, or to a value for each kept row."""

    formula: Formula
    frame: Any
    kept: Vector
    named: Mapping[str, str]  # the columns that are the exposure and the offset

    def numbers(self, names: list[str]) -> Matrix:
        from .frames import read_columns

        return read_columns(self.frame, names).loc[self.kept].to_numpy(float)

    def design(self, changes: Mapping[str, Any], jumps: bool = True) -> Matrix:
        return self.formula.design_with(self.frame, self.kept, changes, jumps)

    def offset_change(self, changes: Mapping[str, Any]) -> Term:
        """How much η moves through offset(...) terms, the offset and log exposure."""
        change = self.formula.offset_with(self.frame, self.kept, changes)
        for role, name in self.named.items():
            if name in changes:
                old, new = self.numbers([name])[:, 0], np.asarray(changes[name], float)
                change = change + (
                    np.log(new / old) if role == "exposure" else new - old
                )
        return change
