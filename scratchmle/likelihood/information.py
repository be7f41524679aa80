"""A regression's information matrix, from a formula for each row's.

As with the Hessian, the chain rule makes it Zᵀ diag(−E[ℓ″]) Z.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from ..base.errors import InputError
from ..base.support import Support
from ..base.types import Matrix, Term, Vector
from .chain_rule import whole_hessian
from .design import SAMPLE, row_arguments
from .family import Curvatures, call, listed

Regression: TypeAlias = Any  # the likelihood in regression.py, which imports this file


def expected(likelihood: Regression, phi: Vector) -> Matrix:
    """Fisher's information: the mean of −∇²ℓ over the y that the model could give."""
    if likelihood.family.information is not None:
        return _total(likelihood, phi, likelihood.row_information)
    if _curvature_depends_on_y(likelihood, phi):
        raise InputError(
            f"{likelihood.title} has no `information` in its Family, and its ℓ″ depends "
            "on y, so the expected information is unknown. Add one, or use "
            "cov='hessian'."
        )
    return -likelihood.sums(phi, 2).hessian  # as with a canonical link, E[ℓ″] = ℓ″


def of_rows(
    likelihood: Regression, etas: list[Term], rows: slice | Vector
) -> Curvatures:
    """A row that adds up several draws has the information of them all."""
    family = likelihood.family
    terms = _in_lists(call(family.information, etas), etas)
    if (sizes := likelihood.data.per_row.get(family.size)) is None:
        return terms
    return [[sizes[rows] * term for term in row] for row in terms]


def at_risk(likelihood: Regression, phi: Vector) -> Matrix:
    """For censored rows: the information of the time for which they were watched."""

    def of_some(etas: list[Term], rows: slice) -> Curvatures:
        given = (vector[rows] for vector in likelihood.arguments)
        terms = call(likelihood.family.information_at_risk, etas, *given)
        return _in_lists(terms, etas)

    return _total(likelihood, phi, of_some)


def _in_lists(terms: Any, etas: list[Term]) -> Curvatures:
    return terms if len(etas) > 1 else [[terms]]


def _total(likelihood: Regression, phi: Vector, of_some: Callable) -> Matrix:
    total, weights = np.zeros((len(phi), len(phi))), likelihood.weights
    for rows in likelihood.row_blocks():
        designs, etas, _ = likelihood.row_terms(phi, rows)
        some = np.ones(len(designs[0])) if weights is None else weights[rows]
        total += whole_hessian(designs, of_some(etas, rows), some)
    return total


@np.errstate(all="ignore")
def _curvature_depends_on_y(likelihood: Regression, phi: Vector) -> bool:
    """Whether some rows' ℓ″ changes when they keep their η, but are given another y."""
    family, rows = likelihood.family, slice(None, None, 1 + likelihood.n_rows // SAMPLE)
    data, (_, etas, terms) = likelihood.data.take(rows), likelihood.row_terms(phi, rows)
    for y in _other_responses(likelihood.data.y, family.support):
        given = row_arguments(family, replace(data, y=np.full(len(data.y), y)))
        other = listed(call(family.row_terms, etas, *given), etas)
        for a in range(len(etas)):
            pairs = zip(terms.curvature[a], other.curvature[a], strict=True)
            if any(np.abs(u - v).max() > 1e-6 * np.abs(u).max() for u, v in pairs):
                return True
    return False


def _other_responses(y: Vector, support: Support) -> Vector:
    """The ends of y's range or, if y is constant, its neighbours in the support."""
    if y.min() < y.max():
        return np.array([y.min(), y.max()])
    nearby = np.array([y[0] - 1, y[0] / 2, y[0] + 1])
    return nearby[support.holds(nearby)]
