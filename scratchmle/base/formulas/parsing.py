"""A formula's text as terms, each a product of factors. formulaic knows the grammar."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import formulaic
from formulaic.parser import DefaultFormulaParser
from formulaic.parser.types import ASTNode, Token

from ..errors import InputError
from ..limits import check_parameter_count
from .factors import Factor, translated_errors


class Term(NamedTuple):
    factors: tuple[str, ...]  # none, for the intercept
    constants: tuple[str, ...]  # the 1 of the intercept, or the 2 of 2:x


@dataclass
class Terms:
    response: Factor
    predictors: list[Term]  # main effects first, as in X
    factors: dict[str, Factor]  # of the predictors, in the order of the text
    offsets: list[Factor]
    powers: dict[str, str]  # each factor that x**2 or x*x leaves as x, and the power

    @property
    def has_intercept(self) -> bool:
        return any(not term.factors for term in self.predictors)

    @property
    def x_columns(self) -> list[str]:
        return columns_of(self.factors.values())

    @property
    def offset_columns(self) -> list[str]:
        return columns_of(self.offsets)

    @property
    def columns(self) -> list[str]:
        return columns_of(self._all_factors())

    @property
    def only_in_c(self) -> set[str]:
        others = [factor for factor in self._all_factors() if not factor.is_c_of_column]
        return set(self.columns) - set(columns_of(others))

    def _all_factors(self) -> list[Factor]:
        return [self.response, *self.factors.values(), *self.offsets]


def parse(text: str, present: list[str], with_a_role: list[str]) -> Terms:
    """`present` names the frame's columns, and `with_a_role` the weights and the like."""
    if not isinstance(text, str):
        raise InputError(f"A formula is text, as 'y ~ x', not a {type(text).__name__}.")
    with translated_errors(text):
        tree = DefaultFormulaParser().get_ast(text)
        parts = list(_walk(tree))
        offset_names = [str(part) for part in parts if _is_offset(part)]
        offsets = [
            Factor(name, "I" + name.removeprefix("offset"), present)
            for name in dict.fromkeys(offset_names)
        ]
        response = _response(text, tree, present)
        taken = {*with_a_role, *columns_of([response, *offsets])}
        dot = [name for name in present if name not in taken]
        if any(_symbol(part) == "." for part in parts):
            check_parameter_count(len(dot))
        _check_no_column_is_the_intercept(parts, dot)
        powers = _vanishing_powers(parts, dot)
        right = formulaic.Formula(text, _context=_context(dot), _ordering="none").rhs
    if not isinstance(right, formulaic.SimpleFormula):
        raise _not_one_response(text)
    if response.name in powers:
        raise power_error(response.name, powers[response.name])

    terms, factors = [], {}
    for term in right:
        variables = [f for f in term.factors if f.eval_method.value != "literal"]
        constants = tuple(f.expr for f in term.factors if f not in variables)
        if len(term.factors) == 1 and str(term) in offset_names:
            continue
        terms.append(Term(tuple(factor.expr for factor in variables), constants))
        for factor in variables:
            if factor.expr not in factors:
                factors[factor.expr] = _factor(factor, present)
    if any(name in factors or name not in map(str, right) for name in offset_names):
        raise InputError(
            "An offset is added as a term of its own, as in 'y ~ x + offset(z)'. "
            "Put any sign or product inside it, as in offset(-2 * z)."
        )
    terms.sort(key=lambda term: len(term.factors))
    return Terms(response, terms, factors, offsets, powers)


def power_error(name: str, power: str) -> InputError:
    return InputError(
        f"In a formula, **, ^, * and : make interactions, and {name!r} with itself is "
        f"just {name!r}. For its power, write I({_as_code(name)}**{power})."
    )


def _as_code(name: str) -> str:
    return name if name.isidentifier() or "(" in name else f"`{name}`"


def _response(text: str, tree: Any, present: list[str]) -> Factor:
    if not (_symbol(tree) == "~" and len(tree.args) == 2):
        raise _not_one_response(text)
    left = tree.args[0].to_terms(context=_context([]))
    factors = [factor for term in _terms(left) for factor in term.factors]
    if len(factors) == 2 or any(f.expr.startswith("cbind(") for f in factors):
        raise _not_one_response(
            text,
            " For counts of successes and failures, use BinomialRegression()"
            ".fit_formula('successes ~ x', frame, trials=successes + failures).",
        )
    if len(factors) != 1 or factors[0].eval_method.value == "literal":
        raise _not_one_response(text)
    return _factor(factors[0], present)


def _not_one_response(text: str, cure: str = "") -> InputError:
    return InputError(
        f"A formula has one response, as in 'y ~ a + b', unlike {text!r}.{cure}"
    )


def _factor(factor: Any, present: list[str]) -> Factor:
    is_column = factor.eval_method.value == "lookup"
    return Factor(
        factor.expr, f"Q({factor.expr!r})" if is_column else factor.expr, present
    )


def _vanishing_powers(parts: list[Any], dot: list[str]) -> dict[str, str]:
    """Also refuses (a + b + …)**k before it is expanded into too many terms."""
    powers: dict[str, str] = {}
    for part in reversed(parts):  # innermost first
        if _symbol(part) in ("**", "^"):
            base, power = part.args
            if not str(power).isdigit():
                continue  # formulaic refuses it
            terms = _terms(base.to_terms(context=_context(dot)))
            if all(len(term.factors) == 1 for term in terms):
                orders = range(1, min(int(str(power)), len(terms)) + 1)
                check_parameter_count(
                    sum(math.comb(len(terms), order) for order in orders),
                    "Use fewer interactions.",
                )
            if len(terms) == 1 and _symbol(base) != "." and int(str(power)) > 1:
                powers |= {factor.expr: str(power) for factor in terms[0].factors}
        elif _symbol(part) in ("*", ":"):
            left, right = part.args
            if isinstance(left, Token) and str(left) == str(right):
                powers[str(left)] = "2"
    return powers


def _check_no_column_is_the_intercept(parts: list[Any], dot: list[str]) -> None:
    """formulaic takes a column named 1 for the intercept, and so would lose it."""
    for part in parts:
        is_name = isinstance(part, Token) and part.kind is Token.Kind.NAME
        if (is_name and str(part) == "1") or (_symbol(part) == "." and "1" in dot):
            raise InputError(
                "In a formula, 1 is the intercept, so no column can have that name. "
                "Rename it, as with frame.rename(columns={1: 'x1', '1': 'x1'})."
            )


def _context(dot: list[str]) -> dict[str, Any]:
    return {
        "__formulaic_variables_available__": dot,
        "__formulaic_variables_used_lhs__": [],
    }


def _terms(parsed: Any) -> list[Any]:
    """formulaic gives a set of terms, or for a | b, a tuple of sets."""
    parsed = getattr(parsed, "root", parsed)
    sets = parsed if isinstance(parsed, tuple) else [parsed]
    return [term for terms in sets for term in terms]


def _walk(tree: Any) -> Iterator[Any]:
    waiting = [tree]
    while waiting:  # a sum of a thousand terms is too deep for recursion
        yield (part := waiting.pop())
        if isinstance(part, ASTNode):
            waiting += reversed(list(part.args))


def _symbol(part: Any) -> str | None:
    return part.operator.symbol if isinstance(part, ASTNode) else None


def _is_offset(part: Any) -> bool:
    is_code = isinstance(part, Token) and part.kind is Token.Kind.PYTHON
    return is_code and str(part).startswith("offset(")


def columns_of(factors: Iterable[Factor]) -> list[str]:
    return list(dict.fromkeys(name for factor in factors for name in factor.columns))
