"""Lifetimes: the exponential, whose hazard is constant, and the Weibull, whose is not.

A lifetime that ended contributes its density, hazard × survival. One that was censored,
because we stopped watching, contributes its survival alone:

    ℓ = event·log h(x) + log S(x)

    exponential   h = λ                    S = e^−λx          λ̂ = events/Σx
    Weibull       h = (k/s)(x/s)^(k−1)     S = e^−(x/s)ᵏ
"""

import numpy as np
import scipy

from ..base.bounds import NON_NEGATIVE, POSITIVE
from ..base.estimator import with_options
from ..base.support import NON_NEGATIVES, POSITIVES
from ..base.types import Term, Vector
from ..models.weibull import best_log_scale, guess_shape
from .base import Derivatives, Distribution, parameter
from .sample import Sample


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

    def loglik(self, x: Vector, rate: float, event: Term = 1.0) -> Vector:
        return scipy.special.xlogy(event, rate) - rate * x

    def derivatives(self, x: Vector, rate: float, event: Term = 1.0) -> Derivatives:
        slope = event / rate - x  # ∂ℓ/∂λ
        return [slope], [[-event / rate**2]]

    def closed_form(self, sample: Sample) -> tuple:
        if sample.events == sample.ends[1] == 0:
            raise self.no_maximum("rate", "every row is censored at 0")
        return (sample.events / np.float64(sample.n * sample.average),)

    def condense(self, sample: Sample) -> Sample:
        """ℓ is linear in x, so the mean says it all."""
        return (
            sample.standing_for([sample.average], [sample.n])
            if sample.event is None
            else sample
        )

    def cumulative(self, x: Vector, rate: float) -> Vector:
        return -np.expm1(-rate * x)

    def quantile(self, q: Vector, rate: float) -> Vector:
        return -np.log1p(-q) / rate


@with_options
class Weibull(Distribution):
    """Lifetimes whose hazard rises or falls as a power of age.

    For a given shape the scale has a closed form, but the shape itself needs a climb.
    Lifetimes may be censored: see `event` in `fit`.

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
    nests = {"exponential": False}

    def loglik(
        self, x: Vector, shape: float, scale: float, event: Term = 1.0
    ) -> Vector:
        w = np.log(x / scale)
        return event * (np.log(shape / scale) + (shape - 1) * w) - np.exp(shape * w)

    def derivatives(
        self, x: Vector, shape: float, scale: float, event: Term = 1.0
    ) -> Derivatives:
        w = np.log(x / scale)
        u = np.exp(shape * w)  # (x/s)ᵏ: the hazard so far, −log S
        surplus, uw = u - event, u * w
        by_k = event / shape - surplus * w  # ∂ℓ/∂k
        by_s = surplus * (shape / scale)  # ∂ℓ/∂s
        by_kk = -event / shape**2 - uw * w  # ∂²ℓ/∂k²
        by_sk = (surplus + shape * uw) / scale  # ∂²ℓ/∂s∂k
        by_ss = (surplus + shape * u) * (-shape / scale**2)  # ∂²ℓ/∂s²
        return [by_k, by_s], [[by_kk], [by_sk, by_ss]]

    def closed_form(self, sample: Sample) -> tuple | None:
        return None if self.shape is None else self.first_guess(sample)

    def first_guess(self, sample: Sample) -> tuple:
        self.check_lifetimes(sample, "shape", "scale")
        logs = np.log(sample.x)
        shape = self.shape or guess_shape(sample, logs)
        if self.scale is not None:  # keep every (x/s)ᵏ within reach
            shape = min(shape, 5 / np.abs(logs - np.log(self.scale)).max())
        return shape, np.exp(best_log_scale(sample, logs, shape, sample.events))

    def cumulative(self, x: Vector, shape: float, scale: float) -> Vector:
        return -np.expm1(-((x / scale) ** shape))

    def quantile(self, q: Vector, shape: float, scale: float) -> Vector:
        return scale * (-np.log1p(-q)) ** (1 / shape)
