"""The route to the top that a model's options ask for, and the order of its components."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...base.options import check_count
from ...base.types import Vector
from ...fitting.optimum import Optimum
from ...fitting.peaks import Peaks, whole_of
from ...likelihood.base import Likelihood
from ...linalg import Affine
from ...optimize.solvers import NEWTON, Solver
from ...optimize.trace import Trace
from .climbs import CollapseError, climb, collapse_error, em_then, run_em
from .collapse import collapsed, spurious
from .likelihood import MixtureLikelihood
from .messages import check_enough_rows, collapsed_from_start, no_regular_peak
from .parameters import (
    Mixture,
    by_first_mean,
    flatten,
    matched_to,
    read_mixture,
    unflatten,
)
from .points import Points
from .search import Tally, best_peak, top_of


class Route:
    """It is what `find_optimum` calls to climb. It keeps the search's tally."""

    def __init__(self, model: Any, points: Points) -> None:
        if model.n_starts is not None:
            check_count("n_starts", model.n_starts)
        if not (model.seed is None or isinstance(model.seed, np.random.Generator)):
            check_count("seed", model.seed, at_least=0)
        self.model, self.points, self.tally = model, points, Tally()
        self.pattern = None
        if model.order_like is not None:
            K, columns = model.n_components, points.data.X.names
            pattern = read_mixture(model.order_like, "order_like", K, columns)
            self.pattern = pattern.shifted(-points.centre)

    @np.errstate(all="ignore")
    def __call__(self, likelihood: Likelihood, phi: Vector, solver: Solver) -> Optimum:
        assert isinstance(likelihood, MixtureLikelihood)
        model, points = self.model, self.points
        check_enough_rows(model, points)
        quiet = replace(solver, verbose=False)  # until the components are in order
        try:
            if model.start is None:
                optimum = self._from_best_start(quiet)
            else:
                optimum = self._from(likelihood.mixture(phi), quiet)
        except CollapseError as error:
            raise collapsed_from_start(model, points, error) from None
        return self._in_order(optimum, solver.verbose)

    def _from_best_start(self, solver: Solver) -> Optimum:
        model = self.model
        is_plain = model.solver == "auto" and model.line_search
        is_plain = is_plain and model.n_steps is None and model.max_iter is None
        optimum, start, self.tally = best_peak(
            self.points,
            model.n_components,
            model.seed,
            model.n_starts,
            solver if is_plain else NEWTON,
        )
        if optimum is None or start is None:
            raise no_regular_peak(model, self.points, self.tally)
        if is_plain:
            return optimum
        if model.n_steps is not None:
            return self._from(start, solver)
        if model.solver == "em":
            by_em = self._from(start, solver)
            if by_em.sums.value > optimum.sums.value - 1e-7 * self.points.data.n:
                return by_em
            return self._from(top_of(optimum), solver)  # EM alone finds a lower peak
        by_solver = self.tally.attempt(em_then, solver, self.points, start)
        if by_solver and by_solver.sums.value > optimum.sums.value - 1e-7 * self.points.data.n:
            return by_solver
        return em_then(solver, self.points, start if by_solver is None else top_of(optimum))

    def _from(self, start: Mixture, solver: Solver) -> Optimum:
        model = self.model
        if model.solver == "em" or (model.solver == "auto" and model.n_steps is not None):
            most = model.max_iter or 20_000
            solver = replace(solver, name="EM", order=1, max_iter=most)
        elif model.solver == "auto":
            return em_then(solver, self.points, start)
        return climb(solver, self.points, start)

    def _in_order(self, optimum: Optimum, verbose: bool) -> Optimum:
        """The same optimum and trace, with the components renumbered."""
        top, old = top_of(optimum), optimum.likelihood
        assert isinstance(old, MixtureLikelihood) and optimum.trace is not None
        order = by_first_mean(top) if self.pattern is None else matched_to(top, self.pattern)
        new = MixtureLikelihood(self.points, old.anchor.take(order))

        def renumbered(theta: Vector) -> Vector:
            return flatten(unflatten(theta, new.K, new.d).take(order))

        trace = Trace(new.names, verbose)
        for theta, *rest in optimum.trace.rows:
            trace.record(renumbered(theta), *rest)
        # The last weight is 1 less the others, so renumbering is an affine map.
        back, size = np.argsort(order), len(new.names)
        places = flatten(unflatten(np.arange(size, dtype=float), new.K, new.d).take(back))
        slopes = np.zeros((size, size))
        slopes[np.arange(new.K - 1, size), places[new.K - 1 :].astype(int)] = 1
        by_weights = np.vstack([np.eye(new.K - 1), -np.ones(new.K - 1)])
        slopes[: new.K - 1, : new.K - 1] = by_weights[back[:-1]]
        sums = Affine(slopes).pull_back(optimum.sums)
        return Optimum(new, renumbered(optimum.phi), sums, trace, optimum.failure)


class NearestPeak(Peaks):
    """A test or a profile stays on the fit's own peak.

    Others as high are always there: they are the same mixture with its components
    renumbered, and holding mean[0] would mean nothing if it could become mean[1].
    """

    def is_in_doubt(self, optimum: Optimum) -> bool:
        return False

    def starts(self, likelihood: Likelihood, phi: Vector) -> list[Vector]:
        return []

    def climb(self, likelihood: Likelihood, start: Vector, solver: Solver) -> Optimum:
        optimum = super().climb(likelihood, start, solver)
        whole, phi = whole_of(likelihood, optimum.phi)
        assert isinstance(whole, MixtureLikelihood) and optimum.trace is not None
        if whole is likelihood and (found := spurious(whole.points, whole.mixture(phi))):
            raise collapse_error(found, optimum.trace)
        return optimum

    def is_spike(self, likelihood: Likelihood, phi: Vector) -> bool:
        whole, phi = whole_of(likelihood, phi)
        assert isinstance(whole, MixtureLikelihood)
        points, mixture = whole.points, whole.mixture(phi)
        return bool(
            collapsed(points, mixture).any()
            or run_em(points, mixture.take(None), most_steps=0).collapses
            or spurious(points, mixture)
        )
