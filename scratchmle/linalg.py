"""The matrix tools that NumPy lacks: changes of coordinates, and tests of singularity."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .base.types import Matrix, Sums, Vector

EPSILON = np.finfo(float).eps


@dataclass
class Affine:
    """A linear change of coordinates, θ = Aφ + b."""

    matrix: Matrix  # A
    offset: Vector | float = 0.0  # b

    def __call__(self, phi: Vector) -> Vector:
        return times(self.matrix, phi) + self.offset

    @cached_property
    def inverse(self) -> "Affine":
        """φ = A⁻¹(θ − b)"""
        matrix = np.linalg.inv(self.matrix)
        return Affine(matrix, -matrix @ np.broadcast_to(self.offset, len(matrix)))

    def pull_back(self, sums: Sums) -> Sums:
        """Derivatives in θ, as derivatives in φ: Aᵀg and AᵀHA."""
        A, (value, score, hessian) = self.matrix, sums
        return Sums(
            value,
            None if score is None else A.T @ score,
            None if hessian is None else A.T @ hessian @ A,
        )


def times(matrix: Matrix, vector: Vector) -> Vector:
    """A·v, in which 0·∞ is 0: a parameter at an infinite limit touches no other."""
    infinite = np.isinf(vector)
    if not np.count_nonzero(infinite):
        return matrix.dot(vector)
    product = matrix @ np.where(infinite, 0, vector)
    rows, columns = np.nonzero(matrix * infinite)
    product[rows] = matrix[rows, columns] * vector[columns]
    return product


def solutions(constraints: Matrix, values: Vector) -> Affine:
    """Every φ with Cφ = values, as φ = Nψ + φ₀ for a free ψ. N is orthonormal.

    A coordinate that no constraint mentions is left exactly as it is.
    """
    count, size = constraints.shape
    largest = np.abs(constraints).max(axis=1)
    mentioned = np.flatnonzero(constraints.any(axis=0))
    Q, R = np.linalg.qr(constraints[:, mentioned].T / largest, mode="complete")
    rotation = np.eye(size)
    rotation[np.ix_(mentioned, mentioned)] = Q
    pinned = mentioned[:count]
    particular = rotation[:, pinned] @ np.linalg.solve(R[:count].T, values / largest)
    return Affine(np.delete(rotation, pinned, axis=1), particular)


def block_diagonal(blocks: list[Matrix]) -> Matrix:
    if len(blocks) == 1:
        return blocks[0]
    matrix = np.zeros([sum(block.shape[axis] for block in blocks) for axis in (0, 1)])
    top = left = 0
    for block in blocks:
        matrix[top : top + block.shape[0], left : left + block.shape[1]] = block
        top, left = top + block.shape[0], left + block.shape[1]
    return matrix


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


def inverse_root(information: Matrix) -> Matrix:
    """R with RRᵀ = I⁻¹. From Cholesky's I = LLᵀ, R = L⁻ᵀ."""
    return np.linalg.inv(np.linalg.cholesky(information).T)
