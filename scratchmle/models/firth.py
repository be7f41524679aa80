"""Firth's penalty for logistic regression: Jeffreys' prior, ½ log det I(β).

The information I = Zᵀ diag(p(1 − p)) Z vanishes as any coefficient runs off, so the
penalised maximum exists even for separated data. It also has less bias. The penalty's
score is that of hᵢ/2 extra successes and hᵢ/2 extra failures in each row, where hᵢ is
the row's leverage.
"""

import numpy as np

from ..base.types import Matrix, Sums, SumsFunction, Vector
from ..likelihood import chain_rule
from ..likelihood.base import outside
from ..likelihood.regression import RegressionLikelihood
from ..linalg import inverse_root, is_well_conditioned
from .firth_peaks import FirthPeaks

# Rows × coefficients². With more, the exact Hessian costs more than the steps it saves.
SMALL = 100_000


class Jeffreys:
    words = "Jeffreys (Firth's penalty)"
    is_information = False  # Firth's errors use the likelihood's own curvature
    peaks = FirthPeaks()  # the penalty is not concave

    def log_density(self, likelihood: RegressionLikelihood) -> SumsFunction:
        return jeffreys_prior(likelihood)


def jeffreys_prior(likelihood: RegressionLikelihood) -> SumsFunction:
    # I in the user's units differs from I in working coordinates by this factor.
    log_jacobian = np.linalg.slogdet(likelihood.to_user.matrix).logabsdet

    def log_prior(phi: Vector, order: int) -> Sums:
        information = -likelihood.sums(phi, 2).hessian
        if not is_well_conditioned(information, 0):
            return outside(len(phi), 2)
        value = np.linalg.slogdet(information).logabsdet / 2 - log_jacobian
        score, hessian = np.zeros(len(phi)), np.zeros_like(information)
        root = inverse_root(information)
        is_small = likelihood.n_rows * len(phi) ** 2 <= SMALL
        blocks = [slice(None)] if is_small else likelihood.row_blocks()
        for rows in blocks if order else ():
            (Z,), (eta,), terms = likelihood.row_terms(phi, rows)
            # trials·p(1 − p), and 1 − 2p
            spread, tilt = -terms.curvature[0][0], -np.tanh(eta / 2)
            weights = 1 if likelihood.weights is None else likelihood.weights[rows]
            U = Z @ root * np.sqrt(weights * spread)[:, None]  # the hat matrix is UUᵀ
            leverage = np.einsum("ij,ij->i", U, U)
            score += chain_rule.score(Z, leverage * tilt / 2)  # Zᵀh(½ − p)
            # With h held fixed. The Hessian steers the climb, and plays no part in errors.
            hessian += chain_rule.hessian(Z, -leverage * (1 - tilt**2) / 4, Z)
            if is_small:
                hessian += moving_leverages(Z * tilt[:, None], U, leverage)
        return Sums(value, score, hessian)

    return log_prior


def moving_leverages(A: Matrix, U: Matrix, leverage: Vector) -> Matrix:
    """The rest of the Hessian: ½Aᵀ(diag h − H∘H)A, with A = diag(1 − 2p)Z and H = UUᵀ."""
    pairs = (U[:, :, None] * U[:, None, :]).reshape(len(U), -1)  # H∘H = pairs·pairsᵀ
    B = pairs.T @ A
    return (chain_rule.hessian(A, leverage, A) - B.T @ B) / 2
