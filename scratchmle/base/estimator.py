"""scikit-learn's estimator protocol, without depending on scikit-learn."""

import sys
from copy import copy
from dataclasses import dataclass, field, fields
from functools import cache
from typing import (
    TYPE_CHECKING,
    Any,
    ClassVar,
    Protocol,
    Self,
    TypeVar,
    dataclass_transform,
)

import numpy as np

from .arrays import Features
from .docstrings import with_shared_options
from .errors import InputError, NotFittedError, listing
from .pickles import restore_state, stamped_state
from .routing import get_metadata_routing, requester
from .types import Vector

T = TypeVar("T")


@dataclass_transform(kw_only_default=True, eq_default=False, field_specifiers=(field,))
def with_options(cls: type[T]) -> type[T]:
    """Make a class's annotated attributes the keyword arguments of its constructor."""
    made: Any = dataclass(cls, kw_only=True, eq=False, repr=False)
    made.__doc__ = with_shared_options(made.__doc__, [f.name for f in fields(made)])
    return cls


class Learner(Protocol):
    """What `store` needs of a likelihood."""

    def attributes(self, params: Vector) -> dict[str, Any]: ...


class Outcome(Protocol):
    """What `store` needs of a Result."""

    @property
    def params(self) -> Vector: ...
    @property
    def n_steps(self) -> int: ...


@with_options
class Estimator:
    """The base of every model: options, `fit`, and then what was learned.

    Options are stored as given and checked by `fit`. What `fit` learns ends in _. That
    is scikit-learn's protocol, so its pipelines and searches take these models.

    Examples
    --------
    >>> from scratchmle import RidgeRegression
    >>> model = RidgeRegression().set_params(alpha=5)
    >>> model, model.get_params()["fit_intercept"]
    (RidgeRegression(alpha=5), True)
    """

    role: ClassVar[str | None] = None  # to scikit-learn: "classifier" or "regressor"
    covariance_kinds: ClassVar[tuple[str, ...]] = ()  # what `cov` may be
    own_solvers: ClassVar[tuple[str, ...]] = ()  # beside those that every model has

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The options, by name.

        Parameters
        ----------
        deep : bool, default=True
            scikit-learn passes it. It changes nothing, as no option is an estimator.

        Returns
        -------
        dict
        """
        kind: Any = type(self)
        return {name: getattr(self, name) for name in _option_names(kind)}

    def set_params(self, **options: Any) -> Self:
        """Change some options. They take effect at the next `fit`.

        Parameters
        ----------
        **options
            Any of the constructor's arguments.

        Returns
        -------
        self
        """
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
        from sklearn.utils import ClassifierTags, RegressorTags, Tags, TargetTags

        return Tags(
            estimator_type=self.role,
            target_tags=TargetTags(required=True),
            classifier_tags=ClassifierTags() if self.role == "classifier" else None,
            regressor_tags=RegressorTags() if self.role == "regressor" else None,
        )

    get_metadata_routing = get_metadata_routing
    set_fit_request = requester("fit")
    set_score_request = requester("score")
    set_predict_request = requester("predict")
    set_predict_proba_request = requester("predict_proba")
    set_decision_function_request = requester("decision_function")

    __getstate__ = stamped_state
    __setstate__ = restore_state

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    if TYPE_CHECKING:  # what every fit provides
        backend_: str = field(init=False)
        n_features_in_: int = field(init=False)
        _columns: list[str] | None = field(init=False)
        _formula: Any = field(init=False)

    if not TYPE_CHECKING:  # or mypy would accept every misspelt attribute

        def __getattr__(self, name: str) -> Any:
            kind = type(self).__name__
            learned = name.endswith("_") and not name.startswith("_")
            if (learned or name == "_columns") and not self.__sklearn_is_fitted__():
                raise _not_fitted(f"This {kind} is not fitted yet. Call fit first.")
            raise AttributeError(f"{kind!r} object has no attribute {name!r}")

    def store(self, likelihood: Learner, result: Outcome) -> Self:
        """Keep a fit. It is the last step of a likelihood model's `fit`.

        Parameters
        ----------
        likelihood : Likelihood
            It turns the parameters into attributes, such as `coef_`.
        result : Result
            It becomes `result_`.

        Returns
        -------
        self
        """
        was_watched = vars(self).get("n_steps") is not None
        return self.remember(
            result_=result,
            n_iter_=max(result.n_steps, 0 if was_watched else 1),
            **likelihood.attributes(result.params),
        )

    def remember(self, X: Features | None = None, **learned: Any) -> Self:
        """Replace any earlier fit. Call it last, so that a bad refit changes nothing.

        Parameters
        ----------
        X : Features, optional
            The fit's columns, against which new rows will be checked.
        **learned
            The attributes to set, with names that end in _.

        Returns
        -------
        self
        """
        state = vars(self)
        for name in [name for name in state if name.endswith("_")]:
            del state[name]
        state.update(_formula=None, _vectors=())
        state.update(_options=self.get_params(), **learned)
        if X is not None:
            state.update(n_features_in_=X.values.shape[1], _columns=X.columns)
            if X.columns is not None:
                state["feature_names_in_"] = np.array(X.columns, dtype=object)
        return self

    def as_fitted(self) -> Self:
        """A copy with the options that the fit used, whatever was set since.

        How it runs (`backend`, `n_jobs`) and draws (`simulate`) stay as they are now.
        """
        twin = copy(self)
        for name, value in vars(self).get("_options", {}).items():
            if name not in ("backend", "n_jobs", "simulate"):
                setattr(twin, name, value)
        # Only a fit settles what weights mean. Until then they just multiply each ℓᵢ.
        if not self.__sklearn_is_fitted__() and vars(self).get("weighting", "") is None:
            vars(twin)["weighting"] = "frequency"
        return twin


@cache
def _option_names(kind: Any) -> tuple[str, ...]:
    return tuple(option.name for option in fields(kind))


def _not_fitted(message: str) -> NotFittedError:
    """Our error, which is scikit-learn's too in a program that has loaded that."""
    if sklearn := sys.modules.get("sklearn.exceptions"):
        return _joint_error(sklearn.NotFittedError)(message)
    return NotFittedError(message)


@cache
def _joint_error(theirs: type) -> type:
    members = {"__reduce__": lambda error: (_not_fitted, error.args)}
    return type("NotFittedError", (NotFittedError, theirs), members)
