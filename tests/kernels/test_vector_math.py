"""The hand-written exp and log, against mpmath."""

import mpmath
import numpy as np
import pytest

from scratchmle.kernels.backend import compiled

pytestmark = pytest.mark.usefixtures("instruction_set")
RNG = np.random.default_rng(0)


def evaluate(x):
    out = np.empty((3, len(x)))
    compiled().exp_and_logs(np.array(x, dtype=float), out)
    return dict(zip(["exp", "log", "log1p"], out, strict=True))


POINTS = {
    "exp": np.r_[RNG.uniform(-745, 709.7, 800), RNG.normal(size=800), 0, 1e-300],
    "log": np.r_[10 ** RNG.uniform(-323, 308, 800), RNG.uniform(0.5, 2, 800), 1.7e308],
    "log1p": np.r_[10 ** RNG.uniform(-300, 308, 800), RNG.uniform(-1, 1, 800)],
}


@pytest.mark.parametrize("name", POINTS)
def test_within_two_units_in_the_last_place(name):
    x = POINTS[name]
    with mpmath.workdps(40):
        for point, ours in zip(x, evaluate(x)[name], strict=True):
            exact = getattr(mpmath, name)(mpmath.mpf(point))
            assert abs(mpmath.mpf(ours) - exact) <= 2 * mpmath.mpf(
                np.spacing(abs(ours))
            )


def test_limits_match_numpy():
    x = np.array([-np.inf, -1e300, -800, -2, -1, 0, 1e300, np.inf, np.nan])
    with np.errstate(all="ignore"):
        for name, ours in evaluate(x).items():
            np.testing.assert_allclose(ours, getattr(np, name)(x), rtol=1e-15)
