"""Animations are the same whatever matplotlib's settings for saving stills."""

import matplotlib as mpl
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image, ImageSequence

import scratchmle as mle

rng = np.random.default_rng(0)
X = rng.normal(size=(60, 2))
y = X.sum(axis=1) + rng.logistic(size=60) > 0


def animate_paths(file):
    model = mle.LogisticRegression().fit(X[:, :1], y)
    return mle.plot.animate_paths(model, X[:, :1], y, file=file)


def animate_boosting(file):
    model = mle.AdaBoostClassifier(n_estimators=3).fit(X, y)
    return mle.plot.animate_boosting(model, X, y, file=file)


def animate_em(file):
    model = mle.distributions.GaussianMixture(2, n_steps=3).fit(X)
    return mle.plot.animate_em(model, X, file=file)


ANIMATIONS = [animate_boosting, animate_em, animate_paths]


def frames(file):
    with Image.open(file) as gif:
        return np.array(
            [frame.convert("RGBA") for frame in ImageSequence.Iterator(gif)]
        )


@pytest.fixture(scope="module", params=ANIMATIONS)
def animation(request, tmp_path_factory):
    """A function that saves a GIF, and its frames under the default settings."""
    file = tmp_path_factory.mktemp("animation") / "default.gif"
    return request.param, frames(request.param(file))


def test_every_animation_is_tried():
    public = [name for name in mle.plot.__all__ if name.startswith("animate")]
    assert sorted(public) == [animate.__name__ for animate in ANIMATIONS]


@pytest.mark.parametrize(
    "settings",
    [
        {"savefig.bbox": "tight", "savefig.pad_inches": 0.5},
        {"savefig.transparent": True, "savefig.dpi": 300, "savefig.format": "pdf"},
        {"savefig.facecolor": "none", "figure.facecolor": "none"},
    ],
    ids=["tight", "transparent", "no background"],
)
def test_settings_for_stills_change_no_frame(animation, settings, tmp_path):
    animate, expected = animation
    with mpl.rc_context(settings):
        found = frames(animate(tmp_path / "a.gif"))
        assert {key: mpl.rcParams[key] for key in settings} == settings
    assert len(found) > 2
    assert_array_equal(found, expected)
