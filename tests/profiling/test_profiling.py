import json
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from machine import needs_kernels
from waiting import no_waiting  # noqa: F401

import scratchmle as mle
from scratchmle.__main__ import main
from scratchmle.kernels import loops
from scratchmle.profiling import (
    DisagreementError,
    Profile,
    measure,
    run,
    simulated,
    tasks,
)
from scratchmle.profiling.agreement import check_agreement
from scratchmle.profiling.report import Machine
from scratchmle.profiling.subjects import SUBJECTS, Subject
from scratchmle.profiling.timing import Timing


def quick(models="linear", **options):
    small = {"rows": 100, "columns": 2, "python_seconds": 1e6, "progress": False}
    return mle.profile(models, **small | options)


@needs_kernels
@pytest.mark.parametrize("name", SUBJECTS)
def test_every_task_is_timed_on_every_backend(name, monkeypatch):
    monkeypatch.setattr(tasks, "usable_cores", lambda: 3)
    report = quick(name)
    expected = {("numpy", 1)}
    if SUBJECTS[name].has_kernel:
        expected |= {("cython", 1), ("cython", 3)}
    if SUBJECTS[name].python_power:
        expected.add(("python", 1))
    (table,) = report.tables()
    *names, _ = (row[0] for row in table.rows)
    assert "whole fit" in names and len(names) > 1
    for task in names:
        assert {t.ran_on for t in report.timings if t.task == task} == expected
    for t in report.timings:
        assert t.seconds > 0
        assert bool(t.peak_bytes) == (t.task == "whole fit")
    assert "skipped" not in str(report) + table


def test_table_shows_times_speed_ups_and_memory():
    measured = [
        ("cython", 2, 5e-4, 12_345),
        ("numpy", 1, 2e-3, 2e6),
        ("python", 1, 3, None),
    ]
    timings = [
        Timing("ridge", 1000, 5, "whole fit", backend, threads, seconds, 1, peak, 0.0)
        for backend, threads, seconds, peak in measured
    ]
    report = Profile(Machine("Linux", 2, "3", "2", "avx2"), 3.0, timings)
    (table,) = report.tables()
    assert table.header == ["", "plain Python", "NumPy", "Cython, 2 threads"]
    assert table.rows == [
        ["whole fit", "3,000 ms (1/1,500x)", "2 ms", "0.5 ms (4x)"],
        ["peak memory", "skipped", "2 MB", "0.012 MB"],
    ]


def test_slow_python_is_skipped_in_a_table_of_tasks(monkeypatch):
    monkeypatch.setattr(run, "trial", lambda name: 1.0)  # one second for 300 rows
    report = quick(rows=[3000, 100], python_seconds=5)
    assert {t.rows for t in report.timings if t.backend == "python"} == {100}
    assert {row[1] for row in report.tables()[1].rows} == {"skipped"}
    assert "--python-seconds" in report.table_notes()[-1]


def test_only_a_default_run_leaves_tables_out_when_time_is_up(monkeypatch):
    monkeypatch.setattr(run, "PATIENCE", 0)
    report = quick(rows=None, python_seconds=0)
    assert {t.rows for t in report.timings} == {1000}
    assert "lack of time: linear at 100,000 rows" in str(report)
    assert len(quick(rows=[100, 200], python_seconds=0).tables()) == 2


def test_a_new_model_is_one_entry(monkeypatch):
    entry = Subject("Another", mle.LogisticRegression, simulated.binary)
    monkeypatch.setitem(SUBJECTS, "another", entry)
    text = str(quick("another"))
    assert "Another: log-likelihood, gradient, Hessian" in text
    assert "Speed-ups are over NumPy." in text
    assert "plain python" not in text.lower()


def test_a_wrong_backend_fails_before_anything_is_timed(monkeypatch, capsys, tmp_path):
    def wrong(eta, y):
        loglik, slope, curvature = loops.normal(eta, y)
        return loglik * (1 + 1e-6), slope, curvature

    monkeypatch.setitem(loops.ROW_TERMS, "normal", wrong)
    monkeypatch.delattr(run, "time_ladders")
    assert main(["profile", "--no-progress", "--json", str(tmp_path / "t.json")]) == 1
    out, err = capsys.readouterr()
    assert "disagree: 'likelihood' on plain Python (linear" in err
    assert not out and not list(tmp_path.iterdir())


