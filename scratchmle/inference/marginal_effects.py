"""Average marginal effects: how E[y] moves with each variable, averaged over the rows.

For a number x, the chain rule goes through every column j that x enters, and every
linear predictor a:

    ∂E[y]/∂x = Σₐ ∂E[y]/∂ηₐ · Σⱼ βₐⱼ ∂xⱼ/∂x

For a factor, it is E[y] with every row at one level, less E[y] with all at the base.
Each effect comes with its gradient in θ, for the delta method.
"""

from copy import copy
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ..base.arrays import Features
from ..base.errors import InputError
from ..base.formulas import WhatIf
from ..base.types import Matrix, Term, Vector
from ..base.zero_one import is_dummy, together_in
from ..likelihood.family import Mean
from .covariance import row_lengths
from .dummies import factors_of_columns, group
from .estimates import Estimates, estimates_table
from .result import Result
from .surface import Surface

# A row for each class (or just one): the effect, and then its gradient in θ.
Effect: TypeAlias = Matrix


class Effects(NamedTuple):
    by_name: dict[str, Effect]
    notes: list[str]

    def table(self, result: Result, classes: Vector | None, level: float) -> Estimates:
        if not self.by_name:
            raise InputError("This model has no variable, so it has no effects.")
        effects, names = (
            np.stack(list(self.by_name.values()), axis=1),
            list(self.by_name),
        )
        title = result.heading("Average marginal effects")
        if classes is not None and len(effects) > 1:
            names = [f"{label}:{name}" for label in classes for name in names]
            title = "Average marginal effects on the probability of each class"
        effects = effects.reshape(len(names), -1)
        se = row_lengths(result.covariance.root_of(effects[:, 1:]))
        return estimates_table(
            title, names, effects[:, 0], se, result, level, self.notes
        )


def by_column(
    surface: Surface, weights: Vector, discrete: bool, result: Result
) -> Effects:
    """Each column of X is a variable. `weights` sum to 1."""
    X, names = surface.X.values, surface.X.names
    slopes = np.stack(
        [_column_slopes(surface, mean, weights) for mean in surface.means()], axis=1
    )
    effects = dict(zip(names, slopes, strict=True))
    if not discrete:
        return Effects(effects, [])

    notes, alone = [], []
    for factor in factors_of_columns(surface, result):
        on = factor[0] if _has_every_level(surface, X[:, factor]) else None
        base = _average(_at_level(surface, factor, on), weights, factor, on)
        for j in factor:
            effects[names[j]] = (
                _average(_at_level(surface, factor, j), weights, factor, j) - base
            )
        if on is not None:
            del effects[names[on]]
        if len(factor) == 1:
            alone.append(names[factor[0]])
        else:
            notes.append(_factor_note([names[j] for j in factor], on is not None))
    if alone:
        notes.insert(0, f"From 0 to 1: {', '.join(alone)}")
    return Effects(effects, notes)


def by_variable(
    surface: Surface, weights: Vector, discrete: bool, rows: WhatIf
) -> Effects:
    """Each column of the frame is a variable, which acts through all its terms."""

    def average_at(changes: dict[str, Any]) -> Effect:
        X = rows.design(changes)
        if not np.isfinite(X).all():
            return np.full_like(_average(surface, weights), np.nan)
        offset = surface.offset
        if offset is not None:
            offset = offset + rows.offset_change(changes)
        there = Surface(
            surface.family, surface.kept, surface.theta, Features(X, None), offset
        )
        return _average(there, weights)

    effects, notes, alone = {}, [], []
    factors = _factors_of_variables(rows, discrete)
    for name, levels in rows.formula.variables.items():
        base: dict[str, Any] = {}
        off: dict[str, Any] = {}
        if factor := factors.get(name):
            base = off = dict.fromkeys(factor, 0)
            has_base = _has_every_level(surface, rows.numbers(factor))
            if name == factor[0]:
                notes.append(_factor_note(factor, has_base))
            if has_base:
                base = off | {factor[0]: 1}
                if name == factor[0]:
                    continue

        if levels is not None:
            at = [average_at((off if k else base) | {name: k}) for k in levels]
            for level, there in zip(levels[1:], at[1:], strict=True):
                effects[f"{name}[T.{level}]"] = there - at[0]
            notes.append(f"{name}: from the level {levels[0]}")
            continue
        x = rows.numbers([name])[:, 0]
        if discrete and is_dummy(x):
            effects[name] = average_at(off | {name: 1}) - average_at(base | {name: 0})
            if not factor:
                alone.append(name)
        else:
            rates = _rates(rows, name, x, surface.X.values)
            effects[name] = np.array(
                [_slope(surface, m, weights, *rates) for m in surface.means()]
            )
    if alone:
        notes.append(f"From 0 to 1: {', '.join(alone)}")
    if undefined := [
        name for name, effect in effects.items() if np.isnan(effect).any()
    ]:
        notes.append(
            f"No effect for {', '.join(undefined)}: it would move some row into an empty "
            "cell, or out of a function's domain."
        )
    return Effects(effects, notes)


def _bends(mean: Mean, a: int) -> list[Term]:
    """The derivatives of ∂E[y]/∂ηₐ in each η."""
    return [mean.curvature[max(a, b)][min(a, b)] for b in range(len(mean.slope))]


