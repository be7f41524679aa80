"""A likelihood whose parameters each have a range of their own."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from ..base.bounds import REAL, Range
from ..base.data import Data
from ..base.types import Vector
from ..linalg import Affine
from .base import Likelihood, Prior


class BoundedLikelihood(Likelihood):
    def __init__(
        self,
        title: str,
        ranges: Mapping[str, Range],
        data: Data,
        prior: Prior | None = None,
        names: list[str] | None = None,  # if not simply those of `ranges`
    ) -> None:
        bounds = {k: (r.lower, r.upper) for k, r in ranges.items() if r != REAL}
        edges = {k: r.edges for k, r in ranges.items() if r.edges}
        super().__init__(title, names or list(ranges), data, bounds, edges, prior)
        self.ranges = list(ranges.values())

    @cached_property
    def to_user(self) -> Affine:  # type: ignore[override]
        return Affine(np.eye(len(self.ranges)))

    def allows(self, theta: Vector) -> bool:
        return all(map(Range.holds, self.ranges, theta))
