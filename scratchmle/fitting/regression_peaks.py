"""Where a regression's other peaks may be.

They come of rows that can be explained in two ways. A row with a wild x either holds
its slope near 0, or is given up as an outlier; and in small data any row may do that.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import cast

import numpy as np

from ..base.types import Vector
from ..likelihood.base import Likelihood
from ..likelihood.fixed import Held, interior
from ..likelihood.regression import RegressionLikelihood
from .optimum import Optimum
from .peaks import Peaks, projected, whole_of
from .wild_rows import centre_and_spread, wild_rows

ROWS_PER_PARAMETER = 10  # with fewer, every fit is in doubt
MANY_ROWS = 2000  # with more, only a wild row can make a second peak near the first


class RegressionPeaks(Peaks):
    vague = 0.5  # a variance of η, summed over the coefficients, that raises doubt
    n_random = 8  # starts

    def is_in_doubt(self, optimum: Optimum) -> bool:
        likelihood, phi = optimum.likelihood, optimum.phi
        if likelihood.n_rows < ROWS_PER_PARAMETER * len(phi):
            return True
        if likelihood.n_rows < MANY_ROWS:
            # Weights sharpen the peaks, but leave them where they are.
            information = -optimum.sums.hessian * likelihood.n_rows / likelihood.n
            variance = np.sum(1 / np.abs(np.linalg.eigvalsh(information)))
            if likelihood.pinned(phi) or variance > self.vague:
                return True
        wild = wild_rows(likelihood.data.X.values)
        return len(wild) > 0 and not sway(optimum, wild) < 0.9

    def starts(self, likelihood: Likelihood, phi: Vector) -> Iterator[Vector]:
        whole = regression_of(likelihood)
        flat = projected(likelihood, whole.flat(whole.null_fit.levels))
        yield flat
        wild = wild_rows(whole.data.X.values)
        groups = [wild, *wild[:3, None]] if len(wild) > 1 else wild[:, None]
        for rows in groups:
            others = np.delete(np.arange(whole.n_rows), rows)
            yield self.rough_climb(on_rows(likelihood, others), flat).phi
        for start in self.own_starts(likelihood, phi):
            yield projected(likelihood, start)
        for start in taming(whole, whole_of(likelihood, phi)[1], wild[:3]):
            yield projected(likelihood, start)
        if whole.n_rows < 4 * ROWS_PER_PARAMETER * len(whole.names):
            for start in random_starts(whole, self.n_random):
                yield projected(likelihood, start)

    def own_starts(self, likelihood: Likelihood, phi: Vector) -> Iterator[Vector]:
        """Those that only this model has, in the whole likelihood's coordinates."""
        return iter(())


@np.errstate(all="ignore")
def sway(optimum: Optimum, rows: Vector) -> float:
    """Σ Var(η) + Σ leverage, over some rows. If that is small, the other rows settle them."""
    inside, free = interior(optimum.likelihood, optimum.phi)
    whole, phi = whole_of(inside, optimum.phi[free])
    some = cast(RegressionLikelihood, on_rows(whole, rows))
    (Z, *_), _, terms = some.row_terms(phi, slice(None))
    padded = np.pad(Z, [(0, 0), (0, len(phi) - Z.shape[1])])
    gradients = projected(inside, padded.T)  # a column for each row's η
    variances = np.sum(gradients * np.linalg.solve(-optimum.sums.hessian, gradients), 0)
    weights = 1 if some.weights is None else some.weights
    curvatures = weights * np.abs(terms.curvature[0][0])
    return float(variances @ (whole.n / whole.n_rows + curvatures))


def regression_of(likelihood: Likelihood) -> RegressionLikelihood:
    whole, _ = whole_of(likelihood, np.zeros(len(likelihood.names)))
    return cast(RegressionLikelihood, whole)


def on_rows(likelihood: Likelihood, rows: Vector) -> Likelihood:
    """The same likelihood, in the same coordinates, of only some rows."""
    if isinstance(likelihood, Held):
        return Held(on_rows(likelihood.whole, rows), likelihood.values)
    whole = regression_of(likelihood)
    design = replace(whole.design, rows=whole.design.rows.take(rows))
    return whole.on(design, whole.data.take(rows))


def taming(whole: RegressionLikelihood, phi: Vector, wild: Vector) -> Iterator[Vector]:
    """φ, with one slope changed so that a wild row's η is ordinary: −2 or 2."""
    X, size = whole.data.X.values, len(whole.kept[0])
    centre, spread = centre_and_spread(X, whole.intercept)
    flat = whole.flat(whole.null_fit.levels)
    theta = whole.to_user(np.append(phi[:size], flat[size:]))
    for x in X[wild]:
        j = np.argmax(np.abs(x - centre) / spread)
        # A turn about the column's centre, which adds 1 to this row's η.
        turn = np.append(-centre[j], np.arange(len(x)) == j) / (x[j] - centre[j])
        eta = np.append(1, x)[whole.kept[0]] @ theta[:size]
        for target in -2, 2:
            start = theta.copy()
            start[:size] += (target - eta) * turn[whole.kept[0]]
            yield whole.to_user.inverse(start)


def random_starts(whole: RegressionLikelihood, count: int) -> Iterator[Vector]:
    """Ever steeper slopes. Each is measured against its column's typical or largest value."""
    X, rng = whole.data.X.values, np.random.default_rng(0)  # so that a fit repeats
    centre, spread = centre_and_spread(X, whole.intercept)
    largest = np.maximum(np.abs(X - centre).max(axis=0), spread)
    levels = np.full(len(whole.kept), whole.null_fit.levels)
    for steepness in np.geomspace(0.5, 5, count):
        theta = []
        for level, kept in zip(levels, whole.kept, strict=True):
            columns = [j - 1 for j in kept if j]
            unit = np.where(rng.random(len(spread)) < 0.7, spread, largest)[columns]
            slopes = steepness * rng.normal(size=len(columns)) / unit
            slopes /= np.sqrt(max(len(columns), 1))
            if 0 in kept:
                shift = steepness * rng.normal() if columns else 0
                theta.append(level + shift - slopes @ centre[columns])
            theta.extend(slopes)
        yield whole.to_user.inverse(np.array(theta))
