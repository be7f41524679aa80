"""The columns that an empty cell of an interaction leaves nothing to estimate from.

If no row has a = r and b = v, the column a[T.r]:b[T.v] is 0. If the empty cell has a base
level, some column is a sum of others instead. As in R, the later column is left out.

They are found on one row for each cell that the data has, with arbitrary numbers in place
of measurements. So collinearity among measurements is left for the model to report.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..types import Matrix, Vector
from .values import Categories, Values

ROUNDING = 1e-9
BLOCK = 64  # columns projected in one matrix product
MultiplyOut = Callable[[dict[str, Values], int], tuple[Matrix, list[str], Vector]]


class Alias(NamedTuple):
    """In every cell that the fit had, X[:, left_out] = X[:, basis] @ weights."""

    factors: list[str]
    left_out: Vector
    basis: Vector
    weights: Matrix

    def fails_in(self, X: Matrix) -> Vector:
        """The rows whose prediction would depend on which columns were left out."""
        basis, left_out = X[:, self.basis], X[:, self.left_out]
        size = np.abs(np.hstack([basis, left_out])).max(axis=1)
        with np.errstate(invalid="ignore"):
            gap = np.abs(left_out - basis @ self.weights).max(axis=1)
        return gap > ROUNDING * size


def find_aliases(
    terms: list[tuple[str, ...]], values: dict[str, Values], multiply_out: MultiplyOut
) -> list[Alias]:
    codes = {name: c for name in values if (c := _codes(values[name])) is not None}
    # The slopes in x, x:a and x:a:b can repeat one another, but not a, or z:a.
    groups: dict[frozenset[str], dict[int, set[str]]] = {}
    for place, term in enumerate(terms):
        measured = frozenset(term) - set(codes)
        groups.setdefault(measured, {})[place] = set(term) - measured

    aliases = []
    for measured, group in groups.items():
        if not (cells := _factors_around_empty_cells(group, measured, values, codes)):
            continue
        rows = _one_row_a_cell(cells - measured, measured, values, codes)
        probe, n_rows = _with_arbitrary_numbers(values, rows, measured)
        matrix, _, term_of_column = multiply_out(probe, n_rows)
        places = [place for place, factors in group.items() if factors <= cells]
        columns = np.flatnonzero(np.isin(term_of_column, places))
        matrix = matrix[: n_rows if len(rows) else 0, columns]
        is_new, weights = _independent_columns(matrix)
        if not is_new.all():
            aliases.append(
                Alias(sorted(cells), columns[~is_new], columns[is_new], weights)
            )
    return aliases


def _codes(values: Values) -> Vector | None:
    """Each row's level, for categories and for a column of 0s and 1s."""
    if isinstance(values, Categories):
        return values.data.cat.codes.to_numpy()
    ones = values.data == 1
    if values.width == 1 and 0 < ones.sum() == np.count_nonzero(values.data) < len(
        ones
    ):
        return ones[:, 0]
    return None


def _factors_around_empty_cells(
    group: dict[int, set[str]],
    measured: frozenset[str],
    values: dict[str, Values],
    codes: dict[str, Vector],
) -> set[str]:
    """The factors of the terms that have an empty cell, and those crossed with them."""
    found: set[str] = set()
    for factors in group.values():
        levels = [values[name] for name in factors]
        # Alone, only a level that C(levels=...) names can be empty.
        if len(factors | measured) > 1 or any(
            isinstance(v, Categories) for v in levels
        ):
            n_cells = math.prod(
                v.width if isinstance(v, Categories) else 2 for v in levels
            )
            if len(_one_row_a_cell(factors, measured, values, codes)) < n_cells:
                found |= factors | measured
    return found.union(*(factors for factors in group.values() if factors & found))


def _one_row_a_cell(
    factors: set[str],
    measured: frozenset[str],
    values: dict[str, Values],
    codes: dict[str, Vector],
) -> Vector:
    """A row where a measurement is 0 says nothing of its slope, so it does not count."""
    counts = np.all([values[name].data.any(axis=1) for name in measured], axis=0)
    if not factors:
        return np.flatnonzero(counts)[:1]
    cells = pd.DataFrame({name: codes[name] for name in factors})
    if measured:
        cells = cells[counts]
    return cells.drop_duplicates().index.to_numpy()


def _with_arbitrary_numbers(
    values: dict[str, Values], rows: Vector, measured: frozenset[str]
) -> tuple[dict[str, Values], int]:
    """Those rows, often enough that a spline's columns can be told apart in each cell."""
    width = math.prod(values[name].width for name in measured)
    rows = np.tile(rows if len(rows) else [0], 2 * width - 1)
    probe = {name: factor.take(rows) for name, factor in values.items()}
    rng = np.random.default_rng(0)
    for name in sorted(measured):
        numbers = rng.uniform(1, 2, probe[name].data.shape)
        probe[name] = replace(probe[name], data=numbers)
    return probe, len(rows)


def _independent_columns(matrix: Matrix) -> tuple[Vector, Matrix]:
    """Which columns are no combination of earlier ones, and the others' weights on them.

    This is Gram-Schmidt. Each projection is made twice, to remove its own rounding.
    """
    is_new = np.zeros(matrix.shape[1], bool)
    basis, rank = np.empty((min(matrix.shape), len(matrix))), 0
    nonzero = np.flatnonzero(matrix.any(axis=0))
    for start in range(0, len(nonzero), BLOCK):
        places, first = nonzero[start : start + BLOCK], rank
        block = matrix[:, places].T
        block = block / np.linalg.norm(block, axis=1, keepdims=True)
        for place, column in zip(places, _outside(basis[:first], block), strict=True):
            rest = _outside(basis[first:rank], column)
            if (length := np.linalg.norm(rest)) > ROUNDING:
                basis[rank], is_new[place] = rest / length, True
                rank += 1
    R = basis[:rank] @ matrix
    return is_new, np.linalg.solve(R[:, is_new], R[:, ~is_new])


def _outside(basis: Matrix, vectors: Matrix) -> Matrix:
    """What is left of the vectors outside the span of some orthonormal rows."""
    for _ in range(2):
        vectors = vectors - (vectors @ basis.T) @ basis
    return vectors
