"""What a regression adds if its response is a class."""

from collections.abc import Mapping
from dataclasses import field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ..base.data import Data, read_classes
from ..base.errors import SingleClassError
from ..base.estimator import with_options
from ..base.supervised import share_correct
from ..base.types import Matrix, Vector
from .new_rows import first_predictor, read_rows
from .regression import Regression


@with_options
class ChoiceRegression(Regression):
    """The base of the regressions whose response is a class.

    It adds `decision_function`; `predict` gives a label, and `score` the accuracy.
    See `LogisticRegression` for an example.

    Parameters
    ----------
    {shared options}
    """

    alpha: float = 0.0

    role = "classifier"

    if TYPE_CHECKING:  # what `fit` provides
        classes_: Vector = field(init=False)

    def decision_function(
        self, X: ArrayLike, *, offset: ArrayLike | None = None
    ) -> Matrix:
        """η = b₀ + xᵀβ, which grows with the probability of a class.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_columns)
            Rows with the columns of the fit.
        offset : array-like of shape (n_rows,) or float, optional
            Added to η. A model that was fitted with one needs it.

        Returns
        -------
        ndarray
            η of the positive class or, past two classes, a column for each.
        """
        eta = first_predictor(self, X, offset)
        return eta[:, 0] if eta.shape[1] == 1 else eta

    def predict(self, X: ArrayLike, *, offset: ArrayLike | None = None) -> Vector:  # type: ignore[override]
        """The likeliest class of each row.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_columns)
            Rows with the columns of the fit.
        offset : array-like of shape (n_rows,) or float, optional
            Added to η. A model that was fitted with one needs it.

        Returns
        -------
        ndarray of shape (n_rows,)
            Labels from `classes_`.

        Examples
        --------
        >>> from scratchmle import LogisticRegression
        >>> model = LogisticRegression().fit([[1], [2], [3], [4]], ["no", "yes"] * 2)
        >>> model.predict([[0], [5]]).tolist()
        ['no', 'yes']
        """
        eta = self.decision_function(X, offset=offset)
        return self.classes_.take(eta > 0 if eta.ndim == 1 else eta.argmax(axis=1))

    def score(  # type: ignore[override]
        self,
        X: ArrayLike,
        y: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        *,
        offset: ArrayLike | None = None,
    ) -> float:
        """The share of rows that are classified correctly.

        Parameters
        ----------
        X, y, sample_weight, offset : array-like
            The rows to score, as for `fit`; or a formula's frame alone.

        Returns
        -------
        float
        """
        return share_correct(self, X, y, sample_weight, offset=offset)


def read_choices(
    model: Regression, X: Any, y: Any, sample_weight: Any, per_row: Mapping[str, Any]
) -> Data:
    """Data for a likelihood. A row or two of one class has that, if not a maximum."""
    try:
        return read_rows(model, X, y, sample_weight, per_row)
    except SingleClassError:
        return read_classes(X, y, sample_weight, None, np.array([0, 1]), **per_row)
