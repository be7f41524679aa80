"""A wrong solution gets its own message, and a right one passes in any style."""

import math

import mistakes as m
import numpy as np
import pytest
from learners import definition, task_named, verdict

from scratchmle.course import inputs
from scratchmle.course.examining import tasks_of
from scratchmle.course.importing import solution
from scratchmle.course.track import TRACK

WRONG = [
    pytest.param(number, function, slip, body, id=f"{number}-{function}-{slip}")
    for (number, function), pairs in m.MISTAKES.items()
    for slip, body in pairs
]
RIGHT = [
    (1, "coin_loglik", m.coin()),
    (1, "coin_loglik", "sum(math.log(p if toss else 1 - p) for toss in tosses)"),
    (1, "grid_search", m.search()),
    (1, "grid_search", "candidates[np.argmax([f(c) for c in candidates])]"),
    (1, "coin_mle", "list(tosses).count(1) / len(tosses)"),
    (2, "normal_logpdf", m.logpdf()),
    (
        2,
        "normal_logpdf",
        "from scipy.stats import norm; return norm.logpdf(x, mu, sigma)",
    ),
    (2, "normal_mle", "[x.mean(), x.std()]"),
    (2, "normal_mle", "np.array([x.mean(), x.std()])"),
    (3, "sigmoid", "1 / (1 + np.exp(-eta))"),  # 1/∞ is 0
    (3, "sigmoid", "(1 + np.tanh(eta / 2)) / 2"),
    (
        3,
        "sigmoid",
        "np.where(eta > 0, 1 / (1 + np.exp(-eta)), np.exp(eta) / (1 + np.exp(eta)))",
    ),
    (3, "sigmoid", "p = np.empty_like(eta); p[:] = 1 / (1 + np.exp(-eta)); return p"),
    (3, "loglik", "-np.logaddexp(0, (1 - 2 * y) * X.dot(beta)).sum()"),
    (3, "loglik", "print('debugging'); " + m.loglik()),
    (4, "score", "sum((t - p) * x for x, t, p in zip(X, y, sigmoid(X @ beta)))"),
    (4, "numeric_gradient", m.differences()),
    (
        4,
        "numeric_gradient",
        m.differences("zeros", "empty", "return g", "return list(g)"),
    ),
    (5, "gradient_ascent", m.ascent()),
    (5, "gradient_ascent", m.ascent(m.LARGEST + " <= tol", "all(abs(g) < tol)")),
    (6, "hessian", m.hessian()),
    (
        6,
        "hessian",
        m.hessian("-X.T @ np.diag(w) @ X", "-np.einsum('i,ij,im', w, X, X)"),
    ),
    (6, "newton_step", "np.linalg.inv(-H) @ g"),
    (7, "line_search", m.halving()),
    (7, "newton", m.newton()),
    (7, "fit_logistic", m.fit()),
    (8, "sandwich", m.sandwich()),
    (8, "lr_test", m.lr()),
    (9, "least_squares", "np.linalg.lstsq(X, y)[0]"),
    (9, "log_posterior", m.posterior()),
    (9, "ridge", m.ridge()),
    (10, "stump_predict", m.stump()),
    (10, "stump_predict", "j, t, s = stump; return [s if x[j] > t else -s for x in X]"),
    (10, "best_stump", m.best()),
    (10, "best_stump", m.best("<", "<=")),
    (
        10,
        "best_stump",
        m.best("X[:, j]:", "np.convolve(np.unique(X[:, j]), [0.5, 0.5], 'valid'):"),
    ),
    (11, "reweight", m.reweight()),
    (11, "adaboost", m.boost()),
    (
        11,
        "adaboost",
        m.boost("best_stump(X, y, w)", "best_stump(X[::-1], y[::-1], w[::-1])"),
    ),
    (11, "boosted_predict", m.tally()),
    (12, "log_joint", m.joint()),
    (12, "e_step", m.A + "(e := np.exp(a.T - a.max(1))).T / e.sum(0)[:, None]"),
    (12, "m_step", m.m_step()),
    (12, "em", m.em()),
    (
        13,
        "log",
        "value, slope = u; return Dual(slope=slope / value, value=math.log(value))",
    ),
    (14, "loglik", m.kernel()),
    (15, "sums", m.sums()),
]


