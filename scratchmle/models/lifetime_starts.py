"""Where a climb starts, if the response is a lifetime."""

from dataclasses import replace

import numpy as np

from ..base.data import AnyData, Data
from ..base.types import Vector


def stand_in(data: AnyData) -> AnyData:
    """The data with one value in place of each interval, so that it is right-censored."""
    if not data.has_intervals:
        return data
    lower, upper = data.y, data.upper
    has_ended = upper < np.inf
    # A vast upper end says next to nothing, so it must not drag the middle along.
    most = 2 * np.where(lower > 0, lower, lower.max() or np.inf)
    middle = np.minimum(lower / 2 + upper / 2, most)
    rough = replace(
        data, y=np.where(has_ended, middle, lower), per_row={"event": 1.0 * has_ended}
    )
    says_something = rough.y > 0
    return rough.take(says_something) if says_something.any() else rough


def guess_shape(sample: Data, logs: Vector) -> float:
    """The log of a Weibull has standard deviation π/(k√6)."""
    spread = np.sqrt(sample.variance(logs))
    return np.pi / np.sqrt(6) / spread if logs.min() < logs.max() else 1.0


def best_log_scale(sample: Data, logs: Vector, shape: float, events: float) -> float:
    """Given k, sᵏ = Σxᵏ/events. Measured from the largest x, no power can overflow."""
    top = logs.max()
    return top + np.log(sample.total(np.exp(shape * (logs - top))) / events) / shape
