"""One measurement, and the names of the backends that it can run on."""

from typing import NamedTuple

import numpy as np

from ..kernels.backend import NUMPY, Backend

PYTHON = Backend("python")


class Timing(NamedTuple):
    """One task on one backend. Whatever was skipped has no Timing.

    Attributes
    ----------
    model, task, backend : str
        What ran.
    rows, columns : int
        The size of X.
    threads : int
        The model's n_jobs. BLAS chooses its own.
    seconds : float
        The time of the shortest call.
    calls : int
        How many calls were timed.
    peak_bytes : int or None
        The most memory that a whole fit held, beyond X and y.
    difference : float
        From NumPy's answer, as a share of its largest number.

    Examples
    --------
    >>> import scratchmle as mle
    >>> report = mle.profile("logistic", rows=100, columns=2, progress=False)
    >>> timing = report.timings[0]
    >>> timing.model, timing.rows, timing.task
    ('logistic', 100, 'likelihood')
    """

    model: str
    rows: int
    columns: int
    task: str
    backend: str
    threads: int
    seconds: float
    calls: int
    peak_bytes: int | None
    difference: float

    @property
    def ran_on(self) -> Backend:
        return Backend(self.backend, self.threads)


def label(backend: Backend) -> str:
    if backend.name == "cython":
        return f"Cython, {counted(backend.threads, 'thread')}"
    return "NumPy" if backend == NUMPY else "plain Python"


def slowest_first(timings: list[Timing]) -> list[Backend]:
    """The backends that ran: plain Python, NumPy, and Cython by its threads."""
    ran = {timing.ran_on for timing in timings}
    return sorted(
        ran, key=lambda backend: (backend != PYTHON, backend != NUMPY, backend)
    )


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 's'}"


def rounded(value: float, digits: int) -> str:
    """To so many significant digits, and never with an exponent."""
    text = np.format_float_positional(value, digits, fractional=False, trim="-")
    return f"{int(text):,}" if text.isdigit() else text
