"""Simulated data of any size, for the profiler and the benchmarks.

Each maker takes (rows, columns, seed) and returns (X, y).
"""

import numpy as np

from ..base.types import Matrix, Vector


def predictors(
    rng: np.random.Generator, rows: int, columns: int
) -> tuple[Matrix, Vector]:
    """X, and η = 0.3 + xᵀβ with a spread of about 1 however many columns there are.

    The columns have variance 1 and correlation 0.36. Independent ones would flatter
    the optimisers that use no Hessian.
    """
    X = rng.standard_normal((rows, columns))
    X *= 0.8
    X += 0.6 * rng.standard_normal((rows, 1))
    beta = np.linspace(-2, 2, columns) / np.sqrt(columns)
    return X, 0.3 + X @ beta


def binary(rows: int, columns: int, seed: int = 0) -> tuple[Matrix, Vector]:
    """Labels 0 and 1, with P(y = 1) = 1/(1 + e^−η)."""
    rng = np.random.default_rng(seed)
    X, eta = predictors(rng, rows, columns)
    return X, (rng.logistic(size=rows) < eta).astype(int)


def continuous(rows: int, columns: int, seed: int = 0) -> tuple[Matrix, Vector]:
    """y ~ Normal(η, 1)"""
    rng = np.random.default_rng(seed)
    X, eta = predictors(rng, rows, columns)
    return X, rng.normal(eta)


def classes(
    rows: int, columns: int, seed: int = 0, count: int = 5
) -> tuple[Matrix, Vector]:
    """Labels from a multinomial logistic model."""
    rng = np.random.default_rng(seed)
    X, _ = predictors(rng, rows, columns)
    scores = X @ rng.normal(size=(columns, count)) / np.sqrt(columns)
    return X, np.argmax(scores + rng.gumbel(size=scores.shape), axis=1)


def counts(
    rows: int, columns: int, seed: int = 0, dispersion: float = 0, zeros: float = 0
) -> tuple[Matrix, Vector]:
    """Poisson counts with mean e^(½ + η/2); or with a dispersion, or extra zeros."""
    rng = np.random.default_rng(seed)
    X, eta = predictors(rng, rows, columns)
    spread = rng.gamma(1 / dispersion, dispersion, rows) if dispersion else 1
    return X, rng.poisson(np.exp((1 + eta) / 2) * spread) * (rng.random(rows) >= zeros)


def lifetimes(rows: int, columns: int, seed: int = 0) -> tuple[Matrix, Vector]:
    """Weibull lifetimes with shape 1.5 and scale e^η."""
    rng = np.random.default_rng(seed)
    X, eta = predictors(rng, rows, columns)
    return X, np.exp(eta) * rng.weibull(1.5, rows)


def amounts(rows: int, columns: int, seed: int = 0) -> tuple[Matrix, Vector]:
    """Gamma amounts with shape 2 and mean e^η."""
    rng = np.random.default_rng(seed)
    X, eta = predictors(rng, rows, columns)
    return X, rng.gamma(2, np.exp(eta) / 2)


def levels(rows: int, columns: int, seed: int = 0) -> tuple[Matrix, Vector]:
    """Four ordered levels: η plus logistic noise, cut at −1, 0 and 1."""
    rng = np.random.default_rng(seed)
    X, eta = predictors(rng, rows, columns)
    return X, np.digitize(rng.logistic(eta), [-1, 0, 1])


def floored(rows: int, columns: int, seed: int = 0) -> tuple[Matrix, Vector]:
    """Normal(η, 1), with whatever is below 0 recorded as 0."""
    X, y = continuous(rows, columns, seed)
    return X, np.maximum(y, 0)


def lognormal(rows: int, columns: int, seed: int = 0) -> tuple[Matrix, Vector]:
    """log y ~ Normal(η, 1)"""
    X, y = continuous(rows, columns, seed)
    return X, np.exp(y)


def clusters(rows: int, columns: int, seed: int = 0) -> tuple[Matrix, Vector]:
    """Two normal clouds, about 0 and about 4 in every column. y says which."""
    rng = np.random.default_rng(seed)
    X, _ = predictors(rng, rows, columns)
    y = np.arange(rows) % 2
    return X + 4 * y[:, None], y


def documents(rows: int, columns: int, seed: int = 0) -> tuple[Matrix, Vector]:
    """Word counts, from two classes that favour different words."""
    rng = np.random.default_rng(seed)
    y = rng.integers(0, 2, rows)
    return rng.poisson(rng.gamma(2, size=(2, columns))[y]).astype(float), y
