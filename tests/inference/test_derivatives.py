"""Derivatives that a user gives are checked, and then used."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from simulated import binary, line

import scratchmle as mle
from scratchmle import distributions as d


def regression(X, y, beta):
    return -0.5 * (y - X @ beta) ** 2


def right_score(X, y, beta):
    return X.T @ (y - X @ beta)


def right_hessian(X, y, beta):
    return -X.T @ X


@pytest.mark.parametrize(
    "options",
    [
        {"score": right_score},
        {"hessian": right_hessian},
        {
            "score": lambda X, y, beta: X * (y - X @ beta)[:, None],
            "hessian": right_hessian,
        },
    ],
)
def test_given_derivatives_are_used(options):
    X, y = line()
    model = mle.CustomModel(regression, {"beta": np.ones(3)}, cov="HC0", **options)
    assert mle.check_derivatives(model, X, y)
    theirs = mle.LinearRegression(fit_intercept=False, cov="HC0").fit(X, y).result_
    assert_allclose(model.fit(X, y).result_.se, theirs.se[:3], rtol=1e-7)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (
            {"score": lambda X, y, beta: -right_score(X, y, beta)},
            "score has the wrong sign",
        ),
        (
            {"score": lambda X, y, beta: right_score(X, y, beta) / len(y)},
            "score is the mean",
        ),
        (
            {"score": lambda X, y, beta: right_score(X, y, beta) * [1, 2, 1]},
            "one entry, 'beta[1]'",
        ),
        ({"hessian": lambda X, y, beta: X.T @ X}, "Hessian has the wrong sign"),
        (
            {"hessian": lambda X, y, beta: -X.T @ X + np.diag([0, 0, 9])},
            "one entry, 'beta[2], beta[2]'",
        ),
    ],
)
def test_slips_are_named_and_refused(options, words):
    model = mle.CustomModel(regression, {"beta": np.ones(3)}, **options)
    check = mle.check_derivatives(model, *line())
    assert len(check.slips) == 1
    assert words in str(check)
    with pytest.raises(mle.InputError, match="leave it out"):
        model.fit(*line())


def test_built_in_derivatives_pass_the_check():
    assert mle.check_derivatives(mle.LogisticRegression().fit(*binary()), *binary())
    days = d.Weibull(1.5, 20).sample(150, seed=0)
    assert mle.check_derivatives(d.Weibull(), days, at={"shape": 2, "scale": 15})
