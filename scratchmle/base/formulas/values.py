"""What a factor gives for each row: numbers or categories."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from formulaic.materializers.types import FactorValues
from formulaic.transforms import C
from formulaic.utils.cast import as_columns

from ..arrays import DATE_CURE, as_numbers
from ..errors import InputError
from ..types import Matrix, Vector
from .column_types import kind_of, plain


@dataclass
class Categories:
    """The arguments of C(...). No dummy is built until the levels have been checked."""

    data: Any
    contrasts: Any = None
    levels: Any = None
    spans_intercept: bool = True

    @property
    def width(self) -> int:
        return len(self.levels)

    def take(self, rows: Vector) -> "Categories":
        return replace(self, data=self.data.iloc[rows])

    def same_as(self, other: Any) -> bool:
        return isinstance(other, Categories) and np.array_equal(
            np.asarray(self.data), np.asarray(other.data)
        )

    def for_formulaic(self) -> Any:
        return C(self.data, self.contrasts, spans_intercept=self.spans_intercept)


@dataclass
class Numbers:
    """One column or, as for a spline, several with labels."""

    data: Matrix  # of any real type, or bool
    labels: list[Any] | None = None
    metadata: Any = None  # formulaic's

    @property
    def width(self) -> int:
        return self.data.shape[1]

    @property
    def spans_intercept(self) -> bool:
        return bool(self.metadata and self.metadata.spans_intercept)

    def take(self, rows: Vector) -> "Numbers":
        return replace(self, data=self.data[rows])

    def same_as(self, other: Any) -> bool:
        if not isinstance(other, Numbers) or other.data.shape != self.data.shape:
            return False
        rounding = 1e-12 * np.abs(self.data.astype(float)).max(axis=1, keepdims=True)
        return np.allclose(self.data, other.data, 0, rounding)

    def for_formulaic(self) -> Any:
        columns = self.data.T.astype(float)  # products of integers could overflow
        if self.labels is None:
            return FactorValues(columns[0], kind="numerical")
        named = dict(zip(self.labels, columns, strict=True))
        return FactorValues(named, self.metadata, kind="numerical")


Values = Numbers | Categories


def as_values(result: Any, name: str, index: pd.Index) -> Values:
    """The result of a factor's code, for the rows in `index`."""
    if isinstance(result, Categories):
        return replace(result, data=_one_for_each_row(result.data, name, index))
    metadata = getattr(result, "__formulaic_metadata__", None)
    columns = as_columns(result)
    if isinstance(columns, dict):
        parts = [_one_for_each_row(part, name, index) for part in columns.values()]
        matrix = np.column_stack([as_numbers(part.to_numpy(), name) for part in parts])
        return Numbers(matrix, list(columns), metadata)
    column = _one_for_each_row(result, name, index)
    kind = kind_of(column)
    if kind == "dates":
        raise InputError(f"{name!r} gives dates or durations. {DATE_CURE}")
    if kind in ("numbers", "True and False"):
        return Numbers(column.to_numpy()[:, None])
    return Categories(column)


def _one_for_each_row(values: Any, name: str, index: pd.Index) -> pd.Series:
    if isinstance(values, FactorValues):
        values = values.__wrapped__
    if np.shape(values) != index.shape:
        raise InputError(
            f"{name!r} must give one value for each of {len(index):,} rows, but has "
            f"shape {np.shape(values)}."
        )
    return plain(pd.Series(values, name=name).set_axis(index))
