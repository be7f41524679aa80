"""A jet is a value that carries its first and second derivatives along with it.

Each operation f(x, y, …) makes a new jet from old ones, by the chain rule:

    ∂f/∂a    = Σₓ fₓ·∂x/∂a
    ∂²f/∂a∂b = Σₓ fₓ·∂²x/∂a∂b + Σₓ Σᵧ fₓᵧ·(∂x/∂a)(∂y/∂b)

a and b are *forms*: the few things through which the parameters reach a row. σ is one
form, and all of Xβ is another, so a row costs the same for any number of coefficients.

>>> x = Jet(3.0, {"x": 1.0}, {})
>>> square = chain(9.0, [x, x], [3.0, 3.0], {(1, 0): 1.0})  # f(x, y) = xy, at y = x
>>> square.slopes, square.curvatures
({'x': 6.0}, {('x', 'x'): 2.0})
"""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

from ...base.types import Term


class Jet:
    def __init__(
        self, value: Any, slopes: dict, curvatures: dict, run: Any = None
    ) -> None:
        self.value = value
        self.slopes = slopes  # {a: ∂value/∂a}; what is left out is 0
        self.curvatures = curvatures  # {(a, b): ∂²value/∂a∂b}, for b ≤ a
        self.run = run  # what all the jets of one evaluation share


J = TypeVar("J", bound=Jet)


def chain(
    value: Any,
    inputs: Sequence[J],
    first: Sequence[Term],  # first[i] is f's derivative in input i
    second: Mapping[tuple[int, int], Term],  # second[i, j], in inputs i and j ≤ i
) -> J:
    """The jet of f(inputs), given f's value and its own derivatives."""
    slopes: dict = {}
    curvatures: dict = {}
    for x, f_x in zip(inputs, first, strict=True):
        for a, x_a in x.slopes.items():
            add(slopes, a, times(f_x, x_a))  # fₓ·∂x/∂a
        for ab, x_ab in x.curvatures.items():
            add(curvatures, ab, times(f_x, x_ab))  # fₓ·∂²x/∂a∂b

    for (i, j), f_xy in second.items():
        for a, x_a in inputs[i].slopes.items():
            f_ay = times(f_xy, x_a)
            for b, y_b in inputs[j].slopes.items():
                if i == j and a < b:
                    continue  # it is the same term as (b, a)
                term = times(f_ay, y_b)  # fₓᵧ·(∂x/∂a)(∂y/∂b)
                if i != j and a == b:
                    term = 2 * term  # once as fₓᵧ, and once as fᵧₓ
                add(curvatures, (b, a) if a < b else (a, b), term)
    return type(inputs[0])(value, slopes, curvatures, inputs[0].run)


def add(terms: dict, key: Any, term: Term) -> None:
    terms[key] = terms[key] + term if key in terms else term


def times(a: Term, b: Term) -> Term:
    """a·b. Many derivatives are simply 1, and then no row needs touching."""
    if type(a) is float and a == 1:
        return b
    if type(b) is float and b == 1:
        return a
    return a * b
