"""The chain rule, from rows to sums. It stands here for every regression.

A row's log-likelihood depends on β only through η = zᵀβ, so

    ℓ(β) = Σ ℓᵢ        score = Zᵀℓ′        Hessian = Zᵀ diag(ℓ″) Z

A model with several linear predictors has one such piece of the score for each, and
one such block of the Hessian for each pair. The compiled twin is blocked_pass.pxi.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..base.types import Matrix, Sums, SumsFunction, Vector
from ..kernels.rows import Rows
from .family import RowTerms, call, listed


def score(Z: Matrix, slope: Vector) -> Vector:
    return Z.T @ slope  # Zᵀℓ′


def hessian(Za: Matrix, curvature: Vector, Zb: Matrix) -> Matrix:
    return (Za.T * curvature) @ Zb  # Zᵀ diag(ℓ″) Z


def numpy_pass(
    row_terms: Callable[..., RowTerms], Z: Matrix, rows: Rows, widths: Sequence[int]
) -> SumsFunction:
    """β ↦ (ℓ, score, Hessian). Predictor a uses the first widths[a] columns of Z."""
    designs = [Z[:, :width] for width in widths]
    weights = np.ones(len(Z)) if rows.weights is None else rows.weights

    def sums(beta: Vector, order: int) -> Sums:
        terms = terms_at(row_terms, linear_predictors(designs, beta, rows.offset), rows)
        return Sums(
            float(np.sum(weights * terms.loglik)),
            whole_score(designs, terms.slope, weights) if order >= 1 else None,
            whole_hessian(designs, terms.curvature, weights) if order >= 2 else None,
        )

    return sums


def linear_predictors(
    designs: list[Matrix], beta: Vector, offset: Vector | None
) -> list[Any]:
    """η = Zβ for each predictor. One with no slopes is a single number."""
    etas: list[Any] = []
    start = 0
    for Z in designs:
        part = beta[start : start + Z.shape[1]]
        etas.append(part[0] if len(part) == 1 and etas else Z @ part)
        start += len(part)
    if offset is not None:
        etas[0] = etas[0] + offset
    return etas


def terms_at(
    row_terms: Callable[..., RowTerms], etas: list[Any], rows: Rows
) -> RowTerms:
    """A model's row terms, in lists even if it has only one predictor."""
    return listed(call(row_terms, etas, rows.y, *rows.extra), etas)


def whole_score(designs: list[Matrix], slopes: Any, weights: Vector) -> Vector:
    pairs = zip(designs, slopes, strict=True)
    return np.concatenate([score(Z, weights * slope) for Z, slope in pairs])


def whole_hessian(designs: list[Matrix], curvatures: Any, weights: Vector) -> Matrix:
    blocks: list[list[Matrix]] = [[] for _ in designs]
    for a, Za in enumerate(designs):
        for b, curvature in enumerate(curvatures[a]):
            block = hessian(Za, weights * curvature, designs[b])
            blocks[a].append(block)
            if b < a:
                blocks[b].append(block.T)  # the Hessian is symmetric
    return np.block(blocks)
