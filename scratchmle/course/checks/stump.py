"""Exercise 10."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ...base.types import Matrix, Vector
from ..importing import solution
from ..inputs import Draw, growing
from ..trials import Slip, Task, Trial

right = solution(10)
predict, error_of = right.stump_predict, right.weighted_error
TIE = 1e-12


def any_stump(draw: Draw, X: Matrix) -> tuple:
    column = draw.among(list(range(X.shape[1])))
    return column, draw.among([*X[:, column], 0.0]), draw.among([1, -1])


def stump_and_rows(draw: Draw, n: int, k: int) -> tuple:
    X = draw.numbers(n, k)
    return any_stump(draw, X), X


def stump_and_data(draw: Draw, n: int, k: int) -> tuple:
    return *stump_and_rows(draw, n, k), draw.among([-1.0, 1.0], n), draw.shares(n)


def data(draw: Draw, n: int, k: int) -> tuple | None:
    _, X, y, w = stump_and_data(draw, n, k)
    return (X, y, w) if np.ptp(X, axis=0).all() and np.ptp(y) else None


def cuts(X: Matrix) -> list[tuple]:
    """Every stump that has a row on each side."""
    return [
        (column, threshold, sign)
        for column in range(X.shape[1])
        for threshold in np.unique(X[:, column])[:-1]
        for sign in (1, -1)
    ]


def is_best(
    stump: Any, X: Matrix, y: Vector, w: Vector, among: Callable = lambda stump: True
) -> bool:
    """Whether no cut is better. A search of midpoints, which are all cuts, passes too."""
    least = min(error_of(cut, X, y, w) for cut in cuts(X) if among(cut))
    return stump[2] in (1, -1) and error_of(stump, X, y, w) <= least + TIE


PREDICT_SLIPS = [
    Slip(
        "tie gives 0",
        "At the threshold itself, `np.sign` gives 0. The answer there is −sign.",
        lambda s, X: s[2] * np.sign(X[:, s[0]] - s[1]),
    ),
    Slip(
        "< for ≤",
        "A value exactly at the threshold is on the wrong side: x ≤ threshold gives −sign. "
        "The thresholds will be values from the data, so this happens every time.",
        lambda s, X: np.where(X[:, s[0]] < s[1], -s[2], s[2]),
    ),
    Slip(
        "sides swapped",
        "The sides are swapped. The answer is `sign` above the threshold.",
        lambda s, X: -predict(s, X),
    ),
    Slip(
        "sign ignored",
        "The stump's sign is not used. With sign = −1, the two answers change places.",
        lambda s, X: predict((*s[:2], 1), X),
    ),
    *(
        Slip(
            "0 for −1",
            "One side answers 0 or False. The answers are 1 and −1.",
            mistaken,
        )
        for mistaken in (
            lambda s, X: predict(s, X) > 0,
            lambda s, X: s[2] * (X[:, s[0]] > s[1]),
        )
    ),
    Slip(
        "row for column",
        "`X[column]` is a row of X. A column is `X[:, column]`.",
        lambda s, X: np.where(X[s[0]] <= s[1], -s[2], s[2]),
    ),
]
ERROR_SLIPS = [
    Slip(
        "right for wrong",
        "This is the weight of the rows that the stump gets right.",
        lambda *inputs: 1 - error_of(*inputs),
    ),
    Slip(
        "weights ignored",
        "This is the share of rows that are wrong. Add up those rows' weights.",
        lambda s, X, y, w: np.mean(predict(s, X) != y),
    ),
    Slip(
        "weights ignored",
        "This is the number of rows that are wrong. Add up those rows' weights.",
        lambda s, X, y, w: np.sum(predict(s, X) != y),
    ),
    Slip(
        "mean for sum",
        "This is divided by n, but the weights add up to 1 already. Use a sum.",
        lambda s, X, y, w: error_of(s, X, y, w) / len(y),
    ),
]
SEARCH_SLIPS = [
    Slip(
        "index for threshold",
        "The threshold is a row's number. It should be that row's value in the column.",
        shows=lambda s, X, y, w: is_best((s[0], X[s[1], s[0]], s[2]), X, y, w),
    ),
    Slip(
        "column not an int",
        "The column must be an int, so that it can be an index. An array of stumps turns "
        "it into a float: keep them in a list.",
        shows=lambda s, *_: len(s) == 3 and isinstance(s[0], float) and s[0] % 1 == 0,
    ),
    Slip(
        "worst for best",
        "This stump has the greatest error. `grid_search` maximises, so give it −ε.",
        shows=lambda s, X, y, w: is_best(s, X, -y, w),
    ),
    Slip(
        "one sign only",
        "Only stumps with sign = 1 are tried. Try −1 too.",
        shows=lambda s, X, y, w: (
            s[2] == 1 and is_best(s, X, y, w, lambda cut: cut[2] == 1)
        ),
    ),
    Slip(
        "one column only",
        "Only the first column is tried. Is the `return` inside the loop?",
        shows=lambda s, X, y, w: (
            s[0] == 0 and is_best(s, X, y, w, lambda cut: cut[0] == 0)
        ),
    ),
    Slip(
        "best forgotten for each column",
        "This is the best stump of the last column. Set the best error so far once, before "
        "all the loops.",
        shows=lambda s, X, y, w: (
            s[0] == X.shape[1] - 1 and is_best(s, X, y, w, lambda cut: cut[0] == s[0])
        ),
    ),
    Slip(
        "weights ignored",
        "This stump gets the fewest rows wrong. We want the least weight wrong.",
        shows=lambda s, X, y, w: is_best(s, X, y, np.ones(len(y))),
    ),
    Slip(
        "best so far not updated",
        "This is simply the last stump tried. When you find a better one, do you also "
        "remember its error?",
        shows=lambda s, X, y, w: (
            s[0] == X.shape[1] - 1 and s[1] in (X[-1, -1], X[:, -1].max())
        ),
    ),
    Slip(
        "not the best stump",
        "Another stump has a smaller weighted error. Do you try every column, every one of "
        "its values, and both signs?",
        shows=lambda s, X, y, w: s[2] in (1, -1) and error_of(s, X, y, w) > 0,
    ),
]

TASKS = [
    Task(
        predict,
        [Trial(growing(stump_and_rows), PREDICT_SLIPS)],
        [
            "Unpack it with `column, threshold, sign = stump`. Its values are `X[:, column]`.",
            "`np.where(test, a, b)` is a where the test is true, and b elsewhere.",
        ],
    ),
    Task(
        error_of,
        [Trial(growing(stump_and_data), ERROR_SLIPS)],
        [
            "`stump_predict(stump, X) != y` is True for each wrong row.",
            "Use that as an index into w, and sum.",
        ],
    ),
    Task(
        right.best_stump,
        [Trial(growing(data), SEARCH_SLIPS)],
        [
            "List every stump, with three loops. `np.unique` gives the values of a column.",
            "Your `grid_search` can choose from that list. It finds the highest, so give it "
            "`lambda stump: -weighted_error(stump, X, y, w)`.",
        ],
        parts=["column", "threshold", "sign"],
        accepts=is_best,
    ),
]
