"""The least-squares problem for one data set: its Gram matrix, and an accurate RSS."""

import math
from typing import Any, NamedTuple

import numpy as np

from ..base.data import Data
from ..base.errors import InputError
from ..base.types import Vector
from .collinearity import EPSILON
from .design import Design
from .regression import RegressionLikelihood, column_names
from .squares import SQUARES


class Line(NamedTuple):
    """A fitted line, in working coordinates."""

    phi: Vector
    rss: float  # exactly 0 if the residuals are no more than rounding
    trace: Any = None  # of the optimiser, if one found it
    failure: str | None = None  # why that stopped short


class SumOfSquares(RegressionLikelihood):
    """−½ RSS as a function of the coefficients.

    `gram` is ZᵀZ and `moment` is Zᵀy, with y measured from about its mean.
    """

    def __init__(self, data: Data, design: Design) -> None:
        super().__init__(SQUARES, data, design)
        value, score, hessian = design.squares
        used = design.used
        self.gram, self.moment = -hessian[used, used], score[used]
        self.penalty = (
            -self.prior(self.moment, 2).hessian if self.prior else 0 * self.gram
        )
        self.level = design.level[used]
        self._rss_at_level = -2 * value
        check_spread(data.y, self._rss_at_level / data.n, design.level[0])
        # The total sum of squares: about the mean, if there is an intercept.
        self.tss = self._rss_at_level - design.intercept * score[0] ** 2 / data.n
        self.unit = self._rss_at_level / data.n or 1.0

    def solved(self, change: Vector) -> Line:
        """The line that lies `change` from the level, which solves the normal equations.

        RSS = yᵀy − 2βᵀZᵀy + βᵀZᵀZβ needs no second pass. But if those terms nearly
        cancel, we do look at the residuals, and correct β by fitting a line to them.
        """
        phi = self.level + change
        rss = self._rss_at_level - change @ (2 * self.moment - self.gram @ change)
        if change**2 @ self.gram.diagonal() > 1e3 * min(rss, self._rss_at_level):
            phi = phi + np.linalg.solve(
                self.gram + self.penalty, self.log_posterior(phi, 1).score
            )
            rss = -2 * self.sums(phi, 0).value
        return Line(
            phi, 0.0 if rss <= self.n * self._rounding(phi) ** 2 else float(rss)
        )

    def _rounding(self, phi: Vector) -> float:
        """How large a residual could be from rounding X and y alone."""
        sizes = np.sqrt(self.gram.diagonal() / self.n)
        offsets = np.abs(np.append(0, self.design.to_user[0, 1:]))[self.design.used]
        return EPSILON * float(np.abs(phi) @ (sizes + offsets))

    @property
    def traced_names(self) -> list[str]:
        return [*column_names(self.names, ["sigma"]), "sigma"]

    def describe(self, phi: Vector, value: float) -> tuple[Vector, float]:
        """The trace shows the whole model, with the best σ for each line."""
        total = max(-2 * value, 0)  # RSS, plus any penalty
        sigma = math.sqrt(total / self.n)
        return np.append(self.to_user(phi), sigma), normal_loglik(total, sigma, self.n)


def normal_loglik(rss: float, sigma: float, n: float) -> float:
    """ℓ = −n log σ − RSS/(2σ²) − (n/2) log 2π, which is infinite for an exact fit."""
    if sigma == 0:
        return math.inf
    return -n * math.log(sigma * math.sqrt(2 * math.pi)) - rss / (2 * sigma * sigma)


def check_spread(y: Vector, variance: float, level: float) -> None:
    if not 1e-200 < variance < 1e200 and (y != level).any():
        raise InputError(
            "The spread of y must lie between 1e-100 and 1e100, since its square is "
            "needed. Change its unit."
        )
