"""GaussianMixture's estimates, its search and what it refuses."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from mixtures import TWO, faithful, simulated
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from shared_files import analysis, tutorial_data
from sklearn import mixture as peer
from sklearn.model_selection import GridSearchCV

import scratchmle as mle
from scratchmle.distributions import GaussianMixture, MultivariateNormal, Normal
from scratchmle.distributions.mixture import passes


def assert_same_fit(one, other, rtol=1e-7):
    assert_allclose(one.result_.params, other.result_.params, rtol)
    assert_allclose(one.result_.se, other.result_.se, rtol)
    assert one.result_.loglik == pytest.approx(other.result_.loglik, rel=1e-12)


def never_falls(trace):
    return (np.diff(trace.loglik) > -1e-12 * np.abs(trace.loglik[1:])).all()


# ---- The answer


@pytest.mark.parametrize("name", ["faithful_mixture_1d", "faithful_mixture_2d"])
def test_matches_mclust(name, backend):
    case, frame = analysis(name)
    fit = GaussianMixture(**case["options"], backend=backend).fit(
        frame[case["columns"]]
    )
    assert fit.backend_ == backend
    assert fit.result_.loglik == pytest.approx(case["loglik"], rel=1e-9)
    assert_allclose(fit.weights_, case["weights"], 1e-5)
    assert_allclose(fit.means_, case["means"], 1e-5)


def test_matches_scikit_learn_on_iris():
    X = tutorial_data("iris").select_dtypes("number").to_numpy()
    ours = GaussianMixture(3).fit(X)
    theirs = peer.GaussianMixture(
        3, tol=1e-14, reg_covar=0, max_iter=500, random_state=0
    )
    order = theirs.fit(X).means_[:, 0].argsort()
    assert_allclose(ours.covariances_, theirs.covariances_[order], atol=1e-6)
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X)[:, order], atol=1e-5)
    assert_array_equal(order[ours.predict(X)], theirs.predict(X))
    assert ours.result_.bic == pytest.approx(theirs.bic(X))


def test_each_step_of_em_is_scikit_learns(backend):
    X = faithful()
    start = {
        "weights": [0.3, 0.7],
        "means": [[2, 60], [3, 70]],
        "covariances": [np.cov(X.T)] * 2,
    }
    ours = GaussianMixture(2, start=start, n_steps=3, backend=backend).fit(X)
    theirs = peer.GaussianMixture(
        2,
        weights_init=start["weights"],
        means_init=start["means"],
        precisions_init=np.linalg.inv(start["covariances"]),
        reg_covar=0,
        max_iter=3,
    )
    with pytest.warns(UserWarning, match="did not converge"):
        theirs.fit(X)
    assert_allclose(ours.covariances_, theirs.covariances_, 1e-11)
    assert ours.result_.trace.stages == ["EM"] * 4
    assert not ours.result_.converged and np.isnan(ours.result_.se).all()


def test_one_component_is_a_normal():
    X = faithful()
    assert_same_fit(GaussianMixture(1).fit(X), MultivariateNormal().fit(X))


@pytest.mark.parametrize("solver", ["em", "newton", "bfgs", "gradient"])
def test_every_solver_reaches_the_same_peak(solver):
    fit = GaussianMixture(2, solver=solver).fit(faithful())
    assert_same_fit(fit, GaussianMixture(2).fit(faithful()), 1e-6)
    assert never_falls(fit.result_.trace)
    assert (set(fit.result_.trace.stages) == {"EM"}) == (solver == "em")


def test_too_few_steps_is_an_error_and_no_lower_peak():
    with pytest.raises(mle.ConvergenceError, match="max_iter"):
        GaussianMixture(3, solver="em", max_iter=5).fit(faithful())


@pytest.mark.parametrize("seed", range(8))
def test_the_trace_is_true_and_never_falls(seed):
    X = simulated(seed, 150, K=3, d=1 + seed % 3, apart=2)
    fit = GaussianMixture(3).fit(X)
    trace, likelihood = fit.result_.trace, fit.likelihood(X)
    assert never_falls(trace) and trace.stages[0] == "EM"
    assert_allclose(
        [likelihood.value(theta) for theta in trace.params], trace.loglik, 1e-10
    )
    assert_allclose(trace.params[-1], fit.result_.params, 1e-12)
    assert (np.diff(fit.means_[:, 0]) > 0).all()


def test_verbose_prints_the_trace_once(capsys):
    fit = GaussianMixture(2, verbose=True).fit(faithful())
    assert capsys.readouterr().out.strip() == repr(fit.result_.trace).strip()


def test_the_order_of_a_start_changes_nothing():
    X = simulated(0, 200, K=3, d=2, apart=6)
    fit = GaussianMixture(3).fit(X)
    for order in [1, 2, 0], [2, 1, 0]:
        means = fit.means_[order]
        assert_same_fit(GaussianMixture(3, start={"means": means}).fit(X), fit)


def test_the_search_finds_what_one_start_misses():
    """Nine clusters on a grid: EM from random rows leaves some merged and others split."""
    centres = 8.0 * np.array(list(np.ndindex(3, 3)))
    X = np.repeat(centres, 40, axis=0) + np.random.default_rng(0).normal(size=(360, 2))
    best = GaussianMixture(9, start={"means": centres}).fit(X).result_.loglik
    poor = {"means": X[[0, 1, 40, 41, 80, 120, 160, 200, 320]]}
    assert GaussianMixture(9, start=poor).fit(X).result_.loglik < best - 10
    for seed in range(3):
        assert GaussianMixture(9, seed).fit(X).result_.loglik == pytest.approx(best)


# ---- The same data, held in another way


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(
    ("unit", "offset"), [([1e-40, 1e50], [0, 0]), ([3, 1e-3], [1e7, -2e4])]
)
def test_units_and_offsets_change_nothing(seed, unit, offset):
    X = simulated(seed, 90, K=2, d=2, apart=2)  # with a spare component: many peaks
    plain, moved = (GaussianMixture(3).fit(Z) for Z in (X, X * unit + offset))
    assert_allclose((moved.means_ - offset) / unit, plain.means_, atol=1e-6)
    assert_allclose(
        moved.covariances_ / np.outer(unit, unit), plain.covariances_, atol=1e-6
    )
    assert_allclose(moved.result_.se[:2], plain.result_.se[:2], 1e-5)
    shift = len(X) * np.log(unit).sum()
    assert moved.result_.loglik + shift == pytest.approx(plain.result_.loglik, abs=1e-5)


def test_a_timestamp_keeps_its_digits(backend):
    x = faithful()[:, 1]
    plain, late = (GaussianMixture(2, backend=backend).fit(x + t) for t in (0, 1.7e12))
    assert_allclose(late.covariances_, plain.covariances_, 1e-9)
    assert_allclose(late.result_.se, plain.result_.se, 1e-9)


@pytest.mark.parametrize("n", [80, 4500])
@pytest.mark.parametrize("digits", [1, 12])
def test_the_order_of_rows_changes_nothing(n, digits):
    X = simulated(1, n, K=2 if n < 100 else 3, d=3, apart=2).round(digits)
    shuffled = np.random.default_rng(0).permutation(X)
    assert_same_fit(GaussianMixture(3).fit(shuffled), GaussianMixture(3).fit(X))


@pytest.mark.parametrize("n", [80, 7000])
def test_frequencies_are_repeated_rows(n):
    X, times = simulated(2, n, K=2 if n < 100 else 3, d=2, apart=2), np.arange(n) % 4
    weighted = GaussianMixture(3).fit(X, sample_weight=times)
    assert_same_fit(weighted, GaussianMixture(3).fit(np.repeat(X, times, axis=0)))
    assert weighted.result_.n == times.sum()


def test_huge_frequencies_and_tiny_sampling_weights():
    X = faithful()
    plain = GaussianMixture(2).fit(X).result_
    many = GaussianMixture(2).fit(X, sample_weight=np.full(len(X), 1e10)).result_
    assert_allclose([many.params, many.se * 1e5], [plain.params, plain.se], 1e-7)
    tiny = GaussianMixture(2).fit(X, sample_weight=np.full(len(X), 1e-9))
    assert_same_fit(tiny, GaussianMixture(2, cov="HC0").fit(X))


def test_any_container_gives_the_same_fit_and_is_left_alone():
    x = faithful()[:, 1]
    plain, frozen = GaussianMixture(2).fit(x.copy()), np.asfortranarray(x[:, None])
    frozen.flags.writeable = False
    kinds = [list(x), x.astype("i2"), x.astype("f4"), x.astype(object), frozen]
    kinds += [pd.Series(x, dtype="Int64"), pl.Series(x), pl.DataFrame({"x": x})]
    for held in kinds:
        fit = GaussianMixture(2).fit(held)
        assert_same_fit(fit, plain)
        assert_allclose(fit.predict_proba(held), plain.predict_proba(x), 1e-9)
    assert plain.means_.shape == (2, 1) and plain.covariances_.shape == (2, 1, 1)
    assert_same_fit(pickle.loads(pickle.dumps(plain)), plain)


@pytest.mark.parametrize("gap", [1e3, 1e8])
def test_clusters_that_are_far_apart_are_each_a_normal(gap, backend):
    rng = np.random.default_rng(0)
    near, far = rng.normal(size=(30, 2)), gap + rng.normal(size=(20, 2))
    fit = GaussianMixture(2, backend=backend).fit(np.vstack([far, near]))
    alone = [MultivariateNormal().fit(rows) for rows in (near, far)]
    assert_allclose(fit.covariances_, [one.covariance_ for one in alone], 1e-6)
    assert_allclose(
        fit.result_.se[1:5], np.ravel([one.result_.se[:2] for one in alone]), 1e-6
    )


def test_nearly_collinear_columns_are_only_a_change_of_coordinates(backend):
    X, A = faithful(), np.array([[1, 1], [0, 1e-5]])
    plain, mixed = (GaussianMixture(2, backend=backend).fit(Z) for Z in (X, X @ A))
    assert_allclose(mixed.weights_, plain.weights_, 1e-6)
    assert mixed.result_.se[0] == pytest.approx(plain.result_.se[0], rel=1e-5)


# ---- Many rows


def test_many_rows_are_read_only_a_few_times(monkeypatch):
    X, reads = simulated(0, 40_000, K=3, d=4, apart=3), []
    e_step = passes.NumpyPasses.e_step

    def counted(self, mixture):
        reads.append(len(self.X))
        return e_step(self, mixture)

    monkeypatch.setattr(passes.NumpyPasses, "e_step", counted)
    ours = GaussianMixture(3, backend="numpy").fit(X)
    assert reads.count(len(X)) <= 12 and sorted(set(reads))[-2] <= 2200
    theirs = peer.GaussianMixture(3, tol=1e-12, reg_covar=0, random_state=0).fit(X)
    assert ours.score(X) == pytest.approx(theirs.score(X), rel=1e-10)
    assert never_falls(ours.result_.trace)


@pytest.mark.parametrize("place", [0, 40])
def test_a_subsample_does_not_miss_a_rare_cluster(place):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60_000, 2))
    X[:, 0] += np.repeat([-10, 10, place], [29_985, 30_000, 15])
    assert GaussianMixture(3).fit(X).weights_.min() * len(X) == pytest.approx(15)


# ---- Collapse


def test_an_outlier_is_named_and_each_cure_works():
    x = np.append(faithful()[:, 1], [5, 1e6])
    times = np.append(
        np.ones(272), [0, 1]
    )  # a row that does not count keeps its number
    told = (
        "collapses onto row 273, where x0 = 1000000.*n_components=1, or drop row 273 "
    )
    with pytest.raises(mle.NoMaximumError, match=told):
        GaussianMixture(2).fit(x, sample_weight=times)
    assert GaussianMixture(1).fit(x, sample_weight=times).result_.converged


@pytest.mark.parametrize("wild", [1e9, 1e30])
@pytest.mark.parametrize("K", [1, 2])
def test_a_wild_row_is_not_taken_for_collinearity(wild, K):
    with pytest.raises(mle.NoMaximumError, match="rop row 272 "):
        GaussianMixture(K).fit(np.vstack([faithful(), [wild, wild]]))


@pytest.mark.parametrize("noise", [0, 1e-16])
def test_ties_are_reported(noise):
    x = np.repeat([0.3, 0.9, 2.1], 20) * (1 + noise * (np.arange(60) % 3))
    with pytest.raises(mle.NoMaximumError, match=r"collapses onto rows .* where x0 = "):
        GaussianMixture(3).fit(x)


def test_a_regular_peak_is_kept_and_the_collapses_are_reported():
    x = np.append(faithful()[:, 1], [70] * 25)
    fit = GaussianMixture(3).fit(x)
    assert fit.covariances_.min() > 0.2  # x is in whole minutes
    assert "A component collapsed in" in fit.summary()


def test_a_start_that_collapses_says_so():
    x, start = faithful()[:, 1], {"means": [70, 96], "covariances": [100, 0.05]}
    for solver in "auto", "em", "newton", "bfgs":
        with pytest.raises(
            mle.NoMaximumError, match=r"component 1 .* x0 = 96"
        ) as caught:
            GaussianMixture(2, start=start, solver=solver).fit(x)
        assert never_falls(caught.value.trace)


def test_a_few_close_rows_inside_a_component_are_a_spurious_peak():
    x = np.append(faithful()[:, 1], 66.5 + np.array([0, 1e-5, 3e-5]))
    start = {"means": [54, 66.5, 80], "covariances": [34, 1e-8, 34]}
    with pytest.raises(mle.NoMaximumError, match="rows 272, 273, 274, a spurious peak"):
        GaussianMixture(3, start=start).fit(x)
    assert GaussianMixture(3).fit(x).covariances_.min() > 0.01


@pytest.mark.parametrize(("place", "count"), [(12, 3), (0.5, 40)])
def test_a_tight_cluster_is_regular_if_it_stands_apart_or_is_large(place, count):
    rng = np.random.default_rng(0)
    tight = place + 1e-4 * rng.normal(size=count)
    fit = GaussianMixture(2).fit(np.append(rng.normal(size=200), tight))
    assert fit.covariances_[1, 0, 0] == pytest.approx(tight.var(), rel=0.02)


def test_a_few_rows_in_line_are_a_spurious_peak_even_far_from_the_others():
    cloud = np.random.default_rng(0).normal(size=(50, 2))
    start = {"means": [[0, 0], [21, 21]], "covariances": [np.eye(2)] * 2}
    model = GaussianMixture(2, start=start)
    with pytest.raises(mle.NoMaximumError, match="rows 50, 51, 52, a spurious peak"):
        model.fit(np.vstack([cloud, [[20, 20], [21, 21.001], [22, 22]]]))
    model.fit(np.vstack([cloud, [[20, 20], [20, 20.001], [20.001, 20]]]))
    assert model.weights_[1] == pytest.approx(3 / 53)


@pytest.mark.parametrize("seed", range(12))
def test_dirty_data_gives_a_true_peak_or_a_cure_that_works(seed):
    X = simulated(seed, 30, K=2, d=1 + seed % 2, apart=3)
    X[: seed % 3 * 4] = X[0]
    X = X.round(seed % 4)
    try:
        fit = GaussianMixture(2 + seed % 5).fit(X)
    except mle.NoMaximumError as error:
        fit = GaussianMixture(int(str(error).split("Use n_components=")[1][0])).fit(X)
    again = peer.GaussianMixture(
        len(fit.weights_),
        weights_init=fit.weights_,
        means_init=fit.means_,
        precisions_init=np.linalg.inv(fit.covariances_),
        reg_covar=0,
        init_params="random",
        random_state=0,
    ).fit(X)
    assert_allclose(again.covariances_, fit.covariances_, 1e-5, 1e-9)
    assert np.linalg.eigvalsh(fit.covariances_).min() > 1e-6
    assert np.isfinite(fit.result_.se).all()


@pytest.mark.parametrize(
    ("X", "K", "told"),
    [
        ([1, 2, 3], 5, "only 3 distinct rows. Use n_components=1"),
        ([1, 1, 1, 2, 2, 2], 4, "only 2 distinct rows. Use n_components=1"),
        ([4, 4, 4], 1, "every value is the same"),
        (np.eye(3, 5), 2, "needs more than 5 rows"),
        ([4], 2, "every value is the same"),
        (np.c_[faithful(), np.ones(272)], 2, "'x2' are constant or collinear"),
        (np.c_[faithful(), faithful().sum(axis=1)], 2, "'x0', 'x1', 'x2' are constant"),
    ],
)
def test_too_little_variety(X, K, told):
    with pytest.raises(mle.NoMaximumError, match=told):
        GaussianMixture(K).fit(X)


@pytest.mark.parametrize(
    ("options", "X", "told"),
    [
        ({"n_components": 0}, None, "n_components must be a whole number"),
        ({"n_components": 2.5}, None, "n_components must be a whole number"),
        ({"n_components": 10**7}, None, "Use fewer components"),
        ({"seed": "a"}, None, "seed must be"),
        ({"n_starts": 0}, None, "n_starts must be"),
        ({"cov": "expected"}, None, "cov must be one of"),
        ({"start": [1, 2]}, None, "start must hold 5 numbers"),
        ({"start": [1.5, 50, 80, 1, 1]}, None, "above 0 and add up to 1"),
        ({"start": [0.5, 50, 80, 1, -1]}, None, "component 1 in start must be"),
        ({"start": {"weights": [0.5, 0.5]}}, None, "lacks 'means'"),
        ({"start": {"means": [1, 2, 3]}}, None, r"must have shape \(2, 1\)"),
        ({"order_like": [1]}, None, "order_like must hold 5 numbers"),
        ({}, [1, np.nan, 3], "NaN .* in row 1"),
        ({}, [], "empty"),
        ({}, ["a", "b"], "holds text"),
        ({}, [1, 2, 1e200], "Change its unit"),
        ({}, np.ones((2, 2, 2)), "must be a table"),
    ],
)
def test_bad_input_leaves_an_earlier_fit_alone(options, X, told):
    x = faithful()[:, 1]
    model = GaussianMixture(2, start=TWO).fit(x)
    before = model.result_
    with pytest.raises(mle.InputError, match=told):
        model.set_params(**{"start": None} | options).fit(x if X is None else X)
    assert model.result_ is before and model.predict([50, 90]).tolist() == [0, 1]


# ---- What a fitted mixture offers


def test_density_cdf_and_quantiles_of_one_column(backend):
    fit = GaussianMixture(2, backend=backend, start=TWO).fit(faithful()[:, 1])
    parts = stats.norm(fit.means_, np.sqrt(fit.covariances_[:, 0]))
    x = np.array([-100, 40, 66, 90, 130])
    assert_allclose(fit.pdf(x), fit.weights_ @ parts.pdf(x), 1e-11)
    assert_allclose(fit.cdf(x), fit.weights_ @ parts.cdf(x), 1e-11)
    q = np.array([1e-200, 0.01, 0.36, 0.5, 0.9])
    assert_allclose(fit.cdf(fit.ppf(q)), q, 1e-10)
    above = fit.weights_ @ parts.sf(fit.ppf(1 - 2.0**-45))
    assert above.item() == pytest.approx(2.0**-45, rel=1e-10, abs=0)
    assert (
        fit.ppf([0, 1]).tolist()
        == fit.ppf([[0], [1]]).ravel().tolist()
        == [-np.inf, np.inf]
    )
    assert fit.cdf([-np.inf, np.inf]).tolist() == [0, pytest.approx(1)]
    assert fit.logpdf([np.inf, 1e200]).tolist() == [-np.inf] * 2
    assert np.ndim(fit.pdf(60)) == np.ndim(fit.cdf(60)) == np.ndim(fit.ppf(0.5)) == 0
    assert fit.predict_proba([-1e6, 1e100]).sum(axis=1).tolist() == [1, 1]
    with pytest.raises(mle.InputError, match="too far from every component"):
        fit.predict([1e200])


def test_density_and_cdf_of_two_columns():
    frame = pd.DataFrame(faithful(), columns=["eruptions", "waiting"])
    fit = GaussianMixture(2).fit(frame)
    parts = list(map(stats.multivariate_normal, fit.means_, fit.covariances_))
    assert fit.pdf([3, 70]) == pytest.approx(
        fit.weights_ @ [p.pdf([3, 70]) for p in parts]
    )
    assert fit.cdf([4, 80]) == pytest.approx(
        fit.weights_ @ [p.cdf([4, 80]) for p in parts], abs=1e-4
    )
    assert fit.logpdf(frame).sum() == pytest.approx(fit.result_.loglik)
    for call, X, told in [
        (fit.ppf, 0.5, "no quantiles"),
        (fit.predict, frame[["waiting", "eruptions"]], "another order"),
        (fit.predict, [[1, 2, 3]], "expecting 2"),
        (fit.logpdf, [[1, np.nan]], "NaN"),
    ]:
        with pytest.raises(mle.InputError, match=told):
            call(X)
    with pytest.raises(mle.NotFittedError):
        GaussianMixture(2).predict(frame)


def test_samples_follow_the_mixture():
    one = GaussianMixture(2).fit(faithful()[:, 1])
    assert stats.kstest(one.sample(5000, seed=0), one.cdf).pvalue > 0.01
    two = GaussianMixture(2).fit(faithful())
    X = two.sample(20_000, seed=0)
    assert_array_equal(
        X, GaussianMixture(2).sample(20_000, 0, params=two.result_.params)
    )
    refit = GaussianMixture(2).fit(X).result_
    assert (np.abs(refit.params - two.result_.params) < 4 * refit.se).all()
    assert two.sample(0).shape == (0, 2)


def test_bic_and_cross_validation_choose_the_number_of_components():
    x = faithful()[:, 1]
    fits = [Normal().fit(x), *(GaussianMixture(K).fit(x) for K in (2, 3, 4))]
    assert mle.compare(fits, by="bic").best is fits[1]
    assert [fit.result_.k for fit in fits] == [2, 5, 8, 11]
    search = GridSearchCV(GaussianMixture(), {"n_components": [1, 2]}, cv=2)
    assert search.fit(faithful()).best_params_ == {"n_components": 2}
