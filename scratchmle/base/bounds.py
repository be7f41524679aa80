"""The range of a parameter, and the user's own bounds on it."""

from collections.abc import Mapping
from math import inf
from numbers import Real
from typing import Any, NamedTuple

from .errors import InputError, listing


class Range(NamedTuple):
    lower: float = -inf
    upper: float = inf
    edges: tuple[float, ...] = ()  # the ends that are themselves allowed

    def holds(self, value: float) -> bool:
        return self.lower < value < self.upper or value in self.edges

    def within(self, other: "Range") -> "Range":
        """The values that both allow."""
        lower, upper = max(self.lower, other.lower), min(self.upper, other.upper)
        edges = tuple(
            end for end in (lower, upper) if self.holds(end) and other.holds(end)
        )
        return Range(lower, upper, edges)

    def check(self, name: str, value: Any) -> float:
        if not (isinstance(value, Real) and self.holds(float(value))):
            raise InputError(f"{name} must be a number in {self}, not {value!r}.")
        return float(value)

    def __str__(self) -> str:
        left = "[" if self.lower in self.edges else "("
        right = "]" if self.upper in self.edges else ")"
        return f"{left}{self.lower:g}, {self.upper:g}{right}"


REAL = Range()
POSITIVE = Range(0.0)
NON_NEGATIVE = Range(0.0, inf, (0.0,))
POSITIVE_OR_INFINITE = Range(0.0, inf, (inf,))
PROBABILITY = Range(0.0, 1.0, (0.0, 1.0))


def read_bounds(bounds: Any, natural: Mapping[str, Range]) -> dict[str, Range]:
    """Each parameter's natural range, narrowed by bounds such as {"p": (0.5, None)}."""
    ranges = dict(natural)
    if bounds is None:
        return ranges
    if not isinstance(bounds, Mapping):
        raise InputError("Give bounds by name, such as bounds={'rate': (0, None)}.")
    for name, ends in bounds.items():
        if name not in natural:
            raise InputError(
                f"bounds names {name!r}, but the free parameters are "
                f"{listing(list(natural), 12)}."
            )
        try:
            lower, upper = ends
            lower, upper = (
                float(-inf if lower is None else lower),
                float(inf if upper is None else upper),
            )
        except (TypeError, ValueError):
            lower = upper = 0.0
        ranges[name] = natural[name].within(Range(lower, upper, (lower, upper)))
        if not (lower < upper and ranges[name].lower < ranges[name].upper):
            raise InputError(
                f"The bounds of {name!r} must be (lower, upper), with None for no limit, "
                f"and leave some of {natural[name]}; not {ends!r}."
            )
    return ranges
