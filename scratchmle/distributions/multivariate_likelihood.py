"""The multivariate normal's bookkeeping: a mean and a covariance as one vector θ."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from ..base.arrays import as_array, as_numbers, as_vector
from ..base.data import Data, check_same_index, with_vectors
from ..base.errors import CollinearityError, InputError, listing
from ..base.estimator import with_options
from ..base.features import Features, read_features
from ..base.limits import check_parameter_count
from ..base.types import Matrix, Vector
from ..inference.fingerprint import fingerprint
from ..inference.model import LikelihoodModel
from ..inference.report import report
from ..kernels.backend import choose_backend
from ..likelihood.base import Likelihood
from ..likelihood.fixed import Held
from ..linalg import (
    Affine,
    balanced_eigh,
    block_diagonal,
    diagonal_sizes,
    is_well_conditioned,
)
from .base import Distribution, at_closed_form

SINGULAR = (
    1e-10  # a correlation matrix with a smaller eigenvalue has too few digits left
)


def flatten(mean: Vector, covariance: Matrix) -> Vector:
    return np.append(mean, covariance[np.tril_indices(len(mean))])


def symmetric(lower: Vector) -> Matrix:
    size = int((2 * len(lower)) ** 0.5)
    i, j = np.tril_indices(size)
    matrix = np.zeros((size, size))
    matrix[i, j] = matrix[j, i] = lower
    return matrix


class WhitenedLikelihood(Likelihood):
    """Working coordinates are those of the data z = L⁻¹(x − x̄), with covariance I."""

    def __init__(
        self, title: str, data: Data, mean: Vector, covariance: Matrix, given: dict
    ) -> None:
        self.title, self.data, self.centre = title, data, mean
        self.n, self.n_rows, self.weights = data.n, len(data.y), data.weights
        columns, d = data.X.names, len(mean)
        self.triangle = i, j = np.tril_indices(d)
        self.half = np.where(i == j, 0.5, 1.0)
        self.names = [f"mean[{name}]" for name in columns]
        self.names += [
            f"covariance[{columns[a]}, {columns[b]}]" for a, b in zip(i, j, strict=True)
        ]
        self.bounds = {self.names[d + k]: (0.0, np.inf) for k in np.flatnonzero(i == j)}

        usable = is_well_conditioned(covariance, SINGULAR)
        spread = covariance if usable else np.diag(diagonal_sizes(covariance) ** 2)
        L = np.linalg.cholesky(given.get("covariance", spread))
        self.whiten = np.linalg.inv(L)
        self.sample_mean = np.zeros(d)
        self.sample_covariance = self.whiten @ covariance @ self.whiten.T
        self.log_jacobian = -self.n * np.log(L.diagonal()).sum()
        # μ = x̄ + Lm and Σ = LSLᵀ are linear in the working m and S.
        lift = (
            L[np.ix_(i, i)] * L[np.ix_(j, j)] + L[np.ix_(i, j)] * L[np.ix_(j, i)]
        ) * self.half
        self.to_user = Affine(block_diagonal([L, lift]), np.append(mean, 0 * self.half))

    def split(self, phi: Vector) -> tuple[Vector, Matrix]:
        return phi[: len(self.centre)], symmetric(phi[len(self.centre) :])

    def whitened(self, rows: slice) -> Matrix:
        return (self.data.X.values[rows] - self.centre) @ self.whiten.T


@with_options
class Multivariate(LikelihoodModel):
    title: ClassVar[str]
    _covariances = Distribution._covariances

    if TYPE_CHECKING:

        def _whole_likelihood(
            self, data: Data, weights: Vector
        ) -> WhitenedLikelihood: ...
        def logpdf(self, X: Any) -> Any: ...

    def likelihood(self, X: Any, *, sample_weight: Any = None) -> Likelihood:
        return self._likelihood(*self._read(X, sample_weight, None))

    def pdf(self, X: Any) -> Any:
        return np.exp(self.logpdf(X))

    def score(self, X: Any, y: Any = None) -> float:
        """The mean log-density, as scikit-learn's model selection expects."""
        return float(np.mean(self.logpdf(X)))

    def as_truth(self, params: Any) -> tuple[Self, Any]:
        if params is None and len(given := self._given()) == 2:  # estimate both
            return replace(self).set_params(**dict.fromkeys(given)), flatten(**given)
        return super().as_truth(params)

    def _given(self) -> dict[str, Any]:
        mean, covariance = (vars(self)[name] for name in ("mean", "covariance"))
        given = {} if mean is None else {"mean": as_vector(mean, "mean")}
        if covariance is not None:
            given["covariance"] = matrix = as_numbers(
                as_array(covariance, "covariance"), "covariance"
            ).astype(float)
            d = len(given.get("mean", np.atleast_1d(matrix)))
            if not (
                matrix.shape == (d, d)
                and np.allclose(matrix, matrix.T, 1e-10, 0)
                and is_well_conditioned(matrix, 0)
            ):
                raise InputError(
                    f"covariance must be a symmetric, positive definite {d} by {d} matrix."
                )
        return given

    def _read(self, X: Any, sample_weight: Any, groups: Any) -> tuple[Data, Vector]:
        check_same_index(X=X, sample_weight=sample_weight, groups=groups)
        values, columns = features = read_features(X)
        d = values.shape[1]
        check_parameter_count(d * (d + 3) // 2)
        features.check_finite()
        if any(len(value) != d for value in self._given().values()):
            raise InputError(
                f"X has {d} columns, which the given mean or covariance does not match."
            )
        values = values.astype(float, copy=False)
        data = with_vectors(
            Features(values, columns), values.sum(axis=1), sample_weight, groups
        ).counted()
        return data, np.ones(len(data.y)) if data.weights is None else data.weights

    def _likelihood(self, data: Data, weights: Vector) -> Likelihood:
        whole, given, d = (
            self._whole_likelihood(data, weights),
            self._given(),
            data.X.values.shape[1],
        )
        values = flatten(
            given.get("mean", np.full(d, np.nan)),
            given.get("covariance", np.full((d, d), np.nan)),
        )
        held = {int(j): values[j] for j in np.flatnonzero(~np.isnan(values))}
        return Held(whole, held) if held else whole

    def _keep(
        self, likelihood: Likelihood, data: Data, mean: Vector, covariance: Matrix
    ) -> Self:
        choose_backend(self.backend, self.n_jobs)
        self._check_cov(data.groups)
        if self.solver != "newton" or not (self.start is self.n_steps is None):
            raise InputError(
                "The multivariate normal is fitted in closed form, so it takes no "
                "solver, start or n_steps."
            )
        given = self._given()
        covariance = given.get("covariance", covariance)
        if "covariance" not in given and not is_well_conditioned(covariance, SINGULAR):
            spreads, directions, _ = balanced_eigh(covariance)
            share = np.linalg.norm(
                directions[:, spreads <= max(2 * SINGULAR, spreads[0])], axis=1
            )
            names = [data.X.names[j] for j in np.flatnonzero(share > 1e-4)]
            raise CollinearityError(
                f"There is no maximum: over these {len(data.y):,} rows, {listing(names, 12)} "
                "are constant or collinear, so the covariance is singular. Drop one.",
                names,
            )
        theta = flatten(mean, covariance)[
            likelihood.free if isinstance(likelihood, Held) else slice(None)
        ]
        result = report(
            likelihood,
            at_closed_form(likelihood, theta, self.verbose),
            self.cov,
            data.groups,
            fingerprint=fingerprint(data)._replace(order=None),
            is_discrete=False,
            fixed={name: tuple(value.flat) for name, value in given.items()},
        )
        self._begin_fitted_state(data.X, "numpy")
        self._keep_result(result)
        self.mean_, self.covariance_ = mean.copy(), covariance
        return self

    def _values(self, params: Any = None) -> tuple[Vector, Matrix]:
        values = self._given()
        if params is not None:
            flat = as_vector(params, "params")
            if "mean" not in values:
                d = len(flat) if values else int((2 * len(flat)) ** 0.5 - 0.5)
                values["mean"], flat = flat[:d], flat[d:]
            values.setdefault("covariance", symmetric(flat))
        elif len(values) < 2:
            values = {"mean": self.mean_, "covariance": self.covariance_} | values
        return values["mean"], values["covariance"]

    def _at_points(self, formula: Callable, X: Any) -> Any:
        mean, covariance = self._values()
        is_point = np.ndim(X) == 1
        X = np.asarray(X)[None] if is_point else X
        features = (
            self._read_new(X) if self.__sklearn_is_fitted__() else read_features(X)
        )
        features.check_finite()
        if features.values.shape[1] != len(mean):
            raise InputError(
                f"Each point needs {len(mean)} coordinates, not {features.values.shape[1]}."
            )
        values = np.atleast_1d(formula(features.values, mean, covariance))
        return values[0] if is_point else values
