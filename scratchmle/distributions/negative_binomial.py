"""The negative binomial: Poisson counts whose rate varies, as a gamma, from row to row.

With mean μ, the variance is μ + μ²/size. This is negative binomial regression with no
columns and α = 1/size, so its ℓ is `row_terms` in models/negative_binomial.py.
"""

import numpy as np
import scipy

from ..base.bounds import POSITIVE, POSITIVE_OR_INFINITE
from ..base.estimator import with_options
from ..base.support import COUNTS
from ..base.types import Vector
from ..likelihood.special import log_factorial
from ..models.negative_binomial import draw, row_terms
from .base import Derivatives, Distribution, parameter
from .sample import Sample


@with_options
class NegativeBinomial(Distribution):
    """Counts that vary more than a Poisson's: the variance is mu + mu²/size.

    If they vary no more than that, the maximum is the Poisson itself: size is
    infinite, with a BoundaryWarning.

    Parameters
    ----------
    size : float, optional
        The smaller it is, the more the counts vary. If given, it is held fixed.
    mu : float, optional
        The mean. If given, it is held fixed.
    {distribution options}

    Attributes
    ----------
    size_, mu_ : float
        The estimates, or the values that were given.
    params_ : dict
        The same, by name.
    result_ : Result
        Standard errors, intervals, ℓ and the solver's steps.

    Examples
    --------
    >>> from scratchmle.distributions import NegativeBinomial
    >>> fit = NegativeBinomial().fit([0, 0, 1, 1, 2, 3, 7, 10])
    >>> round(fit.size_, 2), round(fit.mu_, 2)
    (0.89, 3.0)
    """

    size: float | None = parameter()
    mu: float | None = parameter()

    title = "Negative binomial distribution"
    distribution = "negative binomial"
    predictors = ("mu", "size")
    parameters = {"size": POSITIVE_OR_INFINITE, "mu": POSITIVE}
    support = COUNTS
    nests = {"poisson": True}

    def loglik(self, x: Vector, size: float, mu: float) -> Vector:
        if np.ndim(size):  # a size for each row
            ways = -np.log(x + size) - scipy.special.betaln(
                size, x + 1
            )  # C(x + r − 1, x)
            return ways - size * np.log1p(mu / size) - x * np.log1p(size / mu)
        return row_terms([np.log(mu), 1 / size], x, log_factorial(x)).loglik

    def derivatives(self, x: Vector, size: float, mu: float) -> Derivatives:
        """By the chain rule: with r = size, dα/dr = −α², and dη/dμ = 1/μ."""
        if np.ndim(size):
            return super().derivatives(x, size, mu)
        alpha = 1 / size
        _, (by_eta, by_alpha), bends = row_terms([np.log(mu), alpha], x, 0 * x)
        by_rr = alpha**4 * bends[1][1] + 2 * alpha**3 * by_alpha  # ∂²ℓ/∂r²
        by_mr = -(alpha**2) * bends[1][0] / mu  # ∂²ℓ/∂μ∂r
        by_mm = (bends[0][0] - by_eta) / mu**2  # ∂²ℓ/∂μ²
        return [-(alpha**2) * by_alpha, by_eta / mu], [[by_rr], [by_mr, by_mm]]

    def first_guess(self, sample: Sample) -> tuple:
        """Match the mean μ and the variance μ + μ²/size."""
        if sample.ends[1] == 0:
            raise self.no_maximum(
                "size" if self.size is None else "mu", "every count is 0"
            )
        mu = self.mu or sample.average
        excess = sample.mean((sample.x - mu) ** 2) - sample.average
        return mu**2 / excess if excess > 0 else np.inf, mu

    def cumulative(self, x: Vector, size: float, mu: float) -> Vector:
        if np.ndim(size) == 0 and size == np.inf:
            return scipy.special.pdtr(x, mu)
        return scipy.special.betaincc(x + 1, size, mu / (size + mu))

    def draw(self, rng: np.random.Generator, n: int, size: float, mu: float) -> Vector:
        return draw([np.full(n, np.log(mu)), 1 / size], rng)
