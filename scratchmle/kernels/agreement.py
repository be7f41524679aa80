"""A twin may stand in for the NumPy reference only while the two agree.

You are meant to edit the reference. So before each fit both answer one small question,
and if their answers differ, your edit is what runs. The question is skipped while the
reference is just as it was when they last agreed.
"""

from collections.abc import Callable, Iterator
from types import CodeType, FunctionType

import numpy as np

from ..base.errors import SlowBackendWarning, warn
from ..base.types import Vector
from .backend import NUMPY, Backend

TOLERANCE = 1e-9  # twins differ by rounding, which is about 1e-15


def agree(reference: Vector, twin: Vector) -> bool:
    """Whether each number is the same in both, up to rounding."""
    if reference.shape != twin.shape:
        return False
    return bool((np.abs(reference - twin) <= TOLERANCE * np.abs(twin) + 1e-14).all())


@np.errstate(all="ignore")
def gives(reference: Callable[[], Vector], twin_answer: Vector) -> bool:
    try:
        return agree(reference(), twin_answer)
    except Exception:  # an edit may suit only its author's data; the fit will tell
        return False


class Snapshot:
    """Some functions of this package, and all that they name, as they are now."""

    def __init__(self, *functions: object) -> None:
        self.codes: dict[FunctionType, CodeType] = {}
        self.names: list[tuple[dict, str, object]] = []
        self.is_complete = True
        for function in functions:
            self._add(function)
            if not (function is None or isinstance(function, FunctionType)):
                self.is_complete = False

    def _add(self, function: object) -> None:
        function = getattr(function, "__wrapped__", function)
        if type(function) is not FunctionType or function in self.codes:
            return
        package = function.__module__.partition(".")[0]
        if package != "scratchmle":
            if package not in ("numpy", "scipy"):  # yours may lean on anything
                self.is_complete = False
            return
        self.codes[function], space = function.__code__, function.__globals__
        for name in set(_names_in(function.__code__)) & space.keys():
            self.names.append((space, name, space[name]))
            self._add(space[name])

    def still_holds(self) -> bool:
        for space, name, value in self.names:
            if space.get(name) is not value:
                return False
        for function, code in self.codes.items():
            if function.__code__ is not code:  # a notebook's autoreload swaps just this
                return False
        return self.is_complete


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names_in(inner)


_agreed: dict[tuple, tuple[list, Snapshot]] = {}


def ask_unless_unedited(
    question: tuple, reference: list, ask: Callable[[], bool]
) -> bool:
    """Whether the twins agree. `reference` lists the NumPy functions that `ask` runs."""
    if question in _agreed:
        functions, snapshot = _agreed[question]
        if functions == reference and snapshot.still_holds():
            return True
    with np.errstate(all="ignore"):
        if not ask():
            return False
    _agreed[question] = reference, Snapshot(*reference)
    return True


def after_disagreement(backend: Backend, asked: str, what: str) -> Backend:
    """Say that `what` differs from its twin, and return the backend to run."""
    twin = "compiled kernel" if backend.name == "cython" else "plain Python twin"
    fault = f"The NumPy {what} and its {twin} disagree, so one of them was edited."
    if asked == "auto":
        warn(
            f"{fault} NumPy runs, which is slower. Make the same edit in both, or pass "
            "backend='numpy'.",
            SlowBackendWarning,
        )
        return NUMPY
    warn(
        f"{fault} backend={asked!r} runs the {twin}, but some results "
        "always come from NumPy. Make the same edit in both.",
        UserWarning,
    )
    return backend
