"""Fisher scoring and L-BFGS; and what they share with minibatch gradient ascent."""

import tracemalloc
from functools import partial
from itertools import islice

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import norm
from simulated import REGRESSIONS, binary, regression, with_ones

import scratchmle as mle
from scratchmle.distributions import Gamma, Normal, StudentT, Weibull
from scratchmle.distributions.gaussian_mixture import GaussianMixture
from scratchmle.likelihood.regression import RegressionLikelihood
from scratchmle.models.lognormal import LogNormalRegression
from scratchmle.models.tobit import TobitRegression
from scratchmle.optimize.lbfgs import two_loops

X, Y = binary()


def irls(Z, y, weights, offset, penalty, mean, slope, variance, beta):
    """The textbook's loop: regress the working response on Z, with working weights."""
    while True:
        eta = Z @ beta + offset
        mu = mean(eta)
        w = weights * slope(eta) ** 2 / variance(mu)
        z = eta - offset + (y - mu) / slope(eta)
        beta = np.linalg.solve((Z.T * w) @ Z + penalty, (Z.T * w) @ z)
        yield beta


def expit(eta):
    return 1 / (1 + np.exp(-eta))


GLMS = {
    "probit": (norm.cdf, norm.pdf, lambda mu: mu * (1 - mu)),
    "logistic": (expit, lambda eta: expit(eta) * expit(-eta), lambda mu: mu * (1 - mu)),
    "poisson": (np.exp, np.exp, lambda mu: mu),
}


@pytest.mark.parametrize("alpha", [0.0, 20.0])
@pytest.mark.parametrize("name", GLMS)
def test_fisher_scoring_is_irls_step_for_step(name, alpha, any_backend):
    make, X, y, _ = regression(name)
    if any_backend == "python" and name != "logistic":
        any_backend = "numpy"
    rng, X = np.random.default_rng(1), 3 * X + 1
    w, offset = rng.integers(1, 4, len(y)), rng.normal(0, 0.2, len(y))
    start, penalty = np.array([0.5, 0.1, 0, 0]), alpha * np.diag([0, 1, 1, 1])
    steps = irls(with_ones(X), y, w, offset, penalty, *GLMS[name], start)
    options = {"start": start, "n_steps": 5, "alpha": alpha, "backend": any_backend}
    model = make(solver="fisher", line_search=False, **options)
    trace = model.fit(X, y, sample_weight=w, offset=offset).result_.trace
    assert_allclose(trace.params[1:], list(islice(steps, 5)), rtol=1e-10)
    newton = make(line_search=False, **options).fit(X, y, w, offset=offset).result_
    assert np.allclose(newton.trace.params, trace.params) == (name != "probit")


def test_information_is_in_the_users_units():
    L, beta = mle.ProbitRegression().likelihood(100 * X + 7, Y), np.full(4, 1e-3)
    Z = with_ones(100 * X + 7)
    w = norm.pdf(Z @ beta) ** 2 / (norm.cdf(Z @ beta) * norm.sf(Z @ beta))
    assert_allclose(L.information(beta), (Z.T * w) @ Z)


def exponential(x, rate):
    return np.log(rate) - rate * x


def test_fisher_scoring_says_when_there_is_no_expected_information():
    x = np.arange(1.0, 9)
    for model, more in [
        (Weibull(), {"event": x < 7}),
        (mle.distributions.Exponential(), {"event": x < 7}),  # it starts at the top
        (mle.CustomModel(exponential, {"rate": 1.0}), {}),
    ]:
        with pytest.raises(mle.InputError, match=r"expected information.*'newton'"):
            model.set_params(solver="fisher").fit(x, **more)
        assert model.set_params(solver="newton").fit(x, **more).result_.converged


@pytest.mark.parametrize("solver", ["fisher", "lbfgs"])
@pytest.mark.parametrize("name", REGRESSIONS)
def test_a_regression_reaches_the_same_top_in_any_units(name, solver):
    make, X, y, more = regression(name)
    more.pop("event", None)
    X = X * [1e6, 1, 1e-5] + [1e8, 0, 0]
    more["sample_weight"] = np.random.default_rng(0).integers(4, size=len(y))
    best = make().fit(X, y, **more).result_
    result = make(solver=solver).fit(X, y, **more).result_
    assert np.abs((result.params - best.params) / best.se).max() < 1e-5
    assert_allclose(result.se, best.se, rtol=1e-5)


@pytest.mark.parametrize("solver", ["fisher", "lbfgs"])
@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
@pytest.mark.parametrize(
    "family", [Gamma, Weibull, StudentT, partial(Normal, start=[0, 1])]
)
def test_a_distribution_reaches_the_same_top(family, unit, solver):
    x = unit * np.random.default_rng(0).gamma(3, 2, 200)
    best, result = family().fit(x).result_, family(solver=solver).fit(x).result_
    assert_allclose(result.params, best.params, rtol=1e-5)


@pytest.mark.parametrize("solver", ["fisher", "lbfgs"])
def test_a_top_on_a_bound_is_found(solver):
    x = np.random.default_rng(0).normal(6, 2, 100)
    model = Normal(bounds={"mu": (None, 5)}, start=[0, 1], solver=solver)
    with pytest.warns(mle.BoundaryWarning):
        result = model.fit(x).result_
    assert_allclose(result.params, [5, np.sqrt(np.mean((x - 5) ** 2))])


