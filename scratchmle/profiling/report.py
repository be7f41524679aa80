"""The profiler's measurements: as text, HTML, JSON or a plot."""

import html
import json
from dataclasses import dataclass, field
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from ..kernels.backend import NOT_BUILT, NUMPY
from ..report.tables import Table
from .ladder import HEADER, PLAIN_PYTHON, Ladder, line
from .subjects import FIT, SUBJECTS
from .task_tables import SKIPPED, task_table
from .timing import PYTHON, Timing, counted, rounded, slowest_first

if TYPE_CHECKING:
    from matplotlib.figure import Figure


WAIT_LONGER = "To wait longer, raise --python-seconds (python_seconds=)."


class Machine(NamedTuple):
    """Where the times were measured.

    Attributes
    ----------
    system : str
        The operating system and the kind of processor.
    cores : int
        How many this process may use.
    python, numpy : str
        Their versions.
    kernels : str or None
        The instruction set in use; None if the kernels are not built.

    Examples
    --------
    >>> import scratchmle as mle
    >>> report = mle.profile("logistic", rows=100, columns=2, progress=False)
    >>> report.machine.cores >= 1
    True
    """

    system: str
    cores: int
    python: str
    numpy: str
    kernels: str | None


@dataclass(repr=False)
class Profile:
    """What `profile` measured. It prints as ladders, and is HTML in a notebook.

    Attributes
    ----------
    ladders : list of Ladder
        One for each model and size. Each has its `rungs`.
    timings : list of Timing
        One for each model, size, task and backend that ran. `tables()` shows them.
    machine : Machine
        The system, its cores, and the versions of Python and NumPy.
    python_seconds : float
        The longest that plain Python was allowed for one model.
    left_out : list of str
        The fits and tasks that there was no time for.

    Examples
    --------
    >>> import scratchmle as mle
    >>> report = mle.profile("logistic", rows=100, columns=2, progress=False)
    >>> report.tables()[0].caption
    'Logistic regression: 100 simulated rows x 2 columns (0.0016 MB)'
    """

    machine: Machine
    python_seconds: float
    timings: list[Timing] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    ladders: list[Ladder] = field(default_factory=list)

    def tables(self) -> list[Table]:
        """For each model and size, the time of each task and the peak memory."""
        cases = groupby(self.timings, lambda t: (t.model, t.rows, t.columns))
        return [task_table(list(timings)) for _, timings in cases]

    def notes(self) -> list[str]:
        """The lines under the ladders: how to read them, and the machine."""
        system, cores, python, numpy, kernels = self.machine
        rungs = [(ladder, rung) for ladder in self.ladders for rung in ladder.rungs]
        worst = max(rung.difference for _, rung in rungs)
        worst = max([worst, *(timing.difference for timing in self.timings)])
        with_python = [ladder for ladder, rung in rungs if rung.name == PLAIN_PYTHON]
        without = [ladder for ladder in self.ladders if ladder not in with_python]
        base = "plain Python" if with_python else "NumPy"
        if with_python and without:
            base = "plain Python, or over NumPy where there is none"
        notes = [f"Speed-ups are over {base}."]
        if any(rung.rows < ladder.rows for ladder, rung in rungs):
            notes[0] = f"* Timed on fewer rows, to save waiting. {notes[0]}"
        if any(SUBJECTS[ladder.model].python_power is not None for ladder in without):
            notes.append(
                "Plain Python is skipped where even the fewest rows would take over "
                f"{self.python_seconds:g} s.\n{WAIT_LONGER}"
            )
        if self.left_out:
            notes.append(
                f"Fits left out for lack of time: {'; '.join(self.left_out)}.\n"
                "Give --rows (rows=) to run without a time limit."
            )
        if kernels is None:
            notes.append(f"There are no Cython rungs. {NOT_BUILT}")
        elif cores == 1:
            notes.append("Only one core is usable, so Cython ran on one thread alone.")
        return [
            *notes,
            f"Each time is the shortest measured. All answers agree, to {worst:.0e}.",
            f"{system}, {counted(cores, 'core')}, Python {python}, NumPy {numpy}, "
            f"kernels: {kernels or 'none'}.",
        ]

    def table_notes(self) -> list[str]:
        """The lines under `tables()`."""
        notes = [
            "In brackets, the speed-up over NumPy.",
            "Peak memory is that of the whole fit's arrays and objects, beyond X and y.",
        ]
        if any(SKIPPED in table for table in self.tables()):
            notes.append(
                f"Plain Python is skipped where it would take over {self.python_seconds:g}"
                f" s a table.\n{WAIT_LONGER}"
            )
        return notes

    def _by_size(self) -> dict[str, list[Ladder]]:
        sizes: dict[str, list[Ladder]] = {}
        for ladder in self.ladders:
            size = (
                f"{ladder.rows:,} simulated rows x {counted(ladder.columns, 'column')}"
            )
            sizes.setdefault(size, []).append(ladder)
        return sizes

    def _whole_fit(self, ladder: Ladder) -> list[str]:
        """A line, if it was timed. A fit also checks its input, and may climb."""
        case = ladder.model, ladder.rows, ladder.columns, FIT
        fits = {t.ran_on: t for t in self.timings if t[:4] == case}
        times = []
        for backend in slowest_first(list(fits.values())):
            name = "kernel" if backend.threads == 1 else f"{backend.threads} threads"
            name = {PYTHON: "Python", NUMPY: "NumPy"}.get(backend, name)
            times.append(f"{name} {rounded(1e3 * fits[backend].seconds, 2)}")
        what = "A fit of 10 rounds" if ladder.model == "adaboost" else "A whole fit"
        return [f"  {what}, in ms: {', '.join(times)}"] if times else []

    def __repr__(self) -> str:
        blocks = []
        for size, ladders in self._by_size().items():
            texts = ["\n".join([str(x), *self._whole_fit(x)]) for x in ladders]
            blocks += [f"{size}\n{line(HEADER)}\n{texts[0]}", *texts[1:]]
        return "\n\n".join([*blocks, "\n".join(self.notes())])

    def _repr_html_(self) -> str:
        def paragraph(lines: list[str]) -> str:
            return f"<p>{'<br>'.join(map(html.escape, lines))}</p>"

        blocks = []
        for size, ladders in self._by_size().items():
            blocks.append(paragraph([size]))
            blocks += [x.to_html() + paragraph(self._whole_fit(x)) for x in ladders]
        return "\n".join([*blocks, paragraph(self.notes())])

    def to_json(self) -> str:
        """Every measurement, as JSON text."""
        whole = {
            "machine": self.machine._asdict(),
            "python_seconds": self.python_seconds,
            "left_out": self.left_out,
            "ladders": [
                ladder._asdict() | {"rungs": [rung._asdict() for rung in ladder.rungs]}
                for ladder in self.ladders
            ],
            "timings": [timing._asdict() for timing in self.timings],
        }
        return json.dumps(whole, indent=2) + "\n"

    def plot(self) -> "Figure":
        """Time against size, with a panel for each model."""
        from .scaling import scaling_plot  # it loads matplotlib

        return scaling_plot(self.ladders)
