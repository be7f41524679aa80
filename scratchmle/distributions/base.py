"""What every distribution offers: its `fit`, and its density, cdf and samples."""

from collections.abc import Mapping
from dataclasses import field, replace
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import require
from ..base.bounds import Range
from ..base.errors import NoMaximumError
from ..base.estimator import Estimator, with_options
from ..base.options import check_count, read_params
from ..base.support import Support
from ..base.types import Params, Seed, Vector
from ..fitting.optimum import Optimum
from ..fitting.spread import climb_or_spread
from ..inference.effects import Prediction
from ..inference.make_result import make_result
from ..inference.quantiles import of_distribution
from ..inference.result import Result
from ..inference.sandwich import KINDS
from ..likelihood.base import Likelihood
from ..likelihood.rowwise import row_derivatives
from ..optimize.objective import Steps
from ..optimize.solvers import TOL, Solver
from ..report.tables import Table
from .formulas import at_points, has_arrays
from .likelihood import best_fit, rough_guess, sample_likelihood
from .points import least_count, read_points, where
from .sample import Sample, read_sample_of

# Each row's slope in each parameter, and its curvature in each pair [a][b] with b ≤ a.
Derivatives: TypeAlias = tuple[list[Any], list[list[Any]]]


def parameter() -> Any:
    """A family's parameter: an option that is None until it is given, by name or place."""
    return field(default=None, kw_only=False)


