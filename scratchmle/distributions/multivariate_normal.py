"""The multivariate normal distribution.

    ℓ = −½ rᵀΣ⁻¹r − ½ log det Σ − d log √2π,   r = x − μ

    μ̂ = x̄        Σ̂ = Σ rrᵀ/n

Its parameters are the d means and then the lower triangle of Σ, row by row.
"""

from collections.abc import Callable
from dataclasses import field, replace
from typing import TYPE_CHECKING, Any, NoReturn, Self

import numpy as np
import scipy
from numpy.typing import ArrayLike

from ..base.arrays import as_vector, read_features
from ..base.columns import read_new
from ..base.data import Data, weighted_as
from ..base.errors import InputError
from ..base.estimator import Estimator, with_options
from ..base.options import check_count
from ..base.types import Matrix, Params, Seed, Sums, Vector
from ..fitting.optimum import at_closed_form
from ..fitting.pipeline import find_optimum
from ..inference.make_result import make_result
from ..inference.result import Result
from ..kernels.backend import check_backend
from ..likelihood.base import Likelihood, outside
from ..likelihood.fixed import Held
from ..likelihood.special import LOG_SQRT_2PI
from ..linalg import block_diagonal, is_well_conditioned
from ..report.tables import Table
from .base import Distribution, parameter
from .multivariate_likelihood import (
    WhitenedLikelihood,
    check_not_singular,
    flatten,
    holding_given,
    read_given,
    read_points,
    symmetric,
)
from .sample import check_no_response


def closed_form(data: Data, mean: Vector | None = None) -> tuple[Vector, Matrix]:
    X, weights = (
        data.X.values,
        np.ones(len(data.y)) if data.weights is None else data.weights,
    )
    if mean is None:
        mean = X[0] + weights @ (X - X[0]) / weights.sum()
    residuals = X - mean
    return mean, (residuals.T * weights) @ residuals / weights.sum()


def log_density(X: Matrix, mean: Vector, covariance: Matrix) -> Vector:
    """With Σ = LLᵀ: rᵀΣ⁻¹r = ‖L⁻¹r‖², and ½ log det Σ = Σ log Lⱼⱼ."""
    L = np.linalg.cholesky(covariance)
    z = (X - mean) @ np.linalg.inv(L).T
    return (
        -0.5 * np.einsum("ij,ij->i", z, z)
        - np.log(L.diagonal()).sum()
        - len(L) * LOG_SQRT_2PI
    )


def cumulative(X: Matrix, mean: Vector, covariance: Matrix) -> Vector:
    """In standard deviations, since SciPy takes very unequal variances for singular."""
    sd = np.sqrt(covariance.diagonal())
    return scipy.stats.multivariate_normal.cdf(
        (X - mean) / sd, cov=covariance / sd / sd[:, None]
    )


def pairs(A: Matrix, B: Matrix) -> Matrix:
    """tr(AEBF), for each two of the symmetric matrices E and F that move one entry of Σ.

    A and B may be stacks of matrices.
    """
    i, j = np.tril_indices(A.shape[-1])
    half = np.where(i == j, 0.5, 1.0)
    products = sum(
        A[..., a[:, None], b] * B[..., c[:, None], d]
        for a, c in [(i, j), (j, i)]
        for b, d in [(i, j), (j, i)]
    )
    return products * np.outer(half, half)


