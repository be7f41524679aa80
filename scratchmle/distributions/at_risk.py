"""The information in censored lifetimes, without a model of how they were censored.

While a row is watched, it gathers information at the rate ∇log h ∇log hᵀ for each unit
of cumulative hazard H = −log S. The total has the same mean as −∇²ℓ, and is never
indefinite.
"""

from typing import Any

import numpy as np

from ..base.types import Matrix, Vector
from .sample import Sample

STEPS = 4000


def information_at_risk(family: Any, sample: Sample, theta: Vector) -> Matrix:
    longest = sample.ends[1]
    first = np.clip(
        family.quantile(np.array([1e-12]), *theta)[0], 1e-30 * longest, longest / 2
    )
    edges = np.geomspace(first, longest, STEPS + 1)
    times = np.sqrt(edges[:-1] * edges[1:])

    def hazard_so_far(t: Vector) -> Vector:
        return -family.loglik(t, *theta, event=np.zeros(len(t)))

    def slopes(event: float) -> Matrix:
        of_each = family.derivatives(times, *theta, event=np.full(STEPS, event))[0]
        return np.array([np.broadcast_to(slope, STEPS) for slope in of_each])

    # Σᵢ wᵢ min(Hᵢ, H) at each edge. Its steps are the hazard that all the rows went through.
    order = np.argsort(sample.x)
    x = sample.x[order]
    weights = np.ones(len(x)) if sample.weights is None else sample.weights[order]
    n_ended = np.searchsorted(x, edges)
    ended = np.append(0, np.cumsum(weights * hazard_so_far(x)))[n_ended]
    still_watched = sample.n - np.append(0, np.cumsum(weights))[n_ended]
    exposure = np.maximum(np.diff(ended + still_watched * hazard_so_far(edges)), 0)

    by_log_hazard = slopes(1.0) - slopes(0.0)  # log h = log f − log S
    return (by_log_hazard * exposure) @ by_log_hazard.T
