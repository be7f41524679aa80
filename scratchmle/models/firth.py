"""Firth's penalty for logistic regression: Jeffreys' prior, ½ log det I(β).

The information I = Zᵀ diag(p(1 − p)) Z vanishes as any coefficient runs off, so the
penalised maximum exists even for separated data. It also has less bias. The penalty's
score is that of hᵢ/2 extra successes and hᵢ/2 extra failures in each row, where hᵢ is
the row's leverage.
"""

import numpy as np

from ..base.types import Sums, SumsFunction, Vector
from ..likelihood import chain_rule
from ..likelihood.base import outside
from ..likelihood.regression import RegressionLikelihood
from ..linalg import is_well_conditioned


class Jeffreys:
    words = "Jeffreys (Firth's penalty)"
    is_information = False  # Firth's errors use the likelihood's own curvature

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
        inverse = np.linalg.inv(information)
        for rows in likelihood.row_blocks() if order else ():
            (Z,), (eta,), terms = likelihood.row_terms(phi, rows)
            spread = -terms.curvature[0][0]  # p(1 − p)
            leverage = spread * np.einsum("ij,ij->i", Z @ inverse, Z)
            if likelihood.weights is not None:
                leverage *= likelihood.weights[rows]
            score += chain_rule.score(Z, leverage * -np.tanh(eta / 2) / 2)  # Zᵀh(½ − p)
            # This treats h as fixed. It steers the climb, and plays no part in errors.
            hessian += chain_rule.hessian(Z, -leverage * spread, Z)
        return Sums(value, score, hessian)

    return log_prior
