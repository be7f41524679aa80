"""The likelihood-ratio test of a mixture's number of components.

The statistic is not χ², even in a large sample. A component can vanish in two ways, by a
weight of 0 or by becoming another's twin, and either leaves parameters that mean nothing.
So its distribution is simulated: draw a sample from the smaller fit, fit both, and repeat.
"""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from ..base.errors import FitError, InputError, MissingReplicatesWarning, warn
from ..base.options import check_count
from ..base.types import Seed, Vector
from .chi_square import TestResult
from .comparison import check_same_data
from .redraw import MOST_ROWS
from .replicates import refit_many
from .result import Result
from .revisit import result_of

MIXTURE = "mixture of normals"  # what a mixture's Form calls its distribution


@dataclass(repr=False)
class SimulatedTest(TestResult):
    """A TestResult whose p-value comes from `simulated`, the replicates' statistics."""

    simulated: Vector = field(kw_only=True)

    @property
    def pvalue(self) -> float:
        # Under the null the observed statistic is one more draw, so it counts too.
        as_large = np.count_nonzero(self.simulated >= self.statistic)
        return float((1 + as_large) / (1 + len(self.simulated)))

    @property
    def distribution(self) -> str:
        return f"{len(self.simulated):,} samples simulated from the smaller model"


def is_mixture(result: Result) -> bool:
    return result.form is not None and result.form.distribution == MIXTURE


def components_test(smaller: Any, larger: Any, **options: Any) -> SimulatedTest:
    """`lr_test` of two fits, of which the larger is a mixture."""
    _check(smaller, larger, options)
    return _simulate(smaller, larger, **options)


def _simulate(
    smaller: Any, larger: Any, n_boot: int = 199, seed: Seed = 0, progress: bool = True
) -> SimulatedTest:
    check_count("n_boot", n_boot, at_least=2)
    null, other = smaller.result_, larger.result_
    refit_null = _afresh(smaller)

    def draw(rng: np.random.Generator) -> tuple[tuple, dict]:
        return (smaller.sample(round(null.n), rng),), {}

    def statistic(refit: Any, data: tuple, _: dict) -> float:
        x = data[0] if np.ndim(data[0]) == 2 else data[0][:, None]
        try:
            return _statistic(refit_null.fit(x).result_, refit.result_)
        except FitError:
            return np.nan

    kept = refit_many(
        _afresh(larger), other.names, draw, statistic, n_boot, seed, progress
    )[0]
    simulated = np.array(kept)[~np.isnan(kept)]
    if len(simulated) < n_boot:
        warn(
            f"In {n_boot - len(simulated):,} of {n_boot:,} simulated samples, a model had "
            "no regular maximum. They are left out, so the p-value is among samples in "
            "which both have one, as they do in yours.",
            MissingReplicatesWarning,
        )
    df = len(other.names) - len(null.names)
    return SimulatedTest(
        "Likelihood-ratio", _statistic(null, other), df, simulated=simulated
    )


def _statistic(smaller: Result, larger: Result) -> float:
    """The larger can always copy the smaller, even where its regular peaks are lower."""
    return max(2 * (larger.loglik - smaller.loglik), 0.0)


def _afresh(model: Any) -> Any:
    """An unfitted copy that searches for the top, as the statistic's definition asks."""
    fitted = model.as_fitted()
    plain = {"start": None, "order_like": None, "n_steps": None, "verbose": False}
    return replace(
        fitted, **{k: v for k, v in plain.items() if k in fitted.get_params()}
    )


def _check(smaller: Any, larger: Any, options: dict[str, Any]) -> None:
    if unknown := options.keys() - {"n_boot", "seed", "progress"}:
        raise InputError(
            f"This test takes n_boot, seed and progress, but no {min(unknown)}: the fits "
            "hold all that it needs."
        )
    null, other = result_of(smaller), result_of(larger)
    if null is smaller or other is larger:
        raise InputError(
            "A test of the number of components refits both models to simulated data. "
            "Pass the fitted models, and not their result_."
        )
    check_same_data({"The smaller model": null, "the larger": other})
    kind = "" if null.form is None else str(null.form.distribution)
    is_normal = kind.startswith("normal") and hasattr(smaller, "logpdf")
    if not (is_mixture(null) or is_normal):
        raise InputError(
            f"These models are not nested: {null.title} is no special case of "
            f"{other.title}. Use compare."
        )
    if len(other.names) <= len(null.names):
        raise InputError(
            "The second model must have more components than the first. Call "
            "lr_test(smaller, larger)."
        )
    if any(result.covariance.bread is not None for result in (null, other)):
        raise InputError(
            "This test simulates independent rows from the smaller model, so it cannot "
            "allow for clusters, sampling weights or a sandwich. Fit both without them."
        )
    if abs(null.n - round(null.n)) > 1e-9 * null.n or null.n > MOST_ROWS:
        raise InputError(
            f"This test simulates samples of the data's size, {null.n:,.10g}, which must "
            f"be a whole number of at most {MOST_ROWS:,}. Use compare."
        )
