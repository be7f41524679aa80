import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special, stats
from shared_files import expected_case, hard_case, tutorial_data
from simulated import gaussian_classes
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import scratchmle as mle
from scratchmle import CollinearityError, GaussianClassifier, InputError

KINDS = ["full", "pooled", "diagonal", "spherical"]
each_kind = pytest.mark.parametrize("kind", KINDS)


@pytest.mark.parametrize("name", ["iris_gaussian", "satellite_gaussian"])
@pytest.mark.parametrize("priors", ["equal", "empirical"])
@pytest.mark.parametrize(
    ("method", "kind"), [("qda", "full"), ("lda", "pooled"), ("naive", "diagonal")]
)
def test_agrees_with_r(name, priors, method, kind, backend):
    case, frame = expected_case(name)
    train = test = frame
    if "train" in frame:
        train, test = frame[frame.train == 1], frame[frame.train == 0]
    columns, response = case["predictors"], case["response"]
    model = GaussianClassifier(
        covariance=kind, priors=priors if priors == "equal" else None, backend=backend
    ).fit(train[columns], train[response])
    expected = case["results"][f"{method}_{priors}"]
    report = model.accuracy(test[columns], test[response])
    assert report.confusion.tolist() == expected["confusion"]
    assert_allclose(report.overall, expected["accuracy"], rtol=1e-12)
    assert_allclose(report.kappa, expected["kappa"], rtol=1e-12)
    assert_allclose(
        model.predict_proba(test[columns])[:5], expected["posterior_first5"], rtol=1e-9
    )
    assert_allclose(model.means_, case["extra"]["means"], rtol=1e-12)
    if kind == "full":
        assert_allclose(model.covariances_, case["extra"]["covariances"], rtol=1e-10)


def test_small_units(backend):
    case = hard_case("qda_small_units")
    model = GaussianClassifier(backend=backend).fit(case["X"], case["y"])
    assert model.predict(case["X_new"]).tolist() == case["expect"]["predict"]
    assert_allclose(model.predict_proba(case["X_new"]), case["expect"]["proba"], 1e-9)


def test_constant_within_a_class(backend):
    case = hard_case("qda_constant_within_class")
    X = pd.DataFrame(case["X"], columns=case["columns"])
    with pytest.raises(CollinearityError, match="covariance='pooled'") as caught:
        GaussianClassifier(backend=backend).fit(X, case["y"])
    assert all(word in str(caught.value) for word in case["expect"]["must_name"])
    assert not any(w in str(caught.value) for w in case["expect"]["must_not_name"])
    assert GaussianClassifier(covariance="pooled").fit(X, case["y"]).score(X, case["y"])


@each_kind
@pytest.mark.parametrize("shrinkage", [0, 0.3])
def test_is_bayes_rule_on_scipys_densities(kind, shrinkage, backend):
    X, y = gaussian_classes()
    own = np.array([np.cov(X[y == k].T, bias=True) for k in range(3)])
    pooled = np.average(own, axis=0, weights=np.bincount(y))
    S = {
        "full": own,
        "pooled": np.array([pooled] * 3),
        "diagonal": own * np.eye(3),
        "spherical": np.array([pooled.trace() / 3 * np.eye(3)] * 3),
    }[kind]
    S = (1 - shrinkage) * S + shrinkage * S * np.eye(3)
    priors = [0.2, 0.5, 0.3]
    normals = [
        stats.multivariate_normal(X[y == k].mean(axis=0), S[k]) for k in range(3)
    ]
    joint = np.log(priors) + np.column_stack([normal.logpdf(X) for normal in normals])

    model = GaussianClassifier(
        covariance=kind, shrinkage=shrinkage, priors=priors, backend=backend
    ).fit(X, y)
    assert_allclose(model.covariances_, S, atol=1e-13)
    assert_allclose(model.variances_, S.diagonal(axis1=1, axis2=2))
    assert_allclose(
        model.predict_log_proba(X), special.log_softmax(joint, 1), atol=1e-10
    )
    assert_allclose(model.predict_proba(X), special.softmax(joint, 1), rtol=1e-9)
    assert_array_equal(model.predict(X), joint.argmax(axis=1))
    squares = [
        2 * (normal.logpdf(normal.mean) - normal.logpdf(X)) for normal in normals
    ]
    assert_allclose(model.mahalanobis(X).T, squares, atol=1e-10)
    Q, linear, constant = model.boundary(2, 0)
    odds = np.einsum("ij,jk,ik->i", X, Q, X) + X @ linear + constant
    assert_allclose(odds, joint[:, 2] - joint[:, 0], atol=1e-10)
    assert Q.any() == (kind in ("full", "diagonal"))


