"""The Gaussian classifier's checks, and the plumbing around its maths."""

from itertools import compress
from numbers import Real
from typing import Any

import numpy as np

from ..base.data import Data
from ..base.errors import CollinearityError, InputError, listing
from ..base.limits import check_table_size
from ..base.types import Matrix, Vector
from ..linalg import EPSILON, balanced_eigh, is_well_conditioned
from .classifier_checks import check_has_columns

KINDS = ("full", "pooled", "diagonal", "spherical")
MARGIN = 1e-12  # a smaller eigenvalue of the correlations is mostly rounding


def check_shrinkage(shrinkage: Any) -> None:
    if not (isinstance(shrinkage, Real) and 0 <= float(shrinkage) <= 1):
        raise InputError(f"shrinkage must be a number from 0 to 1, not {shrinkage!r}.")


def check_size(data: Data, kind: str) -> None:
    check_has_columns(data.X)
    K, p = len(data.classes), data.X.values.shape[1]
    if kind in ("full", "pooled"):
        check_table_size(
            K * p * p,
            f"The covariances of {p:,} columns in {K:,} classes",
            "Use fewer columns, or covariance='diagonal'.",
        )


def working_units(X: Matrix, kind: str) -> Vector:
    """A power of two near each column's size, so that no square under- or overflows.

    Dividing by a power of two is exact.
    """
    sizes = np.abs(X[:: len(X) // 256 + 1], dtype=float).max(axis=0)
    for j in np.flatnonzero(sizes == 0):  # the sample may have missed the rest
        sizes[j] = np.abs(X[:, j], dtype=float).max()
    if kind == "spherical":  # which compares one column with another
        sizes[:] = sizes.max()
    return np.ldexp(0.5, np.frexp(sizes)[1])


def rows_of_classes(data: Data) -> list[Vector]:
    """The positions of each class's rows."""
    if len(data.classes) <= 8:
        return [np.flatnonzero(data.y == k) for k in range(len(data.classes))]
    order = data.y.astype(np.uint16).argsort(kind="stable")  # a radix sort
    return np.split(order, np.bincount(data.y).cumsum()[:-1])


@np.errstate(over="ignore")
def scaled_rows(X: Matrix, rows: Vector, unit: Vector) -> Matrix:
    """X[rows]/unit, laid out so that NumPy's loops run along its longer side."""
    scaled = np.empty((len(rows), len(unit)), order="F" if len(unit) < 32 else "C")
    step = 2**15 // len(unit) + 1  # rows that stay in cache
    for start in range(0, len(rows), step):
        some = rows[start : start + step]
        # `take` is the quicker, but it would copy the whole of any other X.
        part = X.take(some, axis=0) if X.flags.c_contiguous else X[some]
        scaled[start : start + step] = part
    scaled /= unit
    return scaled


def diagonals(stack: Matrix) -> Matrix:
    """The diagonal of each matrix. A vector stands for a diagonal matrix."""
    return stack if stack.ndim == 2 else stack.diagonal(axis1=1, axis2=2)


def as_matrix(matrix: Matrix) -> Matrix:
    if matrix.ndim == 2:
        return matrix
    check_table_size(
        len(matrix) ** 2, f"A matrix for {len(matrix):,} columns", "Read variances_."
    )
    return np.diag(matrix)


def check_covariances(
    data: Data, means: Matrix, covariances: Matrix, kind: str
) -> None:
    """Refuse a singular Σ: a class could be squeezed flat, to an infinite density."""
    if not np.isfinite(covariances).all():
        data.X.check_finite()
        raise InputError(
            "A column of X mixes sizes so different that its variance overflows. If "
            "the largest are fill values, name them with nodata=, or drop those rows."
        )
    noises = (4 * EPSILON * means) ** 2  # the variance that mere rounding of X leaves
    if len(covariances) == 1:
        noises = np.average(noises, axis=0, weights=data.class_totals())[None]
    if kind == "spherical":
        noises[:] = noises.min()
    is_constant = diagonals(covariances) <= noises
    for k, (covariance, noise) in enumerate(zip(covariances, noises, strict=True)):
        which = None if len(covariances) == 1 else k
        if is_constant[k].any():
            raise _constant_error(data, which, is_constant)
        if covariance.ndim == 2 and not is_well_conditioned(covariance, MARGIN, noise):
            raise _collinear_error(data, which, _takes_part(covariance, noise))


def _takes_part(covariance: Matrix, noise: Vector) -> Vector:
    """Which columns are in a combination that has no variance to speak of."""
    shrunk = covariance - np.diag(MARGIN * covariance.diagonal() + noise)
    eigenvalues, combinations, _ = balanced_eigh(shrunk)
    flat = combinations[:, : max(np.count_nonzero(eigenvalues <= 0), 1)]
    return np.linalg.norm(flat, axis=1) > 1e-5


def _constant_error(
    data: Data, k: int | None, is_constant: Matrix
) -> CollinearityError:
    blamed, where = is_constant[k or 0], "that class"
    cure = "Drop it, or borrow the other classes' variance with covariance='pooled'."
    if (everywhere := np.logical_and.reduce(is_constant)).any():
        blamed, where, cure = everywhere, "any class", "Drop it."
    elif np.count_nonzero(data.y == k) == 1:
        cure = "The class has only 1 sample: label more, or use covariance='pooled'."
    names = list(compress(data.X.names, blamed))
    cause = f"{listing(names, 12)} never varies within {where}."
    return _singular(data, k, names, f"{cause} {cure}")


def _collinear_error(data: Data, k: int | None, blamed: Vector) -> CollinearityError:
    names = list(compress(data.X.names, blamed))
    n_rows = len(data.y) if k is None else np.count_nonzero(data.y == k)
    needed = len(blamed) + (len(data.classes) if k is None else 1)
    if n_rows < needed:
        cause = (
            f"it has {n_rows:,} rows, and the columns {listing(names)} need at least "
            f"{needed:,}. Label more rows"
        )
    else:
        cause = (
            f"the columns {listing(names, 12)} are collinear there. Drop one, such as "
            f"{names[-1]!r}"
        )
    return _singular(
        data, k, names, f"{cause}, or use shrinkage=0.1 or covariance='diagonal'."
    )


def _singular(data: Data, k: int | None, names: list, why: str) -> CollinearityError:
    whose = "that the classes share"
    if k is not None:
        whose = f"of class {listing(data.classes[k : k + 1])}"
    return CollinearityError(
        f"There is no maximum, because the covariance {whose} is singular: {why}", names
    )
