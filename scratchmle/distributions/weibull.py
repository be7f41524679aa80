"""Lifetimes: the exponential, whose hazard is constant, and the Weibull, whose is not.

    exponential   h = λ                    S = e^−λx          λ̂ = events/time watched
    Weibull       h = (k/s)(x/s)^(k−1)     S = e^−(x/s)ᵏ

A lifetime that ended contributes its density, h·S. One that was censored, because we
stopped watching, contributes S alone. likelihood/censoring.py has every such case.
"""

import numpy as np

from ..base.bounds import NON_NEGATIVE, POSITIVE
from ..base.estimator import with_options
from ..base.support import NON_NEGATIVES, POSITIVES
from ..base.types import Vector
from ..fitting.optimum import Optimum
from ..fitting.spread import may_spread
from ..likelihood.base import Likelihood
from ..likelihood.family import RowTerms
from ..likelihood.tails import gumbel_above, gumbel_below
from ..models.lifetime_starts import best_log_scale, guess_shape
from ..optimize.solvers import Solver
from .base import Derivatives, Distribution, parameter
from .lifetimes import check_both_sides, check_lifetimes, start_in_logs
from .sample import Sample


def log_power(x: Vector, shape: float, scale: float) -> RowTerms:
    """log (x/s)ᵏ, and its derivatives in k and s."""
    w = np.log(x / scale)
    return RowTerms(
        shape * w, [w, -shape / scale], [[0.0], [-1 / scale, shape / scale**2]]
    )


@with_options
class Exponential(Distribution):
    """Lifetimes whose hazard is the same at every age.

    The estimate is the number of events over the total time watched. A censored row
    adds time, but no event.

    Parameters
    ----------
    rate : float, optional
        The hazard: 1/mean. If given, it is held fixed.
    {distribution options}

    Attributes
    ----------
    rate_ : float
        The estimate, or the value that was given.
    params_ : dict
        The same, by name.
    result_ : Result
        Standard errors, intervals, ℓ and the solver's steps.

    Examples
    --------
    >>> from scratchmle.distributions import Exponential
    >>> Exponential().fit([1, 2, 3, 4], event=[1, 1, 1, 0]).rate_
    0.3
    """

    rate: float | None = parameter()

    title = "Exponential distribution"
    distribution = "exponential"
    parameters = {"rate": NON_NEGATIVE}
    support = NON_NEGATIVES
    is_lifetime = True

    def loglik(self, x: Vector, rate: float) -> Vector:
        return np.log(rate) - rate * x

    def derivatives(self, x: Vector, rate: float) -> Derivatives:
        slope = 1 / rate - x  # ∂ℓ/∂λ
        return [slope], [[-1 / rate**2]]

    def log_survival(self, x: Vector, rate: float) -> RowTerms:
        return RowTerms(-rate * x, [-x], [[0.0]])

    def log_cdf(self, x: Vector, rate: float) -> RowTerms:
        log_hazard_so_far = np.log(rate) + np.log(x)
        return gumbel_below(RowTerms(log_hazard_so_far, [1 / rate], [[-1 / rate**2]]))

    def closed_form(self, sample: Sample) -> tuple | None:
        if sample.has_intervals and sample.events:
            return None
        watched = sample.n * sample.average
        if sample.entry is not None:
            watched = sample.total(sample.x - sample.entry)
        if sample.events == watched == 0:
            raise self.no_maximum("rate", "every row is censored as soon as it is seen")
        if watched == 0 and sample.entry is not None:
            raise self.no_maximum("rate", "no row was watched for any time")
        return (sample.events / np.float64(watched),)

    def first_guess(self, sample: Sample) -> tuple:
        check_both_sides(sample, "rate")
        return (sample.events / sample.rough.total(sample.rough.x),)

    def condense(self, sample: Sample) -> Sample:
        """ℓ is linear in x, so the mean says it all."""
        if sample.is_complete:
            return sample.standing_for([sample.average], [sample.n])
        return sample

    def cumulative(self, x: Vector, rate: float) -> Vector:
        return -np.expm1(-rate * x)

    def quantile(self, q: Vector, rate: float) -> Vector:
        return -np.log1p(-q) / rate


