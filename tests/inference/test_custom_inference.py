"""Profiles and the bootstrap for custom likelihoods, and profiles of functions."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, special, stats
from shared_files import data_path
from simulated import binary

import scratchmle as mle

POSITIVE = (0, None)
DROP = stats.chi2.ppf(0.95, 1) / 2
QUICK = {"n_boot": 20, "progress": False}


def normal(x, mu, sigma):
    return -np.log(sigma * np.sqrt(2 * np.pi)) - ((x - mu) / sigma) ** 2 / 2


def drop_holding(model, data, j, value):
    """How far ℓ drops with θⱼ held, by SciPy's optimiser."""
    result, L = model.result_, model.likelihood(*data)
    others, se = np.delete(result.params, j), np.delete(result.se, j)
    best = optimize.minimize(
        lambda u: -L.value(np.insert(others + se * (u - 5), j, value)),
        0 * se + 5,
        method="Nelder-Mead",
        options={"fatol": 1e-7},
    )
    return result.loglik + best.fun


def counted(function):
    def counting(*data, **params):
        counting.calls += 1
        return function(*data, **params)

    counting.calls = 0
    return counting


def mixture(x, w, m1, m2, s1, s2):
    return np.log(w * np.exp(normal(x, m1, s1)) + (1 - w) * np.exp(normal(x, m2, s2)))


def old_faithful():
    waiting = pd.read_csv(data_path("faithful.csv"))["waiting"]
    start = {"w": 0.5, "m1": 50, "m2": 85, "s1": 8, "s2": 8}
    bounds = {"w": (0, 1), "s1": POSITIVE, "s2": POSITIVE}
    return mle.CustomModel(counted(mixture), start, bounds=bounds), (waiting,)


def michaelis_menten():
    s = np.linspace(1, 10, 12)
    v = 10 * s / (25 + s) + np.random.default_rng(0).normal(0, 0.15, 12)
    start = {"top": 5, "half": 10, "sd": 1}
    curve = counted(lambda s, v, top, half, sd: normal(v, top * s / (half + s), sd))
    return mle.CustomModel(curve, start, bounds=dict.fromkeys(start, POSITIVE)), (s, v)


def heckman():
    rng = np.random.default_rng(0)
    z, (u, e) = rng.normal(size=400), rng.normal(size=(2, 400))
    y = np.where(0.3 + z + u > 0, 1 + 0.6 * u + 0.8 * e, np.nan)

    def selection(z, y, g0, g1, mu, sigma, rho):
        index = g0 + g1 * z
        seen = special.log_ndtr((index + rho * (y - mu) / sigma) / np.sqrt(1 - rho**2))
        seen = seen + normal(y, mu, sigma)
        return np.where(np.isnan(y), special.log_ndtr(-index), seen)

    start = {"g0": 0, "g1": 0, "mu": 1, "sigma": 1, "rho": 0}
    bounds = {"sigma": POSITIVE, "rho": (-1, 1)}
    return mle.CustomModel(counted(selection), start, bounds=bounds), (z, y)


@pytest.mark.parametrize("make", [old_faithful, michaelis_menten, heckman])
def test_profiles_do_not_reach_for_a_far_bound(make):
    model, data = make()
    intervals = mle.profile_interval(model.fit(*data), *data)
    assert model.row_loglik.calls < 300 * len(intervals)
    for j in 1, len(intervals) - 1:
        for end in intervals[j]:
            assert_allclose(drop_holding(model, data, j, end), DROP, atol=1e-4)


def test_a_profile_that_does_reach_its_bound():
    x = np.array([-1.0, 0.2, 0.4, 1.0, 0.9])
    model = mle.CustomModel(normal, {"mu": 1, "sigma": 1}, bounds={"mu": POSITIVE})
    reach = x.std() * np.sqrt(np.expm1(2 * DROP / 5))
    got = mle.profile_interval(model.fit(x), x, name="mu")
    assert_allclose(got, [0, x.mean() + reach], rtol=1e-6)


@pytest.mark.parametrize(
    "model",
    [
        mle.LogisticRegression(),
        mle.LogisticRegression(firth=True),
        mle.LogisticRegression(cov="HC0"),
        mle.LinearRegression(),
    ],
)
@pytest.mark.parametrize("change", [np.exp, special.expit, np.negative])
def test_a_profile_interval_is_invariant(model, change):
    X, y = binary()
    model.fit(X, y)
    got = mle.profile_interval(model, X, y, function=lambda x0: change(x0))
    expected = np.sort(change(mle.profile_interval(model, X, y, name="x0")))
    assert_allclose(got, expected, rtol=1e-6)


