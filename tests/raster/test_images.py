"""The Gaussian classifier on images, and the pictures of its answers."""

import tracemalloc

import matplotlib.pyplot as plt
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from shared_files import data_path, read_reference

import scratchmle as mle
from scratchmle import GaussianClassifier, InputError
from scratchmle.base import windows


@pytest.fixture
def small_windows(monkeypatch):
    monkeypatch.setattr(windows, "WINDOW_VALUES", 1_000)


def scene(height=30, width=40):
    """An int16 image of four bands, its true classes, and a raster of some of them."""
    rng = np.random.default_rng(0)
    truth = rng.integers(1, 4, size=(height, width), dtype=np.uint8)
    image = rng.normal(1000, 100, (4, 4))[truth] + rng.normal(0, 80, (height, width, 4))
    return image.astype(np.int16), truth, truth * (rng.random(truth.shape) < 0.3)


@pytest.mark.parametrize("priors", ["equal", "empirical"])
def test_landsat(priors, backend):
    case = read_reference("expected/landsat_chip_gaussian.json")
    with np.load(data_path(case["data"])) as chip:
        image, labels = chip["image"], chip["labels"]
    model = GaussianClassifier(
        priors=priors if priors == "equal" else None, backend=backend
    ).fit(image, labels)
    expected, classified = case["results"][f"qda_{priors}"], model.predict(image)
    assert classified.dtype == labels.dtype
    assert (
        np.bincount(classified.ravel())[1:].tolist() == expected["image_class_counts"]
    )
    for report in (
        model.accuracy(image, labels),
        mle.accuracy_report(labels, classified),
    ):
        assert report.confusion.tolist() == expected["confusion"]


@pytest.mark.parametrize("shape", [(30, 40), (2, 700), (700, 1)])
def test_an_image_in_any_layout_is_its_table(shape, backend, small_windows, tmp_path):
    image, truth, labels = scene(*shape)
    rows, weights = image.reshape(-1, 4), truth + 1
    table = GaussianClassifier(reject_fraction=0.1, backend=backend)
    table.fit(image[labels > 0], labels[labels > 0], weights[labels > 0])
    np.save(tmp_path / "image.npy", image)
    for held in [
        image,
        image.tolist(),
        np.moveaxis(np.moveaxis(image, -1, 0).copy(), 0, -1),
        np.asfortranarray(image),
        np.repeat(image, 2, axis=0)[::2],
        image.astype(">f4"),
        np.load(tmp_path / "image.npy", mmap_mode="r"),
    ]:
        model = GaussianClassifier(**table.get_params()).fit(held, labels, weights)
        assert_allclose(model.covariances_, table.covariances_)
        for method in ("predict", "predict_proba", "confidence", "decision_function"):
            found, expected = getattr(model, method)(held), getattr(table, method)(rows)
            assert found.shape[:2] == shape
            assert_allclose(found.reshape(expected.shape), expected, atol=1e-11)


@pytest.mark.parametrize("how", ["mask", "masked", "nan", "nodata", "float32 nodata"])
@pytest.mark.parametrize("kind", ["full", "pooled"])
def test_pixels_without_data_are_left_out(how, kind, backend, small_windows):
    image, _, labels = scene()
    holes = np.random.default_rng(1).random(image.shape) < 0.05
    cloud, lowest = holes.any(axis=2), np.finfo(np.float32).min
    held, nodata, mask = {
        "mask": (np.where(holes, 0, image), None, cloud),
        "masked": (np.ma.array(image, mask=holes), None, None),
        "nan": (np.where(holes, np.nan, image), None, None),
        "nodata": (np.where(holes, -9999, image), -9999.0, None),
        "float32 nodata": (np.where(holes, lowest, image), -3.4028235e38, None),
    }[how]
    clean = GaussianClassifier(covariance=kind).fit(image, labels * ~cloud)
    model = GaussianClassifier(covariance=kind, nodata=nodata, backend=backend)
    model.fit(held, labels, mask=mask)
    assert_allclose(model.means_, clean.means_)
    assert_array_equal(model.predict(held, mask=mask), clean.predict(image) * ~cloud)
    assert_array_equal(model.confidence(held, mask=mask) == 0, cloud)
    assert_array_equal(
        np.isnan(model.predict_proba(held, mask=mask)).all(axis=2), cloud
    )
    report = model.accuracy(held, labels, mask=mask)
    assert report.overall == clean.score(image, labels * ~cloud)


