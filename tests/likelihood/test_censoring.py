"""Each kind of censored row, with its derivatives, against mpmath at 120 digits."""

import mpmath as mp
import numpy as np
import pytest
from numpy.testing import assert_allclose

from scratchmle import distributions as d
from scratchmle.distributions.likelihood import law_of
from scratchmle.likelihood.censoring import NARROW, censored_terms
from scratchmle.models import lognormal, tobit, weibull

INF = np.inf


def from_hazard(H):
    """(S, F), neither by subtracting from 1."""
    return mp.exp(-H), -mp.expm1(-H)


def normal(z):
    return mp.ncdf(-z), mp.ncdf(z)


def gamma(t, k, s):
    if t / s < 30:
        lower = mp.gammainc(k, 0, t / s, regularized=True)
        return 1 - lower, lower
    upper = mp.gammainc(k, t / s, mp.inf, regularized=True)
    return upper, 1 - upper


# A law, its parameters, its (S, F) in mpmath, and times from the far left to the far right.
CASES = {
    "exponential": (
        law_of(d.Exponential()),
        [0.7],
        lambda t, rate: from_hazard(rate * t),
        [1e-300, 1e-9, 1.1, 5e3],
    ),
    "weibull": (
        law_of(d.Weibull()),
        [3.5, 2.0],
        lambda t, k, s: from_hazard((t / s) ** k),
        [1e-200, 1e-3, 1.9, 40.0],
    ),
    "weibull regression": (
        weibull.LAW,
        [0.4, 0.6],
        lambda t, eta, k: from_hazard(mp.exp(k * (mp.log(t) - eta))),
        [1e-300, 1e-8, 1.3, 1e7],
    ),
    "lognormal": (
        law_of(d.LogNormal()),
        [1.0, 0.5],
        lambda t, mu, sigma: normal((mp.log(t) - mu) / sigma),
        [1e-20, 0.1, 2.9, 1e20],
    ),
    "lognormal regression": (
        lognormal.LAW,
        [-2.0, 3.0],
        lambda t, mu, sigma: normal((mp.log(t) - mu) / sigma),
        [1e-90, 0.2, 1e90],
    ),
    "gamma": (law_of(d.Gamma()), [2.5, 3.0], gamma, [1e-200, 0.01, 7.0, 6e3]),
    "burr": (
        law_of(d.BurrXII()),
        [3.0, 1.2, 2.0],
        lambda t, c, k, s: from_hazard(k * mp.log1p((t / s) ** c)),
        [1e-200, 1e-3, 1.8, 1e150],
    ),
    "pareto": (
        law_of(d.Pareto()),
        [2.5, 3.0],
        lambda t, a, s: from_hazard(a * mp.log(max(t / s, 1))),
        [3.003, 4.0, 1e200],
    ),
}


def exact_terms(tails, params, lower, upper, entry=0, least=0):
    """ℓ, its slopes and its curvatures, by central differences in high precision."""
    lower, upper, entry = map(mp.mpf, (lower, upper, entry))

    def loglik(*theta):
        a, b = lower, upper
        if a == b:  # a density is the limit of a narrow interval
            b = a + abs(a) * mp.mpf(10) ** -40
        S_a, F_a = tails(a, *theta) if a > least else (1, 0)
        S_b, F_b = tails(b, *theta) if b < INF else (0, 1)
        chance = S_a - S_b if S_a < F_b else F_b - F_a
        chance /= b - a if lower == upper else 1
        return mp.log(chance / (tails(entry, *theta)[0] if entry else 1))

    h, size = mp.mpf(10) ** -20, len(params)

    def at(*moves):
        theta = [mp.mpf(p) for p in params]
        for j, sign in moves:
            theta[j] += sign * h
        return loglik(*theta)

    def curvature(i, j):
        corners = [u * v * at((i, u), (j, v)) for u in (1, -1) for v in (1, -1)]
        return sum(corners) / (4 * h * h)

    slopes = [(at((j, 1)) - at((j, -1))) / (2 * h) for j in range(size)]
    curvatures = [curvature(i, j) for i in range(size) for j in range(i + 1)]
    return float(at()), np.array(slopes, float), np.array(curvatures, float)


