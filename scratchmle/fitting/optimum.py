"""Where a fit ended."""

from typing import NamedTuple

import numpy as np

from ..base.errors import InputError
from ..base.types import Sums, Vector
from ..likelihood.base import Likelihood
from ..likelihood.fixed import interior
from ..optimize.trace import Trace


class Optimum(NamedTuple):
    likelihood: Likelihood
    phi: Vector  # in that likelihood's working coordinates
    sums: Sums  # of the log-posterior there, in the parameters that are not on an edge
    trace: Trace | None = None  # a closed form takes no steps
    failure: str | None = None  # why this is short of the top, in words


def at_closed_form(likelihood: Likelihood, theta: Vector) -> Optimum:
    """The optimum at θ, which a formula gave."""
    phi = likelihood.working(theta)
    collapsed = {
        name: (value,)
        for name, value in zip(likelihood.names, theta, strict=True)
        if value in likelihood.bounds.get(name, ())
        and value not in likelihood.edges.get(name, ())
    }
    if collapsed:  # as with σ = 0: the density is a spike
        edges = {**likelihood.edges, **collapsed}
        return Optimum(likelihood.changed(edges=edges), phi, Sums(np.inf))
    inside, free = interior(likelihood, phi)
    sums = inside.log_posterior(phi[free], 2)
    if len(theta) and not sums.value > -np.inf:
        raise InputError(
            "Some of x is impossible under the parameters that are held fixed."
        )
    return Optimum(likelihood, phi, sums)
