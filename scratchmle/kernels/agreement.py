"""A twin may stand in for the NumPy reference only while the two agree.

You are meant to edit the reference. So before each fit both answer one small question,
and if their answers differ, your edit is what runs.
"""

import numpy as np

from ..base.errors import SlowBackendWarning, warn
from ..base.types import Vector
from .backend import NUMPY, Backend

TOLERANCE = 1e-9  # twins differ by rounding, which is about 1e-15


def agree(reference: Vector, twin: Vector) -> bool:
    """Whether each number is the same in both, up to rounding."""
    if reference.shape != twin.shape:
        return False
    return bool((np.abs(reference - twin) <= TOLERANCE * np.abs(twin) + 1e-14).all())


def after_disagreement(backend: Backend, asked: str, what: str) -> Backend:
    """Say that `what` differs from its twin, and return the backend to run."""
    twin = "compiled kernel" if backend.name == "cython" else "plain Python twin"
    fault = f"The NumPy {what} and its {twin} disagree, so one of them was edited."
    if asked == "auto":
        warn(
            f"{fault} NumPy runs, which is slower. Make the same edit in both, or pass "
            "backend='numpy'.",
            SlowBackendWarning,
        )
        return NUMPY
    warn(
        f"{fault} backend={asked!r} runs the {twin}, but some results "
        "always come from NumPy. Make the same edit in both.",
        UserWarning,
    )
    return backend
