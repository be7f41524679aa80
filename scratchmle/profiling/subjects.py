"""What is timed. To profile another model, add an entry to SUBJECTS."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ..base.data import read_classes
from ..base.types import Matrix, Vector
from ..distributions.gaussian_mixture import GaussianMixture
from ..kernels.backend import Backend, choose_backend
from ..kernels.splits import whole_weights
from ..models.adaboost import AdaBoostClassifier
from ..models.binomial import BinomialRegression
from ..models.gamma import GammaRegression
from ..models.gaussian_classifier import GaussianClassifier
from ..models.linear import LinearRegression
from ..models.logistic import LogisticRegression
from ..models.lognormal import LogNormalRegression
from ..models.naive_bayes import MultinomialNaiveBayes
from ..models.negative_binomial import NegativeBinomialRegression
from ..models.ordinal import OrdinalRegression
from ..models.poisson import PoissonRegression
from ..models.probit import ProbitRegression
from ..models.ridge import RidgeRegression
from ..models.stump_backends import search_on
from ..models.stumps import stump_at
from ..models.tobit import TobitRegression
from ..models.weibull import WeibullRegression
from ..models.zero_inflated import ZeroInflatedPoissonRegression
from . import simulated

# Named calls, run in order. Each returns the numbers that all backends must agree on.
Tasks: TypeAlias = dict[str, Callable[[], Any]]

FIT = "whole fit"  # every model has this task, and its memory is measured too
TRIAL_ROWS, TRIAL_COLUMNS = 300, 10  # small enough for plain Python anywhere


def some_point(L: Any) -> Vector:
    """Not the maximum, where the score is only rounding and cannot be compared."""
    theta = np.linspace(0.5, 1, len(L.names)) / len(L.names)
    theta[[name in L.bounds for name in L.names]] = 1.5  # σ, a shape, a dispersion
    return theta


def likelihood_tasks(model: Any, X: Matrix, y: Vector) -> Tasks:
    L = model.likelihood(X, y)
    theta = some_point(L)

    def fit() -> Vector:
        result = model.fit(X, y).result_
        return np.append(result.params, result.se)

    return {
        "likelihood": lambda: L.value(theta),
        "gradient": lambda: L.score(theta),
        "Hessian": lambda: L.hessian(theta),
        FIT: fit,
    }


def boosting_tasks(model: Any, X: Matrix, y: Vector) -> Tasks:
    backend = choose_backend(model.backend, model.n_jobs, has_loops=True)
    data = read_classes(X, y)
    search = search_on(backend, X, data.y, len(data.classes), model.criterion)
    weights = whole_weights(np.linspace(1, 3, len(y)))  # uneven, as after round one
    return {
        "stump search": lambda: stump_at(search(weights)[0]),
        FIT: lambda: model.fit(X, y).stumps_,
        "predict": lambda: model.predict(X),
    }


def bayes_tasks(learned: str, model: Any, X: Matrix, y: Vector) -> Tasks:
    return {
        FIT: lambda: getattr(model.fit(X, y), learned),
        "predict": lambda: model.predict(X),
        "probabilities": lambda: model.predict_proba(X),
    }


def mixture_tasks(model: Any, X: Matrix, y: Vector) -> Tasks:
    # From one start, so that every backend does the same work.
    model.set_params(start={"means": [X[y == 0].mean(axis=0), X[y == 1].mean(axis=0)]})
    return {
        FIT: lambda: model.fit(X).means_,
        "probabilities": lambda: model.predict_proba(X),
    }


class Subject(NamedTuple):
    title: str
    model: Callable[..., Any]  # called with backend= and n_jobs=
    simulate: Callable[[int, int], tuple[Matrix, Vector]]
    tasks: Callable[[Any, Matrix, Vector], Tasks] = likelihood_tasks
    # Its plain-Python time grows as rows·columnsᵏ for this k. None if it has no loops.
    python_power: int | None = None
    has_kernel: bool = True

    def on(self, backend: Backend) -> Any:
        return self.model(backend=backend.name, n_jobs=backend.threads)

    def python_forecast(self, trial: float, rows: int, columns: int) -> float:
        """Plain Python's seconds, from those of a trial. It errs high, and is never shown."""
        wider = max(columns / TRIAL_COLUMNS, 1) ** (self.python_power or 0)
        return trial * rows / TRIAL_ROWS * wider


SUBJECTS = {
    "logistic": Subject(
        "Logistic regression", LogisticRegression, simulated.binary, python_power=2
    ),
    "linear": Subject(
        "Linear regression", LinearRegression, simulated.continuous, python_power=2
    ),
    "ridge": Subject(
        "Ridge regression", RidgeRegression, simulated.continuous, python_power=2
    ),
    "multinomial": Subject(
        "Multinomial logistic regression, 5 classes",
        LogisticRegression,
        simulated.classes,
        python_power=2,
    ),
    "probit": Subject("Probit regression", ProbitRegression, simulated.binary),
    "poisson": Subject("Poisson regression", PoissonRegression, simulated.counts),
    "negative-binomial": Subject(
        "Negative binomial regression",
        NegativeBinomialRegression,
        partial(simulated.counts, dispersion=1),
    ),
    "zero-inflated": Subject(
        "Zero-inflated Poisson regression",
        ZeroInflatedPoissonRegression,
        partial(simulated.counts, zeros=0.3),
    ),
    "weibull": Subject("Weibull regression", WeibullRegression, simulated.lifetimes),
    "binomial": Subject(
        "Binomial regression, cloglog link",
        partial(BinomialRegression, link="cloglog"),
        simulated.binary,
    ),
    "gamma": Subject("Gamma regression", GammaRegression, simulated.amounts),
    "ordinal": Subject(
        "Ordinal regression, 4 levels",
        OrdinalRegression,
        simulated.levels,
        has_kernel=False,
    ),
    "tobit": Subject(
        "Tobit regression", TobitRegression, simulated.floored, has_kernel=False
    ),
    "lognormal": Subject(
        "Log-normal regression",
        LogNormalRegression,
        simulated.lognormal,
        has_kernel=False,
    ),
    "adaboost": Subject(
        "AdaBoost, 10 rounds",
        partial(AdaBoostClassifier, n_estimators=10),
        simulated.binary,
        boosting_tasks,
        python_power=1,
    ),
    "gaussian": Subject(
        "Gaussian classifier",
        GaussianClassifier,
        simulated.binary,
        partial(bayes_tasks, "covariances_"),
    ),
    "mixture": Subject(
        "Gaussian mixture, from one start",
        GaussianMixture,
        simulated.clusters,
        mixture_tasks,
    ),
    "naive-bayes": Subject(
        "Multinomial naive Bayes",
        MultinomialNaiveBayes,
        simulated.documents,
        partial(bayes_tasks, "feature_log_prob_"),
    ),
}
