"""Ordinal regression: slopes and cuts, with the logit and probit links."""

import tracemalloc
from itertools import chain

import mpmath
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from simulated import ORDINALS, columns, differences, regression
from sklearn.model_selection import KFold, cross_val_score
from statsmodels.miscmodels.ordinal_model import OrderedModel

import scratchmle as mle
from scratchmle.likelihood import chain_rule
from scratchmle.likelihood.between_cuts import BETWEEN_CUTS

_, X, Y, _ = regression("ordinal")
WORDS = ["none", "mild", "bad", "awful"]
TEXT = np.array(WORDS)[Y]
PLAIN = mle.OrdinalRegression().fit(X, Y)
links = pytest.mark.parametrize("link", ["logit", "probit"])


@links
def test_against_statsmodels(link):
    offset = np.sin(np.arange(len(Y)))
    model = mle.OrdinalRegression(link=link).fit(X, Y, offset=offset)
    ordered = OrderedModel(Y, X, offset=offset, distr=link)
    theirs = ordered.fit(method="newton", disp=False)
    cuts = ordered.transform_threshold_params(theirs.params)[1:-1]
    assert_allclose(model.result_.params, [*theirs.params[:3], *cuts], atol=1e-6)
    assert_allclose(model.result_.se[:4], theirs.bse[:4], rtol=1e-4)
    assert_allclose(model.result_.loglik, theirs.llf)
    p = ordered.predict(theirs.params, X, offset)
    assert_allclose(model.predict_proba(X, offset=offset), p, atol=1e-6)
    assert_array_equal(model.predict(X, offset=offset), p.argmax(axis=1))


@pytest.mark.parametrize("cov", ["hessian", "expected", "opg", "HC1"])
@pytest.mark.parametrize("alpha", [0, 2])
def test_two_levels_are_the_two_class_model(cov, alpha):
    for link, make in (
        ("logit", mle.LogisticRegression),
        ("probit", mle.ProbitRegression),
    ):
        model = mle.OrdinalRegression(link=link, cov=cov, alpha=alpha).fit(X, Y > 1)
        other = make(cov=cov, alpha=alpha).fit(X, Y > 1)
        assert_allclose(
            [-model.cuts_[0], *model.coef_], other.result_.params, rtol=1e-6
        )
        assert_allclose(np.roll(model.result_.se, 1), other.result_.se, rtol=1e-6)
        assert_allclose(model.predict_proba(X), other.predict_proba(X), rtol=1e-6)
        assert_allclose(
            model.influence(X, Y > 1).leverage.sum(),
            other.influence(X, Y > 1).leverage.sum(),
            rtol=1e-2,
        )


@links
@pytest.mark.parametrize(
    "cuts", [(-np.inf, 0.3), (-1, np.inf), (-1, 0.5), (0.25, 0.2501), (-12, 12)]
)
def test_exact_far_into_the_tails(link, cuts):
    F = mpmath.ncdf if link == "probit" else lambda t: 1 / (1 + mpmath.exp(-t))

    def loglik(eta, lower, upper):
        a, b = lower - eta, upper - eta
        return mpmath.log(F(-a) - F(-b) if a + b > 0 else F(b) - F(a))

    unit = np.eye(3, dtype=int)
    orders = [
        0 * unit[0],
        *unit,
        *(unit[a] + unit[b] for a in range(3) for b in range(a + 1)),
    ]
    for eta in -1e6, -1e4, -200, -20, -3, 0.1, 2, 9, 45, 1e4:
        with mpmath.workdps(120):
            at = [mpmath.mpf(v) for v in (eta, *cuts)]
            exact = [
                float(mpmath.diff(loglik, at, tuple(o), h=mpmath.mpf(10) ** -30))
                for o in orders
            ]
        value, slope, curvature = BETWEEN_CUTS[link](np.array([eta]), *cuts)
        found = np.hstack([value, *slope, *chain(*curvature)])
        # Near cuts have huge curvatures, of which those in η and a cut are differences.
        rounding = 1e-14 * abs(exact[-2])
        assert_allclose(found, exact, rtol=1e-9, atol=rounding + 1e-50)