def test_the_timed_answers_are_checked_too(monkeypatch):
    def calls(model, X, y):
        return {"whole fit": lambda: len(y) == 100 and model.backend == "python"}

    monkeypatch.setitem(SUBJECTS, "linear", SUBJECTS["linear"]._replace(tasks=calls))
    with pytest.raises(DisagreementError, match="100 x 2"):
        quick()


@pytest.mark.parametrize("answer", [[1, np.nan], [1, np.inf], [1, 2.000001], [1]])
def test_what_counts_as_disagreement(answer):
    with pytest.raises(DisagreementError):
        check_agreement(answer, [1, 2], "it")
    assert check_agreement([np.inf, 4 + 2**-40], [np.inf, 4], "it") == 2**-42


def test_command_writes_json_and_plot_and_shows_progress(capsys, tmp_path):
    data, plot = tmp_path / "times.json", tmp_path / "times.png"
    options = ["profile", "--models=ridge", "--rows", "1,000", "2e2", "--columns=3"]
    assert main([*options, "--json", str(data), "--plot", str(plot)]) == 0
    out, err = capsys.readouterr()
    assert "1,000 simulated rows x 3 columns" in out and "Ridge regression: " in out
    assert "Timing ridge" in err and "Timing" not in out
    timings = json.loads(data.read_text())["timings"]
    assert {(t["rows"], t["columns"]) for t in timings} == {(200, 3), (1000, 3)}
    assert plot.read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--models forest", "'logistic'"),
        ("--rows 5", "100 or more"),
        ("--rows many", "whole numbers"),
        ("--rows 100,2000", "spaces between"),
        ("--rows 150.5", "whole numbers"),
        ("--rows inf", "whole numbers"),
        ("--rows 1e12", "too much memory"),
        ("--columns 0", "1 or more"),
        ("--rows 100 --columns 50", "500 rows or more"),
        ("--python-seconds nan", "python_seconds"),
        ("--json nowhere/times.json", "no folder"),
        ("--json .", "is a folder"),
        ("--plot times.txt", "'.png'"),
        ("--plot times.png --rows 100", "two or more"),
        ("--all --models ridge", "not both"),
        ("--fast", "--fast"),
    ],
)
def test_bad_options_get_one_line_at_once(options, words, capsys, monkeypatch):
    monkeypatch.delattr(run, "trial")
    with pytest.raises(SystemExit, match="2"):
        main(["profile", *options.split()])
    (line,) = capsys.readouterr().err.splitlines()
    assert words in line


@pytest.mark.parametrize("options", [{"rows": []}, {"models": 3}, {"json": True}])
def test_bad_arguments(options):
    with pytest.raises(mle.InputError):
        quick(**options)


def test_python_m_works_without_kernels_and_says_why():
    code = """
import runpy, sys
sys.modules["scratchmle.kernels._portable"] = None  # as if it were never built
import scratchmle
assert "tqdm" not in sys.modules
sys.argv[1:] = "profile --models logistic --rows 100 --no-progress".split()
runpy.run_module("scratchmle", run_name="__main__")
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert "NumPy" in done.stdout and "tuned kernel" not in done.stdout
    assert "no Cython rungs" in done.stdout and "C compiler" in done.stdout


def test_peak_memory_counts_what_was_freed_again():
    assert measure.peak_bytes(lambda: np.ones(10**6).sum()) == pytest.approx(8e6, 0.01)
    assert not tracemalloc.is_tracing()


def test_simulated_data_is_seeded_and_follows_its_model():
    for simulate, model in [
        (simulated.binary, mle.LogisticRegression),
        (simulated.continuous, mle.LinearRegression),
    ]:
        X, y = simulate(20_000, 4)
        assert np.array_equal(y, simulate(20_000, 4)[1])
        assert np.corrcoef(X.T)[0, 1] == pytest.approx(0.36, abs=0.03)
        result = model().fit(X, y).result_
        z = (result.params[:5] - [0.3, -1, -1 / 3, 1 / 3, 1]) / result.se[:5]
        assert np.abs(z).max() < 4
