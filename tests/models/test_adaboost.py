"""AdaBoostClassifier against reference values, scikit-learn and theory."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from shared_files import expected_case, hard_case
from sklearn import ensemble
from sklearn.utils.estimator_checks import check_estimator

from scratchmle import AdaBoostClassifier
from scratchmle.base.errors import InputError, NoMaximumError, NotFittedError
from scratchmle.kernels.backend import instruction_sets

BACKENDS = ["numpy", "python", *(["cython"] if instruction_sets() else [])]
each_criterion = pytest.mark.parametrize("criterion", ["gini", "error"])


def simulate(n=200, K=2, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 4)).astype(np.float32).astype(float)
    return X, (X @ rng.normal(size=(4, K)) + rng.gumbel(size=(n, K))).argmax(axis=1)


def questions(model):
    return [stump[:4] for stump in model.stumps_]


def test_heart_round_by_round(any_backend):
    case, frame = expected_case("heart_adaboost")
    rounds = case["extra"]["rounds"]
    train, test = (
        (part[case["predictors"]], part[case["response"]])
        for part in (frame[frame.train == 1], frame[frame.train == 0])
    )
    model = AdaBoostClassifier(backend=any_backend).fit(*train)
    features, thresholds, *_ = zip(*model.stumps_, strict=True)
    assert model.feature_names_in_[list(features)].tolist() == rounds["feature"]
    assert_allclose(thresholds, rounds["threshold"], rtol=1e-15)
    assert_allclose(model.estimator_errors_, rounds["weighted_error"], rtol=1e-13)
    assert_allclose(model.estimator_weights_, rounds["alpha"], rtol=1e-12)
    for (X, y), name in ((train, "train_errors"), (test, "test_errors")):
        assert [(guess != y).sum() for guess in model.staged_predict(X)] == rounds[name]
        assert (model.predict(X) != y).sum() == case["results"][name]


@pytest.mark.parametrize(("K", "rate"), [(2, 1), (3, 1), (5, 0.5), (4, 1.5)])
def test_matches_scikit_learn(K, rate):
    X, y = simulate(600, K)
    weights = np.random.default_rng(1).uniform(0.5, 2, len(y))
    options = {"n_estimators": 40, "learning_rate": rate}
    ours = AdaBoostClassifier(**options).fit(X, y, weights)
    theirs = ensemble.AdaBoostClassifier(**options, random_state=0).fit(X, y, weights)
    for name in ("estimator_errors_", "estimator_weights_", "feature_importances_"):
        assert_allclose(getattr(ours, name), getattr(theirs, name), rtol=1e-10)
    assert_array_equal(ours.predict(X), theirs.predict(X))
    scale = K / (K - 1) / ours.estimator_weights_.sum()
    assert_allclose(
        ours.decision_function(X) * scale, theirs.decision_function(X), atol=1e-12
    )
    assert_allclose(
        list(ours.staged_score(X, y, weights)), list(theirs.staged_score(X, y, weights))
    )


def test_passes_scikit_learns_checks():
    with pytest.warns(UserWarning, match="does not inherit"):
        check_estimator(AdaBoostClassifier(), on_skip=None)


def test_perfect_stump_on_timestamps(any_backend):
    case = hard_case("adaboost_perfect_stump_timestamp")
    model = AdaBoostClassifier(backend=any_backend).fit(case["X"], case["y"])
    assert model.predict(case["X_new"]).tolist() == case["expect"]["predict"]
    assert model.estimator_errors_.tolist() == [0]
    assert np.isfinite(model.decision_function(case["X_new"])).all()
    assert "perfect stump" in model.summary()
    assert "<= 1750000017 " in model.summary()


@each_criterion
def test_xor_has_no_stump_to_start_from(any_backend, criterion):
    X, y = [[0, 0], [0, 1], [1, 0], [1, 1]] * 3, [0, 1, 1, 0] * 3
    for weights in (None, [0.1] * 12):
        with pytest.raises(NoMaximumError, match="No stump beats chance"):
            AdaBoostClassifier(backend=any_backend, criterion=criterion).fit(
                X, y, weights
            )


@pytest.mark.parametrize(
    ("pair", "dtype"),
    [
        ((1.0, 1 + 2**-52), "f8"),
        ((1 + 2**-52, 1 + 2**-51), "f8"),  # the midpoint rounds up
        ((1 + 2**-23, 1 + 2**-22), "f4"),
        ((1.6e308, 1.7e308), "f8"),
        ((-1.7e308, 1.7e308), "f8"),
        ((0, 5e-324), "f8"),
        ((-5e-324, 0), "f8"),
        ((-128, 127), "i1"),
    ],
)
def test_threshold_parts_any_two_values(any_backend, pair, dtype):
    X = np.array(pair, dtype)[:, None]
    model = AdaBoostClassifier(backend=any_backend).fit(X, ["low", "high"])
    assert pair[0] <= model.stumps_[0].threshold < pair[1]
    assert model.predict(X).tolist() == ["low", "high"]
    assert model.predict([[model.stumps_[0].threshold]]) == "low"


@each_criterion
@pytest.mark.parametrize("seed", range(12))
def test_ties_break_alike_however_the_rows_come(criterion, seed):
    rng = np.random.default_rng(seed)
    X, y = rng.integers(0, 5, (30, 3)), np.arange(30) % (2 + seed % 2)
    X = np.column_stack([X, -X])
    counts, order = rng.integers(0, 4, 30), rng.permutation(30)

    def fit(*data, **options):
        return AdaBoostClassifier(criterion=criterion, **options).fit(*data)

    model = fit(X, y, counts)
    assert not model.feature_importances_[3:].any()
    assert fit(X[order], y[order], counts[order]).stumps_ == model.stumps_
    for backend in BACKENDS:
        assert fit(X, y, counts, backend=backend).stumps_ == model.stumps_
    for other in (
        fit(X.repeat(counts, axis=0), y.repeat(counts)),
        fit(X, y, counts * 1e-300),
        fit(X, y, counts * 5e307),
    ):
        assert questions(other) == questions(model)
        assert_allclose(other.estimator_errors_, model.estimator_errors_, atol=1e-12)


def test_only_the_order_of_a_columns_values_matters():
    X, y = simulate(K=3)
    model, moved = AdaBoostClassifier().fit(X, y), np.exp(X) * 1e-3 + 1e3
    assert_array_equal(
        AdaBoostClassifier().fit(moved, y).predict_proba(moved), model.predict_proba(X)
    )


@pytest.mark.parametrize("counts", [[[30, 10], [5, 20]], [[6, 3, 1], [2, 2, 5]]])
def test_probabilities_reach_the_class_shares(counts):
    """One 0/1 column can fit any shares, so the loss's minimum is at the truth."""
    counts = np.array(counts)
    x, y = np.indices(counts.shape).reshape(2, -1)
    model = AdaBoostClassifier(n_estimators=500).fit(x[:, None], y, counts.ravel())
    shares = counts / counts.sum(axis=1, keepdims=True)
    assert_allclose(model.predict_proba([[0], [1]]), shares, atol=1e-5)
    assert "no further stump beats chance" in model.summary()