@links
def test_sums_by_level_are_the_chain_rule_over_every_cut(link):
    weights = np.arange(len(Y)) % 3 + 1.0
    L = mle.OrdinalRegression(link=link).likelihood(X + 5, Y, weights, offset=X[:, 0])
    theta = PLAIN.result_.params
    assert_allclose(L.score(theta), differences(L.value, theta), rtol=1e-7)
    assert_allclose(L.hessian(theta), differences(L.score, theta), atol=1e-5)
    assert_allclose(L.row_scores(theta).sum(axis=0), L.score(theta))
    designs, _, terms = L.row_terms(phi := L.working(theta), slice(None))
    whole = chain_rule.whole_hessian(designs, terms.curvature, weights)
    assert_allclose(L.sums(phi, 2).hessian, whole, atol=1e-9)
    assert L.value([0, 0, 0, 1, 0.5, 2]) == -np.inf


@pytest.mark.parametrize(
    "y",
    [
        pd.Series(pd.Categorical(TEXT, WORDS, ordered=True)),
        pd.Categorical(TEXT, WORDS),
        pd.DataFrame({"y": pd.Categorical(TEXT, WORDS, ordered=True)}),
        pl.Series(TEXT, dtype=pl.Enum(WORDS)),
        pa.DictionaryArray.from_arrays(Y, WORDS, ordered=True),
        pa.chunked_array([pa.DictionaryArray.from_arrays(Y, WORDS, ordered=True)]),
    ],
    ids=lambda y: type(y).__name__,
)
@pytest.mark.filterwarnings("ignore:A column-vector y")
def test_a_categorical_gives_its_order(y):
    model = mle.OrdinalRegression().fit(X, y)
    assert model.levels_.tolist() == WORDS
    assert model.result_.names[3:] == ["none|mild", "mild|bad", "bad|awful"]
    assert model.classes_.tolist() == sorted(WORDS)
    assert_allclose(
        model.predict_proba(X), PLAIN.predict_proba(X)[:, np.argsort(WORDS)]
    )
    assert_allclose(model.predict_interval(X).estimate, model.predict_proba(X))
    assert model.predict(X).tolist() == [WORDS[k] for k in PLAIN.predict(X)]
    assert_allclose(model.residuals(X, y), PLAIN.residuals(X, Y))


def test_scikit_learn_scores_text_as_it_does_numbers():
    scores = [
        cross_val_score(
            mle.OrdinalRegression(order=order),
            X,
            y,
            cv=KFold(3),
            scoring="neg_log_loss",
        )
        for order, y in [(WORDS, TEXT), (None, Y)]
    ]
    assert_allclose(*scores)
    frame = pd.DataFrame({"x": X[:, 0], "y": TEXT})
    by_formula = mle.OrdinalRegression(order=WORDS).fit_formula("y ~ x", frame)
    assert by_formula.classes_.tolist() == WORDS


def test_text_needs_an_order():
    frame = pd.DataFrame({"x": X[:, 0], "text": TEXT, "y": Y})
    frame["sorted"] = frame["text"].astype("category")
    frame["ranked"] = pd.Categorical(TEXT, WORDS, ordered=True)
    expected = mle.OrdinalRegression().fit_formula("y ~ x", frame).result_.params
    for name in "text", "sorted":
        with pytest.raises(mle.InputError, match="order="):
            mle.OrdinalRegression().fit(X, frame[name])
        with pytest.raises(mle.InputError, match="order="):
            mle.OrdinalRegression().fit_formula(f"{name} ~ x", frame)
    for response, order in (
        ("text", WORDS),
        ("sorted", WORDS),
        ("ranked", None),
        (f"C(text, levels={WORDS})", None),
    ):
        model = mle.OrdinalRegression(order=order).fit_formula(f"{response} ~ x", frame)
        assert_allclose(model.result_.params, expected)
        assert mle.lr_test(model, frame, null={"x": 0}).statistic > 0


