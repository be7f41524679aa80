"""Leverage and Cook's distance against R, statsmodels, refits and exact arithmetic."""

import tracemalloc

import mpmath
import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from shared_files import analysis
from simulated import REGRESSIONS, line, regression, with_ones

import scratchmle as mle


def test_insurance_claims_as_in_r():
    case, frame = analysis("insurance_after_the_fit")
    found = mle.PoissonRegression().fit_formula(case["formula"], frame).influence(frame)
    assert_allclose(found.leverage[:5], case["leverage"], rtol=1e-6)
    assert_allclose(found.cooks_distance[:5], case["cooks_distance"], rtol=1e-6)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("name", ["linear", "logistic", "probit", "poisson", "negbin"])
def test_glms_as_in_statsmodels(name, weighted):
    make, X, y, more = regression(name)
    rng = np.random.default_rng(1)
    w = rng.uniform(0.3, 3, len(y)) if weighted else np.ones(len(y))
    w, more["offset"] = w / w.mean(), rng.normal(size=len(y)) / 4
    model = make().fit(X, y, w, **more)
    family = {
        "linear": sm.families.Gaussian(),
        "logistic": sm.families.Binomial(),
        "probit": sm.families.Binomial(sm.families.links.Probit()),
        "poisson": sm.families.Poisson(),
        "negbin": sm.families.NegativeBinomial(alpha=abs(model.result_.params[-1])),
    }[name]
    theirs = sm.GLM(y, with_ones(X), family, var_weights=w, **more).fit(tol=1e-13)
    expected = theirs.get_influence(observed=False)
    found = model.influence(X, y, sample_weight=w, **more)
    assert_allclose(found.leverage, expected.hat_matrix_diag, rtol=1e-5)
    assert_allclose(found.cooks_distance, expected.cooks_distance[0], rtol=1e-4)


@pytest.mark.parametrize("name", [name for name in REGRESSIONS if name != "weibull"])
def test_cooks_distance_is_near_to_a_refit_without_the_row(name):
    make, X, y, more = regression(name, n=1500)
    model = make().fit(X, y, **more)
    found, result = model.influence(X, y, **more), model.result_
    free = [j for j, name in enumerate(result.names) if name not in result.bounds]
    assert_allclose(found.leverage.sum(), result.k - len(result.bounds))
    for i in np.argsort(found.cooks_distance)[[-1, -100]]:
        kept = np.arange(len(y)) != i
        without = make().fit(X[kept], y[kept], **{k: v[kept] for k, v in more.items()})
        move = (without.result_.params - result.params)[free]
        distance = move @ np.linalg.solve(result.cov[np.ix_(free, free)], move)
        assert_allclose(found.cooks_distance[i], distance / len(free), rtol=0.25)


@pytest.mark.parametrize("name", ["multinomial", "weibull"])
def test_the_step_is_newtons_with_any_shape_held(name):
    make, X, y, more = regression(name, n=60)
    model = make().fit(X, y, **more)
    theta, found = model.result_.params, model.influence(X, y, **more)
    p = len(theta) - len(model.result_.bounds)
    whole = -model.likelihood(X, y, **more).hessian(theta)[:p, :p]
    for i in range(5):
        kept = np.arange(60) != i
        rest = model.likelihood(
            X[kept], y[kept], **{k: v[kept] for k, v in more.items()}
        )
        hessian = rest.hessian(theta)[:p, :p]
        step = np.linalg.solve(hessian, rest.score(theta)[:p])
        assert_allclose(
            found.leverage[i], np.trace(np.linalg.solve(whole, whole + hessian))
        )
        assert_allclose(found.cooks_distance[i], step @ whole @ step / p, rtol=1e-5)


def test_ridge_has_its_own_hat_matrix():
    X, y = line(n=30)
    model = mle.RidgeRegression(alpha=20).fit(X, y)
    Z, found = with_ones(X), model.influence(X, y)
    A = Z.T @ Z + np.diag([0, 20, 20, 20])
    hat = Z @ np.linalg.solve(A, Z.T)
    assert_allclose(found.leverage, hat.diagonal())
    without = mle.RidgeRegression(alpha=20).fit(X[1:], y[1:])
    move = (without.result_.params - model.result_.params)[:4]
    variance = np.sum((y - hat @ y) ** 2) / (30 - hat.trace())
    assert_allclose(found.cooks_distance[0], move @ A @ move / hat.trace() / variance)


@pytest.mark.parametrize("wild", [1e2, 1e4, 1e9, 1e15])
def test_a_wild_row_as_in_exact_arithmetic(wild):
    X, y = line(n=20, p=2)
    X[0, 0] = wild
    found = mle.LinearRegression().fit(X, y).influence(X, y)
    with mpmath.workdps(90):
        Z, exact_y = mpmath.matrix(with_ones(X).tolist()), mpmath.matrix(y.tolist())
        hat = Z * (Z.T * Z) ** -1 * Z.T
        gaps = exact_y - hat * exact_y
        variance = (gaps.T * gaps)[0] / 17
        h = [hat[i, i] for i in range(20)]
        cooks = [(gaps[i] / (1 - h[i])) ** 2 * h[i] / 3 / variance for i in range(20)]
    assert_allclose(found.leverage, np.array(h, float), rtol=1e-9)
    assert_allclose(found.cooks_distance, np.array(cooks, float), rtol=1e-7)


