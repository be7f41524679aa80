"""Comparing fits to the same data."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from ..base.errors import InputError, listing
from ..base.estimator import Estimator
from ..base.options import check_choice
from ..base.types import Vector
from ..report.tables import Table, number
from .result import Result
from .revisit import result_of

Fit: TypeAlias = Estimator | Result
Fits: TypeAlias = Fit | Sequence[Fit] | Mapping[str, Fit]


class Ranking(Table):
    """A table of models, best first. `compare` returns it, and has an example.

    Attributes
    ----------
    names : list of str
        The models' names, best first.
    aic, bic : ndarray
        Their criteria, in that order.
    best : Estimator or Result
        The model at the top, as it was given.
    """

    names: list[str]
    aic: Vector
    bic: Vector
    best: Fit  # the model at the top


def named_models(models: tuple, numbered: bool = False) -> dict[str, Any]:
    """Models given one by one, in a list, or in a dict that names them."""
    if len(models) == 1 and isinstance(models[0], Mapping):
        named = {str(name): model for name, model in models[0].items()}
    else:
        if len(models) == 1 and isinstance(models[0], list | tuple):
            models = tuple(models[0])
        titles = ["" if numbered else _title(result_of(model)) for model in models]
        named = {
            title
            if title and titles.count(title) == 1
            else f"{title} ({i + 1})".strip(): model
            for i, (title, model) in enumerate(zip(titles, models, strict=True))
        }
    if not named:
        raise InputError("Give at least one fitted model.")
    return named


def _title(result: Result) -> str:
    return ", ".join([result.title, *(f"{name} fixed" for name in result.fixed)])


def compare(*models: Fits, by: str = "aic") -> Ranking:
    """Rank fitted models by AIC = 2k − 2ℓ or BIC = k log n − 2ℓ. Lower is better.

    More parameters never fit worse, so each criterion charges for them. The models need
    not be nested, but must be fitted to the same response.

    Parameters
    ----------
    *models : Estimator or Result
        Fitted models: one by one, in a list, or in a dict that names them.
    by : {"aic", "bic"}, default="aic"
        The criterion to sort by. From 8 observations on, BIC charges more.

    Returns
    -------
    Ranking
        A table, with `names`, `aic`, `bic` and the `best` model.

    Examples
    --------
    >>> import scratchmle as mle
    >>> X, y = [[0]] * 4 + [[1]] * 4, [0, 0, 1, 7, 0, 2, 6, 16]
    >>> poisson = mle.PoissonRegression().fit(X, y)
    >>> negbin = mle.NegativeBinomialRegression().fit(X, y)
    >>> ranking = mle.compare({"Poisson": poisson, "NB2": negbin})
    >>> ranking.names, ranking.aic.round(1)
    (['NB2', 'Poisson'], array([43.5, 63.8]))
    """
    check_choice("by", by, ("aic", "bic"))
    named = named_models(models)
    results = {name: result_of(model) for name, model in named.items()}
    check_same_data(results)
    names = sorted(results, key=lambda name: getattr(results[name], by))
    ranked = [results[name] for name in names]
    aic, bic = np.array([(result.aic, result.bic) for result in ranked]).T
    with np.errstate(invalid="ignore"):  # an exact fit has AIC = −∞
        columns = [[r.k for r in ranked], [r.loglik for r in ranked], aic]
        columns += [aic - aic.min(), bic, bic - bic.min()]
    rows = [
        [name, *map(number, values)]
        for name, *values in zip(names, *columns, strict=True)
    ]
    header = ["", "k", "log-likelihood", "AIC", "above best", "BIC", "above best"]
    table = Ranking(
        f"Models ranked by {by.upper()}",
        header,
        rows,
        [f"Observations: {ranked[0].n:,.10g}"],
    )
    vars(table).update(names=names, aic=aic, bic=bic, best=named[names[0]])
    return table


def check_same_data(results: Mapping[str, Result]) -> None:
    (first, one), *others = results.items()
    for name, other in others:
        if not one.fingerprint.matches(other.fingerprint):
            how = (
                "another response"
                if one.n == other.n
                else f"{one.n:,.10g} and {other.n:,.10g} observations"
            )
            raise InputError(
                f"{first} and {name} were fitted to different data ({how}), so their "
                "likelihoods cannot be compared. "
                "Fit both to the same rows, response, weights and events."
            )
    if {True, False} <= {result.is_discrete for result in results.values()}:
        raise InputError(
            "Some of these likelihoods are probabilities and others are densities, which "
            "depend on the unit of the data. Compare discrete models only with each other."
        )


def nesting(smaller: Result, larger: Result) -> tuple[int, bool]:
    """How many restrictions make `larger` into `smaller`, and whether one is an edge."""
    check_same_data({"The smaller model": smaller, "the larger": larger})
    if smaller.prior or larger.prior:
        raise InputError("A fit with a prior is not at the top of its likelihood.")
    df = len(larger.names) - len(smaller.names)
    if df <= 0:
        raise InputError(
            f"The second model must have more parameters than the first, but has "
            f"{len(larger.names)} to its {len(smaller.names)}. Call lr_test(smaller, "
            "larger), or use compare for models that are not nested."
        )
    known = None not in (smaller.is_discrete, larger.is_discrete)  # neither is custom
    fault = None
    if known and smaller.title != larger.title and smaller.title not in larger.nests:
        fault = f"{smaller.title} is no special case of {larger.title}"
    elif smaller.fingerprint.exposure != larger.fingerprint.exposure:
        fault = "their exposures differ"
    elif missing := [
        c for c in smaller.columns or () if c not in (larger.columns or [c])
    ]:
        fault = f"the larger lacks {listing(missing)}"
    elif (
        known
        and smaller.title == larger.title
        and not larger.fixed.items() <= smaller.fixed.items()
    ):
        fault = "they hold different parameters fixed"
    elif smaller.loglik - larger.loglik > 1e-9 * (abs(larger.loglik) + larger.n):
        fault = "the smaller one fits better"
    if fault:
        raise InputError(f"These models are not nested: {fault}. Use compare.")
    fixed_on_edge = any(v in larger.edges.get(k, ()) for k, v in smaller.fixed.items())
    dropped_edge = not known and any(
        name not in smaller.names for name in larger.boundary
    )
    return df, fixed_on_edge or dropped_edge or larger.nests.get(smaller.title, False)
