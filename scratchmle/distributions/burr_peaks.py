"""The peaks of Burr's distribution, and its two limits: the Weibull and the Pareto."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, cast

import numpy as np
import scipy

from ..base.errors import FitError, InputError, NoMaximumError
from ..base.types import Vector
from ..fitting.optimum import Optimum
from ..fitting.peaks import (
    Peaks,
    attempt,
    height_reached,
    held_values,
    projected,
)
from ..fitting.pipeline import climb
from ..likelihood.base import Likelihood
from ..likelihood.special import trigamma
from ..models.logistic import softplus
from ..optimize.solvers import Solver
from .base import Distribution
from .likelihood import best_fit, sample_likelihood
from .pareto import Pareto
from .sample import Sample
from .weibull import Weibull

FEW_ROWS = 100


def matching_moments(
    sample: Sample, c: float | None, k: float | None, scale: float | None
) -> Iterator[tuple[float, float, float]]:
    """For several k, the c and s that match the mean and variance of log x."""
    logs, psi = np.log(sample.x), scipy.special.digamma
    mean, spread = sample.mean(logs), np.sqrt(sample.variance(logs)) or 1.0
    for each_k in [k] if k else [0.25, 1, 4, 16, 64]:
        each_c = c or np.sqrt(trigamma(1) + trigamma(each_k)) / spread
        yield each_c, each_k, scale or np.exp(mean + (psi(each_k) - psi(1)) / each_c)


class BurrPeaks(Peaks):
    def is_in_doubt(self, optimum: Optimum) -> bool:
        """With few rows, or with a parameter whose error is half of its size."""
        likelihood = optimum.likelihood
        if likelihood.n_rows < FEW_ROWS or likelihood.pinned(optimum.phi):
            return True
        information = -optimum.sums.hessian * np.outer(optimum.phi, optimum.phi)
        least = np.linalg.eigvalsh(information)[0]
        return bool(least * likelihood.n_rows / likelihood.n < 4)

    def starts(self, likelihood: Likelihood, phi: Vector) -> Iterator[Vector]:
        sample, held = cast(Sample, likelihood.data).rough, held_values(likelihood)
        guesses = list(matching_moments(sample, *map(held.get, ("c", "k", "scale"))))
        # A large c makes a sharp bend at s, which any of the lower values may attract.
        steep = 4 * guesses[0][0]
        bends = np.unique(sample.quantile(sample.x, [0, 0.1, 0.25, 0.5]))
        for c, _, scale in [*guesses[::2], *((steep, 1, s) for s in bends)]:
            c, scale = held.get("c", c), held.get("scale", scale)
            k = sample.events / sample.total(softplus(c * np.log(sample.x / scale)))
            yield projected(likelihood, np.array([c, k, scale]))  # that k is the best

    def climb(self, likelihood: Likelihood, start: Vector, solver: Solver) -> Optimum:
        """Raise if a limit is at least as likely as the highest point that we reach."""
        doubted = likelihood.changed(is_trusted=False)  # it may level off
        if solver.n_steps is not None:
            return climb(doubted, start, solver)
        outcome = attempt(climb, doubted, start, solver)
        assert outcome.trace is not None
        last = dict(zip(likelihood.names, outcome.trace.params[-1], strict=True))
        error = best_limit(likelihood, last.get("scale"))
        reached = self.height(likelihood, outcome)
        if error and height_reached(error) >= reached - 1e-12 * likelihood.n:
            error.trace = outcome.trace
            raise error
        if isinstance(outcome, Optimum):
            return outcome
        raise outcome


def best_limit(
    likelihood: Likelihood, last_scale: float | None
) -> NoMaximumError | None:
    """The likelier of the limits that the free parameters can reach, as an error."""
    sample, held = cast(Sample, likelihood.data), held_values(likelihood)
    free = {k for k in likelihood.names if not likelihood.edges.get(k)}
    data: dict[str, Any] = {"sample_weight": sample.weights, **sample.per_row}
    weighting = None if sample.weights is None else sample.weighting
    errors = []
    if free >= {"k", "scale"}:
        weibull = Weibull(shape=held.get("c"), weighting=weighting)
        with suppress(FitError):  # with late entry, it may have no top of its own
            weibull.fit(sample.x, **data)
            if _slope_from_weibull(sample, **weibull.params_) <= 0:
                errors.append(_toward(weibull, ["k", "scale"], "k and scale grow"))
    is_below_all = held.get("scale", np.inf) < sample.upper.min()
    if free >= {"c", "k"} and ("scale" in free or is_below_all):
        pareto = Pareto(scale=held.get("scale"), weighting=weighting)
        with suppress(FitError, InputError):
            if pareto.scale is None and sample.has_intervals:
                pareto.scale = _scale_to_hold(pareto, sample, last_scale)
            pareto.fit(sample.x, **data)
            errors.append(_toward(pareto, ["c", "k"], "c grows and k shrinks"))
    return max(errors, key=height_reached, default=None)


def _scale_to_hold(pareto: Pareto, sample: Sample, last: float | None) -> float | None:
    """Intervals may put the Pareto's top on a corner. Our own climb was heading there."""
    try:
        top = best_fit(pareto, sample_likelihood(pareto, sample), sample)
    except InputError:
        return last
    return top.likelihood.pinned(top.phi).get(1)


def _slope_from_weibull(sample: Sample, shape: float, scale: float) -> float:
    """∂ℓ/∂(1/k) at the Weibull. If it is positive, some finite k does better.

    Burr's survival is about e^−u(1 + u²/2k) there, where u = (x/s)ᶜ.
    """
    a, b = ((end / scale) ** shape for end in (sample.x, sample.upper))
    b = np.minimum(b, a + 1000)  # beyond that, the upper end adds nothing
    slopes = a * a / 2 - (a + b) / 2 / scipy.special.exprel(b - a)
    if sample.entry is not None:
        slopes -= (sample.entry / scale) ** (2 * shape) / 2
    return sample.total(slopes)


def _toward(limit: Distribution, names: list[str], how: str) -> NoMaximumError:
    return NoMaximumError(
        f"There is no maximum: the likelihood keeps rising as {how}, toward a "
        f"{type(limit).__name__} distribution. Fit {limit!r} instead; this error's "
        ".limit is that fit.",
        names,
        limit,
    )
