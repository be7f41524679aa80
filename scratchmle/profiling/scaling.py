"""The scaling plot. On its log axes, a slope of 1 is a time in proportion to size."""

import math
from collections import defaultdict
from typing import Any, NamedTuple

from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ..plot.style import COLORS, GREY, MARKERS, PLAIN, Axes
from .ladder import Ladder

SCALED: dict[str, Any] = {"linestyle": "--", "markerfacecolor": "white"}


class Point(NamedTuple):
    size: int
    seconds: float
    is_timed: bool  # or else it is scaled up from fewer rows


def scaling_plot(ladders: list[Ladder]) -> Figure:
    """Time against rows or, if more of those were asked for, against columns."""
    along = "rows"
    if len({x.columns for x in ladders}) > len({x.rows for x in ladders}):
        along = "columns"
    panels = _along_rows(ladders) if along == "rows" else _along_columns(ladders)

    width = math.ceil(math.sqrt(len(panels)))
    height = math.ceil(len(panels) / width)
    size = max(4.2 * width, 6.4), 0.8 + 3.2 * height
    figure = Figure(figsize=size, layout="constrained")
    # The longest ladder goes first, so that the legend is in the order of the rungs.
    by_length = sorted(panels.values(), key=len, reverse=True)
    names = dict.fromkeys(name for lines in by_length for name in lines)
    styles: dict[str, dict[str, Any]] = {
        name: {"color": COLORS[i % len(COLORS)], "marker": MARKERS[i % len(MARKERS)]}
        for i, name in enumerate(names)
    }
    for place, (title, lines) in enumerate(panels.items(), 1):
        ax = figure.add_subplot(height, width, place)
        for name, points in lines.items():
            _draw(ax, name, points, styles[name])
        ax.set(xscale="log", yscale="log", xlabel=along, ylabel="seconds")
        ax.set_title(title, fontsize="medium")
        ax.grid(alpha=0.3)
        _label_sizes(ax, {point.size for points in lines.values() for point in points})

    keys = {name: Line2D([], [], **style) for name, style in styles.items()}
    if any(rung.rows < x.rows for x in ladders for rung in x.rungs):
        keys["scaled up from fewer rows"] = Line2D(
            [], [], color=GREY, marker="o", **SCALED
        )
    legend = figure.legend(keys.values(), keys, loc="outside upper center", ncols=3)
    for text in legend.get_texts():
        text.set(**PLAIN)
    return figure


def _along_rows(ladders: list[Ladder]) -> dict[str, dict[str, list[Point]]]:
    panels = {}
    for ladder in sorted(
        ladders, key=lambda ladder: ladder.rows
    ):  # the last has it all
        lines = {}
        for rung in ladder.rungs:
            lines[rung.name] = [Point(n, t, True) for n, t in rung.scaling.items()]
            if rung.rows < ladder.rows:
                seconds = rung.seconds_per_row * ladder.rows
                lines[rung.name].append(Point(ladder.rows, seconds, False))
        panels[_title(ladder, f"columns: {ladder.columns:,}")] = lines
    return panels


def _along_columns(ladders: list[Ladder]) -> dict[str, dict[str, list[Point]]]:
    panels: dict[str, dict[str, list[Point]]] = defaultdict(lambda: defaultdict(list))
    for ladder in ladders:
        lines = panels[_title(ladder, f"rows: {ladder.rows:,}")]
        for rung in ladder.rungs:
            is_timed = rung.rows == ladder.rows
            seconds = rung.seconds if is_timed else rung.seconds_per_row * ladder.rows
            lines[rung.name].append(Point(ladder.columns, seconds, is_timed))
    return panels


def _title(ladder: Ladder, held: str) -> str:
    return ladder.title.replace(": ", f" ({held})\n", 1)


def _draw(ax: Axes, name: str, points: list[Point], style: dict[str, Any]) -> None:
    """A solid line through what was timed, over a dashed one through every point."""
    timed = [point for point in points if point.is_timed]
    if timed != points:
        ax.plot([p.size for p in points], [p.seconds for p in points], **style | SCALED)
    ax.plot([p.size for p in timed], [p.seconds for p in timed], label=name, **style)


def _label_sizes(ax: Axes, sizes: set[int]) -> None:
    if len(sizes) > 4:  # their labels would overlap
        sizes = {size for size in sizes if math.log10(size).is_integer()} or sizes
    ax.set_xticks(sorted(sizes), [f"{size:,}" for size in sorted(sizes)])
    ax.set_xticks([], minor=True)
