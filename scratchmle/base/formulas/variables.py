"""The frame's columns as marginal effects see them: numbers, or levels with a base."""

from collections.abc import Hashable
from typing import Any

import pandas as pd
from formulaic.transforms.contrasts import TreatmentContrasts

from ..types import Matrix
from ..zero_one import is_dummy, together_in
from .factors import Factor
from .parsing import Terms
from .values import Categories


def describe_variables(
    terms: Terms, table: pd.DataFrame
) -> dict[str, list[Any] | None]:
    """For each column that X depends on, its levels with the base first, or None."""
    users: dict[str, list[Factor]] = {}
    for factor in terms.factors.values():
        for name in factor.columns:
            users.setdefault(name, []).append(factor)
    return {
        name: _levels(table, name, factors)
        for name, factors in users.items()
        if isinstance(table[name].iloc[0], Hashable)  # a column of lists has no levels
    }


def find_dummies(table: pd.DataFrame, variables: list[str]) -> tuple[list[str], Matrix]:
    """The 0/1 variables and, for each pair of them, whether some row has both."""
    numeric = [name for name in variables if table[name].dtype.kind in "bif"]
    names = [name for name in numeric if is_dummy(table[name].to_numpy())]
    return names, together_in(table[names].to_numpy(float))


def _levels(table: pd.DataFrame, name: str, factors: list[Factor]) -> list[Any] | None:
    column = table[name]
    if column.dtype.kind in "if":
        if not all(factor.is_step and factor.columns == [name] for factor in factors):
            return None
        steps = [step for factor in factors for step in _steps(factor, table)]
        # For C(age // 10) or I(age > 65), the lowest age of each step stands for it.
        levels = sorted(column.groupby(steps).min().tolist())
    else:
        levels = pd.Categorical(column).categories.tolist()
    for factor in factors:
        if factor.is_c_of_column:
            present = set(levels)
            return [level for level in _base_first(factor, table) if level in present]
    return levels


def _steps(factor: Factor, table: pd.DataFrame) -> list[Any]:
    values = factor.values(table)
    if isinstance(values, Categories):
        return [values.data.cat.codes.to_numpy()]
    return list(values.data.T)


def _base_first(factor: Factor, table: pd.DataFrame) -> list[Any]:
    values = factor.values(table)
    assert isinstance(values, Categories)
    contrasts = values.contrasts
    contrasts = contrasts() if isinstance(contrasts, type) else contrasts
    if not isinstance(contrasts, TreatmentContrasts):
        return list(values.levels)
    base = contrasts.get_drop_field(values.levels, reduced_rank=False)
    return sorted(values.levels, key=lambda level: level != base)
