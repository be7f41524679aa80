"""A jet that passes for a NumPy array, and refuses all that would lose its derivatives."""

from collections.abc import Callable, Iterator
from typing import Any, NoReturn

import numpy as np

from .core import Jet
from .elementwise import apply
from .functions import FUNCTIONS, REDUCTIONS, stacked
from .linear import mapped, parameters, product


def operator(ufunc: np.ufunc) -> Callable:
    return lambda self, *other: apply(ufunc, (self, *other), self.run)


def operators(ufunc: np.ufunc) -> tuple[Callable, Callable, Callable]:
    """x ∘ y, y ∘ x and x ∘= y"""

    def in_place(self: "Tracked", other: Any) -> "Tracked":
        new = apply(ufunc, (self, other), self.run)
        if not self.ndim:  # numbers never change in place
            return new
        if self.is_shared or new.shape != self.shape:
            self.run.refuse("a change in place, to an array that shares its memory")
        self.value, self.slopes, self.curvatures = new.value, new.slopes, new.curvatures
        return self

    return operator(ufunc), lambda self, y: apply(ufunc, (y, self), self.run), in_place


def method(function: Any) -> Callable:
    return lambda self, *args, **options: function(self, *args, **options)


def refusal(what: str) -> Callable[..., NoReturn]:
    return lambda self, *args, **options: self.run.refuse(what)


class Tracked(Jet):
    places: Any = None  # in θ, if these are the parameters themselves
    is_shared = False  # as an array is, with a view of it
    __array_priority__ = __pandas_priority__ = 10_000  # others must leave it to us

    def __array_ufunc__(
        self, ufunc: np.ufunc, how: str, *operands: Any, **options: Any
    ) -> Any:
        if how == "__call__" and not options:
            if ufunc is np.matmul:
                return product(*operands)
            return apply(ufunc, operands, self.run)
        if (
            how == "reduce"
            and ufunc in REDUCTIONS
            and set(options) <= {"axis", "keepdims"}
        ):
            return REDUCTIONS[ufunc](self, **{"axis": 0, **options})
        if "out" in options:
            self.run.refuse(f"{ufunc.__name__} into an existing array (out=, or +=)")
        name = ufunc.__name__ if how == "__call__" else f"{ufunc.__name__}.{how}"
        self.run.refuse(name + "".join(f" with {key}=" for key in options))

    def __array_function__(
        self, function: Callable, _: Any, args: tuple, options: dict
    ) -> Any:
        name = f"{function.__module__}.{function.__name__}"
        if function not in FUNCTIONS or "out" in options:
            self.run.refuse(f"{name} with out=" if "out" in options else name)
        try:
            return FUNCTIONS[function](*args, **options)
        except TypeError:
            self.run.refuse(f"{name} with these arguments")

    __add__, __radd__, __iadd__ = operators(np.add)
    __sub__, __rsub__, __isub__ = operators(np.subtract)
    __mul__, __rmul__, __imul__ = operators(np.multiply)
    __truediv__, __rtruediv__, __itruediv__ = operators(np.divide)
    __pow__, __rpow__, __ipow__ = operators(np.power)
    __neg__, __pos__ = operator(np.negative), operator(np.positive)
    __abs__ = operator(np.absolute)
    __lt__, __le__ = operator(np.less), operator(np.less_equal)
    __gt__, __ge__ = operator(np.greater), operator(np.greater_equal)
    __eq__, __ne__ = operator(np.equal), operator(np.not_equal)
    __matmul__ = method(product)
    sum, mean, prod, cumsum = map(method, (np.sum, np.mean, np.prod, np.cumsum))
    max, min, clip, dot = map(method, (np.max, np.min, np.clip, np.dot))
    ravel, squeeze, repeat, copy = map(
        method, (np.ravel, np.squeeze, np.repeat, np.copy)
    )
    T = property(np.transpose)
    shape = property(lambda self: self.value.shape)
    ndim = property(lambda self: self.value.ndim)
    size = property(lambda self: self.value.size)
    dtype = property(lambda self: self.value.dtype)

    __float__ = __complex__ = refusal("a conversion to float (as by math, or a[i] = …)")
    __int__ = __index__ = __round__ = refusal("a conversion to a whole number")
    __setitem__ = refusal("an assignment to part of an array")
    __imatmul__ = refusal("@=")
    __hash__ = refusal("the use of a parameter as a key")
    __reduce_ex__ = refusal("a copy by pickle or the copy module")

    def __array__(self, *args: Any, **options: Any) -> Any:
        self.run.note_predictor(self)  # differences gain from good coordinates too
        self.run.refuse("a conversion to a plain array (np.asarray, scipy.stats, …)")

    def __rmatmul__(self, other: Any) -> Any:
        return product(stacked(other), self)

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __len__(self) -> int:
        return len(self.value)

    def __iter__(self) -> Iterator[Any]:
        return (self[i] for i in range(len(self)))

    def __getitem__(self, index: Any) -> Any:
        if self.places is not None:
            return parameters(Tracked, self.value[index], self.places[index], self.run)
        return mapped(lambda values: values[index], [self])

    def __format__(self, style: str) -> str:
        return f"Tracked({format(self.value, style)})"

    def __repr__(self) -> str:
        return format(self)

    def reshape(self, *shape: Any) -> Any:
        return np.reshape(self, shape[0] if len(shape) == 1 else shape)

    def flatten(self) -> Any:
        return +np.ravel(self)
