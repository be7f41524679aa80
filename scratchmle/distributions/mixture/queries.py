"""A fitted mixture at the points that a user asks about."""

from typing import Any

import numpy as np
import scipy

from ...base.arrays import as_array, in_rows, require
from ...base.columns import check_same_columns
from ...base.errors import InputError
from ...base.types import Matrix, Vector
from ...kernels.fallback import backend_to_predict
from ..multivariate_normal import cumulative
from ..points import read_points
from .parameters import Mixture
from .passes import Steps, make_passes
from .points import read_table


@np.errstate(all="ignore")
def responsibilities(model: Any, steps: Steps, mixture: Mixture, X: Any) -> Matrix:
    loglik, r = _e_step(model, steps, mixture, _read(model, X)[0])
    if not np.isfinite(loglik).all():
        raise InputError(
            f"X is too far from every component to compare them, in "
            f"{in_rows(np.flatnonzero(~np.isfinite(loglik)))}. Correct or drop those rows."
        )
    return r


@np.errstate(all="ignore")
def log_density(model: Any, steps: Steps, mixture: Mixture, X: Any) -> Any:
    rows, shape = _read(model, X)
    loglik = _e_step(model, steps, mixture, rows)[0]
    return np.where(np.isfinite(loglik), loglik, -np.inf).reshape(shape)[()]


def cdf(model: Any, mixture: Mixture, X: Any) -> Any:
    rows, shape = _read(model, X)
    if rows.shape[1] == 1:
        total = _below(mixture, rows)
    else:
        parts = zip(mixture.means, mixture.covariances, strict=True)
        total = mixture.weights @ np.array([cumulative(rows, *part) for part in parts])
    return np.minimum(total, 1).reshape(shape)[()]


def _below(mixture: Mixture, x: Matrix, sign: Any = 1) -> Vector:
    """Σₖ πₖ Φ((x − μₖ)/σₖ); or, where the sign is −1, the share above x."""
    z = (x - mixture.means.T) / mixture.deviations.T
    return scipy.special.ndtr(sign * z) @ mixture.weights


@np.errstate(all="ignore")
def quantile(mixture: Mixture, q: Any) -> Any:
    """By bisection. It lies between the least and the greatest of the components' own."""
    if mixture.means.shape[1] > 1:
        raise InputError("A vector has no quantiles. Fit the mixture to one column.")
    shares, shape = read_points(q, "q")
    require(
        (shares >= 0) & (shares <= 1),
        shares,
        "q",
        "from 0 to 1",
        "It is a probability.",
    )
    own = mixture.means + mixture.deviations * scipy.special.ndtri(shares)
    low, high = own.min(axis=0), own.max(axis=0)
    # Each half works from its own tail, which has all its digits.
    sign, tail = np.where(shares > 0.5, -1, 1), np.minimum(shares, 1 - shares)
    for _ in range(100):
        middle = (low + high) / 2
        is_past = sign * (_below(mixture, middle[:, None], sign[:, None]) - tail) >= 0
        low, high = np.where(is_past, low, middle), np.where(is_past, middle, high)
    return high.reshape(shape)[()]


def _e_step(
    model: Any, steps: Steps, mixture: Mixture, X: Matrix
) -> tuple[Vector, Matrix]:
    backend = backend_to_predict(model.backend, model.n_jobs, model.backend_)
    return make_passes(X, None, steps, backend).e_step(mixture)


def _read(model: Any, X: Any) -> tuple[Matrix, tuple[int, ...]]:
    """The rows, and the shape of one answer for each. A lone point has a lone answer."""
    is_one_column = model.n_features_in_ == 1
    if not hasattr(type(X), "columns"):
        X = as_array(X, "X")
        if is_one_column and X.ndim < 2:
            points, shape = read_points(X, "X")
            return points[:, None], shape
        if X.ndim == 1:
            return _read(model, X[None])[0], ()
    features = read_table(X)
    check_same_columns(features, model)
    features.check_finite()
    return features.values, (len(features.values),)
