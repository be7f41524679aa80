"""What a regression adds if its response is a count."""

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import as_vector, require
from ..base.data import Data
from ..base.errors import SeparationError
from ..base.estimator import with_options
from ..base.support import COUNTS
from ..base.types import Matrix, Vector
from ..inference.estimates import Estimates, ratios_table
from ..inference.revisit import result_of
from ..likelihood.family import call
from ..likelihood.special import log_factorial
from .new_rows import surface_of
from .regression import Regression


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

    def count_probabilities(
        self,
        X: ArrayLike,
        counts: ArrayLike,
        *,
        exposure: ArrayLike | None = None,
        offset: ArrayLike | None = None,
    ) -> Matrix:
        """P(y = count | x), for each row and each of some counts.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_columns)
            Rows with the columns of the fit.
        counts : array-like of shape (n_counts,)
            Whole numbers, 0 or more.
        exposure, offset : array-like of shape (n_rows,), optional
            As for `predict`.

        Returns
        -------
        ndarray of shape (n_rows, n_counts)
        """
        surface = surface_of(self, X, exposure=exposure, offset=offset)
        counts = as_vector(counts, "counts")
        require(COUNTS.holds(counts), counts, "counts", COUNTS.words)
        n_rows = len(surface.X.values)
        y = np.tile(counts, n_rows)
        etas = [
            np.repeat(eta, len(counts)) if np.ndim(eta) else eta for eta in surface.etas
        ]
        terms = call(surface.family.row_terms, etas, y, log_factorial(y))
        return np.exp(terms.loglik).reshape(n_rows, len(counts))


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
    if data.offset is None:
        return float(np.log(total / data.n))
    top = data.offset.max()  # measured from here, no power can overflow
    return float(np.log(total / data.total(np.exp(data.offset - top))) - top)
