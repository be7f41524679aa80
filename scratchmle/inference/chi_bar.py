"""A null on the boundary: the statistic is a mixture of χ², called chi-bar-squared.

If the true value lies on a bound, the estimate would like to cross it half of the time,
and cannot. It then adds nothing to the statistic, which loses a degree of freedom. With
several such parameters, how often each number of them stays inside depends on their
correlations. Here z is the estimate as it would be with no bounds, and z ≥ 0 is inside.
"""

import numpy as np

from ..base.types import Matrix, Vector

DRAWS = 100_000  # past three parameters there is no formula, so we simulate


def mixture_weights(covariance: Matrix) -> Vector:
    """The chances that 0, 1, …, q of the q estimates lie inside their bounds."""
    q = len(covariance)
    if q == 1:
        return np.array([0.5, 0.5])
    if q > 3:
        rng = np.random.default_rng(0)
        z = rng.standard_normal((DRAWS, q)) @ np.linalg.cholesky(covariance).T
        inside = np.count_nonzero(nearest_inside(z, covariance), axis=1)
        return np.bincount(inside, minlength=q + 1) / DRAWS
    none, every = _all_positive(np.linalg.inv(covariance)), _all_positive(covariance)
    # An odd number is as likely as an even one.
    middle = [0.5] if q == 2 else [0.5 - every, 0.5 - none]
    return np.array([none, *middle, every])


def _all_positive(covariance: Matrix) -> float:
    """P(z > 0) = 2⁻ᑫ(1 + (2/π) Σ arcsin ρᵢⱼ), for q ≤ 3 normals with mean 0."""
    q, sd = len(covariance), np.sqrt(covariance.diagonal())
    rho = (covariance / np.outer(sd, sd))[np.triu_indices(q, 1)]
    return float((1 + 2 / np.pi * np.arcsin(rho).sum()) / 2**q)


def nearest_inside(z: Matrix, covariance: Matrix) -> Matrix:
    """For each row z, the t ≥ 0 that minimises (t − z)ᵀV⁻¹(t − z), an entry at a time."""
    precision, t = np.linalg.inv(covariance), np.maximum(z, 0)
    close, moving = 1e-9 * np.sqrt(covariance.diagonal()), np.arange(len(z))
    for _ in range(10_000):
        now, goal = t[moving], z[moving]
        for j, row in enumerate(precision):
            now[:, j] = np.maximum(now[:, j] - (now - goal) @ row / row[j], 0)
        has_moved = (np.abs(now - t[moving]) > close).any(axis=1)
        t[moving], moving = now, moving[has_moved]
        if not len(moving):
            break
    return t
