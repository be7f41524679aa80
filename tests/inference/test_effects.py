"""What follows a regression: residuals, intervals, effects, ratios and tables."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from simulated import REGRESSIONS, differences, regression, with_ones

import scratchmle as mle
from scratchmle.models.regression import surface_of

GLMS = {
    "logistic": sm.families.Binomial(),
    "probit": sm.families.Binomial(sm.families.links.Probit()),
    "poisson": sm.families.Poisson(),
}


@pytest.mark.parametrize("name", GLMS)
def test_residuals_and_intervals_match_statsmodels(name):
    make, X, y, more = regression(name)
    ours = make(cov="expected").fit(X, y, **more)
    theirs = sm.GLM(y, with_ones(X), GLMS[name], **more).fit(tol=1e-13)
    for kind in "deviance", "pearson", "response":
        assert_allclose(
            ours.residuals(X, y, kind, **more),
            getattr(theirs, f"resid_{kind}"),
            atol=1e-6,
        )
    assert_allclose(
        np.transpose(ours.predict_interval(X, **more)[1:3]),
        theirs.get_prediction(with_ones(X), **more).conf_int(),
        rtol=1e-6,
    )


def test_negative_binomial_residuals_and_linear_intervals_match_statsmodels():
    make, X, y, _ = regression("negbin")
    ours = make().fit(X, y)
    theirs = sm.GLM(
        y, with_ones(X), sm.families.NegativeBinomial(alpha=ours.dispersion_)
    ).fit(tol=1e-13)
    assert_allclose(ours.residuals(X, y), theirs.resid_deviance, atol=1e-6)
    assert_allclose(ours.residuals(X, y, "pearson"), theirs.resid_pearson, atol=1e-6)
    interval = mle.LinearRegression().fit(X, y).predict_interval(X, 0.9)
    assert_allclose(
        np.transpose(interval[1:3]),
        sm.OLS(y, with_ones(X)).fit().get_prediction().conf_int(alpha=0.1),
    )


@pytest.mark.parametrize("name", REGRESSIONS)
def test_effects_and_intervals_against_differences(name):
    make, X, y, more = regression(name)
    X[:, 2] = X[:, 2] > 0
    model = make().fit(X, y, **more)
    result = model.result_

    def means(theta, rows):
        return np.array(
            [mean.value for mean in surface_of(model, rows, params=theta).means()]
        )

    def effects(theta):
        slopes = differences(
            lambda move: means(theta, X + move).mean(axis=1), np.zeros(3), 1e-2
        )
        slopes[2] = (
            means(theta, X * [1, 1, 0] + [0, 0, 1]) - means(theta, X * [1, 1, 0])
        ).mean(axis=1)
        return slopes.T.ravel()

    def errors(f):
        G = differences(f, result.params)
        return np.sqrt(np.einsum("ai,ab,bi->i", G, result.cov, G))

    table = model.marginal_effects(X, discrete=True)
    assert_allclose(table.estimate, effects(result.params), rtol=1e-6)
    assert_allclose(table.se, errors(effects), rtol=1e-6)
    estimate, lower, upper, se = model.predict_interval(X[:5])
    assert_allclose(
        se.ravel(), errors(lambda theta: means(theta, X[:5]).T.ravel()), rtol=1e-6
    )
    assert ((lower < estimate) & (estimate < upper)).all()
    assert len(model.residuals(X, y, **more)) == len(y)


@pytest.mark.parametrize(
    ("name", "method"),
    [("poisson", "rate_ratios"), ("zip", "rate_ratios"), ("weibull", "time_ratios")],
)
def test_a_ratio_is_what_one_more_unit_does(name, method):
    make, X, y, more = regression(name)
    model = make().fit(X, y, **more)
    ratios, (before, after) = (
        getattr(model, method)(level=0.9),
        model.predict([[0, 0, 0], [1, 0, 0]]),
    )
    assert ratios.names == ["intercept", "x0", "x1", "x2"]
    assert_allclose(ratios.estimate[1], after / before)
    assert_allclose(np.log(ratios.interval), model.result_.conf_int(0.9)[:4])


def test_side_by_side_shows_each_models_rows():
    _, X, y, _ = regression("poisson")
    frame = pd.DataFrame(X, columns=["a_1", "<b>", "c"])
    small = mle.PoissonRegression(cov="HC0").fit(frame[["a_1"]], y)
    large = mle.NegativeBinomialRegression().fit(frame[:250], 3 * y[:250])
    table = mle.side_by_side(small, large)
    rows = {row[0]: row[1:] for row in table.rows}
    assert rows["Observations"] == ["300", "250"]
    assert rows["c"] == ["", f"{large.coef_[2]:.4g}"]
    assert f"({small.result_.se[1]:.4g})" in table
    assert "&lt;b&gt;" in table.to_html()
    assert r"a\_1" in table.to_latex()
    assert "first" in mle.side_by_side({"first": small}).to_markdown()
