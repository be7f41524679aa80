"""Reading X: an array, a list of rows, or a data frame with named columns."""

from collections import Counter
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from .arrays import DATE_CURE, TEXT_CURE, as_array, as_numbers, check_finite
from .errors import InputError, listing
from .types import Matrix


class Features(NamedTuple):
    """X as a matrix of any real type and layout, with the columns' names, if any.

    It may hold NaN. Looking costs a whole pass, so callers notice that their sums
    are not finite, and only then call `check_finite` for the message.
    """

    values: Matrix
    columns: list[str] | None

    @property
    def names(self) -> list[str]:
        return self.columns or [f"x{j}" for j in range(self.values.shape[1])]

    def check_finite(self) -> None:
        for name, column in zip(self.names, self.values.T, strict=True):
            check_finite(column, f"Column {name!r} of X")


def read_features(X: Any) -> Features:
    if isinstance(X, Features):
        return X
    if hasattr(type(X), "columns"):
        values, columns = _read_frame(X)
    else:
        values, columns = as_numbers(as_array(X, "X"), "X"), None
    if values.ndim != 2 and values.size:
        raise InputError(
            f"X must be a table of rows and columns, but has shape {values.shape}. "
            "Reshape your data: for one feature, numpy.reshape(X, (-1, 1)) or "
            "frame[['name']]; for one row, numpy.reshape(X, (1, -1))."
        )
    check_not_empty(values.shape)
    return Features(values, columns)


def check_not_empty(shape: tuple[int, ...], name: str = "X") -> None:
    if 0 in shape:
        what = "feature(s)" if shape[0] else "rows"
        raise InputError(
            f"{name} is empty: it has 0 {what} (shape={shape}) while a minimum of 1 is "
            "required. Check the filter or selection that made it."
        )


def _read_frame(X: Any) -> tuple[Matrix, list[str]]:
    import narwhals as nw  # slow to import, and arrays do not need it

    try:
        frame = nw.from_native(X, eager_only=True)
    except nw.exceptions.DuplicateError as error:
        repeated = [name for name, count in Counter(X.columns).items() if count > 1]
        raise InputError(
            f"X has more than one column named {listing(repeated)}. Rename them."
        ) from error
    except TypeError as error:
        raise InputError(
            f"X is a {type(X).__name__}, which is not a data frame in memory. "
            "Collect or convert it first."
        ) from error
    columns = [str(name) for name in frame.columns]
    check_not_empty(frame.shape)

    schema = frame.schema
    if set(schema.dtypes()) in ({nw.Float64}, {nw.Float32}):
        return as_numbers(frame.to_numpy(), "X"), columns  # a view, where there is one
    values = np.empty(frame.shape, order="F")
    for j, (name, dtype) in enumerate(schema.items()):
        label = f"Column {columns[j]!r} of X"
        if dtype in (nw.Categorical, nw.Enum):
            raise InputError(f"{label} holds categories, not numbers. {TEXT_CURE}")
        if dtype.is_temporal():
            raise InputError(f"{label} holds dates or durations. {DATE_CURE}")
        column = np.asarray(frame.get_column(name).to_native())
        values[:, j] = as_numbers(column, label)
    return values, columns


def check_same_columns(new: Features, fitted: Any) -> None:
    """Refuse an X whose columns are not those that the model was fitted to."""
    old = fitted._columns
    if old is not None and new.columns is not None and new.columns != old:
        missing = [name for name in old if name not in new.columns]
        unseen = [name for name in new.columns if name not in old]
        faults = [f"lacks {listing(missing)}"] if missing else []
        faults += [f"has {listing(unseen)}, which the fit did not"] if unseen else []
        raise InputError(
            f"X {' and '.join(faults) or 'has the fitted columns in another order'}. "
            "Select them in the order of the fit: X[model.feature_names_in_]."
        )
    if new.values.shape[1] != fitted.n_features_in_:
        raise InputError(
            f"X has {new.values.shape[1]} features, but {type(fitted).__name__} is "
            f"expecting {fitted.n_features_in_} features as input."
        )


def select_columns(X: Features, chosen: Any, option: str) -> list[int]:
    """The positions, in X's order, of columns that are given by name or by position."""
    names, places = X.names, set()
    for column in (
        [] if chosen is None else [chosen] if np.ndim(chosen) == 0 else chosen
    ):
        is_position = isinstance(column, Integral) and not isinstance(column, bool)
        if is_position and -len(names) <= int(column) < len(names):
            places.add(int(column) % len(names))
        elif isinstance(column, str) and column in names:
            places.add(names.index(column))
        else:
            raise InputError(
                f"{option} must list columns of X by name or position, but has "
                f"{column!r}. X has {listing(names, 12)}."
            )
    return sorted(places)
