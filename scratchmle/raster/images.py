"""Images and label rasters, read a window at a time so that none is copied whole."""

from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from ..base.arrays import Features, as_array, as_numbers, check_not_empty, read_features
from ..base.errors import InputError, listing
from ..base.types import Matrix, Vector
from ..base.windows import Window, windows


class Pixels(NamedTuple):
    """A (height, width, bands) image. A table is an image that is one pixel high."""

    values: Any
    masks: list[Any]  # True where there is no data: by pixel, or by pixel and band
    nodata: float | None
    table: Features | None

    @property
    def nan_is_nodata(self) -> bool:
        return self.table is None or self.nodata != self.nodata

    def rows(self, window: Window) -> Matrix:
        """A window's pixels as a table: a view where the layout allows one."""
        return as_numbers(self.values[window].reshape(-1, self.values.shape[2]), "X")

    def marked(self, window: Window, rows: Matrix) -> Vector | None:
        """Which of a window's pixels are masked or `nodata`. None if none is."""
        flags = [mask[window].reshape(len(rows), -1) for mask in self.masks]
        if self.nodata is not None:
            with np.errstate(over="ignore"):  # float32 may be unable to hold it
                flags.append(rows == self.nodata)
        bands = [band for flag in flags if flag.any() for band in flag.T]
        return np.logical_or.reduce(bands) if bands else None

    def has_data(self, window: Window, rows: Matrix) -> Vector:
        marked = self.marked(window, rows)
        usable = np.ones(len(rows), bool) if marked is None else ~marked
        if self.nan_is_nodata and rows.dtype.kind == "f":
            usable &= np.isfinite(rows).all(axis=1)
        return usable


def read_pixels(X: Any, mask: Any, nodata: Any) -> Pixels:
    if isinstance(X, list | tuple) and not isinstance(X, Features):
        X = as_array(X, "X")
    if getattr(X, "ndim", None) == 3:
        check_not_empty(X.shape)
        (values, masks), table = _unmasked(X), None
        shape = values.shape[:2]
    else:
        table = read_features(X)
        values, masks, shape = table.values[None], [], table.values.shape[:1]
    if mask is not None:
        mask = np.asarray(mask)
        if mask.dtype != bool or mask.shape != shape:
            raise InputError(
                f"mask must be booleans of shape {shape}, True where there is no data, "
                f"but is {mask.dtype} of shape {mask.shape}. For a GDAL or rasterio "
                "mask, in which 0 means no data, pass mask == 0."
            )
        masks.append(mask if table is None else mask[None])
    return Pixels(values, masks, read_nodata(nodata), table)


def read_nodata(nodata: Any) -> float | None:
    """As a Python number, which NumPy compares in the image's own type."""
    if nodata is None:
        return None
    if not isinstance(nodata, Real):
        raise InputError(f"nodata must be one number, or None, not {nodata!r}.")
    value = float(nodata)
    return int(value) if value.is_integer() and abs(value) < 2**53 else value


def band_order_hint(shape: tuple[int, ...]) -> str:
    return (
        f"The image has shape {shape}, which is read as (height, width, bands). If "
        "its bands come first, as from rasterio, pass numpy.moveaxis(image, 0, -1)."
    )


class Raster(NamedTuple):
    """A (height, width) array of labels, in which `blank` means no label."""

    labels: Matrix
    masks: list[Matrix]
    blank: Any
    is_guess: bool  # whether `blank` is only the convention, and not the user's word

    def known(self, window: Window) -> Vector:
        """Which of a window's labels are not NaN, None or masked."""
        labels = self.labels[window].ravel()
        known = labels == labels  # not NaN
        if labels.dtype == object:
            known &= np.not_equal(labels, np.array(None))
        for mask in self.masks:
            known &= ~mask[window].ravel()
        return known

    def chosen(self, bands: int = 1) -> list[tuple[Window, Vector]]:
        """Each window that has labelled pixels, with their places in it."""
        found, has_blank, has_other = [], False, False
        for window in windows(self.labels.shape, bands):
            labels, known = self.labels[window].ravel(), self.known(window)
            is_blank = known & (labels == self.blank)
            has_blank |= bool(is_blank.any())
            has_other |= not known.all() or (
                labels.dtype.kind in "if" and labels.min() < 0
            )
            if len(places := np.flatnonzero(known & ~is_blank)):
                found.append((window, places))
        if self.is_guess and self.blank == 0 and has_blank and has_other:
            raise InputError(
                "The labels hold 0 as well as negative, NaN or masked values, so it is "
                "unclear whether 0 is a class. Pass unclassified=0 if it means no "
                "label, or else the value that does, such as unclassified=-1."
            )
        if not found:
            raise InputError(f"No pixel is labelled: {self.blank!r} means no label.")
        return found


def read_raster(y: Any, shape: tuple[int, ...], blank: Any) -> Raster:
    """The labels of an image of the given shape."""
    labels, masks = _unmasked(y)
    if labels.shape != shape[:2]:
        raise InputError(
            f"The labels must be a raster of shape {shape[:2]}, one for each pixel, but "
            f"have shape {labels.shape}. "
            + (band_order_hint(shape) if len(shape) == 3 else "")
        )
    if blank is not None:
        return Raster(labels, masks, blank, is_guess=False)
    return Raster(labels, masks, 0 if labels.dtype.kind in "biuf" else "", True)


def read_weight_raster(sample_weight: Any, raster: Raster) -> list[Matrix]:
    """A list that holds the pixels' weights, if they have any."""
    if sample_weight is None:
        return []
    weights = as_array(sample_weight, "sample_weight")
    if weights.shape != raster.labels.shape:
        raise InputError(
            f"sample_weight must have the labels' shape, {raster.labels.shape}, not "
            f"{weights.shape}."
        )
    return [weights]


def blank_label(given: Any, classes: Vector) -> Any:
    """The label that means "no class": the user's, or the first that is free."""
    labels = classes.tolist()
    is_text = isinstance(labels[0], str | bytes)
    if given is None:
        choices = (
            ["", "unclassified", "?"] if is_text else range(0, -len(labels) - 1, -1)
        )
        return next((label for label in choices if label not in labels), None)
    if np.ndim(given) or given in labels or isinstance(given, str | bytes) != is_text:
        raise InputError(
            f"unclassified must be {'text' if is_text else 'a number'}, and not one of "
            f"the classes {listing(classes)}, but is {given!r}. In a table, drop the "
            "rows that have no label."
        )
    return given


def with_blank(classes: Vector, blank: Any) -> Vector:
    """The classes and then `blank`, in the classes' own type if that can hold it."""
    if classes.dtype.kind not in "biuf":
        dtype = None if classes.dtype.kind in "US" else object
        return np.append(classes, np.array(blank, dtype))
    labels = [*classes.tolist(), blank]
    with np.errstate(invalid="ignore", over="ignore"):
        same_type = np.append(classes, np.array(blank).astype(classes.dtype))
    if same_type.tolist() == labels:
        return same_type
    wider = np.min_scalar_type(int(blank)) if isinstance(blank, Integral) else float
    return np.array(labels, np.result_type(classes, wider))


def _unmasked(array: Any) -> tuple[Any, list[Any]]:
    mask = np.ma.getmask(array)
    return np.asarray(array), [] if mask is np.ma.nomask else [mask]
