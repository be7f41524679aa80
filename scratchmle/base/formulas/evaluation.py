"""Running a factor's code step by step, so that new rows get the fit's means and knots."""

import ast
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from formulaic.transforms import TRANSFORMS

from ..errors import InputError
from .values import Categories

Span = tuple[int, int]  # where a step stands in the code
ARRAYS = (np.ndarray, pd.Series, pd.Index, pd.DataFrame)
CAN_OVERFLOW = (ast.Add, ast.Sub, ast.Mult, ast.Pow)
OWN_SCOPE = (ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


@dataclass
class Memory:
    states: dict[Span, dict[str, Any]] = field(default_factory=dict)  # of bs(x), say
    summaries: dict[Span, Any] = field(default_factory=dict)  # such as x.mean()


def evaluate(
    code: str,
    columns: dict[str, pd.Series],
    memory: Memory,
    learn: bool = False,
    extrapolate: bool = False,
) -> Any:
    """The value of the code. With `learn`, its summaries of the rows go into `memory`."""
    steps = _Steps(columns, memory, learn, extrapolate)
    with np.errstate(all="ignore"):  # NaN and infinity are reported later, by row
        return steps.run(steps.visit(ast.parse(code, mode="eval").body))


class _Steps(ast.NodeTransformer):
    """Replaces each step, innermost first, by a name that holds its value."""

    def __init__(
        self,
        columns: dict[str, pd.Series],
        memory: Memory,
        learn: bool,
        extrapolate: bool,
    ) -> None:
        self.memory, self.learn, self.extrapolate = memory, learn, extrapolate
        self.lengths = {len(column) for column in columns.values()}
        self.values: dict[str, Any] = dict(columns)

    def visit(self, node: Any) -> Any:
        if isinstance(node, OWN_SCOPE) or not self.inputs(node):
            return node
        is_size = isinstance(node, ast.Attribute) and node.attr == "size"
        if not (is_size or isinstance(node, ast.Call | ast.BinOp | ast.Subscript)):
            return self.generic_visit(node)
        span = node.col_offset, node.end_col_offset
        if span in self.memory.summaries:
            return self.named(self.memory.summaries[span])
        value = self.step(self.generic_visit(node), span)
        if self.learn and self.is_summary(value):
            self.remember(span, value)
        return self.named(value)

    def step(self, node: Any, span: Span) -> Any:
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
            function = FUNCTIONS.get(node.func.id)
            if getattr(function, "__is_stateful_transform__", False):
                return self.transform(node, function, span)
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
            for side in ("left", "right"):  # NumPy's True + True is True
                value = self.run(getattr(node, side))
                value = value.astype(int) if _kind(value) == "b" else value
                setattr(node, side, self.named(value))
        if isinstance(node, ast.Call) or isinstance(
            getattr(node, "op", 0), CAN_OVERFLOW
        ):
            return self.without_overflow(node)
        return self.run(node)

    def transform(self, node: ast.Call, function: Any, span: Span) -> Any:
        """One of formulaic's, which fills its state on the first call and then uses it."""

        def with_state(*args: Any, **options: Any) -> Any:
            if self.extrapolate and function is TRANSFORMS["bs"]:
                options.setdefault("extrapolation", "extend")
            state = self.memory.states.setdefault(span, {})
            return function(*args, **options, _state=state)

        floats = self.floats(node)
        node.func = self.named(with_state)
        return self.run(node, floats)

    def without_overflow(self, node: ast.expr) -> Any:
        """Whole numbers stay whole, for C(age + 1), unless floats give another answer."""
        # map and apply hand over Python's integers, which have no limit.
        method = getattr(getattr(node, "func", None), "attr", None)
        if method in ("map", "apply") or not (floats := self.floats(node)):
            return self.run(node)
        try:
            whole = self.run(node)
        except (ValueError, OverflowError):  # as for a negative power
            return self.run(node, floats)
        if _kind(whole) not in "biuf":
            return whole
        try:
            real = self.run(node, floats)
        except (TypeError, IndexError):  # the function takes whole numbers only
            return whole
        # Past 2⁵³ floats round, so there a difference alone is no sign of overflow.
        if _kind(whole) == "i" and max(map(_largest, [real, *floats.values()])) > 2**53:
            return real if _largest(real) >= 2**63 else whole
        return whole if np.array_equal(whole, real) else real

    def is_summary(self, value: Any) -> bool:
        if isinstance(value, ARRAYS):
            return self.lengths.isdisjoint(value.shape)
        return np.isscalar(value)

    def remember(self, span: Span, value: Any) -> None:
        """Of x[x > 0].mean(), keep the mean, and not the rows within it."""
        summaries = self.memory.summaries
        for start, end in list(summaries):
            if span[0] <= start and end <= span[1]:
                del summaries[start, end]
        summaries[span] = value.copy() if isinstance(value, ARRAYS) else value

    def inputs(self, node: ast.AST) -> dict[str, Any]:
        names = [part.id for part in ast.walk(node) if isinstance(part, ast.Name)]
        return {name: self.values[name] for name in names if name in self.values}

    def floats(self, node: ast.AST) -> dict[str, Any]:
        """The whole numbers that a step uses, as floats."""
        inputs = self.inputs(node)
        arrays = {k: v for k, v in inputs.items() if isinstance(v, ARRAYS)}
        if arrays and isinstance(node, ast.Call):
            inputs = arrays  # a single number beside them may be a degree or a size
        return {k: v.astype(float) for k, v in inputs.items() if _kind(v) in "iu"}

    def named(self, value: Any) -> ast.Name:
        name = f"_step_{len(self.values)}"
        self.values[name] = value
        return ast.Name(name, ast.Load())

    def run(self, node: ast.expr, instead: dict[str, Any] | None = None) -> Any:
        code = compile(
            ast.fix_missing_locations(ast.Expression(node)), "formula", "eval"
        )
        return eval(code, FUNCTIONS | self.values | (instead or {}))


def _kind(value: Any) -> str:
    """NumPy's letter for the type of an array, and "O" for anything else."""
    return getattr(getattr(value, "dtype", None), "kind", "O")


def _largest(values: Any) -> float:
    return float(np.max(np.abs(np.asarray(values, float)), initial=0))


def _xor(left: Any, right: Any) -> Any:
    if any(np.asarray(side).dtype != bool for side in (left, right)):
        raise InputError(
            "In Python, ^ is XOR, and not a power. Write ** instead, as in I(x**2)."
        )
    return left ^ right


def _hashed(
    data: Any, levels: int, contrasts: Any = None, **options: Any
) -> Categories:
    codes = np.asarray(TRANSFORMS["hashed"](data, levels, **options))
    spans_intercept = options.get("spans_intercept", False)
    return Categories(codes, contrasts, list(range(levels)), spans_intercept)


FUNCTIONS = TRANSFORMS | {"C": Categories, "hashed": _hashed, "_xor": _xor}
FUNCTIONS["exp10"] = lambda x: 10.0**x  # formulaic's is x¹⁰
