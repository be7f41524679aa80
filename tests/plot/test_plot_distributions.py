"""Plots of distributions and tests, and likelihood plots away from the regular case."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from drawing import X, figures_close_and_settings_stay, legend, line, y  # noqa: F401
from scipy import stats

import scratchmle as mle
from scratchmle import distributions as d

rng = np.random.default_rng(0)
days = np.ceil(rng.weibull(1.5, 60) * 20)  # with ties
event = rng.random(60) < 0.7
weights = np.arange(60) % 3
counts = rng.negative_binomial(2, 0.4, 80)


def bars(ax):
    return np.array([(b.get_x(), b.get_width(), b.get_height()) for b in ax.patches]).T


def test_the_density_is_drawn_over_a_histogram_of_area_one():
    fit = d.Gamma().fit(days)
    ax = mle.plot.density(fit, days, bins=7)
    np.testing.assert_allclose(bars(ax)[2], np.histogram(days, 7, density=True)[0])
    grid, curve = line(ax, "Gamma").get_xydata()[100:].T
    expected = stats.gamma.pdf(grid, fit.shape_, scale=days.mean() / fit.shape_)
    np.testing.assert_allclose(curve, expected)


def test_counts_have_a_bar_each():
    ax = mle.plot.density(d.Poisson().fit(counts), counts)
    np.testing.assert_allclose(bars(ax)[2], np.bincount(counts) / 80)
    grid, mass = line(ax, "Poisson").get_data()
    np.testing.assert_allclose(mass, stats.poisson.pmf(grid, counts.mean()))


def test_huge_counts_share_bars():
    x = counts * 10**9
    _, widths, heights = bars(mle.plot.density(d.NegativeBinomial(2, 3e9), x))
    assert len(widths) <= 81 and widths @ heights == pytest.approx(1)


@pytest.mark.parametrize("n", [50, 20_000])
def test_qq_sets_the_ith_value_at_i_less_a_half_over_n(n):
    x = np.sort(np.random.default_rng(1).normal(size=n))
    expected, seen = mle.plot.qq(d.Normal(0, 1), x).lines[0].get_data()
    assert len(seen) <= 3000 and (seen[0], seen[-1]) == (x[0], x[-1])
    ranks = np.searchsorted(x, seen) + 1
    np.testing.assert_allclose(expected, stats.norm.ppf((ranks - 0.5) / n))


def test_censored_data_is_drawn_by_kaplan_meier():
    fit = d.Weibull().fit(days, event=event)
    cdf = stats.ecdf(stats.CensoredData.right_censored(days, ~event)).cdf.evaluate
    expected, seen = mle.plot.qq(fit, days, event=event).lines[0].get_data()
    np.testing.assert_array_equal(seen, np.unique(days[event]))
    np.testing.assert_allclose(fit.cdf(expected), (cdf(seen - 0.5) + cdf(seen)) / 2)

    # Probability beyond the last censored row is left out, not spread over the bars.
    cut, ended = np.minimum(days, 20), days < 20
    _, widths, heights = bars(mle.plot.density(d.Weibull(1, 20), cut, event=ended))
    assert widths @ heights == pytest.approx(ended.mean())


def test_a_weight_of_two_is_the_row_twice():
    fit, x, ended = d.Weibull(1.5, 20), days.repeat(weights), event.repeat(weights)
    for plot, read in [
        (mle.plot.density, bars),
        (mle.plot.qq, lambda ax: ax.lines[0].get_xydata()),
    ]:
        weighted = plot(fit, days, sample_weight=weights, event=event)
        np.testing.assert_allclose(read(weighted), read(plot(fit, x, event=ended)))


def test_the_three_tests_measure_the_curve():
    fit, n, total = d.Exponential().fit(days), len(days), days.sum()
    ax = mle.plot.three_tests(fit, days, null={"rate": 0.04})
    np.testing.assert_allclose(line(ax, "Wald").get_xdata(), [0.04, n / total])
    ratio = line(ax, "Likelihood-ratio")
    statistic = 2 * (n * np.log(n / total / 0.04) - n + 0.04 * total)
    assert 2 * np.ptp(ratio.get_ydata()) == pytest.approx(statistic)
    assert f"{statistic:.3g}" in ratio.get_label()
    run, rise = np.diff(line(ax, "Score").get_data()).ravel()
    assert rise / run == pytest.approx(n / 0.04 - total, rel=1e-4)


def test_a_null_on_the_boundary_is_drawn_inside_it():
    fit = mle.NegativeBinomialRegression().fit(X, counts)
    ax = mle.plot.three_tests(fit, X, counts, null={"dispersion": 0})
    assert min(np.min(each.get_xdata()) for each in ax.lines) == 0
    poisson = mle.PoissonRegression().fit(X, counts).result_.loglik
    assert line(ax, "null").get_ydata() == pytest.approx(poisson)


def test_a_fixed_parameter_stays_fixed():
    ax = mle.plot.likelihood(d.Weibull(shape=1).fit(days), days)
    scales, heights = ax.lines[0].get_data()
    np.testing.assert_allclose(heights, -60 * np.log(scales) - days.sum() / scales)


def test_a_maximum_on_the_boundary_or_a_cliff_has_no_wilks_limit():
    with pytest.warns(mle.BoundaryWarning):
        coin = d.Bernoulli().fit([1] * 8)
    ax = mle.plot.likelihood(coin, [1] * 8)
    p, heights = ax.lines[0].get_data()
    np.testing.assert_allclose(heights, 8 * np.log(p))
    assert legend(ax) == ["estimate"]

    ax = mle.plot.likelihood(d.Uniform(low=0).fit(days), days)
    high, heights = ax.lines[0].get_data()
    np.testing.assert_allclose(heights, -60 * np.log(high))
    assert legend(ax) == ["estimate", "95% interval", "impossible"]


def test_a_parameter_on_the_boundary_may_leave_it_in_a_profile():
    x = np.random.default_rng(0).binomial(6, 0.5, 100)
    with pytest.warns(mle.BoundaryWarning):
        fit = d.NegativeBinomial().fit(x)
    means, heights = mle.plot.likelihood(fit, x, limits=(1, 4)).lines[0].get_data()
    assert heights[0] == pytest.approx(d.NegativeBinomial(mu=1).fit(x).result_.loglik)
    assert heights[-1] == pytest.approx(stats.poisson.logpmf(x, means[-1]).sum())


def test_ridge_path_checks_its_data_even_when_wide():
    wide, response = np.random.default_rng(0).normal(size=(2, 8, 20))
    model = mle.RidgeRegression().fit(wide, response[:, 0])
    mle.plot.ridge_path(model, wide, response[:, 0])
    with pytest.raises(mle.InputError, match="not the data"):
        mle.plot.ridge_path(model, wide, response[:, 1])


def test_the_inflation_intercept_is_not_a_slope():
    fit = mle.ZeroInflatedPoissonRegression().fit(X, counts)
    names = [text.get_text() for text in mle.plot.coefficients(fit).get_yticklabels()]
    assert names == ["x0", "x1"]


def test_users_text_stays_plain():
    name = r"_$\nonsense{$"  # mathtext cannot parse this
    x, frame = pd.Series(days, name=name), pd.DataFrame({name: X[:, 0]})
    for plot in (mle.plot.density, mle.plot.qq):
        ax = plot({name: d.Gamma().fit(x)}, x)
        ax.figure.canvas.draw()
        assert name in legend(ax) and name in ax.get_xlabel() + ax.get_ylabel()
    probit = mle.ProbitRegression().fit(frame, y)
    mle.plot.three_tests(probit, frame, y, null={name: 0}).figure.canvas.draw()
    mle.plot.likelihood(probit, frame, y).figure.canvas.draw()


@pytest.mark.parametrize(
    "draw, message",
    [
        (lambda w: mle.plot.qq(w, days), "not the data"),  # event is forgotten
        (lambda w: mle.plot.density(w, days, event=event, bins=0), "bins"),
        (lambda w: mle.plot.qq(d.Weibull(1, 1), days, event=0 * days), "censored"),
        (lambda w: mle.plot.qq(d.MultivariateNormal().fit(X), X), "one variable"),
        (lambda w: mle.plot.density([d.Poisson(1), d.Normal(0, 1)], days), "units"),
        (lambda w: mle.plot.three_tests(w, days, event=event), "by name"),
        (lambda w: mle.plot.three_tests(w, days, null=w.params_), "one parameter"),
        (lambda w: mle.plot.likelihood(d.Normal(0, 1).fit(days), days), "held fixed"),
    ],
)
def test_bad_input_is_named_and_leaves_no_figure(draw, message):
    with pytest.raises(mle.InputError, match=message):
        draw(d.Weibull().fit(days, event=event))
    assert not plt.get_fignums()


def test_the_axes_follow_the_order_of_params():
    fit = d.Weibull().fit(days)
    ax = mle.plot.likelihood(fit, days, params=["scale", "shape"])
    scale, shape = ax.collections[-1].get_paths()[0].vertices[0]
    test = mle.lr_test(fit, days, null={"shape": shape, "scale": scale})
    assert test.pvalue == pytest.approx(0.05, abs=0.002)
