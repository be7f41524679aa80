"""From the end of a climb to a Result."""

from typing import Any

import numpy as np

from ..base.errors import BoundaryWarning, warn
from ..base.types import Vector
from ..fitting.boundary import possible_edges
from ..fitting.pipeline import interior
from ..likelihood.base import Likelihood
from ..optimize.driver import Climb
from .covariance import Covariance, inverse_root
from .result import Result
from .sandwich import covariance_root


@np.errstate(all="ignore")
def report(
    likelihood: Likelihood,
    climb: Climb,
    cov: str,
    groups: Vector | None = None,
    **details: Any,
) -> Result:
    """`details` are further fields of the Result."""
    size = len(likelihood.names)
    result = Result(
        title=likelihood.title,
        names=likelihood.names,
        params=likelihood.to_user(climb.phi),
        loglik=float(climb.sums.value),
        n=likelihood.n,
        k=float(size),
        trace=climb.trace,
        covariance=Covariance.unknown(size),
        cov_type=cov,
        failure=climb.failure,
        bounds=likelihood.bounds,
        edges=dict(likelihood.edges),
        irregular=list(likelihood.irregular),
        **details,
    )
    inside, free = interior(likelihood, climb.phi)
    phi, precision = climb.phi[free], np.zeros((len(free),) * 2)
    if inside.prior is not None:
        log_prior = inside.prior(phi, 2)
        result.loglik -= log_prior.value
        if not np.isfinite(log_prior.value):
            result.loglik = inside.sums(phi, 0).value
        precision = -log_prior.hessian
    if climb.failure:
        return result

    pinned = [name for name in result.names if name not in inside.names]
    result.boundary = [name for name in pinned if name not in likelihood.irregular]
    if np.isfinite(result.loglik):
        information = -climb.sums.hessian
        if not likelihood.prior_is_information:
            information, precision = information - precision, 0 * precision
        if precision.any():  # a prior takes over tr(VP) of the parameters
            posterior = inverse_root(information)
            result.k -= float(np.sum(posterior * (precision @ posterior)))
        root = np.full((size, max(len(free), 1)), np.nan)
        root[free, : len(free)] = inside.to_user.matrix @ covariance_root(
            inside, phi, cov, information, precision, groups
        )
        result.covariance = Covariance(root)
        result.possible = possible_edges(inside, phi)
    warn_of_boundary(result)
    return result


def warn_of_boundary(result: Result) -> None:
    if result.boundary:
        values = dict(zip(result.names, result.params, strict=True))
        where = " and ".join(f"{name} = {values[name]:g}" for name in result.boundary)
        warn(
            f"The maximum is on the boundary, at {where}. This is the limiting fit, with "
            "no standard error for what lies there; profile_interval gives an interval.",
            BoundaryWarning,
        )
