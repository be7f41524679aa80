"""The bell curve, and its cousin for positive values, whose logs follow it.

    ℓ = −½z² − log σ − log √2π,   z = (x − μ)/σ        μ̂ = x̄,  σ̂² = Σ(x − μ̂)²/n

With a Normal prior on μ, the estimate is an average of x̄ and the prior's mean, each
weighted by its precision.
"""

import numpy as np
import scipy

from ..base.bounds import POSITIVE, REAL
from ..base.estimator import with_options
from ..base.support import POSITIVES, REALS
from ..base.types import Term, Vector
from ..likelihood.family import RowTerms
from ..likelihood.special import LOG_SQRT_2PI
from ..likelihood.tails import normal_above, normal_below, standardised
from .base import Derivatives, Distribution, parameter
from .conjugate import prior_values
from .lifetimes import check_lifetimes
from .sample import Sample


def location_scale(z: Vector, slope: Term, bend: Term, scale: float) -> Derivatives:
    """Derivatives in (μ, σ) of ℓ = g(z) − log σ, from g′ (slope) and g″ (bend)."""
    cross = z * bend + slope
    by_m = -slope / scale  # ∂ℓ/∂μ = −g′/σ
    by_s = -(z * slope + 1) / scale  # ∂ℓ/∂σ = −(zg′ + 1)/σ
    by_mm = bend / scale**2  # ∂²ℓ/∂μ² = g″/σ²
    by_sm = cross / scale**2  # ∂²ℓ/∂σ∂μ = (zg″ + g′)/σ²
    by_ss = (z * (cross + slope) + 1) / scale**2  # ∂²ℓ/∂σ² = (z²g″ + 2zg′ + 1)/σ²
    return [by_m, by_s], [[by_mm], [by_sm, by_ss]]


@with_options
class Normal(Distribution):
    """The bell curve.

    The estimate of σ² divides by n, not n − 1, so on average it is a little too small.

    Parameters
    ----------
    mu : float, optional
        The mean. If given, it is held fixed.
    sigma : float, optional
        The standard deviation. If given, it is held fixed.
    prior : Normal, optional
        A prior on mu. The estimate is then the posterior's mode.
    {distribution options}

    Attributes
    ----------
    mu_, sigma_ : float
        The estimates, or the values that were given.
    params_ : dict
        The same, by name.
    posterior_ : Normal
        The posterior of mu, if there is a prior.
    result_ : Result
        Standard errors, intervals, ℓ and the solver's steps.

    Examples
    --------
    >>> from scratchmle.distributions import Normal
    >>> x = [2, 4, 4, 4, 5, 5, 7, 9]
    >>> Normal().fit(x).params_
    {'mu': 5.0, 'sigma': 2.0}
    >>> print(Normal(mu=0, sigma=1).cdf(1.96).round(3))
    0.975
    """

    mu: float | None = parameter()
    sigma: float | None = parameter()
    prior: "Normal | None" = None

    title = "Normal distribution"
    distribution = "normal"
    parameters = {"mu": REAL, "sigma": POSITIVE}
    support = REALS
    prior_family = "Normal"

    def loglik(self, x: Vector, mu: float, sigma: float) -> Vector:
        return -0.5 * ((x - mu) / sigma) ** 2 - (np.log(sigma) + LOG_SQRT_2PI)

    def derivatives(self, x: Vector, mu: float, sigma: float) -> Derivatives:
        z = (x - mu) / sigma
        return location_scale(z, -z, -1, sigma)  # g = −½z²

    def closed_form(self, sample: Sample) -> tuple | None:
        if self.prior is None:
            return self.first_guess(sample)
        if self.sigma is None:  # μ̂ and σ̂ then depend on each other
            return None
        return self.posterior(sample, {"sigma": self.sigma}).mu, self.sigma

    def first_guess(self, sample: Sample) -> tuple:
        mu = sample.average if self.mu is None else self.mu
        return mu, np.hypot(sample.deviation, sample.average - mu)  # √(Σ(x − μ)²/n)

    def condense(self, sample: Sample) -> Sample:
        """ℓ needs only the mean and the deviation, which x̄ ± that deviation share."""
        mean, deviation = sample.average, sample.deviation
        if len(sample.x) > 2000 and deviation > 1e-3 * abs(
            mean
        ):  # or rounding would show
            return sample.standing_for(
                [mean - deviation, mean + deviation], [sample.n / 2] * 2
            )
        return sample

    def posterior(self, sample: Sample, params: dict[str, float]) -> "Normal":
        """Of μ, with σ at its given or estimated value."""
        prior_mu, prior_sigma = map(float, prior_values(self))
        from_data, from_prior = sample.n / params["sigma"] ** 2, 1 / prior_sigma**2
        precision = from_data + from_prior
        mu = (from_data * sample.average + from_prior * prior_mu) / precision
        return Normal(mu=float(mu), sigma=precision**-0.5)

    def as_prior(self, x: float, mu: float, sigma: float) -> tuple:
        """The log-density at x, and its first two derivatives in x."""
        return self.loglik(np.array(x), mu, sigma), (mu - x) / sigma**2, -1 / sigma**2

    def cumulative(self, x: Vector, mu: float, sigma: float) -> Vector:
        return scipy.special.ndtr((x - mu) / sigma)

    def quantile(self, q: Vector, mu: float, sigma: float) -> Vector:
        return mu + sigma * scipy.special.ndtri(q)

    def draw(self, rng: np.random.Generator, n: int, mu: float, sigma: float) -> Vector:
        return rng.normal(mu, sigma, n)


