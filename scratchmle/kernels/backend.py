"""Which implementation of the per-row work runs, and on how many threads."""

import os
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from ..base.errors import InputError, SlowBackendWarning, warn
from ..base.options import check_choice, check_count
from .blas import WAKING_SIZES, quiet_blas

NOT_BUILT = (
    "The compiled kernels are missing: scratchmle was installed without a C compiler "
    "or Python's headers. Install those, then install scratchmle again."
)
if Path(__file__).with_name("meson.build").exists():  # it is never installed
    NOT_BUILT = (
        "The compiled kernels are missing: this is scratchmle's source folder, and it "
        "has not been built. Run the README's set-up line, which needs a C compiler "
        "and Python's headers; or start Python in another folder."
    )


class Backend(NamedTuple):
    name: str  # "cython", "numpy" or "python"
    threads: int = 1

    def sharing_cores(self, n_params: int) -> AbstractContextManager[None]:
        """The setting in which to alternate passes with linear algebra. See blas.py."""
        if self.name == "cython" and n_params in WAKING_SIZES:
            return quiet_blas()
        return nullcontext()


NUMPY = Backend("numpy")


def choose_backend(
    backend: str,
    n_jobs: int | None = None,
    *,
    has_loops: bool = False,
    has_kernel: bool = True,
) -> Backend:
    """What a model's `backend` and `n_jobs` options ask for."""
    choices = ("auto", "cython", "numpy", "python")
    check_choice("backend", backend, choices if has_loops else choices[:3])
    if n_jobs is None:
        threads = default_threads()
    elif n_jobs == -1:
        threads = usable_cores()
    else:
        check_count("n_jobs (or None, or -1 for all cores)", n_jobs)
        threads = int(n_jobs)

    if backend == "auto":
        backend = _fastest_backend() if has_kernel else "numpy"
    elif backend == "cython" and not has_kernel:
        raise InputError("This model has no compiled kernel. Use backend='auto'.")
    elif backend == "cython" and not instruction_sets():
        raise InputError(f"{NOT_BUILT} Until then, use backend='numpy'.")
    return Backend(backend, threads)


def check_backend(backend: str) -> None:
    """For a model that takes the option, but runs on NumPy whatever it says."""
    check_choice("backend", backend, ("auto", "cython", "numpy"))


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):  # Linux, where a job may get only some cores
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def default_threads() -> int:
    """One for each core, unless OMP_NUM_THREADS asks for fewer.

    joblib sets that in its workers, so that together they do not swamp the cores. It
    may be a list such as "4,2", whose later numbers are for threads within threads.
    """
    cores = usable_cores()
    try:
        wanted = int(os.environ.get("OMP_NUM_THREADS", "0").split(",")[0])
    except ValueError:  # not a number
        return cores
    return wanted if 1 <= wanted <= cores else cores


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
