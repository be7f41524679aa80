"""What can go along a regression's x axis: a column of X, or of a formula's frame."""

from collections.abc import Mapping
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import Features, check_finite
from ..base.columns import select_columns
from ..base.errors import InputError, listing
from ..base.formulas import WhatIf
from ..base.types import Vector
from ..inference.fitted_rows import FittedRows
from ..models.new_rows import named_offsets
from .dots import weights_of
from .style import PLAIN, Axes

MOST_LEVELS = 60  # past this, their names cannot be read


class Variable(NamedTuple):
    name: str
    places: Vector  # each row's number or, for a factor, the position of its level
    levels: list[Any] | None = None

    def typical(self, weights: Vector) -> Any:
        """The median, which some row has; or a factor's commonest level."""
        if self.levels is not None:
            return self.levels[np.bincount(self.places, weights).argmax()]
        return float(
            np.quantile(self.places, 0.5, weights=weights, method="inverted_cdf")
        )

    def as_factor(self) -> "Variable":
        if self.levels is not None:
            return self
        levels, places = np.unique(self.places, return_inverse=True)
        return Variable(self.name, places, levels.tolist())


class Variables:
    """Those of a fit, in its rows."""

    def __init__(self, rows: FittedRows, with_offset: bool = True) -> None:
        self.formula, self.data = rows.formula, rows.likelihood.data
        self.names = self.data.X.names
        if self.formula is not None:
            self.frame = rows.frame_and_kept("are drawn by variable")[0]
            self.kept = rows.positions()[rows.counted]  # in the frame
            in_offset = self.formula.offset_columns if with_offset else []
            self.names = list(dict.fromkeys([*self.formula.variables, *in_offset]))
            self.named_offsets = named_offsets(rows.model, rows.given)

    def read(self, column: Any, option: str) -> Variable:
        """The column that `option` names."""
        if self.formula is None:
            (j,) = select_columns(self.data.X, [column], option)
            return Variable(self.names[j], self.data.X.values[:, j].astype(float))

        import pandas as pd

        from ..base.formulas.column_types import plain
        from ..base.formulas.frames import read_columns

        present = self.formula.columns_of(self.frame)
        if not isinstance(column, str) or column not in present:
            raise InputError(
                f"{option} must name a column of the frame, not {column!r}. It has "
                f"{listing(present, 12)}."
            )
        values = read_columns(self.frame, [column])[column].loc[self.kept]
        if values.isna().any():
            raise InputError(
                f"{column!r} has missing values in rows of the fit. Fill them in."
            )
        if (values := plain(values)).dtype.kind in "if":
            check_finite(numbers := values.to_numpy(float), f"Column {column!r}")
            variable = Variable(column, numbers)
            levels = self.formula.variables.get(column)
            if levels is not None and set(levels) == set(values):  # as in C(cylinders)
                return Variable(column, variable.as_factor().places, sorted(levels))
            return variable
        factor = pd.Categorical(values).remove_unused_categories()
        return Variable(column, factor.codes.astype(int), factor.categories.tolist())

    def is_stepped(self, name: str) -> bool:
        """Whether the formula makes categories of this number, as C(age // 10) does."""
        return self.formula is not None and self.formula.variables.get(name) is not None

    def of_model(self, column: Any, option: str) -> Variable:
        """Likewise, but only one that the fitted mean depends on."""
        variable = self.read(column, option)
        if variable.name not in self.names:
            raise InputError(
                f"{option} must name one of the model's variables, "
                f"{listing(self.names, 12)}, and not {column!r}."
            )
        return variable

    def held(self, at: Mapping[Any, Any] | None, drawn: list[str]) -> dict[str, Any]:
        """A value for each variable that is not drawn: that in `at`, or a typical one."""
        if not isinstance(at, Mapping | None):
            raise InputError(f"at must be a dict, such as {{'age': 40}}, not {at!r}.")
        weights = weights_of(self.data)
        others = [name for name in self.names if name not in drawn]
        held = {name: self.read(name, "x").typical(weights) for name in others}
        for column, value in (at or {}).items():
            name, _, levels = self.of_model(column, "at")
            if name in drawn:
                raise InputError(f"{name!r} is drawn, so at= cannot also hold it.")
            if levels is not None and not (np.ndim(value) == 0 and value in levels):
                raise InputError(
                    f"at must give {name!r} one of {listing(levels, 12)}, not {value!r}."
                )
            if levels is None and not (isinstance(value, Real) and np.isfinite(value)):  # type: ignore[call-overload]
                raise InputError(f"at must give {name!r} one number, not {value!r}.")
            held[name] = value
        return held

    def design(self, values: Mapping[str, Any], n_rows: int) -> Features:
        """X of made-up rows. Each variable has one value, or one for each row."""
        if self.formula is None:
            columns = [np.broadcast_to(values[name], n_rows) for name in self.names]
            return Features(np.column_stack(columns).astype(float), None)
        changes = {name: values[name] for name in self.formula.variables}
        return Features(self._copies(0, n_rows).design(changes), None)

    def offset(self, values: Mapping[str, Any], n_rows: int) -> Any:
        """Their offset: the median one, but for what the variables change in it."""
        if self.data.offset is None:
            return None
        median = Variable("offset", self.data.offset).typical(weights_of(self.data))
        if self.formula is None:
            return median
        row = int(np.argmax(self.data.offset == median))
        return median + self._copies(row, n_rows).offset_change(values)

    def _copies(self, row: int, count: int) -> WhatIf:
        positions = np.full(count, self.kept[row])
        return WhatIf(self.formula, self.frame, positions, self.named_offsets)


def as_text(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


def response_name(rows: FittedRows) -> str:
    if rows.formula is not None:
        return rows.formula.response
    return str(getattr(rows.arguments[1], "name", None) or "y")


def class_label(rows: FittedRows, k: int) -> str:
    return f"{response_name(rows)} = {rows.likelihood.data.classes[k]}"


def place_levels(ax: Axes, levels: list[Any] | None) -> None:
    """Name a factor's levels along the x axis."""
    if levels is None:
        return
    step = 1 + len(levels) // MOST_LEVELS
    names = [as_text(level) for level in levels[::step]]
    rotation = 90 if sum(map(len, names)) > 60 else 0
    ax.set_xticks(range(0, len(levels), step), names, rotation=rotation, **PLAIN)
    ax.set_xlim(-0.5, len(levels) - 0.5)
