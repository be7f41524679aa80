"""The chain rule for a regression with cuts, in which a row touches only two of them.

A family's predictors are η and then every cut. Summing over each pair of those would cost
n·K² for K levels. Here each row adds to just its own cuts, which costs n whatever K is.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..base.errors import CollinearityError, InputError, listing
from ..base.types import Matrix, Sums, SumsFunction, Term, Vector
from ..linalg import Affine
from . import chain_rule
from .base import outside
from .design import Part, design_matrix
from .family import RowTerms
from .form import Block, Form
from .regression import RegressionLikelihood

CHUNK = 8192  # rows: their vectors stay in cache


def cuts_around(cuts: Sequence[float] | Vector, level: Any) -> tuple[Term, Term]:
    """A level's lower and upper cut. The first and the last level are open."""
    ends = np.concatenate([[-np.inf], cuts, [np.inf]])
    return ends[level], ends[level + 1]


class InEveryCut(Sequence):
    """Derivatives in (η, lower, upper), as those in η and every cut: made when asked for."""

    def __init__(self, entry: Callable[[int], Any], size: int) -> None:
        self.entry, self.size = entry, size

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, a: Any) -> Any:
        places = range(self.size)[a]
        return (
            [*map(self.entry, places)] if isinstance(a, slice) else self.entry(places)
        )


class CutTerms(NamedTuple):
    """Row terms in η and every cut, beside the three of them that are not 0."""

    own: RowTerms
    level: Any  # of each row, or of all
    n_cuts: int

    def slope(self, a: int) -> Term:
        by_eta, by_lower, by_upper = self.own.slope
        return self._of_cut(a, by_lower, by_upper) if a else by_eta

    def curvature(self, a: int, b: int) -> Term:
        (eta_eta,), (lower_eta, lower_lower), (upper_eta, cross, upper_upper) = (
            self.own[2]
        )
        if b == 0:
            return self._of_cut(a, lower_eta, upper_eta) if a else eta_eta
        if b == a:
            return self._of_cut(a, lower_lower, upper_upper)
        return self._of_cut(a, 0.0, cross) if b == a - 1 else 0.0

    def _of_cut(self, a: int, as_lower: Term, as_upper: Term) -> Term:
        """Predictor a is the lower cut of level a, and the upper cut of level a − 1."""
        if np.ndim(self.level) == 0:
            return {a: as_lower, a - 1: as_upper}.get(self.level, 0.0)
        return np.select([self.level == a, self.level == a - 1], [as_lower, as_upper])

    def in_every_cut(self) -> RowTerms:
        def row(a: int) -> InEveryCut:
            return InEveryCut(lambda b: self.curvature(a, b), a + 1)

        size = 1 + self.n_cuts
        return RowTerms(
            self.own[0], InEveryCut(self.slope, size), InEveryCut(row, size)
        )


def cut_sums(
    terms: RowTerms, Z: Matrix, level: Vector, weights: Term, n_cuts: int, order: int
) -> Sums:
    """ℓ, with its score and Hessian in the slopes and then the cuts."""

    def by_level(term: Term) -> Vector:
        return np.bincount(level, term, n_cuts + 1)

    def by_cut(as_lower: Term, as_upper: Term) -> Vector:
        return by_level(as_lower)[1:] + by_level(as_upper)[:-1]

    value = float(np.sum(weights * terms.loglik))
    if order == 0:
        return Sums(value, None, None)
    by_eta, by_lower, by_upper = (weights * slope for slope in terms.slope)
    score = np.append(chain_rule.score(Z, by_eta), by_cut(by_lower, by_upper))
    if order == 1:
        return Sums(value, score, None)

    (eta_eta,), (lower_eta, lower_lower), (upper_eta, cross, upper_upper) = (
        [weights * term for term in row] for row in terms.curvature
    )
    p, cuts = Z.shape[1], np.arange(Z.shape[1], len(score))
    hessian = np.zeros((len(score), len(score)))
    hessian[:p, :p] = chain_rule.hessian(Z, eta_eta, Z)
    for j, z in enumerate(Z.T):
        hessian[j, p:] = hessian[p:, j] = by_cut(z * lower_eta, z * upper_eta)
    hessian[cuts, cuts] = by_cut(lower_lower, upper_upper)
    # Two cuts meet only in the level between them.
    hessian[cuts[1:], cuts[:-1]] = hessian[cuts[:-1], cuts[1:]] = by_level(cross)[1:-1]
    return Sums(value, score, hessian)


