"""Two families whose support ends at a parameter, so that the usual theory fails.

    Uniform   f = 1/(high − low)                   loŵ = min x,  higĥ = max x
    Pareto    f = a·sᵃ/x^(a+1),  for x ≥ s         ŝ = min x,  â = events/Σ log(x/ŝ)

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

from ..base.bounds import POSITIVE, REAL, Range
from ..base.errors import InputError
from ..base.estimator import with_options
from ..base.support import POSITIVES, REALS
from ..base.types import Params, Term, Vector
from .base import Derivatives, Distribution, parameter
from .likelihood import ranges_of
from .sample import Sample


def largest_gap(df: float, level: float) -> float:
    """The t with (1 + t)^−df = 1 − level."""
    return np.expm1(-np.log1p(-level) / df) if df > 0 else np.inf


def uniform_interval(end: float, spread: float, df: float, level: float) -> list[float]:
    """From the estimate outward. `spread` is negative for the lower end."""
    return sorted([end, end + spread * largest_gap(df, level)])


def pareto_interval(
    scale: float, shape: float, n: float, known: bool, level: float
) -> list[float]:
    """log x is exponential with rate a, and starts at log s."""
    gap = -np.log1p(-level) / n if known else largest_gap(n - 1, level)
    return [scale * np.exp(-gap / shape), scale]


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


@with_options
class Pareto(Distribution):
    """A power law: from the scale upward, P(X > x) = (scale/x)^shape.

    The estimate of the scale is the least value that is not censored. ℓ has a cliff
    there, so the scale has an exact interval and no standard error.

    Parameters
    ----------
    shape : float, optional
        The smaller it is, the heavier the tail. If given, it is held fixed.
    scale : float, optional
        The least possible value. If given, it is held fixed.
    {distribution options}

    Attributes
    ----------
    shape_, scale_ : float
        The estimates, or the values that were given.
    params_ : dict
        The same, by name.
    result_ : Result
        Standard errors, intervals, ℓ and the solver's steps.

    Examples
    --------
    >>> from scratchmle.distributions import Pareto
    >>> fit = Pareto().fit([10, 12, 15, 20, 50])
    >>> round(fit.shape_, 2), fit.scale_
    (1.73, 10.0)
    """

    shape: float | None = parameter()
    scale: float | None = parameter()

    title = "Pareto distribution"
    parameters = {"shape": POSITIVE, "scale": POSITIVE}
    support = POSITIVES
    is_lifetime = True

    def loglik(
        self, x: Vector, shape: float, scale: float, event: Term = 1.0
    ) -> Vector:
        log_survival = -shape * np.log(np.maximum(x / scale, 1))
        log_hazard = np.where(x >= scale, np.log(shape / x), -np.inf)
        return np.where(event, log_hazard, 0) + log_survival

    def derivatives(
        self, x: Vector, shape: float, scale: float, event: Term = 1.0
    ) -> Derivatives:
        started = x >= scale  # a row that was censored before s says nothing
        by_a = event / shape - started * np.log(x / scale)  # ∂ℓ/∂a
        by_s = started * shape / scale  # ∂ℓ/∂s
        return [by_a, by_s], [[-event / shape**2], [by_s / shape, -by_s / scale]]

    def closed_form(self, sample: Sample) -> tuple:
        scale = self.scale or ranges_of(self, sample)["scale"].upper
        exposure = sample.total(np.log(np.maximum(sample.x / scale, 1)))
        return sample.events / np.float64(exposure), scale

    def cliffs(self, sample: Sample) -> dict[str, Range]:
        if sample.events == 0:
            raise self.no_maximum("shape", "every row is censored")
        first = (
            sample.ends[0] if sample.event is None else sample.x[sample.event > 0].min()
        )
        return {"scale": Range(0.0, first, (first,))}

    def exact_interval(
        self, name: str, sample: Sample, params: dict[str, float]
    ) -> Callable:
        scale, known = params["scale"], self.shape is not None
        share = sample.n_independent / sample.n
        at_risk, events = share * sample.total(sample.x >= scale), share * sample.events
        if known:
            return partial(pareto_interval, scale, params["shape"], at_risk, True)
        # The first gap shrinks with the rows at risk, and â's error with the events.
        shape = params["shape"] * at_risk / events
        return partial(pareto_interval, scale, shape, events, False)

    def cumulative(self, x: Vector, shape: float, scale: float) -> Vector:
        return -np.expm1(-shape * np.log(np.maximum(x / scale, 1)))

    def quantile(self, q: Vector, shape: float, scale: float) -> Vector:
        return scale * np.exp(-np.log1p(-q) / shape)
