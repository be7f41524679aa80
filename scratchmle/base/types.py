"""Names for the shapes that the maths passes around."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Vector: TypeAlias = NDArray[Any]
Matrix: TypeAlias = NDArray[Any]
Term: TypeAlias = Vector | float  # a value for each row, or one that all rows share
# Parameters as users give them: in the order of their names, or by name.
Params: TypeAlias = ArrayLike | Mapping[str, ArrayLike]
Seed: TypeAlias = "int | np.random.Generator | None"
Unasked: TypeAlias = Any  # None, which a caller who asked for more never meets


class Sums(NamedTuple):
    """A function's value at one point, and as many derivatives as were asked for.

    A derivative that was not asked for is None.
    """

    value: float
    score: Vector | Unasked = None
    hessian: Matrix | Unasked = None

    def only(self, places: Vector) -> "Sums":
        """With the derivatives in some of the parameters."""
        return Sums(
            self.value,
            None if self.score is None else self.score[places],
            None if self.hessian is None else self.hessian[np.ix_(places, places)],
        )

    def plus(self, other: "Sums") -> "Sums":
        """The sum of two functions, with the derivatives that this one has."""
        return Sums(
            self.value + other.value,
            None if self.score is None else self.score + other.score,
            None if self.hessian is None else self.hessian + other.hessian,
        )


# f(θ, order): order 0 asks for the value, 1 adds the score and 2 the Hessian.
SumsFunction: TypeAlias = Callable[[Vector, int], Sums]
