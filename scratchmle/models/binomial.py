"""Binomial regression: y successes in n trials, as in a dose-response table.

    p = F(η),  q = 1 − p        ℓ = y log p + (n − y) log q + log C(n, y)

That is n rows of logistic or probit regression in one, and a constant. So the estimates
and their errors are the same as theirs, but ℓ and AIC are those of the counts.
likelihood/links.py has each link's F.

With many trials those three terms are huge, and nearly cancel. So we measure ℓ from the
row's best, ℓ*, which it has at p̂ = y/n:

    ℓ = ℓ* + y log(p/p̂) + (n − y) log(q/q̂)
"""

from functools import partial
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ..base.data import Data
from ..base.errors import InputError, SeparationError
from ..base.estimator import with_options
from ..base.options import check_choice, check_flag
from ..base.support import COUNTS
from ..base.types import Matrix, Params, Seed, Vector
from ..fitting.null_fit import climb_without_slopes
from ..fitting.pipeline import find_optimum
from ..inference.estimates import Estimates, odds_ratios_table
from ..inference.make_result import make_result
from ..inference.revisit import result_of
from ..likelihood.base import Prior
from ..likelihood.binomial_terms import best_binomial, log_ratio, times
from ..likelihood.design import typical
from ..likelihood.family import Family, Mean, NullFit, Response, RowTerms
from ..likelihood.links import CLOGLOG, LINKS, Link
from ..likelihood.prior import GaussianPrior
from ..likelihood.regression import RegressionLikelihood
from .firth import Jeffreys
from .new_rows import surface_of
from .regression import Regression
from .successes import (
    read_successes,
    read_trials,
    score_of_shares,
    trials_in,
    trials_of,
)


def row_terms(
    link: Link,
    eta: Vector,
    y: Vector,
    failures: Vector,
    log_p_hat: Vector,
    log_q_hat: Vector,
    best: Vector,
) -> RowTerms:
    log_p, p_slope, p_bend = link.log_cdf(eta)
    log_q, q_slope, q_bend = link.log_survival(eta)
    return RowTerms(
        loglik=best + log_ratio(y, log_p - log_p_hat, failures, log_q - log_q_hat),
        slope=times(y, p_slope) + times(failures, q_slope),  # for the logit, y − np
        curvature=times(y, p_bend) + times(failures, q_bend),  # and −npq
    )


def arguments(data: Data) -> tuple[Vector, ...]:
    """y, n − y, log p̂, log q̂ and ℓ*, none of which depends on a parameter."""
    y, failures = data.y, trials_in(data) - data.y
    return y, failures, *best_binomial(y, failures)


def information(link: Link, eta: Vector) -> Vector:
    """−E[ℓ″] of one trial: F′²/(p(1 − p)) = (log p)′·−(log(1 − p))′"""
    return times(link.log_cdf(eta)[1], -link.log_survival(eta)[1])


def means(link: Link, eta: Vector) -> list[Mean]:
    """p and its derivatives, from those of the log of the smaller of p and 1 − p."""
    of_p, of_q = link.log_cdf(eta), link.log_survival(eta)
    is_low = of_p[0] < of_q[0]
    log, slope, bend = np.where(is_low, of_p, of_q)
    signed = np.where(is_low, 1, -1) * np.exp(log)  # p, or p − 1
    rate = times(signed, slope)
    return [Mean(np.exp(of_p[0]), rate, times(rate, slope) + times(signed, bend))]


def variance(link: Link, eta: Vector) -> Vector:
    p, q = link.chances(eta)
    return p * q


def pearson(link: Link, eta: Vector, y: Vector, failures: Vector, *_: Vector) -> Vector:
    """(y − np)/√(np(1 − p)). With q = 1 − p, y − np = yq − failures·p."""
    p, q = link.chances(eta)
    gap = y * q - failures * p
    return gap / np.sqrt((y + failures) * p * q + (gap == 0))  # so that 0/0 is 0


def draw(link: Link, eta: Vector, rng: np.random.Generator, n: int = 1) -> Vector:
    return rng.binomial(n, link.chances(eta)[0])


def escapes(successes: Vector, failures: Vector, *_: Vector) -> list[Matrix]:
    """A success minds a smaller η, and a failure a larger. A row may have both."""
    return [1.0 * (successes > 0)[:, None], -1.0 * (failures > 0)[:, None]]


def null_fit(link: Link, likelihood: RegressionLikelihood) -> NullFit:
    """With no slopes, p is the share of successes. Only an offset leaves any way to climb."""
    data = likelihood.data
    successes, failures = map(data.total, likelihood.arguments[:2])
    if not (successes and failures):
        if not likelihood.intercept or isinstance(likelihood.prior, Jeffreys):
            return NullFit(0.0, None)
        raise SeparationError(
            f"There is no maximum: every trial is a {'success' if successes else 'failure'}"
            ", so the likelihood keeps rising as the intercept runs to infinity. Check y "
            "and trials."
        )
    intercept = link.quantile(*np.divide([successes, failures], successes + failures))
    if data.offset is not None:
        # Under cloglog, a failure far to the right would have a probability of 0.
        intercept -= data.offset.max() if link is CLOGLOG else typical(data.offset)
    null = climb_without_slopes(likelihood, [float(intercept)])
    return NullFit(null.phi, null.sums.value)