class CutLikelihood(RegressionLikelihood):
    """φ is the slopes on Z, which is centred, and then the cuts on that scale."""

    @property
    def n_cuts(self) -> int:
        return len(self.kept) - 1

    @cached_property
    def parts(self) -> list[Part]:
        T, one = self.design.to_user, np.ones((1, 1))
        slopes = Part(self.kept[0], len(T), np.eye(len(T))[:, 1:], T[1:, 1:])
        return [slopes, *(Part([0], 1, one, one) for _ in range(self.n_cuts))]

    @cached_property
    def to_user(self) -> Affine:  # type: ignore[override]
        """Centring X gives η an intercept, which every cut has to make up for."""
        T, p = self.design.to_user, len(self.kept[0])
        matrix = np.eye(len(self.names))
        matrix[:p, :p], matrix[p:, :p] = T[1:, 1:], -T[0, 1:]
        return Affine(matrix)

    def slope_maps(self) -> list[Matrix]:
        return [self.parts[0].to_user, np.empty((0, self.n_cuts))]

    def gram_in(self, information: Matrix) -> Matrix:
        """An intercept would act as all the cuts do together."""
        p = len(self.kept[0])
        E = np.eye(len(self.names), 1 + p, 1)
        E[p:, 0] = -1
        return E.T @ information @ E

    @cached_property
    def _chunks(self) -> list[tuple[Matrix, Term, Vector, Term]]:
        """Z without its ones, the offset, the levels and the weights, in runs of rows."""
        chunks = []
        for start in range(0, self.n_rows, CHUNK):
            rows = self.design.rows.take(slice(start, start + CHUNK))
            offset = 0.0 if rows.offset is None else rows.offset
            weights = 1.0 if rows.weights is None else rows.weights
            Z, level = design_matrix(rows)[:, 1:], rows.y.astype(np.intp)
            chunks.append((Z, offset, level, weights))
        return chunks

    @cached_property
    def sums(self) -> SumsFunction:
        between, n_cuts, chunks = self.family.between_cuts, self.n_cuts, self._chunks
        assert between is not None

        def sums(phi: Vector, order: int) -> Sums:
            beta, cuts = phi[:-n_cuts], phi[-n_cuts:]
            if not (np.diff(cuts) > 0).all():
                return outside(len(phi), order)
            total = None
            for Z, offset, level, weights in chunks:
                terms = between(Z @ beta + offset, *cuts_around(cuts, level))
                part = cut_sums(terms, Z, level, weights, n_cuts, order)
                total = part if total is None else total.plus(part)
            assert total is not None
            return total

        return sums

    def expected_information(self, phi: Vector) -> Matrix:
        """Σₖ P(y = k)·(−H), with each row taken to be of level k in turn."""
        between, total = self.family.between_cuts, np.zeros((len(phi), len(phi)))
        assert between is not None
        beta, cuts = phi[: -self.n_cuts], phi[-self.n_cuts :]
        for Z, offset, _, weights in self._chunks:
            eta = Z @ beta + offset
            for k in range(self.n_cuts + 1):
                terms, level = between(eta, *cuts_around(cuts, k)), np.full(len(Z), k)
                chances = weights * np.exp(terms.loglik)
                total -= cut_sums(terms, Z, level, chances, self.n_cuts, 2).hessian
        return total

    def check_identified(self) -> None:
        try:
            super().check_identified()
        except CollinearityError as error:
            if len(error.columns) > 1 and np.ptp(self.data.X.values, axis=0).all():
                raise
            X = self.data.X
            is_constant = np.ptp(X.values, axis=0) == 0
            names = np.array(X.names)[is_constant].tolist() or error.columns
            raise CollinearityError(
                f"There is no unique maximum: {listing(names, 12)} never varies beyond "
                "rounding, so it repeats the cuts, which are the model's intercepts. "
                "Drop it.",
                names,
            ) from None

    def starts_holding(
        self, phi: Vector, values: Mapping[int, float]
    ) -> Iterator[Vector]:
        """φ with the held parameters at their values, and the other cuts kept in order."""
        p = len(self.kept[0])
        if not (held := sorted(j for j in values if j >= p)):
            return
        if not (np.diff(new := [values[j] for j in held]) > 0).all():
            names = listing([self.names[j] for j in held])
            raise InputError(f"The cuts {names} must be held at values that rise.")
        theta = self.to_user(phi)
        theta[p:] += np.interp(theta[p:], theta[held], new - theta[held])
        theta[list(values)] = list(values.values())
        yield self.to_user.inverse(theta)

    def within_bounds(self, theta: Vector, step: Vector) -> Vector:
        """The step, shortened so that no two cuts come more than halfway together."""
        gaps, closing = np.diff(theta[-self.n_cuts :]), -np.diff(step[-self.n_cuts :])
        return step / np.max(2 * closing / gaps, initial=1)

    def read_start(self, start: Any) -> Vector:
        check_cuts_rise(self.read(start, "start")[-self.n_cuts :], "start")
        return super().read_start(start)

    def details(self, params: Vector) -> dict[str, Any]:
        levels = [repr(level) for level in self.data.classes.tolist()]
        if len(levels) > 6:
            levels[2:-1] = ["…"]
        return super().details(params) | {"outcome": f"Levels: {' < '.join(levels)}"}

    def form(self) -> Form:
        """The first cut stands for the intercept. Another order is another model."""
        T, p = self.design.to_user, len(self.kept[0])
        first, signs = Block([p, *range(p)]), np.append(-1, np.ones(p))
        if p:
            first = first._replace(embedding=np.eye(1 + p), to_user=signs[:, None] * T)
        blocks = [first, *(Block([j]) for j in range(p + 1, len(self.names)))]
        order = tuple(self.data.classes.tolist())
        return Form((self.family.distribution, order), blocks, self.title)


def check_cuts_rise(cuts: Vector, what: str) -> None:
    if not (np.diff(cuts) > 0).all():
        raise InputError(
            f"The cuts, which come last in {what}, must rise, but are {listing(cuts)}."
        )
