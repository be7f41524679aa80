"""A mixture's data: read, checked and ready for many passes; and a few rows to stand for it."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ...base.arrays import (
    Features,
    as_array,
    as_numbers,
    check_not_empty,
    read_features,
)
from ...base.data import Data, check_same_index, weighted_as, with_vectors
from ...base.errors import InputError
from ...base.limits import check_parameter_count
from ...base.options import check_count
from ...base.types import Matrix, Vector
from ...kernels.backend import Backend, choose_backend
from .parameters import Mixture, count_parameters
from .passes import Passes, Steps, checked, make_passes


@dataclass(frozen=True, eq=False)
class Points:
    data: Data  # in which X has lost `centre`. So have the means of its mixtures
    centre: Vector
    grain: Vector  # for each column, a spread that may be no more than rounding
    numbers: Vector  # each row's place in the user's X
    steps: Steps
    backend: Backend

    @property
    def X(self) -> Matrix:
        return self.data.X.values

    @cached_property
    def weights(self) -> Vector:
        return np.ones(len(self.X)) if self.data.weights is None else self.data.weights

    @cached_property
    def passes(self) -> Passes:
        return make_passes(self.X, self.data.weights, self.steps, self.backend)

    @cached_property
    def normal(self) -> Mixture:
        """One component that fits all the rows, without its correlations."""
        mean = np.einsum("i,ij->j", self.weights, self.X) / self.data.n
        variances = (
            np.einsum("i,ij->j", self.weights, (self.X - mean) ** 2) / self.data.n
        )
        variances[variances == 0] = 1
        return Mixture(np.ones(1), mean[None], np.diag(variances)[None])

    def observations(self, rows: Vector) -> float:
        """How many these rows are. Only a frequency stands for several."""
        if self.data.weighting == "frequency":
            return float(self.weights[rows].sum())
        return float(len(rows))

    def take(self, rows: Vector, **changes: Any) -> "Points":
        data = replace(self.data.take(rows), **changes)
        return replace(self, data=data, numbers=self.numbers[rows])


def read_table(X: Any) -> Features:
    """X as a table, though it may be one column."""
    if isinstance(X, Features) or hasattr(type(X), "columns"):
        return read_features(X)
    values = as_numbers(as_array(X, "X"), "X")
    check_not_empty(values.shape)
    return read_features(values[:, None] if values.ndim == 1 else values)


def read_points(
    model: Any, steps: Steps, X: Any, sample_weight: Any, groups: Any
) -> Points:
    """The arguments of `fit`."""
    check_count("n_components", model.n_components)
    backend = checked(choose_backend(model.backend, model.n_jobs), model.backend, steps)
    check_same_index(X=X, sample_weight=sample_weight, groups=groups)
    features = read_table(X)
    check_parameter_count(
        count_parameters(model.n_components, len(features.names)),
        "Use fewer components or columns.",
    )
    features = features._replace(values=np.array(features.values, float, order="F"))
    features.check_finite()
    with np.errstate(all="ignore"):  # the sizes are checked below
        totals = features.values.sum(axis=1)  # by which `compare` knows the data
    every = with_vectors(features, totals, sample_weight, groups)
    data = weighted_as(every.counted(), model.weighting, has_prior=False)
    numbers = np.arange(len(totals))
    if every.weights is not None:
        numbers = numbers[every.weights > 0]

    values = data.X.values
    low, high = values.min(axis=0), values.max(axis=0)
    for name, size in zip(features.names, np.maximum(high, -low), strict=True):
        if size and not 1e-100 < size < 1e100:
            raise InputError(
                f"The size of column {name!r} must lie between 1e-100 and 1e100, since "
                f"powers of it are needed, but is {size:g}. Change its unit."
            )
    some = values[:: 1 + len(values) // 2000]
    middle = np.median(some, axis=0)
    grain = 1e-11 * np.median(np.abs(some - middle), axis=0)
    centre = np.clip(0, low, high)  # no value grows, so none loses a digit
    values -= centre
    return Points(data, centre, grain, numbers, steps, backend)


# ---- The search sees the same rows, in whatever order they came


def tallied(points: Points) -> tuple[Vector, Vector]:
    """The place of each distinct row, in sorted order, and its total weight."""
    X = points.X
    order = np.argsort(X[:, 0])
    first_column = X[order, 0]
    is_new = np.append(True, first_column[1:] != first_column[:-1])
    tied = np.flatnonzero(~(is_new & np.append(is_new[1:], True)))
    if len(tied) and X.shape[1] > 1:  # only these need the other columns
        order[tied] = order[tied[np.lexsort(X[order[tied]].T[::-1])]]
        is_new[tied[1:]] = (X[order[tied[1:]]] != X[order[tied[:-1]]]).any(axis=1)
    if is_new.all() or points.data.weighting != "frequency":  # then no row repeats
        return order, points.weights[order]
    firsts = np.flatnonzero(is_new)
    return order[firsts], np.add.reduceat(points.weights[order], firsts)


def subsample(
    points: Points, rows: Vector, weights: Vector, size: int, mixture: Mixture | None
) -> Points:
    """About `size` of the tallied rows, weighted to stand for them all.

    An even sample would miss a small cluster. So a tenth of it is the rows that the
    mixture, if any, explains worst, and those stand only for themselves.
    """
    odd, ordinary = np.empty(0, int), weights.copy()
    if mixture is not None:
        loglik = points.passes.e_step(mixture)[0][rows]
        odd = np.flatnonzero(loglik < np.partition(loglik, size // 10)[size // 10])
        ordinary[odd] = 0
    running = ordinary.cumsum()
    stride = running[-1] / size
    picks = np.searchsorted(running, (np.arange(size) + 0.4142) * stride)
    picks, times = np.unique(picks, return_counts=True)
    standing_for = np.append(stride * times, weights[odd])
    return points.take(
        rows[np.append(picks, odd)], weights=standing_for, weighting="sampling"
    )
