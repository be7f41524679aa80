"""Profile-likelihood intervals: all the values that the likelihood-ratio test accepts.

The profile of θⱼ is the highest ℓ with θⱼ held. The interval ends where it has dropped
by z²/2, which is 1.92 for 95%. It follows the likelihood's real shape, so it needs no
symmetry and stays inside the bounds. Under a sandwich the drop is scaled as the test is,
by the sandwich's variance over the model's own.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..base.errors import InputError
from ..base.estimator import Estimator
from ..base.options import check_number
from ..base.types import Matrix, Vector
from .chi_square import critical_drop
from .crossing import crossing
from .profile_function import function_interval
from .restricted import Revisit
from .revisit import position

SAME = 1e-5  # root deviances that differ by less belong to one peak


def profile_interval(
    model: Estimator,
    *data: Any,
    name: str | None = None,
    function: Callable | None = None,
    level: float = 0.95,
    **more: ArrayLike | None,
) -> Matrix:
    """A confidence interval of all the values that the likelihood-ratio test accepts.

    Unlike estimate ± z·se, it follows the real shape of ℓ. Prefer it in a small sample,
    or near a bound. If the fit has a sandwich, it is adjusted as `lr_test` is.

    Parameters
    ----------
    model : Estimator
        A fitted model.
    *data : array-like
        The data that was given to `fit`: X and y, or x.
    name : str, optional
        One of `result_.names`. By default, all of them.
    function : callable, optional
        In place of `name`, a function of the parameters that returns one number. It is
        written as for `delta_method`.
    level : float, default=0.95
        The confidence level, between 0 and 1.
    **more : array-like
        Any `sample_weight`, `groups`, `exposure` or `event` that was given to `fit`.

    Returns
    -------
    ndarray
        (lower, upper) for `name` or `function`; without either, a row for each parameter.

    Examples
    --------
    >>> import scratchmle as mle
    >>> X, y = [[0], [0], [1], [1]], [1, 3, 4, 8]
    >>> model = mle.PoissonRegression().fit(X, y)
    >>> mle.profile_interval(model, X, y, name="x0").round(2)
    array([0.04, 2.37])
    >>> model.result_.conf_int()[1].round(2)  # symmetric about the estimate
    array([-0.03,  2.23])
    >>> import numpy as np
    >>> mle.profile_interval(model, X, y, function=lambda x0: np.exp(x0)).round(1)
    array([ 1. , 10.7])
    """
    if data and isinstance(data[-1], str):
        data, name = data[:-1], data[-1]
    elif data and callable(data[-1]):
        data, function = data[:-1], data[-1]
    if name is not None and function is not None:
        raise InputError("Give a name or a function, not both.")
    check_number("level", level, below=1)
    fit = Revisit(model, data, more)
    result = fit.result
    if function is not None:
        return function_interval(fit, function, level)

    def interval(j: int) -> list[float]:
        if result.names[j] in result.irregular:
            return list(result.conf_int(level)[j])
        drop = critical_drop(result.covariance.of([j]), level)
        z = math.sqrt(2 * drop)
        return [_end(fit, j, direction, z) for direction in (-1, 1)]

    if name is not None:
        return np.array(interval(position(result, name)))
    return np.array([interval(j) for j in range(len(result.names))])


def _end(fit: Revisit, j: int, direction: int, z: float) -> float:
    """Where the profile's root deviance √(2·drop) reaches z, on one side."""
    result = fit.result
    name, estimate = result.names[j], result.params[j]
    bound = result.bounds.get(name, (-np.inf, np.inf))[direction > 0]
    if estimate == bound or (name in result.boundary and name not in result.edges):
        return bound
    path = _path(estimate, result.se[j], direction, bound)
    last_s, last_phi = 1.0, _one_error_away(fit, j, direction)
    accepted = fit.phi  # the last point that lay inside the interval

    def root_deviance(s: float, nearest: bool = False) -> float:
        nonlocal last_s, last_phi, accepted
        with np.errstate(invalid="ignore"):  # the others move almost in a straight line
            ahead = fit.phi + (last_phi - fit.phi) * s / last_s
        hints = [np.where(np.isfinite(ahead), ahead, last_phi)]
        if fit.peaks:
            hints.append(accepted)
        last_phi, value = fit.holding({j: path(s)}, *hints, nearest=nearest)
        last_s, root = s, math.sqrt(2 * max(fit.top - value, 0))
        if root < z + SAME:
            accepted = last_phi
        return root

    # A custom likelihood may make no sense on a far bound, so there we only walk out.
    if (
        fit.likelihood.is_trusted
        and bound in result.edges.get(name, ())
        and 2 * (fit.top - fit.holding({j: bound})[1]) <= z**2
    ):
        return bound
    # Follow one peak out. If another is higher where that ends, the interval goes on.
    s = crossing(partial(root_deviance, nearest=True), z)
    if fit.peaks and s is not None and root_deviance(s) < z - SAME:
        s = crossing(root_deviance, z, low=s)
    return bound if s is None else path(s)


def _one_error_away(fit: Revisit, j: int, direction: int) -> Vector:
    """Where the covariance expects all of φ to be, when θⱼ moves by its error."""
    result = fit.result
    if not result.se[j] > 0:
        return fit.phi
    root = np.nan_to_num(result.covariance.whole_root())
    change = fit.likelihood.to_user.inverse.matrix @ root @ (root[j] / result.se[j])
    return fit.phi + direction * change


def _path(
    estimate: float, se: float, direction: int, bound: float
) -> Callable[[float], float]:
    """θⱼ at about s standard errors from the estimate, never passing the bound."""
    if math.isinf(estimate):  # come in from infinity
        if math.isinf(bound):
            return lambda s: direction * math.log(s / 100)
        return lambda s: bound - direction * 100 / s
    se = se if se > 0 else (abs(estimate) or 1) / 100
    if math.isinf(bound):
        return lambda s: estimate + direction * s * se
    room = bound - estimate
    return lambda s: estimate - room * math.expm1(-s * se / abs(room))
