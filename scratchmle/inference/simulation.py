"""How good is an estimator? Simulate from known parameters, refit, and look."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..base.errors import FitError, InputError
from ..base.options import check_number
from ..base.types import Matrix, Vector
from ..likelihood.base import Likelihood
from ..linalg import inverse_root
from ..report.tables import Table, number
from .covariance import row_lengths
from .profile import profile_interval
from .replicates import failure_note, refit_many


@dataclass(repr=False)
class SamplingDistribution:
    names: list[str]
    truth: Vector
    estimates: Matrix  # one row for each replicate that had a maximum
    coverage: Vector  # the share of those whose interval held the truth
    cramer_rao: Vector  # the least variance of an unbiased estimate: diag I(θ)⁻¹
    level: float
    failures: Counter[str]  # the other replicates, by cause
    n_boundary: int  # replicates whose maximum was on a boundary

    @property
    def n_failed(self) -> int:
        return self.failures.total()

    @property
    def bias(self) -> Vector:
        return self.estimates.mean(axis=0) - self.truth

    @property
    def variance(self) -> Vector:
        with np.errstate(invalid="ignore"):  # an estimate may be infinite
            return self.estimates.var(axis=0, ddof=1)

    def summary(self) -> Table:
        columns = np.column_stack(
            [self.truth, self.bias, self.variance, self.cramer_rao, self.coverage]
        )
        rows = [
            [name, *(number(v, 4) for v in row)]
            for name, row in zip(self.names, columns, strict=True)
        ]
        header = [
            "",
            "truth",
            "bias",
            "variance",
            "Cramer-Rao",
            f"{100 * self.level:g}% coverage",
        ]
        note = failure_note(self.failures, len(self.estimates) + self.n_failed)
        edge = f"{self.n_boundary:,} were on a boundary, and used a profile interval there."
        notes = [note, edge] if self.n_boundary else [note]
        return Table("Sampling distribution, by simulation", header, rows, notes)

    def __repr__(self) -> str:
        return self.summary()


def sampling_distribution(
    model: Any,
    *given: Any,
    n: int | None = None,
    params: Any = None,
    n_sim: int = 1000,
    level: float = 0.95,
    seed: Any = 0,
    progress: bool = True,
    **more: Any,
) -> SamplingDistribution:
    """sampling_distribution(Normal(mu=0, sigma=1), n=20), or (regression, X, params=…).

    The truth is `params`, or else the model's fitted or given values.
    """
    check_number("level", level, below=1)
    if len(given) == 1 and np.ndim(given[0]) == 0:
        n, given = given[0], ()
    if (n is None) == (not given):
        raise InputError("Give the sample size n or, for a regression, X; not both.")
    model, params = _truth(model, params)

    def draw(rng: np.random.Generator) -> tuple[tuple, dict]:
        response = model.sample(*given or [n], seed=rng, params=params, **more)
        return (*given, response), more

    example = model.likelihood(*draw(np.random.default_rng(0))[0], **more)
    truth = example.read(params, "params")
    bound = _cramer_rao(example, truth)

    def keep(fitted: Any, data: tuple, more: dict) -> tuple:
        result = fitted.result_
        lower, upper = _intervals(fitted, data, more, level).T
        curvature = (
            0 if bound is not None else fitted.likelihood(*data, **more).hessian(truth)
        )
        return (
            result.params,
            (lower <= truth) & (truth <= upper),
            curvature,
            bool(result.boundary),
        )

    kept, failures = refit_many(model, example.names, draw, keep, n_sim, seed, progress)
    estimates, covered, curvatures, on_boundary = map(np.array, zip(*kept, strict=True))
    if bound is None:  # no formula for E[−∇²ℓ], so average it over the replicates
        bound = np.linalg.inv(-curvatures.mean(axis=0)).diagonal()
    return SamplingDistribution(
        example.names,
        truth,
        estimates,
        covered.mean(axis=0),
        bound,
        level,
        failures,
        int(on_boundary.sum()),
    )


def _truth(model: Any, params: Any) -> tuple[Any, Any]:
    """The model to refit, and the parameters to simulate it from."""
    if hasattr(model, "as_truth") and (truth := model.as_truth(params)) is not None:
        return truth
    if params is None and not model.__sklearn_is_fitted__():
        raise InputError("Give params, or fit the model first.")
    return model.as_fitted(), model.result_.params if params is None else params


def _intervals(fitted: Any, data: tuple, more: dict, level: float) -> Matrix:
    """An estimate on a boundary has no standard error, but it does have a profile."""
    result = fitted.result_
    intervals = result.conf_int(level)
    for name in result.boundary:
        with suppress(FitError, InputError):  # no interval at all counts as a miss
            ends = profile_interval(fitted, *data, name=name, level=level, **more)
            intervals[result.names.index(name)] = ends
    return intervals


@np.errstate(all="ignore")
def _cramer_rao(likelihood: Likelihood, truth: Vector) -> Vector | None:
    """None if the model has no expected information; NaN if the bound does not apply."""
    on_edge = any(
        value in likelihood.edges.get(name, ())
        for name, value in zip(likelihood.names, truth, strict=True)
    )
    if likelihood.irregular or on_edge:
        return np.full(len(truth), np.nan)
    try:
        information = likelihood.expected_information(likelihood.working(truth))
    except InputError:
        return None
    root = likelihood.to_user.matrix @ inverse_root(information)
    return row_lengths(root) ** 2
