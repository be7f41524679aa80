"""The data's own distribution under late entry, and where it has none."""

import matplotlib.pyplot as plt
import numpy as np
import pytest
from numpy.testing import assert_allclose

import scratchmle as mle
from scratchmle import distributions as d
from scratchmle.distributions.sample import read_sample
from scratchmle.plot.kaplan_meier import empirical


@pytest.fixture(autouse=True)
def closed():
    yield
    plt.close("all")


def test_a_row_is_at_risk_only_after_its_entry():
    more = {"event": [1, 1, 0, 1, 1], "entry": [0, 0, 2, 1, 4]}
    values, shares = empirical(
        read_sample([2, 4, 5, 6, 7], d.Weibull(), None, None, **more)
    )
    assert values.tolist() == [2, 4, 6, 7]  # with 3, 3, 2 and 1 at risk
    assert_allclose(shares, [1 / 3, 2 / 9, 2 / 9, 2 / 9])


@pytest.mark.parametrize("first", [0, 1.5, 30])
def test_the_true_distribution_matches_its_simulated_data(first):
    """At 30, the chance of lasting until the first entry is 10⁻²⁵."""
    rng, truth = np.random.default_rng(0), d.Weibull(1.5, 2)
    entry = first + np.maximum(rng.uniform(-0.3, 0.7, 20_000), 0)
    x = 2 * ((entry / 2) ** 1.5 + rng.exponential(size=20_000)) ** (1 / 1.5)
    expected, seen = mle.plot.qq(truth, x, entry=entry).lines[0].get_data()
    assert_allclose(seen[:-500] - first, expected[:-500] - first, 0.06, 0.04)
    ax = mle.plot.density(truth, x, entry=entry, bins=15)
    grid, curve = (np.ma.filled(v, np.nan) for v in ax.lines[0].get_data())
    heights = [bar.get_height() for bar in ax.patches]
    means = [
        np.nanmean(
            curve[(bar.get_x() <= grid) & (grid < bar.get_x() + bar.get_width())]
        )
        for bar in ax.patches
    ]
    assert_allclose(heights, means, atol=0.08 * max(heights))


def test_right_censoring_may_be_given_by_upper():
    x, fit = np.array([1.0, 2, 3, 4]), d.Weibull(1, 2)
    one = mle.plot.qq(fit, x, event=[1, 0, 1, 1]).lines[0].get_xydata()
    assert_allclose(
        mle.plot.qq(fit, x, upper=[1, np.inf, 3, 4]).lines[0].get_xydata(), one
    )


@pytest.mark.parametrize("plot", [mle.plot.qq, mle.plot.density])
def test_refusals(plot):
    x, entry = np.array([1.0, 2, 5, 6, 8]), np.array([0, 0, 3, 3, 4])
    with pytest.raises(mle.InputError, match="order in which the rows ended"):
        plot(d.Weibull(1, 2), x, upper=x + 1)
    with pytest.raises(mle.InputError, match=r"at risk just after 2.*at least 3"):
        plot(d.Weibull(1, 2), x, entry=entry)
    assert plot(d.Weibull(1, 2), x[2:], entry=entry[2:]).lines
    with pytest.raises(mle.InputError, match="Pass entry="):
        plot(d.Weibull().fit(x, entry=entry), x)
