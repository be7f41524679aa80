"""The design matrix Z: X in coordinates where its units and offsets do no harm.

Usually Z = [1, (X − centre)/scale], which the kernels form block by block. A Hessian
loses twice as many digits as Z does, so if the columns are still nearly dependent (x,
x², …, x¹⁰, say), they are replaced by orthogonal ones from a QR factorisation.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..base.data import Data
from ..base.errors import InputError
from ..base.types import Matrix, Sums, Vector
from ..kernels.backend import Backend
from ..kernels.rows import Rows
from ..linalg import is_well_conditioned, solutions
from .backends import make_pass
from .collinearity import dependent_columns, rounding_noise
from .squares import SQUARES

SAMPLE = 256  # rows: any centre and scale of about the right size will do
GRAM_MARGIN = 1e-5  # ZᵀZ may lose 5 of its 16 digits


@dataclass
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

    @cached_property
    def level(self) -> Vector:
        """Coefficients for a flat line at about the height of y."""
        beta = np.zeros(len(self.to_user))
        if self.intercept:
            beta[0] = _middle(_sample(self.rows.y))
        return beta

    @cached_property
    def squares(self) -> Sums:
        """−½ RSS, Zᵀ(y − Zβ) and −ZᵀZ, at β = `level`."""
        rows = self.rows._replace(extra=None, offset=None)
        return make_pass(SQUARES, rows, [len(self.level)], self.backend)(self.level, 2)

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


@np.errstate(all="ignore")  # NaN in X is found later, from the sums
def rough_design(data: Data, intercept: bool, alpha: float, backend: Backend) -> Design:
    """Centre and scale the columns, judging by a few rows."""
    sample = _sample(data.X.values)
    centre = _middle(sample) if intercept else np.zeros(sample.shape[1])
    spread = np.add.reduce(np.abs(sample - centre)) / len(sample)
    rows = Rows(
        data.X.values,
        centre,
        _scale(spread, alpha / data.n),
        np.ascontiguousarray(data.more.get("y", data.y), dtype=float),
        data.weights,
        data.more.get("extra"),
        data.more.get("offset"),
    )
    return Design(rows, _undo(rows), intercept, alpha, backend, bool(spread.all()))


@np.errstate(all="ignore")
def checked_design(
    data: Data, intercept: bool, alpha: float, backend: Backend
) -> Design:
    """A design that one pass over all the rows has shown to be sound."""
    design = rough_design(data, intercept, alpha, backend)
    gram = -design.squares.hessian
    if design.is_sound(gram):
        design.scale_is_known &= gram.max() < 1e4 * data.n
        return design
    data.X.check_finite()
    return _orthogonal(design, data.n)


def _orthogonal(rough: Design, n: float) -> Design:
    """Z = QR, so Q = ZR⁻¹ spans the same space with orthogonal columns."""
    rows, used = rough.rows, rough.used
    X = np.asarray(rows.X, dtype=float)
    centre = _mean(X, rows.weights) if rough.intercept else rows.centre
    spread = np.maximum(X.max(axis=0) - centre, centre - X.min(axis=0))
    rows = rows._replace(centre=centre, scale=_scale(spread, rough.alpha / n))
    Z, to_user = rows.design(), _undo(rows)
    if not (np.isfinite(spread) & (rows.scale > 1e-300) & (rows.scale < 1e300)).all():
        raise InputError(
            "Each column's spread must lie between 1e-300 and 1e300. Change its unit."
        )

    weighted = Z if rows.weights is None else Z * np.sqrt(rows.weights)[:, None]
    if rough.alpha:  # the prior acts as one more row for each slope
        weighted = np.vstack([weighted, np.sqrt(rough.alpha) * to_user[1:]])
    triangle = np.linalg.qr(weighted[:, used], mode="r") / np.sqrt(n)
    if dependent := dependent_columns(triangle, rounding_noise(rows)[used]):
        columns = tuple(j + used.start - 1 for j in dependent if j + used.start > 0)
        return replace(rough, rows=rows, to_user=to_user, dependent=columns)

    R = np.eye(len(to_user))
    R[used, used] = triangle
    R[0] /= R[0, 0]  # so that the column of ones stays as it is
    inverse = np.linalg.inv(R)
    Q, ones = Z @ inverse[:, 1:], np.ones(len(centre))
    rows = rows._replace(X=Q, centre=0 * ones, scale=ones)
    return replace(rough, rows=rows, to_user=to_user @ inverse, scale_is_known=True)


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
