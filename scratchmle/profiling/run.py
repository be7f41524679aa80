"""Check that the backends agree, and then time them."""

import os
import platform
import time
from collections.abc import Iterable
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from ..base.options import check_flag, check_number
from ..base.types import Matrix, Vector
from ..kernels.backend import (
    NUMPY,
    Backend,
    instruction_set,
    instruction_sets,
    usable_cores,
)
from .agreement import check_agreement
from .measure import best_time, let_blas_rest, peak_bytes
from .options import check_output, check_plot, read_models, read_sizes
from .report import Machine, Profile
from .subjects import FIT, SUBJECTS, Subject, Tasks
from .timing import PYTHON, Timing, label

ROWS, COLUMNS, PYTHON_SECONDS = (1_000, 100_000), 10, 2.0  # the defaults
PATIENCE = 22  # seconds after which a default run starts no more work
TRIAL_ROWS, TRIAL_COLUMNS = 300, 10  # small enough for plain Python anywhere
TRACING_COST = 20  # about how many times slower plain Python runs under tracemalloc


def profile(
    models: str | Iterable[str] | None = None,
    *,
    rows: int | Iterable[int] | None = None,
    columns: int | Iterable[int] = COLUMNS,
    python_seconds: float = PYTHON_SECONDS,
    plot: str | os.PathLike[str] | None = None,
    json: str | os.PathLike[str] | None = None,
    progress: bool = True,
) -> Profile:
    """Time each model on each backend, on simulated data. Print the result to read it.

    The same work runs in plain Python, NumPy and Cython, which shows what each buys.

    Parameters
    ----------
    models : str or list of str, optional
        Names such as "logistic" or "adaboost". By default, all of them.
    rows : int or list of int, optional
        By default 1,000 and 100,000, and a slow computer leaves out the last tables so
        as to end within 30 s.
    columns : int or list of int, default=10
        Each is timed with each number of rows.
    python_seconds : float, default=2.0
        Plain Python is skipped at a size where one model would take longer than this.
        No time is ever extrapolated.
    plot, json : str or path, optional
        Files to write a scaling plot, or all the measurements, to.
    progress : bool, default=True
        Whether to show a progress bar on stderr.

    Returns
    -------
    Profile

    Raises
    ------
    DisagreementError
        If a backend's answer is not NumPy's.

    Examples
    --------
    >>> import scratchmle as mle
    >>> report = mle.profile("logistic", rows=100, columns=2, progress=False)
    >>> [timing.task for timing in report.timings if timing.backend == "numpy"]
    ['likelihood', 'gradient', 'Hessian', 'whole fit']
    """
    from tqdm import tqdm

    start = time.perf_counter()
    names = read_models(models)
    sizes = read_sizes(ROWS if rows is None else rows, columns)
    check_number("python_seconds", python_seconds, zero=True)
    check_flag("progress", progress)
    if plot is not None:
        check_plot(plot, len(sizes))
    if json is not None:
        check_output("json", json)
    report = Profile(this_machine(), float(python_seconds))

    in_a_hurry = rows is None and python_seconds <= PYTHON_SECONDS
    steps = len(names) * (1 + len(sizes))
    with tqdm(total=steps, disable=not progress, leave=False, unit="step") as bar:
        trial_seconds = {}
        for name in names:
            bar.set_description(f"Checking {name}")
            trial_seconds[name] = trial(name)
            bar.update()
        for (n, p), name in product(sizes, names):  # every model's small table first
            if in_a_hurry and report.timings and time.perf_counter() > start + PATIENCE:
                report.left_out.append(f"{name} at {n:,} rows")
                continue
            bar.set_description(f"Timing {name}, {n:,} x {p:,}")
            forecast = python_forecast(SUBJECTS[name], trial_seconds[name], n, p)
            report.timings += time_backends(name, n, p, python_seconds - forecast)
            bar.update()
    report.timings.sort(key=lambda timing: names.index(timing.model))

    if json is not None:
        Path(json).write_text(report.to_json(), encoding="utf-8")
    if plot is not None:
        report.plot().savefig(plot)
    return report


def backends(with_python: bool) -> list[Backend]:
    """In the order that they run: our threads go before NumPy wakes those of BLAS."""
    threads = sorted({1, usable_cores()}) if instruction_sets() else []
    chosen = [*(Backend("cython", n) for n in threads), NUMPY]
    if with_python:
        chosen.append(PYTHON)
    return chosen


def prepare(subject: Subject, backend: Backend, X: Matrix, y: Vector) -> Tasks:
    model = subject.model(backend=backend.name, n_jobs=backend.threads)
    return subject.tasks(model, X, y)


def trial(name: str) -> float:
    """Check all the backends on a little data. Returns the seconds of plain Python."""
    subject = SUBJECTS[name]
    X, y = subject.simulate(TRIAL_ROWS, TRIAL_COLUMNS)
    answers, seconds = {}, {}
    for backend in backends(subject.python_power is not None):
        start = time.perf_counter()
        for task, call in prepare(subject, backend, X, y).items():
            answers[backend, task] = call()
        seconds[backend] = time.perf_counter() - start
    differences(name, X, answers)
    return seconds.get(PYTHON, np.inf)


def python_forecast(subject: Subject, trial: float, rows: int, columns: int) -> float:
    """Plain Python's seconds, erring high. It decides what runs, and is never shown."""
    wider = max(columns / TRIAL_COLUMNS, 1) ** (subject.python_power or 0)
    return trial * rows / TRIAL_ROWS * wider


def time_backends(name: str, rows: int, columns: int, spare: float) -> list[Timing]:
    """One model at one size. `spare` is the time that plain Python would have left."""
    subject = SUBJECTS[name]
    X, y = subject.simulate(rows, columns)
    let_blas_rest()
    answers, measured = {}, {}
    for backend in backends(with_python=spare > 0):
        is_python = backend == PYTHON  # which needs no warming up
        for task, call in prepare(subject, backend, X, y).items():
            answer, seconds, calls = best_time(call, least_calls=1 if is_python else 3)
            traced = task == FIT and not (is_python and TRACING_COST * seconds > spare)
            answers[backend, task] = answer
            measured[backend, task] = (
                seconds,
                calls,
                peak_bytes(call) if traced else None,
            )
    return [
        Timing(name, rows, columns, task, b.name, b.threads, *measured[b, task], gap)
        for (b, task), gap in differences(name, X, answers).items()
    ]


def differences(
    name: str, X: Matrix, answers: dict[tuple[Backend, str], Any]
) -> dict[tuple[Backend, str], float]:
    """How far each answer is from NumPy's. Raises if one is too far."""
    where = f"{name}, {X.shape[0]:,} x {X.shape[1]:,}"
    return {
        (backend, task): check_agreement(
            answer, answers[NUMPY, task], f"'{task}' on {label(backend)} ({where})"
        )
        for (backend, task), answer in answers.items()
    }


def this_machine() -> Machine:
    return Machine(
        system=f"{platform.system()} {platform.machine()}",
        cores=usable_cores(),
        python=platform.python_version(),
        numpy=np.__version__,
        kernels=instruction_set() if instruction_sets() else None,
    )
