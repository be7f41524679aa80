"""A model's options, checked; and the solver that they name."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..base.data import Data, check_groups
from ..base.errors import InputError
from ..base.estimator import Estimator
from ..base.options import check_choice, check_count, check_flag, check_number
from ..base.types import Params, Seed
from ..optimize.bfgs import bfgs
from ..optimize.fisher_scoring import fisher_scoring
from ..optimize.gradient_ascent import adaptive_gradient_ascent, gradient_ascent
from ..optimize.lbfgs import balanced_lbfgs
from ..optimize.newton_raphson import newton_raphson
from ..optimize.objective import Steps
from ..optimize.solvers import TOL, Solver
from ..optimize.stopping import RuleOfLastStep

SOLVERS = ("newton", "fisher", "bfgs", "lbfgs", "gradient", "sgd")


class Options(NamedTuple):
    """How to climb. A model that lacks one of these gets its default."""

    solver: str | Steps = "auto"
    start: Params | None = None
    learning_rate: float | None = None
    line_search: bool = True
    tol: float = TOL
    max_iter: int | None = None
    n_steps: int | None = None
    verbose: bool = False
    batch_size: int | None = None
    seed: Seed = 0

    @property
    def wants_steps(self) -> bool:
        """Whether the user asked to climb, even where a formula would do."""
        is_watching = self.start is not None or self.n_steps is not None
        return is_watching or self.solver not in ("auto", "closed_form")

    @property
    def leaves_route_open(self) -> bool:
        """Whether the user asked only for the top, by Newton-Raphson."""
        if self.start is not None or self.n_steps is not None or self.verbose:
            return False
        return self.solver == "newton" and self.line_search and self.max_iter is None


def read_options(model: Estimator, data: Data) -> Options:
    given = vars(model)
    options = Options(
        **{name: given[name] for name in Options._fields if name in given}
    )
    if "solver" in given:
        _check_solver(options, model.own_solvers)
    check_choice("cov", given["cov"], model.covariance_kinds)
    check_groups(data.groups, given["cov"])
    return options


def choose_solver(options: Options) -> Solver:
    solver: Callable[..., Solver] = partial(
        Solver, tol=options.tol, n_steps=options.n_steps, verbose=bool(options.verbose)
    )
    most = options.max_iter
    steps: Any
    if callable(options.solver):
        name = getattr(options.solver, "__name__", "your solver")
        return solver(name, options.solver, 1, "user", most or 20_000)
    if options.solver == "bfgs":
        return solver("BFGS", bfgs, 1, "balanced", most or 2000)
    if options.solver == "lbfgs":
        steps = balanced_lbfgs
        return solver("L-BFGS", steps, 1, "working", most or 2000, rule=RuleOfLastStep)
    if options.solver == "fisher":  # the stopping rule and the errors still need H
        steps = partial(fisher_scoring, line_search=options.line_search)
        return solver("Fisher scoring", steps, 2, "working", most or 2000)
    if options.learning_rate is not None:
        steps = partial(gradient_ascent, learning_rate=options.learning_rate)
        return solver("gradient ascent", steps, 1, "user", most or 20_000)
    if options.solver == "gradient":
        steps = adaptive_gradient_ascent
        return solver("gradient ascent", steps, 1, "balanced", most or 20_000)
    steps = partial(newton_raphson, line_search=options.line_search)
    return solver("Newton-Raphson", steps, 2, "working", most or 200)


def _check_solver(options: Options, own_solvers: tuple[str, ...]) -> None:
    if not callable(options.solver):
        check_choice("solver", options.solver, (*own_solvers, *SOLVERS))
    check_flag("line_search", options.line_search)
    check_number("tol", options.tol, zero=True)
    if options.max_iter is not None:
        check_count("max_iter", options.max_iter)
    if options.n_steps is not None:
        check_count("n_steps", options.n_steps, at_least=0)
    if options.learning_rate is not None:
        check_number("learning_rate", options.learning_rate)
        if options.solver not in ("gradient", "sgd"):
            raise InputError(
                "learning_rate is the step of gradient ascent. Add solver='gradient' or "
                "solver='sgd'."
            )
    elif not options.line_search and options.solver not in ("newton", "fisher", "auto"):
        raise InputError(
            "line_search=False needs solver='newton' or 'fisher'; or 'gradient' or "
            "'sgd' with a learning_rate."
        )
    if options.batch_size is not None:
        check_count("batch_size", options.batch_size)
        if options.solver != "sgd":
            raise InputError("batch_size is for minibatch steps. Add solver='sgd'.")
    is_seed = options.seed is None or isinstance(options.seed, np.random.Generator)
    if options.solver == "sgd" and not is_seed:
        check_count("seed", options.seed, at_least=0)
    if options.solver == "closed_form" and options.wants_steps:
        raise InputError(
            "The closed form takes no steps, so it has no start or n_steps. "
            "Add solver='gradient' or solver='newton'."
        )
