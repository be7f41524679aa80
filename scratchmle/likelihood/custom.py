"""The likelihood of a user's own function of named parameters."""

import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..base.arrays import (
    as_array,
    as_column,
    as_numbers,
    as_vector,
    check_finite,
    check_not_empty,
    in_rows,
    read_features,
)
from ..base.bounds import Range, read_bounds
from ..base.data import check_same_index, sample_of, weighted_as
from ..base.errors import InputError, listing
from ..base.limits import check_parameter_count
from ..base.types import Matrix, Params, Sums, Vector
from .base import outside
from .bounded import BoundedLikelihood
from .numerical import Differences

EXAMPLE = "as in: def row_loglik(x, rate): return np.log(rate) - rate * x"


class Parameters:
    """Named numbers and arrays, laid end to end as one vector θ."""

    def __init__(self, start: Any, bounds: Any) -> None:
        if not isinstance(start, Mapping) or not start:
            raise InputError(
                "Give a starting value for each parameter, as in start={'rate': 1.0}."
            )
        values = {
            str(k): as_numbers(as_array(v, f"start[{k!r}]"), f"start[{k!r}]")
            for k, v in start.items()
        }
        self.shapes = {name: value.shape for name, value in values.items()}
        self.start = np.concatenate(
            [value.ravel() for value in values.values()]
        ).astype(float)
        check_parameter_count(len(self.start), "Use fewer.")
        whole = read_bounds(
            bounds, dict.fromkeys(values, Range(edges=(-np.inf, np.inf)))
        )
        self.ranges: dict[str, Range] = {}
        for name, value in values.items():
            lower, upper, edges = whole[name]
            for index in np.ndindex(value.shape):
                label = f"{name}[{', '.join(map(str, index))}]" if index else name
                self.ranges[label] = Range(
                    lower, upper, tuple(filter(np.isfinite, edges))
                )
                self.ranges[label].check(f"The start of {label!r}", float(value[index]))

    def by_name(self, theta: Vector) -> dict[str, Any]:
        named, used = {}, 0
        for name, shape in self.shapes.items():
            size = int(np.prod(shape)) if shape else 1
            named[name] = (
                theta[used : used + size].reshape(shape).copy()
                if shape
                else theta[used]
            )
            used += size
        return named


def with_data(
    function: Any, what: str, parameters: Parameters, data: tuple, named: dict
) -> Callable[[Vector], Any]:
    """θ ↦ function(data…, parameters…). The data goes to the arguments left over."""
    if not callable(function):
        raise InputError(f"{what} must be a function, {EXAMPLE}")
    signature = inspect.signature(function)
    given = {**parameters.shapes, **named}
    open_places = [
        name
        for name, argument in signature.parameters.items()
        if name not in given and argument.kind == argument.POSITIONAL_OR_KEYWORD
    ]
    if len(data) <= len(open_places):
        data, named = (), {**named, **dict(zip(open_places, data, strict=False))}
    try:
        signature.bind(*data, **named, **parameters.shapes)
    except TypeError as error:
        raise InputError(
            f"{what} must take the data, and then {listing(list(parameters.shapes), 12)} "
            f"by name ({error}), {EXAMPLE}"
        ) from None
    return lambda theta: function(*data, **named, **parameters.by_name(theta))


def read_array(values: Any, name: str) -> Matrix:
    """A read-only array of finite numbers, so that the user's function cannot harm it."""
    if np.ndim(values) == 2 or hasattr(values, "columns"):
        features = read_features(values)
        features.check_finite()
        array = features.values
    else:
        array = as_numbers(as_column(values, name), name)
        check_not_empty(array.shape)
        check_finite(array, name)
    # Narrow types would round or wrap around. Integers stay whole, to serve as indices.
    array = array.astype(int if array.dtype.kind in "biu" else float, copy=False).view()
    array.flags.writeable = False
    return array


