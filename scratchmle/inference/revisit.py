"""What is handed back after a fit: the model, its data, and a null hypothesis."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from ..base.bounds import Range
from ..base.data import read_groups
from ..base.errors import InputError, listing
from ..base.supervised import counted_weights, from_frame
from ..likelihood.base import Likelihood
from .fingerprint import groups_checksum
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


def as_at_fit(
    model: Any, data: tuple, more: Mapping[str, Any]
) -> tuple[tuple, dict[str, Any]]:
    """The arguments of `fit`. A formula's frame gives the rows that its fit used."""
    more = {name: values for name, values in more.items() if values is not None}
    if len(data) == 1:
        X, y, more = from_frame(model, data[0], None, more)
        data = data if y is None else (X, y)
    return data, more


def likelihood_of_fit(
    model: Any, data: tuple, more: Mapping[str, Any], needs_groups: bool = True
) -> Likelihood:
    """The likelihood with the options of the fit, if this is all the data of the fit."""
    result = any_result(model)
    if not (data or more) or isinstance(model, Result):
        raise InputError(
            "This needs the fitted model and then its data, as given to fit."
        )
    data, more = as_at_fit(model, data, more)
    groups = more.pop("groups", None)
    likelihood = model.as_fitted().likelihood(*data, **more)

    same = len(likelihood.names) == len(result.names)
    same = same and bool(
        np.isclose(likelihood.data.n_observations, result.n, rtol=1e-12)
    )
    if same and np.isfinite(result.loglik):
        gap = abs(likelihood.value(result.params) - result.loglik)
        same = gap <= 1e-9 * (abs(result.loglik) + likelihood.n)
    missing = [k for k in result.fingerprint.vectors if k != "groups" and k not in more]
    if missing and not (same and np.isfinite(result.loglik)):
        raise InputError(
            f"This is not the data that the model was fitted to: it lacks the "
            f"{missing[0]}. Pass {missing[0]}= here too."
        )
    if not same:
        raise InputError(
            "This is not the data that the model was fitted to: the log-likelihood at "
            "the estimate differs. Pass just what fit was given."
        )
    if result.fingerprint.groups is not None and needs_groups:
        if groups is None:
            raise InputError(
                "This model was fitted with groups. Pass groups= here too."
            )
        codes = read_groups(groups, "cluster", counted_weights(model, more))
        if groups_checksum(codes) != result.fingerprint.groups:
            raise InputError(
                "These groups are not those that the model was fitted with."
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
        name = result.names[j]  # it may have been given by position, as "beta[0]"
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
