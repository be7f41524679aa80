"""Whether two answers are the same, whatever mix of lists and arrays holds them."""

from typing import Any

import numpy as np

from ..base.types import Vector
from .trials import Task

ROUGHLY = 1e-6  # a mistaken formula may lose more digits than the right one


def as_numbers(value: Any) -> Vector | None:
    """As an array of floats, or None if it is no such thing."""
    try:
        array = np.asarray(value)
    except (TypeError, ValueError):
        return None
    return array.astype(float) if array.dtype.kind in "biuf" else None


def items_of(answer: Any, task: Task) -> list | None:
    """The answer's items, or None if it has not as many as the task asks for."""
    if not task.parts:
        return [answer]
    if isinstance(answer, np.ndarray) and answer.ndim:
        answer = list(answer)
    is_several = isinstance(answer, tuple | list) and len(answer) == len(task.parts)
    return list(answer) if is_several else None


def close(first: Any, second: Any, tolerance: float, floor: float) -> bool:
    a, b = as_numbers(first), as_numbers(second)
    if a is None or b is None or a.shape != b.shape:
        return False
    return np.allclose(a, b, rtol=tolerance, atol=floor, equal_nan=True)


def roughly(first: Any, second: Any) -> bool:
    return close(first, second, ROUGHLY, ROUGHLY / 100)


def wrong_parts(answer: Any, expected: Any, task: Task) -> list[int]:
    """The places of the items that differ. An answer that is no tuple has one item."""
    items, right = items_of(answer, task), items_of(expected, task)
    if items is None or right is None:
        return list(range(len(task.parts)))
    return [
        place
        for place, pair in enumerate(zip(items, right, strict=True))
        if not close(*pair, task.tolerance, task.floor)
    ]
