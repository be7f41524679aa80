"""A likelihood whose working coordinates are its parameters, each with its own range."""

from collections.abc import Mapping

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
    ) -> None:
        bounds = {k: (r.lower, r.upper) for k, r in ranges.items() if r != REAL}
        edges = {k: r.edges for k, r in ranges.items() if r.edges}
        super().__init__(title, list(ranges), data, bounds, edges, prior)
        self.to_user = Affine(np.eye(len(ranges)))
        self.ranges = list(ranges.values())

    def allows(self, theta: Vector) -> bool:
        return all(map(Range.holds, self.ranges, theta))
