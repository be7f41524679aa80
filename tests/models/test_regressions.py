"""The regressions for counts, choices and lifetimes, on simulated data."""

import mpmath
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from shared_files import tutorial_data
from simulated import CLIMBED, regression
from sklearn import linear_model

import scratchmle as mle


@pytest.mark.parametrize("name", CLIMBED)
@pytest.mark.parametrize("alpha", [0, 5])
def test_every_solver_reaches_the_top_of_the_posterior(name, alpha, backend):
    make, X, y, more = regression(name)
    if name == "firth":
        alpha = 0
    newton = make(alpha=alpha, backend=backend).fit(X, y, **more)
    for solver in "gradient", "bfgs":
        other = make(alpha=alpha, backend=backend, solver=solver).fit(X, y, **more)
        assert_allclose(other.result_.params, newton.result_.params, atol=2e-7)
    L, result = newton.likelihood(X, y, **more), newton.result_
    assert_allclose(L.value(result.params), result.loglik)
    if name not in ("multinomial", "firth"):
        slopes = np.array(["x" in label for label in result.names])
        assert_allclose(
            L.score(result.params), alpha * slopes * result.params, atol=1e-6
        )


@pytest.mark.parametrize("name", [name for name in CLIMBED if name != "firth"])
def test_null_loglik_is_the_fit_with_no_slopes(name):
    make, X, y, more = regression(name)
    model = make().fit(X, y, **more)
    result = model.result_
    null = {label: 0 for label in result.names if "x" in label}
    statistic = mle.lr_test(model, X, y, null=null, **more).statistic
    assert_allclose(2 * (result.loglik - result.null_loglik), statistic)
    assert f"χ²({len(null)}) = {statistic:.5g}" in model.summary()
    assert "McFadden" in model.summary()


@pytest.mark.parametrize("name", [name for name in CLIMBED if name != "firth"])
def test_large_data_takes_the_shortcut_to_the_same_answer(name, backend):
    make, X, y, more = regression(name, n=12_000)
    quick = make(backend=backend).fit(X, y, **more).result_
    long = make(max_iter=100).fit(X, y, **more).result_
    assert "subsample" in quick.trace.stages[0]
    assert_allclose(quick.params, long.params, atol=1e-8)
    assert_allclose(quick.se, long.se, rtol=1e-6)


@pytest.mark.parametrize("name", ["probit", "negbin", "zip", "weibull", "linear"])
def test_expected_information_is_the_mean_of_the_observed(name):
    make, X, y, _ = regression(name, n=50)
    model, many = make(cov="expected").fit(X, y), np.tile(X, (4000, 1))
    theta = model.result_.params
    observed = -model.likelihood(many, model.sample(many, seed=0)).hessian(theta) / 4000
    sizes = np.sqrt(observed.diagonal())
    gap = (np.linalg.inv(model.result_.cov) - observed) / np.outer(sizes, sizes)
    assert np.abs(gap).max() < 0.03


@pytest.mark.parametrize("dispersion", [0, 1e-3, 0.7, 20])
def test_negative_binomial_information_against_a_full_sum(dispersion):
    y, theta = np.arange(6000.0), [1.5, 0, dispersion]
    weights = mle.distributions.NegativeBinomial(
        1 / dispersion if dispersion else np.inf, np.exp(1.5)
    ).pdf(y)
    L = mle.NegativeBinomialRegression().likelihood(0 * y[:, None], y, weights)
    assert_allclose(
        L.expected_information(L.working(theta))[-1, -1],
        -L.hessian(theta)[-1, -1],
        rtol=1e-7,
    )


def test_probit_is_exact_far_into_the_tails(instruction_set):
    margins = np.r_[-np.geomspace(1e-3, 1e6, 60), np.linspace(0, 37, 60)]
    for backend in "numpy", "cython":
        L = mle.ProbitRegression(backend=backend, fit_intercept=False).likelihood(
            [[1], [0]], [1, 0], [1, 1e-320]
        )
        for m in margins:
            with mpmath.workdps(60):
                t = mpmath.mpf(m)
                ratio = mpmath.npdf(t) / mpmath.ncdf(t)
                value = (
                    mpmath.log(mpmath.ncdf(t))
                    if m < 0
                    else mpmath.log1p(-mpmath.ncdf(-t))
                )
                exact = [float(v) for v in (value, ratio, -ratio * (ratio + t))]
            assert_allclose(
                [L.value([m]), L.score([m])[0], L.hessian([m])[0, 0]], exact, rtol=1e-12
            )


