"""An edit to a classifier's NumPy reference is what runs, and the fit says so."""

import pickle
from functools import partial

import numpy as np
import pytest
from machine import needs_kernels
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, special

import scratchmle as mle
from scratchmle.models import (
    classifier_twins,
    gaussian_classifier,
    naive_bayes,
    naive_bayes_checks,
    stumps,
)
from scratchmle.models.gaussian_classifier import Gaussians

KINDS = ["full", "pooled", "diagonal", "spherical"]
BOOST = partial(mle.AdaBoostClassifier, n_estimators=10)


def simulate(n_classes=3):
    rng = np.random.default_rng(1)
    y = np.arange(200) % n_classes
    return rng.poisson(rng.uniform(2, 6, (n_classes, 70))[y]).astype(float), y


def narrow(n_classes=3):
    X, y = simulate(n_classes)
    return X[:, :4], y


@pytest.fixture(autouse=True)
def forget_answers():
    """Each test asks its own build of the kernels, and leaves no verdict behind."""
    caches = [f for f in vars(classifier_twins).values() if hasattr(f, "cache_clear")]
    for cached in caches:
        cached.cache_clear()
    yield
    for cached in caches:
        cached.cache_clear()


def assert_edit_runs(make, X, y, edit):
    """Before the edit the kernel runs. After it, "auto" gives NumPy's new answer."""
    before = make().fit(X, y)
    assert before.backend_ == "cython"
    old = answers(before, X)
    edit()
    with pytest.warns(mle.SlowBackendWarning, match="disagree") as caught:
        model = make().fit(X, y)
    assert [warning.filename for warning in caught] == [__file__]
    assert model.backend_ == "numpy"
    new = answers(make(backend="numpy").fit(X, y), X)
    assert not np.allclose(new, old)
    assert_array_equal(answers(model, X), new)
    assert_array_equal(answers(pickle.loads(pickle.dumps(model)), X), new)


def answers(model, X):
    calls = [model.predict, model.predict_proba]
    if isinstance(model, mle.GaussianClassifier):
        calls.append(model.mahalanobis)
    return np.column_stack([call(X) for call in calls])


@pytest.mark.parametrize("n_classes", [2, 3, 5])
def test_unedited_twins_agree(n_classes, instruction_set):
    X, y = narrow(n_classes)
    models = [BOOST(criterion=criterion) for criterion in stumps.PURITY]
    models += [mle.GaussianClassifier(covariance=kind) for kind in KINDS]
    for model in models:
        assert model.fit(X, y).backend_ == "cython"
    for kind in (np.array, sparse.csr_array, sparse.coo_matrix):
        assert mle.MultinomialNaiveBayes().fit(kind(X), y).backend_ == "cython"


@pytest.mark.parametrize("criterion", ["gini", "error"])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_plain_python_twin_is_checked(n_classes, criterion, monkeypatch):
    model = BOOST(backend="python", criterion=criterion)
    assert model.fit(*narrow(n_classes)).backend_ == "python"
    monkeypatch.setitem(stumps.PURITY, criterion, entropy_purity)
    with pytest.warns(UserWarning, match="plain Python twin disagree"):
        assert model.fit(*narrow(n_classes)).backend_ == "python"


def entropy_purity(side):
    total = side.sum(axis=0)
    return total * (2 + special.xlogy(side / total, side / total).sum(axis=0))


def strictly_left(self, X):
    return X[:, self.feature] < np.floor(self.threshold)


def equal_votes(X, voters, n_classes, votes=stumps.numpy_votes):
    return votes(X, [stump._replace(vote=1.0) for stump in voters], n_classes)


def first_column_only(X, *rest, search=stumps.numpy_search):
    return search(X[:, :1], *rest)


STUMP_EDITS = {
    "purity": lambda patch: patch.setitem(stumps.PURITY, "gini", entropy_purity),
    "search": lambda patch: patch.setattr(stumps, "numpy_search", first_column_only),
    "votes": lambda patch: patch.setattr(stumps, "numpy_votes", equal_votes),
    "question": lambda patch: patch.setattr(stumps.Stump, "goes_left", strictly_left),
    "ties": lambda patch: patch.setattr(stumps, "TIE", 0.01),
    "autoreload": lambda patch: patch.setattr(
        stumps.gini_purity, "__code__", stumps.majority_purity.__code__
    ),
}


