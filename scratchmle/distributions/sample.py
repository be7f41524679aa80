"""One checked sample, and the statistics that estimates are made of."""

from functools import cached_property
from typing import Any

import numpy as np

from ..base.arrays import as_vector, check_not_empty
from ..base.data import Data, check_same_index, sample_of, weighted_as, within
from ..base.errors import InputError
from ..base.types import Vector
from ..kernels.backend import check_backend
from ..models.lifetime_starts import stand_in


class Sample(Data):
    @property
    def x(self) -> Vector:
        return self.y

    @cached_property
    def events(self) -> float:
        """How many lifetimes are known to have ended."""
        return self.total(self.upper < np.inf) if self.is_censored else self.n

    @cached_property
    def rough(self) -> "Sample":
        """For a first guess: the sample with one value in place of each interval."""
        return stand_in(self)

    @property
    def n_independent(self) -> float:
        """At worst, the rows of a cluster are copies, and tell no more than one does."""
        return self.n if self.groups is None else float(len(np.unique(self.groups)))

    @cached_property
    def ends(self) -> tuple[float, float]:
        return self.y.min(), self.y.max()

    @cached_property
    def average(self) -> float:
        """x̄. Rounding is kept from moving it off a constant sample."""
        return min(max(self.mean(self.y), self.ends[0]), self.ends[1])

    @cached_property
    def deviation(self) -> float:
        squares = self.y - self.average
        squares *= squares
        return np.sqrt(self.mean(squares))

    @cached_property
    def log_mean(self) -> float:
        return self.mean(np.log(self.y))

    def seen(self, rows: slice) -> tuple[Vector, Vector, Vector | None]:
        """Some rows' (lower, upper, entry), as likelihood/censoring.py takes them."""
        entry = None if self.entry is None else self.entry[rows]
        return self.y[rows], self.upper[rows], entry

    def quantile(self, values: Vector, q: Any) -> Any:
        return np.quantile(values, q, weights=self.weights, method="inverted_cdf")

    def standing_for(self, x: Any, weights: Any) -> "Sample":
        """A few weighted values, in place of all the rows."""
        return Sample(**vars(sample_of(np.array(x, dtype=float), weights, None)))

    def tally(self) -> "Sample":
        """Whole numbers, each once, weighted by how often it occurs."""
        if not 100 + self.ends[1] < len(self.y):
            return self
        frequencies = np.bincount(self.y.astype(np.intp), self.weights)
        seen = np.flatnonzero(frequencies)
        return self.standing_for(seen, frequencies[seen])


def read_sample_of(
    family: Any, x: Any, y: None, sample_weight: Any, groups: Any, **watched: Any
) -> Sample:
    """The arguments of a distribution's `fit`. `watched` is any event, upper and entry."""
    check_no_response(y)
    check_backend(family.backend)
    sample = read_sample(x, family, sample_weight, groups, **watched)
    return weighted_as(
        sample, family.weighting, getattr(family, "prior", None) is not None
    )


def read_sample(
    x: Any, family: Any, sample_weight: Any, groups: Any, **watched: Any
) -> Sample:
    given = [name for name, values in watched.items() if values is not None]
    if given and not family.is_lifetime:
        raise InputError(
            f"{family.title} takes no censored data, and so no {given[0]}. Use a "
            "lifetime family, such as Weibull."
        )
    check_same_index(x=x, sample_weight=sample_weight, groups=groups, **watched)
    values = as_vector(x, "x")
    check_not_empty(values.shape, "x")
    data = sample_of(values, sample_weight, groups, **watched)
    data = within(family.support, data, "x").counted()
    sample = Sample(data.X, data.y, data.weights, data.groups, per_row=data.per_row)
    size = max(map(abs, sample.rough.ends if sample.has_intervals else sample.ends))
    if size and not 1e-100 < size < 1e100:
        raise InputError(
            "The size of x must lie between 1e-100 and 1e100, since powers of it are "
            "needed. Change its unit."
        )
    return sample


def check_no_response(y: Any) -> None:
    """scikit-learn passes y=None. Anything else was meant for something, so never ignore it."""
    if y is not None:
        raise InputError(
            "A distribution has no y. Give event=, upper= or sample_weight= by name."
        )
