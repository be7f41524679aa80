"""The values that a family's data can take."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .types import Vector


class Support(NamedTuple):
    words: str
    holds: Callable[[Vector], Vector]
    is_discrete: bool = False
    lower: float = 0.0
    upper: float = np.inf


REALS = Support("finite", np.isfinite, lower=-np.inf)
POSITIVES = Support("above 0", lambda x: x > 0)
NON_NEGATIVES = Support("0 or more", lambda x: x >= 0)
FRACTIONS = Support(
    "between 0 and 1, and neither", lambda x: (x > 0) & (x < 1), upper=1.0
)


def counts(most: float = np.inf) -> Support:
    words = "0 or more" if most == np.inf else f"from 0 to {most:g}"
    return Support(
        f"a whole number, {words}",
        lambda x: (x >= 0) & (x <= most) & (x == np.floor(x)),
        is_discrete=True,
        upper=most,
    )


COUNTS = counts()
ZERO_OR_ONE = counts(most=1)