@with_options
class LogNormal(Distribution):
    """Positive values whose logs are Normal(mu, sigma).

    Without censoring, the estimates are the mean and standard deviation of log x. A
    censored row contributes log P(Z > z) = log Φ(−z), and the fit must then climb.

    Parameters
    ----------
    mu : float, optional
        The mean of log x, so the median is e^mu. If given, it is held fixed.
    sigma : float, optional
        The standard deviation of log x. If given, it is held fixed.
    {distribution options}

    Attributes
    ----------
    mu_, sigma_ : float
        The estimates, or the values that were given.
    params_ : dict
        The same, by name.
    result_ : Result
        Standard errors, intervals, ℓ and the solver's steps.

    Examples
    --------
    >>> from scratchmle.distributions import LogNormal
    >>> fit = LogNormal().fit([1, 10, 100])
    >>> round(fit.mu_, 2), round(fit.sigma_, 2)
    (2.3, 1.88)
    """

    mu: float | None = parameter()
    sigma: float | None = parameter()

    title = "Log-normal distribution"
    distribution = "lognormal"
    parameters = Normal.parameters
    support = POSITIVES
    is_lifetime = True
    spread = "sigma"

    def loglik(self, x: Vector, mu: float, sigma: float) -> Vector:
        logs = np.log(x)
        z = (logs - mu) / sigma
        return -0.5 * z**2 - logs - (np.log(sigma) + LOG_SQRT_2PI)

    def derivatives(self, x: Vector, mu: float, sigma: float) -> Derivatives:
        z = (np.log(x) - mu) / sigma
        return location_scale(z, -z, -1, sigma)

    def log_survival(self, x: Vector, mu: float, sigma: float) -> RowTerms:
        return normal_above(standardised(np.log(x), mu, sigma))

    def log_cdf(self, x: Vector, mu: float, sigma: float) -> RowTerms:
        return normal_below(standardised(np.log(x), mu, sigma))

    def closed_form(self, sample: Sample) -> tuple | None:
        return self._moments(sample) if sample.is_complete else None

    def first_guess(self, sample: Sample) -> tuple:
        median = None if self.mu is None else np.exp(self.mu)
        check_lifetimes(self, sample, "mu", spike=median)
        mu, sigma = self._moments(sample.rough)
        return mu, sigma or 1.0

    def _moments(self, sample: Sample) -> tuple:
        logs = np.log(sample.x)
        mu = logs[0] + sample.mean(logs - logs[0]) if self.mu is None else self.mu
        return mu, np.sqrt(sample.mean((logs - mu) ** 2))

    def cumulative(self, x: Vector, mu: float, sigma: float) -> Vector:
        return scipy.special.ndtr((np.log(x) - mu) / sigma)

    def quantile(self, q: Vector, mu: float, sigma: float) -> Vector:
        return np.exp(mu + sigma * scipy.special.ndtri(q))

    def draw(self, rng: np.random.Generator, n: int, mu: float, sigma: float) -> Vector:
        return rng.lognormal(mu, sigma, n)
