"""Intervals from an estimate and its standard error."""

import numpy as np
import scipy

from ..likelihood.base import Bounds


@np.errstate(all="ignore")
def wald_interval(
    estimate: float, reach: float, bounds: Bounds | None, possible: tuple[float, ...]
) -> Bounds:
    """estimate ± reach, kept inside the bounds.

    At a bound that is `possible` given the data, the interval is simply cut off. One that
    is not, like σ = 0, is moved infinitely far away: we work with the log of the distance
    from it, or the logit between two. The reach there is reach × that scale's derivative.
    """
    low, high = bounds or (-np.inf, np.inf)
    lower, upper = (
        -np.inf if low in possible else low,
        np.inf if high in possible else high,
    )
    above, below = np.float64(estimate - lower), np.float64(upper - estimate)
    both_ways = np.array([-reach, reach])
    if np.isfinite(lower) and np.inf in possible:  # as for df: 1/θ may well be 0
        ends = lower + above / np.maximum(1 - both_ways / above, 0)
    elif np.isfinite(lower) and np.isfinite(upper):
        logit = np.log(above / below) + both_ways * (1 / above + 1 / below)
        ends = lower + (upper - lower) * scipy.special.expit(logit)
    elif np.isfinite(lower):
        ends = lower + above * np.exp(both_ways / above)
    elif np.isfinite(upper):
        ends = upper - below * np.exp(-both_ways / below)
    else:
        ends = estimate + both_ways
    return max(ends[0], low), min(ends[1], high)


def sigma_interval(rss: float, df: float, level: float) -> Bounds:
    """The exact interval for a normal σ, since RSS/σ² is χ² with df degrees of freedom."""
    tail = (1 - level) / 2
    lower, upper = np.sqrt(rss / scipy.special.chdtri(df, np.array([tail, 1 - tail])))
    return lower, upper
