"""What the models of y given X share: fitting from a formula, and scoring."""

import sys
from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from inspect import signature
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Features, OrderedLabels, as_column, as_vector
from .columns import MADE_BY, needs_formula
from .data import check_same_index, read_weights
from .errors import InputError
from .estimator import Estimator, with_options
from .formulas import Formula, Rows, is_frame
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
        Any other vectors that `fit` takes, such as `sample_weight`. Each may name a column.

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
    if unknown := [k for k in rows.more if k not in signature(fitted.fit).parameters]:
        hint = " BinomialRegression does." if unknown[0] == "trials" else ""
        raise InputError(f"{type(self).__name__} takes no {unknown[0]}.{hint}")
    fitted.fit(rows.X, _response(self, recipe, rows.y), **rows.more)
    fitted._formula, fitted.n_dropped_ = recipe, rows.n_dropped
    if result := vars(fitted).get("result_"):
        notes = (*result.notes, *formula_notes(fitted))
        fitted.result_ = replace(result, notes=notes)
    vars(self.remember()).update(vars(fitted) | options)
    return self


def formula_data(
    self: Estimator, frame: Any, **more: ArrayLike | None
) -> tuple[Any, Vector, dict[str, Any]]:
    """The data as the formula makes it, to look at or to give to another library.

    Parameters
    ----------
    frame : data frame
        Usually the one that `fit_formula` was given.
    **more : str or array-like
        Any other vector of the fit, such as `sample_weight`, that was not a named column.

    Returns
    -------
    X : pandas.DataFrame
    y : ndarray
    more : dict
        The other keyword arguments of `fit`. Its offset includes any offset(...) terms.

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
    rows = _read_again(self, frame, more)
    X = pd.DataFrame(rows.X.values, columns=rows.X.columns)
    X.attrs[MADE_BY] = formula.text
    return X, rows.y, rows.more


def _read_again(model: Estimator, frame: Any, more: Mapping[str, Any]) -> Rows:
    rows = model._formula.read(frame, more)
    if model._formula.has_offset_terms:  # their sum would pass for the whole offset
        check_given(model, frame, more, ["offset"])
    return rows


def from_frame(
    model: Estimator, X: Any, y: Any, more: Mapping[str, Any]
) -> tuple[Any, Any, dict[str, Any]]:
    """(X, y, more). A formula's model may be given its frame alone, as at the fit."""
    formula = vars(model).get("_formula")
    if formula and y is not None and not model._columns and np.shape(X)[1:] == (0,):
        return Features(np.empty(np.shape(X)), []), y, dict(more)  # from y ~ 1
    if formula is None or y is not None or not is_frame(X):
        return X, y, dict(more)
    rows = _read_again(model, X, more)
    return rows.X, _response(model, formula, rows.y), rows.more


def weighted_rows(
    model: Estimator, X: Any, y: Any, sample_weight: Any
) -> tuple[Any, Any, Any]:
    """(X, y, sample_weight), likewise."""
    X, y, more = from_frame(model, X, y, {"sample_weight": sample_weight})
    return X, y, more.get("sample_weight")


def counted_weights(model: Estimator, more: Mapping[str, Any]) -> Any:
    """The `sample_weight` in `more`, with 0 in any row that the model leaves out."""
    weights = more.get("sample_weight")
    name = getattr(getattr(model, "family", None), "size", None)
    if name is None or np.ndim(sizes := more.get(name, 1)) == 0:
        return weights
    has_draws = as_vector(sizes, name) > 0
    weights = read_weights(weights, len(has_draws))
    return has_draws if weights is None else weights * has_draws


def _response(model: Estimator, formula: Formula, y: Vector) -> Vector:
    if "order" in (options := model.get_params()):  # its classes are ranked
        ranks: Any = formula.ranks if options["order"] is None else options["order"]
        return y if np.ndim(ranks) != 1 else OrderedLabels.of(y, np.array(ranks))
    if model.role == "classifier" and formula.classes is not None:
        return OrderedLabels.of(y, formula.classes)
    return y


def formula_notes(model: Estimator) -> list[str]:
    if model._formula is None:
        return []
    notes = [f"Formula: {model._formula.text}"]
    if model._formula.missing == "drop":
        notes.append(f"Rows dropped for missing values: {vars(model)['n_dropped_']:,}")
    if left_out := model._formula.left_out:
        notes.append(f"Left out, since a cell has no rows: {', '.join(left_out)}")
    return notes


