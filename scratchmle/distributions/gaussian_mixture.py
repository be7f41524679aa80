"""A mixture of normal distributions, fitted by EM.

Each row comes from one of K components, the kth with probability πₖ:

    ℓ = log Σₖ πₖ N(x; μₖ, Σₖ)

If we knew which, each component's fit would be the mean and covariance of its rows. So EM
shares each row out among them (the E step), and fits each to its shares (the M step).

>>> X = np.array([[1.0], [2], [3], [7], [9], [11]])
>>> mixture = Mixture(np.array([0.5, 0.5]), X[:2], np.ones((2, 1, 1)))
>>> for _ in range(30):
...     loglik, responsibilities = e_step(X, mixture)
...     mixture = m_step(X, responsibilities)
>>> mixture.means.round(1).ravel()
array([2., 9.])

The folder mixture/ has the rest: the starts, collapsing components and standard errors.
"""

from dataclasses import field, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from ..base.estimator import Estimator, with_options
from ..base.options import check_count
from ..base.support import REALS
from ..base.types import Matrix, Params, Seed, Vector
from ..fitting.pipeline import find_optimum
from ..inference.make_result import make_result
from ..inference.result import Result
from ..optimize.objective import Steps
from ..optimize.solvers import TOL
from ..report.tables import Table
from .mixture import messages, passes, queries
from .mixture.fit import NearestPeak, Route
from .mixture.likelihood import MixtureLikelihood
from .mixture.parameters import Mixture, flatten, read_mixture
from .mixture.points import Points, read_points
from .multivariate_normal import log_density
from .sample import check_no_response


def e_step(X: Matrix, mixture: Mixture) -> tuple[Vector, Matrix]:
    """Each row's ℓ, and each component's responsibility for it: rₖ = P(k | x)."""
    joint = np.array(  # log πₖ N(x; μₖ, Σₖ), with a row for each component
        [
            np.log(weight) + log_density(X, mean, covariance)
            for weight, mean, covariance in zip(*mixture, strict=True)
        ]
    )
    largest = joint.max(axis=0)  # taken out, or far from the data every term would be 0
    terms = np.exp(joint - largest)
    total = terms.sum(axis=0)
    return largest + np.log(total), (terms / total).T  # rₖ = πₖNₖ / Σⱼ πⱼNⱼ


def m_step(X: Matrix, responsibilities: Matrix) -> Mixture:
    """Fit each component to its shares of the rows. A row's weight multiplies its shares."""
    counts = responsibilities.sum(axis=0)  # nₖ = Σ rₖ
    means = responsibilities.T @ X / counts[:, None]  # μₖ = Σ rₖx / nₖ
    covariances = [
        (r * (X - mean).T) @ (X - mean) / count  # Σₖ = Σ rₖ(x − μₖ)(x − μₖ)ᵀ / nₖ
        for r, mean, count in zip(responsibilities.T, means, counts, strict=True)
    ]
    return Mixture(counts / counts.sum(), means, np.array(covariances))  # πₖ = nₖ/n


