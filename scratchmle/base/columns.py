"""Matching the columns of X: to those of a fit, or to those that an option lists."""

from numbers import Integral
from typing import Any

import numpy as np

from .arrays import Features, read_features
from .errors import InputError, listing
from .estimator import Estimator
from .formulas import is_frame

MADE_BY = "made by formula"  # the key in `attrs` that marks the X of `formula_data`


def needs_formula(model: Estimator, X: Any, has_offset: bool = False) -> bool:
    """Whether X is a frame for the model's formula, and not the columns that it made."""
    columns, formula = model._columns, model._formula  # this raises if there is no fit
    if formula is None or not is_frame(X):
        return False
    if formula.columns_of(X) != columns:
        return True
    if getattr(X, "attrs", {}).get(MADE_BY) == formula.text:
        # The offset that goes with that X has the offset(...) terms in it already.
        return formula.takes(X) and not has_offset
    return formula.has_variables(X)


def read_new(model: Estimator, X: Any) -> Features:
    """Rows to predict, with the columns of the fit."""
    if needs_formula(model, X):
        return model._formula.new_rows(X).X
    features = read_features(X)
    check_same_columns(features, model)
    return features


def check_same_columns(new: Features, fitted: Estimator) -> None:
    """Refuse an X whose columns are not those that the model was fitted to."""
    old = fitted._columns
    if old is not None and new.columns is not None and new.columns != old:
        missing = [name for name in old if name not in new.columns]
        unseen = [name for name in new.columns if name not in old]
        faults = [f"lacks {listing(missing)}"] if missing else []
        faults += [f"has {listing(unseen)}, which the fit did not"] if unseen else []
        raise InputError(
            f"X {' and '.join(faults) or 'has the fitted columns in another order'}. "
            "Select them in the order of the fit: X[model.feature_names_in_]."
        )
    if new.values.shape[1] != fitted.n_features_in_:
        raise InputError(
            f"X has {new.values.shape[1]} features, but {type(fitted).__name__} is "
            f"expecting {fitted.n_features_in_} features as input."
        )


def select_columns(X: Features, chosen: Any, option: str) -> list[int]:
    """The positions, in X's order, of columns that are given by name or by position."""
    names, places = X.names, set()
    for column in (
        [] if chosen is None else [chosen] if np.ndim(chosen) == 0 else chosen
    ):
        is_position = isinstance(column, Integral) and not isinstance(column, bool)
        if is_position and -len(names) <= int(column) < len(names):
            places.add(int(column) % len(names))
        elif isinstance(column, str) and column in names:
            places.add(names.index(column))
        else:
            raise InputError(
                f"{option} must list columns of X by name or position, but has "
                f"{column!r}. X has {listing(names, 12)}."
            )
    return sorted(places)
