"""From a formula and a data frame to X and y, through formulaic."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from .arrays import DATE_CURE, Features, as_column, check_not_empty, in_rows
from .data import check_same_index
from .errors import InputError, listing
from .options import check_choice


class Formula:
    """A formula, with what it learned from its first frame, such as the categories."""

    def __init__(
        self, text: str, frame: Any, missing: str, more: dict[str, Any]
    ) -> None:
        check_choice("missing", missing, ("raise", "drop"))
        with _translated_errors():
            parsed = (
                _formulaic().Formula(  # "y ~ ." stands for the frame's other columns
                    text,
                    _context={"__formulaic_variables_available__": _columns(frame)},
                )
            )
        if not (
            hasattr(parsed, "lhs")
            and hasattr(parsed.rhs, "required_variables")
            and len(parsed.lhs) == 1
        ):
            raise InputError(
                f"A formula has one response, as in 'y ~ a + b', unlike {text!r}."
            )
        self.text, self.missing = text, missing
        self.response, self.predictors = parsed.lhs, parsed.rhs
        self.has_intercept = any(str(term) == "1" for term in parsed.rhs)
        self.more_columns = {k: v for k, v in more.items() if isinstance(v, str)}
        self.spec: Any = None

    def read(self, frame: Any, more: dict[str, Any]) -> "Rows":
        """X, y, and such vectors as `event`, each given as itself or by a column's name."""
        more = {k: v for k, v in (self.more_columns | more).items() if v is not None}
        named = {k: v for k, v in more.items() if isinstance(v, str)}
        table = _as_pandas(frame, [self.response, self.predictors], named.values())
        check_same_index(frame=frame, **more)
        vectors = {
            k: table[named[k]].to_numpy() if k in named else as_column(v, k, len(table))
            for k, v in more.items()
        }
        complete = _complete_rows(
            table, self.missing == "drop", "Pass missing='drop' to leave them out"
        )
        table = _plain(table[complete])
        check_not_empty((len(table), 1), "The frame, without its incomplete rows,")
        vectors = {
            k: np.array(v[complete].tolist()) if v.dtype == object else v[complete]
            for k, v in vectors.items()
        }
        return Rows(
            self._design(table), self._y(table), vectors, int((~complete).sum())
        )

    def new_rows(self, frame: Any) -> Features:
        table = _as_pandas(frame, [self.predictors], ())
        _complete_rows(table, False, "Drop those rows")
        return self._design(_plain(table))

    def _design(self, table: Any) -> Features:
        with _translated_errors():
            source = self.predictors if self.spec is None else self.spec
            matrix = _formulaic().model_matrix(
                source, table, context={}, na_action="ignore", output="numpy"
            )
        if self.spec is None:
            self.spec = matrix.model_spec
        first = int(self.has_intercept)  # the model adds its own
        return Features(
            np.asarray(matrix, dtype=float)[:, first:],
            list(self.spec.column_names[first:]),
        )

    def _y(self, table: Any) -> Any:
        name = str(self.response[0].factors[0].expr)
        # Labels stay as they are.
        if name in table and len(self.response[0].factors) == 1:
            return table[name].to_numpy()
        with _translated_errors():
            y = _formulaic().model_matrix(
                self.response, table, context={}, na_action="ignore", output="numpy"
            )
        if y.shape[1] != 1:
            raise InputError(
                f"The response {name!r} makes {y.shape[1]} columns. Name the column itself."
            )
        return np.asarray(y)[:, 0]


class Rows(NamedTuple):
    X: Features
    y: Any
    more: dict[str, Any]
    n_dropped: int


def _formulaic() -> Any:
    try:
        import formulaic
    except ImportError as error:
        raise ImportError(
            'Formulas need formulaic: from a clone, pip install ".[formulas]".'
        ) from error
    return formulaic


@contextmanager
def _translated_errors() -> Iterator[None]:
    errors = _formulaic().errors
    with (
        warnings.catch_warnings(action="error", category=errors.DataMismatchWarning),
        np.errstate(all="ignore"),
    ):
        try:
            yield
        except (
            errors.DataMismatchWarning
        ) as warning:  # it would count as the base level
            raise InputError(
                "A column has a category that the fit never saw. Drop or recode those "
                f"rows. ({warning})"
            ) from None
        except errors.FormulaicError as error:
            raise InputError(f"The formula cannot be used: {error}") from error


def _as_pandas(frame: Any, sides: list[Any], others: Any) -> Any:
    """The columns of any data frame that the formula mentions."""
    import pandas as pd

    present = _columns(frame)
    names = dict.fromkeys(
        [*(name for side in sides for name in _variables(side, present)), *others]
    )
    if absent := [name for name in names if name not in present]:
        raise InputError(
            f"The frame has no column {listing(absent)}. It has {listing(present, 12)}."
        )
    if isinstance(frame, pd.DataFrame):
        return frame[list(names)].reset_index(drop=True)
    rows = range(len(frame[present[0]]))
    return pd.DataFrame({name: np.asarray(frame[name]) for name in names}, rows)


def _columns(frame: Any) -> list[Any]:
    if not hasattr(frame, "columns") and not isinstance(frame, dict):
        raise InputError(f"A formula needs a data frame, not a {type(frame).__name__}.")
    return list(frame if isinstance(frame, dict) else frame.columns)


def _variables(side: Any, present: list[Any]) -> Iterator[str]:
    """The columns that one side uses. formulaic's own list misses the x in center(x)."""
    for factor in (factor for term in side for factor in term.factors):
        if factor.eval_method.value == "lookup":
            yield factor.expr
        elif factor.eval_method.value == "python":
            words = re.findall(
                r"`(.+?)`|Q\([\"'](.+?)[\"']\)|[\"'].*?[\"']|(?<![\w.])(\w+)\b(?!\()",
                factor.expr,
            )
            yield from (word for word in map("".join, words) if word in present)


def _complete_rows(table: Any, may_drop: bool, cure: str) -> Any:
    gaps = table.isna()
    incomplete = gaps.any(axis=1).to_numpy()
    if incomplete.any() and not may_drop:
        raise InputError(
            f"{listing(list(table.columns[gaps.any()]))} has NaN (missing values) in "
            f"{in_rows(np.flatnonzero(incomplete))}. {cure}, or fill in the values."
        )
    return ~incomplete


def _plain(table: Any) -> Any:
    """With NumPy's types for pandas' nullable ones, and no category that no row has."""
    table = table.reset_index(drop=True)
    for name, column in table.items():
        if column.dtype.kind in "mM":
            raise InputError(f"Column {name!r} holds dates or durations. {DATE_CURE}")
        if column.dtype == "category":
            table[name] = column.cat.remove_unused_categories()
        elif column.dtype.kind in "iu":  # so that a square cannot wrap around
            table[name] = column.astype("int64")
        elif not isinstance(column.dtype, np.dtype) or column.dtype == object:
            table[name] = column.astype(object).infer_objects()
    return table
