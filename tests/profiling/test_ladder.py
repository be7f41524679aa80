"""The ladders, with the library's rungs and with a learner's functions."""

import json
import math

import numpy as np
import pytest
from machine import needs_kernels
from waiting import no_waiting  # noqa: F401

import scratchmle as mle
from scratchmle.__main__ import main
from scratchmle.models import logistic
from scratchmle.profiling import DisagreementError, measure, options, run, rungs
from scratchmle.profiling.subjects import SUBJECTS


def quick(models=None, **more):
    small = {"rows": 100, "columns": 2, "python_seconds": 1e6, "progress": False}
    return mle.profile(models, **small | {"tasks": False} | more)


def names(ladder):
    return [rung.name for rung in ladder.rungs]


def rung_of(ladder, name):
    return ladder.rungs[names(ladder).index(name)]


@pytest.fixture
def seconds_per_row(monkeypatch):
    """A stopwatch that reads what a test sets for each rung, whatever the machine."""
    rates = {"plain Python": 1e-4, "NumPy": 1e-6, "Cython loop": 2e-6, "yours": 1e-5}
    rates |= {"tuned kernel": 1e-7, "3 threads": 4e-8}
    real_way = rungs.Way

    def timed_way(name, prepare, *rest):
        def marked(X, y):
            return prepare(X, y), rates[name] * len(y)

        return real_way(name, marked, *rest)

    monkeypatch.setattr(rungs, "Way", timed_way)
    monkeypatch.setattr(
        rungs, "best_time", lambda call, *_, **__: (call[0](), call[1], 1)
    )
    monkeypatch.setattr(rungs, "usable_cores", lambda: 3)
    return rates


@needs_kernels
def test_the_default_is_one_screen_of_the_four_central_algorithms(
    seconds_per_row, monkeypatch, capsys
):
    monkeypatch.setattr(run, "LADDER_ROWS", 3000)
    monkeypatch.setattr(run, "SHORT_PATIENCE", math.inf)
    assert main(["profile", "--no-progress"]) == 0
    text = capsys.readouterr().out
    lines = text.splitlines()
    assert len(lines) <= 35 and max(map(len, lines)) <= 80
    for title in (
        "Linear regression",
        "Ridge regression",
        "Logistic regression",
        "AdaBoost",
    ):
        assert text.count(f"\n{title}: ") == 1
    assert text.count("  plain Python     1,000*  100,000       1x") == 4
    assert text.count("  tuned kernel     3,000       100   1,000x") == 4
    assert text.count("Cython loop") == 1 and text.count("in ms:") == 4
    assert "* Timed on fewer rows" in text and "skipped" not in text


@needs_kernels
def test_a_rung_that_gains_nothing_does_not_claim_to(seconds_per_row):
    (ladder,) = quick("logistic").ladders
    assert names(ladder) == [
        *("plain Python", "NumPy", "Cython loop", "tuned kernel", "3 threads")
    ]
    assert [rung.speed_up for rung in ladder.rungs] == pytest.approx(
        [1, 100, 50, 1000, 2500]
    )
    assert "but no vector" in ladder.rungs[2].why and "share" in ladder.rungs[4].why
    seconds_per_row.update({"Cython loop": 5e-7, "3 threads": 1e-7})
    (ladder,) = quick("logistic").ladders
    assert "no temporary" in ladder.rungs[2].why and "no gain" in ladder.rungs[4].why


def test_all_gives_every_model():
    report = quick(all=True, python_seconds=2)
    assert [ladder.model for ladder in report.ladders] == list(SUBJECTS)
    assert "over NumPy where there is none" in str(report)
    assert [x.model for x in quick().ladders] == list(options.CENTRAL)


def test_tasks_are_timed_when_asked_for_or_chosen(capsys):
    assert {t.task for t in quick("ridge").timings} == {"whole fit"}
    assert len({t.task for t in quick("ridge", tasks=None).timings}) == 4
    assert main(["profile", "--models=ridge", "--rows=100", "--tasks"]) == 0
    assert "peak memory" in capsys.readouterr().out


def test_python_is_skipped_only_if_the_fewest_rows_are_too_slow(seconds_per_row):
    report = quick("linear", rows=1000, columns=[2, 100], python_seconds=2)
    narrow, wide = report.ladders
    assert "plain Python" in names(narrow) and "plain Python" not in names(wide)
    assert wide.rungs[0].speed_up == 1 and "--python-seconds" in str(report)


def test_the_plot_has_a_whole_python_line(seconds_per_row):
    report = quick("linear", rows=[500, 10_000], python_seconds=2)
    assert [x.rungs[0].rows for x in report.ladders] == [500, 1000]
    (ax,) = report.plot().axes
    dashed, solid = ax.lines[:2]
    assert solid.get_label() == "plain Python" and dashed.get_linestyle() == "--"
    assert list(solid.get_xdata()) == [100, 300, 500, 1000]
    assert list(dashed.get_xdata()) == [100, 300, 500, 1000, 10_000]
    assert dashed.get_ydata() == pytest.approx(1e-4 * np.array(dashed.get_xdata()))


def test_the_plot_runs_along_columns_if_more_of_those_were_given():
    report = quick("linear", columns=[1, 4])
    (ax,) = report.plot().axes
    (line,) = (line for line in ax.lines if line.get_label() == "NumPy")
    assert ax.get_xlabel() == "columns" and list(line.get_xdata()) == [1, 4]
    assert list(line.get_ydata()) == [
        rung_of(x, "NumPy").seconds for x in report.ladders
    ]


# ---- A learner's functions


