"""The Gaussian classifier's kernel against NumPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from simulated import gaussian_classes

from scratchmle import GaussianClassifier
from scratchmle.kernels.backend import compiled


@pytest.mark.parametrize("kind", ["full", "pooled", "diagonal", "spherical"])
@pytest.mark.parametrize(("p", "K"), [(1, 2), (2, 3), (7, 5), (40, 2)])
def test_the_kernel_is_numpys_twin(kind, p, K, instruction_set):
    X, y = gaussian_classes(n=517, p=p, K=K)
    reference = GaussianClassifier(covariance=kind).fit(X, y)._gaussians
    kernel = compiled().BayesRule(*reference)
    holes = X.copy()
    holes[[3, 200, 516], -1] = np.nan, np.inf, -np.inf
    for rows in [X, X[:1], X[::-2], np.asfortranarray(X), X.astype(np.int16), holes]:
        fine = np.isfinite(rows).all(axis=1)
        for method in ("distances", "scores", "posteriors"):
            ours, theirs = (getattr(rule, method)(rows) for rule in (kernel, reference))
            assert_allclose(ours[fine], theirs[fine], rtol=1e-11, atol=1e-12)
        assert np.isnan(kernel.posteriors(rows)[~fine]).all()
        (best, square), expected = (
            kernel.winners(rows, True),
            reference.winners(rows, True),
        )
        assert_array_equal(best, expected[0])
        assert_array_equal(best < 0, ~fine)
        assert_array_equal(kernel.winners(rows, False)[0], best)
        assert_allclose(square[fine], expected[1][fine], rtol=1e-11)


def test_the_kernel_checks_its_sizes(instruction_set):
    X, y = gaussian_classes()
    rule = GaussianClassifier(covariance="pooled").fit(X, y)._gaussians
    for name, value in rule._asdict().items():
        with pytest.raises(ValueError, match="need"):
            compiled().BayesRule(*rule._replace(**{name: value[..., :-1]}))
    with pytest.raises(ValueError, match="3 columns"):
        compiled().BayesRule(*rule).scores(X[:, :2])
