"""What only least squares needs: an accurate RSS, and σ beside the coefficients.

Whatever σ is, the best coefficients maximise −½ RSS, less any penalty. So that is the
likelihood that a fit works on, and σ joins it in the Result.
"""

import math
from collections.abc import Callable, Sized
from functools import cached_property, partial
from typing import Any, TypeAlias

import numpy as np

from ..base.data import Data
from ..base.errors import BoundaryWarning, InputError, warn
from ..base.estimator import Estimator
from ..base.options import read_params
from ..base.types import Matrix, Params, Sums, Term, Vector
from ..fitting.optimum import Optimum
from ..fitting.pipeline import climb
from ..inference.covariance import Covariance
from ..inference.intervals import sigma_interval
from ..inference.make_result import kind_for, make_result
from ..inference.result import Result
from ..inference.sandwich import KINDS, covariance_of
from ..likelihood.base import Likelihood
from ..likelihood.design import Design, checked_design, column_names, typical
from ..likelihood.family import Family
from ..likelihood.form import Block, Form
from ..likelihood.regression import RegressionLikelihood
from ..likelihood.squares import SQUARES
from ..linalg import EPSILON, block_diagonal
from ..optimize.driver import Problem
from ..optimize.solvers import Solver
from .normal import NORMAL, NormalLikelihood, precision_constant

COVARIANCE_KINDS = ("ols", *KINDS)
FROM_GRAM = ("ols", "hessian", "expected")  # those that need no row's score
Products: TypeAlias = Callable[[Matrix, Vector, Term], tuple[Matrix, Vector]]


def sums(
    products: Products,
    beta: Vector,
    X: Matrix,
    y: Vector,
    w: Term,
    offset: Term,
    order: int,
) -> Sums:
    """−½ RSS, whose score Xᵀ(y − Xβ) and Hessian −XᵀX come from a model's `products`."""
    residual = y - offset - X @ beta
    value = -0.5 * float(np.sum(w * residual**2))
    if order < 2:
        return Sums(value, X.T @ (w * residual) if order else None)
    gram, moment = products(X, residual, w)
    return Sums(value, moment, -gram)


def squares_family(normal: Family, products: Products) -> Family:
    return SQUARES._replace(
        title=normal.title,
        sums=partial(sums, products),
        has_precision=normal.has_precision,
        distribution=normal.distribution,
    )


