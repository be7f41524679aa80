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
from ..likelihood.regression import RegressionLikelihood
from ..likelihood.special import LOG_SQRT_2PI, log_normal_cdf
from .choices import ChoiceRegression, read_choices
from .logistic import escapes, null_fit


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
    null_fit=null_fit,
    information=information,
    escapes=escapes,
    distribution="bernoulli",
)


@with_options
class ProbitRegression(ChoiceRegression):
    """Probit regression, for two classes: P(y = 1 | x) = Φ(b₀ + xᵀβ).

    Its probabilities are close to logistic regression's, with slopes about 1.6 times
    smaller. They are no log-odds, so read them through `marginal_effects`.

    Parameters
    ----------
    {shared options}

    Attributes
    ----------
    classes_ : ndarray
        The two sorted labels. The second is the positive one.
    intercept_, coef_ : ndarray
        b₀ and β, of shapes (1,) and (1, n_columns).
    result_ : Result
        The estimates with their standard errors, tests and intervals.

    Examples
    --------
    >>> from scratchmle import ProbitRegression
    >>> hours, passed = [[1], [2], [3], [4]], [0, 1, 0, 1]
    >>> model = ProbitRegression().fit(hours, passed)
    >>> model.coef_.round(3), model.predict_proba([[5]]).round(3)
    (array([[0.591]]), array([[0.07, 0.93]]))
    """

    family = PROBIT

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        offset: ArrayLike | None = None,
    ) -> Self:
        """Climb to the maximum of ℓ, and return the model.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_columns)
            The predictors, without a column of ones.
        y : array-like of shape (n_rows,)
            The class of each row, as numbers or text. There must be two.
        sample_weight, groups : array-like of shape (n_rows,), optional
            Each row's weight (see `weighting`); and its cluster, for cov="cluster".
        offset : array-like of shape (n_rows,), optional
            Added to η, with no coefficient.
        """
        data = two_classes(read_classes(X, y, sample_weight, groups, offset=offset))
        likelihood = RegressionLikelihood.of(
            self, PROBIT, data, GaussianPrior(self.alpha)
        )
        optimum = find_optimum(likelihood, self)
        return self.store(likelihood, make_result(optimum, self))

    def predict_proba(self, X: ArrayLike, *, offset: ArrayLike | None = None) -> Matrix:
        """P(class | x) for each row.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_columns)
            Rows with the columns of the fit.
        offset : array-like of shape (n_rows,) or float, optional
            Added to η. A model that was fitted with one needs it.

        Returns
        -------
        ndarray of shape (n_rows, 2)
            Φ(−η) and Φ(η): a column for each of `classes_`.
        """
        eta = self.decision_function(X, offset=offset)
        return scipy.special.ndtr([-eta, eta]).T

    def likelihood(
        self,
        X: ArrayLike,
        y: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        **per_row: ArrayLike | None,
    ) -> RegressionLikelihood:
        """ℓ for this data. It needs no fit.

        Parameters
        ----------
        X, y, sample_weight : array-like
            As for `fit`.
        **per_row : array-like
            Any `offset`.

        Returns
        -------
        RegressionLikelihood
            It has `value`, `score` and `hessian`, each a function of the parameters.
        """
        model, data = (
            self.as_fitted(),
            two_classes(read_choices(self, X, y, sample_weight, per_row)),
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
