"""The likelihood of a sample: a family's row terms, added up."""

from collections.abc import Iterator, Mapping
from copy import copy
from itertools import islice, product
from typing import Any, TypeAlias

import numpy as np

from ..base.bounds import Range, read_bounds
from ..base.errors import InputError
from ..base.types import Matrix, Sums, Vector
from ..fitting.optimum import Optimum, at_closed_form
from ..fitting.pipeline import find_optimum
from ..likelihood.base import Likelihood, outside
from ..likelihood.bounded import BoundedLikelihood
from ..likelihood.censoring import Law, censored_terms, pieces
from ..likelihood.family import RowTerms
from ..likelihood.fixed import Held
from ..likelihood.form import Block, Form
from ..likelihood.numerical import UNDEFINED
from ..report.censoring import censoring_notes
from .at_risk import information_at_risk
from .conjugate import ConjugatePrior
from .sample import Sample

Family: TypeAlias = Any  # a Distribution, whose file imports this one
BLOCK = 8192  # rows at a time, so that NumPy's temporaries stay in cache


@np.errstate(all="ignore")
def sample_likelihood(family: Family, sample: Sample) -> Likelihood:
    """ℓ of the parameters that are not held fixed."""
    whole = SampleLikelihood(family, sample, ranges_of(family, sample))
    held = {whole.names.index(name): value for name, value in whole.fixed.items()}
    return Held(whole, held) if held else whole


@np.errstate(all="ignore")
def best_fit(family: Family, likelihood: Likelihood, sample: Sample) -> Optimum:
    """The family's closed form if that is within the bounds, or else the top of a climb."""
    exact = family.closed_form(sample) if likelihood.names else ()
    guess = family.free(family.first_guess(sample) if exact is None else exact)
    inside = guess.copy()
    for j, name in enumerate(likelihood.names):
        lower, upper = likelihood.bounds.get(name, (-np.inf, np.inf))
        inside[j] = min(max(guess[j], lower), upper)
    closed_form = None
    if exact is not None and (guess == inside).all():
        closed_form = at_closed_form(likelihood, guess)
    return find_optimum(
        likelihood, family, closed_form=closed_form, guess=inside, search=family.search
    )


