"""The multivariate normal's bookkeeping: a mean and a covariance as one vector θ."""

from typing import Any

import numpy as np

from ..base.arrays import Features, as_array, as_numbers, as_vector, read_features
from ..base.data import Data, check_same_index, with_vectors
from ..base.errors import CollinearityError, InputError, listing
from ..base.limits import check_parameter_count
from ..base.types import Matrix, Vector
from ..likelihood.base import Likelihood
from ..likelihood.fixed import Held
from ..likelihood.form import Block, Form
from ..linalg import (
    Affine,
    balanced_eigh,
    block_diagonal,
    diagonal_sizes,
    is_well_conditioned,
)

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
        self.centre, self.given = mean, given
        columns, d = data.X.names, len(mean)
        self.triangle = i, j = np.tril_indices(d)
        self.half = np.where(i == j, 0.5, 1.0)
        names = [f"mean[{name}]" for name in columns]
        names += [
            f"covariance[{columns[a]}, {columns[b]}]" for a, b in zip(i, j, strict=True)
        ]
        bounds = {names[d + k]: (0.0, np.inf) for k in np.flatnonzero(i == j)}
        super().__init__(title, names, data, bounds, {})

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

    def details(self, params: Vector) -> dict[str, Any]:
        fixed = {name: tuple(value.flat) for name, value in self.given.items()}
        blocks, first, d = [], 0, len(self.centre)
        for name, size in ("mean", d), ("covariance", len(self.names) - d):
            size = 0 if name in fixed else size
            blocks.append(Block(range(first, first + size), fixed=fixed.get(name)))
            first += size
        form = Form(f"normal in {d} dimensions", blocks)
        return {"is_discrete": False, "fixed": fixed, "form": form}

    def attributes(self, params: Vector) -> dict[str, Any]:
        mean, covariance = self.split(params)
        return {
            "X": self.data.X,
            "backend_": "numpy",
            "mean_": mean.copy(),
            "covariance_": covariance,
        }


def read_given(mean: Any, covariance: Any) -> dict[str, Vector]:
    """The mean and the covariance, where they are held fixed."""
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


def read_points(
    X: Any, sample_weight: Any, groups: Any, given: dict[str, Vector]
) -> Data:
    check_same_index(X=X, sample_weight=sample_weight, groups=groups)
    values, columns = features = read_features(X)
    d = values.shape[1]
    check_parameter_count(d * (d + 3) // 2)
    features.check_finite()
    if any(len(value) != d for value in given.values()):
        raise InputError(
            f"X has {d} columns, which the given mean or covariance does not match."
        )
    values = values.astype(float, copy=False)
    return with_vectors(
        Features(values, columns), values.sum(axis=1), sample_weight, groups
    ).counted()


def holding_given(whole: WhitenedLikelihood) -> Likelihood:
    d = len(whole.centre)
    values = flatten(
        whole.given.get("mean", np.full(d, np.nan)),
        whole.given.get("covariance", np.full((d, d), np.nan)),
    )
    held = {int(j): values[j] for j in np.flatnonzero(~np.isnan(values))}
    return Held(whole, held) if held else whole


def check_not_singular(covariance: Matrix, data: Data) -> None:
    if not is_well_conditioned(covariance, SINGULAR):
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
