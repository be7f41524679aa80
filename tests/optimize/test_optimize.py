from itertools import islice

import numpy as np
import pytest
from numpy.testing import assert_allclose
from simulated import binary, line, with_ones

import scratchmle as mle

X, Y = binary()
X = 2 * X + 1
Z = with_ones(X)
BEST = mle.LogisticRegression(backend="numpy").fit(X, Y).result_


def p_of(beta):
    return 1 / (1 + np.exp(-Z @ beta))


def test_learning_rate_gives_a_students_own_steps(any_backend):
    beta, path = np.zeros(4), [np.zeros(4)]
    for _ in range(12):
        beta = beta + 0.002 * (Z.T @ (Y - p_of(beta)) - 3 * beta * [0, 1, 1, 1])
        path.append(beta)
    model = mle.LogisticRegression(
        solver="gradient", learning_rate=0.002, n_steps=12, alpha=3, backend=any_backend
    ).fit(X, Y)
    assert_allclose(model.result_.trace.params, path, atol=1e-13)
    assert not model.result_.converged
    assert np.isnan(model.result_.se).all()
    assert "Not converged" in model.summary()
    assert_allclose(model.predict_proba(X)[:, 1], p_of(beta))


def test_least_squares_by_a_students_own_steps():
    X, y = line()
    beta = np.zeros(4)
    for _ in range(5):
        beta = beta + 0.001 * with_ones(X).T @ (y - with_ones(X) @ beta)
    model = mle.LinearRegression(solver="gradient", learning_rate=0.001, n_steps=5)
    result = model.fit(X, y).result_
    assert_allclose(result.params[:-1], beta)
    assert_allclose(result.trace.params[-1], result.params)
    assert_allclose(result.trace.loglik[-1], result.loglik)


def test_newton_without_line_search_is_the_textbook_rule():
    beta = start = np.array([0.1, -0.2, 0.0, 0.1])
    for _ in range(3):
        p = p_of(beta)
        beta = beta + np.linalg.solve((Z.T * p * (1 - p)) @ Z, Z.T @ (Y - p))
    model = mle.LogisticRegression(start=start, line_search=False, n_steps=3).fit(X, Y)
    assert_allclose(model.result_.params, beta)


@pytest.mark.parametrize("far", [3, 300])
def test_line_search_rescues_a_start_from_which_newton_diverges(far):
    with pytest.raises(mle.ConvergenceError, match="line search") as caught:
        mle.LogisticRegression(start=[far] * 4, line_search=False).fit(X, Y)
    assert_allclose(caught.value.trace.params[0], far)
    result = mle.LogisticRegression(start=[far] * 4).fit(X, Y).result_
    assert_allclose(result.params, BEST.params, atol=1e-8)
    assert (np.diff(result.trace.loglik) > -1e-10).all()


def test_running_out_of_steps_gives_the_cause():
    def fit(rate):
        options = {"solver": "gradient", "learning_rate": rate, "max_iter": 50}
        mle.LogisticRegression(**options).fit(X, Y)

    with pytest.raises(mle.ConvergenceError, match="overshoot"):
        fit(1.0)
    with pytest.raises(mle.ConvergenceError, match="Raise max_iter") as caught:
        fit(1e-6)
    assert len(caught.value.trace) == 51


@pytest.mark.parametrize("solver", ["newton", "gradient", "bfgs", "lbfgs", "fisher"])
def test_n_steps_runs_on_past_convergence(solver):
    result = mle.LogisticRegression(solver=solver, n_steps=150).fit(X, Y).result_
    assert len(result.trace) == 151
    assert_allclose(result.se, BEST.se)


def test_zero_tolerance_stops_at_rounding():
    assert_allclose(mle.LogisticRegression(tol=0).fit(X, Y).result_.params, BEST.params)


def test_users_own_solver_works_in_the_users_units():
    seen = []

    def half_newton(f, theta):
        while True:
            theta -= 0.5 * np.linalg.solve(f.hessian(theta), f.score(theta))
            seen.append(theta.copy())
            yield theta

    result = mle.LogisticRegression(solver=half_newton).fit(X, Y).result_
    assert_allclose(result.trace.params[1:], seen)
    assert_allclose(result.params, BEST.params, atol=1e-7)


def test_optimisers_are_generators_over_a_likelihood():
    L = mle.LogisticRegression().likelihood(X, Y)
    *_, theta = islice(mle.optimize.newton_raphson(L, np.zeros(4)), 8)
    assert_allclose(theta, BEST.params)


def test_verbose_prints_the_trace(capsys):
    trace = mle.LogisticRegression(verbose=True).fit(X, Y).result_.trace
    printed = capsys.readouterr().out
    assert printed == f"{trace}\n"
    assert len(printed.splitlines()) == len(trace) + 1


@pytest.mark.parametrize(
    "options",
    [
        {"solver": "adam"},
        {"learning_rate": 0.1},
        {"solver": "gradient", "learning_rate": -1},
        {"solver": "gradient", "line_search": False},
        {"start": [0, 0]},
        {"alpha": -1},
        {"alpha": np.nan},
        {"max_iter": 0},
        {"n_steps": 1.5},
        {"backend": "gpu"},
        {"n_jobs": 0},
        {"cov": "ols"},
        {"fit_intercept": "no"},
    ],
)
def test_bad_option_is_named(options):
    with pytest.raises(mle.InputError, match=list(options)[-1]):
        mle.LogisticRegression(**options).fit(X, Y)


@pytest.mark.parametrize("options", [{"solver": "bfgs"}, {"solver": "gradient"}])
@pytest.mark.parametrize("n", [500, 80_000])
def test_the_distance_is_exact_or_missing(options, n):
    X, y = binary(n=n)
    model = mle.LogisticRegression(**options).fit(X, y)
    L, trace = model.likelihood(X, y), model.result_.trace
    known = ~np.isnan(trace.distance)
    exact = [
        np.sqrt(L.score(t) @ np.linalg.solve(-L.hessian(t), L.score(t)))
        for t in trace.params[known]
    ]
    assert_allclose(trace.distance[known], exact, rtol=1e-6, atol=1e-9)
    assert known[0] and known[-1] and known.all() == (n == 500)


def test_the_distance_of_least_squares_is_in_standard_errors():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 2))
    y = X @ [30, -20] + rng.normal(size=200)
    top = mle.LinearRegression(cov="hessian").fit(X, y).result_
    trace = mle.LinearRegression(solver="gradient", n_steps=2).fit(X, y).result_.trace
    gaps = (trace.params - top.params)[:, :3]
    squares = np.sum(gaps * np.linalg.solve(top.cov[:3, :3], gaps.T).T, axis=1)
    assert_allclose(trace.distance, np.sqrt(squares), rtol=1e-6)
