"""Rows that a fitted regression is asked about, with their offsets."""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ..base.arrays import Features, as_column, read_features, require
from ..base.columns import check_same_columns, needs_formula, read_new
from ..base.data import (
    Data,
    check_same_index,
    read_classes,
    read_data,
    read_per_row,
    read_weights,
    total_offset,
)
from ..base.errors import InputError
from ..base.labels import coded_classes
from ..base.options import read_params
from ..base.supervised import check_given, from_frame
from ..base.types import Matrix, Params, Term, Vector
from ..inference.surface import Surface, linear_predictor
from ..likelihood.design import layout
from ..likelihood.regression import check_takes_offset

Regression: TypeAlias = Any  # models/regression.py, which imports this file


class NewRows(NamedTuple):
    X: Features
    offset: Vector | None  # with any log exposure
    weights: Vector | None = None
    kept: Vector | None = None  # which rows of a formula's frame these are


def read_new_rows(
    model: Regression, X: Any, drop: bool = False, **more: Any
) -> NewRows:
    """`more` is any `exposure`, `offset` and `sample_weight`.

    With `drop`, a formula leaves out the rows that its fit would.
    """
    more = {name: values for name, values in more.items() if values is not None}
    check_taken(model, more)
    check_given(model, X, more, ["offset"])
    if not model.__sklearn_is_fitted__():
        return _with_vectors(read_features(X), X, more)
    if not needs_formula(model, X, "offset" in more):
        features = read_features(X)
        check_same_columns(features, model)
        return _with_vectors(features._replace(columns=model._columns), X, more)

    given = with_named_columns(model, X, more)
    wanted = ("exposure", "offset", "sample_weight") if drop else ("exposure", "offset")
    more = {k: v for k, v in given.items() if k in wanted or k in more}
    check_same_index(X=X, **more)
    vectors = {name: values for name, values in more.items() if np.ndim(values)}
    features, terms, kept = model._formula.new_rows(X, drop, vectors)
    for name, values in vectors.items():
        more[name] = as_column(values, name, len(kept))[kept]
    rows = _with_vectors(features, None, more)
    if terms is not None:
        rows = rows._replace(
            offset=terms if rows.offset is None else terms + rows.offset
        )
    return rows._replace(kept=kept)


def with_named_columns(
    model: Regression, X: Any, more: Mapping[str, Any]
) -> dict[str, Any]:
    """`more`, with the frame's columns for the vectors that a formula's fit named."""
    more = {name: values for name, values in more.items() if values is not None}
    if (formula := vars(model).get("_formula")) is None:
        return more
    present = formula.columns_of(X)
    more = {k: v for k, v in formula.more_columns.items() if v in present} | more
    for name, values in more.items():
        if isinstance(values, str):
            more[name] = formula.values_of(X, values)
    return more


def named_offsets(model: Regression, more: Mapping[str, Any]) -> dict[str, str]:
    """The frame's columns that are the exposure and the offset, unless `more` has those."""
    more = model._formula.more_columns | {
        k: v for k, v in more.items() if v is not None
    }
    return {k: more[k] for k in ("exposure", "offset") if isinstance(more.get(k), str)}


def _with_vectors(features: Features, X: Any, more: dict[str, Any]) -> NewRows:
    for name, values in more.items():
        if isinstance(values, str) and values in getattr(X, "columns", ()):
            more[name] = X[values]
    check_same_index(X=X, **more)
    n_rows = len(features.values)
    weights = read_weights(more.pop("sample_weight", None), n_rows)
    per_row = {
        name: read_per_row(values, name, n_rows) for name, values in more.items()
    }
    return NewRows(features, total_offset(per_row), weights)


def precisions_of(
    model: Regression, weights: Vector | None, params: Params | None
) -> Term:
    """Precision weights on the scale that the fit gave them, or that a fit would."""
    model = model.as_fitted()
    if weights is None:
        return 1.0
    if model.weighting != "precision":
        raise InputError(
            "sample_weight changes a draw only under weighting='precision'. Leave it out."
        )
    require(weights > 0, weights, "sample_weight", "above 0")
    if params is None:
        return weights / model.result_.fingerprint.weight_unit
    return weights if model.alpha else weights / weights.mean()


def first_predictor(model: Regression, X: Any, offset: Any = None) -> Matrix:
    """η = b₀ + xᵀβ + offset; for classes, a column for each row of `coef_`."""
    intercept, coef = model.intercept_, model.coef_  # this raises if there is no fit
    if offset is None and model._formula is None and "offset" not in model._vectors:
        return linear_predictor(read_new(model, X), intercept, coef)
    rows = read_new_rows(model, X, offset=offset)
    eta = linear_predictor(rows.X, intercept, coef)
    if rows.offset is not None:
        eta += rows.offset if eta.ndim == 1 else rows.offset[:, None]
    return eta


def surface_at(
    model: Regression, rows: NewRows, params: Params | None = None
) -> Surface:
    """The linear predictors of these rows, at the fit or at `params`."""
    model = model.as_fitted()
    names, kept = layout(model.family, rows.X, model.fit_intercept)
    theta = (
        model.result_.params if params is None else read_params(params, names, "params")
    )
    return Surface(model.family, kept, theta, rows.X, rows.offset)


def surface_of(
    model: Regression, X: Any, params: Params | None = None, **more: Any
) -> Surface:
    if params is None:
        _ = model.result_  # this raises if there is no fit
    return surface_at(model, read_new_rows(model, X, **more), params)


def read_rows(
    model: Regression, X: Any, y: Any, sample_weight: Any, per_row: Mapping[str, Any]
) -> Data:
    """Data of the kind that the model fits, with the classes of its fit."""
    X, y, more = from_frame(model, X, y, {"sample_weight": sample_weight, **per_row})
    more.pop("groups", None)
    check_taken(model, more)
    if model.role == "classifier":
        return read_classes(X, y, classes=coded_classes(model), **more)
    if model.family.read is not None:
        return model.family.read(X, y, **more)
    return read_data(X, y, support=model.family.support, **more)


def check_taken(model: Regression, more: Mapping[str, Any]) -> None:
    for name, values in more.items():
        if values is None or name == "sample_weight":
            continue
        if name == "offset":
            check_takes_offset(model.family)
        elif name not in model.family.per_row:
            hint = " That is for counts." if name == "exposure" else ""
            raise InputError(f"{type(model).__name__} takes no {name}.{hint}")
