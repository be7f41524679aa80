"""Censoring: a row's likelihood is the probability of whatever was seen of it.

With the density f, the survival function S and the cdf F = 1 − S:

    seen                     lower, upper     likelihood
    exactly                  y, y             f(y)
    right-censored           y, ∞             S(y)
    left-censored            0, y             F(y)
    in an interval           a, b             S(a) − S(b)

A row that was watched only from `entry` could not have been seen to end before then.
So its likelihood is conditional on lasting that long, and is divided by S(entry).

All of it is done in logs, so that a probability of 10⁻¹⁰⁰⁰ is as exact as one of ½.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..base.types import Term, Vector
from .family import RowTerms
from .tails import chain

NARROW = 0.1  # two logs that differ by less than this would lose digits if subtracted
BLOCK = 16_384  # rows at a time, so that NumPy's temporaries stay in cache
PLACES, WEIGHTS = np.polynomial.legendre.leggauss(4)  # for ∫ from −1 to 1


class Law(NamedTuple):
    """A distribution. Each function takes (t, *parameters), and gives derivatives too."""

    log_density: Callable[..., RowTerms]
    log_survival: Callable[..., RowTerms]
    log_cdf: Callable[..., RowTerms]  # 1 − S would be 0 far to the left
    least: float = 0.0  # where it starts


@np.errstate(all="ignore")
def censored_terms(
    law: Law,
    params: Sequence[Term],
    lower: Vector,
    upper: Vector,
    entry: Vector | None = None,
) -> RowTerms:
    """Each row's ℓ, and its derivatives. A parameter may differ from row to row."""
    total = zeros(len(lower), len(params))
    for start in range(0, len(lower), BLOCK):
        a, b, e, *some = of_rows(
            slice(start, start + BLOCK), lower, upper, entry, *params
        )
        for rows, terms in pieces(law, some, a, b, e):
            add(total, start + rows, terms)
    return total


def pieces(
    law: Law, params: Sequence[Term], lower: Vector, upper: Vector, entry: Vector | None
) -> Iterator[tuple[Vector, RowTerms]]:
    """For each line of the table above: its rows, and what it adds to their ℓ."""
    is_exact, has_lower, has_upper = lower == upper, lower > law.least, upper < np.inf
    is_bounded = has_upper & ~is_exact
    lines: list[tuple[Vector, Callable[..., RowTerms], list[Vector]]] = [
        (is_exact, law.log_density, [lower]),
        (has_lower & ~has_upper, law.log_survival, [lower]),
        (is_bounded & ~has_lower, law.log_cdf, [upper]),
        (is_bounded & has_lower, partial(log_between, law), [lower, upper]),
    ]
    if entry is not None:
        lines.append((entry > law.least, partial(log_late_entry, law), [entry]))
    for chosen, formula, times in lines:
        if len(rows := chosen.nonzero()[0]):
            yield rows, formula(*of_rows(rows, *times, *params))


def log_late_entry(law: Law, entry: Vector, *params: Term) -> RowTerms:
    """−log S(entry)"""
    return each(np.negative, law.log_survival(entry, *params))


def log_between(law: Law, a: Vector, b: Vector, *params: Term) -> RowTerms:
    """log P(a < T ≤ b), by the first of three ways in which nothing cancels."""
    total, rows = zeros(len(a), len(params)), np.arange(len(a))
    # S(a) − S(b); or else F(b) − F(a)
    for log_tail, near, far in (law.log_survival, a, b), (law.log_cdf, b, a):
        larger, smaller = (log_tail(*of_rows(rows, t, *params)) for t in (near, far))
        is_wide = larger.loglik - smaller.loglik >= NARROW
        if is_wide.any():
            terms = log_difference(larger, smaller)
            add(total, rows[is_wide], each(lambda v, w=is_wide: v[w], terms))
        if not len(rows := rows[~is_wide]):
            return total
    add(total, rows, log_integral(law, *of_rows(rows, a, b, *params)))  # or else ∫ f
    return total


def log_difference(larger: RowTerms, smaller: RowTerms) -> RowTerms:
    """log(P − Q) = log P + log(1 − e^−gap), where gap = log P − log Q."""
    gap = each(np.subtract, larger, smaller)
    odds = 1 / np.expm1(gap.loglik)  # Q/(P − Q)
    rest = chain((-np.log1p(odds), odds, -odds * (1 + odds)), gap)
    if not odds.all():  # Q is 0, and the derivatives of its log may not exist
        rest = each(lambda v: np.where(odds == 0, 0, v), rest)
    return each(np.add, larger, rest)


def log_integral(law: Law, a: Vector, b: Vector, *params: Term) -> RowTerms:
    """log ∫ f from a > 0 to b, by Gauss and Legendre's rule in log t.

    Across an interval this narrow f hardly changes, and four points give every digit.
    """
    half = np.log1p((b - a) / a) / 2  # of its width in log t
    densities, logs = [], []
    for place, weight in zip(PLACES, WEIGHTS, strict=True):
        t = a * np.exp(half * (1 + place))
        densities.append(law.log_density(t, *params))
        logs.append(densities[-1].loglik + np.log(weight * t))  # dt = t·d log t
    top = np.maximum(np.max(logs, axis=0), -1e308)
    parts = np.exp(logs - top)
    shares = parts / parts.sum(axis=0)

    def mean(*values: Term) -> Any:
        return sum(share * value for share, value in zip(shares, values, strict=True))

    # The slope is the mean of log f's. The curvature is too, plus their covariance.
    _, slope, curvature = each(mean, *densities)
    offsets = [[f.slope[i] - slope[i] for f in densities] for i in range(len(params))]
    for i, row in enumerate(curvature):
        for j in range(i + 1):
            row[j] += mean(*map(np.multiply, offsets[i], offsets[j]))
    return RowTerms(top + np.log(parts.sum(axis=0) * half), slope, curvature)


# ---- A value and its derivatives, handled together


def each(function: Callable[..., Any], *terms: RowTerms) -> RowTerms:
    """The function of the values, of each of the slopes, and of each curvature."""
    values, slopes, curvatures = zip(*terms, strict=True)
    return RowTerms(
        function(*values),
        list(map(function, *slopes)),
        [list(map(function, *rows)) for rows in zip(*curvatures, strict=True)],
    )


def zeros(n_rows: int, size: int) -> RowTerms:
    return RowTerms(
        np.zeros(n_rows),
        list(np.zeros((size, n_rows))),
        [list(np.zeros((a + 1, n_rows))) for a in range(size)],
    )


def add(total: RowTerms, rows: Vector, terms: RowTerms) -> None:
    each(lambda whole, part: np.add.at(whole, rows, part), total, terms)


def of_rows(rows: Vector | slice, *values: Any) -> list[Any]:
    """Some rows of each. A number that all rows share stays as it is."""
    return [value[rows] if np.ndim(value) else value for value in values]
