"""EM: climb a hard likelihood through an easy one with hidden variables.

The E step finds what the hidden variables should be, given θ. The M step maximises
the easy likelihood with those in place. By Jensen's inequality ℓ never falls.
"""

from collections.abc import Callable, Iterator
from typing import TypeVar

from ..base.types import Vector

Hidden = TypeVar("Hidden")


def em(
    expect: Callable[[Vector], Hidden],
    maximize: Callable[[Hidden], Vector],
    theta: Vector,
) -> Iterator[Vector]:
    while True:
        theta = maximize(expect(theta))
        yield theta
