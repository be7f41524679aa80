"""Minibatch gradient ascent takes the textbook's steps, and never claims the top."""

from functools import partial
from itertools import islice

import matplotlib.pyplot as plt
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from simulated import REGRESSIONS, binary, line, regression, with_ones

import scratchmle as mle
from scratchmle.distributions import Bernoulli, Gamma, Normal, Pareto, StudentT, Uniform
from scratchmle.likelihood.regression import RegressionLikelihood

X, Y = binary()
Sgd = partial(mle.LogisticRegression, solver="sgd")


def test_a_learning_rate_gives_a_students_own_steps():
    rng, Z = np.random.default_rng(5), with_ones(2 * X + 1)
    w, offset = 1 + np.arange(200) % 3, np.linspace(-1, 1, 200)
    path = [np.zeros(4)]
    for _ in range(3):
        for rows in rng.permutation(200).reshape(10, 20):
            beta, t = path[-1], len(path) - 1
            p = 1 / (1 + np.exp(-Z[rows] @ beta - offset[rows]))
            score = 10 * Z[rows].T @ (w[rows] * (Y[rows] - p)) - 3 * beta * [0, 1, 1, 1]
            path.append(beta + 1e-3 / (1 + t / 100) * score)
    options = {"learning_rate": 1e-3, "batch_size": 20, "seed": 5, "start": path[0]}
    model = Sgd(**options, n_steps=27, alpha=3).fit(Z[:, 1:], Y, w, offset=offset)
    assert_allclose(model.result_.trace.params, path[:28], atol=1e-12)
    assert np.flatnonzero(np.isfinite(model.result_.trace.loglik)).tolist() == [
        0,
        10,
        20,
        27,
    ]


def test_the_generator_takes_the_same_steps_on_a_likelihood():
    L = mle.LogisticRegression().likelihood(X, Y)
    steps = mle.optimize.stochastic_gradient_ascent(L, np.zeros(4), 0.01, seed=3)
    result = Sgd(learning_rate=0.01, seed=3, n_steps=30).fit(X, Y).result_
    assert_allclose(result.trace.params[1:], list(islice(steps, 30)), atol=1e-12)


@pytest.mark.parametrize("name", [name for name in REGRESSIONS if name != "firth"])
def test_it_ends_near_the_top_and_says_how_far(name):
    make, X, y, more = regression(name)
    X = X * [1e4, 1, 0.1] + [1e6, 0, 0]
    more["sample_weight"] = np.random.default_rng(0).integers(4, size=len(y))
    best = make().fit(X, y, **more).result_
    model = make(solver="sgd").fit(X, y, **more)
    result, distance = model.result_, model.result_.trace.distance[-1]
    z = np.linalg.solve(best.covariance.root, result.params - best.params)
    assert 1e-4 < distance < 1
    assert distance == pytest.approx(np.linalg.norm(z), rel=0.1)
    assert not result.converged and 2000 <= result.n_steps < 2010
    assert f"was still {distance:.2g} standard errors from the top" in model.summary()
    assert_allclose(result.trace.params[-1][:4], result.params[:4])
    for numbers in result.se, result.pvalues, result.conf_int():
        assert np.isnan(numbers).all()
    assert "test that" not in model.summary() and "converged in" not in model.summary()


def test_the_gap_in_the_log_likelihood_is_true_and_tests_are_refused():
    model, best = Sgd(max_iter=20).fit(X, Y), mle.LogisticRegression().fit(X, Y)
    result = model.result_
    assert result.loglik == pytest.approx(model.likelihood(X, Y).value(result.params))
    assert f"was {best.result_.loglik - result.loglik:.2g} below" in result.failure
    with pytest.raises(mle.InputError, match="not at its maximum"):
        mle.lr_test(mle.LogisticRegression().fit(X[:, :1], Y), model)
    with pytest.raises(mle.InputError, match="not at its maximum"):
        model.odds_ratios()


def test_even_a_batch_of_every_row_claims_nothing():
    result = Sgd(batch_size=10**6, max_iter=300).fit(X, Y).result_
    assert result.trace.distance[-1] < 1e-6 and not result.converged


