"""Comparing fits to the same data."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any, TypeAlias

import numpy as np

from ..base.errors import InputError
from ..base.estimator import Estimator
from ..base.options import check_choice
from ..base.types import Vector
from ..report.frames import named_rows
from ..report.tables import Table, number
from .fingerprint import Fingerprint, Totals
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
    k, loglik, aic, bic : ndarray
        Their numbers of parameters, their ℓ and their criteria, in that order.
    best : Estimator or Result
        The model at the top, as it was given.
    """

    names: list[str]
    k: Vector
    loglik: Vector
    aic: Vector
    bic: Vector
    best: Fit  # the model at the top

    def to_frame(self, library: str = "pandas") -> Any:
        """The table's numbers as a data frame, with a row for each model, best first.

        Parameters
        ----------
        library : {"pandas", "polars"}, default="pandas"
            Whose data frame to make.

        Returns
        -------
        data frame
            With the columns k, loglik, aic, delta_aic, bic and delta_bic. A delta is
            how far a criterion lies above the best.
        """
        columns = _columns(self.k, self.loglik, self.aic, self.bic)
        return named_rows(self.names, columns, library)


@np.errstate(invalid="ignore")  # an exact fit has AIC = −∞
def _columns(k: Vector, loglik: Vector, aic: Vector, bic: Vector) -> dict[str, Vector]:
    return {
        "k": k,
        "loglik": loglik,
        "aic": aic,
        "delta_aic": aic - aic.min(),
        "bic": bic,
        "delta_bic": bic - bic.min(),
    }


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
        A table, with `names`, `aic`, `bic`, the `best` model and `to_frame`.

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
    k, loglik, aic, bic = np.array([(r.k, r.loglik, r.aic, r.bic) for r in ranked]).T
    columns = _columns(k, loglik, aic, bic).values()
    rows = [
        [name, *map(number, values)]
        for name, *values in zip(names, *columns, strict=True)
    ]
    header = ["", "k", "log-likelihood", "AIC", "above best", "BIC", "above best"]
    table = Ranking(
        ranked[0].heading(f"Models ranked by {by.upper()}"),
        header,
        rows,
        [f"Observations: {ranked[0].n:,.10g}"],
    )
    vars(table).update(names=names, k=k, loglik=loglik, aic=aic, bic=bic)
    table.best = named[names[0]]
    return table


def check_same_data(results: Mapping[str, Result]) -> None:
    for (first, one), (second, other) in combinations(results.items(), 2):
        if how := _difference(one.fingerprint, other.fingerprint):
            if not np.isclose(one.n, other.n, rtol=1e-12):
                how = f"{one.n:,.10g} and {other.n:,.10g} observations"
            raise InputError(
                f"{first} and {second} were fitted to different data ({how}), so their "
                "likelihoods cannot be compared. "
                "Fit both to the same rows, response, weights, trials and events."
            )
    if {True, False} <= {result.is_discrete for result in results.values()}:
        raise InputError(
            "Some of these likelihoods are probabilities and others are densities, which "
            "depend on the unit of the data. Compare discrete models only with each other. "
            "A Family with no `response` counts as a density unless its `support` is discrete."
        )


def _difference(one: Fingerprint, other: Fingerprint) -> str | None:
    """How two fits' data differs, in words. None if it does not."""
    if one.is_guess and not other.is_guess:
        one, other = other, one
    shared = [any(_same(a, b) for b in other.responses) for a in one.responses]
    if (
        one.is_guess
    ):  # both are custom: the same last argument, or one has all the other's
        reverse = [any(_same(a, b) for a in one.responses) for b in other.responses]
        is_same = (
            _same(one.responses[0], other.responses[0]) or all(shared) or all(reverse)
        )
    else:
        is_same = any(shared)
    if not is_same and _weights_differ_in_scale(one, other):
        return (
            "weights of another total: sampling weights are scaled to a mean of 1, "
            "except under a prior, so scale them yourself"
        )
    if not is_same:
        return "another response"

    if not other.is_guess:
        if not _same(one.events or (0, 0, 0), other.events or (0, 0, 0)):
            return "other events"
        if not _same(one.uppers or (0, 0, 0), other.uppers or (0, 0, 0)):
            return "other upper ends"
        if not _same(one.entries or (0, 0, 0), other.entries or (0, 0, 0)):
            return "other times of entry"
    elif one.events and not one.is_guess and not one.uppers:
        # The custom model needs a flag for them.
        n, count = one.responses[0][0], one.events[0]
        flags = [(n, count, count), (n, n - count, n - count)]
        if not any(_same(flag, b) for flag in flags for b in other.responses):
            return "other events"
    elif other.events and not one.is_guess:
        return "other events"

    # A model of counts that knows of no trials is still a model of the same counts.
    if one.trials and other.trials and not _same(one.trials, other.trials):
        return "other numbers of trials"

    # Two unrelated responses easily have the same number in each class.
    if one.has_classes and other.has_classes and is_in_another_order(one, other):
        return "another response, or the rows in another order"
    return None


def _weights_differ_in_scale(one: Fingerprint, other: Fingerprint) -> bool:
    both = one.weighting == other.weighting == "sampling" and one.n_rows == other.n_rows
    return both and not np.isclose(one.responses[0][0], other.responses[0][0], 1e-12)


def is_in_another_order(one: Fingerprint, other: Fingerprint) -> bool:
    known = one.n_rows == other.n_rows and None not in (one.order, other.order)
    return known and one.order != other.order


def _same(one: Totals, other: Totals) -> bool:
    n, _, squares = one
    sizes = np.array([n, np.sqrt(n * squares), squares])
    return bool((np.abs(np.subtract(one, other)) <= 1e-12 * sizes).all())
