"""One checked sample, and the statistics that estimates are made of."""

from functools import cached_property
from typing import Any

import numpy as np

from ..base.arrays import as_vector, check_not_empty, require
from ..base.data import Data, check_same_index, sample_of, weighted_as
from ..base.errors import InputError
from ..base.support import Support
from ..base.types import Vector
from ..kernels.backend import check_backend


class Sample(Data):
    @property
    def x(self) -> Vector:
        return self.y

    @property
    def event(self) -> Vector | None:
        """1 where the lifetime ended and 0 where it was censored; None if none was."""
        return self.per_row.get("event")

    @cached_property
    def events(self) -> float:
        return self.n if self.event is None else self.total(self.event)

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
    family: Any, x: Any, y: None, sample_weight: Any, event: Any, groups: Any
) -> Sample:
    """The arguments of a distribution's `fit`."""
    check_no_response(y)
    check_backend(family.backend)
    if event is not None and not family.is_lifetime:
        raise InputError(
            f"{family.title} takes no censored data. Use a lifetime family, such as Weibull."
        )
    sample = read_sample(x, family.support, sample_weight, event, groups)
    return weighted_as(
        sample, family.weighting, getattr(family, "prior", None) is not None
    )


def read_sample(
    x: Any, support: Support, sample_weight: Any, event: Any, groups: Any
) -> Sample:
    check_same_index(x=x, sample_weight=sample_weight, event=event, groups=groups)
    values = as_vector(x, "x")
    check_not_empty(values.shape, "x")
    data = sample_of(values, sample_weight, groups, event=event)
    require(support.holds(values), values, "x", support.words)
    data = data.counted()
    is_censored = event is not None and not data.per_row["event"].all()
    per_row = data.per_row if is_censored else {}
    sample = Sample(data.X, data.y, data.weights, data.groups, per_row=per_row)
    size = max(map(abs, sample.ends))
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
            "A distribution has no y. Give event= or sample_weight= by name."
        )
