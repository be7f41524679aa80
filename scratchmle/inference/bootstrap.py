"""The bootstrap: refit to data drawn from the sample itself, or from the fitted model."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..base.errors import InputError, MissingReplicatesWarning, warn
from ..base.estimator import Estimator
from ..base.options import check_choice, check_number
from ..base.types import Matrix, Seed, Vector
from ..likelihood.custom import CustomLikelihood
from ..report.tables import Table, number
from . import redraw
from .delta import caller
from .replicates import failure_note, refit_many
from .revisit import as_at_fit, likelihood_of_fit, result_of


@dataclass(repr=False)
class Bootstrap:
    """The estimates from many refits, whose spread stands in for the estimator's.

    `bootstrap` returns it, and has an example. It prints as a table.

    Attributes
    ----------
    names : list of str
        The parameters, or the entries of the statistic.
    estimate : ndarray
        The original fit's values.
    estimates : ndarray
        A row for each replicate that had a maximum.
    n_failed, failures : int, Counter
        How many had none, in all and by cause.
    se, bias : ndarray
        The replicates' standard deviation, and their mean less `estimate`.
    """

    names: list[str]
    estimate: Vector
    estimates: Matrix  # one row for each replicate that had a maximum
    failures: Counter[str]  # the others, by cause
    title: str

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
        """Percentile intervals: the middle `level` of the replicates.

        Parameters
        ----------
        level : float, default=0.95
            The confidence level, between 0 and 1.

        Returns
        -------
        ndarray
            A row of (lower, upper) for each of `names`.
        """
        check_number("level", level, below=1)
        tails = [(1 - level) / 2, (1 + level) / 2]
        return np.quantile(self.estimates, tails, axis=0, method="inverted_cdf").T

    def summary(self, level: float = 0.95) -> Table:
        """The estimates with their bias, errors and percentile intervals.

        Parameters
        ----------
        level : float, default=0.95
            The confidence level, between 0 and 1.

        Returns
        -------
        Table
            It prints as text, and has `to_html`, `to_markdown` and `to_latex`.
        """
        columns = np.column_stack(
            [self.estimate, self.bias, self.se, self.conf_int(level)]
        )
        rows = [
            [name, *(number(v, 4) for v in row)]
            for name, row in zip(self.names, columns, strict=True)
        ]
        header = ["", "estimate", "bias", "std err", f"{100 * level:g}% lower", "upper"]
        note = failure_note(self.failures, len(self.estimates) + self.n_failed)
        return Table(self.title, header, rows, [note])

    def __repr__(self) -> str:
        return self.summary()


def bootstrap(
    model: Estimator,
    *data: Any,
    n_boot: int = 1000,
    kind: str = "resample",
    statistic: Callable | None = None,
    seed: Seed = 0,
    progress: bool = True,
    **more: Any,
) -> Bootstrap:
    """Standard errors and intervals from refitting to redrawn data.

    The sample stands in for the population, so the spread of the refits estimates the
    estimator's own. It needs no formula, and no parabola at the top of ℓ.

    Parameters
    ----------
    model : Estimator
        A fitted model.
    *data : array-like
        The data that was given to `fit`: X and y, or x.
    n_boot : int, default=1000
        The number of replicates. Those with no maximum are left out, with a warning.
    kind : {"resample", "parametric"}, default="resample"
        Draw rows with replacement (whole clusters, with `groups`), or simulate from
        the fit. Censored or clustered rows can only be resampled.
    statistic : callable, optional
        A function of the parameters to study in their place, as for `delta_method`.
    seed : int, numpy.random.Generator or None, default=0
        The same seed gives the same replicates.
    progress : bool, default=True
        Whether to show a progress bar.
    **more : array-like
        Any `sample_weight`, `groups`, `exposure` or `event` that was given to `fit`.

    Returns
    -------
    Bootstrap
        With `se`, `bias`, `conf_int()` and the replicates' `estimates`.

    Examples
    --------
    >>> import scratchmle as mle
    >>> x = list(range(20))
    >>> model = mle.distributions.Normal().fit(x)
    >>> boot = mle.bootstrap(model, x, n_boot=200, progress=False)
    >>> boot.names, boot.estimates.shape
    (['mu', 'sigma'], (200, 2))
    >>> print(boot.se[0].round(), model.result_.se[0].round(2))  # both estimate σ/√n
    1.0 1.29
    """
    check_choice("kind", kind, ("resample", "parametric"))
    result = result_of(model)
    data, more = as_at_fit(model, data, more)
    likelihood = likelihood_of_fit(model, data, more)
    # A mixture's refits must also keep the numbers of its components.
    fitted = getattr(model, "as_replicate", model.as_fitted)().set_params(
        cov="hessian", weighting=likelihood.data.weighting
    )
    if isinstance(likelihood, CustomLikelihood):
        fitted.set_params(**likelihood.options_to_refit(result.params))
    if kind == "resample" and isinstance(likelihood, CustomLikelihood):
        draw = _term_resampler(fitted, likelihood.function.count, data, more)
    elif not data:
        raise InputError(
            "The bootstrap needs the data by position, as in bootstrap(model, x)."
        )
    elif kind == "resample":
        draw = redraw.resampler(fitted, data, more)
    else:
        draw = redraw.simulator(fitted, data, more)

    measure = np.asarray if statistic is None else caller(result, statistic)
    estimate = np.ravel(measure(result.params))
    estimates, failures = refit_many(
        fitted,
        result.names,
        redraw.with_classes_of(model, draw),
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
    return Bootstrap(
        names,
        np.array(estimate),
        np.array(estimates),
        failures,
        result.heading("Bootstrap"),
    )


def _term_resampler(
    model: Estimator, count: int, data: tuple, more: dict[str, Any]
) -> redraw.Draw:
    """A custom likelihood's observations are its terms, and each may need several rows.
    So the data stays whole, and a term's weight says how often it was drawn."""
    vectors = {k: v for k, v in more.items() if k in ("sample_weight", "groups")}
    named = {k: values for k, values in more.items() if k not in vectors}
    draw_terms = redraw.resampler(model, (np.arange(count),), vectors)

    def draw(rng: np.random.Generator) -> tuple[tuple, dict]:
        (terms,), drawn = draw_terms(rng)
        weights = np.bincount(terms, drawn["sample_weight"], count)
        return data, named | {"sample_weight": weights}

    return draw