def rough_guess(family: Family, sample: Sample) -> tuple:
    """For a family with no first guess: the best of a few values that the data suggests."""
    middle, spread = sample.quantile(sample.x, 0.5), sample.deviation or 1.0
    choices = []
    for name, allowed in ranges_of(family, sample).items():
        lower, upper = allowed.lower, allowed.upper
        values = [1.0, middle, spread, 1 / spread, 0.1, (lower + upper) / 2]
        values = [v for v in values if lower < v < upper] or [
            lower + spread if np.isfinite(lower) else upper - spread
        ]
        given = getattr(family, name)
        choices.append(np.array(values if given is None else [given], dtype=float))
    x = sample.x[:: 1 + len(sample.x) // 500]

    def height(theta: tuple) -> float:
        try:
            terms = family.loglik(x, *theta)
        except UNDEFINED:
            return -np.inf
        return total if np.isfinite(total := np.sum(terms)) else -np.inf

    return max(islice(product(*choices), 10_000), key=height)


def ranges_of(family: Family, sample: Sample) -> dict[str, Range]:
    """Each parameter's own range, within the user's bounds and what the data allows."""
    fixed = family.fixed()
    free = {k: allowed for k, allowed in family.parameters.items() if k not in fixed}
    ranges = {**family.parameters, **read_bounds(family.bounds, free)}
    for name, possible in family.possible(sample).items():
        ranges[name] = ranges[name].within(possible)
        is_empty = ranges[name].lower >= ranges[name].upper and not ranges[name].edges
        if is_empty or (name in fixed and not possible.holds(fixed[name])):
            raise InputError(
                f"Some of x is impossible unless {name} lies in {possible}."
            )
    return ranges


class SampleLikelihood(BoundedLikelihood):
    def __init__(
        self, family: Family, sample: Sample, ranges: Mapping[str, Range]
    ) -> None:
        has_prior = getattr(family, "prior", None) is not None
        prior = ConjugatePrior(family) if has_prior else None
        super().__init__(family.title, ranges, sample, prior)
        self.family, self.sample = copy(family), sample  # its options may change later
        self.fixed, self.irregular = family.fixed(), list(family.cliffs(sample))
        self.is_trusted = family.has_own_derivatives
        self.condensed = family.condense(sample)

    def sums(self, phi: Vector, order: int) -> Sums:
        if not self.allows(phi):
            return outside(len(phi), order)
        return self._sums(self.condensed, phi, order)

    def _sums(self, sample: Sample, theta: Vector, order: int) -> Sums:
        value, score, hessian = 0.0, np.zeros(len(theta)), np.zeros((len(theta),) * 2)
        for weights, terms in self._blocks(sample, theta, order):
            value += _total(weights, terms.loglik)
            for a, slope in enumerate(terms.slope):
                score[a] += _total(weights, slope)
                for b in range(a + 1):
                    hessian[a, b] += _total(weights, terms.curvature[a][b])
                    hessian[b, a] = hessian[a, b]
        return Sums(float(value), *(score, hessian)[:order])

    def _blocks(
        self, sample: Sample, theta: Vector, order: int
    ) -> Iterator[tuple[Vector, RowTerms]]:
        """The weights and the terms of a few rows at a time."""
        family = self.family
        for start in range(0, len(sample.x), BLOCK):
            rows = slice(start, start + BLOCK)
            x = sample.x[rows]
            weights = (
                np.ones(len(x)) if sample.weights is None else sample.weights[rows]
            )
            if sample.is_complete:
                derivatives: tuple = (
                    family.derivatives(x, *theta) if order else ([], [])
                )
                yield weights, RowTerms(family.loglik(x, *theta), *derivatives)
                continue
            for some, terms in pieces(law_of(family), list(theta), *sample.seen(rows)):
                yield weights[some], terms

    def working_scores(self, phi: Vector, rows: slice) -> Matrix:
        x = self.sample.x[rows]
        if self.sample.is_complete:
            slopes, _ = self.family.derivatives(x, *phi)
        else:
            law = law_of(self.family)
            slopes = censored_terms(law, list(phi), *self.sample.seen(rows)).slope
        return np.column_stack([np.broadcast_to(slope, len(x)) for slope in slopes])

    def expected_information(self, phi: Vector) -> Matrix:
        """−n·E[∇²ℓ], as the Hessian of an ideal sample that follows the model exactly."""
        if not self.sample.is_complete:  # it would depend on how rows are watched
            return super().expected_information(phi)
        # The tanh-sinh rule for ∫₀¹ f(quantile(u)) du: its points crowd into both tails.
        t = np.linspace(-3.1, 3.1, 201)
        u = 1 / (1 + np.exp(-np.pi * np.sinh(t)))
        x, weights = self.family.quantile(u, *phi), np.cosh(t) * u * (1 - u)
        if self.family.support.is_discrete and x[-1] - x[0] < 1e6:
            x = np.arange(x[0], x[-1] + 1)
            weights = np.exp(self.family.loglik(x, *phi))
        usable = self.family.support.holds(x) & np.isfinite(x)
        ideal = self.sample.standing_for(x[usable], weights[usable])
        return -self._sums(ideal, phi, 2).hessian * self.n / ideal.n

    def positive_information(self, phi: Vector) -> Matrix | None:
        if not (self.sample.is_complete or self.sample.has_intervals):
            return information_at_risk(self.family, self.sample, phi)
        return super().positive_information(phi)

    def details(self, params: Vector) -> dict[str, Any]:
        family, sample = self.family, self.sample
        by_name = dict(zip(self.names, params.tolist(), strict=True))
        return {
            "is_discrete": family.support.is_discrete,
            "fixed": self.fixed,
            "form": self._form(),
            "notes": censoring_notes(sample),
            "exact_intervals": {
                name: family.exact_interval(name, sample, by_name)
                for name in self.irregular
                if name not in self.fixed
            },
        }

    def _form(self) -> Form:
        family, blocks = self.family, []
        free = [name for name in self.names if name not in self.fixed]
        for name in family.predictors or self.names:
            if name in free:
                blocks.append(Block([free.index(name)]))
                continue
            value = self.fixed[name]
            is_on_edge = value in family.parameters[name].edges
            if family.distribution == "exponential":  # its relatives have a scale
                value = 1 / np.float64(value)
            blocks.append(Block([], fixed=value, is_on_edge=is_on_edge))
        own = f"{type(family).__qualname__} of values that are {family.support.words}"
        return Form(family.distribution or own, blocks, None, dict(family.nests))

    def attributes(self, params: Vector) -> dict[str, Any]:
        by_name = dict(zip(self.names, params.tolist(), strict=True))
        learned = {f"{name}_": value for name, value in by_name.items()}
        if self.prior is not None:
            learned["posterior_"] = self.family.posterior(self.sample, by_name)
        return learned | {"params_": by_name, "backend_": "numpy"}


def law_of(family: Family) -> Law:
    def log_density(x: Vector, *params: float) -> RowTerms:
        return RowTerms(family.loglik(x, *params), *family.derivatives(x, *params))

    return Law(log_density, family.log_survival, family.log_cdf)


def _total(weights: Vector, terms: Any) -> float:
    """Σ wᵢ·termᵢ. A term that is the same in every row may be one number."""
    return weights @ terms if np.ndim(terms) else weights.sum() * terms
