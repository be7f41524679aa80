"""A likelihood's curve or surface, with the estimate and its intervals."""

import math
from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike

from ..base.estimator import Estimator
from ..base.options import check_number
from ..base.types import Vector
from ..inference.chi_square import critical_drop
from .landscape import Landscape
from .style import COLORS, GREY, INK, Axes, Names, axes, legend


def likelihood(
    model: Estimator,
    *data: Any,
    params: Names | None = None,
    level: float = 0.95,
    limits: ArrayLike | None = None,
    ax: "Axes | None" = None,
    **more: Any,
) -> Axes:
    """The log-likelihood around a fit: a curve for one parameter, contours for two.

    The bars are `result_.conf_int(level)`. The dashed line encloses the values that a
    likelihood-ratio test does not reject; it is drawn only for a regular maximum.
    At any other, the bar meets the curve at the interval's end. The height includes any
    log-prior, and contours show it relative to the top.

    Parameters
    ----------
    model : estimator
        A fitted model.
    *data : array
        The data of the fit, as `model.likelihood` takes it.
    params : str or list of str, optional
        One parameter or two: by default, the first two that are finite. The others are
        maximised over at each point.
    level : float, default=0.95
        The confidence level.
    limits : array, optional
        A (low, high) for each plotted parameter.
    ax : matplotlib Axes, optional
        Where to draw. By default, a new figure.
    **more : array
        The rest of that data, by name, such as `sample_weight`.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> import matplotlib.pyplot as plt
    >>> import scratchmle as mle
    >>> tosses = [1, 1, 0, 1, 0, 1, 1, 1]
    >>> coin = mle.distributions.Bernoulli().fit(tosses)
    >>> ax = mle.plot.likelihood(coin, tosses)
    >>> ax.get_xlabel(), ax.get_ylabel()
    ('p', 'log-likelihood')
    >>> plt.close(ax.figure)
    """
    check_number("level", level, below=1)
    land = Landscape(model, data, more, params)
    lines, heights = land.grid(land.view(level) if limits is None else limits)
    result, top = land.result, land.height(land.estimate)
    intervals = result.conf_int(level)[land.places]
    has_intervals = np.isfinite(intervals).all()
    is_regular = not set(land.names) & {*result.irregular, *result.boundary}
    has_cut = has_intervals and is_regular and result.prior is None
    # Wilks: 2(ℓ̂ − ℓ) is χ², with a degree of freedom for each plotted parameter.
    cut = top - scipy.special.chdtri(len(land.names), 1 - level) / 2
    if has_cut and result.covariance.bread is not None:  # unless a sandwich scales it
        cut = top - critical_drop(result.covariance.of(land.places), level)
    percent = f"{100 * level:g}%"
    dashed: dict[str, Any] = {"color": COLORS[0], "linestyle": "--", "linewidth": 1.2}

    ax = axes(ax)
    if len(land.names) == 1:
        land.draw_curve(ax, lines, heights)
        if has_intervals and not is_regular:  # Wilks's drop does not apply
            cut = _lower_end(land, intervals[0], top)
        peak, bars = (land.estimate[0], top), (intervals[0], [cut, cut])
        if has_cut:
            ax.axhline(cut, **dashed)
    else:
        land.draw_contours(ax, lines, heights)
        peak = a, b = tuple(land.estimate)
        bars = (
            [*intervals[0], math.nan, a, a],
            [b, b, math.nan, *intervals[1]],
        )
        if has_cut:
            ax.contour(*lines, heights, [cut], colors=COLORS[0], linestyles="--")

    kind = "estimate" if result.prior is None else "MAP estimate"
    label = kind if result.converged else "last step"
    shown = ax.plot(*peak, "o", color=INK, zorder=4, label=label)
    if has_intervals:
        label = f"{percent} interval" if len(intervals) == 1 else f"{percent} intervals"
        shown += ax.plot(*bars, color=COLORS[1], linewidth=2.5, zorder=3, label=label)
    if has_cut:
        what = "likelihood-ratio limit" if len(intervals) == 1 else "joint region"
        shown += ax.plot([], [], label=f"{percent} {what}", **dashed)
    shown += _draw_cliffs(ax, land)[:1]
    legend(ax, shown)
    return ax


def _lower_end(land: Landscape, interval: Vector, top: float) -> float:
    """The height of the curve at the lower of an interval's two ends."""
    heights = [land.height([end]) for end in interval]
    return min(filter(math.isfinite, heights), default=top)


def _draw_cliffs(ax: Axes, land: Landscape) -> list[Any]:
    """Past an estimated end of the support, ℓ is −∞. Hatch a strip of that side."""
    strips = []
    sides: list[Any] = [
        (ax.axvspan, ax.get_xlim, ax.set_xlim),
        (ax.axhspan, ax.get_ylim, ax.set_ylim),
    ]
    for name, estimate, bounds, (span, get_view, set_view) in zip(
        land.names, land.estimate, land.bounds, sides, strict=False
    ):
        low, high = get_view()
        if name in land.result.irregular and low <= estimate <= high:
            strip = (high - low) / 8
            if estimate == bounds[0]:
                far = low = min(low, estimate - strip)
            else:
                far = high = max(high, estimate + strip)
            style: dict[str, Any] = {"fc": "white", "ec": GREY, "lw": 0, "hatch": "///"}
            strips.append(span(estimate, far, label="impossible", **style))
            set_view(low, high)
    return strips
