"""The look that all plots share. It is set on each artist, never in rcParams."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from ..base.errors import InputError
from ..base.options import check_number

if TYPE_CHECKING:
    import matplotlib.axes

Axes: TypeAlias = "matplotlib.axes.Axes"
File: TypeAlias = str | PathLike[str]
Names: TypeAlias = str | Sequence[str]
Fit = TypeVar("Fit")
Several: TypeAlias = Fit | Sequence[Fit] | Mapping[Any, Fit]  # a dict's keys are labels

# Okabe and Ito's colours, which stay distinct under the common kinds of colour
# blindness. Markers and dashes repeat the distinction, for print.
COLORS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = "o^sDvP"
DASHES = ("-", "--", ":", "-.")
INK, GREY = "#222222", "#999999"
SIZE = (6.4, 4.4)

# Users' text is shown as written, even with $ signs in it.
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}


def axes(ax: "Axes | None" = None) -> Axes:
    """`ax`, or the Axes of a new figure, in the style of these plots.

    Use it for a picture of your own. Its lines take their colours from `COLORS`.

    Parameters
    ----------
    ax : matplotlib Axes, optional
        The Axes to restyle.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> import matplotlib.pyplot as plt
    >>> import scratchmle as mle
    >>> ax = mle.plot.axes()
    >>> (line,) = ax.plot([1, 2, 3], [1, 4, 9])
    >>> line.get_color() == mle.plot.COLORS[0]
    True
    >>> plt.close(ax.figure)
    """
    if ax is None:
        import matplotlib.pyplot as plt

        ax = plt.subplots(figsize=SIZE, layout="constrained")[1]
    elif not hasattr(ax, "spines"):
        raise InputError(f"ax must be one matplotlib Axes, not {type(ax).__name__}.")
    ax.spines[["top", "right"]].set_visible(False)
    ax.set_prop_cycle(color=COLORS)
    return ax


def look(k: int) -> dict[str, Any]:
    """The colour and marker of the k-th series."""
    return {"color": COLORS[k % len(COLORS)], "marker": MARKERS[k % len(MARKERS)]}


def label_axes(ax: Axes, x: str, y: str) -> None:
    ax.set_xlabel(x, **PLAIN)
    ax.set_ylabel(y, **PLAIN)


def count_along_x(ax: Axes) -> None:
    """There is no step or round 2.5."""
    ax.locator_params(axis="x", integer=True, min_n_ticks=1)


def legend(ax: Axes, artists: Sequence[Any], **placement: Any) -> None:
    """A legend of these artists' labels, even those that matplotlib hides for a _."""
    style: dict[str, Any] = {"fontsize": "small", "framealpha": 0.9, "loc": "best"}
    box = ax.legend(artists, ["label"] * len(artists), **style | placement)
    box.get_frame().set_linewidth(0)
    for text, artist in zip(box.get_texts(), artists, strict=True):
        text.set(text=artist.get_label(), **PLAIN)


def labelled(fits: Any, name_of: Callable[[Any], str]) -> dict[str, Any]:
    """One fit, a list of them or a dict of them, as {label: fit}."""
    if isinstance(fits, Mapping):
        pairs = [(str(label), fit) for label, fit in fits.items()]
    else:
        several = fits if isinstance(fits, list | tuple) else [fits]
        pairs = [(name_of(fit), fit) for fit in several]
    if not pairs:
        raise InputError("There is nothing to draw. Pass at least one fitted model.")
    if len(dict(pairs)) < len(pairs):
        return {f"{k}: {label}": fit for k, (label, fit) in enumerate(pairs, 1)}
    return dict(pairs)


def save_gif(file: File, fps: float, film: Callable[[Axes], Iterable[Any]]) -> Path:
    """Save a frame each time that `film`, drawing on the Axes it is given, yields."""
    from matplotlib import rc_context
    from matplotlib.animation import PillowWriter
    from matplotlib.colors import to_rgba
    from matplotlib.figure import Figure

    path = Path(file)
    check_number("fps", fps)
    if path.suffix.lower() != ".gif" or not path.parent.is_dir():
        raise InputError(f"file must be a .gif in a folder that exists, not '{path}'.")
    figure = Figure(figsize=SIZE, layout="constrained")  # pyplot never sees it
    if to_rgba(figure.get_facecolor())[3] < 1:  # or each frame shows through the next
        figure.set_facecolor("white")
    writer = PillowWriter(fps)  # type: ignore[arg-type]
    writer.setup(figure, path, dpi=90)
    for _ in film(axes(figure.subplots())):
        # Settings for saving stills do not suit frames, which must all be one size.
        with rc_context({"savefig.bbox": "standard"}):
            writer.grab_frame(transparent=False, facecolor="auto")
        figure.set_layout_engine("none")  # or the Axes would shift between frames
    writer.finish()
    return path
