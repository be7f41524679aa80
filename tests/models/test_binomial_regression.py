"""Binomial regression: successes out of trials, with three links."""

import mpmath
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from simulated import BINOMIALS, regression, with_ones

import scratchmle as mle

LINKS = {
    "logit": sm.families.links.Logit(),
    "probit": sm.families.links.Probit(),
    "cloglog": sm.families.links.CLogLog(),
}
EXACT = {  # p and 1 − p
    "logit": lambda t: (1 / (1 + mpmath.exp(-t)), 1 / (1 + mpmath.exp(t))),
    "probit": lambda t: (mpmath.ncdf(t), mpmath.ncdf(-t)),
    "cloglog": lambda t: (-mpmath.expm1(-mpmath.exp(t)), mpmath.exp(-mpmath.exp(t))),
}


def table(n=300):
    _, X, y, more = regression("binomial", n=n)
    return X, y, more["trials"]


@pytest.mark.parametrize("link", LINKS)
def test_against_statsmodels(link, backend):
    X, y, trials = table()
    offset = np.sin(np.arange(len(y)))
    more = {"trials": trials, "offset": offset}
    model = mle.BinomialRegression(link=link, cov="expected", backend=backend)
    ours = model.fit(X, y, **more).result_
    theirs, null = (
        sm.GLM(np.c_[y, trials - y], Z, sm.families.Binomial(LINKS[link]), offset).fit(
            tol=1e-14
        )
        for Z in (with_ones(X), np.ones(len(y)))
    )
    assert_allclose([ours.params, ours.se], [theirs.params, theirs.bse], rtol=1e-6)
    assert_allclose(
        [ours.loglik, ours.aic, ours.null_loglik], [theirs.llf, theirs.aic, null.llf]
    )
    assert_allclose(
        [ours.deviance, ours.pearson_chi2], [theirs.deviance, theirs.pearson_chi2], 1e-6
    )
    assert_allclose(model.predict(X, offset=offset), theirs.mu, rtol=1e-6)
    for kind in "deviance", "pearson", "response":
        residuals = model.residuals(X, y, kind, **more)
        assert_allclose(residuals, getattr(theirs, f"resid_{kind}"), atol=1e-6)
    leverage = theirs.get_hat_matrix_diag(observed=False)
    assert_allclose(model.influence(X, y, **more).leverage, leverage, rtol=1e-5)


@pytest.mark.parametrize(
    ("grouped", "stacked"),
    [
        (mle.BinomialRegression(), mle.LogisticRegression()),
        (mle.BinomialRegression(alpha=3), mle.LogisticRegression(alpha=3)),
        (mle.BinomialRegression(firth=True), mle.LogisticRegression(firth=True)),
        (mle.BinomialRegression(link="probit"), mle.ProbitRegression()),
    ],
    ids=repr,
)
def test_a_table_is_its_trials_stacked(grouped, stacked):
    X, y, trials = table(40)
    one = grouped.fit(X, y, trials=trials).result_
    other = stacked.fit(
        np.r_[X, X], np.repeat([1, 0], 40), np.r_[y, trials - y]
    ).result_
    assert_allclose([one.params, one.se], [other.params, other.se], rtol=1e-6)
    ways = stats.binom.logpmf(y, trials, 0.5) + trials * np.log(2)
    assert_allclose(one.loglik, other.loglik + ways.sum())
    assert (one.n, other.n) == (40, trials.sum())
    assert one.n_steps < 12


@pytest.mark.parametrize("link", LINKS)
@pytest.mark.parametrize(("y", "trials"), [(0, 3), (3, 3), (2, 5)])
def test_exact_far_into_the_tails(link, y, trials, backend):
    model = mle.BinomialRegression(link=link, backend=backend)
    L = model.likelihood([[0]], [y], trials=trials)
    most = {"logit": 600, "probit": 30, "cloglog": 6}[link]

    def loglik(t):
        p, q = EXACT[link](t)
        ways = mpmath.log(mpmath.binomial(trials, y))
        log_p = mpmath.log(p) if p < q else mpmath.log1p(-q)
        log_q = mpmath.log1p(-p) if p < q else mpmath.log(q)
        return y * log_p + (trials - y) * log_q + ways

    for eta in [*-np.geomspace(0.01, most, 9), *np.geomspace(0.01, most, 9), -4, -30]:
        with mpmath.workdps(40 + int(abs(eta) / 2)):
            exact = [float(v) for v in mpmath.diffs(loglik, mpmath.mpf(eta), 2)]
        theta = [eta, 0]
        found = [L.value(theta), L.score(theta)[0], L.hessian(theta)[0, 0]]
        assert_allclose(found, exact, rtol=1e-11)


