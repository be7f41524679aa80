"""A formula, with all that it learned from its first frame.

The files beside this one load pandas and formulaic, so each method imports its own.
"""

from collections.abc import Iterator, Mapping
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Features, as_vector
from ..options import check_choice
from ..types import Matrix, Term, Vector


class Rows(NamedTuple):
    """The data of a fit."""

    X: Features
    y: Any
    more: dict[str, Any]
    n_dropped: int  # for missing values; rows of weight 0 are not counted
    kept: Vector  # True for each row of the frame that is used


class NewRows(NamedTuple):
    """Rows to predict."""

    X: Features
    offset: Vector | None  # the sum of the offset(...) terms
    kept: Vector


class LastTerm(NamedTuple):
    """A term, after all the others that do not contain it."""

    name: str
    X: Features
    own: list[int]  # its columns of X


def is_frame(table: Any) -> bool:
    return isinstance(table, Mapping) or (
        hasattr(type(table), "columns") and not isinstance(table, Features)
    )


class Formula:
    """The first `read` learns the types, levels and transforms. Nothing else changes it.

    `more` holds such vectors as `event`, each given as itself or by a column's name.
    """

    def __init__(
        self, text: str, frame: Any, missing: str, more: dict[str, Any]
    ) -> None:
        check_choice("missing", missing, ("raise", "drop"))
        if find_spec("formulaic") is None:
            raise ImportError("Formulas need formulaic: pip install formulaic.")
        from .design import Design
        from .frames import column_names, columns_among
        from .parsing import parse

        self.text, self.missing = text, missing
        self.more_columns = {k: v for k, v in more.items() if isinstance(v, str)}
        self.unnamed = [  # the vectors that no frame can give again
            k for k, v in more.items() if v is not None and not isinstance(v, str)
        ]
        self.has_own_offset = more.get("offset") is not None  # beside any offset(...)
        self._terms = parse(text, column_names(frame), columns_among(frame, more))
        self._design = Design(self._terms)
        self._types: dict[str, Any] | None = None
        self.response = self._terms.response.name
        self.offset_columns = self._terms.offset_columns
        self.has_intercept = self._terms.has_intercept
        self.has_offset_terms = bool(self._terms.offsets)
        self.classes: Vector | None = None  # if the response declares their order
        self.ranks: list[Any] | None = None  # if it declares them lowest to highest
        self.left_out: list[str] = []  # the columns of empty cells
        self.variables: dict[str, list[Any] | None] = {}  # a factor's levels, or None
        self.dummies: tuple[list[str], Matrix]  # see `find_dummies`

    def read(self, frame: Any, more: dict[str, Any]) -> Rows:
        """X, y and the other vectors, without incomplete rows or those of weight 0."""
        from .frames import select_rows

        more = self.more_columns | {k: v for k, v in more.items() if v is not None}
        table, vectors, n_dropped, kept = select_rows(
            frame, self._terms.columns, more, self.missing, self._fitted_columns()
        )
        if self._types is None:
            self._learn(table)
        table = self._typed(table)
        if (offset := self._offset(table)) is not None:
            if "offset" in vectors:
                offset = offset + as_vector(vectors["offset"], "offset")
            vectors["offset"] = offset
        y = self._terms.response.as_response(table)
        return Rows(self._design.features(table), y, vectors, n_dropped, kept)

    def new_rows(
        self, frame: Any, drop: bool = False, more: dict[str, Any] | None = None
    ) -> NewRows:
        """X for every row or, with `drop`, for the rows that the fit would use.

        Those are judged by the fit's columns that the frame has, and by `more`.
        """
        from .frames import column_names, every_row, select_rows

        needed = self._terms.x_columns + self._terms.offset_columns
        if drop:
            present = column_names(frame)
            named = {k: v for k, v in self.more_columns.items() if v in present}
            given = {k: v for k, v in (more or {}).items() if v is not None}
            table, _, _, kept = select_rows(
                frame, needed, named | given, self.missing, self._fitted_columns()
            )
        else:
            table = every_row(frame, needed)
            kept = np.ones(len(table), bool)
        table = self._typed(table)
        return NewRows(self._design.features(table), self._offset(table), kept)

    def each_term_last(self, frame: Any, kept: Vector) -> Iterator[LastTerm]:
        """For tests. Coded last, a term has a column for just what it adds to the rest."""
        from .frames import read_columns

        table = self._typed(read_columns(frame, self._terms.x_columns).loc[kept])
        terms = self._terms.predictors
        for term in terms:
            if term.factors:  # the intercept has none
                others = [t for t in terms if not set(term.factors) <= set(t.factors)]
                X, made_by = self._design.of_terms([*others, term], table)
                own = [j for j, maker in enumerate(made_by) if maker == term]
                yield LastTerm(":".join(term.factors), X, own)

    def takes(self, frame: Any) -> bool:
        """Whether this is a frame that has every column of the right side."""
        needed = self._terms.x_columns + self._terms.offset_columns
        return is_frame(frame) and set(needed) <= set(self.columns_of(frame))

    def has_variables(self, frame: Any) -> bool:
        """Whether the frame has every column that X is made from."""
        return set(self._terms.x_columns) <= set(self.columns_of(frame))

    def columns_of(self, frame: Any) -> list[str]:
        from .frames import column_names

        return column_names(frame) if is_frame(frame) else []

    def values_of(self, frame: Any, name: str) -> Vector:
        """One column, as an array."""
        from .frames import read_columns

        return read_columns(frame, [name])[name].to_numpy()

    def offset_with(self, frame: Any, kept: Vector, changes: Mapping[str, Any]) -> Term:
        """How much the offset(...) terms move when some columns are changed."""
        from .frames import read_columns, with_columns

        changes = {k: v for k, v in changes.items() if k in self._terms.offset_columns}
        if not changes:
            return 0.0
        table = read_columns(frame, self._terms.offset_columns).loc[kept]
        before, after = (
            self._offset(self._typed(t)) for t in (table, with_columns(table, changes))
        )
        assert before is not None and after is not None
        return after - before

    def design_with(
        self, frame: Any, kept: Vector, changes: Mapping[str, Any], jumps: bool = True
    ) -> Matrix:
        """X of the kept rows, with some columns set to a level or to a value for each.

        A spline continues past its fitted range. A row is NaN where it has no
        prediction: in an empty cell, or outside the domain of a function.
        For a derivative, pass jumps=False: C(age) and I(age > 65) then stay as they are.
        """
        from .frames import read_columns, with_columns

        table = read_columns(frame, self._terms.x_columns).loc[kept]
        changed = self._typed(with_columns(table, changes))
        return self._design.what_if(changed, changed if jumps else self._typed(table))

    def _learn(self, table: Any) -> None:
        from .column_types import held_to, learn_types
        from .variables import describe_variables, find_dummies

        types = learn_types(table, self._terms.only_in_c)
        given, table = table, held_to(types, table)
        for factor in [self._terms.response, *self._terms.offsets]:
            factor.learn(table)
        response = self._terms.response
        self.ranks = response.ranked_levels(given if response.is_column else table)
        self._design.learn(table)
        self.classes = self._terms.response.declared_order(table)
        self.left_out = self._design.left_out
        self.variables = describe_variables(self._terms, table)
        self.dummies = find_dummies(table, list(self.variables))
        self._types = types

    def _typed(self, table: Any) -> Any:
        from .column_types import held_to

        assert self._types is not None, "read() comes first"
        return held_to(self._types, table)

    def _fitted_columns(self) -> list[str]:
        return [*self._terms.columns, *self.more_columns.values()]

    def _offset(self, table: Any) -> Vector | None:
        offsets = [factor.as_vector(table) for factor in self._terms.offsets]
        return np.sum(offsets, axis=0) if offsets else None
