"""Logistic regression.

    η = b₀ + xᵀβ        p = P(y = 1 | x) = 1/(1 + e^−η)

    ℓ = Σ y log p + (1 − y) log(1 − p)

The score Xᵀ(y − p) is not linear in β, so there is no formula for its root, and we
climb. ℓ is concave, so any top is the top. This is the whole algorithm:

>>> X = np.array([[1.0, 1], [1, 2], [1, 3], [1, 4]])  # a column of ones, and x
>>> y = np.array([0, 1, 0, 1])
>>> beta = np.zeros(2)
>>> for _ in range(8):  # Newton-Raphson; gradient ascent is beta += rate * score
...     _, score, hessian = sums(beta, X, y)
...     beta -= np.linalg.solve(hessian, score)
>>> beta.round(3), np.sqrt(np.linalg.inv(-hessian).diagonal()).round(3)
(array([-2.27 ,  0.908]), array([2.934, 1.085]))

Those are the estimates and their standard errors. For more classes, see multinomial.py.
"""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ..base.data import read_classes
from ..base.errors import InputError
from ..base.estimator import with_options
from ..base.options import check_flag
from ..base.support import ZERO_OR_ONE
from ..base.types import Matrix, Sums, Term, Vector
from ..fitting.null_fit import climb_without_slopes
from ..fitting.pipeline import find_optimum
from ..inference.estimates import Estimates, ratios_table
from ..inference.make_result import make_result
from ..inference.revisit import result_of
from ..likelihood.base import Prior
from ..likelihood.family import Family, Mean, NullFit, Response, RowTerms
from ..likelihood.prior import GaussianPrior
from ..likelihood.regression import RegressionLikelihood, class_shares
from . import multinomial
from .choices import ChoiceRegression, read_choices
from .firth import Jeffreys


@np.errstate(over="ignore")  # e^−η may overflow, and 1/∞ = 0 is right
def sigmoid(eta: Vector) -> Vector:
    return 1 / (1 + np.exp(-eta))


def softplus(x: Vector) -> Vector:
    """log(1 + eˣ), several times quicker than np.logaddexp(0, x)."""
    return np.maximum(x, 0) + np.log1p(np.exp(-np.abs(x)))


def row_terms(eta: Vector, y: Vector) -> RowTerms:
    """Each row's log-likelihood ℓ, and its first two derivatives in η."""
    sign = 2 * y - 1  # with y as ±1 we never form 1 − p, which cancels when p ≈ 1
    margin = sign * eta  # positive where the model leans toward the right label
    p_right, p_wrong = sigmoid(margin), sigmoid(-margin)
    return RowTerms(
        loglik=-softplus(-margin),  # ℓ  = log p_right = −log(1 + e^−margin)
        slope=sign * p_wrong,  # ℓ′ = y − p
        curvature=-p_right * p_wrong,  # ℓ″ = −p(1 − p)
    )


def sums(
    beta: Vector,
    X: Matrix,
    y: Vector,
    w: Term = 1.0,
    offset: Term = 0.0,
    order: int = 2,
) -> Sums:
    """ℓ of all the rows, with weights w; its score; and its Hessian, up to `order`."""
    loglik, slope, curvature = row_terms(X @ beta + offset, y)
    return Sums(
        float(np.sum(w * loglik)),
        X.T @ (w * slope) if order >= 1 else None,  # Xᵀ(y − p)
        (X.T * (w * curvature)) @ X if order >= 2 else None,  # −Xᵀ diag(p(1 − p)) X
    )