@pytest.mark.parametrize("dispersion", [1e-14, 1e-5, 0.02, 3, 1e4])
def test_negative_binomial_is_exact_near_the_poisson(dispersion, backend):
    for y in (0, 1, 16, 17, 400):

        def loglik(a, y=y):
            mu, r = mpmath.exp(2), 1 / a
            ways = mpmath.loggamma(y + r) - mpmath.loggamma(r) - mpmath.loggamma(y + 1)
            return ways + y * mpmath.log(a * mu) - (y + r) * mpmath.log1p(a * mu)

        with mpmath.workdps(80):
            exact = [float(v) for v in mpmath.diffs(loglik, mpmath.mpf(dispersion), 2)]
        L, theta = (
            mle.NegativeBinomialRegression(backend=backend).likelihood([[0]], [y]),
            [2, 0, dispersion],
        )
        assert_allclose(
            [L.value(theta), L.score(theta)[-1], L.hessian(theta)[-1, -1]],
            exact,
            rtol=1e-10,
        )


@pytest.mark.parametrize("name", ["poisson", "negbin", "zip"])
def test_exposure_is_a_column_whose_coefficient_is_one(name):
    make, X, y, more = regression(name)
    model = make().fit(X, y, **more)
    L = make().likelihood(np.c_[X, np.log(more["exposure"])], y)
    assert_allclose(
        L.value(np.insert(model.result_.params, 4, 1)), model.result_.loglik
    )
    assert_allclose(model.predict(X, **more), model.predict(X) * more["exposure"])
    with pytest.raises(mle.InputError, match="exposure must be above 0"):
        make().fit(X, y, exposure=0 * y)


@pytest.mark.parametrize("unit", [1e-15, 0.3, 1e9])
def test_poisson_takes_any_y_of_any_size(unit, backend):
    _, X, y, _ = regression("poisson")
    plain, scaled = (
        mle.PoissonRegression(cov="HC0", backend=backend).fit(X, v)
        for v in (y, unit * y)
    )
    assert_allclose(scaled.coef_, plain.coef_, rtol=1e-7)
    assert_allclose(scaled.result_.se, plain.result_.se, rtol=1e-7)


def test_multinomial_map_matches_scikit_learn(any_backend):
    iris = tutorial_data("iris")
    X, y = iris.drop(columns="species"), iris.species
    ours = mle.LogisticRegression(alpha=2, backend=any_backend).fit(X, y)
    theirs = linear_model.LogisticRegression(C=0.5, solver="newton-cg", tol=1e-12).fit(
        X, y
    )
    assert_allclose(ours.coef_, theirs.coef_, atol=1e-6)
    assert_allclose(ours.intercept_, theirs.intercept_, atol=1e-6)
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-7)
    assert list(ours.predict(X)) == list(theirs.predict(X))
    with pytest.raises(mle.SeparationError, match="petal"):
        mle.LogisticRegression(backend=any_backend).fit(X, y)


def test_firth_adds_a_half_to_each_cell_of_a_table(backend):
    X, y, counts = [[0], [0], [1]], [0, 1, 1], [7, 3, 5]
    with pytest.raises(mle.SeparationError, match="firth=True"):
        mle.LogisticRegression().fit(X, y, counts)
    model = mle.LogisticRegression(firth=True, backend=backend).fit(X, y, counts)
    assert_allclose(
        model.odds_ratios().estimate, [3.5 / 7.5, 11 / (3.5 / 7.5)], rtol=1e-7
    )
    lower, _ = mle.profile_interval(model, X, y, name="x0", sample_weight=counts)
    assert_allclose(
        mle.lr_test(model, X, y, null={"x0": lower}, sample_weight=counts).pvalue,
        0.05,
        rtol=1e-6,
    )


