"""What a regression adds if its response is a count."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..base.data import Data
from ..base.errors import InputError, SeparationError
from ..base.estimator import with_options
from ..base.supervised import r2_score
from ..base.types import Vector
from ..inference.estimates import Estimates, ratios_table
from ..inference.revisit import result_of
from ..likelihood.special import log_factorial
from .regression import Regression, offset_of


@with_options
class CountRegression(Regression):
    """The base of the regressions whose response is a count.

    With `exposure` (time at risk, or a population), e^η is the rate per unit of it.
    See `PoissonRegression` for an example.

    Parameters
    ----------
    {shared options}
    """

    alpha: float = 0.0

    def rate_ratios(self, level: float = 0.95) -> Estimates:
        """e^β: the factor by which one more unit of a column multiplies the rate.

        Parameters
        ----------
        level : float, default=0.95
            The confidence level, between 0 and 1.

        Returns
        -------
        Estimates
            A table of the ratios, with tests and intervals made on the log scale.
        """
        result = result_of(self)
        count = result.options["fit_intercept"] + self.n_features_in_
        return ratios_table("Rate ratios", result, level, slice(count))

    def score(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        **per_row: ArrayLike | None,
    ) -> float:
        """R² of the counts.

        Parameters
        ----------
        X, y, sample_weight : array-like
            The rows to score, as for `fit`.
        **per_row : array-like
            `exposure`. A model that was fitted with it needs it here too.

        Returns
        -------
        float
        """
        had_exposure = self.result_.fingerprint.exposure is not None
        if had_exposure and offset_of(self, X, per_row.get("exposure"), len(X)) is None:
            raise InputError(
                "This model was fitted with exposure. Pass exposure= to score too."
            )
        return r2_score(self, X, y, sample_weight, **per_row)


def with_log_factorial(data: Data) -> tuple[Vector, Vector]:
    """y, and log y!, which no parameter changes and so is worked out once."""
    return data.y, log_factorial(data.y)


def log_mean_rate(data: Data) -> float:
    """log(Σy/Σ exposure), which is the best Poisson intercept with no slopes."""
    total = data.y_total
    if total == 0:
        raise SeparationError(
            "There is no maximum: every count is 0, so the likelihood keeps rising as the "
            "rate falls to 0. Check y."
        )
    offset = data.offset
    return float(
        np.log(total / (data.n if offset is None else data.total(np.exp(offset))))
    )
