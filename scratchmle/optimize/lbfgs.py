"""Limited-memory BFGS: keep the last few steps, and never the matrix that they teach."""

from collections import deque
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from ..base.types import Term, Vector
from .line_search import backtrack
from .objective import Objective, Remembered


def lbfgs(
    f: Objective, theta: Vector, memory: int = 10, diagonal: Term = 1.0
) -> Iterator[Vector]:
    """Take the steps that BFGS would, if it remembered only the last few.

    BFGS keeps a k by k matrix B ≈ (−H)⁻¹. This keeps 2·memory vectors and works out
    B∇ℓ from them, so a step's time and memory grow only as k does.

    Parameters
    ----------
    f : Objective
        The function to climb, with `value(θ)` and `score(θ)`.
    theta : array of shape (k,)
        The start.
    memory : int, default=10
        How many steps to remember.
    diagonal : float or array of shape (k,), default=1.0
        A first guess at the diagonal of B. It matters if the parameters' units differ.

    Yields
    ------
    array of shape (k,)
        θ after each step, without end.

    Examples
    --------
    >>> import numpy as np
    >>> import scratchmle as mle
    >>> f = mle.distributions.Poisson().likelihood([2, 0, 3, 1, 4])  # its top is at 2
    >>> steps = mle.optimize.lbfgs(f, np.array([1.5]))
    >>> [next(steps).round(2).item() for _ in range(4)]
    [2.33, 2.08, 1.99, 2.0]
    """
    pairs: deque[tuple[Vector, Vector]] = deque(maxlen=memory)
    stride, score = 1.0, f.score(theta)
    while True:
        step = two_loops(pairs, stride * diagonal, score)  # B∇ℓ
        new_theta = backtrack(f, theta, step)
        new_score = f.score(new_theta)
        moved, drop = new_theta - theta, score - new_score  # s and y
        bend = moved @ drop  # sᵀy, which is positive where ℓ curves down
        if bend > 0:
            pairs.append((moved, drop))
            stride = bend / (drop @ (diagonal * drop))  # the scale that fits this step
        else:  # no top is in sight, or B led nowhere: forget it
            pairs.clear()
            stride = 2 * stride if moved.any() else 1.0
        theta, score = new_theta, new_score
        yield theta


def two_loops(pairs: Sequence[tuple[Vector, Vector]], first: Term, v: Vector) -> Vector:
    """Bv, where B is diag(first) after BFGS's update by each pair (s, y) in turn:

    B ← (1 − syᵀ/sᵀy) B (1 − ysᵀ/sᵀy) + ssᵀ/sᵀy
    """
    shares = []
    for s, y in reversed(pairs):  # the factors on the right, from the newest inward
        shares.append(s @ v / (s @ y))
        v = v - shares[-1] * y
    v = first * v
    for s, y in pairs:  # those on the left, and the ssᵀ terms
        v = v + (shares.pop() - y @ v / (s @ y)) * s
    return v


def balanced_lbfgs(f: Remembered, theta: Vector) -> Iterator[Vector]:
    """What a fit runs: each parameter's unit is set by how sharply ℓ curves along it.

    The curvature changes on the way, so a long climb measures it again.
    """
    length = 50
    while True:
        curvature = np.abs(f.hessian_diagonal(theta))
        diagonal = 1 / np.where(curvature > 1e-300, curvature, 1.0)
        steps = islice(lbfgs(f, theta, diagonal=diagonal), length)
        for theta in steps:
            yield theta
        length *= 2
