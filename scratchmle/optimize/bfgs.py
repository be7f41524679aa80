"""BFGS: Newton's method, with a Hessian learned from how the score changes."""

from collections.abc import Iterator

import numpy as np

from ..base.types import Matrix, Vector
from .line_search import backtrack
from .objective import Objective


def bfgs(
    f: Objective, theta: Vector, inverse: Matrix | None = None
) -> Iterator[Vector]:
    """Take Newton's steps with a guess at the Hessian, which each step improves.

    It takes more steps than Newton-Raphson, but needs no second derivatives.

    Parameters
    ----------
    f : Objective
        The function to climb, with `value(θ)` and `score(θ)`.
    theta : array of shape (k,)
        The start.
    inverse : array of shape (k, k), optional
        A first guess B at (−H)⁻¹. By default, the identity.

    Yields
    ------
    array of shape (k,)
        θ after each step, without end.

    Examples
    --------
    >>> import numpy as np
    >>> import scratchmle as mle
    >>> f = mle.distributions.Poisson().likelihood([2, 0, 3, 1, 4])  # its top is at 2
    >>> steps = mle.optimize.bfgs(f, np.array([1.5]))
    >>> [next(steps).round(2).item() for _ in range(4)]
    [2.33, 2.08, 1.99, 2.0]
    """
    B = np.eye(len(theta)) if inverse is None else inverse
    score = f.score(theta)
    while True:
        new_theta = backtrack(f, theta, B @ score)  # θ ← θ + B∇ℓ
        new_score = f.score(new_theta)
        moved, drop = new_theta - theta, score - new_score  # s and y
        bend = moved @ drop  # sᵀy, which is positive where ℓ curves down
        if bend > 0:
            # The least change to B that makes it agree with this step: By = s.
            By = B @ drop
            B = B + (1 + drop @ By / bend) * np.outer(moved, moved / bend)
            B = B - np.outer(By, moved / bend) - np.outer(moved / bend, By)
        elif moved.any():
            B = 2 * B  # no top is in sight, so take longer strides
        else:
            B = np.eye(len(theta))  # B led nowhere: forget it
        theta, score = new_theta, new_score
        yield theta
