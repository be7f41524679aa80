"""Columns that hold only 0 and 1."""

import numpy as np

from .types import Matrix, Vector


def is_dummy(x: Vector) -> bool:
    return bool(((x == 0) | (x == 1)).all())


def together_in(columns: Matrix) -> Matrix:
    """For each pair of 0/1 columns, whether some row has both."""
    ones = columns.astype(np.float32)
    return ones.T @ ones > 0
