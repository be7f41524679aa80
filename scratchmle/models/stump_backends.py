"""AdaBoost's search and votes on each backend."""

from collections.abc import Sequence

import numpy as np

from ..base.arrays import Features
from ..base.types import Matrix, Vector
from ..kernels.backend import Backend
from ..kernels.splits import Search
from ..kernels.stump_loops import python_search, python_votes
from ..kernels.stump_passes import compiled_search, compiled_votes
from . import stumps


def search_on(
    backend: Backend, X: Matrix, y: Vector, n_classes: int, criterion: str
) -> Search:
    if backend.name == "cython":
        return compiled_search(X, y, n_classes, criterion, backend.threads)
    if backend.name == "python":
        return python_search(X, y, n_classes, criterion)
    return stumps.numpy_search(X, y, n_classes, criterion)


def votes_on(
    backend: Backend, X: Matrix, voters: Sequence[stumps.Stump], n_classes: int
) -> Matrix:
    if backend.name == "cython":
        return compiled_votes(X, voters, n_classes, backend.threads)
    if backend.name == "python":
        return python_votes(X, voters, n_classes)
    return stumps.numpy_votes(X, voters, n_classes)


def finite_values(X: Features) -> Matrix:
    """A comparison with NaN is quietly false, so no later sum would reveal one."""
    if not np.isfinite(X.values).all():
        X.check_finite()
    return X.values
