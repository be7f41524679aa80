"""A regression's rows as dots, and the means of neighbouring ones."""

from typing import Any

import numpy as np

from ..base.data import Data
from ..base.types import Vector
from .style import Axes

MOST_BINS = 12
MANY = 5000  # dots: more are saved as pixels, even in a PDF


def weights_of(data: Data) -> Vector:
    """What each row counts for. Unless they are frequencies, their mean is 1."""
    if data.weights is None:
        return np.ones(len(data.y))
    return data.weights * (data.n_observations / data.n)


def dots(
    ax: Axes,
    x: Vector,
    y: Vector,
    weights: Vector,
    style: dict[str, Any],
    among: int = 1,
) -> Any:
    """A dot's area shows its weight. The more dots there are, the fainter is each."""
    count = max(len(x), among)
    area: Any = np.clip(250 / np.sqrt(count), 4, 30)
    if len(x) and weights.min() < weights.max():
        area = area * np.clip(weights / np.median(weights), 0.2, 6)
    alpha = float(np.clip(12 / np.sqrt(count), 0.2, 0.8))
    style = {"alpha": alpha, "linewidths": 0, "rasterized": count > MANY} | style
    return ax.scatter(x, y, area, **style)


def binned_means(
    x: Vector, y: Vector, weights: Vector, is_levels: bool = False
) -> tuple[Vector, Vector, Vector]:
    """The means of x and y, and the total weight, in runs of x of about equal weight.

    If x has only a few values, each is a run of its own.
    """
    values, bins = np.unique(x, return_inverse=True)
    if not is_levels and len(values) > MOST_BINS:
        count = int(np.clip(np.sqrt(len(x)) / 1.5, 3, MOST_BINS))
        totals = np.bincount(bins, weights)
        below = (np.cumsum(totals) - totals / 2) / totals.sum()
        bins = np.unique((below * count).astype(int), return_inverse=True)[1][bins]
    totals = np.bincount(bins, weights)
    mean_x, mean_y = (np.bincount(bins, weights * v) / totals for v in (x, y))
    return mean_x, mean_y, totals
