"""Nulls on several bounds at once, with simulated normal means that are at least 0."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, stats

import scratchmle as mle
from scratchmle.inference.chi_bar import mixture_weights, nearest_inside

pytestmark = pytest.mark.filterwarnings("ignore::scratchmle.BoundaryWarning")


def covariance(q):
    root = np.random.default_rng(q).normal(size=(q, q + 2))
    return root @ root.T


@pytest.mark.parametrize("q", [1, 2, 3, 5])
def test_weights_against_projections_by_scipy(q):
    V = covariance(q)
    z = np.random.default_rng(1).multivariate_normal(np.zeros(q), V, 4000)
    A = np.linalg.inv(np.linalg.cholesky(V))
    nearest = np.array([optimize.nnls(A, A @ row)[0] for row in z])
    assert_allclose(nearest_inside(z, V), nearest, atol=1e-6)
    shares = np.bincount((nearest > 0).sum(axis=1), minlength=q + 1) / len(z)
    assert_allclose(mixture_weights(V), shares, atol=0.025)  # three standard errors


def test_independent_estimates_give_binomial_weights():
    for q in 2, 3, 6:
        expected = stats.binom(q, 0.5).pmf(range(q + 1))
        assert_allclose(mixture_weights(np.eye(q)), expected, atol=0.005 * (q > 3))


@pytest.mark.parametrize("derivatives", ["auto", "differences"])
@pytest.mark.parametrize("means", [(0.15, 0.2), (0.2, -0.3)])
@pytest.mark.parametrize("side", [1, -1])
def test_two_correlated_means(means, side, derivatives):
    rho = 0.6
    V = np.array([[1, rho], [rho, 1]])

    def row_loglik(x, a, b, c):
        u, v = x[:, 0] - a, x[:, 1] - side * b
        pair = (u * u - 2 * rho * u * v + v * v) / (1 - rho**2)
        return -(pair + (x[:, 2] - c) ** 2) / 2

    x = np.random.default_rng(0).normal(size=(100, 3))
    x += [*means, 0.1] - x.mean(axis=0)
    options = {
        "start": {"a": 0.5, "b": side / 2, "c": 0},
        "bounds": {"a": (0, None), "b": (0, None) if side > 0 else (None, 0)},
        "derivatives": derivatives,
    }
    model = mle.CustomModel(row_loglik, **options).fit(x)
    A = np.linalg.inv(np.linalg.cholesky(V / 100))
    statistic = np.sum((A @ optimize.nnls(A, A @ means)[0]) ** 2) + 1
    both = 1 / 4 + np.arcsin(rho) / (2 * np.pi)
    pvalue = stats.chi2.sf(statistic, [1, 2, 3]) @ [0.5 - both, 0.5, both]

    null = {"a": 0, "b": 0, "c": 0}
    tests = [mle.lr_test(model, x, null=null)]
    if derivatives == "auto":
        tests.append(mle.score_test(model, x, null=null))
    if min(means) > 0:
        tests.append(mle.wald_test(model, null=null))
    else:
        assert "upper limit" in mle.wald_test(model, null=null).caveat
    for test in tests:
        assert_allclose([test.statistic, test.pvalue], [statistic, pvalue], rtol=1e-5)
        assert test.distribution == "0.148·χ²(1) + ½χ²(2) + 0.352·χ²(3)"

    if min(means) > 0:
        smaller = mle.CustomModel(row_loglik, fixed={"a": 0, "b": 0}, **options).fit(x)
        assert mle.lr_test(smaller, model).distribution.endswith("0.352·χ²(2)")


def test_a_null_off_the_bounds_needs_no_whole_covariance():
    rng = np.random.default_rng(0)
    model = mle.RidgeRegression().fit(rng.normal(size=(8, 10_050)), rng.normal(size=8))
    z = model.result_.params[1] / model.result_.se[1]
    assert_allclose(mle.wald_test(model, null={"x0": 0}).statistic, z**2)