def test_more_steps_or_larger_batches_come_nearer():
    def distance(**options):
        fits = (Sgd(seed=seed, **options).fit(X, Y) for seed in range(4))
        return np.mean([fit.result_.trace.distance[-1] for fit in fits])

    few = distance(max_iter=100, batch_size=10)
    assert distance(max_iter=1000, batch_size=10) < few / 2
    assert distance(max_iter=100, batch_size=100) < few / 2


def test_least_squares_counts_in_the_standard_errors_of_the_line():
    X, y = line()
    y = y + 1000 * X[:, 0]  # so that the spread of y is far from σ
    best = mle.LinearRegression().fit(X, y).result_
    for watched in {"n_steps": 700}, {"max_iter": 700}:
        result = mle.LinearRegression(solver="sgd", **watched).fit(X, y).result_
        expected = np.sqrt(2 * (best.loglik - result.loglik))
        assert result.trace.distance[-1] == pytest.approx(expected, rel=0.02)
    model = mle.RidgeRegression(alpha=50, solver="sgd", n_steps=9).fit(X, y)
    assert_allclose(model.result_.facts["rss"], np.sum((y - model.predict(X)) ** 2))


def test_the_seed_settles_the_path():
    first, again, other = (
        Sgd(seed=seed, n_steps=9).fit(X, Y).result_.params for seed in (1, 1, 2)
    )
    assert_array_equal(first, again)
    assert not np.allclose(first, other)


def test_a_regressions_step_reads_only_its_batch(monkeypatch):
    read, passes = [], []
    row_terms, whole = (
        RegressionLikelihood.row_terms,
        RegressionLikelihood.log_posterior,
    )

    def some(self, phi, rows):
        read.append(len(rows))
        return row_terms(self, phi, rows)

    def every(self, phi, order):
        passes.append(order)
        return whole(self, phi, order)

    monkeypatch.setattr(RegressionLikelihood, "row_terms", some)
    monkeypatch.setattr(RegressionLikelihood, "log_posterior", every)
    Sgd(batch_size=50, n_steps=250).fit(*binary(n=5000))
    assert set(read) == {50} and len(read) < 3 * 250
    assert len(passes) == 4  # the start, two epochs and the end


def normal(x, mu, sigma):
    return -np.log(sigma) - ((x - mu) / sigma) ** 2 / 2


def normal_score(x, mu, sigma):
    return np.c_[(x - mu) / sigma**2, ((x - mu) ** 2 / sigma**2 - 1) / sigma]


@pytest.mark.parametrize(
    "how", [{}, {"derivatives": "differences"}, {"score": normal_score}]
)
def test_a_custom_step_reads_only_its_batch(how):
    rng, lengths = np.random.default_rng(0), []
    x, w = rng.normal(3, 2, 3000), rng.integers(3, size=3000)

    def watched(x, mu, sigma):
        lengths.append(len(x))
        return normal(x, mu, sigma)

    options = {"solver": "sgd", "batch_size": 20, "learning_rate": 1e-4, "n_steps": 60}
    ours = mle.CustomModel(watched, {"mu": 2.0, "sigma": 1.5}, **options, **how)
    trace = ours.fit(x, sample_weight=w).result_.trace
    built_in = Normal(start=[2, 1.5], **options).fit(x, sample_weight=w)
    assert_allclose(trace.params, built_in.result_.trace.params, rtol=1e-6)
    passes, lengths[:] = lengths.count(3000), []
    ours.set_params(n_steps=90).fit(x, sample_weight=w)
    assert lengths.count(3000) <= passes + 2 and 20 in lengths


OUTSIDE = np.linspace(0, 1, 200)


@pytest.mark.parametrize(
    "row_loglik",
    [
        lambda x, a: -((x[1:] - a * x[:-1]) ** 2),
        lambda x, a: -((x - a * np.roll(x, 1)) ** 2),
        lambda x, a: -((x - a * OUTSIDE) ** 2),
        lambda x, a: -((x - a * x.max()) ** 2),
    ],
)
def test_a_custom_model_whose_rows_lean_on_each_other_is_refused(row_loglik):
    model = mle.CustomModel(row_loglik, {"a": 0.0}, solver="sgd")
    with pytest.raises(mle.InputError, match="that row alone"):
        model.fit(X[:, 0])
    assert model.set_params(solver="newton").fit(X[:, 0]).result_.converged


