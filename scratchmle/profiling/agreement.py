"""A time means nothing unless the answer is right."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..base.types import Vector

TOLERANCE = 1e-8  # of the largest number in an answer


class DisagreementError(RuntimeError):
    """A backend, or a function of yours, did not give NumPy's answer.

    `profile` raises it, since the time of a wrong answer means nothing.

    Examples
    --------
    >>> from scratchmle.profiling.agreement import DisagreementError, check_agreement
    >>> try:
    ...     check_agreement([1.0, 2.1], [1.0, 2.0], "the score")
    ... except DisagreementError:
    ...     print("the twins differ")
    the twins differ
    """


def check_agreement(
    answer: Any, reference: Any, what: str, is_own: bool = False
) -> float:
    """The largest difference from NumPy's answer, as a share of its largest number."""
    answer, reference = np.asarray(answer, float), np.asarray(reference, float)
    if answer.shape != reference.shape:
        fault = f"has shape {answer.shape}, but NumPy's has {reference.shape}"
    else:
        differs = answer != reference  # so that equal infinities agree, and NaN never
        gaps = np.abs(answer[differs] - reference[differs])
        size = np.abs(reference[np.isfinite(reference)]).max(initial=0)
        share = float(gaps.max(initial=0) / (size or 1))
        if share <= TOLERANCE:
            return share
        worst = np.argmax(gaps)
        fault = (
            f"has {answer[differs][worst]:.12g} where NumPy's has "
            f"{reference[differs][worst]:.12g}: they differ by {share:.1e} of its "
            f"largest number, and the limit is {TOLERANCE:.0e}"
        )
    if is_own:
        raise DisagreementError(f"Only a right answer is timed, and {what} {fault}.")
    raise DisagreementError(
        f"The backends disagree: {what} {fault}. Use backend='numpy', and report this "
        "as a bug."
    )


def parts_of(answer: Any) -> list[Vector]:
    """An answer as arrays: it may be one, or several such as (ℓ, score, Hessian)."""
    if not isinstance(answer, tuple | list):
        return [] if answer is None else [np.array(answer, float)]
    parts = [np.array(part, float) for part in answer if part is not None]
    if len(parts) > 1 and len({part.shape for part in parts}) == 1:
        return [np.array(parts)]  # a vector or a matrix, written as a list
    return parts


def check_parts(
    answer: Any, reference: Any, names: Sequence[str], who: str, is_own: bool
) -> float:
    """Check each part of an answer against NumPy's part with as many dimensions."""
    named = list(zip(names, parts_of(reference), strict=True))
    by_dimensions = {part.ndim: (name, part) for name, part in named}
    shares = []
    for part in parts_of(answer):
        name, expected = by_dimensions.get(part.ndim, named[-1])
        if part.shape != expected.shape and len(named) > 1:  # such as an (n, 1) score
            name, expected = min(named, key=lambda one: abs(one[1].size - part.size))
        shares.append(check_agreement(part, expected, f"the {name} {who}", is_own))
    return max(shares)
