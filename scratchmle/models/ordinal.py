"""Ordinal regression, for levels in order, such as low < medium < high.

Each row has a hidden score, η = xᵀβ plus logistic or normal noise. We see only which
two cuts it fell between:

    P(y ≤ k) = F(cutₖ − η)        ℓ = log(F(cut_y − η) − F(cut_y₋₁ − η))

The cuts take the place of an intercept, and ℓ is concave in them and β together.
likelihood/between_cuts.py has that ℓ and its derivatives, and likelihood/cuts.py the sums.
"""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import field
from functools import partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import OrderedLabels
from ..base.estimator import with_options
from ..base.options import check_choice
from ..base.support import counts
from ..base.types import Matrix, Params, Seed, Vector
from ..fitting.null_fit import climb_without_slopes
from ..fitting.pipeline import find_optimum
from ..inference.effects import Prediction
from ..inference.estimates import Estimates, odds_ratios_table
from ..inference.make_result import make_result
from ..inference.revisit import result_of
from ..likelihood.between_cuts import BETWEEN_CUTS
from ..likelihood.cuts import CutLikelihood, CutTerms, check_cuts_rise, cuts_around
from ..likelihood.design import typical
from ..likelihood.family import (
    Cut,
    Family,
    Mean,
    NullFit,
    Predictor,
    Response,
    RowTerms,
)
from ..likelihood.links import LINKS
from ..likelihood.prior import GaussianPrior
from ..likelihood.regression import RegressionLikelihood, class_shares
from .choices import ChoiceRegression
from .levels import in_class_order, levels_for, read_levels, warn_of_empty_levels
from .multinomial import complement
from .new_rows import check_taken, first_predictor, read_rows


def row_terms(between: Callable, eta: list[Any], y: Vector) -> RowTerms:
    """`eta` is η and then the cuts, and y is each row's level: 0, 1, 2, …"""
    level, (eta, *cuts) = y.astype(int), eta
    terms = between(eta, *cuts_around(cuts, level))
    return CutTerms(terms, level, len(cuts)).in_every_cut()


def each_level(between: Callable, eta: list[Any]) -> Iterator[RowTerms]:
    """log P(y = k) of every row, with its derivatives, for each level k."""
    eta, *cuts = eta
    return (between(eta, *cuts_around(cuts, k)) for k in range(len(cuts) + 1))


def means(between: Callable, eta: list[Any]) -> Iterator[Mean]:
    """P = e^ℓ, so P′ = Pℓ′ and P″ = P(ℓ″ + ℓ′ℓ′)."""
    for k, (loglik, slope, curvature) in enumerate(each_level(between, eta)):
        P = np.exp(loglik)
        bends = [
            [P * bend + P * slope[a] * slope[b] for b, bend in enumerate(row)]
            for a, row in enumerate(curvature)
        ]
        own = RowTerms(P, [P * by_a for by_a in slope], bends)
        yield Mean(*CutTerms(own, k, len(eta) - 1).in_every_cut())


def variance(between: Callable, eta: list[Any]) -> Matrix:
    p = np.exp([terms.loglik for terms in each_level(between, eta)])
    return (p * complement(p)).T


def draw(link: str, eta: list[Any], rng: np.random.Generator) -> Vector:
    eta, *cuts = eta
    check_cuts_rise(np.array(cuts), "params")
    hidden = rng.logistic(eta) if link == "logit" else rng.normal(eta)
    return np.searchsorted(cuts, hidden)


def escapes(n_levels: int, y: Vector, _: Any) -> list[Matrix]:
    """A row never minds its upper cut gaining on η, nor η gaining on its lower cut."""
    level, cut_less_eta = y.astype(int), np.eye(n_levels + 1, n_levels)
    cut_less_eta[1:-1, 0], cut_less_eta[0] = -1, 0  # the ends, ±∞, do not move
    return [cut_less_eta[level + 1], -cut_less_eta[level]]


