"""What cannot be followed falls back to differences, and never gives a wrong derivative."""

import contextlib
import copy
import functools
import math

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, signal, special, stats

import scratchmle as mle
from scratchmle import distributions as d

DAYS = d.Weibull(1.5, 20).sample(60, seed=0)
RATE, SE = 1 / DAYS.mean(), 1 / DAYS.mean() / np.sqrt(60)


def assigned(x, rate):
    out = np.empty(len(x))
    out[:] = rate * x
    return out


def one_by_one(x, rate):
    out = np.empty(len(x))
    for i in range(len(x)):
        out[i] = rate * x[i]
    return out


def overwritten(x, rate):
    out = rate * x * 2
    out[:] = rate * x
    return out


def through_a_view(x, rate):
    out = rate * x / 2
    view = out[:]
    view *= 2
    return out


def swallowed(x, rate):
    with contextlib.suppress(BaseException):
        return float(rate) * x
    return 0.05 * x


def in_a_buffer(x, rate):
    buffer = x.copy()
    product = rate * buffer
    buffer *= 3
    return product


def aliased(x, rate):
    first = second = rate * x / 2
    first += rate * x / 2
    return second


# Ways to write rate·x, and a word of the refusal.
OBSTACLES = [
    (lambda x, r: float(r) * x, "float"),
    (lambda x, r: math.exp(math.log(r)) * x, "float"),
    (lambda x, r: np.float64(r) * x, "conversion"),
    (lambda x, r: r.item() * x, "item"),
    (lambda x, r: float(f"{r:.17g}") * x, "ValueError"),
    (lambda x, r: np.asarray(r * x), "plain array"),
    (lambda x, r: np.array([r * v for v in x], dtype=float), "plain array"),
    (lambda x, r: np.array(r * x, dtype=object).astype(float), "plain array"),
    (lambda x, r: np.fromiter(r * x, float), "float"),
    (lambda x, r: np.full(len(x), r) * x, "plain array"),
    (lambda x, r: np.multiply(r, x, out=np.empty(len(x))), "out="),
    (lambda x, r: np.sum((r * x)[None], axis=0, out=np.empty(len(x))), "out="),
    (lambda x, r: r * np.ma.array(x), "MaskedArray"),
    (lambda x, r: np.ma.array(x) * r, "plain array"),
    (lambda x, r: pd.Series(x) * r, "Series"),
    (lambda x, r: pd.Series(r * x).to_numpy(float), "conversion"),
    (lambda x, r: np.vectorize(lambda v: v)(r * x), "plain array"),
    (lambda x, r: np.frompyfunc(abs, 1, 1)(r * x).astype(float), "abs"),
    (lambda x, r: np.interp(r * x, [0, 1e6], [0, 1e6]), "interp"),
    (lambda x, r: np.real((r + 0j) * x), "complex"),
    (lambda x, r: -stats.expon.logsf(r * x), "scipy.stats"),
    (lambda x, r: signal.lfilter([r], [1], x), "conversion"),
    (lambda x, r: integrate.quad(lambda t: r, 0, 1)[0] * x, "float"),
    (lambda x, r: functools.cache(lambda v: v)(r) * x, "key"),
    (lambda x, r: copy.deepcopy(r) * x, "copy"),
    (lambda x, r: r * x if isinstance(r, float) else x, "value changes"),
    (lambda x, r: np.ravel(r * x, "K"), "order of the memory"),
    (assigned, "plain array"),
    (one_by_one, "conversion"),
    (overwritten, "assignment"),
    (through_a_view, "in place"),
    (swallowed, "float"),
]


def fit_rate(times, start=0.1, **options):
    def row_loglik(x, rate):
        return np.log(rate) - times(x, rate)

    model = mle.CustomModel(row_loglik, {"rate": start}, **options).fit(DAYS)
    assert_allclose([*model.result_.params, *model.result_.se], [RATE, SE], rtol=1e-7)
    return model.summary()


@pytest.mark.parametrize(("times", "word"), OBSTACLES)
def test_an_obstacle(times, word):
    assert "Derivatives: finite differences, because of" in fit_rate(times)
    with pytest.raises(mle.InputError, match=f"cannot follow .*{word}"):
        fit_rate(times, derivatives="exact")


