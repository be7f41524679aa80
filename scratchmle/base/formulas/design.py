"""The matrix X. formulaic codes the categories and multiplies out the interactions."""

import math
from dataclasses import replace
from itertools import product
from typing import Any

import formulaic
import numpy as np
import pandas as pd
from formulaic.parser import types

from ..arrays import Features, in_rows
from ..errors import InputError, listing
from ..limits import MAX_PARAMETERS, check_parameter_count
from ..types import Matrix, Vector
from .empty_cells import Alias, find_aliases
from .factors import translated_errors
from .parsing import Term, Terms, columns_of, power_error
from .values import Categories, Values


class Design:
    def __init__(self, terms: Terms) -> None:
        self.terms = terms
        self.aliases: list[Alias] = []
        self.left_out: list[str] = []

    def learn(self, table: pd.DataFrame) -> None:
        for factor in self.terms.factors.values():
            factor.learn(table)
        values = self._values(table)
        self._check_powers()
        self._check_size(values)
        factors = [term.factors for term in self.terms.predictors]
        self.aliases = find_aliases(factors, values, self._multiply_out)
        self.left_out = []
        if self.aliases:
            first_row = {name: v.take(np.arange(1)) for name, v in values.items()}
            names = self._multiply_out(first_row, 1)[1]
            self.left_out = [names[place] for place in self._aliased()]

    def features(self, table: pd.DataFrame) -> Features:
        X, unsettled = self._build(self._values(table), len(table))
        if unsettled.any():
            columns = {
                name: table[name].iloc[unsettled.argmax()]
                for name in self._columns_of_interactions()
            }
            cell = ", ".join(f"{k} = {listing([v])}" for k, v in columns.items())
            raise InputError(
                f"The fit had no rows in the cell of {in_rows(table.index[unsettled])}, "
                f"such as {cell}, so it cannot predict there. Drop those rows, or fit "
                "without the interaction."
            )
        return X

    def what_if(self, table: pd.DataFrame, for_steps: pd.DataFrame) -> Matrix:
        """X, with the categories and the Trues and Falses taken from `for_steps`."""
        values = {
            name: factor.values(for_steps if factor.is_step else table, what_if=True)
            for name, factor in self.terms.factors.items()
        }
        X, unsettled = self._build(values, len(table))
        X.values[unsettled] = np.nan
        return X.values

    def of_terms(
        self, predictors: list[Term], table: pd.DataFrame
    ) -> tuple[Features, list[Term]]:
        """X if the formula had only these terms, in this order; and each column's term."""
        other, values = (
            Design(replace(self.terms, predictors=predictors)),
            self._values(table),
        )
        factors = [term.factors for term in predictors]
        other.aliases = find_aliases(factors, values, other._multiply_out)
        matrix, names, term_of_column = other._multiply_out(values, len(table))
        used = other._used(len(names))
        X = Features(matrix.take(used, axis=1), [names[place] for place in used])
        return X, [predictors[term_of_column[place]] for place in used]

    def _values(self, table: pd.DataFrame) -> dict[str, Values]:
        return {name: f.values(table) for name, f in self.terms.factors.items()}

    def _build(self, values: dict[str, Values], n_rows: int) -> tuple[Features, Vector]:
        """X, and which of its rows lie in an empty cell."""
        matrix, names, _ = self._multiply_out(values, n_rows)
        unsettled = np.zeros(n_rows, bool)
        for alias in self.aliases:
            unsettled |= alias.fails_in(matrix)
        first, used = int(self.terms.has_intercept), self._used(len(names))
        X = matrix.take(used, axis=1) if self.aliases else matrix[:, first:]
        return Features(X, [names[place] for place in used]), unsettled

    def _used(self, n_columns: int) -> Vector:
        first = int(self.terms.has_intercept)  # the model adds its own
        return np.setdiff1d(np.arange(first, n_columns), self._aliased())

    def _aliased(self) -> list[int]:
        return sorted(place for alias in self.aliases for place in alias.left_out)

    def _multiply_out(
        self, values: dict[str, Values], n_rows: int
    ) -> tuple[Matrix, list[str], Vector]:
        """Every column, the intercept too; their names; and the term that made each."""
        terms = [
            types.Term(
                [types.Factor(name, eval_method="lookup") for name in term.factors]
                + [types.Factor(text, eval_method="literal") for text in term.constants]
            )
            for term in self.terms.predictors
        ]
        with translated_errors(" + ".join(values)), np.errstate(all="ignore"):
            matrix = formulaic.Formula(terms, _ordering="none").get_model_matrix(
                pd.DataFrame(index=range(n_rows)),
                context={name: v.for_formulaic() for name, v in values.items()},
                na_action="ignore",
                output="numpy",
            )
        spec = matrix.model_spec
        widths = [len(term.columns) for term in spec.structure]
        term_of_column = np.repeat(np.arange(len(terms)), widths)
        return np.asarray(matrix, float), list(spec.column_names), term_of_column

    def _columns_of_interactions(self) -> list[str]:
        factors = {name for alias in self.aliases for name in alias.factors}
        return columns_of(f for f in self.terms.factors.values() if f.name in factors)

    def _check_powers(self) -> None:
        for name, power in self.terms.powers.items():
            if name in self.terms.factors and not self.terms.factors[name].is_step:
                raise power_error(name, power)

    def _check_size(self, values: dict[str, Values]) -> None:
        """Counts the columns from the levels alone: a:b spans 1, a, b and a·b."""
        widths: dict[frozenset[Any], int] = {}
        for term in self.terms.predictors:
            width = math.prod(values[name].width for name in term.factors)
            if width > MAX_PARAMETERS:
                check_parameter_count(width, _cure_for_size(values))
            # A factor that spans the intercept gives it, and its other columns.
            choices = [
                [(name, values[name].width - 1), (None, 1)]
                if values[name].spans_intercept
                else [(name, values[name].width)]
                for name in term.factors
            ]
            for choice in product(*choices):
                names = frozenset(name for name, _ in choice if name is not None)
                widths[names] = math.prod(width for _, width in choice)
        check_parameter_count(sum(widths.values()), _cure_for_size(values))


def _cure_for_size(values: dict[str, Values]) -> str:
    levels = {k: v.width for k, v in values.items() if isinstance(v, Categories)}
    if not levels:
        return "Use fewer terms."
    name = max(levels, key=levels.__getitem__)
    return (
        f"{name!r} has {levels[name]:,} levels. Leave it out if it is an ID, convert it "
        "if it holds numbers, or use fewer levels or interactions."
    )
