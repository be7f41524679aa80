"""A regression's fitted mean along one variable, with its confidence band, over the data."""

import textwrap
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..base.data import Data
from ..base.errors import InputError, listing
from ..base.estimator import Estimator
from ..base.options import check_number
from ..base.types import Matrix, Vector
from ..inference.effects import Prediction, predict_with_interval
from ..inference.fitted_rows import FittedRows
from ..inference.revisit import result_of
from ..inference.surface import Surface
from .dots import binned_means, dots, weights_of
from .style import COLORS, DASHES, PLAIN, Axes, axes, label_axes, legend, look
from .variables import (
    Variable,
    Variables,
    as_text,
    class_label,
    place_levels,
    response_name,
)

GRID = 200
MOST_CURVES = len(COLORS)


@np.errstate(all="ignore")
def curve(
    model: Estimator,
    *data: ArrayLike,
    x: str | int | None = None,
    by: str | int | None = None,
    at: Mapping[Any, Any] | None = None,
    level: float = 0.95,
    ax: "Axes | None" = None,
    **more: ArrayLike | None,
) -> Axes:
    """The fitted mean along one variable, with its confidence band, over the data.

    The band is that of `predict_interval`: it is for the mean, so most rows may lie
    outside it. Successes are drawn as proportions, and counts with an exposure as rates.

    Parameters
    ----------
    model : Estimator
        A fitted regression.
    *data : array-like
        The data of its fit: X and y, or a formula's frame.
    x : str or int, optional
        A column of X, by name or position, or a variable of the formula, which acts
        through all its terms. It may be left out if there is only one.
    by : str or int, optional
        Another variable, with few values. Each gets a curve.
    at : dict, optional
        Where to hold other variables. By default, at the median or commonest level.
    level : float, default=0.95
        The confidence level.
    ax : matplotlib Axes, optional
        Where to draw. By default, a new figure.
    **more : array-like
        Any `sample_weight`, `trials` or the like that was given to `fit`.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> import matplotlib.pyplot as plt
    >>> import scratchmle as mle
    >>> X, y = [[1], [2], [3], [4], [5], [6]], [0, 0, 1, 0, 1, 1]
    >>> ax = mle.plot.curve(mle.LogisticRegression().fit(X, y), X, y)
    >>> ax.get_ylabel()
    'P(y = 1)'
    >>> plt.close(ax.figure)
    """
    check_number("level", level, below=1)
    result_of(model)  # a fit that stopped short has no band
    rows = FittedRows(model, data, more)
    variables, observed = Variables(rows, not _is_rate(rows)), rows.likelihood.data
    along, split = _chosen(variables, x, by)
    held = variables.held(at, [v.name for v in (along, split) if v is not None])
    places, values = _grid(variables, along)
    heights, y_label = _observed(rows)
    if split is not None and len(heights) > 1:
        raise InputError(
            f"Each class has a curve already. Draw one {split.name!r} at a time, with at=."
        )

    # A series is its label, its rows, their heights, and the band of its fitted mean.
    series, weights = [], _sizes(rows)
    for label, chosen, own in _groups(split, len(observed.y)):
        band = _band(
            rows, variables, held | own | {along.name: values}, len(places), level
        )
        for c, height in enumerate(heights):
            if len(heights) > 1:
                label = class_label(rows, c)
            series.append((label, chosen, height, band[:, :, c]))

    ax, shown = axes(ax), []
    for k, (label, chosen, height, band) in enumerate(series):
        shift = 0.0  # at a factor's level, the series stand side by side
        if along.levels is not None:
            shift = 0.6 * ((k + 0.5) / len(series) - 0.5)
        points = along.places[chosen] + shift, height[chosen], weights[chosen]
        if observed.classes is None:
            marks = _draw_rows(ax, rows, chosen, *points, k)
        else:
            marks = _draw_shares(
                ax, *points, k, along.levels is not None, len(heights) == 1
            )
        if len(series) == 1:
            label = f"fit, with its {100 * level:g}% interval"
            shown += marks
        elif k == 0:
            shown += [m for m in marks if not m.get_label().startswith("observed")]
        shown.append(
            _draw_band(ax, places + shift, band, k, label, along.levels is not None)
        )
    _keep_the_data_in_view(ax, heights, observed)
    place_levels(ax, along.levels)
    label_axes(ax, along.name, y_label)
    legend(ax, shown)
    if held:
        words = ", ".join(f"{name} = {as_text(value)}" for name, value in held.items())
        title = textwrap.fill(f"At {words}", 80, max_lines=2, placeholder=" …")
        ax.set_title(title, loc="left", fontsize="small", **PLAIN)
    return ax


def _chosen(variables: Variables, x: Any, by: Any) -> tuple[Variable, Variable | None]:
    split = None if by is None else variables.of_model(by, "by").as_factor()
    others = [name for name in variables.names if split is None or name != split.name]
    if not others:
        raise InputError("This model has no variable left to draw a curve along.")
    if x is None and len(others) > 1:
        raise InputError(
            f"Say which variable to draw, with x=: one of {listing(others, 12)}."
        )
    along = variables.of_model(others[0] if x is None else x, "x")
    if split is not None and split.name == along.name:
        raise InputError("x and by must be two different variables.")
    if split is not None and len(split.levels or ()) > MOST_CURVES:
        raise InputError(
            f"{split.name!r} has more than {MOST_CURVES} values, so its curves could not "
            "be told apart. Hold it at one value, with at=."
        )
    return along, split


def _groups(split: Variable | None, n_rows: int) -> list[tuple[str, Vector, dict]]:
    """Each curve's label, its rows, and the value that it has of its own."""
    if split is None or split.levels is None:
        return [("", np.ones(n_rows, bool), {})]
    return [
        (f"{split.name} = {as_text(value)}", split.places == k, {split.name: value})
        for k, value in enumerate(split.levels)
    ]


