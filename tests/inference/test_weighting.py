"""What a weight means changes the errors, and never the estimates."""

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from shared_files import analysis
from simulated import REGRESSIONS, line, regression, with_ones

import scratchmle as mle
from scratchmle import distributions as d

WEIGHTS = np.random.default_rng(1).lognormal(0, 0.6, 300)


@pytest.mark.parametrize("kind", ["precision", "sampling"])
def test_against_r(kind, backend):
    case, frame = analysis(f"journals_{kind}_weights")
    model = mle.LinearRegression(backend=backend, **case["options"])
    result = model.fit_formula(case["formula"], frame, **case["fit"]).result_
    assert_allclose(result.params[:-1], case["params"], rtol=1e-9)
    assert_allclose(result.se[:-1], case["se"], rtol=1e-9)
    assert f"Weights: {kind}" in result.summary()


@pytest.mark.parametrize("name", REGRESSIONS)
def test_fractional_weights_are_sampling_weights(name):
    make, X, y, more = regression(name)
    fit, counted = (
        make(weighting=kind).fit(X, y, sample_weight=WEIGHTS, **more)
        for kind in (None, "frequency")
    )
    assert (fit.result_.n, fit.result_.cov_type) == (len(y), "HC0")
    assert_allclose(fit.coef_, counted.coef_, rtol=1e-6)
    assert "Weights: frequency" in counted.summary()
    if name not in ("ridge", "firth"):  # a prior competes with the weights' total
        L, theta = counted.likelihood(X, y, WEIGHTS, **more), counted.result_.params
        bread, scores = np.linalg.inv(L.hessian(theta)), L.row_scores(theta)
        assert_allclose(fit.result_.cov, bread @ scores.T @ scores @ bread, 1e-5, 1e-10)
        for scale in 1e-12, 1e9:
            scaled = make().fit(X, y, sample_weight=scale * WEIGHTS, **more).result_
            assert_allclose(scaled.se, fit.result_.se, rtol=1e-6)
            assert_allclose(scaled.bic, fit.result_.bic)


@pytest.mark.parametrize("cov", ["ols", "HC0", "HC1", "HC2", "HC3", "cluster"])
def test_precision_weights_are_weighted_least_squares(cov):
    X, y = line(n=300)
    groups = {"groups": np.arange(300) % 25} if cov == "cluster" else {}
    ours = mle.LinearRegression(weighting="precision", cov=cov)
    ours.fit(X, y, 7 * WEIGHTS, **groups)
    theirs = sm.WLS(y, with_ones(X), 7 * WEIGHTS).fit(
        cov_type="nonrobust" if cov == "ols" else cov, cov_kwds=groups or None
    )
    assert_allclose(ours.result_.se[:-1], theirs.bse)
    assert_allclose(ours.result_.loglik, theirs.llf)
    assert_allclose(ours.result_.facts["r_squared"], theirs.rsquared)
    pearson = ours.residuals(X, y, "pearson", sample_weight=7 * WEIGHTS)
    assert_allclose(pearson, theirs.wresid / np.sqrt(theirs.ssr / 300))
    with pytest.raises(mle.InputError, match="sample_weight"):
        ours.residuals(X, y, "pearson")


def test_precision_weights_make_a_likelihood_of_the_same_data():
    X, y = line(n=300)
    weighted = mle.LinearRegression(weighting="precision").fit(X, y, WEIGHTS)
    assert (
        mle.compare({"plain": mle.LinearRegression().fit(X, y), "w": weighted}).names[0]
        == "plain"
    )
    smaller = sm.WLS(y, with_ones(X[:, 1:]), WEIGHTS).fit()
    test = mle.lr_test(weighted, X, y, sample_weight=WEIGHTS, null={"x0": 0})
    assert_allclose(test.statistic, 2 * (weighted.result_.loglik - smaller.llf))


def test_the_error_of_a_weighted_mean():
    x = np.random.default_rng(0).normal(size=300)
    mean = np.average(x, weights=WEIGHTS)
    se = np.sqrt(np.sum((WEIGHTS * (x - mean)) ** 2)) / WEIGHTS.sum()
    custom = mle.CustomModel(lambda x, m: -((x - m) ** 2) / 2, {"m": 0.0})
    for model, data in (
        (d.Normal(), x),
        (custom, x),
        (d.MultivariateNormal(), x[:, None]),
    ):
        assert_allclose(
            model.fit(data, sample_weight=50 * WEIGHTS).result_.se[0], se, 1e-6
        )


@pytest.mark.parametrize("weighting", ["sampling", "frequency"])
def test_wide_ridge_has_the_same_sandwich(weighting):
    X, y = line(n=30, p=120)
    wide, narrow = (
        mle.RidgeRegression(9, cov="HC0", weighting=weighting, solver=solver)
        .fit(X, y, 3 * WEIGHTS[:30])
        .result_
        for solver in ("closed_form", "newton")
    )
    assert_allclose(wide.params, narrow.params, rtol=1e-6)
    assert_allclose(wide.se, narrow.se, rtol=1e-6)


def test_leave_one_out_leaves_out_a_whole_sampled_row():
    X, y = line(n=20)
    w = 900 * WEIGHTS[:20]
    ridge = mle.RidgeRegression([500.0]).fit(X, y, w)
    errors = [
        y[i]
        - mle.RidgeRegression(500.0).fit(X, y, w * (np.arange(20) != i)).predict(X)[i]
        for i in range(20)
    ]
    assert_allclose(ridge.loo_errors_, np.average(np.square(errors), weights=w))


@pytest.mark.parametrize(
    ("weighting", "kind"),
    [("sampling", "resample"), ("sampling", "parametric"), ("precision", "parametric")],
)
def test_the_bootstrap_follows_the_weighting(weighting, kind):
    X, y = line(n=300)
    w = 1000 * WEIGHTS
    model = mle.LinearRegression(weighting=weighting).fit(X, y, w)
    boot = mle.bootstrap(
        model, X, y, sample_weight=w, kind=kind, n_boot=400, progress=False
    )
    assert_allclose(boot.se[:-1], model.result_.se[:-1], rtol=0.25)


def test_only_linear_regression_takes_precision_weights():
    make, X, y, _ = regression("poisson")
    for weighting in "precision", "survey":
        with pytest.raises(mle.InputError, match="'frequency', 'sampling', not"):
            make(weighting=weighting).fit(X, y, WEIGHTS)


@pytest.mark.parametrize("name", ["logistic", "multinomial", "poisson", "negbin"])
def test_a_parametric_bootstrap_tallies_large_frequencies(name):
    make, X, y, more = regression(name, n=100)
    more["sample_weight"] = np.full(100, 1e7)
    model = make().fit(X, y, **more)
    boot = mle.bootstrap(
        model, X, y, kind="parametric", n_boot=100, progress=False, **more
    )
    expected = make(cov="expected").fit(X, y, **more).result_.se
    assert_allclose(boot.se, expected, rtol=0.3)


def test_large_frequencies_in_a_distribution():
    x, w = [0, 1, 2, 3], np.array([4e7, 3e7, 2e7, 1e7])
    options = {
        "kind": "parametric",
        "n_boot": 200,
        "progress": False,
        "sample_weight": w,
    }
    boot = mle.bootstrap(d.Poisson().fit(x, sample_weight=w), x, **options)
    assert_allclose(boot.se, 1e-4, rtol=0.2)  # √(λ/n)
    with pytest.raises(mle.InputError, match="kind='resample'"):
        mle.bootstrap(d.Normal().fit(x, sample_weight=w), x, **options)
