"""Ridge regression: linear regression with a Gaussian prior on the slopes.

    y ~ Normal(b₀ + xᵀβ, σ²)        βⱼ ~ Normal(0, τ²)

    log-posterior = −(RSS + α‖β‖²)/(2σ²) + a constant,   α = σ²/τ²

The posterior is Gaussian, with mean (XᵀX + αI)⁻¹Xᵀy and covariance σ²(XᵀX + αI)⁻¹.
Shrunken slopes use up fewer than one degree of freedom each, and σ² = RSS/(n − df).
Ways to choose α, and to fit more columns than rows, are in ridge_path.py.
"""

from dataclasses import field
from typing import Any, Self

import numpy as np

from ..base.estimator import with_options
from ..base.types import Matrix, Vector
from ..optimize.solvers import choose_solver
from .linear import NORMAL
from .ridge_alpha import PenalisedLeastSquares


def posterior_mean(gram: Matrix, moment: Vector, penalty: Matrix) -> Vector:
    """β = (XᵀX + αI)⁻¹Xᵀy. `penalty` is αI, with a zero for the intercept."""
    return np.linalg.solve(gram + penalty, moment)


def degrees_of_freedom(gram: Matrix, penalty: Matrix) -> float:
    """df = tr (XᵀX + αI)⁻¹XᵀX, which is the number of coefficients when α = 0."""
    return float(np.linalg.solve(gram + penalty, gram).trace())


@with_options
class RidgeRegression(PenalisedLeastSquares):
    """Minimises RSS + alpha·‖slopes‖².

    `alpha` may be a number; a list, to choose from by leave-one-out error; or "loo",
    to search all values. Or give `prior_sd`, which is τ, in its place.
    """

    alpha: Any = field(default=1.0, kw_only=False)
    prior_sd: float | None = None

    _family = NORMAL._replace(title="Ridge regression")

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None
    ) -> Self:
        data = self._read(X, y, sample_weight, groups)
        choice = self._choose_alpha(data, self.alpha, self.prior_sd)
        if self._is_wide(data, choice.alpha):
            return self._fit_wide(data, choice)

        squares = self._squares(data, choice.alpha)  # one pass, for XᵀX and Xᵀy
        gram, moment, penalty = squares.gram, squares.moment, squares.penalty
        if self.solver == "closed_form":
            line = squares.solved(posterior_mean(gram, moment, penalty))
        else:
            line = self._climb(squares, choose_solver(self))
        df = degrees_of_freedom(gram, penalty)
        sigma = self._noise(line.rss, data.n - df)  # σ² = RSS/(n − df)
        return self._keep_line(squares, line, sigma, df)._keep_choice(choice)
