"""Exercise 11."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from ...base.types import Matrix, Vector
from ..comparing import roughly
from ..importing import solution
from ..inputs import Draw, growing
from ..trials import Slip, Task, Trial
from .stump import any_stump, data, error_of, is_best, predict

right = solution(11)
vote, reweight = right.vote, right.reweight


def round_over(draw: Draw, n: int, _: int) -> tuple | None:
    is_wrong = draw.among([True, False], n)
    is_mixed = 0 < is_wrong.sum() < n
    return (draw.shares(n), is_wrong, draw.positive()) if is_mixed else None


def hard_data(draw: Draw, n: int, k: int) -> tuple | None:
    """No stump is perfect, and the first is better than a guess."""
    if (made := data(draw, n + 2, k)) is None:
        return None
    X, y, _ = made
    even = np.full(len(y), 1 / len(y))
    least = error_of(right.best_stump(X, y, even), X, y, even)
    return (X, y, min(n + 1, 4)) if 0 < least < 0.49 else None


def committee(draw: Draw, n: int, k: int) -> tuple:
    X, size = draw.numbers(n, k), min(n, 5)
    return [any_stump(draw, X) for _ in range(size)], draw.positive(size).tolist(), X


def follows(
    answer: Any,
    X: Matrix,
    y: Vector,
    n_rounds: int,
    update: Callable = reweight,
    total: float = 1.0,
) -> bool:
    """Stumps can tie, so go through the learner's own rounds, and check each in turn."""
    stumps, votes = answer
    w = np.full(len(y), total / len(y))
    for stump, alpha in zip(stumps, votes, strict=True):
        earned = vote(error_of(stump, X, y, w))
        if not (is_best(stump, X, y, w) and roughly(alpha, earned)):
            return False
        w = update(w, predict(stump, X) != y, alpha)
    return len(stumps) == n_rounds


def normalised(w: Vector) -> Vector:
    return w / w.sum()


def tally(stumps: list, votes: list, X: Matrix) -> Vector:
    return np.array(votes) @ [predict(stump, X) for stump in stumps]


