"""Weibull, log-normal and tobit regression, under every kind of censoring."""

import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from censored_data import CASES, censored, truth
from machine import needs_kernels
from numpy.testing import assert_allclose
from scipy import integrate, optimize, stats
from shared_files import analysis
from simulated import differences, with_ones
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import parametrize_with_checks

import scratchmle as mle
from scratchmle import distributions as d

INF = np.inf
LIFETIME_MODELS = [mle.WeibullRegression, mle.LogNormalRegression]
each_case = pytest.mark.parametrize("case", CASES)
each_lifetime = pytest.mark.parametrize("model", LIFETIME_MODELS)
each_mixed = pytest.mark.parametrize(
    "case", ["weibull, mixed", "lognormal, mixed", "tobit, both"]
)


def assert_same_fit(one, other, rtol=1e-7):
    assert_allclose(one.result_.params, other.result_.params, rtol=rtol, atol=1e-9)
    assert_allclose(one.result_.se, other.result_.se, rtol=rtol)


def scipy_rows(case, theta, X, y, event=None, upper=None, entry=0):
    """Each row's ℓ, as the textbook has it."""
    eta, spread = with_ones(X) @ theta[:-1], theta[-1]
    if case.startswith("tobit"):
        law, high = stats.norm(eta, spread), 1.25 if "both" in case else INF
        return np.select(
            [y == 0, y == high], [law.logcdf(y), law.logsf(y)], law.logpdf(y)
        )
    family = stats.weibull_min if case.startswith("weibull") else stats.lognorm
    law = family(spread, scale=np.exp(eta))
    upper = np.where(event, y, INF) if upper is None else upper
    chance = np.where(
        y == upper, law.pdf(np.maximum(y, 1e-9)), law.sf(y) - law.sf(upper)
    )
    return np.log(chance) - law.logsf(entry)


@pytest.mark.parametrize(
    "name",
    [
        "affairs_tobit",
        "affairs_tobit_two_limits",
        "lung_visits_lognormal",
        "lung_visits_lognormal_intervals",
        "lung_visits_lognormal_late_entry",
        "lung_visits_weibull_intervals",
        "lung_visits_weibull_late_entry",
    ],
)
def test_matches_r(name):
    case, frame = analysis(name)
    model = getattr(mle, case["model"])(**case.get("options", {}))
    result = model.fit_formula(case["formula"], frame, **case.get("fit", {})).result_
    assert_allclose(result.params, case["params"], rtol=1e-5)
    assert_allclose(result.se, case["se"], rtol=1e-5)
    assert_allclose(result.loglik, case["loglik"], rtol=1e-9)
    lower, upper = mle.profile_interval(model, frame, name="age")
    assert lower < result.params[1] < upper
    assert len(model.residuals(frame)) == len(frame)
    assert np.isfinite(model.score(frame))


@each_case
def test_likelihood_and_its_derivatives(case):
    make, X, y, more = censored(case)
    L, theta = make().likelihood(X, y, **more), truth(case)
    assert_allclose(L.value(theta), scipy_rows(case, theta, X, y, **more).sum())
    assert_allclose(L.score(theta), differences(L.value, theta), atol=1e-6)
    assert_allclose(L.hessian(theta), differences(L.score, theta), atol=1e-6)
    assert_allclose(L.row_scores(theta).sum(axis=0), L.score(theta), atol=1e-9)


# ---- What must not matter


@each_case
def test_units_and_offsets_of_columns(case):
    make, X, y, more = censored(case, 1)
    unit = np.array([1e-150, -3.0, 1e120])
    moved = (X + np.array([1e6, 0, 2e3])) * unit
    plain, other = make().fit(X, y, **more), make().fit(moved, y, **more)
    assert_allclose(other.coef_ * unit, plain.coef_, atol=1e-7)
    assert_allclose(other.predict(moved), plain.predict(X), rtol=1e-6)
    assert_allclose(other.result_.se[1:-1] * np.abs(unit), plain.result_.se[1:-1], 1e-6)


