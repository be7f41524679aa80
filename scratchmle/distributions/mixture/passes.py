"""The per-row work, in NumPy and in its twin, kernels/mixtures.pxi.

With z = W(x − μ), where W whitens a component, a row's statistics are t = (1, z, zzᵀ).
The M step and the score need only Σ r·t, and the Hessian only sums of ttᵀ.
"""

from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from ...base.types import Matrix, Unasked, Vector
from ...kernels.agreement import after_disagreement, ask_unless_unedited, gives
from ...kernels.backend import Backend, compiled
from ...kernels.threads import in_threads, row_chunks
from ...likelihood.special import LOG_SQRT_2PI
from ...linalg import block_diagonal
from ...models.classifier_twins import POINTS
from ...models.gaussian_classifier import whitener
from .parameters import Mixture, count_parameters, stack, symmetric, triangle


class Steps(NamedTuple):
    """The two at the top of gaussian_mixture.py."""

    e_step: Callable[[Matrix, Mixture], tuple[Vector, Matrix]]
    m_step: Callable[[Matrix, Matrix], Mixture]


class Totals(NamedTuple):
    loglik: float
    moments: Matrix  # Σ w·r·t, with a row for each component
    # Σ w·Var[t], over which component each row came from: what not knowing that hides.
    variance: Matrix | Unasked = None


def statistics(X: Matrix, mixture: Mixture) -> Matrix:
    """t, at [row, component]. Of zzᵀ it holds the lower triangle."""
    z = (X - mixture.means[:, None]) @ whitener(mixture.covariances).mT
    i, j = triangle(X.shape[1])
    parts = [np.ones_like(z[..., :1]), z, z[..., i] * z[..., j]]
    return np.concatenate(parts, axis=2).swapaxes(0, 1)


