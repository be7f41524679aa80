"""The calls of the Gaussian classifier, on a table or an image, window by window."""

from collections.abc import Callable
from dataclasses import field
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy
from numpy.typing import ArrayLike

from ..base.arrays import Features, as_column, check_finite, in_rows
from ..base.columns import check_same_columns, read_new
from ..base.data import Data, check_same_index, read_weights, with_classes
from ..base.errors import InputError, SingleClassError
from ..base.estimator import with_options
from ..base.options import check_number
from ..base.supervised import Classifier, weighted_rows
from ..base.types import Matrix, Vector
from ..inference.bayes_rule import least_loss, log_posteriors
from ..kernels.backend import compiled
from ..kernels.fallback import backend_to_predict
from ..kernels.threads import in_threads
from . import images
from .accuracy import Accuracy, tally
from .images import Pixels, Window

# The share of a class that lies further out, where one level gives way to the next.
CONFIDENCE_CUTS = (
    *(0.995, 0.99, 0.975, 0.95, 0.9, 0.75, 0.5),
    *(0.25, 0.1, 0.05, 0.025, 0.01, 0.005),
)
# From the rule and a window's rows, their answers and which of them have none.
Answer = Callable[[Any, Matrix], tuple[Matrix, Vector]]


@with_options
class PixelClassifier(Classifier):
    """What GaussianClassifier does with its fitted classes, on a table or an image.

    `mask`, in each call, is True at the pixels or rows that have no data.
    """

    reject_fraction: float = 0.0
    nodata: float | None = None
    unclassified: float | str | None = None

    if TYPE_CHECKING:  # what `fit` provides
        classes_: Vector = field(init=False)
        unclassified_: Any = field(init=False)
        _gaussians: Any = field(init=False)
        _loss: Matrix | None = field(init=False)

    def predict(self, X: ArrayLike, *, mask: ArrayLike | None = None) -> Matrix:
        """Each row's or pixel's class, or `unclassified_` if it has none.

        Parameters
        ----------
        X : array of shape (n, p) or (height, width, bands)
            A table, or an image.
        mask : boolean array of shape (n,) or (height, width), optional
            True where there is no data.

        Returns
        -------
        array of shape (n,) or (height, width)
        """
        pixels, limit = self._read_pixels(X, mask), self._reject_limit()
        labels = self.classes_
        if limit or pixels.masks or pixels.table is None or pixels.nodata is not None:
            labels = images.with_blank(labels, self.unclassified_)

        def answer(rule: Any, rows: Matrix) -> tuple[Vector, Vector]:
            best, distance = rule.winners(rows, limit is not None)
            failed = best < 0
            if self._loss is not None:
                best = least_loss(rule.posteriors(rows), self._loss)
            if limit is not None:
                best = np.where(distance > limit, -1, best)
            return labels.take(best), failed  # −1 picks the last label, the blank

        return self._map(pixels, answer, labels[-1], labels.dtype)

    def predict_proba(self, X: ArrayLike, *, mask: ArrayLike | None = None) -> Matrix:
        """P(k | x), along a last axis of `classes_`. NaN where there is no data.

        Parameters
        ----------
        X : array of shape (n, p) or (height, width, bands)
            A table, or an image.
        mask : boolean array of shape (n,) or (height, width), optional
            True where there is no data.

        Returns
        -------
        array of shape (n, K) or (height, width, K)
        """
        return self._per_class(X, mask, lambda rule, rows: rule.posteriors(rows))

    def predict_log_proba(
        self, X: ArrayLike, *, mask: ArrayLike | None = None
    ) -> Matrix:
        """log P(k | x), which keeps its digits where P itself underflows.

        Parameters
        ----------
        X : array of shape (n, p) or (height, width, bands)
            A table, or an image.
        mask : boolean array of shape (n,) or (height, width), optional
            True where there is no data.

        Returns
        -------
        array of shape (n, K) or (height, width, K)
        """
        return self._per_class(
            X, mask, lambda rule, rows: log_posteriors(rule.scores(rows))
        )

    def decision_function(
        self, X: ArrayLike, *, mask: ArrayLike | None = None
    ) -> Matrix:
        """The log-odds of `classes_[1]` or, past two classes, each log P(k | x).

        Parameters
        ----------
        X : array of shape (n, p) or (height, width, bands)
            A table, or an image.
        mask : boolean array of shape (n,) or (height, width), optional
            True where there is no data.

        Returns
        -------
        array
            Past two classes, it has a last axis of length K.
        """
        logs = self.predict_log_proba(X, mask=mask)
        return logs[..., 1] - logs[..., 0] if logs.shape[-1] == 2 else logs

    def mahalanobis(self, X: ArrayLike, *, mask: ArrayLike | None = None) -> Matrix:
        """The squared Mahalanobis distance to each class.

        Parameters
        ----------
        X : array of shape (n, p) or (height, width, bands)
            A table, or an image.
        mask : boolean array of shape (n,) or (height, width), optional
            True where there is no data.

        Returns
        -------
        array of shape (n, K) or (height, width, K)
        """

        def squares(rule: Any, rows: Matrix) -> Matrix:
            distances = rule.distances(rows)
            distances[np.isinf(distances[:, 0]), 0] = np.nan  # marks no answer
            return distances

        return self._per_class(X, mask, squares)

    def confidence(self, X: ArrayLike, *, mask: ArrayLike | None = None) -> Matrix:
        """From 1, at the heart of the most probable class, to 14; 0 for no data.

        Parameters
        ----------
        X : array of shape (n, p) or (height, width, bands)
            A table, or an image.
        mask : boolean array of shape (n,) or (height, width), optional
            True where there is no data.

        Returns
        -------
        array of shape (n,) or (height, width)
        """
        pixels = self._read_pixels(X, mask)
        limits = scipy.special.chdtri(self.n_features_in_, CONFIDENCE_CUTS)

        def answer(rule: Any, rows: Matrix) -> tuple[Vector, Vector]:
            best, distance = rule.winners(rows, True)
            passed = (distance > limits[:, None]).sum(axis=0, dtype=np.uint8)
            return 1 + passed, best < 0

        return self._map(pixels, answer, 0, np.uint8)

    def accuracy(
        self,
        X: ArrayLike,
        y: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        *,
        mask: ArrayLike | None = None,
    ) -> Accuracy:
        """The confusion matrix and its figures, on the labelled pixels with data.

        Parameters
        ----------
        X : array of shape (n, p) or (height, width, bands)
            A table, or an image.
        y : array of shape (n,) or (height, width)
            The true labels.
        sample_weight : array in the shape of y, optional
            How many times each row or pixel counts.
        mask : boolean array of shape (n,) or (height, width), optional
            True where there is no data.

        Returns
        -------
        Accuracy
        """
        X, y, sample_weight = weighted_rows(self, X, y, sample_weight)
        pixels = self._read_pixels(X, mask)
        check_same_index(X=X, y=y, sample_weight=sample_weight)
        rows, y, weights = _labelled(pixels, y, sample_weight, self.unclassified_)
        predicted = self.predict(rows.values)
        return tally(y, predicted, weights, self.unclassified_, self.classes_)

    def score(
        self,
        X: ArrayLike,
        y: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> float:
        """The share that is classified correctly. A rejected row counts as wrong.

        Parameters
        ----------
        X : array of shape (n, p) or (height, width, bands)
            A table, or an image.
        y : array of shape (n,) or (height, width)
            The true labels.
        sample_weight : array in the shape of y, optional
            How many times each row or pixel counts.

        Returns
        -------
        float
        """
        return self.accuracy(X, y, sample_weight).overall

    def _read_training(
        self, X: Any, y: Any, sample_weight: Any, mask: Any
    ) -> tuple[Data, Any]:
        """The labelled rows that have data, and the label for "no class"."""
        check_number("reject_fraction", self.reject_fraction, zero=True, below=1)
        pixels = images.read_pixels(X, mask, self.nodata)
        check_same_index(X=X, y=y, sample_weight=sample_weight)
        labelled = _labelled(pixels, y, sample_weight, self.unclassified)
        try:
            data = with_classes(*labelled, None, None)
        except SingleClassError as error:
            if pixels.table is not None or self.unclassified is not None:
                raise
            raise SingleClassError(
                f"{error} In a raster, 0 means no label: if it is a class, pass "
                "unclassified=-1."
            ) from None
        return data, images.blank_label(self.unclassified, data.classes)

    def _read_pixels(self, X: Any, mask: Any) -> Pixels:
        bands = self.n_features_in_
        X = read_new(self, X) if self._formula else X
        pixels = images.read_pixels(X, mask, self.nodata)
        if pixels.table is not None:
            check_same_columns(pixels.table, self)
        elif pixels.values.shape[2] != bands:
            raise InputError(
                f"The model was fitted to {bands} bands. "
                + images.band_order_hint(pixels.values.shape)
            )
        return pixels

    def _reject_limit(self) -> float | None:
        """The d² past which `reject_fraction` of a class lies: a χ² quantile."""
        check_number("reject_fraction", self.reject_fraction, zero=True, below=1)
        if self.reject_fraction == 0:
            return None
        return scipy.special.chdtri(self.n_features_in_, self.reject_fraction)

    def _per_class(self, X: Any, mask: Any, of: Callable[[Any, Matrix], Matrix]) -> Any:
        def answer(rule: Any, rows: Matrix) -> tuple[Matrix, Vector]:
            values = of(rule, rows)
            return values, np.isnan(values[:, 0])

        pixels = self._read_pixels(X, mask)
        return self._map(pixels, answer, np.nan, float, (len(self.classes_),))

    def _map(
        self, pixels: Pixels, answer: Answer, blank: Any, dtype: Any, depth: tuple = ()
    ) -> Any:
        """Every pixel's answer, of shape `depth`, with `blank` where there is none."""
        backend = backend_to_predict(self.backend, self.n_jobs, self.backend_)
        rule, threads = self._gaussians, 1  # NumPy has the threads of its BLAS
        if backend.name == "cython":
            rule, threads = compiled().BayesRule(*rule), backend.threads
        out = np.empty(depth + pixels.values.shape[:2], dtype)
        out = out.transpose(1, 2, 0) if depth else out  # each class is contiguous

        def fill(window: Window) -> None:
            rows = pixels.rows(window)
            answers, failed = answer(rule, rows)
            marked = pixels.marked(window, rows)
            if failed.any():
                if not pixels.nan_is_nodata:
                    _refuse(pixels, window, failed, marked)
                answers[failed] = blank
            if marked is not None:
                answers[marked] = blank
            out[window] = answers.reshape(out[window].shape)

        per_pixel = self.n_features_in_ + len(self.classes_)
        in_threads(fill, images.windows(out.shape, per_pixel), threads)
        return out if pixels.table is None else out[0]


def _refuse(pixels: Pixels, window: Window, failed: Vector, marked: Any) -> None:
    """In a table, a row that has no answer and is not marked is a mistake."""
    rows = window[1].start + np.flatnonzero(
        failed if marked is None else failed & ~marked
    )
    if len(rows):
        assert pixels.table is not None
        _check_table(pixels, pixels.table)
        raise InputError(
            f"X is so far from every class in {in_rows(rows)} that the distance "
            "overflows. If it holds fill values, name them with nodata=."
        )


def _check_table(pixels: Pixels, table: Features) -> Vector:
    """Which rows have data. A NaN in one of those is refused."""
    usable = pixels.has_data((slice(None), slice(None)), table.values)
    for name, column in zip(table.names, table.values.T, strict=True):
        check_finite(np.where(usable, column, 0), f"Column {name!r} of X")
    return usable


def _labelled(
    pixels: Pixels, y: Any, sample_weight: Any, blank: Any
) -> tuple[Features, Vector, Vector | None]:
    """The rows that have both data and a label, with their labels and weights."""
    if (table := pixels.table) is not None:
        labels = as_column(y, "y", len(table.values))
        weights = read_weights(sample_weight, len(labels))
        if pixels.masks or pixels.nodata is not None:
            keep = _check_table(pixels, table)
            table, labels = Features(table.values[keep], table.columns), labels[keep]
            weights = None if weights is None else weights[keep]
    else:
        table, labels, weights = _gather(pixels, y, sample_weight, blank)
    if not len(labels):
        raise InputError(
            "No labelled pixel or row has data. Check nodata, and that the mask is "
            "True where data is missing."
        )
    return table, labels, read_weights(weights, len(labels))


def _gather(
    pixels: Pixels, y: Any, sample_weight: Any, blank: Any
) -> tuple[Features, Vector, Vector | None]:
    raster = images.read_raster(y, pixels.values.shape, blank)
    given = images.read_weight_raster(sample_weight, raster)
    parts = []
    for window, places in raster.chosen(pixels.values.shape[2]):
        rows = pixels.rows(window)
        places = places[pixels.has_data(window, rows)[places]]
        others = (layer[window].ravel()[places] for layer in [raster.labels, *given])
        parts.append([rows[places], *others])
    rows, labels, *weights = map(np.concatenate, zip(*parts, strict=True))
    return Features(rows, None), labels, weights[0] if weights else None
