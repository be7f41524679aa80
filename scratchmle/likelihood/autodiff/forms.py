"""From derivatives in forms to derivatives in the parameters θ.

A form remembers its Jacobian J = ∂form/∂θ. For Xβ, that is X. Then, as in chain_rule.py,

    score = Σₐ Jₐᵀℓₐ        Hessian = Σₐ Σ_b Jₐᵀ diag(ℓₐ_b) J_b + Σₐ Σᵢ ℓₐᵢ∇²aᵢ

The last term is 0 for a linear form. But any jet can be made a form of its own, which is
how we follow a sum or an index. Its term is then one more Hessian of the same kind, with
ℓₐ as the weights. No array of n·k² numbers is ever formed.
"""

import heapq
import math
from collections.abc import Callable, Iterable, Sequence
from itertools import count
from typing import Any, TypeAlias

import numpy as np

from ...base.types import Matrix, Term, Vector
from .core import Jet, add, times

Shares: TypeAlias = Iterable[tuple["Form", Term]]  # weights for earlier forms
_serial_numbers = count()


class Form:
    def __init__(
        self,
        columns: Sequence[int],  # the parameters that it depends on, in rising order
        jacobian: Matrix,  # in the form's shape, and then an axis for those
        source: Jet | None = None,  # the jet that it stands for, unless that is linear
        share_out: Callable[[Vector], Shares] | None = None,  # or see `mapped`
    ) -> None:
        self.columns, self.jacobian = columns, jacobian
        self.source, self.share_out = source, share_out
        self.shape = jacobian.shape[:-1]
        self.is_linear = source is None and share_out is None
        self.age = -next(_serial_numbers)

    def __lt__(self, other: "Form") -> bool:
        return self.age < other.age  # a form sorts before those that it was made from


def as_form(jet: Jet) -> Form:
    """Make the jet a form of its own. It stays the same function of θ."""
    if len(jet.slopes) == 1 and not jet.curvatures:
        ((form, slope),) = jet.slopes.items()
        if type(slope) is float and slope == 1 and form.shape == jet.value.shape:
            return form
    is_linear = not jet.curvatures and all(form.is_linear for form in jet.slopes)
    source = None if is_linear else Jet(jet.value, jet.slopes, jet.curvatures)
    form = Form(*jacobian_of(jet), source)
    jet.slopes, jet.curvatures = {form: 1.0}, {}
    return form


def jacobian_of(jet: Jet) -> tuple[list[int], Matrix]:
    """∂jet/∂θ = Σₐ (∂jet/∂a)·Jₐ, with the parameters that its last axis stands for."""
    columns = all_columns(jet.slopes)
    jacobian = np.zeros((*jet.value.shape, len(columns)), order="F")
    for form, slope in jet.slopes.items():
        slope = slope if type(slope) is float else slope[..., None]
        among = span([columns.index(j) for j in form.columns])
        jacobian[..., among] += times(slope, form.jacobian)
    return columns, jacobian


def all_columns(forms: Iterable[Form]) -> list[int]:
    return sorted({j for form in forms for j in form.columns})


def span(columns: Sequence[int]) -> Any:
    """An index for these columns: a slice if they are adjacent, since that is quicker."""
    if len(columns) and columns[-1] - columns[0] == len(columns) - 1:
        return slice(columns[0], columns[-1] + 1)
    return np.array(columns, dtype=int)


class Totals:
    """The score and Hessian of Σ wᵢ·jetᵢ, in coordinates φ such that θ = basis·φ."""

    def __init__(self, size: int, basis: Matrix | None = None) -> None:
        self.size, self.basis = size, basis
        self._jacobians: dict[Form, tuple[Any, Matrix]] = {}

    def score(self, jet: Jet, weights: Term) -> Vector:
        score = np.zeros(self.size)
        for form, slope in jet.slopes.items():
            columns, J = self._in_basis(form)
            slope = sum_to(form.shape, times(weights, slope), jet.value.shape)
            score[columns] += (
                slope.ravel() @ flat(J) if form.shape else slope * J
            )  # Jᵀℓ′
        return score

    def row_scores(self, jet: Jet) -> Matrix:
        scores = np.zeros((*jet.value.shape, self.size))
        for form, slope in jet.slopes.items():
            columns, J = self._in_basis(form)
            scores[..., columns] += np.asarray(slope)[..., None] * J
        return scores

    def hessian(self, jet: Jet, weights: Term) -> Matrix:
        half = np.zeros((self.size, self.size))
        shares = self._add_blocks(half, jet, weights)
        # Work back through the forms that are not linear, the latest first.
        waiting: dict[Form, Any] = {}
        queue: list[Form] = []
        while True:
            for form, share in shares:
                if form not in waiting:
                    heapq.heappush(queue, form)
                add(waiting, form, share)
            if not queue:
                return half + half.T
            form = heapq.heappop(queue)
            if form.source is not None:
                shares = self._add_blocks(half, form.source, waiting.pop(form))
            elif form.share_out is not None:
                shares = form.share_out(waiting.pop(form))

    def _add_blocks(self, half: Matrix, jet: Jet, weights: Term) -> Shares:
        """Add Jₐᵀ diag(wℓₐ_b) J_b for each pair. Returns wℓₐ, where ∇²a is not 0."""
        shape = jet.value.shape
        for (a, b), curvature in jet.curvatures.items():
            if len(a.shape) > len(b.shape):
                a, b = b, a
            (rows, Ja), (columns, Jb) = self._in_basis(a), self._in_basis(b)
            both = b.shape
            if a.shape and a.shape != b.shape:
                both = np.broadcast_shapes(a.shape, b.shape)
                Ja, Jb = (np.broadcast_to(J, (*both, J.shape[-1])) for J in (Ja, Jb))
            curvature = sum_to(both, times(weights, curvature), shape).ravel()
            if a.shape:
                block = (flat(Ja).T * curvature) @ flat(Jb)
            else:  # one number, such as σ, serves every row
                block = Ja[:, None] * (curvature @ flat(Jb))
            if not (isinstance(rows, slice) or isinstance(columns, slice)):
                rows = rows[:, None]
            half[rows, columns] += block / 2 if a is b else block
        return [
            (form, sum_to(form.shape, times(weights, slope), shape))
            for form, slope in jet.slopes.items()
            if not form.is_linear
        ]

    def _in_basis(self, form: Form) -> tuple[Any, Matrix]:
        """∂form/∂φ. To change the basis after forming JᵀJ would be too late for its digits."""
        if form not in self._jacobians:
            columns, J = span(form.columns), form.jacobian
            if self.basis is not None:
                used = np.flatnonzero(self.basis[columns].any(axis=0))
                columns, J = span(used.tolist()), J @ self.basis[columns][:, used]
            self._jacobians[form] = columns, J
        return self._jacobians[form]


def flat(jacobian: Matrix) -> Matrix:
    if jacobian.ndim == 2:
        return jacobian
    return jacobian.reshape(math.prod(jacobian.shape[:-1]), jacobian.shape[-1])


def sum_to(shape: tuple[int, ...], terms: Any, whole: tuple[int, ...]) -> Vector:
    """Add up terms of the `whole` shape along the axes that `shape` was broadcast on."""
    if getattr(terms, "shape", None) != whole:
        terms = np.full(whole, terms)
    if shape == whole:
        return terms
    if not shape:
        return terms.sum()
    padded = (1,) * (len(whole) - len(shape)) + shape
    axes = tuple(axis for axis, length in enumerate(padded) if length == 1)
    return terms.sum(axis=axes).reshape(shape)
