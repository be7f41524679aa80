"""How optimisers climb: their paths over the contours, and how fast they close in."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..base.errors import InputError, listing
from ..base.estimator import Estimator
from ..base.types import Matrix
from ..optimize.trace import Trace
from .landscape import Landscape, any_result
from .style import (
    DASHES,
    INK,
    Axes,
    File,
    Names,
    Several,
    axes,
    count_along_x,
    label_axes,
    labelled,
    legend,
    look,
    save_gif,
)

MOST_FRAMES = 40


def paths(
    fits: Several[Estimator | Trace],
    *data: Any,
    params: Names | None = None,
    limits: ArrayLike | None = None,
    ax: "Axes | None" = None,
    **more: Any,
) -> Axes:
    """Each optimiser's steps, over the contours of the log-likelihood.

    Gradient ascent tends to zigzag along a ridge that Newton-Raphson follows. A path
    that runs away leaves the picture.

    Parameters
    ----------
    fits : model, list or dict
        One fitted model, several, or {label: model}, all of the same data. The `.trace`
        of a failed fit's error may stand beside them.
    *data : array
        The data of the fit, as `model.likelihood` takes it.
    params : list of two str, optional
        The axes: by default, the first two parameters that are finite.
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
    >>> X, y = [[1], [2], [3], [4], [5], [6]], [0, 0, 1, 0, 1, 1]
    >>> fits = [mle.LogisticRegression(solver=s).fit(X, y) for s in ("newton", "bfgs")]
    >>> ax = mle.plot.paths(fits, X, y)
    >>> plt.close(ax.figure)
    """
    return _draw_paths(fits, data, more, params, limits, ax)[0]


def animate_paths(
    fits: Several[Estimator | Trace],
    *data: Any,
    file: File,
    params: Names | None = None,
    limits: ArrayLike | None = None,
    fps: float = 3,
    **more: Any,
) -> Path:
    """Save `paths` as a GIF, step by step.

    A long climb skips more and more steps.

    Parameters
    ----------
    fits : model, list or dict
        One fitted model, several, or {label: model}, all of the same data. The `.trace`
        of a failed fit's error may stand beside them.
    *data : array
        The data of the fit, as `model.likelihood` takes it.
    file : str or path
        The .gif to write.
    params : list of two str, optional
        The axes: by default, the first two parameters that are finite.
    limits : array, optional
        A (low, high) for each plotted parameter.
    fps : float, default=3
        Frames per second.
    **more : array
        The rest of that data, by name, such as `sample_weight`.

    Returns
    -------
    pathlib.Path
        The file.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> import scratchmle as mle
    >>> X, y = [[1], [2], [3], [4], [5], [6]], [0, 0, 1, 0, 1, 1]
    >>> model = mle.LogisticRegression().fit(X, y)
    >>> with TemporaryDirectory() as folder:
    ...     mle.plot.animate_paths(model, X, y, file=f"{folder}/climb.gif").name
    'climb.gif'
    """

    def film(ax: Axes) -> Iterator[None]:
        lines = _draw_paths(fits, data, more, params, limits, ax)[1]
        routes = [line.get_xydata() for line in lines]
        longest = max(map(len, routes))
        lengths = np.arange(1, longest + 1)
        if longest > MOST_FRAMES:
            lengths = np.unique(np.geomspace(1, longest, MOST_FRAMES).round())
        for length in map(int, lengths):
            for line, route in zip(lines, routes, strict=True):
                line.set_data(*route[:length].T)
            ax.set_title(f"step {length - 1}")
            yield

    return save_gif(file, fps, film)


def convergence(fits: Several[Estimator | Trace], *, ax: "Axes | None" = None) -> Axes:
    """The distance to the top at each step, on a log scale.

    Linear convergence is a straight line, and quadratic convergence a cliff.

    Parameters
    ----------
    fits : model, list or dict
        One fitted model, several, or {label: model}. A Trace may stand for a model.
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
    >>> fits = [mle.LogisticRegression(solver=s).fit(X, y) for s in ("newton", "bfgs")]
    >>> ax = mle.plot.convergence(fits)
    >>> plt.close(ax.figure)
    """
    traces = {label: _trace(fit) for label, fit in labelled(fits, _method).items()}
    for label, trace in traces.items():
        if len(trace) < 2:
            raise InputError(
                f"{label!r} took no steps. Fit with solver='gradient' or 'newton'."
            )
    ax, lines = axes(ax), []
    for k, (label, trace) in enumerate(traces.items()):
        steps = np.flatnonzero(~np.isnan(trace.distance))
        look = _step_look(k, len(steps))
        lines += ax.plot(steps, trace.distance[steps], label=label, **look)
    ax.set_yscale("log", nonpositive="mask")
    count_along_x(ax)
    label_axes(ax, "step", "distance to the top, in standard errors")
    legend(ax, lines)
    return ax


def _draw_paths(
    fits: Any, data: tuple, more: dict, params: Any, limits: Any, ax: "Axes | None"
) -> tuple[Axes, list[Any]]:
    fits = labelled(fits, _method)
    traces = {label: _trace(fit) for label, fit in fits.items()}
    lands = [
        Landscape(fit, data, more, params)
        for fit in fits.values()
        if hasattr(fit, "likelihood")
    ]
    if not lands:
        raise InputError("The contours need a fitted model. Pass one with the traces.")
    land = max(lands, key=lambda land: land.result.converged)
    if len(land.names) < 2:
        raise InputError("Paths need two params. For one, use plot.convergence.")
    for label, trace in traces.items():
        if trace.names != land.result.names:
            raise InputError(
                f"{label!r} has the parameters {listing(trace.names)}, not "
                f"{listing(land.result.names)}. Draw each model on its own Axes."
            )

    grid = land.grid(_view(land, traces) if limits is None else limits)
    ax = axes(ax)
    land.draw_contours(ax, *grid)
    lines, marks = [], []
    for k, (label, trace) in enumerate(traces.items()):
        route = trace.params[:, land.places].T
        steps = "1 step" if len(trace) == 2 else f"{len(trace) - 1:,} steps"
        lines += ax.plot(
            *route, label=f"{label} ({steps})", **_step_look(k, len(trace))
        )
    starts = np.array([line.get_xydata()[0] for line in lines])  # type: ignore[index]
    marks += ax.plot(*starts.T, "o", color=INK, mfc="white", ms=7, label="start")
    if land.result.converged:
        marks += ax.plot(*land.estimate, "*", color=INK, ms=11, label="estimate")
    legend(ax, lines + marks)
    return ax, lines


def _view(land: Landscape, traces: dict[str, Trace]) -> Matrix:
    """Limits that take in the peak, and every step that has not run far downhill."""
    top = land.height(land.estimate)
    points = [land.view().T]
    for trace in traces.values():
        near = trace.loglik >= top - 8 * max(top - trace.loglik[0], 0)
        # A step with no height, as between epochs, goes with the next that has one.
        known = np.flatnonzero(~np.isnan(trace.loglik))
        near = np.append(near[known], False)[np.searchsorted(known, range(len(trace)))]
        near[0] = True
        points.append(trace.params[near][:, land.places])
    low, high = np.vstack(points).min(axis=0), np.vstack(points).max(axis=0)
    margin = 0.12 * (high - low)
    return np.clip(np.c_[low - margin, high + margin], *land.bounds.T[..., None])


def _trace(fit: Any) -> Trace:
    return fit if isinstance(fit, Trace) else any_result(fit).trace


def _method(fit: Any) -> str:
    return _trace(fit).stages[-1]


def _step_look(k: int, n_points: int) -> dict[str, Any]:
    size = 4.5 if n_points <= 40 else 2.5
    dashes = DASHES[k % len(DASHES)]  # so that one path cannot hide another
    layer = 2 if n_points <= 200 else 1.9  # nor a long scribble hide the short ones
    style = {"linewidth": 1.3, "linestyle": dashes, "markersize": size, "zorder": layer}
    return look(k) | style