def null_fit(link: str, likelihood: RegressionLikelihood) -> NullFit:
    """With no slopes, F(cutₖ) is the share up to level k. With an offset, we climb."""
    data, totals = likelihood.data, likelihood.data.class_totals() / likelihood.n
    below, above = np.cumsum(totals)[:-1], np.cumsum(totals[::-1])[-2::-1]
    cuts = LINKS[link].quantile(below, above)
    if data.offset is None:
        return NullFit([0.0, *cuts], class_shares(likelihood).loglik)
    null = climb_without_slopes(likelihood, cuts + typical(data.offset))
    return NullFit([0.0, *null.phi], null.sums.value)


def family_for(link: str, levels: Vector) -> Family:
    check_choice("link", link, tuple(BETWEEN_CUTS))
    between = BETWEEN_CUTS[link]
    return Family(
        f"Ordinal regression ({link})",
        partial(row_terms, between),
        between_cuts=between,
        response=Response(
            partial(means, between), partial(variance, between), partial(draw, link)
        ),
        predictors=(Predictor(), *(Cut(f"{a}|{b}") for a, b in pairwise(levels))),
        support=counts(most=len(levels) - 1),
        null_fit=partial(null_fit, link),
        is_concave=True,
        escapes=partial(escapes, len(levels)),
        coefficients=lambda table: {
            "intercept_": 0.0,
            "coef_": table[0, 1:],
            "cuts_": table[1:, 0],
        },
        distribution="ordinal",
    )