def test_order_overrides_the_numbers_and_ratings_may_be_halves():
    backward = mle.OrdinalRegression(order=[3, 2, 1, 0]).fit(X, Y)
    assert_allclose(
        [backward.coef_, backward.cuts_], [-PLAIN.coef_, -PLAIN.cuts_[::-1]]
    )
    assert_allclose(mle.OrdinalRegression().fit(X, Y / 2).cuts_, PLAIN.cuts_)
    with pytest.raises(mle.InputError, match="not nested"):
        mle.lr_test(mle.OrdinalRegression(order=[0, 2, 1, 3]).fit(X[:, :1], Y), PLAIN)


@pytest.mark.parametrize(
    ("options", "y", "words"),
    [
        ({"order": WORDS[:3]}, TEXT, "labels 'awful', but order lists only"),
        ({"order": [*WORDS, "bad"]}, TEXT, "each once"),
        ({"order": set(WORDS)}, TEXT, "from the lowest to the highest"),
        ({"order": WORDS}, TEXT[Y == 0].repeat(9)[:300], "only one class"),
        ({}, X[:, 0], "continuous"),
        ({"link": "cloglog"}, Y, "link"),
        ({"fit_intercept": False}, Y, "cuts are this model's intercepts"),
        ({"start": [0, 0, 0, 1, 0, 2]}, Y, "must rise"),
    ],
)
def test_bad_input_is_named(options, y, words):
    with pytest.raises(mle.InputError, match=words):
        mle.OrdinalRegression(**options).fit(X, y)


def test_a_constant_column_repeats_the_cuts():
    with pytest.raises(mle.CollinearityError, match=r"'x3' never varies.*cuts"):
        mle.OrdinalRegression().fit(np.c_[X, np.ones(len(X))], Y)
    with pytest.raises(mle.CollinearityError, match="'x0', 'x3' are collinear"):
        mle.OrdinalRegression().fit(np.c_[X, 1 - X[:, 0]], Y)


@pytest.mark.parametrize("place", [0, 2, 4])
def test_an_empty_level_gives_the_limiting_fit(place):
    order = [*WORDS[:place], "odd", *WORDS[place:]]
    with pytest.warns(mle.BoundaryWarning, match="'odd'"):
        model = mle.OrdinalRegression(order=order).fit(X, TEXT)
    assert model.levels_.tolist() == WORDS
    assert_allclose(model.result_.params, PLAIN.result_.params)
    weights = np.r_[1e-6, np.ones(len(Y))]
    near = mle.OrdinalRegression(order=order, weighting="frequency")
    near.fit(np.r_[X[:1], X], ["odd", *TEXT], weights)
    assert_allclose(near.coef_, model.coef_, atol=1e-6)
    frame = {"y": pd.Categorical(TEXT, order, ordered=True), "x": X[:, 0]}
    with pytest.warns(mle.BoundaryWarning, match="'odd'"):
        mle.OrdinalRegression().fit_formula("y ~ x", frame)


@links
def test_separation_needs_every_pair_of_neighbouring_levels(link):
    model, x = mle.OrdinalRegression(link=link), np.arange(9.0)[:, None]
    with pytest.raises(mle.SeparationError, match=r"'x0'.*alpha=1.0"):
        model.fit(x, [0, 0, 0, 1, 1, 1, 2, 2, 2])
    # The slope is shared, so one overlap holds it back.
    assert model.fit(x, [0, 0, 1, 0, 1, 1, 2, 2, 2]).result_.converged
    # A column that marks the top level lets its cut run off with its slope.
    with pytest.raises(mle.SeparationError) as caught:
        model.fit(np.c_[X, Y == 3], Y)
    assert caught.value.columns == ["x3"]
    assert model.fit(np.c_[X, Y == 1], Y).result_.converged
    assert model.set_params(alpha=1.0).fit(np.c_[X, Y == 3], Y).result_.converged


