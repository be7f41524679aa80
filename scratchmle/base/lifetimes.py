"""Checks on what is known of each lifetime: its `event`, `upper` and `entry`."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .arrays import as_column, as_numbers, require
from .support import Support
from .types import Vector

COLUMNS = ("event", "upper", "entry")


def read_upper(values: Any, n_rows: int) -> Vector:
    """It is the one vector that may be infinite."""
    numbers = as_numbers(as_column(values, "upper", n_rows), "upper")
    upper = np.require(numbers, float, ["C", "A"])
    cure = "Where a lifetime had not ended when it was last seen, give numpy.inf."
    require(~np.isnan(upper), upper, "upper", "a number", cure)
    return upper


def checked_response(
    y: Vector, name: str, support: Support, columns: Mapping[str, Vector]
) -> Vector:
    """y, once it is known to lie in the support, and between any entry and upper."""
    upper, entry, event = map(columns.get, ("upper", "entry", "event"))
    if upper is None:
        require(support.holds(y), y, name, support.words)
    else:
        cure = f"The lifetime lay in ({name}, upper]. If it is exact, make them equal."
        require(upper >= y, upper, "upper", f"at least {name}", cure)
        rule = f"{support.words}; or 0, with a larger upper"
        require(support.holds(y) | ((y == 0) & (upper > 0)), y, name, rule)
    if upper is not None and event is not None:
        rule = "1 where upper is finite and 0 where it is not"
        cure = "Give upper alone, with numpy.inf for a row that is right-censored."
        require(event == np.isfinite(upper), event, "event", rule, cure)
    if entry is None:
        return y

    require(entry >= 0, entry, "entry", "0 or more")
    if upper is not None:  # ended by upper, but not by entry
        y = np.where((y == 0) & (entry < upper), entry, y)
    cure = f"Count entry and {name} from the same origin, such as birth or diagnosis."
    require(entry <= y, entry, "entry", f"at most {name}", cure)
    return y


def one_sided(lower: Vector, upper: Vector) -> str | None:
    """If no row has an upper end, or none a lower one: that, in words."""
    if upper.min() == np.inf:
        return (
            "every row is censored, so a longer life is always likelier. Check that "
            "event is 1, or upper is finite, where a lifetime ended"
        )
    if lower.max() == 0:
        return (
            "no row is known to have lasted for any time, so a shorter life is always "
            "likelier. Add the rows that were seen before they ended"
        )
    return None
