"""Derivatives by finite differences, for likelihoods that come without formulas.

    f(θ + v) − f(θ − v)         ≈ 2 vᵀ∇f
    f(θ + v) + f(θ − v) − 2f(θ) ≈ vᵀ∇²f v

A long step v is inexact and a short one drowns in rounding. So each step is tuned until
the rows' terms bend by about BEND, whatever the parameter's unit. Then taking v and 2v
together cancels the leading error (Richardson's trick).
"""

from collections.abc import Callable
from itertools import combinations

import numpy as np

from ..base.types import Matrix, Sums, Vector
from ..linalg import balanced_eigh

# What a function raises where it is not defined, as math.log(0) does.
UNDEFINED = (ValueError, ArithmeticError)
BEND = 1e-4
FLAT_STRETCH = 1e6  # a step this much longer has 10⁻¹² of the curvature: none


def slope_from(
    ahead: Vector, behind: Vector, far_ahead: Vector, far_behind: Vector
) -> Vector:
    """vᵀ∇f, from f at θ ± v and θ ± 2v."""
    return (8 * (ahead - behind) - (far_ahead - far_behind)) / 12


def bend_from(
    here: Vector, ahead: Vector, behind: Vector, far_ahead: Vector, far_behind: Vector
) -> Vector:
    """vᵀ∇²f v"""
    return (16 * (ahead + behind - 2 * here) - (far_ahead + far_behind - 2 * here)) / 12


def _too_long(
    here: Vector, ahead: Vector, behind: Vector, far_ahead: Vector, far_behind: Vector
) -> float:
    """By what factor a step is too long, judged by the row that it changes most."""
    sizes, near = np.abs(here), ahead + behind - 2 * here
    by_bend = np.sqrt((np.abs(near) / (1 + 0.01 * sizes)).max() / BEND)
    by_rise = 5 * (np.abs(ahead - behind) / (1 + sizes)).max()
    # On a parabola, twice the step bends four times as much. A tail may be faint and
    # yet far from a parabola.
    i = np.abs(near).argmax()
    is_faint = 1e-9 * sizes[i] < abs(near[i]) and by_bend < 3
    misfit = (
        abs((far_ahead[i] + far_behind[i] - 2 * here[i]) / near[i] - 4)
        if is_faint
        else 0
    )
    return float(np.max([by_bend, by_rise, np.sqrt(misfit / (10 * BEND))]))


def _are_independent(steps: Matrix) -> bool:
    """Whether the steps can be turned back into the axes without drowning in rounding.

    The largest eigenvalue of |V⁻¹||V| is V's condition number in the best of units, so
    neither a step's length nor a parameter's unit counts against it.
    """
    try:
        growth = np.abs(np.linalg.inv(steps)) @ np.abs(steps)
        return bool(np.abs(np.linalg.eigvals(growth)).max(initial=1) < 1e12)
    except np.linalg.LinAlgError:  # singular, or not finite
        return False


