"""The Beta distribution, for shares between 0 and 1, and as the prior of a coin.

ℓ = (a − 1) log x + (b − 1) log(1 − x) − log B(a, b)
"""

import numpy as np
import scipy

from ..base.bounds import POSITIVE
from ..base.estimator import with_options
from ..base.support import FRACTIONS
from ..base.types import Vector
from ..likelihood.special import trigamma
from .base import Derivatives, Distribution, parameter
from .sample import Sample


@with_options
class Beta(Distribution):
    """Shares that lie strictly between 0 and 1.

    The mean is a/(a + b), and a larger a + b holds the values closer to it. There is
    no closed form, so the fit climbs from the a and b that match the mean and variance.

    Parameters
    ----------
    a, b : float, optional
        The shapes, which pull toward 1 and toward 0. One that is given is held fixed.
    {distribution options}

    Attributes
    ----------
    a_, b_ : float
        The estimates, or the values that were given.
    params_ : dict
        The same, by name.
    result_ : Result
        Standard errors, intervals, ℓ and the solver's steps.

    Examples
    --------
    >>> from scratchmle.distributions import Beta
    >>> fit = Beta().fit([0.1, 0.2, 0.25, 0.3, 0.5, 0.6])
    >>> round(fit.a_, 2), round(fit.b_, 2)
    (2.28, 4.72)
    """

    a: float | None = parameter()
    b: float | None = parameter()

    title = "Beta distribution"
    parameters = {"a": POSITIVE, "b": POSITIVE}
    support = FRACTIONS

    def loglik(self, x: Vector, a: float, b: float) -> Vector:
        special = scipy.special
        return (
            special.xlogy(a - 1, x) + special.xlog1py(b - 1, -x) - special.betaln(a, b)
        )

    def derivatives(self, x: Vector, a: float, b: float) -> Derivatives:
        psi, by_ab = scipy.special.digamma, trigamma(a + b)  # ∂²ℓ/∂a∂b = ψ′(a + b)
        by_a = np.log(x) - psi(a) + psi(a + b)  # ∂ℓ/∂a
        by_b = np.log1p(-x) - psi(b) + psi(a + b)  # ∂ℓ/∂b
        return [by_a, by_b], [[by_ab - trigamma(a)], [by_ab, by_ab - trigamma(b)]]

    def first_guess(self, sample: Sample) -> tuple:
        """Match the mean m = a/(a + b) and the variance m(1 − m)/(a + b + 1)."""
        m, is_constant = sample.average, sample.ends[0] == sample.ends[1]
        if is_constant and self.a is None and self.b is None:
            raise self.no_maximum("a", "every value is the same")
        total = (
            2 if is_constant else max(m * (1 - m) / sample.variance(sample.x) - 1, 1e-3)
        )
        return m * total, (1 - m) * total

    def as_prior(self, p: float, a: float, b: float) -> tuple:
        """The log-density at p, and its first two derivatives in p."""
        slope = (a - 1) / p - (b - 1) / (1 - p)
        return (
            self.loglik(np.array(p), a, b),
            slope,
            -(a - 1) / p**2 - (b - 1) / (1 - p) ** 2,
        )

    def cumulative(self, x: Vector, a: float, b: float) -> Vector:
        return scipy.special.betainc(a, b, x)

    def quantile(self, q: Vector, a: float, b: float) -> Vector:
        return scipy.special.betaincinv(a, b, q)

    def draw(self, rng: np.random.Generator, n: int, a: float, b: float) -> Vector:
        return rng.beta(a, b, n)
