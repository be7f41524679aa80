"""Where gamma regression's climb starts, and when it has nowhere to end.

Given the slopes, the best intercept has a formula and the best shape nearly has. The
slopes of a least-squares line through log y are close to the best ones.
"""

from typing import Any, TypeAlias

import numpy as np

from ..base.errors import NoMaximumError
from ..base.types import Vector
from ..fitting.optimum import Optimum
from ..fitting.peaks import Peaks, projected
from ..fitting.regression_peaks import regression_of
from ..likelihood.base import Likelihood
from ..likelihood.family import NullFit
from ..likelihood.special import exp_gap
from ..linalg import EPSILON

Gamma: TypeAlias = Any  # the likelihood in gamma_likelihood.py, which imports this file


def best_shape(likelihood: Gamma, total_gap: float) -> float:
    """The k with Σc′(k) = Σg. That is nearly a straight line in 1/k: Newton's way, there."""
    shape = likelihood.data.n_observations / (2 * total_gap)
    for _ in range(20):
        _, slope, bend = likelihood.constants(shape)
        change = (slope - total_gap) / (shape * bend)  # of 1/k, as a share of it
        shape /= 1 + max(change, -0.9)
        if abs(change) < 1e-7:  # the next would be its square
            break
    return shape


def best_level(likelihood: Gamma, w: Vector) -> float:
    """What to add to η, where w = log y − η, so that the mean of y/μ is 1."""
    top = w.max()  # measured from here, no power can overflow
    return top + np.log(likelihood.data.mean(np.exp(w - top)))


def log_y_less_offset(likelihood: Gamma) -> Vector:
    (log_y,), offset = likelihood.arguments, likelihood.data.offset
    return log_y if offset is None else log_y - offset


def null_fit(likelihood: Gamma) -> NullFit:
    """With no slopes, μ is the mean of y."""
    w = log_y_less_offset(likelihood)
    level = best_level(likelihood, w)
    gap = likelihood.n * level - likelihood.data.total(w)  # Σg, since Σ(y/μ − 1) = 0
    if gap < 1e-3 * likelihood.n * (1 + abs(level)):  # that cancelled
        gap = likelihood.data.total(exp_gap(w - level))
    if not gap > 0:
        return NullFit([level, 1.0], None)  # y is constant, so ℓ has no limit
    shape = best_shape(likelihood, gap)
    loglik = likelihood.constants(shape)[0] - shape * gap - likelihood.log_y_total
    return NullFit([level, shape], float(loglik))


@np.errstate(all="ignore")
def through_logs(likelihood: Gamma) -> Vector:
    """The φ of least squares on log y. It raises if that passes through every row."""
    Z, w = likelihood.designs(slice(None))[0], log_y_less_offset(likelihood)
    beta = np.zeros(Z.shape[1])
    for _ in range(2):  # the second time mends the rounding of the first
        step = np.linalg.lstsq(Z, w)[0]
        beta, w = beta + step, w - Z @ step
    _check_not_exact(likelihood, beta, w)
    if likelihood.intercept:
        level = best_level(likelihood, w)
        beta[0], w = beta[0] + level, w - level
    return np.append(beta, best_shape(likelihood, likelihood.data.total(exp_gap(w))))


@np.errstate(all="ignore")
def first_guess(likelihood: Gamma) -> Vector:
    starts = [likelihood.flat(likelihood.null_fit.levels), through_logs(likelihood)]
    heights = [likelihood.log_posterior(phi, 0).value for phi in starts]
    return starts[int(heights[1] > heights[0])]


def _check_not_exact(likelihood: Gamma, beta: Vector, residuals: Vector) -> None:
    """If what is left is only the rounding of η's terms, nothing holds the shape back."""
    data, (part, _) = likelihood.data, likelihood.parts
    slopes = (part.to_user @ beta)[int(likelihood.intercept) :]
    terms = 1 + np.abs(likelihood.arguments[0]) + np.abs(data.X.values) @ np.abs(slopes)
    if data.offset is not None:
        terms = terms + np.abs(data.offset)
    if np.linalg.norm(residuals) > 4 * EPSILON * np.linalg.norm(terms):
        return
    if data.y.min() == data.y.max():
        cause, cure = "every y is the same", "Check y."
    elif likelihood.n_rows <= len(beta):
        cause = f"{len(beta)} coefficients can fit every y exactly"
        cure = "Drop columns, or add rows."
    else:
        cause, cure = (
            "the columns fit y exactly",
            "Check that y is not computed from X.",
        )
    raise NoMaximumError(
        f"There is no maximum: in these {likelihood.n_rows:,} sample(s) {cause}, so the "
        f"shape runs to infinity. {cure}",
        ["shape"],
    )


class GammaPeaks(Peaks):
    """A prior can make two: small slopes with much noise, and large ones with little."""

    def is_in_doubt(self, optimum: Optimum) -> bool:
        return True

    def starts(self, likelihood: Likelihood, phi: Vector) -> list[Vector]:
        whole = regression_of(likelihood)
        starts = whole.flat(whole.null_fit.levels), through_logs(whole)
        return [projected(likelihood, start) for start in starts]
