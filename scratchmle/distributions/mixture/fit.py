"""The route to the top that a model's options ask for, and the order of its components."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from ...base.errors import FitError, NoMaximumError
from ...base.options import check_count
from ...base.types import Vector
from ...fitting.optimum import Optimum
from ...fitting.peaks import Peaks, held_values, whole_of
from ...fitting.pipeline import find_optimum
from ...likelihood.base import Likelihood
from ...linalg import Affine
from ...optimize.solvers import NEWTON, Solver
from ...optimize.trace import Trace
from .climbs import CollapseError, climb, collapse_error, em_then, run_em
from .collapse import collapsed, spurious
from .likelihood import MixtureLikelihood
from .messages import (
    check_enough_rows,
    check_not_twins,
    collapsed_from_start,
    no_regular_peak,
)
from .parameters import (
    Mixture,
    by_first_mean,
    flatten,
    matched_to,
    read_mixture,
    renumbering,
    unflatten,
)
from .points import Points
from .search import Tally, best_peak, is_as_high, top_of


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

    @np.errstate(all="ignore")
    def by_minibatches(self, likelihood: MixtureLikelihood) -> Optimum:
        """They have a driver of their own, and need a start whose components differ."""
        model, points = self.model, self.points
        check_enough_rows(model, points)
        if model.start is not None:
            return self._in_order(find_optimum(likelihood, model, search=self), False)
        top, start = self._search(NEWTON)
        if model.n_steps is None:  # like any other solver, they take over from EM
            start = run_em(points, start.take(None)).mixtures.take(0)
        likelihood = MixtureLikelihood(points, start.take(by_first_mean(start)))
        end = find_optimum(likelihood, model, search=lambda *_: top)
        return self._in_order(end, False)

    def _search(self, solver: Solver) -> tuple[Optimum, Mixture]:
        """The best regular peak, and the start that led there."""
        model, points = self.model, self.points
        optimum, start, self.tally = best_peak(
            points, model.n_components, model.seed, model.n_starts, solver
        )
        if optimum is None or start is None:
            raise no_regular_peak(model, points, self.tally)
        return optimum, start

    def _from_best_start(self, solver: Solver) -> Optimum:
        model = self.model
        is_plain = model.solver == "auto" and model.line_search
        is_plain = is_plain and model.n_steps is None and model.max_iter is None
        optimum, start = self._search(solver if is_plain else NEWTON)
        if is_plain:
            return optimum
        if model.n_steps is not None:
            return self._from(start, solver)
        way = self._from if model.solver == "em" else self._after_em
        with suppress(CollapseError):
            other = way(start, solver)
            if is_as_high(other, optimum.sums.value):
                return other
        # From that start, this solver goes elsewhere.
        return way(top_of(optimum), solver)

    def _after_em(self, start: Mixture, solver: Solver) -> Optimum:
        return em_then(solver, self.points, start)

    def _from(self, start: Mixture, solver: Solver) -> Optimum:
        model = self.model
        if model.solver == "em" or (
            model.solver == "auto" and model.n_steps is not None
        ):
            most = model.max_iter or 20_000
            solver = replace(solver, name="EM", order=1, max_iter=most)
        elif model.solver == "auto":
            return self._after_em(start, solver)
        return climb(solver, self.points, start)

    def _in_order(self, optimum: Optimum, verbose: bool) -> Optimum:
        """The same optimum and trace, with the components renumbered."""
        top, old = top_of(optimum), optimum.likelihood
        assert isinstance(old, MixtureLikelihood) and optimum.trace is not None
        order = (
            by_first_mean(top)
            if self.pattern is None
            else matched_to(top, self.pattern)
        )
        new = MixtureLikelihood(self.points, old.anchor.take(order))

        def renumbered(theta: Vector) -> Vector:
            return flatten(unflatten(theta, new.K, new.d).take(order))

        trace = Trace(new.names, verbose)
        for theta, loglik, distance, stage in optimum.trace.rows:
            trace.record(renumbered(theta), loglik, distance, stage)
        sums = Affine(renumbering(np.argsort(order), new.d)).pull_back(optimum.sums)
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
        check_not_twins(whole_of(likelihood, start)[0], held_values(likelihood))
        optimum = super().climb(likelihood, start, solver)
        whole, phi = whole_of(likelihood, optimum.phi)
        assert isinstance(whole, MixtureLikelihood) and optimum.trace is not None
        if whole is likelihood and (
            found := spurious(whole.points, whole.mixture(phi))
        ):
            raise collapse_error(found, optimum.trace)
        return optimum

    def explained(self, likelihood: Likelihood, error: FitError) -> FitError:
        if self.height(likelihood, error) > -np.inf:
            return error
        told = NoMaximumError("A component collapses, so ℓ rises without limit.")
        told.trace = error.trace
        return told

    def is_spike(self, likelihood: Likelihood, phi: Vector) -> bool:
        whole, phi = whole_of(likelihood, phi)
        assert isinstance(whole, MixtureLikelihood)
        points, mixture = whole.points, whole.mixture(phi)
        return bool(
            collapsed(points, mixture).any()
            or run_em(points, mixture.take(None), most_steps=0).collapses
            or spurious(points, mixture)
        )
