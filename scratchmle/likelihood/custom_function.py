"""The user's function, called on plain numbers for its terms, or on jets for derivatives."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from ..base.errors import InputError
from ..base.types import Vector
from .autodiff.core import Jet
from .autodiff.evaluate import evaluate
from .autodiff.forms import Form
from .autodiff.run import CannotFollow, Run
from .custom_parameters import Parameters
from .numerical import UNDEFINED


class UserFunction:
    def __init__(
        self, function: Callable, call: Callable, parameters: Parameters, n_rows: int
    ) -> None:
        self.function, self.call, self.parameters = function, call, parameters
        try:
            result = call(function, parameters.by_name(parameters.start))
        except UNDEFINED as error:
            raise InputError(
                f"At the start, row_loglik raises {type(error).__name__}: {error}. "
                "Correct the function, or choose a start at which it is defined."
            ) from error
        terms = np.array(result, dtype=float)
        if terms.ndim == 0 and not np.isfinite(terms):
            terms = np.full(n_rows, terms)
        is_sum = terms.size < min(n_rows, 2)
        if terms.ndim == 0 or terms.shape[1:] not in ((), (1,)) or is_sum:
            raise InputError(
                f"row_loglik must return one value for each of the {n_rows:,} rows (or for "
                f"each group of them), not an array of shape {terms.shape}. Leave the "
                "summing to the model."
            )
        self.at_start, self.count = terms.ravel(), len(terms)
        self._is_checked = self._needs_stand_ins = False
        self._last: tuple[Any, Any] = None, None

    def terms(self, theta: Vector) -> Vector:
        """Each term of ℓ. Where the function is not defined, θ is impossible."""
        try:
            result = self.call(self.function, self.parameters.by_name(theta))
        except UNDEFINED:
            return np.full(self.count, np.nan)
        terms = np.asarray(result, dtype=float)
        # A guard, such as `return -np.inf` or `return -1e10`.
        if terms.ndim == 0 and not terms >= np.nansum(self.at_start):
            return np.full(self.count, -np.inf)
        if terms.shape not in ((self.count,), (self.count, 1)):
            raise InputError(
                f"row_loglik returned {self.count:,} terms at the start, but shape "
                f"{terms.shape} at {self.parameters.by_name(theta)}. Always return the "
                "same terms, or -np.inf where the parameters are impossible."
            )
        return terms.ravel()

    def predictors(self) -> list[Form]:
        """The linear forms, such as b₀ + Xβ, that it bends."""
        run = Run(2, False)
        with suppress(CannotFollow):  # it may have met them by then
            run = self.jet(self.parameters.start, run).run
        return run.predictors

    def jet(self, theta: Vector, run: Run) -> Jet:
        """The terms with their derivatives. It may raise CannotFollow."""
        key = theta.tobytes(), run.order, run.is_careful
        if key == self._last[0]:
            return self._last[1]
        run.needs_stand_ins = self._needs_stand_ins
        jet = follow(self.function, self.call, self.parameters, theta, run)
        self._needs_stand_ins = run.needs_stand_ins
        if jet.value.shape not in ((self.count,), (self.count, 1)):
            raise CannotFollow("a result of another shape")
        if not self._is_checked:  # it might ask isinstance(rate, float), say
            is_start = np.array_equal(theta, self.parameters.start)
            plain = self.at_start if is_start else self.terms(theta)
            finite = np.isfinite(plain)
            gaps, sizes = (
                np.abs(jet.value.ravel() - plain)[finite],
                np.abs(plain[finite]),
            )
            if not gaps.sum() <= 1e-7 * sizes.sum():
                raise CannotFollow("a function whose value changes when it is followed")
            self._is_checked = True
            self._last = key, jet  # the climb will ask for it again
        return jet


def follow(
    function: Callable, call: Callable, parameters: Parameters, theta: Vector, run: Run
) -> Jet:
    return evaluate(lambda f: call(f, parameters.by_name(theta, run)), function, run)
