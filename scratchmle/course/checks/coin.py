"""Exercise 1."""

import numpy as np

from ..importing import solution
from ..inputs import Draw, Formula, exactly, growing
from ..trials import Slip, Task, Trial
from .shared import loss_for_loglik, mean_for_sum, not_finite

right = solution(1)


def tosses(draw: Draw, n: int, _: int) -> tuple:
    return (draw.among([0.0, 1.0], n),)


def p_and_tosses(draw: Draw, n: int, k: int) -> tuple:
    return draw.chance(), *tosses(draw, n, k)


def hill(draw: Draw, n: int, _: int) -> tuple:
    candidates = list(dict.fromkeys(draw.numbers(n).tolist()))
    return Formula(f"lambda p: -abs(p - {draw.chance() + 0.02:.2f})"), candidates


LOGLIK_SLIPS = [
    Slip(
        "first row only",
        "Only the first toss counts. Is the `return` inside the loop?",
        lambda p, x: right.coin_loglik(p, x[:1]),
    ),
    Slip(
        "1 − h for tails",
        "The number of tails is n − h. 1 − h is right only for a single toss.",
        lambda p, x: x.sum() * np.log(p) + (1 - x.sum()) * np.log(1 - p),
    ),
    mean_for_sum(right.coin_loglik, 1),
    loss_for_loglik(right.coin_loglik),
    Slip(
        "likelihood for its log",
        "This is the likelihood itself. Return its log, in which the product is a sum.",
        lambda p, x: np.exp(right.coin_loglik(p, x)),
    ),
    Slip(
        "heads and tails swapped",
        "Heads and tails are swapped. A 1 is a head, whose chance is p.",
        lambda p, x: right.coin_loglik(1 - p, x),
    ),
    Slip(
        "tails left out",
        "Only the heads are counted. Each tail adds log(1 − p).",
        lambda p, x: x.sum() * np.log(p),
    ),
    Slip(
        "tosses for tails",
        "log(1 − p) is counted for every toss. Count it for the tails alone: t = n − h.",
        lambda p, x: x.sum() * np.log(p) + len(x) * np.log(1 - p),
    ),
    *(
        Slip(
            "not the natural log",
            f"This is the log to base {base}. In statistics, log means `np.log`, to base e.",
            lambda p, x, base=base: right.coin_loglik(p, x) / np.log(base),
        )
        for base in (2, 10)
    ),
]
UNDERFLOW = not_finite(
    "product underflows",
    "The product of that many chances is below 1e-324, and rounds to 0 before you take "
    "its log. Take the logs first, and add them.",
)
ALL_AT_ONCE = Slip(
    "all candidates at once",
    "f takes one candidate, not the whole list. Call it on each in turn, as in "
    "`[f(c) for c in candidates]`.",
    raises="unsupported operand.*'list'",
)
SEARCH_SLIPS = [
    ALL_AT_ONCE,
    Slip(
        "lowest for highest",
        "This is the candidate at which f is lowest. We want the highest.",
        lambda f, candidates: min(candidates, key=f),
    ),
    Slip(
        "height for place",
        "This is the highest value of f. Return the candidate that gives it.",
        lambda f, candidates: max(map(f, candidates)),
    ),
    Slip(
        "index for candidate",
        "This is the best candidate's place in the list. Return the candidate itself.",
        lambda f, candidates: np.argmax(list(map(f, candidates))),
    ),
    Slip(
        "best so far not updated",
        "This is the last candidate, whatever f says. When you find a better one, do you "
        "also remember its height?",
        lambda f, candidates: candidates[-1],
    ),
    Slip(
        "best starts at zero",
        "No candidate was ever chosen. Does your best height so far start at 0? Here f is "
        "always negative, as a log-likelihood often is, so start at `-np.inf`.",
        shows=lambda answer, f, candidates: answer in (None, 0, candidates[0]),
        raises="^UnboundLocalError",
    ),
]

TASKS = [
    Task(
        right.coin_loglik,
        [
            Trial(growing(p_and_tosses), LOGLIK_SLIPS),
            Trial(exactly((0.25, [1] * 1000)), [UNDERFLOW], "Now a thousand tosses."),
        ],
        [
            "The tosses are 1s and 0s, so their sum is the number of heads.",
            "h is `np.sum(tosses)`, t is `len(tosses) - h`, and log is `np.log`.",
        ],
    ),
    Task(
        right.grid_search,
        [
            Trial(growing(hill), SEARCH_SLIPS),
            Trial(
                lambda: iter(
                    [(Formula("lambda ab: ab[0] - ab[1]"), [(1, 2), (2, 2), (3, 1)])]
                ),
                [
                    ALL_AT_ONCE._replace(
                        shows=lambda answer, f, candidates: answer is not None
                    )
                ],
                about="A candidate need not be a number.",
            ),
        ],
        [
            "Find f(candidate) for each one, and keep the candidate whose value is highest.",
            "With `heights = [f(c) for c in candidates]`, `np.argmax(heights)` is the "
            "winner's place in the list.",
        ],
    ),
    Task(
        right.coin_mle,
        [
            Trial(
                growing(tosses),
                [
                    Slip(
                        "count for share",
                        "This is the number of heads. p is their share of all the tosses.",
                        np.sum,
                    ),
                    Slip(
                        "odds for chance",
                        "This is h/t, the odds. The chance is h/(h + t).",
                        lambda x: x.sum() / (len(x) - x.sum()),
                    ),
                    Slip(
                        "heads and tails swapped",
                        "This is the share of tails. A 1 is a head, whose chance is p.",
                        lambda x: 1 - x.mean(),
                    ),
                    Slip(
                        "grid for calculus",
                        "This is near the top, as a grid's best point would be. Solve "
                        "ℓ′(p) = 0 on paper, and return that exact formula.",
                        shows=lambda answer, x: abs(answer - x.mean()) <= 0.011,
                    ),
                ],
            )
        ],
        [
            "Multiply the equation through by p(1 − p), to get h(1 − p) = tp.",
            "So p = h/(h + t), the share of heads.",
        ],
    ),
]
