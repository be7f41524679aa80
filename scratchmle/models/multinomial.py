"""Multinomial logistic regression: one linear predictor for each class but the first.

    pₖ = e^ηₖ / Σⱼ e^ηⱼ,   η₀ = 0        ℓ = log p_y

Adding the same number to every η changes nothing, which is why one is held at 0.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from ..base.support import counts
from ..base.types import Matrix, Vector
from ..likelihood.family import Family, Mean, Predictor, Response, RowTerms
from ..likelihood.prior import GaussianPrior, HasSlopes
from ..likelihood.regression import class_shares


def softmax(scores: Matrix, axis: int = -1) -> Matrix:
    """e^score, scaled to sum to 1. Measured from the top, no power can overflow."""
    powers = np.exp(scores - scores.max(axis, keepdims=True))
    return powers / powers.sum(axis, keepdims=True)


def with_base(eta: list[Vector]) -> Matrix:
    """The scores, with a row for each class. An η with no slopes may be one number."""
    return np.array(np.broadcast_arrays(0.0, *eta))


def complement(p: Matrix) -> Matrix:
    """1 − p. For a class that is nearly certain, add up the others, which do not cancel."""
    is_top = p > 0.75
    return np.where(is_top, np.sum(p, axis=0, where=~is_top), 1 - p)


class Curvature:
    """∂²ℓ/∂ηₐ∂η_b = pₐp_b, or −pₐ(1 − pₐ) if b = a. Made a row at a time, to save memory."""

    def __init__(self, p: Matrix, q: Matrix) -> None:
        self.p, self.q = p, q

    def __getitem__(self, a: int) -> Matrix:
        return self.p[a] * np.array([*self.p[:a], -self.q[a]])


def row_terms(eta: list[Vector], y: Vector) -> RowTerms:
    scores = with_base(eta)
    p, seen = softmax(scores, axis=0), y == np.arange(len(scores))[:, None]
    q = complement(p)
    # log p_y = (η_y − η_top) + log p_top, which neither underflows nor cancels.
    behind = np.sum(scores, axis=0, where=seen) - scores.max(axis=0)
    return RowTerms(
        loglik=behind + np.log1p(-q.min(axis=0)),
        slope=np.where(seen, q, -p)[1:],  # ∂ℓ/∂ηₖ = [y = k] − pₖ
        curvature=Curvature(p[1:], q[1:]),
    )


def escapes(n_classes: int, y: Vector, _: Any) -> Iterator[Matrix]:
    """A row never minds its own class gaining on any other."""
    classes = np.eye(n_classes)[:, 1:]
    return (classes[y.astype(int)] - other for other in classes)


def means(eta: list[Vector]) -> Iterator[Mean]:
    p = softmax(with_base(eta), axis=0)
    bend = Curvature(p[1:], complement(p)[1:])
    for c, share in enumerate(p):
        by_log = (np.arange(len(p))[:, None] == c)[1:] - p[1:]  # ∂ log p_c/∂ηₐ
        curvature = [
            share * (by_log[a] * by_log[: a + 1] + bend[a]) for a in range(len(eta))
        ]
        yield Mean(share, share * by_log, curvature)


def variance(eta: list[Vector]) -> Matrix:
    p = softmax(with_base(eta), axis=0)
    return (p * complement(p)).T


def draw(eta: list[Vector], rng: np.random.Generator) -> Vector:
    """The class with the highest score, once each has had Gumbel noise added."""
    scores = with_base(eta)
    return np.argmax(scores + rng.gumbel(size=scores.shape), axis=0)


class CentredPrior(GaussianPrior):
    """On every class's slopes, measured from their mean: alpha·Σₖ‖βₖ − β̄‖².

    So the choice of the base class makes no difference.
    """

    def precision(self, likelihood: HasSlopes) -> Matrix:
        maps = likelihood.slope_maps()
        root = np.sqrt(self.alpha) * maps[0]  # every class has the same columns
        return np.kron(np.eye(len(maps)) - 1 / (len(maps) + 1), root.T @ root)


def coefficients(table: Matrix) -> dict[str, Vector]:
    """A row for every class, centred so that none is special, as in scikit-learn."""
    table = np.insert(table, 0, 0, axis=0)
    table -= table.mean(axis=0)
    return {"intercept_": table[:, 0], "coef_": table[:, 1:]}


def family(classes: Vector) -> Family:
    return Family(
        "Multinomial logistic regression",
        row_terms,
        kernel="multinomial",
        response=Response(means, variance, draw),
        predictors=tuple(Predictor(f"{label}:") for label in classes[1:]),
        support=counts(most=len(classes) - 1),
        null_fit=class_shares,
        escapes=partial(escapes, len(classes)),
        coefficients=coefficients,
    )
