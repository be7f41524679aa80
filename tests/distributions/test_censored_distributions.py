"""Every lifetime distribution, under every kind of censoring."""

from dataclasses import replace

import numpy as np
import pytest
from censored_data import WAYS, watch
from numpy.testing import assert_allclose
from scipy import optimize, stats
from simulated import differences

import scratchmle as mle
from scratchmle import distributions as d

INF = np.inf
# The family to fit, its true free parameters, and SciPy's for any.
FAMILIES = {
    "exponential": (d.Exponential(), [0.6], lambda rate: stats.expon(scale=1 / rate)),
    "weibull": (d.Weibull(), [1.7, 2], lambda k, s: stats.weibull_min(k, scale=s)),
    "gamma": (d.Gamma(), [2.5, 0.7], lambda k, s: stats.gamma(k, scale=s)),
    "lognormal": (
        d.LogNormal(),
        [0.4, 0.7],
        lambda m, s: stats.lognorm(s, scale=np.exp(m)),
    ),
    "burr": (d.BurrXII(k=1), [3, 1.5], lambda c, s: stats.burr12(c, 1, scale=s)),
    "pareto": (d.Pareto(scale=0.8), [1.5], lambda a: stats.pareto(a, scale=0.8)),
}
each_family = pytest.mark.parametrize("name", FAMILIES)
TWO_PARAMETERS = [d.Weibull, d.Gamma, d.LogNormal]


def case(name, way, seed=0, n=300):
    family, params, theirs = FAMILIES[name]
    rng = np.random.default_rng(seed)
    _, x, more = watch(family.sample(n, rng, params=params), way, rng)
    return replace(family), np.array(params, float), theirs, x, more


def textbook(law, x, event=None, upper=None, entry=0):
    upper = np.where(event, x, INF) if upper is None else upper
    chance = np.where(x == upper, law.pdf(x), law.sf(x) - law.sf(upper))
    return np.sum(np.log(chance) - law.logsf(entry))


@each_family
@pytest.mark.parametrize("way", WAYS)
def test_the_fit_is_the_top_of_the_textbooks_likelihood(name, way):
    family, params, theirs, x, more = case(name, way)
    result = family.fit(x, **more).result_

    def loglik(theta):
        return textbook(theirs(*theta), x, **more)

    assert_allclose(result.loglik, loglik(result.params))
    assert_allclose(differences(loglik, result.params) * result.se, 0, atol=1e-6)
    hessian = differences(lambda t: differences(loglik, t, 1e-3), result.params, 1e-3)
    assert_allclose(result.cov, np.linalg.inv(-hessian), rtol=1e-5)
    L = family.likelihood(x, **more)
    assert_allclose(L.row_scores(params).sum(axis=0), L.score(params), atol=1e-9)


@each_family
def test_weights_units_and_solvers(name):
    family, _, _, x, more = case(name, "mixed")
    counts = np.resize([0, 1, 3], len(x))
    weighted = replace(family).fit(x, sample_weight=counts, **more)
    rows = np.repeat(np.arange(len(x)), counts)[::-1]
    x, more = x[rows], {k: v[rows] for k, v in more.items()}
    for solver in "auto", "bfgs", "gradient":
        repeated = replace(family, solver=solver).fit(x, **more).result_
        assert_allclose(repeated.conf_int(), weighted.result_.conf_int(), rtol=1e-6)
    for unit in 1e-30, 1e30:
        scaled = d.Pareto(scale=0.8 * unit) if name == "pareto" else replace(family)
        scaled.fit(x * unit, **{k: v * unit for k, v in more.items()})
        expected = np.multiply(weighted.quantile_interval(0.7), unit)
        assert_allclose(scaled.quantile_interval(0.7), expected, rtol=1e-6)


@each_family
def test_a_vast_upper_end_is_no_end(name):
    family, _, _, x, more = case(name, "mixed")
    x[0], more["entry"][0], more["upper"][0] = 0, 0, INF  # a row that says nothing
    vast = more | {"upper": np.minimum(more["upper"], 1e300)}
    assert_allclose(family.fit(x, **vast).result_.se, family.fit(x, **more).result_.se)


