"""An offset is a column whose coefficient is known to be 1."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from simulated import ORDINALS, REGRESSIONS, line, regression, with_ones

import scratchmle as mle

NAMES = [name for name in REGRESSIONS if name not in ("multinomial", "ridge")]


@pytest.mark.parametrize("n", [300, 20_000])
@pytest.mark.parametrize("name", NAMES)
def test_an_offset_in_the_span_only_shifts_the_coefficients(name, n, backend):
    make, X, y, more = regression(name, n=n)
    offset = 900 + 0.5 * X[:, 0]
    plain, shifted = (
        make(backend=backend).fit(X, y, offset=o, **more) for o in (None, offset)
    )
    expected = plain.result_.params.copy()
    if name in ORDINALS:  # the cuts are minus the intercepts
        expected += [-0.5, 0, 0, *np.full(len(plain.cuts_), 900)]
    else:
        expected[:2] -= [900, 0.5]
    assert_allclose(shifted.result_.params, expected, atol=1e-6)
    assert_allclose(shifted.result_.se, plain.result_.se, rtol=1e-5)
    assert_allclose(shifted.result_.loglik, plain.result_.loglik)
    assert_allclose(
        shifted.residuals(X, y, offset=offset, **more),
        plain.residuals(X, y, **more),
        atol=1e-5,
    )
    assert_allclose(
        shifted.predict_interval(X, offset=offset), plain.predict_interval(X), atol=1e-5
    )
    for method in "predict", "predict_proba", "decision_function", "predict_quantile":
        if hasattr(plain, method):
            assert_allclose(
                getattr(shifted, method)(X[:50], offset=offset[:50]),
                getattr(plain, method)(X[:50]),
                atol=1e-5,
            )
            with pytest.raises(mle.InputError, match="offset=0"):
                getattr(shifted, method)(X)


@pytest.mark.parametrize(
    ("name", "family"),
    [("logistic", sm.families.Binomial()), ("linear", sm.families.Gaussian())],
)
def test_against_statsmodels(name, family, any_backend):
    make, X, y, _ = regression(name)
    offset = np.random.default_rng(1).normal(size=len(y))
    ours = make(backend=any_backend).fit(X, y, offset=offset).result_
    theirs, null = (
        sm.GLM(y, Z, family, offset).fit(tol=1e-12)
        for Z in (with_ones(X), np.ones(len(y)))
    )
    assert_allclose(
        [ours.params[:4], ours.se[:4]], [theirs.params, theirs.bse], rtol=1e-6
    )
    assert_allclose(ours.null_loglik, null.llf)


@pytest.mark.parametrize("alpha", [3.0, "loo"])
@pytest.mark.parametrize("p", [3, 150])
def test_ridge_fits_y_less_the_offset(alpha, p):
    X, y = line(n=40, p=p)
    offset = np.arange(40.0)
    ours, theirs = (
        mle.RidgeRegression(alpha).fit(X, y + offset, offset=offset),
        mle.RidgeRegression(alpha).fit(X, y),
    )
    assert_allclose(ours.predict(X, offset=0), theirs.predict(X), rtol=1e-6)
    assert_allclose(ours.result_.se, theirs.result_.se, rtol=1e-5)


def test_offsets_in_a_formula_add_up_and_reach_predictions():
    make, X, y, more = regression("poisson")
    frame = pd.DataFrame(
        {"x": X[:, 0], "z": X[:, 1], "years": more["exposure"], "y": y}
    )
    plain = make().fit(X[:, :1], y, offset=X[:, 1], **more)
    expected = plain.predict(X[:, :1], offset=X[:, 1], **more)
    for right, named in [
        ("x + offset(z) + offset(np.log(years))", {}),
        ("x + offset(np.log(years))", {"offset": "z"}),
        ("x", {"offset": "z", "exposure": "years"}),
    ]:
        assert_allclose(
            make().fit_formula(f"y ~ {right}", frame, **named).predict(frame), expected
        )
    with pytest.raises(mle.InputError, match="Pass offset="):
        make().fit_formula("y ~ x", frame, offset=frame.z).predict(frame)


def test_models_with_no_single_eta_refuse_an_offset():
    make, X, y, _ = regression("multinomial")
    with pytest.raises(mle.InputError, match="no one η"):
        make().fit(X, y, offset=X[:, 0])
    with pytest.raises(mle.InputError, match="takes no offset"):
        mle.AdaBoostClassifier().fit_formula(
            "y ~ x + offset(x)", {"x": X[:, 0], "y": y}
        )
