"""The rows of a simulation study: what stays the same in every replicate."""

from inspect import signature
from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import as_column, read_features
from ..base.columns import needs_formula
from ..base.data import are_whole, check_same_index, read_per_row, read_weights
from ..base.errors import InputError
from ..base.lifetimes import COLUMNS
from ..base.supervised import check_given, check_unnamed
from ..base.types import Vector
from .redraw import MOST_ROWS


class SimulatedRows(NamedTuple):
    given: tuple  # X; nothing for a distribution
    more: dict[str, Any]  # what both `sample` and `fit` take
    for_fit: dict[str, Any]  # any groups, and weights that are not frequencies


def simulated_rows(model: Any, given: tuple, more: dict[str, Any]) -> SimulatedRows:
    """A row of frequency w becomes w rows, since each has a y of its own."""
    more = {name: values for name, values in more.items() if values is not None}
    _check_taken(model, more)
    if not (given and _is_regression(model)):
        return SimulatedRows(given, more, {})
    X, *others = given
    if others:
        raise InputError("Give X alone: y is what is simulated.")
    if vars(model).get("_formula") and needs_formula(model, X, "offset" in more):
        X, more = _columns_of_formula(model, X, more)
    if not more.keys() & {"sample_weight", "groups"}:
        return SimulatedRows((X,), more, {})

    check_same_index(X=X, **more)
    features, for_fit = read_features(X), {}
    n_rows = len(features.values)
    rows = np.arange(n_rows)
    weights = read_weights(more.pop("sample_weight", None), n_rows)
    if weights is not None:
        if model.weighting == "frequency" or (
            not model.weighting and are_whole(weights)
        ):
            rows = _repeated(weights)
        else:
            rows = np.flatnonzero(weights)
            for_fit["sample_weight"] = weights[rows]
    if "groups" in more:
        for_fit["groups"] = as_column(more.pop("groups"), "groups", n_rows)[rows]
    more = {k: read_per_row(values, k, n_rows)[rows] for k, values in more.items()}
    return SimulatedRows(
        (features._replace(values=features.values[rows]),), more, for_fit
    )


def _is_regression(model: Any) -> bool:
    return hasattr(model, "marginal_effects")


def _check_taken(model: Any, more: dict[str, Any]) -> None:
    taken = signature(model.sample).parameters
    if any(parameter.kind is parameter.VAR_KEYWORD for parameter in taken.values()):
        return  # a custom model's data has names of its own
    for name in more:
        is_for_fit = _is_regression(model) and name in ("sample_weight", "groups")
        if name not in taken and not is_for_fit:
            raise InputError(
                f"A simulation of {type(model).__name__} takes no {name}. Leave it out: "
                "each row is drawn from the model alone, and none is censored."
            )


def _columns_of_formula(model: Any, frame: Any, more: dict) -> tuple[Any, dict]:
    """The refits take the columns that the formula made of this frame, and its vectors."""
    formula = model._formula
    check_given(model, frame, more, ["offset"])
    check_unnamed(model, more)
    present = formula.columns_of(frame)
    named = {
        name: column
        for name, column in formula.more_columns.items()
        if name not in COLUMNS and (name != "sample_weight" or column in present)
    }
    features, offset, kept = formula.new_rows(frame, True, more)
    vectors = {}
    for name, values in (named | more).items():
        if isinstance(values, str):
            values = formula.values_of(frame, values)
        vectors[name] = np.broadcast_to(values, len(kept))[kept]
    if offset is not None:
        vectors["offset"] = offset + vectors.get("offset", 0)
    return features, vectors


def _repeated(frequencies: Vector) -> Vector:
    if not are_whole(frequencies):
        raise InputError(
            "A simulation draws whole rows, so each frequency in sample_weight must be "
            "a whole number. For sampling weights, fit with weighting='sampling'."
        )
    if frequencies.sum() > max(MOST_ROWS, len(frequencies)):
        raise InputError(
            f"These frequencies stand for {frequencies.sum():,.0f} rows, and each would "
            f"have to be simulated. The limit is {MOST_ROWS:,}. Pass smaller ones."
        )
    return np.repeat(np.arange(len(frequencies)), np.rint(frequencies).astype(int))
