"""A fit is on the highest peak, or says why there is none."""

import importlib.util
from pathlib import Path

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import scratchmle as mle
from scratchmle import distributions as d
from scratchmle.fitting.peaks import Peaks

pytestmark = pytest.mark.filterwarnings("ignore::scratchmle.BoundaryWarning")

SCRIPT = Path(__file__).parents[2] / "benchmarks" / "peaks.py"
spec = importlib.util.spec_from_file_location("peaks", SCRIPT)
benchmark = importlib.util.module_from_spec(spec)
spec.loader.exec_module(benchmark)

# Problems that one climb gets wrong.
HARD = {
    "zero-inflated": [11, 24, 25, 31, 172, 185, 255],
    "zero-inflated-slope": [9, 20, 26, 76, 195],
    "negative-binomial": [1531],
    "firth": [31, 46, 61, 437],
    "student-t": [34, 38, 42, 93, 167, 200],
    "burr": [29, 61, 295, 1403, 1445],
    "logistic": [634, 644, 1365, 1483, 1564, 1568],
    "probit": [634, 1365],
    "multinomial": [107, 313, 717],
}


@pytest.mark.parametrize("family", benchmark.FAMILIES)
def test_small_dirty_problems_against_scipy_from_many_starts(family):
    verdicts = benchmark.search(family, [*range(4), *HARD.get(family, [])])
    assert {k: v for k, v in verdicts.items() if v in benchmark.FAULTS} == {}


def inflated(n, seed, slope=0.5):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 1))
    return X, rng.poisson(np.exp(0.5 + slope * X[:, 0])) * (rng.random(n) > 0.3)


@pytest.mark.parametrize("wild", [999, 99999999])
@pytest.mark.parametrize(("n", "row"), [(200, 0), (3000, 0), (40_000, 0), (40_000, 1)])
def test_a_zero_with_a_wild_x_is_a_sure_zero(n, row, wild, backend):
    """The warm start's subsample has row 0, and lacks row 1."""
    for seed in range(6 if n == 200 else 1):
        X, y = inflated(n, seed)
        X[row], y[row] = wild, 0
        model = mle.ZeroInflatedPoissonRegression(backend=backend)
        rest = model.fit(np.delete(X, row, 0), np.delete(y, row)).result_
        log_pi = -np.logaddexp(0, -rest.params[-1])
        assert model.fit(X, y).result_.loglik > rest.loglik + log_pi - 1e-6


def test_a_wild_zero_settles_a_slope_that_the_other_rows_leave_open():
    """Then it is likelier to have a rate near 0, at no cost, than to be a sure zero."""
    for seed in range(6):
        X, y = inflated(120_000, seed, slope=0)
        X[1], y[1] = 1e6, 0
        rate, pi = d.ZeroInflatedPoisson().fit(y).result_.params
        model = mle.ZeroInflatedPoissonRegression().fit(X, y)
        known = model.likelihood(X, y).value(
            [np.log(rate), -2e-5, np.log(pi / (1 - pi))]
        )
        assert model.result_.loglik > known - 1e-6


def test_a_start_means_one_climb():
    X, y = inflated(200, 0)
    X[0], y[0] = 999, 0
    best = mle.ZeroInflatedPoissonRegression().fit(X, y)
    lower = mle.ZeroInflatedPoissonRegression(start=[0.7, -0.003, -0.6]).fit(X, y)
    assert lower.coef_[0] < 0 < best.coef_[0]
    assert lower.result_.loglik < best.result_.loglik - 5


def test_the_users_limit_on_steps_still_stands():
    with pytest.raises(mle.ConvergenceError, match="After 1 steps"):
        mle.ZeroInflatedPoissonRegression(max_iter=1).fit(*inflated(20, 0))


@pytest.mark.parametrize("n", [300, 20_000])
def test_clean_data_gets_no_second_climb(n, monkeypatch):
    climbs = []
    monkeypatch.setattr(Peaks, "rough_climb", lambda *args: climbs.append(args))
    X, y = inflated(n, 0)
    heavy = np.random.default_rng(0).standard_t(4, n)
    mle.ZeroInflatedPoissonRegression().fit(X, y)
    mle.ZeroInflatedPoissonRegression(inflate=[0]).fit(X, y)
    mle.NegativeBinomialRegression().fit(X, y)
    mle.LogisticRegression(firth=True).fit(X, y > 0)
    for x in heavy, heavy.round(), X[:, 0]:
        d.StudentT().fit(x)
    d.BurrXII().fit(d.BurrXII(c=3, k=2, scale=10).sample(n, seed=0))
    assert climbs == []


# ---- A mean that overflows


