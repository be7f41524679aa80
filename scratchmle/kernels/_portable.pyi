"""Types of what compiled.pyx offers. Every instruction set's build has the same."""

from collections.abc import Iterable, Sequence
from typing import Any

from ..base.types import Matrix, Vector
from .rows import Rows

def instruction_sets() -> list[str]: ...
def exp_and_logs(x: Vector, out: Matrix) -> None: ...

class Table:
    n_rows: int
    n_columns: int
    def __init__(self, X: Matrix) -> None: ...

class Workspace:
    def __init__(self, n_doubles: int) -> None: ...

class BlockedPass:
    def __init__(self, model: str, rows: Rows, widths: Sequence[int]) -> None: ...
    def sums(
        self,
        beta: Vector,
        order: int,
        start: int,
        stop: int,
        r: Vector | None = ...,
        checksums: Vector | None = ...,
    ) -> tuple[float, Vector | None, Matrix | None]: ...
    def predictors(self, beta: Vector, start: int, stop: int) -> Matrix: ...

class StumpSearch:
    def __init__(
        self, y: Vector, n_classes: int, n_columns: int, gini: bool
    ) -> None: ...
    def set_column(self, j: int, x: Vector, order: Vector) -> None: ...
    def tally(self, weights: Vector, start: int, stop: int) -> float: ...
    def best_cut(
        self, weights: Vector, best: float, tie: float
    ) -> tuple[int, int, Vector, Vector]: ...
    def rows_at(self, j: int, place: int) -> tuple[Any, ...]: ...

class Ballot:
    def __init__(self, stumps: Iterable[Any], n_classes: int) -> None: ...
    def count(self, X: Matrix, out: Matrix) -> Any: ...

class BayesRule:
    def __init__(
        self,
        means: Matrix,
        crumbs: Matrix,
        whiteners: Matrix,
        constants: Vector,
        origin: Vector | None,
        slopes: Matrix | None,
    ) -> None: ...
    def distances(self, X: Matrix) -> Matrix: ...
    def scores(self, X: Matrix) -> Matrix: ...
    def posteriors(self, X: Matrix) -> Matrix: ...
    def with_total(self, X: Matrix) -> tuple[Vector, Matrix]: ...
    def winners(
        self, X: Matrix, with_distance: bool
    ) -> tuple[Vector, Vector | None]: ...

class MixturePass:
    def __init__(self, X: Matrix, weights: Vector | None) -> None: ...
    def sums(
        self,
        constants: Matrix,
        means: Matrix,
        whiteners: Matrix,
        with_products: bool,
        start: int,
        stop: int,
    ) -> tuple[Vector, Matrix, Matrix, Matrix]: ...

def add_sparse_totals(
    starts: Vector,
    words: Vector,
    counts: Vector,
    y: Vector,
    weights: Vector,
    totals: Matrix,
) -> Any: ...
def fill_sparse_sums(
    starts: Vector, words: Vector, counts: Vector, table: Matrix, out: Matrix
) -> Any: ...
def add_dense_totals(X: Matrix, y: Vector, weights: Vector, totals: Matrix) -> Any: ...
def fill_dense_sums(X: Matrix, table: Matrix, out: Matrix) -> Any: ...
def padding() -> tuple[int, int, int]: ...