@each_case
@pytest.mark.parametrize("unit", [1e-60, 1e60])
def test_unit_of_y(case, unit):
    make, X, y, more = censored(case, 2)
    plain, other = make().fit(X, y, **more), make()
    if case == "tobit, both":
        other.set_params(high=1.25 * unit)
    times = {k: v if k == "event" else v * unit for k, v in more.items()}
    other.fit(X, y * unit, **times)
    assert_allclose(
        other.predict_interval(X), np.multiply(plain.predict_interval(X), unit), 1e-6
    )
    assert_allclose(other.result_.pvalues[1:-1], plain.result_.pvalues[1:-1], 1e-5)


@each_case
def test_order_of_rows_and_weights_as_frequencies(case):
    make, X, y, more = censored(case, 3)
    rng = np.random.default_rng(3)
    counts = rng.integers(0, 4, len(y))
    rows = rng.permutation(np.repeat(np.arange(len(y)), counts))
    wild = np.where(counts[:, None] > 0, X, 1e300)
    weighted = make().fit(wild, y, sample_weight=counts, **more)
    repeated = make().fit(X[rows], y[rows], **{k: v[rows] for k, v in more.items()})
    assert_same_fit(weighted, repeated)
    assert weighted.result_.notes == repeated.result_.notes
    mle.compare({"weighted": weighted, "repeated": repeated})  # the same data
    small = make().fit(X, y, sample_weight=counts * 1e-12, **more)
    assert_allclose(small.coef_, weighted.coef_, rtol=1e-7)


@each_case
def test_an_offset_is_a_slope_that_is_held(case):
    make, X, y, more = censored(case, 4)
    whole = make().fit(X, y, **more)
    held = make().fit(X[:, :2], y, offset=whole.coef_[2] * X[:, 2], **more)
    assert_allclose(held.result_.params, np.delete(whole.result_.params, 3), atol=1e-7)
    assert mle.lr_test(held, whole).statistic < 1e-8


@each_mixed
@pytest.mark.parametrize("size", [1e6, 1e30])
def test_a_wild_value_in_a_row_that_it_makes_certain(case, size):
    make, X, y, more = censored(case, 5)
    row = np.argmax(more["upper"] == INF if more else y == 1.25)
    others = np.arange(len(y)) != row
    without = make().fit(
        X[others], y[others], **{k: v[others] for k, v in more.items()}
    )
    X[row, 0] = size
    assert_same_fit(make().fit(X, y, **more), without, 1e-6)


@each_lifetime
def test_a_vast_upper_end_is_no_end(model):
    _, X, y, more = censored("weibull, mixed")
    vast = more | {"upper": np.minimum(more["upper"], 1e300)}
    assert_same_fit(model().fit(X, y, **vast), model().fit(X, y, **more))


@each_lifetime
def test_narrow_intervals_are_exact_values(model):
    _, X, y, _ = censored("weibull, right")
    upper = y * (1 + 1e-13)
    narrow, exact = model().fit(X, y, upper=upper), model().fit(X, y)
    assert_same_fit(narrow, exact)
    assert_allclose(
        narrow.result_.loglik, exact.result_.loglik + np.log(upper - y).sum()
    )


@each_lifetime
def test_a_life_split_in_two_spells_is_the_same_life(model):
    _, X, y, more = censored("weibull, right")
    whole, cut = model().fit(X, y, **more), 0.4 * y
    spells = model().fit(
        np.r_[X, X],
        np.r_[cut, y],
        event=np.r_[0 * y, more["event"]],
        entry=np.r_[0 * y, cut],
    )
    assert_same_fit(spells, whole)
    assert_allclose(spells.result_.loglik, whole.result_.loglik)


@needs_kernels
def test_right_censoring_keeps_the_kernel_however_it_is_given():
    make, X, y, more = censored("weibull, right")
    by_upper = {"upper": np.where(more["event"], y, INF), "entry": 0}
    one, other = make().fit(X, y, **more), make().fit(X, y, **by_upper)
    assert one.backend_ == other.backend_ == "cython"
    assert make().likelihood(X, y, **by_upper).backend.name == "cython"
    assert (one.result_.params == other.result_.params).all()
    assert_allclose(one.residuals(X, y, **more), other.residuals(X, y, **by_upper))


