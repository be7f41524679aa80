"""Reading a count of successes, and the trials that it is out of."""

from typing import Any

import numpy as np

from ..base.arrays import as_array, as_vector, read_features, require
from ..base.data import Data, check_same_index, read_data, read_weights
from ..base.labels import check_not_two_columns
from ..base.supervised import check_given, from_frame, r_squared
from ..base.types import Vector
from .new_rows import Regression, with_named_columns

PROPORTIONS = "If y holds proportions, pass numpy.round(y * trials), with trials=."


def read_successes(
    X: Any,
    y: Any,
    sample_weight: Any = None,
    groups: Any = None,
    trials: Any = None,
    **per_row: Any,
) -> Data:
    """Data whose y counts successes. Without `trials`, each row is one trial."""
    features = read_features(X)
    vectors = {"sample_weight": sample_weight, "groups": groups, **per_row}
    check_same_index(X=X, y=y, trials=trials, **vectors)
    successes, trials = successes_and_trials(y, trials, len(features.values))
    return read_data(features, successes, trials=trials, **vectors)


def successes_and_trials(
    y: Any, trials: Any, n_rows: int
) -> tuple[Vector, Vector | None]:
    check_not_two_columns(y := as_array(y, "y"))
    y = as_vector(y, "y", n_rows)
    y = _whole(y, "y", PROPORTIONS if y.min() >= 0 and y.max() <= 1 else "")
    if trials is None:
        cure = "Pass trials=, the number that each y is out of."
        require(y <= 1, y, "y", "0 or 1 if there is one trial a row", cure)
        return y, None
    trials = read_trials(trials, n_rows)
    cure = "trials counts the successes and the failures together."
    require(y <= trials, y, "y", "no more than trials", cure)
    return y, trials


def read_trials(trials: Any, n_rows: int) -> Vector:
    if np.ndim(trials) == 0:
        trials = np.full(n_rows, trials)
    return _whole(as_vector(trials, "trials", n_rows), "trials")


def trials_in(data: Data) -> Vector:
    return data.per_row["trials"] if "trials" in data.per_row else np.ones(len(data.y))


def trials_of(model: Regression, X: Any, trials: Any) -> Any:
    """The trials of new rows: those given, or else the column that a formula's fit named."""
    trials = with_named_columns(model, X, {"trials": trials}).get("trials")
    check_given(model, X, {"trials": trials}, ["trials"])
    check_same_index(X=X, trials=trials)
    return trials


def score_of_shares(
    model: Regression, X: Any, y: Any, sample_weight: Any, trials: Any, offset: Any
) -> float:
    """R² of the proportions, in which a row counts once for each of its trials."""
    more = {"sample_weight": sample_weight, "trials": trials, "offset": offset}
    X, y, more = from_frame(model, X, y, more)
    check_same_index(X=X, y=y, sample_weight=more.get("sample_weight"))
    p = model.predict(X, offset=more.get("offset"))
    y, trials = successes_and_trials(y, trials_of(model, X, more.get("trials")), len(p))
    trials = np.ones(len(y)) if trials is None else trials
    weights = read_weights(more.get("sample_weight"), len(y))
    weights = trials if weights is None else weights * trials
    return r_squared(y / np.maximum(trials, 1), p, weights) if weights.any() else np.nan


def _whole(values: Vector, name: str, cure: str = "") -> Vector:
    """Up to rounding, as in 0.07 × 100."""
    whole = np.rint(values)
    if whole.min() < 0 or (whole != values).any():
        is_whole = np.abs(values - whole) <= 1e-14 * whole
        require(is_whole, values, name, "a whole number, 0 or more", cure)
    return whole
