"""The mixture's kernel gives NumPy's answers, and gives way to an edit of them."""

import numpy as np
import pytest
from machine import needs_kernels
from mixtures import TWO, faithful, simulated
from numpy.testing import assert_allclose, assert_array_equal

import scratchmle as mle
from scratchmle.distributions import GaussianMixture, gaussian_mixture
from scratchmle.distributions.mixture import passes
from scratchmle.distributions.mixture.parameters import Mixture, stack
from scratchmle.kernels.backend import compiled

pytestmark = needs_kernels
STEPS = passes.Steps(gaussian_mixture.e_step, gaussian_mixture.m_step)


def random_mixture(rng, K, d):
    roots = np.eye(d) + 0.2 * rng.normal(size=(K, d, d))
    return Mixture(rng.dirichlet(np.ones(K)), rng.normal(size=(K, d)), roots @ roots.mT)


def assert_close(ours, reference):
    for one, other in zip(ours, reference, strict=True):
        assert_allclose(one, other, 1e-10, 1e-12 * max(1, np.abs(other).max()))


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    ("n", "K", "d"),
    [(9, 1, 1), (127, 2, 1), (128, 3, 2), (129, 2, 3), (700, 5, 4), (9000, 2, 7)],
)
def test_the_twins_agree(n, K, d, weighted, instruction_set):
    rng = np.random.default_rng(n)
    X, w = 2 * rng.normal(size=(n, d)), rng.exponential(size=n) if weighted else None
    mixtures = stack(random_mixture(rng, K, d) for _ in range(3))
    one = mixtures.take(0)
    twin, reference = passes.CompiledPasses(X, w, 2), passes.NumpyPasses(X, w, STEPS)
    assert_close(twin.e_step(one), reference.e_step(one))
    assert_close(twin.totals(one, False)[:2], reference.totals(one, False)[:2])
    (heights, after), expected = twin.em_steps(mixtures), reference.em_steps(mixtures)
    assert_close([heights, *after], [expected[0], *expected[1]])
    ours, theirs = twin.totals(one, True), reference.totals(one, True)
    assert_close(ours[:2], theirs[:2])
    # The variance is a difference of sums of z⁴, and is 0 for one component.
    assert_allclose(
        ours.variance, theirs.variance, 1e-9, 1e-12 * n * np.abs(X).max() ** 4
    )


def test_rows_far_from_every_component(instruction_set):
    X = np.array([[0.0], [30], [-45], [1e4], [1e50]])
    mixture = Mixture(
        np.array([0.5, 0.5]), np.array([[0.0], [25]]), np.array([[[1.0]], [[2]]])
    )
    twin, reference = (
        passes.CompiledPasses(X, None, 1),
        passes.NumpyPasses(X, None, STEPS),
    )
    for ours, theirs in zip(
        twin.e_step(mixture), reference.e_step(mixture), strict=True
    ):
        assert_allclose(ours, theirs, 1e-11)
    assert_allclose(
        twin.totals(mixture, False)[1], reference.totals(mixture, False)[1], 1e-11
    )


def test_any_number_of_threads_gives_the_same_bits():
    X = simulated(0, 50_000, K=3, d=4, apart=2)
    one, three = (GaussianMixture(3, n_jobs=jobs).fit(X) for jobs in (1, 3))
    assert_array_equal(one.result_.cov, three.result_.cov)
    assert_array_equal(one.predict_proba(X), three.predict_proba(X))


def test_the_kernel_checks_its_sizes():
    kernel = compiled().MixturePass(np.zeros((5, 2)), None)
    good = np.zeros((1, 3)), np.zeros((1, 3, 2)), np.zeros((1, 3, 2, 2))
    with pytest.raises(IndexError):
        kernel.sums(*good, False, 0, 6)
    with pytest.raises(ValueError, match="each component needs"):
        kernel.sums(*good[:2], np.zeros((1, 3, 1, 1)), False, 0, 5)
    with pytest.raises(ValueError, match="one mixture at a time"):
        kernel.sums(*(np.concatenate([part] * 2) for part in good), True, 0, 5)
    with pytest.raises(ValueError, match="each row needs a weight"):
        compiled().MixturePass(np.zeros((5, 2)), np.ones(4))


def equal_weights(X, responsibilities):
    return STEPS.m_step(X, responsibilities)._replace(weights=np.full(2, 0.5))


def squared_responsibilities(X, mixture):
    loglik, r = STEPS.e_step(X, mixture)
    return loglik, r**2 / np.sum(r**2, axis=1, keepdims=True)


@pytest.mark.parametrize(
    ("name", "edit"), [("m_step", equal_weights), ("e_step", squared_responsibilities)]
)
def test_an_edit_is_what_runs(name, edit, monkeypatch):
    x = faithful()[:, 1]

    def fit(**options):
        return GaussianMixture(2, start=TWO, n_steps=5, **options).fit(x)

    before = fit()
    old = before.predict_proba(x)
    monkeypatch.setattr(gaussian_mixture, name, edit)
    with pytest.warns(mle.SlowBackendWarning, match="disagree") as caught:
        after = fit()
    assert [warning.filename for warning in caught] == [__file__]
    assert (before.backend_, after.backend_) == ("cython", "numpy")
    assert_array_equal(after.predict_proba(x), fit(backend="numpy").predict_proba(x))
    assert not np.allclose(after.predict_proba(x), old)
    with pytest.warns(UserWarning, match="runs the compiled kernel"):
        assert_array_equal(fit(backend="cython").means_, before.means_)
