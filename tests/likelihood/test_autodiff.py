"""The engine against mpmath, which runs the same code on arrays of its own numbers."""

from itertools import combinations_with_replacement
from types import SimpleNamespace

import mpmath as mp
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special

from scratchmle.likelihood.autodiff.evaluate import evaluate, tracked
from scratchmle.likelihood.autodiff.forms import Totals
from scratchmle.likelihood.autodiff.rules import BINARY, CUMULATIVE, UNARY
from scratchmle.likelihood.autodiff.run import Run


def expit(x):
    return 1 / (1 + mp.exp(-x))


def betainc(a, b, x):
    return mp.betainc(a, b, 0, x, regularized=True)


EXACT = {
    **{name: getattr(mp, name) for name in ("sqrt", "cbrt", "exp", "expm1", "log")},
    **{name: getattr(mp, name) for name in ("log10", "log1p", "gamma", "erf", "erfc")},
    **{
        name: getattr(mp, name)
        for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")
    },
    **{
        f"arc{name}": getattr(mp, f"a{name}")
        for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh")
    },
    "positive": lambda x: x,
    "negative": lambda x: -x,
    "absolute": abs,
    "fabs": abs,
    "square": lambda x: x * x,
    "reciprocal": lambda x: 1 / x,
    "exp2": lambda x: 2**x,
    "log2": lambda x: mp.log(x, 2),
    "gammaln": mp.loggamma,
    "psi": mp.digamma,
    "expit": expit,
    "log_expit": lambda x: mp.log(expit(x)),
    "logit": lambda x: mp.log(x / (1 - x)),
    "ndtr": mp.ncdf,
    "ndtri": lambda p: mp.sqrt(2) * mp.erfinv(2 * p - 1),
    "log_ndtr": lambda x: mp.log(mp.ncdf(x)),
    "add": lambda x, y: x + y,
    "subtract": lambda x, y: x - y,
    "multiply": lambda x, y: x * y,
    "divide": lambda x, y: x / y,
    "power": mp.power,
    "logaddexp": lambda x, y: mp.log(mp.exp(x) + mp.exp(y)),
    "hypot": mp.hypot,
    "xlogy": lambda x, y: x * mp.log(y),
    "xlog1py": lambda x, y: x * mp.log1p(y),
    "betaln": lambda x, y: mp.log(mp.beta(x, y)),
    "gammainc": lambda k, x: mp.gammainc(k, 0, x, regularized=True),
    "gammaincc": lambda k, x: mp.gammainc(k, x, regularized=True),
    "pdtr": lambda k, x: mp.gammainc(mp.floor(k) + 1, x, regularized=True),
    "betainc": betainc,
    "betaincc": lambda a, b, x: 1 - betainc(a, b, x),
    "stdtr": lambda df, x: 1 - betainc(df / 2, 0.5, df / (df + x * x)) / 2,  # x > 0
}
ARITY = {name: 1 for name in UNARY} | {name: 2 for name in [*BINARY, *CUMULATIVE]}
ARITY |= {"betainc": 3, "betaincc": 3}
OURS = SimpleNamespace(
    **{k: getattr(np, k, None) or getattr(special, k) for k in EXACT}
)
THEIRS = SimpleNamespace(**{k: np.frompyfunc(f, ARITY[k], 1) for k, f in EXACT.items()})


def by_engine(f, theta, order=2, careful=False, basis=None):
    run, theta = Run(order, careful), np.array(theta, dtype=float)
    jet = evaluate(
        lambda g: g(OURS, tracked(theta, np.arange(len(theta)), run)), f, run
    )
    totals = Totals(len(theta), basis)
    rows = totals.row_scores(jet).reshape(-1, len(theta))
    assert_allclose(rows.sum(axis=0), totals.score(jet, 1.0), atol=1e-11)
    return jet.value.sum(), totals.score(jet, 1.0), totals.hessian(jet, 1.0)


