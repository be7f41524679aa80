"""Types of what plain_loop.pyx offers."""

from ..base.types import Matrix, Vector

def sums(beta: Vector, X: Matrix, y: Vector) -> tuple[float, Vector, Matrix]: ...
