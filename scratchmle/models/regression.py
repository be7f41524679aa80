"""What every regression offers once it is fitted. Its `fit` is in its own file."""

from collections.abc import Mapping
from dataclasses import field
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import read_features
from ..base.columns import read_new
from ..base.data import (
    Data,
    check_same_index,
    read_classes,
    read_data,
    read_per_row,
    read_weights,
)
from ..base.errors import InputError
from ..base.estimator import Estimator, with_options
from ..base.options import check_choice, check_flag, read_params
from ..base.supervised import fit_formula, formula_data, r2_score
from ..base.types import Matrix, Params, Seed, Term, Vector
from ..inference import effects
from ..inference.estimates import Estimates
from ..inference.result import Result
from ..inference.revisit import result_of
from ..inference.sandwich import KINDS
from ..inference.surface import Surface, linear_predictor
from ..likelihood.family import Family, call
from ..likelihood.prior import GaussianPrior
from ..likelihood.regression import RegressionLikelihood, layout
from ..optimize.objective import Steps
from ..optimize.solvers import TOL
from ..report.tables import Table


@with_options
class Regression(Estimator):
    """A model whose rows depend on X through linear predictors, η = b₀ + xᵀβ.

    A subclass gives its `family` and its `fit`, and gets predictions, effects and
    residuals from here. See docs/adding-a-model.md.

    Parameters
    ----------
    {shared options}

    Attributes
    ----------
    intercept_, coef_ : float, ndarray
        b₀, and a slope for each column.
    result_ : Result
        The estimates with their standard errors, tests and intervals.
    n_iter_ : int
        The number of steps that the solver took.
    backend_ : str
        What did the per-row work.
    n_features_in_, feature_names_in_ : int, ndarray
        The number of X's columns, and their names if it had any.
    """

    fit_intercept: bool = True
    cov: str = "hessian"
    solver: str | Steps = "newton"
    start: Params | None = None
    learning_rate: float | None = None
    line_search: bool = True
    tol: float = TOL
    max_iter: int | None = None
    n_steps: int | None = None
    verbose: bool = False
    backend: str = "auto"
    n_jobs: int | None = None

    family: ClassVar[Family]
    role: ClassVar[str] = "regressor"
    covariance_kinds: ClassVar[tuple[str, ...]] = KINDS

    if TYPE_CHECKING:  # what `fit` provides
        result_: Result = field(init=False)
        intercept_: Term = field(init=False)
        coef_: Vector = field(init=False)

    fit_formula = fit_formula
    formula_data = formula_data
    score = r2_score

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
        return self.result_.summary(level)

    def likelihood(
        self,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        **per_row: ArrayLike | None,
    ) -> RegressionLikelihood:
        """ℓ for this data. It needs no fit.

        Parameters
        ----------
        X, y, sample_weight : array-like
            As for `fit`.
        **per_row : array-like
            Any `exposure` or `event`, as for `fit`.

        Returns
        -------
        RegressionLikelihood
            It has `value`, `score` and `hessian`, each a function of the parameters.

        Examples
        --------
        >>> from scratchmle import PoissonRegression
        >>> L = PoissonRegression().likelihood([[0], [0], [1], [1]], [1, 3, 4, 8])
        >>> L.score([0, 0]).round(3)  # Xᵀ(y − μ), where every μ is e⁰ = 1
        array([12., 10.])
        """
        model = self.as_fitted()
        data = read_rows(model, X, y, sample_weight, per_row)
        prior = GaussianPrior(getattr(model, "alpha", 0.0))
        return RegressionLikelihood.of(model, model.family, data, prior).checked()

    @np.errstate(over="ignore")
    def predict(self, X: ArrayLike, exposure: ArrayLike | None = None) -> Vector:
        """E[y] for each row.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_columns)
            Rows with the columns of the fit.
        exposure : array-like of shape (n_rows,), optional
            For counts, each row's exposure. By default, one unit.

        Returns
        -------
        ndarray of shape (n_rows,)
        """
        return next(iter(surface_of(self, X, exposure).means())).value

    def sample(
        self,
        X: ArrayLike,
        *,
        seed: Seed = None,
        params: Params | None = None,
        exposure: ArrayLike | None = None,
    ) -> Vector:
        """A simulated response for each row of X, from the fit or from `params`.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_columns)
            Rows with the columns of the fit.
        seed : int or numpy.random.Generator, optional
            Give one to repeat the same draws.
        params : array-like or dict, optional
            The parameters to draw from, in order or by name. They need no fit.
        exposure : array-like of shape (n_rows,), optional
            For counts, each row's exposure. By default, one unit.

        Returns
        -------
        ndarray of shape (n_rows,)

        Examples
        --------
        >>> from scratchmle import PoissonRegression
        >>> y = PoissonRegression().sample([[1]] * 10_000, params=[0, 1], seed=0)
        >>> print(y.mean().round())  # about e¹
        3.0
        """
        surface = surface_of(self, X, exposure, params)
        y = call(surface.response.draw, surface.etas, np.random.default_rng(seed))
        return self.classes_[y] if hasattr(self, "classes_") else y

    @np.errstate(all="ignore")
    def predict_interval(
        self, X: ArrayLike, level: float = 0.95, *, exposure: ArrayLike | None = None
    ) -> effects.Prediction:
        """E[y] for each row (for classes, the probability), and its confidence interval.

        The interval is for the mean. A new y varies more than that.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_columns)
            Rows with the columns of the fit.
        level : float, default=0.95
            The confidence level, between 0 and 1.
        exposure : array-like of shape (n_rows,), optional
            For counts, each row's exposure. By default, one unit.

        Returns
        -------
        Prediction
            The named tuple (estimate, lower, upper, se).

        Examples
        --------
        >>> from scratchmle import PoissonRegression
        >>> X, y = [[0], [0], [1], [1]], [1, 3, 4, 8]
        >>> model = PoissonRegression().fit(X, y)
        >>> estimate, lower, upper, se = model.predict_interval([[1]])
        >>> estimate.round(2), lower.round(2), upper.round(2)
        (array([6.]), array([3.41]), array([10.57]))
        """
        surface = surface_of(self, X, exposure)
        return effects.predict_with_interval(
            surface, result_of(self), level, hasattr(self, "classes_")
        )

    @np.errstate(all="ignore")
    def marginal_effects(
        self,
        X: ArrayLike,
        *,
        discrete: bool = False,
        level: float = 0.95,
        sample_weight: ArrayLike | None = None,
        exposure: ArrayLike | None = None,
    ) -> Estimates:
        """The mean over these rows of ∂E[y]/∂x, for each column.

        A slope acts on η. Its marginal effect is in the units of y, or of probability.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_columns)
            The rows to average over, usually those of the fit.
        discrete : bool, default=False
            Whether a 0/1 column gets its mean change from 0 to 1 instead.
        level : float, default=0.95
            The confidence level, between 0 and 1.
        sample_weight : array-like of shape (n_rows,), optional
            How many times each row counts in the mean.
        exposure : array-like of shape (n_rows,), optional
            For counts, each row's exposure. By default, one unit.

        Returns
        -------
        Estimates
            A table of the effects, with errors by the delta method.

        Examples
        --------
        >>> from scratchmle import PoissonRegression
        >>> X, y = [[0], [0], [1], [1]], [1, 3, 4, 8]
        >>> model = PoissonRegression().fit(X, y)
        >>> model.marginal_effects(X, discrete=True).estimate.round(3)  # 6 − 2
        array([4.])
        """
        check_flag("discrete", discrete)
        check_same_index(X=X, sample_weight=sample_weight)
        result, surface = result_of(self), surface_of(self, X, exposure)
        weights = read_weights(sample_weight, len(surface.X.values))
        if weights is None:
            weights = np.ones(len(surface.X.values))
        classes = getattr(self, "classes_", None)
        return effects.marginal_effects(
            surface, result, weights / weights.sum(), classes, discrete, level
        )

    @np.errstate(all="ignore")
    def residuals(
        self,
        X: ArrayLike,
        y: ArrayLike,
        kind: str = "deviance",
        **per_row: ArrayLike | None,
    ) -> Matrix:
        """How far each y lies from what the model expects.

        Parameters
        ----------
        X, y : array-like
            The rows, as for `fit`.
        kind : {"deviance", "pearson", "response"}, default="deviance"
            "response" is y − E[y], and "pearson" divides that by y's standard deviation.
            "deviance" is the signed root of twice the ℓ that the row loses against a
            perfect fit. Censored rows have only that.
        **per_row : array-like
            Any `exposure` or `event`, as for `fit`.

        Returns
        -------
        ndarray
            A row for each row of X.

        Examples
        --------
        >>> from scratchmle import PoissonRegression
        >>> X, y = [[0], [0], [1], [1]], [1, 3, 4, 8]
        >>> model = PoissonRegression().fit(X, y)
        >>> model.residuals(X, y, kind="response").round(3)
        array([-1.,  1., -2.,  2.])
        """
        check_choice("kind", kind, ("deviance", "pearson", "response"))
        surface = surface_of(self, X, per_row.pop("exposure", None))
        check_same_index(X=X, y=y)
        data = read_rows(self, surface.X, y, None, per_row)
        if kind == "deviance":
            return effects.deviance_residuals(surface, data)
        if "event" in data.per_row and not data.per_row["event"].all():
            raise InputError(
                "A censored row has no y to subtract. Use kind='deviance'."
            )
        if kind == "pearson":
            return effects.pearson_residuals(surface, data.y)
        return effects.response_residuals(surface, data.y)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        if self.role == "regressor":
            tags.target_tags.positive_only = self.family.support.lower >= 0
        return tags


