"""Walk out along a profile, to where it has dropped far enough."""

import math
from collections.abc import Callable

from ..base.errors import ConvergenceError, NoMaximumError

FAR = 1e8  # standard errors: a profile that has not dropped by here never will


def crossing(
    rising: Callable[[float], float], target: float, low: float = 0.0
) -> float | None:
    """The s > low at which an increasing, nearly straight function meets the target.

    Secant steps, kept inside a bracket by bisection.
    """
    high = unbounded = math.inf
    last_s, last_value, s = 0.0, 0.0, 1.2 * low or target
    retreats = 0
    while s < FAR:
        try:
            value = rising(s)
        except NoMaximumError:  # ℓ has no limit here, but it may drop enough before
            if s - low < 1e-3 * s:
                return None
            unbounded, s = s, (low + s) / 2
            continue
        except ConvergenceError:  # too far from the last fit to start from it
            if (retreats := retreats + 1) > 5:
                if low > 3 * target:  # it is still level, far out: ℓ tends to a limit
                    return None
                raise
            s = (low + s) / 2
            continue
        low, high = (s, high) if value < target else (low, s)
        slope = (value - last_value) / (s - last_s)
        guess = s + (target - value) / slope if 0 < slope < math.inf else math.nan
        if abs(value - target) < 1e-7 or high - low < 1e-10 * low or high < 1e-300:
            return guess if low <= guess <= high else s
        if not low < guess < min(high, 4 * s):
            guess = 4 * s if math.isinf(high) else (low + high) / 2
        if guess >= unbounded:
            guess = unbounded if unbounded - s < 1e-3 * s else (s + unbounded) / 2
        last_s, last_value, s = s, value, guess
    return None
