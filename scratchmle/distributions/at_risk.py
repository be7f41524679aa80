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


@np.errstate(all="ignore")
def information_at_risk(family: Any, sample: Sample, theta: Vector) -> Matrix:
    longest = sample.ends[1]
    first = np.clip(
        family.quantile(np.array([1e-12]), *theta)[0], 1e-30 * longest, longest / 2
    )
    edges = np.geomspace(first, longest, STEPS + 1)
    times = np.sqrt(edges[:-1] * edges[1:])

    def hazard_so_far(t: Vector) -> Vector:
        return np.where(t > 0, -family.log_survival(t, *theta).loglik, 0)

    def hazard_until(stops: Vector) -> Vector:
        """Σᵢ wᵢ min(Hᵢ, H) at each edge: what all the rows went through, up to there."""
        order = np.argsort(stops)
        x = stops[order]
        weights = np.ones(len(x)) if sample.weights is None else sample.weights[order]
        n_ended = np.searchsorted(x, edges)
        ended = np.append(0, np.cumsum(weights * hazard_so_far(x)))[n_ended]
        still_watched = sample.n - np.append(0, np.cumsum(weights))[n_ended]
        return ended + still_watched * hazard_so_far(edges)

    unseen = 0 if sample.entry is None else hazard_until(sample.entry)
    exposure = np.maximum(np.diff(hazard_until(sample.x) - unseen), 0)

    of_density = family.derivatives(times, *theta)[0]
    of_survival = family.log_survival(times, *theta).slope
    by_log_hazard = np.array(  # log h = log f − log S
        [
            np.broadcast_to(f - s, STEPS)
            for f, s in zip(of_density, of_survival, strict=True)
        ]
    )
    return (by_log_hazard * exposure) @ by_log_hazard.T
