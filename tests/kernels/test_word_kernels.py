"""The kernels of naive Bayes against NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from simulated import word_counts

from scratchmle import MultinomialNaiveBayes
from scratchmle.kernels.backend import compiled


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
@pytest.mark.parametrize(("n", "p", "K"), [(7, 1, 2), (100, 129, 3), (5000, 300, 11)])
def test_the_kernels_are_numpys_twins(form, n, p, K, instruction_set):
    X, y = word_counts(n, p, K)
    X, weights = form(X), np.random.default_rng(1).random(n)
    reference, one, three = (
        MultinomialNaiveBayes(backend=backend, n_jobs=threads).fit(X, y, weights)
        for backend, threads in [("numpy", 1), ("cython", 1), ("cython", 3)]
    )
    assert_allclose(one.feature_count_, reference.feature_count_, rtol=1e-12)
    assert_allclose(one.predict_proba(X), reference.predict_proba(X), rtol=1e-10)
    assert_array_equal(one.predict_proba(X), three.predict_proba(X))


def test_the_kernels_check_their_sizes(instruction_set):
    k, one, table = compiled(), np.ones(1), np.zeros((2, 2))
    for starts, word, label in [
        ([0, 2], 0, 0),
        ([1, 0], 0, 0),
        ([0, 1], 2, 0),
        ([0, 1], -1, 0),
        ([0, 1], 0, 2),
    ]:
        csr = np.array(starts), np.array([word]), one
        with pytest.raises((ValueError, IndexError)):
            k.add_sparse_totals(*csr, np.array([label]), one, table)
        with pytest.raises((ValueError, IndexError)):
            k.fill_sparse_sums(*csr, table, np.zeros((1, 2 + label)))
    with pytest.raises(IndexError):
        k.add_dense_totals(table[:1], np.array([2]), one, table)
    with pytest.raises(ValueError, match="each word a total"):
        k.add_dense_totals(np.ones((1, 3)), np.array([0]), one, table)
    for shape in [(1, 3, 64), (1, 2, 128), (2, 3, 128)]:
        with pytest.raises(ValueError, match="table"):
            k.fill_dense_sums(table, np.zeros(shape), table.copy())
