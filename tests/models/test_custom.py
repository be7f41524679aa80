import math
import pickle
from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import signal, special, stats
from simulated import binary

import scratchmle as mle
from scratchmle import distributions as d

DAYS = d.Weibull(1.5, 20).sample(150, seed=0)
# By default, a built-in model's score test uses an expectation that a custom one lacks.
TESTS = mle.lr_test, mle.wald_test, partial(mle.score_test, cov="hessian")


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
    for test in TESTS:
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


LOGIT_START = {"intercept": 0.0, "beta": np.zeros(3)}


def logit_by_terms(X, y, intercept, beta):
    eta = intercept + beta[0] * X[:, 0] + beta[1] * X[:, 1] + beta[2] * X[:, 2]
    return y * eta - np.logaddexp(0, eta)


def logit_by_scipy(X, y, intercept, beta):
    return stats.logistic.logcdf((2 * y - 1) * (intercept + X @ beta))


def raw_columns(kind):
    X, y = binary()
    year = 1985 + 12 * X[:, 0]
    return np.column_stack([year, year**2, year**3]) if kind == "cubic" else X + 1e6, y


@pytest.mark.parametrize("kind", ["cubic", "offset"])
def test_raw_columns_by_differences(kind):
    """η is rounded to 10⁻¹¹ or so, and a second difference divides that by 10⁻⁴."""
    X, y = raw_columns(kind)
    ours = mle.CustomModel(logit_by_scipy, LOGIT_START).fit(X, y).result_
    theirs = mle.LogisticRegression().fit(X, y).result_
    assert_allclose([ours.params, ours.se], [theirs.params, theirs.se], rtol=1e-5)


@pytest.mark.parametrize("function", [logit, logit_by_terms])
@pytest.mark.parametrize("kind", ["cubic", "offset"])
def test_raw_columns(function, kind):
    X, y = raw_columns(kind)
    ours = mle.CustomModel(function, LOGIT_START, cov="HC0").fit(X, y)
    theirs = mle.LogisticRegression(cov="HC0").fit(X, y)
    assert_same_fit(ours, theirs)
    assert_allclose(
        mle.profile_interval(ours, X, y, name="beta[2]"),
        mle.profile_interval(theirs, X, y, name="x2"),
        rtol=1e-5,
    )


def test_coefficients_take_the_names_of_their_columns():
    X, y = binary()
    frame = pd.DataFrame(X, columns=["age", "dose", "sex"])
    model = mle.CustomModel(logit, LOGIT_START).fit(frame, y)
    model = pickle.loads(pickle.dumps(model))
    assert model.result_.names == ["intercept", "beta[age]", "beta[dose]", "beta[sex]"]
    built_in = mle.LogisticRegression().fit(frame, y)
    for name, table in ("beta[dose]", frame), ("beta[1]", frame), ("beta[dose]", X):
        for test in TESTS:
            assert_allclose(
                test(model, table, y, null={name: 0.1}).statistic,
                test(built_in, frame, y, null={"dose": 0.1}).statistic,
            )
        assert_allclose(
            mle.profile_interval(model, table, y, name=name),
            mle.profile_interval(built_in, frame, y, name="dose"),
        )


@pytest.mark.parametrize("kind", [dict, pd.Series])
def test_a_named_start(kind):
    X, y = binary()
    model = mle.CustomModel(
        logit, {"intercept": 0, "beta": kind({"a": 0, "b": 0, "c": 0})}
    )
    assert model.fit(X, y).result_.names[1:] == ["beta[a]", "beta[b]", "beta[c]"]
    with pytest.raises(mle.InputError, match="same order"):
        model.fit(pd.DataFrame(X, columns=["b", "a", "c"]), y)


def test_a_fixed_parameter():
    ours, theirs = (
        weibull_model(fixed={"shape": 1.2}).fit(DAYS),
        d.Weibull(1.2).fit(DAYS),
    )
    assert_same_fit(ours, theirs)
    assert (ours.result_.k, ours.params_["shape"]) == (1, 1.2)
    assert "Held fixed: shape = 1.2" in ours.summary()
    assert_allclose(
        mle.lr_test(ours, weibull_model().fit(DAYS)).statistic,
        mle.lr_test(theirs, d.Weibull().fit(DAYS)).statistic,
    )


