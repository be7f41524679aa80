"""A learner's own variables, to show when the checker cannot name the slip."""

import sys
import traceback
from collections.abc import Callable, Collection, Mapping
from numbers import Real
from pathlib import Path
from types import FrameType
from typing import Any

import numpy as np

from .findings import as_text

MOST_VARIABLES = 10


def at_return(run: Callable[[], Any], path: Path, function: str) -> dict[str, Any]:
    """The variables of that file's function as it returned, during `run()`."""
    found: dict[str, Any] = {}

    def watch(frame: FrameType, event: str, _: Any) -> None:
        code = frame.f_code
        if (event, code.co_name, code.co_filename) == ("return", function, str(path)):
            found.update(frame.f_locals)

    earlier = sys.getprofile()
    sys.setprofile(watch)
    try:
        run()
    finally:
        sys.setprofile(earlier)
    return found


def at_error(error: BaseException, path: Path, function: str | None) -> dict[str, Any]:
    """The variables of that file's function as the error passed through it."""
    for frame, _ in traceback.walk_tb(error.__traceback__):
        if (frame.f_code.co_name, frame.f_code.co_filename) == (function, str(path)):
            return dict(frame.f_locals)
    return {}


def listed(variables: Mapping[str, Any], but: Collection[str]) -> list[str]:
    """A line for each number, list and array."""
    lines = []
    for name, value in variables.items():
        if name not in but and isinstance(value, Real | list | tuple | np.ndarray):
            shape = f"   # shape {value.shape}" if isinstance(value, np.ndarray) else ""
            lines.append(f"{name} = {as_text(value, 6):.150}{shape}")
    return lines[:MOST_VARIABLES]
