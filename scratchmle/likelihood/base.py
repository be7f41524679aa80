"""A log-likelihood that is a sum over rows: all that a fit and its inference need."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from functools import cached_property
from typing import Any, Protocol, Self

import numpy as np

from ..base.data import Data
from ..base.errors import InputError
from ..base.options import read_params
from ..base.types import Matrix, Params, Sums, SumsFunction, Vector
from ..kernels.backend import NUMPY, Backend
from ..linalg import Affine
from ..optimize.driver import Problem

Bounds = tuple[float, float]


class Prior(Protocol):
    @property
    def words(self) -> str:
        """What the summary calls it."""

    @property
    def is_information(self) -> bool:
        """Whether its curvature counts toward the covariance."""

    def log_density(self, likelihood: Any, /) -> SumsFunction:
        """The log-prior and its derivatives, in this likelihood's working coordinates."""


class Likelihood(ABC):
    """ℓ(θ) for one model and one data set, constants included. It never changes.

    The public methods take θ in the user's units. Inside, all work is done in working
    coordinates φ, in which the columns are centred and scaled: a timestamp column
    would otherwise leave the Hessian with no correct digit.
    """

    to_user: Affine  # φ → θ
    irregular: Sequence[str] = ()  # parameters that are ends of the support
    n_coefficients: int | None = None  # in a regression: all but σ and its like
    is_trusted: bool = True  # known to be smooth, with a maximum unless it says not
    may_level_off: bool = False  # even without separation, ℓ may rise for ever

    def __init__(
        self,
        title: str,
        names: list[str],
        data: Data,
        bounds: Mapping[str, Bounds],  # of the parameters that have any
        edges: Mapping[str, tuple[float, ...]],  # the ends of those at which ℓ exists
        prior: Prior | None = None,
        backend: Backend = NUMPY,
    ) -> None:
        self.title, self.names, self.data = title, names, data
        self.bounds, self.edges, self.prior, self.backend = (
            bounds,
            edges,
            prior,
            backend,
        )
        self.n, self.n_rows, self.weights = data.n, len(data.y), data.weights

    def __setattr__(self, name: str, value: Any) -> None:
        if name in self.__dict__:
            raise AttributeError(f"A likelihood never changes. Use changed({name}=…).")
        self.__dict__[name] = value

    def changed(self, **facts: Any) -> Self:
        """A copy that differs in some attributes, such as `edges`."""
        other = copy(self)
        vars(other).update(facts)
        return other

    # ---- In the user's units

    def value(self, theta: Params) -> float:
        """ℓ(θ) = Σ wᵢℓᵢ(θ)"""
        return self._in_user_units(theta, 0).value

    def score(self, theta: Params) -> Vector:
        """∇ℓ(θ)"""
        return self._in_user_units(theta, 1).score

    def hessian(self, theta: Params) -> Matrix:
        """∇²ℓ(θ)"""
        return self._in_user_units(theta, 2).hessian

    @np.errstate(all="ignore")
    def row_scores(self, theta: Params) -> Matrix:
        """wᵢ∇ℓᵢ(θ) for each row of positive weight. They add up to the score."""
        scores = self.working_scores(self.working(theta), slice(None))
        scores = scores @ self.to_user.inverse.matrix
        return scores if self.weights is None else scores * self.weights[:, None]

    @np.errstate(all="ignore")
    def information(self, theta: Params) -> Matrix:
        """E[−∇²ℓ(θ)], the expected information."""
        sums = Sums(0, None, self._for_scoring(self.working(theta)))
        return self.to_user.inverse.pull_back(sums).hessian

    @np.errstate(all="ignore")
    def batch_score(self, theta: Params, rows: Vector) -> Vector:
        """An estimate of ∇ℓ(θ) from b of the `n_rows` rows: (n/b) Σ wᵢ∇ℓᵢ(θ)."""
        score = self.working_batch_score(self.working(theta), np.asarray(rows))
        return score @ self.to_user.inverse.matrix

    def within_bounds(self, theta: Vector, step: Vector) -> Vector:
        """The step, cut so that no parameter goes more than halfway to a bound."""
        step = step.copy()
        for name, (lower, upper) in self.bounds.items():
            j = self.names.index(name)
            step[j] = min(max(step[j], (lower - theta[j]) / 2), (upper - theta[j]) / 2)
        return step

    def read(self, theta: Params, what: str = "theta") -> Vector:
        """θ as an array. It may be given in the order of `names`, or by name."""
        return read_params(theta, self.names, what)

    def working(self, theta: Params, what: str = "theta") -> Vector:
        """φ, for a θ in the user's units."""
        return self.to_user.inverse(self.read(theta, what))

    @np.errstate(all="ignore")  # far from the data, −∞ is the right answer
    def _in_user_units(self, theta: Params, order: int) -> Sums:
        return self.to_user.inverse.pull_back(self.sums(self.working(theta), order))

    # ---- In working coordinates

    @abstractmethod
    def sums(self, phi: Vector, order: int) -> Sums:
        """ℓ, and its derivatives up to `order`."""

    @abstractmethod
    def working_scores(self, phi: Vector, rows: slice) -> Matrix:
        """∇ℓᵢ for some rows, without their weights."""

    def weighted_scores(self, phi: Vector, rows: slice) -> Matrix:
        """For some rows, an S whose SᵀS sums the observations' outer products of scores."""
        scores = self.working_scores(phi, rows)
        if self.weights is None:
            return scores
        if self.data.weighting == "frequency":
            return scores * np.sqrt(self.weights[rows, None])
        return scores * self.weights[rows, None]

    def working_batch_score(self, phi: Vector, rows: Any) -> Vector:
        """`batch_score`, in working coordinates. It reads only the rows in these places."""
        weights = np.ones(len(rows)) if self.weights is None else self.weights[rows]
        return self.n_rows / len(rows) * (weights @ self.working_scores(phi, rows))

    def check_batches(self, phi: Vector) -> None:  # noqa: B027
        """Raise InputError if a row's ℓ cannot be found without the other rows."""

    def hessian_diagonal(self, phi: Vector) -> Vector:
        """Of ℓ. A model that can have many parameters finds it without the rest of H."""
        return self.sums(phi, 2).hessian.diagonal()

    def expected_information(self, phi: Vector) -> Matrix:
        """E[−∇²ℓ] over the responses that the model could have produced."""
        raise InputError(
            f"{self.title} has no expected information for this data. Use cov='hessian'."
        )

    def positive_information(self, phi: Vector) -> Matrix | None:
        """An information that is positive definite anywhere, if the model has one."""
        try:
            return self.expected_information(phi)
        except InputError:
            return None

    def leverages(self, phi: Vector, rows: slice, information: Matrix) -> Vector:
        """How much each of some rows pulls the fit toward itself."""
        raise InputError(
            f"HC2 and HC3 need a regression with one linear predictor, which "
            f"{self.title} is not. Use cov='HC0' or 'HC1'."
        )

    @cached_property
    def log_prior(self) -> SumsFunction:
        assert self.prior is not None
        return self.prior.log_density(self)

    def log_posterior(self, phi: Vector, order: int) -> Sums:
        """What a fit maximises: ℓ, plus the log-prior if there is one."""
        sums = self.sums(phi, order)
        return sums if self.prior is None else sums.plus(self.log_prior(phi, order))

    def row_blocks(self) -> Iterator[slice]:
        """The rows in runs, each small enough for its scores to stay in cache."""
        size = max(256, 100_000 // max(len(self.names), 1))
        return (slice(start, start + size) for start in range(0, self.n_rows, size))

    # ---- For the climb

    def problem(self) -> Problem:
        """What the optimiser is given."""
        return Problem(
            self.sums if self.prior is None else self.log_posterior,
            self.names,
            self.to_user,
            self.n,
            unit=1.0,
            describe=lambda phi, value: (self.to_user(phi), value),
            hessian_is_cheap=self.n_rows * len(self.names) ** 2 <= 10**6,
            information=self.scoring_information,
            hessian_diagonal=self._posterior_diagonal,
        )

    def scoring_information(self, phi: Vector) -> Matrix:
        """What Fisher scoring divides by: the expected information, and the prior's."""
        information = self._for_scoring(phi)
        if self.prior is not None and self.prior.is_information:
            return information - self.log_prior(phi, 2).hessian
        return information

    def _for_scoring(self, phi: Vector) -> Matrix:
        try:
            return self.expected_information(phi)
        except InputError:
            raise InputError(
                f"Fisher scoring needs the expected information, and {self.title} has "
                "none for this data. Use solver='newton'."
            ) from None

    def _posterior_diagonal(self, phi: Vector) -> Vector:
        diagonal = self.hessian_diagonal(phi)
        if self.prior is None:
            return diagonal
        return diagonal + self.log_prior(phi, 2).hessian.diagonal()

    def first_guess(self) -> Vector:
        """A φ to climb from. It may raise NoMaximumError, if there is plainly no top."""
        raise InputError(f"{self.title} has no start of its own. Give start=.")

    def read_start(self, start: Params) -> Vector:
        """φ, for the user's `start`."""
        return self.working(start, "start")

    def starts_holding(
        self, phi: Vector, values: Mapping[int, float]
    ) -> Iterator[Vector]:
        """Points like φ with some parameters at these values, if the others must give way."""
        return iter(())

    def pinned(self, phi: Vector) -> dict[int, float]:
        """The parameters that stand on an edge. Each is its own working coordinate."""
        places = {self.names.index(name): ends for name, ends in self.edges.items()}
        return {j: float(phi[j]) for j, ends in places.items() if phi[j] in ends}

    def is_negligible(self, step: Vector) -> bool:
        """Whether a step that gains next to nothing surely changes no row by much."""
        return True

    # ---- For the Result, and the fitted model

    def possible_responses(self) -> list[Vector] | None:
        """If the response is not known for sure, each column that it might be."""
        return None

    def details(self, params: Vector) -> dict[str, Any]:
        """The fields of the Result that only this kind of model can fill in."""
        return {}

    def attributes(self, params: Vector) -> dict[str, Any]:
        """What the fitted model shows, such as `coef_`."""
        return {"backend_": self.backend.name}


def outside(size: int, order: int) -> Sums:
    """The sums at a point that is out of bounds."""
    derivatives = (np.full(shape, np.nan) for shape in (size, (size, size))[:order])
    return Sums(-np.inf, *derivatives)
