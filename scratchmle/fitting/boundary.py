"""Maxima on the edge of a parameter's range: no dispersion, a coin that always lands heads.

There the score is not zero, so no optimiser would ever stop. When a climb heads for an
edge and the edge is no lower, we pin the parameter there and climb in the others. At
the end we look inward from the edge, and let go if the likelihood rises that way.
"""

import math
from collections.abc import Iterator
from functools import partial

import numpy as np

from ..base.types import Vector
from ..likelihood.base import Likelihood
from ..likelihood.fixed import interior
from ..optimize.driver import maximize
from ..optimize.solvers import Solver
from ..optimize.trace import Trace
from .diagnosis import confirm
from .ledges import past_ledges
from .optimum import Optimum


@np.errstate(all="ignore")
def climb_with_edges(
    likelihood: Likelihood, start: Vector, solver: Solver, trace: Trace
) -> Optimum:
    phi = start.copy()

    def describe(inner: Vector, value: float) -> tuple[Vector, float]:
        phi[free] = inner
        return likelihood.to_user(phi), value

    for _ in range(10 + 4 * len(likelihood.edges)):
        inside, free = interior(likelihood, phi)
        jump = partial(jump_to_edge, inside)
        problem = inside.problem()._replace(describe=describe, jump=jump)
        climb = maximize(problem, phi[free], solver, trace)
        climb = past_ledges(inside, problem, climb, solver)
        phi[free] = climb.phi
        if climb.jumped:
            continue
        if climb.failure:
            break
        higher = step_inward(likelihood, phi, climb.sums.value, start)
        if higher is None:
            break
        phi = higher
    else:
        climb.failure = (
            "The optimiser kept moving on and off a bound. Try another start."
        )
    confirm(inside, climb, solver)
    return Optimum(likelihood, phi, climb.sums, trace, climb.failure)


def possible_edges(likelihood: Likelihood, phi: Vector) -> dict[str, tuple[float, ...]]:
    """The edges to which each parameter could move from φ, with ℓ staying finite."""

    def is_possible(name: str, edge: float) -> bool:
        there = _with(phi, likelihood.names.index(name), edge)
        return math.isfinite(likelihood.sums(there, 0).value)

    return {
        name: tuple(edge for edge in edges if is_possible(name, edge))
        for name, edges in likelihood.edges.items()
    }


def jump_to_edge(
    likelihood: Likelihood, phi: Vector, value: float, step: Vector
) -> Vector | None:
    """φ with one parameter moved to an edge that the step heads for, if ℓ is no lower."""
    for name, edges in likelihood.edges.items():
        j = likelihood.names.index(name)
        for edge in edges:
            way = edge - phi[j] if math.isfinite(edge) else math.copysign(0.4, edge)
            if step[j] / way > 0.25:
                there = _with(phi, j, edge)
                if likelihood.log_posterior(there, 0).value >= value - _noise(value):
                    return there
    return None


def step_inward(
    likelihood: Likelihood, phi: Vector, value: float, start: Vector
) -> Vector | None:
    """A point just inside an edge that is higher than the edge, if there is one."""
    for j in likelihood.pinned(phi):
        if likelihood.names[j] not in likelihood.edges:
            continue
        last_loss = math.inf
        for inside in _closing_in(likelihood, j, phi[j], start[j]):
            loss = value - likelihood.log_posterior(_with(phi, j, inside), 0).value
            if loss < -10 * _noise(value):
                return _with(phi, j, inside)
            # A small loss that shrinks with the distance is the slope at the edge.
            if loss < _noise(value) or (last_loss < 1e-3 and loss > last_loss / 5):
                break
            last_loss = loss
    return None


def _closing_in(
    likelihood: Likelihood, j: int, edge: float, start: float
) -> Iterator[float]:
    """Values of parameter j, each four times nearer to the edge than the last."""
    lower, upper = likelihood.bounds.get(likelihood.names[j], (-np.inf, np.inf))
    other = upper if edge == lower else lower
    outward = 1 if edge == upper else -1
    for k in range(200):
        if math.isfinite(edge):
            reach = abs(start - edge) if math.isfinite(start) else 0
            reach = max(reach, min(abs(other - edge) / 2, abs(edge) or 1.0))
            yield edge - outward * reach / 4**k
        elif math.isfinite(other):  # such as degrees of freedom: 1/θ closes in on 0
            yield other + outward * 4.0**k
        else:  # such as log-odds: e^θ closes in on 0
            yield outward * k * math.log(4)


def _with(phi: Vector, j: int, value: float) -> Vector:
    changed = phi.copy()
    changed[j] = value
    return changed


def _noise(value: float) -> float:
    return 1e-14 * (1 + abs(value))
