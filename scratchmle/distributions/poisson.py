"""Counts of rare events, with or without a share of extra zeros.

    Poisson         ℓ = x log λ − λ − log x!                 λ̂ = x̄
    zero-inflated   P(0) = π + (1 − π)e^−λ,  P(x) = (1 − π)·Poisson(x)

A Gamma(k, s) prior on λ adds k − 1 imaginary events in 1/s imaginary rows.
"""

import numpy as np
import scipy

from ..base.bounds import NON_NEGATIVE, POSITIVE, Range
from ..base.estimator import with_options
from ..base.support import COUNTS
from ..base.types import Vector
from ..likelihood.special import log_factorial
from .base import Derivatives, Distribution, parameter
from .conjugate import prior_values
from .gamma import Gamma
from .sample import Sample


def log_poisson(x: Vector, rate: float) -> Vector:
    return scipy.special.xlogy(x, rate) - rate - log_factorial(x)


@with_options
class Poisson(Distribution):
    """Counts of events that happen independently, at a steady rate.

    The rate is both the mean and the variance, and its estimate is x̄.

    Parameters
    ----------
    rate : float, optional
        The mean count. If given, it is held fixed.
    prior : Gamma, optional
        A prior on the rate. The estimate is then the posterior's mode.
    {distribution options}

    Attributes
    ----------
    rate_ : float
        The estimate, or the value that was given.
    params_ : dict
        The same, by name.
    posterior_ : Gamma
        The posterior of the rate, if there is a prior.
    result_ : Result
        Standard errors, intervals, ℓ and the solver's steps.

    Examples
    --------
    >>> from scratchmle.distributions import Poisson
    >>> fit = Poisson().fit([2, 0, 3, 1, 4])
    >>> fit.rate_
    2.0
    >>> print(fit.pdf(0).round(3))  # e⁻²
    0.135
    """

    rate: float | None = parameter()
    prior: Gamma | None = None

    title = "Poisson distribution"
    distribution = "poisson"
    parameters = {"rate": NON_NEGATIVE}
    support = COUNTS
    prior_family = "Gamma"

    def loglik(self, x: Vector, rate: float) -> Vector:
        return log_poisson(x, rate)

    def derivatives(self, x: Vector, rate: float) -> Derivatives:
        return [x / rate - 1], [[-x / rate**2]]

    def closed_form(self, sample: Sample) -> tuple:
        shape, scale = (1, np.inf) if self.prior is None else prior_values(self)
        return (max(sample.total(sample.x) + (shape - 1), 0) / (sample.n + 1 / scale),)

    def posterior(self, sample: Sample, params: dict[str, float]) -> Gamma:
        shape, scale = map(float, prior_values(self))
        return Gamma(
            shape=shape + sample.total(sample.x), scale=1 / (sample.n + 1 / scale)
        )

    def cumulative(self, x: Vector, rate: float) -> Vector:
        return scipy.special.pdtr(x, rate)

    def draw(self, rng: np.random.Generator, n: int, rate: float) -> Vector:
        return rng.poisson(rate, n)


@with_options
class ZeroInflatedPoisson(Distribution):
    """Poisson counts, mixed with rows that can only be 0.

    No single zero shows which kind it is. The positive counts settle the rate, and the
    zeros that this rate cannot explain settle `zero_prob`.

    Parameters
    ----------
    rate : float, optional
        The mean of the Poisson rows. If given, it is held fixed.
    zero_prob : float, optional
        The share of rows that can only be 0. If given, it is held fixed.
    {distribution options}

    Attributes
    ----------
    rate_, zero_prob_ : float
        The estimates, or the values that were given.
    params_ : dict
        The same, by name.
    result_ : Result
        Standard errors, intervals, ℓ and the solver's steps.

    Examples
    --------
    >>> from scratchmle.distributions import ZeroInflatedPoisson
    >>> fit = ZeroInflatedPoisson().fit([0, 0, 0, 0, 0, 2, 3, 3, 4, 3])
    >>> round(fit.rate_, 2), round(fit.zero_prob_, 2)
    (2.82, 0.47)
    """

    rate: float | None = parameter()
    zero_prob: float | None = parameter()

    title = "Zero-inflated Poisson distribution"
    distribution = "zero-inflated poisson"
    parameters = {"rate": POSITIVE, "zero_prob": Range(0.0, 1.0, edges=(0.0,))}
    support = COUNTS
    nests = {"poisson": True}

    def loglik(self, x: Vector, rate: float, zero_prob: float) -> Vector:
        counted = np.log1p(-zero_prob) + log_poisson(x, rate)
        return np.where(x == 0, np.logaddexp(np.log(zero_prob), counted), counted)

    def derivatives(self, x: Vector, rate: float, zero_prob: float) -> Derivatives:
        zero, rest = x == 0, 1 - zero_prob
        # For a zero, t = e^−λ/P(0), and r = (1 − π)t is the chance that it is a count.
        t = 1 / (rest + np.exp(np.log(zero_prob) + rate))
        r, p_zero = rest * t, zero_prob + rest * np.exp(-rate)
        by_l = np.where(zero, -r, x / rate - 1)  # ∂ℓ/∂λ
        by_p = np.where(zero, -np.expm1(-rate) / p_zero, -1 / rest)  # ∂ℓ/∂π
        by_ll = np.where(zero, r * (1 - r), -x / rate**2)  # ∂²ℓ/∂λ²
        by_pl = np.where(zero, t + r * by_p, 0)  # ∂²ℓ/∂π∂λ
        return [by_l, by_p], [[by_ll], [by_pl, -(by_p**2)]]

    def first_guess(self, sample: Sample) -> tuple:
        """Take the rate from the positive counts, and the zeros that it leaves over."""
        if sample.ends[1] == 0:
            raise self.no_maximum(
                "rate" if self.rate is None else "zero_prob", "every count is 0"
            )
        positive = sample.mean(sample.x > 0)
        mean = sample.average / positive  # = λ/(1 − e^−λ)
        rate = self.rate or max(mean - 1 / mean, sample.average)
        return rate, max(1 - positive / -np.expm1(-rate), 0.1 * (1 - positive))

    def cumulative(self, x: Vector, rate: float, zero_prob: float) -> Vector:
        return zero_prob + (1 - zero_prob) * scipy.special.pdtr(x, rate)

    def draw(
        self, rng: np.random.Generator, n: int, rate: float, zero_prob: float
    ) -> Vector:
        return rng.poisson(rate, n) * (rng.random(n) >= zero_prob)
