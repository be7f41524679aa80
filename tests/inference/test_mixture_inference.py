"""A mixture's standard errors, intervals, bootstrap and tests."""

import mpmath
import numpy as np
import pytest
from mixtures import TWO, faithful, simulated
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, stats

import scratchmle as mle
from scratchmle.distributions import Gamma, GaussianMixture, MultivariateNormal, Normal

WAITING = faithful()[:, 1]


def exact_loglik(X, weights, K):
    """ℓ of two columns, in mpmath, from the textbook's density."""

    def loglik(*theta):
        shares = [*theta[: K - 1], 1 - sum(theta[: K - 1])]
        means, lower = theta[K - 1 : 3 * K - 1], theta[3 * K - 1 :]
        total = 0
        for (x, y), weight in zip(X.tolist(), weights.tolist(), strict=True):
            density = 0
            for k, share in enumerate(shares):
                u, v = x - means[2 * k], y - means[2 * k + 1]
                a, b, c = lower[3 * k : 3 * k + 3]
                det = a * c - b * b
                square = (c * u * u - 2 * b * u * v + a * v * v) / det
                density += share * mpmath.exp(-square / 2) / mpmath.sqrt(det)
            total += weight * mpmath.log(density / (2 * mpmath.pi))
        return total

    return loglik


@pytest.fixture(scope="module")
def exact():
    """Away from any top, where no term of the Hessian vanishes."""
    X, weights = simulated(0, 5, K=3, d=2, apart=1) + 3, np.array([1, 2, 1, 3, 1])
    means = [2, 3, 3.5, 2, 4, 4]
    theta = [0.2, 0.45, *means, 1, 0.3, 2, 1.5, -0.6, 1, 0.8, 0.1, 3]
    f, steps = exact_loglik(X, weights, 3), np.eye(len(theta), dtype=int)
    hessian = np.zeros(steps.shape)
    with mpmath.workdps(20):
        score = [float(mpmath.diff(f, theta, step.tolist())) for step in steps]
        for a, b in zip(*np.tril_indices(len(theta)), strict=True):
            orders = (steps[a] + steps[b]).tolist()
            hessian[a, b] = hessian[b, a] = mpmath.diff(f, theta, orders)
        return X, weights, theta, float(f(*theta)), score, hessian


def test_derivatives_match_mpmath(exact, backend):
    X, weights, theta, value, score, hessian = exact
    likelihood = GaussianMixture(3, backend=backend).likelihood(
        X, sample_weight=weights
    )
    assert likelihood.value(theta) == pytest.approx(value, rel=1e-13)
    assert_allclose(likelihood.score(theta), score, 1e-10)
    assert_allclose(likelihood.row_scores(theta).sum(axis=0), score, 1e-10)
    assert_allclose(likelihood.hessian(theta), hessian, 1e-9, 1e-12)
    assert likelihood.value([0.7, *theta[1:]]) == -np.inf


def by_hand(x, weight, mean0, mean1, variance0, variance1):
    def density(mean, variance):
        return np.exp(-((x - mean) ** 2) / variance / 2) / np.sqrt(2 * np.pi * variance)

    return np.log(
        weight * density(mean0, variance0) + (1 - weight) * density(mean1, variance1)
    )


