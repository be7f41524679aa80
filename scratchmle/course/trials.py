"""How a file in checks/ says what to try, and which mistakes it knows."""

from collections.abc import Callable, Sequence
from types import ModuleType
from typing import Any, NamedTuple

from .inputs import Cases


class Slip(NamedTuple):
    """A known mistake. One of `returns`, `shows` and `raises` says how to know it."""

    name: str
    message: str
    # The function with this mistake in it. The learner's must agree with it on every case.
    returns: Callable[..., Any] | None = None
    # shows(answer, *inputs), which must be true of every wrong answer.
    shows: Callable[..., Any] | None = None
    raises: str | None = None  # a pattern for "ErrorName: its text"
    part: int | None = None  # if it concerns only one item of a tuple


class Trial(NamedTuple):
    """Some inputs to try a function on, smallest first."""

    cases: Cases
    slips: Sequence[Slip] = ()
    about: str = ""  # what an edge case is for


class Task(NamedTuple):
    """One function for the learner to write."""

    right: Callable[..., Any]  # the solution, whose name and arguments theirs has
    trials: Sequence[Trial]  # ordinary inputs, and then the edge cases
    hints: Sequence[str]  # each gives away more than the last
    parts: Sequence[str] = ()  # the names of its answer's items, if that is a tuple
    tolerance: float = 1e-9  # relative
    floor: float = 1e-10  # a smaller difference never counts
    # accepts(answer, *inputs), where more than one answer is right.
    accepts: Callable[..., Any] | None = None
    # adapt(module, function) is called in the function's place, where the inputs must be
    # of the learner's own class.
    adapt: Callable[[ModuleType, Callable], Callable] | None = None

    @property
    def name(self) -> str:
        return self.right.__name__
