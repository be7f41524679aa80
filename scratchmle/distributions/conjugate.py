"""A distribution whose first parameter can take a conjugate prior."""

from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from ..base.errors import InputError
from ..base.estimator import with_options
from ..base.types import Sums, Vector
from ..inference.result import Result
from ..likelihood.base import Likelihood
from .base import Distribution
from .sample import Sample


@with_options
class Conjugate(Distribution):
    """With a `prior`, the estimate is the posterior's mode, and `posterior_` is the rest."""

    prior: Any = None

    prior_family: ClassVar[str]

    if TYPE_CHECKING:

        def posterior(self, sample: Sample, params: dict[str, Any]) -> Distribution: ...

    def _prior_values(self) -> list[Any]:
        if type(self.prior).__name__ != self.prior_family or not isinstance(
            self.prior, Distribution
        ):
            raise InputError(
                f"The prior of {type(self).__name__} must be a distributions."
                f"{self.prior_family} with its parameters given, not {self.prior!r}."
            )
        if getattr(self, first := next(iter(self.parameters))) is not None:
            raise InputError(f"{first} is held fixed, so it cannot have a prior.")
        return self.prior._values()

    def _whole_likelihood(self, sample: Sample) -> Likelihood:
        likelihood = super()._whole_likelihood(sample)
        if self.prior is not None:
            values, as_prior = self._prior_values(), self.prior.as_prior

            def log_prior(theta: Vector, order: int) -> Sums:
                score, hessian = (
                    np.zeros(len(theta)),
                    np.zeros((len(theta), len(theta))),
                )
                value, score[0], hessian[0, 0] = as_prior(theta[0], *values)
                return Sums(value, score, hessian)

            likelihood.prior = log_prior
        return likelihood

    def _keep(self, sample: Sample, result: Result) -> Self:
        if self.prior is None:
            return super()._keep(sample, result)
        result.prior = f"{self.prior!r} on {next(iter(self.parameters))}"
        posterior = self.posterior(sample, self._by_name(result))
        super()._keep(sample, result)
        self.posterior_ = posterior
        return self
