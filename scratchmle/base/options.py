"""Checks on the options of a model or a function."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np

from .errors import InputError, listing
from .types import Vector


def check_choice(name: str, value: Any, choices: Collection[str]) -> None:
    if not (isinstance(value, str) and value in choices):
        allowed = ", ".join(map(repr, choices))
        raise InputError(f"{name} must be one of {allowed}, not {value!r}.")


def check_flag(name: str, value: Any) -> None:
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be True or False, not {value!r}.")


def check_count(name: str, value: Any, at_least: int = 1) -> None:
    whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not whole or value < at_least:
        raise InputError(
            f"{name} must be a whole number, {at_least} or more, not {value!r}."
        )


def check_number(
    name: str, value: Any, *, zero: bool = False, below: float = math.inf
) -> None:
    """Require 0 < value < below; with `zero`, 0 is allowed too."""
    real = isinstance(value, Real) and not isinstance(value, bool)
    if not (real and (0 < value < below or (zero and value == 0))):
        low = "0 or more" if zero else "above 0"
        high = "finite" if below == math.inf else f"below {below:g}"
        raise InputError(f"{name} must be a number, {low} and {high}, not {value!r}.")


def read_params(theta: Any, names: list[str], what: str) -> Vector:
    """Parameters that are given in the order of `names`, or by name."""
    if hasattr(theta, "keys") and set(theta.keys()) == set(names):
        theta = [theta[name] for name in names]
    try:
        values = np.array(theta, dtype=float, ndmin=1)
    except (TypeError, ValueError):
        values = np.full(1, np.nan)
    if values.shape != (len(names),) or np.isnan(values).any():
        raise InputError(
            f"{what} must hold {len(names)} numbers, one for each of "
            f"{listing(names, 8)}, not {theta!r}."
        )
    return values
