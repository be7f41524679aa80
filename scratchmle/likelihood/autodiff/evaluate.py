"""Run a function on jets: the result is its jet, or else a refusal that says why."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .core import Jet
from .functions import stacked
from .linear import parameters
from .run import AtBranchPoint, CannotFollow, Run
from .stand_ins import with_stand_ins
from .tracked import Tracked


def tracked(values: Any, places: Any, run: Run) -> Any:
    """Entries of θ, ready to be followed. A place of −1 marks one that is held fixed."""
    return parameters(Tracked, values, places, run)


@np.errstate(all="ignore")
def evaluate(call: Callable[[Callable], Any], function: Callable, run: Run) -> Jet:
    """call(function), where `call` hands it jets of this run."""
    if not run.needs_stand_ins:
        try:
            return _attempt(lambda: call(function), run)
        except AtBranchPoint:
            raise
        except CannotFollow:
            run.refusal, run.needs_stand_ins = None, True
    return _attempt(lambda: call(with_stand_ins(function)), run)


def _attempt(call: Callable[[], Any], run: Run) -> Jet:
    try:
        result = stacked(call())
        if not isinstance(result, Jet):  # no parameter reached it
            result = Tracked(run.constant(result), {}, {}, run)
        elif result.run is not run:
            run.refuse("a value that was kept from an earlier call")
    except (
        Exception
    ) as error:  # plain numbers will show whether the fault is the user's
        what = f"a step that raised {type(error).__name__} ({error})"
        raise run.refusal or CannotFollow(what) from None
    if run.refusal:
        raise run.refusal
    return result