def test_negative_binomial_with_a_wild_row(backend):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(20000, 1))
    y = rng.poisson(np.exp(0.5 + 0.5 * X[:, 0]) * rng.gamma(2, 0.5, len(X)))
    X[1] = 999
    result = mle.NegativeBinomialRegression(backend=backend).fit(X, y).result_

    def loglik(intercept, slope, log_size):
        rows = benchmark.log_negative_binomial(y, intercept + slope * X[:, 0], log_size)
        return rows.sum()

    top = benchmark.optimize.minimize(lambda b: -loglik(*b), [0.5, 0.5, 0.0])
    assert_allclose(result.loglik, -top.fun, rtol=1e-9)
    assert_allclose(result.params[:2], top.x[:2], atol=1e-4)


@pytest.mark.parametrize("eta", [3.0, 300.0, 800.0, 1e6])
def test_negative_binomial_terms_where_the_mean_overflows(eta, backend):
    def exact(eta, a):
        ways = mpmath.loggamma(3 + 1 / a) - mpmath.loggamma(1 / a) - mpmath.log(6)
        odds = a * mpmath.exp(eta)
        return ways + 3 * mpmath.log(odds) - (3 + 1 / a) * mpmath.log1p(odds)

    model = mle.NegativeBinomialRegression(fit_intercept=False, backend=backend)
    likelihood, theta = model.likelihood([[1.0]], [3]), [eta, 0.7]
    with mpmath.workdps(40):
        by = {
            (i, j): float(mpmath.diff(exact, theta, (i, j)))
            for i in range(3)
            for j in range(3 - i)
        }
    assert_allclose(likelihood.value(theta), by[0, 0], rtol=1e-13)
    assert_allclose(likelihood.score(theta), [by[1, 0], by[0, 1]], rtol=1e-12)
    hessian = [[by[2, 0], by[1, 1]], [by[1, 1], by[0, 2]]]
    assert_allclose(likelihood.hessian(theta), hessian, rtol=1e-12, atol=1e-25)


# ---- Student's t


@pytest.mark.parametrize("n", [200, 20_000])
def test_t_is_never_below_its_normal_limit(n):
    rng = np.random.default_rng(0)
    x = np.r_[rng.normal(size=n * 3 // 5), rng.normal(15, 1, n * 2 // 5)]
    normal = stats.norm.logpdf(x, x.mean(), x.std()).sum()
    assert d.StudentT().fit(x).result_.loglik > normal - 1e-6


def test_t_finds_a_tight_cluster_that_beats_the_normal():
    rng = np.random.default_rng(0)
    x = np.r_[rng.normal(1, 1e-4, 2000), rng.uniform(-3, 3, 3000)]
    known = stats.t.logpdf(x, 0.15, 1, 1e-4).sum()
    assert known > stats.norm.logpdf(x, x.mean(), x.std()).sum()
    assert d.StudentT().fit(x).result_.loglik > known


def test_t_on_rounded_data_has_its_regular_maximum():
    x = np.repeat(
        [-1.0, 0, 1], [20, 60, 20]
    )  # its kurtosis, 2.5, is below the normal's
    assert_allclose(d.StudentT().fit(x).result_.params, [0, x.std(), np.inf], atol=1e-9)


# ---- Separation


@pytest.mark.parametrize("model", [mle.LogisticRegression, mle.ProbitRegression])
@pytest.mark.parametrize("wild", [99999999, 1e15, 9.97e36])
@pytest.mark.parametrize("column", [0, 1])
def test_one_huge_value_does_not_hide_separation(model, wild, column):
    for seed in range(5):
        X = np.random.default_rng(seed).normal(size=(200, 2))
        X[0, column] = wild
        with pytest.raises(mle.SeparationError) as caught:
            model().fit(X, X[:, 0] > 0)
        assert caught.value.columns == ["x0"]


@pytest.mark.parametrize(
    "model",
    [
        mle.PoissonRegression,
        mle.NegativeBinomialRegression,
        mle.ZeroInflatedPoissonRegression,
        mle.WeibullRegression,
    ],
)
@pytest.mark.parametrize("wild", [99999999, 9.97e36])
def test_nor_in_counts_and_lifetimes(model, wild):
    X, y = inflated(200, 0)
    dose = np.where(y == 0, np.random.default_rng(1).random(200), 0)
    dose[np.argmax(y == 0)] = wild
    more = {"event": y > 0} if model is mle.WeibullRegression else {}
    with pytest.raises(mle.SeparationError) as caught:
        model().fit(np.c_[X, dose], y + bool(more), **more)
    assert caught.value.columns == ["x1"]
