"""The head start from a subsample changes the route, and never the answer."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from simulated import binary

import scratchmle as mle

N = 40_000


def plain():
    return binary(n=N, p=4)


def sorted_by_label():
    X, y = plain()
    return X[np.argsort(y)], np.sort(y)


def class_that_the_subsample_misses():
    X, y = plain()
    y[:] = 0
    y[1:200:17] = 1
    return X, y


def dummy_that_the_subsample_misses():
    X, y = plain()
    X[:, 0] = 0
    X[1:400:17, 0] = 1e6
    return X, y


def outlier_that_the_subsample_misses():
    X, y = plain()
    X[1, :2] = 999_999
    return X, y


@pytest.mark.parametrize(
    "make",
    [
        plain,
        sorted_by_label,
        class_that_the_subsample_misses,
        dummy_that_the_subsample_misses,
        outlier_that_the_subsample_misses,
    ],
)
@pytest.mark.parametrize("alpha", [0, 30])
def test_same_answer_as_the_long_way(make, alpha, backend):
    X, y = make()
    quick = mle.LogisticRegression(alpha=alpha, backend=backend).fit(X, y).result_
    long = mle.LogisticRegression(alpha=alpha, start=np.zeros(5)).fit(X, y).result_
    assert_allclose(quick.params / long.se, long.params / long.se, rtol=0, atol=1e-6)
    assert_allclose(quick.se, long.se, rtol=1e-6)
    assert_allclose(quick.loglik, long.loglik, rtol=1e-10)


def test_trace_says_which_steps_used_the_subsample():
    stages = mle.LogisticRegression().fit(*plain()).result_.trace.stages
    assert "subsample" in stages[0]
    assert stages[-1] == "Newton-Raphson"


@pytest.mark.parametrize(
    "options", [{"start": [0] * 5}, {"n_steps": 3}, {"verbose": True}]
)
def test_off_for_a_user_who_is_watching(options):
    trace = mle.LogisticRegression(**options).fit(*plain()).result_.trace
    assert set(trace.stages) == {"Newton-Raphson"}


def test_faults_outside_the_subsample_are_still_found(backend):
    X, y = plain()
    with pytest.raises(mle.CollinearityError):
        mle.LogisticRegression(backend=backend).fit(np.c_[X, X[:, 0] - X[:, 1]], y)
    X[12_345, 2] = np.inf
    with pytest.raises(mle.InputError, match=r"'x2'.*infinity in row 12345"):
        mle.LogisticRegression(backend=backend).fit(X, y)
