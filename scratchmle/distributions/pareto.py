"""Pareto's power law. Like the uniform (see uniform.py), it has a cliff at an end.

    f = a·sᵃ/x^(a+1),  for x ≥ s         ŝ = min x,  â = events/Σ log(x/ŝ)

log x is exponential with the rate a, and starts at log s. So the sum is the time that
the rows were at risk, if time is measured in logs.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

from ..base.bounds import POSITIVE, Range
from ..base.errors import InputError
from ..base.estimator import with_options
from ..base.support import POSITIVES
from ..base.types import Vector
from ..likelihood.family import RowTerms
from ..likelihood.tails import chain, gumbel_below
from .base import Derivatives, Distribution, parameter
from .lifetimes import check_both_sides, check_lifetimes
from .likelihood import ranges_of
from .sample import Sample
from .uniform import largest_gap

KNOTS = 200  # that a fit keeps, of the curve from which its scale's interval comes


def hazard_so_far(x: Vector, shape: float, scale: float) -> RowTerms:
    """−log S = a·log(x/s), and its derivatives in a and s. Before s it is 0."""
    w, started = np.log(np.maximum(x / scale, 1)), x > scale
    by_s = started * -shape / scale
    return RowTerms(shape * w, [w, by_s], [[0.0], [by_s / shape, -by_s / scale]])


def time_at_risk(sample: Sample, scale: float) -> float:
    start = scale if sample.entry is None else np.maximum(sample.entry, scale)
    return sample.total(np.log(np.maximum(sample.x / start, 1)))


def pareto_interval(
    scale: float, gaps: Vector, hazards: Vector, df: float | None, level: float
) -> list[float]:
    """The hazard that the rows went through before the first one ended is exponential.

    If s lay one of `gaps` below ŝ, in logs, that would be one of `hazards`. `df` is the
    number of events behind an estimated shape.
    """
    most = -np.log1p(-level) if df is None else df * largest_gap(df - 1, level)
    return [scale * np.exp(-np.interp(most, hazards, gaps, right=np.inf)), scale]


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
    spread = "shape"

    def loglik(self, x: Vector, shape: float, scale: float) -> Vector:
        log_survival = -shape * np.log(np.maximum(x / scale, 1))
        return np.where(x >= scale, np.log(shape / x), -np.inf) + log_survival

    def derivatives(self, x: Vector, shape: float, scale: float) -> Derivatives:
        started = x >= scale
        by_a = 1 / shape - started * np.log(x / scale)  # ∂ℓ/∂a
        by_s = started * shape / scale  # ∂ℓ/∂s
        return [by_a, by_s], [[-1 / shape**2], [by_s / shape, -by_s / scale]]

    def log_survival(self, x: Vector, shape: float, scale: float) -> RowTerms:
        H = hazard_so_far(x, shape, scale)
        return chain((-H.loglik, -1.0, 0.0), H)

    def log_cdf(self, x: Vector, shape: float, scale: float) -> RowTerms:
        H = hazard_so_far(x, shape, scale)
        return gumbel_below(chain((np.log(H.loglik), 1 / H.loglik, -(H.loglik**-2)), H))

    def closed_form(self, sample: Sample) -> tuple | None:
        if sample.has_intervals:
            return None
        scale = self.scale or ranges_of(self, sample)["scale"].upper
        exposure = time_at_risk(sample, scale)
        if exposure == 0 and sample.entry is not None and self.shape is None:
            raise self.no_maximum("shape", "no row was watched beyond the first to end")
        return sample.events / np.float64(exposure), scale

    def first_guess(self, sample: Sample) -> tuple:
        check_lifetimes(self, sample, "scale", spike=self.scale)
        allowed = ranges_of(self, sample)["scale"]
        scale = self.scale or allowed.upper
        if not allowed.holds(scale):
            scale = (allowed.lower + allowed.upper) / 2
        return sample.events / (time_at_risk(sample.rough, scale) or 1.0), scale

    def cliffs(self, sample: Sample) -> dict[str, Range]:
        if sample.events == 0:
            check_both_sides(sample, "shape")
        first = sample.upper.min()
        if sample.has_intervals and _might_be_first(sample).any():
            return {}
        return {"scale": Range(0.0, first, (first,))}

    def possible(self, sample: Sample) -> dict[str, Range]:
        """If the first to end lay in an interval (a, b], ℓ rises until s = a. From there
        to b it is smooth, unless other rows begin or stop between them."""
        if cliffs := self.cliffs(sample):
            return cliffs
        first = sample.upper.min()
        is_exact = sample.is_exact[sample.upper == first].all()
        if self.scale is not None:
            return {"scale": Range(0.0, first, (first,) if is_exact else ())}
        least = sample.x[_might_be_first(sample)].min()
        stops = sample.x if sample.entry is None else np.append(sample.x, sample.entry)
        if is_exact or ((least < stops) & (stops < first)).any():
            raise InputError(
                f"These rows leave it open which of them ended first, so ℓ has corners "
                f"in the scale between {least:g} and {first:g}, where no standard error "
                f"is valid. Give the scale, as in Pareto(scale={(least + first) / 2:g})."
            )
        return {"scale": Range(least, first, (least,) if least else ())}

    def exact_interval(
        self, name: str, sample: Sample, params: dict[str, float]
    ) -> Callable:
        scale, share = params["scale"], sample.n_independent / sample.n
        gaps, exposures = _exposures(sample.take(sample.x >= scale), scale)
        df = None if self.shape is not None else share * sample.events
        hazards = np.nan_to_num(params["shape"] * share * exposures)
        return partial(pareto_interval, scale, gaps, hazards, df)

    def cumulative(self, x: Vector, shape: float, scale: float) -> Vector:
        return -np.expm1(-shape * np.log(np.maximum(x / scale, 1)))

    def quantile(self, q: Vector, shape: float, scale: float) -> Vector:
        return scale * np.exp(-np.log1p(-q) / shape)


def _might_be_first(sample: Sample) -> Vector:
    """The intervals that begin before any row is known to have ended."""
    return (sample.x < sample.upper.min()) & (sample.upper < np.inf)


def _exposures(at_risk: Sample, scale: float) -> tuple[Vector, Vector]:
    """Some gaps below ŝ, and how long these rows were watched within each, in logs."""
    farthest = 1e4  # e^−1e4 is 0
    if at_risk.entry is None:
        return np.array([0, farthest]), np.array([0, farthest * at_risk.n])
    depths = np.clip(np.log(scale / at_risk.entry), 0, farthest)
    gaps, place = np.unique(depths, return_inverse=True)
    watched = np.bincount(place, at_risk.weights)[::-1].cumsum()[::-1]
    exposures = np.cumsum(watched * np.diff(gaps, prepend=0))
    kept = np.unique(np.geomspace(1, len(gaps), KNOTS).round().astype(int)) - 1
    return np.append(0, gaps[kept]), np.append(0, exposures[kept])