@pytest.mark.parametrize("link", LINKS)
def test_a_certain_row_has_a_likelihood_of_one(link, backend):
    model = mle.BinomialRegression(link=link, backend=backend)
    for y, eta in (0, -1e37), (4, 1e37):
        L = model.likelihood([[0]], [y], trials=4)
        assert (L.value([eta, 0]), L.score([eta, 0])[0]) == (0, 0)


@pytest.mark.parametrize("trials", [10**4, 10**9, 10**15])
def test_any_number_of_trials(trials, backend):
    X = table(30)[0]
    model = mle.BinomialRegression(backend=backend)
    y = model.sample(X, params=[-1, 0.6, -0.4, 0.2], trials=trials, seed=0)
    result = model.fit(X, y, trials=trials).result_
    with mpmath.workdps(50):
        exact = 0
        for z, k in zip(with_ones(X), y.tolist(), strict=True):
            p, q = EXACT["logit"](mpmath.fdot(z, result.params))
            exact += mpmath.log(mpmath.binomial(trials, k) * p**k * q ** (trials - k))
    assert_allclose(result.loglik, float(exact), rtol=1e-8)
    profile = mle.profile_interval(model, X, y, trials=trials, name="x0")
    assert_allclose(profile, result.conf_int()[1], atol=0.01 * result.se[1], rtol=0)


def test_a_long_table_looks_up_the_same_constants():
    X, y, trials = table(5000)
    for n in trials, 100 * trials:
        model = mle.BinomialRegression().fit(X, y, trials=n)
        exact = stats.binom.logpmf(y, n, model.predict(X)).sum()
        assert_allclose(model.result_.loglik, exact, rtol=1e-12)


def test_rows_of_no_trials_change_nothing(backend):
    X, y, trials = table()
    groups, empty = np.arange(300) // 10, np.arange(300) % 7 == 0
    more = {"trials": trials[~empty], "groups": groups[~empty]}
    plain = mle.BinomialRegression(cov="cluster").fit(X[~empty], y[~empty], **more)
    given = np.where(empty[:, None], 1e300, X), y * ~empty
    with_empty = {"trials": trials * ~empty, "groups": groups}
    model = mle.BinomialRegression(cov="cluster", backend=backend)
    result = model.fit(*given, **with_empty).result_
    assert_allclose([*result.se, result.bic], [*plain.result_.se, plain.result_.bic])
    for test in mle.lr_test, mle.score_test:
        assert_allclose(
            test(model, *given, null={"x0": 0}, **with_empty).statistic,
            test(plain, X[~empty], y[~empty], null={"x0": 0}, **more).statistic,
        )
    for kind in "deviance", "pearson", "response":
        residuals = model.residuals(X, given[1], kind, trials=with_empty["trials"])
        assert_array_equal(residuals == 0, empty)
    assert_array_equal(model.influence(*given, **with_empty).leverage == 0, empty)


@pytest.mark.parametrize("name", BINOMIALS)
def test_separation_needs_every_mixed_row_on_the_line(name):
    make, dose = regression(name)[0], np.arange(5.0)[:, None]
    with pytest.raises(mle.SeparationError, match="'x0'"):
        make().fit(dose, [0, 0, 4, 10, 10], trials=10)
    assert make().fit(dose, [0, 0, 4, 9, 10], trials=10).result_.converged
    for y, word in (0, "failure"), (10, "success"):
        with pytest.raises(mle.SeparationError, match=f"every trial is a {word}"):
            make(alpha=1.0).fit(dose, np.full(5, y), trials=10)
    assert make(fit_intercept=False).fit(dose - 2, np.zeros(5)).result_.converged


def test_firth_adds_a_half_to_the_successes_and_the_failures():
    model = mle.BinomialRegression(firth=True).fit([[0], [1]], [0, 0], trials=[7, 4])
    assert_allclose(model.predict([[0], [1]]), [0.5 / 8, 0.5 / 5], rtol=1e-7)