class Differences:
    def __init__(
        self,
        rows: Callable[[Vector], Vector],
        weights: Vector,
        lower: Vector,
        upper: Vector,
        score: Callable[[Vector], Vector] | None = None,
    ) -> None:
        """`rows` gives each row's ℓ. With an exact `score`, the Hessian differences that."""
        self.rows, self.weights, self.score = rows, weights, score
        self.lower, self.upper = lower, upper
        self._good_steps: Matrix | None = None  # they served at the last point
        self._last_point = lower

    def sums(self, theta: Vector, order: int) -> Sums:
        """A derivative in a parameter that lies on a bound is NaN."""
        here, k = self.rows(theta), len(theta)
        value = float(self.weights @ here)
        score, hessian = np.full(k, np.nan), np.full((k, k), np.nan)
        if not (order and np.isfinite(value)):
            return Sums(value, *(score, hessian)[:order])

        free = self._free(theta)
        steps, slopes, bends = self._first_steps(theta, here)
        if (shift := self._more_room(theta, here, steps, slopes, bends)).any():
            _, score, hessian = self.sums(theta + shift, 2)
            score = score - hessian[:, free] @ shift[free]  # back along the parabola
            return Sums(value, *(score, hessian)[:order])
        longest = FLAT_STRETCH * np.abs(steps).max(axis=0, initial=0)
        for turns_left in (2, 1, 0):
            to_axes = np.linalg.inv(steps[:, free])
            score[free] = to_axes @ (slopes @ self.weights)
            if order == 1:
                break
            curvature = self._curvature(theta, here, steps, bends)
            hessian[np.ix_(free, free)] = to_axes @ curvature @ to_axes.T
            self._good_steps = None
            if not np.isfinite(curvature).all():
                break
            spreads, directions, sizes = balanced_eigh(curvature)
            if np.abs(spreads).min(initial=1) > 1e-3:
                self._good_steps, self._last_point = steps, theta.copy()
                break
            # Along a flat ridge a step grows until only rounding bends it. Another turn
            # would mix it into the other steps, and swamp them.
            if not turns_left or (np.abs(steps) > longest).any():
                break
            # A long, thin hill is lost between these steps. Step along and across it.
            stretch = np.maximum(np.abs(spreads), 1e-8) ** -0.5
            guesses = (directions * stretch).T * (sizes.mean() / sizes) @ steps
            steps, slopes, bends = self._along(theta, here, guesses)
            if not _are_independent(steps[:, free]):
                break  # the answer from the steps before stands
        return Sums(value, *(score, hessian)[:order])

    def _more_room(
        self, theta: Vector, here: Vector, steps: Matrix, slopes: Matrix, bends: Vector
    ) -> Vector:
        """A short move inward, if a bound is so near that the steps drown in rounding."""
        below, above = theta - self.lower, self.upper - theta
        room, shift = np.minimum(below, above), np.zeros(len(theta))
        for step, slope, bend in zip(steps, slopes, bends, strict=True):
            crowding = np.divide(np.abs(step), room, where=step != 0, out=0 * step)
            if crowding[j := crowding.argmax()] < 0.19:
                continue
            rise = 10 * np.max(np.abs(slope) / (1 + np.abs(here)))
            size = max(rise, np.sqrt(abs(bend) / self.weights.sum() / BEND))
            move = room[j] * 1e-3 / size if 0 < size < 1e-4 else 0
            if move < abs(above[j] - below[j]) / 2:
                shift[j] = move if below[j] < above[j] else -move
        return shift

    def row_scores(self, theta: Vector) -> Matrix:
        free, here = self._free(theta), self.rows(theta)
        steps, slopes, _ = self._first_steps(theta, here)
        scores = np.full((len(here), len(theta)), np.nan)
        scores[:, free] = slopes.T @ np.linalg.inv(steps[:, free]).T
        return scores

    def _free(self, theta: Vector) -> Vector:
        """The parameters that have room to move."""
        return np.flatnonzero((self.lower < theta) & (theta < self.upper))

    def _first_steps(
        self, theta: Vector, here: Vector
    ) -> tuple[Matrix, Matrix, Vector]:
        """Go along the last point's steps if they still serve, or else along the axes."""
        free, last = self._free(theta), self._good_steps
        # After a long jump they are no guide, and nor if other parameters are free.
        if last is not None and (
            np.array_equal(np.flatnonzero(last.any(axis=0)), free)
            and (
                np.abs(theta - self._last_point) <= 1e4 * np.abs(last).max(axis=0)
            ).all()
        ):
            steps, slopes, bends = self._along(theta, here, last)
            if _are_independent(steps[:, free]):
                return steps, slopes, bends
        lengths = 0.01 * np.abs(theta)
        lengths[lengths == 0] = 0.01
        return self._along(theta, here, np.diag(lengths)[free])

    def _along(
        self, theta: Vector, here: Vector, guesses: Matrix
    ) -> tuple[Matrix, Matrix, Vector]:
        """For each guess: the tuned step v, each row's vᵀ∇ℓᵢ, and vᵀ∇²ℓ v."""
        steps, slopes = np.empty_like(guesses), np.empty((len(guesses), len(here)))
        bends = np.empty(len(guesses))
        for a, guess in enumerate(guesses):
            steps[a], stencil = self._tuned(theta, here, guess)
            slopes[a], bends[a] = (
                slope_from(*stencil),
                self.weights @ bend_from(here, *stencil),
            )
        return steps, slopes, bends

    def _around(self, theta: Vector, step: Vector, f: Callable) -> list[Vector]:
        return [f(theta + t * step) for t in (1, -1, 2, -2)]

    def _tuned(
        self, theta: Vector, here: Vector, step: Vector
    ) -> tuple[Vector, list[Vector]]:
        """A step of the right length in this direction, and the rows around θ along it."""
        room = np.minimum(theta - self.lower, self.upper - theta) / 5
        least = np.sign(step) * np.spacing(np.abs(theta))  # so that it never vanishes
        size = 1.0  # how many times too long the step is
        for _ in range(20):
            step = step / size
            crowding = np.max(np.abs(step) / room, where=step != 0, initial=1)
            step = (theta + (step / crowding + least)) - theta  # exactly representable
            stencil = self._around(theta, step, self.rows)
            size = _too_long(here, *stencil)
            if size < 3 and (size > 1 / 3 or crowding > 1):
                break
            size = np.clip(size, 1e-3, 1e3) if np.isfinite(size) else 30
        return step, stencil

    def _curvature(
        self, theta: Vector, here: Vector, steps: Matrix, bends: Vector
    ) -> Matrix:
        """aᵀ∇²ℓ b for each pair of steps."""
        if self.score:
            moves = [
                slope_from(*self._around(theta, step, self.score)) for step in steps
            ]
            used = steps.any(axis=0)
            curvature = np.reshape(moves, steps.shape)[:, used] @ steps[:, used].T
            return (curvature + curvature.T) / 2
        curvature = np.diag(bends)
        for a, b in combinations(range(len(steps)), 2):
            stencil = self._around(theta, steps[a] + steps[b], self.rows)
            bend = self.weights @ bend_from(here, *stencil)
            # (a + b)ᵀH(a + b) = aᵀHa + bᵀHb + 2aᵀHb
            curvature[a, b] = curvature[b, a] = (bend - bends[a] - bends[b]) / 2
        return curvature
