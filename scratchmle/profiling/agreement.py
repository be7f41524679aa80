"""A time means nothing unless the answer is right."""

from typing import Any

import numpy as np

TOLERANCE = 1e-8  # of the largest number in an answer


class DisagreementError(RuntimeError):
    """Two backends gave different answers to the same question.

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


def check_agreement(answer: Any, reference: Any, what: str) -> float:
    """The largest difference from NumPy's answer, as a share of its largest number."""
    answer, reference = np.asarray(answer, float), np.asarray(reference, float)
    if answer.shape != reference.shape:
        fault = f"has shape {answer.shape}, but NumPy's has {reference.shape}"
    else:
        differs = answer != reference  # so that equal infinities agree, and NaN never
        gap = np.abs(answer[differs] - reference[differs]).max(initial=0)
        size = np.abs(reference[np.isfinite(reference)]).max(initial=0)
        share = float(gap / (size or 1))
        if share <= TOLERANCE:
            return share
        fault = f"differs from NumPy's by {share:.1e} (the limit is {TOLERANCE:.0e})"
    raise DisagreementError(
        f"The backends disagree: {what} {fault}. Use backend='numpy', and report this "
        "as a bug."
    )