@pytest.mark.parametrize(
    ("y", "trials", "words"),
    [
        ([0.2, 0.5, 0.7], 10, r"numpy.round\(y \* trials\)"),
        ([2, 5, 7], None, "Pass trials="),
        ([2, 5, 7], [9, 4, 9], "no more than trials.*row 1"),
        ([2, -5, 7], 9, "y must be a whole number, 0 or more.*row 1"),
        ([2, 5, 7], [9, 9.5, 9], "trials must be a whole number.*row 1"),
        ([2, 5, 7], [9, np.nan, 9], "trials contains NaN"),
        ([2, 5, 7], [9, 9], "trials has 2 values"),
        ([0, 0, 0], 0, "trials is zero in every row"),
        ([[2, 8], [5, 5], [7, 3]], None, r"trials=successes \+ failures"),
    ],
)
def test_bad_counts_are_named(y, trials, words):
    with pytest.raises(mle.InputError, match=words):
        mle.BinomialRegression().fit([[0], [1], [2]], y, trials=trials)


def test_counts_made_from_proportions_may_be_rounded():
    X, shares = [[0], [1], [2]], np.array([0.07, 0.29, 0.57])
    one, other = (
        mle.BinomialRegression().fit(X, y, trials=100)
        for y in (100 * shares, [7, 29, 57])
    )
    assert one.result_.loglik == other.result_.loglik


@pytest.mark.parametrize("model", [mle.LogisticRegression(), mle.ProbitRegression()])
def test_two_class_models_point_here(model):
    X = [[0], [1], [2]]
    for y in [0.2, 0.5, 0.7], [0.2, 0.2, 0.7], pd.DataFrame([[2, 8], [5, 5], [7, 3]]):
        with pytest.raises(mle.InputError, match="BinomialRegression"):
            model.fit(X, y)
    frame = {"x": [0, 1, 2], "s": [2, 5, 7], "f": [8, 5, 3]}
    for formula, more in (
        ("s + f ~ x", {}),
        ("cbind(s, f) ~ x", {}),
        ("s ~ x", {"trials": "f"}),
    ):
        with pytest.raises(mle.InputError, match="BinomialRegression"):
            model.fit_formula(formula, frame, **more)


def test_a_formula_names_its_trials():
    X, y, trials = table()
    frame = pd.DataFrame({"x": X[:, 0], "y": y, "n": trials})
    model = mle.BinomialRegression().fit_formula("y ~ .", frame, trials="n")
    plain = mle.BinomialRegression().fit(X[:, :1], y, trials=trials)
    assert_allclose(model.predict(frame[["x"]]), p := plain.predict(X[:, :1]))
    assert_array_equal(
        model.sample(frame, seed=0), plain.sample(X[:, :1], seed=0, trials=trials)
    )
    assert_allclose(model.residuals(frame), plain.residuals(X[:, :1], y, trials=trials))
    misses = trials @ (y / trials - p) ** 2
    spread = trials @ (y / trials - y.sum() / trials.sum()) ** 2
    assert_allclose(model.score(frame), 1 - misses / spread)
    for call in plain.residuals, plain.score, lambda X, y: plain.sample(X):
        with pytest.raises(mle.InputError, match="Pass trials="):
            call(X[:, :1], y)


def test_the_link_is_that_of_the_fit():
    X, y, trials = table()
    model = mle.BinomialRegression().fit(X, y, trials=trials)
    before = model.predict(X)
    assert_array_equal(model.set_params(link="probit").predict(X), before)
    assert_allclose(np.log(model.odds_ratios().estimate[1:]), model.coef_)
    smaller = mle.BinomialRegression().fit(X[:, :1], y, trials=trials)
    assert mle.lr_test(smaller, model).df == 2
    with pytest.raises(mle.InputError, match="not nested"):
        mle.lr_test(smaller, model.fit(X, y, trials=trials))
    with pytest.raises(mle.InputError, match="no log of an odds ratio"):
        model.odds_ratios()
    for options in {"link": "log"}, {"link": "probit", "firth": True}:
        with pytest.raises(mle.InputError, match="link"):
            mle.BinomialRegression(**options).fit(X, y, trials=trials)
