"""The profiler's options, all checked before any work starts."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ..base.errors import InputError
from ..base.options import check_choice, check_count, check_flag
from .subjects import SUBJECTS

CENTRAL = ("linear", "ridge", "logistic", "adaboost")
LADDER_ROWS, TASK_ROWS, COLUMNS, PYTHON_SECONDS = 100_000, (1_000, 100_000), 10, 2.0
LEAST_ROWS, ROWS_PER_COLUMN = 100, 10  # with fewer, the classes may be separable
MAX_VALUES = 200_000_000  # 1.6 GB, and NumPy's fits hold several times that
WORKING_VECTORS = 10  # each as long as a column
PLOT_TYPES = (".png", ".svg", ".pdf")


def read_models(models: Any, every: Any, has_functions: bool) -> list[str]:
    check_flag("all", every)
    if every and models is not None:
        raise InputError("Ask for all the models or name some, but not both.")
    if every:
        models = list(SUBJECTS)
    elif models is None:
        models = "logistic" if has_functions else CENTRAL
    if callable(models):
        raise InputError("Give a function of your own by keyword: functions=.")
    names = _several("models", models)
    for name in names:
        check_choice("Each model", name, SUBJECTS)
    if has_functions and len(set(names)) > 1:
        raise InputError("Your functions do one model's work. Name that model alone.")
    return list(dict.fromkeys(names))


def read_sizes(rows: Any, columns: Any) -> tuple[list[int], list[int]]:
    """The numbers of rows and of columns, smallest first. Each goes with each."""
    rows, columns = _counts("rows", rows, LEAST_ROWS), _counts("columns", columns, 1)
    widest = columns[-1]
    if rows[-1] * (widest + WORKING_VECTORS) > MAX_VALUES:
        raise InputError(
            f"{rows[-1]:,} rows by {widest:,} columns would take too much memory. "
            f"Keep rows * (columns + {WORKING_VECTORS}) within {MAX_VALUES:,}."
        )
    if rows[0] < ROWS_PER_COLUMN * widest:
        raise InputError(
            f"{rows[0]:,} rows are too few to fit {widest:,} columns. Ask for "
            f"{ROWS_PER_COLUMN * widest:,} rows or more."
        )
    return rows, columns


def check_output(name: str, path: Any) -> None:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"{name} must be the name of a file, not {path!r}.")
    file = Path(path)
    if file.is_dir():
        raise InputError(f"{name} must name a file, but '{file}' is a folder.")
    if not file.parent.is_dir():
        raise InputError(f"Cannot write '{file}': there is no folder '{file.parent}'.")
    if not os.access(file if file.exists() else file.parent, os.W_OK):
        raise InputError(f"Cannot write '{file}': no permission. Choose another place.")


def check_plot(path: Any, n_sizes: int) -> None:
    check_output("plot", path)
    check_choice("The ending of the plot's name", Path(path).suffix.lower(), PLOT_TYPES)
    if n_sizes < 2:
        raise InputError("A scaling plot needs two or more sizes. Ask for more rows.")


def _counts(name: str, value: Any, at_least: int) -> list[int]:
    counts = _several(name, value)
    for count in counts:
        check_count(name, count, at_least)
    return sorted(set(map(int, counts)))


def _several(name: str, value: Any) -> list[Any]:
    if isinstance(value, str) or not isinstance(value, Iterable):
        return [value]
    if values := list(value):
        return values
    raise InputError(f"{name} is empty. Give at least one, or leave it out.")
