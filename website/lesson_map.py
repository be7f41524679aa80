"""A picture of which lesson needs which, drawn from the lessons' own **Needs:** lines."""

import io

from book import Lesson
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.patches import Arc

from scratchmle.plot import COLORS


def nearest_needs(book: list[Lesson]) -> dict[str, list[str]]:
    """Each lesson's needs, less those that its other needs already rest on."""
    rests_on: dict[str, set[str]] = {}
    nearest = {}
    for lesson in book:
        implied = set().union(*(rests_on[need] for need in lesson.needs))
        nearest[lesson.number] = [need for need in lesson.needs if need not in implied]
        rests_on[lesson.number] = implied | set(lesson.needs)
    return nearest


def draw_map(parts: dict[str, list[Lesson]]) -> bytes:
    book = [lesson for lessons in parts.values() for lesson in lessons]
    needs = nearest_needs(book)
    figure = Figure(figsize=(5.2, 0.27 * (len(book) + 1.4 * len(parts))))
    ax = figure.add_axes((0, 0, 1, 1))
    rows, colors, row, widest = {}, {}, 0.0, 1.0
    for k, (title, lessons) in enumerate(parts.items()):
        row += 1.4
        color = COLORS[k % len(COLORS)]
        ax.text(0.9, row, title, weight="bold", va="center")
        for lesson in lessons:
            row += 1
            rows[lesson.number], colors[lesson.number] = row, color
            ax.plot(0, row, "o", color=color, zorder=3)
            ax.text(0.9, row, f"{lesson.number}. {lesson.title}", va="center")
            for need in needs[lesson.number]:
                height = row - rows[need]
                width = height**0.65
                widest = max(widest, width)
                half = {"theta1": 90, "theta2": 270, "color": colors[need], "lw": 1.3}
                ax.add_patch(Arc((0, row - height / 2), 2 * width, height, **half))
    ax.set(xlim=(-widest - 0.2, 2.4 * widest), ylim=(row + 0.7, 0.7))
    ax.set_axis_off()
    svg = io.BytesIO()
    with rc_context({"svg.hashsalt": "map"}):  # the same bytes every time
        figure.savefig(svg, format="svg", bbox_inches="tight", metadata={"Date": None})
    return svg.getvalue()
