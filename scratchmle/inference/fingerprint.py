"""A few numbers that tell one response from another, without keeping it."""

import math
import zlib
from typing import NamedTuple

import numpy as np

from ..base.data import Data
from ..base.types import Vector


class Fingerprint(NamedTuple):
    totals: tuple[float, ...]  # of 1, y and y², over all rows and over the events
    n_rows: int
    order: int | None  # a checksum of some rows, where their order means something
    exposure: int | None = None  # likewise

    def matches(self, other: "Fingerprint") -> bool:
        if self.n_rows == other.n_rows and len({self.order, other.order} - {None}) > 1:
            return False
        n, _, squares = self.totals[:3]
        sizes = np.tile([n, math.sqrt(n * squares), squares], 2)
        return bool(
            (np.abs(np.subtract(self.totals, other.totals)) <= 1e-12 * sizes).all()
        )


def fingerprint(data: Data, is_ordered: bool) -> Fingerprint:
    """`is_ordered` says that each y belongs to its row of X, as in a regression."""
    y, weights = data.y, data.weights
    if data.classes is not None:
        y, weights = np.arange(len(data.classes), dtype=float), data.class_totals()
    of_events = totals = _totals(y, weights)
    if (event := data.per_row.get("event")) is not None:
        of_events = _totals(y, event if weights is None else event * weights)
    order = _checksum(data.y) if is_ordered else None
    exposure = None if data.offset is None else _checksum(data.offset)
    return Fingerprint(totals + of_events, len(data.y), order, exposure)


def _checksum(values: Vector) -> int:
    return zlib.crc32((values[:: 1 + len(values) // 4096] + 0.0).tobytes())


def _totals(y: Vector, weights: Vector | None) -> tuple[float, ...]:
    # einsum, since a BLAS dot product would wake threads that then slow the kernels.
    n, weighted = (len(y), y) if weights is None else (weights.sum(), y * weights)
    return (
        float(n),
        float(np.einsum("i->", weighted)),
        float(np.einsum("i,i", weighted, y)),
    )
