"""Distributions on real data against values from R, and on hard cases against mpmath."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from shared_files import expected_case, hard_case

import scratchmle as mle
from scratchmle import distributions as d

FAMILIES = {
    "bernoulli": d.Bernoulli,
    "burr12": d.BurrXII,
    "exponential": d.Exponential,
    "gamma": d.Gamma,
    "lognormal": d.LogNormal,
    "negbin_iid": d.NegativeBinomial,
    "normal": d.Normal,
    "pareto": d.Pareto,
    "poisson_iid": d.Poisson,
    "student_t": d.StudentT,
    "t": d.StudentT,
    "weibull": d.Weibull,
}
WEIBULLS = ["cps1985_wage_weibull", "genfan_weibull", "lung_weibull", "strikes_weibull"]
CASES = [
    *WEIBULLS,
    "biochemists_negbin_iid",
    "biochemists_poisson_iid",
    "cps1985_wage_burr12",
    "cps1985_wage_gamma",
    "cps1985_wage_lognormal",
    "danish_pareto",
    "dax_normal",
    "dax_student_t",
    "lung_exponential",
    "spector_bernoulli",
    "strikes_exponential",
    "strikes_gamma",
    "strikes_lognormal",
]


def load(name):
    case, frame = expected_case(name)
    more = {"event": frame[case["event"]]} if "event" in case else {}
    return case, frame[case["response"]], more


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("solver", ["auto", "newton", "bfgs", "gradient"])
def test_estimates_and_errors(name, solver):
    case, x, more = load(name)
    assert "hessian" in case["se"]
    for cov, se in case["se"].items():
        result = FAMILIES[case["model"]](cov=cov, solver=solver).fit(x, **more).result_
        assert result.names == list(case["coef"])
        assert_allclose(result.params, list(case["coef"].values()), rtol=1e-6)
        assert_allclose(result.se[: len(se)], list(se.values()), rtol=1e-6)
        assert_allclose(
            [result.loglik, result.aic, result.bic],
            [case["loglik"], case["aic"], case["bic"]],
            rtol=1e-10,
        )


@pytest.mark.parametrize("name", WEIBULLS)
def test_that_the_shape_is_one(name):
    case, x, more = load(name)
    model, null = d.Weibull().fit(x, **more), {"shape": 1}
    for kind, expected in case["tests"].items():
        test, _, variant = kind.partition("_")
        options = {"null": null, **more}
        if variant == "log":
            options["null"] = lambda p: np.log(p["shape"])
        elif test == "score":
            options["cov"] = variant or "hessian"
        ours = getattr(mle, f"{test}_test")(model, x, **options)
        assert_allclose(
            [ours.statistic, ours.pvalue],
            [expected["statistic"], expected["p_value"]],
            rtol=1e-6,
        )
    for smaller in d.Exponential(), d.Weibull(shape=1):
        ours = mle.lr_test(smaller.fit(x, **more), model)
        assert_allclose(ours.pvalue, case["tests"]["lr"]["p_value"], rtol=1e-6)


def assert_fit(model, expect):
    rtol = expect["rtol"]
    for name, value in expect["params"].items():
        atol = rtol * expect["params"]["scale"] if name == "loc" else 0
        assert_allclose(model.params_[name], value, rtol=rtol, atol=atol)
    assert_allclose(model.result_.loglik, expect["loglik"], rtol=rtol)
    assert (model.result_.se > 0).all()


@pytest.mark.parametrize(
    "name", ["weibull_large_shape", "gamma_nearly_constant", "t_tiny_scale"]
)
def test_hard_case(name, backend):
    case = hard_case(name)
    assert_fit(FAMILIES[case["model"]](backend=backend).fit(case["y"]), case["expect"])


def test_burr_that_tends_to_a_weibull(backend):
    case = hard_case("burr12_weibull_limit")
    with pytest.raises(mle.NoMaximumError, match="Weibull") as caught:
        d.BurrXII(backend=backend).fit(case["y"])
    assert_fit(caught.value.limit, case["expect"]["limit"])


def test_burr_that_tends_to_a_pareto():
    _, x, _ = load("danish_pareto")
    with pytest.raises(mle.NoMaximumError, match="Pareto"):
        d.BurrXII().fit(x)