@pytest.mark.parametrize(
    "times",
    [
        in_a_buffer,
        aliased,
        lambda x, r: np.array([r * v for v in x]),
        lambda x, r: x.mean() * r * x / x.mean(),
        lambda x, r: max(r, -1) * x,
        lambda x, r: np.where(x > 0, r * x, np.sqrt(-r * x)),
        lambda x, r: np.clip(r * x, 0, 1e9),
        lambda x, r: np.log(r) - d.Exponential(r).logpdf(x),
    ],
)
def test_no_obstacle(times):
    assert "Derivatives: automatic (exact)" in fit_rate(times, derivatives="exact")


def test_an_obstacle_in_mid_climb():
    def times(x, rate):
        return rate * x if rate < RATE / 2 else float(rate) * x

    assert "because of a conversion to float" in fit_rate(times, start=RATE / 50)
    with pytest.raises(mle.InputError, match="float"):
        fit_rate(times, start=RATE / 50, derivatives="exact")


def test_differences_on_request():
    assert "Derivatives: finite differences\n" in fit_rate(
        np.multiply, derivatives="differences"
    )
    with pytest.raises(mle.InputError, match="derivatives must be one of"):
        fit_rate(np.multiply, derivatives="symbolic")


@pytest.mark.parametrize(
    "same",
    [
        lambda a: 0.0 if a == 0 else a,
        lambda a: np.where(a != 0, a, 0),
        lambda a: 0.0 if abs(a + 1e-9) < 1e-8 else a,
        lambda a: np.maximum(a, 0) + np.minimum(0, a),
        lambda a: np.where(a > 0, a, 0) + np.where(a < 0, a, 0),
        lambda a: np.cbrt(a) ** 3,
        lambda a: 1 / (1 / a),
    ],
)
def test_a_point_at_which_the_formula_hides_the_slope(same):
    x = np.array([1.0, 2, 6])
    model = mle.CustomModel(
        lambda x, a: -((x - same(a + 0 * x[0])) ** 2) / 2, {"a": 0.0}
    )
    likelihood = model.likelihood(x)
    assert_allclose(
        [*likelihood.score([0]), *likelihood.hessian([0])[0]], [9, -3], rtol=1e-6
    )
    assert "automatic (exact)" in model.fit(x).summary()


LIMIT, DOSE = np.array([0.5, 2, np.inf]), np.array([0, 0.5, 2])


@pytest.mark.parametrize(
    ("x", "formula", "finite_rows"),
    [
        (LIMIT, lambda x, a, b: special.ndtr((x - a) / b), slice(2)),
        (LIMIT, lambda x, a, b: special.log_ndtr(b * x - a), slice(2)),
        (LIMIT, lambda x, a, b: np.exp(-((x / a) ** b)), slice(2)),
        (LIMIT, lambda x, a, b: np.where(x < 9, np.log(a * x + b), 1), slice(2)),
        (DOSE, lambda x, a, b: 1 / (1 + (x / a) ** (b / 3)), slice(1, 3)),
        (DOSE, lambda x, a, b: 1 / (1 + (a / x) ** b), slice(1, 3)),
        (DOSE, lambda x, a, b: special.expit(a + b * np.log(x)), slice(1, 3)),
        (DOSE, lambda x, a, b: np.sqrt(a * b * x), slice(1, 3)),
        (DOSE, lambda x, a, b: special.xlogy(x, a * b * x), slice(1, 3)),
    ],
)
def test_a_row_at_a_limit_adds_nothing(x, formula, finite_rows):
    model = mle.CustomModel(formula, {"a": 0.7, "b": 1.4}, derivatives="exact")
    whole, part = model.likelihood(x), model.likelihood(x[finite_rows])
    assert_allclose(whole.score([0.7, 1.4]), part.score([0.7, 1.4]), rtol=1e-14)
    assert_allclose(whole.hessian([0.7, 1.4]), part.hessian([0.7, 1.4]), rtol=1e-14)
    assert whole.details(np.array([0.7, 1.4]))["notes"] == (
        "Derivatives: automatic (exact)",
    )
