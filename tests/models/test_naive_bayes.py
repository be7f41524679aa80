import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from shared_files import expected_case, tutorial_data
from simulated import word_counts
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import scratchmle as mle
from scratchmle import InputError, MultinomialNaiveBayes, NoMaximumError

each_form = pytest.mark.parametrize("form", [np.array, sparse.csr_array])


def test_sms_spam(backend):
    case, frame = expected_case("sms_naive_bayes")
    train, test = frame[frame.train == 1], frame[frame.train == 0]
    words = CountVectorizer(token_pattern="[A-Za-z0-9]+")
    model = make_pipeline(words, MultinomialNaiveBayes(backend=backend))
    model.fit(train.text, train.spam)
    expected = case["results"]["multinomial"]
    report = mle.accuracy_report(test.spam, model.predict(test.text))
    assert report.confusion.tolist() == expected["confusion"]
    assert_allclose(report.kappa, expected["kappa"])
    assert_allclose(
        model.predict_proba(test.text)[:5], expected["posterior_first5"], 1e-9
    )


def test_every_format_agrees_with_scikit_learn(backend):
    X, y = word_counts()
    weights = np.arange(len(y)) % 3
    theirs = MultinomialNB(alpha=0.5).fit(X, y, weights)
    formats = ["csr", "csc", "coo", "lil", "dok", "bsr"]
    wide = sparse.csr_array(X)
    wide.indices, wide.indptr = wide.indices.astype("i8"), wide.indptr.astype("i8")
    for held in [
        *(X.tolist(), X.astype("u1"), X.astype("f4"), pd.DataFrame(X), wide),
        *(sparse.csr_matrix(X, dtype="i2"), pd.DataFrame(X).astype("Sparse[int]")),
        *(sparse.coo_array(X).asformat(name) for name in formats),
    ]:
        ours = MultinomialNaiveBayes(alpha=0.5, backend=backend).fit(held, y, weights)
        assert_allclose(ours.feature_log_prob_, theirs.feature_log_prob_, rtol=1e-12)
        assert_allclose(ours.predict_proba(held), theirs.predict_proba(X), rtol=1e-10)
        assert_array_equal(ours.predict(held), theirs.predict(X))


@each_form
def test_weights_are_frequencies_in_any_order(form, backend):
    X, y = word_counts(K=4)
    rng = np.random.default_rng(1)
    weights = rng.integers(4, size=len(y)) * (y != 1)
    rows = rng.permutation(np.repeat(np.arange(len(y)), weights))
    weighted = MultinomialNaiveBayes(backend=backend).fit(form(X), y, weights)
    repeated = MultinomialNaiveBayes().fit(X[rows], y[rows])
    assert_allclose(weighted.predict_proba(X), repeated.predict_proba(X), rtol=1e-12)


def test_a_table_too_large_to_make_dense(backend):
    n = 1_000_000  # 8 TB
    X, y = sparse.eye_array(n), np.arange(n) % 2
    assert MultinomialNaiveBayes(backend=backend).fit(X, y).score(X, y) == 1


@each_form
def test_without_smoothing_an_unseen_word_rules_a_class_out(form, backend):
    model = MultinomialNaiveBayes(alpha=0, backend=backend)
    model.fit(form([[3, 1, 0, 0], [1, 0, 1, 0]]), ["a", "b"])
    proba = model.predict_proba(form([[1, 0, 0, 0], [99, 0, 1, 0], [0, 0, 0, 0]]))
    assert_allclose(proba, [[0.6, 0.4], [0, 1], [0.5, 0.5]])
    assert "x1" in model.summary()
    for row, words in [([1, 1, 1, 0], "'x1', 'x2'"), ([1, 1, 0, 1], "see 'x3'")]:
        with pytest.raises(InputError, match=rf"row 1 .*{words}.*alpha=1\.0"):
            model.predict(form([[1, 0, 0, 0], row]))
    with pytest.raises(NoMaximumError, match="'b' hold no words"):
        model.fit(form([[1, 1], [0, 0]]), ["a", "b"])


@each_form
@pytest.mark.parametrize("K", [2, 3])
@pytest.mark.parametrize("bad", [-1, np.nan, np.inf])
def test_a_bad_count_is_named(form, K, bad, backend):
    X, y = word_counts(K=K)
    model = MultinomialNaiveBayes(backend=backend).fit(X, y)
    X = X.astype(float)
    X[5, 2] = bad
    for call in (
        model.predict,
        lambda X: model.fit(X, y),
        lambda X: model.fit(X, y, y),
    ):
        with pytest.raises(InputError, match=r"'x2' .* row 5"):
            call(form(X))


def test_passes_scikit_learns_checks():
    with pytest.warns(UserWarning, match="does not inherit"):
        check_estimator(MultinomialNaiveBayes(), on_skip=None)


def test_grid_search_summary_and_pickle():
    austen = tutorial_data("austen")
    pipeline = make_pipeline(CountVectorizer(), MultinomialNaiveBayes(priors="equal"))
    search = GridSearchCV(pipeline, {"multinomialnaivebayes__alpha": [0.3, 1]}, cv=3)
    words, model = search.fit(austen.text, austen.novel).best_estimator_
    assert search.best_score_ > 0.6
    assert "darcy" in model.summary(words.get_feature_names_out())

    X, y = word_counts(n=20_000)
    saved = pickle.dumps(model.fit(X, y))
    assert len(saved) < 3_000
    assert_array_equal(pickle.loads(saved).predict_proba(X), model.predict_proba(X))


def test_a_telling_word_is_not_merely_common():
    counts = pd.DataFrame(
        {"the": [600, 500], "and": [400, 500], "Emma": [20, 0], "Anne": [0, 20]}
    )
    summary = mle.MultinomialNaiveBayes().fit(counts, ["a", "b"]).summary()
    (line,) = (row for row in summary.splitlines() if row.startswith("telling word 1"))
    assert line.split()[-2:] == ["Emma", "Anne"]
