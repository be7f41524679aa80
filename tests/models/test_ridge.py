import numpy as np
import pytest
from numpy.testing import assert_allclose
from simulated import differences, line, with_ones
from sklearn.linear_model import Ridge

import scratchmle as mle

SHAPES = [(60, 4), (20, 40), (20, 150)]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("intercept", [True, False])
def test_posterior_is_the_textbook_one(shape, intercept, any_backend):
    X, y = line(0, *shape)
    X, y, weights = X + 3, y + 1000, np.resize([1.0, 2.0, 3.0], len(y))
    model = mle.RidgeRegression(7.0, fit_intercept=intercept, backend=any_backend)
    result = model.fit(X, y, weights).result_
    theirs = Ridge(7.0, fit_intercept=intercept, solver="svd").fit(X, y, weights)
    assert_allclose(model.coef_, theirs.coef_, rtol=1e-7)
    assert_allclose(model.intercept_, theirs.intercept_)

    Z = with_ones(X) if intercept else X
    gram = (Z.T * weights) @ Z
    inverse = np.linalg.inv(gram + np.diag([0] * intercept + [7] * shape[1]))
    df = np.trace(inverse @ gram)
    variance = weights @ (y - theirs.predict(X)) ** 2 / (weights.sum() - df)
    assert_allclose(result.params[-1] ** 2, variance)
    assert_allclose(result.k, df + 1)
    assert_allclose(result.cov[:-1, :-1], variance * inverse, atol=1e-9 * variance)
    assert_allclose(result.se, np.sqrt(result.cov.diagonal()))
    assert_allclose(result.loglik, model.likelihood(X, y, weights).value(result.params))


@pytest.mark.parametrize("solver", ["newton", "gradient"])
def test_optimisers_reach_the_closed_form(solver, any_backend):
    X, y = line()
    climbed = mle.RidgeRegression(30, solver=solver, backend=any_backend).fit(X, y)
    closed = mle.RidgeRegression(30).fit(X, y)
    assert_allclose(climbed.result_.params, closed.result_.params, atol=1e-8)


def leave_one_out_by_refitting(X, y, alpha):
    def error(i):
        fit = Ridge(alpha, solver="svd").fit(np.delete(X, i, 0), np.delete(y, i))
        return y[i] - fit.predict(X[[i]])[0]

    return np.mean([error(i) ** 2 for i in range(len(y))])


@pytest.mark.parametrize("shape", SHAPES)
def test_leave_one_out_equals_refitting(shape):
    X, y = line(1, *shape)
    alphas = [1e-8, 0.5, 40]
    model = mle.RidgeRegression(alphas).fit(X, y)
    expected = [leave_one_out_by_refitting(X, y, alpha) for alpha in alphas]
    assert_allclose(model.loo_errors_, expected, rtol=1e-7)
    assert model.alpha_ == alphas[np.argmin(expected)]
    assert_allclose(model.coef_, mle.RidgeRegression(model.alpha_).fit(X, y).coef_)


def test_leave_one_out_leaves_one_copy_of_a_repeated_row():
    X, y = line(n=20)
    counts = np.resize([1, 3, 0, 2], 20)
    weighted = mle.RidgeRegression([2.0]).fit(X, y, counts).loo_errors_
    repeated = leave_one_out_by_refitting(X.repeat(counts, 0), y.repeat(counts), 2.0)
    assert_allclose(weighted, repeated)


def test_search_finds_the_least_leave_one_out_error():
    X, y = line(n=30, p=12)
    searched = mle.RidgeRegression("loo").fit(X, y)
    fine = mle.RidgeRegression(np.geomspace(1e-4, 1e4, 4000)).fit(X, y)
    assert_allclose(searched.alpha_, fine.alpha_, rtol=0.02)


@pytest.mark.parametrize(("shape", "tau"), [((60, 4), 0.3), ((20, 150), 0.05)])
def test_prior_sd_sets_alpha_to_the_ratio_of_variances(shape, tau):
    X, y = line(0, *shape)
    model = mle.RidgeRegression(prior_sd=tau).fit(X, y)
    assert_allclose(model.alpha_, model.result_.params[-1] ** 2 / tau**2)
    assert_allclose(model.coef_, Ridge(model.alpha_).fit(X, y).coef_)


def test_prior_that_leaves_no_noise_has_no_maximum():
    with pytest.raises(mle.NoMaximumError, match="prior_sd"):
        mle.RidgeRegression(prior_sd=1e3).fit(*line(0, 20, 150))


def test_very_wide_data_needs_no_square_matrix():
    X, y = line(n=10, p=50_000)
    model = mle.RidgeRegression().fit(X, y)
    assert_allclose(model.coef_, Ridge().fit(X, y).coef_, atol=1e-9)
    assert np.isfinite(model.result_.se).all()
    with pytest.raises(mle.InputError, match="limit"):
        _ = model.result_.cov


def test_repeated_and_constant_columns_share_and_vanish(backend):
    X, y = line()
    X = np.column_stack([1e3 * X[:, 0], 1e3 * X[:, 0], np.full(200, 0.1)])
    coef = mle.RidgeRegression(backend=backend).fit(X, y).coef_
    single = mle.RidgeRegression(0.5).fit(X[:, :1], y).coef_[0]
    assert_allclose(coef, [single / 2, single / 2, 0], rtol=1e-6, atol=1e-15)


@pytest.mark.parametrize("alpha", [30.0, "loo"])
def test_the_likelihood_carries_the_prior(alpha):
    X, y = line()
    model = mle.RidgeRegression(alpha).fit(X, y)
    for L in model.likelihood(X, y), mle.RidgeRegression(alpha).likelihood(X, y):
        phi, sigma = L.working(model.result_.params), model.result_.params[-1]
        assert_allclose(L.value(model.result_.params), model.result_.loglik)
        assert_allclose(L.log_posterior(phi, 1).score[:-1], 0, atol=1e-8)
        value, score, hessian = L.log_prior(phi, 2)
        assert_allclose(value, -model.alpha_ * np.sum(model.coef_**2) / (2 * sigma**2))
        for order, exact in enumerate([score, hessian]):
            slopes = differences(lambda p, L=L, i=order: L.log_prior(p, 2)[i], phi)
            assert_allclose(exact, slopes, atol=1e-8)


@pytest.mark.parametrize("make", [mle.RidgeRegression, mle.LogisticRegression])
@pytest.mark.parametrize("unit", [1e4, 1e7, 1e9, 1e11])
def test_a_prior_splits_dependent_columns_exactly(make, unit, backend):
    """Of all the splits with the same fit, it takes the one that is shortest."""
    rng = np.random.default_rng(0)
    x, z = np.round(unit * rng.normal(size=(2, 200)))
    y = 1.0 * (unit * rng.logistic(size=200) < x + z)
    X = np.c_[x, x, 3 * x, z, x + z, 0 * x]
    a, b, c, of_z, of_sum, of_0 = make(alpha=1, backend=backend).fit(X, y).coef_.ravel()
    assert_allclose([b, c, of_sum], [a, 3 * a, a + of_z], rtol=1e-11)
    assert of_0 == 0
