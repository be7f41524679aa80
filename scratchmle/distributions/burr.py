"""Burr's type XII, a family for incomes and losses, with survival (1 + (x/s)ᶜ)^−k.

    ℓ = log(ck(x/s)^(c−1)/s) − (k + 1) log(1 + (x/s)ᶜ)

It has two limits that lie outside the family. As k and s grow together it becomes a
Weibull; as c grows and k shrinks, a Pareto. If one of those fits best, there is no top.
"""

import numpy as np

from ..base.bounds import POSITIVE
from ..base.estimator import with_options
from ..base.support import POSITIVES
from ..base.types import Vector
from ..fitting.optimum import Optimum
from ..likelihood.base import Likelihood
from ..likelihood.family import RowTerms
from ..likelihood.tails import chain, gumbel_above, gumbel_below
from ..models.logistic import sigmoid, softplus
from ..optimize.solvers import Solver
from .base import Derivatives, Distribution, parameter
from .burr_peaks import BurrPeaks, matching_moments
from .lifetimes import check_lifetimes
from .likelihood import SampleLikelihood
from .sample import Sample
from .weibull import log_power


def log_hazard_so_far(x: Vector, c: float, k: float, scale: float) -> RowTerms:
    """log(−log S) = log k + log L, where L = log(1 + eᵗ) and t = log (x/s)ᶜ."""
    power = log_power(x, c, scale)
    t = np.maximum(power.loglik, -40)  # further left, log L is t itself
    L = softplus(t)
    slope = sigmoid(t) / L
    value, (by_c, by_s), ((by_cc,), (by_sc, by_ss)) = chain(
        (np.log(L) + (power.loglik - t), slope, slope * (sigmoid(-t) - slope)), power
    )
    return RowTerms(
        np.log(k) + value,
        [by_c, 1 / k, by_s],
        [[by_cc], [0.0, -1 / k**2], [by_sc, 0.0, by_ss]],
    )


@with_options
class BurrXII(Distribution):
    """Positive values with a heavy tail, such as incomes and losses.

    Far out, the survival falls like x^−ck. If the likelihood keeps rising toward a
    Weibull or a Pareto, `fit` raises NoMaximumError, whose `limit` is that fit.

    Parameters
    ----------
    c, k : float, optional
        The two shapes. One that is given is held fixed.
    scale : float, optional
        In the unit of x. If given, it is held fixed.
    {distribution options}

    Attributes
    ----------
    c_, k_, scale_ : float
        The estimates, or the values that were given.
    params_ : dict
        The same, by name.
    result_ : Result
        Standard errors, intervals, ℓ and the solver's steps.

    Examples
    --------
    >>> from scratchmle.distributions import BurrXII
    >>> simulated = BurrXII(c=3, k=2, scale=10).sample(5000, seed=0)
    >>> fit = BurrXII().fit(simulated)
    >>> round(fit.c_), round(fit.k_), round(fit.scale_)
    (3, 2, 10)
    """

    c: float | None = parameter()
    k: float | None = parameter()
    scale: float | None = parameter()

    title = "Burr XII distribution"
    parameters = {"c": POSITIVE, "k": POSITIVE, "scale": POSITIVE}
    support = POSITIVES
    is_lifetime = True
    spread = "c"
    peaks = BurrPeaks()

    def loglik(self, x: Vector, c: float, k: float, scale: float) -> Vector:
        w = np.log(x / scale)
        t = c * w
        # The hazard is (ck/x)/(1 + (x/s)^−c). Written so, nothing cancels when c is large.
        rest = np.log1p(np.exp(-np.abs(t)))  # log(1 + e^±t) = max(±t, 0) + this
        log_hazard = np.log(c * k / scale) - w + np.minimum(t, 0) - rest
        return log_hazard - k * (np.maximum(t, 0) + rest)

    def derivatives(self, x: Vector, c: float, k: float, scale: float) -> Derivatives:
        w = np.log(x / scale)
        logged = softplus(c * w)  # log(1 + (x/s)ᶜ)
        q, not_q = sigmoid(c * w), sigmoid(-c * w)  # q = (x/s)ᶜ/(1 + (x/s)ᶜ)
        surplus, v = k * q - not_q, (k + 1) * q * not_q
        by_c = 1 / c - surplus * w  # ∂ℓ/∂c
        by_k = 1 / k - logged  # ∂ℓ/∂k
        by_s = c * surplus / scale  # ∂ℓ/∂s
        by_cc = -1 / c**2 - v * w**2  # ∂²ℓ/∂c²
        by_kc, by_kk = -q * w, -1 / k**2  # ∂²ℓ/∂k∂c, ∂²ℓ/∂k²
        by_sc = (surplus + c * v * w) / scale  # ∂²ℓ/∂s∂c
        by_sk = c * q / scale  # ∂²ℓ/∂s∂k
        by_ss = -c * (surplus + c * v) / scale**2  # ∂²ℓ/∂s²
        return [by_c, by_k, by_s], [[by_cc], [by_kc, by_kk], [by_sc, by_sk, by_ss]]

    def log_survival(self, x: Vector, c: float, k: float, scale: float) -> RowTerms:
        return gumbel_above(log_hazard_so_far(x, c, k, scale))

    def log_cdf(self, x: Vector, c: float, k: float, scale: float) -> RowTerms:
        return gumbel_below(log_hazard_so_far(x, c, k, scale))

    def first_guess(self, sample: Sample) -> tuple:
        """For several k, match the mean and variance of log x. Take the likeliest."""
        check_lifetimes(self, sample, "scale", spike=self.scale)
        guesses = matching_moments(sample.rough, self.c, self.k, self.scale)
        whole = SampleLikelihood(self, sample, self.parameters)
        return max(guesses, key=lambda guess: whole.sums(np.array(guess), 0).value)

    def search(self, likelihood: Likelihood, start: Vector, solver: Solver) -> Optimum:
        return self.peaks.climb(likelihood, start, solver)

    def cumulative(self, x: Vector, c: float, k: float, scale: float) -> Vector:
        return -np.expm1(-k * softplus(c * np.log(x / scale)))

    def quantile(self, q: Vector, c: float, k: float, scale: float) -> Vector:
        t = -np.log1p(-q) / k  # (x/s)ᶜ = eᵗ − 1, taken in logs since it may be huge
        return scale * np.exp((t + np.log(-np.expm1(-t))) / c)