def read_rows(
    model: Regression, X: Any, y: Any, sample_weight: Any, per_row: Mapping[str, Any]
) -> Data:
    """Data of the kind that the model fits, with the classes of its fit."""
    _check_taken(model, per_row)
    if model.role == "classifier":
        return read_classes(
            X, y, sample_weight, classes=getattr(model, "classes_", None)
        )
    return read_data(X, y, sample_weight, None, model.family.support, **per_row)


def first_predictor(model: Regression, X: Any) -> Matrix:
    """η = b₀ + xᵀβ for new rows."""
    return linear_predictor(read_new(model, X), model.intercept_, model.coef_)


def surface_of(
    model: Regression, X: Any, exposure: Any = None, params: Any = None
) -> Surface:
    """The linear predictors of these rows, at the fit or at `params`."""
    if params is None or model.__sklearn_is_fitted__():
        features = read_new(model, X)._replace(columns=model._columns)
    else:
        features = read_features(X)
    model = model.as_fitted()
    names, kept = layout(model.family, features, model.fit_intercept)
    theta = (
        model.result_.params if params is None else read_params(params, names, "params")
    )
    offset = offset_of(model, X, exposure, len(features.values))
    return Surface(model.family, kept, theta, features, offset)


def offset_of(model: Regression, X: Any, exposure: Any, n_rows: int) -> Vector | None:
    """log exposure, which may be a column of a formula's frame."""
    if exposure is None and (formula := vars(model).get("_formula")):
        column = formula.more_columns.get("exposure")
        exposure = column if column in getattr(X, "columns", ()) else None
    if exposure is None:
        return None
    if isinstance(exposure, str) and exposure in getattr(X, "columns", ()):
        exposure = X[exposure]
    _check_taken(model, {"exposure": exposure})
    check_same_index(X=X, exposure=exposure)
    return np.log(read_per_row(exposure, "exposure", n_rows))


def _check_taken(model: Regression, per_row: Mapping[str, Any]) -> None:
    for name, values in per_row.items():
        if values is not None and name not in model.family.per_row:
            hint = " That is for counts." if name == "exposure" else ""
            raise InputError(f"{type(model).__name__} takes no {name}.{hint}")
