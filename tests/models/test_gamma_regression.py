"""Gamma regression: a log link, and a shape by maximum likelihood."""

import mpmath
import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import stats
from simulated import columns, differences, regression, with_ones

import scratchmle as mle

_, X, Y, _ = regression("gamma")
WEIGHTS = np.random.default_rng(1).uniform(0.2, 30, len(Y))
GAMMA = sm.families.Gamma(sm.families.links.Log())


@pytest.mark.parametrize("weights", [None, WEIGHTS], ids=["plain", "precision"])
def test_against_statsmodels(weights, backend):
    model = mle.GammaRegression(cov="expected", weighting="precision", backend=backend)
    ours = model.fit(X, Y, weights).result_
    w = np.ones(len(Y)) if weights is None else weights / weights.mean()
    glm = sm.GLM(Y, with_ones(X), GAMMA, var_weights=w)
    theirs = glm.fit(tol=1e-14, scale=1 / model.shape_)
    assert_allclose([ours.params[:4], ours.se[:4]], [theirs.params, theirs.bse], 1e-6)
    assert_allclose(ours.loglik, theirs.llf)
    assert_allclose(
        [ours.deviance, ours.pearson_chi2], [theirs.deviance, theirs.pearson_chi2], 1e-6
    )
    for kind in "deviance", "pearson":  # statsmodels' are for a shape of 1
        residuals = model.residuals(X, Y, kind, sample_weight=weights)
        expected = np.sqrt(model.shape_) * getattr(theirs, f"resid_{kind}")
        assert_allclose(residuals, expected, atol=1e-6)
    assert_allclose(np.log(model.mean_ratios().estimate), ours.params[:4])


def test_a_precision_weight_multiplies_the_shape(backend):
    model = mle.GammaRegression(weighting="precision", backend=backend)
    result, w = model.fit(X, Y, WEIGHTS).result_, WEIGHTS / WEIGHTS.mean()

    def rows(theta):
        shapes, mu = w * theta[-1], np.exp(with_ones(X) @ theta[:-1])
        return stats.gamma.logpdf(Y, shapes, scale=mu / shapes)

    L, theta = model.likelihood(X, Y, WEIGHTS), result.params
    assert_allclose(L.row_scores(theta), differences(rows, theta).T, atol=1e-7)
    assert_allclose(L.score(theta), 0, atol=1e-6)
    assert_allclose(L.hessian(theta), differences(L.score, theta), atol=1e-6)
    # The curvature in the shape is the same whatever y is.
    information = L.expected_information(L.working(theta))
    assert_allclose(information[-1, -1], -L.hessian(theta)[-1, -1])
    null = dict.fromkeys(["x0", "x1", "x2"], 0)
    test = mle.lr_test(model, X, Y, null=null, sample_weight=WEIGHTS)
    assert_allclose(test.statistic, 2 * (result.loglik - result.null_loglik))


def test_simulations_follow_precision_weights():
    model, more = mle.GammaRegression(weighting="precision"), {"sample_weight": WEIGHTS}
    model.fit(X, model.sample(X, params=[1, 0.5, 0, 0, 3], seed=0, **more), **more)
    y = model.sample(X, seed=1, **more)
    boot = mle.bootstrap(
        model.fit(X, y, **more),
        X,
        y,
        kind="parametric",
        n_boot=150,
        seed=0,
        progress=False,
        **more,
    )
    assert_allclose(boot.se, model.result_.se, rtol=0.2)
    study = mle.sampling_distribution(
        model, X, n_sim=150, seed=0, progress=False, **more
    )
    assert (study.coverage > 0.89).all()
    with pytest.raises(mle.InputError, match="only under weighting='precision'"):
        mle.GammaRegression().fit(X, y).sample(X, **more)


@pytest.mark.parametrize("shape", [1e-6, 0.3, 15.9, 16, 1e4, 1e14])
def test_exact_at_any_shape(shape, backend):
    L = mle.GammaRegression(backend=backend).likelihood([[0]], [1.0])

    def loglik(eta, k):
        return k * (mpmath.log(k) - eta - mpmath.exp(-eta)) - mpmath.loggamma(k)

    for eta in -40, -3, -0.11, -0.09, 1e-8, 0.009, 0.011, 0.5, 40:
        with mpmath.workdps(70):
            at = mpmath.mpf(eta), mpmath.mpf(shape)
            orders = [(0, 0), (1, 0), (0, 1), (2, 0), (1, 1), (0, 2)]
            exact = [float(mpmath.diff(loglik, at, order)) for order in orders]
        theta = [eta, 0, shape]
        bends = L.hessian(theta)[[0, 0, 2], [0, 2, 2]]
        assert_allclose(
            [L.value(theta), *L.score(theta)[::2], *bends], exact, rtol=1e-11
        )