def _grid(variables: Variables, along: Variable) -> tuple[Vector, Any]:
    """Where to evaluate the curve: the places on the axis, and the values there."""
    if along.levels is not None:
        return np.arange(len(along.levels)), along.levels
    # Quantiles keep the curve smooth where the rows are, even if one is far away.
    grid = np.quantile(along.places, np.linspace(0, 1, GRID), method="nearest")
    if not variables.is_stepped(along.name):
        grid = np.append(grid, np.linspace(grid[0], grid[-1], GRID))
    return (grid := np.unique(grid)), grid


def _is_rate(rows: FittedRows) -> bool:
    likelihood = rows.likelihood
    return (
        "exposure" in likelihood.family.per_row and likelihood.data.offset is not None
    )


def _sizes(rows: FittedRows) -> Vector:
    """How much each row's dot tells: a proportion of more trials tells more."""
    data = rows.likelihood.data
    if data.offset is not None and _is_rate(rows):
        return weights_of(data) * np.exp(data.offset - data.offset.max())
    return weights_of(data) * (1 if rows.trials is None else rows.trials)


def _observed(rows: FittedRows) -> tuple[Matrix, str]:
    """The rows on the scale of the fitted mean (for each class, if many); and its name."""
    data, name = rows.likelihood.data, response_name(rows)
    if data.classes is not None:
        is_in_class = np.eye(len(data.classes))[:, data.y]
        if len(list(rows.surface.means())) == 1:
            return is_in_class[1:], f"P({name} = {data.classes[1]})"
        return is_in_class, "probability"
    if rows.trials is not None:
        return (data.y / rows.trials)[None], f"{name}, as a proportion"
    if data.offset is not None and _is_rate(rows):
        return (data.y / np.exp(data.offset))[None], f"{name} per unit of exposure"
    return data.y[None], name


def _band(
    rows: FittedRows, variables: Variables, values: dict, size: int, level: float
) -> Matrix:
    """The estimate and its two ends, for each made-up row and each class."""
    fit, X = rows.surface, variables.design(values, size)
    offset = None if _is_rate(rows) else variables.offset(values, size)
    # There is no prediction in an empty cell, or outside the domain of a function.
    exists = np.asarray(np.isfinite(X.values).all(axis=1))
    X.values[~exists] = 0
    surface = Surface(fit.family, fit.kept, fit.theta, X, offset)
    is_share = rows.likelihood.data.classes is not None
    found: Prediction = predict_with_interval(surface, rows.result, level, is_share)
    band = np.reshape(found[:3], (3, size, -1))
    return np.where(exists[:, None] & np.isfinite(band), band, np.nan)


def _draw_rows(
    ax: Axes,
    rows: FittedRows,
    chosen: Vector,
    x: Vector,
    y: Vector,
    weights: Vector,
    k: int,
) -> list[Any]:
    """A dot for each row. It is hollow if y is only a bound; an interval is a line."""
    data, color = rows.likelihood.data, look(k)["color"]
    is_exact, upper = data.is_exact[chosen], data.upper[chosen]
    is_interval = ~is_exact & (upper < np.inf)
    solid = look(k) | {"label": "observed"}
    hollow = {"marker": solid["marker"], "facecolors": "none", "edgecolors": color}
    hollow |= {"linewidths": 1, "label": "censored"}
    marks = [
        dots(ax, x[some], y[some], weights[some], style, among=len(x))
        for some, style in [(is_exact, solid), (~is_exact & ~is_interval, hollow)]
        if some.any()
    ]
    if is_interval.any():
        ends = x[is_interval], y[is_interval], upper[is_interval]
        label = "ended within"
        marks.append(ax.vlines(*ends, color=color, alpha=0.4, linewidth=1, label=label))
    return marks


def _draw_shares(
    ax: Axes,
    x: Vector,
    y: Vector,
    weights: Vector,
    k: int,
    is_factor: bool,
    is_binary: bool,
) -> list[Any]:
    """0s and 1s say little to the eye, so draw the share of 1s among neighbours."""
    if is_binary and not is_factor:
        ticks = {"color": look(k)["color"], "marker": "|", "linewidths": 0.8}
        dots(ax, x, y, np.ones(len(x)), ticks)
    style = look(k) | {"label": "observed share of nearby rows"}
    return [dots(ax, *binned_means(x, y, weights, is_factor), style)]


def _draw_band(
    ax: Axes, places: Vector, band: Matrix, k: int, label: str, is_factor: bool
) -> Any:
    (estimate, lower, upper), color = band, look(k)["color"]
    if is_factor:
        places = places + 0.08  # beside the dots, and not on top of them
        ax.vlines(places, lower, upper, color=color, linewidth=2)
        style = {"linestyle": "none", "marker": "_", "markersize": 12, "mew": 2}
    else:
        ax.fill_between(places, lower, upper, color=color, alpha=0.18, linewidth=0)
        style = {"linestyle": DASHES[k % len(DASHES)], "linewidth": 2}
    return ax.plot(places, estimate, color=color, label=label, **style)[0]  # type: ignore[arg-type]


def _keep_the_data_in_view(ax: Axes, heights: Matrix, data: Data) -> None:
    """Far from most rows, a band can be so wide that they would shrink to a line."""
    low, high, drawn = heights.min(), heights.max(), ax.dataLim
    if data.has_intervals:
        high = data.upper.max(where=data.upper < np.inf, initial=high)
    spread = high - low
    if spread and drawn.height > 3 * spread:
        bottom, top = max(drawn.y0, low - spread), min(drawn.y1, high + spread)
        ax.set_ylim(bottom - spread / 10, top + spread / 10)