@pytest.mark.parametrize("name", ORDINALS)
def test_a_held_cut_pushes_its_neighbours_aside(name):
    make, X, y, _ = regression(name)
    X, y = X + 100, np.r_[1, 2 * y[1:]]  # a level of one row, between two near cuts
    model = make().fit(X, y)
    for cut, ends in zip(
        ["0|1", "1|2"], mle.profile_interval(model, X, y)[3:], strict=False
    ):
        for end in ends:
            assert_allclose(
                mle.lr_test(model, X, y, null={cut: end}).pvalue, 0.05, 1e-5
            )
    far = {"0|1": model.cuts_[-1] + 5, "x0": 0}
    assert mle.lr_test(model, X, y, null=far).statistic > 0
    with pytest.raises(mle.InputError, match="must be held at values that rise"):
        mle.lr_test(model, X, y, null={"0|1": 1, "1|2": 0})


@pytest.mark.parametrize("cov", ["hessian", "HC0"])
def test_two_fits_give_the_test_of_their_difference(cov):
    moved = X + np.array([3, 50, -7])
    full = mle.OrdinalRegression(cov=cov).fit(moved, Y)
    frame = {"y": Y, "x": X[:, 0]}
    for formula, held in ("y ~ x", ["x1", "x2"]), ("y ~ 1", ["x0", "x1", "x2"]):
        smaller = mle.OrdinalRegression(cov=cov).fit_formula(formula, frame)
        by_name = mle.lr_test(full, moved, Y, null=dict.fromkeys(held, 0))
        assert_allclose(mle.lr_test(smaller, full).pvalue, by_name.pvalue, rtol=1e-5)


@pytest.mark.parametrize("solver", ["sgd", "gradient", "bfgs", "lbfgs", "fisher"])
def test_no_solver_crosses_two_near_cuts(solver):
    y = np.r_[3, 2 * Y[1:]]
    top, found = (
        mle.OrdinalRegression(solver=s).fit(X, y).result_ for s in ("newton", solver)
    )
    assert (np.diff(found.trace.params[:, 3:]) > 0).all()
    assert (np.abs(found.params - top.params) < top.se).all()


def test_an_odds_ratio_holds_at_every_cut():
    below = PLAIN.predict_proba([[0, 0, 0], [1, 0, 0]]).cumsum(axis=1)[:, :-1]
    odds, ratios = (1 - below) / below, PLAIN.odds_ratios()
    assert ratios.names == ["x0", "x1", "x2"]
    assert_allclose(odds[1] / odds[0], ratios.estimate[0])


@pytest.mark.parametrize("kind", ["resample", "parametric"])
def test_the_bootstrap_keeps_an_order_that_is_alphabetical(kind):
    y = pd.Series(pd.Categorical(np.array(list("abcd"))[Y], ordered=True))
    model = mle.OrdinalRegression().fit(X, y)
    boot = mle.bootstrap(model, X, y, kind=kind, n_boot=80, seed=0, progress=False)
    assert_allclose(boot.se, model.result_.se, rtol=0.3)


def test_memory_does_not_grow_with_the_levels():
    rng = np.random.default_rng(0)
    X, peaks = columns(rng, 40_000, 3), []
    hidden = X @ [1, 0, -1] + rng.logistic(size=len(X))
    for count in 3, 100:
        y = np.digitize(hidden, np.quantile(hidden, np.arange(1, count) / count))
        tracemalloc.start()
        model = mle.OrdinalRegression().fit(X, y)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert_allclose(model.coef_, [1, 0, -1], atol=0.05)
    assert peaks[1] < 1.5 * peaks[0]
