"""Threads, forks, interrupts, sizes, and what an import loads."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from machine import needs_kernels, run_python
from numpy.testing import assert_allclose, assert_array_equal
from simulated import binary

import scratchmle as mle

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork and signals")


def test_fits_from_several_threads_at_once(backend):
    problems = [binary(seed, n=50_000) for seed in range(6)]

    def fit(problem):
        return mle.LogisticRegression(backend=backend, n_jobs=2).fit(*problem).coef_

    with ThreadPoolExecutor(6) as pool:
        assert_allclose(
            list(pool.map(fit, problems)), list(map(fit, problems)), rtol=1e-12
        )


@posix_only
def test_fit_in_a_forked_child():
    printed = run_python("""
import multiprocessing
import scratchmle as mle
from scratchmle.profiling.simulated import binary
X, y = binary(100_000, 5)
def fit():
    return mle.LogisticRegression(n_jobs=2).fit(X, y).coef_.tolist()
first = fit()  # so that the parent's threads exist
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(pool.apply_async(fit).get(60) == first)
""")
    assert printed.strip() == "True"


@posix_only
def test_ctrl_c_stops_an_endless_fit_and_the_next_one_works():
    code = """
import signal
import scratchmle as mle
from scratchmle.profiling.simulated import binary
signal.signal(signal.SIGINT, signal.default_int_handler)
X, y = binary(200_000, 10)
try:
    mle.LogisticRegression(n_steps=10**9, verbose=True).fit(X, y)
except KeyboardInterrupt:
    print(mle.LogisticRegression().fit(X, y).result_.converged)
"""
    with subprocess.Popen(
        [sys.executable, "-c", code], stdout=subprocess.PIPE, text=True
    ) as child:
        try:
            child.stdout.readline()
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=60)[0].endswith("True\n")
        finally:
            child.kill()


@pytest.mark.parametrize(
    "model",
    [mle.LogisticRegression(alpha=1), mle.LinearRegression(), mle.PoissonRegression()],
    ids=repr,
)
def test_a_hessian_that_cannot_fit_is_refused(model):
    with pytest.raises(mle.InputError, match=r"320\.0 GB"):
        model.fit(np.broadcast_to(1.0, (1000, 200_000)), np.arange(1000) % 2)


@pytest.mark.parametrize(
    "model", [mle.LogisticRegression(), mle.AdaBoostClassifier()], ids=repr
)
def test_an_id_as_the_label_is_refused(model):
    with pytest.raises(mle.InputError, match="ID"):
        model.fit(np.zeros((100_000, 2)), np.arange(100_000).astype(str))


@needs_kernels
@posix_only
@pytest.mark.parametrize("model", [mle.LogisticRegression, mle.AdaBoostClassifier])
@pytest.mark.parametrize("strides", [(2**24, 1), (1, 2**31)])
def test_offsets_past_two_to_the_31(model, strides, tmp_path):
    X, y = binary(n=300)
    X = (20 * X).astype(np.int8)
    # Holes take no space.
    file = np.memmap(tmp_path / "sparse", np.int8, "w+", shape=2**33)
    far = np.lib.stride_tricks.as_strided(file, X.shape, strides)
    far[:] = X
    assert_array_equal(
        model().fit(far, y).predict_proba(X), model().fit(X, y).predict_proba(X)
    )
    fitted = model().fit(X, y)
    assert_allclose(fitted.predict_proba(far), fitted.predict_proba(X))
    os.remove(file.filename)


def test_import_and_fit_load_nothing_heavy():
    printed = run_python("""
import sys
import scratchmle as mle
for model in mle.LogisticRegression, mle.LinearRegression, mle.RidgeRegression:
    model(backend="numpy").fit([[0], [1], [2], [3]], [0, 1, 0, 1]).result_.se
heavy = "sklearn statsmodels pandas matplotlib scipy.stats scipy.special scipy.linalg"
print([name for name in heavy.split() if name in sys.modules])
""")
    assert printed.strip() == "[]"
