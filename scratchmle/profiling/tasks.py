"""Each of a model's tasks on each backend: check that they agree, and then time them."""

import time
from typing import Any

import numpy as np

from ..base.types import Matrix
from ..kernels.backend import NUMPY, Backend, instruction_sets, usable_cores
from .agreement import check_agreement
from .measure import best_time, let_blas_rest, peak_bytes
from .subjects import FIT, SUBJECTS, TRIAL_COLUMNS, TRIAL_ROWS, Subject
from .timing import PYTHON, Timing, label

TRACING_COST = 20  # about how many times slower plain Python runs under tracemalloc


def backends(subject: Subject, with_python: bool) -> list[Backend]:
    """In the order that they run: our threads go before NumPy wakes those of BLAS."""
    is_compiled = subject.has_kernel and instruction_sets()
    threads = sorted({1, usable_cores()}) if is_compiled else []
    chosen = [*(Backend("cython", n) for n in threads), NUMPY]
    if with_python:
        chosen.append(PYTHON)
    return chosen


def trial(name: str) -> float:
    """Check all the backends on a little data. Returns the seconds of plain Python."""
    subject = SUBJECTS[name]
    X, y = subject.simulate(TRIAL_ROWS, TRIAL_COLUMNS)
    answers, seconds = {}, {}
    for backend in backends(subject, subject.python_power is not None):
        start = time.perf_counter()
        for task, call in subject.tasks(subject.on(backend), X, y).items():
            answers[backend, task] = call()
        seconds[backend] = time.perf_counter() - start
    differences(name, X, answers)
    return seconds.get(PYTHON, np.inf)


def time_backends(
    name: str, rows: int, columns: int, spare: float, fit_only: bool
) -> list[Timing]:
    """One model at one size. `spare` is the time that plain Python would have left."""
    subject = SUBJECTS[name]
    X, y = subject.simulate(rows, columns)
    let_blas_rest()
    answers, measured = {}, {}
    for backend in backends(subject, with_python=spare > 0):
        is_python = backend == PYTHON  # which needs no warming up
        tasks = subject.tasks(subject.on(backend), X, y)
        for task, call in ({FIT: tasks[FIT]} if fit_only else tasks).items():
            answer, seconds, calls = best_time(call, least_calls=1 if is_python else 3)
            is_too_slow = is_python and TRACING_COST * seconds > spare
            traced = task == FIT and not (fit_only or is_too_slow)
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
