"""Effects by variable, against R and against differences of the model's predictions."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from shared_files import analysis
from simulated import differences

import scratchmle as mle
from scratchmle.models.new_rows import surface_of


def people(n=500):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "age": rng.integers(20, 80, n),
            "income": rng.lognormal(8, 2, n),
            "arm": rng.choice(["control", "low", "max"], n),
            "smoker": rng.integers(0, 2, n),
            "w": rng.integers(1, 4, n),
        }
    )
    eta = -((frame.age - 45) ** 2) / 900 + (frame.arm == "max") + 0.3 * frame.smoker
    frame["count"] = rng.poisson(np.exp(1 + eta) * rng.gamma(3, 1 / 3, n)) * (
        rng.random(n) > 0.2
    )
    return frame.assign(
        ill=frame["count"] > 1,
        grade=np.minimum(frame["count"], 2),
        time=np.exp(eta) * rng.weibull(2, n),
    )


def test_against_r(backend):
    case, frame = analysis("insurance_after_the_fit")
    model = mle.PoissonRegression(backend=backend).fit_formula(case["formula"], frame)
    assert_allclose(model.result_.loglik, case["loglik"], rtol=1e-9)
    assert_allclose(np.sum(model.residuals(frame) ** 2), case["deviance"], rtol=1e-9)
    effects = model.marginal_effects(frame).to_frame().loc[list(case["effects"])]
    assert_allclose(effects.estimate, list(case["effects"].values()), rtol=1e-6)
    assert_allclose(effects.se, list(case["effects_se"].values()), rtol=1e-5)


@pytest.mark.parametrize(
    ("model", "response"),
    [
        (mle.LinearRegression(), "time"),
        (mle.LogisticRegression(), "ill"),
        (mle.LogisticRegression(), "grade"),
        (mle.ProbitRegression(), "ill"),
        (mle.NegativeBinomialRegression(), "count"),
        (mle.ZeroInflatedPoissonRegression(inflate=["np.log(income)"]), "count"),
        (mle.WeibullRegression(), "time"),
    ],
    ids=repr,
)
def test_effects_are_differences_of_predictions(model, response):
    frame = people()
    right = "bs(age, df=4, extrapolation='extend') + arm * smoker + age:smoker + np.log(income)"
    model.fit_formula(f"{response} ~ {right}", frame, sample_weight="w")

    def effects_at(theta):
        def means(**changes):
            surface = surface_of(model, frame.assign(**changes), theta)
            return np.array([mean.value for mean in surface.means()])

        age, income = frame.age, frame.income
        rows = [
            (means(age=age + 1e-3) - means(age=age - 1e-3)) / 2e-3,
            means(arm="low") - means(arm="control"),
            means(arm="max") - means(arm="control"),
            means(smoker=1) - means(smoker=0),
            (means(income=1.0001 * income) - means(income=0.9999 * income))
            / (2e-4 * income.to_numpy()),
        ]
        return np.average(rows, axis=2, weights=frame.w).T.ravel()

    table, result = model.marginal_effects(frame, discrete=True), model.result_
    names = ["age", "arm[T.low]", "arm[T.max]", "smoker", "income"]
    places = np.argsort(
        [(i // 5, names.index(k.split(":")[-1])) for i, k in enumerate(table.names)]
        @ np.array([5, 1])
    )
    assert_allclose(table.estimate[places], effects_at(result.params), rtol=1e-5)
    if response != "grade":  # it has too many parameters to difference quickly
        gradients = differences(effects_at, result.params).T
        se = np.sqrt(np.diag(gradients @ result.cov @ gradients.T))
        assert_allclose(table.se[places], se, rtol=1e-4)


def test_a_step_adds_no_spike_and_an_offset_adds_its_slope():
    frame = people()
    model = mle.LinearRegression().fit_formula(
        "time ~ age + I(age // 10) + I(age >= 65)", frame
    )
    assert_allclose(model.marginal_effects(frame).estimate, model.coef_[0])
    model.fit_formula("time ~ age + offset(2 * age)", frame)
    assert_allclose(model.marginal_effects(frame).estimate, model.coef_ + 2)


def test_an_empty_cell_has_no_effect_and_the_table_says_why():
    frame = (
        people()
        .assign(smoker=lambda f: f.smoker.astype(bool))
        .query("not (smoker and arm == 'max')")
    )
    table = (
        mle.PoissonRegression()
        .fit_formula("count ~ arm * smoker", frame)
        .marginal_effects(frame)
    )
    assert np.isnan(table.estimate).tolist() == [False, True, True]
    assert "empty cell" in table


@pytest.mark.parametrize("intercept", [True, False])
def test_dummies_that_are_never_1_together_are_one_factor(intercept):
    frame = people()
    by_formula = mle.LogisticRegression().fit_formula("ill ~ arm + smoker + age", frame)
    X = pd.get_dummies(frame.arm, drop_first=intercept).join(frame[["smoker", "age"]])
    plain = mle.LogisticRegression(fit_intercept=intercept).fit(X, frame.ill)
    ours, expected = (
        m.marginal_effects(x, discrete=True)
        for m, x in [(plain, X), (by_formula, frame)]
    )
    assert_allclose(
        [ours.estimate, ours.se], [expected.estimate, expected.se], rtol=1e-6
    )
    assert "One factor" in ours and "From 0 to 1: smoker" in ours


def test_the_columns_of_a_formula_have_no_effects_of_their_own():
    frame = people()
    model = mle.LogisticRegression().fit_formula("ill ~ age + I(age**2)", frame)
    with pytest.raises(mle.InputError, match="pass its frame"):
        model.marginal_effects(model.formula_data(frame)[0].to_numpy())
    X = model.formula_data(frame)[0]  # this still holds the variable
    assert_allclose(
        model.marginal_effects(X).estimate, model.marginal_effects(frame).estimate
    )
