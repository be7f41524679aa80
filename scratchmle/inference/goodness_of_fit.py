"""Two measures of how far a regression lies from its data.

    residual deviance   2(ℓ* − ℓ), where ℓ* is that of the saturated model: μ = y in each row
    Pearson's χ²        Σ (y − μ)²/Var y

If the model is right, Pearson's χ² is near its degrees of freedom, n − p; and if the
counts are not small, so is the deviance. A family with a dispersion φ, such as σ², would
make that come true by its choice of φ. So, as in R, both are then given for φ = 1.

A Result keeps no rows, so they are worked out at the fit, in one more pass.
"""

import numpy as np

from ..base.types import Term, Vector
from ..kernels.rows import Rows
from ..kernels.threads import in_threads
from ..likelihood.family import Family, Parameter, call
from ..likelihood.predictors import predictors_at
from ..likelihood.regression import RegressionLikelihood

CHUNK = 32_768  # rows: their vectors stay in cache
HUGE = 300.0  # of log μ: its square has a float, and a row's (y − μ)²/Var y has levelled off


def _has_goodness_of_fit(likelihood: RegressionLikelihood) -> bool:
    family, response = likelihood.family, likelihood.family.response
    if (
        response is None
        or response.saturated is None
        or family.is_censored(likelihood.data)
    ):
        return False
    return response.is_discrete or family.dispersion is not None


def goodness_of_fit(
    likelihood: RegressionLikelihood, phi: Vector, loglik: float, k: float
) -> dict[str, float]:
    """`k` counts the parameters, effectively if there is a prior."""
    if not _has_goodness_of_fit(likelihood):
        return {}
    family, every_row = likelihood.family, likelihood.design.rows
    etas_of = predictors_at(likelihood, phi)

    def totals(chunk: slice) -> Vector:
        return _totals(family, etas_of(chunk), every_row.take(chunk))

    n = likelihood.n_rows
    chunks = [slice(start, min(start + CHUNK, n)) for start in range(0, n, CHUNK)]
    saturated, pearson = np.sum(
        in_threads(totals, chunks, likelihood.backend.threads), axis=0
    )
    saturated += likelihood.beyond_rows(phi).value
    dispersion = 1.0
    if family.dispersion is not None:
        dispersion = call(family.dispersion, etas_of(slice(0, 1)))
    shared = sum(isinstance(p, Parameter) for p in family.predictors)
    return {
        "deviance": float(dispersion * 2 * max(saturated - loglik, 0)),
        "pearson_chi2": float(dispersion * pearson),
        "df_resid": likelihood.data.n_observations - (k - shared),
    }


@np.errstate(all="ignore")
def _totals(family: Family, etas: list[Term], rows: Rows) -> Vector:
    """ℓ* and Pearson's χ² of some rows."""
    assert family.response is not None and family.response.saturated is not None
    best = call(family.response.saturated, etas, rows.y, *rows.extra)
    if "exposure" in family.per_row:  # a zero may be put down to chance at any μ
        etas = [np.minimum(etas[0], HUGE), *etas[1:]]
    if family.response.pearson is not None:
        squares = call(family.response.pearson, etas, rows.y, *rows.extra) ** 2
    else:
        (mean,) = call(family.response.means, etas)
        gaps = rows.y - mean.value
        squares = gaps * gaps / call(family.response.variance, etas)  # (y − μ)²/Var y
        squares[gaps == 0] = 0  # even if the variance is 0 too
    if rows.weights is not None:
        best, squares = rows.weights * best, rows.weights * squares
    return np.array([np.sum(best), squares.sum()])
