"""A mixture's parameters: as three arrays, as one vector θ, and in what order.

θ holds every weight but the last, which is 1 less the others; then each component's mean;
and then the lower triangle of each covariance, row by row.
"""

from collections.abc import Iterable, Mapping
from functools import cache
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from ...base.arrays import as_array, as_numbers
from ...base.errors import InputError
from ...base.options import read_params
from ...base.types import Matrix, Vector
from ...linalg import is_well_conditioned


class Mixture(NamedTuple):
    """K components in d columns. Several mixtures may be stacked along a first axis."""

    weights: Vector  # π, of shape (K,)
    means: Matrix  # μ, of shape (K, d)
    covariances: Matrix  # Σ, of shape (K, d, d)

    def take(self, which: Any) -> "Mixture":
        """Some of the components or, from a stack, some of the mixtures."""
        return Mixture(self.weights[which], self.means[which], self.covariances[which])

    def shifted(self, by: Vector) -> "Mixture":
        return self._replace(means=self.means + by)

    @property
    def deviations(self) -> Matrix:
        """Each component's standard deviation in each column."""
        return np.sqrt(self.covariances.diagonal(axis1=-2, axis2=-1))


def stack(mixtures: Iterable[Mixture]) -> Mixture:
    return Mixture(*map(np.array, zip(*mixtures, strict=True)))


# ---- θ


@cache
def triangle(d: int) -> tuple[Vector, ...]:
    return np.tril_indices(d)


def symmetric(lower: Matrix, d: int) -> Matrix:
    """The matrices that have these lower triangles."""
    matrices, (i, j) = np.empty((*lower.shape[:-1], d, d)), triangle(d)
    matrices[..., i, j] = matrices[..., j, i] = lower
    return matrices


def count_parameters(K: int, d: int) -> int:
    return K * (d + 1) * (d + 2) // 2 - 1


def flatten(mixture: Mixture) -> Vector:
    weights, means, covariances = mixture
    i, j = triangle(means.shape[1])
    return np.concatenate([weights[:-1], means.ravel(), covariances[:, i, j].ravel()])


def unflatten(theta: Vector, K: int, d: int) -> Mixture:
    weights, rest = theta[: K - 1], theta[K - 1 :]
    return Mixture(
        np.append(weights, 1 - weights.sum()),
        rest[: K * d].reshape(K, d),
        symmetric(rest[K * d :].reshape(K, -1), d),
    )


def weight_slopes(K: int) -> Matrix:
    """The slopes of all K weights in those that θ holds."""
    return np.vstack([np.eye(K - 1), -np.ones(K - 1)])


def parameter_names(K: int, columns: list[str]) -> list[str]:
    names = [f"weight[{k}]" for k in range(K - 1)]
    if len(columns) == 1:
        return names + [
            f"{what}[{k}]" for what in ("mean", "variance") for k in range(K)
        ]
    pairs = [
        f"{columns[a]}, {columns[b]}" for a, b in np.transpose(triangle(len(columns)))
    ]
    names += [f"mean[{k}, {column}]" for k in range(K) for column in columns]
    return names + [f"covariance[{k}, {pair}]" for k in range(K) for pair in pairs]


# ---- Which component is which. ℓ is the same in any order, so that is ours to say.


def by_first_mean(mixture: Mixture) -> Vector:
    return np.lexsort([mixture.deviations[:, 0], *mixture.means.T[::-1]])


def renumbering(order: Vector, d: int) -> Matrix:
    """The slopes, in θ, of the θ that has its components in this order."""
    K, size = len(order), count_parameters(len(order), d)
    places = flatten(unflatten(np.arange(size), K, d).take(order))[K - 1 :]
    slopes = np.zeros((size, size))
    slopes[: K - 1, : K - 1] = weight_slopes(K)[order[:-1]]
    slopes[np.arange(K - 1, size), places.astype(int)] = 1
    return slopes


