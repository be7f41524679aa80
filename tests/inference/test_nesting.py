"""Which pairs of fits can be compared, and which are nested."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from simulated import regression

import scratchmle as mle
from scratchmle import distributions as d


def table(n=400):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(n, 3)), columns=list("abc"))
    frame["k"], frame["t"] = rng.integers(0, 4, n), rng.uniform(1, 5, n)
    frame["when"] = 1.7e9 + 1e5 * frame.a
    frame["rare"], frame["rarer"] = (1.0 * frame.index.isin(i) for i in ([1, 7], [11]))
    return frame.assign(y=1 + rng.poisson(3 * frame.t))


def fit(right, frame, make=mle.PoissonRegression):
    return make().fit_formula(f"y ~ {right}", frame)


@pytest.mark.parametrize("n", [400, 30_000])
@pytest.mark.parametrize(
    ("smaller", "larger", "df"),
    [
        ("a", "poly(a, 2)", 1),
        ("k", "C(k)", 2),
        ("a * b", "b * a + c", 1),
        ("when", "a + b", 1),
        ("I(a + b)", "a + b", 1),
        ("1", "0 + C(k)", 3),
        ("0 + a", "a", 1),
        ("a + offset(np.log(t))", "a + np.log(t)", 1),
        ("rare", "rare + rarer", 1),
        ("a", "a + rare", 1),
    ],
)
def test_nested(smaller, larger, df, n):
    small, large = fit(smaller, table(n)), fit(larger, table(n))
    test = mle.lr_test(small, large)
    assert test.df == df
    assert_allclose(
        test.statistic, 2 * (large.result_.loglik - small.result_.loglik), atol=1e-8
    )


@pytest.mark.parametrize("n", [400, 30_000])
@pytest.mark.parametrize(
    ("smaller", "larger"),
    [
        ("a", "b + t"),
        ("a", "0 + a + b + t"),
        ("I(a**2)", "a + t"),
        ("a + offset(-np.log(t))", "a + t"),
        ("rare", "t + rarer"),
        ("rare", "t + a"),
    ],
)
def test_not_nested(smaller, larger, n):
    with pytest.raises(mle.InputError, match=r"not nested: the(?! smaller one fits)"):
        mle.lr_test(fit(smaller, table(n)), fit(larger, table(n)))


def test_names_play_no_part():
    frame, make = table(), mle.LinearRegression
    small = make().fit(frame[["a"]], frame.y)
    assert mle.lr_test(small, make().fit(frame[["t", "a"]].to_numpy(), frame.y)).df == 1
    other = frame[["b", "t"]].rename(columns={"b": "a"})
    with pytest.raises(mle.InputError, match="not nested"):
        mle.lr_test(small, make().fit(other, frame.y))


def test_more_columns_than_the_sketch_has_rows():
    frame = table(2000).assign(id=np.arange(2000) % 150)
    larger = fit("a + b + C(id)", frame, mle.LinearRegression)
    assert mle.lr_test(fit("b + a", frame, mle.LinearRegression), larger).df == 149
    with pytest.raises(mle.InputError, match="null="):
        mle.lr_test(fit("c", frame, mle.LinearRegression), larger)


@pytest.mark.parametrize(
    ("name", "family", "df", "on_boundary"),
    [
        ("linear", d.Normal, 3, False),
        ("logistic", d.Bernoulli, 3, False),
        ("probit", d.Bernoulli, 3, False),
        ("poisson", d.Poisson, 3, False),
        ("negbin", d.NegativeBinomial, 3, False),
        ("negbin", d.Poisson, 4, True),
        ("zip", d.ZeroInflatedPoisson, 4, False),
        ("weibull", d.Weibull, 3, False),
        ("weibull", d.Exponential, 4, False),
    ],
)
def test_a_distribution_nests_in_its_regression(name, family, df, on_boundary):
    make, X, y, more = regression(name)
    more.pop("exposure", None)
    model = make().fit(X, y, **more)
    test = mle.lr_test(family().fit(y, **more), model)
    assert (test.df, test.on_boundary) == (df, on_boundary)
    if df == model.result_.n_slopes:
        assert_allclose(test.statistic, model.result_.slopes_test.statistic)


def test_other_links_and_distributions_are_not_nested():
    _, X, y, _ = regression("logistic")
    for small in mle.ProbitRegression().fit(X[:, :1], y), d.Poisson().fit(y):
        with pytest.raises(mle.InputError, match="no special case"):
            mle.lr_test(small, mle.LogisticRegression().fit(X, y))
    x = d.StudentT(0, 1, 3).sample(200, seed=0)
    assert mle.lr_test(d.Normal(mu=0).fit(x), d.StudentT(loc=0).fit(x)).on_boundary
    with pytest.raises(mle.InputError, match="different parameters fixed"):
        mle.lr_test(d.Normal(mu=0).fit(x), d.StudentT(df=3).fit(x))


def test_the_sketch_does_not_grow_with_the_rows():
    sizes = [
        len(pickle.dumps(fit("a + b", table(n), mle.LinearRegression).result_))
        for n in (3000, 60_000)
    ]
    assert sizes[1] < 1.1 * sizes[0] < 12_000


def test_compare_takes_any_likelihoods_of_the_same_data():
    _, X, t, more = regression("weibull")
    ended = more["event"]

    def exponential(t, censored, X, level, beta):
        eta = level + X @ beta
        return -(1 - censored) * eta - t * np.exp(-eta)

    start, shuffled = {"level": 0.0, "beta": np.zeros(3)}, np.argsort(t)
    models = [
        mle.WeibullRegression().fit(X, t, event=ended),
        mle.WeibullRegression().fit(X[shuffled], t[shuffled], event=ended[shuffled]),
        d.Gamma().fit(t, event=ended),
        mle.CustomModel(exponential, start).fit(t, ~ended, X),
    ]
    assert len(mle.compare(models).names) == 4
    for other in d.Gamma().fit(t), d.Gamma().fit(2 * t, event=ended):
        with pytest.raises(mle.InputError, match="different data"):
            mle.compare(models[0], other)
    with pytest.raises(mle.InputError, match="different data"):
        mle.compare(models[3], d.Gamma().fit(2 * t, event=ended))


@pytest.mark.parametrize("n", [12_000, 20_000, 2048 * 12])
@pytest.mark.parametrize("column", ["post", "rare"])
def test_the_sample_of_rows_does_not_change_a_robust_test(n, column):
    frame = table(n).assign(post=np.arange(n) % 2, id=np.arange(n) // 2)
    frame["rare"] = 1.0 * frame.index.isin([1, 7, 9, 15, 31])
    small, large, other = (
        mle.LinearRegression(cov="cluster").fit_formula(f"y ~ {x}", frame, groups="id")
        for x in ("a", f"a + {column}", column)
    )
    assert_allclose(
        mle.lr_test(small, large).statistic,
        mle.lr_test(large, frame, null={column: 0}).statistic,
        rtol=1e-6,
    )
    with pytest.raises(mle.InputError, match="not nested"):
        mle.lr_test(other, fit("a + t", frame, mle.LinearRegression))


def test_a_declared_order_and_float32_change_nothing():
    frame = table()
    frame["y"] = pd.Categorical(np.where(frame.y > 9, "hi", "lo"), ["lo", "hi"])
    X = frame[["a", "t"]].to_numpy() + 100
    large = mle.LogisticRegression().fit(X, frame.y)
    narrow = mle.LogisticRegression().fit(X[:, :1].astype("float32"), frame.y)
    assert_allclose(
        mle.lr_test(fit("a", frame, mle.LogisticRegression), large).statistic,
        mle.lr_test(narrow, large).statistic,
    )


def test_weights_of_another_total_are_named_as_the_cause():
    frame = table()
    X, makes = frame[["a"]], (mle.LinearRegression, mle.RidgeRegression)
    with pytest.raises(mle.InputError, match="mean of 1"):
        mle.compare([make().fit(X, frame.y, frame.t) for make in makes])
    weights = frame.t / frame.t.mean()
    ranking = mle.compare([make().fit(X, frame.y, weights) for make in makes])
    assert len(ranking.names) == 2


@pytest.mark.parametrize("make", [mle.LinearRegression, mle.PoissonRegression])
@pytest.mark.parametrize("backends", [("auto", "auto"), ("numpy", "auto")])
def test_every_row_counts(make, backends):
    def test(smaller, larger):
        pairs = zip(backends, (smaller, larger), strict=True)
        return mle.lr_test(
            *(make(backend=b).fit_formula(f"y ~ {x}", frame) for b, x in pairs)
        )

    frame = table(30_011)
    for rows, values in (
        ([1, 7, 13], 9),
        ([30_010], frame.a[30_010] + 1e-3),
        ([2, 3], frame.a[[3, 2]].to_numpy()),
    ):
        frame["copy"] = frame.a
        frame.loc[rows, "copy"] = values
        with pytest.raises(mle.InputError, match="not nested"):
            test("copy", "a + t")
        with pytest.raises(mle.InputError, match="offsets"):
            test("offset(copy / 9)", "t + offset(a / 9)")
    frame["single"] = (frame.a + 50).astype("float32")
    assert test("single", "a + t").df == test("offset(a / 9)", "a").df == 1
