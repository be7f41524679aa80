"""Coefficients: with their intervals, and as ridge shrinks them."""

import re

import numpy as np
from numpy.typing import ArrayLike

from ..base.errors import InputError
from ..base.estimator import Estimator
from ..base.options import check_number
from ..inference.result import Result
from ..inference.revisit import any_result, likelihood_of_fit
from ..models.least_squares import less_offset
from ..models.new_rows import read_rows
from ..models.ridge import RidgeRegression
from ..models.ridge_path import RidgePath
from .landscape import pick
from .style import (
    COLORS,
    DASHES,
    GREY,
    PLAIN,
    Axes,
    Names,
    Several,
    axes,
    label_axes,
    labelled,
    legend,
    look,
)

MOST_ROWS = 100  # of coefficients; past this, their names cannot be read
MOST_NAMED = 14  # lines in the ridge path's legend


def coefficients(
    fits: Several[Estimator | Result],
    *,
    params: Names | None = None,
    level: float = 0.95,
    ax: "Axes | None" = None,
) -> Axes:
    """Estimates with their intervals.

    An interval that crosses the line at 0 leaves the sign of its effect in doubt.

    Parameters
    ----------
    fits : model, list or dict
        One fitted model, several, or {label: model}.
    params : str or list of str, optional
        The rows. By default, a regression's slopes, or all of any other model.
    level : float, default=0.95
        The confidence level.
    ax : matplotlib Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> import matplotlib.pyplot as plt
    >>> import scratchmle as mle
    >>> X, y = [[1], [2], [3], [4], [5], [6]], [0, 0, 1, 0, 1, 1]
    >>> ax = mle.plot.coefficients(mle.LogisticRegression().fit(X, y))
    >>> ax.get_xlabel()
    'estimate and 95% interval'
    >>> plt.close(ax.figure)
    """
    check_number("level", level, below=1)
    named = labelled(fits, lambda fit: any_result(fit).title)
    results = {label: any_result(fit) for label, fit in named.items()}
    if params is None:
        names = list(dict.fromkeys(n for r in results.values() for n in _slopes(r)))
    else:
        names = pick([name for r in results.values() for name in r.names], params)
    if len(names) > MOST_ROWS:
        raise InputError(
            f"{len(names):,} coefficients are too many to read. Choose {MOST_ROWS} or "
            "fewer with params=[...]."
        )

    is_new, ax, dots = ax is None, axes(ax), []
    if is_new:
        rows_high = len(names) * (0.2 + 0.08 * len(results))
        ax.figure.set_figheight(1.4 + rows_high)  # type: ignore[union-attr]
    ax.axvline(0, color=GREY, linewidth=1)
    for k, (label, result) in enumerate(results.items()):
        rows = np.flatnonzero([name in result.names for name in names])
        places = [result.names.index(names[row]) for row in rows]
        y = rows + 0.6 * ((k + 0.5) / len(results) - 0.5)
        ax.hlines(y, *result.conf_int(level)[places].T, color=look(k)["color"])
        dots += ax.plot(result.params[places], y, ls="none", label=label, **look(k))
    ax.set_yticks(range(len(names)), names, **PLAIN)
    ax.set_ylim(len(names) - 0.5, -0.5)
    label_axes(ax, f"estimate and {100 * level:g}% interval", "")
    if len(dots) > 1:
        legend(ax, dots, loc="lower left", bbox_to_anchor=(0, 1), ncols=3)
    return ax


def _slopes(result: Result) -> list[str]:
    if not result.n_slopes:
        return result.names
    return [
        name
        for name in result.names
        if name not in result.bounds
        and not re.search(r"(^|:|^inflate_)intercept$", name)
    ]


def ridge_path(
    model: RidgeRegression,
    X: ArrayLike,
    y: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    *,
    offset: ArrayLike | None = None,
    ax: "Axes | None" = None,
) -> Axes:
    """Each slope as α grows, with a line at the model's own α.

    At the left are the slopes of least squares. At the right, the prior has won.

    Parameters
    ----------
    model : RidgeRegression
        A fitted model.
    X, y, sample_weight : array
        The data of its fit.
    offset : array-like, optional
        As given to `fit`.
    ax : matplotlib Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> import matplotlib.pyplot as plt
    >>> import scratchmle as mle
    >>> X, y = [[1, 2], [2, 1], [3, 5], [4, 3], [5, 6]], [2, 3, 7, 6, 9]
    >>> ax = mle.plot.ridge_path(mle.RidgeRegression(alpha=1).fit(X, y), X, y)
    >>> plt.close(ax.figure)
    """
    if not isinstance(model, RidgeRegression):
        raise InputError(
            f"ridge_path needs a fitted RidgeRegression, not a {type(model).__name__}."
        )
    more = {"sample_weight": sample_weight, "offset": offset}
    alpha, data = (
        model.alpha_,
        read_rows(model, X, y, sample_weight, {"offset": offset}),
    )
    data.X.check_finite()
    path = RidgePath(
        data.X.values, less_offset(data), data.weights, model.as_fitted().fit_intercept
    )
    if not len(path.d):
        raise InputError("No column of X varies, so there are no slopes to draw.")
    if np.isfinite(model.result_.loglik):
        likelihood_of_fit(
            model, (X,) if y is None else (X, y), more, needs_groups=False
        )

    # A component is halved at α = d², so all the shrinking happens around those.
    halves = [path.d[-1] ** 2, path.d[0] ** 2, alpha or path.d[0] ** 2]
    alphas = np.geomspace(min(halves) / 100, max(halves) * 100, 200)
    slopes = np.array([path.slopes(each) for each in alphas])
    order = np.argsort(-np.abs(slopes).max(axis=0), kind="stable")
    named = sorted(order[:MOST_NAMED], key=lambda j: -slopes[0, j])  # top to bottom

    ax, lines = axes(ax), []
    ax.axhline(0, color=GREY, linewidth=1)
    if len(rest := order[MOST_NAMED:]):
        ax.plot(alphas, slopes[:, rest], color="#CCCCCC", linewidth=0.6)
    for k, j in enumerate(named):
        style = {"color": look(k)["color"], "linestyle": DASHES[k // len(COLORS)]}
        lines += ax.plot(alphas, slopes[:, j], label=data.X.names[j], **style)
    if alpha > 0:
        lines.append(ax.axvline(alpha, color=GREY, ls=":", label=f"α = {alpha:.3g}"))
    ax.set(xscale="log", xlim=alphas[[0, -1]])
    label_axes(ax, "α", "slope")
    legend(ax, lines, loc="center left", bbox_to_anchor=(1, 0.5))
    return ax
