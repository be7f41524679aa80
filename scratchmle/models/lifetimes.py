"""A regression whose response is a lifetime, which may be right-censored."""

from typing import Any

import numpy as np

from ..base.arrays import as_vector, require
from ..base.data import Data, check_event, read_data
from ..base.errors import NoMaximumError, SeparationError
from ..base.estimator import Regressor, with_options
from ..base.types import Vector
from ..inference.estimates import Estimates
from ..likelihood.regression import RegressionLikelihood
from .shared.climbed import ClimbedRegression


@with_options
class LifetimeRegression(Regressor, ClimbedRegression):
    def likelihood(
        self, X: Any, y: Any, sample_weight: Any = None, event: Any = None
    ) -> RegressionLikelihood:
        data = self._read_rows(X, y, sample_weight=sample_weight, event=event)
        return self._likelihood(self._family, data)

    def predict(self, X: Any) -> Vector:
        """The mean lifetime."""
        return self._mean(X, None)

    def time_ratios(self, level: float = 0.95) -> Estimates:
        """e^β: the factor by which one more unit of a column stretches a lifetime."""
        return self._ratios("Time ratios", level)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.positive_only = True
        return tags

    def _read_rows(self, X: Any, y: Any, **more: Any) -> Data:
        data = read_data(X, y, **more)
        require(data.y > 0, data.y, "y, a lifetime,", "above 0")
        check_event(data)
        data.more["y"] = np.log(data.y)  # what the row terms take in the place of y
        data.more["extra"] = data.more.get("event", np.ones(len(data.y)))
        return data.counted()

    def _count_events(self, data: Data) -> float:
        ended = data.y[data.more["extra"] > 0]
        if not len(ended):
            raise SeparationError(
                "There is no maximum: every row is censored, so a longer life is always "
                "likelier. Check that event is 1 where a lifetime ended."
            )
        if ended.min() == data.y.max():
            raise NoMaximumError(
                f"There is no maximum: in these {len(data.y)} sample(s) every lifetime that "
                "ended is the same, and none is longer, so the shape runs to infinity.",
                ["shape"],
            )
        return data.total(data.more["extra"])

    def _read_times(self, times: Any) -> Vector:
        values = as_vector(np.ravel(times), "times")
        require(values >= 0, values, "times", "0 or more")
        return values.reshape(np.shape(times))
