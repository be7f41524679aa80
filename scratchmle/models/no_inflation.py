"""The peaks of a zero-inflated model, and its limit in which no zero is a sure one.

Any zero can be explained as a sure one, or by a small rate, and the choice makes peaks.
In the limit the intercept of γ is −∞, and the slopes of γ have no meaning.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..base.errors import ConvergenceError, FitError, NoMaximumError, listing
from ..base.types import Vector
from ..fitting.optimum import Optimum
from ..fitting.peaks import height_reached, projected, whole_of
from ..fitting.pipeline import climb
from ..fitting.regression_peaks import RegressionPeaks, on_rows, regression_of
from ..likelihood.base import Likelihood
from ..likelihood.regression import RegressionLikelihood
from ..optimize.solvers import Solver

CERTAIN = 1e-5  # a row with less slope and curvature than this has nothing left to say


class InflatedLikelihood(RegressionLikelihood):
    may_level_off = True  # in some rows π can run to 0 or 1 without any separation

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.gamma_intercept = len(self.kept[0])  # its place among the parameters
        self.gamma_slopes = range(self.gamma_intercept + 1, len(self.names))
        self.limit = {self.names[self.gamma_intercept]: (-np.inf,)}
        if not self.gamma_slopes:  # with slopes, the limit is tried only after a climb
            vars(self)["edges"] = self.limit

    def pinned(self, phi: Vector) -> dict[int, float]:
        pinned = super().pinned(phi)
        if self.gamma_intercept in pinned:
            pinned |= dict.fromkeys(self.gamma_slopes, 0.0)
        return pinned


class InflatedPeaks(RegressionPeaks):
    def own_starts(self, likelihood: Likelihood, phi: Vector) -> Iterator[Vector]:
        whole = regression_of(likelihood)
        (rate, gamma), size = np.full(2, whole.null_fit.levels), len(whole.kept[0])

        def counts_fitted_to(rows: Vector) -> Vector:
            start = projected(likelihood, whole.flat([rate, -30]))
            top = self.rough_climb(on_rows(likelihood, rows), start)
            return whole_of(likelihood, top.phi)[1][:size]

        # Every zero is a sure one; or none is.
        of_positives = counts_fitted_to(np.flatnonzero(whole.data.y))
        yield np.append(of_positives, whole.flat([rate, gamma])[size:])
        yield whole.flat([rate, -30])
        for step in steps_in_gamma(whole):
            yield np.append(of_positives, step[size:])

    def climb(self, likelihood: Likelihood, start: Vector, solver: Solver) -> Optimum:
        """A climb that fails may have been heading for the model with no inflation."""
        try:
            return climb(likelihood, start, solver)
        except FitError as error:
            if not isinstance(likelihood, InflatedLikelihood):  # something is held
                raise
            if not likelihood.gamma_slopes or solver.n_steps is not None:
                raise
            start, at_limit = start.copy(), likelihood.changed(edges=likelihood.limit)
            start[likelihood.gamma_intercept], start[likelihood.gamma_slopes] = (
                -np.inf,
                0,
            )
            try:
                limit = climb(at_limit, start, solver)
            except FitError:
                raise error from None
            if limit.sums.value < height_reached(error) - 1e-9 * likelihood.n:
                raise
            return limit

    def explained(self, likelihood: Likelihood, error: FitError) -> FitError:
        """Far out, so many rows are certain that the rest cannot settle the coefficients."""
        if not isinstance(error, ConvergenceError) or likelihood.prior is not None:
            return error
        whole = regression_of(likelihood)
        _, phi = whole_of(
            likelihood, likelihood.to_user.inverse(error.trace.params[-1])
        )
        designs, _, terms = whole.row_terms(phi, slice(None))
        names, size = [], len(whole.kept[0])
        for a, own_names in enumerate([whole.names[:size], whole.names[size:]]):
            matters = np.abs(terms.slope[a]) + np.abs(terms.curvature[a][a]) > CERTAIN
            if np.linalg.matrix_rank(designs[a][matters]) < len(own_names):
                names += [name for name in own_names if name in likelihood.names]
        if not names:
            return error
        no_top = NoMaximumError(
            "There is no maximum: some zeros can be predicted perfectly, and the other "
            f"rows set no limit to {listing(names, 12)}. Add a prior with alpha=1.0, or "
            "use fewer columns.",
            names,
        )
        no_top.trace = error.trace
        return no_top


def steps_in_gamma(whole: RegressionLikelihood) -> Iterator[Vector]:
    """Where a column's most extreme rows are all zeros, π may step from 0 to 1 there."""
    X, is_zero, size = whole.data.X.values, whole.data.y == 0, len(whole.kept[0])
    for place, j in enumerate(whole.kept[1][1:], 1):
        for sign in -1, 1:
            x = sign * X[:, j - 1].astype(float)
            last = x[~is_zero].max()  # the most extreme row with a count
            beyond = x[x > last]
            if len(beyond):
                gap, theta = beyond.min() - last, np.zeros(len(whole.names))
                slope = 10 / gap
                theta[size], theta[size + place] = (
                    -slope * (last + gap / 2),
                    sign * slope,
                )
                yield whole.to_user.inverse(theta)
