"""How many fish are in the lake? Mark M, release them, catch C, and count the R marked.

R is hypergeometric, so up to a constant the population size N has

    ℓ(N) = log C(N − M, C − R) − log C(N, C)

N is whole, so there is no score. But L(N)/L(N − 1) ≥ 1 just when N ≤ MC/R: N̂ = ⌊MC/R⌋.
"""

import math
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import cast

import numpy as np
import scipy

from ..base.errors import InputError, NoMaximumError
from ..base.options import check_count, check_number
from ..base.types import Term, Vector
from ..likelihood.special import log_rising


def log_falling(n: int, k: int) -> float:
    """log n(n − 1)…(n − k + 1)"""
    least = n - k + 1
    return k * math.log(least) + float(
        log_rising(np.array([float(k)]), 1 / least)[0][0]
    )


@dataclass(frozen=True, repr=False)
class CaptureRecapture:
    """What `capture_recapture` returns: a population's size, and its likelihood.

    Attributes
    ----------
    marked, caught, recaptured : int
        The counts that were given.
    level : float
        The confidence level of `interval`.
    estimate : int
        The likeliest size.
    interval : tuple of two ints
        The least and greatest sizes that a likelihood-ratio test would keep.
    seen : int
        How many different animals were seen, which is the least possible size.

    Examples
    --------
    >>> from scratchmle.distributions import capture_recapture
    >>> lake = capture_recapture(marked=100, caught=60, recaptured=14)
    >>> lake.estimate, lake.seen
    (428, 146)
    >>> lake.loglik(428) > lake.loglik(600)
    True
    """

    marked: int
    caught: int
    recaptured: int
    level: float

    @property
    def estimate(self) -> int:
        """N̂ = ⌊MC/R⌋"""
        return self.marked * self.caught // self.recaptured

    @property
    def seen(self) -> int:
        """How many different animals were seen."""
        return self.marked + self.caught - self.recaptured

    def loglik(self, size: int | Sequence[int] | Vector) -> Term:
        """The log of the probability of this many recaptures.

        Parameters
        ----------
        size : int or array of ints
            The size of the population.

        Returns
        -------
        float or array
            −∞ for a size below `seen`.
        """
        if isinstance(size, Iterable) and np.ndim(size):
            return np.array([self.loglik(one) for one in size])
        return self._loglik(cast(int, size))

    def _loglik(self, size: int) -> float:
        M, C, R = self.marked, self.caught, self.recaptured
        if size < self.seen:
            return -math.inf
        ways = log_falling(C, R) - math.lgamma(R + 1) + log_falling(M, R)
        return ways + log_falling(size - M, C - R) - log_falling(size, C)

    @property
    def interval(self) -> tuple[int, int]:
        """The sizes whose ℓ is within z²/2 of the top: 1.92, for 95%."""
        cutoff = (
            self._loglik(self.estimate)
            - scipy.special.ndtri((1 - self.level) / 2) ** 2 / 2
        )
        far = 2 * self.estimate
        while self._loglik(far) >= cutoff:
            far *= 2
        below, above = (
            range(self.seen, self.estimate + 1),
            range(self.estimate, far + 1),
        )
        lower = below[
            bisect_left(below, True, key=lambda size: self._loglik(size) >= cutoff)
        ]
        return lower, above[
            bisect_left(above, True, key=lambda size: self._loglik(size) < cutoff) - 1
        ]

    def __repr__(self) -> str:
        lower, upper = self.interval
        return (
            f"Population: {self.estimate:,} "
            f"({100 * self.level:g}% likelihood interval {lower:,} to {upper:,})"
        )


def capture_recapture(
    marked: int, caught: int, recaptured: int, level: float = 0.95
) -> CaptureRecapture:
    """Estimate the size of a population from how many marked animals are caught again.

    The marked share of the second catch should be about the marked share of the whole.

    Parameters
    ----------
    marked : int
        How many were caught, marked and released.
    caught : int
        The size of the second catch.
    recaptured : int
        How many of those were marked. With none, there is no maximum.
    level : float, default=0.95
        The confidence level of the interval.

    Returns
    -------
    CaptureRecapture
        With `estimate`, `interval` and `loglik(size)`.

    Examples
    --------
    >>> from scratchmle.distributions import capture_recapture
    >>> capture_recapture(marked=100, caught=60, recaptured=15)
    Population: 400 (95% likelihood interval 282 to 636)
    """
    check_count("marked", marked)
    check_count("caught", caught)
    check_count("recaptured", recaptured, at_least=0)
    check_number("level", level, below=1)
    if recaptured > min(marked, caught):
        raise InputError(
            f"recaptured cannot exceed marked or caught, but is {recaptured}."
        )
    if recaptured == 0:
        raise NoMaximumError(
            "There is no maximum: with none recaptured, a larger population is always "
            "likelier. Mark or catch more.",
            ["size"],
        )
    return CaptureRecapture(int(marked), int(caught), int(recaptured), level)
