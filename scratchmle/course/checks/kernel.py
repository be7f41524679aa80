"""Exercise 14. Exercise 15 uses its slips of loops too."""

from collections.abc import Callable

import numpy as np

from ...base.types import Matrix, Vector
from ..trials import Slip, Task, Trial
from .logistic import AT_EXTREMES, EXTREME, ORDINARY, loglik, loglik_slips
from .shared import not_finite

ONE = np.ones(1)


def at(eta: Vector, y: Vector) -> float:
    """ℓ, if the rows had these η."""
    return loglik(ONE, eta[:, None], y)


def truncated(beta: Vector, X: Matrix, y: Vector) -> float:
    eta = np.zeros(len(y))
    for terms in (X * beta).T:
        eta = np.trunc(eta + terms)
    return at(eta, y)


def loop_slips(part: int | None = None) -> list[Slip]:
    """Each is known by the ℓ that it gives."""

    def slip(name: str, message: str, mistaken: Callable) -> Slip:
        return Slip(name, message, mistaken, part=part)

    return [
        slip(
            "accumulator not zeroed",
            "η carries over from each row to the next. Set it to 0 inside the loop over "
            "the rows, just before you add it up.",
            lambda b, X, y: at(np.cumsum(X @ b), y),
        ),
        slip(
            "last row only",
            "Only the last row counts. Add to the total with `+=`, inside the loop over the "
            "rows, and set it to 0 only once, before that loop.",
            lambda b, X, y: loglik(b, X[-1:], y[-1:]),
        ),
        slip(
            "last column only",
            "η holds only the last column's term. Add to it with `+=`.",
            lambda b, X, y: at(X[:, -1] * b[-1], y),
        ),
        slip(
            "first row skipped",
            "Row 0 is left out. Indices start at 0: `range(n)`.",
            lambda b, X, y: loglik(b, X[1:], y[1:]),
        ),
        slip(
            "last row skipped",
            "The last row is left out. `range(n)` stops at n − 1 by itself.",
            lambda b, X, y: loglik(b, X[:-1], y[:-1]),
        ),
        slip(
            "first column skipped",
            "Column 0 is left out of η. It is a column like any other: `range(k)`.",
            lambda b, X, y: loglik(b[1:], X[:, 1:], y),
        ),
        slip(
            "added inside the inner loop",
            "A row's term is added once for each column, while η is still unfinished. Move "
            "that line out of the inner loop.",
            lambda b, X, y: sum(at(eta, y) for eta in np.cumsum(X * b, axis=1).T),
        ),
        slip(
            "max left out",
            "The term −max(η, 0) is missing. log(1 + e^η) is max(η, 0) + log(1 + e^−|η|).",
            lambda b, X, y: loglik(b, X, y) + np.maximum(X @ b, 0).sum(),
        ),
        slip(
            "1 added twice",
            "`log1p(x)` is log(1 + x) already, so do not add 1 yourself.",
            lambda b, X, y: np.sum(
                y * (X @ b) - np.maximum(X @ b, 0) - np.log(2 + np.exp(-np.abs(X @ b)))
            ),
        ),
        slip(
            "int for double", "η has lost its fraction. Declare it `double`.", truncated
        ),
        *loglik_slips(part),
    ]


def overflow(part: int | None = None) -> Slip:
    return not_finite(
        "overflow in exp",
        "exp overflows, or a log meets 0. Only ever take `exp(-fabs(eta))`, which is at most "
        "1: log(1 + e^η) is max(η, 0) + log(1 + e^−|η|).",
        part,
    )


TASKS = [
    Task(
        loglik,
        [Trial(ORDINARY, loop_slips()), Trial(EXTREME, [overflow()], AT_EXTREMES)],
        [
            "Declare `i` and `j` as `Py_ssize_t`, and `eta` and `total` as `double`. Then "
            "write two `for` loops, just as you would in Python.",
            "In the loop over i, set `eta = 0`, and add `X[i, j] * beta[j]` for each j. The "
            "row's term is `y[i] * eta - max(eta, 0) - log1p(exp(-fabs(eta)))`.",
        ],
    )
]