def test_firth_fits_all_thirty_cancer_measurements():
    frame = tutorial_data("breast_cancer")
    model = mle.LogisticRegression(firth=True).fit(
        frame.drop(columns="malignant"), frame.malignant
    )
    assert np.isfinite(model.result_.se).all()


def test_inflation_columns_by_name_or_position():
    _, X, y, _ = regression("zip")
    frame = pd.DataFrame(X, columns=["a", "b", "c"])
    named = mle.ZeroInflatedPoissonRegression(inflate=["c", "a"]).fit(frame, y)
    placed = mle.ZeroInflatedPoissonRegression(inflate=[0, -1]).fit(X, y)
    assert named.result_.names[4:] == ["inflate_intercept", "inflate_a", "inflate_c"]
    assert_allclose(named.predict(X), placed.predict(X))
    assert named.odds_ratios().names == named.result_.names[4:]
    with pytest.raises(mle.InputError, match="'d'"):
        mle.ZeroInflatedPoissonRegression(inflate="d").fit(frame, y)


@pytest.mark.parametrize(
    ("model", "edge"),
    [
        (mle.NegativeBinomialRegression(), ["dispersion"]),
        (mle.ZeroInflatedPoissonRegression(), ["inflate_intercept"]),
        (
            mle.ZeroInflatedPoissonRegression(inflate=[1], alpha=1e-9),
            ["inflate_intercept", "inflate_x1"],
        ),
        (
            mle.ZeroInflatedPoissonRegression(inflate=[0]),
            ["inflate_intercept", "inflate_x0"],
        ),
    ],
    ids=repr,
)
@pytest.mark.parametrize("solver", ["newton", "bfgs"])
@pytest.mark.parametrize("n", [200, 12_000])
def test_steady_counts_give_the_poisson_fit(model, edge, solver, n):
    X = regression("poisson", n=n)[1]
    y = np.round(np.exp(1 + 0.2 * X[:, 0])) + np.arange(n) % 2
    with pytest.warns(mle.BoundaryWarning):
        result = model.set_params(solver=solver).fit(X, y).result_
    poisson = mle.PoissonRegression().fit(X, y)
    assert result.boundary == edge
    assert_allclose(result.params[:4], poisson.result_.params, atol=1e-7)
    assert_allclose(result.se[:4], poisson.result_.se, rtol=1e-6)
    assert_allclose(model.predict_interval(X), poisson.predict_interval(X), rtol=1e-6)
    assert_allclose(
        model.marginal_effects(X).se, poisson.marginal_effects(X).se, rtol=1e-6
    )


def test_a_group_with_no_excess_zeros_has_no_finite_inflation():
    _, X, y, _ = regression("zip", n=600)
    group = np.arange(600) < 100
    y[group] = np.maximum(y[group], 1)
    y[:1] = 0  # one zero, so that the group is not separated
    X[0] = -2 * np.sign(mle.PoissonRegression().fit(X, y).coef_)
    with pytest.raises(mle.NoMaximumError, match="inflate_x3"):
        mle.ZeroInflatedPoissonRegression(inflate=[3]).fit(np.c_[X, group], y)


def test_weibull_predictions_and_exact_fit():
    _, X, y, more = regression("weibull")
    model = mle.WeibullRegression().fit(X, y, **more)
    lives = stats.weibull_min(
        model.shape_, scale=np.exp(model.intercept_ + X @ model.coef_)
    )
    assert_allclose(model.predict(X), lives.mean())
    assert_allclose(model.predict_quantile(X, 0.1), lives.ppf(0.1))
    assert_allclose(
        model.predict_survival(X, [0, 2.0]), np.c_[lives.sf(0), lives.sf(2)]
    )
    pearson = model.residuals(X, y, "pearson", event=np.ones(len(y)))
    assert_allclose(pearson, (y - lives.mean()) / lives.std())
    with pytest.raises(mle.NoMaximumError, match="shape"):
        model.fit(X, np.exp(X[:, 0]))
