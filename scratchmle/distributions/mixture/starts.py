"""Where to climb from. Each start is made of the rows, so it has their units."""

import numpy as np

from ...base.types import Matrix, Vector
from ...linalg import is_well_conditioned
from .parameters import Mixture
from .points import Points

K_MEANS_STEPS = 3


class Starts:
    def __init__(self, points: Points, K: int, rng: np.random.Generator) -> None:
        self.points, self.K, self.rng = points, K, rng
        self.variances = points.normal.covariances[0]
        self.Z = (points.X - points.normal.means) / points.normal.deviations
        self.covariance = points.steps.m_step(points.X, points.weights[:, None])[2][0]
        if not is_well_conditioned(self.covariance, 1e-8):
            self.covariance = self.variances

    def fresh(self, number: int) -> Mixture:
        kinds = [
            self.at_random_rows,
            self.by_k_means,
            self.by_neighbours,
            self.by_k_means,
        ]
        return kinds[number % len(kinds)]()

    def at_random_rows(self) -> Mixture:
        """The textbook's start: each component nearly as wide as all the data."""
        covariances = np.array([self.covariance / 2] * self.K)
        return Mixture(np.full(self.K, 1 / self.K), self._random_rows(), covariances)

    def by_neighbours(self) -> Mixture:
        """One component covers all the rows, and each of the others a few neighbours.

        It can find a narrow component inside a wide one, which may hold an outlier.
        """
        start = self.at_random_rows()
        for k in range(1, self.K):
            start.weights[k], start.covariances[k] = self._around(start.means[k])
        start.weights[0] = self.rng.uniform(0.2, 1)
        return start._replace(weights=start.weights / start.weights.sum())

    def _around(self, x: Vector) -> tuple[float, Matrix]:
        """A random share of the rows, and the spread about x of that many nearest to it."""
        offsets, w = self.points.X - x, self.points.weights
        squares = offsets**2 @ (1 / self.variances.diagonal())
        nearest = np.argsort(squares)
        share = 10 ** self.rng.uniform(-1.2, 0) / self.K
        count = np.searchsorted(w[nearest].cumsum(), share * w.sum())
        reach = squares[nearest[min(max(count, 2 * len(x) + 1), len(w) - 1)]]
        w = w * (squares <= 1.0001 * reach)  # rounding must not part rows that tie
        spread = (w * offsets.T) @ offsets / w.sum()
        return share, spread + (0.01 * reach / len(x) + 1e-20) * self.variances

    def by_k_means(self) -> Mixture:
        """Each centre is drawn far from the earlier ones, and moves to its rows' mean."""
        Z, w = self.Z, self.points.weights
        centres, nearest = np.empty((0, Z.shape[1])), np.full(len(Z), np.inf)
        for k in range(self.K):
            centre = Z[self._draw(w * nearest if k else w)]
            centres = np.vstack([centres, centre])
            nearest = np.minimum(nearest, np.einsum("ij,ij->i", Z - centre, Z - centre))
        # A touch of noise settles which centre gets a row that lies just between two.
        centres += 1e-6 * self.rng.normal(size=centres.shape)
        for _ in range(K_MEANS_STEPS):
            labels = np.argmax(Z @ centres.T - np.sum(centres**2, axis=1) / 2, axis=1)
            members = (labels == np.arange(self.K)[:, None]) * w
            counts = members.sum(axis=1, keepdims=True)
            centres = np.where(counts > 0, members @ Z / counts, centres)
        residuals = Z - centres[labels]
        spread = w @ residuals**2 / w.sum() + 1e-12  # the same for all, so none is 0
        normal = self.points.normal
        return Mixture(
            np.full(self.K, 1 / self.K),
            normal.means + centres * normal.deviations,
            np.array([self.variances * spread] * self.K),
        )

    def near(self, peak: Mixture, loglik: Vector, r: Matrix, number: int) -> Mixture:
        """The peak with one component moved. EM never carries one across the others.

        `loglik` and `r` are the peak's E step.
        """
        weights, means, covariances = moved = Mixture(*map(np.copy, peak))
        k = int(self.rng.integers(self.K))
        w, is_other = self.points.weights, np.arange(self.K) != k
        if number % 3 == 0:  # split another in two, along a random line
            j = self._draw(weights * is_other)
            direction = self.rng.normal(size=means.shape[1])
            step = np.linalg.cholesky(covariances[j]) @ direction
            step *= 0.8 / np.linalg.norm(direction)
            means[k], means[j] = means[j] + step, means[j] - step
            covariances[[k, j]] = covariances[j] - np.outer(step, step)
            weights[[k, j]] = weights[j] / 2
        else:  # put it on any row, or on one that the peak explains badly
            row = self._draw(w if number % 3 == 1 else w * (loglik.max() - loglik) ** 3)
            means[k] = self.points.X[row]
            if number % 3 == 1:
                weights[k], covariances[k] = self._around(means[k])
            else:
                width = 10 ** self.rng.uniform(-1, 0.5)
                covariances[k] = width * covariances[self._draw(r[row])]
                weights[k] = self.rng.uniform(0.1, 1) / self.K
        return moved._replace(weights=weights / weights.sum())

    def _random_rows(self) -> Matrix:
        chances, rows = self.points.weights.copy(), []
        for _ in range(self.K):
            rows.append(self._draw(chances))
            chances[rows[-1]] = 0
        return self.points.X[rows]

    def _draw(self, chances: Vector) -> int:
        running = chances.cumsum()
        return int(running.searchsorted(self.rng.random() * running[-1]))
