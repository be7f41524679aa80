"""The fits in docs/recipes.md, against answers from R, statsmodels, SciPy or a formula."""

import contextlib
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, stats
from shared_files import read_reference
from statsmodels.discrete.conditional_models import ConditionalLogit
from statsmodels.tools.numdiff import approx_fprime, approx_hess
from statsmodels.tsa.arima.model import ARIMA
from test_docs import ROOT, examples

import scratchmle as mle


@pytest.fixture(scope="module")
def page():
    names = {}
    with contextlib.chdir(ROOT):
        for example in examples(ROOT / "docs" / "recipes.md"):
            exec(example.source, names)
    return SimpleNamespace(**names)


def assert_is_the_top(model, loglik):
    """Of an independently written ℓ, with statsmodels' numerical derivatives."""
    result = model.result_
    cov = np.linalg.inv(-approx_hess(result.params, loglik))
    newton_step = cov @ approx_fprime(result.params, loglik, centered=True)
    assert_allclose(result.loglik, loglik(result.params), rtol=1e-10)
    assert_allclose(newton_step / result.se, 0, atol=1e-5)
    assert_allclose(result.se, np.sqrt(np.diag(cov)), rtol=1e-3)
    return cov


@pytest.mark.parametrize("name", ["hurdle", "zinb"])
def test_counts(page, name):
    want, result = (
        read_reference(f"analyses/biochemists_{name}.json"),
        vars(page)[name].result_,
    )
    params = list(want["coef"].values())
    if "dispersion" in want:
        params.append(want["dispersion"])
    assert_allclose(result.params, params, rtol=1e-5, atol=1e-5)
    assert_allclose(result.loglik, want["loglik"], rtol=1e-9)


def test_conditional_logit(page):
    picked = (page.chosen[:, None] == np.arange(3)).ravel()
    person, X = np.arange(400).repeat(3), page.routes.reshape(-1, 2)
    want = ConditionalLogit(1 * picked, X, groups=person).fit(
        method="newton", disp=False
    )

    def by_person(X, person, picked, beta):
        utility = X @ beta
        return np.bincount(person, picked * utility) - np.log(
            np.bincount(person, np.exp(utility))
        )

    long = mle.CustomModel(by_person, {"beta": [0, 0]}).fit(X, person, picked)
    for result in page.choice.result_, long.result_:
        assert_allclose([result.params, result.se], [want.params, want.bse], rtol=1e-5)


def test_heckman(page):
    works, Z = ~np.isnan(page.wage), page.Z
    nodes, weights = np.polynomial.legendre.leggauss(80)

    def loglik(theta):
        """Integrate the two errors' joint density over all that would lead to work."""
        g0, g1, g2, b0, b1, sigma, rho = theta
        least = -(g0 + Z @ [g1, g2])
        half = (10 - least[works, None]) / 2
        e = (page.wage - b0 - b1 * Z[:, 0])[works, None]
        errors = np.stack(np.broadcast_arrays(10 + half * (nodes - 1), e), axis=-1)
        joint = stats.multivariate_normal(
            cov=[[1, rho * sigma], [rho * sigma, sigma**2]]
        )
        seen = np.log((half * joint.pdf(errors)) @ weights)
        return seen.sum() + stats.norm.logcdf(least[~works]).sum()

    assert_is_the_top(page.heckman, loglik)


def test_dose_response(page):
    def curve(dose, bottom, top, ec50, slope):
        return top + (bottom - top) * dose**slope / (ec50**slope + dose**slope)

    want, _ = optimize.curve_fit(
        curve, page.dose, page.response, [10, 90, 2, 1], ftol=1e-14
    )
    sigma = np.sqrt(np.mean((page.response - curve(page.dose, *want)) ** 2))
    assert_allclose(page.hill.result_.params, [*want, sigma], rtol=1e-6)


def test_extremes(page):
    def gev(theta):
        return stats.genextreme(-theta[2], theta[0], theta[1])

    theta = page.gev.result_.params
    cov = assert_is_the_top(
        page.gev, lambda theta: gev(theta).logpdf(page.floods).sum()
    )
    slope = approx_fprime(theta, lambda theta: gev(theta).isf(0.01), centered=True)
    assert_allclose(page.level.estimate, gev(theta).isf(0.01))
    assert_allclose(page.level.se, np.sqrt(slope @ cov @ slope), rtol=1e-3)

    def best_with(level):
        def loss(u):
            sigma, xi = np.exp(u[0]), u[1]
            mu = level - stats.genextreme(-xi, 0, sigma).isf(0.01)
            return -gev([mu, sigma, xi]).logpdf(page.floods).sum()

        start = [np.log(theta[1]), 0.3 if level > page.level.estimate else 0.0]
        return -optimize.minimize(loss, start, method="Nelder-Mead").fun

    for end in mle.profile_interval(page.gev, page.floods, function=page.level_100):
        assert_allclose(page.gev.result_.loglik - best_with(end), 1.92073, atol=1e-3)


def test_markov_chain(page):
    rose = page.returns.to_numpy() > 0
    after = [rose[1:][rose[:-1] == state] for state in (False, True)]
    assert_allclose(page.markov.result_.params, [days.mean() for days in after])
    assert_allclose(page.markov.result_.se, [stats.sem(days, ddof=0) for days in after])


def test_ar1(page):
    kalman = ARIMA(page.returns.abs().to_numpy(), order=(1, 0, 0))
    assert_is_the_top(page.ar1, lambda theta: kalman.loglike(theta ** [1, 1, 2]))


def test_garch(page):
    y = page.returns.to_numpy()

    def loglik(theta):
        (mu, omega, alpha, beta), variances = theta, [y.var()]
        for value in y[:-1]:
            variances.append(omega + alpha * (value - mu) ** 2 + beta * variances[-1])
        return stats.norm.logpdf(y, mu, np.sqrt(variances)).sum()

    assert_is_the_top(page.garch, loglik)


def test_all_but_the_filter_have_exact_derivatives(page):
    models = {k: v for k, v in vars(page).items() if isinstance(v, mle.CustomModel)}
    inexact = [k for k, model in models.items() if "(exact)" not in model.summary()]
    assert inexact == ["garch"]
