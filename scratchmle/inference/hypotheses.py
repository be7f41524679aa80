"""The three tests of a null hypothesis. Each measures one thing about the same hill.

    likelihood ratio   how far ℓ drops:         2(ℓ(θ̂) − ℓ(θ₀))
    Wald               how far θ̂ lies from θ₀:  (θ̂ − θ₀)ᵀV⁻¹(θ̂ − θ₀)
    score              how steep ℓ is at θ₀:    ∇ℓᵀI⁻¹∇ℓ

Under the null each is χ², with one degree of freedom for each restriction.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from ..base.data import read_groups
from ..base.errors import InputError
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


def lr_test(model: Any, *data: Any, null: Any = None, **more: Any) -> TestResult:
    """lr_test(model, X, y, null={"age": 0}), or lr_test(smaller, larger)."""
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


def wald_test(model: Any, *data: Any, null: Any = None, **more: Any) -> TestResult:
    """Uses the fit's own covariance. `null` may be a function that is 0 under the null."""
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
        not callable(null) and set(null) & set(result.bounds)
    ):
        return TestResult("Wald", statistic, df, on_boundary)
    return TestResult("Wald", statistic / df, df, df_resid=result.df_resid)


@np.errstate(all="ignore")
def score_test(
    model: Any, *data: Any, null: Any = None, cov: str | None = None, **more: Any
) -> TestResult:
    """Needs only the fit under the null. `cov` is the fit's own unless it is given."""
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
