"""Where a classifier changes its mind."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from ..base.data import Data, read_classes
from ..base.errors import InputError
from ..base.types import Matrix, Vector
from ..models.naive_bayes import MultinomialNaiveBayes
from .style import INK, Axes, axes, label_axes, legend, look

PIXELS = 300  # along each side


class Predictor(Protocol):
    def predict(self, X: Any, /) -> ArrayLike: ...


def decision_boundary(
    model: Predictor,
    X: ArrayLike,
    y: ArrayLike | None = None,
    *,
    ax: "Axes | None" = None,
) -> Axes:
    """The rows of a two-column X, over the regions where `model` predicts each class.

    If the model has `predict_proba`, the shade deepens as it grows surer.

    Parameters
    ----------
    model : classifier
        Anything fitted that has `predict`, a pipeline too.
    X : array or frame of shape (n, 2)
        The rows to show.
    y : array of shape (n,)
        Each row's class.
    ax : matplotlib Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> import matplotlib.pyplot as plt
    >>> import scratchmle as mle
    >>> X, y = [[0, 1], [1, 3], [2, 0], [3, 2], [4, 4], [5, 1]], [0, 0, 0, 1, 1, 1]
    >>> model = mle.GaussianClassifier().fit(X, y)
    >>> ax = mle.plot.decision_boundary(model, X, y)
    >>> plt.close(ax.figure)
    """
    X, y = variables_of(model, X, y)
    data = read_plane(model, X, y)
    least = (
        0.0 if isinstance(model, MultinomialNaiveBayes) else -np.inf
    )  # it takes counts
    grid = grid_around(data, X, least)
    predicted = np.asarray(model.predict(grid))
    support = (predicted.reshape(-1, 1) == data.classes).astype(float)
    if hasattr(model, "predict_proba"):
        proba = np.asarray(model.predict_proba(grid))
        # `predict` has the last word: it may use another threshold, or reject a row.
        if (
            proba.shape == support.shape
            and ((proba * support).sum(axis=1) == proba.max(axis=1)).all()
        ):
            support = proba

    ax = axes(ax)
    draw_regions(ax, data, support)
    legend(ax, draw_rows(ax, data, np.full(len(data.y), 22)))
    return ax


def variables_of(model: Any, X: Any, y: Any) -> tuple[Any, Any]:
    """(X, y). For a formula's frame alone, X is its variables, in the rows of the fit."""
    formula = getattr(model, "__dict__", {}).get("_formula")
    if y is not None or formula is None:
        return X, y
    import pandas as pd

    rows = formula.read(X, {})
    columns = {
        name: formula.values_of(X, name)[rows.kept] for name in formula.variables
    }
    return pd.DataFrame(columns), rows.y


def read_plane(model: Any, X: Any, y: Any, sample_weight: Any = None) -> Data:
    data = read_classes(X, y, sample_weight, classes=getattr(model, "classes_", None))
    data.X.check_finite()
    if len(data.X.names) != 2:
        raise InputError(
            f"A plane has room for 2 columns, but X has {len(data.X.names)}. Fit the "
            "model to two columns, or to a pipeline that builds the rest from two."
        )
    return data


def grid_lines(data: Data) -> Matrix:
    """For each column, evenly spaced values that reach a little past the data."""
    values = data.X.values.astype(float)
    low, high = values.min(axis=0), values.max(axis=0)
    margin = np.where(high > low, 0.05 * (high - low), 0.5 + 0.05 * np.abs(low))
    return np.linspace(low - margin, high + margin, PIXELS).T


def grid_around(data: Data, X: Any, least: float = -np.inf) -> Any:
    """The grid's points as rows, in the kind of table that the model was given."""
    lines = np.maximum(grid_lines(data), least)
    columns = [values.ravel() for values in np.meshgrid(*lines)]
    if data.X.columns is None:
        return np.column_stack(columns)
    import narwhals as nw

    frame = nw.from_native(X, eager_only=True)
    named = dict(zip(frame.columns, columns, strict=True))
    return nw.from_dict(named, backend=frame.implementation).to_native()


def draw_regions(ax: Axes, data: Data, support: Matrix) -> None:
    """Tint and outline where each class leads. `support` has a column for each."""
    from matplotlib.colors import to_rgba_array

    x, y = grid_lines(data)
    support = support.reshape(PIXELS, PIXELS, -1)
    winner = support.argmax(axis=-1)
    second, first = np.moveaxis(np.sort(support)[..., -2:], -1, 0)
    lead = first - second

    colors = to_rgba_array([look(k)["color"] for k in range(len(data.classes))])
    image = colors[winner]
    image[..., 3] = (0.04 + 0.2 * lead) * (first > 0)
    extent = (x[0], x[-1], y[0], y[-1])
    ax.imshow(image, extent=extent, origin="lower", aspect="auto")
    for k in np.unique(winner):
        ahead = np.where(winner == k, lead, -lead)  # crosses 0 at the boundary
        ax.contour(x, y, ahead, [1e-12], colors=INK, linewidths=1, zorder=3)


def draw_rows(ax: Axes, data: Data, areas: Vector) -> list[Any]:
    """Scatter the rows by class, and return a legend's entries for the classes."""
    entries = []
    for k, label in enumerate(data.classes):
        rows = data.y == k
        x, y = data.X.values[rows].T
        ax.scatter(x, y, areas[rows], edgecolors="white", linewidths=0.3, **look(k))
        entries += ax.plot([], [], linestyle="none", label=str(label), **look(k))
        entries[-1].set_label(str(label))  # `plot` takes "" to mean no label
    label_axes(ax, *data.X.names)
    return entries
