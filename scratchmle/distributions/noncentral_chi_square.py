"""The noncentral χ²: the squared length of a normal vector whose mean is not zero.

It is a central χ² with k + 2J degrees of freedom, where J is a hidden Poisson(λ/2) count:

    f(x) = Σⱼ Poisson(j; λ/2)·χ²(x; k + 2j)

The derivatives of the log of such a mixture are means and covariances over J, given x.
"""

from collections.abc import Callable

import numpy as np
import scipy

from ..base.bounds import NON_NEGATIVE
from ..base.estimator import with_options
from ..base.support import POSITIVES
from ..base.types import Matrix, Vector
from ..likelihood.special import trigamma
from .base import Derivatives, Distribution, parameter
from .sample import Sample

TERMS = 60
TINY = 1e-100  # stands in for k = 0, where the term j = 0 is 0·∞


def mixture(x: Vector, df: float, nc: float) -> tuple[Vector, Matrix, Matrix]:
    """log f(x); and for each row, the j that matter and their probabilities given x.

    Those form a bell no wider than √j. If it is wide, every few j sample it exactly
    enough, so the cost does not grow with λ.
    """
    peak = nc * x / (df + np.sqrt(df**2 + 4 * nc * x))
    width = np.sqrt(1 / (1 / (peak + 1) + 1 / (peak + df / 2 + 1)))
    stride = np.maximum(width // 1.5, 1)
    first = np.maximum(np.round(peak) - (TERMS // 2 - 4) * stride, 0)
    j = first[:, None] + stride[:, None] * np.arange(TERMS)

    def free_of_x(j: Matrix) -> Matrix:
        special = scipy.special
        return (
            special.xlogy(j, nc / 2)
            - special.gammaln(j + 1)
            - special.gammaln(df / 2 + j)
        )

    logs = at_each(free_of_x, j) + j * np.log(x / 2)[:, None]
    top = logs.max(axis=1)
    terms = np.exp(logs - top[:, None])
    total = terms.sum(axis=1)
    shared = (df / 2 - 1) * np.log(x / 2) - (x + nc) / 2 - np.log(2)
    return shared + top + np.log(total * stride), j, terms / total[:, None]


def at_each(function: Callable[[Matrix], Matrix], j: Matrix) -> Matrix:
    """function(j), from a table if the same j come up in many rows."""
    low, high = j.min(), j.max()
    if high - low < j.size:
        return function(np.arange(low, high + 1))[(j - low).astype(np.intp)]
    return function(j)


@with_options
class NoncentralChiSquare(Distribution):
    """The sum of df squared normals, each with variance 1 but any mean.

    Its mean is df + nc. A test statistic follows it when the null hypothesis is false,
    so it gives the test's power.

    Parameters
    ----------
    df : float, optional
        The degrees of freedom. If given, it is held fixed.
    nc : float, optional
        The noncentrality: the sum of the squared means. If given, it is held fixed.
    {distribution options}

    Attributes
    ----------
    df_, nc_ : float
        The estimates, or the values that were given.
    params_ : dict
        The same, by name.
    result_ : Result
        Standard errors, intervals, ℓ and the solver's steps.

    Examples
    --------
    >>> from scratchmle.distributions import NoncentralChiSquare
    >>> simulated = NoncentralChiSquare(df=3, nc=5).sample(2000, seed=0)
    >>> round(NoncentralChiSquare(df=3).fit(simulated).nc_)
    5
    """

    df: float | None = parameter()
    nc: float | None = parameter()

    title = "Noncentral chi-square distribution"
    parameters = {"df": NON_NEGATIVE, "nc": NON_NEGATIVE}
    support = POSITIVES
    single_numbers = ("df", "nc")

    def loglik(self, x: Vector, df: float, nc: float) -> Vector:
        blocks = np.array_split(x, 1 + len(x) // 2048)
        return np.concatenate(
            [mixture(block, max(df, TINY), nc)[0] for block in blocks]
        )

    def derivatives(self, x: Vector, df: float, nc: float) -> Derivatives:
        df = max(df, TINY)
        _, j, chance = mixture(x, df, nc)

        def mean(values: Matrix) -> Vector:
            return np.einsum("ij,ij->i", chance, values)

        psi = at_each(lambda j: scipy.special.digamma(df / 2 + j), j)
        psi_slope = at_each(lambda j: trigamma(df / 2 + j), j)
        psi_mean, inverse = mean(psi), 1 / (df + 2 * j)
        psi = psi - psi_mean[:, None]
        ratio = x * mean(inverse)  # f with two more degrees of freedom, over f
        by_k = (np.log(x / 2) - psi_mean) / 2  # ∂ℓ/∂k
        by_l = (ratio - 1) / 2  # ∂ℓ/∂λ
        by_kk = mean(psi**2 - psi_slope) / 4  # ∂²ℓ/∂k²
        by_lk = -x * mean(inverse * (inverse + psi / 2)) / 2  # ∂²ℓ/∂λ∂k
        by_ll = (x**2 * mean(inverse / (df + 2 * j + 2)) - ratio**2) / 4  # ∂²ℓ/∂λ²
        return [by_k, by_l], [[by_kk], [by_lk, by_ll]]

    def first_guess(self, sample: Sample) -> tuple:
        """Match the mean k + λ and the variance 2k + 4λ."""
        mean = sample.average
        if self.df is None and self.nc is None:
            nc = np.clip(sample.variance(sample.x) / 2 - mean, 0.05 * mean, 0.95 * mean)
            return mean - nc, nc
        rest = max(mean - (self.df or self.nc or 0), 0.05 * mean)
        return rest, rest

    def cumulative(self, x: Vector, df: float, nc: float) -> Vector:
        return scipy.special.chndtr(x, max(df, TINY), nc)

    def quantile(self, q: Vector, df: float, nc: float) -> Vector:
        return scipy.stats.ncx2.ppf(q, max(df, TINY), nc)

    def draw(self, rng: np.random.Generator, n: int, df: float, nc: float) -> Vector:
        return rng.gamma(df / 2 + rng.poisson(nc / 2, n), 2)
