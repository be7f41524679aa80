"""A Gaussian for each class, and Bayes' rule to choose between them.

Class k has the prior πₖ, and its rows are Normal(μₖ, Σₖ). The maximum likelihood is at

    μ̂ₖ = the mean of its rows        Σ̂ₖ = the mean of (x − μ̂ₖ)(x − μ̂ₖ)ᵀ

Up to a term that all classes share, log P(k | x) is the score

    sₖ = log πₖ − ½ log det Σₖ − ½ dₖ²,    dₖ² = (x − μₖ)ᵀΣₖ⁻¹(x − μₖ)

and the highest score wins. dₖ is the Mahalanobis distance. For a row that really is
of class k, dₖ² is chi-square, so it also tells when a row is like no class at all.
"""

from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from ..base.data import Data
from ..base.estimator import with_options
from ..base.options import check_choice
from ..base.supervised import formula_notes
from ..base.types import Matrix, Vector
from ..inference.bayes_rule import class_place, log_posteriors, read_loss, read_priors
from ..kernels.backend import choose_backend
from ..kernels.threads import LEAST_WORK, in_threads
from ..raster.pixels import PixelClassifier
from ..report.class_tables import gaussian_table
from ..report.tables import Table
from . import gaussian_checks as checks
from .classifier_twins import checked_for_gaussians


@np.errstate(all="ignore")  # a NaN in X shows in the sums, and is reported there
def moments(X: Matrix, weights: Vector | None, diagonal: bool) -> tuple[Matrix, ...]:
    """One class's (mean, crumb, Σ̂), or only the diagonal of Σ̂. X is overwritten.

    μ̂ is mean + crumb. The crumb keeps the digits that a large offset rounds away.
    """
    shares = np.full(len(X), 1 / len(X)) if weights is None else weights / weights.sum()
    mean = np.einsum("i,ij->j", shares, X)
    X -= mean
    crumb = np.einsum("i,ij->j", shares, X)
    X -= crumb
    X *= np.sqrt(shares)[:, None]
    return mean, crumb, np.einsum("ij,ij->j", X, X) if diagonal else X.T @ X


def constrain(covariances: Matrix, shares: Vector, kind: str, shrink: float) -> Matrix:
    """The MLE of the given kind. Where the classes share Σ, one is returned."""
    if kind in ("pooled", "spherical"):  # Σ = Σₖ (nₖ/n)·Σ̂ₖ
        covariances = np.average(covariances, axis=0, weights=shares)[None]
    if kind == "spherical":  # Σ = σ²I, where σ² is the mean variance
        return np.full_like(covariances, covariances.mean())
    if kind == "diagonal" or shrink == 0:
        return covariances
    on_diagonal = np.eye(covariances.shape[1], dtype=bool)
    return np.where(on_diagonal, 1, 1 - shrink) * covariances  # (1 − s)Σ + s·diag Σ


def whitener(covariance: Matrix) -> Matrix:
    """W = L⁻¹, where Σ = LLᵀ. Then d² = ‖W(x − μ)‖², and −½ log det Σ = Σ log Wⱼⱼ."""
    if covariance.ndim == 1:
        return 1 / np.sqrt(covariance)
    # Invert the correlations, which have no units. There may be a stack of them.
    sd = np.sqrt(covariance.diagonal(axis1=-2, axis2=-1))[..., None, :]
    return np.tril(np.linalg.inv(np.linalg.cholesky(covariance / sd / sd.mT))) / sd


def times(X: Matrix, W: Matrix) -> Matrix:
    """XW, where a vector stands for a diagonal matrix."""
    return X * W if W.ndim == 1 else X @ W