def _column_slopes(surface: Surface, mean: Mean, weights: Vector) -> Matrix:
    """For each column j, the mean of ∂E[y]/∂xⱼ = Σₐ βₐⱼ ∂E[y]/∂ηₐ; and its gradient."""
    betas = surface.table[:, 1:]
    slopes = np.array([np.sum(weights * slope) for slope in mean.slope])
    on_x = [a for a, kept in enumerate(surface.kept) if kept != [0]]
    # θ matters twice: it moves each ∂E[y]/∂ηₐ, and βₐⱼ is one of its entries.
    moved = np.zeros((len(slopes), len(surface.theta)))
    for a in on_x:
        moved[a] = surface.total_gradient(_bends(mean, a), weights)
    picks = np.eye(1 + betas.shape[1])[1:]
    direct = np.hstack(
        [s * picks[:, kept] for s, kept in zip(slopes, surface.kept, strict=True)]
    )
    return np.column_stack([slopes @ betas, betas.T @ moved + direct])


def _slope(
    surface: Surface, mean: Mean, weights: Vector, rates: Matrix, offset_rate: Term
) -> Vector:
    """The same for one variable, where rates[i, j] is row i's ∂xⱼ/∂x."""
    eta_rates = surface.table[:, 1:] @ rates.T  # ∂ηₐ/∂x
    eta_rates[0] += offset_rate
    effect = sum(
        np.sum(weights * s * rate)
        for s, rate in zip(mean.slope, eta_rates, strict=True)
    )
    moving = np.flatnonzero(eta_rates.any(axis=1))
    bends = [
        sum(mean.curvature[max(a, b)][min(a, b)] * eta_rates[a] for a in moving)
        for b in range(len(eta_rates))
    ]
    direct = [
        np.append(0, (weights * slope) @ rates)[kept]
        for slope, kept in zip(mean.slope, surface.kept, strict=True)
    ]
    return np.append(
        effect, surface.total_gradient(bends, weights) + np.concatenate(direct)
    )


def _rates(rows: WhatIf, name: str, x: Vector, X: Matrix) -> tuple[Matrix, Term]:
    """∂X/∂x and ∂offset/∂x in each row, by central differences through the formula."""
    spread = x.std() or abs(x[0]) or 1.0
    step = 1e-5 * np.minimum(spread, np.abs(x))  # log x bends on the scale of x itself
    if x.min() <= 0 <= x.max():
        step = np.maximum(step, 1e-7 * spread)
    step = np.maximum(step, 16 * np.spacing(np.abs(x)))
    up, down = x + step, x - step
    ahead = (rows.design({name: up}, jumps=False) - X) / (up - x)[:, None]
    behind = (X - rows.design({name: down}, jumps=False)) / (x - down)[:, None]
    # At a jump, as in x // 10, or the end of a domain, only the other side has a slope.
    gentler = np.where(
        np.isnan(ahead) | (np.abs(behind) < np.abs(ahead)), behind, ahead
    )
    usual = np.ptp(X, axis=0) / (np.ptp(x) or 1.0)
    is_smooth = np.abs(ahead - behind) <= 100 * (np.abs(gentler) + usual)
    is_steep_end = np.isnan(ahead - behind) & (
        np.abs(gentler) > 100 * usual
    )  # as in √0
    rates = np.where(
        is_smooth, (ahead + behind) / 2, np.where(is_steep_end, np.nan, gentler)
    )
    offsets = [rows.offset_change({name: values}) for values in (up, down)]
    return rates, (offsets[0] - offsets[1]) / (up - down)


def _average(
    surface: Surface,
    weights: Vector,
    factor: list[int] | None = None,
    on: int | None = None,
) -> Effect:
    """The mean of E[y], and its gradient. The columns of `factor` are 0, but for `on`."""
    columns = np.concatenate(surface.kept) - 1
    counts = [len(kept) for kept in surface.kept]
    rows = []
    for mean in surface.means():
        gradient = surface.total_gradient(mean.slope, weights)
        if factor is not None:
            totals = np.repeat(
                [np.sum(weights * slope) for slope in mean.slope], counts
            )
            gradient = np.where(
                np.isin(columns, factor), (columns == on) * totals, gradient
            )
        rows.append(np.append(weights @ mean.value, gradient))
    return np.array(rows)


def _at_level(surface: Surface, factor: list[int], on: int | None) -> Surface:
    """With the η that each row would have at that level. X itself is not copied."""
    change = (np.array(factor) == on) - surface.X.values[:, factor].astype(float)
    slopes = surface.table[:, 1:][:, factor]
    there = copy(surface)
    there.etas = [
        eta + change @ beta if beta.any() else eta
        for eta, beta in zip(surface.etas, slopes, strict=True)
    ]
    return there


def _factors_of_variables(rows: WhatIf, discrete: bool) -> dict[str, list[str]]:
    """For each 0/1 variable that is one of a factor's, all of that factor's."""
    names, in_fit = rows.formula.dummies
    columns = rows.numbers(names)
    used = [  # True and False have no slope, so their effects are always discrete
        j
        for j, name in enumerate(names)
        if is_dummy(columns[:, j]) and (discrete or rows.formula.variables[name])
    ]
    together = in_fit[np.ix_(used, used)] | together_in(columns[:, used])
    factors = [[names[used[k]] for k in members] for members in group(together)]
    return {name: factor for factor in factors if len(factor) > 1 for name in factor}


def _has_every_level(surface: Surface, columns: Matrix) -> bool:
    """With no intercept, a factor may have a column for its base too: the first."""
    if columns.shape[1] == 1 or 0 in surface.kept[0]:
        return False
    return bool(columns.any(axis=1).all())


def _factor_note(names: list[str], has_base: bool) -> str:
    note = f"One factor, since never 1 together: {', '.join(names)}"
    return f"{note}. Its base is {names[0]}." if has_base else note
