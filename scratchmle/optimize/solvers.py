"""From a model's options to the optimiser that they name."""

from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

from ..base.errors import InputError
from ..base.estimator import Estimator, with_options
from ..base.options import check_choice, check_count, check_flag, check_number
from .bfgs import bfgs
from .gradient_ascent import adaptive_gradient_ascent, gradient_ascent
from .newton_raphson import newton_raphson
from .objective import Steps


@with_options
class Iterative(Estimator):
    """The options of every model that is fitted by climbing."""

    solver: Any = "newton"
    start: Any = None
    learning_rate: float | None = None
    line_search: bool = True
    tol: float = 1e-9
    max_iter: int | None = None
    n_steps: int | None = None
    verbose: bool = False

    _own_solvers: ClassVar[tuple[str, ...]] = ()  # the solvers that are the model's own


@dataclass
class Solver:
    """A generator of steps, and how to run it."""

    name: str = "Newton-Raphson"
    steps: Steps = newton_raphson
    order: int = 2  # the highest derivative that it needs at every point
    units: str = "working"  # or "user", or "balanced": equally curved along each axis
    max_iter: int = 200
    tol: float = Iterative.tol
    n_steps: int | None = None
    verbose: bool = False


NEWTON = Solver()


def choose_solver(options: Iterative) -> Solver:
    check_solver_options(options)
    if callable(options.solver):
        name = getattr(options.solver, "__name__", "your solver")
        solver = Solver(name, options.solver, 1, "user", 20_000)
    elif options.solver in ("newton", *options._own_solvers):
        solver = Solver(steps=partial(newton_raphson, line_search=options.line_search))
    elif options.solver == "bfgs":
        solver = Solver("BFGS", bfgs, 1, "balanced", 2000)
    elif options.learning_rate is not None:
        steps = partial(gradient_ascent, learning_rate=options.learning_rate)
        solver = Solver("gradient ascent", steps, 1, "user", 20_000)
    else:
        solver = Solver(
            "gradient ascent", adaptive_gradient_ascent, 1, "balanced", 20_000
        )
    solver.max_iter, solver.tol = options.max_iter or solver.max_iter, options.tol
    solver.n_steps, solver.verbose = options.n_steps, bool(options.verbose)
    return solver


def check_solver_options(options: Iterative) -> None:
    if not callable(options.solver):
        check_choice(
            "solver",
            options.solver,
            (*options._own_solvers, "newton", "gradient", "bfgs"),
        )
    check_flag("line_search", options.line_search)
    check_number("tol", options.tol, zero=True)
    if options.max_iter is not None:
        check_count("max_iter", options.max_iter)
    if options.n_steps is not None:
        check_count("n_steps", options.n_steps, at_least=0)
    if options.learning_rate is not None:
        check_number("learning_rate", options.learning_rate)
        if options.solver != "gradient":
            raise InputError(
                "learning_rate is the step of gradient ascent. Add solver='gradient'."
            )
    elif not options.line_search and options.solver not in ("newton", "auto"):
        raise InputError(
            "line_search=False needs solver='newton', or solver='gradient' with a "
            "learning_rate."
        )