@with_options
class OrdinalRegression(ChoiceRegression):
    """Ordinal regression, for levels in order: P(y ≤ k | x) = F(cutₖ − xᵀβ).

    A positive slope moves a row toward the higher levels. With the logit link, one more
    unit of a column multiplies the odds of lying above any cut by the same e^β.

    Parameters
    ----------
    link : {"logit", "probit"}, default="logit"
        F: the logistic distribution, which gives proportional odds, or the normal.
    order : list, optional
        The levels, from the lowest to the highest. By default, the order of the numbers
        or of a categorical. Plain text has none, and needs this.
    fit_intercept : bool, default=True
        It cannot be turned off: the cuts are the intercepts.
    {shared options}

    Attributes
    ----------
    levels_ : ndarray
        The levels, from the lowest to the highest.
    classes_ : ndarray
        The same, in the order of the columns of `predict_proba`. `fit` sorts them, as
        scikit-learn's scorers need; `fit_formula` keeps the order of `levels_`.
    coef_, cuts_ : ndarray
        A slope for each column; and a cut between each level and the next.
    result_ : Result
        The slopes and then the cuts, with their standard errors, tests and intervals.

    Examples
    --------
    >>> from scratchmle import OrdinalRegression
    >>> hours, grade = [[1], [2], [3], [4], [5], [6]], list("CBCABA")
    >>> model = OrdinalRegression(order=["C", "B", "A"]).fit(hours, grade)
    >>> model.result_.names, model.result_.params.round(2)
    (['x0', 'C|B', 'B|A'], array([1.06, 2.51, 4.91]))
    >>> model.classes_.tolist(), model.predict_proba([[5]]).round(2)
    (['A', 'B', 'C'], array([[0.6 , 0.35, 0.06]]))
    """

    link: str = "logit"
    order: Sequence[Any] | None = None

    if TYPE_CHECKING:  # what `fit` provides
        cuts_: Vector = field(init=False)
        levels_: Vector = field(init=False)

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
            The level of each row: numbers, an ordered categorical, or text (see `order`).
        sample_weight, groups : array-like of shape (n_rows,), optional
            Each row's weight (see `weighting`); and its cluster, for cov="cluster".
        offset : array-like of shape (n_rows,), optional
            Added to η, with no coefficient.
        """
        data = read_levels(X, y, sample_weight, groups, self.order, offset=offset)
        family = family_for(self.link, data.classes)
        likelihood = CutLikelihood.of(self, family, data, GaussianPrior(self.alpha))
        optimum = find_optimum(likelihood, self)
        warn_of_empty_levels(data.classes, y, self.order)
        self.store(likelihood, make_result(optimum, self))
        self.levels_ = data.classes
        if not isinstance(y, OrderedLabels):  # as a formula's response is
            self.classes_ = np.sort(data.classes)
        return self

    @property
    def family(self) -> Family:  # type: ignore[override]
        levels = getattr(self, "levels_", np.arange(2))
        return family_for(self.as_fitted().link, levels)

    def predict_proba(self, X: ArrayLike, *, offset: ArrayLike | None = None) -> Matrix:
        """P(level | x) for each row.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_columns)
            Rows with the columns of the fit.
        offset : array-like of shape (n_rows,) or float, optional
            Added to η. A model that was fitted with one needs it.

        Returns
        -------
        ndarray of shape (n_rows, n_levels)
            A column for each of `classes_`.
        """
        return np.exp(self._log_chances(X, offset))

    def decision_function(
        self, X: ArrayLike, *, offset: ArrayLike | None = None
    ) -> Matrix:
        """Scores whose highest marks the likeliest level. η itself is X @ coef_.

        Parameters
        ----------
        X, offset
            As for `predict_proba`.

        Returns
        -------
        ndarray
            log P for each of `classes_`; or, of two, the log-odds of the second.
        """
        logs = self._log_chances(X, offset)
        return logs[:, 1] - logs[:, 0] if logs.shape[1] == 2 else logs

    def _log_chances(self, X: ArrayLike, offset: ArrayLike | None) -> Matrix:
        eta = [first_predictor(self, X, offset), *self.cuts_]
        levels = each_level(BETWEEN_CUTS[self.as_fitted().link], eta)
        return in_class_order(self, np.array([terms.loglik for terms in levels]).T)

    def predict_interval(  # type: ignore[override]
        self, X: ArrayLike, level: float = 0.95, *, offset: ArrayLike | None = None
    ) -> Prediction:
        """The probabilities of `predict_proba`, with their confidence intervals.

        Parameters
        ----------
        X, level, offset
            As in any regression's `predict_interval`.

        Returns
        -------
        Prediction
            The named tuple (estimate, lower, upper, se).
        """
        by_level = super().predict_interval(X, level, offset=offset)
        if by_level.estimate.ndim == 1:  # of two levels, the higher
            return by_level
        return Prediction(*(in_class_order(self, part) for part in by_level))

    def odds_ratios(self, level: float = 0.95) -> Estimates:
        """e^β: how one more unit of a column multiplies the odds of a higher level.

        Parameters
        ----------
        level : float, default=0.95
            The confidence level, between 0 and 1.

        Returns
        -------
        Estimates
            A table of the ratios, with tests and intervals made on the log scale.
        """
        return odds_ratios_table(result_of(self), level, slice(self.n_features_in_))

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
        model = self.as_fitted()
        if model.__sklearn_is_fitted__():  # the levels are those of the fit
            data = read_rows(model, X, y, sample_weight, per_row)
        else:
            check_taken(model, per_row)
            offset = per_row.get("offset")
            data = read_levels(X, y, sample_weight, None, model.order, offset=offset)
        family, prior = family_for(model.link, data.classes), GaussianPrior(model.alpha)
        return CutLikelihood.of(model, family, data, prior).checked()

    def sample(  # type: ignore[override]
        self,
        X: ArrayLike,
        *,
        seed: Seed = None,
        params: Params | None = None,
        offset: ArrayLike | None = None,
    ) -> Vector:
        """A simulated level for each row of X, from the fit or from `params`.

        Parameters
        ----------
        X, seed, params, offset
            As in any regression's `sample`. With no fit and no `order`, the levels are
            0, 1, 2, …, and one more than the cuts in `params`.

        Returns
        -------
        ndarray of shape (n_rows,)
        """
        model = copy(self)
        if params is not None and not self.__sklearn_is_fitted__():
            model.levels_ = levels_for(self.order, params, X)
        return ChoiceRegression.sample(
            model, X, seed=seed, params=params, offset=offset
        )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = True  # on classes that have no order
        return tags
