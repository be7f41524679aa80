"""A log-likelihood that is a sum over rows: all that inference needs of a model."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from types import MappingProxyType
from typing import Any

import numpy as np

from ..base.arrays import read_params
from ..base.errors import InputError
from ..base.types import Matrix, Sums, SumsFunction, Vector
from ..linalg import Affine

Bounds = tuple[float, float]


class Likelihood(ABC):
    """ℓ(θ) for one model and one data set, constants included.

    The public methods take θ in the user's units. Inside, all work is done in working
    coordinates φ, in which the columns are centred and scaled: a timestamp column
    would otherwise leave the Hessian with no correct digit.
    """

    title: str
    names: list[str]
    to_user: Affine  # φ → θ
    n: float  # the number of observations: Σ weights
    n_rows: int
    weights: Vector | None
    bounds: Mapping[str, Bounds]  # of the parameters that have any
    # The ends of a range at which ℓ exists, so that the maximum may lie there.
    edges: Mapping[str, tuple[float, ...]] = MappingProxyType({})
    # Parameters that, on their edge, leave some others without a meaning.
    switches: Mapping[int, list[int]] = MappingProxyType({})
    irregular: Sequence[str] = ()  # parameters that are ends of the support
    n_coefficients: int | None = None  # in a regression: all but σ and its like
    is_trusted: bool = True  # known to be smooth, with a maximum unless it says not
    scores_need_expectation: bool = False  # off the top, −∇²ℓ is often indefinite
    backend: str = "numpy"
    unit: float = 1.0  # the size of one row's term, if that depends on y's unit
    prior: SumsFunction | None = None  # the log-prior, in φ
    prior_is_information: bool = True  # its curvature counts toward the covariance

    # ---- In the user's units

    def value(self, theta: Any) -> float:
        """ℓ(θ) = Σ wᵢℓᵢ(θ)"""
        return self._in_user_units(theta, 0).value

    def score(self, theta: Any) -> Vector:
        """∇ℓ(θ)"""
        return self._in_user_units(theta, 1).score

    def hessian(self, theta: Any) -> Matrix:
        """∇²ℓ(θ)"""
        return self._in_user_units(theta, 2).hessian

    @np.errstate(all="ignore")
    def row_scores(self, theta: Any) -> Matrix:
        """wᵢ∇ℓᵢ(θ) for each row of positive weight. They add up to the score."""
        scores = self.working_scores(self.working(theta), slice(None))
        scores = scores @ self.to_user.inverse.matrix
        return scores if self.weights is None else scores * self.weights[:, None]

    def read(self, theta: Any, what: str = "theta") -> Vector:
        """θ as an array. It may be given in the order of `names`, or by name."""
        return read_params(theta, self.names, what)

    def working(self, theta: Any, what: str = "theta") -> Vector:
        """φ, for a θ in the user's units."""
        return self.to_user.inverse(self.read(theta, what))

    @np.errstate(all="ignore")  # far from the data, −∞ is the right answer
    def _in_user_units(self, theta: Any, order: int) -> Sums:
        return self.to_user.inverse.pull_back(self.sums(self.working(theta), order))

    # ---- In working coordinates

    @abstractmethod
    def sums(self, phi: Vector, order: int) -> Sums:
        """ℓ, and its derivatives up to `order`."""

    @abstractmethod
    def working_scores(self, phi: Vector, rows: slice) -> Matrix:
        """∇ℓᵢ for some rows, without their weights."""

    def expected_information(self, phi: Vector) -> Matrix:
        """E[−∇²ℓ] over the responses that the model could have produced."""
        raise InputError(
            f"{self.title} has no expected information for this data. Use cov='hessian'."
        )

    def leverages(self, phi: Vector, rows: slice, information: Matrix) -> Vector:
        """How much each of some rows pulls the fit toward itself."""
        raise InputError(
            f"HC2 and HC3 need a regression with one linear predictor, which "
            f"{self.title} is not. Use cov='HC0' or 'HC1'."
        )

    def log_posterior(self, phi: Vector, order: int) -> Sums:
        """What a fit maximises: ℓ, plus the log-prior if there is one."""
        sums = self.sums(phi, order)
        return sums if self.prior is None else sums.plus(self.prior(phi, order))

    @property
    def traced_names(self) -> list[str]:
        return self.names

    def describe(self, phi: Vector, value: float) -> tuple[Vector, float]:
        """A point and its value, as the trace shows them."""
        return self.to_user(phi), value

    def check_maximum(self, phi: Vector, next_step: Vector | None) -> bool:
        """Raise NoMaximumError if the model can tell that it has no maximum.

        `next_step` is the Newton step still to go, or None if that means nothing.
        Returns whether there is still doubt, so that the point should be probed.
        """
        return not self.is_trusted

    def is_moved_by(self, step: Vector) -> bool:
        """Whether a step that gains next to nothing would still change some row a lot."""
        return False

    def row_blocks(self) -> Iterator[slice]:
        """The rows in runs, each small enough for its scores to stay in cache."""
        size = max(256, 100_000 // len(self.names))
        return (slice(start, start + size) for start in range(0, self.n_rows, size))

    def outside(self, order: int) -> Sums:
        """The sums at a point that is out of bounds."""
        k = len(self.names)
        return Sums(-np.inf, *(np.full(shape, np.nan) for shape in (k, (k, k))[:order]))
