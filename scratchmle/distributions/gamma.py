"""The gamma distribution, with shape k, scale s and mean m = ks.

    ℓ = (k − 1) log x − x/s − k log s − log Γ(k)

Those terms are each about k log k, and nearly cancel when k is large. With Stirling's
error δ, and the gap g = x/m − 1 − log(x/m), the same thing has no large term:

    ℓ = ½ log(k/2π) − δ(k) − k·g − log x

So m̂ = x̄, and k̂ solves log k − ψ(k) = ḡ, which has no closed form. A plain fit therefore
climbs in (k, m), with `GammaByMean` below; one with censoring or options, in (k, s).
"""

from typing import Self

import numpy as np
import scipy
from numpy.typing import ArrayLike

from ..base.bounds import POSITIVE
from ..base.estimator import with_options
from ..base.support import POSITIVES
from ..base.types import Vector
from ..inference.make_result import make_result
from ..likelihood.family import RowTerms
from ..likelihood.special import log_gap, stirling_error, trigamma
from .base import Derivatives, Distribution, parameter
from .gamma_tail import log_front, log_lower, log_upper, tail_terms
from .lifetimes import check_lifetimes
from .likelihood import best_fit, sample_likelihood
from .sample import Sample, read_sample_of


def log_gamma_density(x: Vector, shape: float, mean: float) -> Vector:
    return log_front(shape, x, mean) - np.log(x)  # ½ log(k/2π) − δ(k) − k·g − log x


def shape_for_gap(gap: float) -> float:
    """The k with log k − ψ(k) ≈ gap, to 1.5%. For large k, it is about 1/(2·gap)."""
    return (3 - gap + np.sqrt((gap - 3) ** 2 + 24 * gap)) / (12 * gap)


