"""One model is nested in another if it is what the other becomes under some restrictions.

Names and titles play no part. A linear predictor is a special case of another if its
columns lie in the span of the other's, which the fits' sketches of them can tell.
"""

from typing import NamedTuple, NoReturn

import numpy as np

from ..base.errors import InputError
from ..base.types import Matrix
from ..likelihood.form import Block, Form
from .comparison import check_same_data, is_in_another_order
from .fingerprint import Sketch, unseen
from .result import Result

IN_SPAN = 1e-4  # of a column's length: what rounding, or float32, can leave outside


class Nesting(NamedTuple):
    df: int
    on_boundary: bool  # whether some restriction is to an edge of a parameter's range
    restrictions: Matrix  # C: the smaller model holds Cθ fixed, where θ is the larger's


def nesting(smaller: Result, larger: Result) -> Nesting:
    check_same_data({"The smaller model": smaller, "the larger": larger})
    if smaller.prior or larger.prior:
        raise InputError("A fit with a prior is not at the top of its likelihood.")
    df = len(larger.names) - len(smaller.names)
    if df <= 0:
        raise InputError(
            f"The second model must have more parameters than the first, but has "
            f"{len(larger.names)} to its {len(smaller.names)}. Call lr_test(smaller, "
            "larger), or use compare for models that are not nested."
        )
    if smaller.form is None or larger.form is None:
        on_boundary, restrictions = _by_trust(smaller, larger, df)
    else:
        on_boundary, restrictions = _by_form(smaller, smaller.form, larger, larger.form)
    if smaller.loglik - larger.loglik > 1e-9 * (abs(larger.loglik) + larger.n):
        raise InputError(
            "The smaller model fits better. Either they are not nested, so use compare; "
            "or the larger is on a lower peak, so refit it from a start near the smaller."
        )
    return Nesting(df, on_boundary, restrictions)


def _by_trust(smaller: Result, larger: Result, df: int) -> tuple[bool, Matrix]:
    """Nothing can see into a custom likelihood, so the user's word has to do."""
    dropped = [j for j, name in enumerate(larger.names) if name not in smaller.names]
    if len(dropped) != df and larger.covariance.bread is not None:
        _cannot_tell(
            "A sandwich needs to know which parameters the smaller model holds."
        )
    fixed_on_edge = any(v in larger.edges.get(k, ()) for k, v in smaller.fixed.items())
    dropped_edge = any(larger.names[j] in larger.boundary for j in dropped)
    return fixed_on_edge or dropped_edge, np.eye(len(larger.names))[dropped]


def _by_form(
    smaller: Result, small: Form, larger: Result, large: Form
) -> tuple[bool, Matrix]:
    is_same = small.distribution == large.distribution
    own, other = _sketches(smaller, larger)
    depends_on_x = small.blocks[0].embedding is not None or own[:, -1].any()
    if not (is_same or small.distribution in large.nests) or (
        is_same and depends_on_x and small.link != large.link
    ):
        _refuse(f"{smaller.title} is no special case of {larger.title}")
    if "precision" in (
        kinds := [r.fingerprint.weighting for r in (smaller, larger)]
    ) and (kinds[0] != kinds[1]):
        _refuse("only one has precision weights")

    on_boundary, parts = large.nests.get(small.distribution, False), []
    for a, block in enumerate(large.blocks):
        inner = small.blocks[a] if a < len(small.blocks) else Block([])
        if not block.places:
            if inner.fixed is None or inner.fixed != block.fixed:
                _refuse("they hold different parameters fixed")
            continue
        if not inner.places:
            edges = larger.edges.get(larger.names[block.places[0]], ())
            on_boundary = (
                on_boundary or inner.is_on_edge or (is_same and inner.fixed in edges)
            )
        shift = own[:, -1] - other[:, -1] if a == 0 else 0 * own[:, -1]
        held = _restrictions(inner, own, block, other, shift)
        part = np.zeros((len(held), len(larger.names)))
        part[:, list(block.places)] = held
        parts.append(part)
    return on_boundary, np.vstack(parts)


def _sketches(smaller: Result, larger: Result) -> tuple[Matrix, Matrix]:
    """Of [Z, offset] in each model, with its checksums as the last row.

    A distribution has only the column of ones.
    """
    one, other = smaller.fingerprint, larger.fingerprint
    if one.sketch and other.sketch:
        if one.n_rows != other.n_rows or is_in_another_order(one, other):
            _cannot_tell(
                "Their rows differ in number or order, so their columns cannot be compared."
            )
        return _paired(one.sketch, other.sketch)
    known = [
        f.sketch and _checked(f.sketch, (f.sketch.every or f.sketch.some).matrix())
        for f in (one, other)
    ]
    ones = next((s[:, :1] for s in known if s is not None), np.eye(2, 1))
    own, others = (np.hstack([ones, 0 * ones]) if s is None else s for s in known)
    return own, others


