"""AdaBoost on decision stumps, for K ≥ 2 classes (SAMME).

Each round fits a stump h to the weighted rows, and makes its mistakes heavier:

    error    ε = Σ wᵢ·[h(xᵢ) ≠ yᵢ] / Σ wᵢ
    vote     α = learning_rate · (log((1 − ε)/ε) + log(K − 1))
    weights  wᵢ ← wᵢ·exp(α·[h(xᵢ) ≠ yᵢ])

A row's votes for class k are Vₖ(x) = Σ α·[h(x) = k], and the class with most wins.

The rounds descend the exponential loss Σ exp(V̄(xᵢ) − V_yᵢ(xᵢ)), where V̄ is the mean
over the classes; a row's weight is its share of that loss. The expected loss is least
where P(k | x) ∝ exp Vₖ(x), so the probabilities are the softmax of the votes. With two
classes, V₁ − V₀ estimates the log-odds, just as η does in logistic regression.
"""

import math
from collections.abc import Iterator
from typing import Any, Self

import numpy as np

from ..base.arrays import Features, as_column
from ..base.columns import check_same_columns, read_new
from ..base.data import Data, check_same_index, read_classes, read_weights
from ..base.errors import InputError, NoMaximumError
from ..base.estimator import with_options
from ..base.options import check_choice, check_count, check_number
from ..base.supervised import Classifier, formula_notes
from ..base.types import Matrix, Vector
from ..kernels.backend import Backend, choose_backend
from ..kernels.splits import TIE, Search, whole_weights
from ..kernels.stump_loops import python_search, python_votes
from ..kernels.stump_passes import compiled_search, compiled_votes
from ..report.stump_tables import stump_table, vote_shares
from ..report.tables import Table
from .multinomial import softmax
from .stumps import PURITY, Stump, numpy_search, numpy_votes, running_votes, stump_at


def boost(
    data: Data, search: Search, n_rounds: int, learning_rate: float
) -> list[Stump]:
    """The stumps of up to `n_rounds` rounds, each with its error and its vote."""
    K = len(data.classes)
    log_weights = first_log_weights(data)
    stumps: list[Stump] = []
    for _ in range(n_rounds):
        split, goes_left = search(whole_weights(from_logs(log_weights)))
        stump = stump_at(split)
        if stump.error >= 1 - 1 / K - TIE:  # no better than a guess
            break

        error = max(stump.error, TIE)  # ε = 0 would earn an infinite vote
        vote = learning_rate * math.log((1 - error) / error * (K - 1))  # α
        if stump.error == 0:  # a perfect stump outvotes all others, and ends the fit
            vote += sum(earlier.vote for earlier in stumps)
            return [*stumps, stump._replace(vote=vote)]

        stumps.append(stump._replace(vote=vote))
        log_weights += vote * stump.is_wrong(goes_left, data.y)  # w ← w·e^α
    return stumps


def first_log_weights(data: Data) -> Vector:
    """Weights are kept as logs, which no number of rounds can under- or overflow."""
    return np.zeros(len(data.y)) if data.weights is None else np.log(data.weights)


def from_logs(logs: Matrix) -> Matrix:
    """exp(logs), scaled along the last axis so that the largest is 1."""
    shifted = logs - logs.max(axis=-1, keepdims=True)
    return np.exp(shifted, out=shifted)


def log_odds(votes: Matrix) -> Matrix:
    """V₁ − V₀ for two classes, and Vₖ − V̄ for more."""
    if votes.shape[1] == 2:
        return votes[:, 1] - votes[:, 0]
    return votes - votes.mean(axis=1, keepdims=True)


