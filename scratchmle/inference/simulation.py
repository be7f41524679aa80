"""How good is an estimator? Simulate from known parameters, refit, and look."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..base.data import Data
from ..base.errors import FitError, InputError
from ..base.formulas import is_frame
from ..base.options import check_number
from ..base.types import Matrix, Params, Seed, Vector
from ..likelihood.base import Likelihood
from ..likelihood.regression import layout
from ..linalg import inverse_root
from ..report.tables import Table, number
from .covariance import row_lengths
from .profile import profile_interval
from .redraw import Draw, draws_with_precision, with_classes_of
from .replicates import failure_note, refit_many
from .simulated_rows import simulated_rows
from .surface import Surface


@dataclass(repr=False)
class SamplingDistribution:
    """How an estimator behaved over many simulated samples.

    `sampling_distribution` returns it, and has an example. It prints as a table.

    Attributes
    ----------
    names, truth : list of str, ndarray
        The parameters, and the values that were simulated from.
    estimates : ndarray
        A row for each replicate that had a maximum.
    n_failed, failures : int, Counter
        How many had none, in all and by cause.
    bias, variance : ndarray
        The estimates' mean less the truth, and their variance.
    cramer_rao : ndarray
        The least variance of an unbiased estimate. NaN if the bound does not apply.
    coverage : ndarray
        The share of intervals that held the truth. It should be near `level`.
    level : float
        The intervals' confidence level.
    n_boundary : int
        The replicates on a boundary, which used a profile interval there.
    """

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
        """Each parameter's truth, bias, variance, Cramér-Rao bound and coverage."""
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
    params: Params | None = None,
    n_sim: int = 1000,
    level: float = 0.95,
    seed: Seed = 0,
    progress: bool = True,
    **more: ArrayLike | None,
) -> SamplingDistribution:
    """Simulate from known parameters and refit, to see how good the estimator is.

    Theory says that in a large sample the estimate is unbiased, its variance meets the
    Cramér-Rao bound, and its intervals cover. This shows how true that is at your n.

    Parameters
    ----------
    model : Estimator
        The model to simulate from and to refit.
    *given : array-like
        For a regression, X or a formula's frame, the same in every replicate.
    n : int, optional
        For a distribution, the size of each sample.
    params : array-like or dict, optional
        The truth. By default, the model's fitted or given values.
    n_sim : int, default=1000
        The number of replicates. Those with no maximum are counted, and left out.
    level : float, default=0.95
        The confidence level, between 0 and 1.
    seed : int, numpy.random.Generator or None, default=0
        The same seed gives the same replicates.
    progress : bool, default=True
        Whether to show a progress bar.
    **more : array-like
        Anything else that both `sample` and `fit` take, such as `exposure`; and a
        regression's `sample_weight` and `groups`. A frame gives those that its fit named.
        The rows are drawn independently, and none is censored.

    Returns
    -------
    SamplingDistribution
        With `bias`, `variance`, `cramer_rao`, `coverage` and the `estimates`.

    Examples
    --------
    >>> import scratchmle as mle
    >>> normal = mle.distributions.Normal(mu=0, sigma=1)
    >>> study = mle.sampling_distribution(normal, n=5, n_sim=200, progress=False)
    >>> study.names, study.cramer_rao.round(3)  # σ²/n and σ²/2n
    (['mu', 'sigma'], array([0.2, 0.1]))
    >>> print(study.bias[1] < 0)  # maximum likelihood underestimates σ
    True
    """
    check_number("level", level, below=1)
    if len(given) == 1 and not is_frame(given[0]) and np.ndim(given[0]) == 0:
        n, given = given[0], ()
    if (n is None) == (not given):
        raise InputError("Give the sample size n or, for a regression, X; not both.")
    model, params = _truth(model, params)
    given, more, for_fit = simulated_rows(model, given, more)
    # Precision weights are part of the model. Other weights only change the estimator.
    of_model = dict(more)
    if "sample_weight" in for_fit and model.weighting == "precision":
        of_model["sample_weight"] = for_fit["sample_weight"]

    def simulate(rng: np.random.Generator) -> tuple[tuple, dict]:
        taken = of_model if draws_with_precision(model) else more
        response = model.sample(*given or [n], seed=rng, params=params, **taken)
        return (*given, response), more | for_fit

    draw = with_classes_of(model, simulate)
    example = model.likelihood(*draw(np.random.default_rng(0))[0], **of_model)
    truth = example.read(params, "params")
    bound = _cramer_rao(example, truth)
    if "sample_weight" in of_model.keys() - more and not draws_with_precision(model):
        draw = _with_precision(draw, model, example.data, truth)

    def keep(fitted: Any, data: tuple, more: dict) -> tuple:
        result = fitted.result_
        lower, upper = _intervals(fitted, data, more, level).T
        curvature = (
            0
            if bound is not None
            else fitted.likelihood(*data, **of_model).hessian(truth)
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


def _with_precision(draw: Draw, model: Any, data: Data, truth: Vector) -> Draw:
    """Var y = σ²/w, so each row's distance from its mean is divided by √w."""
    assert data.weights is not None
    kept, root = (
        layout(model.family, data.X, model.fit_intercept)[1],
        np.sqrt(data.weights),
    )
    surface = Surface(model.family, kept, truth, data.X, data.offset)
    mean = next(iter(surface.means())).value

    def scaled(rng: np.random.Generator) -> tuple[tuple, dict]:
        (X, y), more = draw(rng)
        return (X, mean + (y - mean) / root), more

    return scaled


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
