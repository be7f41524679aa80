"""Separation is found where it is, and nowhere else."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from simulated import BINOMIALS, CLIMBED, ORDINALS, regression

import scratchmle as mle


@pytest.mark.parametrize(
    "name", [name for name in CLIMBED if name not in ("firth", "gamma")]
)
@pytest.mark.parametrize("n", [300, 12_000])
def test_a_group_with_one_outcome_is_separation(name, n, backend):
    make, X, y, more = regression(name, n=n)
    extreme = ~more["event"] if "event" in more else y == 0
    frame = pd.DataFrame(X, columns=["x0", "x1", "x2"]).assign(
        closed=extreme & (np.cumsum(extreme) < 9)
    )
    with pytest.raises(mle.SeparationError) as caught:
        make(backend=backend).fit(frame, y, **more)
    assert caught.value.columns == ["closed"]
    assert make(alpha=1.0).fit(frame, y, **more).result_.converged


@pytest.mark.parametrize("model", [mle.LogisticRegression, mle.ProbitRegression])
@pytest.mark.parametrize("gap", [1, 1e-4])
def test_one_overlapping_pair_is_no_false_alarm(model, gap, backend):
    x = np.r_[np.arange(-500.0, 0), gap / 2, -gap / 2, np.arange(1.0, 501)]
    assert (
        model(backend=backend).fit(x[:, None], np.arange(1002) > 500).result_.converged
    )


@pytest.mark.parametrize(
    "name", ["logistic", "probit", "poisson", "negbin", "zip", *BINOMIALS, *ORDINALS]
)
@pytest.mark.parametrize("wild", [1e6, 1e12, 9.97e36])
@pytest.mark.parametrize("row", [0, 1])
def test_a_wild_row_that_is_fitted_perfectly_changes_nothing(name, wild, row, backend):
    make, X, y, more = regression(name)
    more = {k: values for k, values in more.items() if k == "trials"}
    if name == "zip":  # a constant inflation, which has an edge
        make = mle.ZeroInflatedPoissonRegression
    plain = make().fit(X, y, **more).result_
    more = {k: np.insert(values, row, 3) for k, values in more.items()}
    X, y = np.insert(X, row, [0, wild, 0], axis=0), np.insert(y, row, 0)
    result = make(backend=backend).fit(X, y, **more).result_
    assert_allclose(result.params, plain.params, rtol=1e-6)
    assert_allclose(result.se, plain.se, rtol=1e-6)


@pytest.mark.parametrize(
    "name", ["logistic", "probit", "poisson", "cloglog", *ORDINALS]
)
def test_a_wild_row_on_the_wrong_side_holds_its_slope_at_zero(name, backend):
    make, X, y, more = regression(name)
    others = make().fit(X[1:, 1:], y[1:], **{k: v[1:] for k, v in more.items()})
    X[0, 0], y[0] = 9.97e36, 0  # the other rows would make that slope positive
    model = make(backend=backend).fit(X, y, **more)
    assert_allclose(np.ravel(model.coef_), np.append(0, others.coef_), atol=1e-7)
