"""Each column's type, learned from the first frame. Later frames are held to it."""

import datetime
from numbers import Number
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..arrays import DATE_CURE, as_numbers, in_rows
from ..errors import InputError, listing

DATES = (datetime.date, datetime.time, datetime.timedelta, np.datetime64, pd.Period)


class ColumnType(NamedTuple):
    kind: str  # see `kind_of`
    dtype: Any


def plain(column: pd.Series) -> pd.Series:
    """A complete column as int64, float64, bool, categories or Python objects."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column
    if not isinstance(column.dtype, np.dtype) or column.dtype == object:
        column = column.astype(object).infer_objects()
    if column.dtype.kind in "iu" and column.max() < 2**63:
        return column.astype("int64")
    if column.dtype.kind == "b":
        return column
    if column.dtype.kind not in "ufc":
        column = column.astype(object)
        if not all(issubclass(found, Number) for found in _types_in(column)):
            return column
    numbers = as_numbers(column.to_numpy(), f"Column {column.name!r}")  # Decimals too
    return pd.Series(numbers, column.index, float, column.name)


def kind_of(column: pd.Series) -> str:
    """What a plain column holds, in the words of a message."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return "categories"
    if column.dtype.kind == "b":
        return "True and False"
    if column.dtype.kind in "if":
        return "numbers"
    types = _types_in(column)
    if any(issubclass(found, DATES) for found in types):
        return "dates"
    if any(issubclass(found, Number) for found in types):
        return "numbers and text"
    return "text"


def learn_types(table: pd.DataFrame, only_in_c: set[str]) -> dict[str, ColumnType]:
    """In `only_in_c` are the columns of which C(...) makes labels, whatever they hold."""
    types = {}
    for name in table:
        column = plain(table[name])
        kind = kind_of(column)
        if name in only_in_c and kind in ("dates", "numbers and text", "text"):
            kind = "labels"
        elif kind == "categories":
            column = column.cat.remove_unused_categories()
        else:
            _check_usable(column, kind)
        types[name] = ColumnType(kind, column.dtype)
    return types


def held_to(types: dict[str, ColumnType], table: pd.DataFrame) -> pd.DataFrame:
    columns = {name: _held_to(types[name], table[name]) for name in table}
    return pd.DataFrame(columns, table.index)


def with_levels(column: pd.Series, levels: list[Any], name: str) -> pd.Categorical:
    """The column as categories of the fit. An unseen one must not pass for the base."""
    codes, found = pd.factorize(column)
    if (codes < 0).any():
        raise InputError(
            f"{name!r} gives NaN (missing values) in {in_rows(column.index[codes < 0])}. "
            "Give every row a category, or drop those rows."
        )
    place = {level: code for code, level in enumerate(levels)}
    codes = np.array([place.get(label, -1) for label in found.tolist()])[codes]
    if (codes < 0).any():
        raise InputError(
            f"{name!r} has a category that the fit never saw, "
            f"{listing(column[codes < 0].drop_duplicates().tolist())}, in "
            f"{in_rows(column.index[codes < 0])}. Its levels are {listing(levels, 12)}. "
            "Drop or recode those rows."
        )
    return pd.Categorical.from_codes(codes, levels)


def _held_to(fitted: ColumnType, column: pd.Series) -> pd.Series:
    if fitted.kind == "categories":
        codes = with_levels(column, fitted.dtype.categories.tolist(), column.name).codes
        return pd.Series(
            pd.Categorical.from_codes(codes, dtype=fitted.dtype), column.index
        )
    if isinstance(column.dtype, pd.CategoricalDtype):
        column = column.astype(object)
    column = plain(column)
    kind = kind_of(column)
    if fitted.kind == "labels" or kind == fitted.kind == "text":
        return column
    if {kind, fitted.kind} <= {"numbers", "True and False"}:
        with np.errstate(invalid="ignore"):
            converted = column.to_numpy().astype(fitted.dtype)
        if (converted == column.to_numpy()).all():
            return pd.Series(converted, column.index)
        if fitted.kind == "numbers":  # whole in the fit, but not here
            return column
    raise InputError(
        f"Column {column.name!r} held {fitted.kind} in the fit, but now holds {kind}, "
        f"such as {listing(column.drop_duplicates().tolist(), 3)}. Convert it to what "
        "the fit had."
    )


def _check_usable(column: pd.Series, kind: str) -> None:
    name = column.name
    if kind == "dates":
        raise InputError(f"Column {name!r} holds dates or durations. {DATE_CURE}")
    if kind == "numbers and text":
        text = column[[not isinstance(item, Number) for item in column]]
        raise InputError(
            f"Column {name!r} holds numbers, but also text, such as {text.iloc[0]!r}, in "
            f"{in_rows(text.index)}. Correct those rows or, for categories, write "
            f"C({name})."
        )


def _types_in(column: pd.Series) -> set[type]:
    return set(map(type, column.to_numpy()))
