"""The height of a fitted model's log-likelihood over one or two of its parameters.

At each point the other parameters take their best values, which gives the profile
likelihood. Holding them at the estimate instead would draw a peak that is too narrow.
"""

import math
from typing import Any

import numpy as np
import scipy

from ..base.errors import FitError, InputError, listing
from ..base.types import Matrix, Vector
from ..inference.restricted import Revisit
from ..inference.revisit import any_result
from .style import COLORS, Axes, label_axes

# From the foot to the top. The darkest still lets a line in any of COLORS be seen.
SHADES = ("#86A9BD", "#A9D3C5", "#E3EFC0", "#FFF8CF")


def round_drops(depth: float, count: int = 6) -> Vector:
    """The largest numbers of the series 1, 2, 5, 10, ... that are at most `depth`."""
    powers = 10.0 ** (math.floor(math.log10(depth)) - np.arange(count))
    series = np.outer(powers, [5, 2, 1]).ravel()
    return series[series <= depth][:count]


def pick(names: list[str], params: Any) -> list[str]:
    """The parameters that the user named: one name, or several."""
    chosen = [params] if np.ndim(params) == 0 else list(params)
    chosen = [names[names.index(name)] if name in names else name for name in chosen]
    if not chosen or not set(chosen) <= set(names) or len(set(chosen)) < len(chosen):
        raise InputError(
            f"params must be distinct names from {listing(names, 12)}, not {params!r}."
        )
    return chosen


class Landscape:
    """What the fit climbed: ℓ, plus the log-prior if the likelihood carries one."""

    def __init__(self, model: Any, data: tuple, more: dict, params: Any) -> None:
        self.result = result = any_result(model)
        self.fit = Revisit(model, data, more, for_picture=True)
        if not result.names:
            raise InputError(
                "Every parameter is held fixed. Leave one free to plot it."
            )

        if params is None:
            finite = np.flatnonzero(np.isfinite(result.params))
            params = [result.names[j] for j in finite[:2]] or result.names[0]
        self.names = pick(result.names, params)
        if len(self.names) > 2:
            raise InputError("A plot has room for two params at most. Name fewer.")
        self.places = [result.names.index(name) for name in self.names]
        self.estimate = result.params[self.places]
        if not np.isfinite(self.estimate).all():
            name = self.names[np.isfinite(self.estimate).argmin()]
            raise InputError(
                f"The estimate of {name!r} is not finite, so it has no "
                "place on an axis. Choose other params."
            )
        self.bounds = np.array(
            [result.bounds.get(name, (-np.inf, np.inf)) for name in self.names]
        )

        self.is_profile = len(self.names) < len(result.names)
        self.title = "log-posterior" if self.fit.likelihood.prior else "log-likelihood"
        if self.is_profile:
            self.title = f"profile {self.title}"
        self._last = self.fit.phi

    @np.errstate(all="ignore")  # far from the data, −∞ is the right answer
    def height(self, point: Any) -> float:
        """The most that can be reached with the plotted parameters at `point`."""
        if not self.is_profile:  # nothing is left to climb
            likelihood, theta = (
                self.fit.likelihood,
                np.take(point, np.argsort(self.places)),
            )
            return likelihood.log_posterior(likelihood.to_user.inverse(theta), 0).value
        held = dict(zip(self.places, point, strict=True))
        try:  # the last point was a neighbour, so its top is a good start
            self._last, height = self.fit.holding(held, self._last)
        except FitError:  # the others have no maximum here, which leaves a gap
            return math.nan
        return height

    def view(self, level: float = 0.95) -> Matrix:
        """A (low, high) for each plotted parameter that takes in the whole peak."""
        wider = 1 - max((1 - level) / 50, 1e-15)
        ends = self.result.conf_int(wider)[self.places]
        for j in np.flatnonzero(~np.isfinite(ends).all(axis=1)):  # no standard error
            ends[j] = self._foot(j, -1), self._foot(j, 1)
        return ends

    def _foot(self, j: Any, direction: int) -> float:
        """Walk along one axis, in growing strides, until the height has dropped by 5."""
        point, top = self.estimate.copy(), self.height(self.estimate)
        for reach in (abs(point[j]) or 1) * np.geomspace(1e-6, 100, 54):
            point[j] = np.clip(self.estimate[j] + direction * reach, *self.bounds[j])
            if not self.height(point) > top - 5:
                break
        return point[j]

    def grid(self, limits: Any) -> tuple[list[Vector], Matrix]:
        """The points along each axis, and the heights, masked where there are none."""
        ends = self._read_limits(limits)
        count = 101 if len(ends) == 1 else 25 if self.is_profile else 61
        lines = [np.linspace(low, high, count) for low, high in ends]
        points = np.stack(np.meshgrid(*lines), axis=-1)
        heights = np.apply_along_axis(self.height, -1, points)
        if not np.isfinite(heights).any():
            raise InputError("The likelihood is zero everywhere within these limits.")
        if len(lines) == 2 and self.is_profile and np.isfinite(heights).all():
            # Each height cost a fit, so they are few. A thin ridge would slip between them.
            spline = scipy.interpolate.RectBivariateSpline(*lines, heights.T)
            lines = [np.linspace(low, high, 201) for low, high in ends]
            heights = spline(*lines).T
        return lines, np.ma.masked_invalid(heights)

    def _read_limits(self, limits: Any) -> Matrix:
        try:
            ends = np.array(limits, dtype=float).reshape(len(self.names), 2)
        except (TypeError, ValueError):
            ends = np.array([[np.nan, np.nan]])
        if not (np.isfinite(ends).all() and (ends[:, 0] < ends[:, 1]).all()):
            raise InputError(
                f"limits must hold a (low, high) for each of {listing(self.names)}, "
                f"not {limits!r}."
            )
        return ends

    def draw_curve(self, ax: Axes, lines: list[Vector], heights: Vector) -> None:
        ax.plot(lines[0], heights, color=COLORS[0], linewidth=2)
        ax.ticklabel_format(axis="y", useOffset=False)
        label_axes(ax, self.names[0], self.title)

    def draw_contours(self, ax: Axes, lines: list[Vector], heights: Matrix) -> None:
        from matplotlib.colors import LinearSegmentedColormap

        (x, y), top = lines, heights.max()
        if x[0] <= self.estimate[0] <= x[-1] and y[0] <= self.estimate[1] <= y[-1]:
            top = np.fmax(
                top, self.height(self.estimate)
            )  # it lies between grid points
        depth = np.quantile(top - np.ma.compressed(heights), 0.95) or 1.0
        levels = [*-round_drops(depth), 0]
        shades = LinearSegmentedColormap.from_list("", SHADES)
        colors = shades(np.linspace(0, 1, len(levels)))
        bands = ax.contourf(x, y, heights - top, levels, colors=colors, extend="min")
        outline: dict[str, Any] = {"linewidths": 0.5, "linestyles": "-", "alpha": 0.6}
        ax.contour(x, y, heights - top, levels[:-1], colors="#51666F", **outline)
        bar = ax.figure.colorbar(bands, ax=ax, extendrect=True, pad=0.02)
        bar.set_ticks(levels, labels=[f"{z:,g}".replace("-", "−") for z in levels])
        bar.set_label(f"{self.title}, relative to the top")
        bar.ax.spines[:].set_visible(False)
        bar.ax.tick_params(labelsize="small")
        ax.set(xlim=(x[0], x[-1]), ylim=(y[0], y[-1]))
        label_axes(ax, *self.names)
