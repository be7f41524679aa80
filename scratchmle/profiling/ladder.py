"""A ladder: one piece of work, done in ever faster ways."""

import html
from typing import NamedTuple

from .subjects import SUBJECTS
from .timing import rounded

PLAIN_PYTHON, REFERENCE = "plain Python", "NumPy"  # the names of two rungs
HEADER = ["", "rows ", "ns a row", "speed-up", "why"]


class Rung(NamedTuple):
    """One way to do a ladder's work, and how long it took.

    Attributes
    ----------
    name : str
        Such as "plain Python" or "tuned kernel"; or the name of a function of yours.
    rows : int
        How many rows it was timed on. A slow rung gets fewer than its ladder has.
    seconds : float
        The time of the shortest call on those rows.
    speed_up : float
        Plain Python's time for each row, divided by this one's. A model with no
        plain Python is measured against NumPy.
    why : str
        Why it is faster than the rung before, or why it was not.
    difference : float
        From NumPy's answer, as a share of its largest number.
    scaling : dict
        The seconds for each number of rows that was timed, up to `rows`.

    Examples
    --------
    >>> import scratchmle as mle
    >>> report = mle.profile("linear", rows=100, columns=2, progress=False)
    >>> rung = report.ladders[0].rungs[0]
    >>> rung.name, rung.rows, rung.speed_up
    ('plain Python', 100, 1.0)
    """

    name: str
    rows: int
    seconds: float
    speed_up: float
    why: str
    difference: float
    scaling: dict[int, float]

    @property
    def seconds_per_row(self) -> float:
        return self.seconds / self.rows


class Ladder(NamedTuple):
    """One model's work at one size, on every rung. It prints as a few lines.

    Attributes
    ----------
    model, work : str
        The model's name, and what each rung computed.
    rows, columns : int
        The size of X.
    rungs : list of Rung
        From plain Python up, with your own functions placed by their speed.

    Examples
    --------
    >>> import scratchmle as mle
    >>> report = mle.profile("logistic", rows=100, columns=2, progress=False)
    >>> report.ladders[0].work
    'log-likelihood, gradient, Hessian'
    """

    model: str
    work: str
    rows: int
    columns: int
    rungs: list[Rung]

    @property
    def title(self) -> str:
        name = "AdaBoost" if self.model == "adaboost" else SUBJECTS[self.model].title
        return f"{name}: {self.work}"

    def cells(self) -> list[list[str]]:
        """For each rung, what goes under HEADER."""
        return [
            [
                rung.name,
                f"{rung.rows:,}{'*' if rung.rows < self.rows else ' '}",
                rounded(1e9 * rung.seconds_per_row, 3),
                f"{rounded(rung.speed_up, 2)}x",
                rung.why,
            ]
            for rung in self.rungs
        ]

    def __str__(self) -> str:
        return "\n".join([self.title, *map(line, self.cells())])

    def to_html(self) -> str:
        """The ladder as an HTML table."""

        def row(cells: list[str], tag: str) -> str:
            sides = "left", "right", "right", "right", "left"
            return "<tr>{}</tr>".format(
                "".join(
                    f'<{tag} style="text-align:{side}">{html.escape(cell)}</{tag}>'
                    for cell, side in zip(cells, sides, strict=True)
                )
            )

        rows = [row(HEADER, "th"), *(row(cells, "td") for cells in self.cells())]
        caption = f"<caption>{html.escape(self.title)}</caption>"
        return "\n".join(["<table>", caption, *rows, "</table>"])


def line(cells: list[str]) -> str:
    """The widths are fixed, so that all the ladders line up under one header."""
    name, rows, time, speed_up, why = cells
    return f"  {name:<14} {rows:>8} {time:>8} {speed_up:>8}  {why}".rstrip()