def divergences(mixtures: Mixture, other: Mixture) -> Matrix:
    """How unlike each component k is to each component l of the other, at [..., k, l].

    It is Kullback and Leibler's divergence of their normals, both ways, and the squared
    log of the ratio of their weights. Neither has units.
    """
    sd = other.deviations[0]  # any common unit keeps the inverses accurate
    A, B = (m.covariances / sd / sd[:, None] for m in (mixtures, other))
    gap = (mixtures.means[..., None, :] - other.means) / sd
    A_inverse, B_inverse = np.linalg.inv(A), np.linalg.inv(B)
    twice = (
        np.einsum("...kla,...kab,...klb->...kl", gap, A_inverse, gap)
        + np.einsum("...kla,lab,...klb->...kl", gap, B_inverse, gap)
        + np.einsum("...kab,lab->...kl", A_inverse, B)
        + np.einsum("...kab,lab->...kl", A, B_inverse)
    )
    return (
        twice / 2 - len(sd) + np.log(mixtures.weights[..., None] / other.weights) ** 2
    )


def matched_to(mixture: Mixture, pattern: Mixture) -> Vector:
    """The order that puts each component in the place of its likeness in the pattern."""
    cost = np.sqrt(np.abs(divergences(mixture, pattern)))
    order, left = np.empty(len(cost), int), cost.copy()
    for _ in order:  # pair the two most alike, again and again
        k, place = np.unravel_index(left.argmin(), left.shape)
        order[place], left[k], left[:, place] = k, np.inf, np.inf
    for a, b in combinations(range(len(cost)), 2):  # the last pairs had little choice
        if cost[order[[b, a]], [a, b]].sum() < cost[order[[a, b]], [a, b]].sum():
            order[[a, b]] = order[[b, a]]
    return order


# ---- As users give them


def read_mixture(
    given: Any,
    what: str,
    K: int,
    columns: list[str] | None = None,
    covariance: Matrix | None = None,
) -> Mixture:
    """From θ, or from a dict of the three arrays.

    In a dict the weights are equal by default, and the covariances are `covariance`.
    """
    if isinstance(given, Mapping) and given.keys() <= set(Mixture._fields):
        mixture = _from_arrays(given, what, K, columns, covariance)
    else:
        columns = columns or [f"x{j}" for j in range(_count_columns(given, K))]
        theta = read_params(given, parameter_names(K, columns), what)
        mixture = unflatten(theta, K, len(columns))
    if not all(np.isfinite(part).all() for part in mixture):
        raise InputError(f"{what} must hold finite numbers, with none missing.")
    if not ((mixture.weights > 0).all() and abs(mixture.weights.sum() - 1) < 1e-8):
        raise InputError(
            f"The weights in {what} must be above 0 and add up to 1, but are "
            f"{mixture.weights.tolist()}."
        )
    for k, matrix in enumerate(mixture.covariances):
        if not (
            np.allclose(matrix, matrix.T, 1e-10, 0) and is_well_conditioned(matrix, 0)
        ):
            raise InputError(
                f"The covariance of component {k} in {what} must be symmetric and "
                f"positive definite, but is {matrix.tolist()}."
            )
    return mixture


def _count_columns(theta: Any, K: int) -> int:
    """The d that gives θ its length, or else the nearest."""
    size = len(theta) if hasattr(theta, "__len__") else 1
    return max(1, round((2 * (size + 1) / K) ** 0.5 - 1.5))


def _from_arrays(
    given: Mapping,
    what: str,
    K: int,
    columns: list[str] | None,
    covariance: Matrix | None,
) -> Mixture:
    arrays = {"weights": np.full(K, 1 / K)}
    if covariance is not None:
        arrays["covariances"] = np.array([covariance] * K)
    for name, values in given.items():
        label = f"{what}[{name!r}]"
        arrays[name] = as_numbers(as_array(values, label), label).astype(float)
    if missing := [name for name in Mixture._fields if name not in arrays]:
        raise InputError(f"{what} lacks {' and '.join(map(repr, missing))}.")
    d = len(columns) if columns else max(arrays["means"].size // K, 1)
    for name, shape in zip(Mixture._fields, [(K,), (K, d), (K, d, d)], strict=True):
        is_one_column = d == 1 and arrays[name].size == K
        if not (arrays[name].shape == shape or is_one_column):
            raise InputError(
                f"{what}[{name!r}] must have shape {shape}, for n_components={K}, but "
                f"has shape {arrays[name].shape}."
            )
        arrays[name] = arrays[name].reshape(shape)
    return Mixture(**arrays)
