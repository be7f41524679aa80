"""From whatever holds the user's numbers to a NumPy array, or to a clear error."""

import datetime
import sys
from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from .errors import InputError, InputTypeError, listing, warn
from .types import Matrix, Vector

TEXT_CURE = (
    "Turn categories into 0/1, as with x == 'yes' or pandas.get_dummies(X, "
    "drop_first=True); or numbers held as text into numbers, as with .astype(float)."
)
DATE_CURE = (
    "Turn them into numbers in a unit of your choice, as with "
    "(dates - dates.min()) / numpy.timedelta64(1, 'D')."
)


class OrderedLabels(np.ndarray):
    """Labels whose classes have a declared `order`, which any selection of them keeps."""

    order: list[Any]

    @classmethod
    def of(cls, labels: Any, order: Vector) -> "OrderedLabels":
        ordered = as_column(labels, "y").view(cls)
        ordered.order = order.tolist()
        return ordered

    def __array_finalize__(self, source: Any) -> None:
        self.order = getattr(source, "order", [])


def as_array(values: Any, name: str) -> Vector:
    """`values` as an array of any type, in which a missing value is NaN or None."""
    if type(values) in (np.ndarray, OrderedLabels):
        return values
    if values is None:
        raise InputError(
            f"This call requires {name} to be passed, but the target {name} is None."
        )
    if hasattr(values, "tocsr"):
        raise InputError(f"{name} is sparse. Make it dense with {name}.toarray().")
    if np.ma.is_masked(values):
        filled = values.data.astype(float if values.dtype.kind in "biuf" else object)
        filled[values.mask] = np.nan
        return filled
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise InputError(f"The rows of {name} differ in length.") from error
    if array.dtype.kind == "U" and isinstance(values, list | tuple):
        objects = np.asarray(values, dtype=object)  # NumPy turns a NaN into "nan"
        if not all(isinstance(item, str) for item in objects.flat):
            return objects
    return array


def is_missing(item: Any) -> bool:
    """Whether one object is None, NaN, NaT or pandas' NA."""
    same = item == item
    return item is None or not (same is True or same is np.True_)


def as_numbers(array: Vector, name: str) -> Vector:
    """`array` in a type that the kernels read. It is copied only if it is not."""
    array, kind = np.asarray(array), array.dtype.kind
    if kind in "biu" or array.dtype in (np.float64, np.float32):
        if array.dtype.isnative and array.flags.aligned:
            return array
    elif kind == "c":
        raise InputError(f"Complex data not supported: {name} must be real.")
    elif kind in "mM":
        raise InputError(f"{name} holds dates or durations. {DATE_CURE}")
    elif kind == "V":
        raise InputError(f"{name} is a record array. Pass pandas.DataFrame({name}).")
    elif kind != "f":
        return _objects_as_numbers(array, name)
    return array.astype(float)


def _objects_as_numbers(array: Vector, name: str) -> Vector:
    if array.ndim == 2:
        numbers = np.empty(array.shape)
        for j, column in enumerate(array.T):
            numbers[:, j] = _objects_as_numbers(column, f"Column {j} of {name}")
        return numbers
    items = array.ravel().tolist()
    types = set(map(type, items))
    for kinds, what, cure in (
        ((str, bytes), "text", TEXT_CURE),
        ((datetime.date, datetime.timedelta, np.datetime64), "dates", DATE_CURE),
    ):
        if any(issubclass(found, kinds) for found in types):
            rows = [i for i, item in enumerate(items) if isinstance(item, kinds)]
            raise InputError(
                f"{name} holds {what}, such as {items[rows[0]]!r}, in {in_rows(rows)}. "
                f"{cure}"
            )
    try:
        floats = [np.nan if is_missing(item) else float(item) for item in items]
    except (TypeError, OverflowError) as error:
        raise InputTypeError(f"{name} must hold numbers: {error}.") from error
    return np.array(floats).reshape(array.shape)


def as_column(values: Any, name: str, n_rows: int | None = None) -> Vector:
    """`values` as a one-dimensional array of any type, one value a row."""
    array = as_array(values, name)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
        if name == "y" and (sklearn := sys.modules.get("sklearn.exceptions")):
            warn(  # scikit-learn's protocol asks for these very words
                "A column-vector y was passed when a 1d array was expected.",
                sklearn.DataConversionWarning,
            )
    if array.ndim != 1:
        raise InputError(
            f"{name} must hold one value for each row, but has shape {array.shape}. "
            "Pass a single column."
        )
    if n_rows is not None and len(array) != n_rows:
        raise InputError(
            f"{name} has {len(array):,} values for {n_rows:,} rows of data. "
            "Select the same rows from each."
        )
    return array


def as_vector(values: Any, name: str, n_rows: int | None = None) -> Vector:
    """`values` as a contiguous vector of finite float64."""
    numbers = as_numbers(as_column(values, name, n_rows), name)
    vector = np.require(numbers, float, ["C", "A"])
    check_finite(vector, name)
    return vector


def check_finite(vector: Vector, name: str) -> None:
    if np.isfinite(vector).all():
        return
    missing = np.isnan(vector)
    what = "NaN (missing or masked values)" if missing.any() else "infinity"
    rows = np.flatnonzero(missing if missing.any() else np.isinf(vector))
    raise InputError(
        f"{name} contains {what} in {in_rows(rows)}. "
        "Drop those rows, or fill in the values."
    )


def require(
    valid: Vector, values: Vector, name: str, rule: str, cure: str = ""
) -> None:
    """Refuse `values` unless `valid` holds in every row: "{name} must be {rule}"."""
    if not valid.all():
        rows = np.flatnonzero(~valid)
        raise InputError(
            f"{name} must be {rule}, but is {listing(values[rows], 3)} in "
            f"{in_rows(rows)}. {cure or 'Correct or drop those rows.'}"
        )


def in_rows(rows: Any) -> str:
    return f"row{'s' if len(rows) > 1 else ''} {listing(rows)} (counting from 0)"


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

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Matrix:
        return np.array(self.values, dtype, copy=copy)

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
