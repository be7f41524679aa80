"""What a regression adds if its response is a lifetime, which may be right-censored."""

from typing import Any

import numpy as np

from ..base.arrays import as_vector, require
from ..base.data import Data
from ..base.errors import NoMaximumError, SeparationError
from ..base.estimator import with_options
from ..base.support import POSITIVES
from ..base.types import Vector
from ..inference.estimates import Estimates, ratios_table
from ..inference.revisit import result_of
from .regression import Regression

LIFETIMES = POSITIVES._replace(words="a lifetime, above 0")


@with_options
class LifetimeRegression(Regression):
    """The base of the regressions whose response is a lifetime.

    e^η scales time itself. See `WeibullRegression` for an example.

    Parameters
    ----------
    {shared options}
    """

    alpha: float = 0.0

    def time_ratios(self, level: float = 0.95) -> Estimates:
        """e^β: the factor by which one more unit of a column stretches a lifetime.

        Parameters
        ----------
        level : float, default=0.95
            The confidence level, between 0 and 1.

        Returns
        -------
        Estimates
            A table of the ratios, with tests and intervals made on the log scale.
        """
        return ratios_table("Time ratios", result_of(self), level)


def log_time_and_event(data: Data) -> tuple[Vector, Vector]:
    return np.log(data.y), data.per_row.get("event", np.ones(len(data.y)))


def count_events(data: Data, times: Vector, event: Vector) -> float:
    """The number of lifetimes that ended. Raises if they leave ℓ without a top."""
    ended = times[event > 0]
    if not len(ended):
        raise SeparationError(
            "There is no maximum: every row is censored, so a longer life is always "
            "likelier. Check that event is 1 where a lifetime ended."
        )
    if ended.min() == times.max():
        raise NoMaximumError(
            f"There is no maximum: in these {len(data.y)} sample(s) every lifetime that "
            "ended is the same, and none is longer, so the shape runs to infinity.",
            ["shape"],
        )
    return data.total(event)


def read_times(times: Any) -> Vector:
    values = as_vector(np.ravel(times), "times")
    require(values >= 0, values, "times", "0 or more")
    return values.reshape(np.shape(times))
