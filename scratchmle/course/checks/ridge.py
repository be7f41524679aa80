"""Exercise 9."""

from collections.abc import Callable

import numpy as np

from ...base.types import Matrix, Vector
from ..importing import solution
from ..inputs import Draw, exactly, growing
from ..trials import Slip, Task, Trial

right = solution(9)
ridge, normal_loglik = right.ridge, right.normal_loglik


def line(draw: Draw, n: int, k: int) -> tuple | None:
    X = np.column_stack([np.ones(n), draw.numbers(n, k - 1)])
    return (X, draw.numbers(n)) if n >= k > 1 and np.linalg.cond(X) < 100 else None


def line_and_alpha(draw: Draw, n: int, k: int) -> tuple | None:
    data = line(draw, n, k)
    return data and (
        *data,
        draw.among([0.3, 3.0]) if draw.is_round else draw.positive(),
    )


def point(draw: Draw, n: int, k: int) -> tuple | None:
    data = line(draw, n, k)
    return data and (draw.numbers(k), *data, draw.positive(), draw.positive())


def fit(beta: Vector, X: Matrix, y: Vector, sigma: float) -> float:
    return normal_loglik(0, sigma, y - X @ beta)


def with_prior(name: str, message: str, log_prior: Callable) -> Slip:
    return Slip(
        name, message, lambda b, X, y, s, tau: fit(b, X, y, s) + log_prior(b, tau)
    )


POSTERIOR_SLIPS = [
    with_prior(
        "penalised intercept",
        "The intercept has a prior too. Leave it out: the slopes are `beta[1:]`.",
        lambda b, tau: normal_loglik(0, tau, b),
    ),
    with_prior(
        "penalty's sign",
        "The log-prior is subtracted, which rewards large slopes. It is lower for them "
        "already, so add it.",
        lambda b, tau: -normal_loglik(0, tau, b[1:]),
    ),
    with_prior(
        "prior left out", "This is ℓ alone. Add the log-prior.", lambda b, tau: 0.0
    ),
    with_prior(
        "prior's constant left out",
        "The prior has lost its constant. `normal_loglik` includes it.",
        lambda b, tau: -b[1:] @ b[1:] / (2 * tau**2),
    ),
    Slip(
        "variance for σ",
        "`normal_loglik` takes a standard deviation: give it σ and τ, not their squares.",
        lambda b, X, y, s, tau: right.log_posterior(b, X, y, s**2, tau**2),
    ),
    Slip(
        "σ for τ",
        "The prior uses σ, which belongs to the noise. The slopes' spread is τ.",
        lambda b, X, y, s, tau: right.log_posterior(b, X, y, s, s),
    ),
]
RIDGE_SLIPS = [
    Slip(
        "penalised intercept",
        "The intercept is shrunk too, so adding 100 to every y would change the slopes. "
        "Set the penalty's entry (0, 0) to 0.",
        lambda X, y, a: np.linalg.solve(X.T @ X + a * np.eye(X.shape[1]), X.T @ y),
    ),
    Slip(
        "penalty's sign",
        "The penalty is subtracted from XᵀX, which pushes the slopes away from 0. Add it. "
        "In a Hessian, both have the minus: −(XᵀX + αP).",
        lambda X, y, a: ridge(X, y, -a),
    ),
    Slip(
        "α added everywhere",
        "α is added to every entry of XᵀX. It belongs on the diagonal: use `np.eye`.",
        lambda X, y, a: np.linalg.solve(X.T @ X + a, X.T @ y),
    ),
    Slip(
        "no penalty",
        "No slope is shrunk. Is αP added, and is only its entry (0, 0) set to 0?",
        lambda X, y, a: ridge(X, y, 0),
    ),
    Slip(
        "α times n",
        "The penalty is n times too strong, as if the squares were a mean and not a sum.",
        lambda X, y, a: ridge(X, y, a * len(y)),
    ),
    Slip(
        "α rounded",
        "α has lost its fraction, in an array of whole numbers. Make P an array of floats.",
        lambda X, y, a: ridge(X, y, int(a)),
    ),
]
WIDE = exactly(([[1, 2, 0], [1, 1, 3]], [1, 2], 0.5))

TASKS = [
    Task(
        right.least_squares,
        [
            Trial(
                growing(line),
                [
                    Slip(
                        "X solved for XᵀX",
                        "Only a square matrix can be inverted, and X is seldom square. "
                        "XᵀX always is.",
                        raises="must be square",
                    ),
                    Slip(
                        "Hessian's sign",
                        "Every entry has the wrong sign. The Hessian is −XᵀX, with a minus.",
                        lambda X, y: -right.least_squares(X, y),
                    ),
                ],
            )
        ],
        [
            "XᵀX is `X.T @ X`, and Xᵀy is `X.T @ y`.",
            "Give `newton_step` the gradient first, and then the Hessian, with its minus.",
        ],
        tolerance=1e-7,
        floor=1e-8,
    ),
    Task(
        right.log_posterior,
        [Trial(growing(point), POSTERIOR_SLIPS)],
        [
            "The residuals are a normal sample with mean 0, and so are the slopes.",
            "The first sum is `normal_loglik(0, sigma, y - X @ beta)`. The second is of "
            "`beta[1:]`.",
        ],
    ),
    Task(
        ridge,
        [
            Trial(growing(line_and_alpha), RIDGE_SLIPS),
            Trial(
                WIDE,
                about="Now more columns than rows, so that XᵀX alone has no inverse.",
            ),
        ],
        [
            "It is `least_squares`, with a matrix added to XᵀX.",
            "Make `P = np.eye(X.shape[1])`, and set `P[0, 0] = 0`.",
        ],
        tolerance=1e-7,
        floor=1e-8,
    ),
]
