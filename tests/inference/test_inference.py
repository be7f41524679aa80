import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy import stats
from simulated import binary, line, with_ones

import scratchmle as mle
from scratchmle import distributions as d

TESTS = [mle.lr_test, mle.wald_test, mle.score_test]
GROUPS = np.arange(200) % 13
QUIET = {"progress": False}


@pytest.mark.parametrize("cov", ["HC0", "HC1", "HC2", "HC3", "cluster"])
def test_linear_sandwiches_match_statsmodels(cov):
    X, y = line()
    more = {"groups": GROUPS} if cov == "cluster" else {}
    ours = mle.LinearRegression(cov=cov).fit(X, y, **more).result_
    theirs = sm.OLS(y, with_ones(X)).fit(cov_type=cov, cov_kwds=more)
    assert_allclose(ours.cov[:-1, :-1], theirs.cov_params())


def test_logistic_hc3_uses_the_weighted_hat_matrix():
    X, y = binary()
    model, Z = mle.LogisticRegression(cov="HC3").fit(X, y), with_ones(X)
    p = model.predict_proba(X)[:, 1]
    bread = np.linalg.inv((Z.T * p * (1 - p)) @ Z)
    scores = Z.T * (y - p) / (1 - p * (1 - p) * np.diag(Z @ bread @ Z.T))
    assert_allclose(model.result_.cov, bread @ scores @ scores.T @ bread)


@pytest.mark.parametrize(
    "cov", ["expected", "opg", "HC0", "HC1", "HC2", "HC3", "cluster"]
)
@pytest.mark.parametrize(
    "model", [mle.LogisticRegression, mle.LinearRegression, mle.RidgeRegression]
)
def test_every_covariance_treats_weights_as_frequencies(cov, model):
    (X, y), counts = binary(), np.resize([2, 0, 1, 3], 200)
    groups = GROUPS if cov == "cluster" else None
    weighted = model(cov=cov).fit(X, y, counts, groups).result_
    rows = np.repeat(np.arange(200), counts)
    repeated = model(cov=cov).fit(
        X[rows], y[rows], None, groups if groups is None else groups[rows]
    )
    assert_allclose(weighted.se, repeated.result_.se)


def test_groups_and_cluster_go_together():
    for cov, groups in [("cluster", None), ("HC0", GROUPS), ("cluster", 0 * GROUPS)]:
        with pytest.raises(mle.InputError, match="groups"):
            mle.LinearRegression(cov=cov).fit(*line(), groups=groups)


def test_wald_test_of_least_squares_is_the_f_test():
    X, y = line()
    ours = mle.wald_test(
        mle.LinearRegression().fit(X, y), null={"x0": -1, "intercept": 2}
    )
    theirs = sm.OLS(y, with_ones(X)).fit().f_test("x1 = -1, const = 2")
    assert_allclose([ours.statistic, ours.pvalue], [theirs.fvalue, theirs.pvalue])


def test_normal_mean_has_the_textbook_statistics():
    x = d.Normal(1, 2).sample(30, seed=0)
    model, ratio = d.Normal().fit(x), (x.mean() - 0.5) ** 2 / x.var()
    ours = [
        mle.wald_test(model, null={"mu": 0.5}),
        mle.lr_test(model, x, null={"mu": 0.5}),
        mle.score_test(model, x, null={"mu": 0.5}, cov="expected"),
    ]
    expected = 30 * np.array([ratio, np.log1p(ratio), ratio / (1 + ratio)])
    assert_allclose([test.statistic for test in ours], expected)
    assert_allclose([test.pvalue for test in ours], stats.chi2.sf(expected, 1))
    reach = np.sqrt(x.var() * np.expm1(stats.chi2.ppf(0.9, 1) / 30))
    assert_allclose(
        mle.profile_interval(model, x, "mu", level=0.9),
        x.mean() + np.array([-reach, reach]),
    )


@pytest.mark.parametrize("model", [mle.LogisticRegression, mle.LinearRegression])
def test_a_timestamp_column_costs_no_digits(model, backend):
    X, y = binary()
    X[:, 0] = np.round(1000 * X[:, 0])
    stamped = X + np.array([1.75e9, 0, 0])
    plain, far = (model(backend=backend).fit(rows, y) for rows in (X, stamped))
    for test in TESTS:
        expected = test(plain, X, y, null={"x0": 1e-4, "x2": 0}).statistic
        assert_allclose(
            test(far, stamped, y, null={"x0": 1e-4, "x2": 0}).statistic,
            expected,
            rtol=1e-6,
        )
    assert_allclose(
        mle.profile_interval(far, stamped, y)[1:],
        mle.profile_interval(plain, X, y)[1:],
        rtol=1e-6,
    )
    now = mle.delta_method(far, lambda p: p["intercept"] + 1.75e9 * p["x0"])
    assert_allclose(now.se, plain.result_.se[0], rtol=1e-5)


