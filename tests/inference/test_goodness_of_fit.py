"""The residual deviance and Pearson's χ²."""

import numpy as np
import pytest
import statsmodels.api as sm
from machine import needs_kernels
from numpy.testing import assert_allclose
from shared_files import analysis
from simulated import regression, with_ones

import scratchmle as mle

COUNTS = ["poisson", "negbin", "zip"]


def test_insurance_claims_as_in_r():
    case, frame = analysis("insurance_after_the_fit")
    model = mle.PoissonRegression().fit_formula(case["formula"], frame)
    assert_allclose(model.result_.deviance, case["deviance"], rtol=1e-9)
    assert "Residual deviance: 46.0571 on 52 df" in model.summary()


@pytest.mark.parametrize("weights", [None, "freq_weights", "var_weights"])
@pytest.mark.parametrize("name", ["linear", "poisson", "negbin"])
def test_as_in_statsmodels(name, weights, backend):
    make, X, y, more = regression(name)
    w = None if weights is None else 1.0 + np.arange(len(y)) % 3
    if weights == "var_weights":
        w /= w.mean()
    result = make(backend=backend).fit(X, y, w, **more).result_
    family = {
        "linear": sm.families.Gaussian(),
        "poisson": sm.families.Poisson(),
        "negbin": sm.families.NegativeBinomial(alpha=abs(result.params[-1])),
    }[name]
    given = {} if w is None else {weights: w}
    theirs = sm.GLM(y, with_ones(X), family, **more, **given).fit(tol=1e-13)
    assert_allclose(result.deviance, theirs.deviance, rtol=1e-7)
    assert_allclose(result.pearson_chi2, theirs.pearson_chi2, rtol=1e-6)
    assert result.facts["df_resid"] == theirs.df_resid


@pytest.mark.parametrize("options", [{}, {"alpha": 30.0}, {"fit_intercept": False}])
@pytest.mark.parametrize("n", [50, 70_001])
@pytest.mark.parametrize("name", COUNTS)
def test_each_is_its_residuals_sum_of_squares(name, n, options, backend):
    make, X, y, more = regression(name, n=n)
    X = X.astype(np.float32)
    model = make(backend=backend, **options).fit(X, y, **more)
    result = model.result_
    for kind, total in ("deviance", result.deviance), ("pearson", result.pearson_chi2):
        assert_allclose(
            total, np.sum(model.residuals(X, y, kind, **more) ** 2), rtol=1e-9
        )
    assert_allclose(result.facts["df_resid"], n - result.k + len(result.bounds))


@needs_kernels
def test_any_number_of_threads_gives_the_same_bits():
    make, X, y, more = regression("poisson", n=100_000)
    one, two = (make(n_jobs=k).fit(X, y, **more).result_.facts for k in (1, 2))
    assert one == two


@pytest.mark.parametrize("name", COUNTS)
def test_a_columns_origin_makes_no_difference(name, backend):
    make, X, y, more = regression(name)
    X = np.round(64 * X) / 64
    one, other = (
        make(backend=backend).fit(x, y, **more).result_ for x in (X, X + 2.0**40)
    )
    assert_allclose(other.pearson_chi2, one.pearson_chi2, rtol=1e-7)


@pytest.mark.parametrize("name", COUNTS)
def test_a_wild_zero_that_is_fitted_perfectly_adds_nothing(name, backend):
    make, X, y, _ = regression(name)
    X[0, 0], y[0] = -1e9, 0
    wild, rest = (make(backend=backend).fit(X[i:], y[i:]).result_ for i in (0, 1))
    assert_allclose(wild.deviance, rest.deviance, rtol=1e-7)
    assert_allclose(wild.pearson_chi2, rest.pearson_chi2, rtol=1e-6)


def test_a_sure_zero_whose_rate_overflows(backend):
    _, X, y, _ = regression("zip")
    X[0, 0], y[0] = 1e9, 0
    model = mle.ZeroInflatedPoissonRegression(backend=backend).fit(X, y)
    others = np.sum(model.residuals(X[1:], y[1:], "pearson") ** 2)
    limit = np.exp(-model.inflate_intercept_)  # (1 − π)λ/(1 + πλ) → (1 − π)/π
    assert_allclose(model.result_.pearson_chi2, others + limit)


@pytest.mark.parametrize("name", ["logistic", "multinomial", "weibull", "linear"])
def test_a_summary_leaves_them_out_where_they_judge_nothing(name):
    make, X, y, more = regression(name)
    result = make().fit(X, y, **more).result_
    assert "deviance" not in result.summary()
    expected = {"weibull": np.nan, "linear": result.facts.get("rss")}
    assert_allclose(result.deviance, expected.get(name, -2 * result.loglik))


def test_a_saturated_or_unfinished_fit():
    saturated = mle.PoissonRegression().fit([[0], [1]], [2, 5])
    assert "No degrees of freedom are left" in saturated.summary()
    assert saturated.result_.deviance < 1e-10
    make, X, y, _ = regression("poisson")
    assert np.isnan(make(n_steps=1).fit(X, y).result_.deviance)
