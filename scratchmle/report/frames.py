"""Results as a data frame."""

from typing import Any

from ..base.options import check_choice


def named_rows(
    names: Any, columns: dict[str, Any], library: Any, label: str = "name"
) -> Any:
    """In pandas the names are the index; in polars, the column `label`."""
    import narwhals as nw

    check_choice("library", library, ("pandas", "polars"))
    frame = nw.from_dict({label: names, **columns}, backend=library)
    return nw.maybe_set_index(frame, label).to_native()
