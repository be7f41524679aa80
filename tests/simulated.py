"""Seeded simulated data, and finite differences."""

from functools import partial

import numpy as np

import scratchmle as mle


def columns(rng, n, p):
    """Correlated columns with unit variance."""
    return 0.6 * rng.normal(size=(n, 1)) + 0.8 * rng.normal(size=(n, p))


def binary(seed=0, n=200, p=3):
    rng = np.random.default_rng(seed)
    X = columns(rng, n, p)
    eta = 0.3 + X @ np.linspace(-1, 1, p) / np.sqrt(p)
    return X, (rng.logistic(size=n) < eta).astype(int)


def line(seed=0, n=200, p=3):
    rng = np.random.default_rng(seed)
    X = columns(rng, n, p)
    return X, 2 + X @ np.linspace(-1, 2, p) + rng.normal(size=n)


def ordinal(backend="auto", **options):
    """It has no kernel, so it runs on NumPy whichever backend a test asks for."""
    return mle.OrdinalRegression(**options)


# A maker of each model, and true parameters for three columns.
SLOPES = [0.5, 0.6, -0.4, 0.2]
REGRESSIONS = {
    "linear": (mle.LinearRegression, [*SLOPES, 1]),
    "ridge": (mle.RidgeRegression, [*SLOPES, 1]),
    "logistic": (mle.LogisticRegression, SLOPES),
    "firth": (partial(mle.LogisticRegression, firth=True), SLOPES),
    "multinomial": (mle.LogisticRegression, None),
    "probit": (mle.ProbitRegression, SLOPES),
    "poisson": (mle.PoissonRegression, SLOPES),
    "negbin": (mle.NegativeBinomialRegression, [*SLOPES, 0.7]),
    "zip": (
        partial(mle.ZeroInflatedPoissonRegression, inflate=[1]),
        [1.2, *SLOPES[1:], -0.7, 0.5],
    ),
    "weibull": (mle.WeibullRegression, [*SLOPES, 1.6]),
    "binomial": (mle.BinomialRegression, SLOPES),
    "binomial probit": (partial(mle.BinomialRegression, link="probit"), SLOPES),
    "cloglog": (partial(mle.BinomialRegression, link="cloglog"), [-0.5, *SLOPES[1:]]),
    "gamma": (mle.GammaRegression, [*SLOPES, 2.5]),
    "ordinal": (partial(ordinal, link="logit"), [*SLOPES[1:], -1, 0.2, 1.1]),
    "ordinal probit": (partial(ordinal, link="probit"), [*SLOPES[1:], -0.5, 0.6]),
}
BINOMIALS = ["binomial", "binomial probit", "cloglog"]
ORDINALS = ["ordinal", "ordinal probit"]
CLIMBED = [name for name in REGRESSIONS if name not in ("linear", "ridge")]


def regression(name, seed=0, n=300):
    """(a maker of the model, X, y, and any exposure, trials or event)"""
    rng = np.random.default_rng(seed)
    (make, params), X = REGRESSIONS[name], columns(rng, n, 3)
    if name == "multinomial":
        return (
            make,
            X,
            np.argmax(
                X @ rng.normal(size=(3, 4)) / 2 + rng.gumbel(size=(n, 4)), axis=1
            ),
            {},
        )
    more = (
        {"exposure": rng.uniform(0.5, 2, n)}
        if name in ("poisson", "negbin", "zip")
        else {}
    )
    if name in BINOMIALS:
        more = {"trials": rng.integers(1, 6, n)}
    y = make().sample(X, params=params, seed=rng, **more)
    if name == "weibull":
        stop = rng.exponential(5, n)
        y, more = np.minimum(y, stop), {"event": y <= stop}
    return make, X, y, more


def gaussian_classes(n=300, p=3, K=3, seed=0):
    """Values are multiples of 1/64, so that a large offset leaves them exact."""
    rng = np.random.default_rng(seed)
    y = rng.integers(K, size=n)
    mixing = np.eye(p) + rng.normal(size=(K, p, p)) / (2 * np.sqrt(p))
    X = np.einsum("ij,ijk->ik", rng.normal(size=(n, p)), mixing[y])
    return np.round(64 * (X + rng.normal(size=(K, p))[y])) / 64, y


def word_counts(n=100, p=12, K=3, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.permutation(n) % K
    return rng.poisson(rng.random((K, p))[y]), y


def with_ones(X):
    return np.column_stack([np.ones(len(X)), X])


def differences(f, theta, h=1e-4):
    """The Jacobian of f, by fourth-order central differences."""
    return np.array(
        [
            (8 * (f(theta + e) - f(theta - e)) - f(theta + 2 * e) + f(theta - 2 * e))
            / (12 * h)
            for e in h * np.eye(len(theta))
        ]
    )
