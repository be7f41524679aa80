"""What every fitted regression can tell you, beyond its coefficients."""

from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from ..base.arrays import as_vector, read_params, require
from ..base.data import Data, check_same_index, read_weights
from ..base.errors import InputError
from ..base.estimator import with_options
from ..base.features import Features, read_features
from ..base.options import check_choice, check_flag
from ..base.types import Matrix, Vector
from ..inference import effects
from ..inference.covariance import row_lengths
from ..inference.estimates import Estimates, estimates_table
from ..inference.model import LikelihoodModel
from ..inference.revisit import result_of
from ..inference.surface import Surface, linear_predictor
from ..likelihood.family import Family, call
from ..likelihood.regression import layout


@with_options
class FittedRegression(LikelihoodModel):
    fit_intercept: bool = True

    _family: ClassVar[Family]
    _takes_exposure: ClassVar[bool] = False

    if TYPE_CHECKING:

        def _read_rows(self, X: Any, y: Any, **more: Any) -> Data: ...

    def sample(
        self, X: Any, *, seed: Any = None, params: Any = None, exposure: Any = None
    ) -> Vector:
        """A simulated response for each row of X, from the fit or from `params`."""
        surface = self._surface(X, exposure, params)
        y = call(
            surface.family.response.draw, surface.etas, np.random.default_rng(seed)
        )
        return self.classes_[y] if hasattr(self, "classes_") else y

    @np.errstate(all="ignore")
    def predict_interval(
        self, X: Any, level: float = 0.95, *, exposure: Any = None
    ) -> effects.Prediction:
        """E[y] for each row (for classes, the probability), and its confidence interval."""
        surface = self._surface(X, exposure)
        return effects.predict_with_interval(
            surface, result_of(self), level, hasattr(self, "classes_")
        )

    @np.errstate(all="ignore")
    def marginal_effects(
        self,
        X: Any,
        *,
        discrete: bool = False,
        level: float = 0.95,
        sample_weight: Any = None,
        exposure: Any = None,
    ) -> Estimates:
        """The mean over these rows of ∂E[y]/∂x, for each column.

        With `discrete`, a 0/1 column gets the mean change from 0 to 1 instead.
        """
        check_flag("discrete", discrete)
        check_same_index(X=X, sample_weight=sample_weight)
        result, surface = result_of(self), self._surface(X, exposure)
        values = surface.X.values
        weights = read_weights(sample_weight, len(values))
        weights = (
            np.full(len(values), 1 / len(values))
            if weights is None
            else weights / weights.sum()
        )
        outcomes = [
            effects.average_slopes(surface, mean, weights) for mean in surface.means()
        ]
        estimates, gradients = map(np.array, zip(*outcomes, strict=True))
        dummies = [
            j
            for j, x in enumerate(values.T)
            if discrete and ((x == 0) | (x == 1)).all()
        ]
        for j in dummies:
            for c, change in enumerate(effects.average_changes(surface, j, weights)):
                estimates[c, j], gradients[c, j] = change

        prefixes = (
            [f"{label}:" for label in self.classes_] if len(outcomes) > 1 else [""]
        )
        names = [prefix + name for prefix in prefixes for name in surface.X.names]
        root = result.covariance.root_of(gradients.reshape(len(names), -1))
        notes = [
            f"From 0 to 1: {', '.join(surface.X.names[j] for j in dummies)}"
        ] * bool(dummies)
        se = row_lengths(root)
        return estimates_table(
            "Average marginal effects",
            names,
            estimates.ravel(),
            se,
            result,
            level,
            notes,
        )

    @np.errstate(all="ignore")
    def residuals(self, X: Any, y: Any, kind: str = "deviance", **more: Any) -> Matrix:
        """ "deviance", "pearson" or "response". Give any `exposure` or `event` too."""
        check_choice("kind", kind, ("deviance", "pearson", "response"))
        surface = self._surface(X, more.get("exposure"))
        check_same_index(X=X, y=y)
        data = self._read_rows(surface.X, y, **more)
        if kind == "deviance":
            return effects.deviance_residuals(surface, data)
        if not data.more.get("event", np.ones(1)).all():
            raise InputError(
                "A censored row has no y to subtract. Use kind='deviance'."
            )
        residuals = (
            effects.pearson_residuals
            if kind == "pearson"
            else effects.response_residuals
        )
        return residuals(surface, data.y)

    def _ratios(
        self, title: str, level: float, chosen: slice = slice(None)
    ) -> Estimates:
        """e^β: the factor by which one more unit of a column multiplies the odds or rate."""
        result = result_of(self)
        places = [
            j for j, name in enumerate(result.names) if name not in result.bounds
        ][chosen]
        names = [result.names[j] for j in places]
        return estimates_table(
            title,
            names,
            result.params[places],
            result.se[places],
            result,
            level,
            exponentiate=True,
        )

    def _family_for(self, X: Features, classes: Any) -> Family:
        """The model's family, for these columns and classes."""
        return self._family

    def _surface(self, X: Any, exposure: Any = None, params: Any = None) -> Surface:
        is_fitted = params is None or self.__sklearn_is_fitted__()
        features = self._read_new(X) if is_fitted else read_features(X)
        if is_fitted:
            features = features._replace(columns=self._columns)
        family = self._family_for(features, getattr(self, "classes_", None))
        parts = layout(family, features, self._as_fitted().fit_intercept)
        names = [name for part_names, _ in parts for name in part_names]
        theta = (
            self.result_.params
            if params is None
            else read_params(params, names, "params")
        )
        offset = self._offset(X, exposure, len(features.values))
        return Surface(family, [kept for _, kept in parts], theta, features, offset)

    def _offset(self, X: Any, exposure: Any, n_rows: int) -> Vector | None:
        """log exposure: twice the time at risk gives twice the count."""
        if exposure is None and (formula := vars(self).get("_formula")):
            column = formula.more_columns.get("exposure")
            exposure = column if column in getattr(X, "columns", ()) else None
        if exposure is None:
            return None
        if isinstance(exposure, str) and exposure in getattr(X, "columns", ()):
            exposure = X[exposure]
        if not self._takes_exposure:
            raise InputError(
                f"{type(self).__name__} takes no exposure. That is for counts."
            )
        check_same_index(X=X, exposure=exposure)
        exposure = as_vector(exposure, "exposure", n_rows)
        require(exposure > 0, exposure, "exposure", "above 0")
        return np.log(exposure)

    @np.errstate(over="ignore")
    def _mean(self, X: Any, exposure: Any) -> Vector:
        return next(iter(self._surface(X, exposure).means())).value

    def _eta(self, X: Any) -> Vector:
        """η = b₀ + xᵀβ for new rows."""
        return linear_predictor(self._read_new(X), self.intercept_, self.coef_)

    def _keep_coefficients(self, classes: Any, intercept: Any, coef: Any) -> None:
        self.intercept_, self.coef_ = intercept, coef
        if classes is not None:
            self.classes_ = classes
