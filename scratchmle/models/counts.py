"""A regression whose response is a count."""

from typing import Any, ClassVar

import numpy as np

from ..base.arrays import require
from ..base.data import Data, check_same_index, read_data
from ..base.errors import InputError, SeparationError
from ..base.estimator import Regressor, with_options
from ..base.support import COUNTS, Support
from ..base.types import Vector
from ..inference.estimates import Estimates
from ..likelihood.regression import RegressionLikelihood
from ..likelihood.special import log_factorial
from .shared.climbed import ClimbedRegression


@with_options
class CountRegression(Regressor, ClimbedRegression):
    """With `exposure` (time at risk, or a population), e^η is the rate per unit of it."""

    _support: ClassVar[Support] = COUNTS
    _takes_exposure = True

    def likelihood(
        self, X: Any, y: Any, sample_weight: Any = None, exposure: Any = None
    ) -> RegressionLikelihood:
        data = self._read_rows(X, y, sample_weight=sample_weight, exposure=exposure)
        return self._likelihood(self._family_for(data.X, None), data)

    def predict(self, X: Any, exposure: Any = None) -> Vector:
        """The expected count; without `exposure`, for one unit of it."""
        return self._mean(X, exposure)

    def rate_ratios(self, level: float = 0.95) -> Estimates:
        """e^β: the factor by which one more unit of a column multiplies the rate."""
        return self._ratios("Rate ratios", level, slice(self._n_count_coefficients()))

    def score(self, X: Any, y: Any, sample_weight: Any = None, **more: Any) -> float:
        """R² of the counts. A model that was fitted with `exposure` needs it here too."""
        had_exposure = self.result_.fingerprint.exposure is not None
        if had_exposure and self._offset(X, more.get("exposure"), len(X)) is None:
            raise InputError(
                "This model was fitted with exposure. Pass exposure= to score too."
            )
        return super().score(X, y, sample_weight, **more)

    def _n_count_coefficients(self) -> int:
        return self._as_fitted().fit_intercept + self.n_features_in_

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.positive_only = True
        return tags

    def _read_rows(self, X: Any, y: Any, exposure: Any = None, **more: Any) -> Data:
        data = read_data(X, y, **more)
        require(self._support.holds(data.y), data.y, "y", self._support.words)
        data.more["extra"] = log_factorial(data.y)
        check_same_index(y=y, exposure=exposure)
        if (offset := self._offset(X, exposure, len(data.y))) is not None:
            data.more["offset"] = offset
        return data.counted()


def log_mean_rate(data: Data) -> float:
    """log(Σy/Σ exposure), which is the best Poisson intercept with no slopes."""
    total = data.y_total
    if total == 0:
        raise SeparationError(
            "There is no maximum: every count is 0, so the likelihood keeps rising as the "
            "rate falls to 0. Check y."
        )
    offset = data.more.get("offset")
    return float(
        np.log(total / (data.n if offset is None else data.total(np.exp(offset))))
    )
