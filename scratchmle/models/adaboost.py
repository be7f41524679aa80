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

No one cut can pick out the middle of a line, but three votes can:

>>> from scratchmle.models.stumps import numpy_search, numpy_votes
>>> X, y = np.arange(7.0).reshape(-1, 1), np.array([0, 0, 0, 1, 1, 0, 0])
>>> stumps = boost(numpy_search(X, y, 2, "gini"), y, K=2, n_rounds=3)
>>> [(stump.threshold, round(stump.vote, 2)) for stump in stumps]
[(2.5, 0.92), (2.5, 1.39), (4.5, 1.47)]
>>> numpy_votes(X, stumps, 2).argmax(axis=1).tolist()
[0, 0, 0, 1, 1, 0, 0]
"""

import math
from collections.abc import Iterator
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import Features, as_column
from ..base.columns import check_same_columns, read_new
from ..base.data import check_same_index, read_classes, read_weights
from ..base.errors import InputError, NoMaximumError
from ..base.estimator import with_options
from ..base.options import check_choice, check_count, check_number
from ..base.supervised import Classifier, formula_notes, weighted_rows
from ..base.types import Matrix, Vector
from ..kernels.backend import choose_backend
from ..kernels.fallback import backend_to_predict
from ..kernels.splits import TIE, Search, whole_weights
from ..report.stump_tables import stump_table, vote_shares
from ..report.tables import Table
from .classifier_checks import check_has_columns
from .classifier_twins import checked_for_stumps
from .multinomial import softmax
from .stump_backends import finite_values, search_on, votes_on
from .stumps import PURITY, Stump, running_votes, stump_at


def boost(
    search: Search,
    y: Vector,
    K: int,
    n_rounds: int,
    learning_rate: float = 1.0,
    weights: Vector | None = None,
) -> list[Stump]:
    """The stumps of up to `n_rounds` rounds, each with its error and its vote.

    y holds the classes, 0 to K − 1. `search` finds the best cut for any row weights.
    """
    log_weights = first_log_weights(y, weights)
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
        log_weights += vote * stump.is_wrong(goes_left, y)  # w ← w·e^α
    return stumps


def first_log_weights(y: Vector, weights: Vector | None) -> Vector:
    """Weights are kept as logs, which no number of rounds can under- or overflow."""
    return np.zeros(len(y)) if weights is None else np.log(weights)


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

    One stump is a poor classifier. But each new one attends to the rows that the others
    got wrong, and their weighted vote can follow a complicated boundary.

    Parameters
    ----------
    n_estimators : int, default=50
        The most rounds to run. The fit ends sooner at a perfect stump, or once no
        stump beats chance.
    learning_rate : float, default=1.0
        A factor on every vote, below 10⁶. Above 2, the loss can rise.
    criterion : str, default="gini"
        A round's stump has the least weighted "gini" impurity or "error". Ties go to
        the first column, and then to the lowest threshold.
    {shared options}

    Attributes
    ----------
    classes_ : array of shape (K,)
        The labels.
    stumps_ : list of Stump
        One for each round that ran.
    estimator_errors_, estimator_weights_ : array of shape (rounds,)
        Each stump's error ε, and its vote α.
    feature_importances_ : array of shape (p,)
        Each column's share of the votes.
    backend_ : str
        What the fit ran on.

    Examples
    --------
    >>> import scratchmle as mle
    >>> X, y = [[0], [1], [2], [3], [4], [5], [6]], [0, 0, 0, 1, 1, 0, 0]
    >>> model = mle.AdaBoostClassifier(n_estimators=3).fit(X, y)
    >>> model.predict([[0.5], [3.5], [5.5]]).tolist()
    [0, 1, 0]
    >>> [round(score, 2) for score in model.staged_score(X, y)]
    [0.71, 0.71, 1.0]
    """

    n_estimators: int = 50
    learning_rate: float = 1.0
    criterion: str = "gini"

    def fit(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Run the rounds of boosting.

        Parameters
        ----------
        X : array or frame of shape (n, p)
        y : array of shape (n,)
            Each row's class.
        sample_weight : array of shape (n,), optional
            How many times each row counts.

        Returns
        -------
        self
        """
        check_count("n_estimators", self.n_estimators)
        check_number("learning_rate", self.learning_rate, below=1e6)
        check_choice("criterion", self.criterion, PURITY)
        backend = choose_backend(self.backend, self.n_jobs, has_loops=True)
        data = read_classes(X, y, sample_weight)
        check_has_columns(data.X)
        values, K = finite_values(data.X), len(data.classes)
        backend = checked_for_stumps(backend, self.backend, K, self.criterion)

        search = search_on(backend, values, data.y, K, self.criterion)
        rate = float(self.learning_rate)
        stumps = boost(search, data.y, K, self.n_estimators, rate, data.weights)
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

    def predict(self, X: ArrayLike) -> Vector:
        """The class with the most votes.

        Parameters
        ----------
        X : array or frame of shape (n, p)

        Returns
        -------
        array of shape (n,)
        """
        return self._winners(self._votes(X))

    def predict_proba(self, X: ArrayLike) -> Matrix:
        """P(k | x) ∝ exp Vₖ(x), with a column for each of `classes_`.

        Parameters
        ----------
        X : array or frame of shape (n, p)

        Returns
        -------
        array of shape (n, K)
        """
        return softmax(self._votes(X))

    def decision_function(self, X: ArrayLike) -> Matrix:
        """The log-odds of `classes_[1]` or, past two classes, the centred votes.

        Parameters
        ----------
        X : array or frame of shape (n, p)

        Returns
        -------
        array of shape (n,) or (n, K)
            scikit-learn's is this times K/(K − 1)/Σα.
        """
        return log_odds(self._votes(X))

    def staged_predict(self, X: ArrayLike) -> Iterator[Vector]:
        """`predict` after each round.

        Parameters
        ----------
        X : array or frame of shape (n, p)

        Yields
        ------
        array of shape (n,)
        """
        return map(self._winners, self._staged_votes(X))

    def staged_predict_proba(self, X: ArrayLike) -> Iterator[Matrix]:
        """`predict_proba` after each round.

        Parameters
        ----------
        X : array or frame of shape (n, p)

        Yields
        ------
        array of shape (n, K)
        """
        return map(softmax, self._staged_votes(X))

    def staged_decision_function(self, X: ArrayLike) -> Iterator[Matrix]:
        """`decision_function` after each round.

        Parameters
        ----------
        X : array or frame of shape (n, p)

        Yields
        ------
        array of shape (n,) or (n, K)
        """
        return map(log_odds, self._staged_votes(X))

    def staged_score(
        self,
        X: ArrayLike,
        y: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Iterator[float]:
        """`score` after each round.

        Parameters
        ----------
        X : array or frame of shape (n, p)
        y : array of shape (n,)
            Each row's class.
        sample_weight : array of shape (n,), optional
            How many times each row counts.

        Yields
        ------
        float
        """
        X, y, sample_weight = weighted_rows(self, X, y, sample_weight)
        check_same_index(X=X, y=y, sample_weight=sample_weight)
        stages = self.staged_predict(X)
        labels = as_column(y, "y", np.shape(X)[0])
        weights = read_weights(sample_weight, len(labels))
        return (float(np.average(guess == labels, weights=weights)) for guess in stages)

    def staged_weights(
        self,
        X: ArrayLike,
        y: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Iterator[Vector]:
        """The row weights that each round's stump was fitted to, summing to 1.

        Parameters
        ----------
        X, y, sample_weight : array
            The data of the fit, since the model keeps no rows.

        Yields
        ------
        array of shape (n,)
        """
        X, y, sample_weight = weighted_rows(self, X, y, sample_weight)
        data = read_classes(X, y, sample_weight, classes=self.classes_)
        check_same_columns(data.X, self)
        values = finite_values(data.X)
        log_weights = first_log_weights(data.y, data.weights)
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

    def _votes(self, X: ArrayLike) -> Matrix:
        values = finite_values(read_new(self, X))
        backend = backend_to_predict(
            self.backend, self.n_jobs, self.backend_, has_loops=True
        )
        return votes_on(backend, values, self.stumps_, len(self.classes_))

    def _staged_votes(self, X: ArrayLike) -> Iterator[Matrix]:
        values = finite_values(read_new(self, X))
        return running_votes(values, self.stumps_, len(self.classes_))