@each_mixed
def test_large_data_rehearses_and_keeps_no_rows(case):
    make, X, y, more = censored(case, n=16_000)
    for array in (X, y, *more.values()):
        array.flags.writeable = False
    model = make().fit(X, y, **more)
    assert "subsample" in model.result_.trace.stages[0]
    assert_same_fit(model, make(max_iter=99).fit(X, y, **more), 1e-6)
    stored = pickle.dumps(model)
    assert len(stored) < 15_000
    assert_allclose(pickle.loads(stored).predict(X[:5]), model.predict(X[:5]))


@pytest.mark.parametrize(
    ("model", "family"),
    [(mle.WeibullRegression, d.Weibull), (mle.LogNormalRegression, d.LogNormal)],
)
def test_the_distribution_is_the_regression_with_no_slopes(model, family):
    _, X, y, more = censored("weibull, mixed")
    small, large = family().fit(y, **more), model().fit(X, y, **more)
    assert_allclose(small.result_.loglik, large.result_.null_loglik)
    assert mle.lr_test(small, large).df == 3
    frame = pd.DataFrame({"y": y, **more})
    bare = model().fit_formula("y ~ 1", frame, upper="upper", entry="entry")
    expected = small.quantile_interval(0.2)
    assert_allclose(np.ravel(bare.quantile_interval(frame[:1], 0.2)), expected, 1e-6)


def test_without_censoring_they_are_least_squares():
    _, X, y, _ = censored("lognormal, right")
    line = mle.LinearRegression().fit(X, np.log(y)).result_
    assert_allclose(mle.LogNormalRegression().fit(X, y).result_.params, line.params)
    tobit = mle.TobitRegression(low=None).fit(X, np.log(y)).result_
    assert_allclose([*tobit.params, tobit.loglik], [*line.params, line.loglik])


def test_tobit_mirrors_and_shifts():
    _, X, y, _ = censored("tobit, low")
    plain = mle.TobitRegression().fit(X, y)
    mirror = mle.TobitRegression(low=None, high=-5).fit(X, -5 - y)
    estimate, lower, upper, se = plain.predict_interval(X)
    assert_allclose(
        mirror.predict_interval(X), [-5 - estimate, -5 - upper, -5 - lower, se], 1e-6
    )
    far = mle.TobitRegression(low=1e9).fit(X, 1e9 + y)
    assert_allclose(far.result_.params[1:], plain.result_.params[1:], 1e-5)


def test_a_limit_that_float32_has_rounded():
    _, X, y, _ = censored("tobit, low")
    for limit in 0.1, 0.7:  # one rounds up, and one down
        plain, rounded = (
            mle.TobitRegression(low=limit).fit(X, (y + limit).astype(kind))
            for kind in (float, np.float32)
        )
        assert_same_fit(rounded, plain, 1e-5)


# ---- Options, and what follows a fit


@each_mixed
@pytest.mark.parametrize("solver", ["gradient", "bfgs", "lbfgs"])
def test_solvers_agree(case, solver):
    make, X, y, more = censored(case)
    assert_same_fit(
        make(solver=solver).fit(X, y, **more), make().fit(X, y, **more), 1e-6
    )


def test_fisher_scoring_needs_to_know_how_rows_are_censored():
    make, X, y, _ = censored("tobit, both")
    assert_same_fit(make(solver="fisher").fit(X, y), make().fit(X, y), 1e-6)
    make, X, y, more = censored("lognormal, mixed")
    with pytest.raises(mle.InputError, match="expected information"):
        make(solver="fisher").fit(X, y, **more)


@each_mixed
def test_prior_and_sandwiches(case):
    make, X, y, more = censored(case)
    theta = make(alpha=7).fit(X, y, **more).result_.params
    L = make().likelihood(X, y, **more)
    assert_allclose(L.score(theta), [0, *7 * theta[1:-1], 0], atol=1e-6)
    groups = np.arange(len(y)) // 3
    robust = make(cov="HC0").fit(X, y, **more).result_
    scores = differences(lambda t: scipy_rows(case, t, X, y, **more), robust.params).T
    bread = np.linalg.inv(L.hessian(robust.params))
    assert_allclose(robust.cov, bread @ scores.T @ scores @ bread, 1e-5, 1e-10)
    clustered = make(cov="cluster").fit(X, y, groups=groups, **more).result_
    assert_allclose(clustered.se, robust.se, rtol=0.3)


