"""What a regression model supplies: one row's log-likelihood and its derivatives."""

from collections.abc import Callable, Iterable, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from ..base.types import Matrix, Vector


class RowTerms(NamedTuple):
    """Each row's ℓ, and its derivatives in the linear predictor η.

    With several predictors, η is a list, slope[a] is ∂ℓ/∂ηₐ and curvature[a][b] is
    ∂²ℓ/∂ηₐ∂η_b. Only b ≤ a is needed. A term that all rows share may be one number.
    """

    loglik: Any
    slope: Any
    curvature: Any


class Mean(NamedTuple):
    """Each row's E[y] and its derivatives in η, laid out like RowTerms."""

    value: Any
    slope: Any
    curvature: Any


class Predictor(NamedTuple):
    """A linear predictor: an intercept, and slopes on some columns of X."""

    prefix: str = ""  # put before the names of its coefficients
    columns: list[int] | None = None  # None is all of them
    # It has an intercept even with fit_intercept=False, and at −∞ it drops out.
    is_optional: bool = False


class Parameter(NamedTuple):
    """A positive number that all rows share, such as σ: a predictor with no slopes."""

    name: str
    edges: tuple[float, ...] = ()  # ends of its range where the maximum may lie


class Response(NamedTuple):
    """The distribution of y given η: for predictions, effects, residuals and simulation."""

    means: Callable[[Any], Iterable[Mean]]  # one, or one for each class
    variance: Callable[[Any], Any]
    draw: Callable[[Any, Any], Vector]  # of (η, rng)
    # Of (η, y, extra): the highest ℓ that each row could have with an η of its own.
    saturated: Callable[..., Any] | None = None  # None if that is 0
    is_discrete: bool = True


class Family(NamedTuple):
    title: str
    row_terms: Callable[..., RowTerms]  # of (η, y), or (η, y, extra)
    kernel: str  # the name of its twins in kernels/
    response: Any = None  # a Response
    predictors: tuple[Predictor | Parameter, ...] = (Predictor(),)
    # −E[ℓ″] as a function of η, where that is not simply −ℓ″.
    information: Callable[[Any], Any] | None = None
    # Of (y, extra): the ways in which a row's η can run off without lowering its ℓ.
    # See separation.py.
    escapes: Callable[[Vector, Any], Iterable[Matrix]] | None = None
    may_level_off: bool = False  # it has other ways, too, of having no maximum
    cure: str = "alpha=1.0"  # for separation
    coupling: Matrix | None = None  # how the prior ties the predictors' slopes together
    penalty: Callable[[Any], Any] | None = None  # of the likelihood: a log-prior
    nests: Mapping[str, bool] = MappingProxyType({})  # as in Result


def call(function: Callable, etas: list[Any], *more: Any) -> Any:
    """A family's function of η, which is a list only if there are several predictors."""
    return function(etas if len(etas) > 1 else etas[0], *more)


def listed(terms: Any, etas: list[Any]) -> Any:
    """RowTerms or a Mean, with derivatives in lists even if there is one predictor."""
    if len(etas) > 1:
        return terms
    return terms._replace(slope=[terms.slope], curvature=[[terms.curvature]])
