"""The first kernel gives what the NumPy reference gives, and reads only its arrays."""

import numpy as np
import pytest
from conftest import needs_kernels
from numpy.testing import assert_allclose, assert_array_equal

from scratchmle.likelihood import chain_rule
from scratchmle.models.logistic import row_terms

pytestmark = needs_kernels


@pytest.fixture
def sums():
    from scratchmle.kernels.plain_loop import sums

    return sums


def reference(beta, X, y):
    terms = row_terms(X @ beta, y)
    score = chain_rule.score(X, terms.slope)
    return terms.loglik.sum(), score, chain_rule.hessian(X, terms.curvature, X)


def simulate(n_rows, n_columns):
    rng = np.random.default_rng([n_rows, n_columns])
    X = rng.normal(size=(n_rows, n_columns))
    return rng.normal(size=n_columns), X, rng.integers(2, size=n_rows).astype(float)


@pytest.mark.parametrize("shape", [(0, 2), (5, 0), (1, 1), (3, 7), (1000, 12)])
def test_sums_are_those_of_numpy(sums, shape):
    data = simulate(*shape)
    for ours, expected in zip(sums(*data), reference(*data), strict=True):
        assert_allclose(ours, expected, rtol=1e-12, atol=1e-12, strict=True)


@pytest.mark.parametrize("y", [0.0, 1.0])
@pytest.mark.parametrize("eta", [-1000, -700, -40, -1e-9, 0, 1e-9, 40, 700, 1000])
def test_one_row_keeps_its_digits_in_the_tails(sums, eta, y):
    data = np.array([float(eta)]), np.ones((1, 1)), np.array([y])
    for ours, expected in zip(sums(*data), reference(*data), strict=True):
        assert np.isfinite(ours).all()
        assert_allclose(ours, expected, rtol=1e-14)


@pytest.mark.parametrize("order", [0, 1])
def test_derivatives_beyond_the_order_stay_zero(sums, order):
    data = simulate(20, 3)
    found = sums(*data, order)
    for ours, expected in zip(found[: order + 1], reference(*data), strict=False):
        assert_allclose(ours, expected, rtol=1e-12)
    assert not any(part.any() for part in found[order + 1 :])


def test_any_layout_is_read_in_place(sums):
    beta, X, y = simulate(50, 4)
    expected = sums(beta, X, y)
    X.flags.writeable = False
    backwards = X[::-1].copy()[::-1]
    for layout in (X, np.asfortranarray(X), np.repeat(X, 2, axis=1)[:, ::2], backwards):
        found = sums(np.repeat(beta, 2)[::2], layout, np.repeat(y, 3)[::3])
        for ours, right in zip(found, expected, strict=True):
            assert_array_equal(ours, right)


def test_nan_is_not_hidden(sums):
    beta, X, y = simulate(5, 2)
    X[3, 1] = np.nan
    assert all(np.isnan(part).all() for part in sums(beta, X, y))


@pytest.mark.parametrize(("n_beta", "n_y"), [(2, 5), (4, 5), (3, 4), (3, 6), (0, 0)])
def test_wrong_lengths_are_refused(sums, n_beta, n_y):
    with pytest.raises(ValueError, match="beta needs 3 values and y 5"):
        sums(np.zeros(n_beta), np.zeros((5, 3)), np.zeros(n_y))


@pytest.mark.parametrize("place", range(3))
@pytest.mark.parametrize("wrong", [None, np.zeros((2, 2, 2)), np.zeros(2, np.int8)])
def test_other_arguments_are_refused(sums, place, wrong):
    data = list(simulate(2, 2))
    data[place] = wrong
    with pytest.raises((TypeError, ValueError), match=r"None|Buffer"):
        sums(*data)
