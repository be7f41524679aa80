"""What the Family of any lifetime regression shares: its rows are (lower, upper, entry)."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ..base.data import Data
from ..base.errors import NoMaximumError, SeparationError
from ..base.lifetimes import COLUMNS, one_sided
from ..base.support import POSITIVES
from ..base.types import Matrix, Vector
from ..fitting.censored import escapes_between
from ..likelihood.family import Family, Parameter, Predictor, Response, RowTerms
from ..likelihood.regression import RegressionLikelihood
from ..report.censoring import censoring_notes
from .lifetime_starts import stand_in

LIFETIMES = POSITIVES._replace(words="a lifetime, above 0")


def lifetime_family(
    title: str,
    row_terms: Callable[..., RowTerms],
    spread: Parameter,
    response: Response,
    **own: Any,
) -> Family:
    return Family(
        title,
        row_terms,
        response=response._replace(
            saturated=partial(saturated, row_terms, spread.name), is_discrete=False
        ),
        predictors=(Predictor(), spread),
        support=LIFETIMES,
        per_row=COLUMNS,
        arguments=lower_upper_entry,
        escapes=escapes,
        is_censored=lambda data: not data.is_complete,
        notes=censoring_notes,
        **own,
    )


def lower_upper_entry(data: Data) -> tuple[Vector, Vector, Vector]:
    return (
        data.y,
        data.upper,
        np.zeros(len(data.y)) if data.entry is None else data.entry,
    )


def escapes(lower: Vector, upper: Vector, entry: Vector) -> list[Matrix]:
    return escapes_between(lower > entry, upper < np.inf)


def saturated(
    row_terms: Callable[..., RowTerms],
    spread: str,
    eta: list[Any],
    lower: Vector,
    upper: Vector,
    entry: Vector,
) -> Vector:
    """The most that each row's ℓ could be, with an η of its own.

    A row that is open at one end can be made certain. An exact one is best off with
    η = log y. For an interval or a late entry, we find where ∂ℓ/∂η = 0 by bisection.
    """
    is_closed = (lower > entry) & (upper < np.inf)
    best = np.where((lower == upper) & ~is_closed, np.inf, 0.0)  # a hazard has no limit
    sigma = eta[1] if spread == "sigma" else 1 / eta[1]
    is_plain = (lower == upper) & (entry == 0)
    for rows, halvings in (is_plain, 0), (is_closed & ~is_plain, 40):
        seen, centre = (lower[rows], upper[rows], entry[rows]), np.log(lower[rows])
        place = np.zeros(len(centre))  # η = centre + σ·sinh(place), which reaches far
        for j in range(halvings if rows.any() else 0):
            terms = row_terms([centre + sigma * np.sinh(place), eta[1]], *seen)
            place += np.where(terms.slope[0] <= 0, -8.0, 8.0) / 2**j
        best[rows] = row_terms([centre + sigma * np.sinh(place), eta[1]], *seen).loglik
    return best


def rough_logs(likelihood: RegressionLikelihood) -> tuple[Data, Vector]:
    """For a first guess: right-censored rows that stand for the data, and their log
    times less any offset. Raises if even the intercept or the spread has no maximum."""
    data, spread = likelihood.data, likelihood.names[-1]
    cause = one_sided(data.lower, data.upper)
    if cause and (
        likelihood.intercept or not (data.y.any() or data.upper.min() < np.inf)
    ):
        raise SeparationError(f"There is no maximum: {cause}.")
    latest = data.lower.max()
    if likelihood.intercept and data.offset is None and latest <= data.upper.min():
        cause = "every lifetime that ended is the same, and none is longer"
        if data.has_intervals:
            cause = f"every row's interval holds or touches {latest:g}"
        limit = (
            "sigma shrinks to 0" if spread == "sigma" else "the shape runs to infinity"
        )
        raise NoMaximumError(
            f"There is no maximum: in these {len(data.y)} sample(s) {cause}, so {limit}.",
            [spread],
        )
    rough = stand_in(data)
    logs = likelihood.arguments[0] if likelihood.family.kernel else np.log(rough.y)
    return rough, logs if rough.offset is None else logs - rough.offset
