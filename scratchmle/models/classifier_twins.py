"""Ask each classifier's NumPy reference and its twin the same small question.

Each `checked_...` function returns the backend to run: see kernels/agreement.py. A twin
cannot change while Python runs, so its answer is kept. NumPy's can, with an edit.
"""

import operator
from collections.abc import Callable
from functools import cache, partial
from types import FunctionType
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..base.counts import is_sparse
from ..base.types import Matrix, Vector
from ..kernels.agreement import after_disagreement, ask_unless_unedited, gives
from ..kernels.backend import NUMPY, Backend, compiled
from ..kernels.splits import whole_weights
from ..kernels.word_passes import compiled_totals
from . import stumps
from .stump_backends import search_on, votes_on

MOST_CLASSES = 3  # three try every formula, however many classes there are


# ---- AdaBoost


def checked_for_stumps(
    backend: Backend, asked: str, n_classes: int, criterion: str
) -> Backend:
    if backend.name == "numpy":
        return backend
    question = backend.name, min(n_classes, MOST_CLASSES), criterion
    # The question takes milliseconds, so one verdict serves until stumps.py is patched.
    now = _stump_definitions()
    if len(now) == len(_AS_IMPORTED) and all(map(operator.is_, now, _AS_IMPORTED)):
        agrees = _stumps_agree_as_imported(*question)
    else:
        agrees = _stumps_agree(*question)
    if agrees:
        return backend
    return after_disagreement(backend, asked, "search or vote of AdaBoost's stumps")


def _stump_definitions() -> list[object]:
    """All that stumps.py names. A notebook's autoreload swaps just a function's code."""
    named = [*vars(stumps).items(), *vars(stumps.Stump).items(), *stumps.PURITY.items()]
    found = [value for name, value in named if name[:2] != "__"]
    return found + [value.__code__ for value in found if type(value) is FunctionType]


_AS_IMPORTED = _stump_definitions()


def _stumps_agree(twin: str, n_classes: int, criterion: str) -> bool:
    return gives(
        lambda: _stump_answer(NUMPY, n_classes, criterion),
        _twin_stump_answer(Backend(twin), n_classes, criterion),
    )


def _stump_answer(backend: Backend, n_classes: int, criterion: str) -> Vector:
    """A search shows only its winner, so it takes many weightings to show a change."""
    rng, n = np.random.default_rng(0), 24
    X, y = rng.normal(size=(n, 3)).round(1), np.arange(n) % n_classes
    X[:, 2] = X[:, 0]  # so that cuts tie
    search = search_on(backend, X, y, n_classes, criterion)
    answer: list[ArrayLike] = []
    for unevenness in np.linspace(0, 3, 24):
        split, goes_left = search(whole_weights(rng.lognormal(0, unevenness, n)))
        answer += [split[:3], split.left, split.right, goes_left]

    # Each threshold is a value of X, which tells ≤ from <.
    voters = [
        stumps.Stump(i % 3, X[i, i % 3], y[i], y[i // 2], 0.06 * i, 4.0 ** (2 - i))
        for i in range(8)
    ]
    answer.append(votes_on(backend, X, voters, n_classes).ravel())
    return np.nan_to_num(np.concatenate(answer, dtype=np.float64))  # no cut is at ∞


_twin_stump_answer = cache(_stump_answer)
_stumps_agree_as_imported = cache(_stumps_agree)


# ---- The Gaussian classifier

POINTS = np.array([[0.1, 0.3], [2.2, -0.9], [-1.4, 2.8], [1, 0.5], [-4, -6], [30, 25]])


def checked_for_gaussians(backend: Backend, asked: str, fitted: Any) -> Backend:
    """`fitted` is the fit's `Gaussians`. The question is about others of its kind."""
    if backend.name == "numpy":
        return backend
    is_diagonal, is_shared = fitted.whiteners.ndim == 2, fitted.slopes is not None
    fields, twin_answer = _gaussian_question(is_diagonal, is_shared)

    def ask() -> bool:
        return len(fitted) == len(fields) and gives(
            lambda: _gaussian_answer(fitted._replace(**fields)), twin_answer
        )

    methods = [
        method
        for name, method in vars(type(fitted)).items()
        if callable(method) and not name.startswith("_")
    ]
    if ask_unless_unedited(("Gaussians", is_diagonal, is_shared), methods, ask):
        return backend
    return after_disagreement(backend, asked, "rule of the Gaussian classifier")


@cache
def _gaussian_question(
    is_diagonal: bool, is_shared: bool
) -> tuple[dict[str, Matrix | None], Vector]:
    """Two classes try every formula."""
    means = np.array([[0.2, 0.1], [1.9, -1.1]])
    W = np.array([[[1.1, 0], [0.4, 0.8]], [[0.7, 0], [-0.3, 1.3]]])
    if is_shared:
        W = W[:1]
    fields = {
        "means": means,
        "crumbs": means / 64,
        "whiteners": W.diagonal(axis1=1, axis2=2).copy() if is_diagonal else W,
        "constants": np.array([-0.4, -1.3]),
        "origin": np.array([0.3, -0.2]) if is_shared else None,
        "slopes": 0.6 * means if is_shared else None,
    }
    return fields, _gaussian_answer(compiled().BayesRule(*fields.values()))


def _gaussian_answer(rule: Any) -> Vector:
    """These two methods call all the others."""
    return np.concatenate(
        [rule.posteriors(POINTS).ravel(), *rule.winners(POINTS, True)]
    )


# ---- Naive Bayes

COUNTS = np.array([[0, 1, 2.5], [3, 0, 700], [0, 0, 0], [1, 12, 0], [0.4, 5, 1]])
LABELS, WEIGHTS = np.array([0, 1, 2, 0, 2]), np.array([1, 0.3, 2, 40, 1.5])


def checked_for_words(
    backend: Backend, asked: str, reference: Callable[..., Matrix], X: Any
) -> Backend:
    """The question is sparse if X is, since an edit may suit only one kind."""
    if backend.name == "numpy":
        return backend
    kind: Callable = type(X) if is_sparse(X) else np.array
    counts, twin_answer = _word_question(kind)
    answer = partial(reference, counts, LABELS, WEIGHTS, MOST_CLASSES)
    ask = partial(gives, answer, twin_answer)
    if ask_unless_unedited(("words", kind), [reference], ask):
        return backend
    return after_disagreement(backend, asked, "word count of naive Bayes")


@cache
def _word_question(kind: Callable[[Matrix], Any]) -> tuple[Any, Matrix]:
    counts = kind(COUNTS)
    return counts, compiled_totals(counts, LABELS, WEIGHTS, MOST_CLASSES, threads=1)[0]
