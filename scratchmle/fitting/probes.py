"""Measurements of a likelihood that we cannot see into, from its values alone."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..base.types import Vector
from ..likelihood.base import Likelihood
from ..linalg import EPSILON, diagonal_sizes


class Wall(NamedTuple):
    """A place where ℓ stops being finite."""

    inside: float
    outside: float


class Axis:
    """ℓ as a function of one coordinate, with the others held at φ."""

    def __init__(self, likelihood: Likelihood, phi: Vector, j: int) -> None:
        self.likelihood, self.phi, self.j = likelihood, phi, j
        self.name, self.here = likelihood.names[j], float(phi[j])
        self.bounds = likelihood.bounds.get(self.name, (-math.inf, math.inf))
        self.height = self(self.here)
        self.rounding = 1e-9 * (likelihood.n + abs(self.height))

    def point(self, x: float) -> Vector:
        phi = self.phi.copy()
        phi[self.j] = x
        return phi

    def __call__(self, x: float) -> float:
        value = self.likelihood.log_posterior(self.point(x), 0).value
        return -math.inf if math.isnan(value) else value

    def in_user_units(self, x: float) -> float:
        return float(self.likelihood.to_user(self.point(x))[self.j])

    def walk(self, direction: int, first: float, count: int) -> Iterator[float]:
        """Points that lie twice as far away each time. A bound is the last of them."""
        bound = self.bounds[direction > 0]
        for k in range(count):
            x = self.here + direction * first * (abs(self.here) or 1) * 2.0**k
            if direction * (x - bound) >= 0:
                yield bound
                return
            yield x

    def far_points(self) -> list[float]:
        """From near to very far each way, and ever closer to any bound."""
        points = [x for way in (-1, 1) for x in self.walk(way, 1 / 16, 32)]
        for bound in filter(math.isfinite, self.bounds):
            points += [bound + (self.here - bound) / 4**k for k in range(1, 12)]
        return points

    def is_flat(self) -> bool:
        """Whether a change of 1% makes no difference."""
        nearby = [x for way in (-1, 1) for x in self.walk(way, 0.01, 1)]
        return all(abs(self(x) - self.height) <= self.rounding for x in nearby)

    def is_needle(self) -> bool:
        """Whether ℓ drops on both sides, with a change in only the ninth digit."""
        nearby = self.here * (1 + np.array([-1e-9, 1e-9]))
        return all(self(x) < self.height - 1e-3 for x in nearby)

    def wall(self, direction: int) -> Wall | None:
        """The nearest wall this way, if ℓ never falls before it. It may be at infinity."""
        inside, best = self.here, self.height
        for x in self.walk(direction, 1e-9, 90):
            if not math.isfinite(value := self(x)):
                return self._closer(inside, x, best)
            if value < best - self.rounding:
                return None
            inside, best = x, value
        return None if inside in self.bounds else Wall(inside, direction * math.inf)

    def _closer(self, inside: float, outside: float, best: float) -> Wall | None:
        for _ in range(200):
            middle = (inside + outside) / 2
            if middle in (inside, outside):
                break
            if not math.isfinite(value := self(middle)):
                outside = middle
            elif value < best - self.rounding:
                return None
            else:
                inside, best = middle, value
        return Wall(inside, outside)

    def is_infinite_at(self, wall: Wall) -> bool:
        """Whether each equal share of the way to the wall gains as much, as −log x does."""
        if math.isinf(wall.outside):
            reach = wall.inside - self.here
            points = [self.here + reach / 2**k for k in (0, 10, 20)]
        else:
            gap = wall.inside - wall.outside
            points = [wall.outside + gap * 2**k for k in (0, 10, 20)]
        nearest, near, far = map(self, points)
        return nearest - near > max(0.01, 0.7 * (near - far)) and math.isfinite(far)

    def has_kink(self) -> bool:
        """Whether ℓ has a corner or a jump, here or within about a standard error.

        Halve the spacing, and f(x − h) − 2f(x) + f(x + h) falls to a quarter if f is
        smooth, but only to a half at a corner. We close in on wherever it is largest.
        """
        reach = 0.0
        for x in self.walk(1, 1e-9, 60):
            sides = np.array([self(x), self(2 * self.here - x)])
            if not np.isfinite(sides).all():
                break
            reach = x - self.here
            if self.height - sides.min() > 0.5:
                break
        return self._is_kink_near(reach, 0) or self._is_kink_near(reach, 1)

    def _is_kink_near(self, h: float, freedom: int) -> bool:
        centre = self.here
        bends: list[float] = []
        floor = 300 * EPSILON * (self.likelihood.n + abs(self.height))
        while (h := h / 2) > 1e3 * np.spacing(abs(centre)) and len(bends) < 40:
            grid = centre + h * np.arange(-1 - freedom, 2 + freedom)
            found = np.abs(np.diff([self(x) for x in grid], 2))
            if not floor < found.max() < math.inf:
                break
            centre = grid[1 + found.argmax()]
            bends.append(found.max())
        return len(bends) > 6 and bends[-7] / bends[-1] < 4 * 2**6  # smooth gives 4⁶


def axes(likelihood: Likelihood, phi: Vector) -> list[Axis]:
    return [Axis(likelihood, phi, j) for j in range(len(phi))]


def noise(likelihood: Likelihood, phi: Vector) -> float:
    """How much ℓ jitters near φ. A smooth function's fourth differences would be 0."""
    sizes = diagonal_sizes(np.nan_to_num(likelihood.log_posterior(phi, 2).hessian))
    step = np.minimum(1e-6 * np.abs(phi), 1e-3 / sizes)
    step = np.maximum(step, np.spacing(np.abs(phi)))
    step[list(likelihood.pinned(phi))] = 0
    points = phi + np.arange(100, 120)[:, None] * step  # clear of any kink at φ itself
    values = [likelihood.log_posterior(point, 0).value for point in points]
    jitter = np.abs(np.diff(values, 4)) / math.sqrt(70)  # 1² + 4² + 6² + 4² + 1²
    jitter = jitter[np.isfinite(jitter)]
    return float(np.median(jitter)) if len(jitter) else 0.0
