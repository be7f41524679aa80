"""The regressions in scikit-learn's tools."""

import numpy as np
import pytest
import sklearn
from numpy.testing import assert_allclose
from simulated import BINOMIALS, ORDINALS, REGRESSIONS, regression
from sklearn.base import clone
from sklearn.exceptions import UnsetMetadataPassedError
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import scratchmle as mle
from scratchmle.base.supervised import r2_score


class WholeCounts:
    """scikit-learn's checks fit fractional y, which these two models refuse: round it."""

    def fit(self, X, y, sample_weight=None):
        if y is not None and np.asarray(y).dtype.kind in "fO":
            y = np.round(np.asarray(y, dtype=float))
        return super().fit(X, y, sample_weight)


class RoundedNegativeBinomial(WholeCounts, mle.NegativeBinomialRegression):
    pass


class RoundedZeroInflated(WholeCounts, mle.ZeroInflatedPoissonRegression):
    pass


class BinomialOutOfMany(mle.BinomialRegression):
    """scikit-learn's checks pass no trials, so these rows are each out of 1,000."""

    def fit(self, X, y, sample_weight=None):
        return super().fit(X, y, sample_weight, trials=1000)

    def predict(self, X):
        return 1000 * super().predict(X)

    score = r2_score


class RoundedBinomial(WholeCounts, BinomialOutOfMany):
    pass


ESTIMATORS = [
    mle.LinearRegression(),
    mle.RidgeRegression(),
    mle.LogisticRegression(alpha=0.01),
    mle.ProbitRegression(alpha=0.01),
    mle.PoissonRegression(alpha=0.01),
    RoundedNegativeBinomial(alpha=0.01),
    RoundedZeroInflated(alpha=0.01),
    mle.WeibullRegression(alpha=0.01),
    RoundedBinomial(alpha=0.01),
    mle.GammaRegression(alpha=0.01),
    mle.OrdinalRegression(alpha=0.01),
]


def cannot_apply(estimator):
    """The checks whose data has no maximum likelihood estimate."""
    wide = "check_sample_weight_equivalence_on_dense_data"
    if isinstance(estimator, mle.LinearRegression):
        return {wide: "it has more columns than rows, so no unique fit"}
    if isinstance(estimator, mle.OrdinalRegression):
        return {"check_classifiers_classes": "its labels are text with no order"}
    if isinstance(estimator, mle.WeibullRegression | mle.GammaRegression):
        exact = [
            wide,
            "check_sample_weights_shape",
            "check_sample_weights_not_overwritten",
        ]
        return dict.fromkeys(
            exact, "its columns fit y exactly, so the shape is infinite"
        )
    return {}


@pytest.mark.filterwarnings("ignore::scratchmle.BoundaryWarning")
@parametrize_with_checks(
    ESTIMATORS, expected_failed_checks=cannot_apply, xfail_strict=True
)
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("name", REGRESSIONS)
def test_pipeline_search_and_cross_validation(name):
    make, X, y, _ = regression(name)
    if name in BINOMIALS:  # one trial a row
        y = np.minimum(y, 1)
    pipeline = make_pipeline(StandardScaler(with_std=False), make())
    step = pipeline.steps[-1][0]
    option, values = "fit_intercept", [True, False]
    if name in ORDINALS:
        option, values = "alpha", [0, 1]
    grid = {f"{step}__{option}": values}
    search = GridSearchCV(pipeline, grid, error_score="raise").fit(X, y)
    scores = cross_val_score(clone(make()), X, y, error_score="raise")
    assert search.cv_results_["mean_test_score"][0] == pytest.approx(scores.mean())


@pytest.mark.parametrize(
    "family", [mle.distributions.Weibull, mle.distributions.MultivariateNormal]
)
def test_distributions_cross_validate_by_log_density(family):
    x = mle.distributions.Weibull(2, 1).sample(100, seed=0)[:, None]
    scores = cross_val_score(make_pipeline(family()), x, cv=2, error_score="raise")
    assert scores[0] == pytest.approx(family().fit(x[50:]).logpdf(x[:50]).mean())


def test_metadata_routing():
    make, X, y, more = regression("poisson")
    weights, folds = np.arange(len(y)) % 3, list(KFold(3).split(X))

    def by_hand(**more):
        return [
            make()
            .fit(X[train], y[train], **{k: v[train] for k, v in more.items()})
            .score(X[test], y[test], **{k: v[test] for k, v in more.items()})
            for train, test in folds
        ]

    def scores(model, **more):
        return cross_val_score(model, X, y, cv=folds, params=more, error_score="raise")

    with sklearn.config_context(enable_metadata_routing=True):
        assert_allclose(scores(make_pipeline(StandardScaler(), make())), by_hand())
        assert_allclose(
            scores(make_pipeline(StandardScaler(), make()), **more), by_hand(**more)
        )
        search = GridSearchCV(make(), {"alpha": [0]}, cv=folds, error_score="raise")
        assert_allclose(search.fit(X, y, **more).best_score_, np.mean(by_hand(**more)))

        with pytest.raises(UnsetMetadataPassedError):
            scores(make(), sample_weight=weights)
        model = (
            make()
            .set_fit_request(sample_weight=True)
            .set_score_request(sample_weight=True)
        )
        assert_allclose(
            scores(model, sample_weight=weights), by_hand(sample_weight=weights)
        )
        with pytest.raises(mle.InputError, match="takes no event"):
            model.set_fit_request(event=True)
        groups = np.arange(len(y)) % 30
        for cov in "hessian", "cluster":
            cv = GroupKFold(3)
            assert np.isfinite(
                cross_val_score(make(cov=cov), X, y, cv=cv, params={"groups": groups})
            ).all()


def test_a_search_without_routing_names_the_cure():
    make, X, y, more = regression("poisson")
    with pytest.raises(mle.InputError, match="enable_metadata_routing"):
        GridSearchCV(make(), {"alpha": [0]}, error_score="raise").fit(X, y, **more)
