"""Models with no columns, or with no parameter that has a score: right, or refused."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from simulated import ORDINALS, REGRESSIONS, regression

import scratchmle as mle
from scratchmle.distributions import Pareto, Uniform

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "label": RNG.integers(0, 4, 90),
        "y": RNG.normal(size=90),
        "w": RNG.uniform(1, 3, 90),
    }
)


@pytest.mark.parametrize("backend", ["auto", "numpy", "python"])
@pytest.mark.parametrize("cov", ["hessian", "expected", "opg", "HC0", "HC1"])
def test_multinomial_intercepts_are_the_log_odds_of_the_counts(cov, backend):
    model = mle.LogisticRegression(cov=cov, backend=backend)
    result = model.fit_formula("label ~ 1", FRAME).result_
    base, *others = np.bincount(FRAME["label"])
    variances = (1 / base + 1 / np.array(others)) * (90 / 87 if cov == "HC1" else 1)
    assert_allclose(result.params, np.log(others / base), atol=1e-8)
    assert_allclose(result.se**2, variances, rtol=1e-7)


def test_a_lone_slope_is_not_taken_for_an_intercept():
    model = mle.LogisticRegression().fit_formula("label ~ 0 + y", FRAME)
    x, beta = FRAME[["y"]].to_numpy(), np.array([0.3, -0.5, 1])
    p = np.exp(x * beta) / (1 + np.exp(x * beta).sum(axis=1, keepdims=True))
    seen = np.eye(4)[FRAME["label"], 1:]
    assert_allclose(model.likelihood(FRAME).row_scores(beta), x * (seen - p))


def test_multinomial_intercepts_with_sampling_weights():
    model = mle.LogisticRegression().fit_formula("label ~ 1", FRAME, sample_weight="w")
    totals, squares = (np.bincount(FRAME["label"], FRAME["w"] ** k) for k in (1, 2))
    shares = squares / totals**2  # the variance of each log total
    assert_allclose(model.result_.params, np.log(totals[1:] / totals[0]), atol=1e-8)
    assert_allclose(model.result_.se**2, shares[0] + shares[1:], rtol=1e-7)


@pytest.mark.parametrize(
    "options", [{"alpha": "loo"}, {"alpha": [1, 2]}, {"prior_sd": 1}]
)
def test_ridge_cannot_choose_alpha_without_slopes(options):
    with pytest.raises(mle.InputError, match="give alpha as a number"):
        mle.RidgeRegression(**options).fit_formula("y ~ 1", FRAME)
    cured = mle.RidgeRegression(alpha=2).fit_formula("y ~ 1", FRAME)
    assert_allclose(cured.intercept_, FRAME["y"].mean())


@pytest.mark.parametrize("backend", ["auto", "numpy"])
@pytest.mark.parametrize(
    "make", [mle.GaussianClassifier, mle.AdaBoostClassifier, mle.MultinomialNaiveBayes]
)
def test_classifiers_need_a_column(make, backend):
    with pytest.raises(mle.InputError, match="at least one column"):
        make(backend=backend).fit_formula("label ~ 1", FRAME)


@pytest.mark.parametrize("name", [k for k in REGRESSIONS if k not in ORDINALS])
def test_an_offset_alone_leaves_nothing_to_estimate(name):
    make, X, y, more = regression(name)
    frame = pd.DataFrame({"y": y, "o": X[:, 0]})
    with pytest.raises(mle.InputError, match="no coefficient to estimate"):
        make().fit_formula("y ~ 0 + offset(o)", frame, **more)


@pytest.mark.parametrize(
    "model", [Uniform(), Uniform(low=0), Pareto(shape=2)], ids=repr
)
def test_sampling_weights_leave_the_ends_of_a_support_alone(model):
    x = FRAME["y"] + 5
    plain = model.fit(x).result_
    weighted = model.fit(x, sample_weight=FRAME["w"]).result_
    assert_allclose(weighted.params, plain.params)
    assert_allclose(weighted.conf_int(), plain.conf_int())
    assert np.isnan(weighted.se).all()


@pytest.mark.parametrize(
    ("family", "fixed"),
    [(Uniform, {}), (Uniform, {"low": 0}), (Pareto, {}), (Pareto, {"shape": 2})],
)
def test_copies_in_a_cluster_do_not_narrow_an_exact_interval(family, fixed):
    x, groups = FRAME["y"].to_numpy() + 5, np.repeat(np.arange(90), 3)
    plain = family(**fixed).fit(x).result_
    copied = family(**fixed, cov="cluster").fit(x[groups], groups=groups).result_
    assert_allclose(copied.conf_int()[-1], plain.conf_int()[-1])


def test_the_data_of_a_formula_with_no_columns_can_be_handed_back():
    frame = {"y": np.array([1, 3, 4, 8])}
    model = mle.PoissonRegression().fit_formula("y ~ 1", frame)
    X, y, _ = model.formula_data(frame)
    test = mle.lr_test(model, X, y, null={"intercept": 0})
    assert_allclose(test.statistic, 2 * (16 * np.log(4) - 16 + 4))
