"""A regression's linear predictors over some rows, in the user's units."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from ..base.arrays import Features
from ..base.errors import InputError
from ..base.types import Matrix, Vector
from ..likelihood.design import coefficient_table
from ..likelihood.family import Family, Mean, Parameter, call, listed


class Surface:
    def __init__(
        self,
        family: Family,
        kept: list[list[int]],
        theta: Vector,
        X: Features,
        offset: Any = None,
    ) -> None:
        """`kept` lists each predictor's columns of [1, X]."""
        if family.response is None:
            raise InputError(
                f"{family.title} has no `response` in its Family. Add one."
            )
        self.family, self.response, self.kept = family, family.response, kept
        self.theta, self.X, self.offset = theta, X, offset
        self.table = coefficient_table(kept, theta, X.values.shape[1])
        self.etas: list[Any] = [
            row[0]
            if isinstance(predictor, Parameter)
            else linear_predictor(X, 0, row[1:]) + row[0]
            for predictor, row in zip(family.predictors, self.table, strict=True)
        ]
        if offset is not None:
            self.etas[0] = self.etas[0] + offset

    def means(self, etas: list[Any] | None = None) -> Iterable[Mean]:
        etas = self.etas if etas is None else etas
        return (listed(mean, etas) for mean in call(self.response.means, etas))

    def total_gradient(self, slopes: list[Any], weights: Vector) -> Vector:
        """Σ wᵢ ∂fᵢ/∂θ, for a function f of each row with these slopes in η."""
        parts = []
        for slope, columns in zip(slopes, self.kept, strict=True):
            if np.ndim(slope) == 0 and slope == 0:  # as for most of the cuts
                parts.append(np.zeros(len(columns)))
                continue
            weighted = weights * slope
            on_x = weighted @ self.X.values if columns != [0] else ()
            parts.append(np.append(weighted.sum(), on_x)[columns])
        return np.concatenate(parts)

    def gradients(self, slopes: list[Any]) -> Iterator[Matrix]:
        """∂fᵢ/∂θ for each row, a block of rows at a time."""
        n, size = len(self.X.values), 1 + 100_000 // len(self.theta)
        for start in range(0, n, size):
            rows = slice(start, start + size)
            design = np.insert(self.X.values[rows].astype(float), 0, 1, axis=1)
            pairs = zip(slopes, self.kept, strict=True)
            yield np.hstack(
                [
                    design[:, kept] * np.broadcast_to(slope, n)[rows, None]
                    for slope, kept in pairs
                ]
            )


@np.errstate(all="ignore")
def linear_predictor(X: Features, intercept: Any, coef: Matrix) -> Matrix:
    values = X.values
    if values.dtype == float:
        eta = values @ coef.T
    else:  # convert a block at a time, not a whole copy
        blocks = np.array_split(values, 1 + values.size // 100_000)
        eta = np.concatenate([block.astype(float) @ coef.T for block in blocks])
    eta += intercept
    if not np.isfinite(eta).all():
        X.check_finite()
        raise InputError(
            "X is so large that its predictions overflow. Check its units."
        )
    return eta
