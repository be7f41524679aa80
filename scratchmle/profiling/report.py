"""The profiler's measurements: as text, HTML, JSON or a plot."""

import html
import json
from dataclasses import dataclass, field
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..kernels.backend import NOT_BUILT, NUMPY, Backend
from ..report.tables import Table
from .subjects import FIT, SUBJECTS
from .timing import PYTHON, Timing, counted, label, slowest_first

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SKIPPED = "skipped"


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
    """What `profile` measured. It prints as tables, and is HTML in a notebook.

    Attributes
    ----------
    timings : list of Timing
        One for each model, size, task and backend that ran.
    machine : Machine
        The system, its cores, and the versions of Python and NumPy.
    python_seconds : float
        The longest that plain Python was allowed for a table.
    left_out : list of str
        The tables that there was no time for.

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

    def tables(self) -> list[Table]:
        """One for each model and size."""
        cases = groupby(self.timings, lambda t: (t.model, t.rows, t.columns))
        return [_table(list(timings)) for _, timings in cases]

    def notes(self) -> list[str]:
        """The lines under the tables: the machine, and whatever was skipped."""
        system, cores, python, numpy, kernels = self.machine
        worst = max(timing.difference for timing in self.timings)
        notes = [
            f"{system}, {counted(cores, 'core')}, Python {python}, NumPy {numpy}, "
            f"kernels: {kernels or 'none'}.",
            "Each time is the shortest measured; in brackets, the speed-up over NumPy.",
            "Peak memory is that of the whole fit's arrays and objects, beyond X and y.",
        ]
        if any(timing.ran_on != NUMPY for timing in self.timings):
            notes.append(f"All answers agree with NumPy's, to {worst:.0e} at worst.")
        if any(SKIPPED in table for table in self.tables()):
            notes.append(
                f"Plain Python is skipped where it would take over {self.python_seconds:g}"
                " s a table.\nTo wait longer, raise --python-seconds (python_seconds=)."
            )
        if self.left_out:
            notes.append(
                f"Left out for lack of time: {'; '.join(self.left_out)}.\n"
                "Give --rows (rows=) to run without a time limit."
            )
        if kernels is None:
            notes.append(f"There are no Cython columns. {NOT_BUILT}")
        elif cores == 1:
            notes.append("Only one core is usable, so Cython ran on one thread alone.")
        return notes

    def __repr__(self) -> str:
        return "\n\n".join([*self.tables(), "\n".join(self.notes())])

    def _repr_html_(self) -> str:
        tables = "\n".join(table.to_html() for table in self.tables())
        return f"{tables}\n<p>{'<br>'.join(map(html.escape, self.notes()))}</p>"

    def to_json(self) -> str:
        """Every measurement, as JSON text."""
        whole = {
            "machine": self.machine._asdict(),
            "python_seconds": self.python_seconds,
            "left_out": self.left_out,
            "timings": [timing._asdict() for timing in self.timings],
        }
        return json.dumps(whole, indent=2) + "\n"

    def plot(self) -> "Figure":
        """Time against size, with a panel for each model and task."""
        from .scaling import scaling_plot  # it loads matplotlib

        return scaling_plot(self.timings)


def _table(timings: list[Timing]) -> Table:
    name, n, p = timings[0][:3]
    subject, backends = SUBJECTS[name], slowest_first(timings)
    if subject.python_power is not None and PYTHON not in backends:
        backends.insert(0, PYTHON)
    found = {(timing.task, timing.ran_on): timing for timing in timings}

    def time(task: str, backend: Backend) -> str:
        if (task, backend) not in found:
            return SKIPPED
        seconds = found[task, backend].seconds
        text = f"{_rounded(1e3 * seconds, 3)} ms"
        if backend == NUMPY:
            return text
        ratio = found[task, NUMPY].seconds / seconds
        times = _rounded(ratio, 2) if ratio >= 0.1 else f"1/{_rounded(1 / ratio, 2)}"
        return f"{text} ({times}x)"

    def memory(backend: Backend) -> str:
        peak = found[FIT, backend].peak_bytes if (FIT, backend) in found else None
        return SKIPPED if peak is None else _megabytes(peak)

    tasks = dict.fromkeys(timing.task for timing in timings)
    rows = [[task, *(time(task, backend) for backend in backends)] for task in tasks]
    return Table(
        f"{subject.title}: {n:,} simulated rows x {counted(p, 'column')} "
        f"({_megabytes(8 * n * p)})",
        ["", *map(label, backends)],
        [*rows, ["peak memory", *map(memory, backends)]],
    )


def _rounded(value: float, digits: int) -> str:
    """To so many significant digits, and never with an exponent."""
    return np.format_float_positional(value, digits, fractional=False, trim="-")


def _megabytes(count: int) -> str:
    return f"{_rounded(count / 1e6, 2)} MB"
