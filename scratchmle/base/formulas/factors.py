"""One factor of a formula, such as `age`, `np.log(wage)` or `C(sector)`."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..arrays import in_rows
from ..errors import InputError
from ..ranks import ranked_levels
from ..types import Vector
from .column_types import with_levels
from .evaluation import Memory, evaluate
from .expressions import alias, rewritten
from .values import Categories, Numbers, Values, as_values


class Factor:
    def __init__(self, name: str, code: str, present: list[str]) -> None:
        self.name = name
        with translated_errors(name):
            self.code, self.columns = rewritten(code, present)
        self.memory = Memory()
        self.levels: list[Any] | None = None
        self.is_step = False  # it gives categories, or True and False
        self.fingerprint: bytes | None = None  # of the only rows that it is valid for

    @property
    def is_column(self) -> bool:
        return self.code == alias(0)

    @property
    def is_c_of_column(self) -> bool:
        return bool(re.match(rf"C\({alias(0)}[,)]", self.code))

    def learn(self, table: pd.DataFrame) -> None:
        self.memory, self.fingerprint = Memory(), None
        values = self._evaluate(table, self.memory, learn=True)
        self._check_finite(values, table.index)
        self.is_step = isinstance(values, Categories) or values.data.dtype == bool
        if isinstance(values, Categories):
            with translated_errors(self.name):  # lists, say, cannot be levels
                found = (
                    pd.Categorical(values.data).remove_unused_categories().categories
                )
                self.levels = [
                    *(found.tolist() if values.levels is None else values.levels)
                ]
        if self.is_column or self._is_row_by_row(table, values):
            return
        self.memory.summaries.clear()  # np.zeros(len(x)) is right only without them
        if not self._is_row_by_row(table, values):
            self.fingerprint = self._fingerprint(table)

    def values(self, table: pd.DataFrame, what_if: bool = False) -> Values:
        """With `what_if`, splines extrapolate, and NaN and infinity are let through."""
        if self.fingerprint and self.fingerprint != self._fingerprint(table):
            raise InputError(
                f"{self.name!r} depends on the other rows, so it has no meaning outside "
                "the rows of the fit. Use center() or scale(), which remember the fit's "
                "values, or compute it as a column of the frame, and fit that."
            )
        values = self._evaluate(table, self.memory, extrapolate=what_if)
        if self.levels is not None:
            column = (
                values.data if isinstance(values, Categories) else values.data[:, 0]
            )
            data = with_levels(pd.Series(column, table.index), self.levels, self.name)
            coding = values if isinstance(values, Categories) else Categories(data)
            return replace(coding, data=pd.Series(data), levels=self.levels)
        if isinstance(values, Categories):
            raise InputError(
                f"{self.name!r} gave numbers in the fit, but now does not."
            )
        if not what_if:
            self._check_finite(values, table.index)
        return values

    def as_vector(self, table: pd.DataFrame) -> Vector:
        values = self.values(table)
        if isinstance(values, Categories) or values.width != 1:
            raise InputError(f"{self.name!r} must give one number for each row.")
        return values.data[:, 0].astype(float)

    def as_response(self, table: pd.DataFrame) -> Vector:
        if self.is_column:  # labels stay as they are
            return np.array(table[self.columns[0]])
        values = self.values(table)
        if isinstance(values, Categories):
            return np.array(values.data)
        if values.width != 1:
            raise InputError(
                f"The response {self.name!r} makes {values.width} columns. "
                "Name the column itself."
            )
        y = values.data[:, 0]
        return y.astype(int) if y.dtype == bool else y.copy()

    def declared_order(self, table: pd.DataFrame) -> Vector | None:
        """The levels that the rows have, if the data or C(levels=...) gives their order."""
        values = self._evaluate(table, self.memory)
        if isinstance(values, Numbers):
            return None
        if values.levels is None and values.data.dtype != "category":
            return None
        labels = pd.Categorical(self.values(table).data)
        return np.array(labels.remove_unused_categories().categories)

    def ranked_levels(self, table: pd.DataFrame) -> list[Any] | None:
        """Likewise, but with the unused levels, and only if their order is meant."""
        if self.is_column:
            return ranked_levels(table[self.columns[0]])
        values = self._evaluate(table, self.memory)
        if isinstance(values, Numbers):
            return None
        return ranked_levels(values.data) if values.levels is None else [*values.levels]

    def _evaluate(self, table: pd.DataFrame, memory: Memory, **options: bool) -> Values:
        columns = {
            alias(place): table[name].reset_index(drop=True)
            for place, name in enumerate(self.columns)
        }
        with translated_errors(self.name):
            result = evaluate(self.code, columns, memory, **options)
            return as_values(result, self.name, table.index)

    def _is_row_by_row(self, table: pd.DataFrame, values: Values) -> bool:
        """Whether rows keep their values alone and in other company. Ranks do not."""
        shuffled = np.random.default_rng(0).permutation(len(table))
        alone = list(shuffled[:3])
        if isinstance(values, Numbers):
            alone += [values.data[:, 0].argmin(), values.data[:, 0].argmax()]
        table = table[self.columns]
        for rows in [*np.reshape(alone, (-1, 1)), shuffled[::2], shuffled[1::2]]:
            try:
                if len(rows) and not values.take(rows).same_as(
                    self._evaluate(table.iloc[rows], self.memory)
                ):
                    return False
            except InputError:
                return False
        return True

    def _fingerprint(self, table: pd.DataFrame) -> bytes:
        rows = table[self.columns].assign(_position=np.arange(len(table)))
        hashes = pd.util.hash_pandas_object(rows, index=False)
        return hashlib.sha256(hashes.to_numpy().tobytes()).digest()

    def _check_finite(self, values: Values, index: pd.Index) -> None:
        if isinstance(values, Numbers) and not np.isfinite(values.data).all():
            what = "NaN" if np.isnan(values.data).any() else "infinity"
            rows = index[~np.isfinite(values.data).all(axis=1)]
            raise InputError(
                f"{self.name!r} contains {what} in {in_rows(rows)}. Drop those rows, or "
                "change the values or the formula."
            )


@contextmanager
def translated_errors(name: str) -> Iterator[None]:
    """A formula is the user's own code, so whatever it raises is bad input."""
    try:
        yield
    except (InputError, MemoryError, Warning):
        raise
    except Exception as error:
        cure = ""
        if "extend beyond" in str(error):
            cure = " To continue a spline, fit it with extrapolation='extend'."
        elif isinstance(error, NameError):
            cure = " A formula sees the frame's columns and np, but not your own names."
        elif "argument of `**`" in str(error):
            cure = " For the power of a number, write I(x**0.5)."
        raise InputError(
            f"The formula cannot be used, because of {name!r}: {error}{cure}"
        ) from error
