"""A fit and its data, together again: for refitting with some parameters held."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from ..base.bounds import Range
from ..base.errors import FitError, InputError, NoMaximumError, listing
from ..base.types import Vector
from ..fitting.pipeline import climb
from ..likelihood.base import Likelihood
from ..likelihood.fixed import Held
from .result import Result


def any_result(model: Any) -> Result:
    """The Result of a fitted model, even if it stopped short of its maximum."""
    if not isinstance(model, Result) and not hasattr(model, "likelihood"):
        raise InputError(
            f"Expected a fitted likelihood model, not {type(model).__name__}."
        )
    return model if isinstance(model, Result) else model.result_


def result_of(model: Any) -> Result:
    """The Result of a fitted model that reached its maximum."""
    result = any_result(model)
    if not result.converged:
        raise InputError(f"This fit is not at its maximum. {result.failure}")
    return result


def likelihood_of_fit(model: Any, data: tuple, more: Mapping[str, Any]) -> Likelihood:
    """The model's likelihood, once its value shows that this is the data of the fit."""
    result = any_result(model)
    if not (data or more) or isinstance(model, Result):
        raise InputError(
            "This needs the fitted model and then its data, as given to fit."
        )
    likelihood = model.as_fitted().likelihood(
        *data, **{k: v for k, v in more.items() if k != "groups"}
    )
    same = len(likelihood.names) == len(result.names) and np.isclose(
        likelihood.n, result.n, rtol=1e-12
    )
    if same and np.isfinite(result.loglik):
        gap = abs(likelihood.value(result.params) - result.loglik)
        same = gap <= 1e-9 * (abs(result.loglik) + result.n)
    if not same:
        raise InputError(
            "This is not the data that the model was fitted to: the log-likelihood at "
            "the estimate differs. Pass all that fit was given, with any sample_weight, "
            "event or exposure."
        )
    return likelihood


def position(result: Result, name: Any) -> int:
    if name in result.fixed:
        raise InputError(
            f"{name!r} was held fixed. Fit the model with it free, and use that."
        )
    if name not in result.names:
        raise InputError(
            f"The model has no free parameter {name!r}. It has {listing(result.names, 12)}."
        )
    return result.names.index(name)


def check_regular(result: Result, name: str) -> None:
    if name in result.irregular:
        raise InputError(
            f"{name!r} is an end of the support, where the usual theory fails. "
            "result_.conf_int() gives its exact interval."
        )


def read_null(result: Result, null: Any) -> dict[int, float]:
    """{"age": 0} as {position: value}, with each value inside its parameter's range."""
    if not isinstance(null, Mapping) or not null:
        raise InputError("Give the null hypothesis by name, such as null={'age': 0}.")
    held = {}
    for name, value in null.items():
        j = position(result, name)
        check_regular(result, name)
        lower, upper = result.bounds.get(name, (-np.inf, np.inf))
        allowed = Range(lower, upper, result.edges.get(name, ()))
        if not (isinstance(value, Real) and allowed.holds(float(value))):
            raise InputError(
                f"The null value of {name!r} must be a number between {lower:g} and "
                f"{upper:g}, not {value!r}."
            )
        held[j] = float(value)
    return held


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
        likelihood = likelihood_of_fit(model, data, more)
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
