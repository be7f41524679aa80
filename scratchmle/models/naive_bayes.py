"""Multinomial naive Bayes: a document is a bag of words, drawn from its class's urn.

In class k, each word drawn is word j with probability θₖⱼ. If that class's documents
hold word j Nₖⱼ times, then ℓ = Σ Nₖⱼ log θₖⱼ + a constant, and the MLE is Nₖⱼ/Nₖ.

That is 0 for a word that the class has not shown yet, so that one such word rules the
class out, whatever else the document says. A Dirichlet(α + 1) prior adds α Σ log θₖⱼ
to ℓ, as if each of the V words had been seen α more times. The MAP estimate is

    θ̂ₖⱼ = (Nₖⱼ + α)/(Nₖ + αV)

and a document with counts x scores sₖ = log πₖ + Σⱼ xⱼ log θₖⱼ.
"""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ..base.columns import check_same_columns, read_new
from ..base.counts import read_counts
from ..base.errors import InputError
from ..base.estimator import with_options
from ..base.options import check_number
from ..base.supervised import Classifier, formula_notes
from ..base.types import Matrix, Vector
from ..inference.bayes_rule import log_posteriors, read_priors
from ..kernels.backend import choose_backend
from ..kernels.fallback import backend_to_predict
from ..report.class_tables import word_table
from ..report.tables import Table
from . import naive_bayes_checks as checks
from .classifier_twins import checked_for_words

if TYPE_CHECKING:
    from scipy.sparse import sparray, spmatrix

Counts: TypeAlias = "ArrayLike | sparray | spmatrix"


def word_totals(
    X: "Matrix | sparray", y: Vector, weights: Vector, n_classes: int
) -> Matrix:
    """Nₖⱼ = Σᵢ [yᵢ = k]·wᵢ·xᵢⱼ. X may be sparse."""
    membership = np.zeros((len(y), n_classes))
    membership[np.arange(len(y)), y] = weights
    return membership.T @ X


@np.errstate(divide="ignore")  # with α = 0, an unseen word has log θ = −∞
def log_word_probabilities(totals: Matrix, alpha: float) -> Matrix:
    """log θ̂ₖⱼ = log(Nₖⱼ + α) − log(Nₖ + αV)"""
    smoothed = totals + alpha
    return np.log(smoothed) - np.log(smoothed.sum(axis=1, keepdims=True))


