"""Where ridge regression's α comes from: a prior's width, or leave-one-out error."""

from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import as_vector, require
from ..base.data import Data
from ..base.errors import InputError, NoMaximumError
from ..base.limits import check_parameter_count
from ..base.options import check_choice, check_flag, check_number
from ..base.types import Vector
from .least_squares import check_spread, less_offset
from .ridge_path import RidgePath


class Choice(NamedTuple):
    alpha: float
    path: RidgePath | None = None
    tried: tuple[Vector, Vector] | None = None  # values of α, and their errors


def choose_alpha(
    data: Data, alpha: Any, prior_sd: float | None, intercept: bool
) -> Choice:
    if prior_sd is not None:
        check_number("prior_sd", prior_sd)
        if not (isinstance(alpha, float) and alpha == 1):
            raise InputError("Give alpha or prior_sd, not both: alpha = σ²/prior_sd².")
        return _from_prior(checked_path(data, intercept), prior_sd)
    if np.ndim(alpha) == 0 and not isinstance(alpha, str):
        check_number("alpha", alpha, zero=True)  # it is no number, so this refuses it

    if isinstance(alpha, str):
        check_choice("alpha, unless it is a number or a list,", alpha, ["loo"])
    elif len(alpha) == 0:
        raise InputError("alpha is an empty list. Give at least one value to try.")
    else:
        alpha = as_vector(alpha, "alpha")
        require(alpha > 0, alpha, "Each alpha", "above 0", "Remove those values.")
    path = checked_path(data, intercept)
    tried = (
        path.best_alpha()
        if isinstance(alpha, str)
        else (alpha.copy(), path.leave_one_out(alpha))
    )
    return Choice(float(tried[0][tried[1].argmin()]), path, tried)


def _from_prior(path: RidgePath, prior_sd: float) -> Choice:
    alpha = path.alpha_for_prior(prior_sd) if path.n > path.intercept else 0
    if alpha == 0:
        raise NoMaximumError(
            f"With prior_sd={prior_sd:g} the slopes can account for all of y, so σ "
            "and alpha = σ²/prior_sd² run to 0. Lower prior_sd, or use alpha='loo'.",
            ["sigma"],
        )
    return Choice(alpha, path)


@np.errstate(over="ignore", invalid="ignore")
def checked_path(data: Data, intercept: bool) -> RidgePath:
    X = data.X.values
    check_flag("fit_intercept", intercept)
    if X.shape[1] == 0:
        raise InputError(
            "With no columns there are no slopes to shrink, so the data cannot choose "
            "alpha. Add a column, or give alpha as a number and no prior_sd."
        )
    check_parameter_count(min(X.shape), "Use fewer columns, or fewer rows.")
    if not np.isfinite(np.einsum("ij,ij->", X, X, dtype=float)):
        data.X.check_finite()
        raise InputError("X is too large to square. Keep its values below 1e150.")
    y = less_offset(data)
    check_spread(y, float(np.var(y)), y[0])
    path = RidgePath(X, y, data.weights, intercept)
    if not len(path.d):
        raise InputError(
            f"No column of X varies over its {len(X)} sample(s), so there are no "
            "slopes to fit."
        )
    return path
