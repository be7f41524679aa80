"""The likelihood of a user's own function of named parameters."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np

from ..base.data import check_same_index, weighted_as
from ..base.errors import InputError, listing
from ..base.options import check_choice
from ..base.types import Matrix, Params, Sums, Vector
from ..linalg import Affine
from .autodiff.run import CannotFollow, Run
from .base import outside
from .bounded import BoundedLikelihood
from .custom_batches import not_by_rows_error, on_rows
from .custom_data import (
    for_each_term,
    not_finite_error,
    read_array,
    sample_of_terms,
    with_data,
)
from .custom_exact import Exact
from .custom_forms import are_well_conditioned, column_labels, working_basis
from .custom_function import UserFunction, follow
from .custom_parameters import Labels, Parameters
from .numerical import Differences

FEW_ROWS = 2000


class CustomLikelihood(BoundedLikelihood):
    is_trusted = False

    @np.errstate(all="ignore")
    def __init__(
        self,
        model: Any,
        data: tuple,
        named: dict,
        sample_weight: Any,
        groups: Any,
        labels: Labels | None = None,  # of an earlier fit, which come first
    ) -> None:
        check_choice("derivatives", model.derivatives, ("auto", "exact", "differences"))
        labelled = {f"argument_{i + 1}": values for i, values in enumerate(data)}
        if not labelled and not named:
            raise InputError("Pass the data: fit(x), or fit(X, y).")
        check_same_index(
            **labelled, **named, sample_weight=sample_weight, groups=groups
        )
        self._frames = {k: read_array(v, k) for k, v in (labelled | named).items()}
        arrays = {name: frame.values for name, frame in self._frames.items()}
        lengths = [len(array) for array in arrays.values()]
        if len(set(lengths)) > 1:
            raise InputError(
                f"The data has different numbers of rows: {listing(lengths)}."
            )
        data, named = tuple(arrays[k] for k in labelled), {k: arrays[k] for k in named}

        self.parameters = self._read_parameters(model, data, named, labels)
        call = with_data(
            model.row_loglik, "row_loglik", self.parameters.values, data, named
        )
        self.function = UserFunction(
            model.row_loglik, call, self.parameters, lengths[0]
        )
        sample = sample_of_terms(
            arrays,
            list(labelled or named)[-1],
            self.function.count,
            sample_weight,
            groups,
        )
        self._counted = slice(None) if sample.weights is None else sample.weights > 0
        super().__init__(
            model.name,
            self.parameters.ranges,
            weighted_as(sample.counted(), model.weighting, False),
            names=self.parameters.names,
        )

        self._arguments = data, named
        self._own_score, self._own_hessian = model.score, model.hessian
        self._score = self._of_theta(model.score, "score", data, named)
        self._hessian = self._of_theta(model.hessian, "hessian", data, named)
        self.has_hessian = model.hessian is not None
        self._weights = np.ones(self.n_rows) if self.weights is None else self.weights
        self._lower, self._upper = np.array([r[:2] for r in self.ranges]).T
        every_weight = None
        if sample.weights is not None:  # on the scale of self.weights, zeros included
            every_weight = sample.weights / self.data.weight_unit
        self._exact = Exact(self.function, every_weight, model.derivatives)

    def _read_parameters(
        self, model: Any, data: tuple, named: dict, labels: Labels | None
    ) -> Parameters:
        if labels is None and any(frame.columns for frame in self._frames.values()):
            # To learn which vector multiplies which frame, watch the function run.
            whole = model.fixed
            if hasattr(whole, "items"):
                whole = {k: v for k, v in whole.items() if k not in (model.start or ())}
                whole = {k: v for k, v in whole.items() if "[" not in str(k)}
            draft = Parameters(model.start, None, whole)
            for rows in slice(FEW_ROWS), slice(None):  # its first rows may be enough
                run, some = Run(1, False), {k: v[rows] for k, v in named.items()}
                given = tuple(array[rows] for array in data)
                call = with_data(
                    model.row_loglik, "row_loglik", draft.values, given, some
                )
                with suppress(CannotFollow):
                    follow(model.row_loglik, call, draft, draft.start, run)
                    break
            labels = column_labels(run, self._frames.values(), draft.places)
        return Parameters(model.start, model.bounds, model.fixed, labels)

    def _of_theta(
        self, function: Any, what: str, data: tuple, named: dict
    ) -> Callable | None:
        if function is None:
            return None
        parameters = self.parameters
        call = with_data(function, what, parameters.values, data, named)
        return lambda theta: call(function, parameters.by_name(theta))

    @cached_property
    def _few(self) -> UserFunction | None:
        """The function on a few of many rows, which can settle some questions cheaply."""
        if (count := self.function.count) > 4 * FEW_ROWS and self.weights is None:
            with suppress(InputError):  # a row's term may depend on the other rows
                some = np.arange(0, count, count // FEW_ROWS | 1)
                return on_rows(self.function, *self._arguments, some)[0]
        return None

    # ---- Working coordinates

    @cached_property
    @np.errstate(all="ignore")
    def _basis(self) -> Matrix | None:
        """A parameter that has a bound stays a coordinate of its own."""
        is_unbounded = np.isinf(self._lower) & np.isinf(self._upper)
        if self._score or self._hessian or is_unbounded.sum() < 2:
            return None
        if self._few and are_well_conditioned(self._few.predictors()):
            return None
        return working_basis(self.function.predictors(), is_unbounded)

    @cached_property
    def to_user(self) -> Affine:  # type: ignore[override]
        return Affine(np.eye(len(self.names)) if self._basis is None else self._basis)

    def read(self, theta: Params, what: str = "theta") -> Vector:
        return super().read(self.parameters.flat(theta), what)

    def read_start(self, start: Params) -> Vector:
        return self.first_guess()

    def first_guess(self) -> Vector:
        return self.to_user.inverse(self.parameters.start)

    # ---- ℓ

    def rows(self, theta: Vector) -> Vector:
        """Each row's ℓ. On a bound, where 0·log 0 would be NaN, it is the limit."""
        inward = (theta == self._lower) * 1.0 - (theta == self._upper)
        if not inward.any():
            return self._call(theta)
        least = inward * np.maximum(np.spacing(np.abs(theta)), 1e-100)
        few = self._few
        if few and np.isneginf(_with_limits(few.terms, theta, least)).any():
            return np.full(self.n_rows, -np.inf)
        return _with_limits(self._call, theta, least)

    def _call(self, theta: Vector) -> Vector:
        return self.function.terms(theta)[self._counted]

    def check_start(self) -> None:
        terms = self.function.at_start[self._counted]
        if not np.isfinite(terms).all():
            terms = self.rows(self.parameters.start)
        if not np.isfinite(terms).all():
            count = self.function.count
            wrong = np.arange(count)[self._counted][~np.isfinite(terms)]
            raise not_finite_error(self._frames, wrong, count)

    # ---- Its derivatives: the user's own, or else exact ones, or else differences

    def sums(self, phi: Vector, order: int) -> Sums:
        theta = self.to_user(phi)
        if not self.allows(theta):
            return outside(len(phi), order)
        if order == 0:
            return Sums(float(np.einsum("i,i", self._weights, self.rows(theta))))
        given = [None, self._score, self._hessian][: order + 1]
        missing = max(i for i, function in enumerate(given) if function is None)
        sums = None
        if missing:
            sums = self._exact.sums(theta, missing, self._basis, self._free(theta))
        value, score, hessian = sums or self._differences.sums(phi, missing)
        if not np.isfinite(value):
            return outside(len(phi), order)._replace(value=value)
        if order >= 1 and self._score:
            score = self._given_score(phi)
        if order >= 2 and self._hessian:
            hessian = self._total(self._hessian(phi), "hessian", (len(phi), len(phi)))
        return Sums(value, score, hessian)

    def working_scores(self, phi: Vector, rows: slice) -> Matrix:
        theta, count = self.to_user(phi), self.function.count
        given = np.asarray(self._score(theta) if self._score else (), dtype=float)
        if given.size == count * len(phi):
            return given.reshape(count, -1)[self._counted][rows]
        exact = self._exact.row_scores(theta, self._basis, self._free(theta))
        if exact is not None:
            return exact[self._counted][rows]
        return self._differences.row_scores(phi)[rows]

    def row_blocks(self) -> Iterator[slice]:
        yield slice(0, self.n_rows)  # the user's function takes all the rows at once

    def working_batch_score(self, phi: Vector, rows: Vector) -> Vector:
        return self.n_rows / len(rows) * self.batch(rows).sums(phi, 1).score

    def check_batches(self, phi: Vector) -> None:
        rows, theta = np.arange(0, self.n_rows, 3), self.to_user(phi)
        alone, together = self.batch(rows).rows(theta), self.rows(theta)[rows]
        if not np.allclose(alone, together, equal_nan=True):
            raise not_by_rows_error()

    def batch(self, rows: Vector) -> "CustomLikelihood":
        """The likelihood of a few rows. The user's functions see only those.

        It raises InputError if a row's term depends on the other rows.
        """
        places = self._counted_places[rows]
        function, data, named = on_rows(self.function, *self._arguments, places)
        weights = None if self.weights is None else self.weights[rows]
        choice = "differences" if self._exact.is_off else self._exact.choice
        batch = self.changed(
            function=function,
            weights=weights,
            n_rows=len(rows),
            n=float(self._weights[rows].sum()),
            _basis=self._basis,
            _few=None,
            _counted=slice(None),
            _weights=self._weights[rows],
            _score=self._of_theta(self._own_score, "score", data, named),
            _hessian=self._of_theta(self._own_hessian, "hessian", data, named),
            _exact=Exact(function, weights, choice),
        )
        vars(batch).pop("_differences", None)  # it was made for all the rows
        return batch

    @cached_property
    def _counted_places(self) -> Vector:
        return np.arange(self.function.count)[self._counted]

    def is_known_smooth(self) -> bool:
        return self._exact.is_smooth

    def _free(self, theta: Vector) -> Vector:
        return (self._lower < theta) & (theta < self._upper)

    def differences(self) -> Differences:
        """In the user's units, and with no help from any formula."""
        return Differences(self.rows, self._weights, self._lower, self._upper)

    @cached_property
    def _differences(self) -> Differences:
        return Differences(
            lambda phi: self.rows(self.to_user(phi)),
            self._weights,
            self._lower,
            self._upper,
            self._given_score if self._score else None,
        )

    def _given_score(self, theta: Vector) -> Vector:
        assert self._score is not None
        return self._total(self._score(theta), "score", theta.shape)

    def _total(self, values: Any, what: str, shape: tuple[int, ...]) -> Matrix:
        """A derivative that the user gave for each row, or already summed."""
        values = np.array(values, dtype=float)
        if (
            len(values.shape)
            and len(values) == self.function.count
            and values.size == len(values) * np.prod(shape)
        ):
            return np.tensordot(self._weights, values[self._counted], 1).reshape(shape)
        if values.size == np.prod(shape) and self.weights is None:
            return values.reshape(shape)
        raise InputError(
            f"{what} must return shape {(self.function.count, *shape)}, a term for each row; "
            f"or, without sample_weight, their sum of shape {shape}. "
            f"It returned {values.shape}."
        )

    # ---- For the Result, and the fitted model

    def possible_responses(self) -> list[Vector]:
        """Each column of the data. The last argument, as the likeliest, comes first."""
        columns = [self.data.y]
        for array, _ in self._frames.values():
            if array.ndim <= 2:
                for column in array.reshape(len(array), -1).T:
                    terms = for_each_term(column, self.function.count)
                    columns.append(terms[self._counted])
        return columns

    def details(self, params: Vector) -> dict[str, Any]:
        ours = self._exact.words(params)
        if self._score and self._hessian:
            words = "your score and Hessian"
        elif self._score:
            words = f"your score; for the Hessian, {ours}"
        elif self._hessian:
            words = f"your Hessian; for the score, {ours}"
        else:
            words = ours
        return {
            "fixed": self.parameters.fixed,
            "layout": self.parameters.layout,
            "notes": (f"Derivatives: {words}",),
        }

    def options_to_refit(self, params: Vector) -> dict[str, Any]:
        """For the bootstrap. From the estimate, a refit stays on the same peak."""
        start, labels = self.parameters.by_name(params), self.parameters.labels
        for name in labels:
            start[name] = dict(zip(labels[name], start[name], strict=True))
        options: dict[str, Any] = {"start": start}
        for what, given in ("score", self._score), ("hessian", self._hessian):
            if given and np.shape(given(params))[:1] != (self.function.count,):
                options[what] = None  # it is already summed, so it takes no weights
        return options

    def attributes(self, params: Vector) -> dict[str, Any]:
        return {
            "backend_": "numpy",
            "params_": self.parameters.by_name(params),
            "_labels": self.parameters.labels,
        }


def _with_limits(terms: Callable, theta: Vector, least: Vector) -> Vector:
    """The terms on a bound. `least` is a tiny step inward, for those that are NaN there."""
    values = terms(theta)
    if not np.isnan(values).any():
        return values
    nearer = terms(theta + least)
    if nearer.sum() < -1e50:  # as for σ = 0
        return np.full(len(values), -np.inf)
    is_settled = np.abs(nearer - terms(theta + 16 * least)) < 1e-9
    return np.where(np.isnan(values), np.where(is_settled, nearer, -np.inf), values)
