"""The sum of squares, as a log-likelihood: normal errors of variance 1.

With ℓ′ = y − η and ℓ″ = −1, the chain rule's score is Zᵀ(y − Zβ) and its Hessian is −ZᵀZ.
So one pass gives all of least squares. Every regression
also uses it for the Gram matrix ZᵀZ, which tells whether the columns are collinear.
"""

from ..base.types import Vector
from .family import Family, RowTerms


def row_terms(eta: Vector, y: Vector) -> RowTerms:
    residual = y - eta
    return RowTerms(
        loglik=-0.5 * residual**2,  # ℓ  = −½(y − η)²
        slope=residual,  # ℓ′ = y − η
        curvature=-1.0,  # ℓ″ = −1
    )


SQUARES = Family("Least squares", row_terms, kernel="squares")