@needs_kernels
@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("edit", STUMP_EDITS)
def test_an_edited_stump_runs(edit, n_classes, monkeypatch):
    assert_edit_runs(BOOST, *narrow(n_classes), lambda: STUMP_EDITS[edit](monkeypatch))
    monkeypatch.undo()
    assert BOOST().fit(*narrow(n_classes)).backend_ == "cython"


@needs_kernels
def test_a_criterion_added_to_the_file_runs(monkeypatch):
    monkeypatch.setitem(stumps.PURITY, "entropy", entropy_purity)
    as_imported = classifier_twins._stump_definitions()
    monkeypatch.setattr(classifier_twins, "_AS_IMPORTED", as_imported)
    for _ in range(2):  # the second fit has the kept verdict
        with pytest.warns(mle.SlowBackendWarning):
            assert BOOST(criterion="entropy").fit(*narrow()).backend_ == "numpy"
    assert BOOST().fit(*narrow()).backend_ == "cython"


@needs_kernels
def test_a_patch_that_agrees_at_first_is_asked_again(monkeypatch):
    setting = {"purity": stumps.gini_purity}
    monkeypatch.setitem(stumps.PURITY, "gini", lambda side: setting["purity"](side))
    assert_edit_runs(BOOST, *narrow(), lambda: setting.update(purity=entropy_purity))


@needs_kernels
def test_unedited_stumps_are_asked_once(monkeypatch):
    pickle.dumps(BOOST().fit(*narrow()))  # pickling adds a name to the class Stump
    monkeypatch.delattr(classifier_twins, "_stump_answer")
    assert BOOST().fit(*narrow()).backend_ == "cython"


GAUSSIAN_EDITS = {
    "distances": lambda old: lambda self, X: np.sqrt(old(self, X)),
    "scores": lambda old: lambda *args: old(*args) / 2,
    "posteriors": lambda old: lambda self, X: old(self, X) ** 2,
    "winners": lambda old: lambda self, X, far: old(self, X[:, ::-1], far),
}


@needs_kernels
@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("method", GAUSSIAN_EDITS)
def test_an_edited_gaussian_runs(method, kind, n_classes, monkeypatch):
    edited = GAUSSIAN_EDITS[method](getattr(Gaussians, method))
    make = partial(mle.GaussianClassifier, covariance=kind)
    edit = partial(monkeypatch.setattr, Gaussians, method, edited)
    assert_edit_runs(make, *narrow(n_classes), edit)


@needs_kernels
def test_an_edit_outside_the_twins_keeps_the_kernel(monkeypatch):
    monkeypatch.setattr(gaussian_classifier, "constrain", lambda own, *_: 2 * own)
    X, y = narrow()
    model = mle.GaussianClassifier().fit(X, y)
    assert model.backend_ == "cython"
    assert_allclose(model.variances_[0], 2 * X[y == 0].var(axis=0))


@needs_kernels
@pytest.mark.parametrize(
    ("kind", "change"),
    [
        (np.array, lambda X: X > 0),
        (np.array, lambda X: X * np.arange(70)),  # fails on any other number of words
        (sparse.csr_array, lambda X: X.log1p()),
        (sparse.csc_matrix, lambda X: X.sign()),
    ],
)
def test_an_edited_word_count_runs(kind, change, monkeypatch):
    def edit(old=naive_bayes.word_totals):
        monkeypatch.setattr(
            naive_bayes, "word_totals", lambda X, *rest: old(change(X), *rest)
        )
        monkeypatch.delattr(naive_bayes_checks, "compiled_sums")  # nor may it predict

    X, y = simulate()
    assert_edit_runs(mle.MultinomialNaiveBayes, kind(X), y, edit)


@needs_kernels
@pytest.mark.parametrize(
    "make", [BOOST, mle.GaussianClassifier, mle.MultinomialNaiveBayes]
)
def test_asking_for_cython_gets_it_with_a_warning(make, monkeypatch):
    X, y = narrow()
    old = answers(make().fit(X, y), X)
    monkeypatch.setattr(stumps, "numpy_votes", equal_votes)
    monkeypatch.setattr(Gaussians, "scores", GAUSSIAN_EDITS["scores"](Gaussians.scores))
    monkeypatch.setattr(naive_bayes, "word_totals", lambda *_: np.ones((3, 4)))
    with pytest.warns(UserWarning, match="backend='cython' runs the compiled kernel"):
        model = make(backend="cython").fit(X, y)
    assert model.backend_ == "cython"
    assert_array_equal(answers(model, X), old)
