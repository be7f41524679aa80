"""A distribution against its data: the density over a histogram, and a Q-Q plot."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..base.errors import InputError
from ..base.options import check_count
from ..base.types import Vector
from ..distributions.base import Distribution
from ..distributions.gaussian_mixture import GaussianMixture
from ..distributions.sample import Sample, read_sample
from ..inference.revisit import likelihood_of_fit
from .kaplan_meier import (
    described,
    drawable,
    empirical,
    first_entry,
    log_survival_at,
    quantiles_from,
)
from .style import (
    DASHES,
    GREY,
    Axes,
    Several,
    axes,
    label_axes,
    labelled,
    legend,
    look,
)

MOST_BARS = 80
MOST_DOTS = 3000  # in a Q-Q plot, beyond which the crowded middle is thinned


def density(
    fits: Several[Distribution | GaussianMixture],
    x: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    event: ArrayLike | None = None,
    upper: ArrayLike | None = None,
    entry: ArrayLike | None = None,
    bins: int | None = None,
    log: bool = False,
    ax: "Axes | None" = None,
) -> Axes:
    """The density or mass function of each distribution, over a histogram of x.

    With censoring the bars are Kaplan and Meier's, and lack the share that outlasts
    the data. If every row entered late, both bars and curves are for those who last until
    the first entry.

    Parameters
    ----------
    fits : distribution, list or dict
        One, several, or {label: distribution}. A fitted one needs the data of its fit;
        for other data, give its parameters: `Weibull(**fit.params_)`.
    x : array of shape (n,)
        The sample.
    sample_weight : array of shape (n,), optional
        How many times each row counts.
    event : array of shape (n,), optional
        For lifetimes: 1 where it ended, and 0 where it was right-censored.
    upper, entry : array of shape (n,), optional
        As for `fit`. Each row must be exact or right-censored.
    bins : int, optional
        The number of bars. By default it is chosen from the data.
    log : bool, default=False
        Whether to put the heights on a log scale, which shows the tails.
    ax : matplotlib Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> import matplotlib.pyplot as plt
    >>> import scratchmle as mle
    >>> simulated = mle.distributions.Gamma(shape=3, scale=2).sample(200, seed=0)
    >>> families = [mle.distributions.Gamma(), mle.distributions.Normal()]
    >>> ax = mle.plot.density([family.fit(simulated) for family in families], simulated)
    >>> plt.close(ax.figure)
    """
    named, sample = _read(fits, x, sample_weight, event=event, upper=upper, entry=entry)
    start = first_entry(sample)
    kinds = {fit.support.is_discrete for fit in named.values()}
    if len(kinds) > 1:
        raise InputError(
            "Probabilities and densities have different units. Draw the discrete "
            "distributions on an Axes of their own."
        )
    is_discrete = kinds.pop()
    values, shares = empirical(sample)
    edges = _edges(sample, bins, is_discrete)
    widths = np.diff(edges)
    bars = np.histogram(values, edges, weights=shares)[0] / widths
    if is_discrete:
        grid = np.unique(np.linspace(*sample.ends, 1001).round())
    else:
        margin = 0.03 * np.ptp(edges)
        grid = np.linspace(edges[0] - margin, edges[-1] + margin, 1001)
    curves = [
        np.ma.masked_where(
            ~fit.support.holds(grid) | (grid < start),
            np.exp(fit.logpdf(np.maximum(grid, start)) - log_survival_at(fit, start)),
        )
        for fit in named.values()
    ]

    ax = axes(ax)
    style: dict[str, Any] = {"color": "#C5D0DA", "edgecolor": "white", "linewidth": 0.5}
    label = f"data{described(sample, start)}"
    shown: list[Any] = [
        ax.bar(edges[:-1], bars, widths, align="edge", label=label, log=log, **style)
    ]
    for k, (label, curve) in enumerate(zip(named, curves, strict=True)):
        style = look(k) | {"linestyle": DASHES[k % len(DASHES)], "label": label}
        if is_discrete and len(grid) <= MOST_BARS:
            shown += ax.plot(grid, curve, markersize=5, linewidth=0.6, **style)
        else:
            style["marker"] = ""
            shown += ax.plot(grid, curve, linewidth=2, **style)
    # A density may be infinite at an end, or vanish in a tail. The bars set the view.
    top = np.clip(max(curve.max() for curve in curves), bars.max(), 2 * bars.max())
    ax.set_ylim((bars[bars > 0].min() / 10, 2 * top) if log else (0, 1.05 * top))
    ax.locator_params(axis="x", integer=is_discrete)
    label_axes(ax, _name(x), "probability" if is_discrete else "density")
    legend(ax, shown)
    return ax


def qq(
    fits: Several[Distribution | GaussianMixture],
    x: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    event: ArrayLike | None = None,
    upper: ArrayLike | None = None,
    entry: ArrayLike | None = None,
    ax: "Axes | None" = None,
) -> Axes:
    """Each value of x against where the distribution would put it: a good fit is the line.

    A value stands at the middle of its step in the data's own cdf, which is (i − ½)/n
    for the i-th of n distinct values. Equal values share a dot. A censored row has none,
    but moves the dots of the rows that outlast it. If every row entered late, the
    quantiles are among those who last until the first entry.

    Parameters
    ----------
    fits : distribution, list or dict
        One, several, or {label: distribution}. A fitted one needs the data of its fit;
        for other data, give its parameters: `Weibull(**fit.params_)`.
    x : array of shape (n,)
        The sample.
    sample_weight : array of shape (n,), optional
        How many times each row counts.
    event : array of shape (n,), optional
        For lifetimes: 1 where it ended, and 0 where it was right-censored.
    upper, entry : array of shape (n,), optional
        As for `fit`. Each row must be exact or right-censored.
    ax : matplotlib Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> import matplotlib.pyplot as plt
    >>> import scratchmle as mle
    >>> simulated = mle.distributions.Gamma(shape=3, scale=2).sample(200, seed=0)
    >>> families = [mle.distributions.Gamma(), mle.distributions.Normal()]
    >>> ax = mle.plot.qq([family.fit(simulated) for family in families], simulated)
    >>> plt.close(ax.figure)
    """
    named, sample = _read(fits, x, sample_weight, event=event, upper=upper, entry=entry)
    start = first_entry(sample)
    values, shares = empirical(sample)
    middles = np.minimum(shares.cumsum() - shares / 2, np.nextafter(1, 0))
    if len(values) > MOST_DOTS:
        tail = np.arange(MOST_DOTS // 3)
        evenly = np.linspace(0, len(values) - 1, len(tail)).astype(int)
        kept = np.unique(np.r_[tail, evenly, len(values) - 1 - tail])
        values, middles = values[kept], middles[kept]
    quantiles = [quantiles_from(fit, middles, start) for fit in named.values()]

    ax, shown = axes(ax), []
    for k, (label, expected) in enumerate(zip(named, quantiles, strict=True)):
        shown += ax.plot(expected, values, ls="none", ms=4, label=label, **look(k))
    ends = [np.min(quantiles), np.max(quantiles)]
    shown += ax.plot(ends, ends, color=GREY, lw=1, zorder=1, label="a perfect fit")
    how = described(sample, start)
    label_axes(ax, "the distribution's quantile", f"quantile of {_name(x)}{how}")
    legend(ax, shown, loc="upper left")
    return ax


def _read(fits: Any, x: Any, sample_weight: Any, **seen: Any) -> tuple[dict, Sample]:
    fits = labelled(fits, lambda fit: type(fit).__name__)
    for fit in fits.values():
        if not isinstance(fit, Distribution | GaussianMixture):
            raise InputError(
                "This plot needs a distribution of one variable, such as "
                f"distributions.Normal().fit(x), not a {type(fit).__name__}."
            )
        sample = read_sample(x, fit, sample_weight, None, **seen)
        if hasattr(fit, "result_"):
            more = {"sample_weight": sample_weight, **seen}
            likelihood_of_fit(fit, (x,), more, needs_groups=False)
    return fits, drawable(sample)


def _edges(sample: Sample, bins: int | None, is_discrete: bool) -> Vector:
    """Bars of equal width. For counts, each holds the same number of whole values."""
    low, high = sample.ends
    if bins is not None:
        check_count("bins", bins)
    elif is_discrete:
        bins = MOST_BARS
    else:  # Freedman and Diaconis's width: 2·IQR/∛n
        width = 2 * np.ptp(sample.quantile(sample.x, [0.25, 0.75])) / np.cbrt(sample.n)
        bins = int(np.clip((high - low) / (width or np.inf), 10, MOST_BARS))
    if is_discrete:
        step = np.ceil((high - low + 1) / bins)
        return np.arange(low, high + step + 0.5, step) - 0.5
    return np.histogram_bin_edges([low, high], bins)


def _name(x: Any) -> str:
    return str(getattr(x, "name", None) or "x")
