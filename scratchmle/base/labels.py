"""Reading labels of any type (classes, or clusters) as the codes 0, 1, 2, …"""

from typing import Any

import numpy as np

from .arrays import (
    OrderedLabels,
    as_array,
    as_column,
    check_finite,
    in_rows,
    is_missing,
)
from .errors import InputError, SingleClassError, listing
from .types import Vector

MAX_CLASSES = 1_000


def read_labels(y: Any, n_rows: int) -> tuple[Vector, Vector]:
    """A classifier's classes, and each row's place among them."""
    labels = as_array(y, "y")
    check_not_two_columns(labels)
    return encode(as_column(labels, "y", n_rows), "y")


def check_not_two_columns(y: Vector) -> None:
    if y.shape[1:] == (2,):
        raise InputError(
            f"y must hold one value for each row, but has shape {y.shape}. Pass a single "
            "column. If these two count successes and failures, use "
            "BinomialRegression().fit(X, successes, trials=successes + failures)."
        )


def encode(labels: Vector, name: str) -> tuple[Vector, Vector]:
    """The distinct labels in sorted or declared order, and each row's place there."""
    if isinstance(labels, OrderedLabels):
        found, codes = encode(np.asarray(labels), name)
        rank = {label: place for place, label in enumerate(labels.order)}
        order = np.argsort(
            [rank.get(k, len(rank)) for k in found.tolist()], kind="stable"
        )
        return found[order], np.argsort(order)[codes]
    if labels.dtype.kind in "biuf":
        return _encode_numbers(labels, name)
    if labels.dtype.kind == "c":
        raise InputError(f"Complex data not supported: {name} must hold labels.")

    # Hashing each row is far quicker than sorting all of them as text.
    items = labels.tolist()
    try:
        distinct = set(items)
        if any(map(is_missing, distinct)):
            rows = [i for i, item in enumerate(items) if is_missing(item)]
            raise InputError(
                f"{name} contains NaN or None (missing values) in {in_rows(rows)}. "
                "Drop those rows, or fill in the values."
            )
        place = {label: code for code, label in enumerate(sorted(distinct))}
    except TypeError as error:
        raise InputError(
            f"{name} mixes labels that cannot be put in order ({error}). "
            f"Give them one type, as with {name}.astype(str)."
        ) from error
    codes = np.fromiter(map(place.__getitem__, items), np.intp, len(items))
    example = np.empty(len(place), np.intp)
    example[codes] = np.arange(len(codes))
    distinct_labels = labels[example]
    if labels.dtype == object and not isinstance(items[0], str):
        distinct_labels = np.array(distinct_labels.tolist())  # numbers held as objects
    return distinct_labels, codes


def _encode_numbers(labels: Vector, name: str) -> tuple[Vector, Vector]:
    low, high = labels.min(), labels.max()
    if not (np.isfinite(low) and np.isfinite(high)):
        check_finite(labels, name)
    is_high = labels == high
    if np.count_nonzero(is_high) + np.count_nonzero(labels == low) == len(labels):
        return np.array([low, high]), is_high.view(np.uint8)  # two labels need no sort
    distinct = np.unique(labels)
    return distinct, np.searchsorted(distinct, labels)


def without_unused(distinct: Vector, codes: Vector) -> tuple[Vector, Vector]:
    """Forget the labels that no row has any more."""
    used = np.bincount(codes, minlength=len(distinct)) > 0
    return distinct[used], (np.cumsum(used) - 1)[codes]


def check_classes(classes: Vector, n_rows: int) -> None:
    if len(classes) == 1:
        raise SingleClassError(
            f"y has only one class, {listing(classes)}, among the rows that count. "
            "A classifier needs rows from two classes or more."
        )
    if classes.dtype.kind == "f" and (classes % 1).any():
        fault = f"Unknown label type: y is continuous ({listing(classes, 3)})."
        if classes.min() >= 0 and classes.max() <= 1:
            raise InputError(
                f"{fault} If those are proportions, each of n trials, use "
                "BinomialRegression().fit(X, numpy.round(y * n), trials=n). If they "
                "really are classes, pass y.astype(str)."
            )
        if len(classes) > 2:
            raise InputError(
                f"{fault} Fit a regression or, if these really are classes, pass "
                "y.astype(str)."
            )
    check_class_count(len(classes), n_rows)


def check_class_count(count: int, n_rows: int) -> None:
    if count > MAX_CLASSES or (count > 50 and 2 * count > n_rows):
        raise InputError(
            f"y has {count:,} different labels in {n_rows:,} rows, so it looks like an "
            f"ID or a measurement. The limit is {MAX_CLASSES:,} classes and, past 50, "
            "two rows a class. Pass the class column as y, or fit a regression."
        )


def recode(distinct: Vector, codes: Vector, classes: Vector) -> Vector:
    """Each row's place among `classes`, which must hold all of its labels."""
    place = {label: code for code, label in enumerate(classes.tolist())}
    unknown = [label for label in distinct.tolist() if label not in place]
    if unknown:
        raise InputError(
            f"y has the labels {listing(unknown)}, but the model's classes are "
            f"{listing(classes)}."
        )
    return np.array([place[label] for label in distinct.tolist()])[codes]


def coded_classes(model: Any) -> Vector | None:
    """The classes that a model's likelihood numbers 0, 1, 2, …; None if it has none."""
    return getattr(model, "levels_", getattr(model, "classes_", None))
