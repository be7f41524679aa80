"""What a regression adds if its response is a lifetime."""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import as_vector, require
from ..base.estimator import with_options
from ..base.options import check_number
from ..base.types import Matrix, Vector
from ..inference.effects import Prediction
from ..inference.estimates import Estimates, ratios_table
from ..inference.quantiles import linear_interval
from ..inference.revisit import result_of
from .new_rows import first_predictor, surface_of
from .regression import Regression


@with_options
class LifetimeRegression(Regression):
    """The base of the regressions whose response is a lifetime.

    e^η scales time itself. See `WeibullRegression` for an example.

    Parameters
    ----------
    {shared options}
    """

    alpha: float = 0.0

    # Each also takes the shape or σ. S, from log t − η; and log t_q − η, from q.
    survival: ClassVar[Callable[..., Matrix]]
    log_quantile: ClassVar[Callable[..., tuple[float, float]]]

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

    @np.errstate(all="ignore")
    def predict_survival(
        self, X: ArrayLike, times: ArrayLike, *, offset: ArrayLike | None = None
    ) -> Matrix:
        """S(t): the probability of lasting beyond each time.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_columns)
            Rows with the columns of the fit.
        times : float or array-like
            The times, 0 or more.
        offset : array-like of shape (n_rows,) or float, optional
            Added to η. A model that was fitted with one needs it.

        Returns
        -------
        ndarray
            A row for each row of X and, given several times, a column for each.
        """
        eta, t = first_predictor(self, X, offset), read_times(times)
        w = np.add.outer(-eta, np.log(t))
        return self.survival(w, self.result_.params[-1])

    def predict_quantile(
        self, X: ArrayLike, q: float = 0.5, *, offset: ArrayLike | None = None
    ) -> Vector:
        """The time by which the share q has ended: by default, the median.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_columns)
            Rows with the columns of the fit.
        q : float, default=0.5
            The share, between 0 and 1.
        offset : array-like of shape (n_rows,) or float, optional
            Added to η. A model that was fitted with one needs it.

        Returns
        -------
        ndarray of shape (n_rows,)
        """
        check_number("q", q, below=1)
        eta = first_predictor(self, X, offset)
        return np.exp(eta + self.log_quantile(q, self.result_.params[-1])[0])

    @np.errstate(over="ignore")
    def quantile_interval(
        self,
        X: ArrayLike,
        q: float = 0.5,
        level: float = 0.95,
        *,
        offset: ArrayLike | None = None,
    ) -> Prediction:
        """`predict_quantile`, and its confidence interval, made on the log scale.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_columns)
            Rows with the columns of the fit.
        q : float, default=0.5
            The share, between 0 and 1.
        level : float, default=0.95
            The confidence level, between 0 and 1.
        offset : array-like of shape (n_rows,) or float, optional
            Added to η. A model that was fitted with one needs it.

        Returns
        -------
        Prediction
            The named tuple (estimate, lower, upper, se).
        """
        check_number("q", q, below=1)
        surface, result = surface_of(self, X, offset=offset), result_of(self)
        shift, slope = self.log_quantile(q, result.params[-1])
        logs = linear_interval(surface, result, shift, slope, level)
        estimate, lower, upper = np.exp(logs[:3])
        return Prediction(estimate, lower, upper, estimate * logs.se)


def read_times(times: Any) -> Vector:
    values = as_vector(np.ravel(times), "times")
    require(values >= 0, values, "times", "0 or more")
    return values.reshape(np.shape(times))