class CustomLikelihood(BoundedLikelihood):
    is_trusted = False

    def __init__(
        self, model: Any, data: tuple, named: dict, sample_weight: Any, groups: Any
    ) -> None:
        labelled = {f"argument_{i + 1}": values for i, values in enumerate(data)}
        if not labelled and not named:
            raise InputError("Pass the data: fit(x), or fit(X, y).")
        check_same_index(
            **labelled, **named, sample_weight=sample_weight, groups=groups
        )
        arrays = {
            name: read_array(values, name)
            for name, values in (labelled | named).items()
        }
        response = arrays[list(labelled or named)[-1]]
        if len({len(array) for array in arrays.values()}) > 1:
            raise InputError(
                "The data has different numbers of rows: "
                f"{listing([len(a) for a in arrays.values()])}."
            )
        self._all_rows = len(response)
        sample = sample_of(
            response.reshape(len(response), -1).sum(axis=1, dtype=float),
            sample_weight,
            groups,
        )
        if "event" in arrays:  # it is the user's to read, but it tells data sets apart
            event = as_vector(arrays["event"], "event")
            sample = replace(sample, per_row={"event": event})
        self._counted = slice(None) if sample.weights is None else sample.weights > 0

        self.parameters = Parameters(model.start, model.bounds)
        super().__init__(
            model.name,
            self.parameters.ranges,
            weighted_as(sample.counted(), model.weighting, False),
        )
        data, named = (
            tuple(arrays[name] for name in labelled),
            {name: arrays[name] for name in named},
        )
        self._loglik, self._score, self._hessian = (
            None
            if function is None and what != "row_loglik"
            else with_data(function, what, self.parameters, data, named)
            for what, function in [
                ("row_loglik", model.row_loglik),
                ("score", model.score),
                ("hessian", model.hessian),
            ]
        )
        self.has_hessian = model.hessian is not None
        self._weights = np.ones(self.n_rows) if self.weights is None else self.weights
        self._lower, self._upper = np.array([r[:2] for r in self.ranges]).T
        self._differences = self.differences(self._given_score if self._score else None)

    def differences(self, score: Callable | None = None) -> Differences:
        return Differences(self.rows, self._weights, self._lower, self._upper, score)

    def rows(self, theta: Vector) -> Vector:
        """Each row's ℓ. On a bound, where 0·log 0 would be NaN, it is the limit."""
        values = self._call(theta)
        inward = (theta == self._lower) * 1.0 - (theta == self._upper)
        if inward.any() and np.isnan(values).any():
            least = np.maximum(np.spacing(np.abs(theta)), 1e-100)
            near, nearer = (self._call(theta + inward * least * t) for t in (16, 1))
            limits = np.where(np.abs(nearer - near) < 1e-9, nearer, -np.inf)
            values = np.where(np.isnan(values), limits, values)
        return values

    def _call(self, theta: Vector) -> Vector:
        assert self._loglik is not None
        values = np.asarray(self._loglik(theta), dtype=float)
        if values.shape not in ((self._all_rows,), (self._all_rows, 1)):
            raise InputError(
                f"row_loglik must return one value for each of the {self._all_rows:,} "
                f"rows, not an array of shape {values.shape}. Leave the summing to the model."
            )
        return values.ravel()[self._counted]

    def read_start(self, start: Params) -> Vector:
        return self.parameters.start

    def first_guess(self) -> Vector:
        return self.parameters.start

    def attributes(self, params: Vector) -> dict[str, Any]:
        return {"backend_": "numpy", "params_": self.parameters.by_name(params)}

    def check_start(self) -> None:
        values = self.rows(self.parameters.start)
        if not np.isfinite(values).all():
            rows = np.arange(self._all_rows)[self._counted][~np.isfinite(values)]
            raise InputError(
                f"At the start, row_loglik is not finite in {in_rows(rows)}. Check that "
                "those rows are possible under the model, or choose another start."
            )

    def sums(self, phi: Vector, order: int) -> Sums:
        if not self.allows(phi):
            return outside(len(phi), order)
        given = [None, self._score, self._hessian][: order + 1]
        missing = max(i for i, function in enumerate(given) if function is None)
        value, score, hessian = self._differences.sums(phi, missing)
        if order >= 1 and self._score:
            score = self._given_score(phi)
        if order >= 2 and self._hessian:
            hessian = self._total(self._hessian(phi), "hessian", (len(phi), len(phi)))
        return Sums(value, score, hessian)

    def _given_score(self, theta: Vector) -> Vector:
        assert self._score is not None
        return self._total(self._score(theta), "score", theta.shape)

    def _total(self, values: Any, what: str, shape: tuple[int, ...]) -> Matrix:
        """A derivative that the user gave for each row, or already summed."""
        values = np.array(values, dtype=float)
        if (
            len(values.shape)
            and len(values) == self._all_rows
            and values.size == len(values) * np.prod(shape)
        ):
            return np.tensordot(self._weights, values[self._counted], 1).reshape(shape)
        if values.size == np.prod(shape) and self.weights is None:
            return values.reshape(shape)
        raise InputError(
            f"{what} must return shape {(self._all_rows, *shape)}, a term for each row; "
            f"or, without sample_weight, their sum of shape {shape}. "
            f"It returned {values.shape}."
        )

    def working_scores(self, phi: Vector, rows: slice) -> Matrix:
        scores = np.asarray(self._score(phi) if self._score else (), dtype=float)
        if scores.size == self._all_rows * len(phi):
            return scores.reshape(self._all_rows, -1)[self._counted][rows]
        return self._differences.row_scores(phi)[rows]

    def row_blocks(self) -> Iterator[slice]:
        yield slice(0, self.n_rows)  # the user's function takes all the rows at once
