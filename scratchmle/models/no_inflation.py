"""The limit of a zero-inflated model in which no zero is a sure one.

There the intercept of γ is −∞, and the slopes of γ have no meaning.
"""

from typing import Any

import numpy as np

from ..base.errors import FitError
from ..base.types import Vector
from ..fitting.optimum import Optimum
from ..fitting.pipeline import climb
from ..likelihood.base import Likelihood
from ..likelihood.regression import RegressionLikelihood
from ..optimize.solvers import Solver


class InflatedLikelihood(RegressionLikelihood):
    may_level_off = True  # in some rows π can run to 0 or 1 without any separation

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.gamma_intercept = len(self.kept[0])  # its place among the parameters
        self.gamma_slopes = range(self.gamma_intercept + 1, len(self.names))
        self.limit = {self.names[self.gamma_intercept]: (-np.inf,)}
        if not self.gamma_slopes:  # with slopes, the limit is tried only after a climb
            vars(self)["edges"] = self.limit

    def pinned(self, phi: Vector) -> dict[int, float]:
        pinned = super().pinned(phi)
        if self.gamma_intercept in pinned:
            pinned |= dict.fromkeys(self.gamma_slopes, 0.0)
        return pinned


def climb_or_drop_inflation(
    likelihood: Likelihood, start: Vector, solver: Solver
) -> Optimum:
    """A climb that fails may have been heading for the model with no inflation at all."""
    assert isinstance(likelihood, InflatedLikelihood)
    try:
        return climb(likelihood, start, solver)
    except FitError as error:
        if not likelihood.gamma_slopes or solver.n_steps is not None:
            raise
        start = start.copy()
        start[likelihood.gamma_intercept], start[likelihood.gamma_slopes] = -np.inf, 0
        try:
            limit = climb(likelihood.changed(edges=likelihood.limit), start, solver)
        except FitError:
            raise error from None
        if limit.sums.value < np.nanmax(error.trace.loglik) - 1e-9 * likelihood.n:
            raise
        return limit
