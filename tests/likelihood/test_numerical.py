"""Finite differences where their steps are hard to choose."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import scratchmle as mle
from scratchmle.likelihood.numerical import Differences


def normal_about_a_sum(x, a, b, sigma):
    return -0.5 * ((x - (a + b)) / sigma) ** 2 - np.log(sigma)


def exponential_with_a_summed_log_rate(x, a, b):
    return (a + b) / 10 - np.exp((a + b) / 10) * x


def unbounded(rows, n, k):
    return Differences(rows, np.ones(n), np.full(k, -np.inf), np.full(k, np.inf))


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize(
    ("row_loglik", "names"),
    [
        (normal_about_a_sum, ["a", "b", "sigma"]),
        (exponential_with_a_summed_log_rate, ["a", "b"]),
    ],
)
def test_a_flat_ridge_is_named_from_any_data_and_start(row_loglik, names, seed):
    rng = np.random.default_rng(seed)
    x = 20 * rng.weibull(1.5, 150)
    start = {name: rng.uniform(0.5, 10) for name in names}
    with pytest.raises(mle.NoMaximumError, match="not identified") as caught:
        mle.CustomModel(row_loglik, start).fit(x)
    assert caught.value.columns == ["a", "b"]


@np.errstate(all="ignore")  # a trial step may make sigma negative
def test_derivatives_on_a_flat_ridge_are_those_of_calculus():
    rng = np.random.default_rng(0)
    for _ in range(100):
        x, (a, b) = rng.normal(20, 10, 50), rng.uniform(-20, 20, 2)
        theta = np.array([a, 20 - a + b / 10, rng.uniform(8, 12)])
        differences = unbounded(lambda t, x=x: normal_about_a_sum(x, *t), 50, 3)
        _, score, hessian = differences.sums(theta, 2)

        sigma = theta[2]
        z = (x - theta[0] - theta[1]) / sigma
        by_mean = np.array([z.sum(), np.sum(z**2 - 1)]) / sigma
        bends = [[-50, -2 * z.sum()], [-2 * z.sum(), np.sum(1 - 3 * z**2)]] / sigma**2
        chain = np.array([[1, 0], [1, 0], [0, 1]])  # the mean is a + b
        assert_allclose(score, chain @ by_mean, atol=1e-6)
        assert_allclose(hessian, chain @ bends @ chain.T, atol=1e-6)


def test_a_step_from_the_smallest_number_does_not_vanish():
    differences = unbounded(lambda t: -0.5 * (t - 1) ** 2, 1, 1)
    _, score, hessian = differences.sums(np.array([5e-324]), 2)
    assert_allclose([score[0], hessian[0, 0]], [1, -1])
