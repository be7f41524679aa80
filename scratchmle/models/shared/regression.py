"""Preparing any regression's data for fitting, and keeping the fit."""

from typing import Any, ClassVar, Self

from ...base.data import Data
from ...base.estimator import with_options
from ...base.limits import check_parameter_count
from ...base.options import check_flag
from ...inference.result import Result
from ...kernels.backend import Backend, choose_backend
from ...likelihood.collinearity import check_enough_rows, collinearity_error
from ...likelihood.design import Design, checked_design
from ..regression import FittedRegression


@with_options
class Regression(FittedRegression):
    """A model whose rows depend on X through linear predictors, η = b₀ + xᵀβ."""

    _prior_cure: ClassVar[str] = "alpha=1.0"
    _has_loops: ClassVar[bool] = False  # whether backend="python" exists

    def _backend(self) -> Backend:
        check_flag("fit_intercept", self.fit_intercept)
        return choose_backend(self.backend, self.n_jobs, has_loops=self._has_loops)

    def _design(self, data: Data, alpha: float) -> Design:
        """A design for evaluating a likelihood. Its columns may be collinear."""
        check_parameter_count(1 + data.X.values.shape[1])
        return checked_design(data, self.fit_intercept, alpha, self._backend())

    def _identified_design(self, data: Data, alpha: float) -> Design:
        """A design for fitting: one in which the maximum can be unique."""
        check_parameter_count(1 + data.X.values.shape[1])
        check_flag("fit_intercept", self.fit_intercept)
        if not alpha:
            check_enough_rows(data.X, self.fit_intercept, self._prior_cure)
        design = self._design(data, alpha)
        if design.dependent:
            cure = "a larger alpha" if alpha else self._prior_cure
            raise collinearity_error(data.X, design.dependent, self.fit_intercept, cure)
        return design

    def _keep(
        self, data: Data, result: Result, backend: str, intercept: Any, coef: Any
    ) -> Self:
        self._begin_fitted_state(data.X, backend)
        self._keep_result(result)
        self._keep_coefficients(data.classes, intercept, coef)
        return self


def gaussian_prior_in_words(alpha: float) -> str | None:
    return f"Gaussian on the slopes, alpha = {alpha:.6g}" if alpha else None
