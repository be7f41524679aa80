"""A likelihood with some of its parameters held fixed.

Tests, profile intervals, fits on a boundary and `Weibull(shape=1)` all come down to this.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from ..base.types import Matrix, Sums, SumsFunction, Vector
from ..linalg import Affine, solutions, times
from .base import Likelihood


class Held(Likelihood):
    """The free parameters have working coordinates ψ, and the whole has φ = Nψ + φ₀."""

    def __init__(self, whole: Likelihood, values: Mapping[int, float]) -> None:
        """`values` maps a parameter's position to its value, in the user's units."""
        self.whole, self.values, held = whole, values, list(values)
        self.free = [j for j in range(len(whole.names)) if j not in values]
        names = [whole.names[j] for j in self.free]
        bounds = {k: v for k, v in whole.bounds.items() if k in names}
        edges = {k: v for k, v in whole.edges.items() if k in names}
        super().__init__(
            whole.title, names, whole.data, bounds, edges, whole.prior, whole.backend
        )
        self.irregular = [name for name in whole.irregular if name in names]
        self.n_coefficients, self.is_trusted = whole.n_coefficients, whole.is_trusted
        self.may_level_off = whole.may_level_off

        # Holding θⱼ is a linear constraint on φ. A parameter that can be infinite is
        # a working coordinate of its own, so that one is simply set afterwards.
        A, at = whole.to_user.matrix, np.array([values[j] for j in held], dtype=float)
        offset = np.broadcast_to(whole.to_user.offset, len(A))
        infinite = np.isinf(at)
        plane = solutions(A[held], np.where(infinite, 0, at - offset[held]))
        origin = np.array(plane.offset)
        for j, value in values.items():
            is_own_coordinate = np.count_nonzero(A[j]) == 1
            if (
                whole.names[j] in whole.bounds
                and is_own_coordinate
                and np.isfinite(value)
            ):
                # Exactly, or rounding might carry it over its bound.
                plane.matrix[j], origin[j] = 0, (value - offset[j]) / A[j, j]
        for place, j in enumerate(self.free):
            if (
                whole.names[j] in bounds
            ):  # its coordinate must stand where its name does
                now = np.abs(plane.matrix[j]).argmax()
                plane.matrix[:, [place, now]] = plane.matrix[:, [now, place]]
        self.to_user = Affine(
            A[self.free] @ plane.matrix, (A @ origin + offset)[self.free]
        )
        self._N, self._origin = plane.matrix, origin
        self._origin[np.array(held, dtype=int)[infinite]] = at[infinite]
        # A derivative in a held direction may not exist, so it is never touched.
        self._moving = np.flatnonzero(self._N.any(axis=1))
        self._restriction = Affine(self._N[self._moving])

    def expand(self, psi: Vector) -> Vector:
        """The whole φ."""
        return times(self._N, psi) + self._origin

    def expand_step(self, step: Vector) -> Vector:
        """A change of ψ, as a change of the whole φ."""
        return self._N @ step

    def project(self, phi: Vector) -> Vector:
        """The ψ nearest to a whole φ."""
        return times(self._restriction.matrix.T, phi[self._moving])

    def restrict(self, sums: Sums) -> Sums:
        """Derivatives in φ, as derivatives in ψ."""
        return self._restriction.pull_back(sums.only(self._moving))

    def sums(self, phi: Vector, order: int) -> Sums:
        return self.restrict(self.whole.sums(self.expand(phi), order))

    @cached_property
    def log_prior(self) -> SumsFunction:
        whole = self.whole.log_prior
        return lambda psi, order: self.restrict(whole(self.expand(psi), order))

    def working_scores(self, phi: Vector, rows: slice) -> Matrix:
        scores = self.whole.working_scores(self.expand(phi), rows)
        return scores[:, self._moving] @ self._restriction.matrix

    def expected_information(self, phi: Vector) -> Matrix:
        information = self.whole.expected_information(self.expand(phi))
        return self.restrict(Sums(0, None, information)).hessian

    def positive_information(self, phi: Vector) -> Matrix | None:
        information = self.whole.positive_information(self.expand(phi))
        return self.restrict(Sums(0, None, information)).hessian

    def leverages(self, phi: Vector, rows: slice, information: Matrix) -> Vector:
        return self.whole.leverages(self.expand(phi), rows, information)

    def is_negligible(self, step: Vector) -> bool:
        return self.whole.is_negligible(self.expand_step(step))

    def possible_responses(self) -> list[Vector] | None:
        return self.whole.possible_responses()

    def details(self, params: Vector) -> dict[str, Any]:
        return self.whole.details(self._with_held(params))

    def attributes(self, params: Vector) -> dict[str, Any]:
        return self.whole.attributes(self._with_held(params))

    def _with_held(self, params: Vector) -> Vector:
        whole = np.empty(len(self.whole.names))
        whole[self.free], whole[list(self.values)] = params, list(self.values.values())
        return whole


def interior(
    likelihood: Likelihood, phi: Vector, pinned: dict[int, float] | None = None
) -> tuple[Likelihood, Vector]:
    """The likelihood of the parameters that are not on an edge at φ, and their places."""
    pinned = likelihood.pinned(phi) if pinned is None else pinned
    if not pinned:
        return likelihood, np.arange(len(phi))
    held = Held(likelihood, pinned)
    return held, np.array(held.free, dtype=int)
