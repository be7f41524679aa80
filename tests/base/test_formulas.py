import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from shared_files import tutorial_data

import scratchmle as mle

WAGES, LUNG = tutorial_data("cps1985"), tutorial_data("lung")
FORMULA = "np.log(wage) ~ education + center(age) * female + C(sector)"


@pytest.mark.parametrize(
    "frame",
    [
        WAGES,
        WAGES.convert_dtypes(),
        WAGES.astype(
            {
                "sector": pd.CategoricalDtype(["none", *sorted(set(WAGES.sector))]),
                "age": "int8",
            }
        ),
        WAGES.set_axis(np.arange(len(WAGES)) // 2),
        pl.DataFrame(WAGES.to_dict("list")),
    ],
    ids=["pandas", "nullable", "unused category", "repeated index", "polars"],
)
def test_matches_statsmodels_and_predicts_new_rows(frame):
    ours = pickle.loads(
        pickle.dumps(mle.LinearRegression().fit_formula(FORMULA, frame))
    )
    theirs = smf.ols(FORMULA, WAGES).fit()
    table = (
        ours.result_.to_frame()
        .rename({"intercept": "Intercept"})
        .loc[theirs.params.index]
    )
    assert_allclose(table.estimate, theirs.params)
    assert_allclose(table.se, theirs.bse)
    assert_allclose(ours.predict(frame[:2]), theirs.predict(WAGES[:2]))
    assert_allclose(
        ours.residuals(frame, np.log(WAGES.wage.to_numpy()), "response"), theirs.resid
    )
    assert FORMULA in ours.summary()


def test_missing_rows_are_dropped_only_when_asked():
    model = mle.WeibullRegression()
    with pytest.raises(mle.InputError, match=r"'ecog'.*row 13.*missing='drop'"):
        model.fit_formula("time ~ age + ecog", LUNG, event="event")
    model.fit_formula("time ~ age + ecog", LUNG, event="event", missing="drop")
    assert "Rows dropped for missing values: 1" in model.summary()
    rest = LUNG.dropna()
    plain = mle.WeibullRegression().fit(
        rest[["age", "ecog"]], rest.time, event=rest.event
    )
    assert_allclose(model.result_.params, plain.result_.params)
    X, y, more = model.formula_data(LUNG)
    assert mle.lr_test(model, X, y, null={"ecog": 0}, **more).pvalue < 0.01
    by_vector = mle.WeibullRegression().fit_formula(
        "time ~ age + ecog", LUNG, event=LUNG.event, missing="drop"
    )
    assert_allclose(by_vector.coef_, model.coef_)


@pytest.mark.parametrize(
    "model", [mle.LogisticRegression(), mle.AdaBoostClassifier()], ids=repr
)
def test_classifiers_keep_their_labels(model):
    model.fit_formula("ethnicity ~ education + C(female)", WAGES, missing="drop")
    assert set(model.predict(WAGES)) <= set(WAGES.ethnicity)
    assert "Rows dropped for missing values: 0" in model.summary()


def test_an_exposure_column_goes_with_the_frame():
    model = mle.PoissonRegression().fit_formula(
        "experience ~ female", WAGES, exposure="age"
    )
    plain = mle.PoissonRegression().fit(
        WAGES[["female"]], WAGES.experience, exposure=WAGES.age
    )
    assert_allclose(model.predict(WAGES), plain.predict(WAGES[["female"]], WAGES.age))
    assert model.score(WAGES, WAGES.experience) == plain.score(
        WAGES[["female"]], WAGES.experience, exposure=WAGES.age
    )
    with pytest.raises(mle.InputError, match="exposure"):
        plain.score(WAGES[["female"]], WAGES.experience)
    with pytest.raises(mle.InputError, match="exposures differ"):
        mle.lr_test(
            plain,
            mle.PoissonRegression().fit(WAGES[["female", "age"]], WAGES.experience),
        )


def test_awkward_names_and_the_dot():
    frame = WAGES[["wage", "age", "education"]].rename(columns={"age": "age in years"})
    dot = mle.LinearRegression().fit_formula("wage ~ .", frame)
    quoted = mle.LinearRegression().fit_formula(
        "wage ~ center(`age in years`) + I(education * 1.0)",
        frame.assign(center=np.nan),
    )
    assert_allclose(quoted.coef_, dot.coef_)


def test_the_formula_decides_the_intercept():
    model = mle.LinearRegression().fit_formula("wage ~ 0 + C(sector)", WAGES)
    assert_allclose(model.coef_, WAGES.groupby("sector").wage.mean())
    assert model.fit_intercept
    X, y, _ = model.formula_data(WAGES)
    assert_allclose(
        model.likelihood(X, y).value(model.result_.params), model.result_.loglik
    )
    assert_allclose(model.predict_interval(WAGES).estimate, model.predict(WAGES))
    assert mle.bootstrap(model, X, y, n_boot=3, progress=False).estimates.shape == (
        3,
        4,
    )
    assert_allclose(
        model.fit_formula("wage ~ 1", WAGES).predict(WAGES[:3]), WAGES.wage.mean()
    )
    assert "intercept" in model.summary()
    null, full = (
        mle.LogisticRegression().fit_formula(f"union ~ {x}", WAGES)
        for x in ("1", "age")
    )
    assert_allclose(null.result_.loglik, full.result_.null_loglik)
    assert mle.lr_test(null, full).df == 1
    with pytest.raises(mle.InputError, match=r"0 \+"):
        mle.LinearRegression(fit_intercept=False).fit_formula("wage ~ age", WAGES)


def test_bad_formulas_and_frames_are_named_and_leave_the_fit():
    model = mle.LinearRegression().fit_formula(FORMULA, WAGES)
    before = model.predict(WAGES)
    for call, message in [
        (lambda: model.predict(WAGES.assign(sector="mining")), "never saw"),
        (lambda: model.predict(WAGES.assign(sector=None)), "'sector'.*missing"),
        (lambda: model.predict(WAGES.drop(columns="age")), "'age'"),
        (lambda: model.fit_formula("wage ~ height", WAGES), "no column 'height'"),
        (lambda: model.fit_formula("wage ~ (age", WAGES), "cannot be used"),
        (lambda: model.fit_formula("age + wage", WAGES), "one response"),
        (
            lambda: model.fit_formula("wage ~ np.log(experience)", WAGES),
            "experience.*infinity",
        ),
        (
            lambda: model.fit_formula(
                "wage ~ day", WAGES.assign(day=pd.Timestamp("2020"))
            ),
            "dates",
        ),
    ]:
        with pytest.raises(mle.InputError, match=message):
            call()
    assert_allclose(model.predict(WAGES), before)


def test_results_become_frames():
    model = mle.LogisticRegression().fit_formula("union ~ age + female", WAGES)
    frame = model.result_.to_frame("polars")
    assert frame["name"].to_list() == model.result_.names
    assert_allclose(frame["upper"], model.result_.conf_int()[:, 1])
    assert_allclose(
        model.odds_ratios().to_frame().estimate["age"], np.exp(model.coef_[0, 0])
    )
