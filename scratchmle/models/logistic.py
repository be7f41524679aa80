"""Logistic regression.

    η = b₀ + xᵀβ        p = P(y = 1 | x) = 1/(1 + e^−η)

    ℓ = Σ y log p + (1 − y) log(1 − p)

The score Xᵀ(y − p) is not linear in β, so there is no formula for its root, and we
climb. ℓ is concave, so any top is the top. For more classes, see multinomial.py.
"""

from typing import Any, Self

import numpy as np

from ..base.data import read_classes
from ..base.errors import InputError
from ..base.estimator import with_options
from ..base.features import Features
from ..base.options import check_flag
from ..base.types import Matrix, Vector
from ..inference.estimates import Estimates
from ..likelihood.family import Family, Mean, Response, RowTerms
from ..likelihood.special import softplus
from ..optimize.solvers import choose_solver
from . import multinomial
from .choices import ChoiceRegression, class_shares
from .firth import jeffreys_prior


@np.errstate(over="ignore")  # e^−η may overflow, and 1/∞ = 0 is right
def sigmoid(eta: Vector) -> Vector:
    return 1 / (1 + np.exp(-eta))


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


def escapes(y: Vector, _: Any) -> list[Matrix]:
    """A row with y = 1 never minds a larger η, nor one with y = 0 a smaller."""
    return [(2 * y - 1)[:, None]]


def means(eta: Vector) -> list[Mean]:
    p, q = sigmoid(eta), sigmoid(-eta)
    return [Mean(p, p * q, p * q * (q - p))]


LOGISTIC = Family(
    "Logistic regression",
    row_terms,
    kernel="logistic",
    response=Response(
        means,
        variance=lambda eta: sigmoid(eta) * sigmoid(-eta),
        draw=lambda eta, rng: (rng.random(len(eta)) < sigmoid(eta)).astype(int),
    ),
    escapes=escapes,
    cure="alpha=1.0 or firth=True",
)


@with_options
class LogisticRegression(ChoiceRegression):
    """By maximum likelihood; or by MAP, with `alpha` or with Firth's penalty."""

    firth: bool = False

    _has_loops = True

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None
    ) -> Self:
        data = read_classes(X, y, sample_weight, groups)
        family = self._family_for(data.X, data.classes)  # `row_terms`, above
        solver = choose_solver(self)  # `newton_raphson`, by default
        return self._fit(family, data, solver, class_shares(data))

    def predict_proba(self, X: Any) -> Matrix:
        """One column for each of `classes_`."""
        eta = self.decision_function(X)
        if eta.ndim > 1:
            return multinomial.softmax(eta)
        return np.array([sigmoid(-eta), sigmoid(eta)]).T

    def odds_ratios(self, level: float = 0.95) -> Estimates:
        """e^β: the factor by which one more unit of a column multiplies the odds."""
        return self._ratios("Odds ratios", level)

    def _family_for(self, X: Features, classes: Any) -> Family:
        check_flag("firth", self.firth)
        is_binary = classes is None or len(classes) == 2
        if not self.firth:
            return LOGISTIC if is_binary else multinomial.family(classes)
        if self.alpha or not is_binary:
            raise InputError(
                "firth=True is for two classes, and takes the place of alpha."
            )
        return LOGISTIC._replace(penalty=jeffreys_prior)
