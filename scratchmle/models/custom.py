"""A likelihood of your own. You write one row's ℓ, and the rest is done for you.

    def row_loglik(x, rate):
        return np.log(rate) - rate * x

    CustomModel(row_loglik, start={"rate": 1.0}, bounds={"rate": (0, None)}).fit(x)

Derivatives that you do not give come from likelihood/numerical.py.
"""

from collections.abc import Callable
from dataclasses import field
from typing import Any, Self

import numpy as np

from ..base.arrays import read_params
from ..base.errors import FitError, InputError
from ..base.estimator import with_options
from ..base.types import Vector
from ..fitting.pipeline import find_maximum
from ..inference.derivatives import compare_derivatives
from ..inference.fingerprint import fingerprint
from ..inference.model import LikelihoodModel
from ..inference.report import report
from ..kernels.backend import choose_backend
from ..likelihood.custom import CustomLikelihood, Parameters, read_array, with_data
from ..optimize.solvers import choose_solver

WRONG_SIGN = "It grew without limit: is row_loglik −ℓ, by mistake?"
LOST_DIGITS = (
    "If that seems wrong, row_loglik may be losing digits: centre and scale the columns, "
    "and avoid differences of huge terms."
)


@with_options
class FunctionFirst:
    """A base of its own, so that the function is the first argument and `start` the second."""

    row_loglik: Any = field(default=None, kw_only=False)


@with_options
class CustomModel(LikelihoodModel, FunctionFirst):
    """`score`, `hessian` and `simulate` are optional, and take parameters by name too."""

    start: Any = field(default=None, kw_only=False)
    bounds: Any = None
    score: Callable | None = None
    hessian: Callable | None = None
    simulate: Callable | None = None
    name: str = "Custom likelihood"

    @np.errstate(all="ignore")  # the optimiser may try values at which ℓ is NaN
    def fit(
        self, *data: Any, sample_weight: Any = None, groups: Any = None, **named: Any
    ) -> Self:
        likelihood = CustomLikelihood(self, data, named, sample_weight, groups)
        self._check(likelihood)
        solver = choose_solver(self)
        try:
            climb = find_maximum(likelihood, likelihood.parameters.start, solver)
        except FitError as error:
            grew = error.trace.loglik[-1] > 1e3 * likelihood.n
            error.args = (f"{error} {WRONG_SIGN if grew else LOST_DIGITS}",)
            raise
        rows = likelihood.data
        result = report(
            likelihood,
            climb,
            self.cov,
            rows.groups,
            fingerprint=fingerprint(rows),
            is_discrete=None,
        )
        self._forget_fit()
        self._keep_result(result)
        self.backend_ = "numpy"
        self.params_ = likelihood.parameters.by_name(result.params)
        return self

    def likelihood(
        self, *data: Any, sample_weight: Any = None, **named: Any
    ) -> CustomLikelihood:
        return CustomLikelihood(self, data, named, sample_weight, None)

    def sample(
        self, *given: Any, seed: Any = None, params: Any = None, **named: Any
    ) -> Vector:
        """Call `simulate`, with a generator and then n, or the data before the response."""
        if self.simulate is None:
            raise InputError(
                "To draw from a custom model, give it a function such as "
                "simulate=lambda rng, n, rate: rng.exponential(1 / rate, n)."
            )
        parameters = Parameters(self.start, self.bounds)
        theta = read_params(
            self._flat(self._params_or_fit(params)), list(parameters.ranges), "params"
        )
        given = tuple(
            values if np.ndim(values) == 0 else read_array(values, "X")
            for values in given
        )
        data = (np.random.default_rng(seed), *given)
        return np.asarray(
            with_data(self.simulate, "simulate", parameters, data, named)(theta)
        )

    def as_truth(self, params: Any) -> tuple[Self, Any]:
        return self, self._flat(self._params_or_fit(params))

    def _flat(self, params: Any) -> Any:
        """Parameters that are given like `start`, as one vector."""
        if isinstance(params, dict) and params.keys() == self.start.keys():
            return Parameters(
                {name: params[name] for name in self.start}, self.bounds
            ).start
        return params

    def _check(self, likelihood: CustomLikelihood) -> None:
        choose_backend(self.backend, self.n_jobs)
        self._check_cov(likelihood.data.groups)
        likelihood.check_start()
        start = likelihood.parameters.start
        inside = all(
            r.lower < v < r.upper for r, v in zip(likelihood.ranges, start, strict=True)
        )
        # A wrong Hessian would still climb, and then give wrong standard errors.
        if (self.score or self.hessian) and inside:
            check = compare_derivatives(likelihood, start)
            if not check.ok:
                raise InputError(f"{check} Correct it, or leave it out.")
