"""Separation: a direction in which the likelihood rises for ever.

In logistic regression, a row with y = 1 never minds a larger η, nor one with y = 0 a
smaller. Call sign·zᵀd the row's margin in the direction d. If some d gives every row
a margin ≥ 0, and some row one > 0, then each step along d raises ℓ and there is no
maximum. Finding such a d is a linear program.

A family lists its margins through `escapes`: matrices with one column for each linear
predictor, whose row i says how the predictors' changes add up to a margin of row i.
"""

import numpy as np
import scipy

from ..base.errors import NoMaximumError, SeparationError, listing
from ..base.types import Matrix, Vector
from ..likelihood.base import Likelihood
from ..likelihood.design import design_matrix, make_pass
from ..likelihood.fixed import Held
from ..likelihood.regression import RegressionLikelihood
from ..likelihood.squares import SQUARES
from .wild_rows import centre_and_spread

NEGLIGIBLE = 1e-9  # a margin this small, beside the terms that it sums, is zero
VISIBLE = 1e-5  # a margin that the linear program can tell from zero


def check_runaway(likelihood: Likelihood, phi: Vector) -> None:
    """For a climb that was still moving at φ: raise if a regression has no maximum."""
    while isinstance(likelihood, Held):
        phi, likelihood = likelihood.expand(phi), likelihood.whole
    if not isinstance(likelihood, RegressionLikelihood):
        return
    if likelihood.family.escapes and likelihood.prior is None:
        check_separation(likelihood)
    values = dict(zip(likelihood.names, phi, strict=True))
    far = 1e8 * likelihood.unit
    if runaway := [name for name in likelihood.bounds if values[name] > far]:
        raise NoMaximumError(
            f"There is no maximum: {listing(runaway)} runs to infinity, since the "
            "columns fit y exactly. Check that y is not computed from X.",
            runaway,
        )


def check_separation(likelihood: RegressionLikelihood) -> None:
    """Raise SeparationError if the data is separated."""
    margins = Margins(likelihood)
    # A parameter that may rest on an edge is free to run off to it.
    optional = [*likelihood.edges, *likelihood.bounds]
    allowed = np.array([name not in optional for name in likelihood.names])
    blamed = np.zeros_like(allowed)
    for _ in range(5):  # there may be several causes
        needed = margins.fewest_needed(allowed)
        if needed is None:
            break
        blamed |= needed
        allowed &= margins.is_intercept | ~needed
        if not 0 < np.count_nonzero(needed & ~margins.is_intercept) <= 3:
            break
    if blamed.any():
        raise _error(likelihood, blamed, margins)


def moves_some_row(likelihood: Likelihood, step: Vector) -> bool:
    """Separation looks like convergence, since the score fades as ℓ levels off. But the
    Newton step keeps moving some row's η by about 1, so only then do we look further."""
    while isinstance(likelihood, Held):
        step, likelihood = likelihood.expand_step(step), likelihood.whole
    if not isinstance(likelihood, RegressionLikelihood) or likelihood.is_negligible(
        step
    ):
        return False
    design = likelihood.design
    rows = design.rows._replace(
        y=np.zeros(likelihood.n_rows), weights=None, extra=(), offset=None
    )
    squares = make_pass(SQUARES, rows, [len(design.to_user)], design.backend)
    ends = np.cumsum([len(part.kept) for part in likelihood.parts])
    for part, piece in zip(likelihood.parts, np.split(step, ends[:-1]), strict=True):
        if part.width == 1:  # it moves every row alike
            if not likelihood.n_rows * piece @ piece / likelihood.unit**2 < 0.01:
                return True
            continue
        beta = np.zeros(len(design.to_user))
        beta[: part.width] = part.embedding @ piece / likelihood.unit
        if not -2 * squares(beta, 0).value < 0.01:  # Σ (change in η)²
            return True
    return False