@pytest.mark.parametrize("name", ["logistic", "probit"])
def test_a_wild_row_that_is_fitted_perfectly_sways_nothing(name):
    make, X, y, _ = regression(name)
    X[0, 0], y[0] = 1e12, 1
    found = make().fit(X, y).influence(X, y)
    rest = make().fit(X[1:], y[1:]).influence(X[1:], y[1:])
    assert_allclose(
        found.cooks_distance, [0, *rest.cooks_distance], rtol=1e-5, atol=1e-12
    )


@pytest.mark.parametrize("name", [name for name in REGRESSIONS if name != "ridge"])
def test_units_and_origins_make_no_difference(name):
    make, X, y, more = regression(name)
    X = np.round(64 * X) / 64
    moved = X * [1e-40, 1, 1e40] + [0, 2.0**20, 0]
    one, other = (make().fit(x, y, **more).influence(x, y, **more) for x in (X, moved))
    assert_allclose(other.leverage, one.leverage, rtol=1e-5)
    assert_allclose(other.cooks_distance, one.cooks_distance, rtol=1e-4, atol=1e-10)


def test_a_row_with_a_coefficient_of_its_own():
    X, y = line(n=20)
    X[:, 0] = np.arange(20) == 7
    found = mle.LinearRegression().fit(X, y).influence(X, y)
    assert_allclose(found.leverage[7], 1)
    assert np.flatnonzero(np.isnan(found.cooks_distance)).tolist() == [7]


def test_a_row_of_frequency_w_has_the_leverage_of_its_copies_together():
    make, X, y, _ = regression("logistic", n=60)
    w = np.arange(60) % 4
    found = make().fit(X, y, w).influence(X, y, sample_weight=w)
    copies = np.repeat(np.arange(60), w)
    each = make().fit(X[copies], y[copies]).influence(X[copies], y[copies])
    assert_allclose(found.leverage, np.bincount(copies, each.leverage), rtol=1e-7)
    assert not found.cooks_distance[w == 0].any()


def test_the_scale_of_precision_weights_makes_no_difference():
    X, y = line(n=30)
    w = np.random.default_rng(0).uniform(1, 50, 30)
    model = mle.LinearRegression(weighting="precision").fit(X, y, w)
    expected = (
        sm.OLS(y * w**0.5, with_ones(X) * w[:, None] ** 0.5).fit().get_influence()
    )
    assert_allclose(model.influence(X, y, w).cooks_distance, expected.cooks_distance[0])


def test_dropped_rows_keep_their_positions():
    case, frame = analysis("insurance_after_the_fit")
    frame.loc[[0, 9], "age"] = None
    model = mle.PoissonRegression().fit_formula(case["formula"], frame, missing="drop")
    found, clean = model.influence(frame), frame.dropna()
    expected = (
        mle.PoissonRegression().fit_formula(case["formula"], clean).influence(clean)
    )
    assert found.to_frame().index.tolist() == clean.index.tolist()
    assert_allclose(found.cooks_distance, expected.cooks_distance)
    assert len(model.residuals(frame)) == len(found.leverage)


@pytest.mark.parametrize(
    "model",
    [
        mle.NegativeBinomialRegression(),
        mle.ZeroInflatedPoissonRegression(),
        mle.ZeroInflatedPoissonRegression(inflate=[0], alpha=1e-9),
    ],
    ids=repr,
)
def test_on_a_boundary_it_is_that_of_the_limit(model):
    X, y = np.arange(8.0)[:, None], np.array([2, 3, 2, 3, 4, 3, 5, 4])
    with pytest.warns(mle.BoundaryWarning):
        model.fit(X, y)
    limit = mle.PoissonRegression().fit(X, y)
    found, expected = model.influence(X, y), limit.influence(X, y)
    assert_allclose(found.cooks_distance, expected.cooks_distance, rtol=1e-5)
    assert_allclose(model.result_.deviance, limit.result_.deviance, rtol=1e-6)
    assert_allclose(model.result_.pearson_chi2, limit.result_.pearson_chi2, rtol=1e-6)


def test_memory_is_linear():
    make, X, y, more = regression("poisson", n=100_000)
    model = make().fit(X, y, **more)
    tracemalloc.start()
    found = model.influence(X, y, **more)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_allclose(found.leverage.sum(), 4)
    assert peak < 40 * y.nbytes


def test_refusals():
    X, y = line(n=20)
    model = mle.LinearRegression().fit(X, y)
    with pytest.raises(mle.InputError, match="not the data"):
        model.influence(X[1:], y[1:])
    with pytest.raises(mle.NotFittedError):
        mle.LinearRegression().influence(X, y)
    with pytest.warns(mle.BoundaryWarning):
        model.fit(X, X[:, 0])
    with pytest.raises(mle.InputError, match="exact"):
        model.influence(X, X[:, 0])


def test_the_data_may_be_given_by_name():
    X, y = line(n=20)
    model = mle.LinearRegression().fit(X, y)
    assert_allclose(model.influence(X=X, y=y).leverage, model.influence(X, y).leverage)