def loglik(beta, X, y):
    return np.sum(y * (X @ beta) - np.logaddexp(0, X @ beta))


def gradient(beta, X, y):
    return X.T @ (y - 1 / (1 + np.exp(-X @ beta)))


def hessian(beta, X, y):
    p = 1 / (1 + np.exp(-X @ beta))
    return -(X.T * p * (1 - p)) @ X


def ridge(X, y, alpha):
    return np.linalg.solve(
        X.T @ X + alpha * np.diag(np.arange(X.shape[1]) > 0), X.T @ y
    )


def least_error(X, y, weights):
    errors = [weights @ ((x > cut) != y) for x in X.T for cut in x]
    return min(min(errors), 1 - max(errors))


def poisson(beta, X, y):
    return X.T @ (y - np.exp(X @ beta))


@pytest.mark.parametrize(
    ("model", "function", "work"),
    [
        ("logistic", loglik, "log-likelihood"),
        ("logistic", gradient, "log-likelihood, gradient"),
        ("logistic", lambda *a: gradient(*a).tolist(), "log-likelihood, gradient"),
        ("logistic", lambda *a: hessian(*a).tolist(), "Hessian"),
        ("logistic", lambda *a: (gradient(*a), hessian(*a)), "Hessian"),
        ("logistic", lambda *a: (loglik(*a), memoryview(gradient(*a))), "gradient"),
        ("logistic", logistic.sums, "Hessian"),
        ("logistic", lambda *a: logistic.sums(*a, order=0), "log-likelihood"),
        ("linear", lambda X, y: np.linalg.lstsq(X, y, rcond=None)[0], "coefficients"),
        ("ridge", ridge, "penalised coefficients"),
        ("adaboost", least_error, "sort, then find the best stump"),
        ("poisson", poisson, "gradient"),
    ],
)
def test_a_right_function_joins_the_ladder(model, function, work):
    report = quick(model, functions={"<mine>": function}, tasks=None)
    (ladder,) = report.ladders
    assert ladder.work.endswith(work) and not report.timings
    assert rung_of(ladder, "<mine>").difference < 1e-12
    assert "<mine>" in str(report) and "&lt;mine&gt;" in report._repr_html_()
    (saved,) = json.loads(report.to_json())["ladders"]
    assert [rung["name"] for rung in saved["rungs"]] == names(ladder)


def test_functions_that_do_different_work_get_a_ladder_each():
    first, second = quick(functions=[loglik, hessian, logistic.sums]).ladders
    assert "loglik" in names(first) and "hessian" not in names(first)
    assert {"hessian", "sums"} <= set(names(second))


@pytest.mark.parametrize(("rate", "place", "rows"), [(1e-3, 0, 100), (1e-5, 1, 3000)])
def test_a_function_is_placed_by_its_speed(seconds_per_row, rate, place, rows):
    seconds_per_row["yours"] = rate
    (ladder,) = quick(functions={"yours": loglik}, rows=3000, python_seconds=2).ladders
    rung = ladder.rungs[place]
    assert (rung.name, rung.rows) == ("yours", rows)
    assert rung.speed_up == pytest.approx(1e-4 / rate)


def test_a_compiled_function_can_take_the_arrays():
    def mine(*arrays):
        for array in arrays:
            assert array.dtype == np.float64
            assert array.flags.c_contiguous and array.flags.writeable
        return loglik(*arrays)

    assert "mine" in names(quick(functions=mine, rows=400).ladders[0])


def in_place(beta, X, y):
    value = loglik(beta, X, y)
    y *= 2
    return value


@pytest.mark.parametrize(
    ("model", "function", "words"),
    [
        ("logistic", lambda *a: -loglik(*a), "the log-likelihood from '<lambda>'"),
        ("logistic", lambda *a: np.float32(loglik(*a)) * 1.00001, "where NumPy's has"),
        ("logistic", lambda *a: math.nan, "has nan"),
        ("logistic", lambda *a: (gradient(*a), -hessian(*a)), "the Hessian"),
        ("logistic", lambda *a: gradient(*a)[:, None], r"gradient .* shape \(11, 1\)"),
        ("logistic", lambda b, X, y: loglik(b, X, y) + (len(y) == 100), "100 x 2"),
        ("logistic", in_place, "changed one of its arguments"),
        ("ridge", lambda X, y, alpha: ridge(X, y, 0), "coefficients"),
    ],
)
def test_a_wrong_function_is_not_timed(model, function, words):
    with pytest.raises(DisagreementError, match=words) as caught:
        quick(model, functions=function)
    assert "bug" not in str(caught.value)


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ({"functions": "loglik"}, "must be a function"),
        ({"functions": []}, "must be a function"),
        ({"functions": [lambda: 0, lambda: 1]}, "same name"),
        ({"functions": {"NumPy": loglik}}, "another name"),
        ({"functions": lambda X, y: 0}, r"called with \(beta, X, y\)"),
        ({"functions": lambda *a: None}, "must return numbers"),
        ({"functions": lambda *a: "low"}, "must return numbers"),
        ({"functions": loglik, "all": True}, "that model alone"),
        ({"functions": loglik, "models": "gaussian"}, "Choose a regression"),
        ({"models": loglik}, "functions="),
        ({"tasks": "yes"}, "True or False"),
    ],
)
def test_bad_functions_are_refused(more, words):
    with pytest.raises(mle.InputError, match=words):
        quick(**more)


def test_a_brief_timing_makes_just_the_calls_asked_for(monkeypatch):
    monkeypatch.setattr(measure, "LONG_SECONDS", math.inf)
    assert measure.best_time(lambda: 7, 3, brief=True)[::2] == (7, 3)