class SumOfSquares(RegressionLikelihood):
    """−½ RSS. `gram`, `moment` and `penalty` are for Z, and y measured from `level`."""

    can_rehearse = False

    @property
    def prior_cure(self) -> str:  # type: ignore[override]
        is_ridge = self.title != NORMAL.title
        return "alpha=1.0" if is_ridge else "RidgeRegression(alpha=1.0)"

    @cached_property
    @np.errstate(all="ignore")
    def _one_pass(self) -> tuple[Design, Vector, Sums]:
        """The design, a flat line at about the height of y, and the sums there."""
        rough = self.rough_design()
        level = np.zeros(len(rough.to_user))
        if self.intercept:
            level[0] = typical(less_offset(self.data))

        def at_level(design: Design) -> Sums:
            return design.make_pass(self.family, [len(level)])(level, 2)

        sums = at_level(rough)
        design = checked_design(rough, -sums.hessian, self.data)
        return design, level, sums if design.rows is rough.rows else at_level(design)

    @property
    def design(self) -> Design:
        return self._one_pass[0]

    def centred_products(self) -> tuple[Matrix, Vector, Matrix]:
        """(gram, moment, penalty). Raises if the normal equations have no unique root."""
        self.check_identified()
        check_spread(
            less_offset(self.data), self.rss_at_level / self.n, self._one_pass[1][0]
        )
        return self.gram, self.moment, self.penalty

    @cached_property
    def gram(self) -> Matrix:
        return -self._one_pass[2].hessian[self.design.used, self.design.used]

    @cached_property
    def moment(self) -> Vector:
        return self._one_pass[2].score[self.design.used]

    @cached_property
    def penalty(self) -> Matrix:
        if self.prior is None:
            return np.zeros_like(self.gram)
        return -self.log_prior(self.moment, 2).hessian

    @property
    def level(self) -> Vector:
        return self._one_pass[1][self.design.used]

    @property
    def rss_at_level(self) -> float:
        return -2 * self._one_pass[2].value

    def solved(self, change: Vector) -> Optimum:
        """The line that lies `change` from the level, which solves the normal equations.

        RSS = yᵀy − 2βᵀZᵀy + βᵀZᵀZβ needs no second pass. But if those terms nearly
        cancel, we do look at the residuals, and correct β by fitting a line to them.
        """
        phi = self.level + change
        rss = self.rss_at_level - change @ (2 * self.moment - self.gram @ change)
        if change**2 @ self.gram.diagonal() > 1e3 * min(rss, self.rss_at_level):
            score = self.log_posterior(phi, 1).score
            phi = phi + np.linalg.solve(self.gram + self.penalty, score)
            rss = -2 * self.sums(phi, 0).value
        # How large a residual could be from rounding X and y alone.
        sizes = np.sqrt(self.gram.diagonal() / self.n)
        offsets = np.abs(np.append(0, self.design.to_user[0, 1:]))[self.design.used]
        rounding = EPSILON * float(np.abs(phi) @ (sizes + offsets))
        return line_at(self, phi, 0.0 if rss <= self.n * rounding**2 else float(rss))

    @property
    def names_with_sigma(self) -> list[str]:
        return [*column_names(self.names, ["sigma"]), "sigma"]

    @cached_property
    def constant(self) -> float:
        """What the weights add to the normal ℓ."""
        is_precision = self.data.weighting == "precision"
        return precision_constant(self.data) if is_precision else 0.0

    def form(self) -> Form:
        form = super().form()
        return form._replace(blocks=[*form.blocks, Block([len(self.names)])])  # and σ

    def problem(self) -> Problem:
        def describe(phi: Vector, value: float) -> tuple[Vector, float]:
            """The trace shows the whole model, with the best σ for each line."""
            total = max(-2 * value, 0)  # RSS, plus any penalty
            sigma = math.sqrt(total / self.n)
            loglik = normal_loglik(total, sigma, self.n) + self.constant
            return np.append(self.to_user(phi), sigma), loglik

        unit = self.rss_at_level / self.n or 1.0
        # The trace counts in standard errors, which only the top's σ can give.
        fall = self.moment @ np.linalg.solve(self.gram + self.penalty, self.moment)
        variance = max((self.rss_at_level - fall) / self.n, 1e-14 * unit)
        return (
            super()
            .problem()
            ._replace(
                names=self.names_with_sigma,
                unit=unit,
                describe=describe,
                variance=variance,
            )
        )

    def read_start(self, start: Params) -> Vector:
        """σ plays no part in the climb, so a start may leave it out."""
        if isinstance(start, Sized) and len(start) == len(self.names) + 1:
            start = read_params(start, self.names_with_sigma, "start")[:-1]
        return super().read_start(start)


def less_offset(data: Data) -> Vector:
    return data.y if data.offset is None else data.y - data.offset


def line_at(squares: Likelihood, phi: Vector, rss: float) -> Optimum:
    return Optimum(squares, phi, Sums(-rss / 2))


def rss_of(line: Optimum) -> float:
    """Exactly 0 if the residuals are no more than rounding."""
    sums = line.sums
    if line.failure:  # a climb's own sums include any penalty
        sums = line.likelihood.sums(line.phi, 0)
    return abs(2 * sums.value)


def spare(line: Optimum, df: float) -> tuple[float, float]:
    """(RSS, n − df), with sampling weights counted as if their mean were 1."""
    data = line.likelihood.data
    return rss_of(line) * (data.n_observations / data.n), data.n_observations - df


def climb_to_line(squares: Likelihood, start: Vector, solver: Solver) -> Optimum:
    assert isinstance(squares, SumOfSquares)
    end = climb(squares, start, solver)
    if end.failure:
        return end
    return squares.solved(end.phi - squares.level)._replace(trace=end.trace)


def line_result(
    line: Optimum, model: Estimator, sigma: float, df: float, root: Matrix
) -> Result:
    """`df` counts the coefficients, and σ²RRᵀ is their covariance, where R is `root`."""
    squares, cov = line.likelihood, kind_for(vars(model)["cov"], line.likelihood.data)
    assert isinstance(squares, SumOfSquares)
    params = np.append(squares.to_user(line.phi), sigma)
    if line.failure:
        unknown = Covariance(np.full((len(params), 1), np.nan))
        return result_with_sigma(line, model, params, df, unknown)

    if cov in FROM_GRAM or not sigma > 0:
        covariance = Covariance(
            _plain_root(squares, cov, rss_of(line), sigma, df, root)
        )
    else:
        covariance = _from_scores(squares, cov, np.append(line.phi, sigma))
    known = {} if squares.prior else _analysis_of_variance(squares, cov, rss_of(line))
    return result_with_sigma(line, model, params, df, covariance, **known)


