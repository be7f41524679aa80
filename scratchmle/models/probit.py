"""Probit regression: y = 1 when η plus normal noise is positive.

    P(y = 1 | x) = Φ(η)        ℓ = log Φ(±η), with + for y = 1

Φ underflows by η = −39, so we work with log Φ and the ratio λ = φ/Φ, and clip nothing.
"""

from typing import Any, Self

import numpy as np
import scipy

from ..base.data import read_classes
from ..base.errors import InputError, listing
from ..base.estimator import with_options
from ..base.features import Features
from ..base.types import Matrix, Vector
from ..likelihood.family import Family, Mean, Response, RowTerms
from ..likelihood.special import LOG_SQRT_2PI, log_normal_cdf
from ..optimize.solvers import choose_solver
from .choices import ChoiceRegression, class_shares
from .logistic import escapes


def row_terms(eta: Vector, y: Vector) -> RowTerms:
    sign = 2 * y - 1
    log_cdf, ratio, bend = log_normal_cdf(sign * eta)
    return RowTerms(
        loglik=log_cdf,  # ℓ  = log Φ(m), with the margin m = ±η
        slope=sign * ratio,  # ℓ′ = ±λ(m)
        curvature=bend,  # ℓ″ = −λ(λ + m)
    )


def information(eta: Vector) -> Vector:
    """−E[ℓ″] = φ²/(Φ(1 − Φ)) = λ(η)λ(−η)"""
    return log_normal_cdf(eta)[1] * log_normal_cdf(-eta)[1]


def means(eta: Vector) -> list[Mean]:
    density = np.exp(-(eta**2) / 2 - LOG_SQRT_2PI)
    return [Mean(scipy.special.ndtr(eta), density, -eta * density)]


PROBIT = Family(
    "Probit regression",
    row_terms,
    kernel="probit",
    response=Response(
        means,
        variance=lambda eta: scipy.special.ndtr(eta) * scipy.special.ndtr(-eta),
        draw=lambda eta, rng: (rng.normal(eta) > 0).astype(int),
    ),
    information=information,
    escapes=escapes,
)


@with_options
class ProbitRegression(ChoiceRegression):
    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None
    ) -> Self:
        data = read_classes(X, y, sample_weight, groups)
        family = self._family_for(data.X, data.classes)  # `row_terms`, above
        return self._fit(family, data, choose_solver(self), class_shares(data))

    def predict_proba(self, X: Any) -> Matrix:
        """One column for each of `classes_`."""
        eta = self.decision_function(X)
        return scipy.special.ndtr([-eta, eta]).T

    def _family_for(self, X: Features, classes: Any) -> Family:
        if classes is not None and len(classes) > 2:
            raise InputError(
                f"Only binary classification is supported. y has the classes "
                f"{listing(classes)}: use LogisticRegression."
            )
        return PROBIT

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
