"""How much each row of a regression sways its fit.

Row i has the score sᵢ = ℓ′ᵢzᵢ, and adds Wᵢzᵢzᵢᵀ to the information A, where Wᵢ = −E[ℓ″ᵢ].
Without the row, one step of Fisher scoring would move the p coefficients by

    Δᵢ = −(A − Wᵢzᵢzᵢᵀ)⁻¹sᵢ = −A⁻¹zᵢ ℓ′ᵢ/(1 − hᵢ)

    leverage          hᵢ = Wᵢqᵢ,   where qᵢ = zᵢᵀA⁻¹zᵢ is the variance of the fitted ηᵢ
    Cook's distance   Dᵢ = ΔᵢᵀAΔᵢ/p = qᵢ(ℓ′ᵢ/(1 − hᵢ))²/p

So no refit is needed, and no n × n hat matrix. With K linear predictors, ℓ′ᵢ is a vector,
Wᵢ and qᵢ are K × K matrices, and the leverage is the trace of their product. As in R, a
parameter that all rows share, such as σ, is taken as known.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..base.errors import InputError
from ..base.types import Matrix, Vector
from ..likelihood import chain_rule
from ..likelihood.family import Cut, Predictor, call
from ..linalg import inverse_root, is_well_conditioned
from ..report.frames import named_rows
from .fitted_rows import FittedRows
from .revisit import result_of

LEAST_SLACK = 1e-4  # below this, 1 − h has lost digits that a wild row needs


@dataclass(frozen=True, eq=False)
class Influence:
    """How much each row sways a fit. A regression's `influence` returns it.

    Attributes
    ----------
    leverage : ndarray
        From 0 to 1: how strongly the row draws its own fitted value toward its y.
        Together they add up to the number of coefficients.
    cooks_distance : ndarray
        How far the coefficients would move without the row, in their standard errors,
        squared and averaged. NaN if the other rows could not settle them.
    rows : ndarray
        Each row's position in X, or in the formula's frame.
    """

    leverage: Vector
    cooks_distance: Vector
    rows: Vector

    def to_frame(self, library: str = "pandas") -> Any:
        """Both measures as a data frame, labelled by the rows' positions.

        Parameters
        ----------
        library : {"pandas", "polars"}, default="pandas"
            Whose data frame to make.

        Returns
        -------
        data frame
            With the columns leverage and cooks_distance.
        """
        columns = {"leverage": self.leverage, "cooks_distance": self.cooks_distance}
        return named_rows(self.rows, columns, library, label="row")


class SomeRows(NamedTuple):
    """Their share of the fit, with their weights counted in."""

    designs: list[Matrix]  # z, for each of the K predictors
    slope: Matrix  # ℓ′, of shape (n, K)
    W: Matrix  # of shape (n, K, K)

    def score(self) -> Vector:
        return chain_rule.whole_score(self.designs, self.slope.T, np.ones(1))

    def information(self) -> Matrix:
        lower = [row[: a + 1] for a, row in enumerate(self.W.transpose(1, 2, 0))]
        return chain_rule.whole_hessian(self.designs, lower, np.ones(1))

    def take(self, rows: Any) -> "SomeRows":
        return SomeRows([Z[rows] for Z in self.designs], self.slope[rows], self.W[rows])


def one_step(rows: SomeRows, root: Matrix) -> tuple[Vector, Vector]:
    """(h, ΔᵀAΔ) of each row, where A⁻¹ = RRᵀ. The second is NaN if h is too near to 1."""
    ends = np.cumsum([Z.shape[1] for Z in rows.designs])
    pairs = zip(rows.designs, np.split(root, ends[:-1]), strict=True)
    spread = np.stack([Z @ R for Z, R in pairs], axis=1)  # zᵀR
    q = spread @ spread.transpose(0, 2, 1)  # zᵀA⁻¹z
    hat = rows.W @ q  # h = Wq
    slack = np.eye(len(ends)) - hat  # 1 − h
    is_tight = ~(np.linalg.det(slack) > LEAST_SLACK)
    slack[is_tight] = np.eye(len(ends))
    pull = np.linalg.solve(slack, rows.slope[:, :, None])  # ℓ′/(1 − h)
    distance = np.sum((spread.transpose(0, 2, 1) @ pull) ** 2, axis=(1, 2))  # q·pull²
    return np.trace(hat, axis1=1, axis2=2), np.where(is_tight, np.nan, distance)


@np.errstate(all="ignore")
def influence(model: Any, data: tuple, more: dict[str, Any]) -> Influence:
    if not np.isfinite(result_of(model).loglik):
        raise InputError("This fit is exact, so no row moves it.")
    fitted = FittedRows(model, data, more)
    fit = Coefficients(fitted)
    information = fit.precision + sum(rows.information() for _, rows in fit.blocks())
    root = inverse_root(information)
    leverage, distance = np.empty((2, fitted.likelihood.n_rows))
    for places, rows in fit.blocks():
        leverage[places], distance[places] = one_step(rows, root)
    if (is_tight := np.isnan(distance)).any():
        distance[is_tight] = list(_without_each(fit, is_tight, information))

    # Under a prior, the leverages add up to the effective number of coefficients.
    cooks = distance / leverage.sum() / fit.dispersion_ratio()
    per_row = np.zeros((2, len(fitted.counted)))  # a row of weight 0 sways nothing
    per_row[:, fitted.counted] = np.minimum(leverage, len(fit.predictors)), cooks
    return Influence(per_row[0], per_row[1], fitted.positions())


class Coefficients:
    """The part of a fit that a row can move: its linear predictors, and their prior."""

    def __init__(self, fitted: FittedRows) -> None:
        self.likelihood = likelihood = fitted.likelihood
        self.result, self.phi = fitted.result, likelihood.working(fitted.result.params)
        ends = np.cumsum([len(kept) for kept in likelihood.kept])
        places = np.split(np.arange(len(self.phi)), ends[:-1])
        self.predictors = [  # one at an infinite limit stays there
            a
            for a, predictor in enumerate(likelihood.family.predictors)
            if isinstance(predictor, Predictor | Cut)
            and np.isfinite(self.phi[places[a]]).all()
        ]
        free = np.concatenate([places[a] for a in self.predictors])
        self.prior_score, self.precision = (
            np.zeros(len(free)),
            np.zeros((len(free),) * 2),
        )
        if likelihood.prior is not None and likelihood.prior.is_information:
            log_prior = likelihood.log_prior(
                np.where(np.isinf(self.phi), 0, self.phi), 2
            ).only(free)
            self.prior_score, self.precision = log_prior.score, -log_prior.hessian

    def blocks(self) -> Iterator[tuple[slice, SomeRows]]:
        size = 1 + 200_000 // (len(self.predictors) * len(self.phi))
        for start in range(0, self.likelihood.n_rows, size):
            yield (places := slice(start, start + size)), self.rows(places)

    def rows(self, places: Any) -> SomeRows:
        likelihood, family = self.likelihood, self.likelihood.family
        designs, etas, terms = likelihood.row_terms(self.phi, places)
        # What censoring would have hidden is not known, so there W = −ℓ″, as observed.
        sign, bends = -1, terms.curvature
        if family.information is not None and not family.is_censored(likelihood.data):
            sign, bends = 1, likelihood.row_information(etas, places)

        n, K = len(designs[0]), len(self.predictors)
        weights = (
            np.ones(n) if likelihood.weights is None else likelihood.weights[places]
        )
        slope, W = np.empty((n, K)), np.empty((n, K, K))
        for i, a in enumerate(self.predictors):
            slope[:, i], row = weights * terms.slope[a], bends[a]
            for j, b in enumerate(self.predictors[: i + 1]):
                W[:, i, j] = W[:, j, i] = sign * weights * row[b]
        return SomeRows([designs[a] for a in self.predictors], slope, W)

    def dispersion_ratio(self) -> float:
        """R takes the dispersion from Pearson's χ²/df, and A has the likelihood's own."""
        facts = self.result.facts
        if self.likelihood.family.dispersion is None or "df_resid" not in facts:
            return 1.0
        if not facts["df_resid"] > 0:
            return np.nan
        etas = self.likelihood.row_terms(self.phi, slice(1))[1]
        total = self.result.pearson_chi2
        return total / facts["df_resid"] / call(self.likelihood.family.dispersion, etas)


def _without_each(fit: Coefficients, is_tight: Vector, A: Matrix) -> Iterator[float]:
    """ΔᵀAΔ for the few rows that the fit all but passes through.

    Their 1 − h and ℓ′ are differences that cancel. Sums over the other rows are not.
    """
    information, score = fit.precision, fit.prior_score
    for places, rows in fit.blocks():
        others = rows.take(~is_tight[places])
        information, score = information + others.information(), score + others.score()
    tight, prior = fit.rows(np.flatnonzero(is_tight)), fit.likelihood.prior
    for i in range(len(tight.slope)):
        others = tight.take(np.arange(len(tight.slope)) != i)
        rest, pull = information + others.information(), score + others.score()
        if prior is not None and not prior.is_information:
            pull = -tight.take([i]).score()  # Firth's scores do not add up to 0
        if is_well_conditioned(rest, 1e-12):
            root = inverse_root(rest)
            step = root @ (root.T @ pull)
            yield float(step @ A @ step)
        else:  # the row has a coefficient of its own
            yield np.nan
