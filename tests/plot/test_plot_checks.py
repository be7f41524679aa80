"""What the plots of residuals, counts and curves draw."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy
from drawing import figures_close_and_settings_stay, legend, line  # noqa: F401
from numpy.testing import assert_allclose
from shared_files import analysis, tutorial_data
from simulated import REGRESSIONS, regression

import scratchmle as mle

MARKUP = r"_$\frac$ 5%"


def dots(ax, label=None):
    found = [c for c in ax.collections if type(c).__name__ == "PathCollection"]
    chosen = (
        found[0]
        if label is None
        else next(c for c in found if c.get_label().startswith(label))
    )
    return np.asarray(chosen.get_offsets()).T


def band(ax, x):
    """The lower and upper end of the first band, at a point of its grid."""
    fill = next(c for c in ax.collections if "Poly" in type(c).__name__)
    corners = fill.get_paths()[0].vertices
    ends = corners[corners[:, 0] == x, 1]
    return ends.min(), ends.max()


def insurance(formula="claims ~ district + engine * age + I(engine**2)", **more):
    frame = analysis("insurance_after_the_fit")[1]
    return mle.PoissonRegression().fit_formula(formula, frame, **more), frame


@pytest.mark.parametrize("name", REGRESSIONS)
def test_residuals_and_curves_of_every_regression(name):
    make, X, y, more = regression(name)
    w = np.arange(len(y)) % 3
    model = make().fit(X, y, w, **more)
    ax = mle.plot.residuals(model, X, y, sample_weight=w, **more)
    kind = ax.get_ylabel().split()[0].lower()
    given = {k: v for k, v in more.items() if k == "exposure"}
    fitted = model.predict_interval(X, **given).estimate.reshape(len(y), -1)
    residuals = model.residuals(X, y, kind, **more).reshape(len(y), -1)
    assert_allclose(dots(ax), [fitted[w > 0, 0], residuals[w > 0, 0]])

    ax = mle.plot.curve(
        model, X, y, x=0, at={1: 0.5, "x2": -1}, level=0.8, sample_weight=w, **more
    )
    grid, heights = ax.lines[0].get_data()
    rows = np.column_stack([grid, 0 * grid + 0.5, 0 * grid - 1])
    expected = np.reshape(model.predict_interval(rows, 0.8), (4, len(grid), -1))[
        :, :, 0
    ]
    assert_allclose(heights, expected[0])
    assert_allclose(band(ax, grid[50]), expected[1:3, 50])
    assert_allclose(grid[[0, -1]], [X[w > 0, 0].min(), X[w > 0, 0].max()])


def test_the_line_through_the_residuals_finds_a_bend():
    x = np.linspace(-1, 1, 400)
    model = mle.LinearRegression().fit(x[:, None], x + x**2)
    ax = mle.plot.residuals(model, x[:, None], x + x**2, against=0)
    middles, means = line(ax, "mean").get_data()
    assert_allclose(means, middles**2 - 1 / 3, atol=0.01)


def test_residuals_against_a_column_that_the_formula_lacks():
    frame = tutorial_data("cps1985")
    frame.loc[:9, "education"] = np.nan
    model = mle.LinearRegression().fit_formula(
        "wage ~ education", frame, missing="drop"
    )
    ax = mle.plot.residuals(model, frame, against="sector")
    means = frame[10:].assign(r=model.residuals(frame)).groupby("sector").r.mean()
    assert [label.get_text() for label in ax.get_xticklabels()] == means.index.tolist()
    assert_allclose(line(ax, "mean").get_ydata(), means)


@pytest.mark.parametrize("library", [pd.DataFrame, pl.from_pandas])
@pytest.mark.parametrize(
    ("terms", "more"),
    [(" + offset(np.log(holders))", {}), ("", {"exposure": "holders"})],
)
def test_a_formulas_variable_acts_through_all_its_terms(terms, more, library):
    model, frame = insurance(
        "claims ~ district + engine * age + I(engine**2)" + terms, **more
    )
    ax = mle.plot.curve(
        model, library(frame), x="engine", by="age", at={"district": "d3"}
    )
    grid, heights = line(ax, "age = a2").get_data()
    rows = pd.DataFrame({"engine": grid, "age": "a2", "district": "d3", "holders": 1})
    assert_allclose(heights, model.predict(rows))
    youngest = frame[frame.age == "a1"]
    assert_allclose(dots(ax), [youngest.engine, youngest.claims / youngest.holders])
    assert ax.get_title("left") == "At district = d3"


def test_a_curve_along_a_factor_or_a_step():
    model, frame = insurance("claims ~ C(engine) + C(holders // 2000)")
    ax = mle.plot.curve(model, frame, x="engine", at={"holders": 10})
    rows = pd.DataFrame({"engine": [1, 2, 3, 4], "holders": 10})
    assert_allclose(line(ax, "fit").get_ydata(), model.predict(rows))
    assert [label.get_text() for label in ax.get_xticklabels()] == list("1234")
    grid, heights = line(mle.plot.curve(model, frame, x="holders"), "fit").get_data()
    assert_allclose(
        heights, model.predict(pd.DataFrame({"engine": 1, "holders": grid}))
    )


def test_an_offset_moves_with_its_variable():
    frame = tutorial_data("cps1985")
    model = mle.LinearRegression().fit_formula(
        "wage ~ age + offset(np.sqrt(education))", frame
    )
    ax = mle.plot.curve(model, frame, x="education", at={"age": 30})
    grid, heights = line(ax, "fit").get_data()
    assert_allclose(
        heights, model.predict(pd.DataFrame({"age": 30, "education": grid}))
    )


def test_an_empty_cell_has_no_curve():
    frame = insurance()[1].query("not (age == 'a2' and district == 'd2')")
    model = mle.PoissonRegression().fit_formula("claims ~ age * district", frame)
    heights = line(mle.plot.curve(model, frame, by="age"), "age = a2").get_ydata()
    assert np.isnan(heights).tolist() == [False, True, False, False]


def test_classes_are_drawn_as_shares():
    X, y, w = [[0], [0], [1], [1]], ["no", "yes"] * 2, [9, 1, 2, 6]
    ax = mle.plot.curve(mle.LogisticRegression().fit(X, y, w), X, y, sample_weight=w)
    assert_allclose(dots(ax, "observed"), [[0, 1], [0.1, 0.75]])
    assert ax.get_ylabel() == "P(y = yes)"


def test_censored_rows_are_marked():
    make, X, y, more = regression("weibull")
    ax = mle.plot.curve(make().fit(X, y, **more), X, y, x=0, **more)
    assert_allclose(dots(ax, "censored")[1], y[~more["event"]])


def test_a_wild_value_leaves_the_curve_smooth_and_the_data_in_view():
    make, X, y, _ = regression("poisson")
    X[0, 0], y[0] = -1e9, 0
    ax = mle.plot.curve(make().fit(X, y), X, y, x=0)
    assert np.sum(np.abs(line(ax, "fit").get_xdata()) < 5) > 150
    assert y.max() < ax.get_ylim()[1] < 3 * y.max()


def test_expected_counts():
    make, X, y, more = regression("negbin")
    w = 1 + np.arange(len(y)) % 3
    fits = {
        "P": mle.PoissonRegression().fit(X, y, w, **more),
        "NB": make().fit(X, y, w, **more),
    }
    ax = mle.plot.counts(fits, X, y, most=6, sample_weight=w, **more)
    assert_allclose(
        [bar.get_height() for bar in ax.patches], np.bincount(np.minimum(y, 6), w)
    )
    size, mu = 1 / fits["NB"].dispersion_, fits["NB"].predict(X, **more)
    laws = (
        scipy.stats.poisson(fits["P"].predict(X, **more)),
        scipy.stats.nbinom(size, size / (size + mu)),
    )
    for label, law in zip(fits, laws, strict=True):
        expected = [*(law.pmf(np.arange(6)[:, None]) @ w), law.sf(5) @ w]
        assert_allclose(line(ax, label).get_ydata(), expected)
    assert ax.get_xticklabels()[-1].get_text() == "6+"


def test_large_counts_share_bars_and_a_wild_one_is_pooled():
    model, frame = insurance(exposure="holders")
    ax = mle.plot.counts(model, frame, most=200)
    edges = np.arange(-1, 200, 5)
    below = scipy.stats.poisson(model.predict(frame)).cdf(edges[:, None]).sum(axis=1)
    assert_allclose(ax.lines[0].get_ydata(), np.diff(below, append=64), atol=1e-9)

    make, X, y, _ = regression("negbin", n=60)
    y[0] = 10**6
    ax = mle.plot.counts(make().fit(X, y), X, y)
    assert ax.patches[0].get_height() == np.sum(y == 0)


def test_users_names_stay_plain_text():
    _, X, y, _ = regression("poisson")
    frame = pd.DataFrame(
        {MARKUP: X[:, 0], "g": np.where(X[:, 1] > 0, MARKUP, "b"), MARKUP + "y": y}
    )
    model = mle.PoissonRegression().fit_formula(f"`{MARKUP}y` ~ `{MARKUP}` + g", frame)
    drawn = [
        mle.plot.curve(model, frame, by="g"),
        mle.plot.curve(model, frame, x="g"),
        mle.plot.residuals(model, frame, against="g"),
        mle.plot.counts({MARKUP: model}, frame),
    ]
    for ax in drawn:
        ax.figure.savefig(io.BytesIO())  # as maths, the name could not be drawn
    assert drawn[0].get_xlabel() == MARKUP
    assert legend(drawn[3]) == ["observed", MARKUP]


def test_refusals_draw_nothing():
    import matplotlib.pyplot as plt

    (model, frame), (_, X, y, _) = insurance(), regression("poisson")
    halves, large = (mle.PoissonRegression().fit(X, v) for v in (y / 2, y + 10**6))
    plot = mle.plot
    for words, call in {
        "Say which variable": lambda: plot.curve(model, frame),
        "a column of the frame": lambda: plot.curve(model, frame, x="motor"),
        "the model's variables": lambda: plot.curve(model, frame, x="holders"),
        "two different": lambda: plot.curve(model, frame, x="age", by="age"),
        "one of 'a1'": lambda: plot.curve(model, frame, x="engine", at={"age": "old"}),
        "one number": lambda: plot.curve(model, frame, x="age", at={"engine": [1, 2]}),
        "is drawn": lambda: plot.curve(model, frame, x="age", at={"age": "a1"}),
        "told apart": lambda: plot.curve(halves, X, y / 2, x=0, by=1),
        "not the data": lambda: plot.residuals(model, frame[1:]),
        "kind": lambda: plot.residuals(model, frame, kind="raw"),
        "not whole": lambda: plot.counts(halves, X, y / 2),
        "occur twice": lambda: plot.counts(large, X, y + 10**6),
        "most": lambda: plot.counts(model, frame, most=10**9),
        "no model of counts": lambda: plot.counts(
            mle.LinearRegression().fit(X, y), X, y
        ),
    }.items():
        with pytest.raises(mle.InputError, match=words):
            call()
    assert not plt.get_fignums()


def test_a_dose_response_curve_over_its_proportions():
    frame = analysis("menarche_binomial_logit")[1]
    frame.loc[3, ["girls", "reached"]] = 0
    model = mle.BinomialRegression().fit_formula("reached ~ age", frame, trials="girls")
    ax, seen = mle.plot.curve(model, frame), frame.drop(3)
    assert_allclose(dots(ax), [seen.age, seen.reached / seen.girls])
    grid, heights = line(ax, "fit").get_data()
    expected = model.predict_interval(pd.DataFrame({"age": grid}))
    assert_allclose(heights, expected.estimate)
    assert_allclose(band(ax, grid[99]), [expected.lower[99], expected.upper[99]])

    p, residuals = dots(mle.plot.residuals(model, frame))
    assert_allclose(p, model.predict(seen))
    assert_allclose(residuals @ residuals, model.result_.pearson_chi2)

    heights = mle.plot.counts(model, frame, most=40).lines[0].get_ydata()
    law = scipy.stats.binom(seen.girls, p)
    assert_allclose(
        heights[:-1], law.pmf(np.arange(40)[:, None]).sum(axis=1), atol=1e-12
    )


def test_a_curve_for_each_ordered_level():
    case, frame = analysis("housing_ordinal_logit")
    model = mle.OrdinalRegression().fit_formula(case["formula"], frame, **case["fit"])
    ax = mle.plot.curve(
        model, frame, x="contact", at={"influence": "low", "type": "tower"}
    )
    rows = pd.DataFrame(
        {"contact": ["high", "low"], "influence": "low", "type": "tower"}
    )
    assert legend(ax) == [f"satisfaction = {k}" for k in (1, 2, 3)]
    assert_allclose(
        [each.get_ydata() for each in ax.lines], model.predict_proba(rows).T
    )


def test_an_interval_is_a_line_and_a_limit_is_hollow():
    case, frame = analysis("lung_visits_weibull_intervals")
    model = mle.WeibullRegression().fit_formula(case["formula"], frame, **case["fit"])
    ax, ended = mle.plot.curve(model, frame, x="age"), frame[np.isfinite(frame.found)]
    lines = next(c for c in ax.collections if c.get_label() == "ended within")
    assert_allclose(np.array(lines.get_segments())[:, :, 1], ended[["seen", "found"]])
    assert dots(ax, "censored").shape[1] == len(frame) - len(ended)
    assert mle.plot.residuals(model, frame).get_ylabel() == "deviance residual"

    case, frame = analysis("affairs_tobit")
    model = mle.TobitRegression().fit_formula(case["formula"], frame)
    ax = mle.plot.curve(model, frame, x="rating")
    assert dots(ax, "censored")[1].tolist() == [0] * sum(frame.affairs == 0)
