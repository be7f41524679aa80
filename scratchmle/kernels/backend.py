"""Which implementation of the per-row work runs, and on how many threads."""

import os
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any, NamedTuple

from ..base.errors import InputError, SlowBackendWarning, warn
from ..base.options import check_choice, check_count

NOT_BUILT = (
    "The compiled kernels are missing: scratchmle was installed without a C compiler "
    "or Python's headers. Install those, then install scratchmle again."
)


class Backend(NamedTuple):
    name: str  # "cython", "numpy" or "python"
    threads: int = 1


def choose_backend(
    backend: str, n_jobs: int | None = None, *, has_loops: bool = False
) -> Backend:
    """What a model's `backend` and `n_jobs` options ask for."""
    choices = ("auto", "cython", "numpy", "python")
    check_choice("backend", backend, choices if has_loops else choices[:3])
    if n_jobs is None or n_jobs == -1:
        threads = usable_cores()
    else:
        check_count("n_jobs (None or -1 for all cores)", n_jobs)
        threads = int(n_jobs)

    if backend == "auto":
        backend = _fastest_backend()
    elif backend == "cython" and not instruction_sets():
        raise InputError(f"{NOT_BUILT} Until then, use backend='numpy'.")
    return Backend(backend, threads)


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):  # Linux, where a job may get only some cores
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@cache  # so that the warning is given once
def _fastest_backend() -> str:
    if instruction_sets():
        return "cython"
    warn(f"{NOT_BUILT} Until then NumPy runs, which is slower.", SlowBackendWarning)
    return "numpy"


@cache
def instruction_sets() -> list[str]:
    """The builds of the kernels that this CPU can run, slowest first."""
    try:
        return _build("portable").instruction_sets()
    except ModuleNotFoundError:
        return []


def instruction_set() -> str:
    """The build in use: the fastest, unless SCRATCHMLE_INSTRUCTION_SET names one."""
    name = os.environ.get("SCRATCHMLE_INSTRUCTION_SET") or instruction_sets()[-1]
    check_choice("SCRATCHMLE_INSTRUCTION_SET on this CPU", name, instruction_sets())
    return name


def compiled() -> Any:
    """The module that compiled.pyx became."""
    return _build(instruction_set())


@cache
def _build(name: str) -> ModuleType:
    return import_module(f"{__package__}._{name}")