def test_delta_method_of_a_vector():
    model = d.Gamma().fit(d.Gamma(3, 2).sample(100, seed=0))
    (k, s), V = model.result_.params, model.result_.cov
    moments = mle.delta_method(
        model, lambda shape, scale: [shape * scale, shape * scale**2]
    )
    G = np.array([[s, k], [s * s, 2 * k * s]])
    assert_allclose(moments.cov, G @ V @ G.T, rtol=1e-8)
    assert moments.conf_int().shape == (2, 2)


def test_null_on_a_boundary_halves_the_p_value():
    x = d.NegativeBinomial(6, 3).sample(150, seed=1)
    poisson, negbin = d.Poisson().fit(x), d.NegativeBinomial().fit(x)
    statistic = 2 * (negbin.result_.loglik - poisson.result_.loglik)
    for test in (
        mle.lr_test(poisson, negbin),
        mle.lr_test(d.NegativeBinomial(size=np.inf).fit(x), negbin),
        mle.lr_test(negbin, x, null={"size": np.inf}),
    ):
        assert_allclose(
            [test.statistic, test.pvalue], [statistic, stats.chi2.sf(statistic, 1) / 2]
        )


def test_one_sided_coin():
    coin = d.Bernoulli(bounds={"p": (0.5, None)})
    x = np.arange(50) < 32
    assert_allclose(
        mle.score_test(coin.fit(x), x, null={"p": 0.5}).pvalue,
        stats.norm.sf(7 / 12.5**0.5),
    )
    with pytest.warns(mle.BoundaryWarning):
        coin.fit(~x)
    assert [test(coin, ~x, null={"p": 0.5}).pvalue for test in TESTS] == [1, 1, 1]


@pytest.mark.filterwarnings("ignore::scratchmle.BoundaryWarning")
def test_intervals_stay_inside_the_bounds():
    heads = np.ones(10)
    interval = mle.profile_interval(d.Bernoulli().fit(heads), heads, name="p")
    assert_allclose(interval, [np.exp(-stats.chi2.ppf(0.95, 1) / 20), 1])
    lower, upper = d.Bernoulli().fit([0, *heads]).result_.conf_int(0.999)[0]
    assert 0 < lower < upper < 1
    assert d.Exponential().fit([1, 2]).result_.conf_int()[0, 0] > 0
    x = np.linspace(0, 1, 30)
    t = d.StudentT().fit(x)
    lower, upper = mle.profile_interval(t, x, name="df")
    assert upper == np.inf
    assert_allclose(mle.lr_test(t, x, null={"df": lower}).pvalue, 0.05, rtol=1e-6)


@pytest.mark.parametrize("function", [*TESTS, mle.profile_interval, mle.bootstrap])
def test_other_data_is_refused(function):
    x, event = d.Weibull(2, 1).sample(50, seed=0), np.arange(50) % 5 > 0
    model = d.Weibull().fit(x, event=event)
    null = {"null": {"shape": 1}} if function in TESTS else {}
    for data, more in [
        (x, {}),
        (1.01 * x, {"event": event}),
        (x, {"event": event, "sample_weight": 2 + 0 * x}),
    ]:
        with pytest.raises(mle.InputError, match="not the data"):
            function(model, data, **null, **more)


def test_tests_that_make_no_sense_are_refused():
    X, y = binary()
    frame, x = pd.DataFrame(X, columns=list("abc")), np.exp(X[:, 0])
    full = mle.LogisticRegression().fit(frame, y)
    ab, c = (
        mle.LogisticRegression().fit(frame[list(names)], y) for names in ("ab", "c")
    )
    for call, message in [
        (lambda: mle.lr_test(full, ab), "more parameters"),
        (lambda: mle.lr_test(c, ab), "not nested"),
        (
            lambda: mle.lr_test(d.Exponential().fit(x), d.LogNormal().fit(x)),
            "not nested",
        ),
        (
            lambda: mle.lr_test(mle.LogisticRegression().fit(X[:, :1], y[::-1]), full),
            "different data",
        ),
        (
            lambda: mle.lr_test(full, frame, y, null={"age": 0}),
            "no free parameter 'age'",
        ),
        (lambda: mle.lr_test(full, null={"a": 0}), "data"),
        (
            lambda: mle.lr_test(
                mle.LogisticRegression(alpha=1).fit(X, y), X, y, null={"x0": 0}
            ),
            "prior",
        ),
        (lambda: mle.wald_test(d.Weibull().fit(x), null={"shape": -1}), "between"),
        (
            lambda: mle.wald_test(d.Uniform().fit(x), null={"high": 99}),
            "exact interval",
        ),
        (lambda: mle.wald_test(full, null=lambda a: [a, 2 * a]), "singular"),
        (
            lambda: mle.wald_test(
                mle.LogisticRegression(n_steps=1).fit(X, y), null={"x0": 0}
            ),
            "not at its maximum",
        ),
        (
            lambda: mle.score_test(
                d.Normal().fit(x), x, null={"sigma": 100}, cov="hessian"
            ),
            "positive definite",
        ),
    ]:
        with pytest.raises(mle.InputError, match=message):
            call()
    assert_allclose(
        mle.lr_test(ab, full).pvalue, mle.lr_test(full, frame, y, null={"c": 0}).pvalue
    )


