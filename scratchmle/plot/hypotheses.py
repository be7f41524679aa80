"""The Wald, score and likelihood-ratio tests, as three measurements of one curve."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..base.errors import InputError
from ..base.estimator import Estimator
from ..inference.chi_square import TestResult
from ..inference.hypotheses import lr_test, score_test, wald_test
from ..inference.revisit import read_null, result_of
from .landscape import Landscape
from .style import COLORS, GREY, INK, Axes, axes, legend


def three_tests(
    model: Estimator,
    *data: Any,
    null: Mapping[str, float] | None = None,
    limits: ArrayLike | None = None,
    ax: "Axes | None" = None,
    **more: Any,
) -> Axes:
    """The Wald, likelihood-ratio and score tests, drawn on one curve.

    They ask how far the null is from the estimate, how much lower, and how steep. On a
    parabola all three would agree.

    Parameters
    ----------
    model : estimator
        A fitted model.
    *data : array
        The data of the fit, as `model.likelihood` takes it.
    null : dict
        One parameter and its value, such as {"age": 0}. The others are maximised over
        at each point.
    limits : (low, high), optional
        The ends of the x axis.
    ax : matplotlib Axes, optional
        Where to draw. By default, a new figure.
    **more : array
        The rest of that data, by name, such as `sample_weight`.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> import matplotlib.pyplot as plt
    >>> import scratchmle as mle
    >>> tosses = [1, 1, 0, 1, 0, 1, 1, 1]
    >>> coin = mle.distributions.Bernoulli().fit(tosses)
    >>> ax = mle.plot.three_tests(coin, tosses, null={"p": 0.5})
    >>> plt.close(ax.figure)
    """
    result = result_of(model)
    held = read_null(result, null)
    if len(held) > 1 or not np.isfinite(list(held.values())).all():
        raise InputError(
            "One curve has room for one parameter at a finite value, such as "
            f"null={{'age': 0}}, not {null!r}. Use lr_test for that."
        )
    wald, ratio, score = (
        test(model, *data, null=null, **more)
        for test in (wald_test, lr_test, score_test)
    )
    land = Landscape(model, data, more, [result.names[j] for j in held])
    (estimate,), (at,) = land.estimate, held.values()
    if limits is None:
        reach = max(1.4 * abs(estimate - at), np.ptp(land.view()) / 20)
        limits = np.clip([estimate - reach, estimate + reach], *land.bounds[0])
    lines, heights = land.grid(limits)

    top, foot = land.height([estimate]), land.height([at])
    if not np.isfinite(foot):
        raise InputError("The data is impossible under this null, so it has no height.")
    width = np.ptp(lines[0])
    nudge = np.copysign(1e-6 * width, lines[0].mean() - at)  # inward, if at a bound
    slope = (land.height([at + nudge]) - foot) / nudge
    run = np.clip(at + np.array([-1, 1]) * width / 8, *land.bounds[0]) - at

    ax = axes(ax)
    land.draw_curve(ax, lines, heights)
    ax.plot([estimate] * 2, [foot, top], color=GREY, linestyle=":", linewidth=1)
    shown = [
        *ax.plot([at, estimate], [foot] * 2, **_look(2, "--", wald, "how far")),
        *ax.plot([at] * 2, [foot, top], **_look(1, "-", ratio, "how much lower")),
        *ax.plot(at + run, foot + slope * run, **_look(3, "-", score, "how steep")),
        *ax.plot(estimate, top, "o", color=INK, label=f"estimate, {estimate:.4g}"),
        *ax.plot(at, foot, "o", color=INK, mfc="white", label=f"null, {at:.4g}"),
    ]
    ax.plot([at, estimate], [top] * 2, color=GREY, linestyle=":", linewidth=1)
    # For the legend.
    ax.set_ylim(bottom=min(ax.get_ylim()[0], foot - 0.6 * (top - foot)))
    legend(ax, shown)
    return ax


def _look(k: int, dashes: str, test: TestResult, measures: str) -> dict[str, Any]:
    label = f"{test.name} ({measures}): {test.statistic:.3g}, p = {test.pvalue:.2g}"
    return {"color": COLORS[k], "linestyle": dashes, "linewidth": 2.5, "label": label}
