"""The pass over the data in plain Python: one number at a time, and no NumPy.

This is the slowest backend and the most explicit. Read it beside
likelihood/chain_rule.py, which says the same in matrices.
"""

from collections.abc import Sequence
from math import exp, log, log1p, pi

import numpy as np

from ..base.types import Matrix, Sums, SumsFunction, Vector
from .rows import Rows

# One row's ℓ, its slope in each linear predictor, and its curvature in each pair.
Terms = tuple[float, list[float], list[list[float]]]


def logistic(eta: list[float], y: float) -> Terms:
    sign = 2 * y - 1
    margin = sign * eta[0]
    odds = exp(-abs(margin))  # e^−|η| cannot overflow
    p_likely, p_unlikely = 1 / (1 + odds), odds / (1 + odds)
    loglik = min(margin, 0) - log1p(odds)  # ℓ  = log p_right
    slope = sign * (p_unlikely if margin > 0 else p_likely)  # ℓ′ = y − p
    return loglik, [slope], [[-p_likely * p_unlikely]]  # ℓ″ = −p(1 − p)


def squares(eta: list[float], y: float) -> Terms:
    residual = y - eta[0]
    return -residual * residual / 2, [residual], [[-1.0]]


def normal(eta: list[float], y: float) -> Terms:
    mean, sigma = eta
    z = (y - mean) / sigma
    loglik = -z * z / 2 - log(sigma) - log(2 * pi) / 2
    slope = [z / sigma, (z * z - 1) / sigma]
    cross = -2 * z / sigma**2
    return loglik, slope, [[-1 / sigma**2, cross], [cross, (1 - 3 * z * z) / sigma**2]]


def multinomial(eta: list[float], y: float) -> Terms:
    scores = [0.0, *eta]
    powers = [exp(score - max(scores)) for score in scores]
    p = [power / sum(powers) for power in powers]
    q = [sum(p[:k] + p[k + 1 :]) for k in range(len(p))]  # 1 − p, without cancelling
    loglik = scores[int(y)] - max(scores) + log1p(-min(q))  # ℓ = log p_y
    classes = range(1, len(p))
    slope = [q[k] if k == y else -p[k] for k in classes]
    return (
        loglik,
        slope,
        [[p[a] * (-q[a] if a == b else p[b]) for b in classes] for a in classes],
    )


ROW_TERMS = {
    "logistic": logistic,
    "multinomial": multinomial,
    "squares": squares,
    "normal": normal,
}


def python_pass(
    model: str, design: Matrix, rows: Rows, widths: Sequence[int]
) -> SumsFunction:
    """The twin of `likelihood.chain_rule.numpy_pass`."""
    row_terms = ROW_TERMS[model]
    Z, ys = design.tolist(), rows.y.tolist()
    weights = [1.0] * len(ys) if rows.weights is None else rows.weights.tolist()
    offsets = [0.0] * len(ys) if rows.offset is None else rows.offset.tolist()
    # Coefficient j belongs to linear predictor a, and multiplies column c of Z.
    places = [(a, c) for a, width in enumerate(widths) for c in range(width)]

    def sums(coefficients: Vector, order: int) -> Sums:
        beta = coefficients.tolist()
        value = 0.0
        score = [0.0] * len(beta)
        hessian = [[0.0] * len(beta) for _ in beta]
        for z, y, weight, offset in zip(Z, ys, weights, offsets, strict=True):
            eta = [0.0] * len(widths)
            eta[0] = offset
            for j, (a, c) in enumerate(places):
                eta[a] += z[c] * beta[j]  # η = zᵀβ
            loglik, slope, curvature = row_terms(eta, y)
            value += weight * loglik
            if order >= 1:
                for j, (a, c) in enumerate(places):
                    score[j] += weight * slope[a] * z[c]  # score = Σ ℓ′z
            if order >= 2:
                for j, (a, c) in enumerate(places):
                    for k, (b, d) in enumerate(places):  # Hessian = Σ ℓ″zzᵀ
                        hessian[j][k] += weight * curvature[a][b] * z[c] * z[d]
        return Sums(value, *(np.array(part) for part in (score, hessian)[:order]))

    return sums
