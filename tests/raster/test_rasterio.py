"""The GeoTIFF example of docs/classifiers.md, run as written on simulated scenes."""

import re
from pathlib import Path

import numpy as np
import pytest
import rasterio
from numpy.testing import assert_array_equal

import scratchmle as mle

PAGE = Path(__file__).parents[2] / "docs" / "classifiers.md"
BLOCKS = re.findall(r"```python.*?\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)
[EXAMPLE] = [block for block in BLOCKS if "import rasterio" in block]

GRID = {
    "height": 64,
    "width": 96,
    "crs": "EPSG:32633",
    "transform": rasterio.Affine(30, 0, 500_000, 0, -30, 4_600_000),
}
ROW, COLUMN = np.indices((64, 96))
# Three classes in squares of 16 pixels, so that even a JPEG keeps them well apart.
COVER = 1 + (ROW // 16 + COLUMN // 16) % 3
LABELLED = (ROW + 2 * COLUMN) % 5 == 0
HOLE = (ROW < 16) & (COLUMN < 32)  # where a scene may have no data


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(name, bands, masked=None, **options):
    layers = {"count": len(bands), "dtype": bands.dtype}
    with (
        rasterio.Env(GDAL_TIFF_INTERNAL_MASK=True),
        rasterio.open(name, "w", **GRID, **layers, **options) as file,
    ):
        file.write(bands)
        if masked is not None:
            file.write_mask(~masked)


def scene(dtype):
    noise = np.random.default_rng(0).normal(0, 3, (3, 64, 96))
    return (60 * COVER + noise).astype(dtype)


def training(dtype="uint8", blank=0):
    return np.where(LABELLED, COVER, blank).astype(dtype)[None]


def check_example(expected, example=EXAMPLE, nodata=0):
    names = {}
    exec(example, names)
    assert set(names["mapper"].classes_) == set(expected.ravel()) - {nodata}
    with rasterio.open("classes.tif") as saved:
        assert_array_equal(saved.read(), [expected])
        assert saved.nodata == nodata
        assert {key: saved.profile[key] for key in GRID} == GRID


@pytest.mark.parametrize(
    ("dtype", "blank", "nodata"),
    [
        ("uint8", 0, None),
        ("uint8", 0, 0),
        ("uint8", 255, 255),
        ("uint16", 65535, 65535),
        ("int16", -9999, -9999),
        ("int32", -9999, -9999),
        ("float32", -9999, -9999),
        ("float32", np.finfo("float32").min, np.finfo("float32").min),
        ("float32", np.nan, np.nan),
        ("float64", np.nan, None),
    ],
)
def test_the_training_files_nodata_is_no_class(dtype, blank, nodata):
    write("scene.tif", scene("uint16"))
    write("training.tif", training(dtype, blank), nodata=nodata)
    check_example(COVER)


@pytest.mark.parametrize(("blank", "nodata"), [(7, None), (255, 255)])
def test_the_training_files_mask_is_applied(blank, nodata):
    labels = training(blank=blank)
    labels[:, HOLE] = 9
    masked = HOLE if nodata else HOLE | ~LABELLED
    write("scene.tif", scene("uint16"))
    write("training.tif", labels, masked, nodata=nodata)
    check_example(COVER)


@pytest.mark.parametrize(
    "options",
    [
        {"compress": "jpeg"},
        {"compress": "jpeg", "photometric": "ycbcr", "jpeg_quality": 95, "tiled": True},
        {"compress": "lerc", "max_z_error": 2},
        {"compress": "lzw", "predictor": 2, "interleave": "band"},
    ],
    ids=["jpeg", "ycbcr", "lerc", "lzw"],
)
def test_labels_are_saved_exactly_whatever_the_scenes_compression(options):
    write("scene.tif", scene("uint8"), HOLE, **options)
    write("training.tif", training())
    check_example(np.where(HOLE, 0, COVER))


@pytest.mark.parametrize(
    ("dtype", "fill", "nodata"),
    [
        ("uint16", 0, 0),
        ("int16", -9999, -9999),
        ("float32", np.nan, np.nan),
        ("float32", np.nan, None),
        ("float32", np.nan, -9999),
        ("float32", np.finfo("float32").min, np.finfo("float32").min),
    ],
)
@pytest.mark.parametrize("masked", [None, ROW > 60], ids=["no mask", "mask"])
def test_pixels_without_data_get_no_class(dtype, fill, nodata, masked):
    bands = scene(dtype)
    bands[1, HOLE] = fill  # one missing band is enough
    write("scene.tif", bands, masked, nodata=nodata)
    write("training.tif", training(blank=255), nodata=255)
    check_example(np.where(HOLE if masked is None else HOLE | masked, 0, COVER))


def test_zero_beside_another_nodata_is_asked_about():
    write("scene.tif", scene("uint16"))
    write("training.tif", np.where(LABELLED, training() - 1, 255), nodata=255)
    with pytest.raises(mle.InputError, match="whether 0 is a class"):
        exec(EXAMPLE, {})
    told = EXAMPLE.replace("priors=", "unclassified=-1, priors=")
    check_example(COVER - 1, told, nodata=-1)

    write("training.tif", np.where(HOLE, 255, training()), nodata=255)
    check_example(COVER, EXAMPLE.replace("priors=", "unclassified=0, priors="))


def test_an_alpha_band_is_refused_and_can_be_left_out():
    alpha = np.where(HOLE, 0, 255).astype("uint8")
    write(
        "scene.tif", np.array([*scene("uint8"), alpha]), photometric="rgb", alpha="yes"
    )
    write("training.tif", training())
    with pytest.raises(mle.CollinearityError):
        exec(EXAMPLE, {})
    without_alpha = EXAMPLE.replace("scene.read(", "scene.read([1, 2, 3], ")
    check_example(np.where(HOLE, 0, COVER), without_alpha)
