"""What the checker has to say about an exercise: plain data, which can become JSON."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

PASSED, FAILED, UNWRITTEN, NOT_CHECKED = "passed", "failed", "unwritten", "not checked"
MOST_SHOWN = 60  # numbers of one array


@dataclass
class Finding:
    """The first thing to mend."""

    slip: str  # a short name for the kind of mistake
    message: str
    function: str | None = None
    about: str = ""  # what this edge case is for
    inputs: list[str] = field(default_factory=list)  # lines of Python
    returned: str | None = None
    expected: str | None = None
    error: str | None = None
    lines: list[str] = field(default_factory=list)  # the learner's, innermost last
    variables: list[str] = field(default_factory=list)  # the learner's, at the end
    printed: str = ""


@dataclass
class Outcome:
    """How one exercise went."""

    number: int
    title: str
    file: str
    status: str = NOT_CHECKED
    functions: dict[str, bool] = field(default_factory=dict)  # whether each has passed
    finding: Finding | None = None
    hints: list[str] = field(default_factory=list)
    real_data: str = ""  # what its ending printed
    python_lines: list[str] = field(default_factory=list)  # in a kernel's loops
    annotation: str | None = None  # the page that `cython -a` wrote
    ladder: str = ""


def as_source(value: Any) -> str:
    """An input as Python, with every digit, so that a learner can paste it."""
    if not isinstance(value, np.ndarray):
        return repr(value)
    if value.size <= MOST_SHOWN:
        return f"np.array({value.tolist()})"
    if value.ndim == 1 and (value == value[0]).all():
        return f"np.full({len(value)}, {value[0]})"
    return f"...  # an array of shape {value.shape}"


def as_text(value: Any, digits: int) -> str:
    """An answer, to so many digits."""
    if isinstance(value, np.ndarray | np.generic):
        if value.size > MOST_SHOWN:
            return f"an array of shape {value.shape}"
        value = value.tolist()
    if isinstance(value, float):
        return f"{value + 0.0:.{digits}g}"  # adding 0 turns −0 into 0
    if isinstance(value, tuple | list):
        items = ", ".join(as_text(item, digits) for item in value[:MOST_SHOWN])
        return f"[{items}]" if isinstance(value, list) else f"({items})"
    return f"{value!r:.200}"