@pytest.mark.parametrize("nodata", [np.nan, -1])
def test_nodata_in_a_table(nodata, backend):
    image, truth, _ = scene()
    X, y = image.reshape(-1, 4).astype(float), truth.ravel()
    X[:5, 2] = nodata
    model = GaussianClassifier(nodata=nodata, backend=backend).fit(X, y)
    assert model.class_count_.sum() == len(y) - 5
    assert np.flatnonzero(model.predict(X) == 0).tolist() == [0, 1, 2, 3, 4]


def test_the_label_for_no_class():
    image, _, labels = scene()
    expected = GaussianClassifier(reject_fraction=0.2).fit(image, labels).predict(image)
    for codes, given in [
        (np.array(["", "crop", "soil", "water"]), None),
        (np.array([255, 0, 1, 2], np.uint8), 255),
        (np.array([-1, 0, 1, 2], np.int8), -1),
        (np.array([np.nan, 0, 1, 2]), np.nan),
    ]:
        model = GaussianClassifier(reject_fraction=0.2, unclassified=given)
        found = model.fit(image, codes[labels]).predict(image)
        assert_array_equal(found, codes[expected], strict=True)
    masked = np.ma.masked_equal(labels, 0)
    assert model.set_params(unclassified=None).fit(image, masked).unclassified_ == 0


def test_what_is_unclear_is_refused():
    image, truth, labels = scene()
    model, band_first = (
        GaussianClassifier().fit(image, labels),
        np.moveaxis(image, -1, 0),
    )
    for message, call in {
        "bands come first": lambda: model.fit(band_first, labels),
        "fitted to 4 bands.*moveaxis": lambda: model.predict(band_first),
        "whether 0 is a class": lambda: model.fit(image, labels.astype(int) - 1),
        "if it is a class": lambda: model.fit(image, truth == 1),
        "No pixel is labelled": lambda: model.fit(image, 0 * labels),
        "No labelled pixel": lambda: model.fit(image, labels, mask=truth > 0),
        "mask == 0": lambda: model.predict(image, mask=255 * (truth > 0)),
        "labels' shape": lambda: model.fit(image, labels, np.ones(5)),
    }.items():
        with pytest.raises(InputError, match=message):
            call()


def test_a_large_image_is_never_copied(backend):
    image, _, labels = scene()
    model = GaussianClassifier(
        reject_fraction=0.01, nodata=0, backend=backend, n_jobs=2
    )
    large = np.tile(image.astype(">f8"), (50, 40, 1))[:, 1:]
    raster = np.zeros(large.shape[:2], np.uint8)
    raster[:30, :39] = labels[:, 1:]
    model.fit(image, labels).predict(image)  # loads what it needs
    tracemalloc.start()
    try:
        model.fit(large, raster).predict(large)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < large.nbytes / 3


def test_the_pictures_show_the_counts_and_keep_text_as_text():
    names = np.array(["", r"$\no$", "_b", "c"])
    truth, predicted = names[[[1, 1, 2], [3, 3, 0]]], names[[[1, 2, 2], [3, 0, 3]]]
    _, (left, right) = plt.subplots(1, 2)
    mle.plot.confusion_matrix(mle.accuracy_report(truth, predicted), ax=left)
    mle.plot.class_map(predicted, ax=right).figure.canvas.draw()
    plt.close("all")
    assert left.images[0].get_array().tolist() == [
        [0.5, 0.5, 0, 0],
        [0, 1, 0, 0],
        [0, 0, 0.5, 0.5],
    ]
    entries = [text.get_text() for text in right.get_legend().get_texts()]
    assert entries == [*names[1:], "unclassified"]
    colors = right.images[0].get_array().reshape(6, 3).tolist()
    assert colors[1] == colors[2] != colors[0] and colors[4] == [255] * 3
    with pytest.raises(InputError, match="raster"):
        mle.plot.class_map([1, 2])
    with pytest.raises(InputError, match="accuracy_report"):
        mle.plot.confusion_matrix(np.eye(2))
