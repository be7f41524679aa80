"""The course has one source, and a learner's copy of it is never overwritten."""

import json
import re
import socket
import tomllib
from pathlib import Path

import jupytext
import nbformat
import pytest
from machine import run_python

import scratchmle as mle
from scratchmle import course
from scratchmle.__main__ import main
from scratchmle.course.examining import tasks_of
from scratchmle.course.files import SOLUTIONS, STUBS, TUTORIALS
from scratchmle.course.track import TRACK

ROOT = Path(__file__).parents[2]
BLANK = "    raise NotImplementedError  # your code goes here\n"
each_exercise = pytest.mark.parametrize(
    "exercise", TRACK.values(), ids=lambda e: e.file
)


def test_it_writes_the_whole_course_with_no_network(tmp_path, monkeypatch):
    monkeypatch.delattr(socket, "socket")
    folder = tmp_path / "new" / "course"
    written = course.write(folder)
    patterns = (
        "*.py",
        "*.md",
        "data/*.*",
        "data/licences/*",
        "solutions/*.py",
        "**/ex*.py*",
    )
    expected = {
        path.relative_to(ROOT / "tutorials")
        for pattern in patterns
        for path in (ROOT / "tutorials").glob(pattern)
        if "__pycache__" not in path.parts
    }
    notebooks = {
        name.with_suffix(".ipynb") for name in expected if name.name[0].isdigit()
    }
    assert set(written.new) == expected | notebooks
    for name in expected:
        assert (folder / name).read_bytes() == (ROOT / "tutorials" / name).read_bytes()


def test_each_notebook_is_valid_and_has_the_cells_that_jupytext_finds(tmp_path):
    course.write(tmp_path)
    paths = list(tmp_path.rglob("*.ipynb"))
    assert paths
    for path in paths:
        nbformat.validate(json.loads(path.read_bytes()))  # it warns of a missing id
        ours = nbformat.read(path, as_version=nbformat.NO_CONVERT)
        theirs = jupytext.read(path.with_suffix(".py"))
        assert ours.metadata.kernelspec.name == "python3"
        assert [(cell.cell_type, cell.source) for cell in ours.cells] == [
            (cell.cell_type, cell.source.strip("\n")) for cell in theirs.cells
        ]


def test_a_notebook_that_was_worked_in_is_kept(tmp_path):
    course.write(tmp_path)
    mine = tmp_path / "01_likelihood.ipynb"
    mine.write_text("my notes")
    again = course.write(tmp_path)
    assert (again.new, again.different) == ([], [Path(mine.name)])
    assert mine.read_text() == "my notes"


def test_it_restores_what_is_missing_and_overwrites_nothing(tmp_path, capsys):
    course.write(tmp_path)
    mine, lost = (tmp_path / "exercises" / TRACK[n].file for n in (1, 2))
    mine.write_text("my work")
    lost.unlink()
    assert main(["course", str(tmp_path)]) == 0
    assert mine.read_text() == "my work"
    assert lost.read_bytes() == (STUBS / lost.name).read_bytes()
    printed = capsys.readouterr().out
    assert "Wrote 1 file " in printed and mine.name in printed


@pytest.mark.parametrize("blocked", ["course", "course/solutions"])
def test_a_file_in_the_way_is_refused_before_anything_is_written(blocked, tmp_path):
    (tmp_path / blocked).parent.mkdir(exist_ok=True)
    (tmp_path / blocked).write_text("mine")
    before = set(tmp_path.rglob("*"))
    with pytest.raises(mle.InputError, match="is a file"):
        course.write(tmp_path / "course")
    assert set(tmp_path.rglob("*")) == before


@each_exercise
def test_a_stub_is_its_solution_with_each_body_left_out(exercise):
    pieces = (STUBS / exercise.file).read_text("utf-8").split(BLANK)
    body = r"(?:    .*\n|\n)+?"
    solved = (SOLUTIONS / exercise.file).read_text("utf-8")
    assert re.fullmatch(body.join(map(re.escape, pieces)), solved)
    blanks = [
        re.findall(r"^def (\w+)", piece, re.MULTILINE)[-1] for piece in pieces[:-1]
    ]
    assert blanks == [task.name for task in tasks_of(exercise)]


@each_exercise
def test_an_exercise_has_lessons_and_hints_and_uses_earlier_ones(exercise):
    assert all((TUTORIALS / lesson).is_file() for lesson in exercise.lessons)
    assert all(len(task.hints) >= 2 for task in tasks_of(exercise))
    assert exercise.number == 1 or max(exercise.imports) < exercise.number
    assert exercise.file in (TUTORIALS / "README.md").read_text("utf-8")


def test_the_metadata_names_each_licence_of_the_data():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    credits = (TUTORIALS / "data" / "README.md").read_text("utf-8")
    for licence in set(re.findall(r"L?GPL[- ]\d|CC BY 4.0|BSD-3-Clause", credits)):
        assert f" {licence.replace(' ', '-')}" in project["license"]


def test_importing_scratchmle_does_not_load_the_checker():
    code = "import sys, scratchmle; print([m for m in sys.modules if '.course' in m])"
    assert run_python(code).strip() == "[]"