VOTE_SLIPS = [
    Slip(
        "vote halved",
        "Many books have this ½, and then multiply by e^(−αyh). Here only the wrong rows are "
        "multiplied, by e^α, so α has no ½. The two give the same classifier.",
        lambda error: vote(error) / 2,
    ),
    Slip(
        "odds upside down",
        "The ratio is upside down. A smaller error should earn a larger vote.",
        lambda error: -vote(error),
    ),
    Slip(
        "odds for log-odds",
        "This is (1 − ε)/ε. Take its log.",
        lambda error: (1 - error) / error,
    ),
    Slip(
        "brackets left out",
        "This is log(1 − ε/ε), or log(1 − ε)/ε. The log is of the whole ratio.",
        shows=lambda answer, error: (
            answer == -np.inf or roughly(answer, np.log(1 - error) / error)
        ),
    ),
]
REWEIGHT_SLIPS = [
    Slip(
        "weights not renormalised",
        "The new weights do not add up to 1, so the next ε would not be a share. Divide "
        "them by their sum.",
        lambda w, wrong, a: w * np.exp(a * wrong),
    ),
    Slip(
        "right rows made heavier",
        "The rows that were right have gained weight. It is the wrong ones that should.",
        lambda w, wrong, a: reweight(w, ~wrong, a),
    ),
    Slip(
        "α counted twice",
        "The wrong rows are multiplied by e^α, and the right ones by e^−α too. That goes "
        "with a halved α. Here, leave the right rows alone.",
        lambda w, wrong, a: reweight(w, wrong, 2 * a),
    ),
    Slip(
        "old weights forgotten",
        "The old weights are not used, so the earlier rounds are forgotten. Multiply w.",
        lambda w, wrong, a: normalised(np.exp(a * wrong)),
    ),
    Slip(
        "α for e^α",
        "The wrong rows are multiplied by α. The factor is e^α.",
        lambda w, wrong, a: reweight(w, wrong, np.log(a)),
    ),
    Slip(
        "right rows zeroed",
        "The right rows have no weight left. Their factor is e^0 = 1, so `is_wrong` belongs "
        "inside the exp.",
        lambda w, wrong, a: normalised(w * wrong),
    ),
]
BOOST_SLIPS = [
    Slip(
        "pairs for two lists",
        "This is a list of (stump, vote) pairs. Return a list of stumps, and a list of votes.",
        shows=lambda answer, *inputs: follows(list(zip(*answer, strict=True)), *inputs),
    ),
    Slip(
        "one list for two",
        "The stumps and the votes are in the same list. `a = b = []` makes one list with "
        "two names.",
        shows=lambda answer, *inputs: answer[0] == answer[1],
    ),
    Slip(
        "error for vote",
        "The second list holds the errors. It should hold the votes that they earn.",
        shows=lambda answer, *inputs: follows(
            (answer[0], map(vote, answer[1])), *inputs
        ),
    ),
    Slip(
        "error for vote",
        "`reweight` is given the error ε. Give it the vote α.",
        shows=partial(
            follows, update=lambda w, wrong, a: reweight(w, wrong, w @ wrong)
        ),
    ),
    Slip(
        "weights never updated",
        "Every round sees the first weights, and so picks the same stump. Keep what "
        "`reweight` returns, and set the weights to 1/n only once, before the loop.",
        shows=partial(follows, update=lambda w, wrong, a: w),
    ),
    Slip(
        "right rows made heavier",
        "`reweight` is given the rows that are right. Compare with `!=`.",
        shows=partial(follows, update=lambda w, wrong, a: reweight(w, ~wrong, a)),
    ),
    Slip(
        "weights start at 1",
        "The first weights are 1 each, so ε is a count and not a share. Start them at 1/n.",
        shows=lambda answer, X, y, n: follows(
            (answer[0][:1], answer[1][:1]), X, y, 1, total=len(y)
        ),
    ),
    Slip(
        "rounds miscounted",
        "The rounds are right, but there are not `n_rounds` of them. Look at the loop's "
        "range, and at whether the `return` is inside it.",
        shows=lambda answer, X, y, n: follows(answer, X, y, len(answer[0])),
    ),
]
PREDICT_SLIPS = [
    Slip(
        "votes ignored",
        "Every stump has the same say. Multiply each one's answer by its vote.",
        lambda stumps, votes, X: right.boosted_predict(stumps, [1] * len(votes), X),
    ),
    Slip(
        "F for its sign", "This is F itself. Return 1 where F > 0, and else −1.", tally
    ),
    Slip(
        "tie gives 0",
        "Where the votes tie, `np.sign` gives 0, which is no label. Answer −1 there.",
        lambda *inputs: np.sign(tally(*inputs)),
    ),
    Slip(
        "≥ for >",
        "Where the votes tie, the answer should be −1.",
        lambda *inputs: np.where(tally(*inputs) >= 0, 1, -1),
    ),
    Slip(
        "last stump only",
        "Only the last stump counts. Add to F, with `+=`.",
        lambda stumps, votes, X: predict(stumps[-1], X),
    ),
    Slip(
        "0 for −1",
        "The answers are 0 or False where they should be −1.",
        lambda *inputs: tally(*inputs) > 0,
    ),
]

TASKS = [
    Task(
        vote,
        [Trial(growing(lambda draw, n, k: (draw.chance(),)), VOTE_SLIPS)],
        [
            "It is the log of the odds that the stump is right.",
            "Mind the brackets round 1 − ε.",
        ],
    ),
    Task(
        reweight,
        [Trial(growing(round_over), REWEIGHT_SLIPS)],
        [
            "In arithmetic, True counts as 1 and False as 0.",
            "`np.exp(alpha * is_wrong)` is e^α for the wrong rows, and 1 for the others.",
        ],
    ),
    Task(
        right.adaboost,
        [Trial(growing(hard_data), BOOST_SLIPS)],
        [
            "Before the loop, make the weights and two empty lists. Each round adds to both.",
            "A round ends with `w = reweight(w, stump_predict(stump, X) != y, alpha)`.",
        ],
        parts=["stumps", "votes"],
        accepts=follows,
    ),
    Task(
        right.boosted_predict,
        [Trial(growing(committee), PREDICT_SLIPS)],
        [
            "Start F at zeros, and loop over `zip(stumps, votes)`.",
            "Add `alpha * stump_predict(stump, X)` each time, and end with `np.where`.",
        ],
    ),
]
