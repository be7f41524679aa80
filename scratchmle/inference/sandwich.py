"""Covariances of an estimate, from the Hessian and the rows' scores sᵢ.

    hessian   V = A⁻¹       A = −∇²ℓ, the observed information
    expected  V = E[A]⁻¹    Fisher's information
    opg       V = B⁻¹       B = Σ sᵢsᵢᵀ, the outer product of the gradients
    HC0       V = A⁻¹BA⁻¹   the sandwich

If the model is right, A ≈ B and all four agree. If it is wrong, only the sandwich holds.

A row of frequency w is w rows, so it adds w·ssᵀ to B. With any other kind of weight it
is one row whose score is ws, and adds w²·ssᵀ.
"""

import numpy as np

from ..base.arrays import in_rows
from ..base.data import Data
from ..base.errors import InputError
from ..base.types import Matrix, Vector
from ..likelihood.base import Likelihood
from ..linalg import inverse_root
from .covariance import Covariance

SANDWICHES = ("HC0", "HC1", "HC2", "HC3", "cluster")
KINDS = ("hessian", "expected", "opg", *SANDWICHES)


def kind_for(cov: str, data: Data) -> str:
    """Sampling weights say nothing of how much each row tells us: they need a sandwich."""
    return "HC0" if data.weighting == "sampling" and cov not in SANDWICHES else cov


def covariance_of(
    likelihood: Likelihood,
    phi: Vector,
    kind: str,
    information: Matrix,
    prior: Matrix | float = 0,
    groups: Vector | None = None,
) -> Covariance:
    """In working coordinates. `information` includes the `prior`'s."""
    if kind == "expected":
        information = likelihood.expected_information(phi) + prior
    elif kind == "opg":
        information = outer_products(likelihood, phi) + prior
    try:
        root = inverse_root(information)
    except np.linalg.LinAlgError:
        raise InputError(
            f"The information matrix for cov={kind!r} is not positive definite here. "
            "Choose another kind, such as 'expected' or 'opg' in place of 'hessian'."
        ) from None
    if kind not in SANDWICHES:
        return Covariance(root)
    # A⁻¹BA⁻¹ = R(RᵀBR)Rᵀ, and the middle factor has a square root of its own.
    meat, squares = _meat(likelihood, phi, kind, information, groups)
    spreads, directions = np.linalg.eigh(root.T @ meat @ root)
    spreads[spreads < 1e-13 * spreads.max(initial=0)] = 0  # G clusters give rank G − 1
    # At the top, scores cancel within whatever has a parameter of its own: a cluster, or
    # a single row. B is then 0 there, or rounding, far below the rows' own squares.
    floor = 1e-6 * np.sqrt(np.sum(squares / information.diagonal()) / max(len(phi), 1))
    if likelihood.data.n_observations <= len(phi):
        floor = np.inf
    return Covariance(root @ directions * np.sqrt(spreads), root, floor)


def _meat(
    likelihood: Likelihood,
    phi: Vector,
    kind: str,
    information: Matrix,
    groups: Vector | None,
) -> tuple[Matrix, Vector]:
    """B, enlarged because a fit draws itself toward its own rows; and Σ s² over the rows."""
    n, p = likelihood.data.n_observations, likelihood.n_coefficients or len(phi)
    if kind in ("HC1", "cluster") and n <= p:
        raise InputError(f"cov={kind!r} needs more than {p} observations, not {n:g}.")
    if kind == "cluster":
        assert groups is not None
        totals, squares = cluster_scores(likelihood, phi, groups)
        G = len(totals)
        return totals.T @ totals * G / (G - 1) * (n - 1) / (n - p), squares
    power = {"HC0": 0, "HC1": 0, "HC2": 1, "HC3": 2}[kind]
    meat = outer_products(likelihood, phi, power, information)
    return meat * n / (n - p) if kind == "HC1" else meat, meat.diagonal()


@np.errstate(all="ignore")
def outer_products(
    likelihood: Likelihood,
    phi: Vector,
    power: int = 0,
    information: Matrix | None = None,
) -> Matrix:
    """Σ wᵢsᵢsᵢᵀ / (1 − hᵢ)^power, where hᵢ is row i's leverage."""
    total = np.zeros((len(phi), len(phi)))
    for rows in likelihood.row_blocks():
        scores = likelihood.weighted_scores(phi, rows)
        if power:
            assert information is not None
            leverages = likelihood.leverages(phi, rows, information)
            if (
                likelihood.weights is not None
                and likelihood.data.weighting != "frequency"
            ):
                leverages = leverages * likelihood.weights[rows]
            slack = 1 - leverages
            _check_slack(slack, rows)
            scores = scores / slack[:, None] ** (power / 2)
        total += scores.T @ scores
    return total


@np.errstate(all="ignore")
def cluster_scores(
    likelihood: Likelihood, phi: Vector, groups: Vector
) -> tuple[Matrix, Vector]:
    """Each cluster's total score, since clusters and not rows are independent; and Σ s²."""
    totals, squares = np.zeros((len(phi), groups.max() + 1)), np.zeros(len(phi))
    for rows in likelihood.row_blocks():
        scores = likelihood.working_scores(phi, rows).T
        if likelihood.weights is not None:
            scores = scores * likelihood.weights[rows]
        squares += np.einsum("ij,ij->i", scores, scores)
        for total, score in zip(totals, scores, strict=True):
            np.add.at(total, groups[rows], score)
    return totals.T[np.bincount(groups) > 0], squares


def _check_slack(slack: Vector, rows: slice) -> None:
    if (slack < 1e-10).any():
        raise InputError(
            f"HC2 and HC3 divide by 1 − leverage, which is 0 in "
            f"{in_rows(rows.start + np.flatnonzero(slack < 1e-10))}: the fit passes "
            "through it whatever its y. Use cov='HC1', or drop the column that marks it."
        )
