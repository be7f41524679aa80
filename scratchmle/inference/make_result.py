"""From an optimum to a Result, for every model.

Near its top, ℓ is a parabola. The more sharply that curves, the less the estimate can
move: its covariance is V = (−H)⁻¹. sandwich.py has the other kinds.
"""

from typing import Any

import numpy as np

from ..base.data import Data
from ..base.errors import BoundaryWarning, warn
from ..base.estimator import Estimator
from ..fitting.boundary import possible_edges
from ..fitting.optimum import Optimum
from ..likelihood.fixed import interior
from ..likelihood.regression import RegressionLikelihood
from ..linalg import inverse_root
from ..optimize.trace import Trace
from .covariance import Covariance
from .fingerprint import fingerprint
from .goodness_of_fit import goodness_of_fit
from .result import Result
from .sandwich import SANDWICHES, covariance_of


@np.errstate(all="ignore")
def make_result(optimum: Optimum, model: Estimator, **known: Any) -> Result:
    """`known` holds any fields that came with a closed form, such as its covariance."""
    likelihood, options = optimum.likelihood, model.get_params()
    cov = kind_for(options["cov"], likelihood.data)
    fields: dict[str, Any] = {"names": likelihood.names, "bounds": likelihood.bounds}
    if "covariance" not in known:
        with likelihood.backend.sharing_cores(len(likelihood.names)):
            fields |= _estimate_and_errors(optimum, cov)
    fields |= known
    fields = likelihood.details(fields["params"]) | fields
    if isinstance(likelihood, RegressionLikelihood) and not optimum.failure:
        if likelihood.data.classes is not None:  # a class can be given probability 1
            fields["facts"] = {"deviance": -2 * fields["loglik"]}
        elif "facts" not in fields:  # least squares has brought its own
            fields["facts"] = goodness_of_fit(
                likelihood, optimum.phi, fields["loglik"], fields["k"]
            )
    if optimum.failure:
        fields["exact_intervals"] = {}  # they, too, hold only at the top

    trace = optimum.trace
    if trace is None:
        row = fields["params"].copy(), optimum.sums.value, 0.0, "closed form"
        trace = Trace(fields["names"], rows=[row])
        if options.get("verbose"):
            print(trace)
    return Result(
        title=likelihood.title,
        n=likelihood.data.n_observations,
        edges=likelihood.edges,
        trace=trace,
        n_steps=len(trace.rows) - 1,
        failure=optimum.failure,
        cov_type=cov,
        options=options,
        prior=likelihood.prior.words if likelihood.prior else None,
        irregular=list(likelihood.irregular),
        fingerprint=fingerprint(likelihood, with_sketch=fields.get("form") is not None),
        **fields,
    )


def kind_for(cov: str, data: Data) -> str:
    """Sampling weights say nothing of how much each row tells us: they need a sandwich."""
    return "HC0" if data.weighting == "sampling" and cov not in SANDWICHES else cov


def _estimate_and_errors(optimum: Optimum, cov: str) -> dict[str, Any]:
    likelihood, size = optimum.likelihood, len(optimum.phi)
    params = likelihood.to_user(optimum.phi)
    inside, free = likelihood, np.arange(size)
    if likelihood.edges:  # a parameter on an edge has no standard error
        inside, free = interior(likelihood, optimum.phi)
    phi, loglik = optimum.phi[free], float(optimum.sums.value)

    precision = np.zeros((len(free), len(free)))  # the prior's share of −H
    if inside.prior is not None:
        log_prior = inside.log_prior(phi, 2)
        loglik, precision = loglik - log_prior.value, -log_prior.hessian
        if not np.isfinite(log_prior.value):
            loglik = inside.sums(phi, 0).value

    covariance = Covariance(np.full((size, 1), np.nan))
    fields: dict[str, Any] = {"params": params, "loglik": loglik, "k": float(size)}
    if not optimum.failure and np.isfinite(loglik):
        information = -optimum.sums.hessian
        if inside.prior is not None and not inside.prior.is_information:
            information, precision = information - precision, 0 * precision
        if precision.any():  # a prior takes over tr(VP) of the parameters
            posterior = inverse_root(information)
            fields["k"] = size - float(np.sum(posterior * (precision @ posterior)))
        if cov == "hessian":
            root = inverse_root(information)  # V = RRᵀ = (−H)⁻¹
            covariance = Covariance(inside.to_user.matrix @ root)
        else:
            groups = likelihood.data.groups
            working = covariance_of(inside, phi, cov, information, precision, groups)
            covariance = working.times(inside.to_user.matrix)
        if len(free) < size:
            covariance = covariance.among(size, free)
        if inside.edges:
            fields["possible"] = possible_edges(inside, phi)

    if not optimum.failure and inside is not likelihood:
        values = dict(zip(likelihood.names, params, strict=True))
        inner = {*inside.names, *likelihood.irregular}
        fields["boundary"] = boundary = [name for name in values if name not in inner]
        if boundary:
            _warn_of_boundary({name: values[name] for name in boundary})
    return fields | {"covariance": covariance}


def _warn_of_boundary(values: dict[str, float]) -> None:
    where = " and ".join(f"{name} = {value:g}" for name, value in values.items())
    warn(
        f"The maximum is on the boundary, at {where}. This is the limiting fit, with "
        "no standard error for what lies there; profile_interval gives an interval.",
        BoundaryWarning,
    )