@with_options
class AdaBoostClassifier(Classifier):
    """Boosted decision stumps, each found by an exact search in float64.

    n_estimators: the most rounds to run. The fit ends sooner at a perfect stump, or
        once no stump beats chance.
    learning_rate: a factor on every vote, below 10⁶. Above 2, the loss can rise.
    criterion: a round's stump has the least weighted "gini" impurity or "error".
        Ties go to the first column, and then to the lowest threshold.

    After `fit`, `stumps_` holds a `Stump` for each round that ran, and
    `estimator_errors_` and `estimator_weights_` hold their errors and votes.
    `feature_importances_` is each column's share of the votes.
    """

    n_estimators: int = 50
    learning_rate: float = 1.0
    criterion: str = "gini"

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        check_count("n_estimators", self.n_estimators)
        check_number("learning_rate", self.learning_rate, below=1e6)
        check_choice("criterion", self.criterion, PURITY)
        backend = choose_backend(self.backend, self.n_jobs, has_loops=True)
        data = read_classes(X, y, sample_weight)

        search = search_on(backend, data, self.criterion)
        stumps = boost(data, search, self.n_estimators, float(self.learning_rate))
        if not stumps:
            raise NoMaximumError(
                "No stump beats chance, so boosting cannot start: every cut of every "
                "column leaves the classes evenly mixed on both sides, as in XOR. Add "
                "a column that tells them apart, such as the product of two others."
            )

        self.remember(data.X, backend_=backend.name)
        self.classes_, self.stumps_ = data.classes, stumps
        self.estimator_errors_ = np.array([stump.error for stump in stumps])
        self.estimator_weights_ = np.array([stump.vote for stump in stumps])
        self.feature_importances_ = vote_shares(stumps, self.n_features_in_)
        self._rounds_asked = self.n_estimators
        return self

    def predict(self, X: Any) -> Vector:
        """The class with the most votes."""
        return self._winners(self._votes(X))

    def predict_proba(self, X: Any) -> Matrix:
        """P(k | x) ∝ exp Vₖ(x), with a column for each of `classes_`."""
        return softmax(self._votes(X))

    def decision_function(self, X: Any) -> Matrix:
        """The log-odds of `classes_[1]` or, past two classes, the centred votes.

        scikit-learn's is this times K/(K − 1)/Σα.
        """
        return log_odds(self._votes(X))

    def staged_predict(self, X: Any) -> Iterator[Vector]:
        """`predict` after each round."""
        return map(self._winners, self._staged_votes(X))

    def staged_predict_proba(self, X: Any) -> Iterator[Matrix]:
        """`predict_proba` after each round."""
        return map(softmax, self._staged_votes(X))

    def staged_decision_function(self, X: Any) -> Iterator[Matrix]:
        """`decision_function` after each round."""
        return map(log_odds, self._staged_votes(X))

    def staged_score(
        self, X: Any, y: Any, sample_weight: Any = None
    ) -> Iterator[float]:
        """`score` after each round."""
        check_same_index(X=X, y=y, sample_weight=sample_weight)
        stages = self.staged_predict(X)
        labels = as_column(y, "y", np.shape(X)[0])
        weights = read_weights(sample_weight, len(labels))
        return (float(np.average(guess == labels, weights=weights)) for guess in stages)

    def staged_weights(
        self, X: Any, y: Any, sample_weight: Any = None
    ) -> Iterator[Vector]:
        """The row weights that each round's stump was fitted to, summing to 1.

        The model keeps no rows, so pass the data of the fit again.
        """
        data = read_classes(X, y, sample_weight, classes=self.classes_)
        check_same_columns(data.X, self)
        values, log_weights = _finite(data.X), first_log_weights(data)
        n_rows = np.shape(X)[0]  # `data` has lost the rows of weight 0
        given = read_weights(sample_weight, n_rows)
        counted = slice(None) if given is None else given > 0
        for stump in self.stumps_:
            weights = softmax(log_weights)
            wrong = stump.is_wrong(stump.goes_left(values), data.y)
            if not math.isclose(weights @ wrong, stump.error, abs_tol=1e-9):
                raise InputError(
                    "This is not the data of the fit: the stumps' errors differ on "
                    "it. Pass the same X, y and sample_weight as to fit."
                )
            of_every_row = np.zeros(n_rows)
            of_every_row[counted] = weights
            yield of_every_row
            log_weights += stump.vote * wrong

    def summary(self) -> Table:
        """Each round's question, answers, error and vote."""
        names = Features(np.empty((0, self.n_features_in_)), self._columns).names
        table = stump_table(self.stumps_, names, self.classes_, self._rounds_asked)
        return table.with_notes(formula_notes(self))

    def _winners(self, votes: Matrix) -> Vector:
        if votes.shape[1] == 2:  # argmax is slow along so short an axis
            return self.classes_.take(votes[:, 1] > votes[:, 0])
        return self.classes_.take(votes.argmax(axis=1))

    def _votes(self, X: Any) -> Matrix:
        job = _finite(read_new(self, X)), self.stumps_, len(self.classes_)
        backend = choose_backend(self.backend, self.n_jobs, has_loops=True)
        if backend.name == "cython":
            return compiled_votes(*job, backend.threads)
        return numpy_votes(*job) if backend.name == "numpy" else python_votes(*job)

    def _staged_votes(self, X: Any) -> Iterator[Matrix]:
        values = _finite(read_new(self, X))
        return running_votes(values, self.stumps_, len(self.classes_))


def search_on(backend: Backend, data: Data, criterion: str) -> Search:
    job = _finite(data.X), data.y, len(data.classes), criterion
    if backend.name == "cython":
        return compiled_search(*job, backend.threads)
    return numpy_search(*job) if backend.name == "numpy" else python_search(*job)


def _finite(X: Features) -> Matrix:
    """A comparison with NaN is quietly false, so no later sum would reveal one."""
    if not np.isfinite(X.values).all():
        X.check_finite()
    return X.values