@pytest.fixture(autouse=True)
def seeded(monkeypatch):
    rng = np.random.default_rng(1)
    monkeypatch.setattr(inputs, "fresh_generator", lambda: rng)


@pytest.mark.parametrize(("number", "function", "slip", "body"), WRONG)
def test_a_wrong_solution_gets_its_own_message(number, function, slip, body, tmp_path):
    finding = verdict(number, function, body, tmp_path)
    assert finding is not None
    assert (finding.slip, finding.function) == (slip, function), finding
    if slip != "unwritten":  # and an input that a person can work through
        assert finding.inputs and len("".join(finding.inputs)) < 330


@pytest.mark.parametrize(
    ("number", "function", "body"), RIGHT, ids=lambda x: str(x)[:16]
)
def test_a_right_solution_passes_in_any_style(number, function, body, tmp_path):
    assert verdict(number, function, body, tmp_path) is None


def test_every_slip_has_a_wrong_solution():
    known, tested = set(), set()
    for number, exercise in TRACK.items():
        for task in tasks_of(exercise):
            named = {slip for slip, _ in m.MISTAKES.get((number, task.name), [])}
            slips = [slip for trial in task.trials for slip in trial.slips]
            known |= {slip.message for slip in slips}
            tested |= {slip.message for slip in slips if slip.name in named}
    assert known == tested
    assert len(known) >= 40


@pytest.mark.parametrize(
    ("number", "function", "body", "argument", "shape"),
    [
        (3, "loglik", m.by_p("sum", "mean"), "X", (2, 1)),  # one row's mean is its sum
        (4, "score", m.score("y - p", "p - y"), "X", (1, 1)),
        (6, "hessian", m.hessian("-X.T", "np.tril(-X.T") + ")", "X", (1, 2)),
        (9, "ridge", m.ridge("[0]", "[1]"), "X", (2, 2)),
        (10, "stump_predict", m.stump(">", ">="), "X", (1, 1)),
        (11, "reweight", m.reweight(" / new.sum()", ""), "w", (2,)),
    ],
)
def test_the_input_is_the_smallest_and_can_be_pasted(
    number, function, body, argument, shape, tmp_path
):
    finding = verdict(number, function, body, tmp_path)
    *assignments, call = finding.inputs
    names = {**vars(solution(number)), "math": math}
    exec("\n".join(assignments), names)
    assert names[argument].shape == shape
    assert np.allclose(eval(call, names), eval(finding.expected), rtol=1e-5)
    exec(definition(number, function, body), names)
    assert np.allclose(eval(call, names), eval(finding.returned), rtol=1e-5)
    assert finding.returned != finding.expected


def test_small_inputs_stay_put_and_larger_ones_are_fresh(monkeypatch):
    monkeypatch.undo()
    cases = task_named(3, "sigmoid").trials[0].cases
    first, second = list(cases()), list(cases())
    assert np.array_equal(first[0], second[0])
    assert not np.array_equal(first[-1], second[-1])


def test_an_exception_shows_the_learners_line_and_not_numpys(tmp_path):
    finding = verdict(
        6, "newton_step", "H = 0 * H\nreturn np.linalg.solve(H, g)", tmp_path
    )
    last = len((tmp_path / "ex06_hessian.py").read_text("utf-8").splitlines())
    assert finding.lines == [
        f"ex06_hessian.py, line {last}:  return np.linalg.solve(H, g)"
    ]
    assert finding.error == "LinAlgError: Singular matrix"


@pytest.mark.parametrize("ending", ["return np.sin(eta).sum()", "return eta.total"])
def test_a_slip_with_no_name_shows_the_learners_variables(ending, tmp_path):
    finding = verdict(3, "loglik", f"eta = 2 * X @ beta\n{ending}", tmp_path)
    names = {"np": np}
    exec("\n".join(finding.inputs[:-1]), names)
    (eta,) = 2 * names["X"] @ names["beta"]
    assert finding.variables == [f"eta = [{eta:g}]   # shape (1,)"]