@pytest.mark.parametrize("b", [2, 0.6, 0.4, 0.393, 0.2])
def test_a_ratio_has_fiellers_interval(b):
    def means(x, a, b):
        return -((x[:, 0] - a) ** 2 + (x[:, 1] - b) ** 2) / 2

    a, x = 2, np.random.default_rng(0).normal(size=(25, 2))
    x += [a, b] - x.mean(axis=0)
    model = mle.CustomModel(means, {"a": 0, "b": 0}).fit(x)
    c = 2 * DROP / 25  # (a − rb)² = c(1 + r²)
    expected = np.sort(np.roots([b * b - c, -2 * a * b, a * a - c]))
    if b * b < c:  # b may be 0, so the ratio may be as large as you like
        expected = [expected[1], np.inf]
    assert_allclose(mle.profile_interval(model, x, lambda a, b: a / b), expected, 1e-4)


@pytest.mark.filterwarnings("ignore::scratchmle.BoundaryWarning")
@pytest.mark.parametrize("mean", [-0.1, 0.1, 0.5])
def test_a_function_that_meets_a_bound(mean):
    x = np.random.default_rng(0).normal(size=30)
    x += mean - x.mean()
    start, bounds = {"mu": 1, "sigma": 1}, {"mu": POSITIVE}
    model = mle.CustomModel(normal, start, bounds=bounds).fit(x)
    ends = mle.profile_interval(model, x, name="mu")
    got = mle.profile_interval(model, x, function=lambda mu: mu / (1 + mu))
    assert_allclose(got, ends / (1 + ends), atol=1e-7)


def test_a_function_of_a_coefficient_vector():
    def logit(X, y, b0, beta):
        return y * (b0 + X @ beta) - np.logaddexp(0, b0 + X @ beta)

    X, y = binary()
    start = {"b0": 0, "beta": np.zeros(3)}
    model = mle.CustomModel(logit, start, fixed={"beta[0]": 0.5}).fit(X, y)
    assert_allclose(
        mle.delta_method(model, lambda beta: beta).estimate, model.params_["beta"]
    )
    assert_allclose(
        mle.profile_interval(model, X, y, function=lambda beta: 2 * beta[1]),
        2 * mle.profile_interval(model, X, y, name="beta[1]"),
        rtol=1e-6,
    )
    with pytest.raises(mle.InputError, match="one number"):
        mle.profile_interval(model, X, y, function=lambda beta: beta)


def test_the_bootstrap_stays_on_the_peak_of_the_estimate():
    def cauchy(x, m):
        return -np.log1p((x - m) ** 2)

    rng = np.random.default_rng(0)
    x = np.append(rng.normal(-9, 0.3, 20), rng.normal(9, 0.3, 80))
    model = mle.CustomModel(cauchy, {"m": -9.0}, n_starts=10).fit(x)
    seen = []

    def watched(x, m):
        seen.append(float(getattr(m, "value", m)))
        return cauchy(x, m)

    watching = mle.CustomModel(watched, {"m": 5.0}).fit(x)
    seen.clear()
    boot = mle.bootstrap(watching, x, **QUICK)
    assert seen.count(5.0) <= 2  # only to check the data
    assert_allclose(boot.estimates, model.params_["m"], atol=0.3)


@pytest.mark.parametrize("weighting", ["frequency", "sampling"])
def test_the_bootstrap_draws_terms(weighting):
    def by_group(group, x, mu):
        return np.bincount(group, -((x - mu) ** 2) / 2)

    x, group = np.random.default_rng(0).normal(size=90), np.arange(90) // 3
    means, weights = x.reshape(30, 3).mean(axis=1), 1 + np.arange(30) % 2
    model = mle.CustomModel(by_group, {"mu": 0}, weighting=weighting)
    model.fit(group, x, sample_weight=weights)
    plain = mle.distributions.Normal(weighting=weighting).fit(
        means, sample_weight=weights
    )
    assert_allclose(
        mle.bootstrap(model, group, x, sample_weight=weights, **QUICK).estimates[:, 0],
        mle.bootstrap(plain, means, sample_weight=weights, **QUICK).estimates[:, 0],
    )


def test_the_bootstrap_of_a_model_whose_score_is_summed():
    x = np.random.default_rng(0).normal(size=30)
    model = mle.CustomModel(
        lambda x, mu: normal(x, mu, 1), {"mu": 1}, score=lambda x, mu: np.sum(x - mu)
    )
    assert_allclose(
        mle.bootstrap(model.fit(x), x, **QUICK).estimates[:, 0],
        mle.bootstrap(mle.distributions.Normal().fit(x), x, **QUICK).estimates[:, 0],
    )