@pytest.mark.parametrize("n", [200, 12_000])
@pytest.mark.parametrize("shape", [0.02, 1, 1e4, 1e16])
def test_any_shape_is_found(shape, n, backend):
    X, truth = columns(np.random.default_rng(0), n, 2), [1, 0.5, -1, shape]
    model = mle.GammaRegression(backend=backend)
    result = model.fit(X, model.sample(X, params=truth, seed=0)).result_
    assert (np.abs(result.params - truth) < 4 * result.se).all()


@pytest.mark.parametrize("unit", [1e-290, 1e290])
def test_the_unit_of_y_moves_only_the_intercept(unit, backend):
    plain, scaled = (
        mle.GammaRegression(backend=backend).fit(X, y) for y in (Y, unit * Y)
    )
    moved = plain.result_.params + np.log(unit) * np.eye(5)[0]
    assert_allclose(
        [scaled.result_.params, scaled.result_.se], [moved, plain.result_.se]
    )
    assert_allclose(scaled.result_.pearson_chi2, plain.result_.pearson_chi2)
    for kind in "deviance", "pearson":
        assert_allclose(
            scaled.residuals(X, unit * Y, kind), plain.residuals(X, Y, kind), atol=1e-7
        )


@pytest.mark.parametrize("wild", [1e6, 1e12, -9.97e36])
def test_a_wild_x_leaves_its_column_to_fit_that_row(wild, backend):
    others = mle.GammaRegression().fit(X[1:, 1:], Y[1:])
    rows = np.r_[[[wild, 0, 0]], X[1:]]
    model = mle.GammaRegression(backend=backend).fit(rows, Y)
    assert_allclose(model.coef_[1:], others.coef_, atol=1e-4)
    assert_allclose(model.predict(rows[:1]), Y[0], rtol=1e-3)


@pytest.mark.parametrize("wild", [1e-300, 1e12, 1e300])
def test_a_wild_y_still_solves_the_score_equations(wild, backend):
    y = np.r_[wild, Y[1:]]
    model = mle.GammaRegression(backend=backend).fit(X, y)
    w = np.log(y) - with_ones(X) @ model.result_.params[:4]
    assert_allclose(with_ones(X).T @ np.expm1(w), 0, atol=1e-4)


@pytest.mark.parametrize("n", [50, 12_000])
@pytest.mark.parametrize("alpha", [0, 1])
def test_an_exact_fit_has_no_shape(n, alpha):
    X, model = columns(np.random.default_rng(0), n, 2), mle.GammaRegression(alpha=alpha)
    with pytest.raises(mle.NoMaximumError, match="every y is the same") as caught:
        model.fit(X, np.full(n, 0.1))
    assert caught.value.columns == ["shape"]
    for shift in 0, 1e6:
        with pytest.raises(mle.NoMaximumError, match="columns fit y exactly"):
            model.fit(X + shift, np.exp(1 + X @ [2, -1]))
    with pytest.raises(mle.NoMaximumError, match="3 coefficients can fit every y"):
        model.fit(X[:3], [1, 5, 2])
    assert model.set_params(fit_intercept=False).fit(X, np.full(n, 0.1)).shape_ > 0


@pytest.mark.parametrize("alpha", [10, 100, 400])
def test_under_a_prior_the_higher_of_two_peaks_is_kept(alpha):
    x = np.linspace(-1, 1, 20)[:, None]
    y = mle.GammaRegression().sample(x, params=[0, 1, 1e4], seed=0)
    tops = [
        mle.GammaRegression(alpha=alpha, start=start).fit(x, y)
        for start in ([0, 0, 3], [0, 1, 1e4], None)
    ]
    heights = [m.result_.loglik - alpha * m.coef_[0] ** 2 / 2 for m in tops]
    assert_allclose(heights[2], max(heights[:2]))
    assert alpha < 100 or abs(heights[0] - heights[1]) > 1


def test_with_no_columns_it_is_the_distribution():
    model = mle.GammaRegression().fit_formula("y ~ 1", {"y": Y})
    alone = mle.distributions.Gamma().fit(Y)
    assert_allclose(
        [model.shape_, model.result_.loglik], [alone.shape_, alone.result_.loglik]
    )
    full = mle.GammaRegression().fit(X, Y)
    assert mle.lr_test(alone, full).df == 3
    assert mle.lr_test(mle.distributions.Exponential().fit(Y), full).df == 4


def test_a_zero_is_refused():
    with pytest.raises(mle.InputError, match=r"y must be above 0.*row 1"):
        mle.GammaRegression().fit([[0], [1], [2]], [1, 0, 3])
