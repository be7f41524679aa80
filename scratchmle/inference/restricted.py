"""A fit and its data, together again: for refitting with some parameters held."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ..base.errors import FitError, InputError, NoMaximumError
from ..base.types import Vector
from ..fitting.pipeline import climb
from ..likelihood.fixed import Held
from .revisit import any_result, likelihood_of_fit, result_of


class Revisit:
    @np.errstate(all="ignore")
    def __init__(
        self,
        model: Any,
        data: tuple,
        more: Mapping[str, Any],
        for_picture: bool = False,
    ) -> None:
        """A test refuses an unfinished fit, and one with a prior. A picture shows both."""
        self.result = result = any_result(model) if for_picture else result_of(model)
        likelihood = likelihood_of_fit(model, data, more, needs_groups=not for_picture)
        if likelihood.prior and likelihood.prior.is_information and not for_picture:
            raise InputError(
                "This fit has a prior, so it is not at the top of the likelihood. Refit "
                "without one, or use wald_test and result_.conf_int(), which use the "
                "posterior's covariance."
            )
        if not np.isfinite(result.loglik):
            raise InputError("This fit is exact, so its likelihood is infinite.")
        self.likelihood = likelihood.changed(edges=result.edges)
        self.phi = self.likelihood.working(result.params)
        self.top = self.likelihood.log_posterior(self.phi, 0).value

    @np.errstate(all="ignore")
    def holding(
        self, values: Mapping[int, float], *hints: Vector
    ) -> tuple[Vector, float]:
        """(φ, value) at the maximum over the other parameters. `hints` are starts to try."""
        held, points = Held(self.likelihood, values), [*hints, self.phi]
        if np.isinf(self.phi).any():  # the others may need it brought back from there
            points.append(np.where(np.isinf(self.phi), 0, self.phi))
        starts = [held.project(phi) for phi in points]
        heights = [held.log_posterior(start, 0).value for start in starts]
        best = int(np.argmax(np.nan_to_num(heights, nan=-np.inf)))
        if not held.names or (heights[best] == -np.inf and self._on_edge(values)):
            return held.expand(starts[best]), heights[best]
        try:
            optimum = climb(held, starts[best])
        except FitError as error:
            # The others may run off to a limit. Its height is all that we need.
            if isinstance(error, NoMaximumError) or error.trace.distance[-1] < 1e-3:
                return held.expand(starts[best]), float(np.nanmax(error.trace.loglik))
            where = ", ".join(
                f"{self.result.names[j]} = {v:.6g}" for j, v in values.items()
            )
            error.args = (f"The fit with {where} held fixed failed. {error}",)
            raise
        return held.expand(optimum.phi), optimum.sums.value

    def _on_edge(self, values: Mapping[int, float]) -> bool:
        names, edges = self.result.names, self.result.edges
        return any(value in edges.get(names[j], ()) for j, value in values.items())