@mp.workdps(60)
def by_mpmath(f, theta):
    """Central differences, with so many digits that a step of 10⁻¹⁸ is exact enough."""
    k, h = len(theta), mp.mpf(10) ** -18
    point, steps = (
        np.array([mp.mpf(t) for t in theta]),
        np.eye(k, dtype=int).astype(object) * h,
    )

    def at(step):
        return np.sum(f(THEIRS, point + step))

    hessian = np.empty((k, k))
    for i, j in combinations_with_replacement(range(k), 2):
        a, b = steps[i], steps[j]
        bend = (at(a + b) - at(a - b) - at(b - a) + at(-a - b)) / (4 * h * h)
        hessian[i, j] = hessian[j, i] = bend
    return float(at(0)), [float((at(a) - at(-a)) / (2 * h)) for a in steps], hessian


def assert_agree(f, theta, atol=1e-11):
    want = by_mpmath(f, theta)
    for careful in False, True:
        for got, wanted in zip(by_engine(f, theta, 2, careful), want, strict=True):
            assert_allclose(got, wanted, rtol=1e-9, atol=atol)
    assert_allclose(by_engine(f, theta, 1)[1], want[1], rtol=1e-9, atol=atol)


@pytest.mark.parametrize("name", [*UNARY, *BINARY, *CUMULATIVE])
def test_every_rule(name):
    constants = (2.5, 1.5)[: ARITY[name] - 1]
    x = 1.7 if name == "arccosh" else 0.6
    assert_agree(lambda m, t: getattr(m, name)(*constants, t[0]), [x])
    if name in BINARY:
        assert_agree(lambda m, t: getattr(m, name)(t[0], 1.3), [x])
        assert_agree(lambda m, t: getattr(m, name)(t[0], t[1]), [x, 1.3])
        assert_agree(lambda m, t: getattr(m, name)(t[0], t[0]), [x])


@pytest.mark.parametrize("name", ["log_ndtr", "log_expit", "expit", "tanh"])
@pytest.mark.parametrize("x", [-1e6, -250, -150, -20, 5])
def test_tails(name, x):
    x = x if name == "log_ndtr" else max(x, -20)
    assert_agree(lambda m, t: getattr(m, name)(t[0]), [x], atol=0)


N = 4


def random_expression(rng, depth):
    """A function of (module, θ) with N entries, of a moderate size."""
    X, rows = rng.normal(size=(N, 2)), rng.integers(N, size=N)
    if depth == 0:
        j, c = rng.integers(4), rng.normal(size=N)
        return rng.choice(
            [
                lambda m, t: t[j] + c,
                lambda m, t: t[j] * c,
                lambda m, t: t[0] + X @ t[1:3],
                lambda m, t: np.dot(X, t[[3, 1]]),
                lambda m, t: m.exp(t[2:]) @ X.T,
                lambda m, t: t[rows],
                lambda m, t: (X @ t.reshape(2, 2))[:, 1],
            ]
        )
    f, g = (random_expression(rng, depth - 1) for _ in range(2))
    anywhere = rng.choice(
        ["sin", "tanh", "arctan", "log_expit", "ndtr", "log_ndtr", "erf"]
    )
    positive = rng.choice(["log", "sqrt", "gammaln", "log1p", "reciprocal"])
    pair = rng.choice(list(BINARY))
    step = rng.choice(
        [
            lambda m, x, y: getattr(m, anywhere)(x) - y,
            lambda m, x, y: getattr(m, positive)(1 + x**2) * y,
            lambda m, x, y: getattr(m, pair)(2 + m.sin(x), 2 + m.cos(y)),
            lambda m, x, y: x * x / (1 + y * y),
            lambda m, x, y: np.where(x > y + 0.01, m.cos(x), x * y),
            lambda m, x, y: np.maximum(x, y + 0.01) * abs(x - 0.01),
            lambda m, x, y: m.sin(x)[rows] * y[::-1],
            lambda m, x, y: m.cos(np.stack([x, x * y], axis=1)).sum(axis=1) ** 2,
            lambda m, x, y: m.log(m.exp(m.sin(np.column_stack([x, y]))).mean(axis=1)),
            lambda m, x, y: m.sin(x[:, None] * y).sum(axis=0) / 2,
            lambda m, x, y: m.sin(np.cumsum(x * y)),
            lambda m, x, y: m.tanh(np.concatenate([x[:1], [0.5], m.sin(y)[2:]])),
            lambda m, x, y: m.sin(x @ y) * x + y.mean(),
            lambda m, x, y: m.sin(np.outer(x, y)) @ x,
            lambda m, x, y: m.sin(np.append(np.diff(x * y), x[0])),
            lambda m, x, y: np.vstack([m.sin(x), y]).prod(axis=0),
            lambda m, x, y: np.vstack([x * y, y + 0.01]).max(axis=0) ** 2 / 4,
        ]
    )
    return lambda m, t: step(m, f(m, t), g(m, t))


