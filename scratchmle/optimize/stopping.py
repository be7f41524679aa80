"""When to stop. One rule serves every optimiser.

The Newton decrement λ = √(∇ℓᵀ(−H)⁻¹∇ℓ) is the distance from here to the top, in
standard errors, so it does not depend on any column's units. Standard errors shrink
like 1/√n, and we stop when λ/√n ≤ tol.
"""

import math

import numpy as np

from ..base.types import Matrix, Sums, Vector
from ..linalg import diagonal_sizes
from .newton_raphson import newton_step
from .objective import Remembered

# Rounding can put `tol` out of reach. This close to the top, a long run of steps
# without progress means that float64 can do no better.
CLOSE = 1e-6


def decrement(sums: Sums) -> float:
    """λ, or NaN if the Hessian is not finite."""
    if not np.isfinite(sums.hessian).all():
        return math.nan
    return math.sqrt(abs(sums.score @ newton_step(sums.hessian, sums.score)))


class StoppingRule:
    def __init__(self, f: Remembered, tol: float, n: float) -> None:
        self.f, self.goal, self.close = f, tol * math.sqrt(n), CLOSE * math.sqrt(n)
        self.hessian: Matrix | None = None
        self.least, self.least_at = math.inf, 0
        self.last_point, self.idle, self.is_exact = b"", 0, False

    @property
    def is_stuck(self) -> bool:
        """The optimiser has stopped moving."""
        return self.idle >= 3

    def is_met(self, theta: Vector, step_number: int) -> bool:
        sums = self.f.at(theta, 1)
        point = theta.tobytes()
        self.idle = self.idle + 1 if point == self.last_point else 0
        self.last_point = point
        self.is_exact = sums.hessian is not None or self._is_due(
            sums.score, step_number
        )
        if not self.is_exact:  # then `distance` and `next_step` are guesses
            return False
        _, score, self.hessian = self.f.at(theta, 2)
        self._measure(score)
        return self._is_near(step_number)

    def _is_due(self, score: Vector, step_number: int) -> bool:
        """An optimiser that needs no Hessian should not pay for one at every step.

        An old one, from step 0, 8, 16, 32, …, will do until it says that we are done.
        """
        if step_number % 8 == 0 and step_number.bit_count() <= 1:
            return True
        self._measure(score)
        return self._is_near(step_number)

    def _measure(self, score: Vector) -> None:
        assert self.hessian is not None
        self.next_step = newton_step(self.hessian, score)
        self.distance = math.sqrt(abs(score @ self.next_step))  # λ

    def _is_near(self, step_number: int) -> bool:
        if self.distance < self.least:
            self.least, self.least_at = self.distance, step_number
        stalled = self.is_stuck or step_number >= 1.5 * self.least_at + 3
        if self.distance <= self.goal or not stalled:
            return self.distance <= self.goal
        # θ itself moves in grains, which may be coarse beside its standard error.
        assert self.hessian is not None
        grains = np.spacing(np.abs(np.frombuffer(self.last_point)))
        return self.distance <= max(
            self.close, min(float(grains @ diagonal_sizes(self.hessian)), 1e-2)
        )


class RuleOfLastStep(StoppingRule):
    """For an optimiser that forms no matrix: ask for a Hessian only when it seems done.

    A Newton step s from here would have sᵀ∇ℓ = λ². So the last step gives a guess at λ.
    """

    last_theta: Vector | None = None
    last_score: Vector
    doubt = 1.0  # grows whenever the guess proves too hopeful
    least_guess, quiet_since = math.inf, 0

    def _is_due(self, score: Vector, step_number: int) -> bool:
        theta = np.frombuffer(self.last_point)
        if self.last_theta is None:
            self.next_step, self.distance = 0 * theta, math.inf
        else:
            if self.is_exact and self.distance > self.goal:
                self.doubt *= max(self.distance / self.goal, 2) if self.goal else 2
            self.next_step = theta - self.last_theta
            self.distance = math.sqrt(abs(self.last_score @ self.next_step))
        self.last_theta, self.last_score = theta, score

        if self.distance < self.least_guess:
            self.least_guess, self.quiet_since = self.distance, step_number
        is_stalled = (
            self.distance <= self.close and step_number >= 1.5 * self.quiet_since + 3
        )
        if is_stalled:
            self.quiet_since = step_number
        return is_stalled or self.doubt * self.distance <= self.goal
