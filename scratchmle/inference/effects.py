"""What a regression means: marginal effects, intervals for predictions, and residuals.

Each error comes from the delta method, with gradients by the chain rule through η.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import scipy

from ..base.data import Data
from ..base.types import Matrix, Vector
from ..likelihood.family import Mean, Predictor, call
from ..likelihood.regression import row_arguments
from .covariance import row_lengths
from .estimates import Estimates, estimates_table
from .result import Result
from .surface import Surface


def marginal_effects(
    surface: Surface,
    result: Result,
    weights: Vector,
    classes: Vector | None,
    discrete: bool,
    level: float,
) -> Estimates:
    """`weights` sum to 1."""
    outcomes = [average_slopes(surface, mean, weights) for mean in surface.means()]
    estimates, gradients = map(np.array, zip(*outcomes, strict=True))
    columns, notes = surface.X.names, []
    dummies = [
        j
        for j, x in enumerate(surface.X.values.T)
        if discrete and ((x == 0) | (x == 1)).all()
    ]
    for j in dummies:
        for c, change in enumerate(average_changes(surface, j, weights)):
            estimates[c, j], gradients[c, j] = change
    if dummies:
        notes.append(f"From 0 to 1: {', '.join(columns[j] for j in dummies)}")

    names = columns
    if classes is not None and len(outcomes) > 1:
        names = [f"{label}:{name}" for label in classes for name in columns]
    se = row_lengths(result.covariance.root_of(gradients.reshape(len(names), -1)))
    title = "Average marginal effects"
    return estimates_table(title, names, estimates.ravel(), se, result, level, notes)


def average_slopes(
    surface: Surface, mean: Mean, weights: Vector
) -> tuple[Vector, Matrix]:
    """For each column j, the mean of ∂E[y]/∂xⱼ = Σₐ βₐⱼ ∂E[y]/∂ηₐ; and its gradient."""
    betas, predictors = surface.table[:, 1:], range(len(surface.kept))
    slopes = np.array([np.sum(weights * slope) for slope in mean.slope])
    # θ matters twice: it moves each ∂E[y]/∂ηₐ, and βₐⱼ is one of its entries.
    bends = [
        [mean.curvature[max(a, b)][min(a, b)] for b in predictors] for a in predictors
    ]
    moved = np.array([surface.total_gradient(bend, weights) for bend in bends])
    picks = np.eye(1 + betas.shape[1])[1:]
    direct = np.hstack(
        [
            slope * picks[:, kept]
            for slope, kept in zip(slopes, surface.kept, strict=True)
        ]
    )
    return slopes @ betas, betas.T @ moved + direct


def average_changes(
    surface: Surface, j: int, weights: Vector
) -> Iterator[tuple[float, Vector]]:
    """The mean change in E[y] when column j goes from 0 to 1, and its gradient."""
    x, is_j = (
        surface.X.values[:, j].astype(float),
        np.concatenate(surface.kept) == 1 + j,
    )
    counts = [len(kept) for kept in surface.kept]

    def at(value: float) -> Iterator[tuple[Any, Vector]]:
        pairs = zip(surface.etas, surface.table[:, 1 + j], strict=True)
        for mean in surface.means(
            [eta + beta * (value - x) if beta else eta for eta, beta in pairs]
        ):
            gradient = surface.total_gradient(mean.slope, weights)
            totals = np.repeat(
                [np.sum(weights * slope) for slope in mean.slope], counts
            )
            yield weights @ mean.value, np.where(is_j, value * totals, gradient)

    for (on, on_gradient), (off, off_gradient) in zip(at(1), at(0), strict=True):
        yield on - off, on_gradient - off_gradient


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
    row = [vector for vector in row_arguments(family, data) if vector is not None]
    loglik, slope, _ = call(family.row_terms, etas, *row)
    best = (
        0
        if surface.response.saturated is None
        else call(surface.response.saturated, etas, *row)
    )
    size = np.sqrt(2 * np.maximum(best - loglik, 0))
    if sum(isinstance(p, Predictor) for p in family.predictors) == 1:
        return size * np.sign(slope if len(etas) == 1 else slope[0])
    gaps = response_residuals(surface, data.y)
    return size * np.sign(gaps) if gaps.ndim == 1 else size  # classes have no order
