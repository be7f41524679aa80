"""Slips that turn up in several exercises."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ..trials import Slip


def mean_for_sum(right: Callable[..., Any], rows: int, part: int | None = None) -> Slip:
    """`rows` is the place of an input that has an entry for each row."""
    return Slip(
        "mean for sum",
        "This is the mean over the rows, and should be the sum. The top is in the same "
        "place, but standard errors and tests need the sum: more rows are more evidence.",
        lambda *inputs: right(*inputs) / len(inputs[rows]),
        part=part,
    )


def loss_for_loglik(right: Callable[..., Any], part: int | None = None) -> Slip:
    return Slip(
        "loss for log-likelihood",
        "This is −ℓ, the loss that machine learning minimises. We maximise ℓ itself, so "
        "turn the sign round.",
        lambda *inputs: -right(*inputs),
        part=part,
    )


def not_finite(name: str, message: str, part: int | None = None) -> Slip:
    """NumPy gives inf or NaN where Python's own arithmetic raises an error."""

    def shows(answer: Any, *_: Any) -> bool:
        return not np.isfinite(answer if part is None else answer[part]).all()

    errors = "^(Overflow|ZeroDivision)Error|math domain error|expected a positive input"
    return Slip(name, message, shows=shows, raises=errors, part=part)