class Gaussians(NamedTuple):
    """Fitted classes, ready for Bayes' rule. kernels/gaussians.pxi is their twin."""

    means: Matrix
    crumbs: Matrix
    whiteners: Matrix  # one for each class, or one for all
    constants: Vector  # the part of sₖ that does not depend on x
    origin: Vector | None = None  # with one Σ, sₖ = constantₖ + slopesₖᵀ(x − origin)
    slopes: Matrix | None = None

    def whitener(self, k: int) -> Matrix:
        return self.whiteners[k % len(self.whiteners)]

    @np.errstate(all="ignore")  # a pixel with no data may hold anything
    def distances(self, X: Matrix) -> Matrix:
        """dₖ², with a column for each class."""
        X = np.asfortranarray(X, float)  # so that each loop runs along a column
        squares = np.empty((len(X), len(self.means)), order="F")
        for k, (mean, crumb) in enumerate(zip(self.means, self.crumbs, strict=True)):
            z = times(X - mean - crumb, self.whitener(k).T)
            squares[:, k] = np.einsum("ij,ij->i", z, z)
        return squares

    @np.errstate(all="ignore")
    def scores(self, X: Matrix, squares: Matrix | None = None) -> Matrix:
        """sₖ. `squares` is the distances, if they are already at hand."""
        if self.slopes is not None:
            return self.constants + (X - self.origin) @ self.slopes.T
        return self.constants - (self.distances(X) if squares is None else squares) / 2

    def posteriors(self, X: Matrix) -> Matrix:
        return np.exp(log_posteriors(self.scores(X)))

    def winners(self, X: Matrix, with_distance: bool) -> tuple[Vector, Vector | None]:
        """Each row's most probable class (−1 if no score is finite), and d² to it."""
        squares = self.distances(X) if with_distance else None
        scores, rows = self.scores(X, squares), np.arange(len(X))
        best = scores.argmax(axis=1)
        distance = None if squares is None else squares[rows, best]
        return np.where(np.isfinite(scores[rows, best]), best, -1), distance


