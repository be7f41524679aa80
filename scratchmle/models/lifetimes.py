"""What a regression adds if its response is a lifetime."""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import as_vector, require
from ..base.data import check_same_index, read_weights
from ..base.estimator import with_options
from ..base.options import check_number
from ..base.supervised import check_given, from_frame, r2_score
from ..base.types import Matrix, Vector
from ..inference.effects import Prediction
from ..inference.estimates import Estimates, ratios_table
from ..inference.quantiles import linear_interval
from ..inference.revisit import result_of
from ..likelihood.design import row_arguments
from .new_rows import (
    first_predictor,
    read_new_rows,
    read_rows,
    surface_at,
    surface_of,
    with_named_columns,
)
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

    def score(  # type: ignore[override]  # a lifetime has no exposure
        self,
        X: ArrayLike,
        y: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        *,
        event: ArrayLike | None = None,
        upper: ArrayLike | None = None,
        entry: ArrayLike | None = None,
        offset: ArrayLike | None = None,
    ) -> float:
        """R²; or with `upper` or `entry`, where E[y] is no guess at y, the mean of ℓ.

        Parameters
        ----------
        X, y, sample_weight : array-like
            The rows to score, as for `fit`. Rows that the fit never saw are the fairer test.
            A model that was fitted by formula can take a frame alone.
        event, upper, entry, offset : array-like, optional
            A model that was fitted with any of the last three needs it here too.

        Returns
        -------
        float
            Higher is better.
        """
        seen = {"event": event, "upper": upper, "entry": entry, "offset": offset}
        check_given(self, X, seen, ["upper", "entry"])
        if not with_named_columns(self, X, seen).keys() & {"upper", "entry"}:
            return r2_score(self, X, y, sample_weight, offset=offset)
        X, y, more = from_frame(self, X, y, seen | {"sample_weight": sample_weight})
        more = with_named_columns(self, X, more)
        check_same_index(X=X, y=y, **more)
        weights = more.pop("sample_weight", None)
        rows = read_new_rows(self, X, offset=more.pop("offset", None))
        data = read_rows(self, rows.X, y, None, more)
        terms = self.family.row_terms(
            surface_at(self, rows).etas, *row_arguments(self.family, data)
        )
        return float(
            np.average(terms.loglik, weights=read_weights(weights, len(data.y)))
        )


def read_times(times: Any) -> Vector:
    values = as_vector(np.ravel(times), "times")
    require(values >= 0, values, "times", "0 or more")
    return values.reshape(np.shape(times))
