"""What theory says must not matter, on seeded data, for every regression and AdaBoost."""

import pickle

import numpy as np
import pytest
from machine import needs_kernels
from numpy.testing import assert_allclose
from simulated import REGRESSIONS, regression

import scratchmle as mle

pytestmark = pytest.mark.parametrize("name", [*REGRESSIONS, "adaboost"])
SEEDS = range(3)


def case(name, seed, n=300):
    if name == "adaboost":
        return mle.AdaBoostClassifier, *regression("multinomial", seed, n)[1:]
    return regression(name, seed, n)


def predictions(model, X):
    return getattr(model, "predict_proba", model.predict)(X)


def assert_same_fit(one, other, X):
    assert_allclose(predictions(one, X), predictions(other, X), rtol=1e-7, atol=1e-9)
    if hasattr(one, "result_"):
        assert_allclose(one.result_.se, other.result_.se, rtol=1e-7)
        assert_allclose(one.result_.bic, other.result_.bic)


@pytest.mark.parametrize("seed", SEEDS)
def test_units_and_offsets_of_columns(name, seed, backend):
    make, X, y, more = case(name, seed)
    rng = np.random.default_rng(seed)
    unit = 10 ** rng.uniform(-200, 200, 3) * rng.choice([-1, 1], 3)
    if name in ("ridge", "adaboost"):  # a prior has a unit, and ties break by order
        unit = np.ones(3) if name == "ridge" else np.abs(unit)
    moved = (X + 10 ** rng.uniform(0, 6, 3)) * unit
    plain, other = (make(backend=backend).fit(rows, y, **more) for rows in (X, moved))
    assert_allclose(
        predictions(other, moved), predictions(plain, X), rtol=1e-6, atol=1e-8
    )
    if name != "adaboost":
        slopes = [j for j, label in enumerate(plain.result_.names) if "x" in label]
        assert_allclose(other.coef_ * unit, plain.coef_, atol=1e-7)
        assert_allclose(
            np.abs(other.result_.statistics[slopes]),
            np.abs(plain.result_.statistics[slopes]),
            atol=1e-6,
        )
        assert_allclose(other.result_.loglik, plain.result_.loglik, rtol=1e-9)


@pytest.mark.parametrize("seed", SEEDS)
def test_order_of_rows_and_weights_as_frequencies(name, seed, backend):
    make, X, y, more = case(name, seed)
    rng = np.random.default_rng(seed)
    counts = rng.integers(0, 4, len(y))
    rows = rng.permutation(np.repeat(np.arange(len(y)), counts))
    # a dropped row may hold anything finite
    wild = np.where(counts[:, None] > 0, X, 1e300)
    weighted = make(backend=backend).fit(wild, y, sample_weight=counts, **more)
    repeated = make(backend=backend).fit(
        X[rows], y[rows], **{k: v[rows] for k, v in more.items()}
    )
    assert_same_fit(weighted, repeated, X)


@pytest.mark.parametrize("size", [1e-12, 1e12])
def test_scale_of_the_weights(name, size):
    if name in ("ridge", "firth"):
        pytest.skip("a prior counts for less as the data grows")
    make, X, y, more = case(name, 0)
    scaled = make().fit(X, y, sample_weight=np.full(len(y), size), **more)
    assert_allclose(
        predictions(scaled, X),
        predictions(make().fit(X, y, **more), X),
        rtol=1e-7,
        atol=1e-9,
    )


@needs_kernels
@pytest.mark.parametrize("seed", SEEDS)
def test_backends_agree(name, seed):
    make, X, y, more = case(name, seed)
    assert_same_fit(
        *(make(backend=b).fit(X, y, **more) for b in ("numpy", "cython")), X
    )


@needs_kernels
def test_any_thread_count_gives_the_same_bits(name):
    make, X, y, more = case(name, 0, n=70_000)
    fits = [make(n_jobs=n_jobs).fit(X, y, **more) for n_jobs in (1, 2, 7)]
    states = [
        (fit.result_.params, fit.result_.cov) if name != "adaboost" else fit.stumps_
        for fit in fits
    ]
    assert len({pickle.dumps(state) for state in states}) == 1


def test_pickles_hold_no_rows_and_fits_change_no_input(name):
    make, X, y, more = case(name, 0, n=20_000)
    for array in (X, y, *more.values()):
        array.flags.writeable = False
    model = make().fit(X, y, **more)
    stored = pickle.dumps(model)
    assert len(stored) < 15_000
    assert_same_fit(pickle.loads(stored), model, X)


def test_nan_is_named_wherever_it_is(name, backend):
    for n in (300, 12_000):
        make, X, y, more = case(name, 0, n)
        X[n - 2, 1] = np.nan
        with pytest.raises(mle.InputError, match=f"'x1'.*NaN.*row {n - 2}"):
            make(backend=backend).fit(X, y, **more)