@with_options
class Gamma(Distribution):
    """Positive, skewed values, such as the wait for several events in a row.

    The mean is shape·scale, and the fit makes it x̄. The shape has no closed form.
    Lifetimes may be censored: see `event`, `upper` and `entry` in `fit`.

    Parameters
    ----------
    shape : float, optional
        1 is the exponential, and more is nearer a bell. If given, it is held fixed.
    scale : float, optional
        In the unit of x: 1/rate. If given, it is held fixed.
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
    >>> from scratchmle.distributions import Gamma
    >>> fit = Gamma().fit([1, 2, 3, 4, 10])
    >>> round(fit.shape_, 2), round(fit.shape_ * fit.scale_, 2)
    (1.87, 4.0)
    """

    shape: float | None = parameter()
    scale: float | None = parameter()

    title = "Gamma distribution"
    distribution = "gamma"
    predictors = ("scale", "shape")
    parameters = {"shape": POSITIVE, "scale": POSITIVE}
    support = POSITIVES
    is_lifetime = True
    spread = "shape"
    nests = {"exponential": False}

    def loglik(self, x: Vector, shape: float, scale: float) -> Vector:
        if np.ndim(shape):  # a shape for each row: (k − 1) log z − z − log Γ(k) − log s
            z, log_gamma = x / scale, scipy.special.gammaln(shape)
            return (shape - 1) * np.log(z) - z - log_gamma - np.log(scale)
        return log_gamma_density(x, shape, shape * scale)

    def derivatives(self, x: Vector, shape: float, scale: float) -> Derivatives:
        z = x / scale
        by_k = np.log(z) - scipy.special.digamma(shape)  # ∂ℓ/∂k
        by_s = (z - shape) / scale  # ∂ℓ/∂s
        by_kk, by_sk = -trigamma(shape), -1 / scale  # ∂²ℓ/∂k², ∂²ℓ/∂s∂k
        by_ss = (shape - 2 * z) / scale**2  # ∂²ℓ/∂s²
        return [by_k, by_s], [[by_kk], [by_sk, by_ss]]

    def log_survival(self, x: Vector, shape: float, scale: float) -> RowTerms:
        return tail_terms(log_upper, x, shape, scale)

    def log_cdf(self, x: Vector, shape: float, scale: float) -> RowTerms:
        return tail_terms(log_lower, x, shape, scale)

    def closed_form(self, sample: Sample) -> tuple | None:
        if self.shape is None or not sample.is_complete:
            return None
        return self.shape, sample.average / self.shape

    def first_guess(self, sample: Sample) -> tuple:
        check_lifetimes(self, sample, "scale")
        rough = sample.rough
        mean = rough.average * rough.n / rough.events
        if self.scale is not None:
            return mean / self.scale, self.scale
        few = self.condense(rough)
        gap = few.mean(log_gap(few.x, rough.average))
        shape = self.shape or (shape_for_gap(gap) if gap > 0 else 1.0)
        return shape, mean / shape

    def condense(self, sample: Sample) -> Sample:
        """ℓ needs only x̄ and ḡ, and the two values x̄(1 ± d) can have the same."""
        if sample.is_complete and len(sample.x) > 100:
            mean = sample.average
            gap = np.log(mean) - sample.log_mean
            if 1e-3 < gap < 100:  # or else rounding would show
                d = np.sqrt(-np.expm1(-2 * gap))  # ḡ = −½ log(1 − d²)
                pair = [mean * np.exp(-2 * gap) / (1 + d), mean * (1 + d)]
                return sample.standing_for(pair, [sample.n / 2] * 2)
        return sample

    def fit(
        self,
        x: ArrayLike,
        y: None = None,
        *,
        sample_weight: ArrayLike | None = None,
        event: ArrayLike | None = None,
        upper: ArrayLike | None = None,
        entry: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Estimate the parameters that were not given.

        Parameters
        ----------
        x : array of shape (n,)
            The sample.
        y : None
            It is there for scikit-learn, which passes None.
        sample_weight : array of shape (n,), optional
            How many times each row counts.
        event : array of shape (n,), optional
            For lifetimes: 1 where it ended, and 0 where it was right-censored.
        upper : array of shape (n,), optional
            For lifetimes: each lay in (x, upper]. x may be 0, and upper infinite. They
            are equal where it is exact.
        entry : array of shape (n,), optional
            For lifetimes: the age from which each was watched.
        groups : array of shape (n,), optional
            Each row's cluster, for cov="cluster".

        Returns
        -------
        self
        """
        sample = read_sample_of(
            self, x, y, sample_weight, groups, event=event, upper=upper, entry=entry
        )
        # When k is large, k and s are almost perfectly correlated, but k and m are not.
        given = self.shape, self.scale, self.bounds, self.start, self.learning_rate
        by_mean = all(option is None for option in given) and sample.is_complete
        by_mean = by_mean and not (callable(self.solver) or self.verbose)
        family = GammaByMean(**self.get_params()) if by_mean else self
        likelihood = sample_likelihood(family, sample)
        result = make_result(best_fit(family, likelihood, sample), self)
        if by_mean:
            k, m = result.params
            jacobian = np.array([[1, 0], [-m / k**2, 1 / k]])  # of (k, s), s = m/k
            result = result.transformed(
                lambda km: np.array([km[0], km[1] / km[0]]), jacobian
            )
        return self.store(likelihood, result)

    def as_prior(self, x: float, shape: float, scale: float) -> tuple:
        """The log-density at x up to a constant, and its first two derivatives in x."""
        value = scipy.special.xlogy(shape - 1, x) - x / scale
        return value, (shape - 1) / x - 1 / scale, -(shape - 1) / x**2

    def cumulative(self, x: Vector, shape: float, scale: float) -> Vector:
        return scipy.special.gammainc(shape, x / scale)

    def quantile(self, q: Vector, shape: float, scale: float) -> Vector:
        return scale * scipy.special.gammaincinv(shape, q)

    def draw(
        self, rng: np.random.Generator, n: int, shape: float, scale: float
    ) -> Vector:
        return rng.gamma(shape, scale, n)


class GammaByMean(Gamma):
    """The same family, with the mean m in the place of the scale."""

    def loglik(self, x: Vector, shape: float, mean: float) -> Vector:
        return log_gamma_density(x, shape, mean)

    def derivatives(self, x: Vector, shape: float, mean: float) -> Derivatives:
        _, delta_slope, delta_bend = stirling_error(shape)
        u = (x - mean) / mean
        by_k = 0.5 / shape - delta_slope - log_gap(x, mean)  # ∂ℓ/∂k = log k − ψ(k) − g
        by_m = shape * u / mean  # ∂ℓ/∂m
        by_kk = -0.5 / shape**2 - delta_bend  # ∂²ℓ/∂k²
        by_mm = -shape * (1 + 2 * u) / mean**2  # ∂²ℓ/∂m²
        return [by_k, by_m], [[by_kk], [u / mean, by_mm]]

    def first_guess(self, sample: Sample) -> tuple:
        return super().first_guess(sample)[0], sample.average

    def quantile(self, q: Vector, shape: float, mean: float) -> Vector:
        return super().quantile(q, shape, mean / shape)
