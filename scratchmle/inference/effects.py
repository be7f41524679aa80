"""What a regression says of single rows: intervals for predictions, and residuals.

Each error comes from the delta method, with gradients by the chain rule through η.
"""

from typing import Any, NamedTuple

import numpy as np
import scipy

from ..base.data import Data
from ..base.errors import InputError
from ..base.support import ZERO_OR_ONE
from ..base.types import Matrix, Vector
from ..likelihood.design import row_arguments
from ..likelihood.family import Predictor, call
from .result import Result
from .surface import Surface


class Prediction(NamedTuple):
    """E[y] for each row, with its confidence interval, from `predict_interval`.

    Attributes
    ----------
    estimate, lower, upper, se : ndarray
        A value for each row or, past two classes, a column for each class.
    """

    estimate: Vector
    lower: Vector
    upper: Vector
    se: Vector


def predict_with_interval(
    surface: Surface, result: Result, level: float, is_share: bool
) -> Prediction:
    """The interval is made on a scale with no bounds and carried back, so it is in range."""
    z = result.critical_value(level)

    def error_of(slopes: list[Any]) -> Vector:
        roots = map(result.covariance.root_of, surface.gradients(slopes))
        return np.concatenate([np.linalg.norm(root, axis=1) for root in roots])

    columns = []
    for mean in surface.means():
        se, (eta, *others) = error_of(mean.slope), surface.etas
        if not any(np.any(slope) for slope in mean.slope[1:]):  # E[y] rises with one η
            reach = z * error_of([1, *(0 for _ in others)])
            ends = [
                next(iter(surface.means([eta + r, *others]))).value
                for r in (-reach, reach)
            ]
        elif is_share:
            reach = np.nan_to_num(z * se / (mean.value * (1 - mean.value)), posinf=0)
            ends = [
                scipy.special.expit(scipy.special.logit(mean.value) + r)
                for r in (-reach, reach)
            ]
        else:
            ends = [mean.value * np.exp(r * se / mean.value) for r in (-z, z)]
        columns.append([mean.value, *ends, se])
    return Prediction(
        *(columns[0] if len(columns) == 1 else np.stack(columns, axis=-1))
    )


def residuals(surface: Surface, data: Data, kind: str) -> Matrix:
    if kind == "deviance":
        return deviance_residuals(surface, data)
    if surface.family.is_censored(data):
        raise InputError("A censored row has no y to subtract. Use kind='deviance'.")
    if kind == "pearson":
        return pearson_residuals(surface, data.y)
    return response_residuals(surface, data.y)


def response_residuals(surface: Surface, y: Vector) -> Matrix:
    """y − E[y]"""
    means = np.array([mean.value for mean in surface.means()])
    return y - means[0] if len(means) == 1 else np.eye(len(means))[y] - means.T


def pearson_residuals(surface: Surface, y: Vector) -> Matrix:
    """(y − E[y])/√Var y"""
    gaps = response_residuals(surface, y)
    return np.where(
        gaps == 0,
        0,
        gaps / np.sqrt(call(surface.response.variance, surface.etas)),
    )


def deviance_residuals(surface: Surface, data: Data) -> Vector:
    """±√2(ℓ* − ℓ), where ℓ* is the most that a row could have with an η of its own.

    The sign is the way in which the row would like its mean to move.
    """
    family, etas = surface.family, surface.etas
    row = row_arguments(family, data)
    loglik, slope, _ = call(family.row_terms, etas, *row)
    if surface.response.saturated is not None:
        best = call(surface.response.saturated, etas, *row)
    elif data.classes is not None or family.support is ZERO_OR_ONE:
        best = 0  # a class can be given probability 1
    else:
        raise InputError(
            f"{family.title} has no `saturated` in its Response, which deviance "
            "residuals need. Add one, or use kind='pearson' or 'response'."
        )
    size = np.sqrt(2 * np.maximum(best - loglik, 0))
    if sum(isinstance(p, Predictor) for p in family.predictors) == 1:
        return size * np.sign(slope if len(etas) == 1 else slope[0])
    gaps = response_residuals(surface, data.y)
    return size * np.sign(gaps) if gaps.ndim == 1 else size  # classes have no order
