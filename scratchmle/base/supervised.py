"""What the models of y given X share: fitting from a formula, and scoring."""

from copy import copy
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from .arrays import as_column, as_vector
from .data import check_same_index, read_weights
from .errors import InputError
from .estimator import Estimator, with_options
from .formulas import Formula
from .types import Vector

Model = TypeVar("Model", bound=Estimator)


def fit_formula(
    self: Model,
    formula: str,
    frame: Any,
    *,
    missing: str = "raise",
    **more: ArrayLike | None,
) -> Model:
    """Fit from a formula and a data frame. `predict` then takes a new frame.

    It needs formulaic. A formula runs as Python code: never take one from a stranger.

    Parameters
    ----------
    formula : str
        Such as "np.log(wage) ~ education + C(sector)". With "0 +", there is no intercept.
    frame : data frame
        It holds the columns that the formula names.
    missing : {"raise", "drop"}, default="raise"
        "drop" leaves out incomplete rows, and counts them in `n_dropped_`.
    **more : str or array-like
        Any `sample_weight`, `groups`, `exposure` or `event`. Each may name a column.

    Returns
    -------
    self

    Examples
    --------
    >>> import pandas as pd
    >>> from scratchmle import LinearRegression
    >>> frame = pd.DataFrame({"dose": [1, 2, 4, 8], "growth": [2, 3, 5, 6]})
    >>> model = LinearRegression().fit_formula("growth ~ np.log(dose)", frame)
    >>> model.result_.names
    ['intercept', 'np.log(dose)', 'sigma']
    """
    recipe = Formula(formula, frame, missing, more)
    rows, options = recipe.read(frame, more), self.get_params()
    fitted: Any = copy(self)
    if options.get("fit_intercept") and not recipe.has_intercept:
        fitted.set_params(fit_intercept=False)
    elif not options.get("fit_intercept", True) and recipe.has_intercept:
        raise InputError(
            "With fit_intercept=False, begin the formula's right side with '0 +'."
        )
    fitted.fit(rows.X, rows.y, **rows.more)
    fitted._formula, fitted.n_dropped_ = recipe, rows.n_dropped
    if result := vars(fitted).get("result_"):
        notes = (*result.notes, *formula_notes(fitted))
        fitted.result_ = replace(result, notes=notes)
    vars(self.remember()).update(vars(fitted) | options)
    return self


def formula_data(
    self: Estimator, frame: Any, **more: ArrayLike | None
) -> tuple[Any, Vector, dict[str, Any]]:
    """The data as the formula makes it, for tests, profiles and the bootstrap.

    Parameters
    ----------
    frame : data frame
        Usually the one that `fit_formula` was given.
    **more : str or array-like
        Any `sample_weight`, `groups`, `exposure` or `event` that was not a named column.

    Returns
    -------
    X : pandas.DataFrame
    y : ndarray
    more : dict
        The other keyword arguments of `fit`.

    Examples
    --------
    >>> import pandas as pd
    >>> from scratchmle import LinearRegression
    >>> frame = pd.DataFrame({"dose": [1, 2, 4, 8], "growth": [2, 3, 5, 6]})
    >>> model = LinearRegression().fit_formula("growth ~ np.log(dose)", frame)
    >>> X, y, more = model.formula_data(frame)
    >>> list(X.columns), X.shape
    (['np.log(dose)'], (4, 1))
    """
    import pandas as pd

    if (formula := vars(self).get("_formula")) is None:
        raise InputError("This model was not fitted with fit_formula.")
    rows = formula.read(frame, more)
    return pd.DataFrame(rows.X.values, columns=rows.X.columns), rows.y, rows.more


def formula_notes(model: Estimator) -> list[str]:
    if model._formula is None:
        return []
    notes = [f"Formula: {model._formula.text}"]
    if model._formula.missing == "drop":
        notes.append(f"Rows dropped for missing values: {vars(model)['n_dropped_']:,}")
    return notes


def accuracy_score(
    self: Any, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
) -> float:
    """The share of rows that are classified correctly.

    Parameters
    ----------
    X, y, sample_weight : array-like
        The rows to score, as for `fit`. Rows that the fit never saw are the fairer test.

    Returns
    -------
    float
    """
    check_same_index(X=X, y=y, sample_weight=sample_weight)
    predicted = self.predict(X)
    correct = predicted == as_column(y, "y", len(predicted))
    weights = read_weights(sample_weight, len(predicted))
    return float(np.average(correct, weights=weights))


def r2_score(
    self: Any,
    X: ArrayLike,
    y: ArrayLike,
    sample_weight: ArrayLike | None = None,
    **per_row: ArrayLike | None,
) -> float:
    """R² = 1 − Σ(y − ŷ)² / Σ(y − ȳ)²: the share of y's variance that is explained.

    Parameters
    ----------
    X, y, sample_weight : array-like
        The rows to score, as for `fit`. Rows that the fit never saw are the fairer test.
    **per_row : array-like
        Anything else that `predict` takes, such as `exposure`.

    Returns
    -------
    float
        At most 1; NaN if y is constant.
    """
    check_same_index(X=X, y=y, sample_weight=sample_weight)
    predicted = self.predict(X, **per_row)
    y = as_vector(y, "y", len(predicted))
    weights = read_weights(sample_weight, len(y))
    unexplained = np.average((y - predicted) ** 2, weights=weights)
    total = np.average((y - np.average(y, weights=weights)) ** 2, weights=weights)
    return float(1 - unexplained / total) if total > 0 else np.nan


@with_options
class Classifier(Estimator):
    """A classifier that is no regression, and so has no `result_`."""

    backend: str = "auto"
    n_jobs: int | None = None

    role = "classifier"
    fit_formula = fit_formula
    formula_data = formula_data
    score = accuracy_score
