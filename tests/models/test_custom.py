from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import special
from simulated import binary

import scratchmle as mle
from scratchmle import distributions as d

DAYS = d.Weibull(1.5, 20).sample(150, seed=0)


def exponential(x, rate):
    return np.log(rate) - rate * x


def weibull(x, shape, scale, event=1):
    return (
        event * (np.log(shape / scale) + (shape - 1) * np.log(x / scale))
        - (x / scale) ** shape
    )


def logit(X, y, intercept, beta):
    return -np.logaddexp(0, (1 - 2 * y) * (intercept + X @ beta))


def rate_model(**options):
    return mle.CustomModel(
        exponential, {"rate": 1.0}, bounds={"rate": (0, None)}, **options
    )


def weibull_model(**options):
    bounds = dict.fromkeys(["shape", "scale"], (0, None))
    return mle.CustomModel(
        weibull, start={"shape": 1, "scale": 1}, bounds=bounds, **options
    )


def assert_same_fit(ours, theirs):
    assert_allclose(ours.result_.params, theirs.result_.params, rtol=1e-6)
    assert_allclose(ours.result_.se, theirs.result_.se, rtol=1e-6)
    assert_allclose(ours.result_.loglik, theirs.result_.loglik, rtol=1e-10)


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
@pytest.mark.parametrize("solver", ["newton", "bfgs", "gradient"])
def test_any_unit_from_the_same_start(unit, solver):
    assert_same_fit(
        rate_model(solver=solver).fit(DAYS * unit), d.Exponential().fit(DAYS * unit)
    )


@pytest.mark.parametrize("cov", ["hessian", "opg", "HC0"])
def test_same_inference_as_the_built_in_model(cov):
    more = {"event": DAYS < 30, "sample_weight": np.resize([1, 0, 2], 150)}
    ours, theirs = (
        weibull_model(cov=cov).fit(DAYS, **more),
        d.Weibull(cov=cov).fit(DAYS, **more),
    )
    assert_same_fit(ours, theirs)
    for test in mle.lr_test, mle.wald_test, partial(mle.score_test, cov="opg"):
        mine, built_in = (
            test(m, DAYS, null={"shape": 1.2}, **more) for m in (ours, theirs)
        )
        assert_allclose(mine.statistic, built_in.statistic, rtol=1e-6)
    assert_allclose(
        *(mle.profile_interval(m, DAYS, **more) for m in (ours, theirs)), rtol=1e-6
    )
    assert_allclose(*mle.compare(ours, theirs).aic)


@pytest.mark.parametrize("offset", [0, 2000])
@pytest.mark.parametrize("solver", ["newton", "bfgs"])
def test_regression_with_a_vector_of_coefficients(offset, solver):
    X, y = binary()
    X = pd.DataFrame(X * [1, 1e-4, 50] + [offset, 0, 0])
    ours = mle.CustomModel(
        logit, {"intercept": 0, "beta": np.zeros(3)}, solver=solver
    ).fit(X, y)
    assert_same_fit(ours, mle.LogisticRegression().fit(X, y))
    assert ours.result_.names == ["intercept", "beta[0]", "beta[1]", "beta[2]"]
    assert ours.params_["beta"].shape == (3,)


def test_large_terms_that_cancel():
    x = d.Poisson(5000).sample(80, seed=1)
    model = mle.CustomModel(
        lambda rate, x: x * np.log(rate) - rate - special.gammaln(x + 1), {"rate": 1}
    )
    assert_same_fit(model.fit(x), d.Poisson().fit(x))


def test_maximum_on_a_bound():
    def coin(x, p):
        return x * np.log(p) + (1 - x) * np.log(1 - p)

    for x, bounds, p in [([1, 1, 1], (0, 1), 1), ([0, 0, 1], (0.5, 1), 0.5)]:
        with pytest.warns(mle.BoundaryWarning):
            result = (
                mle.CustomModel(coin, {"p": 0.7}, bounds={"p": bounds}).fit(x).result_
            )
        assert (result.params[0], result.boundary) == (p, ["p"])


def test_tiny_estimate_is_not_mistaken_for_its_bound():
    def normal(x, extra):
        return -0.5 * (np.log(1e-18 + extra) + x**2 / (1e-18 + extra))

    x = 2e-9 * np.random.default_rng(0).normal(size=200)
    model = mle.CustomModel(normal, {"extra": 1.0}, bounds={"extra": (0, None)}).fit(x)
    assert_allclose(model.params_["extra"], np.mean(x**2) - 1e-18, rtol=1e-6)


@pytest.mark.parametrize("combine", [np.add, np.multiply, lambda a, b: a + 0 * b])
def test_flat_direction_names_the_parameters(combine):
    def normal(x, a, b, sigma):
        return -0.5 * ((x - combine(a, b)) / sigma) ** 2 - np.log(sigma)

    with pytest.raises(mle.NoMaximumError, match="not identified") as caught:
        mle.CustomModel(normal, {"a": 1, "b": 2, "sigma": 3}).fit(DAYS)
    assert caught.value.columns == (
        ["a", "b"] if isinstance(combine, np.ufunc) else ["b"]
    )


@pytest.mark.parametrize("solver", ["newton", "bfgs"])
def test_separation_is_no_maximum(solver):
    X, y = binary()
    X[:, 2] = y * (np.arange(200) < 12)
    with pytest.raises(mle.NoMaximumError) as caught:
        mle.CustomModel(
            logit, {"intercept": 0, "beta": np.zeros(3)}, solver=solver
        ).fit(X, y)
    assert caught.value.columns == ["beta[2]"]


def test_a_kink_is_an_error_and_not_a_standard_error():
    with pytest.raises(mle.FitError):
        mle.CustomModel(lambda x, mu: -np.abs(x - mu), {"mu": 10.0}).fit(DAYS[1:])


@pytest.mark.parametrize(
    ("function", "start", "message"),
    [
        (lambda x, rate: exponential(x, rate).sum(), {"rate": 1}, "one value for each"),
        (lambda theta, x: x, {"rate": 1}, "by name"),
        (exponential, {"rate": -1}, "not finite in rows 0"),
        (exponential, [1.0], "start="),
    ],
)
def test_bad_model(function, start, message):
    with pytest.raises(mle.InputError, match=message):
        mle.CustomModel(function, start).fit(DAYS)


def test_users_function_cannot_change_the_data():
    def careless(x, mu):
        x -= mu
        return -(x**2)

    with pytest.raises(ValueError, match="read-only"):
        mle.CustomModel(careless, {"mu": 1.0}).fit(DAYS)


def test_simulation_with_the_users_own_generator():
    model = rate_model(simulate=lambda rng, n, rate: rng.exponential(1 / rate, n))
    study = mle.sampling_distribution(
        model, n=50, params={"rate": 2}, n_sim=20, progress=False
    )
    assert_allclose(study.cramer_rao, 4 / 50, rtol=1e-6)
    draws = mle.bootstrap(
        model.fit(DAYS), DAYS, kind="parametric", n_boot=60, progress=False
    )
    assert_allclose(draws.se, model.result_.se, rtol=0.3)
