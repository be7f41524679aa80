"""What a regression says of single rows: intervals for predictions, and residuals.

Each error comes from the delta method, with gradients by the chain rule through η.
"""

from typing import Any, NamedTuple

import numpy as np
import scipy

from ..base.data import Data
from ..base.errors import InputError
from ..base.support import ZERO_OR_ONE, Support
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
        is_one_of_several = is_share and bool(others)
        if not (is_one_of_several or any(map(np.any, mean.slope[1:]))):
            # E[y] rises with one η.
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
            ends = [_moved(mean.value, r * se, surface.family.support) for r in (-z, z)]
        columns.append([mean.value, *ends, se])
    return Prediction(
        *(columns[0] if len(columns) == 1 else np.stack(columns, axis=-1))
    )


def _moved(mean: Vector, reach: Vector, support: Support) -> Vector:
    """mean + reach, on the log of its distance from an end, or the logit between two."""
    above, below = mean - support.lower, support.upper - mean
    step = np.nan_to_num(reach / above + reach / below, posinf=0, neginf=0)
    if np.isfinite(support.lower) and np.isfinite(support.upper):
        share = scipy.special.expit(np.log(above / below) + step)
        return support.lower + (support.upper - support.lower) * share
    if np.isfinite(support.lower):
        return support.lower + above * np.exp(step)
    if np.isfinite(support.upper):
        return support.upper - below * np.exp(-step)
    return mean + reach


def residuals(surface: Surface, data: Data, kind: str) -> Matrix:
    if kind == "deviance":
        return deviance_residuals(surface, data)
    if surface.family.is_censored(data):
        raise InputError("A censored row has no y to subtract. Use kind='deviance'.")
    if kind == "pearson":
        return pearson_residuals(surface, data)
    return response_residuals(surface, data)


def response_residuals(surface: Surface, data: Data) -> Matrix:
    """y − E[y]"""
    means = np.array([mean.value for mean in surface.means()])
    if len(means) > 1:
        return np.eye(len(means))[data.y] - means.T
    return data.y - data.per_row.get(surface.family.size or "", 1.0) * means[0]


def pearson_residuals(surface: Surface, data: Data) -> Matrix:
    """(y − E[y])/√Var y"""
    if (pearson := surface.response.pearson) is not None:
        return call(pearson, surface.etas, *row_arguments(surface.family, data))
    gaps = response_residuals(surface, data)
    variance = call(surface.response.variance, surface.etas)
    return np.where(gaps == 0, 0, gaps / np.sqrt(variance))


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
    gaps = response_residuals(surface, data)
    return size * np.sign(gaps) if gaps.ndim == 1 else size  # classes have no order
