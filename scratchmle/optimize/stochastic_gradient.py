"""Stochastic gradient ascent: follow the score of a few rows at a time."""

from collections.abc import Iterator

import numpy as np

from ..base.options import check_count
from ..base.types import Seed, Term, Vector
from .objective import HasBatches

DECAY = 100  # steps


def stochastic_gradient_ascent(
    f: HasBatches,
    theta: Vector,
    learning_rate: Term,
    batch_size: int = 32,
    seed: Seed = 0,
    decay: float = DECAY,
    line_search: bool = False,
) -> Iterator[Vector]:
    """Step uphill by the score of a random batch of rows, at a rate that decays.

    ℓ is a sum over n rows, so n/b times the score of b of them is an unbiased estimate
    of ∇ℓ, at b/n of the cost. Its noise does not fade at the top, so the rate must. With
    a rate like 1/t the steps can add up to any distance, while their noise adds up to a
    finite variance (Robbins and Monro). It comes ever nearer, but never arrives.

    Parameters
    ----------
    f : likelihood
        The function to climb, with `n_rows` and `batch_score(θ, rows)`.
    theta : array of shape (k,)
        The start.
    learning_rate : float or array of shape (k,)
        The first step, as a multiple of the estimate of the whole score.
    batch_size : int, default=32
        The most rows in a batch.
    seed : int or numpy.random.Generator, default=0
        For shuffling the rows, before each epoch: one pass through them all.
    decay : float, default=100
        After t steps, the rate is learning_rate/(1 + t/decay).
    line_search : bool, default=False
        Whether to halve a step until it climbs its own batch.

    Yields
    ------
    array of shape (k,)
        θ after each step, without end.

    Examples
    --------
    >>> import numpy as np
    >>> import scratchmle as mle
    >>> f = mle.distributions.Poisson().likelihood([2, 0, 3, 1, 4, 2])  # its top is at 2
    >>> steps = mle.optimize.stochastic_gradient_ascent(f, np.array([1.0]), 0.1, 2)
    >>> path = [next(steps).item() for _ in range(3000)]
    >>> bool(np.ptp(path[-30:]) < np.ptp(path[30:60]) / 10), round(path[-1], 1)
    (True, 2.0)
    """
    for t, rows in enumerate(batches(f.n_rows, batch_size, seed)):
        rate = learning_rate / (1 + t / decay)
        score = f.batch_score(theta, rows)  # (n/b) Σ ∇ℓᵢ, over the batch
        step = rate * score
        if line_search:
            step = shortened(f, theta, step, score, rows)
        theta = theta + step  # θ ← θ + rate · score
        yield theta


def batches(n_rows: int, batch_size: int, seed: Seed) -> Iterator[Vector]:
    """Each epoch shuffles the rows, and deals them into batches of even size."""
    check_count("batch_size", batch_size)
    rng = np.random.default_rng(seed)
    while True:
        yield from np.array_split(
            rng.permutation(n_rows), per_epoch(n_rows, batch_size)
        )


def per_epoch(n_rows: int, batch_size: int) -> int:
    """The number of steps in one pass through the rows."""
    return -(-n_rows // batch_size)


def shortened(
    f: HasBatches, theta: Vector, step: Vector, score: Vector, rows: Vector
) -> Vector:
    """The first of step, step/2, … along which the batch's ℓ rises; 0 if none does."""
    step = f.within_bounds(theta, step)
    for _ in range(60 if np.isfinite(step).all() else 0):
        # By the trapezoid rule, the rise is the mean of the slopes at the two ends.
        if (score + f.batch_score(theta + step, rows)) @ step >= 0:  # false for NaN
            return step
        step = step / 2
    return np.zeros(len(theta))
