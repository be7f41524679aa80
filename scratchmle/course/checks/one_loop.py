"""Exercise 15."""

import numpy as np

from ...base.types import Matrix, Vector
from ..trials import Slip, Task, Trial
from .hessian import hessian, hessian_slips, variances
from .kernel import loop_slips, overflow
from .logistic import AT_EXTREMES, EXTREME, ORDINARY, loglik, sigmoid
from .score import score, score_slips
from .shared import not_finite

LOGLIK, SCORE, HESSIAN = range(3)


def sums(beta: Vector, X: Matrix, y: Vector) -> tuple[float, Vector, Matrix]:
    return loglik(beta, X, y), score(beta, X, y), hessian(beta, X, y)


SLIPS = [
    *loop_slips(LOGLIK),
    *score_slips(SCORE),
    Slip(
        "p for |η|",
        "p is wrong where η < 0. 1/(1 + e^−|η|) is the larger of p and 1 − p, so for those "
        "rows p is 1 minus it.",
        lambda b, X, y: X.T @ (y - sigmoid(np.abs(X @ b))),
        part=SCORE,
    ),
    Slip(
        "last row only",
        "The score holds only the last row's share. Add to it with `+=`.",
        lambda b, X, y: score(b, X[-1:], y[-1:]),
        part=SCORE,
    ),
    Slip(
        "added inside the inner loop",
        "The score is added to k times for each row. Move that line out of the loop over m.",
        lambda b, X, y: len(b) * score(b, X, y),
        part=SCORE,
    ),
    *hessian_slips(HESSIAN),
    Slip(
        "last row only",
        "The Hessian holds only the last row's share. Add to it with `+=` or `-=`.",
        lambda b, X, y: hessian(b, X[-1:], y[-1:]),
        part=HESSIAN,
    ),
    Slip(
        "same index twice",
        "Entry (j, m) has xⱼxⱼ. One of the two indices should be m.",
        lambda b, X, y: -np.outer(variances(b, X) @ X**2, np.ones(len(b))),
        part=HESSIAN,
    ),
]
NAN_P = not_finite(
    "overflow in exp",
    "e^η overflows, and ∞/∞ is NaN. Write p as 1/(1 + e^−η), where 1/∞ is a harmless 0.",
    SCORE,
)

TASKS = [
    Task(
        sums,
        [
            Trial(ORDINARY, SLIPS),
            Trial(EXTREME, [overflow(LOGLIK), NAN_P], AT_EXTREMES),
        ],
        [
            "Once a row's η is known, find its p. Then a loop over j adds to the score, and "
            "a loop over m inside that adds to the Hessian.",
            "They are `score[j] += (y[i] - p) * X[i, j]` and "
            "`hessian[j, m] -= p * (1 - p) * X[i, j] * X[i, m]`.",
        ],
        parts=["log-likelihood", "score", "Hessian"],
    )
]
