"""What the jets of one evaluation share, and how they refuse what they cannot follow."""

from typing import Any, NoReturn

import numpy as np

from .core import Jet
from .forms import Form, as_form


class CannotFollow(TypeError):
    """An operation would lose the derivatives. The message names it."""


class AtBranchPoint(CannotFollow):
    """The formula changes just here, so neither branch's derivative can be trusted."""


class Run:
    def __init__(self, order: int, is_careful: bool, makes_forms: bool = True) -> None:
        self.order = order
        self.is_careful = is_careful  # about 0·∞, which takes time
        self.makes_forms = makes_forms
        self.needs_stand_ins = False  # see stand_ins.py
        self.has_branches = False  # whether θ decided which formula some row took
        self.refusal: CannotFollow | None = None
        self.scalars: dict[int, Form] = {}  # the form of each single parameter
        self.predictors: list[Form] = []  # the linear forms, with rows, that were bent
        self.products: list[tuple[Any, Any]] = []  # X and β's places, for each Xβ

    def refuse(self, what: str, kind: type[CannotFollow] = CannotFollow) -> NoReturn:
        """Raise, and remember it: the user's function may catch the error and go on."""
        error = kind(what)
        self.refusal = self.refusal or error
        raise error

    def note_predictor(self, jet: Jet) -> None:
        """Make b₀ + Xβ one form, before anything bends it."""
        if self.makes_forms and jet.value.ndim and not jet.curvatures:
            if len(jet.slopes) > 1:
                as_form(jet)
            self.predictors += [a for a in jet.slopes if a.shape and a.is_linear]

    def constant(self, operand: Any) -> Any:
        """An operand that is no jet, as floats. Only plain arrays do plain arithmetic."""
        kind = type(operand)
        if kind is float or kind is int:
            return np.float64(operand)
        if kind not in (
            np.ndarray,
            list,
            tuple,
            range,
            bool,
            np.memmap,
        ) and not isinstance(operand, np.generic):
            self.refuse(f"arithmetic with a {kind.__name__}")
        array = np.asarray(operand)
        if array.dtype.kind not in "biuf":
            self.refuse(f"arithmetic with an array of type {array.dtype}")
        return array.astype(float, copy=False)


def value_of(x: Any) -> Any:
    return x.value if isinstance(x, Jet) else x


def first_jet(things: Any) -> Any:
    """The first jet in some nested lists, or None."""
    if isinstance(things, list | tuple):
        for thing in things:
            if (jet := first_jet(thing)) is not None:
                return jet
    return things if isinstance(things, Jet) else None


def kept(array: Any) -> Any:
    """An array to hold on to. The user's function might yet write to its own."""
    return array.copy(order="K") if array.ndim and array.flags.writeable else array
