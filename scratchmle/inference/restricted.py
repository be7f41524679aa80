"""A fit and its data, together again: for refitting with some parameters held."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..base.errors import FitError, InputError, NoMaximumError
from ..base.types import Vector
from ..fitting.optimum import Optimum
from ..fitting.peaks import attempt, height_reached, rounding
from ..fitting.pipeline import climb, peaks_of
from ..likelihood.fixed import Held
from ..optimize.solvers import NEWTON
from .delta import by_name
from .result import Result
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
        self.peaks, self.for_picture = peaks_of(model, likelihood), for_picture

    @np.errstate(all="ignore")
    def holding(
        self, values: Mapping[int, float], *hints: Vector, nearest: bool = False
    ) -> tuple[Vector, float]:
        """(φ, value) at the maximum over the other parameters. `hints` are starts to try.

        With `nearest`, or for a picture, the peak that they lead to will do.
        """
        held, points = Held(self.likelihood, values), [*hints, self.phi]
        if np.isinf(self.phi).any():  # the others may need it brought back from there
            points.append(np.where(np.isinf(self.phi), 0, self.phi))
        points += self.likelihood.starts_holding(self.phi, values)
        starts = [held.project(phi) for phi in points]
        heights = [held.log_posterior(start, 0).value for start in starts]
        best = int(np.argmax(np.nan_to_num(heights, nan=-np.inf)))
        if not held.names or (heights[best] == -np.inf and self._on_edge(values)):
            self.check_no_higher(held, starts[best], heights[best])
            return held.expand(starts[best]), heights[best]
        try:
            optimum = self._climb(
                held, starts[best], starts, nearest or self.for_picture
            )
        except FitError as error:
            return held.expand(starts[best]), self._height_of_limit(held, error)
        self.check_no_higher(held, optimum.phi, optimum.sums.value)
        return held.expand(optimum.phi), optimum.sums.value

    def _climb(
        self, held: Held, start: Vector, others: list[Vector], nearest: bool
    ) -> Optimum:
        if self.peaks is None:
            return climb(held, start)
        first = attempt(self.peaks.climb, held, start, NEWTON)
        if isinstance(first, Optimum) and (
            nearest or not self.peaks.is_in_doubt(first)
        ):
            return first
        return self.peaks.look_further(first, held, start, NEWTON, others)

    def _height_of_limit(self, held: Held, error: FitError) -> float:
        """The others may run off to a limit, whose height is all that we need."""
        trace, psi = error.trace, held.to_user.inverse(error.trace.params[-1])
        if not (self.peaks and self.peaks.is_spike(held, psi)):
            self.check_no_higher(held, psi, trace.loglik[-1])
            has_levelled = trace.distance[-1] < 1e-3 or (
                isinstance(error, NoMaximumError)
                and (error.limit is not None or np.ptp(trace.loglik[-5:]) < 1e-4)
            )
            if has_levelled:
                return height_reached(error)
        raise self._failed(held, error)

    def _failed(self, held: Held, error: FitError) -> FitError:
        names = self.result.names
        where = ", ".join(f"{names[j]} = {v:.6g}" for j, v in held.values.items())
        error.args = (f"The fit with {where} held fixed failed. {error}",)
        return error

    def check_no_higher(self, held: Held, psi: Vector, height: float) -> None:
        """Holding a parameter cannot raise ℓ, unless the fit is on a lower peak."""
        slack = self.result.trace.distance[-1] ** 2  # what a loose `tol` left to climb
        if self.for_picture or not height > self.top + slack + rounding(held, self.top):
            return
        if (
            self.peaks
        ):  # the point may be on the side of a spike, which is no place to go
            onward = attempt(
                self.peaks.climb, self.likelihood, held.expand(psi), NEWTON
            )
            if self.peaks.height(self.likelihood, onward) == -np.inf:
                assert isinstance(onward, FitError)
                raise self._failed(held, onward)
        theta = self.likelihood.to_user(held.expand(psi))
        start = _as_code(theta, self.result)
        raise InputError(
            "This fit is not at its maximum: the log-likelihood is higher by "
            f"{height - self.top:.3g} at another point. Refit from there, with "
            f"start={start}."
        )

    def _on_edge(self, values: Mapping[int, float]) -> bool:
        names, edges = self.result.names, self.result.edges
        return any(value in edges.get(names[j], ()) for j, value in values.items())


def _as_code(theta: Vector, result: Result) -> str:
    """θ as it would be typed for `start`: by name, if that is how it was given."""
    start: Any = theta.tolist()
    if isinstance(result.options.get("start"), Mapping):
        start = {name: part.tolist() for name, part in by_name(result, theta).items()}
    return re.sub(r"(?<=[ \[-])inf\b", "float('inf')", repr(start))
