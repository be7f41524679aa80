"""`logpdf` and `cdf` with a parameter for each row, or inside a custom likelihood."""

from typing import Any

import numpy as np

from ..base.arrays import as_array, as_numbers
from ..base.errors import InputError
from ..likelihood.autodiff.core import Jet
from ..likelihood.autodiff.elementwise import follow
from ..likelihood.autodiff.run import first_jet, value_of
from .likelihood import Family
from .points import read_points


def has_arrays(family: Family, x: Any) -> bool:
    """Whether anything carries derivatives, or a parameter differs from row to row."""
    given = [getattr(family, name) for name in family.parameters]
    return first_jet([x, *given]) is not None or any(map(np.ndim, given))


def at_points(family: Family, formula: str, x: Any) -> Any:
    """The family's "loglik" or "cumulative", with x and its parameters broadcast."""
    params = [_read(family, name) for name in family.parameters]
    points, x_shape = read_points(value_of(x), "x")
    points, support = points.reshape(x_shape), family.support
    if support.is_discrete and isinstance(x, Jet):
        x.run.refuse("a count that depends on the parameters")
    if support.is_discrete and formula == "cumulative":
        points = np.floor(points)
    inside = support.holds(points) & np.isfinite(points)
    otherwise = -np.inf if formula == "loglik" else 1.0 * (points >= support.upper)
    x = x if isinstance(x, Jet) else points
    if not inside.all():  # any point of the support can stand in for those
        x = np.where(inside, x, 0.0 if support.is_discrete else _inner_point(support))

    shape = np.broadcast_shapes(x.shape, *(p.shape for p in params))
    x, *params = (
        _as_rows(x, shape),
        *(_as_rows(p, shape) if p.ndim else p for p in params),
    )
    if formula == "loglik" and family.has_own_derivatives and not isinstance(x, Jet):
        values = _by_own_formulas(family, x, params)
    else:
        values = getattr(family, formula)(x, *params)
    values = values if values.shape == shape else np.reshape(values, shape)
    values = values if inside.all() else np.where(inside, values, otherwise)
    return values if shape else values[()]


def _by_own_formulas(family: Family, x: Any, params: list) -> Any:
    """The family's own derivatives are one more rule for the chain rule."""
    numbers = [value_of(p) for p in params]
    value = family.loglik(x, *numbers)
    places = [a for a, p in enumerate(params) if isinstance(p, Jet)]
    if not places:
        return value
    slopes, curvatures = family.derivatives(x, *numbers)
    second = {}
    if params[places[0]].run.order == 2:
        second = {
            (i, j): np.float64(curvatures[a][b])
            for i, a in enumerate(places)
            for j, b in enumerate(places[: i + 1])
        }
    first = [np.float64(slopes[a]) for a in places]
    return follow(value, [params[a] for a in places], first, second, [x, *numbers])


def _read(family: Family, name: str) -> Any:
    given, allowed = getattr(family, name), family.parameters[name]
    if given is None:
        return np.float64(family.params_[name])
    numbers = as_numbers(as_array(value_of(given), name), name).astype(float)
    if numbers.ndim and name in family.single_numbers:
        raise InputError(f"{name} must be one number, the same for every row.")
    if numbers.size:
        allowed.check(name, float(numbers.min()))
        allowed.check(name, float(numbers.max()))
    return given if isinstance(given, Jet) else numbers[()]


def _as_rows(values: Any, shape: tuple[int, ...]) -> Any:
    if values.shape == shape and len(shape) == 1:
        return values
    return np.ravel(np.broadcast_to(values, shape))


def _inner_point(support: Any) -> float:
    if np.isfinite(support.lower):
        return min(support.lower + 1, (support.lower + support.upper) / 2)
    return min(0.0, support.upper - 1)
