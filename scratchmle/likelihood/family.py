"""What a regression model supplies: one row's log-likelihood and its derivatives."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from types import MappingProxyType
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar

from ..base.data import Data
from ..base.support import REALS, Support
from ..base.types import Matrix, Sums, Term, Vector
from .rowwise import row_derivatives

# With one linear predictor, η, a slope and a curvature are each a vector. With several,
# η is a list, slope[a] is the derivative in ηₐ, and curvature[a][b] that in ηₐ and η_b.
# Only b ≤ a is needed. A term that all rows share may be one number.
Slope = TypeVar("Slope")
Curvature = TypeVar("Curvature")
Slopes: TypeAlias = Sequence[Term]
Curvatures: TypeAlias = Sequence[Sequence[Term]]


class RowTerms(NamedTuple, Generic[Slope, Curvature]):
    """Each row's ℓ, and its derivatives in the linear predictor η."""

    loglik: Vector
    slope: Slope
    curvature: Curvature


class Mean(NamedTuple, Generic[Slope, Curvature]):
    """Each row's E[y], and its derivatives in η."""

    value: Vector
    slope: Slope
    curvature: Curvature


class Predictor(NamedTuple):
    """A linear predictor: an intercept, and slopes on some columns of X."""

    prefix: str = ""  # put before the names of its coefficients
    columns: Sequence[str | int] | None = None  # by name or position; None is all
    always_has_intercept: bool = False  # even with fit_intercept=False


class Parameter(NamedTuple):
    """A positive number that all rows share, such as σ: a predictor with no slopes."""

    name: str
    edges: tuple[float, ...] = ()  # ends of its range where the maximum may lie


class Cut(Parameter):
    """A point on the scale of η, between two ordered levels. It may have either sign."""


class Response(NamedTuple):
    """The distribution of y given η: for predictions, effects, residuals and simulation."""

    means: Callable[..., Iterable[Mean]]  # of η: one, or one for each class
    variance: Callable[..., Term]  # of η
    draw: Callable[..., Vector]  # of (η, rng)
    # Like `row_terms`: the highest ℓ that each row could have with an η of its own.
    saturated: Callable[..., Vector] | None = None  # classes need none: theirs is 0
    is_discrete: bool = True  # False if ℓ is the log of a density
    # Like `row_terms`: (y − E[y])/√Var y. It is needed if `arguments` does not begin with
    # y, or y has a `size`.
    pearson: Callable[..., Vector] | None = None


class NullFit(NamedTuple):
    """The model with no slopes: where a climb starts, and what a fit is compared with."""

    levels: float | Sequence[float] | Vector  # of each predictor, to start from
    loglik: float | None  # the most that such a model can reach


class Family(NamedTuple):
    """One kind of regression. Only the first two fields are needed to fit it."""

    title: str
    row_terms: Callable[..., RowTerms]  # of (η, y), or of η and its `arguments`
    kernel: str | None = None  # the name of its twins in kernels/
    response: Response | None = None
    predictors: tuple[Predictor | Parameter, ...] = (Predictor(),)
    support: Support = REALS  # the values that y can take
    per_row: tuple[str, ...] = ()  # what `fit` takes beside y, such as "event"
    # The one of those that says how many draws y adds up, such as "trials". `response`
    # and `information` are then for one draw, and a row of none is left out.
    size: str | None = None
    read: Callable[..., Data] | None = None  # if `read_data` does not check enough
    # The vectors that `row_terms` takes after η, such as y and log y!. Else y alone.
    arguments: Callable[[Data], tuple[Vector, ...]] | None = None
    # The chain rule written out, as in logistic.py. NumPy then runs this one.
    sums: Callable[..., Sums] | None = None
    # Of (η, lower, upper), if it has cuts: the terms in a row's own two. See cuts.py.
    between_cuts: Callable[..., RowTerms] | None = None
    # Of the likelihood. Without it, a climb starts from η = 0 and each Parameter at 1.
    null_fit: Callable[..., NullFit] | None = None
    # −E[ℓ″] as a function of η. Not needed if ℓ″ is the same whatever y is.
    information: Callable[..., Term | Curvatures] | None = None
    is_concave: bool = False  # −ℓ″ is positive everywhere, like its expectation
    # Like `row_terms`, for censored data: the same, for as long as a row was watched.
    information_at_risk: Callable[..., Term | Curvatures] | None = None
    # Of the `arguments`, or of (y, None): the ways in which a row's η can run off
    # without lowering its ℓ. See fitting/separation.py.
    escapes: Callable[..., Iterable[Matrix]] | None = None
    cure: str = "alpha=1.0"  # for separation
    # From a row of (intercept, slopes) for each predictor, to `coef_` and its like.
    coefficients: Callable[[Matrix], dict[str, Any]] | None = None
    residuals: str = "deviance"  # the default kind
    # Of η: φ, in a family whose Var y is φ times a function of the mean, such as σ².
    dispersion: Callable[..., float] | None = None
    has_precision: bool = False  # whether it takes weighting="precision"
    distribution: str | None = None  # of y. Models of the same one can be nested.
    nests: Mapping[str, bool] = MappingProxyType({})  # as in form.py
    # Whether some row is not a plain draw of y: it was censored, or it entered late.
    # `information` and y − E[y] then do not hold.
    is_censored: Callable[[Data], bool] = lambda data: False
    notes: Callable[[Data], Iterable[str]] = lambda data: ()  # for the summary
    # The size of a change in η that matters. It is not 1 where η has the unit of y.
    unit: Callable[[Data], float] = lambda data: 1.0
    # Of y: some `per_row` columns to go with it, on which twins.py tries the kernel.
    example: Callable[[Vector], Mapping[str, Vector]] | None = None


def differentiated(row_loglik: Callable[..., Vector]) -> Callable[..., RowTerms]:
    """`row_terms` for a family that gives each row's ℓ alone, as a function of (η, y)."""
    return partial(_row_terms, row_loglik)


def _row_terms(row_loglik: Callable[..., Vector], eta: Any, *data: Vector) -> RowTerms:
    etas = eta if isinstance(eta, list) else [eta]
    loglik, slopes, curvatures = row_derivatives(
        lambda function, at: call(function, at, *data), row_loglik, etas
    )
    if len(etas) > 1:
        return RowTerms(loglik, slopes, curvatures)
    return RowTerms(loglik, slopes[0], curvatures[0][0])


def call(function: Callable, etas: Sequence[Term], *more: Any) -> Any:
    """A family's function of η, which is a list only if there are several predictors."""
    return function(etas if len(etas) > 1 else etas[0], *more)


Terms = TypeVar("Terms", RowTerms, Mean)


def listed(terms: Terms, etas: Sequence[Term]) -> Terms:
    """With the derivatives in lists, even if there is one predictor."""
    if len(etas) > 1:
        return terms
    return terms._replace(slope=[terms.slope], curvature=[[terms.curvature]])
