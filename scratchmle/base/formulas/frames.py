"""The columns and rows that a formula uses, from any kind of frame.

They become a pandas table, whose index is each row's position in the user's frame.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd

from ..arrays import as_column, as_numbers, check_not_empty, in_rows
from ..data import check_same_index
from ..errors import InputError, listing
from ..types import Vector
from .column_types import plain


def column_names(frame: Any) -> list[str]:
    return [str(key) for key in _keys(_opened(frame))]


def check_present(names: Iterable[str], present: list[str]) -> None:
    if absent := [name for name in names if name not in present]:
        raise InputError(
            f"The frame has no column {listing(absent)}. It has {listing(present, 12)}."
        )


def read_columns(frame: Any, names: list[str]) -> pd.DataFrame:
    frame, present = _opened(frame), column_names(frame)
    names = list(dict.fromkeys(names))
    check_present(names, present)
    if repeated := [name for name in names if present.count(name) > 1]:
        raise InputError(
            f"The frame has more than one column named {listing(repeated)}. Rename them."
        )
    keys = dict(zip(present, _keys(frame), strict=True))
    columns = {name: frame[keys[name]] for name in names}
    if isinstance(frame, Mapping):
        check_same_index(**columns)
        first = (names or present)[:1]
        n_rows = len(_as_series(frame[keys[first[0]]], first[0])) if first else 0
    else:
        n_rows = len(frame)
    check_not_empty((n_rows, 1), "The frame")
    return pd.DataFrame(
        {name: _as_series(values, name, n_rows) for name, values in columns.items()},
        pd.RangeIndex(n_rows),
    )


def columns_among(frame: Any, more: dict[str, Any]) -> list[str]:
    """The frame's columns that `more` holds: by name, as "w", or whole, as frame["w"]."""
    names = [values for values in more.values() if isinstance(values, str)]
    for key, values in more.items():
        name = getattr(values, "name", None)
        if name in column_names(frame):
            column = read_columns(frame, [name])[name]
            if column.equals(_as_series(values, key)):
                names.append(name)
    return names


def every_row(frame: Any, names: list[str]) -> pd.DataFrame:
    table = read_columns(frame, names)
    _check_complete(table.isna(), "Drop those rows")
    return table


def select_rows(
    frame: Any, names: list[str], more: dict[str, Any], missing: str, others: list[str]
) -> tuple[pd.DataFrame, dict[str, Vector], int, Vector]:
    """The table, the vectors, the number of incomplete rows, and the mask of rows used.

    With missing="drop", a gap in any of `others` that the frame has drops a row too.
    """
    named = {k: v for k, v in more.items() if isinstance(v, str)}
    present = column_names(frame)
    others = [name for name in others if name in present and missing == "drop"]
    table = read_columns(frame, [*names, *named.values(), *others])
    check_same_index(frame=frame, **more)
    vectors, gaps = {}, table.isna()
    for key, values in more.items():
        if key in named:
            vectors[key] = table[values]
        else:
            whole = np.full(len(table), values) if np.isscalar(values) else values
            vectors[key] = _as_series(whole, key, len(table))
            gaps[key] = vectors[key].isna() | gaps.get(key, False)

    counted = _has_weight(vectors.get("sample_weight"), len(table))
    if missing == "raise":
        _check_complete(gaps.loc[counted], "Pass missing='drop' to leave them out")
    kept = counted & ~gaps.to_numpy(bool).any(axis=1)
    check_not_empty((int(kept.sum()), 1), "The frame, without its incomplete rows,")
    return (
        table.loc[kept, list(dict.fromkeys(names))],
        {key: np.array(plain(vector[kept])) for key, vector in vectors.items()},
        int(counted.sum() - kept.sum()),
        kept,
    )


def with_columns(table: pd.DataFrame, changes: Mapping[str, Any]) -> pd.DataFrame:
    """The table with some columns set to a single value, or to a value for each row."""
    check_present(changes, list(table.columns))
    changed = table.copy()
    for name, values in changes.items():
        if np.ndim(values) == 0:
            values = pd.Series([values]).repeat(len(table))
        changed[name] = _as_series(values, name, len(table)).set_axis(table.index)
    return changed


def _has_weight(weights: pd.Series | None, n_rows: int) -> Vector:
    if weights is None:
        return np.ones(n_rows, bool)
    counted = as_numbers(np.asarray(weights), "sample_weight") != 0
    if not counted.any():
        raise InputError("sample_weight is zero in every row, so no data is left.")
    return counted


def _check_complete(gaps: pd.DataFrame, cure: str) -> None:
    if gaps.to_numpy(bool).any():
        raise InputError(
            f"{listing(list(gaps.columns[gaps.any()]))} has NaN (missing values) in "
            f"{in_rows(gaps.index[gaps.any(axis=1)])}. {cure}, or fill in the values."
        )


def _opened(frame: Any) -> Any:
    # narwhals would refuse a pandas frame for a repeated name that we never use.
    if isinstance(frame, pd.DataFrame | Mapping):
        return frame
    try:
        return nw.from_native(frame, eager_only=True)
    except nw.exceptions.DuplicateError as error:
        raise InputError(f"The frame repeats a name. Rename it. {error}") from error
    except TypeError as error:
        raise InputError(
            f"A formula needs a data frame in memory, not a {type(frame).__name__}. "
            "Collect or convert it first."
        ) from error


def _keys(frame: Any) -> list[Any]:
    return list(frame if isinstance(frame, Mapping) else frame.columns)


def _as_series(values: Any, name: str, n_rows: int | None = None) -> pd.Series:
    """Any column as a pandas one, with the declared order of its categories."""
    if isinstance(values, pd.Series | pd.Index | pd.api.extensions.ExtensionArray):
        values = pd.Series(values).reset_index(drop=True)
    if not isinstance(values, pd.Series) or isinstance(values.dtype, pd.ArrowDtype):
        values = nw.from_native(values, series_only=True, pass_through=True)
    if isinstance(values, nw.Series):
        values = _from_narwhals(values, name)
    elif not isinstance(values, pd.Series):
        values = pd.Series(as_column(values, name))
    as_column(np.empty(len(values)), name, n_rows)  # checks the length
    return values


def _from_narwhals(column: Any, name: str) -> pd.Series:
    if column.dtype == nw.Enum:
        return pd.Series(
            pd.Categorical(column.to_list(), column.dtype.categories, ordered=True)
        )
    # Arrow's dictionary lists its levels in order. polars' Categorical declares none.
    if column.dtype == nw.Categorical and not column.implementation.is_polars():
        return column.to_arrow().to_pandas()
    if column.null_count():  # NumPy would make floats of whole numbers
        return pd.Series(column.to_list(), dtype=object)
    return pd.Series(as_column(column.to_numpy(), name))
