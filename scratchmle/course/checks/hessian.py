"""Exercise 6."""

import numpy as np

from ...base.types import Matrix, Vector
from ..importing import solution
from ..inputs import Draw, growing
from ..trials import Slip, Task, Trial
from .logistic import AT_EXTREMES, EXTREME, ORDINARY, sigmoid
from .score import USE_SIGMOID
from .shared import mean_for_sum

right = solution(6)
hessian = right.hessian


def weighted(X: Matrix, w: Vector) -> Matrix:
    return -(X.T * w) @ X


def variances(beta: Vector, X: Matrix) -> Vector:
    return sigmoid(X @ beta) * sigmoid(-X @ beta)  # p(1 − p)


def hessian_slips(part: int | None = None) -> list[Slip]:
    slips = [
        Slip(
            "information for Hessian",
            "The Hessian has lost its minus sign: +XᵀWX is the information. At a hilltop ℓ "
            "curves down, so the Hessian's diagonal is negative.",
            lambda b, X, y: -hessian(b, X, y),
        ),
        mean_for_sum(hessian, 2),
        Slip(
            "W left out",
            "This is −XᵀX, as in linear regression. Weight each row by its p(1 − p).",
            lambda b, X, y: -X.T @ X,
        ),
        Slip(
            "p for p(1 − p)",
            "Each row is weighted by p. The sigmoid's slope is p(1 − p).",
            lambda b, X, y: weighted(X, sigmoid(X @ b)),
        ),
        Slip(
            "η for p",
            "Each row is weighted by η(1 − η). Put η through the sigmoid first.",
            lambda b, X, y: weighted(X, X @ b * (1 - X @ b)),
        ),
        Slip(
            "W applied twice",
            "Each row's weight is squared. In XᵀWX, only one of the two Xs is weighted.",
            lambda b, X, y: weighted(X, variances(b, X) ** 2),
        ),
        Slip(
            "one weight for all rows",
            "Every row has the same weight, Σ p(1 − p). Each needs its own: use `*` between "
            "p and 1 − p, not `@`, and no sum.",
            lambda b, X, y: -variances(b, X).sum() * X.T @ X,
        ),
        Slip(
            "columns weighted for rows",
            "`X * w` lines w up with the columns. To weight the rows, write "
            "`X * w[:, None]`, or `X.T * w`.",
            lambda b, X, y: -X.T @ (X * variances(b, X)),
        ),
        Slip(
            "vector for diagonal matrix",
            "`X.T @ w` adds up over the rows, and leaves a vector. XᵀW is `X.T * w`, or "
            "`X.T @ np.diag(w)`.",
            lambda b, X, y: -X.T @ variances(b, X) @ X,
        ),
        Slip(
            "diagonal alone",
            "Only the diagonal is filled. Entry (j, m) needs xⱼxₘ for every pair.",
            lambda b, X, y: np.diag(np.diag(hessian(b, X, y))),
        ),
        *(
            Slip(
                "triangle not mirrored",
                "Half of the Hessian is 0. If you add up one triangle, copy it to the other.",
                lambda b, X, y, half=half: half(hessian(b, X, y)),
            )
            for half in (np.tril, np.triu)
        ),
    ]
    return [slip._replace(part=part) for slip in slips]


def hilltop(draw: Draw, k: int) -> Matrix:
    """A Hessian that curves down in every direction."""
    A = draw.numbers(k, k)
    return -(A @ A.T + np.eye(k))


STEP_SLIPS = [
    Slip(
        "arguments out of order",
        "`np.linalg.solve` takes the matrix first, and then the vector.",
        raises="at least two-dimensional",
    ),
    Slip(
        "step's sign",
        "This is +H⁻¹g, which points downhill, since H is negative. The step is −H⁻¹g.",
        lambda g, H: np.linalg.solve(H, g),
    ),
    Slip(
        "H for its inverse",
        "This multiplies by H. Sharper curves need shorter steps, so use H⁻¹.",
        lambda g, H: -H @ g,
    ),
    *(
        Slip(
            "inverse entry by entry",
            "`/ H` and `H ** -1` work on each entry by itself, which is not the inverse of "
            "a matrix. Use `np.linalg.solve`.",
            mistaken,
        )
        for mistaken in (lambda g, H: -g / H, lambda g, H: -(1 / H) @ g)
    ),
    Slip(
        "* for @",
        "`*` multiplies entry by entry. A matrix times a vector is `@`.",
        lambda g, H: -np.linalg.inv(H) * g,
    ),
]

TASKS = [
    Task(
        hessian,
        [Trial(ORDINARY, hessian_slips()), Trial(EXTREME, [USE_SIGMOID], AT_EXTREMES)],
        [
            "Find `w = p * (1 - p)`, with shape (n,). W only multiplies row i of X by wᵢ.",
            "`X.T * w` is XᵀW, with shape (k, n). Multiply that by X, and mind the sign.",
        ],
    ),
    Task(
        right.newton_step,
        [
            Trial(
                growing(lambda draw, n, k: (draw.numbers(k), hilltop(draw, k))),
                STEP_SLIPS,
            )
        ],
        [
            "s is the solution of the linear equations Hs = −g.",
            "`np.linalg.solve(A, b)` is A⁻¹b, found without forming the inverse.",
        ],
    ),
]
