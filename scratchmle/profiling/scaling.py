"""The scaling plot. On its log axes, a slope of 1 is a time in proportion to size."""

from collections import defaultdict

from matplotlib.figure import Figure

from ..kernels.backend import NUMPY
from .subjects import SUBJECTS
from .timing import PYTHON, Timing, label, slowest_first

# Colour-blind-safe colours, and a marker each for print.
STYLES = {
    PYTHON: {"color": "#D55E00", "marker": "s"},
    NUMPY: {"color": "#E69F00", "marker": "^"},
    ("cython", 1): {"color": "#56B4E9", "marker": "o"},
}
ALL_THREADS = {"color": "#0072B2", "marker": "D"}


def scaling_plot(timings: list[Timing]) -> Figure:
    """Time against rows or, if more of those were tried, against columns."""
    along, fixed = "rows", "columns"
    if len({t.columns for t in timings}) > len({t.rows for t in timings}):
        along, fixed = fixed, along
    strips: dict[str, dict[str, list[Timing]]] = defaultdict(lambda: defaultdict(list))
    for t in timings:
        title = f"{SUBJECTS[t.model].title}\n{fixed}: {getattr(t, fixed):,}"
        strips[title][t.task].append(t)

    width = max(map(len, strips.values()))
    figure = Figure(figsize=(3 * width, 0.6 + 2.5 * len(strips)), layout="constrained")
    grid = figure.subplots(len(strips), width, squeeze=False, sharey="row")
    lines = {}
    for strip, (title, tasks) in zip(grid, strips.items(), strict=True):
        strip[0].set_ylabel(f"{title}\nseconds")
        for ax, (task, points) in zip(strip, tasks.items(), strict=False):
            for backend in slowest_first(points):
                own = [t for t in points if t.ran_on == backend]
                (lines[backend],) = ax.loglog(
                    [getattr(t, along) for t in own],
                    [t.seconds for t in own],
                    label=label(backend),
                    **STYLES.get(backend, ALL_THREADS),
                )
            sizes = sorted({getattr(t, along) for t in points})
            ax.set_xticks(sizes, [f"{size:,}" for size in sizes])
            ax.set_xticks([], minor=True)
            ax.set(title=task, xlabel=along)
            ax.grid(alpha=0.3)
        for unused in strip[len(tasks) :]:
            unused.remove()
    handles = [lines[backend] for backend in slowest_first(timings)]
    figure.legend(handles=handles, loc="outside upper center", ncols=len(handles))
    return figure
