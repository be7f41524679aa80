"""Fisher scoring: Newton-Raphson with the expected information, θ ← θ + I⁻¹∇ℓ."""

from collections.abc import Iterator

from ..base.types import Vector
from .line_search import backtrack
from .newton_raphson import newton_step
from .objective import HasInformation


def fisher_scoring(
    f: HasInformation, theta: Vector, line_search: bool = True
) -> Iterator[Vector]:
    """Take Newton's steps with I = E[−H] in place of −H.

    I is a variance, that of the score, so each step points uphill even where ℓ curves
    up. With a canonical link H does not depend on y, and this is Newton-Raphson.

    In a generalised linear model it is iteratively reweighted least squares (IRLS).
    Let a row have mean μ(η), slope μ′ = dμ/dη and variance V. Then

        ∇ℓ = XᵀW(y − μ)/μ′   and   I = XᵀWX,   where W = diag(μ′²/V)

        β + I⁻¹∇ℓ = (XᵀWX)⁻¹(XᵀWXβ + XᵀW(y − μ)/μ′) = (XᵀWX)⁻¹XᵀWz

    So each step is the weighted least-squares fit of the working response
    z = η + (y − μ)/μ′, with weights W from the last step.

    Parameters
    ----------
    f : likelihood
        The function to climb, with `value(θ)`, `score(θ)` and `information(θ)`.
    theta : array of shape (k,)
        The start.
    line_search : bool, default=True
        Whether to halve a step until it climbs.

    Yields
    ------
    array of shape (k,)
        θ after each step, without end.

    Examples
    --------
    One step of probit regression, and the same step by weighted least squares:

    >>> import numpy as np
    >>> from scipy.stats import norm
    >>> import scratchmle as mle
    >>> X, y = np.array([[1.0, 1], [1, 2], [1, 3], [1, 4]]), np.array([0, 1, 0, 1])
    >>> f, beta = mle.ProbitRegression().likelihood(X[:, 1:], y), np.array([-1, 0.3])
    >>> next(mle.optimize.fisher_scoring(f, beta)).round(4)
    array([-1.359 ,  0.5369])
    >>> eta = X @ beta
    >>> mu, slope = norm.cdf(eta), norm.pdf(eta)
    >>> w, z = slope**2 / (mu * (1 - mu)), eta + (y - mu) / slope
    >>> np.linalg.solve((X.T * w) @ X, (X.T * w) @ z).round(4)
    array([-1.359 ,  0.5369])
    """
    while True:
        step = newton_step(-f.information(theta), f.score(theta))  # I⁻¹∇ℓ
        theta = backtrack(f, theta, step) if line_search else theta + step
        yield theta