@pytest.mark.parametrize("name", ["beta[1]", "beta[b]"])
def test_a_fixed_entry(name):
    X, y = binary()
    model = mle.CustomModel(logit, LOGIT_START, fixed={name: 0}, derivatives="exact")
    model.fit(pd.DataFrame(X, columns=["a", "b", "c"]), y)
    assert_same_fit(model, mle.LogisticRegression().fit(X[:, ::2], y))
    assert model.result_.fixed == {"beta[b]": 0}
    assert not LOGIT_START["beta"].any()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fixed": {"shape": -1}}, "fixed value of 'shape'"),
        ({"fixed": {"shape": 1, "scale": 1}}, "No parameter is left"),
        ({"fixed": {"shape[0]": 1}}, "fixed names"),
        ({"fixed": {"shap": 1}}, "shap"),
        ({"fixed": {"shape": [1, 2]}}, "must have shape"),
        ({"fixed": ["shape"]}, "by name"),
        ({"n_starts": 0}, "n_starts"),
        ({"n_starts": 2, "n_steps": 3}, "one climb"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(mle.InputError, match=message):
        weibull_model(**options).fit(DAYS)


def test_several_starts_find_every_peak():
    x, grid = np.array([-4, -4.2, 3, 3.1, 3.3]), np.linspace(-6, 6, 120_001)

    def cauchy(x, centre):
        return -np.log1p((x - centre) ** 2)

    heights = cauchy(x[:, None], grid).sum(axis=0)
    lower, higher = signal.argrelmax(heights)[0]
    model = mle.CustomModel(cauchy, {"centre": -4.0})
    assert_allclose(model.fit(x).params_["centre"], grid[lower], atol=1e-4)
    peaks = model.set_params(n_starts=30).fit(x).peaks_
    assert_allclose(
        [p.params["centre"] for p in peaks], grid[[higher, lower]], atol=1e-4
    )
    assert sum(peak.n_starts for peak in peaks) == 30
    assert model.result_.loglik == peaks[0].loglik
    assert f"Peaks of ℓ from 30 starts: {heights[higher]:.7g}" in model.summary()


def test_missing_values_are_judged_by_the_likelihood():
    panel = DAYS.reshape(25, 2, 3).copy()
    panel[::3, 1, 2] = np.nan

    def by_person(x, rate):
        return np.where(np.isnan(x), 0, exponential(x, rate)).sum(axis=(1, 2))

    model = mle.CustomModel(by_person, {"rate": 0.1}).fit(panel)
    assert_same_fit(model, d.Exponential().fit(panel[~np.isnan(panel)]))
    assert "automatic (exact)" in model.summary()
    with pytest.raises(mle.InputError, match=r"contains NaN .* rows 0, 3"):
        rate_model().fit(panel[:, 1, 2])


def test_a_missing_row_of_weight_0_is_passed_over():
    X, y = binary()
    X[5, 1], kept = np.nan, np.arange(200) != 5
    model = mle.CustomModel(logit, LOGIT_START, cov="HC0").fit(X, y, sample_weight=kept)
    assert_same_fit(model, mle.LogisticRegression(cov="HC0").fit(X[kept], y[kept]))
    assert "automatic (exact)" in model.summary()


def test_one_term_for_each_group():
    group = np.arange(150) % 30

    def by_group(group, x, rate):
        return np.bincount(group, exponential(x, rate))

    model = mle.CustomModel(by_group, {"rate": 0.1}, cov="HC0").fit(group, DAYS)
    clustered = rate_model(cov="cluster").fit(DAYS, groups=group).result_
    assert model.result_.n == 30
    assert_allclose(model.result_.se, clustered.se * np.sqrt(29 / 30))
    with pytest.raises(mle.InputError, match="a value for each term"):
        model.fit(group, DAYS, sample_weight=np.ones(150))


def test_one_term_fewer_than_the_rows():
    model = mle.CustomModel(lambda x, rate: exponential(x[1:], rate), {"rate": 0.1})
    built_in = d.Exponential().fit(DAYS[1:])
    assert_same_fit(model.fit(DAYS), built_in)
    assert_allclose(*mle.compare(model, built_in).aic)


@pytest.mark.parametrize(
    "function",
    [
        lambda x, rate: -np.inf if rate <= 0 else exponential(x, rate),
        lambda x, rate: -1e10 if rate <= 0 else exponential(x, rate),
        lambda x, rate: math.log(rate) - rate * x,
        lambda x, rate: d.Exponential(rate).logpdf(x),
    ],
)
@pytest.mark.parametrize("bounds", [None, {"rate": (0, None)}])
def test_points_at_which_the_function_is_not_defined(function, bounds):
    model = mle.CustomModel(function, {"rate": 1.0}, bounds=bounds)
    assert_same_fit(model.fit(DAYS), d.Exponential().fit(DAYS))
    assert not model.likelihood(DAYS).value([-1]) > -np.inf


def test_sampling_weights():
    weights = np.resize([0.5, 0, 7.25], 150)
    ours = weibull_model().fit(DAYS, sample_weight=weights)
    assert_same_fit(ours, d.Weibull().fit(DAYS, sample_weight=weights))


def uneven_line(X, z, y, b0, beta, omega, alpha):
    return d.Normal(b0 + X @ beta, np.sqrt(omega + alpha * z**2)).logpdf(y)


def test_bounded_parameters_among_raw_coefficients():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 2))
    y = X @ [1, 0.1] + rng.normal(size=300) * np.sqrt(1 + 0.2 * X[:, 0] ** 2)
    start = {"omega": 1, "b0": 0, "alpha": 0.1, "beta": [0, 0]}
    model = mle.CustomModel(
        uneven_line, start, bounds={"omega": (0, None), "alpha": (0, None)}
    )
    centred, raw = (
        mle.lr_test(
            model.fit(*data), *data, null={"beta[0]": 0.9, "alpha": 0}
        ).statistic
        for data in ((X, X[:, 0], y), (X + 1e6, X[:, 0], y))
    )
    assert_allclose(raw, centred, rtol=1e-7)


