"""A few common functions never ask their argument how to proceed, as NumPy's others do.

To follow them, we run a copy of the user's function in which their names mean our own
versions. Neither the function itself, nor NumPy or SciPy, is changed.
"""

from collections.abc import Callable
from functools import partial
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
import scipy

from . import functions
from .run import first_jet

LIBRARIES = ("numpy", "scipy", "pandas", "scratchmle")


def array(items: Any, *args: Any, **options: Any) -> Any:
    """np.array([a, b]) stacks a and b."""
    is_plain_call = isinstance(items, list | tuple) and not args and not options
    if is_plain_call and first_jet(items) is not None:
        return functions.stacked(items)
    return np.array(items, *args, **options)


def _for_jets(ours: Callable, theirs: Callable, *args: Any, **options: Any) -> Any:
    has_jet = first_jet([*args, *options.values()]) is not None
    return (ours if has_jet else theirs)(*args, **options)


class Module:
    """A module, seen through `with_stand_ins`."""

    def __init__(self, module: ModuleType) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        found = vars(self)[name] = with_stand_ins(getattr(self._module, name))
        return found


def with_stand_ins(thing: Any, copies: dict | None = None) -> Any:
    """`thing`, with the functions that it names replaced too."""
    copies = {} if copies is None else copies
    if thing is np.array:
        return array
    for name in "logsumexp", "softmax", "log_softmax":
        if thing is getattr(scipy.special, name):
            return partial(_for_jets, getattr(functions, name), thing)
    if thing is np or thing is scipy or thing is scipy.special:
        return Module(thing)
    if isinstance(thing, partial):
        return partial(
            with_stand_ins(thing.func, copies), *thing.args, **thing.keywords
        )
    if not isinstance(thing, FunctionType):
        return thing
    if str(thing.__module__).partition(".")[0] in LIBRARIES:
        return thing
    return copies[thing] if thing in copies else _copy(thing, copies)


def _copy(function: FunctionType, copies: dict) -> FunctionType:
    names, old_cells = dict(function.__globals__), function.__closure__ or ()
    cells = tuple(CellType() for _ in old_cells)
    copy = FunctionType(function.__code__, names, None, function.__defaults__, cells)
    copy.__kwdefaults__, copies[function] = function.__kwdefaults__, copy
    for name in _names_in(function.__code__) & names.keys():
        names[name] = with_stand_ins(names[name], copies)
    for cell, old in zip(cells, old_cells, strict=True):
        cell.cell_contents = with_stand_ins(old.cell_contents, copies)
    return copy


def _names_in(code: CodeType) -> set[str]:
    inner = [_names_in(c) for c in code.co_consts if isinstance(c, CodeType)]
    return set(code.co_names).union(*inner)
