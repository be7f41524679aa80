"""Results as a data frame."""

from typing import Any

from ..base.options import check_choice


def named_rows(names: list[str], columns: dict[str, Any], library: Any) -> Any:
    """In pandas the names are the index; in polars, the column `name`."""
    import narwhals as nw

    check_choice("library", library, ("pandas", "polars"))
    frame = nw.from_dict({"name": names, **columns}, backend=library)
    return nw.maybe_set_index(frame, "name").to_native()
