"""`scratchmle check`, with the learner's code in a real child process."""

import json
import re

import pytest
from learners import rewrite, solve

import scratchmle as mle
from scratchmle import course
from scratchmle.__main__ import main
from scratchmle.course.examining import Watcher, examine
from scratchmle.course.files import SOLUTIONS
from scratchmle.course.findings import Outcome
from scratchmle.course.report import Report
from scratchmle.course.track import TRACK

IN_PYTHON = [number for number, exercise in TRACK.items() if not exercise.is_cython]
HEADS = "heads = np.sum(tosses)"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    folder = tmp_path / "my coursé"
    course.write(folder)
    monkeypatch.chdir(folder)
    return folder


def examined(folder, number):
    """In this process, which is quicker."""
    return examine(TRACK[number], folder / "exercises", Watcher())


@pytest.mark.parametrize("number", IN_PYTHON)
def test_a_solution_passes_and_ends_with_the_librarys_answer(number):
    outcome = examine(TRACK[number], SOLUTIONS, Watcher())
    assert outcome.status == "passed", outcome.finding
    rows = re.findall(
        r"^(.*?)  +(-?\d\S*)  +(-?\d\S*)$", outcome.real_data, re.MULTILINE
    )
    assert rows
    for name, yours, theirs in rows:
        on_a_grid = "grid" in name or number == 3
        margin = {"abs": 1e-3} if on_a_grid else {"rel": 2e-5, "abs": 0}
        assert float(yours) == pytest.approx(float(theirs), **margin)


@pytest.mark.parametrize("number", TRACK)
def test_a_stub_is_unwritten(number, folder):
    assert examined(folder, number).status == "unwritten"


def test_it_stops_at_the_next_exercise_and_shows_the_last_on_real_data(folder, capsys):
    solve(folder, 1, 2, 4)
    assert main(["check", "--hint"]) == 1
    printed = capsys.readouterr().out
    assert printed.startswith("[##.............] 2 of 15 pass")
    assert "irises" in printed and "breast tumours" not in printed
    assert "ex03_logistic.py" in printed and "04_logistic_regression.py" in printed
    assert "Hint 1 of 3" in printed and "Hint 2" not in printed


def test_one_exercise_is_checked_after_those_that_it_uses(folder, capsys):
    solve(folder, 1, 3, 4)
    assert main(["check", "exercises/ex04_score.py"]) == 0
    assert "Exercise 4 passes" in capsys.readouterr().out

    rewrite(folder, 3, "np.sum(y * eta", "np.mean(y * eta")
    report = course.check(4, folder / "exercises")
    assert not report
    assert [each.status for each in report.outcomes] == [
        "passed",
        "failed",
        "not checked",
    ]
    assert "Exercise 4 uses this one" in repr(report) and "mean over" in repr(report)


def test_json_grades_every_exercise_past_hangs_and_crashes(folder, capsys):
    solve(folder, *IN_PYTHON)
    (folder / "exercises" / TRACK[14].file).unlink()
    (folder / "exercises" / TRACK[15].file).unlink()
    noise = "import os; os.write(1, b'noise'); "
    rewrite(folder, 1, HEADS, noise + HEADS)
    rewrite(folder, 8, "statistic = 2 *", "input(); statistic = 2 *")
    rewrite(folder, 9, "penalty[0, 0] = 0", "while True: print('again')")
    rewrite(
        folder,
        12,
        "    return counts /",
        "    import os; os.abort()\n    return counts /",
    )
    assert main(["check", "--json", "--seconds", "2", "--folder", str(folder)]) == 1

    graded = json.loads(capsys.readouterr().out)
    found = {each["number"]: each["finding"] for each in graded["exercises"]}
    assert {number: found[number]["slip"] for number in found if found[number]} == {
        8: "waits for the keyboard",
        9: "endless loop",
        12: "crash",
        14: "missing file",
        15: "missing file",
    }
    assert (graded["passed"], graded["n_passed"], graded["n_exercises"]) == (
        False,
        10,
        15,
    )
    assert "while True: print('again')" in found[9]["lines"][-1]
    assert found[9]["inputs"][-1] == "ridge(X, y, alpha)"
    assert found[12]["lines"][-1].endswith("os.abort()")
    functions = {"least_squares": True, "log_posterior": True, "ridge": False}
    assert graded["exercises"][8]["functions"] == functions


@pytest.mark.parametrize(
    ("old", "new", "slip", "line"),
    [
        (HEADS, "heads = np.sum(tosses", "syntax", "heads = np.sum(tosses"),
        (HEADS, " " + HEADS, "indentation", HEADS),
        ("1 - p", "1 − p", "maths sign in code", "np.log(1 − p)"),
        ("import numpy as np", "import numpi", "exception", "import numpi"),
        ("def coin_mle", "def mle_coin", "missing function", None),
        ("coin_mle(tosses)", "coin_mle(heads, tails)", "other arguments", None),
        ("coin_loglik(p, tosses)", "coin_loglik(tosses, p)", "other arguments", None),
        ('["malignant"]', '["benign"]', "exception", '["benign"]'),
    ],
)
def test_a_file_that_cannot_run_is_explained(old, new, slip, line, folder):
    solve(folder, 1)
    rewrite(folder, 1, old, new)
    finding = examined(folder, 1).finding
    assert finding.slip == slip
    assert line is None or finding.lines[-1].endswith(line)


def test_a_file_in_another_encoding_is_explained(folder):
    path = folder / "exercises" / TRACK[1].file
    path.write_bytes(
        (SOLUTIONS / path.name).read_text("utf-8").encode("cp1252", "replace")
        + b"'\xe9'"
    )
    assert examined(folder, 1).finding.slip == "not UTF-8"


def test_hints_come_one_at_a_time_and_end_with_the_solution(folder):
    outcomes = [examined(folder, 1)]
    texts = [
        repr(Report(folder / "exercises", outcomes, hint=n)) for n in (0, 1, 2, 3, 9)
    ]
    assert [len(re.findall(r"^Hint \d", text, re.M)) for text in texts] == [
        0,
        1,
        2,
        3,
        3,
    ]
    assert ["solutions" in text for text in texts] == [False, False, False, True, True]
    assert ["--hint" in text for text in texts] == [True, True, True, False, False]


def test_the_end_of_the_track(folder):
    outcomes = [
        Outcome(n, each.title, each.file, "passed") for n, each in TRACK.items()
    ]
    report = Report(folder, outcomes)
    assert report and "15 of 15" in repr(report) and "whole track" in repr(report)


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"number": 0}, "1 to 15"),
        ({"number": 16}, "1 to 15"),
        ({"number": "three"}, "1 to 15"),
        ({"number": len}, "%%writefile"),
        ({"folder": "data"}, "scratchmle course"),
        ({"folder": ".."}, "There are some in"),
        ({"seconds": 0}, "above 0"),
        ({"hint": -1}, "0 or more"),
    ],
)
def test_bad_options_are_refused(options, advice, folder):
    with pytest.raises(mle.InputError, match=advice):
        course.check(**options)
