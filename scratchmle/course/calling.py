"""Call a learner's code, and note all that it does."""

import copy
import io
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

MOST_PRINTED = 4000  # characters


class Call(NamedTuple):
    inputs: tuple  # as they were before the call
    answer: Any
    error: BaseException | None
    changed: list[int]  # the places of the inputs that it changed
    printed: str
    used_empty: bool = False  # whether it called np.empty


class Printed(io.StringIO):
    """It keeps only the beginning, since an endless loop may print without end."""

    def write(self, text: str) -> int:
        super().write(text[: max(MOST_PRINTED - self.tell(), 0)])
        return len(text)


def call(function: Callable[..., Any], inputs: tuple = ()) -> Call:
    """Call it on copies of the inputs. Only values count, so NumPy does not warn."""
    copies = [copy.copy(x) if isinstance(x, np.ndarray | list) else x for x in inputs]
    answer, error, printed = None, None, Printed()
    with (
        redirect_stdout(printed),
        redirect_stderr(Printed()),
        np.errstate(all="ignore"),
    ):
        try:
            answer = snapshot(function(*copies))
        except (Exception, SystemExit) as raised:
            error = raised
    changed = [i for i, x in enumerate(inputs) if has_changed(x, copies[i])]
    return Call(inputs, answer, error, changed, printed.getvalue())


class DirtyNumPy:
    """NumPy, but for `empty`, which gives NaN. The real one often happens to give zeros,
    which would hide a sum that was never zeroed."""

    used_empty = False

    def __getattr__(self, name: str) -> Any:
        found = getattr(np, name)
        return partial(self.dirty, found) if name in ("empty", "empty_like") else found

    def dirty(self, make: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        array = make(*arguments, **options)
        if array.dtype.kind == "f":
            array.fill(np.nan)
            self.used_empty = True
        return array


def call_with_dirty_memory(
    module: ModuleType, function: Callable[..., Any], inputs: tuple
) -> Call:
    """During the call, this one module's `np` is a DirtyNumPy."""
    names, dirty = vars(module), DirtyNumPy()
    if names.get("np") is not np:
        return call(function, inputs)
    names["np"] = dirty
    try:
        return call(function, inputs)._replace(used_empty=dirty.used_empty)
    finally:
        names["np"] = np


def snapshot(answer: Any) -> Any:
    """A copy of its arrays, which a later call may write over."""
    if isinstance(answer, list):
        return list(map(snapshot, answer))
    if isinstance(answer, tuple):
        return tuple(map(snapshot, answer))
    if type(answer).__name__ == "_memoryviewslice" or isinstance(answer, np.ndarray):
        return np.array(answer)
    return answer


def has_changed(before: Any, after: Any) -> bool:
    if isinstance(before, np.ndarray):
        return not np.array_equal(before, after)
    return isinstance(before, list) and before != after