@each_case
def test_the_three_tests_and_the_profile_agree(case):
    make, X, y, more = censored(case, n=1500)
    model = make().fit(X, y, **more)
    lower, upper = mle.profile_interval(model, X, y, name="x2", **more)
    assert_allclose([lower, upper], model.result_.conf_int()[3], atol=0.004)
    null = {"x2": upper}
    assert_allclose(mle.lr_test(model, X, y, null=null, **more).pvalue, 0.05, 1e-4)
    assert_allclose(
        mle.score_test(model, X, y, null=null, **more).statistic, 3.84, 0.15
    )


@each_mixed
def test_bootstrap(case):
    make, X, y, more = censored(case)
    model, options = make().fit(X, y, **more), {"n_boot": 60, "progress": False}
    assert_allclose(
        mle.bootstrap(model, X, y, **options, **more).se, model.result_.se, 0.4
    )
    if more:
        with pytest.raises(mle.InputError, match="kind='resample'"):
            mle.bootstrap(model, X, y, kind="parametric", **options, **more)
    else:
        drawn = mle.bootstrap(model, X, y, kind="parametric", **options)
        assert_allclose(drawn.se, model.result_.se, 0.4)


@each_lifetime
@pytest.mark.parametrize("name", ["upper", "entry"])
def test_data_without_its_upper_or_entry_is_refused(model, name):
    _, X, y, more = censored("weibull, mixed")
    y = np.maximum(y, 0.01)
    more["upper"] = np.maximum(more["upper"], y)
    fit, less = model().fit(X, y, **more), {k: more[k] for k in more.keys() - {name}}
    for call in (
        lambda: mle.profile_interval(fit, X, y, name="x0", **less),
        lambda: mle.bootstrap(fit, X, y, **less),
        lambda: mle.anova(fit, X, y, **less),
        lambda: fit.residuals(X, y, **less),
        lambda: fit.influence(X, y, **less),
        lambda: fit.score(X, y, **less),
    ):
        with pytest.raises(mle.InputError, match=f"Pass {name}="):
            call()
    changed = more[name] * (0.5 if name == "entry" else np.where(more[name] > y, 2, 1))
    with pytest.raises(mle.InputError, match="different data"):
        mle.compare(fit, model().fit(X, y, **more | {name: changed}))


@each_lifetime
def test_what_late_entry_leaves_undefined(model):
    _, X, y, more = censored("weibull, late")
    with pytest.raises(mle.InputError, match="expected information"):
        model(cov="expected").fit(X, y, entry=more["entry"])
    with pytest.raises(mle.InputError, match="kind='deviance'"):
        model().fit(X, y, entry=more["entry"]).residuals(
            X, y, "pearson", entry=more["entry"]
        )


@each_mixed
def test_deviance_residuals_against_each_rows_own_maximum(case):
    make, X, y, more = censored(case, n=40)
    model = make().fit(X, y, **more)
    theta, found = model.result_.params, model.residuals(X, y, **more)
    for i in range(len(y)):
        row = {k: v[[i]] for k, v in more.items()}
        L = make(alpha=1).likelihood(X[[i]], y[[i]], **row)

        def loss(shift, L=L):
            return -L.value(theta + np.sinh(shift) * np.eye(5)[0])

        grid = np.linspace(-5, 6, 45)
        near = grid[np.nanargmin([loss(s) for s in grid])]
        best = optimize.minimize_scalar(loss, bounds=(near - 0.25, near + 0.25))
        assert_allclose(found[i] ** 2, 2 * (loss(0) - best.fun), 1e-5, 1e-7)
        assert abs(found[i]) < 1e-3 or np.sign(found[i]) == np.sign(best.x)


