"""`scratchmle profile`: the same work in plain Python, NumPy and Cython, timed."""

from .agreement import DisagreementError
from .ladder import Ladder, Rung
from .report import Profile
from .run import profile

__all__ = ["DisagreementError", "Ladder", "Profile", "Rung", "profile"]
