"""The user's function on a few rows of its data, for minibatch steps and the warm start."""

import numpy as np

from ..base.errors import InputError
from ..base.types import Vector
from .custom_data import with_data
from .custom_function import UserFunction


def on_rows(
    whole: UserFunction, data: tuple, named: dict, rows: Vector
) -> tuple[UserFunction, tuple, dict]:
    """The function, with its positional and its named data, on just these rows."""
    if any(len(array) != whole.count for array in [*data, *named.values()]):
        raise not_by_rows_error()
    data = tuple(array[rows] for array in data)
    named = {name: array[rows] for name, array in named.items()}
    call = with_data(whole.function, "row_loglik", whole.parameters.values, data, named)
    try:
        batch = UserFunction(whole.function, call, whole.parameters, len(rows))
    except Exception as error:  # it did run on all the rows
        raise not_by_rows_error() from error
    expected = whole.at_start[rows]
    if batch.count != len(rows) or not np.allclose(
        batch.at_start, expected, equal_nan=True
    ):
        raise not_by_rows_error()
    return batch, data, named


def not_by_rows_error() -> InputError:
    return InputError(
        "solver='sgd' calls row_loglik on a few rows at a time, so it must give each row "
        "a term that depends on that row alone. This one does not: it may use a lag, a "
        "mean or a group's sum, or data that was not passed to fit. Pass each as a "
        "column of its own, or use solver='newton'."
    )
