"""Every family against SciPy's functions and against calculus."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from simulated import differences

import scratchmle as mle
from scratchmle import distributions as d

PAIRS = [
    (d.Bernoulli(0.3), stats.bernoulli(0.3)),
    (d.Binomial(12, 0.3), stats.binom(12, 0.3)),
    (d.Beta(2.0, 0.7), stats.beta(2, 0.7)),
    (d.Poisson(3.5), stats.poisson(3.5)),
    (d.Poisson(4e4), stats.poisson(4e4)),
    (d.NegativeBinomial(size=1.5, mu=30), stats.nbinom(1.5, 1.5 / 31.5)),
    (d.Normal(5, 3), stats.norm(5, 3)),
    (d.LogNormal(1, 0.5), stats.lognorm(0.5, scale=np.e)),
    (d.Exponential(2), stats.expon(scale=0.5)),
    (d.Gamma(0.6, 2), stats.gamma(0.6, scale=2)),
    (d.Gamma(40, 2), stats.gamma(40, scale=2)),
    (d.Weibull(1.7, 4), stats.weibull_min(1.7, scale=4)),
    (d.BurrXII(3, 1.2, 2), stats.burr12(3, 1.2, scale=2)),
    (d.Pareto(2.5, 3), stats.pareto(2.5, scale=3)),
    (d.Uniform(-1, 4), stats.uniform(-1, 5)),
    (d.StudentT(1, 2, 3), stats.t(3, 1, 2)),
    (d.NoncentralChiSquare(3, 4), stats.ncx2(3, 4)),
]
EXTREME = [
    (d.StudentT(1, 2, 80), stats.t(80, 1, 2)),
    (d.StudentT(1, 2, np.inf), stats.norm(1, 2)),
    (d.NegativeBinomial(np.inf, 3), stats.poisson(3)),
    (d.NegativeBinomial(1e14, 3), stats.poisson(3)),
    (d.ZeroInflatedPoisson(3, 0), stats.poisson(3)),
    (d.NoncentralChiSquare(3, 0), stats.chi2(3)),
    *(
        (d.NoncentralChiSquare(k, nc), stats.ncx2(k, nc))
        for k in (0.5, 60)
        for nc in (10, 25, 300, 5e4)
    ),
]
TRUTHS = [ours for ours, _ in PAIRS] + [d.ZeroInflatedPoisson(3, 0.2)]
REGULAR = [truth for truth in TRUTHS if not isinstance(truth, d.Uniform | d.Pareto)]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    PAIRS + EXTREME,
    ids=lambda v: repr(v)[:40] if hasattr(v, "fit") else "",
)
def test_functions_match_scipy(ours, theirs):
    q = np.array([1e-6, 0.01, 0.31, 0.62, 0.99, 1 - 1e-6])
    x = np.append(theirs.ppf(q), [-7.5, -1e9])
    log_density = theirs.logpmf if ours.support.is_discrete else theirs.logpdf
    assert_allclose(ours.ppf(q), theirs.ppf(q), rtol=1e-8)
    assert_allclose(ours.ppf(0.4), theirs.ppf(0.4), rtol=1e-8)
    assert_allclose(ours.ppf([0, 1]), theirs.support())
    assert_allclose(ours.logpdf(x), log_density(x), rtol=1e-9)
    assert_allclose(ours.cdf(x + 0.25), theirs.cdf(x + 0.25), rtol=1e-8)
    assert ours.cdf([-np.inf, np.inf]).tolist() == [0, 1]


@pytest.mark.parametrize("truth", TRUTHS, ids=repr)
def test_samples_follow_the_cdf_and_refit_near_the_truth(truth):
    x = truth.sample(4000, seed=1)
    points = np.quantile(x, np.linspace(0.05, 0.95, 10))
    assert_allclose((x[:, None] <= points).mean(axis=0), truth.cdf(points), atol=0.03)
    family, params = truth.as_truth(None)
    model = pickle.loads(pickle.dumps(family.fit(x)))
    lower, upper = model.result_.conf_int(0.9999).T
    assert ((lower <= params) & (params <= upper)).all()
    assert_allclose(model.result_.loglik, model.logpdf(x).sum(), rtol=1e-9)
    assert truth.title in model.summary()


@pytest.mark.parametrize("truth", [*REGULAR, EXTREME[0][0], EXTREME[-2][0]], ids=repr)
def test_derivatives_match_finite_differences(truth):
    family, params = truth.as_truth(None)
    x, theta = truth.sample(300, seed=2), np.array(params, dtype=float)
    for more in [{}, {"event": np.arange(300) % 3 > 0}][: 1 + truth.is_lifetime]:
        L = family.likelihood(x, **more)
        ones = np.ones(len(theta))  # take relative steps
        slopes = differences(lambda t, L=L: L.value(t * theta), ones, 1e-3)
        bends = differences(lambda t, L=L: L.score(t * theta) * theta, ones, 1e-3)
        assert_allclose(L.score(theta) * theta, slopes, rtol=1e-6, atol=1e-7)
        assert_allclose(
            L.hessian(theta) * np.outer(theta, theta), bends, rtol=1e-6, atol=1e-7
        )
        assert_allclose(L.row_scores(theta).sum(axis=0), L.score(theta), atol=1e-9)


@pytest.mark.parametrize("truth", TRUTHS, ids=repr)
def test_holding_each_parameter_at_its_estimate_changes_nothing(truth):
    family, x = truth.as_truth(None)[0], truth.sample(300, seed=3)
    whole = replace(family).fit(x)
    assert whole.params_
    for name, value in whole.params_.items():
        held = replace(family, **{name: value}).fit(x)
        assert name not in held.result_.names
        assert held.result_.k == whole.result_.k - 1
        assert_allclose(
            list(held.params_.values()), list(whole.params_.values()), rtol=1e-6
        )


@pytest.mark.parametrize("truth", TRUTHS, ids=repr)
def test_weights_are_frequencies(truth):
    family, x = truth.as_truth(None)[0], truth.sample(300, seed=4)
    counts = np.resize([0, 1, 3], 300)
    weighted = family.fit(x, sample_weight=counts).result_
    repeated = family.fit(x.repeat(counts)[::-1]).result_
    assert_allclose(weighted.params, repeated.params, rtol=1e-6)
    assert_allclose(weighted.conf_int(), repeated.conf_int(), rtol=1e-6)
    assert_allclose(weighted.bic, repeated.bic)


@pytest.mark.parametrize(
    "family",
    [
        d.Normal,
        d.Exponential,
        d.Gamma,
        d.Weibull,
        d.BurrXII,
        d.StudentT,
        d.LogNormal,
        d.Pareto,
        d.Uniform,
    ],
)
@pytest.mark.parametrize("unit", [1e-30, 1e30])
def test_unit_changes_only_the_jacobian(family, unit):
    x = d.BurrXII(3, 1.2, 2).sample(200, seed=5)
    plain, scaled = family().fit(x), family().fit(unit * x)
    assert_allclose(scaled.result_.loglik, plain.result_.loglik - 200 * np.log(unit))
    assert_allclose(scaled.ppf(0.7), unit * plain.ppf(0.7), rtol=1e-7)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [p for p in PAIRS if p[0].is_lifetime],
    ids=lambda v: type(v).__name__,
)
def test_censored_rows_contribute_their_survival(ours, theirs):
    x, stop = ours.sample(400, seed=6), ours.sample(400, seed=7)
    x, event = np.minimum(x, stop), x <= stop
    family, params = ours.as_truth(None)
    expected = np.where(event, theirs.logpdf(x), theirs.logsf(x)).sum()
    assert_allclose(family.likelihood(x, event=event).value(params), expected)
    result = family.fit(x, event=event).result_
    assert 0 <= result.loglik - expected < 6
    with pytest.raises(mle.InputError, match="expected information"):
        replace(family, cov="expected").fit(x, event=event)


def test_location_at_the_limit_of_float64():
    x = d.StudentT(0, 1e-3, 4).sample(200, seed=0) + 1e9
    far, near = d.StudentT().fit(x), d.StudentT().fit(x - 1e9)
    assert abs(far.loc_ - 1e9 - near.loc_) <= np.spacing(1e9)
    assert_allclose(far.result_.loglik, near.result_.loglik, rtol=1e-8)


def test_censored_gamma_that_is_nearly_a_normal():
    z = np.random.default_rng(0).normal(1000, 1, 100)
    gamma, lognormal = (
        family().fit(np.minimum(z, 1001), event=z < 1001)
        for family in (d.Gamma, d.LogNormal)
    )
    assert_allclose(gamma.shape_, lognormal.sigma_**-2, rtol=1e-3)


def test_gamma_survival_far_in_the_tail():
    L = d.Gamma().likelihood([5000.0], event=[0])
    assert_allclose(L.value([3, 1]), -5000 + np.log(1 + 5000 + 5000**2 / 2), rtol=1e-14)


def test_errors_of_a_gamma_that_is_nearly_a_normal():
    x = 1e7 + np.random.default_rng(0).normal(size=50)
    result = d.Gamma().fit(x).result_
    assert_allclose(result.se / result.params, np.sqrt(2 / 50), rtol=1e-6)


@pytest.mark.parametrize(
    "truth",
    [d.Normal(1, 2), d.Gamma(0.6, 2), d.Poisson(3), d.Beta(2, 3), d.Binomial(9, 0.2)],
    ids=repr,
)
def test_in_exponential_families_expected_is_observed_information(truth):
    family, x = truth.as_truth(None)[0], truth.sample(100, seed=8)
    observed = family.fit(x).result_.cov
    assert_allclose(
        replace(family, cov="expected").fit(x).result_.cov,
        observed,
        rtol=1e-8,
        atol=1e-12,
    )


def test_em_never_falls_and_reaches_newtons_answer():
    x = d.StudentT(1, 2, 3).sample(500, seed=9)
    usual, pure = (
        d.StudentT(solver=solver).fit(x).result_ for solver in ("auto", "em")
    )
    assert (usual.trace.stages[1], usual.trace.stages[-1]) == ("EM", "Newton-Raphson")
    assert set(pure.trace.stages) == {"EM"}
    for result in usual, pure:
        assert (np.diff(result.trace.loglik) > -1e-10).all()
    assert_allclose(pure.params, usual.params, rtol=1e-7)
    assert usual.loglik >= stats.t.logpdf(x, *stats.t.fit(x)).sum()


LIGHT, STEADY = np.linspace(1, 2, 40), np.resize([2, 3, 3, 4], 40)


@pytest.mark.parametrize(
    ("model", "x", "name", "value", "limit"),
    [
        (d.Bernoulli(), [1, 1, 1], "p", 1, None),
        (d.Bernoulli(bounds={"p": (0.5, None)}), [0, 0, 1], "p", 0.5, None),
        (d.Poisson(), [0, 0], "rate", 0, None),
        (d.Exponential(), [0, 0], "rate", np.inf, None),
        (d.Normal(), [0.1] * 7, "sigma", 0, None),
        (d.StudentT(), LIGHT, "df", np.inf, d.Normal()),
        (d.NegativeBinomial(), STEADY, "size", np.inf, d.Poisson()),
        (d.ZeroInflatedPoisson(), [0, 1, 1, 1, 2, 1], "zero_prob", 0, d.Poisson()),
        (
            d.NoncentralChiSquare(),
            LIGHT,
            "nc",
            0,
            d.Gamma(scale=2),
        ),
        (d.Weibull(bounds={"shape": (None, 2)}), LIGHT, "shape", 2, d.Weibull(shape=2)),
        (d.Normal(bounds={"mu": (3, 5)}), LIGHT, "mu", 3, d.Normal(mu=3)),
    ],
    ids=lambda v: repr(v) if hasattr(v, "fit") else "",
)
def test_maximum_on_a_boundary(model, x, name, value, limit):
    with pytest.warns(mle.BoundaryWarning, match=name) as heard:
        result = model.fit(x).result_
    assert heard[0].filename == __file__
    assert result.boundary == [name]
    assert model.params_[name] == value
    assert np.isnan(result.se[result.names.index(name)])
    assert name in model.summary()
    if limit:
        assert_allclose(result.loglik, limit.fit(x).result_.loglik)
        assert np.isfinite(result.se).sum() == len(result.names) - 1


@pytest.mark.parametrize(
    "truth",
    [
        d.StudentT(0, 1, 40),
        d.NegativeBinomial(50, 3),
        d.ZeroInflatedPoisson(2, 0.02),
        d.NoncentralChiSquare(3, 0.1),
    ],
    ids=repr,
)
@pytest.mark.filterwarnings("ignore::scratchmle.BoundaryWarning")
def test_near_a_boundary_no_point_is_higher_than_the_fit(truth):
    family, _ = truth.as_truth(None)
    name = next(
        name for name, allowed in reversed(truth.parameters.items()) if allowed.edges
    )
    on_boundary = 0
    for seed in range(12):
        x = truth.sample(60, seed=seed)
        top = replace(family).fit(x).result_
        on_boundary += bool(top.boundary)
        for factor in (0.1, 1, 10):
            held = replace(family, **{name: factor * getattr(truth, name)})
            assert held.fit(x).result_.loglik <= top.loglik + 1e-9
    assert 0 < on_boundary < 12


@pytest.mark.parametrize(
    ("model", "x", "more"),
    [
        (d.Gamma(), [2.0] * 5, {}),
        (d.Weibull(), [2.0] * 5, {}),
        (d.Weibull(), [1, 2, 3], {"event": [0, 0, 0]}),
        (d.Weibull(), [1, 2, 3], {"event": [0, 0, 1]}),
        (d.NegativeBinomial(), [0, 0], {}),
        (d.StudentT(), [0] * 30 + [1, -2, 3], {}),
        (d.Uniform(), [1, 1], {}),
    ],
)
def test_no_maximum(model, x, more):
    with pytest.raises(mle.NoMaximumError):
        model.fit(x, **more)


@pytest.mark.parametrize(
    ("model", "x", "more", "message"),
    [
        (d.Weibull(), [1, 0, 2], {}, "above 0.*row 1"),
        (d.Poisson(), [1, 2.5], {}, "whole number.*2.5"),
        (d.Binomial(3), [1, 4], {}, "from 0 to 3"),
        (d.Binomial(), [1, 4], {}, "number of trials"),
        (d.Normal(), [1, np.nan], {}, "NaN in row 1|NaN.*row 1"),
        (d.Normal(), [], {}, "empty"),
        (d.Normal(), [1, 2], {"event": [1, 0]}, "censored"),
        (d.Weibull(), [1, 2], {"event": [1, 2]}, "event must be"),
        (d.Normal(sigma=-1), [1, 2], {}, "sigma must be"),
        (d.Normal(bounds={"sd": (0, 1)}), [1, 2], {}, "'sd'"),
        (d.Normal(bounds={"sigma": (-2, -1)}), [1, 2], {}, "bounds of 'sigma'"),
        (d.Uniform(high=1), [0, 2], {}, "impossible"),
        (d.Poisson(prior=d.Normal(0, 1)), [1, 2], {}, "Gamma"),
    ],
)
def test_bad_input(model, x, more, message):
    with pytest.raises(mle.InputError, match=message):
        model.fit(x, **more)


def test_conjugate_priors():
    coin = d.Bernoulli(prior=d.Beta(3, 2)).fit([1, 1, 1, 1])
    assert_allclose([coin.p_, coin.posterior_.a, coin.posterior_.b], [6 / 7, 7, 2])
    assert_allclose(coin.result_.loglik, 4 * np.log(6 / 7))
    counts = d.Poisson(prior=d.Gamma(shape=3, scale=0.5)).fit([0, 4, 1])
    assert_allclose(
        [counts.rate_, counts.posterior_.shape, counts.posterior_.scale],
        [7 / 5, 8, 0.2],
    )
    mean = d.Normal(sigma=2, prior=d.Normal(10, 1)).fit([1, 2, 3, 6])
    assert_allclose(
        [mean.mu_, mean.result_.se[0], mean.posterior_.sigma], [6.5, 0.5**0.5, 0.5**0.5]
    )
    both = d.Normal(prior=d.Normal(10, 1)).fit([1, 2, 3, 6])
    assert_allclose(both.mu_, both.posterior_.mu)
    assert_allclose(both.sigma_**2, np.mean((np.array([1, 2, 3, 6]) - both.mu_) ** 2))
    for model, x in [(coin, [1, 1, 1, 1]), (counts, [0, 4, 1])]:
        climbed = replace(model, solver="newton", start=[0.5]).fit(x)
        assert_allclose(climbed.result_.params, model.result_.params)


@pytest.mark.parametrize(
    ("marked", "caught", "recaptured"),
    [(50, 40, 7), (5, 5, 5), (10, 30, 1), (300, 200, 60)],
)
def test_capture_recapture_against_a_full_search(marked, caught, recaptured):
    fit = mle.capture_recapture(marked, caught, recaptured)
    sizes = np.arange(marked + caught - recaptured, 20_000)
    loglik = stats.hypergeom.logpmf(recaptured, sizes, marked, caught)
    assert_allclose(fit.loglik(fit.estimate), loglik.max(), atol=1e-9)
    inside = sizes[loglik >= loglik.max() - stats.chi2.ppf(0.95, 1) / 2]
    assert fit.interval == (inside[0], inside[-1])


def test_capture_recapture_needs_a_recapture():
    with pytest.raises(mle.NoMaximumError):
        mle.capture_recapture(10, 10, 0)


class TestMultivariateNormal:
    truth = d.MultivariateNormal([1, -2, 1e3], [[2, 1, 0], [1, 3, -1], [0, -1, 4]])
    X = truth.sample(200, seed=0)

    def test_estimates_and_textbook_errors(self):
        model = d.MultivariateNormal().fit(self.X)
        S, (i, j) = np.cov(self.X.T, bias=True), np.tril_indices(3)
        assert_allclose(model.mean_, self.X.mean(axis=0))
        assert_allclose(model.covariance_, S)
        theirs = stats.multivariate_normal(model.mean_, S)
        assert_allclose(model.logpdf(self.X), theirs.logpdf(self.X))
        assert_allclose(model.result_.loglik, theirs.logpdf(self.X).sum())
        assert_allclose(model.cdf(self.X[0]), theirs.cdf(self.X[0]), atol=1e-4)
        variances = np.append(S.diagonal(), S[i, i] * S[j, j] + S[i, j] ** 2) / 200
        assert_allclose(model.result_.se**2, variances)
        assert_allclose(
            d.MultivariateNormal(cov="expected").fit(self.X).result_.se ** 2, variances
        )

    def test_derivatives(self):
        family, theta = self.truth.as_truth(None)
        L = family.likelihood(self.X)
        assert_allclose(L.score(theta), differences(L.value, theta), atol=1e-6)
        assert_allclose(L.hessian(theta), differences(L.score, theta), atol=1e-6)
        assert_allclose(L.row_scores(theta).sum(axis=0), L.score(theta))

    def test_held_mean_gives_wilks_test(self):
        free = d.MultivariateNormal().fit(self.X)
        held = d.MultivariateNormal(mean=self.truth.mean).fit(self.X)
        ratio = np.linalg.det(held.covariance_) / np.linalg.det(free.covariance_)
        null = dict(zip(free.result_.names, self.truth.mean, strict=False))
        for test in mle.lr_test(held, free), mle.lr_test(free, self.X, null=null):
            assert_allclose([test.statistic, test.df], [200 * np.log(ratio), 3])

    def test_singular_covariance_names_the_columns(self):
        with pytest.raises(mle.CollinearityError) as caught:
            d.MultivariateNormal().fit(np.c_[self.X, self.X[:, 0] + self.X[:, 1]])
        assert caught.value.columns == ["x0", "x1", "x3"]


def test_a_multivariate_cdf_does_not_depend_on_units():
    units, rho = np.array([1e-8, 1e8]), 0.5
    normal = d.MultivariateNormal(units, np.outer(units, units) * [[1, rho], [rho, 1]])
    assert_allclose(normal.cdf(units), 0.25 + np.arcsin(rho) / (2 * np.pi))
