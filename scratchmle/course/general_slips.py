"""Wrong answers that any function can give, for when no slip of its own explains one."""

import inspect
import re
from itertools import permutations
from pathlib import Path
from typing import Any

import numpy as np

from ..base.types import Vector
from .calling import Call, call
from .comparing import as_numbers, close, items_of, roughly, wrong_parts
from .trials import Slip, Task

SHAPE_SLIPS = (
    "column for vector",
    "not summed",
    "summed too far",
    "transposed",
    "wrong shape",
)
REMEMBERS = Slip(
    "remembers earlier calls",
    "The same input gave one answer at first, and another later. Something outlives the "
    "call: a total or a list made outside the function, or as a default argument. Start "
    "it afresh inside.",
)


def changed_in_place(name: str) -> Slip:
    return Slip(
        "input changed in place",
        f"It changes the caller's `{name}`. `+=`, `*=` and `a[i] = ...` write into an "
        f"array, and `a = {name}` is only a second name for the same one. Make a new "
        f"array, as `a = a + b` does, or begin with `{name}.copy()`.",
    )


def diagnose(
    task: Task, calls: list[Call], wrong: list[Call], path: Path
) -> tuple[Slip, Call]:
    """The most that can be said of the wrong answers, and the call that shows it."""

    def about(shown: Call) -> tuple[Slip, Call]:
        expected = call(task.right, shown.inputs).answer
        return slip_in(task, calls, shown, expected, path), shown

    slip, shown = about(wrong[0])
    if slip.name in SHAPE_SLIPS:
        # With one row or column, or as many of each, different slips look alike.
        telling = (
            each for each in wrong if each.error is None and is_oblong(each.inputs)
        )
        if (larger := next(telling, None)) and about(larger)[0].name in SHAPE_SLIPS:
            return about(larger)
    return slip, shown


def is_oblong(inputs: tuple) -> bool:
    shapes = [x.shape for x in inputs if isinstance(x, np.ndarray)]
    return all(1 not in shape and len(set(shape)) == len(shape) for shape in shapes)


def slip_in(
    task: Task, calls: list[Call], first: Call, expected: Any, path: Path
) -> Slip:
    if first.answer is None:
        if first.printed:
            return Slip(
                "prints for returns", "It prints, but returns None. Use `return`."
            )
        return Slip(
            "no return",
            "It returned None. Does every way through it end in a `return`?",
        )
    items, right = items_of(first.answer, task), items_of(expected, task)
    if items is None or right is None:
        parts = ", ".join(task.parts)
        return Slip(
            "not a tuple",
            f"It should return {len(task.parts)} things, with commas between: {parts}.",
        )
    if any(
        not wrong_parts(order, expected, task) for order in reorderings(items, task)
    ):
        parts = ", ".join(task.parts)
        return Slip(
            "wrong order", f"The right things, in the wrong order. Return {parts}."
        )

    place = next(iter(wrong_parts(first.answer, expected, task)), 0)
    what = f"The item `{task.parts[place]}`" if task.parts else "The answer"
    got, wanted = as_numbers(items[place]), np.asarray(right[place], float)
    if got is None:
        return not_numbers(what, items[place], wanted)
    if got.shape != wanted.shape:
        return wrong_shape(what, got, wanted)
    if np.isnan(got).any() and first.used_empty:
        return Slip(
            "np.empty for np.zeros",
            f"{what} depends on an array that was never zeroed. `np.empty` holds whatever "
            "was in that memory (the checker puts NaN there). A sum needs `np.zeros`.",
        )
    if not np.isfinite(got).all():
        return Slip(
            "not finite",
            f"{what} is not finite. Look for the log or square root of a negative number, "
            "log(0), a division by 0, or the exp of a large number.",
        )
    if task.accepts is not None:  # `expected` is only one of the right answers
        return unknown("The answer")
    if close(got, wanted, 1e-4, 1e-5 * np.abs(wanted).max()):
        return few_digits(what, path)
    return by_pattern(what, *every_number(task, calls, place))


def reorderings(items: list, task: Task) -> list:
    return list(permutations(items))[1:] if task.parts else []


def describe(shape: tuple[int, ...]) -> str:
    return f"an array of shape {shape}" if shape else "one number"


