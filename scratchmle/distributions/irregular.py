"""A distribution with parameters that are ends of its support.

ℓ rises right up to the nearest data point and is −∞ beyond, so its top is a cliff, not a
hill. The estimate's error shrinks like 1/n rather than 1/√n, the Hessian says nothing
about it, and its interval comes from its exact distribution.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self

from ..base.bounds import Range
from ..base.errors import InputError
from ..base.estimator import with_options
from ..inference.result import Result
from ..likelihood.base import Likelihood
from .base import Distribution
from .sample import Sample


@with_options
class Irregular(Distribution):
    if TYPE_CHECKING:

        def cliffs(self, sample: Sample) -> dict[str, Range]:
            """The values of each such parameter that keep the data possible."""

        def exact_interval(
            self, name: str, sample: Sample, params: dict[str, Any]
        ) -> Callable[[float], Any]:
            """level ↦ (lower, upper)"""

    def _ranges(self, sample: Sample) -> dict[str, Range]:
        ranges = super()._ranges(sample)
        for name, possible in self.cliffs(sample).items():
            given = getattr(self, name)
            ranges[name] = ranges[name].within(possible)
            if not ranges[name].edges or not (given is None or possible.holds(given)):
                raise InputError(
                    f"Some of x is impossible unless {name} lies in {possible}."
                )
        return ranges

    def _whole_likelihood(self, sample: Sample) -> Likelihood:
        likelihood = super()._whole_likelihood(sample)
        likelihood.irregular = list(self.cliffs(sample))
        return likelihood

    def _keep(self, sample: Sample, result: Result) -> Self:
        params = self._by_name(result)
        for name in result.irregular:
            result.exact_intervals[name] = self.exact_interval(name, sample, params)
        return super()._keep(sample, result)