@pytest.mark.parametrize("seed", range(80))
def test_random_expressions(seed):
    rng = np.random.default_rng(seed)
    assert_agree(random_expression(rng, 2 + seed % 2), rng.normal(size=4) / 2)


def test_a_change_of_basis():
    rng = np.random.default_rng(0)
    f, theta, T = random_expression(rng, 3), rng.normal(size=4), rng.normal(size=(4, 4))
    (_, score, hessian), (_, got, bend) = (
        by_engine(f, theta, basis=b) for b in (None, T)
    )
    assert_allclose(got, T.T @ score)
    assert_allclose(bend, T.T @ hessian @ T)


def test_a_long_recursion():
    """A hidden Markov chain's forward pass: thousands of forms, one upon another."""
    y = np.random.default_rng(0).normal(size=300)

    def forward(m, t):
        stay = m.expit(t[:2])
        P = np.stack(
            [np.stack([stay[0], 1 - stay[0]]), np.stack([1 - stay[1], stay[1]])]
        )
        densities = m.exp(-((y[:, None] - t[2:]) ** 2))
        belief, total = np.array([0.5, 0.5]), 0
        for density in densities:
            joint = (belief @ P) * density
            total, belief = total + m.log(joint.sum()), joint / joint.sum()
        return total

    assert_agree(forward, [0.3, 1.0, -0.5, 0.7])


def test_totals_by_group_and_logsumexp():
    rng = np.random.default_rng(1)
    X, group = rng.normal(size=(6, 2)), np.repeat([0, 1], 3)
    want = by_mpmath(
        lambda m, t: m.log(m.exp(X @ t).reshape(2, 3).sum(axis=1)), [0.3, -1]
    )
    for f in (
        lambda _, t: np.log(np.bincount(group, weights=np.exp(X @ t))),
        lambda _, t: special.logsumexp(X.reshape(2, 3, 2) @ t, axis=1),
        lambda _, t: special.logsumexp([(X @ t)[j::3] for j in range(3)], axis=0),
        lambda _, t: np.logaddexp.reduce((X @ t).reshape(2, 3), axis=1),
        lambda _, t: (
            X[::3] @ t - special.log_softmax((X @ t).reshape(2, 3), axis=1)[:, 0]
        ),
    ):
        for got, wanted in zip(by_engine(f, [0.3, -1]), want, strict=True):
            assert_allclose(got, wanted, rtol=1e-12)


def test_a_predictor_is_one_form_however_it_is_written():
    X, run = np.random.default_rng(0).normal(size=(9, 40)), Run(2, False)
    t = tracked(np.full(42, 0.1), np.arange(42), run)
    for eta in t[0] + X @ t[1:41], sum(t[j + 1] * X[:, j] for j in range(40)) + t[0]:
        jet = special.log_ndtr(eta / t[41])
        assert (len(jet.slopes), len(jet.curvatures)) == (2, 3)


def test_a_first_order_run_makes_no_second_derivatives():
    t = tracked(np.ones(2), np.arange(2), Run(1, False))
    assert not (np.exp(t[0] * t[1]) / t[1]).curvatures