@with_options
class Weibull(Distribution):
    """Lifetimes whose hazard rises or falls as a power of age.

    For a given shape the scale has a closed form, but the shape itself needs a climb.
    Lifetimes may be censored: see `event`, `upper` and `entry` in `fit`.

    Parameters
    ----------
    shape : float, optional
        Above 1 the hazard rises, and below 1 it falls. If given, it is held fixed.
    scale : float, optional
        The age by which 63% have ended. If given, it is held fixed.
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
    >>> from scratchmle.distributions import Weibull
    >>> fit = Weibull().fit([3, 5, 6, 8, 10, 10], event=[1, 1, 1, 1, 0, 0])
    >>> round(fit.shape_, 2), round(fit.scale_, 2)
    (2.08, 9.11)
    """

    shape: float | None = parameter()
    scale: float | None = parameter()

    title = "Weibull distribution"
    distribution = "weibull"
    predictors = ("scale", "shape")
    parameters = {"shape": POSITIVE, "scale": POSITIVE}
    support = POSITIVES
    is_lifetime = True
    spread = "shape"
    nests = {"exponential": False}

    def loglik(self, x: Vector, shape: float, scale: float) -> Vector:
        w = np.log(x / scale)
        return np.log(shape / scale) + (shape - 1) * w - np.exp(shape * w)

    def derivatives(self, x: Vector, shape: float, scale: float) -> Derivatives:
        w = np.log(x / scale)
        u = np.exp(shape * w)  # (x/s)ᵏ: the hazard so far, −log S
        surplus, uw = u - 1, u * w
        by_k = 1 / shape - surplus * w  # ∂ℓ/∂k
        by_s = surplus * (shape / scale)  # ∂ℓ/∂s
        by_kk = -1 / shape**2 - uw * w  # ∂²ℓ/∂k²
        by_sk = (surplus + shape * uw) / scale  # ∂²ℓ/∂s∂k
        by_ss = (surplus + shape * u) * (-shape / scale**2)  # ∂²ℓ/∂s²
        return [by_k, by_s], [[by_kk], [by_sk, by_ss]]

    def log_survival(self, x: Vector, shape: float, scale: float) -> RowTerms:
        return gumbel_above(log_power(x, shape, scale))

    def log_cdf(self, x: Vector, shape: float, scale: float) -> RowTerms:
        return gumbel_below(log_power(x, shape, scale))

    def closed_form(self, sample: Sample) -> tuple | None:
        if self.shape is None or sample.has_intervals or sample.entry is not None:
            return None
        return self.first_guess(sample)

    def first_guess(self, sample: Sample) -> tuple:
        check_lifetimes(self, sample, "scale", spike=self.scale)
        logs = np.log(sample.rough.x)
        shape = self.shape or guess_shape(sample.rough, logs)
        if self.scale is not None:  # keep every (x/s)ᵏ within reach
            shape = min(shape, 5 / np.abs(logs - np.log(self.scale)).max())
        return shape, np.exp(best_log_scale(sample.rough, logs, shape, sample.events))

    def search(self, likelihood: Likelihood, start: Vector, solver: Solver) -> Optimum:
        """A shape near 0 goes with a scale such as 10⁻⁹⁰, which is best reached in logs."""
        is_free = len(likelihood.names) == 2 and not self.bounds
        if is_free and may_spread(likelihood.data) and solver.n_steps is None:
            start = start_in_logs(likelihood, start)
        return super().search(likelihood, start, solver)

    def cumulative(self, x: Vector, shape: float, scale: float) -> Vector:
        return -np.expm1(-((x / scale) ** shape))

    def quantile(self, q: Vector, shape: float, scale: float) -> Vector:
        return scale * (-np.log1p(-q)) ** (1 / shape)