@pytest.mark.parametrize("limits", [(0, None), (-1, 1.25), (None, 0.3), (None, None)])
def test_tobit_moments_against_integrals(limits):
    low, high = (
        s * INF if v is None else v for s, v in zip((-1, 1), limits, strict=True)
    )
    family = mle.TobitRegression(low=limits[0], high=limits[1]).family
    for theta in np.array([[0.4, 0.8], [-3, 1.5], [2.5, 0.7]]):

        def expect(g, theta=theta):
            law, (a, b) = stats.norm(*theta), np.clip([low, high], -20, 20)
            inside = integrate.quad_vec(lambda y: g(y) * law.pdf(y), a, b)[0]
            return inside + g(a) * law.cdf(a) + g(b) * law.sf(b)

        def mean(theta):
            return family.response.means([theta[:1], theta[1]])[0]

        def bends(y, eta=(theta[:1], theta[1])):
            ends = np.array([[-INF if y == low else y], [INF if y == high else y]])
            return -np.vstack(family.row_terms(list(eta), *ends).curvature)

        eta, m = [theta[:1], theta[1]], expect(lambda y: y)
        assert_allclose(mean(theta).value, m, 1e-7)
        assert_allclose(
            family.response.variance(eta), expect(lambda y, m=m: (y - m) ** 2), 1e-6
        )
        assert_allclose(
            mean(theta).slope, differences(lambda t: mean(t).value, theta), 0, 1e-9
        )
        second = differences(lambda t: np.ravel(mean(t).slope), theta)[
            np.tril_indices(2)
        ]
        assert_allclose(
            np.vstack([*mean(theta).curvature[0], *mean(theta).curvature[1]])[:, 0],
            second,
            0,
            1e-9,
        )
        first, rest = family.information(eta)
        assert_allclose(np.vstack([*first, *rest]), expect(bends), 0, 1e-7)


def test_tobit_effects_are_slopes_times_the_share_inside():
    make, X, y, _ = censored("tobit, low")
    model = make().fit(X, y)
    inside = stats.norm.cdf(model.predict_latent(X) / model.sigma_).mean()
    assert_allclose(model.marginal_effects(X).estimate, inside * model.coef_)
    far = np.array(model.predict_interval([[-1e3, 0, 0], [1e3, 0, 0]]))
    assert (far[:, 0] == 0).all()
    assert far[1, 1] < far[0, 1] < far[2, 1]


@each_lifetime
def test_predictions_follow_the_distribution(model):
    _, X, y, more = censored("weibull, mixed")
    fit = model().fit(X, y, **more)
    family = stats.weibull_min if model is mle.WeibullRegression else stats.lognorm
    law = family(fit.result_.params[-1], scale=np.exp(fit.intercept_ + X @ fit.coef_))
    assert_allclose(fit.predict(X), law.mean())
    assert_allclose(fit.predict_quantile(X, 0.1), law.ppf(0.1))
    assert_allclose(fit.predict_survival(X, [0, 2.0]).T, [law.sf(0), law.sf(2)])
    draws = law.mean() + law.std()
    plain = model().fit(X, draws * np.exp(np.sin(np.arange(len(y)))))
    law = family(
        plain.result_.params[-1], scale=np.exp(plain.intercept_ + X @ plain.coef_)
    )
    assert_allclose(
        plain.residuals(X, draws, "pearson"), (draws - law.mean()) / law.std()
    )


def test_hazard_ratios_and_quantiles_by_the_delta_method():
    make, X, y, more = censored("weibull, mixed")
    model = make(cov="HC0").fit(X, y, **more)
    ratios = model.hazard_ratios(level=0.9)
    logs = mle.delta_method(model, lambda p: -p["shape"] * p[:-1])
    assert ratios.names == model.time_ratios().names
    assert_allclose(ratios.interval, np.exp(logs.conf_int(0.9)))
    H = -np.log(model.predict_survival([[0, 0, 0], [1, 0, 0]], [0.5, 3]))
    assert_allclose(H[1] / H[0], ratios.estimate[1])
    quantile = mle.delta_method(
        model, lambda p: p[0] + p[1] + np.log(np.log(10)) / p["shape"]
    )
    found = model.quantile_interval([[1, 0, 0]], 0.9)
    assert_allclose(np.ravel(found[1:3]), np.exp(quantile.conf_int()))


