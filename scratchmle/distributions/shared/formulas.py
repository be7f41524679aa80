"""The formulas that a family supplies, and the checked public functions made of them."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias

import numpy as np

from ...base.arrays import as_array, as_numbers, read_params, require
from ...base.bounds import Range
from ...base.estimator import with_options
from ...base.options import check_count
from ...base.support import Support
from ...base.types import Vector
from ...inference.model import LikelihoodModel

# Each row's slope in each parameter, and its curvature in each pair [a][b] with b ≤ a.
Derivatives: TypeAlias = tuple[list[Any], list[list[Any]]]


@with_options
class Formulas(LikelihoodModel):
    """A family defines these, each followed by its parameters in order:

    loglik(x)        each row's log-density
    derivatives(x)   the first and second derivatives of that
    cumulative(x)    P(X ≤ x)
    quantile(q)      its inverse; a discrete family may leave this out
    draw(rng, n)     a random sample
    """

    title: ClassVar[str]
    parameters: ClassVar[Mapping[str, Range]]
    support: ClassVar[Support]

    if TYPE_CHECKING:

        def loglik(self, *args: Any, **kwargs: Any) -> Any: ...
        def derivatives(self, *args: Any, **kwargs: Any) -> Derivatives: ...
        def cumulative(self, *args: Any, **kwargs: Any) -> Any: ...

    def draw(self, *args: Any, **kwargs: Any) -> Any:
        """By inversion: the quantile of a uniform draw."""
        rng, n, *params = args
        return self.quantile(rng.uniform(2.0**-54, 1, n), *params)

    def quantile(self, *args: Any, **kwargs: Any) -> Any:
        """For a discrete family: the least count whose cdf reaches q, by bisection."""
        q, *params = args
        most = 1.0
        while most < 1e300 and self.cumulative(np.array([most]), *params)[0] < q.max():
            most *= 2
        if most < 10 * len(q):  # then one table of the cdf is quicker
            table = self.cumulative(np.arange(most + 1), *params)
            return np.searchsorted(table, q).astype(float)
        low, high = np.full(len(q), -1.0), np.full(len(q), most)
        for _ in range(int(np.log2(most)) + 1):
            middle = np.ceil((low + high) / 2)
            reached = self.cumulative(middle, *params) >= q
            low, high = np.where(reached, low, middle), np.where(reached, middle, high)
        return high

    @np.errstate(all="ignore")
    def logpdf(self, x: Any) -> Any:
        """The log of the density or, for counts, of the probability."""
        points, shape = _points(x, "x")
        inside = self.support.holds(points) & np.isfinite(points)
        params = self._values()
        return _where(inside, self.loglik, points, params, -np.inf).reshape(shape)[()]

    def pdf(self, x: Any) -> Any:
        return np.exp(self.logpdf(x))

    @np.errstate(all="ignore")
    def cdf(self, x: Any) -> Any:
        """P(X ≤ x)"""
        points, shape = _points(x, "x")
        points = np.floor(points) if self.support.is_discrete else points
        inside = self.support.holds(points) & np.isfinite(points)
        outside = points >= self.support.upper
        return _where(inside, self.cumulative, points, self._values(), outside).reshape(
            shape
        )[()]

    @np.errstate(all="ignore")
    def ppf(self, q: Any) -> Any:
        """The least x with P(X ≤ x) ≥ q."""
        shares, shape = _points(q, "q")
        require(
            (shares >= 0) & (shares <= 1),
            shares,
            "q",
            "from 0 to 1",
            "It is a probability.",
        )
        inside = (
            (shares > 0) & (shares < 1) if self.support.is_discrete else shares >= 0
        )
        ends = np.where(shares > 0, self.support.upper, self.support.lower)
        return _where(inside, self.quantile, shares, self._values(), ends).reshape(
            shape
        )[()]

    def sample(self, n: int, seed: Any = None, *, params: Any = None) -> Vector:
        """n random values. `params` stands in for the parameters that are not fixed."""
        check_count("n", n, at_least=0)
        with np.errstate(over="ignore"):
            return self.draw(np.random.default_rng(seed), n, *self._values(params))

    def score(self, x: Any, y: Any = None) -> float:
        """The mean log-density, as scikit-learn's model selection expects."""
        return float(np.mean(self.logpdf(x)))

    def _fixed(self) -> dict[str, Any]:
        """The parameters that were given."""
        return {
            name: allowed.check(name, getattr(self, name))
            for name, allowed in self.parameters.items()
            if getattr(self, name) is not None
        }

    def _values(self, params: Any = None) -> list[Any]:
        """Every parameter's value: given, or else fitted."""
        values = self._fixed()
        free = [name for name in self.parameters if name not in values]
        if params is not None:
            for name, value in zip(
                free, read_params(params, free, "params"), strict=True
            ):
                values[name] = self.parameters[name].check(name, value)
        elif free:
            values = self.params_ | values  # type: ignore[attr-defined]
        return [np.float64(values[name]) for name in self.parameters]


def _points(values: Any, name: str) -> tuple[Vector, tuple[int, ...]]:
    array = as_numbers(as_array(values, name), name)
    points = array.astype(float, copy=False).ravel()
    require(points == points, points, name, "a number")
    return points, array.shape


def _where(
    inside: Vector, formula: Any, points: Vector, params: list, otherwise: Any
) -> Vector:
    """The formula where it applies, and `otherwise` elsewhere."""
    if len(points) and inside.all():
        return formula(points, *params)
    values = np.full(len(points), otherwise, dtype=float)
    if inside.any():
        values[inside] = formula(points[inside], *params)
    return values
