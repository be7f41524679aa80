"""The accuracy report of a classifier."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from simulated import gaussian_classes
from sklearn.metrics import cohen_kappa_score, precision_score, recall_score

import scratchmle as mle
from scratchmle import GaussianClassifier, InputError


def test_the_accuracy_report_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    truth, weights = rng.integers(1, 5, size=200), rng.integers(3, size=200)
    predicted = np.where(rng.random(200) < 0.6, truth, rng.integers(5, size=200))
    report = mle.accuracy_report(truth, predicted, weights, unclassified=0)
    same = {"sample_weight": weights, "labels": [1, 2, 3, 4], "average": None}
    assert_allclose(report.producers, recall_score(truth, predicted, **same))
    assert_allclose(report.users, precision_score(truth, predicted, **same))
    assert_allclose(
        report.kappa, cohen_kappa_score(truth, predicted, sample_weight=weights)
    )
    assert "(none)" in repr(report)
    assert np.isnan(mle.accuracy_report([1, 2], [1, 1]).users[1])
    with pytest.raises(InputError, match="another type"):
        mle.accuracy_report([1, 2], ["1", "2"])


def test_a_class_that_the_fit_never_saw_counts_as_wrong():
    X, y = gaussian_classes()
    model = GaussianClassifier().fit(X[y > 0], y[y > 0])
    assert model.score(X, y) == np.mean(model.predict(X) == y)