@each_family
@pytest.mark.parametrize("way", ["late", "mixed"])
def test_intervals_cover(name, way):
    """Over 100 simulated samples, each rate has a standard error of 0.022."""
    hits, q = [], [0.2, 0.9]
    for seed in range(100):
        family, params, theirs, x, more = case(name, way, seed)
        family.fit(x, **more)
        ends = np.vstack(
            [family.result_.conf_int(), np.transpose(family.quantile_interval(q)[1:3])]
        )
        goal = np.append(params, theirs(*params).ppf(q))
        hits.append((ends[:, 0] <= goal) & (goal <= ends[:, 1]))
    assert np.mean(hits, axis=0).min() >= 0.88
    assert np.mean(hits) <= 0.99


@pytest.mark.parametrize("way", ["late", "mixed"])
def test_score_test_is_near_the_likelihood_ratio(way):
    family, _, _, x, more = case("weibull", way, n=3000)
    fit = family.fit(x, **more)
    null = {"shape": mle.profile_interval(fit, x, name="shape", **more)[1]}
    assert_allclose(mle.score_test(fit, x, null=null, **more).statistic, 3.84, 0.1)


def test_the_exponential_counts_only_the_time_watched():
    fit = d.Exponential().fit([5, 7, 9], event=[1, 0, 1], entry=[1, 5, 0])
    assert_allclose([fit.rate_, fit.result_.n_steps], [2 / 15, 0])
    assert fit.result_.notes == ("Censored: 1", "Entered late: 2")


def test_a_row_that_entered_late_and_had_ended_by_its_first_visit():
    more = {"upper": [4, 6, 3, INF], "entry": [2, 0, 0, 1]}
    one, other = (d.Weibull().fit([y, 5, 1, 7], **more).result_ for y in (0, 2))
    assert one.loglik == other.loglik


@pytest.mark.parametrize("family", [*TWO_PARAMETERS, d.BurrXII])
@pytest.mark.parametrize(
    ("x", "more", "words"),
    [
        ([1, 2, 3], {"upper": [INF] * 3}, "every row is censored"),
        ([0, 0, 0], {"upper": [1, 2, 3]}, "shorter life"),
        ([0, 1, 2], {"upper": [3, 4, INF]}, "holds or touches 2"),
        ([0, 0, 1, 1], {"upper": [1, 1, INF, INF]}, "holds or touches 1"),
        ([2, 1, 0], {"upper": [2, 3, 5]}, "holds or touches 2"),
    ],
)
def test_no_maximum(family, x, more, words):
    with pytest.raises(mle.NoMaximumError, match=words):
        family().fit(x, **more)


@pytest.mark.parametrize("family", TWO_PARAMETERS)
def test_a_spread_that_grows_for_ever_and_its_cure(family):
    with pytest.raises(mle.NoMaximumError, match="looked at later"):
        family().fit([0, 0, 3, 0, 5, 6], upper=[1, 2, INF, 4, INF, INF])
    x = np.exp(np.random.default_rng(0).weibull(0.5, 100))
    with pytest.raises(mle.NoMaximumError, match=r"entered late.*Pareto"):
        family().fit(x, entry=1)
    assert d.Pareto().fit(x, entry=1).result_.converged


def test_a_held_scale_matters_only_if_every_interval_holds_it():
    x, upper = [1, 2, 1.5], [3, 4, 5]
    with pytest.raises(mle.NoMaximumError, match=r"holds or touches 2.5"):
        d.Weibull(scale=2.5).fit(x, upper=upper)
    assert d.Weibull(scale=3.5).fit(x, upper=upper).result_.converged


def test_burr_finds_its_weibull_limit_in_intervals():
    _, x, more = watch(np.linspace(0.3, 3, 200), "mixed", np.random.default_rng(0))
    with pytest.raises(mle.NoMaximumError, match="toward a Weibull") as caught:
        d.BurrXII().fit(x, **more)
    top = caught.value.limit.result_.loglik
    assert 0 < top - d.BurrXII(k=1e3).fit(x, **more).result_.loglik < 0.1


