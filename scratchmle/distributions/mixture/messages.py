"""What a mixture says of a collapse. Each cure is tried before it is offered."""

from collections import Counter
from itertools import combinations
from typing import Any

import numpy as np

from ...base.errors import InputError, NoMaximumError, listing
from ...base.types import Vector
from ...inference.result import Result
from ..multivariate_likelihood import check_not_singular
from .climbs import CollapseError
from .collapse import Collapse, rows_of
from .parameters import unflatten
from .points import Points, tallied
from .search import Tally, best_peak

LOOKED_AT = 12  # collapses, to tell which rows draw them
MOST_DROPPED = 0.05  # of the observations, for dropping them to be offered as a cure


def check_enough_rows(model: Any, points: Points) -> None:
    """Refuse at once what no search could fit."""
    X, K = points.X, model.n_components
    if len(X) <= max(K, X.shape[1]) or not np.ptp(X, axis=0).all():
        raise no_regular_peak(model, points, Tally())


def check_not_flat(points: Points) -> None:
    """Raise if the rows lie in a plane. Seen from one of them, none can hide the others."""
    if points.X.shape[1] == 1:
        if np.ptp(points.X) <= 16 * np.spacing(np.abs(points.X + points.centre).max()):
            raise NoMaximumError(
                "There is no maximum: every value is the same, so the data cannot settle "
                "a variance. Use more data.",
                points.data.X.names,
            )
        return
    n, d = points.X.shape
    if n <= d:
        raise NoMaximumError(
            f"There is no maximum: a covariance of {d} columns needs more than {d} rows, "
            f"and there are {n}. Use fewer columns, or more data.",
            points.data.X.names,
        )
    rows = np.argsort(points.X[:, 0])
    offsets = points.X - points.X[rows[len(rows) // 2]]
    sizes = [
        np.median(size[size > 0]) if size.any() else 1 for size in np.abs(offsets).T
    ]
    directions = offsets / sizes
    directions /= np.maximum(np.linalg.norm(directions, axis=1, keepdims=True), 1e-3)
    check_not_singular(directions.T @ directions, points.data)


def check_not_twins(likelihood: Any, held: dict[str, float]) -> None:
    """A null that makes two components the same is a test of their number in disguise."""
    theta = np.array([held.get(name, np.nan) for name in likelihood.names])
    _, means, covariances = unflatten(theta, likelihood.K, likelihood.d)
    for j, k in combinations(range(likelihood.K), 2):
        if (means[j] == means[k]).all() and (covariances[j] == covariances[k]).all():
            raise InputError(
                f"This null makes components {j} and {k} the same, where the statistic is "
                "not χ². Fit one component fewer, and call lr_test(smaller, larger)."
            )


def no_regular_peak(model: Any, points: Points, tally: Tally) -> NoMaximumError:
    check_not_flat(points)
    K, cures, rows = model.n_components, [], np.empty(0, int)
    if tally.collapses:
        collapse, rows = _commonest(points, tally.collapses)
        cause = f"A component {_fate(points, collapse, rows)}."
        if tally.n_starts > 1:
            cause = f"None of {tally.n_starts} starts led to one. {cause}"
    elif tally.n_starts:
        cause = (
            f"Each of {tally.n_starts} starts ended on a ridge or a saddle, as where two "
            "components coincide."
        )
    else:
        cause = f"There are only {len(tallied(points)[0]):,} distinct rows."

    def works(some: Points, count: int) -> bool:
        return best_peak(some, count, model.seed, model.n_starts).optimum is not None

    fewer = min(K, len(points.X) // (points.X.shape[1] + 1) + 1) - 1
    while fewer and not works(points, fewer):
        fewer = fewer - 1 if fewer < 6 else fewer // 2
    if fewer:
        cures.append(f"use n_components={fewer}")
    few, wild = max(1, MOST_DROPPED * points.data.n_observations), _far_out(points)
    for suspects in rows, wild, np.union1d(rows, wild):
        others = np.setdiff1d(np.arange(len(points.X)), suspects)
        if 0 < points.observations(suspects) <= few and works(points.take(others), K):
            cures.append(f"drop {_rows(points, suspects, 12)} (counting from 0)")
            break
    cure = ", or ".join(cures) or "use more data"
    return NoMaximumError(
        f"There is no regular maximum with n_components={K}. {cause} "
        f"{cure[0].upper()}{cure[1:]}.",
        points.data.X.names,
    )


def collapsed_from_start(
    model: Any, points: Points, error: CollapseError
) -> NoMaximumError:
    """For a climb from the user's start, or by the user's solver."""
    check_not_flat(points)
    collapse = error.collapse
    rows = rows_of(points, collapse.mixture, collapse.component)
    told = NoMaximumError(
        f"This climb has no regular maximum: component {collapse.component} "
        f"{_fate(points, collapse, rows)}. Choose another start, or leave out start "
        "and solver, so that many are tried.",
        points.data.X.names,
    )
    told.trace = error.trace
    return told


def _commonest(points: Points, collapses: list[Collapse]) -> tuple[Collapse, Vector]:
    """A typical collapse, and those of its rows that most collapses share."""
    some = collapses[:: 1 + len(collapses) // LOOKED_AT]
    rows = [rows_of(points, collapse.mixture, collapse.component) for collapse in some]
    votes = Counter[int]()
    for own in rows:
        votes.update(own.tolist())
    if not votes:
        return some[0], rows[0]
    row, most = votes.most_common(1)[0]
    s = min((s for s in range(len(some)) if row in rows[s]), key=lambda s: len(rows[s]))
    return some[s], rows[s][[votes[row] > 0.8 * most for row in rows[s].tolist()]]


def _fate(points: Points, collapse: Collapse, rows: Vector) -> str:
    if not len(rows):
        return "loses all its rows"
    if collapse.is_spurious:
        why = "a spurious peak of a few rows that are close or in line"
        return f"shrinks to {_rows(points, rows)}, {why}"
    values = points.X[rows] + points.centre
    is_tied = np.ptp(values, axis=0) <= 1e-14 * np.abs(values[0]) + 10 * points.grain
    shared = [
        f"{points.data.X.names[j]} = {values[0, j]:.10g}"
        for j in np.flatnonzero(is_tied)
    ]
    how = f"where {', '.join(shared)}" if shared else "which lie in a line or plane"
    return f"collapses onto {_rows(points, rows)}, {how}, and ℓ rises without limit"


def _far_out(points: Points) -> Vector:
    """The rows that lie ten interquartile ranges beyond a quartile, in some column."""
    low, high = np.quantile(points.X, [0.25, 0.75], axis=0)
    beyond = np.maximum(low - points.X, points.X - high)
    return np.flatnonzero(((beyond > 10 * (high - low)) & (high > low)).any(axis=1))


def _rows(points: Points, rows: Vector, most: int = 5) -> str:
    return f"row{'s' if len(rows) > 1 else ''} {listing(points.numbers[rows], most)}"


def notes(result: Result, K: int, points: Points, tally: Tally) -> list[str]:
    """For the summary: the weight that θ leaves out, and what the search set aside."""
    lines = []
    if K > 1:
        lines.append(
            f"weight[{K - 1}] is 1 less the others: {1 - result.params[: K - 1].sum():.6g}"
        )
    if K > 1 and result.converged:
        se = result.covariance.times((np.arange(len(result.names)) < K - 1)[None] * 1.0)
        lines[-1] += f" (std err {se.standard_errors()[0]:.4g})"
    if tally.n_starts > 1:
        lines.append(f"The best regular peak from {tally.n_starts} starts")
    if tally.n_starts > 1 and tally.collapses:
        lines[-1] += (
            f". A component collapsed in {len(tally.collapses)}, which were set aside"
        )
    if len(tally.collapses) > tally.n_starts / 2 > 0:
        fate = _fate(points, *_commonest(points, tally.collapses))
        lines.append(f"From most starts, a component {fate}")
    return lines