def test_compare_ranks_and_refuses_other_data():
    x = d.LogNormal(0, 1).sample(300, seed=0)
    models = [family().fit(x) for family in (d.Exponential, d.LogNormal, d.Weibull)]
    ranking = mle.compare(*models)
    assert ranking.best is models[1]
    assert list(ranking.aic) == sorted(model.result_.aic for model in models)
    assert mle.compare({"a": models[0], "b": d.Gamma().fit(x[::-1])}, by="bic").names
    for other in (
        d.Gamma().fit(x[1:]),
        d.Normal().fit(np.log(x)),
        d.Weibull().fit(x, event=x < 5),
    ):
        with pytest.raises(mle.InputError, match="different data"):
            mle.compare(models[0], other)


def test_bootstrap_errors_match_theory_and_repeat_with_the_seed():
    X, y = line()
    y = y + X[:, 0] * np.random.default_rng(0).normal(size=200)
    model = mle.LinearRegression().fit(X, y)
    robust = mle.LinearRegression(cov="HC0").fit(X, y).result_.se
    resampled = mle.bootstrap(model, X, y, n_boot=500, seed=3, **QUIET)
    simulated = mle.bootstrap(model, X, y, n_boot=500, kind="parametric", **QUIET)
    assert_allclose(resampled.se, robust, rtol=0.12)  # four Monte Carlo errors
    assert_allclose(simulated.se, model.result_.se, rtol=0.12)
    again = mle.bootstrap(
        model, X, y, n_boot=5, seed=3, statistic=lambda x1: x1, **QUIET
    )
    assert_allclose(again.estimates[:, 0], resampled.estimates[:5, 2])
    assert "All 500" in resampled.summary()


def test_bootstrap_resamples_whole_clusters(capsys):
    x = np.random.default_rng(0).normal(size=40).repeat(5)
    groups = np.arange(40).repeat(5)
    model = d.Normal(cov="cluster").fit(x, groups=groups)
    draws = mle.bootstrap(model, x, groups=groups, n_boot=400)
    assert_allclose(draws.se[0], x.std() / np.sqrt(40), rtol=0.14)
    assert "refitting" in capsys.readouterr().err


def test_replicates_with_no_maximum_are_counted():
    X, y = np.arange(12.0)[:, None], np.array([0, 0, 0, 1, 0, 0, 1, 1, 0, 1, 1, 1])
    model = mle.LogisticRegression().fit(X, y)
    with pytest.warns(mle.MissingReplicatesWarning, match="SeparationError"):
        draws = mle.bootstrap(model, X, y, n_boot=40, **QUIET)
    study = mle.sampling_distribution(model, X, n_sim=40, **QUIET)
    for replicates in draws, study:
        assert replicates.n_failed == 40 - len(replicates.estimates) > 0
        assert f"{replicates.n_failed} of 40" in repr(replicates)


def test_sampling_distribution_of_a_normal():
    study = mle.sampling_distribution(
        d.Normal(mu=5, sigma=3), n=10, n_sim=2000, **QUIET
    )
    assert_allclose(study.cramer_rao, [0.9, 0.45])
    mean_sigma = 3 * stats.chi(9).mean() / np.sqrt(10)
    assert_allclose(study.bias, [0, mean_sigma - 3], atol=4 * np.sqrt(0.9 / 2000))
    assert_allclose(study.variance[0], 0.9, rtol=4 * np.sqrt(2 / 2000))


@pytest.mark.parametrize("test", [mle.wald_test, mle.score_test])
def test_too_few_clusters_for_the_null(test):
    (X, y), groups = line(p=5), np.arange(200) % 5
    model = mle.LinearRegression(cov="cluster").fit(X, y, groups=groups)
    with pytest.raises(mle.InputError, match="too few clusters"):
        test(model, X, y, null={f"x{j}": 0 for j in range(5)}, groups=groups)


def test_an_interval_is_cut_off_at_a_bound_that_the_data_allows():
    x = np.linspace(-1, 1, 40) + 0.02
    result = d.Normal(sigma=1, bounds={"mu": (0, None)}).fit(x).result_
    assert_allclose(
        result.conf_int()[0], [0, 0.02 + stats.norm.ppf(0.975) / np.sqrt(40)]
    )
    t = d.StudentT().fit(stats.t(12).ppf(np.linspace(0.005, 0.995, 100))).result_
    lower, upper = t.conf_int()[-1]
    assert 1 < lower < t.params[-1] < upper == np.inf


def test_replicates_on_a_boundary_get_a_profile_interval():
    study = mle.sampling_distribution(d.Bernoulli(0.05), n=20, n_sim=200, **QUIET)
    assert study.n_boundary == np.sum(study.estimates == 0) > 0
    assert study.coverage[0] > 0.9
    assert "boundary" in study.summary()


def test_a_profile_that_tends_to_a_limit_reaches_the_bound():
    x = d.BurrXII(c=2, k=2, scale=3).sample(30, seed=10)
    assert mle.profile_interval(d.BurrXII().fit(x), x, name="k")[0] == 0
