"""Binomial, gamma and ordinal regression against R, and in seeded simulations."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from shared_files import analysis
from simulated import BINOMIALS, ORDINALS, REGRESSIONS, regression

import scratchmle as mle

NAMES = [*BINOMIALS, "gamma", *ORDINALS]


@pytest.mark.parametrize("backend", ["auto", "numpy"])
@pytest.mark.parametrize(
    "name",
    [
        "clotting_gamma",
        *(f"housing_ordinal_{link}" for link in ("logit", "probit")),
        *(f"menarche_binomial_{link}" for link in ("logit", "probit", "cloglog")),
    ],
)
def test_textbook_analyses_match_r(name, backend):
    case, frame = analysis(name)
    model = getattr(mle, case["model"])(backend=backend, **case.get("options", {}))
    result = model.fit_formula(case["formula"], frame, **case.get("fit", {})).result_
    assert_allclose([result.params, result.se], [case["params"], case["se"]], rtol=1e-7)
    assert_allclose(result.loglik, case["loglik"], rtol=1e-9)
    if "deviance" in case:
        assert_allclose(result.deviance, case["deviance"], rtol=1e-8)


@pytest.mark.parametrize("name", NAMES)
def test_intervals_cover_and_errors_reach_the_bound(name):
    make, X, _, more = regression(name)
    study = mle.sampling_distribution(
        make(),
        X,
        params=REGRESSIONS[name][1],
        n_sim=300,
        seed=1,
        progress=False,
        **more,
    )
    # Each bound is four standard errors of the simulation.
    assert_allclose(study.coverage, 0.95, atol=4 * np.sqrt(0.95 * 0.05 / 300))
    assert_allclose(
        study.estimates.var(axis=0), study.cramer_rao, rtol=4 * np.sqrt(2 / 300)
    )


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("cov", ["expected", "opg", "HC0", "HC1", "cluster"])
def test_every_covariance_agrees_when_the_model_is_right(name, cov):
    make, X, y, more = regression(name, n=4000)
    plain = make().fit(X, y, **more).result_
    if cov == "cluster":
        more["groups"] = np.arange(4000) // 2
    model = make(cov=cov).fit(X, y, **more)
    assert_allclose(model.result_.se, plain.se, rtol=0.08)
    null = {"x2": model.coef_[2] + 2 * plain.se[plain.names.index("x2")]}
    for test in mle.lr_test, mle.score_test:
        assert_allclose(test(model, X, y, null=null, **more).statistic, 4, rtol=0.2)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("solver", ["fisher", "lbfgs"])
def test_other_solvers_reach_the_same_top(name, solver):
    make, X, y, more = regression(name)
    one, other = (make(solver=s).fit(X, y, **more).result_ for s in ("newton", solver))
    assert_allclose(other.params, one.params, atol=1e-6)


@pytest.mark.parametrize("name", NAMES)
def test_hand_derivatives_pass_their_check(name):
    make, X, y, more = regression(name)
    assert mle.check_derivatives(make().fit(X, y, **more), X, y, **more).ok
