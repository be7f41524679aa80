"""Reading a table of counts, which stays sparse if it is."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .arrays import Features, as_numbers, check_not_empty, in_rows, read_features
from .errors import InputError
from .windows import windows


def is_sparse(X: Any) -> bool:
    return hasattr(X, "tocsr")


def read_counts(X: Any) -> Features:
    """X as an array or a CSR matrix. Its values are checked as they are used."""
    columns = None
    if hasattr(getattr(X, "sparse", None), "to_coo"):  # pandas' sparse columns
        X, columns = X.sparse.to_coo(), [str(name) for name in X.columns]
    if not is_sparse(X):
        return read_features(X)
    if X.ndim != 2:
        raise InputError(
            f"X must have a row for each document, but has shape {X.shape}. For one "
            "document, pass X.reshape(1, -1)."
        )
    check_not_empty(X.shape)
    X = X.tocsr()
    as_numbers(X.data[:0], "X")  # refuses complex numbers
    return Features(X, columns)


def is_valid(counts: Any) -> bool:
    """Whether every count is finite and not negative."""
    values = counts.data if is_sparse(counts) else counts
    if not values.size or values.dtype.kind in "bu":
        return True
    return values.min() >= 0 and (values.dtype.kind == "i" or values.max() < np.inf)


def strips(X: Any, n_classes: int = 1) -> Iterator[tuple[slice, Any]]:
    """Runs of rows, so that no temporary array is as large as X."""
    per_row = n_classes + (0 if is_sparse(X) else X.shape[1])
    runs = windows((1, X.shape[0]), per_row)
    return ((rows, X[rows] if len(runs) > 1 else X) for _, rows in runs)


def bad_counts_error(X: Features) -> InputError:
    table: Any = X.values
    cells = table.tocoo() if is_sparse(table) else None
    values = X.values if cells is None else cells.data
    bad, what = ~np.isfinite(values), "NaN or infinity"
    cure = "Drop those rows, or fill in the counts."
    if not bad.any():
        bad, what = values < 0, "Negative values in data"
        cure = "Pass counts, uncentred. For measurements, use GaussianClassifier."
    rows, columns = (
        np.nonzero(bad) if cells is None else (cells.row[bad], cells.col[bad])
    )
    return InputError(
        f"{what}: column {X.names[columns[0]]!r} of X is {values[bad][0]} in "
        f"{in_rows(np.unique(rows[columns == columns[0]]))}. {cure}"
    )
