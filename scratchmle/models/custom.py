"""A likelihood of your own. You write one row's ℓ, and the rest is done for you.

    def row_loglik(x, rate):
        return np.log(rate) - rate * x

    CustomModel(row_loglik, start={"rate": 1.0}, bounds={"rate": (0, None)}).fit(x)

Derivatives that you do not give come from likelihood/numerical.py.
"""

from collections.abc import Callable, Mapping
from dataclasses import field
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ..base.errors import FitError, InputError
from ..base.estimator import Estimator, with_options
from ..base.options import read_params
from ..base.types import Params, Seed, Vector
from ..fitting.optimum import Optimum
from ..fitting.pipeline import climb, find_optimum
from ..inference.derivatives import compare_derivatives
from ..inference.make_result import make_result
from ..inference.result import Result
from ..inference.sandwich import KINDS
from ..kernels.backend import check_backend
from ..likelihood.base import Likelihood
from ..likelihood.custom import CustomLikelihood, Parameters, read_array, with_data
from ..optimize.objective import Steps
from ..optimize.solvers import TOL, Solver
from ..report.tables import Table

WRONG_SIGN = "It grew without limit: is row_loglik −ℓ, by mistake?"
LOST_DIGITS = (
    "If that seems wrong, row_loglik may be losing digits: centre and scale the columns, "
    "and avoid differences of huge terms."
)


@with_options
class CustomModel(Estimator):
    """`score`, `hessian` and `simulate` are optional, and take parameters by name too."""

    row_loglik: Callable[..., ArrayLike] | None = field(default=None, kw_only=False)
    start: Mapping[str, ArrayLike] | None = field(default=None, kw_only=False)
    bounds: Mapping[str, tuple[float | None, float | None]] | None = None
    score: Callable[..., ArrayLike] | None = None
    hessian: Callable[..., ArrayLike] | None = None
    simulate: Callable[..., ArrayLike] | None = None
    name: str = "Custom likelihood"
    cov: str = "hessian"
    solver: str | Steps = "newton"
    learning_rate: float | None = None
    line_search: bool = True
    tol: float = TOL
    max_iter: int | None = None
    n_steps: int | None = None
    verbose: bool = False
    backend: str = "auto"

    covariance_kinds = KINDS

    if TYPE_CHECKING:  # what `fit` provides
        result_: Result = field(init=False)

    @np.errstate(all="ignore")  # the optimiser may try values at which ℓ is NaN
    def fit(
        self,
        *data: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        **named: ArrayLike,
    ) -> Self:
        likelihood = CustomLikelihood(self, data, named, sample_weight, groups)
        check_backend(self.backend)
        _check_start(self, likelihood)
        optimum = find_optimum(likelihood, self, search=_climb_with_hints)
        return self.store(likelihood, make_result(optimum, self))

    def summary(self, level: float = 0.95) -> Table:
        """The estimates with their errors, tests and intervals, as a table."""
        return self.result_.summary(level)

    def likelihood(
        self, *data: Any, sample_weight: Any = None, **named: Any
    ) -> CustomLikelihood:
        return CustomLikelihood(self, data, named, sample_weight, None)

    def sample(
        self, *given: Any, seed: Seed = None, params: Params | None = None, **named: Any
    ) -> Vector:
        """Call `simulate`, with a generator and then n, or the data before the response."""
        if self.simulate is None:
            raise InputError(
                "To draw from a custom model, give it a function such as "
                "simulate=lambda rng, n, rate: rng.exponential(1 / rate, n)."
            )
        parameters = Parameters(self.start, self.bounds)
        theta = read_params(self._flat(params), list(parameters.ranges), "params")
        given = tuple(
            values if np.ndim(values) == 0 else read_array(values, "X")
            for values in given
        )
        data = (np.random.default_rng(seed), *given)
        return np.asarray(
            with_data(self.simulate, "simulate", parameters, data, named)(theta)
        )

    def as_truth(self, params: Params | None) -> tuple[Self, Params]:
        """The model to refit in a simulation, and the parameters to draw from."""
        return self.as_fitted(), self._flat(params)

    def _flat(self, params: Any) -> Params:
        """Parameters that are given like `start`, as one vector; by default, the fit's."""
        if params is None and not self.__sklearn_is_fitted__():
            raise InputError("Give params, or fit the model first.")
        if params is None:
            return self.result_.params
        names = list(self.start or ())
        if isinstance(params, dict) and set(params) == set(names):
            return Parameters({name: params[name] for name in names}, self.bounds).start
        return params


def _check_start(model: CustomModel, likelihood: CustomLikelihood) -> None:
    likelihood.check_start()
    start = likelihood.parameters.start
    inside = all(
        r.lower < v < r.upper for r, v in zip(likelihood.ranges, start, strict=True)
    )
    # A wrong Hessian would still climb, and then give wrong standard errors.
    if (model.score or model.hessian) and inside:
        check = compare_derivatives(likelihood, start)
        if not check.ok:
            raise InputError(f"{check} Correct it, or leave it out.")


def _climb_with_hints(likelihood: Likelihood, start: Vector, solver: Solver) -> Optimum:
    try:
        return climb(likelihood, start, solver)
    except FitError as error:
        grew = error.trace.loglik[-1] > 1e3 * likelihood.n
        error.args = (f"{error} {WRONG_SIGN if grew else LOST_DIGITS}",)
        raise
