"""scikit-learn's metadata routing: which of a search's vectors go to which method."""

from copy import deepcopy
from inspect import signature
from typing import Any, TypeVar

from .errors import InputError

Model = TypeVar("Model")
METHODS = ("fit", "score", "predict", "predict_proba", "decision_function")
# Weights might be meant for the scorer alone, so as in scikit-learn the user has to say.
UNSETTLED = {"sample_weight": None, "mask": None}


def get_metadata_routing(self: Any) -> Any:
    """What each method asks scikit-learn's pipelines and searches to pass on."""
    from sklearn.utils.metadata_routing import MetadataRequest

    request = MetadataRequest(owner=type(self).__name__)
    # Without the other vectors of `fit`, such as an offset, the model would be another.
    wanted = dict.fromkeys(_optional_arguments(type(self).fit), True) | UNSETTLED
    wanted["groups"] = vars(self).get("cov") == "cluster"
    chosen = vars(self).get("_metadata_request")
    for method in METHODS:
        if callable(function := getattr(type(self), method, None)):
            for name in signature(function).parameters.keys() & wanted.keys():
                getattr(request, method).add_request(param=name, alias=wanted[name])
        if chosen is not None:
            getattr(request, method).requests.update(getattr(chosen, method).requests)
    return request


def _optional_arguments(fit: Any) -> list[str]:
    arguments = signature(fit).parameters.values()
    return [a.name for a in arguments if a.default is None and a.name != "y"]


def requester(method: str) -> Any:
    def set_request(self: Model, **aliases: bool | str | None) -> Model:
        from sklearn.utils.metadata_routing import MetadataRequest

        # Only the user's choices are kept, so the defaults still follow the options.
        empty = MetadataRequest(owner=type(self).__name__)
        chosen = deepcopy(vars(self).get("_metadata_request", empty))
        taken = getattr(get_metadata_routing(self), method).requests
        for name, alias in aliases.items():
            if name not in taken:
                raise InputError(f"{method} of {type(self).__name__} takes no {name}.")
            getattr(chosen, method).add_request(param=name, alias=alias)
        vars(self)["_metadata_request"] = chosen  # scikit-learn's clone keeps this
        return self

    set_request.__name__ = f"set_{method}_request"
    set_request.__doc__ = (
        f"Say which vectors scikit-learn should pass to `{method}`, as in "
        "sample_weight=True.\n\nEach may be True, False, or the name that it goes by."
    )
    return set_request