def not_numbers(what: str, item: Any, wanted: Vector) -> Slip:
    kind = f"a {type(item).__name__}"
    if isinstance(item, tuple | list):
        kind += " that holds something else"
    elif inspect.isroutine(item):
        kind = "a function or method. To call it, put brackets after its name"
    return Slip(
        "not numbers", f"{what} should be {describe(wanted.shape)}, but is {kind}."
    )


def wrong_shape(what: str, got: Vector, wanted: Vector) -> Slip:
    fact = f"{what} should be {describe(wanted.shape)}, but is {describe(got.shape)}."
    if wanted.ndim == 1 and got.shape == (len(wanted), 1):
        return Slip(
            "column for vector",
            f"{fact} That matters: an (n,) array minus an (n, 1) one broadcasts to (n, n), "
            "with no error. Leave out the reshape, or end with `.ravel()`.",
        )
    if any(roughly(got.sum(axis=axis), wanted) for axis in range(got.ndim)):
        return Slip("not summed", f"{fact} The terms are right: now add them up.")
    if got.ndim < wanted.ndim and roughly(got, wanted.sum(axis=0)):
        return Slip(
            "summed too far",
            f"{fact} Is there a sum too many, one with no `axis`, or a `return` inside "
            "a loop?",
        )
    if got.ndim == 2 and roughly(got.T, wanted):
        return Slip("transposed", f"{fact} Its transpose, `.T`, is right.")
    return Slip("wrong shape", f"{fact} Print the `.shape` of each array on the way.")


def few_digits(what: str, path: Path) -> Slip:
    if path.suffix == ".pyx" and re.search(
        rb"cdef\b.*\bfloat\b|<float>", path.read_bytes()
    ):
        return Slip(
            "float for double",
            f"{what} is right to only a few digits. In Cython, `float` is C's, which has "
            "7 digits. The type with Python's 16 is `double`.",
        )
    return Slip(
        "few digits",
        f"{what} is close, but right to only a few digits. Look for rounding, float32, a "
        "constant typed out (use `np.pi`), or a small number added for safety.",
    )


def every_number(task: Task, calls: list[Call], place: int) -> tuple[Vector, Vector]:
    """One item of every answer, end to end: the learner's, and the right ones."""
    got, wanted = [], []
    for each in calls:
        items = items_of(each.answer, task)
        right = items_of(call(task.right, each.inputs).answer, task)
        numbers = as_numbers(items[place]) if items else None
        if right and numbers is not None and numbers.shape == np.shape(right[place]):
            got.append(numbers.ravel())
            wanted.append(np.ravel(right[place]))
    return np.concatenate(got), np.concatenate(wanted).astype(float)


def by_pattern(what: str, got: Vector, wanted: Vector) -> Slip:
    """Across many inputs, a wrong sign, factor or constant shows itself."""
    if len(np.unique(wanted)) > 3 and np.isfinite(got).all():
        factor, shift = got @ wanted / (wanted @ wanted), np.mean(got - wanted)
        if roughly(got, -wanted):
            return Slip(
                "wrong sign", f"{what} always has the right size and the wrong sign."
            )
        if roughly(got, np.full(len(got), got[0])):
            message = (
                f"{what} is {round(got[0], 9) + 0:.6g}, whatever the input. Do two terms "
                "cancel, because a bracket is in the wrong place?"
            )
            return Slip("ignores its input", message)
        if roughly(got, factor * wanted):
            message = f"{what} is always {factor:.6g} times what it should be."
            return Slip("constant factor", message)
        if roughly(got, wanted + shift):
            side = "high" if shift > 0 else "low"
            return Slip(
                "constant term",
                f"{what} is always too {side} by {abs(shift):.6g}. "
                "A constant is missing, or is not quite right.",
            )
        if roughly(got, np.trunc(wanted)):
            return Slip(
                "whole numbers",
                f"{what} has lost its fractions. Look for `//`, or for an array of whole "
                "numbers, such as `np.array([0, 0])`, that you then write into.",
            )
    return unknown(what)


def unknown(what: str) -> Slip:
    return Slip(
        "wrong answer",
        f"{what} is wrong, in a way that the checker cannot name. Work this input through "
        "the docstring's formula by hand, and find the first step at which your code "
        "differs. Anything that you `print` is shown here.",
    )
