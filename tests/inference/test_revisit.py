"""What follows a fit is about that fit: its data, its options, its rows and its classes."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from simulated import regression

import scratchmle as mle

QUICK = {"n_boot": 5, "progress": False}
CALLS = [
    lambda model, *data, **more: (
        mle.lr_test(model, *data, null={"x0": 0}, **more).statistic
    ),
    lambda model, *data, **more: (
        mle.score_test(model, *data, null={"x0": 0}, **more).statistic
    ),
    lambda model, *data, **more: (
        mle.wald_test(model, *data, null={"x0": 0}, **more).statistic
    ),
    lambda model, *data, **more: mle.profile_interval(model, *data, name="x0", **more),
    lambda model, *data, **more: mle.bootstrap(model, *data, **QUICK, **more).estimates,
]


def with_everything(name):
    make, X, y, more = regression(name)
    rng = np.random.default_rng(1)
    more |= {
        "offset": rng.normal(0, 0.2, len(y)),
        "groups": np.arange(len(y)) % 30,
        "sample_weight": rng.integers(0, 3, len(y)),
    }
    return make(cov="cluster"), X, y, more


@pytest.mark.parametrize("name", ["linear", "probit", "poisson", "weibull"])
def test_data_without_one_of_its_parts_is_refused(name):
    model, X, y, more = with_everything(name)
    model.fit(X, y, **more)
    for part in more:
        rest = {k: v for k, v in more.items() if k != part}
        for call in CALLS:
            with pytest.raises(mle.InputError, match=f"Pass {part}="):
                call(model, X, y, **rest)
        if part not in ("groups", "sample_weight"):  # which change no residual
            with pytest.raises(mle.InputError, match=f"Pass {part}="):
                model.residuals(X, y, **rest)
    with pytest.raises(mle.InputError, match="These groups are not"):
        CALLS[-1](model, X, y, **more | {"groups": np.arange(len(y)) // 10})
    assert_allclose(
        CALLS[0](model, X, y, **more | {"groups": -more["groups"]}),
        CALLS[0](model, X, y, **more),
    )


@pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame, dict])
@pytest.mark.parametrize("name", ["linear", "logistic", "poisson", "weibull"])
def test_a_formulas_model_takes_its_frame(name, kind):
    plain, X, y, more = with_everything(name)
    gaps = np.arange(len(y)) % 17 == 0
    frame = kind({"x0": np.where(gaps, np.nan, X[:, 0]), "x1": X[:, 1], "y": y, **more})
    named = {k: k for k in more if k != "offset"}
    model = type(plain)(cov="cluster").fit_formula(
        "y ~ x0 + x1 + offset(offset)", frame, missing="drop", **named
    )
    kept = ~gaps & (more["sample_weight"] > 0)
    data, more = (X[kept, :2], y[kept]), {k: v[kept] for k, v in more.items()}
    plain.fit(*data, **more)

    for call in CALLS:
        assert_allclose(call(model, frame), call(plain, *data, **more), rtol=1e-6)
    assert_allclose(model.residuals(frame), plain.residuals(*data, **more), atol=1e-9)
    assert mle.check_derivatives(model, frame).ok
    more = {k: v for k, v in more.items() if k not in ("groups", "event")}
    assert_allclose(model.score(frame), plain.score(*data, **more))
    assert_allclose(
        model.marginal_effects(frame).se,
        plain.marginal_effects(data[0], **more).se,
        rtol=1e-6,
    )
    plt.close(mle.plot.likelihood(model, frame, params="x0").figure)


def test_options_that_change_after_the_fit_change_nothing():
    make, X, y, _ = regression("logistic")
    model = make().fit(X, y)
    before = [call(model, X, y) for call in CALLS], model.marginal_effects(X)
    model.set_params(alpha=1e4, fit_intercept=False, cov="opg", firth=True)
    for call, expected in zip(CALLS, before[0], strict=True):
        assert_array_equal(call(model, X, y), expected)
    assert model.marginal_effects(X) == before[1]


def patients():
    _, X, y, _ = regression("logistic")
    status = pd.Categorical(np.where(y, "case", "control"), ["control", "case"])
    return pd.DataFrame(
        {"x0": np.abs(X[:, 0]), "x1": X[:, 1] + 9, "status": status, "y": y}
    )


@pytest.mark.parametrize(
    "make",
    [
        mle.LogisticRegression,
        mle.ProbitRegression,
        mle.AdaBoostClassifier,
        mle.GaussianClassifier,
        mle.MultinomialNaiveBayes,
    ],
)
def test_a_declared_order_chooses_the_outcome_and_tables_say_so(make):
    frame = patients()
    model, coded = (
        make().fit_formula(f"{y} ~ x0 + x1", frame) for y in ("status", "y")
    )
    assert model.classes_.tolist() == ["control", "case"]
    assert_allclose(model.predict_proba(frame), coded.predict_proba(frame))
    assert model.score(frame) == coded.score(frame)
    assert "Positive class: 'case'" in model.summary().splitlines()[0]
    assert make().fit(frame[["x0"]], frame.status).classes_.tolist() == [
        "case",
        "control",
    ]
    plt.close(mle.plot.decision_boundary(model, frame).figure)


def test_refits_keep_the_declared_order():
    frame = patients()
    model, coded = (
        mle.LogisticRegression().fit_formula(f"{y} ~ x0 + x1", frame)
        for y in ("status", "y")
    )
    for kind in "resample", "parametric":
        expected = mle.bootstrap(coded, frame, kind=kind, **QUICK).estimates
        for data in (frame,), model.formula_data(frame)[:2]:
            boot = mle.bootstrap(model, *data, kind=kind, **QUICK)
            assert_allclose(boot.estimates, expected)
    studies = [
        mle.sampling_distribution(m, frame, n_sim=5, progress=False)
        for m in (model, coded)
    ]
    assert_allclose(studies[0].estimates, studies[1].estimates)
    tables = (
        model.odds_ratios(),
        model.marginal_effects(frame),
        boot.summary(),
        mle.compare(model),
    )
    assert all("Positive class: 'case'" in table.caption for table in tables)
    assert "Positive class: 'case'" in mle.side_by_side(model).rows[0][1]
