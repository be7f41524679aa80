"""The one way from a likelihood to its optimum, for every model."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

from ..base.estimator import Estimator
from ..base.types import Vector
from ..likelihood.base import Likelihood
from ..likelihood.fixed import interior
from ..optimize.driver import maximize
from ..optimize.solvers import NEWTON, Solver
from ..optimize.trace import Trace
from .boundary import climb_with_edges
from .diagnosis import confirm
from .ledges import past_ledges
from .minibatches import climb_by_batches
from .optimum import Optimum
from .options import choose_solver, read_options
from .warm_start import LEAST_ROWS, warm_start

# From a likelihood, a start in its working coordinates and a solver, to the optimum.
Search: TypeAlias = Callable[[Likelihood, Vector, Solver], Optimum]


def find_optimum(
    likelihood: Likelihood,
    model: Estimator,
    *,
    closed_form: Optimum | None = None,
    guess: Vector | None = None,
    search: Search | None = None,
    tol_factor: float = 1.0,
) -> Optimum:
    """The top of the log-posterior, by the route that the model's options ask for.

    `guess` stands in for the likelihood's own first guess, and `search` for `climb`.
    """
    options = read_options(model, likelihood.data)
    if closed_form is not None and not (options.wants_steps and likelihood.names):
        return closed_form

    solver = choose_solver(options._replace(tol=options.tol * tol_factor))
    peaks = peaks_of(model, likelihood) if likelihood.names else None
    with likelihood.backend.sharing_cores(len(likelihood.names)):
        if likelihood.n_rows >= LEAST_ROWS and options.leaves_route_open:
            optimum = warm_start(likelihood, solver)
            if optimum is not None and peaks and peaks.is_in_doubt(optimum):
                return peaks.look_further(
                    optimum, optimum.likelihood, optimum.phi, solver
                )
            if optimum is not None:
                return optimum
        start = likelihood.first_guess() if guess is None else guess
        if options.start is not None:
            start, peaks = likelihood.read_start(options.start), None
        if options.solver == "fisher":  # refuse even if the start is the top
            inside, free = interior(likelihood, start)
            inside.scoring_information(start[free])
        if options.solver == "sgd":
            to_top = partial(peaks.search, first_climb=search) if peaks else search
            return climb_by_batches(likelihood, start, options, to_top or climb)
        if peaks and options.n_steps is None:
            is_newton = options.solver in ("auto", "newton") and options.line_search
            insist = is_newton and options.max_iter is None
            return peaks.search(likelihood, start, solver, search, insist)
        return (search or climb)(likelihood, start, solver)


def peaks_of(model: Estimator, likelihood: Likelihood) -> Any:
    """Where ℓ may have several peaks, the model or its prior has a `Peaks` (peaks.py)."""
    return getattr(likelihood.prior, "peaks", None) or getattr(model, "peaks", None)


def climb(
    likelihood: Likelihood,
    start: Vector,
    solver: Solver = NEWTON,
    trace: Trace | None = None,
) -> Optimum:
    """Run the solver from `start`, and make sure that where it stops is a maximum."""
    problem = likelihood.problem()
    if trace is None:
        trace = Trace(problem.names, solver.verbose)
    if likelihood.edges and solver.n_steps is None:
        return climb_with_edges(likelihood, start, solver, trace)

    end = maximize(problem, start, solver, trace)
    if not (end.failure or likelihood.is_negligible(end.next_step)):
        end = past_ledges(likelihood, problem, end, solver)
    if likelihood.pinned(end.phi):
        end.failure = "It stopped on the edge of a parameter's range."
    confirm(likelihood, end, solver)
    return Optimum(likelihood, end.phi, end.sums, trace, end.failure)
