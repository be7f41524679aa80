"""Exercise 7."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ...base.types import Vector
from ..importing import solution
from ..inputs import Draw, Formula, exactly, growing
from ..trials import Slip, Task, Trial

right = solution(7)
line_search, newton = right.line_search, right.newton
BOWL = Formula("lambda b: -np.sum(b**2)")


def too_far(draw: Draw, n: int, k: int) -> tuple:
    """A step toward the top of BOWL, which overshoots more as n grows."""
    beta = draw.numbers(k)
    return BOWL, beta, -beta * draw.among([1.5, 3.0, 5.0, 12.0, 50.0][:n])


def hill(draw: Draw, k: int) -> tuple:
    """−√(1 + b²) in each direction. From beyond |b| = 1, whole steps run away."""
    return (
        Formula("lambda b: -np.sum(np.sqrt(1 + b**2))"),
        Formula("lambda b: -b / np.sqrt(1 + b**2)"),
        Formula("lambda b: -np.diag((1 + b**2) ** -1.5)"),
        draw.among([-3.0, 0.9, 2.0], k) if draw.is_round else 3 * draw.numbers(k),
    )


def few_steps(draw: Draw, n: int, k: int) -> tuple:
    return *hill(draw, k), 1e-14, min(n, 3)


def to_the_top(draw: Draw, _: int, k: int) -> tuple:
    return *hill(draw, k), 1e-14, 50


def overlapping(draw: Draw, n: int, k: int) -> tuple | None:
    """The first k rows come again with the other label, so a maximum exists."""
    X = np.column_stack([np.ones(n), draw.numbers(n, k - 1)])
    y = draw.among([0.0, 1.0], n)
    if n < k or np.linalg.cond(X[:k]) > 100:
        return None
    return np.vstack([X, X[:k]]), np.concatenate([y, 1 - y[:k]])


def climb(
    move: Callable, f: Callable, g: Callable, H: Callable, beta: Vector, *limits: Any
) -> Vector:
    """Newton-Raphson, if each new β were move(f, β, the step)."""
    for _ in range(limits[1]):
        beta = move(f, beta, -np.linalg.solve(H(beta), g(beta)))
    return beta


SEARCH_SLIPS = [
    Slip(
        "share for point",
        "This is the share of the step that you kept. Return the point that it leads to.",
        lambda f, b, s: (line_search(f, b, s) - b)[0] / s[0],
    ),
    Slip(
        "step for point",
        "This is the shortened step. Return the point that it leads to, β + s.",
        lambda f, b, s: line_search(f, b, s) - b,
    ),
    Slip(
        "never shortened",
        "It takes the whole step, even when that ends lower than it began.",
        lambda f, b, s: b + s,
    ),
    Slip(
        "halved only once",
        "The step is halved at most once. Keep halving: use `while`, not `if`.",
        lambda f, b, s: b + s if f(b + s) >= f(b) else b + s / 2,
    ),
    Slip(
        "whole step not tried",
        "It halves the step before trying it. Try the whole step first: near the top, that "
        "is what makes Newton-Raphson fast.",
        lambda f, b, s: line_search(f, b, s / 2),
    ),
    Slip(
        "halved once too often",
        "It finds a good step, and then halves it again before returning.",
        lambda f, b, s: (b + line_search(f, b, s)) / 2,
    ),
    Slip(
        "search for a fall",
        "It shortens the steps that go up, as if f were a loss. We maximise, so shorten "
        "those that go down.",
        shows=lambda answer, f, b, s: np.allclose(answer, b) or f(answer) < f(b),
    ),
]
STRICT = Slip(
    "> for ≥",
    "A point that is exactly as high must be accepted. At the top no point is higher, so "
    "a search for a strict rise would never end.",
    lambda f, b, s: b + s / 2,
)
NAN = Slip(
    "NaN accepted",
    "It accepted a point at which f is NaN. Every comparison with NaN is False, so "
    "`while new < old` stops there. Loop while `not new >= old`.",
    lambda f, b, s: b + s,
)
NEWTON_SLIPS = [
    Slip(
        "logistic for any function",
        "`newton` climbs any function, and has no X or y. Call its own arguments, `f`, "
        "`gradient` and `curvature`. The logistic ones are for `fit_logistic`.",
        raises="missing 2 required|name '[Xy]' is not defined",
    ),
    Slip(
        "no line search",
        "It takes whole steps, and from this start they run away. Use your `line_search`.",
        partial(climb, lambda f, b, s: b + s),
    ),
    Slip(
        "point taken for step",
        "`line_search` returns the new β, and that has been added to the old one.",
        partial(climb, lambda f, b, s: b + line_search(f, b, s)),
    ),
    Slip(
        "never moves",
        "It returns the start. Is the stopping test the right way round, with s from "
        "`newton_step` as it is? And do you keep what `line_search` returns?",
        lambda f, g, H, start, *limits: start,
    ),
    Slip(
        "only one step",
        "It never gets beyond one step. Is the `return` inside the loop, or does each step "
        "set out from `start`?",
        lambda *inputs: newton(*inputs[:-1], 1),
    ),
    Slip(
        "Hessian found once",
        "Every step uses the Hessian at the start. Find it again at each new β.",
        lambda f, g, H, start, *limits: newton(
            f, g, lambda _: H(start), start, *limits
        ),
    ),
    Slip(
        "max_steps ignored",
        "It goes on past `max_steps`.",
        lambda *inputs: newton(*inputs[:-1], 100),
    ),
    Slip(
        "one step too many",
        "It takes max_steps + 1 steps. Look at `<` and `<=` in the loop's test.",
        lambda *inputs: newton(*inputs[:-1], inputs[-1] + 1),
    ),
    Slip(
        "no return after the loop",
        "It returns None when the steps run out. Return β there too.",
        shows=lambda answer, *inputs: answer is None,
    ),
]
NO_RULE = Slip(
    "no stopping rule",
    "It climbs on, although gᵀs ≤ tol at the start. Test that before each step.",
    shows=lambda answer, f, g, H, start, *limits: f(answer) > f(start),
)
PARABOLA = BOWL, Formula("lambda b: -2 * b"), Formula("lambda b: -2 * np.eye(len(b))")

TASKS = [
    Task(
        line_search,
        [
            Trial(growing(too_far), SEARCH_SLIPS),
            Trial(exactly((BOWL, [-1], [2])), [STRICT], "Now a tie."),
            Trial(
                exactly((Formula("lambda b: np.sum(np.log(b) - b)"), [3], [-5])),
                [NAN],
                "Now a step that leaves the domain of f.",
            ),
        ],
        [
            "Find f(β) once. Then halve the step for as long as β + s is not good enough.",
            "Write `while not f(beta + step) >= height`. Halve with `step = step / 2`, "
            "since `/=` would change the caller's array.",
        ],
    ),
    Task(
        newton,
        [
            Trial(growing(few_steps), NEWTON_SLIPS),
            Trial(growing(to_the_top)),
            Trial(exactly((*PARABOLA, [0.25], 0.2, 10)), [NO_RULE], "Now a loose tol."),
        ],
        [
            "It is your gradient ascent's loop, with another step and another test.",
            "In the loop, g is `gradient(beta)`, H is `curvature(beta)` and gᵀs is "
            "`g @ step`. Then `beta = line_search(f, beta, step)`.",
        ],
        tolerance=1e-6,
        floor=1e-6,
    ),
    Task(
        right.fit_logistic,
        [
            Trial(
                growing(overlapping),
                [
                    Slip(
                        "values for functions",
                        "`newton` needs functions of β, which it can call at each new "
                        "point. Give it `lambda beta: loglik(beta, X, y)`, and so on.",
                        raises="object is not callable|missing 2 required",
                    ),
                    Slip(
                        "a β for each row",
                        "Two shapes do not fit. β has an entry for each column of X, so "
                        "start from `np.zeros(X.shape[1])`.",
                        raises="core dimension|not aligned",
                    ),
                ],
            )
        ],
        [
            "`newton` calls its functions with β alone, but yours need X and y too.",
            "`lambda beta: loglik(beta, X, y)` is a function of β alone. Make three such.",
        ],
        tolerance=1e-4,
        floor=1e-3,
    ),
]