@with_options
class GaussianMixture(Estimator):
    """Several bell curves added up, in one column or many.

    ℓ has many peaks, and spikes where a component collapses onto a few rows. The fit is
    the best regular peak from many starts. If there is none it raises NoMaximumError.

    Parameters
    ----------
    n_components : int, default=2
        The number of components, K. `compare` can choose it, by BIC.
    seed : int, numpy.random.Generator or None, default=0
        The same seed gives the same starts.
    n_starts : int, optional
        The starts in each round of the search, which ends when a round finds nothing
        higher. By default 64 for small data, falling to 16.
    order_like : array or dict, optional
        Parameters, as for `start`. Each component takes the number of its likeness among
        them. By default they are in the order of the first column's mean.
    solver : str or generator function, default="auto"
        "auto" is EM until it slows and then Newton-Raphson, and "em" is EM all the way.
        Any other, such as "bfgs", takes over from EM, or climbs alone from `start`.
    start : array or dict, optional
        Where to climb from, in place of the search: the parameters in the order of
        `result_.names`, or a dict of "means" and, if you like, "weights" and "covariances".
    cov : str, default="hessian"
        Where the standard errors come from: "hessian" (the observed information),
        "opg", the sandwich "HC0" or "cluster".
    {shared options}

    Attributes
    ----------
    weights_ : array of shape (K,)
    means_ : array of shape (K, d)
    covariances_ : array of shape (K, d, d)
    result_ : Result
        Its parameters are every weight but the last, the means, and then the lower
        triangle of each covariance.

    Examples
    --------
    >>> from scratchmle.distributions import GaussianMixture
    >>> fit = GaussianMixture(2).fit([1, 2, 3, 17, 19, 21, 23])
    >>> fit.weights_.round(2), fit.means_.round(2).ravel()
    (array([0.43, 0.57]), array([ 2., 20.]))
    >>> fit.predict([0, 15])
    array([0, 1])
    """

    n_components: int = field(default=2, kw_only=False)
    seed: Seed = field(default=0, kw_only=False)
    n_starts: int | None = None
    order_like: Params | None = None
    cov: str = "hessian"
    weighting: str | None = None
    solver: str | Steps = "auto"
    start: Params | None = None
    learning_rate: float | None = None
    batch_size: int | None = None
    line_search: bool = True
    tol: float = TOL
    max_iter: int | None = None
    n_steps: int | None = None
    verbose: bool = False
    backend: str = "auto"
    n_jobs: int | None = None

    title, support, is_lifetime = "Gaussian mixture", REALS, False  # for plot.density
    own_solvers = ("auto", "em")
    covariance_kinds = ("hessian", "opg", "HC0", "cluster")
    peaks = NearestPeak()

    if TYPE_CHECKING:  # what `fit` provides
        result_: Result = field(init=False)
        weights_: Vector = field(init=False)
        means_: Matrix = field(init=False)
        covariances_: Matrix = field(init=False)

    def fit(
        self,
        X: ArrayLike,
        y: None = None,
        *,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Estimate the weights, means and covariances.

        Parameters
        ----------
        X : array or frame of shape (n,) or (n, d)
            The sample: one column, or one point in each row.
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
        points = self._read(X, sample_weight, groups)
        likelihood = MixtureLikelihood.at_large(points, self.n_components)
        route = Route(self, points)  # many starts, EM from each, and the best finished
        if self.solver == "sgd":
            optimum = route.by_minibatches(likelihood)
        else:
            optimum = find_optimum(likelihood, self, search=route)
        result = make_result(optimum, self)
        notes = messages.notes(result, self.n_components, points, route.tally)
        return self.store(likelihood, replace(result, notes=notes))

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
    ) -> MixtureLikelihood:
        """ℓ of the parameters. It needs no fit.

        Parameters
        ----------
        X : array or frame of shape (n,) or (n, d)
            The sample.
        sample_weight : array of shape (n,), optional
            How many times each row counts.

        Returns
        -------
        Likelihood
            It gives ℓ, the score and the Hessian at any parameters.
        """
        model = self.as_fitted()
        points = model._read(X, sample_weight, None)
        if self.__sklearn_is_fitted__() and self.n_features_in_ == points.X.shape[1]:
            return MixtureLikelihood(points, self._mixture().shifted(-points.centre))
        return MixtureLikelihood.at_large(points, model.n_components)

    def predict_proba(self, X: ArrayLike) -> Matrix:
        """The probability that each row came from each component: the E step.

        Parameters
        ----------
        X : array or frame of shape (n,) or (n, d)
            The rows.

        Returns
        -------
        array of shape (n, K)
        """
        return queries.responsibilities(self, self._steps(), self._mixture(), X)

    def predict(self, X: ArrayLike) -> Vector:
        """The number of each row's likeliest component.

        Parameters
        ----------
        X : array or frame of shape (n,) or (n, d)
            The rows.

        Returns
        -------
        array of shape (n,)
        """
        return self.predict_proba(X).argmax(axis=1)

    def logpdf(self, X: ArrayLike) -> Vector:
        """The log of the density.

        Parameters
        ----------
        X : float, array or frame
            One point, or one in each row.

        Returns
        -------
        float or array of shape (n,)
        """
        return queries.log_density(self, self._steps(), self._mixture(), X)

    def pdf(self, X: ArrayLike) -> Vector:
        """The density.

        Parameters
        ----------
        X : float, array or frame
            One point, or one in each row.

        Returns
        -------
        float or array of shape (n,)
        """
        return np.exp(self.logpdf(X))

    def cdf(self, X: ArrayLike) -> Vector:
        """P(every coordinate ≤ x). Past two dimensions it is integrated to about 1e-5.

        Parameters
        ----------
        X : float, array or frame
            One point, or one in each row.

        Returns
        -------
        float or array of shape (n,)
        """
        return queries.cdf(self, self._mixture(), X)

    def ppf(self, q: ArrayLike) -> Vector:
        """For one column, the quantile: the x with P(X ≤ x) = q.

        Parameters
        ----------
        q : float or array
            Probabilities, from 0 to 1.

        Returns
        -------
        float or array
            In the shape of q.
        """
        return queries.quantile(self._mixture(), q)

    def score(self, X: ArrayLike, y: None = None) -> float:
        """The mean log-density, as scikit-learn's model selection expects.

        Parameters
        ----------
        X : array or frame of shape (n,) or (n, d)
            The sample.
        y : None
            It is there for scikit-learn, which passes None.

        Returns
        -------
        float
            Higher is better.
        """
        return float(np.mean(self.logpdf(X)))

    def sample(
        self, n: int, seed: Seed = None, *, params: Params | None = None
    ) -> Matrix:
        """Draw at random: for each row a component, and then a point from it.

        Parameters
        ----------
        n : int
            How many to draw.
        seed : int or numpy.random.Generator, optional
            The same seed gives the same draws.
        params : array or dict, optional
            Values to use in place of a fit's: in the order of `result_.names`, or a dict
            of "weights", "means" and "covariances".

        Returns
        -------
        array of shape (n, d) or, for one column, (n,)
        """
        check_count("n", n, at_least=0)
        weights, means, covariances = self._mixture(params)
        rng = np.random.default_rng(seed)
        components = rng.choice(len(weights), n, p=weights)
        X = rng.normal(size=(n, means.shape[1]))
        for k, L in enumerate(np.linalg.cholesky(covariances)):
            X[components == k] = means[k] + X[components == k] @ L.T  # x = μₖ + Lₖz
        return X[:, 0] if X.shape[1] == 1 else X

    def as_truth(self, params: Params | None) -> tuple[Self, Params] | None:
        """A simulation's refits number their components as the truth does."""
        if params is None and not self.__sklearn_is_fitted__():
            return None
        truth = flatten(self._mixture(params))
        return self.as_fitted().set_params(order_like=truth), truth

    def as_replicate(self) -> Self:
        """The bootstrap's refits climb from this fit, and keep its components' numbers."""
        estimate = self.result_.params
        return self.as_fitted().set_params(start=estimate, order_like=estimate)

    def _steps(self) -> passes.Steps:
        return passes.Steps(e_step, m_step)

    def _read(self, X: Any, sample_weight: Any, groups: Any) -> Points:
        return read_points(self, self._steps(), X, sample_weight, groups)

    def _mixture(self, params: Params | None = None) -> Mixture:
        if params is None:
            return Mixture(self.weights_, self.means_, self.covariances_)
        K = self.as_fitted().n_components
        check_count("n_components", K)
        return read_mixture(params, "params", K, vars(self).get("_columns"))