@pytest.mark.parametrize("solver", ["fisher", "lbfgs", "sgd"])
@pytest.mark.parametrize("make", [mle.LogisticRegression, mle.ProbitRegression])
def test_separation_is_diagnosed(make, solver):
    dummy = (Y == 1) & (X[:, 0] > 1)
    with pytest.raises(mle.SeparationError, match="'x0'"):
        make(solver=solver).fit(X, X[:, 0] > 0)
    with pytest.raises(mle.SeparationError, match="'x3'") as caught:
        make(solver=solver).fit(np.c_[X, dummy], Y)
    assert "Newton-Raphson" not in caught.value.trace.stages
    with pytest.raises(mle.CollinearityError):
        make(solver=solver).fit(np.c_[X, X[:, 0]], Y)


@pytest.mark.parametrize("solver", ["fisher", "lbfgs", "sgd"])
def test_verbose_prints_just_the_trace(solver, capsys):
    x = np.random.default_rng(0).standard_t(3, 100)
    model = StudentT(solver=solver, verbose=True, max_iter=38).fit(x)
    assert capsys.readouterr().out == f"{model.result_.trace}\n"


@pytest.mark.parametrize("kind", ["tobit", "right", "interval", "entry"])
def test_censored_regressions_take_lbfgs_and_minibatches(kind):
    rng = np.random.default_rng(0)
    t = np.exp(X @ [0.5, -0.3, 0.2] + rng.normal(size=200))
    make, y, more = {
        "tobit": (TobitRegression, np.maximum(np.log(t), 0), {}),
        "right": (LogNormalRegression, np.minimum(t, 3), {"event": t < 3}),
        "interval": (mle.WeibullRegression, np.floor(t), {"upper": np.floor(t) + 1}),
        "entry": (LogNormalRegression, t, {"entry": t * rng.random(200) / 2}),
    }[kind]
    best, by_lbfgs, by_batches = (
        make(solver=solver).fit(X, y, **more).result_
        for solver in ("newton", "lbfgs", "sgd")
    )
    assert_allclose(by_lbfgs.params, best.params, atol=1e-7)
    assert 0 < best.loglik - by_batches.loglik < 0.5


# ---- L-BFGS


class Bowl:
    """−½ Σ cⱼ(θⱼ − 1)², with no Hessian to ask for."""

    def __init__(self, k):
        self.c = np.linspace(1, 30, k)

    def value(self, theta):
        return -0.5 * self.c @ (theta - 1) ** 2

    def score(self, theta):
        return -self.c * (theta - 1)


def test_the_two_loops_multiply_by_the_matrix_of_bfgs():
    rng = np.random.default_rng(0)
    first, v = rng.uniform(1, 2, 5), rng.normal(size=5)
    pairs = [(s, s * rng.uniform(1, 3, 5)) for s in rng.normal(size=(4, 5))]
    B = np.diag(first)
    for s, y in pairs:
        A = np.eye(5) - np.outer(s, y) / (s @ y)
        B = A @ B @ A.T + np.outer(s, s) / (s @ y)
    assert_allclose(two_loops(pairs, first, v), B @ v)


def test_lbfgs_keeps_a_few_vectors_however_long_it_runs():
    k, memory = 20_000, 5
    f, start = Bowl(k), np.zeros(k)
    tracemalloc.start()
    for theta in islice(mle.optimize.lbfgs(f, start, memory), 80):
        error = np.abs(theta - 1).max()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert error < 1e-8 and peak < (2 * memory + 15) * 8 * k


@pytest.mark.parametrize("alpha", [0.0, 3.0])
def test_a_large_fit_by_lbfgs_forms_a_hessian_only_at_the_end(alpha, monkeypatch):
    orders, problem = [], RegressionLikelihood.problem

    def counted(likelihood):
        real = problem(likelihood)

        def sums(phi, order):
            orders.append(order)
            return real.sums(phi, order)

        return real._replace(sums=sums)

    X, y = binary(n=3000, p=40)
    best = mle.LogisticRegression(alpha=alpha).fit(X, y).result_
    monkeypatch.setattr(RegressionLikelihood, "problem", counted)
    result = mle.LogisticRegression(solver="lbfgs", alpha=alpha).fit(X, y).result_
    assert len(orders) > 10 and orders.index(2) == len(orders) - 1
    assert_allclose(result.params, best.params, atol=1e-8)


@pytest.mark.parametrize("name", REGRESSIONS)
def test_the_diagonal_is_the_hessians(name):
    make, X, y, more = regression(name)
    model = make().fit(X, y, sample_weight=1 + np.arange(len(y)) % 3, **more)
    L = model.likelihood(X, y, sample_weight=1 + np.arange(len(y)) % 3, **more)
    phi = 0.9 * L.working(model.result_.params)
    assert_allclose(L.hessian_diagonal(phi), L.sums(phi, 2).hessian.diagonal())


def test_lbfgs_with_no_tolerance_stops_at_rounding():
    result = mle.LogisticRegression(solver="lbfgs", tol=0).fit(X, Y).result_
    assert_allclose(result.params, mle.LogisticRegression().fit(X, Y).result_.params)
    assert result.n_steps < 100


@pytest.mark.parametrize("start", [None, {"means": [[3, 3], [1, 0]]}])
def test_a_mixture_takes_the_solvers_that_need_only_a_score(start):
    points = np.r_[X[:, :2], 4 + X[:100, 1:] / 2]
    make = partial(GaussianMixture, start=start)
    best = make().fit(points).result_
    by_lbfgs = make(solver="lbfgs").fit(points).result_
    assert_allclose(by_lbfgs.params, best.params, atol=1e-6)
    by_batches = make(solver="sgd", batch_size=50).fit(points).result_
    assert not by_batches.converged and 0 < best.loglik - by_batches.loglik < 0.5
    assert (np.abs(by_batches.params - best.params) < best.se).all()
    with pytest.raises(mle.InputError, match="expected information"):
        make(solver="fisher").fit(points)
