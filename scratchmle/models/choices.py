"""A regression whose response is a class."""

from typing import Any

import numpy as np

from ..base.data import Data, read_classes
from ..base.errors import SingleClassError
from ..base.estimator import Classifier, with_options
from ..base.types import Matrix, Vector
from ..likelihood.regression import RegressionLikelihood
from .shared.climbed import ClimbedRegression, Flat


@with_options
class ChoiceRegression(Classifier, ClimbedRegression):
    def likelihood(
        self, X: Any, y: Any, sample_weight: Any = None
    ) -> RegressionLikelihood:
        try:
            data = self._read_rows(X, y, sample_weight=sample_weight)
        except SingleClassError:  # a row or two has a likelihood, if not a maximum
            data = read_classes(X, y, sample_weight, classes=np.array([0, 1]))
        return self._likelihood(self._family_for(data.X, data.classes), data)

    def decision_function(self, X: Any) -> Matrix:
        """η of the positive class or, past two classes, a column for each."""
        eta = self._eta(X)
        return eta[:, 0] if eta.shape[1] == 1 else eta

    def predict(self, X: Any) -> Vector:
        eta = self.decision_function(X)
        return self.classes_.take(eta > 0 if eta.ndim == 1 else eta.argmax(axis=1))

    def _read_rows(self, X: Any, y: Any, **more: Any) -> Data:
        return read_classes(X, y, classes=getattr(self, "classes_", None), **more)


def class_shares(data: Data) -> Flat:
    """Start from β = 0. With no slopes, the best is ℓ₀ = Σ nₖ log(nₖ/n)."""
    totals = data.class_totals()
    return Flat(0.0, float(totals @ np.log(totals / data.n)))
