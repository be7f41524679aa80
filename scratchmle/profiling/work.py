"""The one piece of work that every rung of a ladder does."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..base.data import read_classes
from ..base.types import Matrix, Vector
from ..kernels.backend import NUMPY, Backend
from ..kernels.rows import Rows
from ..kernels.splits import whole_weights
from ..likelihood.design import make_pass
from ..likelihood.squares import SQUARES
from ..models import linear, ridge
from ..models.stump_backends import search_on
from ..models.stumps import stump_at
from .subjects import FIT, SUBJECTS, Subject, likelihood_tasks, some_point

ALPHA = 100.0  # large enough that a slip in the penalty changes ridge's answer
DERIVATIVES = ("log-likelihood", "gradient", "Hessian")


class Work(NamedTuple):
    title: str
    parts: Sequence[str]  # the names of the numbers or arrays in its answer
    # (backend, X, y) → the call to time. What comes before that call is not timed.
    prepare: Callable[[Backend, Matrix, Vector], Callable[[], Any]]
    signature: str = ""  # how a function of your own is called, if one can be
    arguments: Callable[[Matrix, Vector], tuple] = lambda X, y: (X, y)
    plain_loop: Callable[..., Any] | None = None  # it takes those arguments too
    kernel_trick: str = "cached blocks, vector instructions"


def work_for(name: str, order: int = 2, is_own: bool = False) -> Work:
    """A model's work. `order` is the highest derivative, if the work is a likelihood."""
    if name == "linear":
        return least_squares()
    if name == "ridge":
        return ridge_posterior()
    if name == "adaboost":
        return best_stump(with_sort=is_own)
    if SUBJECTS[name].tasks is not likelihood_tasks:
        return whole_fit(SUBJECTS[name])
    work = likelihood_sums(SUBJECTS[name], order)
    if name == "logistic":
        return work._replace(plain_loop=partial(plain_sums, order=order))
    return work


def likelihood_sums(subject: Subject, order: int) -> Work:
    def prepare(backend: Backend, X: Matrix, y: Vector) -> Callable[[], Any]:
        L = subject.on(backend).likelihood(X, y)
        phi, to_working = L.working(some_point(L)), L.to_user.inverse
        return lambda: to_working.pull_back(L.sums(phi, order))

    def arguments(X: Matrix, y: Vector) -> tuple:
        beta = some_point(subject.on(NUMPY).likelihood(X, y))
        return beta, with_ones(X), y.astype(float)

    parts = DERIVATIVES[: order + 1]
    return Work(", ".join(parts), parts, prepare, "(beta, X, y)", arguments)


def plain_sums(beta: Vector, X: Matrix, y: Vector, order: int) -> tuple:
    from ..kernels import plain_loop  # it exists only if the kernels were built

    return plain_loop.sums(beta, X, y, order)[: order + 1]


def least_squares() -> Work:
    def prepare(backend: Backend, X: Matrix, y: Vector) -> Callable[[], Any]:
        products = products_on(backend, X, y)
        return lambda: linear.normal_equations(*products())

    return Work(
        "X'X and X'y, then the coefficients",
        ["coefficients"],
        prepare,
        "(X, y)",
        lambda X, y: (with_ones(X), y),
    )


def ridge_posterior() -> Work:
    def prepare(backend: Backend, X: Matrix, y: Vector) -> Callable[[], Any]:
        products = products_on(backend, X, y)
        penalty = ALPHA * np.diag([0] + [1] * X.shape[1])  # none on the intercept

        def mean() -> Vector:
            gram, moment = products()
            return ridge.posterior(gram, moment, penalty)[0]

        return mean

    return Work(
        "X'X and X'y, then the penalised coefficients",
        ["coefficients"],
        prepare,
        "(X, y, alpha)",
        lambda X, y: (with_ones(X), y, ALPHA),
    )


def products_on(backend: Backend, X: Matrix, y: Vector) -> Callable[[], Any]:
    """A call that gives (XᵀX, Xᵀy), for X after a column of ones."""
    if backend == NUMPY:
        design = with_ones(X)
        return lambda: linear.products(design, y)
    p = X.shape[1]
    sums = make_pass(SQUARES, Rows(X, np.zeros(p), np.ones(p), y), [1 + p], backend)

    def products() -> tuple[Matrix, Vector]:
        _, score, hessian = sums(np.zeros(1 + p), 2)
        return -hessian, score  # at β = 0, those of −½ RSS are −XᵀX and Xᵀy

    return products


def best_stump(with_sort: bool) -> Work:
    """A function of your own has to sort the columns, so then every rung does."""

    def arguments(X: Matrix, y: Vector) -> tuple:
        weights = np.linspace(1, 3, len(y))  # uneven, as after round one
        return X, y, weights / weights.sum()

    def prepare(backend: Backend, X: Matrix, y: Vector) -> Callable[[], Any]:
        labels, weights = read_classes(X, y).y, whole_weights(arguments(X, y)[2])
        sorted_once = None if with_sort else search_on(backend, X, labels, 2, "error")

        def least_error() -> float:
            search = sorted_once or search_on(backend, X, labels, 2, "error")
            return stump_at(search(weights)[0]).error

        return least_error

    return Work(
        "sort, then find the best stump" if with_sort else "one round's best stump",
        ["least weighted error"],
        prepare,
        "(X, y, weights)",
        arguments,
        kernel_trick="skips bins of cuts that cannot win",
    )


def whole_fit(subject: Subject) -> Work:
    def prepare(backend: Backend, X: Matrix, y: Vector) -> Callable[[], Any]:
        return subject.tasks(subject.on(backend), X, y)[FIT]

    return Work(
        "the whole fit", ["fit"], prepare, kernel_trick="fused loops, fewer temporaries"
    )


def with_ones(X: Matrix) -> Matrix:
    return np.ascontiguousarray(np.column_stack([np.ones(len(X)), X]))
