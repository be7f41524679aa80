import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from shared_files import tutorial_data
from simulated import binary, with_ones
from sklearn.linear_model import LogisticRegression as TheirLogistic

import scratchmle as mle


@pytest.mark.parametrize("solver", ["newton", "gradient", "bfgs"])
def test_matches_statsmodels(solver, any_backend):
    X, y = binary()
    model = mle.LogisticRegression(solver=solver, backend=any_backend).fit(X, y)
    ours, theirs = model.result_, sm.Logit(y, with_ones(X)).fit(disp=0, tol=1e-12)
    assert model.backend_ == any_backend
    assert_allclose(ours.params, theirs.params, atol=1e-8)
    assert_allclose(ours.cov, theirs.cov_params(), rtol=1e-6)
    assert_allclose(ours.pvalues, theirs.pvalues, rtol=1e-6)
    assert_allclose(ours.conf_int(0.9), theirs.conf_int(0.1), atol=1e-7)
    assert_allclose(
        [ours.loglik, ours.aic, ours.bic, ours.null_loglik, ours.pseudo_r2],
        [theirs.llf, theirs.aic, theirs.bic, theirs.llnull, theirs.prsquared],
    )
    assert_allclose(model.predict_proba(X)[:, 1], theirs.predict(), atol=1e-8)


@pytest.mark.parametrize("solver", ["newton", "gradient", "bfgs"])
@pytest.mark.parametrize("intercept", [True, False])
def test_map_matches_scikit_learn(solver, intercept, backend):
    X, y = binary()
    X = X * [1, 30, 0.01] + 2
    ours = mle.LogisticRegression(
        alpha=4, solver=solver, fit_intercept=intercept, backend=backend
    ).fit(X, y)
    theirs = TheirLogistic(
        C=1 / 4, solver="newton-cholesky", tol=1e-13, fit_intercept=intercept
    ).fit(X, y)
    assert_allclose(ours.coef_, theirs.coef_, atol=1e-7)
    assert_allclose(ours.intercept_, theirs.intercept_, atol=1e-7)
    assert (ours.predict(X) == theirs.predict(X)).all()
    L, r = ours.likelihood(X, y), ours.result_
    assert_allclose(r.loglik, L.value(r.params))
    penalty = np.diag([0.0] * intercept + [4.0] * 3)
    assert_allclose(r.cov, np.linalg.inv(penalty - L.hessian(r.params)), rtol=1e-7)
    assert_allclose(r.k, np.trace(r.cov @ -L.hessian(r.params)))


def test_likelihood_is_in_the_users_units(any_backend):
    X, y = binary()
    X, weights = 5 * X + 20, np.arange(1, 201) / 50
    L = mle.LogisticRegression(backend=any_backend).likelihood(X, y, weights)
    theta, Z = np.array([0.3, -0.1, 0.05, 0.02]), with_ones(X)
    p = 1 / (1 + np.exp(-Z @ theta))
    assert_allclose(L.value(theta), weights @ np.log(np.where(y, p, 1 - p)))
    assert_allclose(L.row_scores(theta), Z * (weights * (y - p))[:, None])
    assert_allclose(L.score(theta), Z.T @ (weights * (y - p)))
    assert_allclose(L.hessian(theta), -(Z.T * weights * p * (1 - p)) @ Z)


def test_probabilities_keep_their_digits_in_both_tails():
    model = mle.LogisticRegression().fit(*binary())
    far = np.outer([-100, 100], model.coef_)
    eta = model.decision_function(far)
    assert_allclose(np.log(model.predict_proba(far).min(axis=1)), -np.abs(eta))


@pytest.mark.parametrize("solver", ["newton", "gradient", "bfgs"])
def test_separation_names_the_columns_and_a_cure_that_works(solver, backend):
    iris = tutorial_data("iris")
    X, y = iris[["petal_length", "sepal_width"]], iris.species == "setosa"
    with pytest.raises(
        mle.SeparationError, match=r"petal_length.*alpha=1\.0"
    ) as caught:
        mle.LogisticRegression(solver=solver, backend=backend).fit(X, y)
    assert caught.value.columns == ["petal_length"]
    assert len(caught.value.trace) > 1
    assert mle.LogisticRegression(alpha=1.0).fit(X, y).score(X, y) == 1


def test_separation_without_an_intercept():
    X, _ = binary()
    with pytest.raises(mle.SeparationError, match="'x0'"):
        mle.LogisticRegression(fit_intercept=False).fit(X[:, :1], X[:, 0] > 0)


def test_all_thirty_cancer_measurements_separate():
    frame = tutorial_data("breast_cancer")
    with pytest.raises(mle.SeparationError):
        mle.LogisticRegression().fit(frame.drop(columns="malignant"), frame.malignant)


@pytest.mark.parametrize("n", [300, 40_000])
@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_each_rare_dummy_that_separates_is_named(n, unit, backend):
    X, y = binary(n=n)
    flags = np.zeros((n, 2))
    flags[np.flatnonzero(y == 1)[5:8], 0] = flags[np.flatnonzero(y == 0)[9], 1] = unit
    with pytest.raises(mle.SeparationError) as caught:
        mle.LogisticRegression(backend=backend).fit(np.hstack([X, flags]), y)
    assert caught.value.columns == ["x3", "x4"]


def test_watching_a_separated_fit_does_not_call_it_converged():
    model = mle.LogisticRegression(n_steps=80).fit([[0], [1], [2], [3]], [0, 0, 1, 1])
    assert not model.result_.converged
    assert "separated" in model.summary()


def test_polynomial_in_a_raw_year_is_the_centred_fit(backend):
    rng = np.random.default_rng(0)
    t = rng.integers(-10, 11, 400).astype(float)
    y = rng.logistic(size=400) < 0.1 * t - 0.01 * t**2
    raw, centred = (
        mle.LogisticRegression(backend=backend)
        .fit(np.column_stack([u, u**2, u**3]), y)
        .result_
        for u in (t + 2010, t)
    )
    assert_allclose(raw.loglik, centred.loglik, rtol=1e-9)
    assert_allclose(raw.params[-1], centred.params[-1], rtol=1e-6)
    assert_allclose(raw.se[-1], centred.se[-1], rtol=1e-6)