@pytest.mark.parametrize("cov", ["hessian", "opg", "HC0", "cluster"])
def test_standard_errors_match_automatic_derivatives(cov):
    more = {"groups": np.arange(272) // 8} if cov == "cluster" else {}
    start = {"weight": 0.36, "mean0": 55, "mean1": 80, "variance0": 34, "variance1": 34}
    custom = mle.CustomModel(by_hand, start, cov=cov, derivatives="exact")
    ours = GaussianMixture(2, cov=cov).fit(WAITING, **more)
    assert_allclose(ours.result_.cov, custom.fit(WAITING, **more).result_.cov, 1e-6)


def test_the_summary_gives_the_last_weight():
    fit = GaussianMixture(3).fit(simulated(0, 200, K=3, d=2, apart=6))
    last = mle.delta_method(fit, lambda p: 1 - p["weight[0]"] - p["weight[1]"])
    assert f"others: {fit.weights_[2]:.6g} (std err {last.se:.4g})" in fit.summary()


def test_intervals_cover():
    truth = {
        "weights": [0.6, 0.4],
        "means": [[0, 0], [0, 4]],  # the first column cannot order them
        "covariances": [[[1, 0.5], [0.5, 1]], [[2, -0.4], [-0.4, 0.7]]],
    }
    model = GaussianMixture(2, n_starts=2)
    study = mle.sampling_distribution(
        model, n=500, params=truth, n_sim=200, progress=False
    )
    assert study.n_failed == 0
    assert_allclose(study.coverage, 0.95, atol=0.05)  # 3.2 of its standard errors
    assert study.coverage.mean() == pytest.approx(0.95, abs=0.02)
    assert_allclose(study.variance / study.cramer_rao, 1, atol=0.35)


@pytest.mark.parametrize("kind", ["resample", "parametric"])
def test_the_bootstrap_does_not_switch_labels(kind):
    rng = np.random.default_rng(0)
    X = np.vstack(
        [rng.normal(size=(200, 2)), rng.normal(size=(100, 2)) + np.array([0, 7])]
    )
    fit = GaussianMixture(2).fit(X)
    boot = mle.bootstrap(fit, X, n_boot=150, kind=kind, progress=False)
    assert (
        np.mean(boot.estimates[:, 1] > boot.estimates[:, 3]) > 0.05
    )  # sorting would switch
    assert_allclose(boot.se, fit.result_.se, 0.3)
    assert fit.start is None and fit.order_like is None


def test_order_like_numbers_the_components():
    X = simulated(0, 200, K=3, d=2, apart=6)
    fit, order = GaussianMixture(3).fit(X), [2, 0, 1]
    like = {name: getattr(fit, f"{name}_")[order] for name in TWO}
    other = GaussianMixture(3, order_like=like).fit(X)
    assert_allclose(other.means_, like["means"])
    assert_allclose(
        np.linalg.inv(-other.likelihood(X).hessian(other.result_.params)),
        other.result_.cov,
        1e-6,
        1e-12,
    )


def test_a_profile_drops_as_far_as_it_should():
    fit = GaussianMixture(2).fit(WAITING)
    theta = fit.result_.params
    for j, ends in enumerate(mle.profile_interval(fit, WAITING)):
        for end in ends:
            best = optimize.minimize(
                lambda free, j=j, end=end: (
                    -by_hand(WAITING, *np.insert(free, j, end)).sum()
                ),
                np.delete(theta, j),
                method="Nelder-Mead",
                options={"xatol": 1e-5, "fatol": 1e-9},
            )
            drop = fit.result_.loglik + best.fun
            assert drop == pytest.approx(stats.chi2.ppf(0.95, 1) / 2, abs=1e-5)


def test_a_profile_that_meets_a_collapse_runs_to_the_bound():
    """The data has no need of a third component, so that one's weight may be 0."""
    fit = GaussianMixture(3).fit(WAITING)
    lower, upper = mle.profile_interval(fit, WAITING, name="weight[0]")
    assert lower == 0 and upper > fit.weights_[0]


@pytest.mark.parametrize("model", [GaussianMixture(1), MultivariateNormal()])
def test_the_profile_of_a_later_columns_variance(model):
    X = faithful()
    sigma = mle.profile_interval(Normal().fit(WAITING), WAITING, name="sigma")
    assert_allclose(mle.profile_interval(model.fit(X), X)[-1], sigma**2, 1e-6)


def test_the_three_tests_agree_on_a_plain_null():
    fit, null = GaussianMixture(2).fit(WAITING), {"mean[1]": 80.5}
    wald = mle.wald_test(fit, null=null).statistic
    for test in mle.lr_test, mle.score_test:
        assert test(fit, WAITING, null=null).statistic == pytest.approx(wald, rel=0.1)


# ---- The number of components


def test_two_components_against_one():
    smaller, larger = Normal().fit(WAITING), GaussianMixture(2).fit(WAITING)
    test = mle.lr_test(smaller, larger, n_boot=4, progress=False)
    assert test.statistic == pytest.approx(
        2 * (larger.result_.loglik - smaller.result_.loglik)
    )
    assert test.pvalue == 0.2 and test.simulated.max() < 30
    assert "4 samples simulated" in repr(test) and "χ²" not in repr(test)
    again = mle.lr_test(
        GaussianMixture(1).fit(WAITING), larger, n_boot=4, progress=False
    )
    assert again.statistic == pytest.approx(test.statistic)
    assert_array_equal(
        mle.lr_test(smaller, larger, n_boot=4, progress=False).simulated, test.simulated
    )


def test_the_replicates_have_the_statistics_distribution_under_the_null():
    """One normal's has no parameters, so fresh samples from any normal show it too."""
    rng, larger = np.random.default_rng(1), GaussianMixture(2, n_starts=4)
    fresh = []
    for X in rng.normal(size=(40, 60, 2)):
        smaller = MultivariateNormal().fit(X)
        fresh.append(2 * (larger.fit(X).result_.loglik - smaller.result_.loglik))
    test = mle.lr_test(smaller, larger, n_boot=40, progress=False)
    assert stats.ks_2samp(test.simulated, fresh).pvalue > 0.01
    assert stats.kstest(fresh, stats.chi2(test.df).cdf).pvalue < 1e-6
    assert test.pvalue == (1 + np.sum(test.simulated >= fresh[-1])) / 41


def test_frequencies_are_simulated_as_rows():
    values, times = np.unique(WAITING, return_counts=True)
    tests = [
        mle.lr_test(
            *(GaussianMixture(K).fit(x, sample_weight=w) for K in (2, 3)),
            n_boot=3,
            progress=False,
        )
        for x, w in [(WAITING, None), (values, times)]
    ]
    assert_allclose(tests[0].simulated, tests[1].simulated, 1e-5)


def test_what_the_test_refuses():
    one, two = (GaussianMixture(K).fit(WAITING) for K in (1, 2))
    robust = GaussianMixture(2, cov="HC0").fit(WAITING)
    twins = {"mean[0]": 70, "mean[1]": 70, "variance[0]": 180, "variance[1]": 180}
    for arguments, more, told in [
        ((two, one), {}, "more components"),
        ((one.result_, two.result_), {}, "not their result_"),
        ((Gamma().fit(WAITING), two), {}, "not nested"),
        ((Normal().fit(WAITING[1:]), two), {}, "different data"),
        ((one, robust), {}, "sandwich"),
        ((one, two), {"nboot": 5}, "no nboot"),
        ((one, two), {"n_boot": 0}, "n_boot must be"),
        ((two, WAITING), {"null": {"weight[0]": 0}}, "between 0 and 1"),
        ((two, WAITING), {"null": twins}, "not χ²"),
    ]:
        with pytest.raises(mle.InputError, match=told):
            mle.lr_test(*arguments, **more)