def test_constant_columns_give_the_majority(any_backend):
    model = AdaBoostClassifier(backend=any_backend).fit(np.ones((4, 2)), [0, 1, 1, 1])
    assert questions(model) == [(0, np.inf, 1, 1)]
    assert_allclose(model.predict_proba([[5, -5]]), [[0.25, 0.75]])
    assert not model.feature_importances_.any()
    assert "(every row)" in model.summary()


@pytest.mark.parametrize(("rounds", "rate"), [(5000, 1), (1500, 3), (1500, 1e5)])
def test_weights_survive_long_and_violent_fits(rounds, rate):
    X, y = simulate(40)
    model = AdaBoostClassifier(n_estimators=rounds, learning_rate=rate).fit(X, y)
    assert len(model.stumps_) == rounds
    assert np.isfinite(model.decision_function(X)).all()
    assert_allclose(model.predict_proba(X).sum(axis=1), 1)
    assert_allclose([w.sum() for w in model.staged_weights(X, y)], 1)
    assert rate > 2 or model.score(X, y) == 1


@pytest.mark.parametrize("K", [2, 3])
def test_each_stage_is_the_shorter_fit(K):
    X, y = simulate(K=K)
    model = AdaBoostClassifier(n_estimators=8).fit(X, y)
    for name in ("predict", "predict_proba", "decision_function"):
        stages = list(getattr(model, f"staged_{name}")(X))
        for rounds in (1, 5, 8):
            shorter = AdaBoostClassifier(n_estimators=rounds).fit(X, y)
            assert_array_equal(stages[rounds - 1], getattr(shorter, name)(X))


