"""Small inputs on which maximum likelihood software tends to go wrong."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from shared_files import REFERENCE, hard_case

import scratchmle as mle

MODELS = {
    "logit": mle.LogisticRegression,
    "linear": mle.LinearRegression,
    "ridge": mle.RidgeRegression,
    "probit": mle.ProbitRegression,
    "poisson": mle.PoissonRegression,
    "negbin": mle.NegativeBinomialRegression,
    "zip": mle.ZeroInflatedPoissonRegression,
    "multinomial": mle.LogisticRegression,
}
ERRORS = {
    "separation": mle.SeparationError,
    "collinear": mle.CollinearityError,
    "bad-input": mle.InputError,
}


def fit(case, backend):
    if "data" in case:
        frame = pd.read_csv(REFERENCE / "hard-cases" / case["data"])
        X, y = frame[case["columns"]], frame.y
    else:
        X = pd.DataFrame(case["X"], columns=case["columns"], index=case.get("X_index"))
        y = pd.Series(case["y"], index=case.get("y_index"))
    options = {"alpha": case["alpha"]} if "alpha" in case else {}
    model = MODELS[case["model"]](backend=backend, **options)
    model.fit(X, y, sample_weight=case.get("weights"))
    if "X_new" in case:
        model.predict(pd.DataFrame(case["X_new"], columns=case["new_columns"]))
    return model


def assert_fit(model, expect):
    result, rtol = model.result_, expect["rtol"]
    coefficients = [expect["intercept"], *expect["coef"]]
    assert result.converged
    assert_allclose(np.append(model.intercept_, model.coef_), coefficients, rtol=rtol)
    if "loglik" in expect:
        assert_allclose(result.loglik, expect["loglik"], rtol=rtol)
    if "se" in expect:
        assert_allclose(result.se[: len(coefficients)], expect["se"], rtol=rtol)
    if "zero_prob" in expect:
        assert_allclose(
            1 / (1 + np.exp(-model.inflate_intercept_)), expect["zero_prob"], rtol=rtol
        )
    if "sigma2" in expect:
        assert_allclose(result.params[-1] ** 2, expect["sigma2"], rtol=rtol)


@pytest.mark.parametrize(
    "name",
    [
        "logit_steep_but_finite",
        "logit_unix_timestamp",
        "logit_small_units",
        "logit_frequency_weights",
        "linear_mixed_scales",
        "probit_far_outlier",
        "poisson_unscaled_feature",
        "zip_calendar_year_large_counts",
        "ridge_large_mean_response",
    ],
)
def test_well_posed(name, backend):
    case = hard_case(name)
    assert_fit(fit(case, backend), case["expect"])


@pytest.mark.parametrize(
    "name",
    [
        "logit_separated_by_a_sum",
        "logit_quasi_separated_dummy",
        "logit_dummy_trap",
        "poisson_all_zero_group",
        "multinomial_one_class_separated",
        "linear_nan_in_y",
        "linear_shuffled_index",
        "linear_reordered_columns",
    ],
)
def test_diagnosed(name, backend):
    case = hard_case(name)
    expect = case["expect"]
    with pytest.raises(ERRORS[expect["diagnosis"]]) as caught:
        fit(case, backend)
    message = str(caught.value)
    assert all(word in message for word in expect["must_name"])
    assert all(f"row {row}" in message for row in expect.get("rows", []))
    assert not any(word in message for word in expect.get("must_not_name", []))


@pytest.mark.parametrize(
    ("name", "parameter"),
    [
        ("negbin_underdispersed", "dispersion"),
        ("zip_no_excess_zeros", "inflate_intercept"),
    ],
)
def test_on_the_boundary(name, parameter, backend):
    case = hard_case(name)
    with pytest.warns(mle.BoundaryWarning, match=parameter):
        model = fit(case, backend)
    assert model.result_.boundary == [parameter]
    assert_fit(model, case["expect"]["limit"])
