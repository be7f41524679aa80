"""The course: `write` copies it out, and `check` checks a learner's exercises.

The lessons and exercises are in tutorials/. To read the checker, start at trials.py, then
any file in checks/, and then judging.py.
"""

from .files import write
from .report import Report
from .running import check

__all__ = ["Report", "check", "write"]