class NumpyPasses:
    def __init__(self, X: Matrix, weights: Vector | None, steps: Steps) -> None:
        self.X, self.steps = X, steps
        self.weights = np.ones(len(X)) if weights is None else weights

    def e_step(self, mixture: Mixture) -> tuple[Vector, Matrix]:
        return self.steps.e_step(self.X, mixture)

    def em_steps(self, mixtures: Mixture) -> tuple[Vector, Mixture]:
        """For a stack of mixtures: the ℓ of each, and where one step of EM takes it."""
        heights, after = [], []
        for s in range(len(mixtures.weights)):
            loglik, r = self.e_step(mixtures.take(s))
            heights.append(self.weights @ loglik)
            after.append(self.steps.m_step(self.X, r * self.weights[:, None]))
        return np.array(heights), stack(after)

    def totals(self, mixture: Mixture, with_variance: bool) -> Totals:
        loglik, responsibilities = self.e_step(mixture)
        size = max(256, 200_000 // count_parameters(*mixture.means.shape))
        moments: Matrix = np.zeros(())
        variance: Matrix = np.zeros(())
        for first in range(0, len(self.X), size):  # so that t stays small
            rows = slice(first, first + size)
            t, w = statistics(self.X[rows], mixture), self.weights[rows, None]
            rt = responsibilities[rows, :, None] * t
            moments = moments + np.einsum("ik,ikj->kj", w, rt)
            if with_variance:  # E[ttᵀ] − E[t]E[t]ᵀ, where a row has one component's t
                own = [(w * rt[:, k]).T @ t[:, k] for k in range(t.shape[1])]
                mean = rt.reshape(len(rt), -1)
                variance = variance + block_diagonal(own) - (w * mean).T @ mean
        total = float(self.weights @ loglik)
        return Totals(total, moments, variance if with_variance else None)


class CompiledPasses:
    def __init__(self, X: Matrix, weights: Vector | None, threads: int) -> None:
        self.X, self.threads = X, threads
        self.kernel = compiled().MixturePass(X, weights)

    def e_step(self, mixture: Mixture) -> tuple[Vector, Matrix]:
        """It is Bayes' rule, so the Gaussian classifier's kernel serves."""
        constants, means, W = self._ready(mixture)
        rule = compiled().BayesRule(means, 0 * means, W, constants, None, None)
        chunks = row_chunks(len(self.X), W.size + 50 * len(W))
        if len(chunks) <= 1:
            return rule.with_total(self.X)
        parts = in_threads(
            lambda rows: rule.with_total(self.X[rows]), chunks, self.threads
        )
        loglik, r = map(np.concatenate, zip(*parts, strict=True))
        return loglik, r

    def em_steps(self, mixtures: Mixture) -> tuple[Vector, Mixture]:
        heights, moments, *_ = self._sums(mixtures, False)
        d, counts = self.X.shape[1], moments[..., 0]
        mean = moments[..., 1 : d + 1, None] / counts[..., None, None]  # of z
        scatter = symmetric(moments[..., d + 1 :] / counts[..., None], d)
        # A long move leaves E[zzᵀ] − E[z]E[z]ᵀ few digits. Rounding must not take it to 0.
        spread = scatter - mean * mean.mT + 1e-14 * mean**2 * np.eye(d)
        L = np.linalg.cholesky(mixtures.covariances)  # x = μ + Lz
        return heights, Mixture(
            counts / counts.sum(axis=1, keepdims=True),
            mixtures.means + (L @ mean)[..., 0],
            L @ spread @ L.mT,
        )

    def totals(self, mixture: Mixture, with_variance: bool) -> Totals:
        (loglik,), (moments,), own, mean = self._sums(mixture.take(None), with_variance)
        if not with_variance:
            return Totals(loglik, moments)
        real = np.flatnonzero(np.arange(len(mean)) % own.shape[1] < moments.shape[1])
        lower = np.tril((block_diagonal(list(own)) - mean)[real[:, None], real])
        return Totals(loglik, moments, lower + np.tril(lower, -1).T)

    def _ready(self, mixtures: Mixture) -> list[Matrix]:
        W = whitener(mixtures.covariances)
        log_heights = np.log(W.diagonal(axis1=-2, axis2=-1)) - LOG_SQRT_2PI
        constants = np.log(mixtures.weights) + log_heights.sum(axis=-1)
        return [np.ascontiguousarray(part) for part in (constants, mixtures.means, W)]

    def _sums(self, mixtures: Mixture, with_products: bool) -> list[Matrix]:
        ready, (S, K, d) = self._ready(mixtures), mixtures.means.shape
        size = count_parameters(K, d)
        answer_size = size**2 if with_products else S * size
        chunks = row_chunks(len(self.X), S * (50 * K + 4 * size) + answer_size / 2)
        wave = max(self.threads, 10**6 // answer_size)  # answers that we keep at once

        def chunk_sums(rows: slice) -> tuple[Matrix, ...]:
            return self.kernel.sums(*ready, with_products, rows.start, rows.stop)

        answers: Iterator[tuple[Matrix, ...]] = (
            answer
            for first in range(0, len(chunks), wave)
            for answer in in_threads(
                chunk_sums, chunks[first : first + wave], self.threads
            )
        )
        totals = list(next(answers))
        for answer in answers:
            for total, part in zip(totals, answer, strict=True):
                total += part
        return totals


Passes = NumpyPasses | CompiledPasses


def make_passes(
    X: Matrix, weights: Vector | None, steps: Steps, backend: Backend
) -> Passes:
    if backend.name == "cython":
        return CompiledPasses(X, weights, backend.threads)
    return NumpyPasses(X, weights, steps)


# ---- The twins answer one small question before a fit: see kernels/agreement.py

WEIGHTS = np.array([1, 0.3, 2, 4, 1.5, 0.001])
QUESTION = Mixture(
    np.array([0.35, 0.65]),
    np.array([[0.2, 0.1], [1.9, -1.1]]),
    np.array([[[1.1, 0.4], [0.4, 1.8]], [[2.7, -0.3], [-0.3, 1.3]]]),
)


def checked(backend: Backend, asked: str, steps: Steps) -> Backend:
    """The backend to run."""
    if backend.name == "numpy":
        return backend

    def ask() -> bool:
        return gives(
            lambda: _answer(NumpyPasses(POINTS, WEIGHTS, steps)), _twin_answer()
        )

    reference = [*steps, NumpyPasses.e_step, NumpyPasses.em_steps, NumpyPasses.totals]
    if ask_unless_unedited(("mixture",), reference, ask):
        return backend
    return after_disagreement(backend, asked, "EM step of the Gaussian mixture")


def _answer(passes: Passes) -> Vector:
    height, after = passes.em_steps(QUESTION.take(None))
    parts = [*passes.e_step(QUESTION), height, *after, *passes.totals(QUESTION, True)]
    return np.concatenate([np.ravel(part) for part in parts])


@cache
def _twin_answer() -> Vector:
    return _answer(CompiledPasses(POINTS, WEIGHTS, threads=1))
