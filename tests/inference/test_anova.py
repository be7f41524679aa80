"""`anova` against R's car::Anova, and against two fits of each pair of formulas."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from shared_files import analysis
from simulated import REGRESSIONS, regression

import scratchmle as mle


def trial(n=240, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "a": rng.choice(list("pqr"), n),
            "b": rng.choice(list("uv"), n),
            "c": rng.choice(list("fg"), n),
            "x": rng.normal(size=n),
            "years": rng.uniform(0.5, 2, n),
            "whole": rng.integers(0, 4, n),
            "share": rng.uniform(0.2, 3, n),
            "clinic": rng.integers(30, size=n),
        }
    )
    rate = np.exp(0.6 + 0.3 * frame.x + 0.3 * (frame.a == "q")) * frame.years
    frame["y"] = rng.poisson(rate * rng.gamma(3, 1 / 3, n))
    return frame


def by_name(table):
    return table.to_frame().to_dict("index")


def assert_is(row, test):
    assert_allclose(row["statistic"], test.statistic, rtol=1e-6, atol=1e-8)
    assert_allclose(row["pvalue"], test.pvalue, rtol=1e-5)
    assert row["df"] == test.df


def test_insurance_claims_as_in_r():
    case, frame = analysis("insurance_after_the_fit")
    model = mle.PoissonRegression().fit_formula(case["formula"], frame)
    table, expected = mle.anova(model, frame), case["anova"]
    assert table.names == list(expected["statistic"])
    assert_allclose(table.statistic, list(expected["statistic"].values()), rtol=1e-7)
    assert table.df.tolist() == list(expected["df"].values())
    assert pickle.loads(pickle.dumps(table)).to_frame().equals(table.to_frame())
    assert table.to_frame("polars").columns == ["name", "statistic", "df", "pvalue"]


@pytest.mark.parametrize(
    "name", [n for n in REGRESSIONS if n not in ("ridge", "firth", "zip")]
)
def test_a_column_is_tested_by_a_fit_without_it(name):
    make, X, y, more = regression(name)
    model = make().fit(X, y, **more)
    table = by_name(mle.anova(model, X, y, **more))
    assert list(table) == ["x0", "x1", "x2"]
    for j, row in enumerate(table.values()):
        smaller = make().fit(np.delete(X, j, axis=1), y, **more)
        assert_is(row, mle.lr_test(smaller, model))


PAIRS = {  # of y ~ a * b * x + c
    "a": ("b * x + c", "b * x + c + a"),
    "x": ("a * b + c", "a * b + c + x"),
    "c": ("a * b * x", "a * b * x + c"),
    "a:x": ("a * b + b * x + c", "a * b + b * x + c + a:x"),
    "a:b:x": ("(a + b + x)**2 + c", "a * b * x + c"),
}


@pytest.mark.parametrize(
    ("model", "more"),
    [
        (mle.PoissonRegression(), {"exposure": "years"}),
        (mle.PoissonRegression(), {"sample_weight": "whole", "offset": "years"}),
        (mle.PoissonRegression(), {"sample_weight": "share"}),
        (mle.PoissonRegression(cov="HC3"), {}),
        (mle.PoissonRegression(cov="cluster"), {"groups": "clinic"}),
        (mle.PoissonRegression(solver="bfgs", start=np.zeros(13)), {}),
        (mle.NegativeBinomialRegression(cov="HC1"), {"exposure": "years"}),
        (mle.LinearRegression(weighting="precision"), {"sample_weight": "share"}),
    ],
    ids=repr,
)
def test_a_term_is_tested_without_those_that_contain_it(model, more):
    frame = trial()
    table = by_name(
        mle.anova(model.fit_formula("y ~ a * b * x + c", frame, **more), frame)
    )
    plain = type(model)(cov=model.cov, weighting=model.weighting)
    for term, pair in PAIRS.items():
        fits = [
            plain.fit_formula(f"y ~ {terms}", frame, **more).result_ for terms in pair
        ]
        assert_is(table[term], mle.lr_test(*fits))


@pytest.mark.parametrize(
    "formula",
    ["y ~ C(a, Sum) * I(x + 1e7) + b", "y ~ C(a, Treatment('r')) * x + b"],
)
def test_the_coding_and_the_origin_make_no_difference(formula):
    frame = trial()
    one, other = (
        mle.anova(mle.PoissonRegression().fit_formula(f, frame), frame)
        for f in ("y ~ a * x + b", formula)
    )
    assert_allclose(other.statistic, one.statistic, rtol=1e-5)


@pytest.mark.parametrize(
    ("formula", "term", "without", "df"),
    [
        ("0 + a + b", "a", "0 + b", 2),  # b then takes over the intercept
        ("0 + a + x", "a", "0 + x", 3),
        ("x:a + x:b", "x:a", "x:b", 2),
        ("a + a:x", "a:x", "a", 3),
        ("bs(x, df=4) + a", "bs(x, df=4)", "a", 4),
    ],
)
def test_a_term_has_the_degrees_of_freedom_that_it_adds(formula, term, without, df):
    frame = trial()
    smaller, larger = (
        mle.PoissonRegression().fit_formula(f"y ~ {terms}", frame)
        for terms in (without, formula)
    )
    row = by_name(mle.anova(larger, frame))[term]
    assert_is(row, mle.lr_test(smaller, larger))
    assert row["df"] == df


def test_an_empty_cell_costs_a_degree_of_freedom():
    frame = trial().query("not (a == 'p' and b == 'u')")
    smaller, larger = (
        mle.PoissonRegression().fit_formula(f, frame)
        for f in ("y ~ a + b", "y ~ a * b")
    )
    row = by_name(mle.anova(larger, frame))["a:b"]
    assert row["df"] == 1
    assert_is(row, mle.lr_test(smaller, larger))

    frame = trial().query("not (b == 'u' and c == 'f')")
    table = mle.anova(mle.PoissonRegression().fit_formula("y ~ b * c", frame), frame)
    assert table.df.tolist() == [1, 1, 0]
    assert np.isnan(table.pvalue).tolist() == [False, False, True]
    assert "No test of b:c" in table


def test_a_multinomial_term_is_tested_in_every_class():
    frame = trial().assign(y=lambda f: np.minimum(f.y, 2))
    fits = [
        mle.LogisticRegression().fit_formula(f"y ~ {terms}", frame)
        for terms in ("x", "a + x", "a * x")
    ]
    table = by_name(mle.anova(fits[2], frame))
    assert_is(table["a"], mle.lr_test(*fits[:2]))
    assert_is(table["a:x"], mle.lr_test(*fits[1:]))
    assert table["a"]["df"] == 4


def test_the_two_parts_of_a_zero_inflated_model_are_tested_apart():
    frame = trial(600)
    sure = np.random.default_rng(1).random(600) < 0.3 + 0.2 * (frame.b == "v")
    frame["y"] = np.where(sure, 0, frame.y + 1)

    def fit(terms, inflate):
        model = mle.ZeroInflatedPoissonRegression(inflate=inflate)
        return model.fit_formula(f"y ~ {terms}", frame)

    table = by_name(mle.anova(fit("x * b", [1, 2]), frame))  # b[T.v] and x:b[T.v]
    assert list(table) == ["x", "b", "x:b", "inflate_b", "inflate_x:b"]
    additive = fit("x + b", ["b[T.v]"])
    assert_is(table["inflate_b"], mle.lr_test(fit("x + b", None), additive))
    assert_is(table["b"], mle.lr_test(additive, frame, null={"b[T.v]": 0}))
    assert_is(table["x"], mle.lr_test(fit("b", ["b[T.v]"]), additive))


def test_firth_gets_the_penalised_test():
    make, X, y, _ = regression("firth", n=40)
    model = make().fit(X, y)
    row = by_name(mle.anova(model, X, y))["x1"]
    assert_is(row, mle.lr_test(model, X, y, null={"x1": 0}))


def test_every_test_uses_the_rows_of_the_fit():
    frame = trial()
    frame.loc[:29, "b"] = None
    model = mle.PoissonRegression().fit_formula("y ~ a * x + b", frame, missing="drop")
    clean = mle.PoissonRegression().fit_formula("y ~ a * x + b", frame[30:])
    before = model.result_
    assert_allclose(
        mle.anova(model, frame).statistic, mle.anova(clean, frame[30:]).statistic
    )
    assert model.result_ is before


def test_a_wild_value():
    make, X, y, _ = regression("logistic")
    X[np.argmax(y), 0] = 1e12
    model = make().fit(X, y)
    for j, row in enumerate(by_name(mle.anova(model, X, y)).values()):
        smaller = make().fit(np.delete(X, j, axis=1), y)
        assert_allclose(
            row["statistic"], 2 * (model.result_.loglik - smaller.result_.loglik)
        )


def test_a_term_whose_sandwich_is_0_has_no_test():
    frame = trial()
    model = mle.PoissonRegression(cov="cluster")
    model.fit_formula("y ~ x + C(clinic)", frame, groups="clinic")
    table = mle.anova(model, frame)
    assert np.isnan(table.pvalue).tolist() == [False, True]
    assert "No test of C(clinic). The sandwich is 0" in table


def test_refusals():
    make, X, y, more = regression("poisson")
    model, frame = make().fit(X, y, **more), trial()
    by_formula = make().fit_formula("y ~ a", frame)
    for words, call in {
        "has a prior": lambda: mle.anova(make(alpha=1).fit(X, y), X, y),
        "lacks the exposure": lambda: mle.anova(model, X, y),
        "not the data": lambda: mle.anova(model, X, y + 1, **more),
        "then its data": lambda: mle.anova(model),
        "lr_test": lambda: mle.anova(model, model),
        "and then its data": lambda: mle.anova(model.result_, X, y),
        "not at its maximum": lambda: mle.anova(make(n_steps=1).fit(X, y), X, y),
        "for a regression": lambda: mle.anova(mle.distributions.Poisson().fit(y), y),
        "no term": lambda: mle.anova(make().fit_formula("y ~ 1", frame), frame),
        "pass its frame": lambda: mle.anova(
            by_formula, *by_formula.formula_data(frame)[:2]
        ),
    }.items():
        with pytest.raises(mle.InputError, match=words):
            call()