def accuracy_score(
    self: Any,
    X: ArrayLike,
    y: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
) -> float:
    """The share of rows that are classified correctly.

    Parameters
    ----------
    X, y, sample_weight : array-like
        The rows to score, as for `fit`. Rows that the fit never saw are the fairer test.
        A model that was fitted by formula can take a frame alone.

    Returns
    -------
    float
    """
    return share_correct(self, X, y, sample_weight)


def share_correct(model: Any, X: Any, y: Any, sample_weight: Any, **more: Any) -> float:
    X, y, sample_weight, more = _rows_to_score(model, X, y, sample_weight, **more)
    predicted = model.predict(X, **more)
    correct = predicted == as_column(y, "y", len(predicted))
    weights = read_weights(sample_weight, len(predicted))
    return float(np.average(correct, weights=weights))


def r2_score(
    self: Any,
    X: ArrayLike,
    y: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    *,
    exposure: ArrayLike | None = None,
    offset: ArrayLike | None = None,
) -> float:
    """R² = 1 − Σ(y − ŷ)² / Σ(y − ȳ)²: the share of y's variance that is explained.

    Parameters
    ----------
    X, y, sample_weight : array-like
        The rows to score, as for `fit`. Rows that the fit never saw are the fairer test.
        A model that was fitted by formula can take a frame alone.
    exposure, offset : array-like, optional
        A model that was fitted with one needs it here too.

    Returns
    -------
    float
        At most 1; NaN if y is constant.
    """
    X, y, sample_weight, more = _rows_to_score(
        self, X, y, sample_weight, exposure=exposure, offset=offset
    )
    predicted = self.predict(X, **more)
    y = as_vector(y, "y", len(predicted))
    return r_squared(y, predicted, read_weights(sample_weight, len(y)))


def r_squared(y: Vector, predicted: Vector, weights: Vector | None) -> float:
    unexplained = np.average((y - predicted) ** 2, weights=weights)
    total = np.average((y - np.average(y, weights=weights)) ** 2, weights=weights)
    return float(1 - unexplained / total) if total > 0 else np.nan


def _rows_to_score(
    model: Estimator, X: Any, y: Any, sample_weight: Any, **more: Any
) -> tuple[Any, Any, Any, dict[str, Any]]:
    """X, y, the weights, and what `predict` takes beside X."""
    X, y, more = from_frame(model, X, y, {"sample_weight": sample_weight, **more})
    check_same_index(X=X, y=y, sample_weight=more.get("sample_weight"))
    check_given(model, X, more, ["exposure", "offset"])
    for_predict = {
        k: more[k] for k in ("exposure", "offset") if more.get(k) is not None
    }
    return X, y, more.get("sample_weight"), for_predict


def check_given(
    model: Estimator, X: Any, more: Mapping[str, Any], names: Sequence[str]
) -> None:
    """Refuse rows that come without one of these vectors, if the fit had it."""
    in_frame = []
    formula = vars(model).get("_formula")
    if formula is not None and needs_formula(model, X):
        present = formula.columns_of(X)
        in_frame = [
            k for k, column in formula.more_columns.items() if column in present
        ]
        if not formula.has_own_offset:
            in_frame.append("offset")
    for name in vars(model).get("_vectors", ()):
        if name in names and more.get(name) is None and name not in in_frame:
            hint = " To leave it out, pass offset=0." if name == "offset" else ""
            if "sklearn" in sys.modules and name != "sample_weight":
                hint += (
                    " In scikit-learn's searches, first call "
                    "sklearn.set_config(enable_metadata_routing=True)."
                )
            raise InputError(
                f"This model was fitted with {name}. Pass {name}= here too.{hint}"
            )


def check_unnamed(model: Estimator, more: Mapping[str, Any]) -> None:
    """A frame stands for the data, but lacks the vectors that were not named columns."""
    for name in ("exposure", "sample_weight"):
        if name in model._formula.unnamed and more.get(name) is None:
            raise InputError(
                f"This model was fitted with {name}, and not by a column's name. Pass "
                f"{name}= here too. To leave it out, pass 1 for every row."
            )


@with_options
class Classifier(Estimator):
    """A classifier that is no regression, and so has no `result_`."""

    backend: str = "auto"
    n_jobs: int | None = None

    role = "classifier"
    fit_formula = fit_formula
    formula_data = formula_data
    score = accuracy_score
