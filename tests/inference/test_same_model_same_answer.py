"""One model gives one answer, however its data is written down. The data is simulated."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.metrics import get_scorer, roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_score

import scratchmle as mle

Poisson = mle.PoissonRegression
STUDY = {"n_sim": 5, "seed": 1, "progress": False}


def simulated(n=300):
    rng = np.random.default_rng(0)
    g = rng.choice(list("abc"), n)
    d = pd.DataFrame({"x": rng.normal(size=n), "z": rng.uniform(1, 3, n), "g": g})
    for level in "abc":
        d[f"g{level}"] = (g == level).astype(int)
    d["smoker"], d["w"] = rng.integers(0, 2, n), rng.integers(0, 4, n)
    d["t"], d["o"] = rng.uniform(0.5, 2, n), rng.normal(0, 0.3, n)
    d["cluster"] = rng.integers(0, 25, n)
    eta = 0.2 * d.x + d.gb + 0.8 * d.gc + 0.5 * d.smoker
    d["y"] = rng.poisson(np.exp(1 + eta) * rng.gamma(3, 1 / 3, n))
    d["zeros"] = d.y * (rng.random(n) > 0.3)
    d["ill"] = (eta + rng.logistic(size=n) > 1).astype(int)
    d["grade"] = np.digitize(eta + rng.logistic(size=n), [0, 1.5])
    d["time"] = np.exp(eta) * rng.weibull(1.5, n)
    return d


D = simulated()
X = D[["x", "gb", "gc", "smoker"]]
MODELS = [
    (Poisson(), "y"),
    (Poisson(cov="HC0"), "y"),
    (Poisson(alpha=2.0), "y"),
    (Poisson(solver="bfgs"), "y"),
    (mle.NegativeBinomialRegression(), "y"),
    (mle.ZeroInflatedPoissonRegression(), "zeros"),
    (mle.LogisticRegression(), "ill"),
    (mle.LogisticRegression(firth=True), "ill"),
    (mle.LogisticRegression(), "grade"),
    (mle.LogisticRegression(alpha=1.0), "grade"),
    (mle.ProbitRegression(), "ill"),
    (mle.WeibullRegression(), "time"),
    (mle.LinearRegression(), "time"),
    (mle.RidgeRegression(), "time"),
]


def change(model, rows, to, base):
    predict = getattr(model, "predict_proba", model.predict)
    gaps = (predict(rows.assign(**to)) - predict(rows.assign(**base))).mean(axis=0)
    return np.ravel(gaps)[-1]


def effect(table, name):
    """For several classes, the last one's."""
    pairs = zip(table.names, table.estimate, strict=True)
    return [value for label, value in pairs if label.split(":")[-1] == name][-1]


def assert_same(ours, expected):
    assert_allclose([ours.estimate, ours.se], [expected.estimate, expected.se], 1e-6)


@pytest.mark.parametrize(("model", "y"), MODELS, ids=str)
@pytest.mark.parametrize(
    "subset", ["x == x", "gb == 0", "smoker == 0", "gc == 1 and smoker == 0"]
)
def test_any_rows_group_the_dummies_as_the_fit_would(model, y, subset):
    model, rows = clone(model).fit(X, D[y]), X.query(subset)
    table = model.marginal_effects(rows, discrete=True)
    off = {"gb": 0, "gc": 0}
    assert_allclose(effect(table, "gb"), change(model, rows, off | {"gb": 1}, off))
    assert_allclose(
        effect(table, "smoker"), change(model, rows, {"smoker": 1}, {"smoker": 0})
    )
    assert "never 1 together: gb, gc\n" in f"{table}\n"


def test_without_an_intercept_a_subset_has_the_base_that_its_table_names():
    model = Poisson(fit_intercept=False).fit(X, D.y)
    rows, off = X[X.gb == 0], {"gb": 0, "gc": 0}
    table = model.marginal_effects(rows, discrete=True)
    assert_allclose(effect(table, "gb"), change(model, rows, off | {"gb": 1}, off))
    rows = X[X.gc == 1]
    table = model.marginal_effects(rows, discrete=True)
    assert "Its base is gb" in table
    assert_allclose(effect(table, "gc"), change(model, rows, {}, off | {"gb": 1}))


def test_a_timestamp_does_not_hide_the_factor():
    stamped = X.assign(x=1.7e9 + 1e4 * X.x)
    ours, expected = (
        Poisson().fit(A, D.y).marginal_effects(A[A.gc == 1], discrete=True)
        for A in (stamped, X)
    )
    assert_allclose(ours.estimate[1:], expected.estimate[1:], 1e-6)


