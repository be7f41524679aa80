"""How many threads run, and that their work gets done whenever it is asked for."""

import subprocess
import sys
import threading

import pytest

from scratchmle.kernels import backend
from scratchmle.kernels.backend import default_threads
from scratchmle.kernels.threads import in_threads


@pytest.fixture
def eight_cores(monkeypatch):
    monkeypatch.setattr(backend, "usable_cores", lambda: 8)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)


def test_each_core_gets_a_thread(eight_cores):
    assert default_threads() == 8


@pytest.mark.parametrize(
    ("setting", "expected"),
    [("1", 1), ("3", 3), (" 2 ", 2), ("4,2", 4), ("4, 2, 1", 4), ("8", 8), ("999", 8)],
)
def test_omp_num_threads_is_a_limit(eight_cores, monkeypatch, setting, expected):
    monkeypatch.setenv("OMP_NUM_THREADS", setting)
    assert default_threads() == expected


@pytest.mark.parametrize("junk", ["", " ", "0", "-1", "2.5", "all", ",2", "²", "1e3"])
def test_junk_in_omp_num_threads_is_ignored(eight_cores, monkeypatch, junk):
    monkeypatch.setenv("OMP_NUM_THREADS", junk)
    assert default_threads() == 8


def test_chunks_run_at_once_and_come_back_in_order():
    all_three = threading.Barrier(3, timeout=60)

    def square(k):
        all_three.wait()
        return k * k

    assert in_threads(square, range(6), 3) == [0, 1, 4, 9, 16, 25]


def test_an_error_in_another_thread_reaches_the_caller():
    both, caller = threading.Barrier(2, timeout=60), threading.current_thread()

    def work(_):
        both.wait()
        if threading.current_thread() is not caller:
            raise RuntimeError("not a shutdown of Python")

    with pytest.raises(RuntimeError, match="not a shutdown"):
        in_threads(work, range(2), 2)


FIT = """
import atexit, threading
import numpy as np
import scratchmle as mle

X = np.random.default_rng(0).normal(size=(50_000, 10))
def fit(n_jobs):
    return mle.LogisticRegression(n_jobs=n_jobs).fit(X, X[::-1, 0] > 0).coef_.tolist()
def report():
    print(fit(2) == expected)
def outlive_main():
    threading.main_thread().join()
    report()
"""


@pytest.mark.parametrize("n_jobs_before", [1, 2])  # without and with a pool of threads
@pytest.mark.parametrize(
    "later",
    ["threading.Thread(target=outlive_main).start()", "atexit.register(report)"],
)
def test_a_fit_after_the_main_thread_has_ended(n_jobs_before, later):
    program = f"{FIT}\nexpected = fit({n_jobs_before})\n{later}"
    ran = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, timeout=300
    )
    assert ran.stdout.strip() == "True", ran.stderr
