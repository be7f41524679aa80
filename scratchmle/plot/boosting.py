"""AdaBoost, round by round: its errors, its weights, and the boundary that it builds."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..base.errors import InputError
from ..base.options import check_count
from ..base.supervised import weighted_rows
from ..models.adaboost import AdaBoostClassifier
from .classifiers import draw_regions, draw_rows, grid_around, read_plane, variables_of
from .style import (
    COLORS,
    GREY,
    INK,
    PLAIN,
    Axes,
    File,
    axes,
    count_along_x,
    label_axes,
    legend,
    save_gif,
)


def boosting_errors(
    model: AdaBoostClassifier,
    X: ArrayLike,
    y: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    *,
    test: tuple[ArrayLike, ...] | None = None,
    ax: "Axes | None" = None,
) -> Axes:
    """By round: the new stump's weighted error, and the error of the vote so far.

    The stumps stay poor, since each meets the hardest rows, and yet their vote improves.

    Parameters
    ----------
    model : AdaBoostClassifier
        A fitted model.
    X, y, sample_weight : array
        The data of its fit.
    test : tuple, optional
        (X, y) or (X, y, sample_weight): rows that the fit did not see.
    ax : matplotlib Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> import matplotlib.pyplot as plt
    >>> import scratchmle as mle
    >>> X, y = [[0, 1], [1, 3], [2, 0], [3, 2], [4, 1]], [0, 0, 1, 1, 0]
    >>> model = mle.AdaBoostClassifier(n_estimators=3).fit(X, y)
    >>> ax = mle.plot.boosting_errors(model, X, y)
    >>> ax.get_ylabel()
    'share misclassified'
    >>> plt.close(ax.figure)
    """
    rounds = _rounds(model)
    sets: dict[str, tuple] = {"training": (X, y, sample_weight)}
    if test is not None:
        if not (isinstance(test, tuple | list) and 1 <= len(test) <= 3):
            raise InputError("test must be (X, y) or (X, y, sample_weight).")
        sets["test"] = tuple(test)
    scores = {name: list(model.staged_score(*rows)) for name, rows in sets.items()}

    ax = axes(ax)
    label = "each stump, on its weighted rows"
    lines = ax.plot(rounds, model.estimator_errors_, ".", color=GREY, label=label)
    for k, (name, score) in enumerate(scores.items()):
        style: dict[str, Any] = {"color": COLORS[k], "marker": ".", "markevery": [-1]}
        label = f"the vote, on {name} rows"
        lines += ax.plot(rounds, 1 - np.array(score), label=label, **style)
    ax.set_ylim(bottom=-0.01)
    count_along_x(ax)
    label_axes(ax, "round", "share misclassified")
    legend(ax, lines)
    return ax


def boosting_weights(
    model: AdaBoostClassifier,
    X: ArrayLike,
    y: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    *,
    ax: "Axes | None" = None,
) -> Axes:
    """By round: how the weight is spread over the training rows, on a log scale.

    It gathers on the few rows that are hard, or wrongly labelled.

    Parameters
    ----------
    model : AdaBoostClassifier
        A fitted model.
    X, y, sample_weight : array
        The data of its fit.
    ax : matplotlib Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> import matplotlib.pyplot as plt
    >>> import scratchmle as mle
    >>> X, y = [[0, 1], [1, 3], [2, 0], [3, 2], [4, 1]], [0, 0, 1, 1, 0]
    >>> model = mle.AdaBoostClassifier(n_estimators=3).fit(X, y)
    >>> ax = mle.plot.boosting_weights(model, X, y)
    >>> ax.get_ylabel()
    'share of the weight'
    >>> plt.close(ax.figure)
    """
    rounds = _rounds(model)
    least, low, median, high, most = np.transpose(
        [
            np.quantile(weights[weights > 0], [0, 0.25, 0.5, 0.75, 1])
            for weights in model.staged_weights(X, y, sample_weight)
        ]
    )
    ax = axes(ax)
    band: dict[str, Any] = {"color": COLORS[0], "linewidth": 0}
    shown = [
        *ax.plot(rounds, most, color=COLORS[1], label="heaviest row"),
        *ax.plot(rounds, median, color=COLORS[0], label="median row"),
        ax.fill_between(rounds, low, high, alpha=0.3, label="middle half", **band),
        ax.fill_between(rounds, least, most, alpha=0.1, label="all rows", **band),
    ]
    ax.set_yscale("log")
    count_along_x(ax)
    label_axes(ax, "round", "share of the weight")
    legend(ax, shown, loc="lower left")
    return ax


def boosting_round(
    model: AdaBoostClassifier,
    X: ArrayLike,
    y: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    *,
    round: int,
    ax: "Axes | None" = None,
) -> Axes:
    """One round of boosting, in the plane of a model's two columns.

    Each row's area is the weight that the round gave it, the dashed line is the stump
    that it chose, and the regions are those of the vote with that stump added.

    Parameters
    ----------
    model : AdaBoostClassifier
        A model fitted to two columns.
    X, y, sample_weight : array
        The data of its fit.
    round : int
        Which round, counting from 1.
    ax : matplotlib Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> import matplotlib.pyplot as plt
    >>> import scratchmle as mle
    >>> X, y = [[0, 1], [1, 3], [2, 0], [3, 2], [4, 1]], [0, 0, 1, 1, 0]
    >>> model = mle.AdaBoostClassifier(n_estimators=3).fit(X, y)
    >>> ax = mle.plot.boosting_round(model, X, y, round=1)
    >>> ax.get_title()
    'round 1: error 0.20, vote 1.39'
    >>> plt.close(ax.figure)
    """
    check_count("round", round)
    if round > (last := len(_rounds(model))):
        raise InputError(f"round must be at most {last}, the last that ran.")
    stage = next(islice(_stages(model, X, y, sample_weight), round - 1, None))
    return _draw_round(axes(ax), *stage)


def animate_boosting(
    model: AdaBoostClassifier,
    X: ArrayLike,
    y: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    *,
    file: File,
    fps: float = 2,
) -> Path:
    """Save `boosting_round` as a GIF, with a frame for each round.

    Watch the rows that one stump gets wrong grow, and draw the next stump to them.

    Parameters
    ----------
    model : AdaBoostClassifier
        A model fitted to two columns.
    X, y, sample_weight : array
        The data of its fit.
    file : str or path
        The .gif to write.
    fps : float, default=2
        Frames per second.

    Returns
    -------
    pathlib.Path
        The file.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> import scratchmle as mle
    >>> X, y = [[0, 1], [1, 3], [2, 0], [3, 2], [4, 1]], [0, 0, 1, 1, 0]
    >>> model = mle.AdaBoostClassifier(n_estimators=3).fit(X, y)
    >>> with TemporaryDirectory() as folder:
    ...     mle.plot.animate_boosting(model, X, y, file=f"{folder}/rounds.gif").name
    'rounds.gif'
    """

    def film(ax: Axes) -> Iterator[Axes]:
        for stage in _stages(model, X, y, sample_weight):
            ax.clear()
            yield _draw_round(ax, *stage)

    return save_gif(file, fps, film)


def _rounds(model: Any) -> range:
    if not hasattr(model, "staged_weights"):
        raise InputError(
            "This plot needs a fitted scratchmle.AdaBoostClassifier, not a "
            f"{type(model).__module__}.{type(model).__name__}."
        )
    return range(1, len(model.stumps_) + 1)


def _stages(model: Any, X: Any, y: Any, sample_weight: Any) -> Iterator[tuple]:
    rounds, sample_weight = _rounds(model), weighted_rows(model, X, y, sample_weight)[2]
    X, y = variables_of(model, X, y)
    data = read_plane(model, X, y, sample_weight)
    counted = slice(None) if sample_weight is None else np.ravel(sample_weight) > 0
    for number, stump, weights, proba in zip(
        rounds,
        model.stumps_,
        model.staged_weights(X, y, sample_weight),
        model.staged_predict_proba(grid_around(data, X)),
        strict=True,
    ):
        yield data, number, stump, weights[counted], proba


def _draw_round(
    ax: Axes, data: Any, number: int, stump: Any, weights: Any, proba: Any
) -> Axes:
    draw_regions(ax, data, proba)
    # The smallest rows keep a speck, so that none vanishes.
    shown = draw_rows(ax, data, 3 + 12 * weights * min(len(weights), 1000))
    if np.isfinite(stump.threshold):
        cut = ax.axhline if stump.feature else ax.axvline
        shown.append(cut(stump.threshold, color=INK, linestyle="--", label="new stump"))
    title = f"round {number}: error {stump.error:.2f}, vote {stump.vote:.2f}"
    ax.set_title(title, fontsize="medium", **PLAIN)
    legend(ax, shown, loc="upper right")
    return ax