def test_a_subset_is_refused_if_the_fit_cannot_tell_and_the_cure_works():
    far = X.assign(x=1e10 + X.x)
    model, chosen = Poisson().fit(far, D.y), far.gc == 1
    with pytest.raises(mle.InputError, match="Pass all the rows"):
        model.marginal_effects(far[chosen], discrete=True)
    table = model.marginal_effects(far, discrete=True, sample_weight=chosen)
    expected = change(model, far[chosen], {"gb": 1, "gc": 0}, {"gc": 0})
    assert_allclose(effect(table, "gb"), expected, 1e-5)


def test_a_wide_ridge_has_its_slopes_as_effects():
    wide = np.eye(6, 9)
    model = mle.RidgeRegression().fit(wide, np.arange(6.0))
    table = model.marginal_effects(wide[:2], discrete=True)
    assert_allclose(table.estimate, model.coef_, atol=1e-12)


@pytest.mark.parametrize("kind", [int, float, bool])
@pytest.mark.parametrize("subset", ["x == x", "g == 'c'", "smoker == 0"])
def test_a_formula_groups_its_dummies_as_a_factor(kind, subset):
    frame = D.astype({"gb": kind, "gc": kind})
    ours, expected = (
        Poisson()
        .fit_formula(f"y ~ {terms} + smoker", frame)
        .marginal_effects(frame.query(subset), discrete=True)
        for terms in ("x * (gb + gc)", "x * g")
    )
    assert_same(ours, expected)


def test_a_dummy_for_every_level_has_the_first_as_its_base():
    ours, expected = (
        Poisson().fit_formula(text, D).marginal_effects(D, discrete=True)
        for text in ("y ~ 0 + x + ga + gb + gc", "y ~ x + g")
    )
    assert_same(ours, expected)
    assert "Its base is ga" in ours


@pytest.mark.parametrize(
    "call", ["predict", "residuals", "score", "likelihood", "formula_data"]
)
def test_an_offset_term_does_not_stand_in_for_the_offset_vector(call):
    model = Poisson().fit_formula("y ~ x + offset(np.log(t))", D, offset=D.o.to_numpy())
    with pytest.raises(mle.InputError, match="Pass offset="):
        getattr(model, call)(D)
    mean = np.exp(model.intercept_ + model.coef_[0] * D.x + D.o) * D.t
    assert_allclose(model.residuals(D, kind="response", offset=D.o), D.y - mean)


def test_offset_is_added_to_the_terms_whatever_else_the_frame_holds():
    model = Poisson().fit_formula("y ~ x + z + offset(np.log(z))", D)
    mean = np.exp(model.intercept_ + D[["x", "z"]] @ model.coef_) * D.z
    for frame in D, D[["x", "z"]]:
        assert_allclose(model.predict(frame, offset=0), mean)
    made, _, more = model.formula_data(D)
    assert_allclose(model.predict(made, **more), mean)
    assert_allclose(model.predict(made[:5], offset=more["offset"][:5]), mean[:5])


@pytest.mark.parametrize("more", [{}, {"offset": 0}])
@pytest.mark.parametrize("columns", [["x"], ["x", "z"]])
def test_an_offset_term_needs_its_column(columns, more):
    model = Poisson().fit_formula("y ~ x + offset(np.log(t))", D)
    with pytest.raises(mle.InputError, match="no column 't'"):
        model.predict(D[columns], **more)


@pytest.mark.parametrize(("role", "term"), [("exposure", "np.log(z)"), ("offset", "z")])
def test_a_variable_acts_through_the_exposure_or_offset_that_it_is(role, term):
    model = Poisson().fit_formula("y ~ x + z", D, **{role: "z"})
    table, h = model.marginal_effects(D), 1e-5
    slope = change(model, D, {"z": D.z + h}, {"z": D.z - h}) / (2 * h)
    assert_allclose(effect(table, "z"), slope, 1e-6)
    as_term = Poisson().fit_formula(f"y ~ x + z + offset({term})", D)
    assert_same(table, as_term.marginal_effects(D))
    held = model.marginal_effects(D, **{role: D.z})  # a vector stays as it is
    assert_allclose(effect(held, "z"), model.coef_[1] * model.predict(D).mean())


def test_a_dummy_that_is_the_offset_too():
    model = Poisson().fit_formula("y ~ x + smoker", D, offset="smoker")
    table = model.marginal_effects(D, discrete=True)
    assert_allclose(table.estimate[1], change(model, D, {"smoker": 1}, {"smoker": 0}))


