"""The design: which columns each predictor has, and the coordinates that they are in.

In Z, the units and offsets of X do no harm. Usually Z = [1, (X − centre)/scale], which
the kernels form block by block. A Hessian loses twice as many digits as Z does, so if
the columns are still nearly dependent (x, x², …, x¹⁰, say), they are replaced by
orthogonal ones from a QR factorisation.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..base.arrays import Features
from ..base.columns import select_columns
from ..base.data import Data
from ..base.errors import InputError
from ..base.types import Matrix, SumsFunction, Vector
from ..kernels.backend import Backend
from ..kernels.loops import python_pass
from ..kernels.passes import compiled_pass
from ..kernels.rows import Rows
from ..linalg import EPSILON, is_well_conditioned, solutions
from .chain_rule import numpy_pass
from .family import Cut, Family, Parameter
from .orthogonal import orthogonal
from .squares import SQUARES

SAMPLE = 256  # rows: any centre and scale of about the right size will do
GRAM_MARGIN = 1e-5  # ZᵀZ may lose 5 of its 16 digits


@dataclass(frozen=True, eq=False)
class Design:
    rows: Rows
    to_user: Matrix  # T: the coefficients of [1, X] are T times those of Z
    intercept: bool
    alpha: float
    backend: Backend
    scale_is_known: bool = True  # no row dwarfs those that set the scale
    dependent: tuple[int, ...] = ()  # the columns of X that are collinear

    @property
    def used(self) -> slice:
        """The columns of Z that have a coefficient."""
        return slice(0 if self.intercept else 1, None)

    def gram(self) -> Matrix:
        """ZᵀZ, with each row counted by its weight."""
        rows, width = self.rows, len(self.to_user)
        if self.backend.name == "numpy":
            Z = design_matrix(rows)
            return Z.T @ Z if rows.weights is None else (Z.T * rows.weights) @ Z
        rows = rows._replace(extra=(), offset=None)
        squares = make_pass(SQUARES, rows, [width], self.backend)
        return -squares(np.zeros(width), 2).hessian

    def is_sound(self, gram: Matrix) -> bool:
        """Whether this ZᵀZ, or ZᵀWZ, is far enough from singular to work with."""
        if self.alpha:
            root = np.sqrt(self.alpha) * self.to_user[1:]
            gram = gram + root.T @ root
        floor = gram[0, 0] * (rounding_noise(self.rows) ** 2 + 1e-200)
        used = self.used
        return is_well_conditioned(gram[used, used], GRAM_MARGIN, floor[used])

    def basis(self, kept: list[int]) -> tuple[Matrix, Matrix]:
        """For a predictor with only some columns of [1, X]: (E, A), such that its
        coefficients are Eφ on Z and Aφ in the user's units."""
        if len(kept) == len(self.to_user):
            return np.identity(len(kept)), self.to_user
        others = np.delete(self.to_user, kept, axis=0)
        embedding = solutions(others, np.zeros(len(others))).matrix
        return embedding, self.to_user[kept] @ embedding


class Part(NamedTuple):
    """One linear predictor's share of the working coordinates."""

    kept: list[int]  # its columns of [1, X]
    width: int  # its coefficients on the first `width` columns of Z are…
    embedding: Matrix  # …this matrix times its φ
    to_user: Matrix


def layout(
    family: Family, X: Features, intercept: bool
) -> tuple[list[str], list[list[int]]]:
    """The parameters' names, and each predictor's columns of [1, X]."""
    shared = [p.name for p in family.predictors if isinstance(p, Parameter)]
    if isinstance(family.predictors[-1], Cut):  # the cuts are the intercepts
        intercept = False
    reserved = [*shared, "intercept"] if intercept else shared
    labels = ["intercept", *column_names(X.names, reserved)]
    names, kept = [], []
    for predictor in family.predictors:
        if isinstance(predictor, Parameter):
            names.append(predictor.name)
            kept.append([0])
            continue
        columns = list(range(1, len(labels)))
        if predictor.columns is not None:
            chosen = select_columns(X, predictor.columns, predictor.prefix.rstrip("_"))
            columns = [1 + j for j in chosen]
        if intercept or predictor.always_has_intercept:
            columns = [0, *columns]
        names += [predictor.prefix + labels[j] for j in columns]
        kept.append(columns)
    return names, kept


def column_names(names: list[str], reserved: list[str]) -> list[str]:
    """The columns' names, kept apart from those of the model's own parameters."""
    return [f"{name} (column)" if name in reserved else name for name in names]


def coefficient_table(kept: list[list[int]], theta: Vector, n_columns: int) -> Matrix:
    """A row of (intercept, slopes) for each predictor, with 0 for a column it lacks."""
    table, start = np.zeros((len(kept), 1 + n_columns)), 0
    for row, columns in zip(table, kept, strict=True):
        row[columns] = theta[start : start + len(columns)]
        start += len(columns)
    return table


def most_parameters(family: Family, X: Features) -> int:
    """The size of the Hessian that a pass forms."""
    count = 0
    for predictor in family.predictors:
        has_slopes = not isinstance(predictor, Parameter) and predictor.columns != ()
        count += 1 + X.values.shape[1] if has_slopes else 1
    return count


def row_arguments(family: Family, data: Data) -> tuple[Vector, ...]:
    """What the family's `row_terms` takes after η."""
    vectors = (data.y,) if family.arguments is None else family.arguments(data)
    return tuple(np.ascontiguousarray(vector, dtype=float) for vector in vectors)


