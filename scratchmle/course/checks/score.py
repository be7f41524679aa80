"""Exercise 4."""

from collections.abc import Callable

import numpy as np

from ...base.types import Vector
from ..importing import solution
from ..inputs import Draw, Formula, growing
from ..trials import Slip, Task, Trial
from .logistic import AT_EXTREMES, BROADCAST, EXTREME, ORDINARY, sigmoid
from .shared import mean_for_sum, not_finite

right = solution(4)
score, numeric_gradient = right.score, right.numeric_gradient


def score_slips(part: int | None = None) -> list[Slip]:
    slips = [
        Slip(
            "p − y",
            "The score has p − y, which is the gradient of the loss, and points downhill. "
            "The gradient of ℓ has y − p.",
            lambda b, X, y: -score(b, X, y),
        ),
        mean_for_sum(score, 2),
        Slip(
            "gradient of the cross-entropy",
            "This is Xᵀ(p − y)/n, the gradient of the mean loss. Use y − p, and sum.",
            lambda b, X, y: -score(b, X, y) / len(y),
        ),
        Slip(
            "η for p",
            "The score has y − η, as in linear regression. Put η through the sigmoid.",
            lambda b, X, y: X.T @ (y - X @ b),
        ),
        Slip(
            "sign in the sigmoid",
            "The score has 1 − p where p should be. Check the sign inside exp.",
            lambda b, X, y: score(-b, X, y),
        ),
        Slip(
            "brackets left out",
            "This is Xᵀy − p. `@` goes before `-`, so put brackets round y − p.",
            lambda b, X, y: X.T @ y - sigmoid(X @ b),
        ),
        Slip(
            "x left out",
            "This adds up y − p alone. The chain rule multiplies each by its row's x.",
            lambda b, X, y: np.sum(y - sigmoid(X @ b)),
        ),
        Slip(
            "sigmoid's slope counted again",
            "There is an extra factor of p(1 − p). It cancels against the derivative of "
            "the log, which leaves y − p alone.",
            lambda b, X, y: (
                X.T @ ((y - sigmoid(X @ b)) * sigmoid(X @ b) * sigmoid(-X @ b))
            ),
        ),
        Slip(
            "column broadcasts",
            BROADCAST,
            lambda b, X, y: X.T @ (y - sigmoid(X @ b)[:, None]),
        ),
        Slip(
            "column broadcasts",
            BROADCAST,
            lambda b, X, y: X.T @ (y[:, None] - sigmoid(X @ b)),
        ),
    ]
    return [slip._replace(part=part) for slip in slips]


def curved(draw: Draw, _: int, k: int) -> tuple:
    f = Formula("lambda b: b[0] ** 3" if k == 1 else "lambda b: b[0] ** 3 + np.prod(b)")
    return f, draw.numbers(k), 0.5 if draw.is_round else 0.001


def one_sided(f: Callable, beta: Vector, h: float) -> list[float]:
    return [(f(beta + move) - f(beta)) / h for move in h * np.eye(len(beta))]


DIFFERENCE_SLIPS = [
    Slip(
        "entry for vector",
        "f is given one entry of β. It needs the whole of β, with that one entry moved.",
        raises="index to scalar variable",
    ),
    Slip(
        "every entry moved",
        "`beta + h` moves all the entries together, and gives one number. Loop over j, and "
        "move only entry j.",
        lambda f, b, h: (f(b + h) - f(b - h)) / (2 * h),
    ),
    Slip(
        "one-sided difference",
        "This is (f(β + h) − f(β))/h, whose error is about h. Step to both sides, and the "
        "error is about h².",
        one_sided,
    ),
    Slip(
        "one side not moved",
        "One of the two points is β itself. If you move one copy by +h, it takes −2h to "
        "reach the other side. And `a = b` does not copy an array: `a = b.copy()` does.",
        lambda f, b, h: np.divide(one_sided(f, b, h), 2),
    ),
    Slip(
        "h for 2h",
        "The difference is divided by h, but the two points are 2h apart.",
        lambda f, b, h: 2 * numeric_gradient(f, b, h),
    ),
    Slip(
        "multiplied for divided",
        "Python reads `a / 2 * h` as (a/2)·h. Write `a / (2 * h)`.",
        lambda f, b, h: numeric_gradient(f, b, h) * h**2,
    ),
    Slip(
        "every entry moved",
        "All the entries of β move together. Move only entry j, to find entry j.",
        lambda f, b, h: np.full(len(b), (f(b + h) - f(b - h)) / (2 * h)),
    ),
    Slip(
        "move not undone",
        "The earlier entries are still moved when you come to entry j. Start each from β.",
        lambda f, b, h: [(f(b + m) - f(b - m)) / (2 * h) for m in h * np.tri(len(b))],
    ),
]
USE_SIGMOID = not_finite(
    "overflow in exp", "exp overflows. Your `sigmoid` of exercise 3 is safe from that."
)

TASKS = [
    Task(
        score,
        [Trial(ORDINARY, score_slips()), Trial(EXTREME, [USE_SIGMOID], AT_EXTREMES)],
        [
            "Find every row's p first, with your `sigmoid`. y − p has shape (n,).",
            "`X.T` has shape (k, n), so `X.T @` an (n,) array is the sum that you want.",
        ],
    ),
    Task(
        numeric_gradient,
        [Trial(growing(curved), DIFFERENCE_SLIPS)],
        [
            "Loop over j, and call f twice for each. Leave `beta` itself as it is.",
            "In the loop, make `move = np.zeros(len(beta))`, set `move[j] = h`, and use "
            "`f(beta + move)` and `f(beta - move)`.",
        ],
        floor=1e-8,
    ),
]