@with_options
class LogisticRegression(ChoiceRegression):
    """Logistic regression, for two classes or more.

    The log-odds are linear in x, so one more unit of a column multiplies the odds by
    e^β. The fit is by maximum likelihood; or by MAP, with `alpha` or `firth`.

    Parameters
    ----------
    firth : bool, default=False
        Whether to add Firth's penalty (Jeffreys' prior), which keeps the estimates
        finite on separated data. It is for two classes, in place of `alpha`.
    {shared options}

    Attributes
    ----------
    classes_ : ndarray
        The sorted labels. Of two, the second is the positive one.
    intercept_, coef_ : ndarray
        b₀ and β: one row for two classes, or else a centred row for each class.
    result_ : Result
        The estimates with their standard errors, tests and intervals.

    Examples
    --------
    >>> from scratchmle import LogisticRegression
    >>> hours, passed = [[1], [2], [3], [4]], [0, 1, 0, 1]
    >>> model = LogisticRegression().fit(hours, passed)
    >>> model.coef_.round(3), model.predict_proba([[5]]).round(3)
    (array([[0.908]]), array([[0.094, 0.906]]))
    """

    firth: bool = False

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
            The class of each row, as numbers or text.
        sample_weight, groups : array-like of shape (n_rows,), optional
            Each row's weight (see `weighting`); and its cluster, for cov="cluster".
        offset : array-like of shape (n_rows,), optional
            Added to η, with no coefficient.
        """
        data = read_classes(X, y, sample_weight, groups, offset=offset)
        family = family_for(data.classes)  # it holds `row_terms` and `sums`, above
        prior = prior_for(self, data.classes)  # none, by default
        likelihood = RegressionLikelihood.of(self, family, data, prior)
        optimum = find_optimum(likelihood, self)  # by `newton_raphson`, by default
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
        ndarray of shape (n_rows, n_classes)
            A column for each of `classes_`.
        """
        eta = self.decision_function(X, offset=offset)
        if eta.ndim > 1:
            return multinomial.softmax(eta)
        return np.array([sigmoid(-eta), sigmoid(eta)]).T

    def odds_ratios(self, level: float = 0.95) -> Estimates:
        """e^β: the factor by which one more unit of a column multiplies the odds.

        Parameters
        ----------
        level : float, default=0.95
            The confidence level, between 0 and 1.

        Returns
        -------
        Estimates
            A table of the ratios, with tests and intervals made on the log scale.
        """
        return ratios_table("Odds ratios", result_of(self), level)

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
        model, data = self.as_fitted(), read_choices(self, X, y, sample_weight, per_row)
        family, prior = family_for(data.classes), prior_for(model, data.classes)
        return RegressionLikelihood.of(model, family, data, prior).checked()

    @property
    def family(self) -> Family:  # type: ignore[override]
        return family_for(getattr(self, "classes_", np.arange(2)))


def family_for(classes: Vector) -> Family:
    if len(classes) > 2:
        return multinomial.family(classes)
    return Family(
        "Logistic regression",
        row_terms,
        kernel="logistic",
        response=Response(means, variance, draw),
        support=ZERO_OR_ONE,
        sums=sums,
        null_fit=null_fit,
        escapes=escapes,
        distribution="bernoulli",
        cure="alpha=1.0 or firth=True",
    )


def prior_for(model: LogisticRegression, classes: Vector) -> Prior:
    check_flag("firth", model.firth)
    if model.firth and (model.alpha or len(classes) > 2):
        raise InputError("firth=True is for two classes, and takes the place of alpha.")
    if model.firth:
        return Jeffreys()
    if len(classes) > 2:
        return multinomial.CentredPrior(model.alpha)
    return GaussianPrior(model.alpha)


def null_fit(likelihood: RegressionLikelihood) -> NullFit:
    """With no slopes, p is the share of ones. With an offset, we have to climb."""
    data = likelihood.data
    if data.offset is None:
        return class_shares(likelihood)
    null = climb_without_slopes(likelihood, [-float(np.median(data.offset))])
    return NullFit(null.phi, null.sums.value)


def escapes(y: Vector, _: Any) -> list[Matrix]:
    """A row with y = 1 never minds a larger η, nor one with y = 0 a smaller."""
    return [(2 * y - 1)[:, None]]


def means(eta: Vector) -> list[Mean]:
    p, q = sigmoid(eta), sigmoid(-eta)
    return [Mean(p, p * q, p * q * (q - p))]


def variance(eta: Vector) -> Vector:
    return sigmoid(eta) * sigmoid(-eta)


def draw(eta: Vector, rng: np.random.Generator) -> Vector:
    return (rng.random(len(eta)) < sigmoid(eta)).astype(int)
