"""The three tests of a null hypothesis. Each measures one thing about the same hill.

    likelihood ratio   how far ℓ drops:         2(ℓ(θ̂) − ℓ(θ₀))
    Wald               how far θ̂ lies from θ₀:  (θ̂ − θ₀)ᵀV⁻¹(θ̂ − θ₀)
    score              how steep ℓ is at θ₀:    ∇ℓᵀI⁻¹∇ℓ

Under the null each is χ², with one degree of freedom for each restriction.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
import scipy
from numpy.typing import ArrayLike

from ..base.data import read_groups
from ..base.errors import InputError
from ..base.estimator import Estimator
from ..base.options import check_choice
from ..base.types import Matrix, Vector
from ..likelihood.fixed import interior
from ..linalg import inverse_root
from .comparison import nesting
from .covariance import row_lengths
from .delta import linearize
from .restricted import Revisit
from .result import Result
from .revisit import likelihood_of_fit, read_null, result_of
from .sandwich import KINDS, SANDWICHES, covariance_root


@dataclass(repr=False)
class TestResult:
    """The outcome of `lr_test`, `wald_test` or `score_test`, which have examples.

    Attributes
    ----------
    name : str
        Which test it was.
    statistic : float
        The larger it is, the worse the null fits.
    df : int
        The number of restrictions.
    pvalue : float
        The chance of so large a statistic, if the null is true.
    distribution : str
        The statistic's distribution under the null.
    on_boundary : bool
        Whether the null lies on an edge, which makes that a mixture of two χ².
    df_resid : float or None
        The denominator's degrees of freedom, in an F test.
    caveat : str
        Any caution that is printed with it.
    """

    name: str
    statistic: float
    df: int
    on_boundary: bool = False
    df_resid: float | None = None  # given for an F test
    caveat: str = ""

    __test__ = False  # this is not for pytest to collect

    @property
    def pvalue(self) -> float:
        if self.df_resid is not None:
            return float(scipy.special.fdtrc(self.df, self.df_resid, self.statistic))
        tail = scipy.special.chdtrc(self.df, self.statistic)
        if self.on_boundary:
            # Half of the time, the estimate would like to cross the boundary and cannot.
            # So the statistic is an even mixture of χ²(df − 1) and χ²(df).
            fewer = (
                scipy.special.chdtrc(self.df - 1, self.statistic)
                if self.df > 1
                else self.statistic <= 0
            )
            tail = (tail + fewer) / 2
        return float(tail)

    @property
    def distribution(self) -> str:
        if self.df_resid is not None:
            return f"F({self.df}, {self.df_resid:g})"
        return (
            f"½χ²({self.df - 1}) + ½χ²({self.df})"
            if self.on_boundary
            else f"χ²({self.df})"
        )

    def __repr__(self) -> str:
        return (
            f"{self.name} test: statistic = {self.statistic:.6g}, p = {self.pvalue:.4g}, "
            f"against {self.distribution}{self.caveat}"
        )


def lr_test(
    model: Estimator | Result,
    *data: ArrayLike | Estimator | Result,
    null: Mapping[str, float] | None = None,
    **more: ArrayLike | None,
) -> TestResult:
    """The likelihood-ratio test: how far does ℓ drop under the null?

    The statistic is 2(ℓ(θ̂) − ℓ(θ₀)). Call lr_test(model, X, y, null=...) to refit with
    the null held, or lr_test(smaller, larger) for two nested fits. It takes the model
    to be right, whatever `cov` is.

    Parameters
    ----------
    model : Estimator or Result
        The fitted model, or the smaller of two. Only the latter may be a Result.
    *data : array-like, Estimator or Result
        The data that was given to `fit`, or the larger model.
    null : dict, optional
        The values to test, by name, such as {"age": 0}. Not with two models.
    **more : array-like
        Any `sample_weight`, `groups`, `exposure` or `event` that was given to `fit`.

    Returns
    -------
    TestResult
        With `statistic`, `df` and `pvalue`.

    Examples
    --------
    >>> import scratchmle as mle
    >>> X, y = [[0], [0], [1], [1]], [1, 3, 4, 8]
    >>> model = mle.PoissonRegression().fit(X, y)
    >>> mle.lr_test(model, X, y, null={"x0": 0})
    Likelihood-ratio test: statistic = 4.18599, p = 0.04076, against χ²(1)
    """
    caveat = ""
    if len(data) == 1 and (
        isinstance(data[0], Result) or hasattr(data[0], "likelihood")
    ):
        if null is not None:
            raise InputError("Give two models or a null, not both.")
        smaller, larger = result_of(model), result_of(data[0])
        df, on_boundary = nesting(smaller, larger)
        drop = larger.loglik - smaller.loglik
        if larger.is_discrete is None and larger.edges and not on_boundary:
            caveat = ". If the null lies on a bound, give it as null= instead"
    else:
        fit = Revisit(model, data, more)
        held = read_null(fit.result, null)
        df, on_boundary = len(held), bool(_on_boundary(fit.result, held))
        drop = fit.top - fit.holding(held)[1]
    statistic = 2 * drop if drop > 1e-14 * abs(result_of(model).loglik) else 0.0
    if result_of(model).cov_type in SANDWICHES:
        caveat += ". It is not robust, whatever cov is: wald_test and score_test are"
    return TestResult(
        "Likelihood-ratio", float(statistic), df, on_boundary, None, caveat
    )


def wald_test(
    model: Estimator | Result,
    *data: ArrayLike,
    null: Mapping[str, float] | Callable | None = None,
    **more: ArrayLike | None,
) -> TestResult:
    """The Wald test: how many standard errors is the estimate from the null?

    The statistic is (θ̂ − θ₀)ᵀV⁻¹(θ̂ − θ₀). V is the fit's own covariance, so it needs no
    refit, and a sandwich makes it robust. Under cov="ols" it is an F test.

    Parameters
    ----------
    model : Estimator or Result
        A fitted model, or its `result_`.
    *data : array-like, optional
        Not needed. If given, it must be the data of the fit.
    null : dict or callable
        The values to test, by name, such as {"age": 0}; or a function of the
        parameters, as for `delta_method`, that is 0 under the null.
    **more : array-like
        Any `sample_weight`, `groups`, `exposure` or `event` that was given to `fit`.

    Returns
    -------
    TestResult
        With `statistic`, `df` and `pvalue`.

    Examples
    --------
    >>> import scratchmle as mle
    >>> X, y = [[0], [0], [1], [1]], [1, 3, 4, 8]
    >>> model = mle.PoissonRegression().fit(X, y)
    >>> mle.wald_test(model, null={"x0": 0})
    Wald test: statistic = 3.62085, p = 0.05706, against χ²(1)
    >>> mle.wald_test(model, null=lambda intercept, x0: intercept - x0)
    Wald test: statistic = 0.151756, p = 0.6969, against χ²(1)
    """
    result = result_of(model)
    if data:
        likelihood_of_fit(model, data, more)
    if callable(null):
        gaps, root = linearize(result, null)
        df, on_boundary = len(gaps), False
    else:
        held = read_null(result, null)
        df, on_boundary = len(held), bool(_on_boundary(result, held))
        # An estimate that sits on the null's own boundary is no evidence against it.
        held = {
            j: v
            for j, v in held.items()
            if result.params[j] != v or result.names[j] not in result.boundary
        }
        picks = np.zeros((len(held), len(result.names)))
        picks[np.arange(len(held)), list(held)] = 1
        gaps = result.params[list(held)] - list(held.values())
        root = result.covariance.root_of(picks)
    statistic = _squared_distance(gaps, root)
    if result.df_resid is None or (
        not callable(null) and set(null) & set(result.bounds)  # type: ignore[arg-type]
    ):
        return TestResult("Wald", statistic, df, on_boundary)
    return TestResult("Wald", statistic / df, df, df_resid=result.df_resid)


@np.errstate(all="ignore")
def score_test(
    model: Estimator,
    *data: ArrayLike,
    null: Mapping[str, float] | None = None,
    cov: str | None = None,
    **more: ArrayLike | None,
) -> TestResult:
    """The score test: how steep is ℓ at the null?

    The statistic is ∇ℓᵀI⁻¹∇ℓ, at the best fit under the null. If the null is true, that
    fit is near the top, where the slope is small.

    Parameters
    ----------
    model : Estimator
        A fitted model.
    *data : array-like
        The data that was given to `fit`: X and y, or x.
    null : dict
        The values to test, by name, such as {"age": 0}.
    cov : str, optional
        The kind of covariance, as for the model. By default, the fit's own.
    **more : array-like
        Any `sample_weight`, `groups`, `exposure` or `event` that was given to `fit`.

    Returns
    -------
    TestResult
        With `statistic`, `df` and `pvalue`.

    Examples
    --------
    >>> import scratchmle as mle
    >>> X, y = [[0], [0], [1], [1]], [1, 3, 4, 8]
    >>> model = mle.PoissonRegression().fit(X, y)
    >>> mle.score_test(model, X, y, null={"x0": 0})
    Score test: statistic = 4, p = 0.0455, against χ²(1)
    """
    fit = Revisit(model, data, more)
    held, whole = read_null(fit.result, null), fit.likelihood
    cov = fit.result.cov_type if cov is None else cov
    if cov in ("hessian", "ols") and whole.scores_need_expectation:
        cov = "expected"
    check_choice("cov", cov, KINDS)
    groups = read_groups(more.get("groups"), cov, more.get("sample_weight"))

    if groups is not None and len(np.unique(groups)) <= len(held):
        raise InputError(
            f"There are too few clusters to test {len(held)} restrictions."
        )

    phi = fit.holding(held)[0]
    # Other parameters that ended on an edge stay there.
    pinned = {j: v for j, v in whole.pinned(phi).items() if j not in held}
    likelihood, free = interior(whole, phi, pinned)
    score = likelihood.log_posterior(phi[free], 1).score
    hessian = likelihood.sums(phi[free], 2).hessian
    if not (np.isfinite(hessian).all() and np.isfinite(list(held.values())).all()):
        raise InputError("The score does not exist at this null. Use lr_test.")
    information = -hessian
    if cov in SANDWICHES and whole.scores_need_expectation:
        information = likelihood.expected_information(phi[free])
    root = covariance_root(likelihood, phi[free], cov, information, groups=groups)

    # One Newton step from the null, I⁻¹∇ℓ, estimates θ̂ − θ₀ without a fit.
    bread = inverse_root(information) if cov in SANDWICHES else root
    tested = likelihood.to_user.matrix[np.searchsorted(free, list(held))]
    gaps, root = tested @ bread @ (bread.T @ score), tested @ root
    statistic = _squared_distance(gaps, root)
    outward = _on_boundary(fit.result, held)
    for i, j in enumerate(held):
        if outward.get(j, 0) * gaps[i] > 0:  # a step out of bounds is no evidence
            statistic -= _squared_distance(gaps[[i]], root[[i]])
            break
    return TestResult("Score", max(statistic, 0.0), len(held), bool(outward))


def _squared_distance(gaps: Vector, root: Matrix) -> float:
    """gapsᵀV⁻¹gaps, where V = RRᵀ. With Rᵀ = QT, that is ‖T⁻ᵀgaps‖²."""
    if not len(gaps):
        return 0.0
    sizes = row_lengths(root)
    if not (np.isfinite(gaps).all() and (sizes > 0).all()):
        raise InputError(
            "This null involves an infinite value, or a parameter with no standard "
            "error. Use lr_test."
        )
    triangle = np.linalg.qr(root.T / sizes).R
    if len(triangle) < len(gaps) or np.abs(triangle.diagonal()).min() < 1e-11:
        raise InputError(
            f"The covariance of these {len(gaps)} restrictions is singular: some repeat "
            "the others, or there are too few clusters. Test fewer."
        )
    return float(np.sum(np.linalg.solve(triangle.T, gaps / sizes) ** 2))


def _on_boundary(result: Result, held: dict[int, float]) -> dict[int, int]:
    """The null's parameters that lie on an edge: +1 for an upper one, −1 for a lower."""
    outward = {}
    for j, value in held.items():
        if value in result.edges.get(result.names[j], ()):
            upper = result.bounds.get(result.names[j], (-np.inf, np.inf))[1]
            outward[j] = 1 if value == upper else -1
    return outward
