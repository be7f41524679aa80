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
    """Alternate the E step and the M step.

    It needs no derivatives and no rate. The more that is hidden, the slower it climbs.

    Parameters
    ----------
    expect : function
        From θ to what the hidden variables are expected to be.
    maximize : function
        From those to the θ that fits them best.
    theta : array of shape (k,)
        The start.

    Yields
    ------
    array of shape (k,)
        θ after each step, without end.

    Examples
    --------
    Four lifetimes with mean θ were watched for 12 days in all, and one had not ended:

    >>> import numpy as np
    >>> import scratchmle as mle
    >>> def expect(theta):  # an exponential lifetime has θ left, whatever its age
    ...     return 12 + theta
    >>> steps = mle.optimize.em(expect, lambda total: total / 4, np.array([1.0]))
    >>> [next(steps).round(2).item() for _ in range(5)]
    [3.25, 3.81, 3.95, 3.99, 4.0]
    """
    while True:
        theta = maximize(expect(theta))
        yield theta