@pytest.mark.parametrize(("role", "name"), [("exposure", "t"), ("sample_weight", "w")])
def test_vectors_that_were_not_named_are_asked_for(role, name):
    named = Poisson().fit_formula("y ~ x", D, **{role: name})
    vector = {role: D[name]}
    model = Poisson().fit_formula("y ~ x", D, **vector)
    with pytest.raises(mle.InputError, match=f"Pass {role}="):
        model.marginal_effects(D)
    with pytest.raises(mle.InputError, match=f"Pass {role}="):
        mle.sampling_distribution(model, D, **STUDY)
    assert_same(model.marginal_effects(D, **vector), named.marginal_effects(D))
    ones = model.marginal_effects(D, **{role: np.ones(len(D))})
    assert_allclose(ones.estimate, model.coef_ * model.predict(D).mean())


def test_a_simulation_draws_each_row_as_often_as_its_frequency():
    model = Poisson().fit_formula("y ~ x", D, sample_weight="w", exposure="t")
    plain = Poisson().fit(D[["x"]], D.y, D.w, exposure=D.t)
    long = D.loc[D.index.repeat(D.w)]
    expected = mle.sampling_distribution(plain, long[["x"]], exposure=long.t, **STUDY)
    for study in (
        mle.sampling_distribution(model, D, **STUDY),
        mle.sampling_distribution(model, D, sample_weight=D.w, **STUDY),
        mle.sampling_distribution(model, {k: D[k].to_numpy() for k in D}, **STUDY),
        mle.sampling_distribution(
            plain, D[["x"]], sample_weight=D.w, exposure=D.t, **STUDY
        ),
    ):
        assert_allclose(study.cramer_rao, model.result_.se**2, 1e-6)
        assert_allclose(study.estimates, expected.estimates, 1e-6)


@pytest.mark.parametrize("weighting", ["precision", "sampling"])
def test_a_simulation_with_other_weights_has_the_variance_of_theory(weighting):
    frame = D.assign(w=D.t**4)
    model = mle.LinearRegression(weighting=weighting)
    model.fit_formula("time ~ x", frame, sample_weight="w")
    study = mle.sampling_distribution(model, frame, **STUDY | {"n_sim": 600})
    Z = np.column_stack([np.ones(len(D)), D.x])
    w, noise = (frame.w / frame.w.mean()).to_numpy(), study.truth[-1] ** 2
    precision = (w if weighting == "precision" else np.ones(len(w))) / noise
    A = np.linalg.solve(Z.T * w @ Z, Z.T * w)  # the estimate is Ay
    assert_allclose(study.variance[:2], A**2 @ (1 / precision), 0.2)
    assert_allclose(study.cramer_rao[:2], np.diag(np.linalg.inv(Z.T * precision @ Z)))


def test_a_simulation_refits_with_the_clusters():
    model = Poisson(cov="cluster").fit_formula("y ~ x", D, groups="cluster")
    expected = mle.sampling_distribution(Poisson().fit_formula("y ~ x", D), D, **STUDY)
    for more in {}, {"groups": D.cluster}:
        study = mle.sampling_distribution(model, D, **more, **STUDY)
        assert_allclose(study.estimates, expected.estimates, 1e-6)


def test_a_simulation_refuses_what_it_cannot_draw():
    model = mle.WeibullRegression().fit_formula("time ~ x", D)
    with pytest.raises(mle.InputError, match="takes no event"):
        mle.sampling_distribution(model, D, event=D.ill, **STUDY)
    with pytest.raises(mle.InputError, match="The limit is"):
        mle.sampling_distribution(model, D, sample_weight=D.w * 10**7, **STUDY)
    with pytest.raises(mle.InputError, match="takes no sample_weight"):
        normal = mle.distributions.Normal(mu=0, sigma=1)
        mle.sampling_distribution(normal, n=3, sample_weight=[1, 2, 3], **STUDY)


def test_routing_follows_the_options_after_a_request():
    with sklearn.config_context(enable_metadata_routing=True):
        model = Poisson().set_fit_request(sample_weight=True).set_params(cov="cluster")
        ours, expected = (
            cross_val_score(m, X, D.y, params={"groups": D.cluster}, cv=GroupKFold(2))
            for m in (model, Poisson())
        )
        assert_allclose(ours, expected)
        requests = (
            clone(model).set_params(cov="HC0").get_metadata_routing().fit.requests
        )
        assert requests["sample_weight"] is True and requests["groups"] is False
        model.set_fit_request(groups="site").set_params(cov="HC0")
        assert clone(model).get_metadata_routing().fit.requests["groups"] == "site"


def test_the_documented_auc_of_a_declared_order():
    labels = pd.Categorical.from_codes(D.ill, ["control", "case"])
    frame = D.assign(status=labels)
    model = mle.LogisticRegression().fit_formula("status ~ x + g", frame)
    auc = get_scorer("roc_auc")(model, frame, frame.status == model.classes_[1])
    assert auc == roc_auc_score(D.ill, model.predict_proba(frame)[:, 1]) > 0.5
