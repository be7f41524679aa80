"""What a classifier answered: against the truth, and across an image."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..base.errors import InputError
from ..base.labels import encode
from ..base.types import Matrix
from ..raster.accuracy import Accuracy
from ..report.tables import number
from .style import COLORS, INK, PLAIN, Axes, axes, label_axes, legend

MOST_PIXELS = 2_000  # along a side: more than a screen or a page can show
MOST_NAMED = 30  # classes; past this, their names and counts would overlap


def confusion_matrix(report: Accuracy, *, ax: "Axes | None" = None) -> Axes:
    """The counts of an accuracy report, each shaded by its share of the true class.

    Shade off the diagonal shows which classes are mistaken for which.

    Parameters
    ----------
    report : Accuracy
        From `accuracy_report` or `GaussianClassifier.accuracy`.
    ax : matplotlib Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> import matplotlib.pyplot as plt
    >>> import scratchmle as mle
    >>> report = mle.accuracy_report([1, 1, 2, 2], [1, 2, 2, 2])
    >>> ax = mle.plot.confusion_matrix(report)
    >>> ax.get_title()
    '75.0% right, kappa 0.5'
    >>> plt.close(ax.figure)
    """
    from matplotlib.colors import LinearSegmentedColormap

    if not isinstance(report, Accuracy):
        raise InputError(
            "Pass an accuracy report, from accuracy_report(truth, predicted) or from "
            f"model.accuracy(X, y), not a {type(report).__name__}."
        )
    names = list(map(str, report.classes))
    answers, counts = report.columns()
    shares = counts / np.where(report.totals > 0, report.totals, 1)[:, None]

    ax = axes(ax)
    shades = LinearSegmentedColormap.from_list("share", ["white", COLORS[0]])
    ax.imshow(shares, cmap=shades, vmin=0, vmax=1, aspect="auto")
    if len(names) <= MOST_NAMED:
        for (i, j), count in np.ndenumerate(counts):
            color = "white" if shares[i, j] > 0.7 else INK
            style: Any = {"ha": "center", "va": "center", "size": "small"}
            ax.text(j, i, number(count, 9) if count else "", color=color, **style)
        slant: Any = {"rotation": 30, "ha": "right", "rotation_mode": "anchor"}
        ax.set_xticks(range(len(answers)), answers, **slant, **PLAIN)
        ax.set_yticks(range(len(names)), names, **PLAIN)
    label_axes(ax, "predicted", "true")
    ax.set_title(f"{report.overall:.1%} right, kappa {number(report.kappa, 3)}")
    return ax


def class_map(
    labels: ArrayLike,
    classes: Iterable[Any] | Mapping[Any, str] | None = None,
    *,
    unclassified: float | str | None = None,
    ax: "Axes | None" = None,
) -> Axes:
    """A raster of labels as a map, with white where a pixel has no class.

    Pass the same `classes` to several maps, and each class keeps its colour.

    Parameters
    ----------
    labels : array of shape (height, width)
        Such as `model.predict(image)`.
    classes : list or dict, optional
        The labels in the order of their colours, such as `model.classes_`, or a dict
        from label to name. Any other is white. By default, all but `unclassified`.
    unclassified : number or str, optional
        The label that means no class: 0 or "" by default.
    ax : matplotlib Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> import matplotlib.pyplot as plt
    >>> import scratchmle as mle
    >>> ax = mle.plot.class_map([[1, 1, 2], [1, 0, 2]], {1: "sea", 2: "land"})
    >>> [text.get_text() for text in ax.get_legend().get_texts()]
    ['sea', 'land', 'unclassified']
    >>> plt.close(ax.figure)
    """
    from matplotlib.patches import Patch

    if np.ndim(labels) != 2 or not np.size(labels):
        raise InputError(
            f"labels must be a (height, width) raster, not of shape {np.shape(labels)}."
        )
    height, width = np.shape(labels)
    step = -(-max(height, width) // MOST_PIXELS)
    shown: np.ma.MaskedArray = np.ma.asarray(labels)[::step, ::step]
    known = ~np.ma.getmaskarray(shown) & (shown.data == shown.data)  # not NaN
    if classes is None:
        blanks = (0, "") if unclassified is None else (unclassified,)
        found = encode(shown.data[known], "labels")[0].tolist() if known.any() else []
        classes = [label for label in found if label not in blanks]
    names: Any = (
        classes if hasattr(classes, "keys") else {label: label for label in classes}
    )
    if len(names) > MOST_NAMED:
        raise InputError(
            f"The raster has {len(names):,} classes, and colours can tell at most "
            f"{MOST_NAMED} apart. Name the ones to show, with classes=."
        )

    colors = _palette(len(names))
    image, entries = np.full((*shown.shape, 3), 255, np.uint8), []
    is_blank = np.ones(shown.shape, bool)
    for (label, name), color in zip(names.items(), colors, strict=True):
        here = known & (shown.data == label)
        image[here], is_blank[here] = np.round(255 * color), False
        entries.append(Patch(facecolor=color, label=str(name)))
    if is_blank.any():
        entries.append(Patch(facecolor="white", edgecolor=INK, label="unclassified"))

    ax = axes(ax)
    ax.imshow(image, interpolation="nearest", extent=(0, width, height, 0))
    ax.set(xticks=[], yticks=[])
    ax.spines[:].set_visible(True)
    legend(ax, entries, loc="upper left", bbox_to_anchor=(1, 1))
    return ax


def _palette(count: int) -> Matrix:
    """The shared colours, and then ever paler rounds of them."""
    from matplotlib.colors import to_rgba_array

    rounds, places = np.divmod(np.arange(count), len(COLORS))
    return 1 - (1 - to_rgba_array(COLORS)[places, :3]) / (1 + rounds[:, None])
