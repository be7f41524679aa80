"""In seeded simulations, 95% intervals cover and 5% tests reject as often as they claim."""

import numpy as np
import pytest
from simulated import binary

import scratchmle as mle
from scratchmle import distributions as d

RUNS = 1000
TESTS = [mle.lr_test, mle.wald_test, mle.score_test]


def assert_rate(rates, claimed, runs=RUNS):
    monte_carlo_error = np.sqrt(claimed * (1 - claimed) / runs)
    assert np.all(np.abs(np.asarray(rates) - claimed) < 3 * monte_carlo_error), rates


@pytest.mark.parametrize(
    ("truth", "n"),
    [
        (d.Weibull(1.5, 2), 300),
        (d.Poisson(3), 200),
        (d.Uniform(1, 4), 4),
        (d.Pareto(2, 3), 100),
    ],
    ids=repr,
)
def test_intervals_of_distributions_cover(truth, n):
    study = mle.sampling_distribution(truth, n=n, n_sim=RUNS, progress=False)
    assert_rate(study.coverage, 0.95)


@pytest.mark.parametrize(
    ("model", "n", "params"),
    [
        (mle.LogisticRegression(), 500, [0.3, -1, 0.5]),
        (mle.LinearRegression(), 6, [1, 2, 3, 0.5]),
    ],
    ids=["logistic", "linear"],
)
def test_intervals_of_regressions_cover(model, n, params):
    X, _ = binary(n=n, p=2)
    study = mle.sampling_distribution(
        model, X, params=params, n_sim=RUNS, progress=False
    )
    assert_rate(study.coverage, 0.95)


def test_the_three_tests_hold_their_size():
    (X, _), rng, rejected = binary(n=400), np.random.default_rng(0), []
    for _ in range(RUNS):
        y = mle.LogisticRegression().sample(X, params=[0.2, 0.7, 0, 0], seed=rng)
        model = mle.LogisticRegression().fit(X, y)
        rejected.append(
            [test(model, X, y, null={"x1": 0, "x2": 0}).pvalue < 0.05 for test in TESTS]
        )
    assert_rate(np.mean(rejected, axis=0), 0.05)


@pytest.mark.filterwarnings("ignore::scratchmle.BoundaryWarning")
def test_the_three_tests_hold_their_size_on_a_boundary():
    rng, rejected = np.random.default_rng(0), []
    for _ in range(RUNS):
        x = rng.normal(size=200)
        model = d.Normal(bounds={"mu": (0, None)}).fit(x)
        rejected.append(
            [test(model, x, null={"mu": 0}).pvalue < 0.05 for test in TESTS]
        )
    assert_rate(np.mean(rejected, axis=0), 0.05)
