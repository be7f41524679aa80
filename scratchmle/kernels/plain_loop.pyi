"""Types of what plain_loop.pyx offers."""

from ..base.types import Matrix, Vector

def sums(
    beta: Vector, X: Matrix, y: Vector, order: int = 2
) -> tuple[float, Vector, Matrix]: ...
