"""Data for the tests of GaussianMixture."""

import numpy as np
from shared_files import analysis

# About the fit to Old Faithful's waiting times.
TWO = {"weights": [0.35, 0.65], "means": [55, 80], "covariances": [36, 36]}


def faithful():
    return analysis("faithful_mixture_2d")[1].to_numpy()


def simulated(seed, n, K, d, apart):
    """K components of random shapes, whose means have the standard deviation `apart`."""
    rng = np.random.default_rng(seed)
    labels, means = rng.integers(K, size=n), apart * rng.normal(size=(K, d))
    roots = np.eye(d) + 0.3 * rng.normal(size=(K, d, d))
    return means[labels] + np.einsum(
        "iab,ib->ia", roots[labels], rng.normal(size=(n, d))
    )
