"""`scratchmle profile`: the same work in plain Python, NumPy and Cython, timed."""

from .agreement import DisagreementError
from .report import Profile
from .run import profile

__all__ = ["DisagreementError", "Profile", "profile"]
