"""The summaries of the Gaussian and naive Bayes classifiers."""

from typing import Any

import numpy as np

from ..base.types import Matrix, Vector
from .tables import Table, number

MOST_COLUMNS, TOP_WORDS = 40, 5


def gaussian_table(model: Any, kind: str, deviations: Matrix) -> Table:
    rows = _sizes(model)
    for j in range(min(model.n_features_in_, MOST_COLUMNS)):
        pairs = zip(model.means_[:, j], deviations[:, j], strict=True)
        cells = [f"{number(mean)} ({number(sd, 3)})" for mean, sd in pairs]
        rows.append([_name(model, j), *cells])
    notes = ["Each column has its mean and (standard deviation)."]
    if model.n_features_in_ > MOST_COLUMNS:
        notes.append(f"The columns past {MOST_COLUMNS} are in means_ and variances_.")
    notes.append(f"The label {model.unclassified_!r} means no class.")
    return _table(f"Gaussian classifier, {kind} covariance", model, rows, notes)


def word_table(model: Any, alpha: float, words: Any) -> Table:
    """With each class's most telling words: those with most log(θ/θ of the others).

    Each count is raised by 1, whatever `alpha` is, or one rare word would tell infinitely.
    """
    counts = model.feature_count_
    own, others = counts + 1, counts.sum(axis=0) - counts + 1
    theta = own / own.sum(axis=1, keepdims=True)
    telling = np.log(theta / (others / others.sum(axis=1, keepdims=True)))
    rows = _sizes(model)
    rows.append(["words", *(f"{n:,.12g}" for n in model.feature_count_.sum(axis=1))])
    for rank, best in enumerate(np.argsort(-telling, kind="stable").T[:TOP_WORDS], 1):
        names = [_name(model, j) if words is None else str(words[j]) for j in best]
        rows.append([f"telling word {rank}", *names])
    title = f"Multinomial naive Bayes, {theta.shape[1]:,} words, alpha = {alpha:g}"
    note = "A telling word is many times commoner in its class than in the others."
    return _table(title, model, rows, [note])


def _sizes(model: Any) -> list[list[str]]:
    return [
        ["rows", *(f"{count:,.12g}" for count in model.class_count_)],
        ["prior", *(number(prior, 4) for prior in model.priors_)],
    ]


def _name(model: Any, j: int) -> str:
    return model._columns[j] if model._columns else f"x{j}"


def _table(title: str, model: Any, rows: list[list[str]], notes: list[str]) -> Table:
    title = with_positive_class(title, model.classes_)
    return Table(title, ["class", *map(str, model.classes_)], rows, notes)


def with_positive_class(title: str, classes: Vector) -> str:
    """Of two classes, the second is the one whose odds a classifier gives."""
    if len(classes) != 2:
        return title
    base, positive = classes.tolist()
    return f"{title}. Positive class: {positive!r} (against {base!r})"