def result_with_sigma(
    line: Optimum,
    model: Estimator,
    params: Vector,
    df: float,
    covariance: Covariance,
    **known: Any,
) -> Result:
    squares, rss, sigma = line.likelihood, rss_of(line), params[-1]
    assert isinstance(squares, SumOfSquares)
    if sigma == 0:
        known["boundary"] = ["sigma"]
        warn(
            "The line fits every row exactly, so sigma is 0 and the likelihood is "
            "unbounded. Check that y is not computed from the columns of X.",
            BoundaryWarning,
        )
    loglik = normal_loglik(rss, sigma, squares.n) + squares.constant
    known["facts"] = {
        "rss": rss,
        "df_resid": squares.data.n_observations - df,
        **known.get("facts", {}),
    }
    return make_result(
        line._replace(sums=Sums(loglik)),
        model,
        names=squares.names_with_sigma,
        params=params,
        loglik=loglik,
        k=df + 1,
        covariance=covariance,
        bounds={"sigma": (0.0, np.inf)},
        is_discrete=False,
        **known,
    )


def _plain_root(
    squares: SumOfSquares, cov: str, rss: float, sigma: float, df: float, root: Matrix
) -> Matrix:
    """σ²(XᵀX + αI)⁻¹ for the coefficients, and σ²/2n for σ."""
    spread, df_resid = sigma, squares.data.n_observations - df
    if df_resid <= 0:
        spread = math.nan
    elif cov == "ols":
        spread = math.sqrt(rss / df_resid)  # s² = RSS/(n − p) is unbiased
    of_sigma = np.array([[sigma / math.sqrt(2 * squares.n)]])
    whole = block_diagonal([spread * (squares.to_user.matrix @ root), of_sigma])
    if sigma == 0:
        whole[-1] = np.nan
    return whole


def _from_scores(squares: SumOfSquares, cov: str, phi: Vector) -> Covariance:
    data, variance = squares.data, phi[-1] ** 2
    family = NORMAL._replace(title=squares.title)
    normal = NormalLikelihood(family, data, None, squares.intercept)
    normal = normal.changed(design=squares.design)
    prior = block_diagonal([squares.penalty, np.zeros((1, 1))]) / variance
    information = block_diagonal([squares.gram, np.array([[2 * data.n]])]) / variance
    working = covariance_of(normal, phi, cov, information + prior, prior, data.groups)
    return working.times(normal.to_user.matrix)


@np.errstate(all="ignore")  # an exact fit has F = ∞, and a constant y has no R²
def _analysis_of_variance(
    squares: SumOfSquares, cov: str, rss: float
) -> dict[str, Any]:
    n, size, intercept = squares.n, len(squares.names), squares.intercept
    tss = squares.rss_at_level  # about the mean, if there is an intercept
    if intercept:
        tss -= squares.moment[0] ** 2 / n
    tss, df = np.float64(max(tss, rss)), squares.data.n_observations - size
    variance = np.float64(rss / df if df > 0 else np.nan)
    facts = {
        "r_squared": 1 - rss / tss,
        "adjusted_r_squared": 1 - variance / (tss / (n - intercept)),
        "residual_sd": np.sqrt(variance),
    }
    known: dict[str, Any] = {
        "facts": facts,
        "null_loglik": normal_loglik(tss, math.sqrt(tss / n), n) + squares.constant,
    }
    if cov == "ols":
        facts["f_statistic"] = (tss - rss) / (size - intercept) / variance
        known["df_resid"] = df
        if rss > 0:
            known["exact_intervals"] = {"sigma": partial(sigma_interval, rss, df)}
    return known


def normal_loglik(rss: float, sigma: float, n: float) -> float:
    """ℓ = −n log σ − RSS/(2σ²) − (n/2) log 2π, which is infinite for an exact fit."""
    if sigma == 0:
        return math.inf
    return -n * math.log(sigma * math.sqrt(2 * math.pi)) - rss / (2 * sigma * sigma)


def check_spread(y: Vector, variance: float, level: float) -> None:
    if not 1e-200 < variance < 1e200 and (y != level).any():
        raise InputError(
            "The spread of y must lie between 1e-100 and 1e100, since its square is "
            "needed. Change its unit."
        )
