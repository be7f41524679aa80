"""Exact derivatives where they can be had, and the reason where they cannot."""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from ..base.errors import InputError
from ..base.types import Matrix, Sums, Vector
from .autodiff.core import Jet
from .autodiff.elementwise import select
from .autodiff.forms import Totals
from .autodiff.run import AtBranchPoint, CannotFollow, Run
from .custom_function import UserFunction

T = TypeVar("T")


class Exact:
    """Each method returns None if differences must serve instead."""

    def __init__(
        self, function: UserFunction, weights: Vector | None, choice: str
    ) -> None:
        """`weights` has one for every term, even those that are 0."""
        self.function, self.weights, self.choice = function, weights, choice
        self.is_off = choice == "differences"
        self.obstacle: str | None = None  # what turned it off for good
        self.gaps: dict[
            bytes, str
        ] = {}  # single points that it could not serve, and why
        self.is_smooth = False  # whether the last call went through, with no branch
        self._is_careful = False

    def sums(
        self, theta: Vector, order: int, basis: Matrix | None, free: Vector
    ) -> Sums | None:
        """`free` marks the parameters that are not on a bound."""

        def finish(jet: Jet, weights: Vector | float, value: float) -> Sums | None:
            totals = Totals(len(theta), basis)
            score = totals.score(jet, weights)
            hessian = totals.hessian(jet, weights) if order == 2 else None
            sums = Sums(value, score, hessian)
            inside = sums if free.all() else sums.only(np.flatnonzero(free))
            is_finite = all(np.isfinite(part).all() for part in inside[1 : order + 1])
            return sums if is_finite else None

        return self._attempt(theta, order, free, finish)

    def row_scores(
        self, theta: Vector, basis: Matrix | None, free: Vector
    ) -> Matrix | None:
        def finish(jet: Jet, *_: Vector | float) -> Matrix | None:
            scores = Totals(len(theta), basis).row_scores(jet).reshape(-1, len(theta))
            return scores if np.isfinite(scores[:, free]).all() else None

        return self._attempt(theta, 1, free, finish)

    @np.errstate(all="ignore")
    def _attempt(
        self, theta: Vector, order: int, free: Vector, finish: Callable[..., T | None]
    ) -> T | None:
        self.is_smooth = False
        if self.is_off:
            return None
        for is_careful in (True,) if self._is_careful else (False, True):
            try:
                jet = self.function.jet(theta, Run(order, is_careful))
            except CannotFollow as refusal:
                self._note(refusal, theta, free)
                return None
            weights: Vector | float = 1.0
            if self.weights is not None:
                weights = self.weights.reshape(jet.value.shape)
                if not self.weights.all():
                    jet = select(weights > 0, jet, 0.0, jet.run)
            value = float(
                (jet.value if self.weights is None else weights * jet.value).sum()
            )
            if not np.isfinite(value):
                break
            if (answer := finish(jet, weights, value)) is not None:
                self._is_careful, self.is_smooth = is_careful, not jet.run.has_branches
                return answer
        self.gaps[theta.tobytes()] = "a step whose derivative is not finite"
        return None

    def _note(self, refusal: CannotFollow, theta: Vector, free: Vector) -> None:
        terms = self.function.terms(theta)
        counted = terms if self.weights is None else terms[self.weights > 0]
        is_local = isinstance(refusal, AtBranchPoint)
        if not np.isfinite(counted).all() or (is_local and not free.all()):
            self.gaps[theta.tobytes()] = str(refusal)  # no derivative could be expected
        elif self.choice == "exact":
            cure = (
                "Choose another start"
                if is_local
                else "Write it with NumPy's functions"
            )
            raise InputError(
                f"derivatives='exact' cannot follow {refusal}, at "
                f"{self.function.parameters.by_name(theta)}. {cure}, or use "
                "derivatives='auto', which falls back to finite differences."
            )
        elif is_local:
            self.gaps[theta.tobytes()] = str(refusal)
        else:
            self.is_off, self.obstacle = True, str(refusal)

    def words(self, theta: Vector) -> str:
        """Which derivatives served at θ, for the summary."""
        if obstacle := self.obstacle or self.gaps.get(theta.tobytes()):
            return f"finite differences, because of {obstacle}"
        return "finite differences" if self.is_off else "automatic (exact)"
