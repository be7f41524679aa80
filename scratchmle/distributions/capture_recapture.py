"""How many fish are in the lake? Mark M, release them, catch C, and count the R marked.

R is hypergeometric, so up to a constant the population size N has

    ℓ(N) = log C(N − M, C − R) − log C(N, C)

N is whole, so there is no score. But L(N)/L(N − 1) ≥ 1 just when N ≤ MC/R: N̂ = ⌊MC/R⌋.
"""

import math
from bisect import bisect_left
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from ..base.errors import InputError, NoMaximumError
from ..base.options import check_count, check_number
from ..likelihood.special import log_rising


def log_falling(n: int, k: int) -> float:
    """log n(n − 1)…(n − k + 1)"""
    least = n - k + 1
    return k * math.log(least) + float(
        log_rising(np.array([float(k)]), 1 / least)[0][0]
    )


@dataclass(frozen=True, repr=False)
class CaptureRecapture:
    marked: int
    caught: int
    recaptured: int
    level: float

    @property
    def estimate(self) -> int:
        return self.marked * self.caught // self.recaptured

    @property
    def seen(self) -> int:
        return self.marked + self.caught - self.recaptured

    def loglik(self, size: Any) -> Any:
        """The log of the probability of this many recaptures, in a population of `size`."""
        if np.ndim(size):
            return np.array([self.loglik(one) for one in size])
        M, C, R = self.marked, self.caught, self.recaptured
        if size < self.seen:
            return -math.inf
        ways = log_falling(C, R) - math.lgamma(R + 1) + log_falling(M, R)
        return ways + log_falling(size - M, C - R) - log_falling(size, C)

    @property
    def interval(self) -> tuple[int, int]:
        """The sizes whose ℓ is within z²/2 of the top: 1.92, for 95%."""
        cutoff = (
            self.loglik(self.estimate)
            - scipy.special.ndtri((1 - self.level) / 2) ** 2 / 2
        )
        far = 2 * self.estimate
        while self.loglik(far) >= cutoff:
            far *= 2
        below, above = (
            range(self.seen, self.estimate + 1),
            range(self.estimate, far + 1),
        )
        lower = below[
            bisect_left(below, True, key=lambda size: self.loglik(size) >= cutoff)
        ]
        return lower, above[
            bisect_left(above, True, key=lambda size: self.loglik(size) < cutoff) - 1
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
