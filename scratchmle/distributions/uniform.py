"""The uniform distribution, whose support ends at a parameter, so the usual theory fails.

    f = 1/(high − low), so the estimates are min x and max x

ℓ rises right up to the nearest data point and is −∞ beyond, so its top is a cliff, not a
hill. The estimate's error shrinks like 1/n rather than 1/√n, the Hessian says nothing
about it, and its interval comes from its exact distribution.

The gap between the true end and the nearest of n values is about exponential. In units
of the true spread, P(gap > t) is e^−nt; in units of the estimated spread, (1 + t)^−(n−1).
With clusters, n is their number, which errs toward a wide interval.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ..base.bounds import REAL, Range
from ..base.errors import InputError
from ..base.estimator import with_options
from ..base.support import REALS
from ..base.types import Params, Vector
from .base import Derivatives, Distribution, parameter
from .sample import Sample


def largest_gap(df: float, level: float) -> float:
    """The t with (1 + t)^−df = 1 − level."""
    return np.expm1(-np.log1p(-level) / df) if df > 0 else np.inf


def uniform_interval(end: float, spread: float, df: float, level: float) -> list[float]:
    """From the estimate outward. `spread` is negative for the lower end."""
    return sorted([end, end + spread * largest_gap(df, level)])


@with_options
class Uniform(Distribution):
    """Every value from low to high is as likely as any other.

    The estimates are the least and greatest values. ℓ has a cliff there, so they have
    exact intervals and no standard errors.

    Parameters
    ----------
    low, high : float, optional
        The ends. One that is given is held fixed.
    {distribution options}

    Attributes
    ----------
    low_, high_ : float
        The estimates, or the values that were given.
    params_ : dict
        The same, by name.
    result_ : Result
        Standard errors, intervals, ℓ and the solver's steps.

    Examples
    --------
    >>> from scratchmle.distributions import Uniform
    >>> fit = Uniform(low=0).fit([19, 40, 42, 60])
    >>> fit.high_
    60.0
    >>> fit.result_.conf_int().round(1).tolist()
    [[60.0, 126.9]]
    """

    low: float | None = parameter()
    high: float | None = parameter()

    title = "Uniform distribution"
    parameters = {"low": REAL, "high": REAL}
    support = REALS

    def loglik(self, x: Vector, low: float, high: float) -> Vector:
        return np.where((low <= x) & (x <= high), -np.log(high - low), -np.inf)

    def derivatives(self, x: Vector, low: float, high: float) -> Derivatives:
        height = 1 / (high - low)
        return [height, -height], [[height**2], [-(height**2), height**2]]

    def closed_form(self, sample: Sample) -> tuple:
        least, most = sample.ends
        if (least if self.low is None else self.low) == (
            most if self.high is None else self.high
        ):
            raise self.no_maximum(
                "high" if self.high is None else "low", "every value is the same"
            )
        return least, most

    def cliffs(self, sample: Sample) -> dict[str, Range]:
        least, most = sample.ends
        return {
            "low": Range(-np.inf, least, (least,)),
            "high": Range(most, np.inf, (most,)),
        }

    def exact_interval(
        self, name: str, sample: Sample, params: dict[str, float]
    ) -> Callable:
        spread = (params["high"] - params["low"]) * (1 if name == "high" else -1)
        both_estimated = self.low is None and self.high is None
        df = sample.n_independent - both_estimated
        return partial(uniform_interval, params[name], spread, df)

    def cumulative(self, x: Vector, low: float, high: float) -> Vector:
        return np.clip((x - low) / (high - low), 0, 1)

    def quantile(self, q: Vector, low: float, high: float) -> Vector:
        return low + q * (high - low)

    def values(self, params: Params | None = None) -> list[Any]:
        low, high = super().values(params)
        if low >= high:
            raise InputError(
                f"low must be below high, but they are {low:g} and {high:g}."
            )
        return [low, high]
