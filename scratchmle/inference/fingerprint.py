"""A few numbers that tell one data set from another, without keeping its rows."""

import zlib
from typing import NamedTuple, TypeAlias

import numpy as np

from ..base.data import Data
from ..base.types import Matrix, Vector
from ..kernels.rows import MULTIPLIERS, Rows
from ..likelihood.base import Likelihood
from ..likelihood.design import Design
from ..likelihood.regression import RegressionLikelihood

Totals: TypeAlias = tuple[float, float, float]  # Σw, Σwy and Σwy²

SKETCH_ROWS = 128
SAMPLE = 2048  # rows: reading all of a large X once more would slow every fit
POSITIVE = np.abs(MULTIPLIERS[:4099])  # so that the ones never fold to 0
# Where in each of SAMPLE equal stretches a row is taken. An even stride could keep step
# with a panel, and see only one of its waves.
PLACES = np.arange(SAMPLE) + 1e4 * MULTIPLIERS[:SAMPLE] % 1


class Folded(NamedTuple):
    """Some rows, scaled at random and added up into a few. A fit does no more than that."""

    n_rows: int
    X: Matrix
    offset: Matrix | None
    centre: Vector
    scale: Vector

    def matrix(self) -> Matrix:
        """[Z, offset] in the folded rows."""
        ones = _fold(np.ones((self.n_rows, 1)))
        offset = 0 * ones if self.offset is None else self.offset
        return np.hstack([ones, (self.X - ones * self.centre) / self.scale, offset])


class Sketch(NamedTuple):
    """A linear relation between columns survives folding, and a false one almost never."""

    some: Folded  # from a sample of the rows
    every: Folded | None  # from all the rows, if those miss all of a column's variety
    checksums: Vector | None = None  # of [Z, offset], if only a sample was folded


class Fingerprint(NamedTuple):
    responses: list[Totals]  # of each coding of y, or a custom model's guesses at it
    is_guess: bool
    events: Totals | None  # over the rows that were not censored, if some were
    n_rows: int
    order: int | None  # a checksum of some rows, where y goes with a row of X
    has_classes: bool
    vectors: tuple[str, ...]  # what came beside X and y
    groups: int | None  # a checksum of the clusters
    weighting: str | None  # None without weights
    weight_unit: float
    sketch: Sketch | None
    uppers: Totals | None = None  # of the finite upper ends of any intervals
    entries: Totals | None = None
    trials: Totals | None = None  # what y is out of, if it counts successes


def fingerprint(likelihood: Likelihood, with_sketch: bool) -> Fingerprint:
    data, guesses = likelihood.data, likelihood.possible_responses()
    # Precision weights are part of the model, and not of the data.
    weights = None if data.weighting == "precision" else data.weights
    some_y = _spaced(data.y)
    if data.classes is None:
        responses = [_totals(y, weights) for y in guesses or [data.y]]
    else:
        ranks = data.classes.argsort().argsort()  # whatever order was declared
        codings = [np.arange(len(ranks)), ranks]
        if data.classes.dtype.kind in "iuf":
            codings.append(data.classes)
        totals, values = data.class_totals(), np.array(codings, dtype=float)
        sums, squares = (values @ totals).tolist(), (values**2 @ totals).tolist()
        responses = [(data.n, *pair) for pair in zip(sums, squares, strict=True)]
        some_y = ranks[some_y.astype(int)]
    events = None
    if data.is_censored:
        event = 1.0 * data.is_exact
        events = _totals(data.y, event if weights is None else event * weights)

    order = sketch = trials = None
    if isinstance(likelihood, RegressionLikelihood):
        order = _checksum(some_y)
        sketch = _sketch(likelihood.design) if with_sketch else None
        if (size := likelihood.family.size) is not None:
            trials = _totals(data.per_row.get(size, np.ones(len(data.y))), weights)
    return Fingerprint(
        responses,
        guesses is not None,
        events,
        len(data.y),
        order,
        data.classes is not None,
        data.vectors,
        groups_checksum(data.groups),
        None if data.weights is None else data.weighting,
        data.weight_unit,
        sketch,
        _uppers(data, weights) if data.has_intervals else None,
        None if data.entry is None else _totals(data.entry, weights),
        trials,
    )


def _uppers(data: Data, weights: Vector | None) -> Totals:
    """In logs, since an upper end may be vast."""
    rows = ~data.is_exact & (data.upper < np.inf)
    return _totals(np.log(data.upper[rows]), None if weights is None else weights[rows])


def groups_checksum(groups: Vector | None) -> int | None:
    """The same however the clusters are labelled."""
    if groups is None:
        return None
    _, first, codes = np.unique(_spaced(groups), True, True)
    return _checksum(first[codes]) ^ int(np.count_nonzero(np.bincount(groups)))


def _spaced(values: Vector) -> Vector:
    return values[:: 1 + len(values) // 4096]


def _checksum(values: Vector) -> int:
    return zlib.crc32((values + 0.0).tobytes())


def _totals(y: Vector, weights: Vector | None) -> Totals:
    # einsum, since a BLAS dot product would wake threads that then slow the kernels.
    n, weighted = (len(y), y) if weights is None else (weights.sum(), y * weights)
    return (
        float(n),
        float(np.einsum("i->", weighted)),
        float(np.einsum("i,i", weighted, y)),
    )


def _sketch(design: Design) -> Sketch:
    rows = design.rows
    if len(rows.X) <= SAMPLE:
        every = _folded(rows, slice(None))
        return Sketch(every, every)
    some = _folded(rows, (PLACES * (len(rows.X) / SAMPLE)).astype(int))
    if len(unseen(some.matrix())):
        return Sketch(some, _folded(rows, slice(None)), _checksums(design))
    return Sketch(some, None, _checksums(design))


def _checksums(design: Design) -> Vector:
    """Σ rᵢzᵢ over all the rows. The kernels find it on their way; NumPy takes a pass."""
    rows, size = design.rows, len(MULTIPLIERS)
    total = np.zeros(2 + len(rows.centre))
    if design.checksums:
        total[:-1] = design.checksums[0]
    else:
        for first in range(0, len(rows.X), size):
            X = rows.X[first : first + size] - rows.centre
            r = MULTIPLIERS[: len(X)]
            total[:-1] += np.append(r.sum(), r @ X / rows.scale)
    if rows.offset is not None:
        total[-1] = np.einsum("i,i", np.resize(MULTIPLIERS, len(rows.X)), rows.offset)
    return total


def unseen(sketch: Matrix) -> Vector:
    """The columns that are constant in the sketch's rows, such as a rare dummy."""
    levels = sketch[:, 1:-1] / sketch[:, :1]
    return 1 + np.flatnonzero(np.abs(levels - levels[0]).max(axis=0) < 1e-9)


def _folded(rows: Rows, chosen: slice | Vector) -> Folded:
    X = rows.X[chosen]
    offset = None if rows.offset is None else _fold(rows.offset[chosen, None])
    return Folded(len(X), _fold(X), offset, rows.centre, rows.scale)


def _fold(columns: Matrix) -> Matrix:
    """Row i, times its multiplier, goes to row i mod size."""
    n, width = columns.shape
    size = max(min(SKETCH_ROWS, n // 2), 1)
    multipliers = POSITIVE[:n] if n <= SAMPLE else np.resize(POSITIVE, n)
    whole = n // size * size
    stacked = columns[:whole].reshape(whole // size, size, width)
    total = np.einsum("ik,ikj->kj", multipliers[:whole].reshape(-1, size), stacked)
    total[: n - whole] += multipliers[whole:, None] * columns[whole:]
    return total
