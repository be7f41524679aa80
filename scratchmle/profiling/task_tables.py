"""A table of one model's tasks, with a column for each backend."""

from ..kernels.backend import NUMPY, Backend
from ..report.tables import Table
from .subjects import FIT, SUBJECTS
from .timing import PYTHON, Timing, counted, label, rounded, slowest_first

SKIPPED = "skipped"


def task_table(timings: list[Timing]) -> Table:
    name, n, p = timings[0][:3]
    subject, backends = SUBJECTS[name], slowest_first(timings)
    if subject.python_power is not None and PYTHON not in backends:
        backends.insert(0, PYTHON)
    found = {(timing.task, timing.ran_on): timing for timing in timings}

    def time(task: str, backend: Backend) -> str:
        if (task, backend) not in found:
            return SKIPPED
        seconds = found[task, backend].seconds
        text = f"{rounded(1e3 * seconds, 3)} ms"
        if backend == NUMPY:
            return text
        ratio = found[task, NUMPY].seconds / seconds
        times = rounded(ratio, 2) if ratio >= 0.1 else f"1/{rounded(1 / ratio, 2)}"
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


def _megabytes(count: int) -> str:
    return f"{rounded(count / 1e6, 2)} MB"
