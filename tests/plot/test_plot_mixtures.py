"""What the pictures of a mixture show is the fit."""

import numpy as np
import pandas as pd
import pytest
from drawing import figures_close_and_settings_stay, legend, line  # noqa: F401
from mixtures import faithful, simulated
from numpy.testing import assert_allclose
from PIL import Image
from scipy import stats

import scratchmle as mle
from scratchmle.distributions import GaussianMixture, Normal


def test_one_column():
    x = pd.Series(faithful()[:, 1], name="waiting")
    fit = GaussianMixture(2).fit(x)
    ax = mle.plot.mixture(fit, x)
    assert ax.get_xlabel() == "waiting"
    assert legend(ax) == ["0: weight 0.36", "1: weight 0.64", "their sum"]
    grid, total = line(ax, "their sum").get_data()
    assert_allclose(total, fit.pdf(grid))
    own = stats.norm.pdf(grid, fit.means_[0], fit.covariances_[0, 0] ** 0.5)
    assert_allclose(line(ax, "0:").get_ydata(), fit.weights_[0] * own)
    for patch, weight in zip(ax.patches, fit.weights_, strict=True):
        top, edges, bottom = patch.get_data()
        assert (top - bottom) @ np.diff(edges) == pytest.approx(weight)
        assert_allclose(edges % 1, 0.5)  # whole minutes never fall on an edge


def test_a_mixture_is_drawn_beside_other_distributions():
    x = faithful()[:, 1]
    fits = [Normal().fit(x), GaussianMixture(2).fit(x)]
    grid, curve = line(mle.plot.density(fits, x), "GaussianMixture").get_data()
    assert_allclose(curve, fits[1].pdf(grid))
    expected, observed = line(mle.plot.qq(fits, x), "GaussianMixture").get_data()
    assert np.median(np.abs(expected - observed)) < 1


def test_two_of_three_columns():
    frame = pd.DataFrame(simulated(0, 6000, K=2, d=3, apart=4), columns=list("abc"))
    fit = GaussianMixture(2).fit(frame)
    ax = mle.plot.mixture(fit, frame, columns=["c", "a"])
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("c", "a")
    assert len(ax.collections[0].get_offsets()) == 5000
    offsets = line(ax, "1:").get_xydata() - fit.means_[1, [2, 0]]
    precision = np.linalg.inv(fit.covariances_[1][np.ix_([2, 0], [2, 0])])
    assert_allclose(
        np.sum(offsets @ precision * offsets, axis=1), stats.chi2.ppf(0.95, 2)
    )


@pytest.mark.parametrize("columns", [[1], [0, 1]])
def test_a_film_has_a_frame_for_each_step(columns, tmp_path):
    X = faithful()[:, columns]
    fit = GaussianMixture(2, n_steps=4).fit(X)
    with Image.open(mle.plot.animate_em(fit, X, file=tmp_path / "em.gif")) as gif:
        assert gif.n_frames == 5


def test_what_cannot_be_drawn():
    X = faithful()
    fit = GaussianMixture(2).fit(X)
    for model, data, options, told in [
        (Normal().fit(X[:, 0]), X[:, 0], {}, "needs a fitted GaussianMixture"),
        (fit, X[1:], {}, "not the data"),
        (fit, X, {"columns": [0, 0]}, "one column of X, or two"),
        (fit, X, {"columns": "age"}, "by name or position"),
        (fit, X, {"columns": 0, "bins": 0}, "bins must be"),
    ]:
        with pytest.raises(mle.InputError, match=told):
            mle.plot.mixture(model, data, **options)
