"""The best regular peak of many climbs.

EM runs from a round of starts, and Newton-Raphson finishes the few that may lead. The next
round has new starts, and half of them are the best peak so far with one component moved.
The search ends when a round finds nothing higher. With many rows all this is done on a
subsample, and only the best peaks are climbed again on the whole.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ...base.errors import FitError
from ...base.types import Seed, Vector
from ...fitting.optimum import Optimum
from ...optimize.solvers import NEWTON, Solver
from .climbs import CollapseError, climb, em_then, run_em
from .collapse import Collapse, spurious
from .likelihood import MixtureLikelihood
from .parameters import Mixture, divergences, stack
from .points import Points, subsample, tallied
from .starts import Starts

ROUGH = replace(NEWTON, tol=1e-5, max_iter=60)
FIRST_STARTS = 8  # their best lets later rounds drop a climb that falls behind
MOST_ROUNDS = 12
ROUNDS_FOR_ANY = 4  # before we say that there is no regular peak
MOST_FINISHES = 8  # in a round
SAME = 0.02  # components whose divergence is below this are taken for one
LEVEL = 1e-7  # heights that differ by less, for each row, are the same
LEAST_SUBSAMPLE = 2000
FINALISTS = 4  # of a subsample's peaks
EM_STEPS_ON_ALL = 4  # from a subsample's peak, which is already near the top


class Peak(NamedTuple):
    height: float
    top: Mixture
    start: Mixture  # from which EM, and then Newton-Raphson, lead there


@dataclass
class Tally:
    """How many climbs there were, and how those that failed did so."""

    n_starts: int = 0
    collapses: list[Collapse] = field(default_factory=list)

    def attempt(self, way: Callable[..., Optimum], *arguments: Any) -> Optimum | None:
        try:
            return way(*arguments)
        except CollapseError as error:
            self.collapses.append(error.collapse)
        except FitError:  # a saddle or a ridge, as where two components coincide
            pass
        return None


class Found(NamedTuple):
    optimum: Optimum | None  # None if no climb ended on a regular peak
    start: Mixture | None
    tally: Tally


Route: TypeAlias = tuple[Mixture | None, Optimum | None]  # a start, and where it led


class Search:
    """The peaks of one set of rows. Any within `margin` of the best is worth finding."""

    def __init__(
        self,
        points: Points,
        K: int,
        rng: np.random.Generator,
        tally: Tally,
        margin: float,
    ) -> None:
        self.points, self.starts, self.margin = points, Starts(points, K, rng), margin
        self.peaks: list[Peak] = []  # the highest first
        self.seen: list[Mixture] = []  # where Newton-Raphson has been already
        self.tally = tally

    @property
    def height(self) -> float:
        return self.peaks[0].height if self.peaks else -math.inf

    def first_round(self) -> None:
        count = FIRST_STARTS if self.starts.K > 1 else 1  # one normal has one peak
        self.climb_from([self.starts.fresh(i) for i in range(count)], is_race=True)

    def more_rounds(self, size: int) -> None:
        enough = 1
        for done in range(1, MOST_ROUNDS + 1 if self.starts.K > 1 else 0):
            before, starts = self.height, []
            if self.peaks:
                top = self.peaks[0].top
                loglik, r = self.points.passes.e_step(top)
                starts = [self.starts.near(top, loglik, r, i) for i in range(size // 2)]
            fresh = [self.starts.fresh(i) for i in range(size - len(starts))]
            self.climb_from(fresh + starts)
            # Where the first starts missed the top, or found none, others may miss it too.
            if self.height > before + LEVEL * self.points.data.n:
                enough = done + 2
            if done >= (enough if self.peaks else ROUNDS_FOR_ANY):
                break

    def climb_from(
        self, starts: list[Mixture], are_new: bool = True, is_race: bool = False
    ) -> None:
        """In a race a climb must keep up with the others, and not just beat the best peak."""
        lead = self.margin if is_race else math.inf
        ends = run_em(self.points, stack(starts), self.height - self.margin, lead)
        self.tally.n_starts += len(starts) if are_new else 0
        self.tally.collapses += ends.collapses
        is_open, finishes = ends.hopes > self.height - self.margin, 0
        for mixture in self.seen:
            is_open[is_open] = ~are_alike(ends.mixtures.take(is_open), mixture)
        for s in np.argsort(-ends.heights):
            if not (is_open[s] and ends.hopes[s] > self.height - self.margin):
                continue
            alike = is_open.copy()
            alike[is_open] = are_alike(
                ends.mixtures.take(is_open), ends.mixtures.take(s)
            )
            alike[s] = True
            is_open &= ~alike
            first = int(alike.argmax())  # rounding must not choose between equals
            finishes += self._finish(starts[first], ends.mixtures.take(first))
            if finishes == MOST_FINISHES:
                break

    def _finish(self, start: Mixture, end: Mixture) -> bool:
        """Keep the peak above where EM ended. Return whether that took a climb."""
        self.seen.append(end)
        if collapse := spurious(self.points, end):
            self.tally.collapses.append(collapse)
            return False
        if optimum := self.tally.attempt(climb, ROUGH, self.points, end):
            top = top_of(optimum)
            if not any(are_alike(peak.top, top) for peak in self.peaks):
                self.peaks.append(Peak(optimum.sums.value, top, start))
                self.peaks.sort(key=lambda peak: -peak.height)
        return True


def are_alike(mixtures: Mixture, other: Mixture) -> Any:
    """Whether each has the other's components, in any order."""
    is_near = divergences(mixtures, other) < SAME
    return is_near.any(axis=-1).all(axis=-1) & is_near.any(axis=-2).all(axis=-1)


