"""The regression of docs/adding-a-model.md, and families that leave a part out."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import scratchmle as mle
from scratchmle.base.support import COUNTS, ZERO_OR_ONE
from scratchmle.likelihood.family import Family, differentiated
from scratchmle.models import logistic, poisson

PAGE = (Path(__file__).parents[2] / "docs" / "adding-a-model.md").read_text("utf-8")
EXAMPLE = {"__name__": __name__}
exec(re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)[0], EXAMPLE)
Exponential = EXAMPLE["ExponentialRegression"]
FAMILY = Exponential.family

RNG = np.random.default_rng(0)
X, OFFSET = RNG.normal(size=(300, 1)), RNG.normal(1, 1, 300)
Y = RNG.exponential(np.exp(1 + 0.1 * X[:, 0]))
WHOLE = np.ceil(Y)


def model_of(family, **options):
    return type("Own", (Exponential,), {"family": family})(**options)


def test_an_offset_is_a_change_of_unit_in_each_row():
    frame = pd.DataFrame({"y": Y * np.exp(OFFSET), "x": X[:, 0], "o": OFFSET})
    model, plain = (
        Exponential().fit_formula("y ~ x + offset(o)", frame),
        Exponential().fit(X, Y),
    )
    assert_allclose(model.result_.params, plain.result_.params)
    assert_allclose(model.predict(frame), plain.predict(X) * np.exp(OFFSET))
    null = Exponential().fit_formula("y ~ offset(o)", frame)
    assert_allclose(model.result_.null_loglik, null.result_.loglik)


def test_deviance_residuals_need_the_saturated_loglik():
    full = Exponential().fit(X, Y)
    u = Y / full.predict(X)
    assert_allclose(
        full.residuals(X, Y), np.sign(u - 1) * np.sqrt(2 * (u - 1 - np.log(u)))
    )
    response = FAMILY.response._replace(saturated=None)
    model = model_of(FAMILY._replace(response=response)).fit(X, Y)
    with pytest.raises(mle.InputError, match="no `saturated`"):
        model.residuals(X, Y)
    assert_allclose(model.residuals(X, Y, kind="pearson"), u - 1)


def test_zeros_and_ones_need_no_saturated_loglik():
    response, y = logistic.family_for(np.arange(2)).response, (Y > 2) * 1
    family = Family("Own", logistic.row_terms, response=response, support=ZERO_OR_ONE)
    expected = mle.LogisticRegression().fit(X, y).residuals(X, y)
    assert_allclose(model_of(family).fit(X, y).residuals(X, y), expected, rtol=1e-6)


@pytest.mark.parametrize("y", [Y, np.full(300, 2.0)], ids=["varied", "constant"])
def test_the_observed_information_never_passes_for_the_expected(y):
    Z = np.insert(X, 0, 1, axis=1)
    se = Exponential(cov="expected").fit(X, y).result_.se
    assert_allclose(se**2, np.linalg.inv(Z.T @ Z).diagonal())
    with pytest.raises(mle.InputError, match="no `information`"):
        model_of(FAMILY._replace(information=None), cov="expected").fit(X, y)


def test_the_score_test_needs_no_information():
    model = model_of(FAMILY._replace(information=None)).fit(X, Y)
    score = X[:, 0] @ (Y / Y.mean() - 1)
    test = mle.score_test(model, X, Y, null={"x0": 0})
    assert_allclose(test.statistic, (score * model.result_.se[1]) ** 2, rtol=1e-6)


@pytest.mark.parametrize("y", [WHOLE, np.full(300, 2.0)], ids=["varied", "constant"])
def test_a_canonical_link_needs_no_information(y):
    family = Family("Own", differentiated(lambda eta, y: y * eta - np.exp(eta)))
    se = model_of(family, cov="expected").fit(X, y).result_.se
    assert_allclose(se, mle.PoissonRegression().fit(X, y).result_.se, rtol=1e-6)


def test_without_a_response_the_support_tells_a_density_from_a_probability():
    counts = mle.PoissonRegression().fit(X, WHOLE)
    density = model_of(Family("Own", FAMILY.row_terms)).fit(X, WHOLE)
    with pytest.raises(mle.InputError, match="densities"):
        mle.compare(density, counts)
    assert mle.compare(density, mle.WeibullRegression().fit(X, WHOLE)).names

    family = Family(
        "Own", poisson.row_terms, support=COUNTS, arguments=poisson.POISSON.arguments
    )
    probability = model_of(family).fit(X, WHOLE)
    assert_allclose(mle.compare(probability, counts).aic, counts.result_.aic)
    with pytest.raises(mle.InputError, match="densities"):
        mle.compare(probability, density)
