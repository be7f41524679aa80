"""Which columns repeat one another, and what to tell the user."""

import numpy as np

from ..base.arrays import Features
from ..base.errors import CollinearityError, listing
from ..base.types import Matrix, Vector


def _null_combinations(R: Matrix, noise: Vector) -> tuple[Matrix, Vector]:
    """Each column is measured in units of its own uncertainty. A combination that is
    shorter than one unit cannot be told from zero. Returns those, and the units."""
    uncertainty = 1e-13 * np.linalg.norm(R, axis=0) + noise + 1e-300
    _, lengths, combinations = np.linalg.svd(R / uncertainty)
    return combinations[np.count_nonzero(lengths > 1) :], uncertainty


def null_space(R: Matrix, noise: Vector) -> Matrix:
    """Columns v that span the solutions of Zv = 0, given R from Z/√n = QR."""
    combinations, uncertainty = _null_combinations(R, noise)
    # A column that takes no part must get exact zeros, as its unit may be far smaller.
    combinations[:, np.linalg.norm(combinations, axis=0) < 1e-13] = 0
    is_zero = ~R.any(axis=0)  # such a column has no unit to undo
    directions = np.where(is_zero, combinations, combinations * (1e-13 / uncertainty))
    return directions.T


def dependent_columns(R: Matrix, noise: Vector) -> list[int]:
    """The columns that take part in some Zv = 0."""
    combinations, uncertainty = _null_combinations(R, noise)
    measured, share = R / uncertainty, np.linalg.norm(combinations, axis=0)
    # A column takes part if it has a fair share, or adds far more than one unit.
    adds = share * np.linalg.norm(measured, axis=0)
    return np.flatnonzero((share > 1e-3) | (adds > 1e3)).tolist()


def collinearity_error(
    X: Features, dependent: tuple[int, ...], intercept: bool, prior_cure: str
) -> CollinearityError:
    names = [X.names[j] for j in dependent]
    constant = [
        X.names[j] for j in dependent if (X.values[:, j] == X.values[0, j]).all()
    ]
    if intercept and (constant == names or len(names) == 1):
        cause = (
            f"{listing(names, 12)} never varies beyond rounding, so it repeats the "
            "intercept, which "
            "the model adds itself. Drop it, or pass fit_intercept=False if it is your "
            "own column of ones."
        )
    else:
        others = "the others and the intercept" if intercept else "the others"
        cause = (
            f"the columns {listing(names, 12)} are collinear. One of them is a linear "
            f"combination of {others}, so their "
            f"coefficients cannot be told apart. Drop one, such as {names[-1]!r}, or "
            f"add a prior: {prior_cure}."
        )
    return CollinearityError(f"There is no unique maximum: {cause}", names)


def too_few_rows_error(
    X: Features, intercept: bool, prior_cure: str
) -> CollinearityError:
    X.check_finite()
    n_rows, n_columns = X.values.shape
    return CollinearityError(
        f"There is no unique maximum: {n_columns + intercept:,} coefficients "
        f"cannot be told apart by {n_rows:,} sample(s), so the columns "
        f"{listing(X.names)} are collinear. Drop columns, or add a prior: "
        f"{prior_cure}.",
        X.names,
    )
