"""Poisson regression, for counts.

    μ = E[y | x] = exposure · e^(b₀ + xᵀβ) = e^η        ℓ = yη − e^η − log y!

The score Xᵀ(y − μ) has mean zero whenever μ is right, even if y is not Poisson. So any
y ≥ 0 is accepted, whole or not, and cov="HC0" then gives valid errors.
"""

from dataclasses import replace
from typing import Any, Self

import numpy as np
import scipy

from ..base.data import Data
from ..base.estimator import with_options
from ..base.support import NON_NEGATIVES
from ..base.types import Matrix, Vector
from ..likelihood.family import Family, Mean, Response, RowTerms
from ..optimize.solvers import choose_solver
from .counts import CountRegression, log_mean_rate
from .shared.climbed import Flat


def row_terms(eta: Vector, y: Vector, log_y_factorial: Vector) -> RowTerms:
    mu = np.exp(eta)
    return RowTerms(
        loglik=y * eta - mu - log_y_factorial,  # ℓ  = y log μ − μ − log y!
        slope=y - mu,  # ℓ′ = y − μ
        curvature=-mu,  # ℓ″ = −μ
    )


def escapes(y: Vector, _: Any) -> list[Matrix]:
    """A zero never minds a smaller η. Any other count minds a change either way."""
    return [-np.ones((len(y), 1)), (y > 0)[:, None] * 1.0]


def saturated(_: Any, y: Vector, log_y_factorial: Vector) -> Vector:
    return scipy.special.xlogy(y, y) - y - log_y_factorial  # ℓ at μ = y


def flat(data: Data) -> Flat:
    """With no slopes, the score is zero where Σμ = Σy."""
    intercept, total = log_mean_rate(data), data.y_total
    from_exposure = (
        data.total(data.y * data.more["offset"]) if "offset" in data.more else 0
    )
    return Flat(
        intercept,
        total * (intercept - 1) + from_exposure - data.total(data.more["extra"]),
    )


POISSON = Family(
    "Poisson regression",
    row_terms,
    kernel="poisson",
    response=Response(
        means=lambda eta: [Mean(*[np.exp(eta)] * 3)],  # e^η is its own derivative
        variance=np.exp,
        draw=lambda eta, rng: rng.poisson(np.exp(eta)),
        saturated=saturated,
    ),
    escapes=escapes,
)


@with_options
class PoissonRegression(CountRegression):
    _family = POISSON
    _support = NON_NEGATIVES

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        groups: Any = None,
        exposure: Any = None,
    ) -> Self:
        data = self._read_rows(
            X, y, sample_weight=sample_weight, groups=groups, exposure=exposure
        )
        solver = choose_solver(self)
        # A row carries information μ, so a tiny y needs a finer tolerance.
        solver = replace(solver, tol=solver.tol * min(1, data.y_total / data.n) ** 0.5)
        return self._fit(POISSON, data, solver, flat(data))
