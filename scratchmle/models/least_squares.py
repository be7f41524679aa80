"""What linear and ridge regression share: reading data, and reporting on a line."""

import math
from collections.abc import Sized
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np

from ..base.arrays import read_params
from ..base.data import Data, read_data
from ..base.errors import BoundaryWarning, InputError, warn
from ..base.estimator import Regressor, with_options
from ..base.types import Vector
from ..fitting.pipeline import find_maximum
from ..inference.covariance import Covariance, inverse_root
from ..inference.fingerprint import fingerprint
from ..inference.intervals import sigma_interval
from ..inference.result import Result
from ..inference.sandwich import KINDS, covariance_root
from ..likelihood.least_squares import Line, SumOfSquares, normal_loglik
from ..likelihood.regression import RegressionLikelihood
from ..linalg import block_diagonal
from ..optimize.solvers import Solver, check_solver_options
from ..optimize.trace import Trace
from .shared.regression import Regression, gaussian_prior_in_words


@with_options
class LeastSquares(Regressor, Regression):
    solver: Any = "closed_form"

    _covariances = ("ols", *KINDS)
    _own_solvers = ("closed_form",)
    _prior_cure: ClassVar[str] = "RidgeRegression(alpha=1.0)"
    _has_loops = True

    def predict(self, X: Any) -> Vector:
        return self._eta(X)

    def likelihood(
        self, X: Any, y: Any, sample_weight: Any = None
    ) -> RegressionLikelihood:
        """ℓ(intercept, slopes, sigma) for this data."""
        data = self._read_rows(X, y, sample_weight=sample_weight)
        likelihood = RegressionLikelihood(
            self._family, data, self._as_fitted()._design(data, 0)
        )
        likelihood.scores_need_expectation = True
        return likelihood

    def _read_rows(self, X: Any, y: Any, **more: Any) -> Data:
        return read_data(X, y, **more).counted()

    def _read(self, X: Any, y: Any, sample_weight: Any, groups: Any) -> Data:
        check_solver_options(self)
        if self.solver == "closed_form" and not (self.start is self.n_steps is None):
            raise InputError(
                "The closed form takes no steps, so it has no start or n_steps. "
                "Add solver='gradient' or solver='newton'."
            )
        data = self._read_rows(X, y, sample_weight=sample_weight, groups=groups)
        self._check_cov(data.groups)
        return data

    def _squares(self, data: Data, alpha: float = 0) -> SumOfSquares:
        return SumOfSquares(data, self._identified_design(data, alpha))

    def _climb(self, squares: SumOfSquares, solver: Solver) -> Line:
        """Climb −½ RSS. σ plays no part, so a start may leave it out."""
        start = self.start
        if start is None:
            phi = squares.flat(0.0)
        else:
            if isinstance(start, Sized) and len(start) == len(squares.traced_names):
                start = read_params(start, squares.traced_names, "start")[:-1]
            phi = squares.working(start, "start")
        climb = find_maximum(squares, phi, solver)
        if climb.failure:
            line = Line(climb.phi, -2 * squares.sums(climb.phi, 0).value)
        else:
            line = squares.solved(climb.phi - squares.level)
        return line._replace(trace=climb.trace, failure=climb.failure)

    def _keep_line(
        self, squares: SumOfSquares, line: Line, sigma: float, df: float | None = None
    ) -> Self:
        """`df` is the effective number of coefficients, if they are shrunken."""
        data, alpha = squares.data, squares.design.alpha
        df = df if alpha and df else len(squares.names)
        params = np.append(squares.to_user(line.phi), sigma)
        result = self._result(data, squares.traced_names, params, line, df, alpha)
        if not line.failure:
            result.covariance = self._covariance(squares, line, sigma, data.n - df)
            if not alpha:
                self._add_least_squares_facts(result, squares, line)
        return self._keep_params(data, result, squares.backend)

    def _result(
        self,
        data: Data,
        names: list[str],
        params: Vector,
        line: Line,
        df: float,
        alpha: float,
    ) -> Result:
        """The Result, as yet without a covariance."""
        loglik = normal_loglik(line.rss, params[-1], data.n)
        trace = line.trace or Trace(names, bool(self.verbose))
        if not trace:
            trace.record(params, loglik, 0.0, "closed form")
        return Result(
            title=self._family.title,
            names=names,
            params=params,
            loglik=loglik,
            n=data.n,
            k=df + 1,
            trace=trace,
            covariance=Covariance.unknown(len(names)),
            cov_type=self.cov,
            fingerprint=fingerprint(data),
            is_discrete=False,
            columns=data.X.columns,
            failure=line.failure,
            boundary=["sigma"] * bool(params[-1] == 0),
            bounds={"sigma": (0.0, np.inf)},
            prior=gaussian_prior_in_words(alpha),
            n_slopes=data.X.values.shape[1],
            facts={"rss": line.rss, "df_resid": data.n - df},
        )

    def _keep_params(self, data: Data, result: Result, backend: str) -> Self:
        if result.boundary:
            warn(
                "The line fits every row exactly, so sigma is 0 and the likelihood is "
                "unbounded. Check that y is not computed from the columns of X.",
                BoundaryWarning,
            )
        slopes = result.params[-1 - result.n_slopes : -1].copy()
        intercept = float(result.params[0]) if self.fit_intercept else 0.0
        return self._keep(data, result, backend, intercept, slopes)

    def _covariance(
        self, squares: SumOfSquares, line: Line, sigma: float, df_resid: float
    ) -> Covariance:
        """σ²(XᵀX + αI)⁻¹ for the coefficients, and σ²/2n for σ."""
        if sigma > 0 and self.cov not in ("ols", "hessian", "expected"):
            return self._robust_covariance(squares, line, sigma)
        spread = sigma
        if df_resid <= 0:
            spread = math.nan
        elif self.cov == "ols":
            spread = math.sqrt(line.rss / df_resid)  # s² = RSS/(n − p) is unbiased
        root = squares.to_user.matrix @ inverse_root(squares.gram + squares.penalty)
        sigma_se = sigma / math.sqrt(2 * squares.n)
        whole = block_diagonal([spread * root, np.array([[sigma_se]])])
        if sigma == 0:
            whole[-1] = np.nan
        return Covariance(whole)

    def _robust_covariance(
        self, squares: SumOfSquares, line: Line, sigma: float
    ) -> Covariance:
        """Those kinds that need each row's score."""
        data = squares.data
        likelihood = RegressionLikelihood(self._family, data, squares.design)
        prior = block_diagonal([squares.penalty, np.zeros((1, 1))]) / sigma**2
        information = (
            block_diagonal([squares.gram, np.array([[2 * data.n]])]) / sigma**2
        )
        phi = np.append(line.phi, sigma)
        root = covariance_root(
            likelihood, phi, self.cov, information + prior, prior, data.groups
        )
        return Covariance(likelihood.to_user.matrix @ root)

    @np.errstate(all="ignore")  # an exact fit has F = ∞, and a constant y has no R²
    def _add_least_squares_facts(
        self, result: Result, squares: SumOfSquares, line: Line
    ) -> None:
        n, rss, tss = squares.n, np.float64(line.rss), max(squares.tss, line.rss)
        df = result.facts["df_resid"]
        variance = rss / df if df > 0 else np.float64("nan")
        result.facts |= {
            "r_squared": 1 - rss / tss,
            "adjusted_r_squared": 1
            - variance / (tss / np.float64(n - self.fit_intercept)),
            "residual_sd": np.sqrt(variance),
        }
        result.null_loglik = normal_loglik(tss, math.sqrt(tss / n), n)
        if self.cov == "ols":
            result.df_resid = df
            result.facts["f_statistic"] = (tss - rss) / result.n_slopes / variance
            if rss > 0:
                result.exact_intervals["sigma"] = partial(sigma_interval, rss, df)
