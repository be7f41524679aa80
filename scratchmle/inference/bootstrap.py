"""The bootstrap: refit to data drawn from the sample itself, or from the fitted model."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..base.arrays import as_column, require
from ..base.data import read_weights
from ..base.errors import InputError, MissingReplicatesWarning, warn
from ..base.labels import encode
from ..base.options import check_choice, check_number
from ..base.types import Matrix, Vector
from ..report.tables import Table, number
from .delta import caller
from .replicates import failure_note, refit_many
from .revisit import likelihood_of_fit, result_of


@dataclass(repr=False)
class Bootstrap:
    names: list[str]
    estimate: Vector
    estimates: Matrix  # one row for each replicate that had a maximum
    failures: Counter[str]  # the others, by cause

    @property
    def n_failed(self) -> int:
        return self.failures.total()

    @property
    @np.errstate(invalid="ignore")  # an estimate may be infinite
    def se(self) -> Vector:
        return self.estimates.std(axis=0, ddof=1)

    @property
    def bias(self) -> Vector:
        with np.errstate(invalid="ignore"):
            return self.estimates.mean(axis=0) - self.estimate

    def conf_int(self, level: float = 0.95) -> Matrix:
        """Percentile intervals: the middle `level` of the replicates."""
        check_number("level", level, below=1)
        tails = [(1 - level) / 2, (1 + level) / 2]
        return np.quantile(self.estimates, tails, axis=0, method="inverted_cdf").T

    def summary(self, level: float = 0.95) -> Table:
        columns = np.column_stack(
            [self.estimate, self.bias, self.se, self.conf_int(level)]
        )
        rows = [
            [name, *(number(v, 4) for v in row)]
            for name, row in zip(self.names, columns, strict=True)
        ]
        header = ["", "estimate", "bias", "std err", f"{100 * level:g}% lower", "upper"]
        note = failure_note(self.failures, len(self.estimates) + self.n_failed)
        return Table("Bootstrap", header, rows, [note])

    def __repr__(self) -> str:
        return self.summary()


def bootstrap(
    model: Any,
    *data: Any,
    n_boot: int = 1000,
    kind: str = "resample",
    statistic: Callable | None = None,
    seed: Any = 0,
    progress: bool = True,
    **more: Any,
) -> Bootstrap:
    """Resample rows (whole clusters, with `groups`), or simulate: kind="parametric".

    `statistic` is a function of the parameters, as for `delta_method`.
    """
    check_choice("kind", kind, ("resample", "parametric"))
    result = result_of(model)
    likelihood_of_fit(model, data, more)
    if not data:
        raise InputError(
            "The bootstrap needs the data by position, as in bootstrap(model, x)."
        )
    n_rows = len(data[0])
    weights = read_weights(more.pop("sample_weight", None), n_rows)
    weights = np.ones(n_rows) if weights is None else weights
    groups = more.pop("groups", None)
    if groups is None:
        cure = "The bootstrap draws whole rows, so it needs counts."
        require(weights % 1 == 0, weights, "sample_weight", "a whole number", cure)
    if kind == "resample":
        draw = _resampler(data, more, weights, groups)
    else:
        draw = _simulator(model, data, more, weights, groups)

    measure = np.asarray if statistic is None else caller(result, statistic)
    estimate = np.ravel(measure(result.params))
    estimates, failures = refit_many(
        model.as_fitted().set_params(cov="hessian"),
        result.names,
        draw,
        lambda fitted, *_: np.ravel(measure(fitted.result_.params)),
        n_boot,
        seed,
        progress,
    )
    if failures:
        warn(failure_note(failures, n_boot), MissingReplicatesWarning)
    names = (
        result.names
        if statistic is None
        else [f"statistic {i}" for i in range(len(estimate))]
    )
    return Bootstrap(names, np.array(estimate), np.array(estimates), failures)


def _resampler(data: tuple, more: dict, weights: Vector, groups: Any) -> Callable:
    """Drawing rows with replacement only changes how often each counts: its weight."""
    if groups is not None:
        codes = encode(as_column(groups, "groups", len(weights)), "groups")[1]
        share = np.bincount(codes, weights) > 0
        size = share.sum()
    else:
        share, size = weights, int(weights.sum())

    def draw(rng: np.random.Generator) -> tuple[tuple, dict]:
        counts = rng.multinomial(size, share / share.sum())
        new_weights = counts if groups is None else counts[codes] * weights
        return data, {**more, "sample_weight": new_weights}

    return draw


def _simulator(
    model: Any, data: tuple, more: dict, weights: Vector, groups: Any
) -> Callable:
    event = more.pop("event", None)
    if groups is not None or (event is not None and not np.all(event)):
        raise InputError(
            "The model does not say how rows are censored or clustered, so it cannot "
            "simulate this data. Use kind='resample'."
        )
    rows = np.repeat(np.arange(len(weights)), weights.astype(int))
    given = tuple(take_rows(values, rows) for values in data[:-1])
    more = {k: v if v is None else take_rows(v, rows) for k, v in more.items()}

    def draw(rng: np.random.Generator) -> tuple[tuple, dict]:
        return (*given, model.sample(*given or [len(rows)], seed=rng, **more)), more

    return draw


def take_rows(values: Any, rows: Vector) -> Any:
    """Some rows of the user's data. A data frame keeps its columns' names."""
    if hasattr(values, "columns"):
        return values.iloc[rows] if hasattr(values, "iloc") else values[rows]
    return np.asarray(values)[rows]
