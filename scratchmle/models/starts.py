"""A climb finds the peak that its start leads to. To find others, start elsewhere too."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from ..base.errors import FitError
from ..base.types import Vector
from ..fitting.optimum import Optimum
from ..fitting.pipeline import Search
from ..likelihood.base import Likelihood
from ..linalg import diagonal_sizes
from ..optimize.solvers import Solver

SAME_HEIGHT = 1e-6  # in ℓ. Swapping a mixture's parts, say, gives no new peak.


class Peak(NamedTuple):
    loglik: float
    params: dict[str, Any]
    n_starts: int  # how many led here


class ManyStarts:
    def __init__(self, climb: Search, count: int) -> None:
        self.climb, self.count = climb, count
        self.tops: list[list[Optimum]] = []  # those of each height, the highest first
        self.errors: list[FitError] = []

    def search(self, likelihood: Likelihood, start: Vector, solver: Solver) -> Optimum:
        """The highest peak. If there is none, the error from the user's own start."""
        for phi in scattered(likelihood, start, self.count):
            try:
                self._add(self.climb(likelihood, phi, solver))
            except FitError as error:
                self.errors.append(error)
        if not self.tops:
            raise self.errors[0]
        self.tops.sort(key=lambda same: -same[0].sums.value)
        return self.tops[0][0]

    def _add(self, optimum: Optimum) -> None:
        height = optimum.sums.value
        for same in self.tops:
            if abs(same[0].sums.value - height) <= SAME_HEIGHT + 1e-12 * abs(height):
                same.append(optimum)
                return
        self.tops.append([optimum])

    def peaks(self, by_name: Callable[[Vector], dict[str, Any]]) -> list[Peak]:
        return [
            Peak(
                top.sums.value,
                by_name(top.likelihood.to_user(top.phi)),
                1 + len(others),
            )
            for top, *others in self.tops
            if not top.failure
        ]

    def notes(self) -> list[str]:
        """For the summary."""
        if self.count == 1:
            return []
        found = [f"{same[0].sums.value:.7g} (from {len(same)})" for same in self.tops]
        more = f" and {len(found) - 5} lower" if len(found) > 5 else ""
        notes = [f"Peaks of ℓ from {self.count} starts: {', '.join(found[:5])}{more}"]
        if self.errors:
            heights = np.concatenate([error.trace.loglik for error in self.errors])
            highest = np.max(heights, where=~np.isnan(heights), initial=-np.inf)
            note = f"Starts that reached no peak: {len(self.errors)}"
            if highest > self.tops[0][0].sums.value + SAME_HEIGHT:
                note += (
                    f". One rose to {highest:.7g}, so this peak is only a local maximum"
                )
            notes.append(note)
        return notes


def scattered(likelihood: Likelihood, start: Vector, count: int) -> Iterator[Vector]:
    """`start`, and then random points around it: the same ones in every fit."""
    yield start
    if count == 1:
        return
    rng, everywhere = np.random.default_rng(0), (-np.inf, np.inf)
    lower, upper = np.array(
        [likelihood.bounds.get(k, everywhere) for k in likelihood.names]
    ).T
    # Two scales: the standard error that one row would give, and a parameter's own size.
    near = np.sqrt(likelihood.n) / diagonal_sizes(likelihood.sums(start, 2).hessian)
    near, far = np.minimum(near, np.abs(start) / 4), np.maximum(near, np.abs(start))
    near = np.where(near > 0, near, far / 4)
    end = np.where(np.isfinite(lower), lower, upper)
    from_end = np.where(start != end, start - end, np.where(end == lower, far, -far))
    for attempt in range(1, count):
        reach = near if attempt % 2 else far
        z = rng.normal(size=len(start))
        point = np.select(
            [np.isfinite(lower) & np.isfinite(upper), np.isfinite(end)],
            [
                lower + (upper - lower) / (1 + np.exp(-1.5 * z)),
                end + from_end * np.exp(z),
            ],
            start + reach * z,
        )
        for _ in range(50):
            if np.isfinite(likelihood.sums(point, 0).value):
                break
            point = (point + start) / 2  # ℓ is finite at the start
        yield point
