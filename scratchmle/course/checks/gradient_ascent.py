"""Exercise 5."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ...base.types import Vector
from ..importing import solution
from ..inputs import Draw, Formula, exactly, growing
from ..trials import Slip, Task, Trial

ascent = solution(5).gradient_ascent


def hill(draw: Draw, k: int) -> tuple[Formula, Vector]:
    """The gradient of a parabola, and a start that is not at its top."""
    top = draw.among([-3.0, 3.0, 4.0], k).tolist()
    return Formula(f"lambda b: np.array({top}) - b"), draw.numbers(k)


def few_steps(draw: Draw, n: int, k: int) -> tuple:
    return *hill(draw, k), 0.25, 1e-6, min(n, 8)


def to_the_top(draw: Draw, _: int, k: int) -> tuple:
    return *hill(draw, k), 0.25, 0.7 if draw.is_round else 1e-4, 100


def stopping_on(
    size: Callable, gradient: Callable, beta: Vector, rate: float, tol: float, most: int
) -> tuple[Vector, int]:
    """The climb, if it stopped once size(g, rate) ≤ tol."""
    n_steps = 0
    while n_steps < most and size(gradient(beta), rate) > tol:
        beta, n_steps = beta + rate * gradient(beta), n_steps + 1
    return beta, n_steps


def stops_on(name: str, message: str, size: Callable) -> Slip:
    return Slip(name, message, partial(stopping_on, size))


MISCOUNTED = [
    Slip(
        "steps miscounted",
        "β is right, but the count is out by one. Count the times that β changed: a loop's "
        "index starts at 0, and a test that stops the climb is not a step.",
        shows=lambda answer, *inputs: (
            np.allclose(answer[0], ascent(*inputs)[0])
            and abs(answer[1] - ascent(*inputs)[1]) == 1
        ),
    )
]
NO_ABS = stops_on(
    "no absolute value",
    "It stops when the gradient is negative, however steep. Compare |gⱼ| with tol.",
    lambda g, rate: g.max(),
)
ABS_OF_MAX = stops_on(
    "absolute value too late",
    "This tests |max gⱼ|, which misses a steep negative entry. Take `np.abs` first.",
    lambda g, rate: abs(g.max()),
)
STEP_SLIPS = [
    Slip(
        "descent for ascent",
        "It walks downhill. Gradient descent subtracts rate · g, to minimise a loss. We "
        "maximise, so add it.",
        lambda g, start, rate, tol, most: ascent(g, start, -rate, tol, most)[0],
        part=0,
    ),
    Slip(
        "gradient found once",
        "Every step uses the gradient at the start. Find it again at each new β.",
        lambda g, start, rate, tol, most: start + most * rate * g(start),
        part=0,
    ),
    Slip(
        "rate left out",
        "The step is the whole gradient. Multiply it by `rate`.",
        lambda g, start, rate, tol, most: ascent(g, start, 1, tol, most)[0],
        part=0,
    ),
    Slip(
        "only one step",
        "It never gets beyond one step. Is the `return` inside the loop, or does each step "
        "set out from `start`, and not from the last β?",
        lambda g, start, rate, tol, most: start + rate * g(start),
        part=0,
    ),
    Slip(
        "one step too many",
        "It takes max_steps + 1 steps. Look at `<` and `<=` in the loop's test.",
        lambda g, start, rate, tol, most: ascent(g, start, rate, tol, most + 1)[0],
        part=0,
    ),
    Slip(
        "one step too few",
        "It takes only max_steps − 1 steps. `range(1, n)` has n − 1 numbers.",
        lambda g, start, rate, tol, most: ascent(g, start, rate, tol, most - 1)[0],
        part=0,
    ),
    Slip(
        "max_steps ignored",
        "It goes on past `max_steps`. With a rate that is too large, it would never end.",
        lambda g, start, rate, tol, most: ascent(g, start, rate, tol, 1000)[0],
        part=0,
    ),
    Slip(
        "start ignored",
        "It sets out from zeros, and should set out from `start`.",
        lambda g, start, *rest: ascent(g, 0 * start, *rest)[0],
        part=0,
    ),
    Slip(
        "stopping test reversed",
        "It stops at once, where the ground is steep. It should stop where that is flat.",
        lambda g, start, *rest: start,
        part=0,
    ),
    Slip(
        "no return after the loop",
        "It returns None when the steps run out. Return β and the count there too.",
        shows=lambda answer, *inputs: answer is None,
    ),
    NO_ABS,
    *MISCOUNTED,
]
STOP_SLIPS = [
    stops_on(
        "no stopping rule",
        "It takes all `max_steps` steps, even on flat ground. Stop once max |gⱼ| ≤ tol.",
        lambda g, rate: np.inf,
    ),
    NO_ABS,
    ABS_OF_MAX,
    stops_on(
        "any for all",
        "It stops when one direction is flat. All of them must be: test the largest |gⱼ|.",
        lambda g, rate: np.abs(g).min(),
    ),
    stops_on(
        "stops on the step",
        "It stops when the step, rate · g, is small. A small rate would then stop it far "
        "from the top. Test g itself.",
        lambda g, rate: rate * np.abs(g).max(),
    ),
    stops_on(
        "length for largest entry",
        "It tests the length of g. That is a sound rule, but this one tests max |gⱼ|.",
        lambda g, rate: np.linalg.norm(g),
    ),
    Slip(
        "tests after the step",
        "It takes one more step after finding flat ground. Test g before you step.",
        lambda g, *rest: ascent(g, *rest)[0] + rest[1] * g(ascent(g, *rest)[0]),
        part=0,
    ),
    *MISCOUNTED,
]
AT_THE_TOP = exactly(
    (Formula("lambda b: 1 - b"), [1], 0.5, 1e-6, 10),
    (Formula("lambda b: 1 - b"), [0], 0.5, 1e-6, 0),
)

TASKS = [
    Task(
        ascent,
        [
            Trial(growing(few_steps), STEP_SLIPS),
            Trial(growing(to_the_top), STOP_SLIPS),
            Trial(AT_THE_TOP, MISCOUNTED, "Now a climb with no step to take."),
        ],
        [
            "Loop at most `max_steps` times. Each time, find g, test it, and then step.",
            "In `for n_steps in range(max_steps)`, n_steps is the number taken so far. If "
            "`np.max(np.abs(g)) <= tol`, return there. After the loop, the count is "
            "`max_steps`.",
        ],
        parts=["beta", "number of steps"],
    )
]
