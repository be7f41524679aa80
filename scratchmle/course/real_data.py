"""What each exercise's ending needs: real data, and a table of the two answers."""

import numpy as np
from numpy.typing import ArrayLike

from ..base.types import Matrix, Vector
from ..report.tables import Table
from .files import TUTORIALS


def load(name: str) -> Vector:
    """One of the course's data sets. `load("iris")["sepal_width"]` is a column."""
    path = TUTORIALS / "data" / f"{name}.csv"
    return np.genfromtxt(path, delimiter=",", names=True, encoding="utf-8")


def tumours(standardised: bool = True) -> tuple[Matrix, Vector]:
    """X, with the columns 1, radius and texture; and y, which is 1 if malignant."""
    table = load("breast_cancer")
    measured = np.column_stack([table["mean_radius"], table["mean_texture"]])
    if standardised:
        measured = (measured - measured.mean(axis=0)) / measured.std(axis=0)
    return np.column_stack([np.ones(len(table)), measured]), table["malignant"].copy()


def compare(question: str, *rows: tuple[str | list[str], ArrayLike, ArrayLike]) -> None:
    """Print rows of (name, yours, the library's). Several names take as many numbers."""
    cells = [
        [str(name), f"{yours:.6g}", f"{theirs:.6g}"]
        for row in rows
        for name, yours, theirs in zip(*map(np.ravel, row), strict=True)
    ]
    print(Table(question, ["", "yours", "scratchmle"], cells))