@each_kind
@pytest.mark.parametrize(
    ("unit", "offset"), [(1, 1e12), (1e-200, 0), (1e200, 0), ([1e-9, 1, 1e9], 0)]
)
def test_units_and_offsets_do_not_matter(kind, unit, offset, backend):
    X, y = gaussian_classes()
    unit = np.max(unit) if kind == "spherical" else unit
    model = GaussianClassifier(covariance=kind, backend=backend)
    expected, moved = model.fit(X, y).predict_proba(X), X * unit + offset
    assert_allclose(model.fit(moved, y).predict_proba(moved), expected, rtol=1e-9)


@each_kind
def test_weights_are_frequencies_in_any_order(kind, backend):
    X, y = gaussian_classes(K=10, n=600)
    rng = np.random.default_rng(1)
    weights = rng.integers(4, size=len(y)) * (y != 4)
    rows = rng.permutation(np.repeat(np.arange(len(y)), weights))
    weighted = GaussianClassifier(covariance=kind, backend=backend).fit(X, y, weights)
    repeated = GaussianClassifier(covariance=kind).fit(X[rows], y[rows])
    assert_allclose(
        weighted.decision_function(X), repeated.decision_function(X), 0, 1e-9
    )
    assert weighted.summary() == repeated.summary()


@each_kind
def test_any_thread_count_gives_the_same_bits(kind, backend):
    X, y = gaussian_classes(n=200_000)
    one, three = (
        GaussianClassifier(covariance=kind, backend=backend, n_jobs=n).fit(X, y)
        for n in (1, 3)
    )
    assert_array_equal(one.predict_proba(X), three.predict_proba(X))


def test_a_linear_boundary_holds_far_from_the_data(backend):
    X, y = [[-1.0], [-3], [1], [3]], [0, 0, 1, 1]
    model = GaussianClassifier(covariance="pooled", backend=backend).fit(X, y)
    assert_allclose(model.decision_function([[1e18], [-1e18]]), [4e18, -4e18])


def test_a_loss_moves_the_threshold(backend):
    X, y = gaussian_classes(K=2)
    labels = np.array(["well", "ill"])[y]
    frame = pd.DataFrame(
        [[0, 1], [9, 0]], index=["well", "ill"], columns=["well", "ill"]
    )
    for loss in (frame, frame.to_dict("index"), [[0, 9], [1, 0]]):
        model = GaussianClassifier(loss=loss, backend=backend).fit(X, labels)
        assert_array_equal(
            model.predict(X) == "ill", model.predict_proba(X)[:, 0] > 0.1
        )


@each_kind
def test_a_class_with_prior_zero_never_wins(kind, backend):
    X, y = gaussian_classes()
    priors = {2: 0.5, 1: 0.5, 0: 0}
    model = GaussianClassifier(covariance=kind, priors=priors, backend=backend).fit(
        X, y
    )
    assert set(model.predict(X)) == {1, 2}
    assert not model.predict_proba(X)[:, 0].any()


def test_rejection_and_confidence_follow_the_chi_square(backend):
    X, y = gaussian_classes(n=40_000, K=2)
    X[y == 1] += 100
    model = GaussianClassifier(reject_fraction=0.05, backend=backend).fit(X, y)
    tail = stats.chi2.sf(model.mahalanobis(X).min(axis=1), 3)
    assert_array_equal(model.predict(X), np.where(tail < 0.05, -1, y))
    assert model.score(X, y) == pytest.approx(0.95, abs=0.004)
    cuts = [
        0.005,
        0.01,
        0.025,
        0.05,
        0.1,
        0.25,
        0.5,
        0.75,
        0.9,
        0.95,
        0.975,
        0.99,
        0.995,
    ]
    assert_array_equal(model.confidence(X), 14 - np.digitize(tail, cuts))
    assert set(model.confidence(X)) == set(range(1, 15))


def test_collinear_columns_are_named_and_the_cures_work():
    X, y = gaussian_classes(p=4)
    X[y == 1, 3] = 0.1 * X[y == 1, 0] - X[y == 1, 2] + 1e9
    with pytest.raises(CollinearityError, match=r"class 1 .*shrinkage=0\.1") as caught:
        GaussianClassifier().fit(X, y)
    assert caught.value.columns == ["x0", "x2", "x3"]
    for cure in ({"shrinkage": 0.1}, {"covariance": "diagonal"}):
        assert GaussianClassifier(**cure).fit(X, y).score(X, y) > 0.5
    with pytest.raises(CollinearityError, match="3 rows"):
        GaussianClassifier().fit(X[:6], [0, 0, 0, 1, 1, 1])
    with pytest.raises(CollinearityError, match="'x4' never varies within any class"):
        GaussianClassifier().fit(np.column_stack([X, np.ones(len(X))]), y)


