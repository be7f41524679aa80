"""Which of a null's values lie on a bound, and the covariance that weighs their χ²."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ..base.types import Matrix, Vector
from ..likelihood.fixed import interior
from ..linalg import is_well_conditioned
from .chi_bar import mixture_weights
from .chi_square import TestResult
from .restricted import Revisit
from .result import Result

CAUTIOUS = (
    ". That p-value is an upper limit; lr_test with null= gives the exact mixture"
)


def inward(result: Result, held: Mapping[int, float]) -> dict[int, int]:
    """The null's parameters that lie on an edge: +1 for a lower one, −1 for an upper."""
    signs = {}
    for j, value in held.items():
        if value in result.edges.get(result.names[j], ()):
            upper = result.bounds.get(result.names[j], (-np.inf, np.inf))[1]
            signs[j] = -1 if value == upper else 1
    return signs


def with_mixture(
    test: TestResult, signs: Mapping[int, int], covariance: Matrix
) -> TestResult:
    """`covariance` is that of the parameters in `signs`. One of them alone needs none."""
    if len(signs) < 2:
        return test
    if not is_well_conditioned(covariance, 1e-10):
        return replace(test, caveat=test.caveat + CAUTIOUS)
    flips = np.array(list(signs.values()))  # so that inside is always the positive side
    weights = mixture_weights(covariance * np.outer(flips, flips))
    return replace(test, weights=tuple(weights.tolist()))


def own_covariance(result: Result, signs: Mapping[int, int]) -> Matrix:
    """Of just these parameters, since that of them all may be vast."""
    if not signs:
        return np.empty((0, 0))
    return result.covariance.of(list(signs)).matrix()


@np.errstate(all="ignore")
def covariance_near(fit: Revisit, signs: Mapping[int, int]) -> Matrix:
    """The fit's own, unless an estimate is on its bound and so has none. Then (−H)⁻¹ of a
    point just inside."""
    places, own = list(signs), own_covariance(fit.result, signs)
    if len(signs) < 2 or np.isfinite(own).all():
        return own
    phi = just_inside(fit, places)
    inside, free = interior(fit.likelihood, phi)
    information = -inside.sums(phi[free], 2).hessian
    if not is_well_conditioned(information, 1e-10):
        scores = inside.weighted_scores(phi[free], slice(None))
        information = scores.T @ scores
    if not (set(places) <= set(free) and is_well_conditioned(information, 1e-10)):
        return own
    A = inside.to_user.matrix[np.searchsorted(free, places)]
    return A @ np.linalg.solve(information, A.T)


def just_inside(fit: Revisit, places: list[int]) -> Vector:
    """The estimate, with any of these that are on a bound moved in by a drop of under 0.1."""
    moved = fit.phi.copy()
    for j, sign in inward(fit.result, fit.likelihood.pinned(fit.phi)).items():
        if j not in places:
            continue
        phi, step = fit.phi.copy(), 1e6 * (1 + abs(fit.phi[j]))
        for _ in range(60):
            phi[j] = moved[j] = fit.phi[j] + sign * step
            if fit.top - fit.likelihood.log_posterior(phi, 0).value < 0.1:
                break
            step /= 4
    return moved
