"""A custom likelihood reaches its top, or its error names the true cause. Simulated data."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import optimize, signal, special, stats

import scratchmle as mle

POSITIVE = (0, None)
pytestmark = pytest.mark.parametrize("derivatives", ["auto", "differences"])


@pytest.fixture
def fit(derivatives):
    def fit(function, start, bounds, *data):
        model = mle.CustomModel(function, start, bounds=bounds, derivatives=derivatives)
        return model.fit(*data)

    return fit


@pytest.fixture
def rng():
    return np.random.default_rng(7)


def normal(x, mu, sigma):
    return -np.log(sigma * np.sqrt(2 * np.pi)) - ((x - mu) / sigma) ** 2 / 2


def mixture(x, w, m1, m2, s1, s2):
    first, second = np.log(w) + normal(x, m1, s1), np.log1p(-w) + normal(x, m2, s2)
    return np.logaddexp(first, second)


MIXTURE = {"w": (0, 1), "s1": POSITIVE, "s2": POSITIVE}

# ---- There is a top, and the first climb misses it


def garch(r, omega, alpha, beta):
    v = signal.lfilter([1], [1, -beta], np.append(r.var(), omega + alpha * r[:-1] ** 2))
    return -(np.log(2 * np.pi * v) + r**2 / v) / 2


@pytest.mark.parametrize("seed", [2, 3])
def test_a_first_step_to_a_bound_is_not_final(fit, seed):
    rng, r, v = np.random.default_rng(seed), np.zeros(1000), 1e-4
    for t in range(len(r)):
        r[t] = v**0.5 * rng.normal()
        v = 4e-6 + 0.08 * r[t] ** 2 + 0.88 * v
    bounds = {"omega": POSITIVE, "alpha": (0, 1), "beta": (0, 1)}
    model = fit(garch, {"omega": 1e-5, "alpha": 0.05, "beta": 0.9}, bounds, r)
    best = optimize.minimize(
        lambda u: -garch(r, *np.exp(u)).sum(),
        np.log([1e-5, 0.05, 0.9]),
        method="Nelder-Mead",
    )
    assert_allclose(model.result_.loglik, -best.fun, atol=1e-3)


def test_a_start_on_a_plateau_is_left(fit, rng):
    def padded(x, mu, sigma):
        return np.log(np.exp(normal(x, mu, sigma)) + 1e-10)

    x = rng.normal(168, 7, 90)
    model = fit(padded, {"mu": 0, "sigma": 1}, {"sigma": POSITIVE}, x)
    assert_allclose(model.result_.params, [x.mean(), x.std()], rtol=1e-5)


def test_a_symmetric_start_is_left(fit, rng):
    x = np.append(rng.normal(size=60), rng.normal(12, 1, 40))
    model = fit(mixture, {"w": 0.5, "m1": 1, "m2": 1, "s1": 1, "s2": 1}, MIXTURE, x)
    means = sorted([model.params_["m1"], model.params_["m2"]])
    assert_allclose(means, [x[:60].mean(), x[60:].mean()], atol=1e-6)


@pytest.mark.parametrize("mean", [2e-2, 2e-4, 2e-6])
def test_a_top_just_inside_a_bound(fit, rng, mean):
    x = rng.normal(size=60)
    x += mean - x.mean()
    result = fit(normal, {"mu": 0.5, "sigma": 1}, {"mu": POSITIVE}, x).result_
    assert_allclose(result.params, [mean, x.std()], rtol=1e-3)
    assert_allclose(result.se[0], x.std() / np.sqrt(60), rtol=1e-4)


def test_a_true_boundary_with_a_positive_log_density_stands(fit, rng):
    x = rng.normal(-0.01, 0.01, 60)
    with pytest.warns(mle.BoundaryWarning):
        model = fit(normal, {"mu": 0.005, "sigma": 0.01}, {"mu": POSITIVE}, x)
    assert_allclose(model.result_.params, [0, np.sqrt(np.mean(x**2))])


def test_hubers_loss_is_smooth_enough(fit, rng):
    def huber(x, m):
        return np.where(abs(x - m) < 1, -((x - m) ** 2) / 2, 0.5 - abs(x - m))

    x = 2 + rng.standard_t(3, 80)
    root = optimize.brentq(lambda m: np.clip(x - m, -1, 1).sum(), 0, 4)
    assert_allclose(
        fit(huber, {"m": 0.0}, None, x).params_["m"], root, atol=1e-4
    )  # se: 0.14


# ---- There is none


def test_a_start_that_no_search_can_leave(fit, rng):
    def padded(x, mu):
        return np.log(np.exp(normal(x, mu, 0.3)) + 1e-10)

    with pytest.raises(mle.ConvergenceError, match="At the start .* flat in 'mu'"):
        fit(padded, {"mu": 0}, None, rng.normal(168, 0.3, 90))


@pytest.mark.parametrize("n", [31, 124, 5000])
def test_a_kink(fit, rng, n):
    def laplace(x, m, b):
        return -np.log(2 * b) - abs(x - m) / b

    x = rng.laplace(3, 2, n)
    with pytest.raises(mle.ConvergenceError, match="not smooth in 'm'[: ]"):
        fit(laplace, {"m": x.mean(), "b": 1}, {"b": POSITIVE}, x)


def test_a_jump(fit, rng):
    def threshold(x, y, step, at):
        return normal(y, step * (x > at), 1)

    x = rng.uniform(0, 10, 100)
    with pytest.raises(mle.ConvergenceError, match="not smooth in 'at'"):
        fit(threshold, {"step": 1, "at": 4}, None, x, rng.normal(2.0 * (x > 5)))


def test_the_edge_of_the_support_and_its_cure(fit, rng):
    def uniform(x, top):
        return np.where(x <= top, -np.log(top), -np.inf)

    x = rng.uniform(0, 5, 40)
    with pytest.raises(mle.ConvergenceError, match=f"reaches {x.max():.10g}.*a lower"):
        fit(uniform, {"top": 10}, {"top": POSITIVE}, x)
    with pytest.warns(mle.BoundaryWarning):
        model = fit(uniform, {"top": 10}, {"top": (x.max(), None)}, x)
    assert model.params_["top"] == x.max()


@pytest.mark.parametrize("has_bound", [True, False])
def test_a_density_with_a_pole(fit, rng, has_bound):
    def weibull(x, shape, loc, scale):
        z = (x - loc) / scale
        return np.log(shape / scale) + (shape - 1) * np.log(z) - z**shape

    x = 1200 + 300 * rng.weibull(0.7, 50)
    bounds = {"shape": POSITIVE, "loc": (None, x.min() if has_bound else None)}
    with pytest.raises(mle.NoMaximumError, match="without limit as 'loc'") as caught:
        fit(weibull, {"shape": 1.5, "loc": 1000, "scale": 400}, bounds, x)
    assert caught.value.columns == ["loc"]


def test_a_component_that_collapses(fit, rng):
    start = {"w": 0.8, "m1": 0, "m2": 8.7, "s1": 1, "s2": 1}
    with pytest.raises(mle.NoMaximumError, match="without limit as 's2' nears 0"):
        fit(mixture, start, MIXTURE, np.append(rng.normal(size=40), 9))


def test_a_missing_normalising_constant(fit, rng):
    with pytest.raises(mle.NoMaximumError, match="without limit as 'b' runs to inf"):
        fit(lambda y, b: y * b, {"b": 0}, None, rng.poisson(2, 30))


def test_a_curve_that_never_saturates(fit):
    def saturating(t, y, top, tau):
        mean = top * (1 - np.exp(-t / tau))
        return y * np.log(mean) - mean

    t, y = np.arange(1.0, 9), [2, 5, 10, 12, 19, 22, 29, 35]
    bounds = {"top": POSITIVE, "tau": POSITIVE}
    with pytest.raises(mle.NoMaximumError, match="levels off") as caught:
        fit(saturating, {"top": 40, "tau": 4}, bounds, t, y)
    assert caught.value.columns == ["top", "tau"]


def test_a_limit_at_which_the_formula_has_no_value(fit, rng):
    def negative_binomial(x, mu, a):
        k = 1 / a
        ways = special.gammaln(x + k) - special.gammaln(k)
        return ways + k * np.log(k / (k + mu)) + x * np.log(mu / (k + mu))

    x, start = rng.binomial(8, 0.4, 100), {"mu": 2, "a": 0.5}
    with pytest.raises(mle.NoMaximumError, match="levels off.* 'a' nears 0"):
        fit(negative_binomial, start, {"a": POSITIVE}, x)
    with pytest.warns(mle.BoundaryWarning):
        cured = fit(negative_binomial, start, {"a": (1e-3, None)}, x)
    assert_allclose(cured.params_["mu"], x.mean())


@pytest.mark.parametrize("bounds", [None, {"mu": (50, 100), "sigma": (2, 30)}])
def test_the_wrong_sign(fit, rng, bounds):
    x = rng.normal(72, 9, 100)
    with pytest.raises(mle.NoMaximumError, match=f"mu = {x.mean():.6g}.* −ℓ"):
        fit(
            lambda x, mu, sigma: -normal(x, mu, sigma),
            {"mu": 60, "sigma": 5},
            bounds,
            x,
        )


def test_lost_digits_are_blamed_only_if_they_are_lost(fit, rng):
    def single(x, mu):
        return stats.norm.logpdf(x, mu).astype("float32")

    x = rng.normal(1, 1, 50)
    with pytest.raises(mle.NoMaximumError, match="not identified") as caught:
        fit(lambda x, a, b: normal(x, a * b, 1), {"a": 1, "b": 2}, None, x)
    assert "digits" not in str(caught.value)
    with pytest.raises(mle.ConvergenceError, match="losing digits"):
        fit(single, {"mu": 0.5}, None, x)
