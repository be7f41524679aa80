"""Reading a response whose classes have an order."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..base.arrays import as_array, as_column, read_features
from ..base.data import Data, check_same_index, with_vectors
from ..base.errors import BoundaryWarning, InputError, listing, warn
from ..base.labels import check_class_count, check_classes, encode, read_labels
from ..base.ranks import ranked_levels
from ..base.types import Matrix, Vector


def read_levels(
    X: Any, y: Any, sample_weight: Any, groups: Any, order: Any, **per_row: Any
) -> Data:
    """Data whose `classes` run from the lowest level to the highest."""
    features = read_features(X)
    check_same_index(X=X, y=y, sample_weight=sample_weight, groups=groups, **per_row)
    levels = ranked_levels(y) if order is None else read_order(order).tolist()
    labels = np.asarray(as_array(y, "y"))  # without any order of its own
    found, codes = read_labels(labels, len(features.values))
    data = with_vectors(features, codes, sample_weight, groups, found, **per_row)
    data = data.counted()
    _check_count(data.classes, len(data.y), levels is not None)
    if levels is not None:
        return _in_order(data, levels)
    if data.classes.dtype.kind not in "biuf":
        raise InputError(
            f"y holds the labels {listing(data.classes)}, whose order is not known. List "
            "them from the lowest to the highest, as in OrdinalRegression(order=['low', "
            "'medium', 'high']); or make y an ordered categorical."
        )
    return data


def read_order(order: Any) -> Vector:
    if isinstance(order, str | set | frozenset | dict) or np.ndim(order) != 1:
        raise InputError(
            f"order must list the levels from the lowest to the highest, not {order!r}."
        )
    levels = as_column(order, "order")
    if len(levels) < 2 or len(encode(levels, "order")[0]) < len(levels):
        raise InputError(
            f"order must list two levels or more, each once, but is [{listing(levels)}]."
        )
    return levels


def levels_for(order: Any, params: Any, X: Any) -> Vector:
    """The levels of a model that has parameters, but no fit."""
    if order is not None:
        return read_order(order)
    count = len(params) if hasattr(params, "__len__") else 1
    return np.arange(1 + max(count - read_features(X).values.shape[1], 1))


def warn_of_empty_levels(classes: Vector, y: Any, order: Any) -> None:
    """A level that never occurs is likeliest with no room at all between its cuts."""
    levels = ranked_levels(y) if order is None else read_order(order).tolist()
    if empty := [level for level in levels or () if level not in classes.tolist()]:
        warn(
            f"No row that counts has the level {listing(empty)}, so the maximum is on the "
            "boundary, where its probability is 0. This is the limiting fit, which leaves "
            "it out of levels_ and has no cut for it.",
            BoundaryWarning,
        )


def _check_count(classes: Vector, n_rows: int, is_declared: bool) -> None:
    """Ratings may come in halves. Only their repeats tell them from measurements."""
    if len(classes) == 1 or not (is_declared or 2 * len(classes) <= n_rows):
        check_classes(classes, n_rows)
    check_class_count(len(classes), n_rows)


def _in_order(data: Data, levels: list[Any]) -> Data:
    rank, found = {level: k for k, level in enumerate(levels)}, data.classes.tolist()
    if unknown := [label for label in found if label not in rank]:
        raise InputError(
            f"y has the labels {listing(unknown)}, but order lists only {listing(levels)}. "
            "Add them to it, or drop those rows."
        )
    places = np.argsort([rank[label] for label in found])
    return replace(data, classes=data.classes[places], y=np.argsort(places)[data.y])


def in_class_order(model: Any, by_level: Matrix) -> Matrix:
    """Columns that follow `levels_`, rearranged to follow `classes_`."""
    levels = model.levels_.tolist()
    return by_level[:, [levels.index(label) for label in model.classes_.tolist()]]
