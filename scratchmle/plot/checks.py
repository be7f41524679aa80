"""Pictures of where a regression misses its data: residuals, and frequencies of counts."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..base.errors import InputError
from ..base.estimator import Estimator
from ..base.options import check_count
from ..base.support import COUNTS
from ..base.types import Vector
from ..inference.comparison import check_same_data
from ..inference.fitted_rows import FittedRows
from ..inference.revisit import any_result
from ..likelihood.design import row_arguments
from ..likelihood.family import call
from .dots import binned_means, dots, weights_of
from .style import (
    COLORS,
    DASHES,
    GREY,
    Axes,
    Several,
    axes,
    count_along_x,
    label_axes,
    labelled,
    legend,
    look,
)
from .variables import Variables, class_label, place_levels, response_name

MOST_BARS = 40
LARGEST_COUNT = 2000  # each count up to the last bar costs a pass over the rows


@np.errstate(all="ignore")
def residuals(
    model: Estimator,
    *data: ArrayLike,
    against: str | int | None = None,
    kind: str | None = None,
    ax: "Axes | None" = None,
    **more: ArrayLike | None,
) -> Axes:
    """Each row's residual against its fitted value, with a line through their means.

    If the model is right, they form a level band around 0. A bend asks for another term
    or another link, and a funnel for another variance.

    Parameters
    ----------
    model : Estimator
        A fitted regression.
    *data : array-like
        The data of its fit: X and y, or a formula's frame.
    against : str or int, optional
        A column to put along the x axis instead. Any of a formula's frame will do.
    kind : {"deviance", "pearson", "response"}, optional
        As for the model's `residuals`. The default is "pearson"; but "response" for
        least squares, and "deviance" for censored lifetimes.
    ax : matplotlib Axes, optional
        Where to draw. By default, a new figure.
    **more : array-like
        Any `sample_weight`, `exposure` or the like that was given to `fit`.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> import matplotlib.pyplot as plt
    >>> import scratchmle as mle
    >>> X, y = [[1], [2], [3], [4], [5], [6]], [1, 0, 3, 2, 7, 9]
    >>> ax = mle.plot.residuals(mle.PoissonRegression().fit(X, y), X, y)
    >>> ax.get_xlabel(), ax.get_ylabel()
    ('fitted mean', 'Pearson residual')
    >>> plt.close(ax.figure)
    """
    rows = FittedRows(model, data, more)
    family, observed = rows.likelihood.family, rows.likelihood.data
    if kind is None:
        # Deviance residuals do not have a mean of 0, even if the model is right.
        has_pearson = family.residuals == "deviance" and not family.is_censored(
            observed
        )
        kind = "pearson" if has_pearson else family.residuals
    found = model.residuals(*rows.arguments, kind=kind, **rows.vectors)  # type: ignore[attr-defined]
    found = found[rows.counted].reshape(len(observed.y), -1).T
    means = np.array([mean.value for mean in rows.surface.means()])
    levels, x_label = None, "fitted mean"
    if observed.classes is not None or rows.trials is not None:
        x_label = "fitted probability"
    if against is not None:
        variable = Variables(rows).read(against, "against")
        x_label, levels = variable.name, variable.levels
        means = np.broadcast_to(variable.places, found.shape)
    elif len(found) < len(means):  # one residual for all of a row's classes
        means = means[observed.y, np.arange(len(observed.y))][None]
        x_label = "fitted probability of the row's own class"

    ax, shown, weights = axes(ax), [], weights_of(observed)
    ax.axhline(0, color=GREY, linewidth=1)
    for k, (x, residual) in enumerate(zip(means, found, strict=True)):
        is_finite = np.isfinite(x) & np.isfinite(residual)
        points = x[is_finite], residual[is_finite], weights[is_finite]
        dots(ax, *points, look(k))
        label, color = "mean of nearby rows" if levels is None else "mean", COLORS[1]
        if len(found) > 1:
            label, color = class_label(rows, k), look(k)["color"]
        *trend, _ = binned_means(*points, is_levels=levels is not None)
        style: dict[str, Any] = {"linewidth": 2}
        if levels is not None:
            style = {"linestyle": "none", "marker": "_", "markersize": 24, "mew": 2}
        shown += ax.plot(*trend, color=color, label=label, **style)
    place_levels(ax, levels)
    label_axes(ax, x_label, f"{'Pearson' if kind == 'pearson' else kind} residual")
    legend(ax, shown)
    return ax


def counts(
    fits: Several[Estimator],
    *data: ArrayLike,
    most: int | None = None,
    ax: "Axes | None" = None,
    **more: ArrayLike | None,
) -> Axes:
    """How often each count was observed, and how often each model expects it.

    A model expects the count k in Σᵢ P(yᵢ = k) rows. Too many zeros, or too long a tail,
    shows as a bar that its line misses.

    Parameters
    ----------
    fits : model, list or dict
        One fitted regression for counts, several, or {label: model}.
    *data : array-like
        The data of their fits: X and y, or the formulas' frame.
    most : int, optional
        The last bar pools the counts from this one up. By default, about 1 row in 100.
    ax : matplotlib Axes, optional
        Where to draw. By default, a new figure.
    **more : array-like
        Any `sample_weight`, `exposure` or the like that was given to `fit`.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> import matplotlib.pyplot as plt
    >>> import scratchmle as mle
    >>> X, y = [[0]] * 4 + [[1]] * 4, [0, 0, 1, 7, 0, 2, 6, 16]
    >>> models = [mle.PoissonRegression(), mle.NegativeBinomialRegression()]
    >>> ax = mle.plot.counts([model.fit(X, y) for model in models], X, y)
    >>> plt.close(ax.figure)
    """
    named = labelled(fits, lambda fit: any_result(fit).title)
    every = {label: FittedRows(fit, data, more) for label, fit in named.items()}
    for rows in every.values():
        _check_counts(rows)
    check_same_data({label: rows.result for label, rows in every.items()})
    first = next(iter(every.values()))
    y, weights = first.likelihood.data.y, weights_of(first.likelihood.data)
    starts = _first_count_of_each_bar(y, weights, most)
    observed = np.bincount(
        np.searchsorted(starts, y, "right") - 1, weights, len(starts)
    )
    expected = [_expected(rows, starts) for rows in every.values()]

    ax, width = axes(ax), starts[1] - starts[0]
    middles = starts + (width - 1) / 2
    shown: list[Any] = [
        ax.bar(middles, observed, 0.9 * width, color="#C5D0DA", label="observed")
    ]
    for k, (label, heights) in enumerate(zip(every, expected, strict=True)):
        style: dict[str, Any] = look(k) | {"linestyle": DASHES[k % len(DASHES)]}
        shown += ax.plot(
            middles, heights, label=label, markersize=5, linewidth=1, **style
        )
    count_along_x(ax)
    ticks = [t for t in ax.get_xticks() if 0 <= t <= 0.93 * starts[-1]]
    ax.set_xticks([*ticks, middles[-1]], [*(f"{t:g}" for t in ticks), f"{starts[-1]}+"])
    name = response_name(first)
    label_axes(
        ax, name if width == 1 else f"{name}, in bars of {width}", "observations"
    )
    legend(ax, shown)
    return ax


def _check_counts(rows: FittedRows) -> None:
    title, data = rows.result.title, rows.likelihood.data
    if not rows.result.is_discrete or data.classes is not None:
        raise InputError(
            f"{title} is no model of counts. Use plot.residuals or plot.curve."
        )
    if not COUNTS.holds(data.y).all():
        raise InputError(
            "Some of y is not whole, so no count has a frequency. Use plot.residuals."
        )


def _first_count_of_each_bar(y: Vector, weights: Vector, most: int | None) -> Vector:
    """The bars are equally wide, but the last takes in all that is beyond it."""
    if most is None:
        middle, high = np.quantile(
            y, [0.5, 0.99], weights=weights, method="inverted_cdf"
        )
        if middle > LARGEST_COUNT:
            raise InputError(
                f"Most of these counts are above {LARGEST_COUNT:,}, where hardly any "
                "would occur twice. Use plot.residuals or plot.curve."
            )
        # One wild count must not squeeze all the others into the first bar.
        usual = np.quantile(y, 0.75, weights=weights, method="inverted_cdf")
        most = int(min(high + 1, max(10 * usual, MOST_BARS), LARGEST_COUNT))
    check_count("most", most)
    if most > LARGEST_COUNT:
        raise InputError(f"most can be {LARGEST_COUNT:,} at most, not {most:,}.")
    width = -(-most // MOST_BARS)
    return np.arange(0, most + width, width)


@np.errstate(all="ignore")
def _expected(rows: FittedRows, starts: Vector) -> Vector:
    """Σᵢ wᵢP(yᵢ = k), added up over the counts of each bar."""
    family, data = rows.likelihood.family, rows.likelihood.data
    weights, trials = weights_of(data), np.inf if rows.trials is None else rows.trials
    totals = []
    for k in range(starts[-1]):
        as_if = replace(data, y=np.minimum(np.full(len(data.y), float(k)), trials))
        terms = call(family.row_terms, rows.surface.etas, *row_arguments(family, as_if))
        totals.append(weights @ np.where(k <= trials, np.exp(terms.loglik), 0))
    bars = np.add.reduceat(totals, starts[:-1])
    return np.append(bars, max(weights.sum() - bars.sum(), 0))
