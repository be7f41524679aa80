"""Checking binomial, gamma and ordinal fits. The figures are R 4.2's: glm and MASS::polr."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from shared_files import analysis
from simulated import binary

import scratchmle as mle


def fitted(name, **changes):
    case, frame = analysis(name)
    model = getattr(mle, case["model"])(**case.get("options", {}) | changes)
    return model.fit_formula(case["formula"], frame, **case.get("fit", {})), frame, case


@pytest.mark.parametrize(
    ("link", "pearson", "leverage", "cooks"),
    [
        (
            "logit",
            21.8698536755,
            [0.0417140034, 0.108898972],
            [0.0174010483, 0.057985155],
        ),
        (
            "probit",
            21.9010237135,
            [0.019814972, 0.0859561896],
            [0.00105574322, 0.0368382365],
        ),
        (
            "cloglog",
            228.630777445,
            [0.110582081, 0.0756239777],
            [0.393897397, 0.196451458],
        ),
    ],
)
def test_age_at_menarche(link, pearson, leverage, cooks, backend):
    model, frame, case = fitted(f"menarche_binomial_{link}", backend=backend)
    assert_allclose(model.result_.deviance, case["deviance"], rtol=1e-9)
    assert_allclose(model.result_.pearson_chi2, pearson, rtol=1e-6)
    assert "on 23 df" in model.summary()
    found = model.influence(frame)
    assert_allclose(found.leverage[[0, 11]], leverage, rtol=1e-6)
    assert_allclose(found.cooks_distance[[0, 11]], cooks, rtol=1e-6)


@pytest.mark.parametrize("unit", [1, 1e-200, 1e200])
def test_clotting_times(unit, backend):
    case, frame = analysis("clotting_gamma")
    frame["seconds"] *= unit
    model = mle.GammaRegression(backend=backend).fit_formula(case["formula"], frame)
    assert_allclose(model.result_.deviance, 0.321096269145, rtol=1e-8)
    assert_allclose(model.result_.pearson_chi2, 0.339760272903, rtol=1e-7)
    found = model.influence(frame)
    assert_allclose(found.leverage[[0, 17]], [0.292664527, 0.216503995], rtol=1e-6)
    assert_allclose(
        found.cooks_distance[[0, 17]], [0.794095088, 0.258892777], rtol=1e-6
    )


@pytest.mark.parametrize("weighting", ["precision", "sampling"])
def test_weighted_clotting_times(weighting):
    case, frame = analysis("clotting_gamma")
    frame["w"] = 1 + np.arange(18) % 3
    model = mle.GammaRegression(weighting=weighting)
    result = model.fit_formula(case["formula"], frame, sample_weight="w").result_
    assert_allclose(
        [result.deviance, result.pearson_chi2],
        [0.254261685139, 0.282822710984],
        rtol=1e-7,
    )
    cooks = model.influence(frame).cooks_distance
    assert_allclose(cooks[[0, 17]], [0.419948524, 0.450531298], rtol=1e-6)


def test_satisfaction_with_housing():
    model, frame, _ = fitted("housing_ordinal_logit")
    model.fit_formula(
        "satisfaction ~ influence * type + contact", frame, sample_weight="households"
    )
    table = mle.anova(model, frame)
    assert_allclose(
        table.statistic, [108.2392048, 55.9100771, 15.1204294, 22.5093471], rtol=1e-7
    )
    assert table.df.tolist() == [2, 3, 1, 6]


@pytest.mark.parametrize("link", ["logit", "probit"])
@pytest.mark.parametrize("p", [1, 3])
def test_an_ordinal_row_moves_the_cuts_too(link, p):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, p)) + 5
    y = np.digitize(X[:, 0] + rng.normal(size=60), [4, 5, 6])
    model = mle.OrdinalRegression(link=link).fit(X, y)
    theta, found = model.result_.params, model.influence(X, y)
    whole = -model.likelihood(X, y).hessian(theta)
    assert_allclose(found.leverage.sum(), len(theta))
    for i in range(5):
        rest = model.likelihood(np.delete(X, i, axis=0), np.delete(y, i))
        step = np.linalg.solve(rest.hessian(theta), rest.score(theta))
        assert_allclose(
            found.cooks_distance[i], step @ whole @ step / len(theta), rtol=1e-5
        )


@pytest.mark.parametrize("options", [{}, {"alpha": 3.0}, {"cov": "HC0"}])
@pytest.mark.parametrize("kind", [mle.OrdinalRegression, mle.BinomialRegression])
def test_two_levels_or_one_trial_are_logistic_regression(kind, options):
    X, y = binary()
    model, logistic = (
        kind(**options).fit(X, y),
        mle.LogisticRegression(**options).fit(X, y),
    )
    found, expected = model.influence(X, y), logistic.influence(X, y)
    assert_allclose(found.cooks_distance, expected.cooks_distance, rtol=1e-5)
    assert_allclose(model.result_.deviance, logistic.result_.deviance)
    assert_allclose(*mle.compare(model, logistic).aic)
    if "alpha" not in options:
        assert_allclose(
            *(mle.anova(m, X, y).statistic for m in (model, logistic)), rtol=1e-5
        )


def test_a_row_of_no_trials_is_left_out():
    X, y, trials = (
        np.arange(6.0)[:, None],
        [1, 0, 4, 9, 13, 18],
        [20, 0, 20, 20, 20, 20],
    )
    kept = np.flatnonzero(trials)
    model = mle.BinomialRegression().fit(X, y, trials=trials)
    clean = mle.BinomialRegression().fit(X[kept], np.take(y, kept), trials=20)
    expected = clean.influence(X[kept], np.take(y, kept), trials=20).cooks_distance
    assert_allclose(
        model.influence(X, y, trials=trials).cooks_distance, np.insert(expected, 1, 0)
    )
    assert model.result_.facts == pytest.approx(clean.result_.facts)


def test_which_likelihoods_are_of_the_same_successes():
    links = [
        fitted(f"menarche_binomial_{link}") for link in ("logit", "probit", "cloglog")
    ]
    (logit, frame, _), models = links[0], [model for model, *_ in links]
    poisson = mle.PoissonRegression().fit_formula(
        "reached ~ age", frame, exposure="girls"
    )
    assert mle.compare([*models, poisson]).best is models[1]
    more_trials = mle.BinomialRegression(alpha=1e-6)
    more_trials.fit_formula("reached ~ age", frame, trials=frame.girls + 1)
    with pytest.raises(mle.InputError, match="other numbers of trials"):
        mle.compare(logit, more_trials)
    each_girl = mle.LogisticRegression().fit(
        np.tile(frame.age, 2)[:, None],
        np.repeat([1, 0], len(frame)),
        np.append(frame.reached, frame.girls - frame.reached),
    )
    with pytest.raises(mle.InputError, match="25 and 3,918 observations"):
        mle.compare(logit, each_girl)


def test_an_ordinal_model_with_no_columns():
    frame = {"y": [1, 1, 2, 3, 3, 3]}
    found = mle.OrdinalRegression().fit_formula("y ~ 1", frame).influence(frame)
    assert_allclose(found.leverage.sum(), 2)