@each_case
def test_intervals_cover(case):
    """Over 100 simulated samples, each rate has a standard error of 0.022 or less."""
    theta, hits, row = truth(case), [], [[0.5, 0, 0]]
    eta = theta[0] + 0.5 * theta[1]
    quantile = {
        "w": np.exp(eta) * np.log(1 / 0.4) ** (1 / theta[-1]),
        "l": np.exp(eta + theta[-1] * stats.norm.ppf(0.6)),
        "t": eta + theta[-1] * stats.norm.ppf(0.6),
    }[case[0]]
    for seed in range(100):
        make, X, y, more = censored(case, seed)
        model = make().fit(X, y, **more)
        ends = np.vstack(
            [model.result_.conf_int(), np.ravel(model.quantile_interval(row, 0.6)[1:3])]
        )
        goal = np.append(theta, quantile)
        if case[0] == "w":
            ends = np.vstack([ends, model.hazard_ratios().interval[1]])
            goal = np.append(goal, np.exp(-theta[-1] * theta[1]))
        hits.append((ends[:, 0] <= goal) & (goal <= ends[:, 1]))
    assert np.mean(hits, axis=0).min() >= 0.87
    assert 0.92 <= np.mean(hits) <= 0.98


# ---- No maximum, and bad input

RNG = np.random.default_rng(0)
X2 = RNG.normal(size=(80, 2))
LINE, LOOK = np.exp(0.3 + X2 @ [1, -0.5]), RNG.uniform(0.5, 3, 80)
HAS_ENDED = RNG.random(80) < 1 / (1 + LOOK**2)  # less often, the later we look
HEAVY = np.exp(RNG.weibull(0.5, 80))


@each_lifetime
@pytest.mark.parametrize(
    ("y", "more", "words"),
    [
        (LINE, {"upper": LINE + INF}, "every row is censored"),
        (0 * LINE, {"upper": LINE}, "shorter life"),
        (LOOK, {"upper": 2 * LOOK, "entry": LOOK}, "shorter life"),
        (LOOK / 3, {"upper": 1 + LOOK}, "holds or touches"),
        (1.0 + HAS_ENDED, {"upper": 2.0 + HAS_ENDED}, "holds or touches 2"),
        (LINE, {}, "fit y exactly"),
        (np.floor(LINE), {"upper": np.floor(LINE) + 1}, "can fit every row"),
        (
            LOOK * ~HAS_ENDED,
            {"upper": np.where(HAS_ENDED, LOOK, INF)},
            "looked at later",
        ),
        (LOOK * HEAVY, {"entry": LOOK}, "entered late"),
    ],
    ids=lambda v: v if isinstance(v, str) else "",
)
@pytest.mark.parametrize("start", [None, [0, 0, 0, 1]])
def test_lifetimes_with_no_maximum(model, y, more, words, start):
    with pytest.raises(mle.NoMaximumError) as caught:
        model(start=start).fit(X2, y, **more)
    assert start or words in str(caught.value)


@each_lifetime
def test_a_shape_near_its_limit_is_still_found(model):
    """Under late entry, the Weibull's profile in k has a closed form."""
    rng = np.random.default_rng(32)
    entry = rng.uniform(1, 2, 1000)
    y = entry * np.exp(rng.weibull(1.03, 1000) / 0.5)
    frame = pd.DataFrame({"y": y, "entry": entry})
    fit = model().fit_formula("y ~ 1", frame, entry="entry")
    assert fit.result_.loglik > d.Pareto(scale=1).fit(y, entry=entry).result_.loglik
    if model is mle.WeibullRegression:
        k = optimize.minimize_scalar(
            lambda k: np.log(np.sum((y**k - entry**k) / k)) - k * np.log(y).mean(),
            bracket=(0.1, 0.2),
        ).x
        assert 0 < k < 0.05
        assert_allclose(fit.shape_, k, 1e-4)
        assert_allclose(d.Weibull().fit(y, entry=entry).shape_, k, 1e-4)


