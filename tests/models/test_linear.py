import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import stats
from shared_files import expected_case
from simulated import line, with_ones

import scratchmle as mle


@pytest.mark.parametrize("solver", ["closed_form", "newton", "gradient"])
@pytest.mark.parametrize("intercept", [True, False])
def test_matches_statsmodels(solver, intercept, any_backend):
    X, y = line()
    model = mle.LinearRegression(
        solver=solver, fit_intercept=intercept, backend=any_backend
    )
    ours = model.fit(X, y).result_
    theirs = sm.OLS(y, with_ones(X) if intercept else X).fit()
    assert_allclose(ours.params[:-1], theirs.params, atol=1e-8)
    assert_allclose(ours.params[-1] ** 2, theirs.ssr / len(y))
    assert_allclose(ours.cov[:-1, :-1], theirs.cov_params())
    assert_allclose(ours.pvalues[:-1], theirs.pvalues, rtol=1e-5)
    assert_allclose(ours.conf_int()[:-1], theirs.conf_int(), atol=1e-8)
    assert_allclose([ours.loglik, ours.aic], [theirs.llf, theirs.aic + 2])
    assert_allclose(
        [
            ours.facts[name]
            for name in ("r_squared", "adjusted_r_squared", "f_statistic")
        ],
        [theirs.rsquared, theirs.rsquared_adj, theirs.fvalue],
    )
    assert_allclose(model.predict(X), theirs.predict(), atol=1e-7)
    quantiles = stats.chi2.ppf([0.975, 0.025], theirs.df_resid)
    assert_allclose(ours.conf_int()[-1], np.sqrt(theirs.ssr / quantiles))


def test_estimate_is_the_top_of_the_likelihood(any_backend):
    X, y = line()
    model = mle.LinearRegression(cov="hessian", backend=any_backend).fit(X, y)
    L, r = model.likelihood(X, y), model.result_
    assert_allclose(L.value(r.params), r.loglik)
    assert_allclose(L.score(r.params), 0, atol=1e-9)
    assert_allclose(np.linalg.inv(-L.hessian(r.params)), r.cov, atol=1e-14)


NIST_DIGITS = {"longley": 7, "pontius": 7, "filip": 6, "wampler5": 5}
NIST_DIGITS |= {f"wampler{i}": 7 for i in range(1, 5)}


@pytest.mark.filterwarnings("ignore::scratchmle.BoundaryWarning")
@pytest.mark.parametrize("name", NIST_DIGITS)
def test_nist_certified_digits(name, any_backend):
    case, frame = expected_case(f"nist_{name}")
    model = mle.LinearRegression(backend=any_backend)
    result = model.fit(frame[case["predictors"]], frame.y).result_
    rtol = 10.0 ** -NIST_DIGITS[name]
    assert_allclose(result.params[:-1], list(case["coef"].values()), rtol=rtol)
    assert_allclose(result.se[:-1], list(case["se"]["ols"].values()), rtol=rtol)


@pytest.mark.parametrize("solver", ["closed_form", "newton", "gradient"])
@pytest.mark.parametrize("slope", [0.0, 0.3])
def test_exact_fit_is_on_the_boundary(solver, slope, backend):
    X = line()[0] + 1000
    with pytest.warns(mle.BoundaryWarning, match="sigma"):
        model = mle.LinearRegression(solver=solver, backend=backend)
        model.fit(X, 0.1 + slope * X[:, 0])
    result = model.result_
    assert result.boundary == ["sigma"]
    assert result.params[-1] == 0
    assert np.isnan(result.se[-1])
    assert_allclose(model.coef_, [slope, 0, 0], atol=1e-12)
    assert "boundary" in model.summary()


def test_tiny_noise_is_not_an_exact_fit(backend):
    X, noise = line()
    ordinary = mle.LinearRegression().fit(X, noise).result_
    tiny = mle.LinearRegression(backend=backend).fit(X, X.sum(axis=1) + 1e-9 * noise)
    assert_allclose(tiny.result_.se, 1e-9 * ordinary.se, rtol=1e-6)


@pytest.mark.parametrize("model", [mle.LinearRegression, mle.LogisticRegression])
def test_collinear_columns_are_named(model, backend):
    X, y = line()
    frame = pd.DataFrame(X, columns=["celsius", "wind", "duration"])
    start = 1.7e9 + np.arange(200.0) ** 2
    for extra, blamed in [
        ({"kelvin": frame.celsius + 273.15}, ["celsius", "kelvin"]),
        ({"start": start, "end": start + frame.duration}, ["duration", "start", "end"]),
        ({"ones": 1.0}, ["ones"]),
        ({"tenth": np.tile([0.1 + 0.2, 0.3], 100)}, ["tenth"]),
    ]:
        with pytest.raises(mle.CollinearityError, match="Drop") as caught:
            model(backend=backend).fit(frame.assign(**extra), y > 2)
        assert caught.value.columns == blamed


def test_own_column_of_ones_without_the_intercept():
    X, y = line()
    X[:, 1] += 1.7e9
    own = mle.LinearRegression(fit_intercept=False).fit(with_ones(X), y).result_
    usual = mle.LinearRegression().fit(X, y).result_
    assert_allclose(own.params, usual.params, rtol=1e-6)


def test_more_columns_than_rows_points_to_ridge():
    with pytest.raises(mle.CollinearityError, match="RidgeRegression"):
        mle.LinearRegression().fit(*line(n=5, p=8))
