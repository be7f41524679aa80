"""One checked data set: X, and all the vectors that run along its rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Real
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Features, as_column, as_vector, read_features, require
from .errors import InputError
from .labels import check_classes, encode, read_labels, recode, without_unused
from .lifetimes import checked_response, read_upper
from .options import check_choice
from .support import REALS, Support
from .types import Vector


@dataclass(frozen=True, eq=False)
class Data:
    """Rows ready for the maths. The arrays may be the caller's: never write to them."""

    X: Features
    y: Vector  # the response or, for a classifier, each row's place in `classes`
    weights: Vector | None = None  # None means that all are 1
    groups: Vector | None = None  # each row's cluster, coded 0, 1, 2, …
    classes: Any = None
    offset: Vector | None = None  # added to η; log exposure is one
    # Any other columns, under the names that `fit` took them by, such as "event".
    per_row: Mapping[str, Vector] = field(default_factory=dict)
    weighting: str = "frequency"  # what a weight means; or "sampling", or "precision"
    weight_unit: float = 1.0  # what the user's weights were divided by

    @cached_property
    def n(self) -> float:
        """Σ wᵢ: a row of weight 2 counts twice."""
        return float(len(self.y) if self.weights is None else self.weights.sum())

    @property
    def n_observations(self) -> float:
        """Only a frequency stands for several observations."""
        return self.n if self.weighting == "frequency" else float(len(self.y))

    @property
    def vectors(self) -> tuple[str, ...]:
        """The names of what came beside X and y, and could not be left out."""
        matters = {
            "event": self.is_censored and "upper" not in self.per_row,
            "upper": self.is_censored,
            "entry": self.entry is not None,
            "at_limit": False,  # the model finds it from y
        }
        names = [name for name in self.per_row if matters.get(name, True)]
        if self.weights is not None:
            names.append("sample_weight")
        if self.groups is not None:
            names.append("groups")
        return tuple(names)

    @cached_property
    def is_exact(self) -> Vector:
        """For each row, whether y is its value, and not just a bound on it."""
        if "upper" in self.per_row:
            return self.per_row["upper"] == self.y
        if "event" in self.per_row:
            return self.per_row["event"] > 0
        if "at_limit" in self.per_row:
            return self.per_row["at_limit"] == 0
        return np.ones(len(self.y), bool)

    @cached_property
    def is_censored(self) -> bool:
        return bool(self.per_row) and not self.is_exact.all()

    @cached_property
    def upper(self) -> Vector:
        """Each lifetime lay in (y, upper]. They are equal where it is exact."""
        if "upper" in self.per_row:
            return self.per_row["upper"]
        return np.where(self.is_exact, self.y, np.inf) if self.is_censored else self.y

    @cached_property
    def lower(self) -> Vector:
        """y; or 0 for a row that was not seen to last beyond its entry."""
        return (
            self.y if self.entry is None else np.where(self.y > self.entry, self.y, 0)
        )

    @cached_property
    def has_intervals(self) -> bool:
        """Whether some row is censored in any way but on the right."""
        if "upper" not in self.per_row:
            return False
        return bool((~self.is_exact & ((self.upper < np.inf) | (self.y == 0))).any())

    @cached_property
    def entry(self) -> Vector | None:
        """When each row was first watched; None if all were from the start."""
        entry = self.per_row.get("entry")
        return entry if entry is not None and entry.any() else None

    @property
    def is_complete(self) -> bool:
        """Whether every y is exact, and none could have been missed."""
        return not self.is_censored and self.entry is None

    @cached_property
    def y_total(self) -> float:
        return self.total(self.y)

    def total(self, values: Vector) -> float:
        """Σ wᵢ·valueᵢ"""
        return float((values if self.weights is None else values * self.weights).sum())

    def mean(self, values: Vector) -> float:
        return self.total(values) / self.n

    def variance(self, values: Vector) -> float:
        return self.mean((values - self.mean(values)) ** 2)

    def class_totals(self) -> Vector:
        """The total weight of each class."""
        if len(self.classes) == 2 and self.weights is None:
            ones = np.count_nonzero(self.y)  # twenty times quicker than bincount
            return np.array([self.n - ones, ones])
        return np.bincount(self.y, self.weights, len(self.classes)).astype(float)

    def take(self, rows: slice | Vector) -> Self:
        """Some of the rows: a slice, a mask or their positions."""
        return replace(
            self,
            X=Features(self.X.values[rows], self.X.columns),
            y=self.y[rows],
            weights=None if self.weights is None else self.weights[rows],
            groups=None if self.groups is None else self.groups[rows],
            offset=None if self.offset is None else self.offset[rows],
            per_row={name: values[rows] for name, values in self.per_row.items()},
        )

    def counted(self) -> Self:
        """Without the rows of weight 0, which must not sway even a check."""
        if self.weights is None or self.weights.all():
            return self
        self.X.check_finite()  # while the rows still have the user's numbering
        kept = self.take(self.weights > 0)
        if kept.classes is None:
            return kept
        classes, y = without_unused(kept.classes, kept.y)
        return replace(kept, classes=classes, y=y)


AnyData = TypeVar("AnyData", bound=Data)


def read_data(
    X: ArrayLike | Features,
    y: ArrayLike,
    sample_weight: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    support: Support = REALS,
    **per_row: ArrayLike | None,
) -> Data:
    """Data with a numeric response, which must lie in `support`."""
    features = read_features(X)
    check_same_index(X=X, y=y, sample_weight=sample_weight, groups=groups, **per_row)
    response = as_vector(y, "y", len(features.values))
    data = with_vectors(features, response, sample_weight, groups, None, **per_row)
    if support is not REALS:
        data = within(support, data, "y")
    return data.counted()


