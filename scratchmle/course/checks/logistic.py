"""Exercise 3. The later logistic exercises use its inputs, and its slips."""

import numpy as np

from ...base.types import Matrix, Vector
from ..importing import solution
from ..inputs import Draw, exactly, growing
from ..trials import Slip, Task, Trial
from .shared import loss_for_loglik, mean_for_sum, not_finite

right = solution(3)
sigmoid, loglik = right.sigmoid, right.loglik


def beta_and_data(draw: Draw, n: int, k: int) -> tuple:
    return draw.numbers(k) / 2, draw.numbers(n, k), draw.among([0.0, 1.0], n)


ORDINARY = growing(beta_and_data)
EXTREME = exactly(*(([eta], [[1]], [y]) for eta in (1000, -1000) for y in (0, 1)))
AT_EXTREMES = "Now η = ±1,000."


def every_pair(beta: Vector, X: Matrix, y: Vector) -> list[float]:
    """What an (n, 1) array against an (n,) one gives, in each usual way to write ℓ."""
    eta = X @ beta
    products, softplus = np.outer(y, eta).sum(), np.logaddexp(0, eta).sum()
    return [products - len(y) * softplus, products - softplus]


BROADCAST = (
    "Every y has met every row's η: n² terms, where there should be n. An (n, 1) array "
    "and an (n,) array broadcast to (n, n), with no error. Leave out the reshape, so that "
    "y and η both have shape (n,)."
)


def loglik_slips(part: int | None = None) -> list[Slip]:
    slips = [
        mean_for_sum(loglik, 2),
        loss_for_loglik(loglik),
        Slip(
            "cross-entropy for log-likelihood",
            "This is −ℓ/n, the cross-entropy. Turn the sign round, and sum over the rows.",
            lambda b, X, y: -loglik(b, X, y) / len(y),
        ),
        Slip(
            "labels swapped",
            "The labels are swapped: p is the chance of y = 1. Check the sign of η.",
            lambda b, X, y: loglik(b, X, 1 - y),
        ),
        Slip(
            "zeros left out",
            "Only the rows with y = 1 count. A row with y = 0 adds log(1 − p).",
            lambda b, X, y: y @ np.log(sigmoid(X @ b)),
        ),
        Slip(
            "labels taken as ±1",
            "−log(1 + e^(−yη)) is for labels of ±1, and these are 0 and 1. Use 2y − 1.",
            lambda b, X, y: -np.logaddexp(0, -y * (X @ b)).sum(),
        ),
        Slip(
            "sign inside the log",
            "This has log(1 + e^−η). Beside yη, the term is log(1 + e^η).",
            lambda b, X, y: loglik(b, X, y) + np.sum(X @ b),
        ),
        Slip(
            "log added",
            "log(1 + e^η) is added, and should be subtracted.",
            lambda b, X, y: 2 * y @ X @ b - loglik(b, X, y),
        ),
        Slip(
            "p for η",
            "p stands where η should. In yη − log(1 + e^η), η is Xβ, with no sigmoid.",
            lambda b, X, y: loglik(np.ones(1), sigmoid(X @ b)[:, None], y),
        ),
        Slip(
            "* for @",
            "`X * beta` multiplies entry by entry, and has the shape of X. η needs one sum "
            "for each row, which is `X @ beta`.",
            lambda b, X, y: np.sum(y * (X * b) - np.logaddexp(0, X * b)),
        ),
        Slip(
            "first row only",
            "Only the first row counts. Is the `return` inside the loop?",
            lambda b, X, y: loglik(b, X[:1], y[:1]),
        ),
        Slip("column broadcasts", BROADCAST, lambda *inputs: every_pair(*inputs)[0]),
        Slip("column broadcasts", BROADCAST, lambda *inputs: every_pair(*inputs)[1]),
    ]
    return [slip._replace(part=part) for slip in slips]


EXTREME_SLIPS = [
    not_finite(
        "overflow in exp",
        "e^η overflows, or p rounds to exactly 0 or 1 and its log is −∞. Never form either: "
        "write ℓ in terms of η, and let `np.logaddexp(0, eta)` find log(1 + e^η).",
    ),
    Slip(
        "clipped",
        "The answer is finite, but too near 0. Clipping p or η, or adding a small number "
        "inside the log, puts a floor under ℓ, and a climb that starts there finds no "
        "slope. Write ℓ in terms of η, with `np.logaddexp(0, eta)` for log(1 + e^η).",
        shows=lambda answer, b, X, y: loglik(b, X, y) + 1 < answer < -1,
    ),
]

TASKS = [
    Task(
        sigmoid,
        [
            Trial(
                growing(lambda draw, n, k: (draw.numbers(n),)),
                [
                    Slip(
                        "sign in the sigmoid",
                        "This is 1 − p: it falls as η rises. Check the sign inside exp.",
                        lambda eta: sigmoid(-eta),
                    ),
                    Slip(
                        "brackets left out",
                        "This is 1/1 + e^−η. Put brackets round the whole denominator.",
                        lambda eta: 1 + np.exp(-eta),
                    ),
                ],
            ),
            Trial(
                exactly(([1000],), ([-1000],), ([-1000, 0, 1000],)),
                [
                    not_finite(
                        "overflow in exp",
                        "exp overflows, and ∞/∞ is NaN. Divide above and below by e^η, or "
                        "use log p = −log(1 + e^−η), which is `-np.logaddexp(0, -eta)`.",
                    )
                ],
                AT_EXTREMES,
            ),
        ],
        [
            "`np.logaddexp(a, b)` is log(e^a + e^b), and never overflows.",
            "log p = −log(e^0 + e^−η). Find that, and then take its `np.exp`.",
        ],
    ),
    Task(
        loglik,
        [Trial(ORDINARY, loglik_slips()), Trial(EXTREME, EXTREME_SLIPS, AT_EXTREMES)],
        [
            "Use the second form, which needs no p. `X @ beta` is every row's η at once.",
            "log(1 + e^η) is `np.logaddexp(0, eta)`. Subtract it from `y * eta`, and sum.",
        ],
    ),
]
