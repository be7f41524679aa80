"""A custom model's parameters: named numbers and arrays, laid end to end as one vector θ."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np

from ..base.arrays import as_array, as_numbers
from ..base.bounds import Range, read_bounds
from ..base.errors import InputError, listing
from ..base.limits import check_parameter_count
from ..base.types import Vector
from .autodiff.evaluate import tracked
from .autodiff.run import Run

Labels: TypeAlias = Mapping[str, list[str]]  # for the entries of some vectors
# For each name: its entries' places in θ (−1 if fixed), and its values at the start.
Layout: TypeAlias = Mapping[str, tuple[Vector, Vector]]


class Names(list[str]):
    """Names such as "beta[age]", which answer to "beta[0]" too."""

    def __init__(self, names: Iterable[str], aliases: Mapping[str, str]) -> None:
        super().__init__(names)
        self.aliases = aliases

    def __contains__(self, name: Any) -> bool:
        return super().__contains__(self._own(name))

    def index(self, name: Any, *limits: Any) -> int:
        return super().index(self._own(name), *limits)

    def _own(self, name: Any) -> Any:
        return self.aliases.get(name, name) if isinstance(name, str) else name


class Parameters:
    """θ holds only what is free. `labels` come from the columns that a vector multiplies."""

    def __init__(
        self, start: Any, bounds: Any, fixed: Any = None, labels: Labels | None = None
    ) -> None:
        if not isinstance(start, Mapping) or not start:
            raise InputError(
                "Give a starting value for each parameter, as in start={'rate': 1.0}."
            )
        if not isinstance(fixed, Mapping | None):
            raise InputError("Give fixed by name, as in fixed={'shape': 1.0}.")
        fixed = {str(name): value for name, value in (fixed or {}).items()}
        given = {str(name): value for name, value in start.items()}
        given |= {k: v for k, v in fixed.items() if k not in given and "[" not in k}
        self.values = {k: read_numbers(v, f"start[{k!r}]") for k, v in given.items()}
        check_parameter_count(sum(v.size for v in self.values.values()), "Use fewer.")
        self.labels = {
            name: _labels_of(name, given[name], len(value), (labels or {}).get(name))
            for name, value in self.values.items()
            if value.ndim == 1
        }

        self.entries: dict[str, tuple[str, tuple[int, ...]]] = {}  # label: where it is
        aliases = {}
        for name, value in self.values.items():
            for index in np.ndindex(value.shape):
                label = f"{name}[{', '.join(map(str, index))}]" if index else name
                if len(index) == 1:
                    aliases[label] = f"{name}[{self.labels[name][index[0]]}]"
                    label = aliases[label]
                self.entries[label] = name, index
        self.fixed = self._hold(fixed, aliases)

        allowed = read_bounds(
            bounds, dict.fromkeys(given, Range(edges=(-np.inf, np.inf)))
        )
        self.places = {k: np.full(value.shape, -1) for k, value in self.values.items()}
        self.ranges: dict[str, Range] = {}
        free: list[float] = []
        for label, (name, index) in self.entries.items():
            lower, upper, edges = allowed[name]
            number = float(self.values[name][index])
            if label in self.fixed:
                allowed[name].check(f"The fixed value of {label!r}", number)
                continue
            self.ranges[label] = Range(lower, upper, tuple(filter(np.isfinite, edges)))
            self.places[name][index] = len(free)
            free.append(self.ranges[label].check(f"The start of {label!r}", number))
        if not free:
            raise InputError(
                "No parameter is left to estimate. Hold fewer of them fixed."
            )
        self.start = np.array(free)
        self.layout = {k: (self.places[k], self.values[k]) for k in self.values}
        aliases = {k: label for k, label in aliases.items() if k != label}
        self.names = Names(self.ranges, aliases) if aliases else list(self.ranges)

    def _hold(self, fixed: dict[str, Any], aliases: dict[str, str]) -> dict[str, float]:
        """Write the fixed values in. Returns them by entry."""
        held = []
        for key, given in fixed.items():
            value, label = read_numbers(given, f"fixed[{key!r}]"), aliases.get(key, key)
            if label not in self.entries and key not in self.values:
                raise InputError(
                    f"fixed names {key!r}, but the parameters are "
                    f"{listing(list(self.entries), 12)}."
                )
            name, index = self.entries.get(label, (key, ()))
            shape = self.values[name][index].shape
            if value.shape not in ((), shape):
                raise InputError(
                    f"fixed[{key!r}] must have shape {shape}, not {value.shape}."
                )
            if shape and (keys := _keys(given)) and set(keys) == set(self.labels[name]):
                value = value[[keys.index(label) for label in self.labels[name]]]
            self.values[name][index] = value
            held += [
                k for k, (of, _) in self.entries.items() if k == label or of == key
            ]
        return {
            label: float(self.values[name][index])
            for label, (name, index) in self.entries.items()
            if label in held
        }

    def by_name(self, theta: Vector, run: Run | None = None) -> dict[str, Any]:
        """The function's arguments: numbers and arrays or, in a `run`, their jets."""
        named = arranged(self.layout, theta)
        if run is None:
            return named
        for name, places in self.places.items():
            if not self.fixed or (places >= 0).any():
                named[name] = tracked(named[name], places, run)
        return named

    def flat(self, params: Any) -> Any:
        """θ, if the parameters are given like `start` or by entry; otherwise as they are."""
        if not isinstance(params, Mapping):
            return params
        if len(params) == len(self.names) and all(k in self.names for k in params):
            return {self.names[self.names.index(k)]: v for k, v in params.items()}
        needed = [name for name, places in self.places.items() if (places >= 0).any()]
        if not set(needed) <= set(params) <= set(self.places):
            return params
        theta = np.empty(len(self.start))
        for name in needed:
            value, places = read_numbers(params[name], name), self.places[name]
            if value.shape != places.shape:
                return params
            if (keys := _keys(params[name])) and set(keys) == set(self.labels[name]):
                value = value[[keys.index(label) for label in self.labels[name]]]
            theta[places[places >= 0]] = value[places >= 0]
        return theta


def arranged(layout: Layout, theta: Vector) -> dict[str, Any]:
    """θ as numbers and arrays by name, with the fixed values in their places."""
    named = {}
    for name, (places, values) in layout.items():
        if places.ndim:
            named[name] = np.where(places >= 0, theta[places], values)
        else:
            named[name] = theta[places] if places >= 0 else values[()]
    return named


def read_numbers(given: Any, what: str) -> Vector:
    given = list(given.values()) if isinstance(given, Mapping) else given
    return as_numbers(as_array(given, what), what).astype(float)


def _keys(given: Any) -> list[str]:
    """The names in a dict or a pandas Series."""
    return list(map(str, given.keys())) if hasattr(given, "keys") else []


def _labels_of(
    name: str, start: Any, size: int, columns: list[str] | None
) -> list[str]:
    """A vector's labels: those of its start, or else its columns', or else positions."""
    own, positions = _keys(start), list(map(str, range(size)))

    def is_usable(labels: list[str]) -> bool:
        """They are distinct, and none could be taken for another entry's position."""
        return len(set(labels)) == len(labels) == size and all(
            label == j or label not in positions
            for label, j in zip(labels, positions, strict=True)
        )

    if own != positions and is_usable(own):
        if columns and own != columns and set(own) == set(columns):
            raise InputError(
                f"start[{name!r}] names {listing(own, 12)}, but it multiplies the columns "
                f"{listing(columns, 12)}. Put them in the same order."
            )
        return own
    return columns if columns and is_usable(columns) else positions