def within(support: Support, data: Data, name: str) -> Data:
    """The data, if its response lies in the support."""
    y = checked_response(data.y, name, support, data.per_row)
    return data if y is data.y else replace(data, y=y)


def read_classes(
    X: ArrayLike | Features,
    y: ArrayLike,
    sample_weight: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    classes: Vector | None = None,
    **per_row: ArrayLike | None,
) -> Data:
    """Data with labels: those of `classes` if it is given, or else y's own."""
    features = read_features(X)
    check_same_index(X=X, y=y, sample_weight=sample_weight, groups=groups, **per_row)
    return with_classes(features, y, sample_weight, groups, classes, **per_row)


def with_classes(
    features: Features,
    y: Any,
    sample_weight: Any,
    groups: Any,
    classes: Any,
    **per_row: Any,
) -> Data:
    distinct, codes = read_labels(y, features.values.shape[0])
    data = with_vectors(
        features, codes, sample_weight, groups, distinct, **per_row
    ).counted()
    if classes is None:
        check_classes(data.classes, len(data.y))
        return data
    return replace(data, y=recode(data.classes, data.y, classes), classes=classes)


def with_vectors(
    features: Features,
    y: Vector,
    sample_weight: Any,
    groups: Any,
    classes: Vector | None = None,
    **per_row: Any,
) -> Data:
    n_rows = len(y)
    weights = read_weights(sample_weight, n_rows)
    if groups is not None:
        groups = encode(as_column(groups, "groups", n_rows), "groups")[1]
    columns = {
        name: read_per_row(values, name, n_rows)
        for name, values in per_row.items()
        if values is not None
    }
    return Data(features, y, weights, groups, classes, total_offset(columns), columns)


def total_offset(per_row: Mapping[str, Vector]) -> Vector | None:
    """Twice the time at risk gives twice the count: e^(η + log exposure)."""
    if "exposure" not in per_row:
        return per_row.get("offset")
    return np.log(per_row["exposure"]) + per_row.get("offset", 0.0)


def read_per_row(values: Any, name: str, n_rows: int) -> Vector:
    if name in ("offset", "entry") and isinstance(values, Real):
        values = np.full(n_rows, values)
    if name == "upper":
        return read_upper(values, n_rows)
    vector = as_vector(values, name, n_rows)
    if name == "event":
        is_flag = (vector == 0) | (vector == 1)
        require(is_flag, vector, name, "1 (observed) or 0 (censored)")
    elif name == "exposure":
        require(vector > 0, vector, name, "above 0")
    return vector


def read_weights(sample_weight: Any, n_rows: int) -> Vector | None:
    if sample_weight is None:
        return None
    weights = as_vector(sample_weight, "sample_weight", n_rows)
    require(weights >= 0, weights, "sample_weight", "0 or more")
    if not weights.any():
        raise InputError("sample_weight is zero in every row, so no data is left.")
    return weights


def weighted_as(
    data: AnyData, weighting: str | None, has_prior: bool, has_precision: bool = False
) -> AnyData:
    """The data, with the meaning of its weights settled.

    Only the ratios of sampling or precision weights matter, so they are scaled to a mean
    of 1. But a prior competes with their total, so then they stay as they are.
    """
    if weighting is not None:
        kinds = ("frequency", "sampling", "precision")
        check_choice(
            "weighting, unless it is None,", weighting, kinds[: 2 + has_precision]
        )
    if data.weights is None or weighting == "frequency":
        return data
    if weighting is None and are_whole(data.weights):
        return data
    unit = 1.0 if has_prior else data.n / len(data.y)
    weighting = weighting or "sampling"
    return replace(
        data, weights=data.weights / unit, weighting=weighting, weight_unit=unit
    )


def are_whole(weights: Vector) -> bool:
    """Up to rounding, as in 0.07 × 100."""
    return bool((np.abs(weights - np.rint(weights)) <= 1e-14 * weights).all())


def check_same_index(**named: Any) -> None:
    """Rows are paired by position, so pandas objects must label them alike."""
    indexed = [
        (name, values.index)
        for name, values in named.items()
        if hasattr(getattr(values, "index", None), "equals")
    ]
    for name, index in indexed[1:]:
        first, first_index = indexed[0]
        if len(index) == len(first_index) and not index.equals(first_index):
            raise InputError(
                f"The index of {name} differs from the index of {first}, so their rows "
                f"may not match. To pair them by label, pass {name}.loc[{first}.index]; "
                f"by position, {name}.to_numpy()."
            )


def check_groups(groups: Vector | None, cov: str) -> None:
    if (groups is None) == (cov == "cluster"):
        raise InputError(
            "cov='cluster' and groups= go together: give both, or neither."
        )
    if groups is not None and groups.min() == groups.max():
        raise InputError(
            "groups has only one cluster. Clustered errors need two or more."
        )


def read_groups(groups: Any, cov: str, sample_weight: Any) -> Vector | None:
    """The clusters of the rows that count, for a function that takes the data again."""
    if groups is not None:
        groups = encode(as_column(groups, "groups"), "groups")[1]
        weights = read_weights(sample_weight, len(groups))
        groups = groups if weights is None else groups[weights > 0]
    check_groups(groups, cov)
    return groups


def sample_of(x: Vector, sample_weight: Any, groups: Any, **per_row: Any) -> Data:
    """Data that has a response, and no columns."""
    no_columns = Features(np.empty((len(x), 0)), None)
    return with_vectors(no_columns, x, sample_weight, groups, **per_row)
