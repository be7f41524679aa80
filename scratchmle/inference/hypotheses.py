"""The three tests of a null hypothesis. Each measures one thing about the same hill.

    likelihood ratio   how far ℓ drops:         2(ℓ(θ̂) − ℓ(θ₀))
    Wald               how far θ̂ lies from θ₀:  (θ̂ − θ₀)ᵀV⁻¹(θ̂ − θ₀)
    score              how steep ℓ is at θ₀:    ∇ℓᵀI⁻¹∇ℓ

Under the null each is χ², with one degree of freedom for each restriction.
"""

from collections.abc import Callable, Collection, Mapping

import numpy as np
from numpy.typing import ArrayLike

from ..base.data import read_groups
from ..base.errors import InputError
from ..base.estimator import Estimator
from ..base.options import check_choice
from ..base.supervised import counted_weights
from ..base.types import Matrix, Vector
from ..likelihood.base import Likelihood
from ..likelihood.fixed import interior
from ..linalg import is_well_conditioned
from .chi_bar import nearest_inside
from .chi_square import NO_SANDWICH, TestResult, likelihood_ratio
from .components_test import components_test, is_mixture
from .covariance import row_lengths
from .delta import linearize
from .make_result import kind_for
from .nesting import nesting
from .null_on_boundary import covariance_near, inward, own_covariance, with_mixture
from .restricted import Revisit
from .result import Result
from .revisit import as_at_fit, likelihood_of_fit, read_null, result_of
from .sandwich import KINDS, SANDWICHES, covariance_of, outer_products


def lr_test(
    model: Estimator | Result,
    *data: ArrayLike | Estimator | Result,
    null: Mapping[str, float] | None = None,
    **more: ArrayLike | None,
) -> TestResult:
    """The likelihood-ratio test: how far does ℓ drop under the null?

    The statistic is 2(ℓ(θ̂) − ℓ(θ₀)). Call lr_test(model, X, y, null=...) to refit with
    the null held, or lr_test(smaller, larger) for two nested fits. If the fit (of
    two, the larger) has a sandwich, the test is adjusted by it, as Rao and Scott do.
    For a mixture's number of components it is not χ², so its p-value is simulated.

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
        For two mixtures, `n_boot=199`, `seed=0` and `progress=True`, as for `bootstrap`.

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
        if is_mixture(larger):
            return components_test(model, data[0], **more)
        df, on_boundary, restrictions = nesting(smaller, larger)
        drop = larger.loglik - smaller.loglik
        tested = larger.covariance.times(restrictions)
        if larger.form is None and larger.edges and not on_boundary:
            caveat = ". If the null lies on a bound, give it as null= instead"
        names = [name for name in smaller.fixed if name in larger.names]
        signs = inward(larger, {larger.names.index(k): smaller.fixed[k] for k in names})
        covariance = own_covariance(larger, signs)
    else:
        fit = Revisit(model, data, more)
        larger, held = fit.result, read_null(fit.result, null)
        signs = inward(larger, held)
        df, on_boundary, covariance = (
            len(held),
            bool(signs),
            covariance_near(fit, signs),
        )
        tested = larger.covariance.of(list(held))
        drop = fit.top - fit.holding(held)[1]
    statistic = 2 * drop if drop > 1e-14 * abs(larger.loglik) else 0.0
    test = likelihood_ratio(statistic, df, tested, on_boundary, caveat)
    return with_mixture(test, signs, covariance)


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
        gaps, tested = linearize(result, null)
        df, signs, root = len(gaps), {}, tested.root
    else:
        held = read_null(result, null)
        df, signs = len(held), inward(result, held)
        # An estimate that sits on the null's own boundary is no evidence against it.
        held = {
            j: v
            for j, v in held.items()
            if result.params[j] != v or result.names[j] not in result.boundary
        }
        gaps = result.params[list(held)] - list(held.values())
        root = result.covariance.root_of(_picks(result, held))
        _check_sandwich(result, held)
    statistic = _squared_distance(gaps, root)
    if result.df_resid is None or (
        not callable(null) and set(null) & set(result.bounds)  # type: ignore[arg-type]
    ):
        covariance = own_covariance(result, signs)
        return with_mixture(
            TestResult("Wald", statistic, df, bool(signs)), signs, covariance
        )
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
        The kind of covariance, as for the model. By default, the fit's own, but with
        the expected information in place of the observed, which can fail far from the top.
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
    if cov is not None:
        check_choice("cov", cov, KINDS)
    data, more = as_at_fit(model, data, more)
    fit = Revisit(model, data, more)
    held, whole = read_null(fit.result, null), fit.likelihood
    kind = kind_for(cov or fit.result.cov_type, whole.data)
    if cov is None:
        _check_sandwich(fit.result, held)
    groups = None
    if kind == "cluster":
        groups = read_groups(more.get("groups"), kind, counted_weights(model, more))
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
    if kind in SANDWICHES or (cov is None and kind in ("hessian", "ols")):
        information = _positive_information(fit, likelihood, phi, free)
        kind = kind if kind in SANDWICHES else "hessian"
    covariance = covariance_of(likelihood, phi[free], kind, information, groups=groups)

    # One Newton step from the null, I⁻¹∇ℓ, estimates θ̂ − θ₀ without a fit.
    root = covariance.root
    bread = root if covariance.bread is None else covariance.bread
    tested = likelihood.to_user.matrix[np.searchsorted(free, list(held))]
    gaps, root = tested @ bread @ (bread.T @ score), tested @ root
    statistic = _squared_distance(gaps, root)
    signs = inward(fit.result, held)
    places = [i for i, j in enumerate(held) if j in signs]
    if signs:  # a step out of bounds is no evidence
        flips = np.array(list(signs.values()))
        z, R = flips * gaps[places], flips[:, None] * root[places]
        statistic -= _squared_distance(z - nearest_inside(z[None], R @ R.T)[0], R)
    test = TestResult("Score", max(statistic, 0.0), len(held), bool(signs))
    return with_mixture(test, signs, root[places] @ root[places].T)


def _positive_information(
    fit: Revisit, likelihood: Likelihood, phi: Vector, free: Vector
) -> Matrix:
    """Away from the top, −∇²ℓ may be nearly singular, or worse. Its expectation never is."""
    information = likelihood.positive_information(phi[free])
    if information is not None:
        return information
    # A custom model has none. If the null is true, its top curves much as the null does.
    at_top = -likelihood.sums(fit.phi[free], 2).hessian
    return (
        at_top
        if is_well_conditioned(at_top, 0)
        else outer_products(likelihood, phi[free])
    )


def _picks(result: Result, held: Collection[int]) -> Matrix:
    """The matrix that picks these parameters out of θ."""
    picks = np.zeros((len(held), len(result.names)))
    picks[np.arange(len(held)), list(held)] = 1
    return picks


def _check_sandwich(result: Result, held: Collection[int]) -> None:
    if (
        result.cov_type in SANDWICHES
        and result.covariance.says_nothing()[list(held)].any()
    ):
        raise InputError(NO_SANDWICH)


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