class NormalLikelihood(WhitenedLikelihood):
    """In terms of P = Σ⁻¹ and u = Pr: ∂ℓ/∂μ = u, and ∂ℓ/∂Σ = ½(uuᵀ − P)."""

    def sums(self, phi: Vector, order: int) -> Sums:
        mean, covariance = self.split(phi)
        if not is_well_conditioned(covariance, 0):
            return outside(len(phi), order)
        n, P, (i, j) = self.n, np.linalg.inv(covariance), self.triangle
        gap = self.sample_mean - mean
        scatter = self.sample_covariance + np.outer(gap, gap)  # the mean of rrᵀ
        value = n * (
            log_density(mean[None], mean, covariance)[0] - np.sum(P * scatter) / 2
        )
        u, uu = P @ gap, P @ scatter @ P  # the means of u and of uuᵀ
        score = n * np.append(u, (uu - P)[i, j] * self.half)
        if order < 2:
            return Sums(value + self.log_jacobian, score if order else None)
        cross = -(P[:, i] * u[j] + P[:, j] * u[i]) * self.half
        hessian = n * np.block([[-P, cross], [cross.T, pairs(P, P / 2 - uu)]])
        return Sums(value + self.log_jacobian, score, hessian)

    def working_scores(self, phi: Vector, rows: slice) -> Matrix:
        mean, covariance = self.split(phi)
        P, (i, j) = np.linalg.inv(covariance), self.triangle
        u = (self.whitened(rows) - mean) @ P
        return np.hstack([u, (u[:, i] * u[:, j] - P[i, j]) * self.half])

    def expected_information(self, phi: Vector) -> Matrix:
        P = np.linalg.inv(self.split(phi)[1])
        return self.n * block_diagonal([P, pairs(P, P / 2)])  # E[u] = 0 and E[uuᵀ] = P


