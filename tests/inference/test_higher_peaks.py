"""Profiles and tests take the highest peak, and say so if it is above the fit's."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, stats

import scratchmle as mle
from scratchmle import distributions as d

CRITICAL = stats.chi2.ppf(0.95, 1)
TWO_CLUSTERS = np.array([-0.4, 0.1, 0.3, -0.1, 0.6, 4.6, 5.1, 4.9, 5.4, 4.4, 5.0, 5.2])


def suggested_start(error):
    return eval(str(error).split("start=")[1].removesuffix("."))


def test_firths_profile_follows_the_highest_peak():
    rng = np.random.default_rng(1)
    X = rng.normal(size=(40, 10))
    y = (X @ rng.normal(size=10) > 0).astype(int)
    fit = mle.LogisticRegression(firth=True).fit(X, y)
    lower, upper = mle.profile_interval(fit, X, y, name="x1")
    # From SciPy's BFGS with 16 starts. A still higher peak could only widen it.
    assert lower < -9.688174 + 1e-4
    assert_allclose(upper, 0.8878827, atol=1e-4)


def test_firths_hessian_is_the_derivative_of_its_score():
    rng = np.random.default_rng(0)
    X, y, w = rng.normal(size=(12, 3)), np.arange(12) % 2, rng.integers(1, 4, 12)
    posterior = mle.LogisticRegression(firth=True).likelihood(X, y, w).log_posterior
    phi = rng.normal(size=4)
    expected = [
        (posterior(phi + h, 1).score - posterior(phi - h, 1).score) / 2e-6
        for h in 1e-6 * np.eye(4)
    ]
    assert_allclose(posterior(phi, 2).hessian, expected, atol=1e-7)


def test_a_zero_inflated_profile_crosses_to_another_peak():
    """The wild zero stops a slope at 0, unless it is given up as a sure zero."""
    rng = np.random.default_rng(3)
    X = rng.normal(size=(100, 1))
    y = rng.poisson(1.6, 100) * (rng.random(100) > 0.3)
    X[0], y[0] = 999, 0
    fit = mle.ZeroInflatedPoissonRegression().fit(X, y)

    def cost(others, slope):
        rate, pi = np.exp(others[0] + slope * X[:, 0]), 1 / (1 + np.exp(-others[1]))
        return -np.log(pi * (y == 0) + (1 - pi) * stats.poisson.pmf(y, rate)).sum()

    ends = mle.profile_interval(fit, X, y, name="x0")
    assert ends[0] < -0.01 and ends[1] > 0.01
    for end in ends:
        held = optimize.minimize(cost, [0.5, -1], args=end)
        assert_allclose(2 * (fit.result_.loglik + held.fun), CRITICAL, atol=1e-5)


def test_burr_with_its_scale_held_may_be_a_pareto():
    x = d.BurrXII(c=8, k=0.2, scale=1).sample(40, seed=1)
    fit, scale = d.BurrXII().fit(x), 0.99 * x.min()
    pareto = stats.pareto.logpdf(x, 1 / np.log(x / scale).mean(), scale=scale).sum()
    statistic = mle.lr_test(fit, x, null={"scale": scale}).statistic
    assert_allclose(statistic, 2 * (fit.result_.loglik - pareto), rtol=1e-7)


@pytest.mark.filterwarnings("ignore::scratchmle.BoundaryWarning")
def test_a_restricted_fit_that_is_unbounded_has_no_height():
    """With a third of the values tied, ℓ has no limit if df is below a half."""
    x = np.r_[np.zeros(20), np.linspace(-2, -1, 20), np.linspace(1, 2, 20)]
    fit = d.StudentT(loc=0).fit(x)
    with pytest.raises(mle.NoMaximumError, match=r"df = 0\.1 held.*spike"):
        mle.lr_test(fit, x, null={"df": 0.1})


def cauchy(x, m):
    return stats.cauchy.logpdf(x, m)


@pytest.mark.parametrize("test", [mle.lr_test, mle.score_test])
def test_a_null_that_beats_the_fit_stops_the_test(test):
    lower = mle.CustomModel(cauchy, {"m": 0.0}).fit(TWO_CLUSTERS)
    with pytest.raises(mle.InputError, match="not at its maximum") as caught:
        test(lower, TWO_CLUSTERS, null={"m": 4.0})
    best = mle.CustomModel(cauchy, suggested_start(caught.value)).fit(TWO_CLUSTERS)
    top = optimize.minimize_scalar(lambda m: -cauchy(TWO_CLUSTERS, m).sum(), (4, 5))
    assert_allclose(best.result_.loglik, -top.fun)


def test_the_suggested_start_has_the_shape_of_the_users():
    def two_centres(x, m):
        return cauchy(x, m[0]) + cauchy(x, m[1])

    lower = mle.CustomModel(two_centres, {"m": [0.0, 5.0]}).fit(TWO_CLUSTERS)
    with pytest.raises(mle.InputError, match="not at its maximum") as caught:
        mle.lr_test(lower, TWO_CLUSTERS, null={lower.result_.names[0]: 4.0})
    best = mle.CustomModel(two_centres, suggested_start(caught.value)).fit(TWO_CLUSTERS)
    assert best.result_.loglik > lower.result_.loglik + 1


def test_a_profile_that_meets_a_higher_peak_stops():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 1))
    y = rng.poisson(np.exp(0.5 + 0.5 * X[:, 0])) * (rng.random(200) > 0.3)
    X[0], y[0] = 999, 0
    model = mle.ZeroInflatedPoissonRegression(start=[0.7, -0.003, -0.6]).fit(X, y)
    with pytest.raises(mle.InputError, match="not at its maximum") as caught:
        mle.profile_interval(model, X, y)
    model.set_params(start=suggested_start(caught.value)).fit(X, y)
    best = mle.ZeroInflatedPoissonRegression().fit(X, y)
    assert_allclose(model.result_.params, best.result_.params, rtol=1e-6)
