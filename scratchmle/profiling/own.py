"""Your own functions: read them, call them, and see what their answers hold."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np

from ..base.errors import InputError
from ..base.types import Matrix, Vector
from .agreement import DisagreementError, parts_of
from .work import Work

Function: TypeAlias = Callable[..., Any]
Functions: TypeAlias = Function | Iterable[Function] | Mapping[str, Function]


def read_functions(functions: Any) -> dict[str, Function]:
    """Each function, under the name that its rung will have."""
    if isinstance(functions, Mapping):
        pairs = [(str(name), function) for name, function in functions.items()]
    else:
        is_several = isinstance(functions, Iterable) and not isinstance(functions, str)
        listed = list(functions) if is_several else [functions]
        pairs = [(getattr(f, "__name__", "yours"), f) for f in listed]
    if not pairs or not all(callable(function) for _, function in pairs):
        raise InputError(
            "functions must be a function, a list of them, or a dict from names to "
            f"them, not {functions!r}."
        )
    if len(dict(pairs)) < len(pairs):
        raise InputError(
            "Two of the functions have the same name. Name them yourself, as in "
            "functions={'loop': first, 'vectorised': second}."
        )
    return dict(pairs)


def own_call(function: Function, work: Work, X: Matrix, y: Vector) -> Callable[[], Any]:
    """It gets copies, so that nothing it does can reach the other rungs' data."""
    arguments = _copies(work.arguments(X, y))
    return lambda: function(*arguments)


def first_answer(
    name: str, function: Function, work: Work, X: Matrix, y: Vector
) -> list[Vector]:
    """The parts of its answer, once we know that it can be called again and again."""
    if not work.signature:
        raise InputError(
            f"This model's ladder times {work.title}, which no function can stand in "
            "for. Choose a regression, or 'adaboost'."
        )
    given = work.arguments(X, y)
    _check_signature(name, function, work, given)
    arguments = _copies(given)
    answer = function(*arguments)
    if not all(map(np.array_equal, arguments, given)):
        raise DisagreementError(
            f"{name!r} changed one of its arguments {work.signature}, so a second call "
            "would give another answer. Write a = a * b, not a *= b."
        )
    try:
        parts = parts_of(answer)
    except (TypeError, ValueError):
        parts = []
    if not parts:
        raise InputError(
            f"{name!r} must return numbers (the {', '.join(work.parts)}), not "
            f"{answer!r:.60}."
        )
    return parts


def _check_signature(name: str, function: Function, work: Work, given: tuple) -> None:
    try:
        signature = inspect.signature(function)
    except (TypeError, ValueError):  # a compiled function may not tell
        return
    try:
        signature.bind(*given)
    except TypeError:
        raise InputError(
            f"For this model a function is called with {work.signature}, but {name!r} "
            f"takes ({', '.join(signature.parameters)}). Wrap it in a lambda."
        ) from None


def _copies(arguments: tuple) -> list:
    return [a.copy() if isinstance(a, np.ndarray) else a for a in arguments]
