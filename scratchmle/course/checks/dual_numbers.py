"""Exercise 13."""

from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np

from ..importing import solution
from ..inputs import Cases, Draw, Formula, growing
from ..trials import Slip, Task, Trial

right = solution(13)
Dual = right.Dual


def on_their_duals(module: ModuleType, function: Callable) -> Callable:
    def adapted(*inputs: Any) -> Any:
        answer = function(
            *(module.Dual(*x) if isinstance(x, Dual) else x for x in inputs)
        )
        if not isinstance(answer, module.Dual | None):
            raise TypeError(f"it returned a {type(answer).__name__}, not a Dual")
        return answer

    return adapted


def duals(how_many: int) -> Cases:
    return growing(
        lambda draw, n, k: tuple(
            Dual(draw.positive(), draw.numbers()) for _ in range(how_many)
        )
    )


def polynomial(draw: Draw, n: int, _: int) -> tuple:
    power = " * ".join(["x"] * min(n + 1, 4))
    return Formula(f"lambda x: {power} + {draw.positive():.2g} * x"), draw.numbers()


def slope(name: str, message: str, mistaken: Callable) -> Slip:
    return Slip(name, message, mistaken, part=1)


def rule(function: Callable, cases: Cases, slips: list[Slip], hint: str) -> Task:
    """A function that returns a Dual."""
    circle = Slip(
        "operator on Duals",
        "`+` and `*` on Duals call `add` and `multiply`, which cannot use them in turn. "
        "Work on the plain numbers inside, `u.value` and `u.slope`.",
        raises="^RecursionError",
    )
    whole = Slip(
        "Dual for its value",
        "NumPy was given the whole Dual, and took it for two numbers. Give it `u.value`.",
        shows=lambda answer, *_: np.shape(answer[0]) == (2,),
        raises="must be real number, not Dual",
    )
    hints = ["Return `Dual(the value, its derivative)`, made of plain numbers.", hint]
    bare = Slip(
        "tuple for Dual",
        "The next operation will look for `.value` and `.slope`, which a plain number or pair "
        "does not have. Return `Dual(value, slope)`.",
        raises="not a Dual",
    )
    frozen = Slip(
        "Dual changed in place",
        "A Dual cannot be changed. Return a new one.",
        raises="can't set attribute",
    )
    shadowed = Slip(
        "own function for NumPy's",
        "In this file, `exp` and `log` are your own, and take Duals. For a plain number, "
        "use `np.exp` and `np.log`.",
        raises="'float' object has no attribute 'value'",
    )
    trial = Trial(cases, [*slips, circle, whole, bare, frozen, shadowed])
    return Task(function, [trial], hints, ["value", "slope"], adapt=on_their_duals)


NO_CHAIN_RULE = (
    "The chain rule's factor is missing: multiply by u′, which is `u.slope`."
)

TASKS = [
    rule(
        right.constant,
        growing(lambda draw, n, k: (draw.numbers(),)),
        [
            slope(
                "constant has a slope",
                "A constant does not change, so its slope is 0. Only the variable has 1.",
                lambda c: 1.0,
            )
        ],
        "The derivative of a constant is 0.",
    ),
    rule(
        right.add,
        duals(2),
        [],
        "The value is `u.value + v.value`, and the slope is alike.",
    ),
    rule(
        right.multiply,
        duals(2),
        [
            slope(
                "slopes multiplied",
                "The derivative of a product is not the product of the derivatives. It is "
                "u′v + uv′.",
                lambda u, v: u.slope * v.slope,
            ),
            slope(
                "product rule mismatched",
                "Each slope is multiplied by its own value. It needs the other's.",
                lambda u, v: u.slope * u.value + v.slope * v.value,
            ),
        ],
        "u′v is `u.slope * v.value`.",
    ),
    rule(
        right.exp,
        duals(1),
        [
            slope("chain rule left out", NO_CHAIN_RULE, lambda u: np.exp(u.value)),
            slope(
                "function applied to the slope",
                "The slope is e^(u′). The chain rule gives e^u times u′.",
                lambda u: np.exp(u.slope),
            ),
        ],
        "`np.exp(u.value)` is in both the value and the slope.",
    ),
    rule(
        right.log,
        duals(1),
        [slope("chain rule left out", NO_CHAIN_RULE, lambda u: 1 / u.value)],
        "The value is `np.log(u.value)`, and the slope is a ratio.",
    ),
    Task(
        right.derivative,
        [
            Trial(
                growing(polynomial),
                [
                    Slip(
                        "variable has no slope",
                        "x went in as a constant, with slope 0. The variable's slope is 1.",
                        lambda f, x: 0.0,
                    ),
                    Slip(
                        "value for slope",
                        "This is f(x). The derivative is the result's `.slope`.",
                        lambda f, x: f(x),
                    ),
                    Slip(
                        "Dual for its slope",
                        "This is the whole Dual. Return only its `.slope`.",
                        lambda f, x: f(Dual(x, 1.0)),
                    ),
                    Slip(
                        "plain number for Dual",
                        "f was given a plain number, which carries no slope. Give it a Dual.",
                        raises="'float' object has no attribute 'slope'",
                    ),
                ],
            )
        ],
        [
            "Make x into a Dual, put it through f, and read the derivative off the result.",
            "The variable is `Dual(x, 1.0)`.",
        ],
    ),
]