def design_matrix(rows: Rows) -> Matrix:
    """Z itself. The kernels never need it whole."""
    Z = np.empty((len(rows.X), 1 + len(rows.centre)), order="F")
    Z[:, 0] = 1
    np.subtract(rows.X, rows.centre, out=Z[:, 1:])
    Z[:, 1:] /= rows.scale
    return Z


def make_pass(
    family: Family, rows: Rows, widths: Sequence[int], backend: Backend
) -> SumsFunction:
    """β ↦ (ℓ, score, Hessian), by one pass over Z on this backend."""
    if family.kernel and backend.name == "cython":
        return compiled_pass(family.kernel, rows, widths, backend.threads)
    Z, sums = design_matrix(rows), family.sums
    if family.kernel and backend.name == "python":
        return python_pass(family.kernel, Z, rows, widths)
    if sums is None:
        return numpy_pass(family.row_terms, Z, rows, widths)
    w = 1.0 if rows.weights is None else rows.weights
    offset = 0.0 if rows.offset is None else rows.offset
    return lambda beta, order: sums(beta, Z, rows.y, w, offset, order)


@np.errstate(all="ignore")  # NaN in X is found later, from the sums
def rough_design(
    data: Data,
    arguments: tuple[Vector, ...],
    intercept: bool,
    alpha: float,
    backend: Backend,
) -> Design:
    """Centre and scale the columns, judging by a few rows."""
    sample = _sample(data.X.values)
    centre = _middle(sample) if intercept else np.zeros(sample.shape[1])
    spread = np.add.reduce(np.abs(sample - centre)) / len(sample)
    scale, y, extra = _scale(spread, alpha / data.n), arguments[0], arguments[1:]
    rows = Rows(data.X.values, centre, scale, y, data.weights, extra, data.offset)
    return Design(rows, _undo(rows), intercept, alpha, backend, bool(spread.all()))


@np.errstate(all="ignore")
def checked_design(rough: Design, gram: Matrix, data: Data) -> Design:
    """The rough design if its ZᵀZ, over all the rows, is sound; or else a better one."""
    if not rough.is_sound(gram):
        data.X.check_finite()
        return _orthogonal(rough, data.n)
    return rough if gram.max() < 1e4 * data.n else replace(rough, scale_is_known=False)


def typical(values: Vector) -> float:
    """A number from the middle of these, found without reading them all."""
    return float(_middle(_sample(values)))


def rounding_noise(rows: Rows) -> Vector:
    """How much of each column of Z may be mere rounding of X.

    Centring makes a column small, but its rounding errors stay as large as they were.
    """
    noise = np.zeros(1 + len(rows.centre))
    noise[1:] = 4 * EPSILON * np.abs(rows.centre) / rows.scale
    return noise


def _orthogonal(rough: Design, n: float) -> Design:
    """The design with every row's say in its centre and scale, and orthogonal columns."""
    rows = rough.rows
    X = np.asarray(rows.X, dtype=float)
    centre = _mean(X, rows.weights) if rough.intercept else rows.centre
    spread = np.maximum(X.max(axis=0) - centre, centre - X.min(axis=0))
    rows = rows._replace(centre=centre, scale=_scale(spread, rough.alpha / n))
    Z, to_user = design_matrix(rows), _undo(rows)
    if not (np.isfinite(spread) & (rows.scale > 1e-300) & (rows.scale < 1e300)).all():
        raise InputError(
            "Each column's spread must lie between 1e-300 and 1e300. Change its unit."
        )

    root = np.sqrt(rough.alpha / n) * to_user[1:] if rough.alpha else None
    found = orthogonal(Z, rows.weights, n, root, rounding_noise(rows), rough.used)
    if found.dependent:
        return replace(rough, rows=rows, to_user=to_user, dependent=found.dependent)
    ones = np.ones(len(centre))
    rows = rows._replace(X=found.Q, centre=0 * ones, scale=ones)
    to_user = to_user @ found.directions
    return replace(rough, rows=rows, to_user=to_user, scale_is_known=True)


def _sample(values: Matrix) -> Matrix:
    return np.asarray(values[:: 1 + len(values) // SAMPLE], dtype=float)


def _middle(sample: Matrix) -> Vector:
    """The median. A mean would follow one wild value, and cost the rest their digits."""
    return np.sort(sample, axis=0)[len(sample) // 2].copy()


def _mean(X: Matrix, weights: Vector | None) -> Vector:
    """Measured from the first row, so that it is exact for a constant."""
    return X[0] + np.average(X - X[0], axis=0, weights=weights)


def _scale(spread: Vector, prior_precision: float) -> Vector:
    """A power of two, so that dividing by it is exact; 1 where the spread is 0.

    A column that is too small to outweigh the prior takes the prior's scale.
    """
    exponent = np.frexp(np.maximum(spread, prior_precision**0.5))[1]
    return np.ldexp(1.0, exponent)


def _undo(rows: Rows) -> Matrix:
    """b₀ + Σ bⱼ(xⱼ − centreⱼ)/scaleⱼ, as an intercept and slopes on x itself."""
    size = 1 + len(rows.scale)
    to_user = np.eye(size)
    to_user.flat[size + 1 :: size + 1] = 1 / rows.scale
    to_user[0, 1:] = -rows.centre / rows.scale
    return to_user
