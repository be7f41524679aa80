"""A Gaussian mixture over its data, and the steps by which EM reaches it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike

from ..base.columns import select_columns
from ..base.errors import InputError
from ..base.options import check_count
from ..base.types import Matrix, Vector
from ..distributions.gaussian_mixture import GaussianMixture, e_step
from ..distributions.mixture.parameters import Mixture, unflatten
from ..inference.revisit import likelihood_of_fit
from .optimisers import MOST_FRAMES
from .style import DASHES, INK, Axes, File, axes, label_axes, legend, look, save_gif

MOST_BARS = 80
MOST_DOTS = 5000  # beyond which only some rows are drawn
THIN_LINE: dict[str, Any] = {"linewidth": 1, "label": None}
HELD = 0.5, 0.95  # the shares of a component that its two ellipses hold


def mixture(
    model: GaussianMixture,
    X: ArrayLike,
    *,
    sample_weight: ArrayLike | None = None,
    columns: Any = None,
    bins: int | None = None,
    ax: "Axes | None" = None,
) -> Axes:
    """A mixture's components over its data, with the rows shared out among them.

    For one column, each bar of the histogram is split by the responsibilities, under each
    component's curve and their sum. For two, a dot blends its components' colours, and
    ellipses hold 50% and 95% of each.

    Parameters
    ----------
    model : GaussianMixture
        A fitted mixture.
    X : array or frame of shape (n,) or (n, d)
        The data of the fit.
    sample_weight : array of shape (n,), optional
        The weights of the fit.
    columns : str, int or list, optional
        One or two columns to draw, by name or position. By default, the first two.
    bins : int, optional
        For one column, the number of bars. By default it is chosen from the data.
    ax : matplotlib Axes, optional
        Where to draw. By default, a new figure.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> import matplotlib.pyplot as plt
    >>> import scratchmle as mle
    >>> x = [1, 2, 3, 17, 19, 21, 23]
    >>> ax = mle.plot.mixture(mle.distributions.GaussianMixture(2).fit(x), x)
    >>> plt.close(ax.figure)
    """
    scene = Scene(model, X, sample_weight, columns, bins)
    ax = axes(ax)
    scene.draw(ax, scene.fitted)
    return ax


def animate_em(
    model: GaussianMixture,
    X: ArrayLike,
    *,
    file: File,
    sample_weight: ArrayLike | None = None,
    columns: Any = None,
    bins: int | None = None,
    fps: float = 3,
) -> Path:
    """Save `mixture` as a GIF, at each step of the fit's trace.

    The colours are the E step for the curves that are shown. The next frame's curves are
    the M step for those colours. A long climb skips more and more steps.

    Parameters
    ----------
    model : GaussianMixture
        A fitted mixture. Give it a poor `start` to see EM work hard.
    X : array or frame of shape (n,) or (n, d)
        The data of the fit.
    file : str or path
        The .gif to write.
    sample_weight : array of shape (n,), optional
        The weights of the fit.
    columns : str, int or list, optional
        One or two columns to draw, by name or position. By default, the first two.
    bins : int, optional
        For one column, the number of bars. By default it is chosen from the data.
    fps : float, default=3
        Frames per second.

    Returns
    -------
    pathlib.Path
        The file.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> import scratchmle as mle
    >>> x = [1, 2, 3, 17, 19, 21, 23]
    >>> model = mle.distributions.GaussianMixture(2, start={"means": [1, 9]}).fit(x)
    >>> with TemporaryDirectory() as folder:
    ...     mle.plot.animate_em(model, x, file=f"{folder}/em.gif").name
    'em.gif'
    """

    def film(ax: Axes) -> Iterator[None]:
        scene, trace = (
            Scene(model, X, sample_weight, columns, bins),
            model.result_.trace,
        )
        steps: Vector = np.arange(len(trace))
        if len(trace) > MOST_FRAMES:
            steps = np.unique(np.geomspace(1, len(trace), MOST_FRAMES).round()) - 1
        shape = scene.fitted.means.shape
        frames = {int(k): unflatten(trace.rows[int(k)][0], *shape) for k in steps}
        scene.in_view += frames.values()
        for step, shown in frames.items():
            _, loglik, _, stage = trace.rows[step]
            for artist in [*ax.lines, *ax.collections, *ax.patches]:
                artist.remove()
            scene.draw(ax, shown)
            how = f"step {step}, by {stage}" if step else "the start"
            ax.set_title(f"{how}: log-likelihood {loglik:.2f}")
            yield

    return save_gif(file, fps, film)


class Scene:
    """The data and the view, which stay the same from one frame to the next."""

    def __init__(
        self, model: Any, X: Any, sample_weight: Any, columns: Any, bins: int | None
    ) -> None:
        if not isinstance(model, GaussianMixture):
            raise InputError(
                f"This plot needs a fitted GaussianMixture, not a {type(model).__name__}."
            )
        more = {"sample_weight": sample_weight}
        likelihood: Any = likelihood_of_fit(model, (X,), more, needs_groups=False)
        points = likelihood.points
        self.X, self.weights = points.X + points.centre, points.weights
        self.fitted = Mixture(model.weights_, model.means_, model.covariances_)
        self.in_view = [self.fitted]  # those whose peaks the view has room for
        self.places = _places(points.data.X, columns)
        self.names = [points.data.X.names[j] for j in self.places]
        if points.data.X.columns is None and self.X.shape[1] == 1:
            self.names = [str(getattr(X, "name", None) or "x")]
        if bins is not None:
            check_count("bins", bins)
        if len(self.places) == 1:
            self.edges = self._edges(self.X[:, self.places[0]], bins, points.data.n)
        elif len(self.X) > MOST_DOTS:
            some = np.random.default_rng(0).choice(
                len(self.X), MOST_DOTS, replace=False
            )
            self.X, self.weights = self.X[some], self.weights[some]

    def draw(self, ax: Axes, whole: Mixture) -> None:
        with np.errstate(all="ignore"):
            r = e_step(self.X, whole)[1]
        draw = self._draw_curves if len(self.places) == 1 else self._draw_ellipses
        entries = draw(ax, self._margin(whole), r)
        # Under the Axes, since in a film no corner is sure to stay empty.
        under = {
            "loc": "upper center",
            "bbox_to_anchor": (0.5, 0),
            "borderaxespad": 3.6,
        }
        legend(ax, entries, ncols=3, fontsize="medium", **under)

    def _margin(self, whole: Mixture) -> Mixture:
        """The mixture of the columns that are drawn."""
        covariances = whole.covariances[:, self.places][:, :, self.places]
        return Mixture(whole.weights, whole.means[:, self.places], covariances)

    def _edges(self, x: Vector, bins: int | None, n: float) -> Vector:
        """Scott's width, for the components and not for the whole spread."""
        if bins is not None:
            return np.histogram_bin_edges(x, bins)
        sd = self.fitted.weights @ self._margin(self.fitted).deviations[:, 0]
        span, values = np.ptp(x), np.unique(x)
        width = span / np.clip(span / (3.5 * sd / np.cbrt(n)), 10, MOST_BARS)
        step = np.diff(values).min()  # if x is rounded, each bar holds as many values
        width = step * max(1, round(width / step))
        return (
            values[0] - step / 2 + width * np.arange(np.ceil((span + step) / width) + 1)
        )

    def _draw_curves(self, ax: Axes, shown: Mixture, r: Matrix) -> list[Any]:
        x, edges = self.X[:, self.places[0]], self.edges
        margin = 0.05 * np.ptp(edges)
        ends = edges[0] - margin, edges[-1] + margin
        near_means = shown.means + shown.deviations * np.linspace(-4, 4, 81)
        grid = np.sort(np.append(np.linspace(*ends, 501), near_means.clip(*ends)))
        loglik, shares = e_step(grid[:, None], shown)
        total, stacked, entries = np.exp(loglik), np.zeros(len(edges) - 1), []
        for k in range(len(shown.weights)):
            bars = np.histogram(x, edges, weights=self.weights * r[:, k])[0]
            bars = bars / self.weights.sum() / np.diff(edges)
            style = {"color": look(k)["color"], "alpha": 0.3, "linewidth": 0}
            ax.stairs(stacked + bars, edges, baseline=stacked, fill=True, **style)
            stacked = stacked + bars
            entries += ax.plot(grid, total * shares[:, k], **_line(k, shown))
        entries += ax.plot(grid, total, color=INK, linewidth=1, label="their sum")
        # A narrow component may be far taller than any bar. The bars set the view.
        curves = map(self._margin, self.in_view)
        peak = np.exp(max(e_step(curve.means, curve)[0].max() for curve in curves))
        ax.set(
            xlim=ends, ylim=(0, 1.08 * np.clip(peak, stacked.max(), 2 * stacked.max()))
        )
        label_axes(ax, self.names[0], "density")
        return entries

    def _draw_ellipses(self, ax: Axes, shown: Mixture, r: Matrix) -> list[Any]:
        from matplotlib.colors import to_rgba_array

        x, y = self.X[:, self.places].T
        colors = to_rgba_array([look(k)["color"] for k in range(r.shape[1])])
        area = np.clip(4000 / len(x), 3, 20) * self.weights / self.weights.mean()
        ax.scatter(x, y, area, (r @ colors).clip(0, 1), alpha=0.6, linewidths=0)
        entries = []
        for k, mean in enumerate(shown.means):
            inner, outer = (_ellipse(shown, k, share) for share in HELD)
            ax.plot(*inner.T, **_line(k, shown) | THIN_LINE)
            entries += ax.plot(*outer.T, **_line(k, shown))
            ax.plot(*mean, markeredgecolor=INK, markersize=8, **look(k))
        fitted = self._margin(self.fitted)
        rims = [_ellipse(fitted, k, HELD[1]) for k in range(len(fitted.weights))]
        seen = np.vstack([self.X[:, self.places], *rims])
        margin = 0.05 * np.ptp(seen, axis=0)
        xlim, ylim = zip(
            seen.min(axis=0) - margin, seen.max(axis=0) + margin, strict=True
        )
        ax.set(xlim=xlim, ylim=ylim)
        label_axes(ax, *self.names)
        return entries


def _places(X: Any, columns: Any) -> list[int]:
    """In the order that they were given in."""
    if columns is None:
        return list(range(len(X.names)))[:2]
    chosen = [columns] if np.ndim(columns) == 0 else list(columns)
    places = [select_columns(X, [column], "columns")[0] for column in chosen]
    if not 1 <= len(set(places)) == len(places) <= 2:
        raise InputError(f"columns must name one column of X, or two, not {columns!r}.")
    return places


def _ellipse(shown: Mixture, k: int, share: float) -> Matrix:
    """μ + L·z, for z on the circle that holds this share of a standard normal."""
    angles, radius = (
        np.linspace(0, 2 * np.pi, 121),
        scipy.special.chdtri(2, 1 - share) ** 0.5,
    )
    z = radius * np.column_stack([np.cos(angles), np.sin(angles)])
    return shown.means[k] + z @ np.linalg.cholesky(shown.covariances[k]).T


def _line(k: int, shown: Mixture) -> dict[str, Any]:
    return {
        "color": look(k)["color"],
        "linestyle": DASHES[k % len(DASHES)],
        "linewidth": 2,
        "label": f"{k}: weight {shown.weights[k]:.2f}",
    }
