"""What a fit found."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import scipy

from ..base.errors import InputError
from ..base.options import check_number
from ..base.pickles import restore_state, stamped_state
from ..base.types import Matrix, Vector
from ..likelihood.base import Bounds
from ..likelihood.custom_parameters import Layout
from ..likelihood.form import Form
from ..optimize.trace import Trace
from ..report.frames import named_rows
from ..report.summary import summarize
from ..report.tables import Table
from .chi_square import TestResult, likelihood_ratio
from .covariance import Covariance
from .fingerprint import Fingerprint
from .intervals import wald_interval


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """The estimate and its uncertainty, for any model. It holds no training rows.

    `fit` makes it, as the model's `result_`. The estimate is the top of ℓ, and the
    more sharply ℓ curves there, the smaller the standard errors.

    Attributes
    ----------
    names : list of str
        The free parameters, in the order of every array here.
    params, se : ndarray
        The estimates, and their standard errors.
    cov : ndarray
        Their covariance matrix, of the kind `cov_type`.
    statistics, pvalues : ndarray
        z or t tests that each is 0. NaN for a parameter with bounds.
    loglik : float
        ℓ at the estimate, with its constants and without any prior.
    n, k : float
        The number of observations, and the number of parameters (under a prior, the
        effective number).
    aic, bic : float
        2k − 2ℓ and k log n − 2ℓ.
    null_loglik, pseudo_r2 : float
        A regression's ℓ₀ without slopes, and McFadden's 1 − ℓ/ℓ₀.
    deviance, pearson_chi2 : float
        How far a regression lies from its data. NaN where they have no meaning.
    converged : bool
        Whether the fit is at the maximum. If not, `failure` says why.
    trace : Trace
        The solver's path, of `n_steps` steps.
    boundary : list of str
        The parameters that ended on an edge, and so have no standard error.
    fixed, options, facts : dict
        The parameters that were held, the options of the fit, and figures such as R².

    Examples
    --------
    >>> from scratchmle.distributions import Normal
    >>> result = Normal().fit([2, 4, 4, 4, 5, 5, 7, 9]).result_
    >>> result.names, result.params.round(3), result.se.round(3)
    (['mu', 'sigma'], array([5., 2.]), array([0.707, 0.5  ]))
    >>> result.conf_int()[0].round(2)
    array([3.61, 6.39])
    """

    title: str
    names: list[str]
    params: Vector
    loglik: float  # ℓ at the estimate, constants included and any prior left out
    n: float  # the number of observations: rows, or the sum of their frequencies
    k: float  # the number of parameters; under a prior, the effective number
    trace: Trace
    n_steps: int
    covariance: Covariance
    cov_type: str
    options: Mapping[str, Any]  # the model's, as they stood at the fit
    fingerprint: Fingerprint  # of the response, to tell whether two fits compare
    is_discrete: bool | None = None  # None if the model is the user's own
    failure: str | None = None  # why the fit is not at the maximum, in words
    boundary: list[str] = field(default_factory=list)
    bounds: Mapping[str, Bounds] = field(default_factory=dict)
    edges: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    # Those edges at which this data's likelihood is above zero.
    possible: Mapping[str, tuple[float, ...]] = field(default_factory=dict)
    irregular: list[str] = field(default_factory=list)  # ends of the support
    fixed: dict[str, Any] = field(default_factory=dict)  # given, and not estimated
    layout: Layout | None = None  # how a custom model's function takes θ
    form: Form | None = None  # None if the model is the user's own, or has a prior
    outcome: str | None = None  # which class a classifier models, in words
    prior: str | None = None  # in words; None for plain maximum likelihood
    df_resid: float | None = None  # given where t and F take the place of z and χ²
    null_loglik: float | None = None  # ℓ of the same model without its slopes
    n_slopes: int = 0
    facts: dict[str, float] = field(default_factory=dict)  # such as R²
    notes: Sequence[str] = ()
    # For parameters with an exact interval: level ↦ (lower, upper).
    exact_intervals: dict[str, Callable[[float], Any]] = field(default_factory=dict)

    __getstate__ = stamped_state
    __setstate__ = restore_state

    @property
    def converged(self) -> bool:
        """Whether the fit is at its maximum. If not, `failure` says why."""
        return self.failure is None

    @property
    def se(self) -> Vector:
        """Standard errors. NaN on a boundary, and if the fit did not converge."""
        return self.covariance.standard_errors()

    @property
    def cov(self) -> Matrix:
        """The covariance matrix of the estimates, in the order of `names`."""
        return self.covariance.matrix()

    @property
    def aic(self) -> float:
        """Akaike's information criterion, 2k − 2ℓ. Lower is better."""
        return 2 * self.k - 2 * self.loglik

    @property
    def bic(self) -> float:
        """The Bayesian information criterion, k log n − 2ℓ. Lower is better."""
        return float(self.k * np.log(self.n) - 2 * self.loglik)

    @property
    def pseudo_r2(self) -> float:
        """McFadden's 1 − ℓ/ℓ₀, against the model without slopes."""
        return 1 - self.loglik / self.null_loglik if self.null_loglik else np.nan

    @property
    def deviance(self) -> float:
        """The residual deviance: twice the ℓ that is lost against a perfect fit.

        For least squares it is the RSS, and for classes it is −2ℓ.
        """
        return self.facts.get("deviance", self.facts.get("rss", np.nan))

    @property
    def pearson_chi2(self) -> float:
        """Pearson's χ² = Σ(y − μ)²/Var y. For least squares it is the RSS."""
        return self.facts.get("pearson_chi2", self.facts.get("rss", np.nan))

    @property
    def statistics(self) -> Vector:
        """estimate/se, to test that a parameter is 0. NaN unless 0 is inside its range."""
        ranges = (self.bounds.get(name, (-np.inf, np.inf)) for name in self.names)
        testable = [lower < 0 < upper for lower, upper in ranges]
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.where(testable, self.params / self.se, np.nan)

    @property
    def pvalues(self) -> Vector:
        """Two-sided p-values of `statistics`."""
        return self.two_sided(self.statistics)

    def two_sided(self, statistics: Vector) -> Vector:
        """p-values, from the normal distribution or, with `df_resid`, Student's t.

        Parameters
        ----------
        statistics : ndarray
            Estimates divided by their standard errors.

        Returns
        -------
        ndarray
            The chance of a statistic at least as far from 0, on either side.
        """
        below = -np.abs(statistics)
        if self.df_resid is None:
            return 2 * scipy.special.ndtr(below)
        return 2 * scipy.special.stdtr(self.df_resid, below)

    def critical_value(self, level: float) -> float:
        """How many standard errors an interval reaches each way: 1.96 for 95%.

        Parameters
        ----------
        level : float
            The confidence level, between 0 and 1.

        Returns
        -------
        float
            z or, with `df_resid`, Student's t.
        """
        check_number("level", level, below=1)
        if self.df_resid is None:
            return float(-scipy.special.ndtri((1 - level) / 2))
        return float(-scipy.special.stdtrit(self.df_resid, (1 - level) / 2))

    def conf_int(self, level: float = 0.95) -> Matrix:
        """Confidence intervals: estimate ± z·se, kept inside each parameter's bounds.

        A bounded parameter's is cut off, or made on a scale such as the log. Some
        parameters have an exact interval, and get that.

        Parameters
        ----------
        level : float, default=0.95
            The confidence level, between 0 and 1.

        Returns
        -------
        ndarray of shape (n_parameters, 2)
            A row of (lower, upper) for each parameter.
        """
        reach = self.critical_value(level) * self.se
        return np.array(
            [
                self.exact_intervals[name](level)
                if name in self.exact_intervals
                else wald_interval(
                    estimate, width, self.bounds.get(name), self.possible.get(name, ())
                )
                for name, estimate, width in zip(
                    self.names, self.params, reach, strict=True
                )
            ]
        ).reshape(-1, 2)

    @property
    def slopes_test(self) -> TestResult | None:
        """The likelihood-ratio test that all slopes are 0, where there is one."""
        if self.null_loglik is None or self.prior or self.failure or not self.n_slopes:
            return None
        assert self.form is not None
        blocks = [block for block in self.form.blocks if block.embedding is not None]
        slopes = [j for block in blocks for j in block.places[block.has_intercept :]]
        tested = Covariance(np.empty((0, 0)))
        if self.covariance.bread is not None:
            tested = self.covariance.times(np.eye(len(self.names))[slopes])
        try:
            return likelihood_ratio(
                max(0.0, 2 * (self.loglik - self.null_loglik)), len(slopes), tested
            )
        except InputError:  # the sandwich is 0
            return None

    def heading(self, title: str) -> str:
        """A table's title, followed by the outcome that a classifier models."""
        return f"{title}. {self.outcome}" if self.outcome else title

    def transformed(
        self, change: Callable[[Vector], Vector], jacobian: Matrix
    ) -> "Result":
        """The same fit in other parameters, whose covariance is JVJᵀ.

        Parameters
        ----------
        change : callable
            From the old parameters to the new.
        jacobian : ndarray
            J, its derivatives at the estimate, with a row for each new parameter.

        Returns
        -------
        Result
        """
        return replace(
            self,
            params=change(self.params),
            trace=self.trace.transformed(change),
            covariance=self.covariance.times(jacobian),
        )

    def to_frame(self, library: str = "pandas", level: float = 0.95) -> Any:
        """The summary's numbers as a data frame, with a row for each parameter.

        Parameters
        ----------
        library : {"pandas", "polars"}, default="pandas"
            Whose data frame to make.
        level : float, default=0.95
            The confidence level, between 0 and 1.

        Returns
        -------
        data frame
            With the columns estimate, se, statistic, pvalue, lower and upper.
        """
        lower, upper = self.conf_int(level).T
        columns = {"estimate": self.params, "se": self.se, "statistic": self.statistics}
        columns |= {"pvalue": self.pvalues, "lower": lower, "upper": upper}
        return named_rows(self.names, columns, library)

    def summary(self, level: float = 0.95) -> Table:
        """The estimates with their errors, tests and intervals, as a table.

        Parameters
        ----------
        level : float, default=0.95
            The confidence level, between 0 and 1.

        Returns
        -------
        Table
            It prints as text, and has `to_html`, `to_markdown` and `to_latex`.
        """
        return summarize(self, level)

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        return self.summary().to_html()