@pytest.mark.parametrize("case", ["weibull, mixed", "lognormal, mixed", "tobit, low"])
@pytest.mark.parametrize("unit", [1e-12, 1, 1e12])
def test_separation_is_named_and_a_prior_cures_it(case, unit):
    make, X, y, more = censored(case)
    is_open = (more["upper"] == INF) & (y > more["entry"]) if more else y == 0
    X = np.column_stack([X, is_open & (np.arange(len(y)) < 60)])
    y, more = y * unit, {k: v * unit for k, v in more.items()}
    with pytest.raises(mle.SeparationError) as caught:
        make().fit(X, y, **more)
    assert caught.value.columns == ["x3"]
    assert make(alpha=1.0).fit(X, y, **more).result_.converged


@pytest.mark.parametrize(
    ("options", "y", "words"),
    [
        ({}, 0 * LINE, "every row is censored, at low=0"),
        ({"high": 1}, 1.0 * HAS_ENDED, "ProbitRegression"),
        ({}, np.maximum(np.log(LINE), 0), "can fit every row"),
        ({}, 1e20 * np.maximum(np.log(LINE), 0), "can fit every row"),
        ({}, 0 * LINE + 2, "every y is the same"),
    ],
    ids=lambda v: v if isinstance(v, str) else "",
)
def test_tobit_with_no_maximum(options, y, words):
    with pytest.raises(mle.NoMaximumError, match=words):
        mle.TobitRegression(**options).fit(X2, y)


@each_lifetime
@pytest.mark.parametrize(
    ("y", "more", "words"),
    [
        ([1, 2, 3], {"upper": [1, 1.5, 4]}, "upper must be at least y.*row 1"),
        ([1, 2, 3], {"upper": [1, np.nan, 4]}, "row 1.*numpy.inf"),
        ([1, 2, 3], {"upper": [1, None, 4]}, "row 1.*numpy.inf"),
        ([1, 0, 3], {"upper": [1, 0, 4]}, "or 0, with a larger upper.*row 1"),
        ([1, -1, 3], {"upper": [1, 2, 4]}, "above 0.*row 1"),
        ([1, 2, 3], {"upper": [1, 2]}, "2 values for 3 rows"),
        ([1, 2, 3], {"upper": [1, 2, 4], "event": [1, 0, 1]}, "event must be.*row 1"),
        ([1, 2, 3], {"entry": [0, 2.5, 1]}, "entry must be at most y.*row 1"),
        ([1, 2, 3], {"entry": [0, -1, 1]}, "entry must be 0 or more.*row 1"),
        ([1, 2, 3], {"entry": [0, INF, 1]}, "entry contains infinity"),
    ],
)
def test_bad_lifetimes(model, y, more, words):
    with pytest.raises(mle.InputError, match=words):
        model().fit([[1], [2], [4]], y, **more)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "at least low=0.*row 1"),
        ({"low": None, "high": 2}, "at most high=2.*row 2"),
        ({"high": -1}, "low=None"),
        ({"low": [0, 0, 0]}, "one number"),
        ({"low": np.nan}, "one number"),
    ],
)
def test_bad_limits(options, words):
    with pytest.raises(mle.InputError, match=words):
        mle.TobitRegression(**options).fit([[1], [2], [4]], [1, -1, 3])


# ---- scikit-learn


def cannot_apply(estimator):
    names = [
        "weight_equivalence_on_dense_data",
        "weights_shape",
        "weights_not_overwritten",
    ]
    reason = "its columns fit y exactly, so sigma is 0"
    names = [f"check_sample_{name}" for name in names]
    if isinstance(estimator, mle.TobitRegression):
        names.append("check_regressors_no_decision_function")
    return dict.fromkeys(names, reason)


@parametrize_with_checks(
    [mle.LogNormalRegression(alpha=0.01), mle.TobitRegression(alpha=0.01)],
    expected_failed_checks=cannot_apply,
    xfail_strict=True,
)
def test_estimator_checks(estimator, check):
    check(estimator)


def test_a_search_scores_intervals_by_their_likelihood():
    make, X, y, more = censored("lognormal, mixed")
    fit = make().fit(X, y, **more)
    assert_allclose(fit.score(X, y, **more), fit.result_.loglik / len(y))
    with sklearn.config_context(enable_metadata_routing=True):
        search = GridSearchCV(make(), {"alpha": [1e5, 0.1]}, cv=3).fit(X, y, **more)
    assert search.best_params_ == {"alpha": 0.1}
