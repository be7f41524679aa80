"""Probit regression: y = 1 when η plus normal noise is positive.

    P(y = 1 | x) = Φ(η)        ℓ = log Φ(±η), with + for y = 1

Φ underflows by η = −39, so we work with log Φ and the ratio λ = φ/Φ, and clip nothing.
"""

from typing import Any, Self

import numpy as np
import scipy
from numpy.typing import ArrayLike

from ..base.data import Data, read_classes
from ..base.errors import InputError, listing
from ..base.estimator import with_options
from ..base.support import ZERO_OR_ONE
from ..base.types import Matrix, Vector
from ..fitting.pipeline import find_optimum
from ..inference.make_result import make_result
from ..likelihood.family import Family, Mean, Response, RowTerms
from ..likelihood.prior import GaussianPrior
from ..likelihood.regression import RegressionLikelihood, class_shares
from ..likelihood.special import LOG_SQRT_2PI, log_normal_cdf
from .choices import ChoiceRegression, read_choices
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
    support=ZERO_OR_ONE,
    null_fit=class_shares,
    information=information,
    escapes=escapes,
)


@with_options
class ProbitRegression(ChoiceRegression):
    family = PROBIT

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        data = two_classes(read_classes(X, y, sample_weight, groups))
        likelihood = RegressionLikelihood.of(
            self, PROBIT, data, GaussianPrior(self.alpha)
        )
        optimum = find_optimum(likelihood, self)
        return self.store(likelihood, make_result(optimum, self))

    def predict_proba(self, X: ArrayLike) -> Matrix:
        """One column for each of `classes_`."""
        eta = self.decision_function(X)
        return scipy.special.ndtr([-eta, eta]).T

    def likelihood(  # type: ignore[override]
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> RegressionLikelihood:
        """ℓ for this data, with `value`, `score` and `hessian`. It needs no fit."""
        model, data = (
            self.as_fitted(),
            two_classes(read_choices(self, X, y, sample_weight)),
        )
        return RegressionLikelihood.of(
            model, PROBIT, data, GaussianPrior(model.alpha)
        ).checked()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def two_classes(data: Data) -> Data:
    if len(data.classes) > 2:
        raise InputError(
            f"Only binary classification is supported. y has the classes "
            f"{listing(data.classes)}: use LogisticRegression."
        )
    return data
