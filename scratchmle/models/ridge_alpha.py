"""Ridge regression's bookkeeping: where α comes from, and reporting on a wide fit."""

import math
from typing import Any, NamedTuple, Self

import numpy as np

from ..base.arrays import as_vector, require
from ..base.data import Data
from ..base.errors import InputError, NoMaximumError
from ..base.estimator import with_options
from ..base.limits import check_parameter_count
from ..base.options import check_choice, check_number
from ..inference.covariance import WideCovariance
from ..likelihood.least_squares import Line, check_spread
from ..likelihood.regression import column_names
from .least_squares import LeastSquares
from .ridge_path import RidgePath


class Choice(NamedTuple):
    alpha: float
    path: RidgePath | None = None
    tried: Any = None  # values of α, and their leave-one-out errors


@with_options
class PenalisedLeastSquares(LeastSquares):
    _prior_cure = "alpha=1.0"

    def _choose_alpha(self, data: Data, alpha: Any, prior_sd: float | None) -> Choice:
        if prior_sd is not None:
            check_number("prior_sd", prior_sd)
            if not (isinstance(alpha, float) and alpha == 1):
                raise InputError(
                    "Give alpha or prior_sd, not both: alpha = σ²/prior_sd²."
                )
            return self._from_prior(self._path(data), prior_sd)
        if np.ndim(alpha) == 0 and not isinstance(alpha, str):
            check_number("alpha", alpha, zero=True)
            return Choice(float(alpha))

        if isinstance(alpha, str):
            check_choice("alpha, unless it is a number or a list,", alpha, ["loo"])
        elif len(alpha) == 0:
            raise InputError("alpha is an empty list. Give at least one value to try.")
        else:
            alpha = as_vector(alpha, "alpha")
            require(alpha > 0, alpha, "Each alpha", "above 0", "Remove those values.")
        path = self._path(data)
        tried = (
            path.best_alpha()
            if isinstance(alpha, str)
            else (alpha.copy(), path.leave_one_out(alpha))
        )
        return Choice(float(tried[0][tried[1].argmin()]), path, tried)

    def _from_prior(self, path: RidgePath, prior_sd: float) -> Choice:
        alpha = path.alpha_for_prior(prior_sd) if path.n > self.fit_intercept else 0
        if alpha == 0:
            raise NoMaximumError(
                f"With prior_sd={prior_sd:g} the slopes can account for all of y, so σ "
                "and alpha = σ²/prior_sd² run to 0. Lower prior_sd, or use alpha='loo'.",
                ["sigma"],
            )
        return Choice(alpha, path)

    @np.errstate(over="ignore", invalid="ignore")
    def _path(self, data: Data) -> RidgePath:
        X = data.X.values
        self._backend()
        check_parameter_count(min(X.shape), "Use fewer columns, or fewer rows.")
        if not np.isfinite(np.einsum("ij,ij->", X, X, dtype=float)):
            data.X.check_finite()
            raise InputError("X is too large to square. Keep its values below 1e150.")
        check_spread(data.y, float(np.var(data.y)), data.y[0])
        path = RidgePath(X, data.y, data.weights, self.fit_intercept)
        if not len(path.d):
            raise InputError(
                f"No column of X varies over its {len(X)} sample(s), so there are no "
                "slopes to fit."
            )
        return path

    def _is_wide(self, data: Data, alpha: float) -> bool:
        """Whether a Gram matrix of columns by columns would be mostly waste."""
        n_rows, n_columns = data.X.values.shape
        plain = self.solver == "closed_form" and self.cov in (
            "hessian",
            "expected",
            "ols",
        )
        return plain and alpha > 0 and n_columns > max(n_rows, 100)

    def _fit_wide(self, data: Data, choice: Choice) -> Self:
        alpha, path = choice.alpha, choice.path or self._path(data)
        slopes, rss = path.slopes(alpha), path.rss(alpha)
        df_resid = path.residual_df(alpha)
        sigma = self._noise(rss, df_resid)
        intercept = [path.y_mean - path.x_mean @ slopes] * self.fit_intercept
        params = np.concatenate([intercept, slopes, [sigma]])
        names = ["intercept"] * self.fit_intercept
        names += [*column_names(data.X.names, [*names, "sigma"]), "sigma"]

        result = self._result(
            data, names, params, Line(slopes, rss), data.n - df_resid, alpha
        )
        x_mean = path.x_mean if self.fit_intercept else None
        result.covariance = WideCovariance(
            path.Vt, path.d, alpha, sigma, data.n, x_mean
        )
        # It is all one decomposition, with no per-row work for a kernel.
        return self._keep_params(data, result, "numpy")._keep_choice(choice)

    @staticmethod
    def _noise(rss: float, df_resid: float) -> float:
        """σ. With no degrees of freedom left, only an exact fit says what it is."""
        if df_resid <= 0:
            return math.nan if rss else 0.0
        return math.sqrt(rss / df_resid)

    def _keep_choice(self, choice: Choice) -> Self:
        self.alpha_ = choice.alpha
        if choice.tried is not None:
            self.loo_alphas_, self.loo_errors_ = choice.tried
        return self
