"""NumPy's functions of whole arrays, written with the operations that jets can follow."""

from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from .core import Jet
from .elementwise import check_no_tie, select
from .linear import group_totals, mapped, product, running_total, total
from .run import first_jet, value_of


def stacked(x: Any) -> Any:
    """Nested lists that hold a jet, as one jet. Anything else is left as it is."""
    if isinstance(x, list | tuple) and first_jet(x) is not None:
        return np.stack([stacked(item) for item in x])
    return x


def rearranged(function: Callable, x: Any, *args: Any, **options: Any) -> Any:
    for option in (*args, *options.values()):
        if isinstance(option, str) and option.upper() in ("A", "K"):
            x.run.refuse(f"{function.__name__} in the order of the memory")
    return mapped(lambda v: function(v, *args, **options), [x])


def joined(function: Callable, pieces: Any, *axis: Any, **named_axis: Any) -> Any:
    if len(axis) > 1 or set(named_axis) - {"axis"}:
        first_jet(pieces).run.refuse(f"{function.__name__} with out= or dtype=")
    pieces = [stacked(piece) for piece in pieces]
    return mapped(lambda *v: function(v, *axis, **named_axis), pieces)


def of_value(function: Callable, x: Any, *args: Any, **options: Any) -> Any:
    return function(x.value, *args, **options)


def where(condition: Any, x: Any, y: Any) -> Any:
    if isinstance(condition, Jet):
        return np.where(condition != 0, x, y)
    return select(condition, x, y, first_jet([x, y]).run)


def choose_first(conditions: Any, choices: Any, default: Any = 0) -> Any:
    for condition, choice in reversed(list(zip(conditions, choices, strict=True))):
        default = np.where(condition, choice, default)
    return default


def clip(x: Any, a_min: Any = None, a_max: Any = None) -> Any:
    x = x if a_min is None else np.maximum(x, a_min)
    return x if a_max is None else np.minimum(x, a_max)


def mean(x: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    sums = total(x, axis, keepdims=keepdims)
    return sums / (x.size / sums.size)


def fold(ufunc: Callable, x: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    """ufunc.reduce, a pair at a time."""
    if axis is None:
        return reduce(ufunc, x.ravel()).reshape((1,) * x.ndim if keepdims else ())
    result = +reduce(ufunc, np.moveaxis(x, axis, 0))
    return np.expand_dims(result, axis) if keepdims else result


def extreme(find: Callable, x: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    """np.max or np.min: the entry that `find` points to."""
    if axis is None:
        best = x[np.unravel_index(find(x.value), x.shape)]
        check_no_tie(x, best, "max or min")
        return best.reshape((1,) * x.ndim) if keepdims else best
    best = np.take_along_axis(x, find(x.value, axis, keepdims=True), axis)
    check_no_tie(x, best, "max or min")
    return best if keepdims else np.squeeze(best, axis)


def diff(x: Any, n: int = 1, axis: int = -1) -> Any:
    x = np.moveaxis(x, axis, 0)
    for _ in range(n):
        x = x[1:] - x[:-1]
    return np.moveaxis(x, 0, axis)


def dot(a: Any, b: Any) -> Any:
    if np.ndim(b) > 2:
        first_jet([a, b]).run.refuse("dot, in three dimensions")
    return product(a, b) if np.ndim(a) and np.ndim(b) else a * b


def polyval(coefficients: Any, x: Any) -> Any:
    return reduce(lambda value, c: value * x + c, coefficients, np.zeros(np.shape(x)))


def logsumexp(a: Any, axis: Any = None, b: Any = None, keepdims: bool = False) -> Any:
    """log Σ b·eᵃ = m + log Σ b·eᵃ⁻ᵐ for any m. The largest a prevents overflow."""
    a, b = stacked(a), stacked(b)
    m = np.max(value_of(a), axis, keepdims=True)
    m = np.where(np.isfinite(m), m, 0)
    terms = np.exp(a - m) if b is None else np.exp(a - m) * b
    if terms.ndim != m.ndim:
        terms.run.refuse("logsumexp, where b has more axes than a")
    logs = np.log(total(terms, axis, keepdims=keepdims))
    return logs + (m if keepdims else np.squeeze(m, axis))


def log_softmax(x: Any, axis: Any = None) -> Any:
    return stacked(x) - logsumexp(x, axis, keepdims=True)


def softmax(x: Any, axis: Any = None) -> Any:
    return np.exp(log_softmax(x, axis))


REARRANGEMENTS: list[Callable] = [
    *(np.reshape, np.ravel, np.transpose, np.squeeze, np.expand_dims, np.moveaxis),
    *(np.swapaxes, np.broadcast_to, np.atleast_1d, np.atleast_2d, np.flip, np.roll),
    *(np.repeat, np.tile, np.take, np.take_along_axis, np.diagonal, np.delete),
]
JOINS: list[Callable] = [
    np.stack,
    np.concatenate,
    np.column_stack,
    np.vstack,
    np.hstack,
]
OF_SHAPE: list[Callable] = [
    *(np.shape, np.ndim, np.size, np.zeros_like, np.ones_like, np.empty_like)
]
FUNCTIONS: dict[Callable, Callable] = {
    **{function: partial(rearranged, function) for function in REARRANGEMENTS},
    **{function: partial(joined, function) for function in JOINS},
    **{function: partial(of_value, function) for function in OF_SHAPE},
    **dict.fromkeys([np.max, np.amax], partial(extreme, np.argmax)),
    **dict.fromkeys([np.min, np.amin], partial(extreme, np.argmin)),
    np.append: lambda a, b: np.concatenate([np.ravel(a), np.ravel(stacked(b))]),
    np.bincount: group_totals,
    np.clip: clip,
    np.copy: np.positive,
    np.cumsum: running_total,
    np.diff: diff,
    np.dot: dot,
    np.full_like: lambda x, fill: np.zeros(x.shape) + fill,
    np.mean: mean,
    np.outer: lambda a, b: np.ravel(a)[:, None] * np.ravel(b),
    np.polyval: polyval,
    np.prod: partial(fold, np.multiply),
    np.select: choose_first,
    np.sum: total,
    np.where: where,
}
# ufunc.reduce(x, axis)
REDUCTIONS: dict[Callable, Callable] = {np.add: total, np.logaddexp: logsumexp}
