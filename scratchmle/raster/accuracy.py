"""How well a classification agrees with the truth, in the terms of remote sensing."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import as_column
from ..base.data import check_same_index, read_weights
from ..base.errors import InputError, listing
from ..base.labels import check_class_count, encode
from ..base.types import Matrix, Vector
from ..report.tables import Table, number
from . import images


@dataclass(frozen=True, eq=False, repr=False)
class Accuracy:
    """A confusion matrix and the figures that follow from it. 0/0 is NaN.

    `accuracy_report` and `GaussianClassifier.accuracy` return one. It prints as a table.

    Attributes
    ----------
    classes : array of shape (K,)
        The labels.
    confusion : array of shape (K, K)
        Counts, with a row for each true class and a column for each answer.
    unclassified, totals : array of shape (K,)
        How many of each true class got no answer, and how many there are in all.
    overall, kappa : float
        The share that is right, and how far that is from chance toward perfect.
    producers, users : array of shape (K,)
        Each class's recall, and its precision.

    Examples
    --------
    >>> import scratchmle as mle
    >>> report = mle.accuracy_report([1, 1, 2, 2], [1, 2, 2, 2])
    >>> report.producers.tolist(), report.users.round(2).tolist()
    ([0.5, 1.0], [1.0, 0.67])
    """

    classes: Vector
    confusion: Matrix
    unclassified: Vector

    @property
    def totals(self) -> Vector:
        """The size of each true class."""
        return self.confusion.sum(axis=1) + self.unclassified

    @property
    def overall(self) -> float:
        """The share that is right."""
        return float(self.confusion.trace() / self.totals.sum())

    @property
    def producers(self) -> Vector:
        """Of each true class, the share that was found (recall)."""
        return _ratio(self.confusion.diagonal(), self.totals)

    @property
    def users(self) -> Vector:
        """Of each answer, the share that is right (precision)."""
        return _ratio(self.confusion.diagonal(), self.confusion.sum(axis=0))

    @property
    def kappa(self) -> float:
        """κ = (overall − chance)/(1 − chance), where chance shuffles the answers."""
        n = self.totals.sum()
        chance = (self.totals / n) @ (self.confusion.sum(axis=0) / n)
        return float(_ratio(self.overall - chance, 1 - chance))

    def columns(self) -> tuple[list[str], Matrix]:
        """The answers' names and counts, with a column for no answer if one is needed."""
        names = list(map(str, self.classes))
        if not self.unclassified.any():
            return names, self.confusion
        return [*names, "(none)"], np.column_stack([self.confusion, self.unclassified])

    def summary(self) -> Table:
        """The confusion matrix, with each class's accuracies, as a table."""
        answers, counts = self.columns()
        names, more = answers[: len(counts)], answers[len(counts) :]
        rows = [
            [name, *(number(count, 12) for count in row), _percent(share)]
            for name, row, share in zip(names, counts, self.producers, strict=True)
        ]
        rows.append(["user's", *map(_percent, self.users), *[""] * (1 + len(more))])
        return Table(
            "Confusion matrix: the truth in rows, the answers in columns",
            ["", *answers, "producer's"],
            rows,
            [
                f"Overall accuracy {_percent(self.overall)} of "
                f"{self.totals.sum():,.12g}; kappa {number(self.kappa, 4)}"
            ],
        )

    def __repr__(self) -> str:
        return str(self.summary())

    def _repr_html_(self) -> str:
        return self.summary().to_html()


def accuracy_report(
    truth: ArrayLike,
    predicted: ArrayLike,
    sample_weight: ArrayLike | None = None,
    *,
    unclassified: float | str | None = None,
) -> Accuracy:
    """Compare two lists of labels, or two rasters, from any classifier.

    The overall accuracy can hide a rare class that is always missed, so the report has
    each class's own figures too.

    Parameters
    ----------
    truth, predicted : array of shape (n,) or (height, width)
        The true labels, and the classifier's answers.
    sample_weight : array in the shape of truth, optional
        How many times each row or pixel counts.
    unclassified : number or str, optional
        The label that means no class; in rasters it is 0 or "" by default. As the
        truth, it leaves the pixel out. As an answer, it counts as wrong.

    Returns
    -------
    Accuracy

    Examples
    --------
    >>> import scratchmle as mle
    >>> report = mle.accuracy_report([1, 1, 2, 2], [1, 2, 2, 2])
    >>> report.confusion.tolist(), report.overall, report.kappa
    ([[1, 1], [0, 2]], 0.75, 0.5)
    """
    check_same_index(truth=truth, predicted=predicted, sample_weight=sample_weight)
    if np.ndim(predicted) == 2 and np.shape(predicted)[1] > 1:
        raster = images.read_raster(truth, np.shape(predicted), unclassified)
        layers = [raster.labels, np.ma.filled(predicted, raster.blank)]
        layers += images.read_weight_raster(sample_weight, raster)
        chosen = raster.chosen()
        truth, predicted, *given = (
            np.concatenate([layer[window].ravel()[at] for window, at in chosen])
            for layer in layers
        )
        sample_weight, unclassified = given[0] if given else None, raster.blank
    truth = as_column(truth, "truth")
    predicted = as_column(predicted, "predicted", len(truth))
    known = ~_is_blank(truth, unclassified)
    if not known.any():
        raise InputError("No row has a true label, so there is nothing to compare.")
    weights = read_weights(sample_weight, len(truth))
    weights = None if weights is None else weights[known]
    return tally(truth[known], predicted[known], weights, unclassified)


def tally(
    truth: Vector,
    predicted: Vector,
    weights: Vector | None,
    blank: float | str | None,
    known: Vector | None = None,
) -> Accuracy:
    """Count each pair of labels. The classes in `known` appear even if unseen."""
    answered = ~_is_blank(predicted, blank)
    true_labels, rows = encode(truth, "The truth")
    answers, codes = true_labels[:0], rows[:0]
    if answered.any():
        answers, codes = encode(predicted[answered], "predicted")
    labels = {*true_labels.tolist(), *answers.tolist()}
    try:
        classes = np.array(
            sorted(labels.union([] if known is None else known.tolist()))
        )
    except TypeError as error:
        raise InputError(
            f"The true labels, {listing(true_labels)}, are of another type than the "
            f"answers, {listing(answers)}. Code both in the same way."
        ) from error
    K = len(classes)
    check_class_count(K, 2 * K)  # a small test set may have one row a class

    columns = np.full(len(truth), K)
    columns[answered] = np.searchsorted(classes, answers)[codes]
    cells = np.searchsorted(classes, true_labels)[rows] * (K + 1) + columns
    counts = np.bincount(cells, weights, K * (K + 1)).reshape(K, K + 1)
    return Accuracy(classes, counts[:, :K], counts[:, K])


def _is_blank(labels: Vector, blank: Any) -> Vector:
    if blank is None:
        return np.zeros(len(labels), bool)
    return labels == blank if blank == blank else labels != labels


def _ratio(top: Any, bottom: Any) -> Any:
    with np.errstate(invalid="ignore"):
        return np.divide(top, bottom)


def _percent(share: float) -> str:
    return "-" if np.isnan(share) else f"{share:.1%}"
