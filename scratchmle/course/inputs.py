"""Inputs for the trials: small round ones to show, and then fresh random ones."""

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import numpy as np

from ..base.types import Vector

Cases: TypeAlias = Callable[[], Iterator[tuple]]

# (rows, columns)
SMALL = [(1, 1), (2, 1), (1, 2), (3, 1), (2, 2), (4, 1), (3, 2), (5, 1), (4, 2), (5, 3)]
LARGER = [(7, 2), (12, 3), (30, 4)]
EACH_SMALL_SIZE = 4


class Draw:
    """Random numbers. Round ones can be checked by hand, and often tie."""

    def __init__(self, rng: np.random.Generator, is_round: bool) -> None:
        self.rng, self.is_round = rng, is_round

    def numbers(self, *shape: int) -> Any:
        if self.is_round:
            return self.among([-2.0, -1.0, 0.5, 1.0, 2.0], *shape)
        return self.rng.uniform(-1.5, 1.5, shape or None)

    def positive(self, *shape: int) -> Any:
        if self.is_round:
            return self.among([0.5, 2.0, 3.0], *shape)
        return self.rng.uniform(0.5, 3, shape or None)

    def chance(self) -> float:
        if self.is_round:
            return self.among([0.1, 0.2, 0.25, 0.4])
        return self.rng.uniform(0.01, 0.99)

    def shares(self, n: int) -> Vector:
        """n positive numbers that add up to 1."""
        if self.is_round:
            return (1 + self.rng.multinomial(10 - n, np.full(n, 1 / n))) / 10
        return self.rng.dirichlet(np.full(n, 3.0))

    def among(self, choices: list, *shape: int) -> Any:
        chosen = self.rng.choice(choices, shape)
        return chosen if shape else chosen.item()


def growing(make: Callable[[Draw, int, int], tuple | None]) -> Cases:
    """The cases `make(draw, rows, columns)`, by size. It returns None to pass one over.

    So the first that fails is the smallest. The small ones are the same in every run, so
    that an example stays put while a learner works on it. The larger ones are new each
    time, so that no table of answers can pass.
    """

    def cases() -> Iterator[tuple]:
        fixed = Draw(np.random.default_rng(0), is_round=True)
        fresh = Draw(fresh_generator(), is_round=False)
        made = [make(fixed, *size) for size in SMALL for _ in range(EACH_SMALL_SIZE)]
        made += [make(fresh, *size) for size in LARGER]
        return (case for case in made if case is not None)

    return cases


def fresh_generator() -> np.random.Generator:
    return np.random.default_rng()


def exactly(*listed: tuple) -> Cases:
    """These very cases, with each list made into an array of floats."""

    def as_input(value: Any) -> Any:
        return np.array(value, float) if isinstance(value, list) else value

    return lambda: (tuple(map(as_input, case)) for case in listed)


class Formula:
    """A function as an input. It prints as its source, for the learner to paste."""

    def __init__(self, source: str) -> None:
        self.source, self.function = source, eval(source, {"np": np})

    def __call__(self, *arguments: Any) -> Any:
        return self.function(*arguments)

    def __repr__(self) -> str:
        return self.source
