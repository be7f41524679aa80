"""Coins: one toss (Bernoulli), or the heads in n tosses (Binomial).

    ℓ = x log p + (n − x) log(1 − p) + log C(n, x)        p̂ = heads/tosses

A Beta(a, b) prior adds a − 1 imaginary heads and b − 1 imaginary tails.
"""

from typing import cast

import numpy as np
import scipy

from ..base.bounds import PROBABILITY
from ..base.estimator import with_options
from ..base.options import check_count
from ..base.support import Support, counts
from ..base.types import Vector
from .base import Derivatives, Distribution, parameter
from .beta import Beta
from .conjugate import prior_values
from .sample import Sample


@with_options
class Coin(Distribution):
    """What one toss and several have in common."""

    prior: Beta | None = None

    parameters = {"p": PROBABILITY}
    prior_family = "Beta"
    tosses = 1

    def loglik(self, x: Vector, p: float) -> Vector:
        n, special = self.tosses, scipy.special
        # log C(n, x)
        ways = 0 if n == 1 else -np.log1p(n) - special.betaln(x + 1, n - x + 1)
        return special.xlogy(x, p) + special.xlog1py(n - x, -p) + ways

    def derivatives(self, x: Vector, p: float) -> Derivatives:
        heads, tails = x, self.tosses - x
        slope = heads / p - tails / (1 - p)  # ∂ℓ/∂p
        curvature = -heads / p**2 - tails / (1 - p) ** 2  # ∂²ℓ/∂p²
        return [slope], [[curvature]]

    def closed_form(self, sample: Sample) -> tuple:
        a, b = (1, 1) if self.prior is None else prior_values(self)
        heads = max(sample.total(sample.x) + (a - 1), 0)
        tails = max(sample.total(self.tosses - sample.x) + (b - 1), 0)
        return (heads / (heads + tails),)

    def posterior(self, sample: Sample, params: dict[str, float]) -> Beta:
        a, b = map(float, prior_values(self))
        return Beta(
            a=a + sample.total(sample.x), b=b + sample.total(self.tosses - sample.x)
        )

    def cumulative(self, x: Vector, p: float) -> Vector:
        n = self.tosses
        return np.where(x < n, scipy.special.betaincc(x + 1, n - x, p), 1.0)

    def draw(self, rng: np.random.Generator, size: int, p: float) -> Vector:
        return rng.binomial(self.tosses, p, size)


@with_options
class Bernoulli(Coin):
    """One toss of a coin: 1 with probability p, and otherwise 0.

    The estimate is the share of ones, and its standard error is √(p(1 − p)/n).

    Parameters
    ----------
    p : float, optional
        The probability of heads. If given, it is held fixed.
    prior : Beta, optional
        A prior on p. The estimate is then the posterior's mode.
    {distribution options}

    Attributes
    ----------
    p_ : float
        The estimate, or the value that was given.
    params_ : dict
        The same, by name.
    posterior_ : Beta
        The posterior of p, if there is a prior.
    result_ : Result
        Standard errors, intervals, ℓ and the solver's steps.

    Examples
    --------
    >>> from scratchmle.distributions import Bernoulli, Beta
    >>> tosses = [1, 1, 0, 1, 0, 1, 1, 1]
    >>> Bernoulli().fit(tosses).p_
    0.75
    >>> Bernoulli(prior=Beta(2, 2)).fit(tosses).posterior_
    Beta(a=8.0, b=4.0)
    """

    p: float | None = parameter()

    title = "Bernoulli distribution"
    distribution = "bernoulli"
    support = counts(most=1)


@with_options
class Binomial(Coin):
    """The number of heads in n tosses of a coin.

    The estimate pools the rows: all the heads, over all the tosses.

    Parameters
    ----------
    n : int
        The number of tosses behind each value. It must be given.
    p : float, optional
        The probability of heads. If given, it is held fixed.
    prior : Beta, optional
        A prior on p. The estimate is then the posterior's mode.
    {distribution options}

    Attributes
    ----------
    p_ : float
        The estimate, or the value that was given.
    params_ : dict
        The same, by name.
    posterior_ : Beta
        The posterior of p, if there is a prior.
    result_ : Result
        Standard errors, intervals, ℓ and the solver's steps.

    Examples
    --------
    >>> from scratchmle.distributions import Binomial
    >>> Binomial(n=10).fit([3, 5, 4, 4]).p_
    0.4
    """

    n: int | None = parameter()
    p: float | None = parameter()

    title = "Binomial distribution"

    @property
    def tosses(self) -> int:  # type: ignore[override]
        check_count("n, the number of trials,", self.n)
        return int(cast(int, self.n))

    @property
    def support(self) -> Support:  # type: ignore[override]
        return counts(most=self.tosses)
