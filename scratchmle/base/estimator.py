"""scikit-learn's estimator protocol, without depending on scikit-learn."""

import sys
from copy import copy
from dataclasses import dataclass, field, fields
from functools import cache
from typing import TYPE_CHECKING, Any, Self, TypeVar, dataclass_transform

import numpy as np

from .arrays import as_column, as_vector
from .data import check_same_index, read_weights
from .errors import InputError, NotFittedError, listing
from .features import Features, check_same_columns, read_features
from .formulas import Formula

T = TypeVar("T")


@dataclass_transform(kw_only_default=True, eq_default=False, field_specifiers=(field,))
def with_options(cls: type[T]) -> type[T]:
    """Make a class's annotated attributes the keyword arguments of its constructor."""
    return dataclass(cls, kw_only=True, eq=False, repr=False)


@with_options
class Estimator:
    """Options are stored as given and checked by `fit`. What `fit` learns ends in _."""

    backend: str = "auto"
    n_jobs: int | None = None

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {option.name: getattr(self, option.name) for option in fields(self)}

    def set_params(self, **options: Any) -> Self:
        known = self.get_params()
        if unknown := [name for name in options if name not in known]:
            raise InputError(
                f"{type(self).__name__} has no option {listing(unknown)}. "
                f"It takes {', '.join(known)}."
            )
        vars(self).update(options)
        return self

    def __repr__(self) -> str:
        changed = [
            f"{option.name}={getattr(self, option.name)!r}"
            for option in fields(self)
            if repr(getattr(self, option.name)) != repr(option.default)
        ]
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_is_fitted__(self) -> bool:
        return "backend_" in vars(self)

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags

        return Tags(estimator_type=None, target_tags=TargetTags(required=True))

    if not TYPE_CHECKING:  # or mypy would accept every misspelt attribute

        def __getattr__(self, name: str) -> Any:
            kind = type(self).__name__
            learned = name.endswith("_") and not name.startswith("_")
            if (learned or name == "_columns") and not self.__sklearn_is_fitted__():
                raise _not_fitted(f"This {kind} is not fitted yet. Call fit first.")
            raise AttributeError(f"{kind!r} object has no attribute {name!r}")

    def _forget_fit(self) -> None:
        """Call this only once nothing can fail, so that a bad refit changes nothing."""
        for name in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, name)

    def _begin_fitted_state(self, X: Features, backend: str) -> None:
        """Replace any earlier fit with the facts that every fit records."""
        self._forget_fit()
        self.backend_ = backend
        self.n_features_in_ = X.values.shape[1]
        self._columns = X.columns
        self._formula: Formula | None = None
        if X.columns is not None:
            self.feature_names_in_ = np.array(X.columns, dtype=object)

    def _read_new(self, X: Any) -> Features:
        """Rows to predict, with the columns of the fit."""
        columns = self._columns or []  # this raises if there is no fit
        if self._formula and (
            not columns or list(getattr(X, "columns", columns)) != columns
        ):
            return self._formula.new_rows(X)
        features = read_features(X)
        check_same_columns(features, self)
        return features


class Supervised(Estimator):
    """A model of y given X, which can therefore be fitted from a formula."""

    def fit_formula(
        self, formula: str, frame: Any, *, missing: str = "raise", **more: Any
    ) -> Self:
        """Fit "np.log(wage) ~ education + C(sector)". `predict` then takes a new frame.

        missing="drop" leaves out incomplete rows. `sample_weight`, `groups`, `exposure`
        and `event` may be names of columns. A formula with "0 +" has no intercept.
        """
        recipe = Formula(formula, frame, missing, more)
        rows, fitted = recipe.read(frame, more), copy(self)
        options = self.get_params()
        if options.get("fit_intercept") and not recipe.has_intercept:
            fitted.set_params(fit_intercept=False)
        elif not options.get("fit_intercept", True) and recipe.has_intercept:
            raise InputError(
                "With fit_intercept=False, begin the formula's right side with '0 +'."
            )
        fitted.fit(rows.X, rows.y, **rows.more)  # type: ignore[attr-defined]
        self._forget_fit()
        vars(self).update(
            vars(fitted) | options, _formula=recipe, n_dropped_=rows.n_dropped
        )
        if result := vars(self).get("result_"):
            result.notes += self._formula_notes()
        return self

    def formula_data(self, frame: Any, **more: Any) -> tuple[Any, Any, dict[str, Any]]:
        """(X, y, more) as the formula makes them, for tests, profiles and the bootstrap."""
        import pandas as pd

        if (formula := vars(self).get("_formula")) is None:
            raise InputError("This model was not fitted with fit_formula.")
        rows = formula.read(frame, more)
        return pd.DataFrame(rows.X.values, columns=rows.X.columns), rows.y, rows.more

    def _formula_notes(self) -> list[str]:
        if self._formula is None:
            return []
        dropped = f"Rows dropped for missing values: {vars(self)['n_dropped_']:,}"
        return [
            f"Formula: {self._formula.text}",
            *[dropped] * (self._formula.missing == "drop"),
        ]


class Classifier(Supervised):
    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of rows that are classified correctly."""
        check_same_index(X=X, y=y, sample_weight=sample_weight)
        predicted = self.predict(X)  # type: ignore[attr-defined]
        correct = predicted == as_column(y, "y", len(predicted))
        weights = read_weights(sample_weight, len(predicted))
        return float(np.average(correct, weights=weights))

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags

        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        return tags


class Regressor(Supervised):
    def score(self, X: Any, y: Any, sample_weight: Any = None, **more: Any) -> float:
        """R² = 1 − Σ(y − ŷ)² / Σ(y − ȳ)²; NaN if y is constant."""
        check_same_index(X=X, y=y, sample_weight=sample_weight)
        predicted = self.predict(X, **more)  # type: ignore[attr-defined]
        y = as_vector(y, "y", len(predicted))
        weights = read_weights(sample_weight, len(y))
        unexplained = np.average((y - predicted) ** 2, weights=weights)
        total = np.average((y - np.average(y, weights=weights)) ** 2, weights=weights)
        return float(1 - unexplained / total) if total > 0 else np.nan

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import RegressorTags

        tags = super().__sklearn_tags__()
        tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
        return tags


def _not_fitted(message: str) -> NotFittedError:
    """Our error, which is scikit-learn's too in a program that has loaded that."""
    if sklearn := sys.modules.get("sklearn.exceptions"):
        return _joint_error(sklearn.NotFittedError)(message)
    return NotFittedError(message)


@cache
def _joint_error(theirs: type) -> type:
    members = {"__reduce__": lambda error: (_not_fitted, error.args)}
    return type("NotFittedError", (NotFittedError, theirs), members)