@pytest.mark.parametrize(
    "option",
    [
        {"covariance": "tied"},
        {"priors": [0.5, 0.5]},
        {"priors": [1, 1, 1]},
        {"priors": {0: 0.5, 1: 0.2, 7: 0.3}},
        {"priors": "uniform"},
        {"loss": [1, 2, 3]},
        {"shrinkage": 2},
        {"reject_fraction": 1},
        {"nodata": "none"},
        {"unclassified": 1},
        {"unclassified": "none"},
    ],
)
def test_a_bad_option_is_named_and_changes_nothing(option):
    X, y = gaussian_classes()
    model = GaussianClassifier().fit(X, y)
    means = model.means_
    with pytest.raises(InputError, match=next(iter(option))):
        model.set_params(**option).fit(X + 1, y)
    assert model.means_ is means


@each_kind
@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_table_with_a_hole_is_refused(kind, bad, backend):
    X, y = gaussian_classes()
    model = GaussianClassifier(covariance=kind, backend=backend).fit(X, y)
    X[7, 1] = bad
    for call in (
        model.predict,
        model.predict_proba,
        model.mahalanobis,
        model.confidence,
    ):
        with pytest.raises(InputError, match=r"'x1' .* row 7"):
            call(X)
    with pytest.raises(InputError, match=r"'x1' .* row 7"):
        model.fit(X, y)


def test_limits(backend):
    with pytest.raises(InputError, match="covariance='diagonal'"):
        GaussianClassifier().fit(np.zeros((4, 200_000)), [0, 0, 1, 1])
    with pytest.raises(InputError, match="overflows"):
        GaussianClassifier(backend=backend).fit(*gaussian_classes()).predict(
            [[1e300, 0, 0]]
        )


def test_data_as_people_hold_it():
    X, y = gaussian_classes(K=2)
    X = np.round(8 * X)
    X.flags.writeable = False
    expected = GaussianClassifier().fit(X, y).predict_proba(X)
    frames = [pd.DataFrame(X).astype("Int64"), pl.DataFrame(X)]
    for held in [X.tolist(), X.astype(">i2"), X.astype("f4"), np.ma.array(X), *frames]:
        for labels in [y == 1, 2 * y - 1, pd.Categorical(np.array(["a", "b"])[y])]:
            model = GaussianClassifier().fit(held, labels)
            assert_allclose(model.predict_proba(held), expected, rtol=1e-10)
            assert model.predict(held).dtype == model.classes_.dtype


# These checks' data has a column that is constant within a class, so no maximum exists.
SINGULAR = {
    "check_sample_weights_shape",
    "check_sample_weights_not_overwritten",
    "check_sample_weight_equivalence_on_dense_data",
}


@pytest.mark.parametrize("kind", ["full", "spherical"])
def test_passes_scikit_learns_checks(kind):
    with pytest.warns(UserWarning, match="does not inherit"):
        results = check_estimator(
            GaussianClassifier(covariance=kind), on_skip=None, on_fail=None
        )
    failed = {
        r["check_name"]: r["exception"] for r in results if r["status"] == "failed"
    }
    assert set(failed) <= (SINGULAR if kind == "full" else set())
    assert all(isinstance(error, CollinearityError) for error in failed.values())


def test_grid_search_summary_and_pickle():
    iris = tutorial_data("iris")
    X, y = iris.drop(columns="species"), iris["species"]
    pipeline = make_pipeline(StandardScaler(), GaussianClassifier())
    search = GridSearchCV(pipeline, {"gaussianclassifier__covariance": KINDS}).fit(X, y)
    assert search.best_score_ > 0.95
    assert "5.006 (0.349)" in GaussianClassifier().fit(X, y).summary()

    X, y = gaussian_classes(n=20_000)
    model = GaussianClassifier().fit(X, y)
    saved = pickle.dumps(model)
    assert len(saved) < 3_000
    assert_array_equal(pickle.loads(saved).predict_proba(X), model.predict_proba(X))


@pytest.mark.parametrize("make", [GaussianClassifier, mle.MultinomialNaiveBayes])
def test_a_formula_makes_the_columns_of_new_rows(make):
    iris = tutorial_data("iris")
    X = np.column_stack([np.sqrt(iris.petal_length), iris.sepal_width])
    plain = make().fit(X, iris.species)
    model = make().fit_formula("species ~ np.sqrt(petal_length) + sepal_width", iris)
    assert_allclose(model.predict_proba(iris), plain.predict_proba(X))
    assert model.score(iris, iris.species) == plain.score(X, iris.species)
