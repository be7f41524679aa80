"""The climb of a censored regression, which can lack a maximum in three ways.

    the slopes run off     some rows are separated: see separation.py
    the spread shrinks     one line passes through every row's value or interval
    the spread grows       see spread.py

The last parameter is the spread: a σ, or a shape k, which acts as 1/σ.
"""

from collections.abc import Sequence
from typing import cast

import numpy as np

from ..base.arrays import Features
from ..base.data import Data
from ..base.errors import CollinearityError, FitError, NoMaximumError, SeparationError
from ..base.types import Matrix, Vector
from ..likelihood.base import Likelihood
from ..likelihood.family import Family, NullFit
from ..likelihood.regression import RegressionLikelihood
from ..likelihood.squares import SQUARES
from ..optimize.newton_raphson import newton_step
from ..optimize.solvers import Solver
from .null_fit import climb_without_slopes
from .optimum import Optimum
from .peaks import attempt
from .pipeline import climb
from .separation import check_separation
from .spread import climb_or_spread, is_settled
from .warm_start import LEAST_ROWS, STRIDES
from .wild_rows import centre_and_spread


def climb_censored(likelihood: Likelihood, start: Vector, solver: Solver) -> Optimum:
    return climb_or_spread(likelihood, start, solver, likelihood.names[-1], _climb)


def censored_null_fit(
    likelihood: RegressionLikelihood, guess: Sequence[float]
) -> NullFit:
    """With slopes there may be a maximum, even if without them there is none."""
    null, data = None, likelihood.data
    is_costly = likelihood.family.kernel is None and likelihood.n_rows >= LEAST_ROWS
    if is_costly and not data.is_complete:  # a subsample can take the first steps
        some = data.take(slice(None, None, STRIDES[0]))
        if rehearsal := _null(RegressionLikelihood(likelihood.family, some), guess):
            null = _null(likelihood, rehearsal.phi.tolist())
    null = null or _null(likelihood, guess)
    return NullFit(guess, None) if null is None else NullFit(null.phi, null.sums.value)


def _null(likelihood: RegressionLikelihood, guess: Sequence[float]) -> Optimum | None:
    try:
        null = climb_without_slopes(likelihood, guess)
    except FitError:
        return None
    return null if is_settled(null, likelihood.names[-1]) else None


def escapes_between(has_lower: Vector, has_upper: Vector) -> list[Matrix]:
    """A row with a lower end minds a smaller η, and one with an upper end a larger."""
    return [np.outer(has_lower, [1.0, 0.0]), np.outer(has_upper, [-1.0, 0.0])]


def _climb(likelihood: Likelihood, start: Vector, solver: Solver) -> Optimum:
    if solver.n_steps is not None:
        return climb(likelihood, start, solver)
    outcome = attempt(climb, likelihood, start, solver)
    is_explained = isinstance(outcome, SeparationError | CollinearityError)
    if not (is_explained or (isinstance(outcome, Optimum) and _is_firm(outcome))):
        regression = cast(RegressionLikelihood, likelihood)
        try:
            if regression.prior is None:
                check_separation(regression)
            _check_no_line_fits(regression)
        except FitError as error:
            error.trace = outcome.trace
            raise
    if isinstance(outcome, FitError):
        raise outcome
    return outcome


def _is_firm(optimum: Optimum) -> bool:
    """Whether the step still to go is nothing beside σ, and σ is more than rounding."""
    likelihood = cast(RegressionLikelihood, optimum.likelihood)
    name, spread = likelihood.names[-1], optimum.phi[-1]
    sigma = spread if name == "sigma" else 1 / spread
    step = newton_step(optimum.sums.hessian, optimum.sums.score)
    is_still = np.abs(step[:-1]).max() < 1e-5 * sigma and is_settled(optimum, name)
    return bool(is_still and sigma > 1e-7 * likelihood.unit)


@np.errstate(divide="ignore")
def _ends(data: Data) -> tuple[Vector, Vector]:
    """What is known of each row, on the scale of η less its offset."""
    if "at_limit" in data.per_row:
        side = data.per_row["at_limit"]
        ends = np.where(side < 0, -np.inf, data.y), np.where(side > 0, np.inf, data.y)
    else:
        ends = np.log(data.lower), np.log(data.upper)
    offset = 0.0 if data.offset is None else data.offset
    return ends[0] - offset, ends[1] - offset


def _check_no_line_fits(likelihood: RegressionLikelihood) -> None:
    """Raise if some β has lower ≤ xᵀβ ≤ upper in every row.

    That is separation too. Make a row of each finite end t, with t as one more column.
    Then τt − xᵀγ must tell the upper ends from the lower, with τ > 0 and β = γ/τ.
    """
    data, (lower, upper) = likelihood.data, _ends(likelihood.data)
    table = (
        np.column_stack([data.X.values, lower]),
        np.column_stack([data.X.values, upper]),
    )
    rows = np.vstack([table[0][lower > -np.inf], table[1][upper < np.inf]])
    signs = np.repeat([-1.0, 1.0], [np.sum(lower > -np.inf), np.sum(upper < np.inf)])
    if likelihood.intercept:
        rows = np.insert(rows - centre_and_spread(rows)[0], 0, 1, axis=1)
    rows = np.vstack([rows, np.eye(rows.shape[1])[-1]])  # this one asks for τ ≥ 0
    ends = Data(Features(rows, None), np.append(signs, 1.0))
    program = RegressionLikelihood(SIGNS, ends, intercept=False)
    try:
        check_separation(program.changed(design=program.rough_design()))
    except SeparationError as error:
        if ends.X.names[-1] in error.columns:
            raise _fits_exactly(data, likelihood.names[-1]) from None


SIGNS: Family = SQUARES._replace(escapes=lambda signs, _: [signs[:, None]])


def _fits_exactly(data: Data, name: str) -> NoMaximumError:
    limit = "shrinks to 0" if name == "sigma" else "runs to infinity"
    cause = "the columns fit y exactly. Check that y is not computed from X"
    if data.is_censored:
        cause = (
            "the columns can fit every row: exactly where y is known, and within its "
            "bounds where it is censored. Use fewer columns, or more rows"
        )
    return NoMaximumError(
        f"There is no maximum: {name!r} {limit}, since {cause}.", [name]
    )
