"""Student's t, for heavy tails, fitted by EM.

    ℓ = log Γ((ν + 1)/2) − log Γ(ν/2) − ½ log νπ − log σ − ½(ν + 1) log(1 + z²/ν)

A t is a normal whose precision is multiplied, row by row, by a hidden gamma weight w.
If we knew the weights, the fit would be a weighted mean and variance. So:

    E step   w = (ν + 1)/(ν + z²), which is small for an outlier
    M step   μ = Σwx/Σw,   σ² = Σw(x − μ)²/n,   and ν is the shape of a gamma fit to w

EM climbs surely but slowly, so after a few steps Newton-Raphson finishes.
"""

from dataclasses import replace
from typing import cast

import numpy as np
import scipy

from ..base.bounds import POSITIVE, POSITIVE_OR_INFINITE, REAL
from ..base.errors import InputError
from ..base.estimator import with_options
from ..base.support import REALS
from ..base.types import Vector
from ..fitting.optimum import Optimum
from ..likelihood.base import Likelihood
from ..likelihood.special import log_t_constant, stirling_error
from ..optimize.driver import maximize
from ..optimize.em import em
from ..optimize.solvers import Solver
from ..optimize.trace import Trace
from .base import Derivatives, Distribution, parameter
from .gamma import shape_for_gap
from .normal import location_scale
from .sample import Sample
from .student_t_peaks import StudentPeaks

EM_STEPS = 4


def expectation(
    sample: Sample, loc: float, scale: float, df: float
) -> tuple[Vector, float]:
    """Each row's E[w], and the mean of E[w − log w] − 1, which sets ν."""
    z = (sample.x - loc) / scale
    weights = (df + 1) / (df + z**2)  # E[w]
    log_weights = np.log(weights) - digamma_gap((df + 1) / 2)  # E[log w]
    return weights, sample.mean(weights - log_weights) - 1


def maximization(
    sample: Sample, weights: Vector, gap: float, loc: float | None
) -> tuple:
    if loc is None:
        pull = sample.total(weights * (sample.x - sample.average))
        loc = sample.average + pull / sample.total(weights)  # μ = Σwx/Σw
    scale = np.sqrt(sample.mean(weights * (sample.x - loc) ** 2))  # σ² = Σw(x − μ)²/n
    half_df = shape_for_gap(gap)
    for _ in range(20):  # to log k − ψ(k) = gap; k times the left side hardly varies
        half_df *= digamma_gap(half_df) / gap
    return loc, scale, 2 * half_df


def digamma_gap(k: float) -> float:
    return 0.5 / k - stirling_error(k)[1]  # log k − ψ(k)