def assert_exact(law, params, tails, rows, digits=(11, 9)):
    got = censored_terms(law, params, *np.array(rows, float).T)
    slopes, curvatures = np.array(got.slope), np.vstack(got.curvature)
    for i, row in enumerate(rows):
        with mp.workdps(120):
            value, slope, curvature = exact_terms(tails, params, *row, least=law.least)
        # The rounding of an entry's time moves ℓ by a share of the hazard so far.
        hazard = -float(mp.log(tails(mp.mpf(row[2]), *params)[0])) if row[2:] else 0
        atol = 1e-13 + 1e-15 * hazard
        assert_allclose(got.loglik[i], value, 1e-12, atol, err_msg=str(row))
        # A curvature is exact beside the largest derivative, which it is made from.
        size = max(np.abs(slope).max(), np.abs(curvature).max(), 1e-30)
        slope_atol, bend_atol = size / 10.0 ** np.array(digits) + 1e-15 * hazard
        assert_allclose(slopes[:, i], slope, 0, slope_atol, err_msg=str(row))
        assert_allclose(curvatures[:, i], curvature, 0, bend_atol, err_msg=str(row))


def digits_of(name):
    return (8, 6) if name == "gamma" else (11, 9)  # its shape is differenced


@pytest.mark.parametrize("name", CASES)
def test_exact_right_and_left(name):
    law, params, tails, times = CASES[name]
    rows = [row for t in times for row in [(t, t), (t, INF), (0, t)]]
    assert_exact(law, params, tails, rows, digits_of(name))


@pytest.mark.parametrize("name", CASES)
def test_intervals_from_one_float_wide_to_vast(name):
    law, params, tails, times = CASES[name]
    rows = [(t, t * (1 + w)) for t in times for w in (3e-16, 1e-9, 1e-4, 0.03, 0.3, 9)]
    assert_exact(law, params, tails, [*rows, (times[1], 1e300)], digits_of(name))


@pytest.mark.parametrize("name", CASES)
def test_late_entry(name):
    law, params, tails, times = CASES[name]
    rows = [
        row
        for e in times
        for row in [
            (2 * e, 2 * e, e),
            (2 * e, INF, e),
            (e, 2 * e, e),
            (2 * e, 3 * e, e),
        ]
    ]
    assert_exact(law, params, tails, rows, digits_of(name))


def test_a_tobit_row_in_either_tail():
    ends = [-1e6, -45.0, 0.3, 45.0, 1e6]
    rows = [row for y in ends for row in [(y, y), (y, INF), (-INF, y)]]
    assert_exact(tobit.NORMAL, [1.0, 0.9], lambda y, m, s: normal((y - m) / s), rows)


def test_nothing_jumps_where_one_way_hands_over_to_the_next():
    law, params, tails, _ = CASES["exponential"]
    widths = NARROW / params[0] * np.array([1 - 1e-12, 1 + 1e-12])
    assert_exact(law, params, tails, [(3, 3 + width) for width in widths])


def test_an_interval_across_the_start_of_a_pareto():
    law, params, tails, _ = CASES["pareto"]
    assert_exact(law, params, tails, [(2, 3.01), (2, 9), (1, INF)])
    assert censored_terms(law, params, np.array([1.0]), np.array([2.0])).loglik == -INF


def test_a_row_of_which_nothing_is_known_adds_nothing():
    terms = censored_terms(weibull.LAW, [0.4, 2.0], np.zeros(1), np.full(1, INF))
    assert not np.concatenate([terms.loglik, *terms.slope, *terms.curvature[1]]).any()
