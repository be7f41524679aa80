"""The order that a column declares for its labels, whichever library holds it."""

from typing import Any

from .arrays import OrderedLabels


def ranked_levels(column: Any) -> list[Any] | None:
    """A categorical's levels, used or not. None if it has none, or has only sorted them."""
    if isinstance(column, OrderedLabels):
        return column.order
    if len(getattr(column, "columns", ())) == 1:
        column = column[0 if hasattr(column, "column_names") else column.columns[0]]
    kind: Any = getattr(column, "dtype", getattr(column, "type", None))
    if str(kind).startswith("Enum"):  # polars
        return kind.categories.to_list()
    if str(kind) == "category":  # pandas
        levels, is_ordered = kind.categories.tolist(), kind.ordered
        return (
            levels
            if is_ordered or not kind.categories.is_monotonic_increasing
            else None
        )
    if str(kind).startswith(
        "dictionary"
    ):  # Arrow, where no order means first seen, first
        if hasattr(column, "array"):  # inside pandas
            column = column.array.__arrow_array__()
        if hasattr(column, "combine_chunks"):
            column = column.combine_chunks()
        return column.dictionary.to_pylist() if column.type.ordered else None
    return None