def test_a_custom_model_with_no_maximum_is_diagnosed():
    def logit(x, y, b):
        return y * b * x - np.logaddexp(0, b * x)

    model = mle.CustomModel(logit, {"b": 0.0}, solver="sgd", max_iter=50)
    with pytest.raises(mle.NoMaximumError):
        model.fit(X[:, 0], X[:, 0] > 0)


def test_a_step_that_other_rows_forbid_is_taken_back():
    def shifted(x, low):  # a gamma density with shape 3, which starts at `low`
        return 2 * np.log(x - low) - (x - low)

    x = 5 + np.random.default_rng(0).gamma(3, size=200)
    model = mle.CustomModel(shifted, {"low": 0.0}, solver="sgd", batch_size=5)
    result = model.set_params(max_iter=400).fit(x).result_
    assert result.params[0] < x.min() and np.isfinite(result.loglik)
    assert result.trace.distance[-1] < result.trace.distance[0] / 3


def test_the_steps_stay_within_bounds_and_measure_to_a_top_on_one():
    x = np.random.default_rng(0).normal(6, 2, 100)
    model = Normal(bounds={"mu": (None, 5)}, start=[0, 1], solver="sgd", max_iter=600)
    result = model.fit(x).result_
    top = model.likelihood(x).value([5, np.sqrt(np.mean((x - 5) ** 2))])
    assert (result.trace.params[:, 0] <= 5).all() and (
        result.trace.params[:, 1] > 0
    ).all()
    assert result.trace.distance[-1] == pytest.approx(
        np.sqrt(2 * (top - result.loglik))
    )
    assert result.trace.distance[-1] < 1


@pytest.mark.parametrize("family", [Gamma, StudentT, Pareto, partial(Gamma, shape=2)])
def test_a_distribution_ends_near_its_top_with_no_intervals(family):
    x = 1e-5 * np.random.default_rng(0).gamma(3, 2, 200)
    best = family().fit(x).result_
    result = family(solver="sgd").fit(x).result_
    assert 0 < best.loglik - result.loglik < 0.5
    assert np.isnan(result.conf_int()).all()


@pytest.mark.parametrize("seed", range(6))
def test_noise_does_not_carry_it_off_along_a_flat_direction(seed):
    x = np.random.default_rng(0).gamma(3, 2, 200)  # ℓ levels off as df grows
    result = StudentT(solver="sgd", seed=seed).fit(x).result_
    assert StudentT().fit(x).result_.loglik - result.loglik < 0.5


def test_where_it_cannot_work_it_says_so():
    with pytest.raises(mle.InputError, match=r"Firth.*depends on them all"):
        Sgd(firth=True).fit(X, Y)
    for family, x in (Uniform, X[:, 0]), (Bernoulli, np.ones(9)):
        with pytest.raises(mle.InputError, match="follows the score"):
            family(solver="sgd").fit(x)
    with pytest.raises(mle.ConvergenceError, match="Lower the learning_rate") as caught:
        mle.PoissonRegression(solver="sgd", learning_rate=10.0).fit(X, 50 * Y)
    assert not np.isfinite(caught.value.trace.loglik[-1])


@pytest.mark.parametrize(
    "options",
    [
        {"solver": "newton", "batch_size": 10},
        {"batch_size": 0},
        {"batch_size": 2.5},
        {"seed": -1},
        {"seed": "a"},
        {"line_search": False},
    ],
)
def test_a_bad_option_is_named(options):
    with pytest.raises(mle.InputError, match=list(options)[-1]):
        Sgd(**options).fit(X, Y)


def test_its_whole_path_is_in_the_picture():
    model = Sgd(n_steps=30, batch_size=4).fit(X[:, :1], Y)
    ax = mle.plot.paths([mle.LogisticRegression().fit(X[:, :1], Y), model], X[:, :1], Y)
    low, high = np.transpose([ax.get_xlim(), ax.get_ylim()])
    path = model.result_.trace.params
    assert (low < path).all() and (path < high).all()
    (line,) = mle.plot.convergence(model).lines
    assert line.get_xdata().tolist() == [0, 30]
    plt.close("all")
