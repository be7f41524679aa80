"""Fitting a regression that has no closed form."""

from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np

from ...base.data import Data
from ...base.errors import FitError
from ...base.estimator import with_options
from ...base.features import Features
from ...base.limits import check_parameter_count
from ...base.options import check_number
from ...base.types import Vector
from ...fitting.pipeline import find_maximum
from ...fitting.warm_start import climb_with_head_start, subsample_stride
from ...inference.fingerprint import fingerprint
from ...inference.report import report
from ...inference.surface import coefficient_table
from ...kernels.blas import quiet_blas
from ...likelihood.design import rough_design
from ...likelihood.family import Family, Parameter, Predictor
from ...likelihood.regression import RegressionLikelihood
from ...optimize.driver import Climb
from ...optimize.solvers import Solver
from .regression import Regression, gaussian_prior_in_words


class Flat(NamedTuple):
    """A model with no slopes: where a climb starts, and what the fit is compared with."""

    levels: Any  # of each predictor
    loglik: float  # the most that such a model can reach


@with_options
class ClimbedRegression(Regression):
    """`alpha` is a Gaussian prior on the slopes: the penalty is ½·alpha·‖slopes‖²."""

    alpha: float = 0.0

    def _fit(self, family: Family, data: Data, solver: Solver, flat: Flat) -> Self:
        count = self._check_options(family, data)
        with quiet_blas(self._backend().name, count):
            likelihood, climb = self._maximize(family, data, solver, flat.levels, count)
            return self._keep_climb(likelihood, climb, flat.loglik)

    def _keep_climb(
        self, likelihood: RegressionLikelihood, climb: Climb, null_loglik: float
    ) -> Self:
        family, data = likelihood.family, likelihood.data
        result = report(
            likelihood,
            climb,
            self.cov,
            data.groups,
            fingerprint=fingerprint(data),
            is_discrete=family.response.is_discrete,
            columns=data.X.columns,
            nests=dict(family.nests),
            prior="Jeffreys (Firth's penalty)"
            if family.penalty
            else gaussian_prior_in_words(self.alpha),
            null_loglik=null_loglik if self.fit_intercept else None,
            n_slopes=sum(len(part.slopes()) for part in likelihood.parts),
            notes=_notes(data),
        )
        kept = [part.kept for part in likelihood.parts]
        table = coefficient_table(kept, result.params, data.X.values.shape[1])
        if data.classes is not None:
            if len(table) > 1:  # no class is special, as in scikit-learn
                table = np.insert(table, 0, 0, axis=0)
                table -= table.mean(axis=0)
            return self._keep(
                data, result, likelihood.backend, table[:, 0], table[:, 1:]
            )

        self._keep(data, result, likelihood.backend, float(table[0, 0]), table[0, 1:])
        for predictor, row in zip(family.predictors[1:], table[1:], strict=True):
            if isinstance(predictor, Parameter):
                setattr(self, f"{predictor.name}_", float(row[0]))
            else:
                setattr(self, f"{predictor.prefix}intercept_", float(row[0]))
                setattr(self, f"{predictor.prefix}coef_", row[1:])
        return self

    def _maximize(
        self, family: Family, data: Data, solver: Solver, levels: Any, count: int
    ) -> tuple[RegressionLikelihood, Climb]:
        self._check_cov(data.groups)
        if not family.penalty and (
            stride := subsample_stride(self, len(data.y), count)
        ):
            design = rough_design(data, self.fit_intercept, self.alpha, self._backend())
            likelihood = RegressionLikelihood(family, data, design)
            if climb := climb_with_head_start(
                likelihood, likelihood.flat(levels), solver, stride
            ):
                return likelihood, climb

        likelihood = RegressionLikelihood(
            family, data, self._identified_design(data, self.alpha)
        )
        start = self._start(likelihood, likelihood.flat(levels))
        try:
            return likelihood, find_maximum(likelihood, start, solver)
        except FitError as error:
            return likelihood, _without_optional_part(likelihood, start, solver, error)

    def _climb_flat(self, family: Family, data: Data, guess: list[float]) -> Flat:
        """The best model with no slopes, where that has no formula."""
        predictors = tuple(
            p._replace(columns=[]) if isinstance(p, Predictor) else p
            for p in family.predictors
        )
        bare = replace(data, X=Features(np.empty((len(data.y), 0)), None))
        design = rough_design(bare, True, 0, self._backend())
        likelihood = RegressionLikelihood(
            family._replace(predictors=predictors, escapes=None), bare, design
        )
        climb = find_maximum(likelihood, np.array(guess, dtype=float))
        return Flat(climb.phi, climb.sums.value)

    def _likelihood(self, family: Family, data: Data) -> RegressionLikelihood:
        self._check_options(family, data)
        return RegressionLikelihood(
            family, data, self._as_fitted()._design(data, self.alpha)
        )

    def _check_options(self, family: Family, data: Data) -> int:
        """Returns the number of parameters."""
        check_number("alpha", self.alpha, zero=True)
        width = 1 + data.X.values.shape[1]
        count = sum(
            1 if isinstance(p, Parameter) or p.columns == [] else width
            for p in family.predictors
        )
        check_parameter_count(count, "Use fewer columns or classes.")
        return count


def _without_optional_part(
    likelihood: RegressionLikelihood, start: Vector, solver: Solver, error: FitError
) -> Climb:
    """A climb that failed may have been heading for the model with no inflation at all."""
    if not likelihood.switches or solver.n_steps is not None:
        raise error
    start = start.copy()
    for switch, slopes in likelihood.switches.items():
        start[switch], start[slopes] = -np.inf, 0
        likelihood.edges = {**likelihood.edges, likelihood.names[switch]: (-np.inf,)}
    try:
        climb = find_maximum(likelihood, start, solver)
    except FitError:
        raise error from None
    if climb.sums.value < np.nanmax(error.trace.loglik) - 1e-9 * likelihood.n:
        raise error
    return climb


def _notes(data: Data) -> list[str]:
    if data.classes is not None:
        base, *others = data.classes.tolist()
        if len(others) == 1:
            return [f"Positive class: {others[0]!r} (against {base!r})"]
        return [f"Base class: {base!r}"]
    if "event" in data.more:
        return [f"Censored: {data.n - data.total(data.more['event']):,.10g}"]
    return ["The rate is per unit of exposure."] * ("offset" in data.more)
