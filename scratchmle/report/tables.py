"""Tables for people to read: as text, HTML, Markdown or LaTeX."""

import html
import re
from collections.abc import Callable, Sequence
from typing import Self

Cells = Sequence[str]

LATEX_WORDS = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "²": r"\textsuperscript{2}",
    "χ": r"$\chi$",
    "σ": r"$\sigma$",
    "[": "{[}",  # after \\ these would be read as its options
    "*": "{*}",
    **{sign: "\\" + sign for sign in "&%$#_{}"},
}


class Table(str):
    """A table that is its own plain text, and shows as HTML in a notebook.

    Every `summary` returns one. Every cell is text: markup in a user's column name is
    shown, never obeyed.

    Parameters
    ----------
    title : str
        The line above the table.
    header : list of str
        The columns' names.
    rows : list of lists of str
        The cells.
    notes : list of str, optional
        The lines below the table.

    Attributes
    ----------
    caption : str
        The title.
    header, rows, notes : list
        As given, with each cell on one line.

    Examples
    --------
    >>> from scratchmle.report.tables import Table
    >>> Table("A coin", ["name", "estimate"], [["p", "0.75"]], ["8 tosses"])
    A coin
    name  estimate
    --------------
    p         0.75
    --------------
    8 tosses
    """

    caption: str
    header: Cells
    rows: Sequence[Cells]
    notes: Cells

    def __new__(
        cls, title: str, header: Cells, rows: Sequence[Cells], notes: Cells = ()
    ) -> Self:
        title, header, notes = _one_line(title), _one_lines(header), _one_lines(notes)
        rows = [_one_lines(row) for row in rows]
        head, *body = _aligned([header, *rows], "  ")
        rule = "-" * max(map(len, [head, *body]))
        table = super().__new__(
            cls, "\n".join([title, head, rule, *body, rule, *notes])
        )
        vars(table).update(caption=title, header=header, rows=rows, notes=notes)
        return table

    def __getnewargs__(self) -> tuple:
        return self.caption, self.header, self.rows, self.notes

    def __repr__(self) -> str:
        return str(self)

    def with_notes(self, notes: Cells) -> "Table":
        """A copy with more lines below it.

        Parameters
        ----------
        notes : list of str
            The lines to add.

        Returns
        -------
        Table
        """
        return Table(self.caption, self.header, self.rows, [*self.notes, *notes])

    def to_html(self) -> str:
        """The table as HTML."""

        def line(cells: Cells, tag: str) -> str:
            first, *rest = map(html.escape, cells)
            right = "".join(
                f'<{tag} style="text-align:right">{cell}</{tag}>' for cell in rest
            )
            return f'<tr><th style="text-align:left">{first}</th>{right}</tr>'

        # The classes stop a notebook from typesetting text between dollar signs.
        return "\n".join(
            [
                '<div class="tex2jax_ignore mathjax_ignore"><table>',
                f"<caption>{html.escape(self.caption)}</caption>",
                f"<thead>{line(self.header, 'th')}</thead><tbody>",
                *(line(row, "td") for row in self.rows),
                "</tbody></table>",
                f"<p>{'<br>'.join(map(html.escape, self.notes))}</p></div>",
            ]
        )

    _repr_html_ = to_html

    def to_markdown(self) -> str:
        """The table as Markdown."""
        head, *body = self._escaped(_markdown, " | ")
        rule = ":--" + " | --:" * (len(self.header) - 1)
        table = "\n".join(f"| {line} |" for line in [head, rule, *body])
        return "\n\n".join(
            [_markdown(self.caption), table, *map(_markdown, self.notes)]
        )

    def to_latex(self) -> str:
        """The table as LaTeX."""
        head, *body = (line + r" \\" for line in self._escaped(_latex, " & "))
        return "\n".join(
            [
                r"\begin{table}",
                rf"\caption{{{_latex(self.caption)}}}",
                rf"\begin{{tabular}}{{l{'r' * (len(self.header) - 1)}}}",
                *(r"\hline", head, r"\hline", *body, r"\hline"),
                r"\end{tabular}",
                *(rf"\par {_latex(note)}" for note in self.notes),
                r"\end{table}",
            ]
        )

    def _escaped(self, escape: Callable[[str], str], gap: str) -> list[str]:
        rows = [list(map(escape, row)) for row in [self.header, *self.rows]]
        return _aligned(rows, gap)


def number(value: float, digits: int = 6) -> str:
    """A number for a cell. One that does not exist is a dash."""
    return "-" if value != value else f"{value:.{digits}g}"


def _aligned(rows: Sequence[Cells], gap: str) -> list[str]:
    """Lines with the first column flush left, and the others flush right."""
    left, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return [
        gap.join([first.ljust(left), *map(str.rjust, rest, widths)])
        for first, *rest in rows
    ]


def _one_line(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)


def _one_lines(cells: Cells) -> list[str]:
    return list(map(_one_line, cells))


def _markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]|$~#])", r"\\\1", html.escape(text, quote=False))


def _latex(text: str) -> str:
    return "".join(LATEX_WORDS.get(letter, letter) for letter in text)
