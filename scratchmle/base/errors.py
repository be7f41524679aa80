"""The errors and warnings that scratchmle raises."""

import sys
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np


class InputError(ValueError):
    """The data or an option cannot be used. The message names the cause and cure."""


class InputTypeError(InputError, TypeError):
    """The data holds an object that is neither a number nor text."""


class SingleClassError(InputError):
    """y has too few classes to tell apart."""


class NotFittedError(ValueError, AttributeError):
    """The model was used before `fit`."""


class FitError(RuntimeError):
    """A fit failed. `trace` holds the steps that were taken, if any."""

    trace: Any = None


class ConvergenceError(FitError):
    """The optimiser stopped before it reached the maximum."""


class NoMaximumError(FitError, ValueError):
    """The likelihood has no unique, finite maximum.

    `columns` names the columns or parameters to blame. Where the likelihood tends to
    that of a simpler model, `limit` is that model, fitted.
    """

    def __init__(
        self, message: str, columns: Iterable[str] = (), limit: Any = None
    ) -> None:
        super().__init__(message)
        self.columns = list(columns)
        self.limit = limit


class SeparationError(NoMaximumError):
    """Some rows can be predicted perfectly, so a coefficient runs to infinity."""


class CollinearityError(NoMaximumError):
    """Some columns repeat one another, so their coefficients cannot be told apart."""


class BoundaryWarning(UserWarning):
    """The maximum lies on the edge of a parameter's range."""


class MissingReplicatesWarning(UserWarning):
    """Some bootstrap replicates had no maximum, and were left out."""


class SlowBackendWarning(UserWarning):
    """A compiled kernel is missing, or disagrees with NumPy, which runs in its place."""


def warn(message: str, category: type[Warning]) -> None:
    """Warn at the user's own line, however deep in the package we are."""
    # NumPy's frames are those of its errstate decorator.
    packages = str(Path(__file__).parents[1]), str(Path(np.__file__).parent)
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_code.co_filename.startswith(packages):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, category, stacklevel=level)


def listing(items: Any, most: int = 5) -> str:
    """'a', 'b', 'c' and 4 more: the first few of some names or rows, for a message."""
    shown = [
        repr(item.item() if hasattr(item, "item") else item) for item in items[:most]
    ]
    rest = len(items) - len(shown)
    return ", ".join(shown) + (f" and {rest:,} more" if rest else "")
