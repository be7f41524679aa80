"""Bayes' rule, for any classifier that scores sₖ = log πₖ + log p(x | k)."""

from typing import Any

import numpy as np

from ..base.errors import InputError, listing
from ..base.types import Matrix, Vector


@np.errstate(invalid="ignore")  # a row with no finite score gives NaN
def log_posteriors(scores: Matrix) -> Matrix:
    """log P(k | x) = sₖ − log Σⱼ exp sⱼ"""
    shifted = np.array(scores, order="F")  # so that each loop runs along a column
    shifted -= shifted.max(axis=1, keepdims=True)  # now exp cannot overflow
    shifted -= np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    return shifted


def least_loss(posteriors: Matrix, loss: Matrix) -> Vector:
    """The answer k with the least expected loss, Σⱼ P(j | x)·loss[j, k]."""
    return (posteriors @ loss).argmin(axis=1)


def read_priors(priors: Any, classes: Vector, counts: Vector) -> Vector:
    """π, from None (the classes' shares), "equal", a list or a dict by class."""
    if priors is None:
        return counts / counts.sum()
    if isinstance(priors, str) and priors == "equal":
        return np.full(len(classes), 1 / len(classes))
    values = _by_class(priors, classes)
    if values.shape != classes.shape or not (
        (values >= 0).all() and abs(values.sum() - 1) < 1e-6
    ):
        raise InputError(
            f"priors must be None, 'equal', or {len(classes)} probabilities that sum "
            f"to 1, one for each of the classes {listing(classes, 8)}, not {priors!r}."
        )
    return values / values.sum()


def read_loss(loss: Any, classes: Vector) -> Matrix | None:
    """The loss matrix, from rows in the order of the classes, or labelled by class."""
    if loss is None:
        return None
    values = _by_class(loss.T if hasattr(loss, "loc") else loss, classes)
    if values.shape != 2 * classes.shape or not np.isfinite(values).all():
        raise InputError(
            "loss must be a table of finite numbers, with a row for each true class "
            f"and a column for each answer. The {len(classes)} classes are "
            f"{listing(classes, 8)}."
        )
    return values


def class_place(label: Any, classes: Vector) -> int:
    if label not in classes.tolist():
        raise InputError(f"{label!r} is not one of the classes {listing(classes, 8)}.")
    return classes.tolist().index(label)


def _by_class(given: Any, classes: Vector) -> Vector:
    """Numbers in the order of the classes, or NaN if `given` holds no such thing."""
    if hasattr(given, "keys"):
        if set(given.keys()) != set(classes.tolist()):
            return np.array(np.nan)
        given = [_by_class(given[label], classes) for label in classes.tolist()]
    try:
        return np.array(given, dtype=float)
    except (TypeError, ValueError):
        return np.array(np.nan)
