"""Newton-Raphson: jump to the top of the parabola that fits here, θ ← θ − H⁻¹∇ℓ."""

from collections.abc import Iterator

import numpy as np

from ..base.types import Matrix, Vector
from ..linalg import balanced_eigh
from .line_search import backtrack
from .objective import Objective, remember_last


def newton_raphson(
    f: Objective, theta: Vector, line_search: bool = True
) -> Iterator[Vector]:
    """Step to the top of the parabola that has ℓ's slope and curvature.

    Near the maximum, each step doubles the number of correct digits.

    Parameters
    ----------
    f : Objective
        The function to climb, with `value(θ)`, `score(θ)` and `hessian(θ)`.
    theta : array of shape (k,)
        The start.
    line_search : bool, default=True
        Whether to halve a step until it climbs.

    Yields
    ------
    array of shape (k,)
        θ after each step, without end.

    Examples
    --------
    >>> import numpy as np
    >>> import scratchmle as mle
    >>> f = mle.distributions.Poisson().likelihood([2, 0, 3, 1, 4])  # its top is at 2
    >>> steps = mle.optimize.newton_raphson(f, np.array([1.2]))
    >>> [next(steps).round(2).item() for _ in range(3)]
    [1.68, 1.95, 2.0]
    """
    while True:
        hessian, score = f.hessian(theta), f.score(theta)
        if line_search:
            theta = backtrack(f, theta, newton_step(hessian, score))
        else:
            theta = theta - np.linalg.solve(hessian, score)  # θ ← θ − H⁻¹∇ℓ
        yield theta


@remember_last
def newton_step(hessian: Matrix, score: Vector) -> Vector:
    """−H⁻¹∇ℓ, turned uphill where the parabola has no top."""
    information = -hessian
    try:
        np.linalg.cholesky(information)  # fails unless ℓ curves down in every direction
        return np.linalg.solve(information, score)
    except np.linalg.LinAlgError:
        # Where ℓ curves up, or not at all, pretend that it curves down.
        curvatures, directions, sizes = balanced_eigh(information)
        curvatures = np.maximum(np.abs(curvatures), 1e-12)
        return directions @ (directions.T @ (score / sizes) / curvatures) / sizes
