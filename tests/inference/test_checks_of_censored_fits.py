"""Checking fits to censored data, and knowing which fits are of the same data."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from shared_files import analysis
from simulated import line

import scratchmle as mle

LIFETIMES = [
    f"lung_visits_{law}_{kind}"
    for law in ("weibull", "lognormal")
    for kind in ("intervals", "late_entry")
]


def fitted(name, formula=None):
    case, frame = analysis(name)
    model = getattr(mle, case["model"])(**case.get("options", {}))
    return model.fit_formula(
        formula or case["formula"], frame, **case.get("fit", {})
    ), frame


@pytest.mark.parametrize("name", [*LIFETIMES, "affairs_tobit_two_limits"])
def test_a_term_is_tested_by_two_fits(name):
    response = analysis(name)[0]["formula"].split()[0]
    other = "rating" if "tobit" in name else "female"
    models = [
        fitted(name, f"{response} ~ {terms}")
        for terms in (other, f"age + {other}", f"age * {other}")
    ]
    table = mle.anova(*models[2])
    steps = 2 * np.diff([model.result_.loglik for model, _ in models])
    assert_allclose(table.statistic[[0, 2]], steps, rtol=1e-6)
    assert np.isnan(models[2][0].result_.deviance)


@pytest.mark.parametrize("name", LIFETIMES)
def test_the_step_is_newtons_with_the_spread_held(name):
    model, frame = fitted(name)
    theta, found = model.result_.params, model.influence(frame)
    whole = -model.likelihood(frame).hessian(theta)[:3, :3]
    for i in range(5):
        rest = model.likelihood(frame.drop(i))
        step = np.linalg.solve(rest.hessian(theta)[:3, :3], rest.score(theta)[:3])
        assert_allclose(found.cooks_distance[i], step @ whole @ step / 3, rtol=1e-4)


def test_with_nothing_censored_the_leverage_is_that_of_least_squares():
    X, y = line(n=50)
    expected = mle.LinearRegression().fit(X, y).influence(X, y)
    for model, response in (
        (mle.TobitRegression(low=None), y),
        (mle.LogNormalRegression(), np.exp(y)),
    ):
        found = model.fit(X, response).influence(X, response)
        assert_allclose(found.leverage, expected.leverage, rtol=1e-7)
        # Their σ² is RSS/n, and not RSS/(n − p).
        assert_allclose(
            found.cooks_distance, expected.cooks_distance * 50 / 46, rtol=1e-5
        )


def test_likelihoods_of_the_same_lifetimes_compare():
    models = {name: fitted(name)[0] for name in [*LIFETIMES, "lung_visits_lognormal"]}
    for kind in "intervals", "late_entry":
        assert (
            len(mle.compare({k: m for k, m in models.items() if kind in k}).names) == 2
        )
    with pytest.raises(mle.InputError, match="entry"):
        mle.compare(
            models["lung_visits_lognormal"], models["lung_visits_lognormal_late_entry"]
        )


def test_a_tobit_with_rows_at_a_limit_is_not_of_the_same_data_as_a_line():
    tobit, frame = fitted("affairs_tobit")
    linear = mle.LinearRegression().fit_formula("affairs ~ age", frame)
    for other in linear, fitted("affairs_tobit_two_limits")[0]:
        with pytest.raises(mle.InputError, match="different data"):
            mle.compare(tobit, other)
    unlimited = mle.TobitRegression(low=-1).fit_formula("affairs ~ age", frame)
    assert_allclose(*mle.compare(unlimited, linear).aic)
