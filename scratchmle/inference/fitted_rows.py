"""A regression and the rows of its fit, handed back to be checked."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from ..base.arrays import as_vector
from ..base.errors import InputError
from ..base.supervised import counted_weights
from ..base.types import Vector
from ..likelihood.regression import RegressionLikelihood
from .revisit import any_result, as_at_fit, likelihood_of_fit
from .surface import Surface


class FittedRows:
    """It refuses any data but that of the fit."""

    def __init__(
        self,
        model: Any,
        data: tuple,
        more: Mapping[str, Any],
        needs_groups: bool = False,
    ) -> None:
        self.result = any_result(model)
        data += tuple(more[k] for k in ("X", "y") if more.get(k) is not None)
        more = {k: v for k, v in more.items() if k not in ("X", "y")}
        self.formula = vars(model).get("_formula")
        self.model, self._data, self.given = model, data, more
        # (X, y) and the other arguments of `fit`, so that a frame is read only once.
        self.arguments, self.more = as_at_fit(model, data, more)
        likelihood = likelihood_of_fit(model, self.arguments, self.more, needs_groups)
        if not isinstance(likelihood, RegressionLikelihood):
            raise InputError(
                f"This is for a regression of y on X, which a {type(model).__name__} "
                "is not. lr_test and compare take any model."
            )
        self.likelihood = likelihood
        if len(self.arguments) > 2:  # `fit` takes the weights third
            self.more["sample_weight"] = self.arguments[2]
        self.arguments = self.arguments[:2]
        self.vectors = {k: v for k, v in self.more.items() if k != "groups"}

    @cached_property
    def surface(self) -> Surface:
        family, kept, data = (
            self.likelihood.family,
            self.likelihood.kept,
            self.likelihood.data,
        )
        return Surface(family, kept, self.result.params, data.X, data.offset)

    @cached_property
    def counted(self) -> Vector:
        """Which rows of X are in the likelihood: not those of weight 0, or of no trials."""
        weights = counted_weights(self.model, self.more)
        if weights is None:
            return np.ones(self.likelihood.n_rows, bool)
        return as_vector(weights, "sample_weight") > 0

    @cached_property
    def trials(self) -> Vector | None:
        """What each y is out of, if it counts successes."""
        family, data = self.likelihood.family, self.likelihood.data
        if family.size is None:
            return None
        return data.per_row.get(family.size, np.ones(len(data.y)))

    @property
    def has_frame(self) -> bool:
        return self.formula is not None and len(self._data) == 1

    def frame_and_kept(self, purpose: str) -> tuple[Any, Vector]:
        """A formula's frame, and which of its rows the fit used."""
        if not self.has_frame:
            raise InputError(
                f"A formula's columns {purpose}, so pass its frame, and not the columns "
                "that it makes."
            )
        return self._data[0], self._kept

    @cached_property
    def _kept(self) -> Vector:
        return self.formula.read(self._data[0], self.given).kept

    def positions(self) -> Vector:
        """Where each row of X stands in the data that the user gave."""
        if not self.has_frame:
            return np.arange(len(self.counted))
        return np.flatnonzero(self._kept)
