"""Tests under a sandwich, and the score test away from the top."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from simulated import regression

import scratchmle as mle
from scratchmle import distributions as d


def clustered(seed, n_groups=60):
    rng = np.random.default_rng(seed)
    g = np.arange(10 * n_groups) // 10
    X = np.c_[rng.normal(size=n_groups)[g], rng.normal(size=(len(g), 2))]
    return X, rng.poisson(np.exp(1 + 0.6 * rng.normal(size=n_groups)[g])), g


def test_rao_and_scott_by_hand():
    X, y, g = clustered(0)
    plain, robust = (
        mle.PoissonRegression().fit(X, y),
        mle.PoissonRegression(cov="cluster").fit(X, y, groups=g),
    )
    null, block = {"x0": 0, "x1": 0}, np.ix_([1, 2], [1, 2])
    ratios = np.linalg.eigvals(
        np.linalg.solve(plain.result_.cov[block], robust.result_.cov[block])
    )
    statistic = mle.lr_test(plain, X, y, null=null).statistic
    df = ratios.sum() ** 2 / (ratios @ ratios)
    smaller = mle.PoissonRegression().fit(3 * X[:, 2:] + 5, y)
    for test in (
        mle.lr_test(robust, X, y, groups=g, null=null),
        mle.lr_test(smaller, robust),
    ):
        assert_allclose(test.statistic, statistic / ratios.mean())
        assert_allclose(test.pvalue, stats.chi2.sf(statistic * df / ratios.sum(), df))
        assert "Rao-Scott" in repr(test)
    everything = mle.lr_test(robust, X, y, groups=g, null=null | {"x2": 0})
    assert f"{everything.statistic:.5g}" in robust.summary()
    assert_allclose(mle.lr_test(d.Poisson().fit(y), robust).pvalue, everything.pvalue)


def test_the_adjusted_test_keeps_its_size():
    rejected = []
    for seed in range(200):
        X, y, g = clustered(seed, 150)
        model = mle.PoissonRegression(cov="cluster").fit(X, y, groups=g)
        rejected.append(model.result_.slopes_test.pvalue < 0.05)
    assert 0.015 < np.mean(rejected) < 0.1


def test_a_profile_interval_ends_where_the_adjusted_test_rejects():
    X, y, g = clustered(0)
    model = mle.PoissonRegression(cov="cluster").fit(X, y, groups=g)
    for end in mle.profile_interval(model, X, y, groups=g, name="x0"):
        assert_allclose(
            mle.lr_test(model, X, y, groups=g, null={"x0": end}).pvalue, 0.05, 1e-5
        )


@pytest.mark.parametrize(
    "make", [mle.LinearRegression, mle.PoissonRegression, mle.ProbitRegression]
)
def test_a_sandwich_that_is_0_by_construction(make):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"school": np.repeat(["a", "b"], 60), "y": rng.integers(0, 2, 120)}
    )
    model = make(cov="cluster").fit_formula("y ~ school", frame, groups="school")
    assert np.isnan([model.result_.se[:2], model.result_.pvalues[:2]]).all()
    assert "0 by construction" in model.summary()
    assert "all slopes" not in model.summary()
    assert np.isnan(model.marginal_effects(frame).se).all()
    assert np.isnan(mle.delta_method(model, lambda p: p[0] + p[1]).se)
    for test in mle.wald_test, mle.lr_test, mle.score_test:
        with pytest.raises(mle.InputError, match="by construction"):
            test(model, frame, null={"school[T.b]": 0})
    with pytest.raises(mle.InputError, match="by construction"):
        mle.profile_interval(model, frame, name="school[T.b]")


def test_a_lone_row_spoils_only_what_rests_on_it():
    X, y = np.array([[0], [1], [1], [1], [1]]), np.array([3.0, 1, 2, 4, 5])
    model = mle.LinearRegression(cov="HC0").fit(X, y)
    assert np.isnan(model.result_.se[0])
    assert_allclose(model.predict_interval([[1]]).se, np.sqrt(10) / 4)


def test_a_small_sandwich_is_not_taken_for_0():
    make, X, y, _ = regression("poisson")
    tiny, usual = (make(cov="HC0").fit(X, unit * y).result_ for unit in (1e-18, 1))
    assert_allclose(tiny.se, usual.se, rtol=1e-6)


def negative_binomial(rng, n, effect):
    X = rng.normal(size=(n, 2))
    y = rng.poisson(np.exp(1 + effect * X[:, 0] + 0.5 * X[:, 1]) * rng.gamma(2, 0.5, n))
    return mle.NegativeBinomialRegression(), (X, y), {}, {"x0": 0}


def censored_regression(rng, n, effect):
    X, stop = rng.normal(size=(n, 2)), rng.exponential(3, n)
    t = np.exp(effect * X[:, 0]) * rng.weibull(2, n)
    return (
        mle.WeibullRegression(),
        (X, np.minimum(t, stop)),
        {"event": t < stop},
        {"x0": 0},
    )


def censored_sample(rng, n, effect):
    t, stop = rng.lognormal(effect, 1, n), rng.exponential(3, n)
    return d.LogNormal(), (np.minimum(t, stop),), {"event": t < stop}, {"mu": 0}


def custom(rng, n, effect):
    def normal(x, mu, sigma):
        return -(((x - mu) / sigma) ** 2) / 2 - np.log(sigma)

    model = mle.CustomModel(
        normal, {"mu": 0.0, "sigma": 1.0}, bounds={"sigma": (0, None)}
    )
    return model, (rng.normal(effect, 1, n),), {}, {"mu": 0}


PROBLEMS = [negative_binomial, censored_regression, censored_sample, custom]


@pytest.mark.filterwarnings("ignore::scratchmle.BoundaryWarning")
@pytest.mark.parametrize("problem", PROBLEMS)
def test_the_score_tests_size_in_30_rows(problem):
    rng, rejected = np.random.default_rng(0), []
    for _ in range(400):
        model, data, more, null = problem(rng, 30, 0)
        test = mle.score_test(model.fit(*data, **more), *data, null=null, **more)
        rejected.append(test.pvalue < 0.05)
    assert 0.025 < np.mean(rejected) < 0.085


@pytest.mark.parametrize("problem", PROBLEMS)
def test_the_score_test_sees_a_strong_effect(problem):
    rng = np.random.default_rng(0)
    for _ in range(5):
        model, data, more, null = problem(rng, 200, 1.0)
        score, ratio = (
            test(model.fit(*data, **more), *data, null=null, **more).statistic
            for test in (mle.score_test, mle.lr_test)
        )
        assert 0.15 < score / ratio < 2


@pytest.mark.parametrize(
    "family", [d.Weibull(1.5, 2), d.Gamma(2, 1), d.LogNormal(0, 1)]
)
def test_the_information_at_risk_has_the_mean_of_the_observed(family):
    t, stop = family.sample(40_000, seed=0), d.Exponential(0.3).sample(40_000, seed=1)
    L = type(family)().likelihood(np.minimum(t, stop), event=t < stop)
    theta = np.array(family.values())
    sizes = np.sqrt(-L.hessian(theta).diagonal())
    gap = (L.positive_information(theta) + L.hessian(theta)) / np.outer(sizes, sizes)
    assert np.abs(gap).max() < 0.04


def test_the_picture_cuts_where_the_adjusted_test_rejects():
    plt = pytest.importorskip("matplotlib.pyplot")
    X, y, g = clustered(0)
    model = mle.PoissonRegression(cov="cluster").fit(X, y, groups=g)
    end = mle.profile_interval(model, X, y, groups=g, name="x0")[1]
    drop = mle.lr_test(mle.PoissonRegression().fit(X, y), X, y, null={"x0": end})
    ax = mle.plot.likelihood(model, X, y, params="x0")
    cut = ax.lines[1].get_ydata()[0]
    plt.close(ax.figure)
    assert_allclose(2 * (model.result_.loglik - cut), drop.statistic, rtol=1e-5)
