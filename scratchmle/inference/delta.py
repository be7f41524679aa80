"""The delta method: near θ̂ any smooth g is linear, so Var g(θ̂) ≈ G V Gᵀ, G = ∇g."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..base.errors import InputError, listing
from ..base.estimator import Estimator
from ..base.types import Matrix, Term, Vector
from ..likelihood.custom_parameters import arranged
from .covariance import Covariance, row_lengths
from .result import Result
from .revisit import position, result_of


@dataclass(repr=False)
class Derived:
    """A function of the parameters, with its uncertainty. A number, or an array.

    `delta_method` returns it, and has an example.

    Attributes
    ----------
    estimate, se : float or ndarray
        g(θ̂), and its standard error.
    cov : ndarray
        The covariance of its entries, GVGᵀ.
    root : ndarray
        R, with `cov` = RRᵀ.
    result : Result
        The fit that it came from.
    """

    estimate: Term
    root: Matrix  # R, with covariance RRᵀ
    result: Result

    @property
    def se(self) -> Term:
        return row_lengths(self.root).reshape(np.shape(self.estimate))[()]

    @property
    def cov(self) -> Matrix:
        return self.root @ self.root.T

    def conf_int(self, level: float = 0.95) -> Vector:
        """estimate ± z·se, with t in place of z if the fit has `df_resid`.

        Parameters
        ----------
        level : float, default=0.95
            The confidence level, between 0 and 1.

        Returns
        -------
        ndarray
            (lower, upper), or a row of them for each entry.
        """
        reach = self.result.critical_value(level) * self.se
        return np.stack([self.estimate - reach, self.estimate + reach], axis=-1)

    def __repr__(self) -> str:
        pairs = zip(np.ravel(self.estimate), np.ravel(self.se), strict=True)
        return "\n".join(
            f"{value:.6g} (standard error {se:.4g})" for value, se in pairs
        )


def delta_method(model: Estimator | Result, function: Callable) -> Derived:
    """The standard error of a function of the parameters, such as a ratio.

    Near θ̂ the function g is almost linear, so its variance is GVGᵀ, where G is its
    gradient and V is the fit's covariance.

    Parameters
    ----------
    model : Estimator or Result
        A fitted model, or its `result_`.
    function : callable
        It takes some parameters by name, or one argument p with p["age"] and p[1].
        It returns a number or an array.

    Returns
    -------
    Derived
        With `estimate`, `se` and `conf_int()`.

    Examples
    --------
    >>> import scratchmle as mle
    >>> model = mle.distributions.Normal().fit([2, 4, 4, 4, 5, 5, 7, 9])
    >>> mle.delta_method(model, lambda mu, sigma: sigma / mu)
    0.4 (standard error 0.1149)
    """
    result = result_of(model)
    values, covariance = linearize(result, function)
    is_number = np.ndim(caller(result, function)(result.params)) == 0
    return Derived(values[0] if is_number else values, covariance.root, result)


@np.errstate(all="ignore")
def linearize(result: Result, function: Callable) -> tuple[Vector, Covariance]:
    """g(θ̂), and its covariance, whose root is GR.

    Each column of GR is g's derivative along a column of R."""
    call, theta = caller(result, function), result.params

    def g(point: Vector) -> Vector:
        return np.ravel(call(point)).astype(float)

    values = g(theta)
    if not np.isfinite(values).all():
        raise InputError(
            f"The function must be finite at the estimate, but is {values}."
        )
    covariance = result.covariance
    root = covariance.whole_root()
    unknown = np.isnan(root.sum(axis=1))
    spread = _along(g, theta, np.where(unknown[:, None], 0, root))
    bread = None
    if covariance.bread is not None:
        bread = _along(g, theta, np.where(unknown[:, None], 0, covariance.bread))
        spread = Covariance(spread, bread, covariance.floor).meaningful_root()
    for j in np.flatnonzero(unknown):  # what depends on these has no error either
        moved = theta.copy()
        moved[j] = (
            1.01 * theta[j] + 0.01 if np.isfinite(theta[j]) else np.sign(theta[j])
        )
        spread[g(moved) != values] = np.nan
    return values, Covariance(spread, bread, covariance.floor)


def _along(g: Callable[[Vector], Vector], theta: Vector, root: Matrix) -> Matrix:
    """The derivatives of g along each column of `root`."""
    columns = []
    for direction in root.T:
        # A thousandth of a standard error, unless rounding would swallow that.
        largest = np.nanmax(np.append(np.abs(direction / theta), 1e-300))
        h = max(1e-3, 1e-7 / largest)
        near, far = (
            g(theta + t * direction) - g(theta - t * direction) for t in (h, 2 * h)
        )
        columns.append((8 * near - far) / (12 * h))  # exact up to the fourth power
    return np.array(columns).T


class Named(np.ndarray):
    """The parameters as an array that also answers to their names."""

    result: Result

    def __getitem__(self, key: Any) -> Any:
        plain = np.asarray(self)
        return plain[position(self.result, key) if isinstance(key, str) else key]


def caller(result: Result, function: Callable) -> Callable[[Vector], Any]:
    """θ ↦ function(θ), in whichever of the two ways the function was written."""
    if not callable(function):
        raise InputError(f"Expected a function of the parameters, not {function!r}.")
    arguments = []
    if inspect.isfunction(function):
        parameters = inspect.signature(function).parameters.values()
        arguments = [p.name for p in parameters if p.default is p.empty]
    known = by_name(result, result.params)
    is_by_name = bool(arguments) and set(arguments) <= set(known)
    if not is_by_name and len(arguments) > 1:
        unknown = [name for name in arguments if name not in known]
        raise InputError(
            f"The function takes {listing(unknown)}, but the parameters are "
            f"{listing(list(known), 12)}."
        )
    # `lambda p:` may mean the whole array, or the only parameter, if that is named p.
    shapes = [np.shape(value) for value in known.values()]
    is_whole = shapes in ([()], [result.params.shape])

    def call(theta: Vector) -> Any:
        if is_by_name and not is_whole:
            values = by_name(result, theta)
            return function(**{name: values[name] for name in arguments})
        named = theta.copy().view(Named)
        named.result = result
        return np.asarray(function(named)).squeeze() if is_by_name else function(named)

    return call


def by_name(result: Result, theta: Vector) -> dict[str, Any]:
    """A custom model's values come as its own function takes them, so some are arrays."""
    if result.layout is not None:
        return arranged(result.layout, theta)
    return dict(zip(result.names, theta, strict=True))