def family_for(name: str) -> Family:
    check_choice("link", name, tuple(LINKS))
    link = LINKS[name]
    return Family(
        f"Binomial regression ({name})",
        partial(row_terms, link),
        kernel=f"binomial_{name}",
        response=Response(
            partial(means, link),
            partial(variance, link),
            partial(draw, link),
            saturated=lambda eta, *arguments: arguments[-1],
            pearson=partial(pearson, link),
        ),
        support=COUNTS,
        per_row=("trials",),
        size="trials",
        read=read_successes,
        arguments=arguments,
        null_fit=partial(null_fit, link),
        information=partial(information, link),
        is_concave=True,
        escapes=escapes,
        cure="alpha=1.0 or firth=True" if name == "logit" else "alpha=1.0",
        distribution="binomial",
        notes=lambda data: [f"Trials: {data.total(trials_in(data)):,.15g}"],
        example=lambda y: {"trials": y + np.arange(len(y)) % 3},
    )


def prior_for(model: "BinomialRegression") -> Prior:
    check_flag("firth", model.firth)
    if model.firth and (model.alpha or model.link != "logit"):
        raise InputError(
            "firth=True is for link='logit', and takes the place of alpha."
        )
    return Jeffreys() if model.firth else GaussianPrior(model.alpha)


@with_options
class BinomialRegression(Regression):
    """Binomial regression, for a count of successes out of some trials.

    `predict` gives the probability of a success. If the counts vary more than binomial
    ones do, use cov="HC0".

    Parameters
    ----------
    link : {"logit", "probit", "cloglog"}, default="logit"
        How η becomes a probability: 1/(1 + e^−η), Φ(η) or 1 − exp(−e^η).
    firth : bool, default=False
        Whether to add Firth's penalty (Jeffreys' prior), which keeps the estimates
        finite on separated data. It is for the logit link, in place of `alpha`.
    {shared options}

    Attributes
    ----------
    intercept_, coef_ : float, ndarray
        b₀, and a slope for each column.
    result_ : Result
        The estimates with their standard errors, tests and intervals.

    Examples
    --------
    >>> from scratchmle import BinomialRegression
    >>> dose, died = [[0], [1], [2], [3]], [1, 4, 13, 18]
    >>> model = BinomialRegression().fit(dose, died, trials=20)
    >>> model.coef_.round(3), model.predict([[1.5]]).round(3)
    (array([1.787]), array([0.407]))
    """

    link: str = "logit"
    alpha: float = 0.0
    firth: bool = False

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        trials: ArrayLike | None = None,
        offset: ArrayLike | None = None,
    ) -> Self:
        """Climb to the maximum of ℓ, and return the model.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_columns)
            The predictors, without a column of ones.
        y : array-like of shape (n_rows,)
            The successes: whole numbers, from 0 to `trials`.
        sample_weight, groups : array-like of shape (n_rows,), optional
            Each row's weight (see `weighting`); and its cluster, for cov="cluster".
        trials : array-like of shape (n_rows,) or int, optional
            Successes and failures together: by default, 1. A row of none is left out.
        offset : array-like of shape (n_rows,), optional
            Added to η, with no coefficient.
        """
        data = read_successes(X, y, sample_weight, groups, trials, offset=offset)
        family, prior = family_for(self.link), prior_for(self)
        likelihood = RegressionLikelihood.of(self, family, data, prior)
        optimum = find_optimum(likelihood, self)
        return self.store(likelihood, make_result(optimum, self))

    @property
    def family(self) -> Family:  # type: ignore[override]
        return family_for(self.as_fitted().link)

    _prior = prior_for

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
        return odds_ratios_table(result_of(self), level)

    def sample(  # type: ignore[override]
        self,
        X: ArrayLike,
        *,
        seed: Seed = None,
        params: Params | None = None,
        trials: ArrayLike | None = None,
        offset: ArrayLike | None = None,
    ) -> Vector:
        """A simulated count of successes for each row of X, from the fit or `params`.

        Parameters
        ----------
        X, seed, params, offset
            As in any regression's `sample`.
        trials : array-like of shape (n_rows,) or int, optional
            A model that was fitted with trials needs them here too.

        Returns
        -------
        ndarray of shape (n_rows,)
        """
        surface = surface_of(self, X, params, offset=offset)
        (eta,), trials = surface.etas, trials_of(self, X, trials)
        n = read_trials(1 if trials is None else trials, len(eta)).astype(np.int64)
        return surface.response.draw(eta, np.random.default_rng(seed), n)

    def score(  # type: ignore[override]
        self,
        X: ArrayLike,
        y: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        *,
        trials: ArrayLike | None = None,
        offset: ArrayLike | None = None,
    ) -> float:
        """R² of the proportions y/trials, in which a row counts once for each trial.

        Parameters
        ----------
        X, y, sample_weight, trials, offset : array-like
            The rows to score, as for `fit`; or a formula's frame alone.

        Returns
        -------
        float
        """
        return score_of_shares(self, X, y, sample_weight, trials, offset)