def _paired(smaller: Sketch, larger: Sketch) -> tuple[Matrix, Matrix]:
    """Two sketches of the same rows."""
    if smaller.every is not None and larger.every is not None:
        return _checked(smaller, smaller.every.matrix()), _checked(
            larger, larger.every.matrix()
        )
    # A made-up row for each column that the sample missed: only the larger model moves.
    own, other = smaller.some.matrix(), larger.some.matrix()
    moved = np.eye(other.shape[1])[unseen(other)]
    own = np.vstack([own, np.zeros((len(moved), own.shape[1]))])
    other = np.vstack([other, moved])
    if np.linalg.matrix_rank(other[:, 1:-1], rtol=1e-10) < min(other[:, 1:-1].shape):
        _cannot_tell("Some of the larger model's columns differ in only a few rows.")
    if smaller.every is not None:  # it varies where no column of the larger does
        _refuse("the smaller one has a column that the larger's cannot make")
    return _checked(smaller, own), _checked(larger, other)


def _checked(sketch: Sketch, folded: Matrix) -> Matrix:
    last = 0 * folded[0] if sketch.checksums is None else sketch.checksums
    return np.vstack([folded, last])


def _restrictions(
    inner: Block, own: Matrix, block: Block, other: Matrix, shift: Matrix
) -> Matrix:
    """C for one predictor, if the larger's columns make the smaller's, and its offset."""
    A, B = _columns(inner, own), _columns(block, other)
    needed = np.column_stack([A, shift])
    is_crowded = block.embedding is not None and B.shape[1] >= len(B) - 1
    if is_crowded and (inner.embedding is not None or shift.any()):
        # So many columns would span anything in so small a sketch. Try a few of them.
        chosen = _twins(needed, B, block.has_intercept)
        if len(chosen) < A.shape[1] or not _is_in_span(needed, B[:, chosen]):
            _cannot_tell("The larger model has too many columns to check its span.")
        M = np.zeros((B.shape[1], A.shape[1]))
        M[chosen] = np.eye(len(chosen), A.shape[1])
    else:
        if not _is_in_span(A, B):
            _refuse(
                "the smaller one has a column, or an intercept, that the larger's cannot make"
            )
        if not _is_in_span(shift[:, None], B):
            _refuse("their offsets or exposures differ")
        M = np.linalg.lstsq(B, A)[0]
        if block.has_intercept and inner.embedding is None:
            M = (
                np.eye(B.shape[1], 1)
                if block.embedding is None
                else block.embedding[:1].T
            )
    if not inner.places:
        return np.eye(len(block.places))
    if block.to_user is None:
        return np.empty((0, len(block.places)))
    # The smaller model's coefficients are Mγ. Whatever is square to those is held.
    held = np.linalg.svd(M)[0][:, M.shape[1] :].T
    return held @ np.linalg.inv(block.to_user)


def _columns(block: Block, sketch: Matrix) -> Matrix:
    return (
        sketch[:, :1] if block.embedding is None else sketch[:, :-1] @ block.embedding
    )


def _is_in_span(columns: Matrix, basis: Matrix) -> bool:
    """The folded rows suggest a relation. The checksums tell whether every row obeys it."""
    lengths = np.linalg.norm(basis[:-1], axis=0)
    basis = basis / np.where(lengths > 0, lengths, 1)
    M = np.linalg.lstsq(basis[:-1], columns[:-1], rcond=1e-12)[0]
    outside, sizes = columns - basis @ M, np.linalg.norm(columns[:-1], axis=0)
    left = np.linalg.norm(outside[:-1], axis=0)
    # Whatever rounding left in the folded rows, it leaves in proportion in the checksums.
    allowed = (10 * left + 1e-10 * sizes) * (1 + np.linalg.norm(basis[-1]))
    return bool(((left <= IN_SPAN * sizes) & (np.abs(outside[-1]) <= allowed)).all())


def _twins(columns: Matrix, basis: Matrix, has_intercept: bool) -> list[int]:
    """The intercept, and those of `basis` that are each a multiple of one of `columns`."""
    chosen = {0} if has_intercept else set()
    if has_intercept:
        ones = basis[:, :1] / np.linalg.norm(basis[:, 0])
        columns, basis = (m - ones @ (ones.T @ m) for m in (columns, basis))
    lengths = np.outer(*(np.linalg.norm(m, axis=0) for m in (basis, columns)))
    is_parallel = np.abs(basis.T @ columns) > (1 - 1e-10) * lengths
    return sorted(chosen | set(np.flatnonzero(is_parallel.any(axis=1)).tolist()))


def _refuse(fault: str) -> NoReturn:
    raise InputError(f"These models are not nested: {fault}. Use compare.")


def _cannot_tell(why: str) -> NoReturn:
    raise InputError(f"{why} Call lr_test(larger, X, y, null={{...}}) instead.")
