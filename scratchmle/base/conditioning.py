"""How far a symmetric matrix is from singular, whatever the units of its rows."""

import numpy as np

from .types import Matrix, Vector


def is_well_conditioned(
    matrix: Matrix, margin: float, floor: Vector | float = 0
) -> bool:
    """Whether the matrix stays positive definite when its diagonal shrinks.

    With a unit diagonal, that says that every eigenvalue exceeds `margin`. Each
    diagonal entry loses that share of itself, and `floor` besides.
    """
    shrunk = matrix.copy()
    shrunk.flat[:: len(matrix) + 1] = (1 - margin) * matrix.diagonal() - floor
    try:
        return bool(np.isfinite(np.linalg.cholesky(shrunk).trace()))
    except np.linalg.LinAlgError:
        return False


def balanced_eigh(matrix: Matrix) -> tuple[Vector, Matrix, Vector]:
    """(λ, Q, s) such that matrix = diag(s) Q diag(λ) Qᵀ diag(s).

    s scales the diagonal to ±1, so that the size of each λ means something.
    """
    sizes = diagonal_sizes(matrix)
    eigenvalues, eigenvectors = np.linalg.eigh(matrix / sizes / sizes[:, None])
    return eigenvalues, eigenvectors, sizes


def diagonal_sizes(matrix: Matrix) -> Vector:
    """√|Mⱼⱼ|, or 1 where that is as good as zero."""
    sizes = np.sqrt(np.abs(matrix.diagonal()))
    return np.where(sizes > 1e-150, sizes, 1.0)