def is_as_high(optimum: Optimum, height: float) -> bool:
    return optimum.sums.value > height - LEVEL * optimum.likelihood.n


def top_of(optimum: Optimum) -> Mixture:
    assert isinstance(optimum.likelihood, MixtureLikelihood)
    return optimum.likelihood.mixture(optimum.phi)


@np.errstate(all="ignore")
def best_peak(
    points: Points, K: int, seed: Seed, n_starts: int | None, solver: Solver = NEWTON
) -> Found:
    """`solver` finishes the last climb."""
    rng, (rows, weights) = np.random.default_rng(seed), tallied(points)
    least, tally = max(LEAST_SUBSAMPLE, 50 * K * points.X.shape[1]), Tally()
    if len(rows) <= max(K, points.X.shape[1]):
        return Found(None, None, tally)
    for size in least, 10 * least:  # the larger, if the smaller leads to no peak
        if len(rows) <= 2 * size:
            whole = points.take(rows, weights=weights)
            search = Search(whole, K, rng, tally, margin=whole.data.n / len(rows))
            search.first_round()
        else:  # a first peak tells which rows the subsample must not miss
            margin = points.data.n / math.sqrt(size) / 2  # its noise in comparing two
            pilot = Search(
                subsample(points, rows, weights, size, None), K, rng, tally, margin
            )
            pilot.first_round()
            tops = [peak.top for peak in pilot.peaks]
            some = subsample(
                points, rows, weights, size, tops[0] if tops else points.normal
            )
            search = Search(some, K, rng, tally, margin)
            if tops:
                search.climb_from(tops, are_new=False)
            else:
                search.first_round()
        # Starts cost less where there are few rows, and there are more peaks to find.
        cheap = int(np.clip(20_000 // len(search.points.X), 16, 64))
        search.more_rounds(n_starts or cheap)

        finish = _again if len(points.X) <= 2 * size else _on_all_rows
        start, optimum = finish(points, search, solver)
        if optimum is not None or len(rows) <= 2 * size:
            break
    return Found(optimum, start, tally)


def _again(points: Points, search: Search, solver: Solver) -> Route:
    """The climb to the best peak, from its start, so that the trace shows it all."""
    for peak in search.peaks:
        for start in peak.start, peak.top:  # rounding may send a long climb elsewhere
            optimum = search.tally.attempt(em_then, solver, points, start)
            if optimum and is_as_high(optimum, peak.height):
                return start, optimum
    return None, None


def _on_all_rows(points: Points, search: Search, solver: Solver) -> Route:
    """The highest of the peaks that a subsample cannot tell from its best."""
    tops = [p.top for p in search.peaks if p.height > search.height - search.margin]
    tops, hopes = tops[:FINALISTS], np.zeros(len(tops[:FINALISTS]))
    if len(tops) > 1:
        hopes = run_em(points, stack(tops), most_steps=EM_STEPS_ON_ALL).hopes
    best: Route = None, None
    height = -math.inf
    for s in np.argsort(-hopes):
        if best[1] is None or hopes[s] > height + LEVEL * points.data.n:
            optimum = search.tally.attempt(
                em_then, solver, points, tops[s], EM_STEPS_ON_ALL
            )
            if optimum and optimum.sums.value > height + LEVEL * points.data.n:
                best, height = (tops[s], optimum), optimum.sums.value
    return best