@with_options
class Distribution(Estimator):
    """A parameter that is given is held fixed, and `fit` estimates the others.

    A family defines these, each followed by its parameters in order:

    loglik(x)        each row's log-density
    derivatives(x)   its first and second derivatives; by default, automatic ones
    cumulative(x)    P(X ≤ x)
    quantile(q)      its inverse; a discrete family may leave this out
    draw(rng, n)     a random sample; by default, quantiles of uniform draws

    A family of lifetimes adds `log_survival(x)` and `log_cdf(x)`, with their derivatives.
    From those, likelihood/censoring.py makes every kind of censored row.

    Parameters
    ----------
    {distribution options}

    Attributes
    ----------
    params_ : dict
        Every parameter, given or estimated, by name. Each is an attribute too, such as `mu_`.
    result_ : Result
        Standard errors, intervals, ℓ and the solver's steps.

    Examples
    --------
    >>> from scratchmle.distributions import Normal
    >>> fit = Normal(sigma=2).fit([3, 4, 6, 7])
    >>> fit.params_
    {'mu': 5.0, 'sigma': 2.0}
    >>> print(fit.cdf(5), fit.ppf(0.975).round(2))
    0.5 8.92
    """

    bounds: Mapping[str, tuple[float | None, float | None]] | None = None
    cov: str = "hessian"
    weighting: str | None = None
    solver: str | Steps = "auto"
    start: Params | None = None
    learning_rate: float | None = None
    batch_size: int | None = None
    seed: Seed = 0
    line_search: bool = True
    tol: float = TOL
    max_iter: int | None = None
    n_steps: int | None = None
    verbose: bool = False
    backend: str = "auto"

    title: ClassVar[str]
    parameters: ClassVar[Mapping[str, Range]]
    support: ClassVar[Support]
    is_lifetime: ClassVar[bool] = False  # it has `log_survival` and `log_cdf`
    spread: ClassVar[str] = ""  # a lifetime's shape or σ
    nests: ClassVar[Mapping[str, bool]] = MappingProxyType({})  # as in form.py
    distribution: ClassVar[str | None] = (
        None  # the name that its regression knows it by
    )
    # The parameters in the order of that regression's predictors, if it is another.
    predictors: ClassVar[tuple[str, ...]] = ()
    # The parameters for which its formulas cannot take an array.
    single_numbers: ClassVar[tuple[str, ...]] = ("df",)
    own_solvers: ClassVar[tuple[str, ...]] = ("auto",)
    covariance_kinds = tuple(k for k in KINDS if k not in ("HC1", "HC2", "HC3"))

    if TYPE_CHECKING:
        result_: Result = field(init=False)
        params_: dict[str, float] = field(init=False)

        def loglik(self, *args: Any, **kwargs: Any) -> Any: ...
        def cumulative(self, *args: Any, **kwargs: Any) -> Any: ...
        def log_survival(self, *args: Any, **kwargs: Any) -> Any: ...
        def log_cdf(self, *args: Any, **kwargs: Any) -> Any: ...

    def fit(
        self,
        x: ArrayLike,
        y: None = None,
        *,
        sample_weight: ArrayLike | None = None,
        event: ArrayLike | None = None,
        upper: ArrayLike | None = None,
        entry: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Estimate the parameters that were not given.

        Parameters
        ----------
        x : array of shape (n,)
            The sample.
        y : None
            It is there for scikit-learn, which passes None.
        sample_weight : array of shape (n,), optional
            How many times each row counts.
        event : array of shape (n,), optional
            For lifetimes: 1 where it ended, and 0 where it was right-censored.
        upper : array of shape (n,), optional
            For lifetimes: each lay in (x, upper]. x may be 0, and upper infinite. They
            are equal where it is exact.
        entry : array of shape (n,), optional
            For lifetimes: the age from which each was watched.
        groups : array of shape (n,), optional
            Each row's cluster, for cov="cluster".

        Returns
        -------
        self
        """
        sample = read_sample_of(
            self, x, y, sample_weight, groups, event=event, upper=upper, entry=entry
        )
        likelihood = sample_likelihood(self, sample)
        optimum = best_fit(self, likelihood, sample)  # the closed form, or else a climb
        return self.store(likelihood, make_result(optimum, self))

    def summary(self, level: float = 0.95) -> Table:
        """The estimates with their errors, tests and intervals, as a table.

        Parameters
        ----------
        level : float, default=0.95
            The confidence level of the intervals.

        Returns
        -------
        Table
        """
        return self.result_.summary(level)

    def likelihood(
        self,
        x: ArrayLike,
        *,
        sample_weight: ArrayLike | None = None,
        event: ArrayLike | None = None,
        upper: ArrayLike | None = None,
        entry: ArrayLike | None = None,
    ) -> Likelihood:
        """ℓ of the parameters that are not held fixed. It needs no fit.

        Parameters
        ----------
        x : array of shape (n,)
            The sample.
        sample_weight : array of shape (n,), optional
            How many times each row counts.
        event : array of shape (n,), optional
            For lifetimes: 1 where it ended, and 0 where it was right-censored.
        upper : array of shape (n,), optional
            For lifetimes: each lay in (x, upper]. x may be 0, and upper infinite. They
            are equal where it is exact.
        entry : array of shape (n,), optional
            For lifetimes: the age from which each was watched.

        Returns
        -------
        Likelihood
            It gives ℓ, the score and the Hessian at any parameters.
        """
        model = self.as_fitted()
        sample = read_sample_of(
            model, x, None, sample_weight, None, event=event, upper=upper, entry=entry
        )
        return sample_likelihood(model, sample)

    @np.errstate(all="ignore")
    def logpdf(self, x: ArrayLike) -> Vector:
        """The log of the density or, for counts, of the probability.

        Parameters
        ----------
        x : float or array
            Where to evaluate it.

        Returns
        -------
        float or array
            In the shape of x.
        """
        if has_arrays(self, x):
            return at_points(self, "loglik", x)
        points, shape = read_points(x, "x")
        inside = self.support.holds(points) & np.isfinite(points)
        params = self.values()
        return where(inside, self.loglik, points, params, -np.inf).reshape(shape)[()]

    def pdf(self, x: ArrayLike) -> Vector:
        """The density or, for counts, the probability.

        Parameters
        ----------
        x : float or array
            Where to evaluate it.

        Returns
        -------
        float or array
            In the shape of x.
        """
        return np.exp(self.logpdf(x))

    @np.errstate(all="ignore")
    def cdf(self, x: ArrayLike) -> Vector:
        """P(X ≤ x).

        Parameters
        ----------
        x : float or array
            Where to evaluate it.

        Returns
        -------
        float or array
            In the shape of x.
        """
        if has_arrays(self, x):
            return at_points(self, "cumulative", x)
        points, shape = read_points(x, "x")
        points = np.floor(points) if self.support.is_discrete else points
        inside = self.support.holds(points) & np.isfinite(points)
        outside = points >= self.support.upper
        return where(inside, self.cumulative, points, self.values(), outside).reshape(
            shape
        )[()]

    @np.errstate(all="ignore")
    def ppf(self, q: ArrayLike) -> Vector:
        """The quantile: the least x with P(X ≤ x) ≥ q.

        Parameters
        ----------
        q : float or array
            Probabilities, from 0 to 1.

        Returns
        -------
        float or array
            In the shape of q.
        """
        shares, shape = read_points(q, "q")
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
        return where(inside, self.quantile, shares, self.values(), ends).reshape(shape)[
            ()
        ]

    def quantile_interval(self, q: ArrayLike = 0.5, level: float = 0.95) -> Prediction:
        """A fitted quantile, by default the median, and its confidence interval.

        The error is by the delta method. For a positive variable the interval is made
        on the log scale, so it stays above 0.

        Parameters
        ----------
        q : float or array, default=0.5
            Probabilities, between 0 and 1.
        level : float, default=0.95
            The confidence level, between 0 and 1.

        Returns
        -------
        Prediction
            The named tuple (estimate, lower, upper, se), each in the shape of q.

        Examples
        --------
        >>> from scratchmle.distributions import Exponential
        >>> fit = Exponential().fit([1, 2, 3, 4], event=[1, 1, 1, 0])
        >>> median, lower, upper, _ = fit.quantile_interval(0.5)
        >>> print(f"{median:.2f} ({lower:.2f} to {upper:.2f})")
        2.31 (0.75 to 7.16)
        """
        return of_distribution(self.as_fitted(), *read_points(q, "q"), level)

    def sample(
        self, n: int, seed: Seed = None, *, params: Params | None = None
    ) -> Vector:
        """Draw at random, with the given or fitted parameters.

        Parameters
        ----------
        n : int
            How many to draw.
        seed : int or numpy.random.Generator, optional
            The same seed gives the same draws.
        params : array or dict, optional
            Values to use for the parameters that are not held fixed.

        Returns
        -------
        array of shape (n,)
        """
        check_count("n", n, at_least=0)
        with np.errstate(over="ignore"):
            return self.draw(np.random.default_rng(seed), n, *self.values(params))

    def score(self, x: ArrayLike, y: None = None) -> float:
        """The mean log-density, as scikit-learn's model selection expects.

        Parameters
        ----------
        x : array of shape (n,)
            The sample.
        y : None
            It is there for scikit-learn, which passes None.

        Returns
        -------
        float
            Higher is better.
        """
        return float(np.mean(self.logpdf(x)))

    # ---- What a family may say for itself

    def derivatives(self, *args: Any, **kwargs: Any) -> Derivatives:
        """Each row's slopes and curvatures, found from `loglik`."""
        x, *params = args
        _, slopes, curvatures = row_derivatives(
            lambda loglik, at: loglik(self, x, *at, **kwargs), type(self).loglik, params
        )
        return slopes, curvatures

    @property
    def has_own_derivatives(self) -> bool:
        """Whether the family gives formulas for its derivatives."""
        return type(self).derivatives is not Distribution.derivatives

    def closed_form(self, sample: Sample) -> tuple | None:
        """The estimates, if a formula gives them for the parameters that are free."""
        return None

    def first_guess(self, sample: Sample) -> tuple:
        """Where to start climbing. Raises NoMaximumError if there is no top to reach."""
        exact = self.closed_form(sample)
        return rough_guess(self, sample) if exact is None else exact

    def condense(self, sample: Sample) -> Sample:
        """A smaller sample with the same likelihood, where there is one."""
        return sample.tally() if self.support.is_discrete else sample

    def cliffs(self, sample: Sample) -> dict[str, Range]:
        """For each parameter that is an end of the support, the values that x allows.

        Such a family gives `exact_interval` too. See uniform.py.
        """
        return {}

    def possible(self, sample: Sample) -> dict[str, Range]:
        """Where the data confines some parameters. Usually only a cliff does."""
        return self.cliffs(sample)

    def search(self, likelihood: Likelihood, start: Vector, solver: Solver) -> Optimum:
        """How to climb, where there is no closed form."""
        return climb_or_spread(likelihood, start, solver, self.spread)

    def draw(self, *args: Any, **kwargs: Any) -> Any:
        rng, n, *params = args
        return self.quantile(rng.uniform(2.0**-54, 1, n), *params)

    def quantile(self, *args: Any, **kwargs: Any) -> Any:
        return least_count(self.cumulative, *args)

    # ---- For a family's own use

    def fixed(self) -> dict[str, Any]:
        """The parameters that were given."""
        return {
            name: allowed.check(name, getattr(self, name))
            for name, allowed in self.parameters.items()
            if getattr(self, name) is not None
        }

    def values(self, params: Params | None = None) -> list[Any]:
        """Every parameter's value: given, or else fitted."""
        values = self.fixed()
        free = [name for name in self.parameters if name not in values]
        if params is not None:
            for name, value in zip(
                free, read_params(params, free, "params"), strict=True
            ):
                values[name] = self.parameters[name].check(name, value)
        elif free:
            values = self.params_ | values
        return [np.float64(values[name]) for name in self.parameters]

    def free(self, values: tuple) -> Vector:
        """Of a value for each parameter, those of the ones that were not given."""
        pairs = zip(self.parameters, values, strict=False)
        return np.array(
            [v for name, v in pairs if getattr(self, name) is None], dtype=float
        )

    def as_truth(self, params: Params | None) -> tuple[Self, Params] | None:
        """With every parameter given, a simulation draws from those and estimates all."""
        fixed = self.fixed()
        if params is not None or len(fixed) < len(self.parameters):
            return None
        return replace(self).set_params(**dict.fromkeys(fixed)), list(fixed.values())

    def no_maximum(self, name: str, cause: str) -> NoMaximumError:
        """The error for a parameter that the data cannot settle."""
        return NoMaximumError(
            f"There is no maximum: {cause}, so the data cannot settle the {name} of the "
            f"{self.title}. Hold it fixed, as in {type(self).__name__}({name}=1), "
            "or use more data.",
            [name],
        )