@with_options
class MultivariateNormal(Estimator):
    """The bell curve in several dimensions.

    The estimates are the sample's mean and its covariance, divided by n and not n − 1.

    Parameters
    ----------
    mean : array of shape (d,), optional
        The centre. If given, it is held fixed.
    covariance : array of shape (d, d), optional
        The covariance of the data, Σ. If given, it is held fixed.
    {distribution options}

    Attributes
    ----------
    mean_ : array of shape (d,)
    covariance_ : array of shape (d, d)
    result_ : Result
        Its parameters are the means and then the lower triangle of Σ, row by row.

    Examples
    --------
    >>> from scratchmle.distributions import MultivariateNormal
    >>> fit = MultivariateNormal().fit([[0, 0], [2, 1], [2, 3], [4, 4]])
    >>> fit.mean_.round(2).tolist()
    [2.0, 2.0]
    >>> fit.covariance_.round(2).tolist()
    [[2.0, 2.0], [2.0, 2.5]]
    """

    mean: ArrayLike | None = parameter()
    covariance: ArrayLike | None = parameter()
    cov: str = "hessian"
    weighting: str | None = None
    backend: str = "auto"

    title = "Multivariate normal distribution"
    covariance_kinds = Distribution.covariance_kinds

    if TYPE_CHECKING:  # what `fit` provides
        result_: Result = field(init=False)
        mean_: Vector = field(init=False)
        covariance_: Matrix = field(init=False)

    def fit(
        self,
        X: ArrayLike,
        y: None = None,
        *,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Estimate the parameters that were not given.

        Parameters
        ----------
        X : array or frame of shape (n, d)
            The sample, with one point in each row.
        y : None
            It is there for scikit-learn, which passes None.
        sample_weight : array of shape (n,), optional
            How many times each row counts.
        groups : array of shape (n,), optional
            Each row's cluster, for cov="cluster".

        Returns
        -------
        self
        """
        check_no_response(y)
        check_backend(self.backend)
        given = read_given(self.mean, self.covariance)
        data = weighted_as(
            read_points(X, sample_weight, groups, given),
            self.weighting,
            has_prior=False,
        )
        mean, covariance = closed_form(data, given.get("mean"))
        if "covariance" not in given:
            check_not_singular(covariance, data)
        likelihood = holding_given(
            NormalLikelihood(self.title, data, *closed_form(data), given)
        )
        theta = flatten(mean, covariance)
        if isinstance(likelihood, Held):
            theta = theta[likelihood.free]
        optimum = find_optimum(
            likelihood, self, closed_form=at_closed_form(likelihood, theta)
        )
        return self.store(likelihood, make_result(optimum, self, params=theta))

    def summary(self, level: float = 0.95) -> Table:
        """The estimates with their errors, tests and intervals, as a table.

        Parameters
        ----------
        level : float, default=0.95
            The confidence level of the intervals.

        Returns
        -------
        Table
        """
        return self.result_.summary(level)

    def likelihood(
        self, X: ArrayLike, *, sample_weight: ArrayLike | None = None
    ) -> Likelihood:
        """ℓ of the parameters that are not held fixed. It needs no fit.

        Parameters
        ----------
        X : array or frame of shape (n, d)
            The sample, with one point in each row.
        sample_weight : array of shape (n,), optional
            How many times each row counts.

        Returns
        -------
        Likelihood
            It gives ℓ, the score and the Hessian at any parameters.
        """
        model = self.as_fitted()
        given = read_given(model.mean, model.covariance)
        data = weighted_as(
            read_points(X, sample_weight, None, given), model.weighting, has_prior=False
        )
        return holding_given(
            NormalLikelihood(self.title, data, *closed_form(data), given)
        )

    def score(self, X: ArrayLike, y: None = None) -> float:
        """The mean log-density, as scikit-learn's model selection expects.

        Parameters
        ----------
        X : array or frame of shape (n, d)
            The sample, with one point in each row.
        y : None
            It is there for scikit-learn, which passes None.

        Returns
        -------
        float
            Higher is better.
        """
        return float(np.mean(self.logpdf(X)))

    def pdf(self, X: ArrayLike) -> Vector:
        """The density.

        Parameters
        ----------
        X : array of shape (d,) or (n, d)
            One point, or one in each row.

        Returns
        -------
        float or array of shape (n,)
        """
        return np.exp(self.logpdf(X))

    def logpdf(self, X: ArrayLike) -> Vector:
        """The log of the density.

        Parameters
        ----------
        X : array of shape (d,) or (n, d)
            One point, or one in each row.

        Returns
        -------
        float or array of shape (n,)
        """
        return self._at_points(log_density, X)

    def cdf(self, X: ArrayLike) -> Vector:
        """P(every coordinate ≤ x). Past two dimensions it is integrated to about 1e-5.

        Parameters
        ----------
        X : array of shape (d,) or (n, d)
            One point, or one in each row.

        Returns
        -------
        float or array of shape (n,)
        """
        return self._at_points(cumulative, X)

    def ppf(self, q: ArrayLike) -> NoReturn:
        """Raise InputError, since a vector has no quantiles."""
        raise InputError(
            "A vector has no quantiles. Take one coordinate: Normal(mu, sigma).ppf(q)."
        )

    def sample(
        self, n: int, seed: Seed = None, *, params: Params | None = None
    ) -> Matrix:
        """Draw at random, with the given or fitted parameters.

        Parameters
        ----------
        n : int
            How many to draw.
        seed : int or numpy.random.Generator, optional
            The same seed gives the same draws.
        params : array, optional
            Values to use for the parameters that are not held fixed.

        Returns
        -------
        array of shape (n, d)
        """
        check_count("n", n, at_least=0)
        mean, covariance = self._values(params)
        z = np.random.default_rng(seed).normal(size=(n, len(mean)))
        return mean + z @ np.linalg.cholesky(covariance).T  # x = μ + Lz

    def as_truth(self, params: Params | None) -> tuple[Self, Params] | None:
        """With both parameters given, a simulation draws from those and estimates both."""
        given = read_given(self.mean, self.covariance)
        if params is not None or len(given) < 2:
            return None
        return replace(self).set_params(**dict.fromkeys(given)), flatten(**given)

    def _values(self, params: Any = None) -> tuple[Vector, Matrix]:
        values = read_given(self.mean, self.covariance)
        if params is not None:
            flat = as_vector(params, "params")
            if "mean" not in values:
                d = len(flat) if values else int((2 * len(flat)) ** 0.5 - 0.5)
                values["mean"], flat = flat[:d], flat[d:]
            values.setdefault("covariance", symmetric(flat))
        elif len(values) < 2:
            values = {"mean": self.mean_, "covariance": self.covariance_} | values
        return values["mean"], values["covariance"]

    def _at_points(self, formula: Callable, X: Any) -> Any:
        mean, covariance = self._values()
        is_point = np.ndim(X) == 1
        X = np.asarray(X)[None] if is_point else X
        features = (
            read_new(self, X) if self.__sklearn_is_fitted__() else read_features(X)
        )
        features.check_finite()
        if features.values.shape[1] != len(mean):
            raise InputError(
                f"Each point needs {len(mean)} coordinates, not {features.values.shape[1]}."
            )
        values = np.atleast_1d(formula(features.values, mean, covariance))
        return values[0] if is_point else values
