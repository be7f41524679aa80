"""Operations that move entries about or add them up: indexing, stacking, sums and Xβ.

Each is a linear map A, so the derivative of A(x) is A of the derivative of x.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from ...base.types import Vector
from .core import Jet
from .elementwise import MANY_FORMS
from .forms import Form, Shares, all_columns, as_form, flat
from .run import Run, first_jet, kept

Transpose: TypeAlias = Callable[[Vector], Sequence[Vector]]


def mapped(A: Callable, pieces: Sequence, transpose: Transpose | None = None) -> Any:
    """A(*pieces). Give Aᵀ, unless A only rearranges the entries."""
    some = first_jet(pieces)
    run = some.run
    jets = [x if isinstance(x, Jet) else Jet(run.constant(x), {}, {}) for x in pieces]
    value, forms = A(*(x.value for x in jets)), {a: 0 for x in jets for a in x.slopes}

    def each(terms: list[dict]) -> dict:
        shapes = [x.value.shape for x in jets]
        return {
            key: A(*map(_filled, (some.get(key, 0.0) for some in terms), shapes))
            for key in {key: 0 for some in terms for key in some}
        }

    is_few = len(forms) <= MANY_FORMS or not run.makes_forms
    if is_few and not any(form.shape for form in forms):  # no form has rows to move
        slopes = each([x.slopes for x in jets])
        result = type(some)(value, slopes, each([x.curvatures for x in jets]), run)
    else:
        result = type(some)(value, {_new_form(A, jets, value, transpose): 1.0}, {}, run)
    if value.ndim and len(jets) == 1 and np.may_share_memory(value, some.value):
        result.is_shared = some.is_shared = True  # NumPy would have made a view
    return result


def _filled(term: Any, shape: tuple[int, ...]) -> Any:
    if getattr(term, "shape", None) == shape:
        return term
    return np.broadcast_to(term, shape) if shape else np.float64(term)


def _new_form(
    A: Callable, jets: list[Jet], value: Vector, transpose: Transpose | None
) -> Form:
    forms = [as_form(x) for x in jets]
    columns = all_columns(forms)
    jacobian = np.empty((*value.shape, len(columns)), order="F")
    for place, j in enumerate(columns):
        jacobian[..., place] = A(*(_column(form, j) for form in forms))
    if all(form.is_linear for form in forms):
        return Form(columns, jacobian)
    back = transpose or _putting_back(A, [form.shape for form in forms])

    def share_out(weights: Vector) -> Shares:
        pairs = zip(forms, back(weights), strict=True)
        return [(form, share) for form, share in pairs if not form.is_linear]

    return Form(columns, jacobian, share_out=share_out)


def _column(form: Form, j: int) -> Vector:
    if j in form.columns:
        return form.jacobian[..., form.columns.index(j)]
    return np.zeros(form.shape)


def _putting_back(A: Callable, shapes: list[tuple[int, ...]]) -> Transpose:
    """Aᵀ for a rearrangement: number the entries, and see where each one went."""
    ends = np.cumsum([0, *(np.prod(shape, dtype=int) for shape in shapes)])
    parts = list(zip(ends, ends[1:], shapes, strict=False))
    origins = np.ravel(A(*(np.arange(i, j).reshape(shape) for i, j, shape in parts)))

    def transpose(weights: Vector) -> list[Vector]:
        totals = np.bincount(origins, np.ravel(weights), ends[-1])
        return [totals[i:j].reshape(shape) for i, j, shape in parts]

    return transpose


def total(x: Any, axis: Any = None, *, keepdims: bool = False) -> Any:
    shape = x.shape

    def transpose(weights: Vector) -> list[Vector]:
        if axis is not None and not keepdims:
            weights = np.expand_dims(weights, axis)
        return [np.broadcast_to(weights, shape)]

    return mapped(lambda v: np.sum(v, axis, keepdims=keepdims), [x], transpose)


def running_total(x: Any, axis: int | None = None) -> Any:
    x, axis = (x.ravel(), 0) if axis is None else (x, axis)
    return mapped(
        lambda v: np.cumsum(v, axis),
        [x],
        lambda weights: [np.flip(np.cumsum(np.flip(weights, axis), axis), axis)],
    )


def group_totals(codes: Any, weights: Any, minlength: int = 0) -> Any:
    codes = kept(np.asarray(codes))
    return mapped(
        lambda v: np.bincount(codes, v, minlength), [weights], lambda w: [w[codes]]
    )


def parameters(kind: type, values: Any, places: Any, run: Run) -> Any:
    """The jet of some entries of θ. A place of −1 marks a number that is held fixed."""
    if not places.ndim:
        j = int(places)
        if j < 0:
            return values
        if j not in run.scalars:
            run.scalars[j] = Form([j], np.ones(1))
        return kind(values, {run.scalars[j]: 1.0}, {}, run)
    columns = sorted(set(places.ravel().tolist()) - {-1})
    form = Form(columns, 1.0 * (places[..., None] == columns))
    jet = kind(values, {form: 1.0}, {}, run)
    jet.places, jet.is_shared = places, True
    return jet


def product(a: Any, b: Any) -> Any:
    """a @ b"""
    run = first_jet([a, b]).run
    a, b = (x if isinstance(x, Jet) else run.constant(x) for x in (a, b))
    if not (a.ndim and b.ndim) or a.shape[-1] != b.shape[max(b.ndim - 2, 0)]:
        raise ValueError(f"Shapes {a.shape} and {b.shape} cannot be multiplied.")
    if not isinstance(a, Jet) and b.ndim == 1:
        return _predictor(a, b)
    if not isinstance(a, Jet) and b.ndim == 2:
        return np.stack([_predictor(a, b[:, j]) for j in range(b.shape[1])], axis=-1)
    if not isinstance(b, Jet) and a.ndim == 1 and b.ndim == 2:
        return _predictor(b.T, a)
    if b.ndim == 1:
        return total(a * b, -1)
    if a.ndim == 1:
        return total(a[:, None] * b, -2)
    return total(a[..., None] * b[..., None, :, :], -2)


def _predictor(X: Any, beta: Any) -> Any:
    """Xβ is one form, whose Jacobian is X itself."""
    run, places, value = beta.run, beta.places, X @ beta.value
    if places is not None:
        run.products.append((X, places))
    X = kept(X)
    if run.is_careful:  # θ cannot move a row that is missing or infinite
        X = np.where(np.isfinite(X).all(axis=-1, keepdims=True), X, 0)
    if places is not None and places[0] >= 0 and (places[1:] > places[:-1]).all():
        return type(beta)(value, {Form(places.tolist(), X): 1.0}, {}, run)
    result = mapped(lambda v: X @ v, [beta], lambda w: [np.ravel(w) @ flat(X)])
    result.value = value
    return result