@with_options
class MultinomialNaiveBayes(Classifier):
    """Classifies documents by their word counts, dense or in any SciPy sparse format.

    It is naive in taking each word to be independent of the others, given the class.
    So the fit is only counting, and its probabilities tend to be too sure.

    Parameters
    ----------
    alpha : float, default=1.0
        The count added to every word in every class. 0 gives the MLE.
    priors : "equal", array or dict, optional
        Each class's probability before x is seen. By default, its share of the rows.
    {shared options}

    Attributes
    ----------
    classes_ : array of shape (K,)
        The labels.
    class_count_, priors_ : array of shape (K,)
        Each class's total weight, and its π.
    feature_count_, feature_log_prob_ : array of shape (K, V)
        Each class's count of each word, N, and its log θ.
    backend_ : str
        What the fit ran on.

    Examples
    --------
    >>> import numpy as np
    >>> import scratchmle as mle
    >>> X = [[3, 0], [2, 1], [0, 2], [1, 3]]  # the counts of "prize" and "meeting"
    >>> model = mle.MultinomialNaiveBayes().fit(X, ["spam", "spam", "ham", "ham"])
    >>> np.exp(model.feature_log_prob_).round(2).tolist()
    [[0.25, 0.75], [0.75, 0.25]]
    >>> model.predict([[2, 0]]).tolist()
    ['spam']
    """

    alpha: float = 1.0
    priors: ArrayLike | Mapping[Any, float] | None = None

    def fit(
        self, X: Counts, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Self:
        """Count each class's words.

        Parameters
        ----------
        X : array, frame or sparse matrix of shape (n, V)
            Each document's count of each word.
        y : array of shape (n,)
            Each row's class.
        sample_weight : array of shape (n,), optional
            How many times each row counts.

        Returns
        -------
        self
        """
        check_number("alpha", self.alpha, zero=True)
        backend = choose_backend(self.backend, self.n_jobs)
        data = checks.read_documents(X, y, sample_weight)
        counts = data.class_totals()
        priors = read_priors(self.priors, data.classes, counts)

        backend = checked_for_words(backend, self.backend, word_totals, data.X.values)
        totals = checks.totals_on(backend, data, word_totals)
        checks.check_totals(totals, data.classes, self.alpha)
        log_theta = log_word_probabilities(totals, self.alpha)

        self.remember(data.X, backend_=backend.name)
        self.classes_, self.class_count_, self.priors_ = data.classes, counts, priors
        self.feature_count_, self.feature_log_prob_ = totals, log_theta
        self._alpha = float(self.alpha)
        return self

    def predict(self, X: Counts) -> Vector:
        """The most probable class.

        Parameters
        ----------
        X : array, frame or sparse matrix of shape (n, V)
            Each document's count of each word.

        Returns
        -------
        array of shape (n,)
        """
        scores = self._scores(X)
        if scores.shape[1] == 2:  # argmax is slow along so short an axis
            return self.classes_.take(scores[:, 1] > scores[:, 0])
        return self.classes_.take(scores.argmax(axis=1))

    def predict_proba(self, X: Counts) -> Matrix:
        """P(k | x), with a column for each of `classes_`.

        Parameters
        ----------
        X : array, frame or sparse matrix of shape (n, V)
            Each document's count of each word.

        Returns
        -------
        array of shape (n, K)
        """
        return np.exp(self.predict_log_proba(X))

    def predict_log_proba(self, X: Counts) -> Matrix:
        """log P(k | x), which keeps its digits where P itself underflows.

        Parameters
        ----------
        X : array, frame or sparse matrix of shape (n, V)
            Each document's count of each word.

        Returns
        -------
        array of shape (n, K)
        """
        return log_posteriors(self._scores(X))

    def summary(self, words: Sequence[str] | Vector | None = None) -> Table:
        """Each class's size, prior and most telling words.

        Parameters
        ----------
        words : list of str, optional
            The name of each column.

        Returns
        -------
        Table
        """
        if words is not None and np.shape(words) != (self.n_features_in_,):
            raise InputError(
                f"words must be a list of {self.n_features_in_:,} names, one for each "
                "column, such as a vectorizer's get_feature_names_out()."
            )
        table = word_table(self, self._alpha, None if words is None else list(words))
        return table.with_notes(formula_notes(self))

    def _scores(self, X: Counts) -> Matrix:
        """sₖ = log πₖ + Σⱼ xⱼ log θₖⱼ"""
        log_theta = self.feature_log_prob_
        counts = read_new(self, X) if self._formula else read_counts(X)
        check_same_columns(counts, self)
        backend = backend_to_predict(self.backend, self.n_jobs, self.backend_)
        if self._alpha > 0:
            scores = checks.sums_on(backend, counts, log_theta)
        else:  # 0·log 0 must count as 0, so the unseen words are summed apart
            unseen = np.isinf(log_theta)
            scores = checks.sums_on(backend, counts, np.where(unseen, 0, log_theta))
            uses_unseen = checks.sums_on(backend, counts, unseen.astype(float)) > 0
            scores[uses_unseen] = -np.inf
        with np.errstate(divide="ignore"):  # a prior may be 0
            scores += np.log(self.priors_)
        if self._alpha == 0:
            checks.check_possible(scores, counts, unseen)
        return scores

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        tags.classifier_tags.poor_score = True  # on measurements, which are not counts
        return tags
