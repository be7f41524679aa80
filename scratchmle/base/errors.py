"""The errors and warnings that scratchmle raises."""

import sys
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np


class InputError(ValueError):
    """The data or an option cannot be used. The message names the cause and cure.

    It is a ValueError. The model keeps any earlier fit.

    Examples
    --------
    >>> import scratchmle as mle
    >>> mle.distributions.Poisson().fit([2, -1])  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    scratchmle.base.errors.InputError: x must be ...
    """


class InputTypeError(InputError, TypeError):
    """The data holds an object that is neither a number nor text.

    It is both an InputError and a TypeError.

    Examples
    --------
    >>> import scratchmle as mle
    >>> mle.distributions.Normal().fit([1, {}])  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    scratchmle.base.errors.InputTypeError: ...
    """


class SingleClassError(InputError):
    """y has too few classes to tell apart.

    Examples
    --------
    >>> import scratchmle as mle
    >>> model = mle.LogisticRegression()
    >>> model.fit([[1], [2]], [1, 1])  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    scratchmle.base.errors.SingleClassError: ...
    """


class NotFittedError(ValueError, AttributeError):
    """The model was used before `fit`.

    It is an AttributeError too, so `hasattr(model, "coef_")` is False until then.

    Examples
    --------
    >>> import scratchmle as mle
    >>> try:
    ...     mle.LogisticRegression().coef_
    ... except mle.NotFittedError as error:
    ...     print(error)
    This LogisticRegression is not fitted yet. Call fit first.
    """


class FitError(RuntimeError):
    """A fit failed, though its data and options were valid.

    Catch it to handle both ConvergenceError and NoMaximumError.

    Attributes
    ----------
    trace : Trace or None
        The steps that were taken, if any.

    Examples
    --------
    >>> import scratchmle as mle
    >>> X, y = [[1], [2], [3], [4]], [0, 0, 1, 1]
    >>> try:
    ...     mle.LogisticRegression().fit(X, y)
    ... except mle.FitError as error:
    ...     print(type(error).__name__)
    SeparationError
    """

    trace: Any = None


class ConvergenceError(FitError):
    """The optimiser stopped before it reached the maximum.

    Its `trace` shows whether it was still climbing, and so needs a larger `max_iter`.

    Examples
    --------
    >>> import scratchmle as mle
    >>> X, y = [[1], [2], [3], [4], [5], [6]], [0, 0, 1, 0, 1, 1]
    >>> try:
    ...     mle.LogisticRegression(max_iter=2).fit(X, y)
    ... except mle.ConvergenceError as error:
    ...     print(len(error.trace) - 1, "steps")
    2 steps
    """


class NoMaximumError(FitError, ValueError):
    """The likelihood has no unique, finite maximum.

    No solver can help. The cure is more data, a simpler model or a prior.

    Parameters
    ----------
    message : str
        The cause and the cure.
    columns, limit : optional
        As below.

    Attributes
    ----------
    columns : list of str
        The columns or parameters to blame.
    limit : model or None
        Where the likelihood tends to that of a simpler model, that model, fitted.

    Examples
    --------
    >>> import scratchmle as mle
    >>> try:
    ...     mle.distributions.Gamma().fit([3, 3, 3])
    ... except mle.NoMaximumError as error:
    ...     print(error.columns)
    ['shape']
    """

    def __init__(
        self, message: str, columns: Iterable[str] = (), limit: Any = None
    ) -> None:
        super().__init__(message)
        self.columns = list(columns)
        self.limit = limit


class SeparationError(NoMaximumError):
    """Some rows can be predicted perfectly, so a coefficient runs to infinity.

    A prior on the slopes, such as `alpha=1`, gives the likelihood a top.

    Examples
    --------
    >>> import scratchmle as mle
    >>> X, y = [[1], [2], [3], [4]], [0, 0, 1, 1]
    >>> try:
    ...     mle.LogisticRegression().fit(X, y)
    ... except mle.SeparationError as error:
    ...     print(error.columns)
    ['x0']
    """


class CollinearityError(NoMaximumError):
    """Some columns repeat one another, so their coefficients cannot be told apart.

    The top of the likelihood is a level ridge. Drop one of them, or add a prior.

    Examples
    --------
    >>> import scratchmle as mle
    >>> X, y = [[1, 2], [2, 4], [3, 6], [4, 8]], [1, 3, 2, 5]
    >>> try:
    ...     mle.LinearRegression().fit(X, y)
    ... except mle.CollinearityError as error:
    ...     print(error.columns)
    ['x0', 'x1']
    """


class BoundaryWarning(UserWarning):
    """The maximum lies on the edge of a parameter's range.

    ℓ need not be level there, so the usual standard error does not apply.
    `result_.boundary` names the parameter.

    Examples
    --------
    >>> import warnings
    >>> import scratchmle as mle
    >>> with warnings.catch_warnings(record=True, action="always") as heard:
    ...     coin = mle.distributions.Bernoulli().fit([1, 1, 1])
    >>> heard[0].category.__name__, coin.p_
    ('BoundaryWarning', 1.0)
    """


class MissingReplicatesWarning(UserWarning):
    """Some bootstrap replicates had no maximum, and were left out.

    Those tend to be the extreme ones, so the intervals may be too narrow.

    Examples
    --------
    >>> import warnings
    >>> import scratchmle as mle
    >>> x = [1, 1, 2]  # a resample may hold only one value
    >>> fit = mle.distributions.Gamma().fit(x)
    >>> with warnings.catch_warnings(record=True, action="always") as heard:
    ...     boot = mle.bootstrap(fit, x, n_boot=50, progress=False)
    >>> heard[0].category.__name__
    'MissingReplicatesWarning'
    """


class SlowBackendWarning(UserWarning):
    """A compiled kernel is missing, or disagrees with NumPy, which runs in its place.

    They disagree once you edit a formula, and your edit is what runs.

    Examples
    --------
    To choose NumPy yourself, and hear no warning:

    >>> import scratchmle as mle
    >>> X, y = [[1], [2], [3], [4], [5], [6]], [0, 0, 1, 0, 1, 1]
    >>> mle.LogisticRegression(backend="numpy").fit(X, y).backend_
    'numpy'
    """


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
