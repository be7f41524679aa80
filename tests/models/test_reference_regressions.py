"""Regressions on real data, against values from R."""

from functools import partial

import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import stats
from shared_files import expected_case
from simulated import with_ones

import scratchmle as mle

MODELS = {
    "logit": mle.LogisticRegression,
    "linear": mle.LinearRegression,
    "probit": mle.ProbitRegression,
    "poisson": mle.PoissonRegression,
    "negbin": mle.NegativeBinomialRegression,
    "zip": mle.ZeroInflatedPoissonRegression,
    "multinomial": mle.LogisticRegression,
    "weibull_regression": mle.WeibullRegression,
    "firth_logit": partial(mle.LogisticRegression, firth=True),
}
WITH_EFFECTS = [
    "spector_logit",
    "heart_logit",
    "spector_probit",
    "toy_probit",
    "toy_poisson",
    "biochemists_poisson",
    *(f"billionaires_poisson_{i}" for i in (1, 2, 3)),
]
CASES = [
    *WITH_EFFECTS,
    "houses_linear",
    "cps1985_linear",
    "biochemists_negbin",
    "biochemists_zip",
    "biochemists_zip_constant",
    "cps1985_multinomial",
    "iris_multinomial",
    "lung_weibull_regression",
    "strikes_weibull_regression",
]


def fit(case, frame, more=None, **options):
    data, more = (frame[case["predictors"]], frame[case["response"]]), more or {}
    if "event" in case:
        more["event"] = frame[case["event"]]
    if "inflate_predictors" in case:
        options["inflate"] = case["inflate_predictors"]
    return MODELS[case["model"]](**options).fit(*data, **more), data, more


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("solver", ["newton", "gradient", "bfgs"])
def test_estimates_and_errors(name, solver, backend):
    case, frame = expected_case(name)
    result = fit(case, frame, cov="hessian", solver=solver, backend=backend)[0].result_
    assert result.names == [{"alpha": "dispersion"}.get(k, k) for k in case["coef"]]
    assert_allclose(result.params, list(case["coef"].values()), rtol=1e-6)
    assert_allclose(result.se, list(case["se"]["hessian"].values()), rtol=1e-6)
    assert_allclose(
        [result.loglik, result.aic, result.bic],
        [case["loglik"], case["aic"], case["bic"]],
        rtol=1e-10,
    )


@pytest.mark.parametrize("alpha", [1, 100, 10000])
def test_ridge(alpha, any_backend):
    case, frame = expected_case(f"houses_ridge_{alpha}")
    model = mle.RidgeRegression(alpha, backend=any_backend)
    result = model.fit(frame[case["predictors"]], frame.price).result_
    assert_allclose(result.params[:-1], list(case["coef"].values()), rtol=1e-6)
    assert_allclose(result.facts["rss"], case["extra"]["rss"], rtol=1e-10)


@pytest.mark.parametrize("name", CASES)
def test_every_covariance(name, backend):
    case, frame = expected_case(name)
    offered = [kind for kind in case["se"] if not kind.endswith(("CR0", "_expected"))]
    assert offered
    for kind in offered:
        expected, more = case["se"][kind], {}
        if kind.startswith("cluster"):
            kind, more = "cluster", {"groups": frame[kind.split("_")[1]]}
        result = fit(case, frame, more, cov=kind, backend=backend)[0].result_
        assert_allclose(result.se[: len(expected)], list(expected.values()), rtol=1e-6)


def lr_test_by_statsmodels(case, frame):
    """R's maximum, against statsmodels' fit of a count model with no slopes."""
    y, ones = frame[case["response"]], np.ones(len(frame))
    if case["model"] == "negbin":
        null = sm.NegativeBinomial(y, ones)
    else:  # the inflation keeps its own slopes
        inflate = with_ones(frame[case["inflate_predictors"]])
        null = sm.ZeroInflatedPoisson(y, ones, exog_infl=inflate)
    bottom = null.fit(method="bfgs", gtol=1e-8, maxiter=500, disp=False).llf
    statistic, df = 2 * (case["loglik"] - bottom), len(case["predictors"])
    return {"statistic": statistic, "df": df, "p_value": stats.chi2.sf(statistic, df)}


