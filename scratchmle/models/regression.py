"""What every regression offers once it is fitted. Its `fit` is in its own file."""

from dataclasses import field
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from ..base.data import (
    check_same_index,
)
from ..base.errors import InputError
from ..base.estimator import Estimator, with_options
from ..base.formulas import WhatIf
from ..base.labels import coded_classes
from ..base.options import check_choice, check_flag
from ..base.supervised import (
    check_given,
    check_unnamed,
    fit_formula,
    formula_data,
    from_frame,
    r2_score,
)
from ..base.types import Matrix, Params, Seed, Term, Vector
from ..inference import effects
from ..inference.estimates import Estimates
from ..inference.influence import Influence, influence
from ..inference.marginal_effects import by_column, by_variable
from ..inference.result import Result
from ..inference.revisit import result_of
from ..inference.sandwich import KINDS
from ..likelihood.base import Prior
from ..likelihood.family import Family, call
from ..likelihood.prior import GaussianPrior
from ..likelihood.regression import RegressionLikelihood
from ..optimize.objective import Steps
from ..optimize.solvers import TOL
from ..report.tables import Table
from .new_rows import (
    named_offsets,
    read_new_rows,
    read_rows,
    surface_at,
    surface_of,
    with_named_columns,
)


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
    weighting: str | None = None
    solver: str | Steps = "newton"
    start: Params | None = None
    learning_rate: float | None = None
    batch_size: int | None = None
    seed: Seed = 0
    line_search: bool = True
    tol: float = TOL
    max_iter: int | None = None
    n_steps: int | None = None
    verbose: bool = False
    backend: str = "auto"
    n_jobs: int | None = None

    family: ClassVar[Family]
    likelihood_type: ClassVar[type[RegressionLikelihood]] = RegressionLikelihood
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
        y: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        **per_row: ArrayLike | None,
    ) -> RegressionLikelihood:
        """ℓ for this data. It needs no fit.

        Parameters
        ----------
        X, y, sample_weight : array-like
            As for `fit`.
        **per_row : array-like
            Any other vectors that `fit` takes, such as `offset`.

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
        kind = model.likelihood_type
        return kind.of(model, model.family, data, model._prior()).checked()

    def _prior(self) -> Prior:
        return GaussianPrior(getattr(self, "alpha", 0.0))

    @np.errstate(over="ignore")
    def predict(
        self,
        X: ArrayLike,
        exposure: ArrayLike | None = None,
        *,
        offset: ArrayLike | None = None,
    ) -> Vector:
        """E[y] for each row.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_columns)
            Rows with the columns of the fit.
        exposure : array-like of shape (n_rows,), optional
            For counts, each row's exposure. By default, one unit.
        offset : array-like of shape (n_rows,) or float, optional
            Added to η. A model that was fitted with one needs it.

        Returns
        -------
        ndarray of shape (n_rows,)
        """
        return next(
            iter(surface_of(self, X, exposure=exposure, offset=offset).means())
        ).value

    def sample(
        self,
        X: ArrayLike,
        *,
        seed: Seed = None,
        params: Params | None = None,
        exposure: ArrayLike | None = None,
        offset: ArrayLike | None = None,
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
        offset : array-like of shape (n_rows,) or float, optional
            Added to η. A model that was fitted with one needs it.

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
        surface = surface_of(self, X, params, exposure=exposure, offset=offset)
        y = call(surface.response.draw, surface.etas, np.random.default_rng(seed))
        classes = coded_classes(self)
        return y if classes is None else classes[y]

    @np.errstate(all="ignore")
    def predict_interval(
        self,
        X: ArrayLike,
        level: float = 0.95,
        *,
        exposure: ArrayLike | None = None,
        offset: ArrayLike | None = None,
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
        offset : array-like of shape (n_rows,) or float, optional
            Added to η. A model that was fitted with one needs it.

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
        surface = surface_of(self, X, exposure=exposure, offset=offset)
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
        offset: ArrayLike | None = None,
    ) -> Estimates:
        """The mean over these rows of ∂E[y]/∂x, for each variable.

        A slope acts on η. Its marginal effect is in the units of y, or of probability.
        In a formula, a variable acts through all its terms, and a factor's effects are
        the changes from its base level. A formula's weights, exposure and offset come
        from the columns that its fit named; pass any that it was given as vectors.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_columns)
            The rows to average over, usually those of the fit.
        discrete : bool, default=False
            Whether a 0/1 column gets its mean change from 0 to 1 instead. Such
            columns that were never 1 together in the fit count as one factor.
        level : float, default=0.95
            The confidence level, between 0 and 1.
        sample_weight : array-like of shape (n_rows,), optional
            How many times each row counts in the mean.
        exposure : array-like of shape (n_rows,), optional
            For counts, each row's exposure. By default, one unit.
        offset : array-like of shape (n_rows,) or float, optional
            Added to η. A model that was fitted with one needs it.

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
        result, classes = result_of(self), coded_classes(self)
        more = {"exposure": exposure, "offset": offset, "sample_weight": sample_weight}
        rows = read_new_rows(self, X, True, **more)
        weights = np.ones(len(rows.X.values)) if rows.weights is None else rows.weights
        surface, weights = surface_at(self, rows), weights / weights.sum()
        if self._formula is None:
            found = by_column(surface, weights, discrete, result)
        elif rows.kept is None:
            raise InputError(
                "A formula's effects are by variable, so pass its frame, and not the "
                "columns that it makes."
            )
        else:
            check_unnamed(self, more)
            what_if = WhatIf(self._formula, X, rows.kept, named_offsets(self, more))
            found = by_variable(surface, weights, discrete, what_if)
        return found.table(result, classes, level)

    @np.errstate(all="ignore")
    def residuals(
        self,
        X: ArrayLike,
        y: ArrayLike | None = None,
        kind: str | None = None,
        **per_row: ArrayLike | None,
    ) -> Matrix:
        """How far each y lies from what the model expects.

        Parameters
        ----------
        X, y : array-like
            The rows, as for `fit`; or a formula's frame alone.
        kind : {"deviance", "pearson", "response"}, optional
            "response" is y − E[y], and "pearson" divides that by y's standard deviation.
            "deviance" is the signed root of twice the ℓ that the row loses against a
            perfect fit. Censored rows have only that. The default is "response" for
            least squares, and otherwise "deviance".
        **per_row : array-like
            Any other vectors that `fit` takes, such as `offset`.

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
        kind = self.family.residuals if kind is None else kind
        check_choice("kind", kind, ("deviance", "pearson", "response"))
        fit = self.result_.fingerprint
        X, y, more = from_frame(self, X, y, per_row)
        more = with_named_columns(self, X, more)
        is_scaled = fit.weighting == "precision" and kind != "response"
        needed = ["offset", *self.family.per_row]
        check_given(self, X, more, [*needed, "sample_weight"] if is_scaled else needed)
        check_same_index(X=X, y=y)

        given = {k: more.get(k) for k in ("exposure", "offset", "sample_weight")}
        rows = read_new_rows(self, X, False, **given)
        others = {k: v for k, v in more.items() if k not in given}
        residuals = effects.residuals(
            surface_at(self, rows), read_rows(self, rows.X, y, None, others), kind
        )
        if is_scaled and rows.weights is not None:  # Var y = σ²/w
            return residuals * np.sqrt(rows.weights / fit.weight_unit)
        return residuals

    def influence(self, *data: ArrayLike, **more: ArrayLike | None) -> Influence:
        """How much each row sways the fit: its leverage, and its Cook's distance.

        They are R's `hatvalues` and `cooks.distance`. A weighted row counts as a whole.

        Parameters
        ----------
        *data : array-like
            The data that was given to `fit`: X and y, or a formula's frame.
        **more : array-like
            Any other vectors that were given to `fit`, such as `sample_weight`.

        Returns
        -------
        Influence
            With `leverage` and `cooks_distance`, each in the order of `residuals`.

        Examples
        --------
        >>> from scratchmle import LinearRegression
        >>> X, y = [[1], [2], [3], [10]], [2, 3, 5, 6]
        >>> found = LinearRegression().fit(X, y).influence(X, y)
        >>> found.leverage.round(2), found.cooks_distance.round(1)
        (array([0.43, 0.33, 0.27, 0.97]), array([ 0.4,  0. ,  0.3, 30.4]))
        """
        return influence(self, data, more)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        if self.role == "regressor":
            tags.target_tags.positive_only = self.family.support.lower >= 0
        return tags
