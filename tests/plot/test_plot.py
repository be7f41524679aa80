"""The plots draw the right numbers, keep users' text plain, and refuse bad input."""

import subprocess
import sys

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import polars as pl
import pytest
from drawing import X, figures_close_and_settings_stay, legend, line, response, y  # noqa: F401
from PIL import Image
from scipy import stats
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from sklearn.svm import LinearSVC

import scratchmle as mle


@pytest.fixture(scope="module")
def logistic():
    return mle.LogisticRegression().fit(X, y)


def test_matplotlib_is_loaded_by_the_first_call():
    code = (
        "import sys, scratchmle as m; m.plot.paths; print('matplotlib' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code]).split() == [b"False"]


# ---- Likelihoods


@pytest.mark.parametrize("offset", [0, 1.7e9])
def test_the_curve_is_the_profile_likelihood(offset):
    model = mle.LinearRegression().fit(X + offset, response)
    given = plt.subplots()[1]
    ax = mle.plot.likelihood(
        model, X + offset, response, params="x0", level=0.9, ax=given
    )
    assert ax is given

    # For a linear model, the profile is ℓ̂ − (n/2) log(1 + t²/(n − p)).
    r, (slopes, heights) = model.result_, ax.lines[0].get_data()
    t = (slopes - r.params[1]) / r.se[1]
    np.testing.assert_allclose(heights, r.loglik - 40 * np.log1p(t**2 / 77), atol=1e-4)
    ends, cut = line(ax, "90% interval").get_data()
    np.testing.assert_allclose(ends, r.conf_int(0.9)[1])
    np.testing.assert_allclose(cut, r.loglik - stats.chi2.ppf(0.9, 1) / 2)


@pytest.mark.parametrize("n", [10, 300, 20_000])
def test_contours_are_round_drops_from_the_top(n):
    x = np.random.default_rng(n).normal(size=n)
    ax = mle.plot.likelihood(mle.distributions.Normal().fit(x), x)
    ticks = [label.get_text() for label in ax.figure.axes[1].get_yticklabels()]
    assert ticks[-1] == "0"
    assert all(tick.strip("−0.") in {"1", "2", "5"} for tick in ticks[:-1])
    rings = ax.collections[1]
    mu, sigma = rings.allsegs[list(rings.levels).index(-1)][0].T
    heights = stats.norm.logpdf(x[:, None], mu, sigma).sum(axis=0)
    top = stats.norm.logpdf(x, x.mean(), x.std()).sum()
    assert heights - top == pytest.approx(-1, abs=0.02)


def test_an_exact_interval_is_drawn_where_the_curve_meets_its_end():
    x = np.random.default_rng(0).uniform(0, 3, 20)
    ax = mle.plot.likelihood(mle.distributions.Uniform(low=0).fit(x), x)
    (bar,) = [drawn for drawn in ax.lines if drawn.get_label() == "95% interval"]
    # ℓ = −n log θ, and the interval ends where (max/θ)ⁿ = 0.05.
    assert bar.get_ydata() == pytest.approx([-20 * np.log(x.max()) + np.log(0.05)] * 2)


def test_the_dashed_contour_is_the_likelihood_ratio_region():
    model = mle.LogisticRegression().fit(X[:, :1], y)
    ax = mle.plot.likelihood(model, X[:, :1], y)
    L, outline = model.likelihood(X[:, :1], y), ax.collections[-1].get_paths()[0]
    drops = [model.result_.loglik - L.value(point) for point in outline.vertices]
    np.testing.assert_allclose(drops, stats.chi2.ppf(0.95, 2) / 2, rtol=0.02)


def test_with_a_prior_the_curve_peaks_at_the_map_estimate():
    model = mle.LogisticRegression(alpha=20).fit(X, y)
    ax = mle.plot.likelihood(model, X, y, params="x0")
    slopes, heights = ax.lines[0].get_data()
    assert slopes[heights.argmax()] == pytest.approx(model.coef_[0, 0])
    assert ax.get_ylabel() == "profile log-posterior"
    assert legend(ax) == ["MAP estimate", "95% interval"]


def test_any_model_with_a_likelihood_and_a_result_will_do():
    days, event = np.array([3.0, 9, 4, 20]), np.array([1, 0, 1, 0])
    model = mle.distributions.Exponential().fit(days, event=event)
    rates, heights = mle.plot.likelihood(model, days, event=event).lines[0].get_data()
    assert 0 < rates[0] < 2 / 36 < rates[-1]
    np.testing.assert_allclose(heights, 2 * np.log(rates) - 36 * rates)
    assert len(mle.plot.coefficients(model).get_yticks()) == 1


def test_an_unfinished_fit_has_no_intervals():
    model = mle.LogisticRegression(n_steps=1).fit(X, y)
    assert legend(mle.plot.likelihood(model, X, y, params="x1")) == ["last step"]


# ---- Optimisers


def test_paths_and_convergence_draw_the_traces():
    x = X[:, :1]
    fits = [mle.LogisticRegression(solver=s).fit(x, y) for s in ("newton", "gradient")]
    over, down = mle.plot.paths(fits, x, y), mle.plot.convergence(fits)
    for fit, name in zip(fits, ["Newton-Raphson", "gradient ascent"], strict=True):
        trace = fit.result_.trace
        np.testing.assert_array_equal(line(over, name).get_xydata(), trace.params)
        np.testing.assert_array_equal(line(down, name).get_ydata(), trace.distance)


def test_a_runaway_path_leaves_the_picture():
    x = X[:, :1]
    with pytest.raises(mle.ConvergenceError) as failed:
        mle.LogisticRegression(start=[6, 0], line_search=False).fit(x, y)
    safe = mle.LogisticRegression(start=[6, 0]).fit(x, y)
    ax = mle.plot.paths([failed.value.trace, safe], x, y)
    ax.figure.canvas.draw()
    assert np.abs(ax.axis()).max() < 100 < np.abs(failed.value.trace.params).max()
    assert [label[:2] for label in legend(ax)[:2]] == ["1:", "2:"]


def test_paths_are_animated_a_step_a_frame(tmp_path):
    model = mle.LogisticRegression(n_steps=3).fit(X[:, :1], y)
    path = mle.plot.animate_paths(model, X[:, :1], y, file=tmp_path / "steps.gif")
    with Image.open(path) as gif:
        assert gif.n_frames == 4
    assert not plt.get_fignums()


# ---- Classifiers


def boundary_points(ax):
    return ax.collections[0].get_paths()[0].vertices


def test_the_boundary_is_where_the_odds_are_even(logistic):
    points = boundary_points(mle.plot.decision_boundary(logistic, X, y))
    np.testing.assert_allclose(logistic.decision_function(points), 0, atol=1e-3)


def test_the_boundary_follows_predict_rather_than_the_probabilities():
    model = FixedThresholdClassifier(mle.LogisticRegression(), threshold=0.9).fit(X, y)
    points = boundary_points(mle.plot.decision_boundary(model, X, y))
    np.testing.assert_allclose(model.predict_proba(points)[:, 1], 0.9, atol=0.01)


@pytest.mark.parametrize(
    "table",
    [
        np.array,
        pd.DataFrame,
        lambda X: pl.DataFrame(X, schema=["a", "b"], orient="row"),
    ],
)
@pytest.mark.parametrize("last", [LinearSVC(), KNeighborsClassifier()])
def test_pipelines_with_three_classes(table, last):
    labels = np.array(["low", "middle", "high"])[np.digitize(response, [0.3, 1.7])]
    model = make_pipeline(PolynomialFeatures(), last).fit(table(X), labels)
    ax = mle.plot.decision_boundary(model, table(X), labels)
    assert legend(ax) == ["high", "low", "middle"]
    assert len(np.unique(ax.images[0].get_array()[..., 1])) == 3  # a tint for each


# ---- Coefficients


def test_coefficients_show_the_slopes_with_their_intervals():
    full = mle.LinearRegression().fit(X, response)
    part = mle.LinearRegression().fit(pd.DataFrame({"x1": X[:, 1]}), response)
    ax = mle.plot.coefficients({"full": full, "part": part}, level=0.8)
    assert [text.get_text() for text in ax.get_yticklabels()] == ["x0", "x1"]
    ends = np.array(ax.collections[0].get_segments())[..., 0]
    np.testing.assert_allclose(ends, full.result_.conf_int(0.8)[1:3])
    assert line(ax, "part").get_ydata().round() == [1]


def test_the_ridge_path_passes_through_each_fit():
    weights = np.arange(80) % 3
    model = mle.RidgeRegression(5).fit(X, response, weights)
    alphas, slopes = line(
        mle.plot.ridge_path(model, X, response, weights), "x1"
    ).get_data()
    for alpha, slope in zip(alphas[::50], slopes[::50], strict=True):
        refit = mle.RidgeRegression(alpha).fit(X, response, weights)
        assert slope == pytest.approx(refit.coef_[1])


# ---- Boosting


@pytest.fixture(scope="module")
def boosted():
    return mle.AdaBoostClassifier(n_estimators=3).fit(X, y)


def test_boosting_errors_and_weights_by_round(boosted):
    ax = mle.plot.boosting_errors(boosted, X, y, test=(X[:9], 1 - y[:9]))
    assert list(line(ax, "each stump").get_ydata()) == list(boosted.estimator_errors_)
    assert line(ax, "the vote, on train").get_ydata()[-1] == 1 - boosted.score(X, y)
    on_test = line(ax, "the vote, on test").get_ydata()[-1]
    assert on_test == pytest.approx(boosted.score(X[:9], y[:9]))

    # The first stump's mistakes share half of the next round's weight.
    heaviest = line(mle.plot.boosting_weights(boosted, X, y), "heaviest").get_ydata()
    mistakes = 80 * boosted.estimator_errors_[0]
    np.testing.assert_allclose(heaviest[:2], [1 / 80, 0.5 / mistakes])


def test_a_round_draws_its_stump_and_the_last_mistakes_larger():
    weights = np.arange(80) % 4 > 0
    model = mle.AdaBoostClassifier(n_estimators=2).fit(X, y, weights)
    ax = mle.plot.boosting_round(model, X, y, weights, round=2)
    second = model.stumps_[1]
    assert line(ax, "new stump").get_data()[second.feature][0] == second.threshold
    areas = ax.collections[-1].get_sizes()
    wrong = (next(model.staged_predict(X)) != y)[weights & (y == 1)]
    np.testing.assert_array_equal(areas > areas.min(), wrong)


def test_boosting_is_animated_a_round_a_frame(boosted, tmp_path):
    with Image.open(
        mle.plot.animate_boosting(boosted, X, y, file=tmp_path / "a.gif")
    ) as gif:
        assert gif.n_frames == 3


# ---- Every plot


def test_users_text_stays_plain():
    names = ["_cost in $ or $", r"$\nonsense{$"]  # mathtext cannot parse the second
    frame, labels = pd.DataFrame(X, columns=names), np.array(names)[y]
    model = mle.LogisticRegression().fit(frame, labels)
    ridge = mle.RidgeRegression().fit(frame, response)
    boosted = mle.AdaBoostClassifier(n_estimators=1).fit(frame, labels)
    fits = dict.fromkeys(names, model)
    for ax in [
        mle.plot.decision_boundary(model, frame, labels),
        mle.plot.boosting_round(boosted, frame, labels, round=1),
        mle.plot.paths(fits, frame, labels, params=names),
        mle.plot.convergence(fits),
        mle.plot.coefficients(fits),
        mle.plot.ridge_path(ridge, frame, response),
    ]:
        ax.figure.canvas.draw()
        assert all(name in " ".join(legend(ax)) for name in names)
    mle.plot.likelihood(model, frame, labels, params=names[1]).figure.canvas.draw()


@pytest.mark.parametrize(
    "draw, message",
    [
        (lambda m, b: mle.plot.likelihood(m, X, 1 - y), "not the data"),
        (lambda m, b: mle.plot.likelihood(m, X, y, params="age"), "'x0', 'x1'"),
        (lambda m, b: mle.plot.likelihood(m, X, y, params=m.result_.names), "two"),
        (lambda m, b: mle.plot.likelihood(m, X, y, limits=(0, 1)), "low, high"),
        (lambda m, b: mle.plot.likelihood(m, X, y, level=95), "level"),
        (lambda m, b: mle.plot.likelihood(b, X, y), "likelihood model"),
        (lambda m, b: mle.plot.paths(m.result_.trace, X, y), "fitted model"),
        (lambda m, b: mle.plot.paths(m, X, y, params="x0"), "two params"),
        (lambda m, b: mle.plot.convergence([]), "nothing to draw"),
        (lambda m, b: mle.plot.convergence(m, ax=[]), "one matplotlib Axes"),
        (
            lambda m, b: mle.plot.convergence(mle.LinearRegression().fit(X, y)),
            "no steps",
        ),
        (lambda m, b: mle.plot.decision_boundary(m, X[:, :1], y), "2 columns"),
        (lambda m, b: mle.plot.decision_boundary(m, X * np.nan, y), "NaN"),
        (lambda m, b: mle.plot.ridge_path(m, X, y), "RidgeRegression"),
        (lambda m, b: mle.plot.boosting_errors(m, X, y), "AdaBoostClassifier"),
        (lambda m, b: mle.plot.boosting_round(b, X, y, round=4), "at most 3"),
        (lambda m, b: mle.plot.animate_boosting(b, X, y, file="a.mp4"), "gif"),
    ],
)
def test_bad_input_is_named_and_leaves_no_figure(logistic, boosted, draw, message):
    with pytest.raises(mle.InputError, match=message):
        draw(logistic, boosted)
    assert not plt.get_fignums()


def test_a_thin_profile_region_is_one_unbroken_outline():
    shifted = X + np.array([8, 0])  # which ties the intercept to the first slope
    model = mle.LogisticRegression().fit(shifted, y)
    outline = mle.plot.likelihood(model, shifted, y).collections[-1].get_paths()[0]
    assert len(outline.to_polygons()) == 1
    null = dict(zip(["intercept", "x0"], outline.vertices[0], strict=True))
    test = mle.lr_test(model, shifted, y, null=null)
    assert test.pvalue == pytest.approx(0.05, abs=0.01)
