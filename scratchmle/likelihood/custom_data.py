"""A custom model's data, and how it reaches the user's functions."""

import inspect
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any

import numpy as np

from ..base.arrays import (
    Features,
    as_array,
    as_numbers,
    check_not_empty,
    in_rows,
    read_features,
)
from ..base.data import Data, sample_of
from ..base.errors import InputError, listing
from ..base.types import Vector

EXAMPLE = "as in: def row_loglik(x, rate): return np.log(rate) - rate * x"


def read_array(values: Any, name: str) -> Features:
    """A read-only array, so that the user's function cannot harm it; and any column names.

    It may hold NaN and infinity. Only the likelihood can say whether they are wrong.
    """
    if hasattr(type(values), "columns"):
        array, columns = read_features(values)
    else:
        array, columns = as_numbers(as_array(values, name), name), None
    if not array.ndim:
        raise InputError(
            f"{name} must hold a value for each row, not one number. Put a constant in "
            "the function itself, or in fixed=."
        )
    check_not_empty(array.shape, name)
    # Narrow types would round or wrap around. Integers stay whole, to serve as indices.
    kind = int if array.dtype.kind in "biu" else float
    array = array.astype(kind, order="F" if array.ndim == 2 else "K", copy=False).view()
    array.flags.writeable = False
    return Features(array, columns)


def with_data(
    function: Any, what: str, parameters: Collection[str], data: tuple, named: dict
) -> Callable[..., Any]:
    """(function, parameters) ↦ its result. The data goes to the arguments left over."""
    if not callable(function):
        raise InputError(f"{what} must be a function, {EXAMPLE}")
    signature = inspect.signature(function)
    open_places = [
        name
        for name, argument in signature.parameters.items()
        if name not in parameters
        and name not in named
        and argument.kind == argument.POSITIONAL_OR_KEYWORD
    ]
    if len(data) <= len(open_places):
        data, named = (), {**named, **dict(zip(open_places, data, strict=False))}
    try:
        signature.bind(*data, **named, **dict.fromkeys(parameters))
    except TypeError as error:
        raise InputError(
            f"{what} must take the data, and then {listing(list(parameters), 12)} "
            f"by name ({error}), {EXAMPLE}"
        ) from None
    return lambda function, values: function(*data, **named, **values)


def sample_of_terms(
    arrays: dict[str, Vector], response: str, count: int, weights: Any, groups: Any
) -> Data:
    """One observation for each term of ℓ. Its y only tells one data set from another."""
    n_rows = len(arrays[response])
    for name, given in ("sample_weight", weights), ("groups", groups):
        if count != n_rows and np.ndim(given) and len(given) != count:
            raise InputError(
                f"row_loglik returns {count:,} terms for the {n_rows:,} rows, so {name} "
                f"needs a value for each term, not {len(given):,}."
            )

    sample = sample_of(for_each_term(arrays[response], count), weights, groups)
    if "event" in arrays:  # it is the user's to read, but it tells data sets apart
        sample = replace(
            sample, per_row={"event": for_each_term(arrays["event"], count)}
        )
    return sample


def for_each_term(array: Vector, count: int) -> Vector:
    """One finite number from each row, for each of the `count` terms of ℓ."""
    numbers = np.where(np.isfinite(array), array, 0.0)
    if array.ndim > 1:
        numbers = numbers.reshape(len(array), -1).sum(axis=1)
    # A time series takes its first rows as given.
    return numbers[-count:] if count <= len(array) else np.resize(numbers, count)


def not_finite_error(
    arrays: dict[str, Features], terms: Vector, count: int
) -> InputError:
    """Why these terms, of `count`, are not finite at the start."""
    for name, (array, columns) in arrays.items():
        missing = np.isnan(array).reshape(len(array), -1)
        rows = np.flatnonzero(missing.any(axis=1))
        rows = np.intersect1d(rows, terms) if count == len(array) else rows
        if len(rows):
            column = (
                f"column {columns[missing[rows[0]].argmax()]!r} of " if columns else ""
            )
            return InputError(
                f"At the start, row_loglik is not finite, and {column}{name} contains NaN "
                f"(missing values) in {in_rows(rows)}. Drop those rows, fill in the "
                "values, or pass over them with np.where."
            )
    return InputError(
        f"At the start, row_loglik is not finite in {in_rows(terms)}. Check that "
        "those rows are possible under the model, or choose another start."
    )