@pytest.mark.parametrize("name", CASES)
def test_that_all_slopes_are_zero(name, backend):
    case, frame = expected_case(name)
    tests = {k: v for k, v in case["tests"].items() if v["null"] == "all slopes are 0"}
    if case["model"] in ("negbin", "zip"):  # R's answers have no such test
        tests["lr"] = lr_test_by_statsmodels(case, frame)
    assert "lr" in tests
    for kind, expected in tests.items():
        test, _, cov = kind.partition("_")
        model, data, more = fit(case, frame, cov=cov or "hessian", backend=backend)
        slopes = [
            n for n in model.result_.names if n.split(":")[-1] in case["predictors"]
        ]
        ours = getattr(mle, f"{test}_test")(
            model, *data, null=dict.fromkeys(slopes, 0), **more
        )
        assert ours.df == expected["df"]
        assert_allclose(ours.statistic, expected["statistic"], rtol=1e-6)
        assert_allclose(ours.pvalue, expected["p_value"], rtol=1e-6, atol=1e-300)


@pytest.mark.parametrize("name", ["spector_logit", "spector_probit"])
def test_profile_intervals(name, backend):
    case, frame = expected_case(name)
    model, data, _ = fit(case, frame, backend=backend)
    expected = case["extra"]["profile_ci_95"]
    assert_allclose(
        mle.profile_interval(model, *data), list(expected.values()), rtol=1e-6
    )
    assert_allclose(
        mle.profile_interval(model, *data, name="psi"), expected["psi"], rtol=1e-6
    )


@pytest.mark.parametrize("name", WITH_EFFECTS)
def test_marginal_effects_and_fit_statistics(name, backend):
    case, frame = expected_case(name)
    model, (X, y), _ = fit(case, frame, backend=backend)
    extra, effects = case["extra"], model.marginal_effects(X)
    assert effects.names == list(extra["ame"])
    assert_allclose(effects.estimate, list(extra["ame"].values()), rtol=1e-6)
    assert_allclose(effects.se, list(extra["ame_se"].values()), rtol=1e-6)
    changes = model.marginal_effects(X, discrete=True)
    for column, expected in extra.get("ame_discrete", {}).items():
        j = changes.names.index(column)
        assert_allclose(
            [changes.estimate[j], changes.se[j]], list(expected.values()), rtol=1e-6
        )
    assert_allclose(
        [
            model.result_.null_loglik,
            model.result_.pseudo_r2,
            np.sum(model.residuals(X, y) ** 2),
        ],
        [extra["loglik_null"], extra["mcfadden_r2"], extra["deviance"]],
        rtol=1e-6,
    )
    for top in extra.get("top_excess", []):
        row = frame.country == top["country"]
        assert_allclose(y[row] - model.predict(X[row]), top["excess"], rtol=1e-6)


def test_firth(backend):
    case, frame = expected_case("endometrial_firth")
    result = fit(case, frame, backend=backend)[0].result_
    assert_allclose(result.params, list(case["coef"].values()), rtol=1e-6)
    assert_allclose(result.se, list(case["se"]["expected"].values()), rtol=1e-6)
    assert_allclose(
        [result.loglik, result.trace.loglik[-1]],
        [case["loglik"], case["extra"]["penalised_loglik"]],
        rtol=1e-8,
    )
    with pytest.raises(mle.SeparationError) as caught:
        fit(case, frame, firth=False)
    assert caught.value.columns == ["nv"]


def test_overdispersion_is_tested_on_the_boundary(backend):
    case, frame = expected_case("biochemists_negbin")
    negbin, data, _ = fit(case, frame, backend=backend)
    expected = case["tests"]["lr_poisson"]
    for test in (
        mle.lr_test(mle.PoissonRegression().fit(*data), negbin),
        mle.lr_test(negbin, *data, null={"dispersion": 0}),
    ):
        assert_allclose(
            [test.statistic, test.pvalue],
            [expected["statistic"], expected["p_value"]],
            rtol=1e-6,
        )


@pytest.mark.parametrize("name", ["iris_multinomial", "cps1985_multinomial"])
def test_multinomial_training_errors(name):
    case, frame = expected_case(name)
    model, (X, y), _ = fit(case, frame)
    assert np.sum(model.predict(X) != y) == case["extra"]["training_errors"]


def test_delta_method_finds_the_peak_of_the_wage_curve():
    case, frame = expected_case("cps1985_linear")
    expected = case["extra"]["delta_method"]
    assert expected["se"]
    for cov, se in expected["se"].items():
        model = fit(case, frame, cov=cov)[0]
        peak = mle.delta_method(
            model, lambda experience, experience2: -experience / (2 * experience2)
        )
        assert_allclose([peak.estimate, peak.se], [expected["estimate"], se], rtol=1e-6)