class TestParetoScale:
    def test_in_grouped_data(self):
        t = d.Pareto(2, 1.3).sample(500, seed=0)
        x, upper = np.floor(t), np.floor(t) + 1
        found = optimize.minimize(
            lambda p: -textbook(stats.pareto(p[0], scale=p[1]), x, upper=upper),
            [2, 1.3],
            method="Nelder-Mead",
            options={"xatol": 1e-8, "fatol": 1e-10},
        )
        result = d.Pareto().fit(x, upper=upper).result_
        assert_allclose(result.params, found.x, 1e-6)
        assert np.isfinite(result.se).all()

    def test_where_the_first_group_begins(self):
        counts, x = [10, 8, 6, 9], np.array([1, 2, 3, 4.0])
        more = {
            "upper": [2, 3, 4, INF],
            "sample_weight": np.multiply(counts, [4, 1, 1, 3]),
        }
        with pytest.warns(mle.BoundaryWarning, match="scale = 1"):
            fit = d.Pareto().fit(x, **more)
        for scale in 0.9, 1.01:
            assert (
                d.Pareto(scale=scale).fit(x, **more).result_.loglik < fit.result_.loglik
            )

    def test_corners_are_refused_with_a_cure(self):
        x, upper = [1, 1.5, 3, 6], [2, 4, 5, 9]
        with pytest.raises(mle.InputError, match=r"corners.*Pareto\(scale=1.5\)"):
            d.Pareto().fit(x, upper=upper)
        assert d.Pareto(scale=1.5).fit(x, upper=upper).result_.converged

    def test_its_exact_interval_covers_under_late_entry(self):
        rng, hits = np.random.default_rng(0), []
        for _ in range(400):
            t, entry = d.Pareto(2, 1).sample(60, rng), rng.uniform(0.9, 1.3, 60)
            fit = d.Pareto().fit(t[t > entry], entry=entry[t > entry])
            hits.append(fit.result_.conf_int(0.9)[1, 0] <= 1)
        assert 0.86 < np.mean(hits) < 0.95

    def test_it_has_no_lower_end_if_nobody_was_watched_there(self):
        x = 5 * d.Pareto(2, 1).sample(30, seed=1)
        fit = d.Pareto().fit(x, entry=0.999 * x.min())
        assert fit.result_.conf_int()[1, 0] == 0


class TestQuantileInterval:
    def test_normal_by_its_formula(self):
        fit = d.Normal().fit(np.random.default_rng(0).normal(size=50))
        q = np.array([[0.1, 0.5], [0.9, 0.999]])
        estimate, lower, _, se = fit.quantile_interval(q, level=0.9)
        assert_allclose(se, fit.sigma_ * np.sqrt((1 + stats.norm.ppf(q) ** 2 / 2) / 50))
        assert_allclose(
            [estimate, lower], [fit.ppf(q), fit.ppf(q) - stats.norm.ppf(0.95) * se]
        )

    def test_it_stays_inside_the_support(self):
        _, lower, upper, _ = (
            d.Beta().fit([0.1, 0.5, 0.97]).quantile_interval([0.01, 0.99])
        )
        assert ((lower > 0) & (lower < upper) & (upper < 1)).all()

    @pytest.mark.parametrize(
        ("family", "q", "words"),
        [
            (d.Poisson(), 0.5, "whole steps"),
            (d.Pareto(), 0.5, r"Pareto\(scale=1\)"),
            (d.Weibull(), 1, "between 0 and 1"),
            (d.Weibull(2, 3), 0.5, "ppf"),
        ],
    )
    def test_refusals(self, family, q, words):
        with pytest.raises(mle.InputError, match=words):
            family.fit([1, 2, 5]).quantile_interval(q)


@pytest.mark.parametrize("name", ["upper", "entry"])
def test_only_lifetimes_take_upper_and_entry(name):
    with pytest.raises(mle.InputError, match=f"no {name}"):
        d.Normal().fit([1, 2], **{name: [1, 2]})
