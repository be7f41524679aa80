"""Gradient ascent: θ ← θ + rate · ∇ℓ(θ)."""

from collections.abc import Iterator

from ..base.types import Vector
from .line_search import backtrack
from .objective import Objective


def gradient_ascent(
    f: Objective, theta: Vector, learning_rate: float
) -> Iterator[Vector]:
    """Step straight uphill, at a fixed rate."""
    while True:
        theta = theta + learning_rate * f.score(theta)  # θ ← θ + rate · ∇ℓ
        yield theta


def adaptive_gradient_ascent(f: Objective, theta: Vector) -> Iterator[Vector]:
    """Step straight uphill, at a rate learned from the last step.

    On a parabola the best rate is 1/curvature, and the curvature is how far the
    score dropped for each unit moved (Barzilai and Borwein's rule).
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