def test_z_test_of_a_bounded_parameter_whose_range_has_0_inside():
    bounds = {"mu": (-50, 50), "sigma": (0, None)}
    model = mle.CustomModel(
        lambda x, mu, sigma: d.Normal(mu, sigma).logpdf(x),
        {"mu": 15, "sigma": 9},
        bounds=bounds,
    )
    z = DAYS.mean() / DAYS.std() * np.sqrt(150)
    assert_allclose(model.fit(DAYS).result_.statistics, [z, np.nan])


@pytest.mark.parametrize("kind", ["by rows", "centred", "whole only"])
def test_many_rows_give_the_same_fit_by_any_route(kind):
    def normal(X, y, b0, beta, sigma):
        assert kind != "whole only" or len(y) == 20_000
        mean = b0 + (X - X.mean(axis=0) if kind == "centred" else X) @ beta
        return -np.log(sigma) - ((y - mean) / sigma) ** 2 / 2

    rng = np.random.default_rng(0)
    X = rng.normal(size=(20_000, 2))
    X -= X.mean(axis=0)
    y = X @ [1, 2] + rng.normal(size=len(X))
    start, bounds = {"b0": 0, "beta": [0, 0], "sigma": 1}, {"sigma": (0, None)}
    got = mle.CustomModel(normal, start, bounds=bounds).fit(X, y).result_
    want = mle.LinearRegression(cov="hessian").fit(X, y).result_
    assert got.trace.stages[0].startswith("subsample") == (kind != "whole only")
    assert_allclose(got.params, want.params, atol=1e-8)
    assert_allclose(got.se, want.se, rtol=1e-7)
