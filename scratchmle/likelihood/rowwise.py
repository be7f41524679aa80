"""Each row's derivatives, for a family that gives its log-likelihood alone."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from ..base.types import Term, Vector
from .autodiff.evaluate import evaluate
from .autodiff.forms import Form
from .autodiff.run import CannotFollow, Run
from .autodiff.tracked import Tracked
from .numerical import UNDEFINED, bend_from, slope_from

# Each row's ℓ, its slope in each argument, and its curvature in each pair [a][b], b ≤ a.
Terms: TypeAlias = tuple[Vector, list[Any], list[list[Any]]]
Call: TypeAlias = Callable[
    [Callable, list], Any
]  # (function, arguments) ↦ each row's ℓ


@np.errstate(all="ignore")
def row_derivatives(call: Call, function: Callable, at: Sequence[Term]) -> Terms:
    """Exact where the function can be followed, and otherwise by differences."""
    try:
        for is_careful in False, True:
            value, slopes, curvatures = exact_terms(call, function, at, is_careful)
            everything = sum(slopes) + sum(map(sum, curvatures))
            if (np.isfinite(everything) | ~np.isfinite(value)).all():
                return value, slopes, curvatures
    except CannotFollow:
        pass
    return _by_differences(lambda arguments: call(function, arguments), at)


def exact_terms(
    call: Call, function: Callable, at: Sequence[Term], is_careful: bool = False
) -> Terms:
    """A row depends on its own η alone, so all of η can be one form."""
    run = Run(2, is_careful, makes_forms=False)
    forms = [Form([j], np.ones(1)) for j in range(len(at))]

    def on_jets(f: Callable) -> Any:
        pairs = zip(map(np.float64, at), forms, strict=True)
        return call(f, [Tracked(value, {a: 1.0}, {}, run) for value, a in pairs])

    jet = evaluate(on_jets, function, run)
    zero = np.zeros(jet.value.shape)
    slopes = [zero + jet.slopes.get(a, 0) for a in forms]
    curvatures = [
        [zero + jet.curvatures.get((max(a, b), min(a, b)), 0) for b in forms[: i + 1]]
        for i, a in enumerate(forms)
    ]
    return jet.value, slopes, curvatures


def _by_differences(f: Callable[[list], Vector], at: Sequence[Term]) -> Terms:
    here = f(list(at))

    def along(steps: dict[int, float]) -> tuple[Vector, Vector]:
        def moved(t: int) -> Vector:
            try:
                return f([x + t * steps.get(j, 0) for j, x in enumerate(at)])
            except UNDEFINED:
                return here * np.nan

        stencil = [moved(t) for t in (1, -1, 2, -2)]
        return slope_from(*stencil), bend_from(here, *stencil)

    def best_step(j: int) -> float:
        """The one at which halving it changes the answer least."""
        size = float(np.max(np.abs(at[j])))
        steps = max(size, 1.0) / 4.0 ** np.arange(2, 12)
        if 0 < size < 1e-2:  # it may be small by its unit, or by chance
            steps = np.append(steps, size / 4.0 ** np.arange(2, 7))
        errors = []
        for h in steps:
            long, short = along({j: h})[1], 4 * along({j: h / 2})[1]
            rounding = 1e-15 * np.abs(here).sum()
            errors.append((np.abs(long - short).sum() + rounding) / h**2)
        return float(steps[np.argmin(np.nan_to_num(errors, nan=np.inf))] / 2)

    h = [best_step(j) for j in range(len(at))]
    rises, bends = zip(*(along({j: h[j]}) for j in range(len(at))), strict=True)
    curvatures = []
    for a in range(len(at)):
        # (a + b)ᵀH(a + b) = aᵀHa + bᵀHb + 2aᵀHb
        crossed = [
            (along({a: h[a], b: h[b]})[1] - bends[a] - bends[b]) / (2 * h[a] * h[b])
            for b in range(a)
        ]
        curvatures.append([*crossed, bends[a] / h[a] ** 2])
    return here, [rise / step for rise, step in zip(rises, h, strict=True)], curvatures
