"""Functions that act on each entry: look up the rule, and hand it to the chain rule."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import scipy

from .core import Jet, chain
from .forms import as_form, jacobian_of
from .rules import BINARY, CUMULATIVE, UNARY
from .run import AtBranchPoint, Run, kept, value_of

MANY_FORMS = 8  # their pairs would cost more than one form that stands for them all
WINDOW = 1e-3  # a test such as |ξ| < 10⁻⁶ stands for ξ = 0
COMPARISONS = ("less", "less_equal", "greater", "greater_equal", "equal", "not_equal")


@cache
def name_of(ufunc: np.ufunc) -> str:
    """Its name in the tables, which only NumPy's and SciPy's own functions have."""
    name = ufunc.__name__
    if getattr(np, name, None) is ufunc or getattr(scipy.special, name, None) is ufunc:
        return "power" if name == "float_power" else name
    return f"the function {name}"


def apply(ufunc: np.ufunc, operands: Sequence[Any], run: Run) -> Any:
    name = name_of(ufunc)
    values = [x.value if isinstance(x, Jet) else run.constant(x) for x in operands]
    if name == "power" and isinstance(operands[1], int | float) and operands[1] == 2:
        return apply(np.square, operands[:1], run)
    f = ufunc(*values)
    if name in BINARY:
        return _binary(name, f, operands, values, run)
    if name in UNARY:
        if name in ("absolute", "fabs"):
            check_no_tie(operands[0], 0.0, "abs")
        slope, bend = UNARY[name]
        d = slope(values[0], f)
        second = {(0, 0): bend(values[0], f, d)} if bend and run.order == 2 else {}
        return follow(f, operands, [d], second, values)
    if name in CUMULATIVE:
        if any(isinstance(x, Jet) for x in operands[:-1]):
            run.refuse(f"{name}, in any argument but its last")
        density, log_slope = CUMULATIVE[name]
        d = density(*values)
        second = {(0, 0): d * log_slope(*values)} if run.order == 2 else {}
        return follow(f, operands[-1:], [d], second, values)
    if name in COMPARISONS:
        x, y = operands
        check_no_tie(x, y, "a comparison")
        _check_no_window(x, y, run)
        return f
    if name in ("maximum", "minimum"):
        x, y = operands
        check_no_tie(x, y, name)
        return select((f == values[0]) | np.isnan(values[0]), x, y, run)
    if name in ("isfinite", "isinf", "isnan"):
        return f
    run.refuse(name)


def _binary(name: str, f: Any, operands: Sequence, values: list, run: Run) -> Jet:
    rule, (x, y) = BINARY[name], values
    second = {}
    if isinstance(operands[0], Jet) and isinstance(operands[1], Jet):
        inputs, first = operands, [rule["x"](x, y, f), rule["y"](x, y, f)]
        pairs = {"xx": (0, 0), "xy": (1, 0), "yy": (1, 1)}
    else:
        letter = "x" if isinstance(operands[0], Jet) else "y"
        inputs = operands[:1] if letter == "x" else operands[1:]
        slope = rule[letter](x, y, f)
        first = [kept(slope) if name == "multiply" else slope]
        pairs = {letter * 2: (0, 0)}
    if run.order == 2:
        second = {ij: rule[key](x, y, f) for key, ij in pairs.items() if key in rule}
    return follow(f, inputs, first, second, values)


def follow(
    f: Any, inputs: Sequence[Jet], first: list, second: dict, arguments: Sequence
) -> Jet:
    """`chain`, with the forms kept few. `arguments` has f's constants too."""
    run = inputs[0].run
    for x in inputs:
        if second:
            run.note_predictor(x)
        if len(x.slopes) > MANY_FORMS and run.makes_forms:
            as_form(x)
    if run.is_careful and f.ndim:
        # A row that θ cannot move has no derivative, whatever 0·∞ may say. An infinite
        # limit is such a row; so is x/0, and a dose of 0 raised to a power.
        is_given = np.zeros(f.shape, dtype=bool)
        for argument in arguments:
            is_given |= ~np.isfinite(argument)
            if not any(argument is x.value for x in inputs):
                is_given |= argument == 0
        is_limit = is_given & ~np.isfinite(f)
        live = [_moves(x) & ~is_limit for x in inputs]
        first = [np.where(live[i], d, 0) for i, d in enumerate(first)]
        second = {
            (i, j): np.where(live[i] & live[j], d, 0) for (i, j), d in second.items()
        }
    return chain(f, inputs, first, second)


def _moves(x: Jet) -> Any:
    """Which entries change with θ."""
    moves: Any = np.False_
    for form, slope in x.slopes.items():
        form_moves = (form.jacobian != 0).any(axis=-1)
        if not form.is_linear:  # it may bend, where it has no slope
            form_moves = form_moves | np.isfinite(x.value)
        moves = moves | ((slope != 0) & form_moves)
    for curvature in x.curvatures.values():
        moves = moves | (curvature != 0)
    return moves


def select(condition: Any, x: Any, y: Any, run: Run) -> Jet:
    """np.where. It picks derivatives as it picks values, so the other branch's NaN is lost."""
    kind = type(x if isinstance(x, Jet) else y)
    x, y = (z if isinstance(z, Jet) else Jet(run.constant(z), {}, {}) for z in (x, y))

    def pick(these: dict, those: dict) -> dict:
        return {
            key: np.where(condition, these.get(key, 0.0), those.get(key, 0.0))
            for key in these | those
        }

    value = np.where(condition, x.value, y.value)
    return kind(value, pick(x.slopes, y.slopes), pick(x.curvatures, y.curvatures), run)


def check_no_tie(x: Any, y: Any, what: str) -> None:
    """Refuse if x = y here but not nearby, as with `if power == 0:` or |x| at 0."""
    tied = np.equal(value_of(x), value_of(y))
    if tied.ndim:
        (x if isinstance(x, Jet) else y).run.has_branches = True
    if tied.any():
        gap = x - y
        if (jacobian_of(gap)[1][tied & np.isfinite(gap.value)] != 0).any():
            gap.run.refuse(f"{what}, just where its answer changes", AtBranchPoint)


def _check_no_window(x: Any, y: Any, run: Run) -> None:
    """Inside `if abs(xi) < 1e-6:` the formula has lost ξ, but the likelihood has not."""
    jet, limit = (x, y) if isinstance(x, Jet) else (y, x)
    are_numbers = jet.value.ndim == 0 and np.isscalar(limit)
    if are_numbers and abs(jet.value) < np.abs(limit) <= WINDOW:
        run.refuse("a comparison with a tiny number", AtBranchPoint)
