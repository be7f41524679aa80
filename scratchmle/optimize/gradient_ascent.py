"""Gradient ascent: θ ← θ + rate · ∇ℓ(θ)."""

from collections.abc import Iterator

from ..base.types import Vector
from .line_search import backtrack
from .objective import Objective


def gradient_ascent(
    f: Objective, theta: Vector, learning_rate: float
) -> Iterator[Vector]:
    """Step straight uphill, at a fixed rate.

    Too small a rate crawls. One above 2/curvature overshoots more at every step.

    Parameters
    ----------
    f : Objective
        The function to climb, with `score(θ)`.
    theta : array of shape (k,)
        The start.
    learning_rate : float
        The step, as a multiple of the score.

    Yields
    ------
    array of shape (k,)
        θ after each step, without end.

    Examples
    --------
    >>> import numpy as np
    >>> import scratchmle as mle
    >>> f = mle.distributions.Poisson().likelihood([2, 0, 3, 1, 4])  # its top is at 2
    >>> steps = mle.optimize.gradient_ascent(f, np.array([1.0]), learning_rate=0.1)
    >>> [next(steps).round(2).item() for _ in range(4)]
    [1.5, 1.67, 1.77, 1.83]
    """
    while True:
        theta = theta + learning_rate * f.score(theta)  # θ ← θ + rate · ∇ℓ
        yield theta


def adaptive_gradient_ascent(f: Objective, theta: Vector) -> Iterator[Vector]:
    """Step straight uphill, at a rate learned from the last step.

    On a parabola the best rate is 1/curvature, and the curvature is how far the
    score dropped for each unit moved (Barzilai and Borwein's rule).

    Parameters
    ----------
    f : Objective
        The function to climb, with `value(θ)` and `score(θ)`.
    theta : array of shape (k,)
        The start.

    Yields
    ------
    array of shape (k,)
        θ after each step, without end.

    Examples
    --------
    >>> import numpy as np
    >>> import scratchmle as mle
    >>> f = mle.distributions.Poisson().likelihood([2, 0, 3, 1, 4])  # its top is at 2
    >>> steps = mle.optimize.adaptive_gradient_ascent(f, np.array([1.5]))
    >>> [next(steps).round(2).item() for _ in range(4)]
    [2.33, 2.08, 1.99, 2.0]
    """
    rate, score = 1.0, f.score(theta)
    while True:
        new_theta = backtrack(f, theta, rate * score)  # θ ← θ + rate · ∇ℓ
        new_score = f.score(new_theta)
        moved, drop = new_theta - theta, score - new_score
        bend = moved @ drop
        rate = bend / (drop @ drop) if bend > 0 else 2 * rate  # rate = sᵀy / yᵀy
        theta, score = new_theta, new_score
        yield theta