class Margins:
    """The linear program. It sees only the rows that turn out to matter."""

    def __init__(self, likelihood: RegressionLikelihood) -> None:
        self.likelihood = likelihood
        self.columns = [j for part in likelihood.parts for j in part.kept]
        self.is_intercept = np.array(self.columns) == 0
        # Work on X's own columns, so that a zero in d leaves that column out.
        rows, X = likelihood.design.rows, likelihood.data.X.values
        # Measured against a wild value, all the others would look like zeros.
        centre, scale = centre_and_spread(X, likelihood.design.intercept)
        self.rows = rows._replace(X=X, centre=centre, scale=scale)

        self.total = sum(self._of(b).sum(axis=0) for b in likelihood.row_blocks())
        self.active = self._of(
            slice(None, None, 1 + likelihood.n_rows // (200 + 3 * len(self.columns)))
        )

    def _of(self, rows: slice) -> Matrix:
        """A matrix M such that Md lists these rows' margins, each in its own unit."""
        block, family = self.rows.take(rows), self.likelihood.family
        Z, parts = design_matrix(block), self.likelihood.parts
        assert family.escapes is not None
        M = np.vstack(
            [
                np.hstack([Z[:, p.kept] * signs[:, [a]] for a, p in enumerate(parts)])
                for signs in family.escapes(block.y, *(block.extra or [None]))
            ]
        )
        M = M[M.any(axis=1)]
        return M / np.abs(M).max(axis=1, keepdims=True)

    def fewest_needed(self, allowed: Vector) -> Vector | None:
        """A small set of the allowed coefficients that separates, if any does."""
        needed = self._separating(allowed)
        if needed is not None and np.count_nonzero(needed) <= 12:
            for j in np.flatnonzero(needed & ~self.is_intercept):
                fewer = needed | self.is_intercept
                fewer[j] = False
                if needed[j] and (found := self._separating(fewer)) is not None:
                    needed = found
        return needed

    def _separating(self, allowed: Vector) -> Vector | None:
        """The coefficients that are not zero in the shortest separating direction."""
        strict = np.empty((0, len(allowed)))
        while allowed.any() and (d := self._shortest(allowed, strict)) is not None:
            # Its tiniest entries may be needed, or be the solver's own error.
            is_large = np.abs(d) > VISIBLE * np.abs(d).max()
            if d[~is_large].any() and not len(self._worst_rows(d * is_large)):
                return is_large
            # Any rows that it gets wrong join the program.
            if not len(worst := self._worst_rows(d)):
                return np.abs(d) > NEGLIGIBLE * np.abs(d).max()
            if len(grown := _joined(self.active, worst)) > len(_joined(self.active)):
                self.active = grown
            elif len(grown := _joined(strict, worst)) > len(strict):
                strict = grown  # they were wrong by less than it can see
            else:
                break
        return None

    def _worst_rows(self, d: Vector) -> Matrix:
        """Some of the rows of M whose margin is negative, the worst first."""
        worst = np.empty((0, len(d)))
        for rows in self.likelihood.row_blocks():
            M = self._of(rows)
            M = np.vstack([worst, M[M @ d < -NEGLIGIBLE * (np.abs(M) @ np.abs(d))]])
            worst = M[np.argsort(M @ d)[: 100 + 2 * len(d)]]
        return worst

    def _shortest(self, allowed: Vector, strict: Matrix) -> Vector | None:
        """Minimise Σ|slopes| subject to: active margins ≥ 0, strict ones > 0, and
        their mean over all the rows ≥ 1."""
        M = np.vstack([self.active, strict, self.total])[:, allowed]
        cost = np.where(self.is_intercept, 1e-3, 1.0)[allowed]
        counts = len(self.active), len(strict), 1
        least = np.repeat([0, VISIBLE, self.likelihood.n_rows], counts)
        program = scipy.optimize.linprog(  # d = d⁺ − d⁻, with both parts ≥ 0
            np.tile(cost, 2), A_ub=np.hstack([-M, M]), b_ub=-least
        )
        if not program.success:
            return None
        d = np.zeros(len(allowed))
        d[allowed] = np.subtract(*np.split(program.x, 2))
        return np.where(np.abs(d) > 1e-12 * np.abs(d).max(), d, 0)


def _joined(*matrices: Matrix) -> Matrix:
    return np.unique(np.vstack(matrices), axis=0)


def _error(
    likelihood: RegressionLikelihood, blamed: Vector, margins: Margins
) -> SeparationError:
    slopes = np.flatnonzero(blamed & ~margins.is_intercept)
    names = likelihood.data.X.names
    columns = list(dict.fromkeys(names[margins.columns[j] - 1] for j in slopes))
    coefficients = [likelihood.names[j] for j in slopes if len(likelihood.parts) > 1]
    return SeparationError(
        f"There is no maximum: the data is separated. From "
        f"{listing(columns, 12) or 'the intercept alone'}, some rows can be predicted "
        "perfectly, so the likelihood keeps rising as coefficients run to infinity"
        f"{f' ({listing(coefficients, 12)})' if coefficients else ''}. Add a prior with "
        f"{likelihood.family.cure}, or drop what separates.",
        columns,
    )
