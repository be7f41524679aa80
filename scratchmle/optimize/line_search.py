"""Backtracking: halve a step until it really climbs."""

import math

from ..base.types import Vector
from .objective import Objective

ENOUGH = 1e-4  # the share of the promised rise that a step must deliver
ROUNDING = 1e-7  # values that differ by less than this share may be equal


def backtrack(f: Objective, theta: Vector, step: Vector) -> Vector:
    """θ + t·step for the first of t = 1, ½, ¼, … that climbs; θ if none does."""
    value = f.value(theta)
    promised = float(f.score(theta) @ step)  # the rise, if f were a straight line
    least = 1e-20 * min(promised, 1 + abs(value))  # below this, no rise could show
    while least < promised < math.inf:
        trial = theta + step
        rise = f.value(trial) - value
        if abs(rise) <= ROUNDING * (1 + abs(value)):
            # Near the top the rise is lost in rounding, but the slopes are not.
            # The trapezoid rule recovers it from those at the two ends.
            rise = (promised + float(f.score(trial) @ step)) / 2
        if rise >= ENOUGH * promised:  # Armijo's rule; false if the value is NaN
            return trial
        step, promised = step / 2, promised / 2
    return theta
