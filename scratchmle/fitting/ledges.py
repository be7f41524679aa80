"""A ledge looks like the top, but further on ℓ rises again.

One wild row (x = 10³⁰, say) can supply nearly all the curvature even once it is fitted
almost perfectly, and so make the top seem near.
"""

import numpy as np

from ..base.types import Vector
from ..likelihood.base import Likelihood
from ..optimize.driver import Climb, Problem, maximize
from ..optimize.newton_raphson import newton_step
from ..optimize.solvers import Solver
from .separation import moves_some_row

NOISE = 1e-9  # in a row's ℓ


def past_ledges(
    likelihood: Likelihood, problem: Problem, climb: Climb, solver: Solver
) -> Climb:
    """Run the solver again from beyond any ledge that it stopped on."""
    for _ in range(len(climb.phi) if solver.n_steps is None else 0):
        if (further := _past_a_ledge(likelihood, climb)) is None:
            break
        n_rows = len(climb.trace.rows)
        beyond = maximize(problem, further, solver, climb.trace)
        if (
            beyond.failure
            and beyond.sums.value - climb.sums.value < NOISE * likelihood.n
        ):
            del climb.trace.rows[n_rows:]  # the wild row bars the way: this is the top
            break
        climb = beyond
    return climb


@np.errstate(all="ignore")
def _past_a_ledge(likelihood: Likelihood, climb: Climb) -> Vector | None:
    """A point far along the last step from which ℓ rises again, if there is one."""
    if climb.failure or climb.jumped or not moves_some_row(likelihood, climb.next_step):
        return None
    further = climb.phi + 1000 * climb.next_step
    value, score, hessian = likelihood.log_posterior(further, 2)
    noise = NOISE * likelihood.n
    is_level = abs(value - climb.sums.value) < noise and np.isfinite(hessian).all()
    return (
        further
        if is_level and score @ newton_step(hessian, score) > 10 * noise
        else None
    )
