"""Confidence intervals for quantiles, by the delta method."""

from typing import Any

import numpy as np

from ..base.arrays import require
from ..base.errors import InputError, listing
from ..base.types import Term, Vector
from .covariance import row_lengths
from .delta import linearize
from .effects import Prediction
from .intervals import wald_interval
from .result import Result
from .revisit import result_of
from .surface import Surface


@np.errstate(all="ignore")
def of_distribution(
    family: Any, q: Vector, shape: tuple[int, ...], level: float
) -> Prediction:
    result = result_of(family)
    require((q > 0) & (q < 1), q, "q", "between 0 and 1", "It is a probability.")
    if family.support.is_discrete:
        raise InputError(
            "The quantiles of a count move in whole steps, so they have no standard "
            "error. Use bootstrap, and take ppf at each of its estimates."
        )
    if without := [*result.irregular, *result.boundary]:
        held = ", ".join(f"{name}={family.params_[name]:g}" for name in without)
        raise InputError(
            f"The quantiles depend on {listing(without)}, which has no standard error. "
            f"Use bootstrap or, if it is known, hold it: {type(family).__name__}({held})."
        )
    if not result.names:
        raise InputError("Every parameter was given, so `ppf` is the exact quantile.")

    def quantiles(theta: Vector) -> Vector:
        values = family.params_ | dict(
            zip(result.names, np.asarray(theta), strict=True)
        )
        return family.quantile(q, *(np.float64(values[k]) for k in family.parameters))

    estimate, covariance = linearize(result, quantiles)
    se = row_lengths(covariance.root)
    z, ends = result.critical_value(level), family.ppf([0, 1])
    pairs = zip(estimate, z * se, strict=True)
    lower, upper = np.transpose(
        [wald_interval(*pair, tuple(ends), ()) for pair in pairs]
    )
    return Prediction(*(v.reshape(shape)[()] for v in (estimate, lower, upper, se)))


def linear_interval(
    surface: Surface, result: Result, shift: Term, by_spread: Term, level: float
) -> Prediction:
    """Of η + shift, where the shift depends on the last parameter, with this slope."""
    roots = map(result.covariance.root_of, surface.gradients([1.0, by_spread]))
    se = np.concatenate([row_lengths(root) for root in roots])
    estimate, reach = surface.etas[0] + shift, result.critical_value(level) * se
    return Prediction(estimate, estimate - reach, estimate + reach, se)