def test_row_weights_are_shares_of_the_exponential_loss():
    X, y = simulate(K=3)
    counts = np.arange(len(y)) % 3
    model = AdaBoostClassifier(n_estimators=10).fit(X, y, counts)
    first, *later = model.staged_weights(X, y, counts)
    assert_allclose(first, counts / counts.sum())
    assert len(later) == 9
    for weights, votes in zip(later, model.staged_decision_function(X), strict=False):
        loss = counts * np.exp(-votes[np.arange(len(y)), y])
        assert_allclose(weights, loss / loss.sum())
    with pytest.raises(InputError, match="not the data of the fit"):
        list(model.staged_weights(X, y))


def test_names_and_labels_reach_the_summary():
    X = pd.DataFrame({"flat": 0.0, "<b>age</b>": [20, 30, 40, 50, 60]})
    y = pd.Categorical(["well", "well", "ill", "ill", "well"])
    model = AdaBoostClassifier(n_estimators=1).fit(X, y)
    assert model.predict(X).tolist() == ["well", "well", "ill", "ill", "ill"]
    table = model.summary()
    assert table.rows == [["1", "<b>age</b> <= 35", "well", "ill", "0.2", "1.38629"]]
    assert "Positive class: 'well' (against 'ill')" in table.caption
    with pytest.raises(InputError, match="another order"):
        model.predict(X.iloc[:, ::-1])


@pytest.mark.parametrize(("value", "word"), [(np.nan, "NaN"), (-np.inf, "infinity")])
def test_values_that_are_not_finite_are_named(any_backend, value, word):
    X, y = simulate(30)
    model = AdaBoostClassifier(n_estimators=1, backend=any_backend).fit(X, y)
    before = pickle.dumps(model)
    X[7, 3] = value
    for call in (lambda X: model.fit(X, y), model.predict, model.staged_predict):
        with pytest.raises(InputError, match=f"'x3' of X contains {word}.* row 7"):
            call(X)
    assert pickle.dumps(model) == before


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("n_estimators", 0),
        ("n_estimators", 2.5),
        ("learning_rate", 0),
        ("learning_rate", 1e308),
        ("criterion", "entropy"),
    ],
)
def test_bad_options_are_named(name, value):
    with pytest.raises(InputError, match=name):
        AdaBoostClassifier(**{name: value}).fit(*simulate())


def test_use_before_fit():
    for call in (lambda m: m.summary(), lambda m: m.staged_predict([[1.0]])):
        with pytest.raises(NotFittedError):
            call(AdaBoostClassifier())


def test_pickle_holds_no_rows():
    X, y = simulate(20_000)
    model = AdaBoostClassifier(n_estimators=10).fit(X, y)
    assert len(pickle.dumps(model)) < 3000
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict(X), model.predict(X))


def test_fits_from_several_threads_at_once():
    X, y = simulate(200_000)

    def fit(n_jobs):
        return AdaBoostClassifier(n_estimators=3, n_jobs=n_jobs).fit(X, y).stumps_

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(fit, [2, 2, 3])) == [fit(1)] * 3