@with_options
class StudentT(Distribution):
    """A bell with heavy tails, whose fit gives little weight to outliers.

    If the tails are no heavier than a normal's, df is infinite, with a BoundaryWarning.

    Parameters
    ----------
    loc : float, optional
        The centre. If given, it is held fixed.
    scale : float, optional
        The width, in the unit of x. If given, it is held fixed.
    df : float, optional
        The degrees of freedom: fewer give heavier tails. If given, it is held fixed.
    solver : str or generator function, default="auto"
        "auto" is a few steps of EM and then Newton-Raphson, and "em" is EM all the way.
        Or "newton", "fisher", "bfgs", "lbfgs", "gradient", "sgd", or your own function.
    {distribution options}

    Attributes
    ----------
    loc_, scale_, df_ : float
        The estimates, or the values that were given.
    params_ : dict
        The same, by name.
    result_ : Result
        Standard errors, intervals, ℓ and the solver's steps.

    Examples
    --------
    >>> from scratchmle.distributions import StudentT
    >>> x = [8, 9, 10, 11, 12, 100]  # the outlier drags the mean to 25
    >>> round(StudentT(df=2).fit(x).loc_, 1)
    10.0
    """

    loc: float | None = parameter()
    scale: float | None = parameter()
    df: float | None = parameter()

    title = "Student's t distribution"
    parameters = {"loc": REAL, "scale": POSITIVE, "df": POSITIVE_OR_INFINITE}
    support = REALS
    nests = {"normal": True}
    own_solvers = ("auto", "em")
    peaks = StudentPeaks()

    def loglik(self, x: Vector, loc: float, scale: float, df: float) -> Vector:
        square = ((x - loc) / scale) ** 2
        drop = square if df == np.inf else (df + 1) * np.log1p(square / df)
        return log_t_constant(df)[0] - np.log(scale) - drop / 2

    def derivatives(
        self, x: Vector, loc: float, scale: float, df: float
    ) -> Derivatives:
        z = (x - loc) / scale
        square = z * z
        v = 1 / (1 + square / df)
        w, r = (1 + 1 / df) * v, square / df * v  # the E step's weight, and z²/(ν + z²)
        slopes, curvatures = location_scale(z, -w * z, w * (r - v), scale)
        _, constant_slope, constant_bend = log_t_constant(df)
        by_n = constant_slope + ((1 + 1 / df) * r - np.log1p(square / df)) / 2  # ∂ℓ/∂ν
        by_nm = (square - 1) * (v / df) ** 2 * z / scale  # ∂²ℓ/∂ν∂μ = (∂w/∂ν)·z/σ
        by_nn = constant_bend + r * (r - (1 + v) / df) / (2 * df)  # ∂²ℓ/∂ν²
        return [*slopes, by_n], [*curvatures, [by_nm, by_nm * z, by_nn]]

    def first_guess(self, sample: Sample) -> tuple:
        """The median, and the median distance from it: outliers sway neither."""
        loc = sample.quantile(sample.x, 0.5) if self.loc is None else self.loc
        distance = np.abs(sample.x - loc)
        scale = 1.35 * sample.quantile(distance, 0.5) or sample.mean(distance)
        if scale == 0 and self.scale is None:
            raise self.no_maximum("scale", "every value is the same")
        return loc, scale, 4.0

    def search(self, likelihood: Likelihood, start: Vector, solver: Solver) -> Optimum:
        sample = cast(Sample, likelihood.data)

        def e_step(theta: Vector) -> tuple[Vector, float]:
            return expectation(sample, *self.values(theta))

        def m_step(hidden: tuple[Vector, float]) -> Vector:
            return self.free(maximization(sample, *hidden, self.loc))

        by_em = replace(
            solver,
            name="EM",
            steps=lambda _, theta: em(e_step, m_step, theta),
            order=1,
            max_iter=self.max_iter or 20_000,
        )
        em_applies = not self.bounds and np.isfinite([*start, self.df or 0]).all()
        is_auto, trace = self.solver == "auto", Trace(likelihood.names, solver.verbose)
        if self.solver == "em" and not em_applies:
            raise InputError("EM takes no bounds, nor an infinite df.")
        if self.solver == "em" or (is_auto and em_applies and self.n_steps is not None):
            solver = by_em
        elif is_auto and em_applies:
            a_few = replace(by_em, max_iter=EM_STEPS)
            problem = likelihood.problem()._replace(hessian_is_cheap=False)
            start = maximize(problem, start, a_few, trace).phi
        return self.peaks.climb(likelihood, start, solver, trace)

    def cumulative(self, x: Vector, loc: float, scale: float, df: float) -> Vector:
        z = (x - loc) / scale
        return scipy.special.ndtr(z) if df == np.inf else scipy.special.stdtr(df, z)

    def quantile(self, q: Vector, loc: float, scale: float, df: float) -> Vector:
        normal = scipy.special.ndtri(q)
        use_normal = np.isinf(normal) | (df == np.inf)
        return loc + scale * np.where(use_normal, normal, scipy.special.stdtrit(df, q))

    def draw(
        self, rng: np.random.Generator, n: int, loc: float, scale: float, df: float
    ) -> Vector:
        return loc + scale * (
            rng.normal(size=n) if df == np.inf else rng.standard_t(df, n)
        )
