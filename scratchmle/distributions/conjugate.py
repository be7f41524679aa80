"""A conjugate prior, on the first parameter of a family that names its `prior_family`."""

from typing import Any

import numpy as np

from ..base.errors import InputError
from ..base.types import Sums, SumsFunction, Vector
from ..likelihood.base import Likelihood


def prior_values(family: Any) -> list[float]:
    """The parameters of the family's prior."""
    prior = family.prior
    if type(prior).__name__ != family.prior_family or not hasattr(prior, "as_prior"):
        raise InputError(
            f"The prior of {type(family).__name__} must be a distributions."
            f"{family.prior_family} with its parameters given, not {prior!r}."
        )
    if getattr(family, first := next(iter(family.parameters))) is not None:
        raise InputError(f"{first} is held fixed, so it cannot have a prior.")
    return prior.values()


class ConjugatePrior:
    is_information = True

    def __init__(self, family: Any) -> None:
        self.values, self.as_prior = prior_values(family), family.prior.as_prior
        self.words = f"{family.prior!r} on {next(iter(family.parameters))}"

    def log_density(self, likelihood: Likelihood) -> SumsFunction:
        def log_prior(theta: Vector, order: int) -> Sums:
            score, hessian = np.zeros(len(theta)), np.zeros((len(theta), len(theta)))
            value, score[0], hessian[0, 0] = self.as_prior(theta[0], *self.values)
            return Sums(value, score, hessian)

        return log_prior