def prepare(means: Matrix, crumbs: Matrix, W: Matrix, log_priors: Vector) -> Gaussians:
    """Work out once all of the score that does not depend on x."""
    if len(W) > 1:
        half_log_dets = -np.log(checks.diagonals(W)).sum(axis=1)
        return Gaussians(means, crumbs, W, log_priors - half_log_dets)
    # With one Σ, the term in x² is the same for every class, and so it drops out:
    # sₖ = log πₖ − ½ mₖᵀΣ⁻¹mₖ + mₖᵀΣ⁻¹(x − origin), where mₖ = μₖ − origin.
    origin = np.sort(means, axis=0)[len(means) // 2]
    z = times(means - origin + crumbs, W[0].T)
    constants = log_priors - (z * z).sum(axis=1) / 2
    return Gaussians(means, crumbs, W, constants, origin, times(z, W[0]))


class Boundary(NamedTuple):
    """log P(a | x)/P(b | x) = xᵀ·quadratic·x + linearᵀx + constant

    Attributes
    ----------
    quadratic : array of shape (p, p)
        0 if the two classes share Σ.
    linear : array of shape (p,)
    constant : float

    Examples
    --------
    >>> import scratchmle as mle
    >>> model = mle.GaussianClassifier().fit([[1], [3], [7], [9]], [0, 0, 1, 1])
    >>> line = model.boundary(1, 0)
    >>> print((-line.constant / line.linear).round(2))  # where the odds are even
    [5.]
    """

    quadratic: Matrix
    linear: Vector
    constant: float


@with_options
class GaussianClassifier(PixelClassifier):
    """Maximum likelihood classification of a table's rows, or of an image's pixels.

    Each class is a multivariate normal, and Bayes' rule chooses between them. A simpler
    `covariance` has fewer parameters, so it needs fewer rows.

    Parameters
    ----------
    covariance : str, default="full"
        "full" (quadratic boundaries), "pooled" (one Σ, so linear ones), "diagonal"
        (naive Bayes) or "spherical" (one σ²I: the nearest mean).
    priors : "equal", array or dict, optional
        Each class's probability before x is seen. By default, its share of the rows.
    loss : array of shape (K, K) or dict, optional
        loss[j][k] is the cost of answering class k when the truth is class j.
    shrinkage : float, default=0.0
        From 0 to 1, how far every correlation is pulled toward 0.
    reject_fraction : float, default=0.0
        Leave a row unclassified if it is so far out that less than this share of its
        most probable class lies further.
    nodata : float, optional
        A pixel with this value in any band has no data.
    unclassified : number or str, optional
        The label of a pixel with no class, in `fit` and from `predict`. By default it
        is 0 (−1 if 0 is a class), or "" among labels that are text.
    {shared options}

    Attributes
    ----------
    classes_ : array of shape (K,)
        The labels.
    class_count_, priors_ : array of shape (K,)
        Each class's total weight, and its π.
    means_, variances_ : array of shape (K, p)
        Each class's μ, and the diagonal of its Σ.
    covariances_ : array of shape (K, p, p)
        Each class's Σ, after any pooling and shrinkage.
    unclassified_ : number or str
        The label for no class.
    backend_ : str
        What the fit ran on.

    Examples
    --------
    >>> import scratchmle as mle
    >>> X, y = [[1], [2], [3], [7], [8], [9]], ["sea"] * 3 + ["land"] * 3
    >>> model = mle.GaussianClassifier().fit(X, y)
    >>> model.predict([[4], [6]]).tolist()
    ['sea', 'land']
    >>> model.predict_proba([[5]]).round(2).tolist()  # midway
    [[0.5, 0.5]]
    """

    covariance: str = "full"
    priors: ArrayLike | Mapping[Any, float] | None = None
    loss: ArrayLike | Mapping[Any, Mapping[Any, float]] | None = None
    shrinkage: float = 0.0

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        mask: ArrayLike | None = None,
    ) -> Self:
        """Estimate each class's mean and covariance from its labelled rows or pixels.

        Parameters
        ----------
        X : array of shape (n, p) or (height, width, bands)
            A table, or an image.
        y : array of shape (n,) or (height, width)
            The true labels.
        sample_weight : array in the shape of y, optional
            How many times each row or pixel counts.
        mask : boolean array of shape (n,) or (height, width), optional
            True where there is no data.

        Returns
        -------
        self
        """
        check_choice("covariance", self.covariance, checks.KINDS)
        checks.check_shrinkage(self.shrinkage)
        backend = choose_backend(self.backend, self.n_jobs)
        data, unclassified = self._read_training(X, y, sample_weight, mask)
        checks.check_size(data, self.covariance)
        counts = data.class_totals()
        priors = read_priors(self.priors, data.classes, counts)
        loss = read_loss(self.loss, data.classes)

        unit = checks.working_units(data.X.values, self.covariance)
        means, crumbs, own = _by_class(data, unit, self.covariance, backend.threads)
        covariances = constrain(own, counts / data.n, self.covariance, self.shrinkage)
        checks.check_covariances(data, means, covariances, self.covariance)
        W = np.array([whitener(covariance) for covariance in covariances]) / unit
        with np.errstate(divide="ignore"):  # a prior may be 0
            gaussians = prepare(means * unit, crumbs * unit, W, np.log(priors))
        backend = checked_for_gaussians(backend, self.backend, gaussians)

        self.remember(data.X, backend_=backend.name)
        self.classes_, self.class_count_, self.priors_ = data.classes, counts, priors
        self.means_, self.unclassified_ = (means + crumbs) * unit, unclassified
        self._gaussians, self._loss, self._kind = gaussians, loss, self.covariance
        self._covariances, self._unit = covariances, unit
        return self

    @property
    def variances_(self) -> Matrix:
        """The diagonal of each class's Σ."""
        return checks.diagonals(self._covariances_of_each()) * self._unit**2

    @property
    def covariances_(self) -> Matrix:
        """Each class's Σ, after any pooling and shrinkage."""
        whole = np.array([checks.as_matrix(S) for S in self._covariances_of_each()])
        return whole * self._unit * self._unit[:, None]

    def boundary(self, a: Hashable, b: Hashable) -> Boundary:
        """The log-odds of class a against class b, which is 0 on their boundary.

        Parameters
        ----------
        a, b : label
            Two of `classes_`.

        Returns
        -------
        Boundary
            With the terms `quadratic`, `linear` and `constant`.
        """
        terms = []
        for k in (class_place(a, self.classes_), class_place(b, self.classes_)):
            W = checks.as_matrix(self._gaussians.whitener(k))
            z = W @ self.means_[k]
            with np.errstate(divide="ignore"):
                constant = np.log(self.priors_[k]) + np.log(W.diagonal()).sum()
            terms.append((-W.T @ W / 2, W.T @ z, constant - z @ z / 2))  # sₖ, expanded
        return Boundary(*(of_a - of_b for of_a, of_b in zip(*terms, strict=True)))

    def summary(self) -> Table:
        """Each class's size and prior, and its mean and deviation in each column."""
        deviations = np.sqrt(checks.diagonals(self._covariances_of_each())) * self._unit
        return gaussian_table(self, self._kind, deviations).with_notes(
            formula_notes(self)
        )

    def _covariances_of_each(self) -> Matrix:
        shape = len(self.classes_), *self._covariances.shape[1:]
        return np.broadcast_to(self._covariances, shape)


def _by_class(data: Data, unit: Vector, kind: str, threads: int) -> list[Matrix]:
    """The `moments` of each class, in working units."""
    X, diagonal = data.X.values, kind in ("diagonal", "spherical")

    def of_class(rows: Vector) -> tuple[Matrix, ...]:
        weights = None if data.weights is None else data.weights[rows]
        return moments(checks.scaled_rows(X, rows, unit), weights, diagonal)

    threads = threads if 20 * X.size > LEAST_WORK else 1
    parts = in_threads(of_class, checks.rows_of_classes(data), threads)
    return [np.array(part) for part in zip(*parts, strict=True)]
