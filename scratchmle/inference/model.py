"""The base of every model that has a likelihood and a Result."""

from copy import copy
from typing import Any, ClassVar, Self

from ..base.data import check_groups
from ..base.errors import InputError
from ..base.estimator import with_options
from ..base.options import check_choice
from ..base.types import Vector
from ..likelihood.base import Likelihood
from ..optimize.solvers import Iterative
from ..report.tables import Table
from .result import Result
from .sandwich import KINDS


@with_options
class LikelihoodModel(Iterative):
    cov: str = "hessian"

    _covariances: ClassVar[tuple[str, ...]] = KINDS

    def summary(self, level: float = 0.95) -> Table:
        """The estimates with their errors, tests and intervals, as a table."""
        return self.result_.summary(level)

    def with_plain_errors(self) -> Self:
        """A copy for refitting many times, when only the estimates matter."""
        return copy(self._as_fitted()).set_params(cov="hessian")

    def as_truth(self, params: Any) -> tuple[Self, Any]:
        """The model to refit, and the parameters to simulate it from."""
        return self._as_fitted(), self._params_or_fit(params)

    def _as_fitted(self) -> Self:
        """The model with the options that its fit used. A formula can drop the intercept."""
        formula = vars(self).get("_formula")
        if formula and not formula.has_intercept:
            return copy(self).set_params(fit_intercept=False)
        return self

    def _params_or_fit(self, params: Any) -> Any:
        if params is None and not self.__sklearn_is_fitted__():
            raise InputError("Give params, or fit the model first.")
        return self.result_.params if params is None else params

    def _start(self, likelihood: Likelihood, default: Vector) -> Vector:
        """Where to start climbing, in working coordinates."""
        return (
            default if self.start is None else likelihood.working(self.start, "start")
        )

    def _check_cov(self, groups: Any) -> None:
        check_choice("cov", self.cov, self._covariances)
        check_groups(groups, self.cov)

    def _keep_result(self, result: Result) -> None:
        self.result_ = result
        self.n_iter_ = max(len(result.trace) - 1, 1 if self.n_steps is None else 0)
