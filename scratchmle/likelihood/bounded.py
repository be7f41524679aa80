"""A likelihood whose working coordinates are its parameters, each with its own range."""

from collections.abc import Mapping

import numpy as np

from ..base.bounds import REAL, Range
from ..base.data import Data
from ..base.types import Vector
from ..linalg import Affine
from .base import Likelihood


class BoundedLikelihood(Likelihood):
    def __init__(self, title: str, ranges: Mapping[str, Range], data: Data) -> None:
        self.title, self.names, self.data = title, list(ranges), data
        self.n, self.n_rows, self.weights = data.n, len(data.y), data.weights
        self.to_user = Affine(np.eye(len(ranges)))
        self.ranges = list(ranges.values())
        self.bounds = {k: (r.lower, r.upper) for k, r in ranges.items() if r != REAL}
        self.edges = {k: r.edges for k, r in ranges.items() if r.edges}

    def allows(self, theta: Vector) -> bool:
        return all(map(Range.holds, self.ranges, theta))
