"""Every lesson and solution runs, from any folder and with no display."""

import hashlib
import re
import runpy
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread
from unittest.mock import Mock

import matplotlib.pyplot as plt
import pooch
import pytest
import requests
from shared_files import data_path, expected_case

TUTORIALS = Path(__file__).parents[1] / "tutorials"
LESSONS = sorted(TUTORIALS.glob("[0-9][0-9]*_*.py"))
SOLUTIONS = sorted(TUTORIALS.glob("solutions/[0-9][0-9]*_*.py"))

each_script = pytest.mark.parametrize(
    "script", LESSONS + SOLUTIONS, ids=lambda path: f"{path.parent.name}/{path.stem}"
)


@pytest.fixture
def elsewhere(tmp_path, monkeypatch):
    """An empty working folder, no display, and no `course` left from another test."""
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("Agg")
    with plt.rc_context():
        yield tmp_path
    plt.close("all")
    sys.modules.pop("course", None)


@pytest.mark.lesson
@each_script
def test_runs_prints_and_saves_a_figure(script, elsewhere, monkeypatch, capsys):
    if "course.billionaires()" in script.read_text(encoding="utf-8"):
        data_path("fp.dta")  # skip, rather than download
    monkeypatch.syspath_prepend(script.parent)  # as `python script` does
    runpy.run_path(str(script), run_name="__main__")  # pytest makes warnings errors

    printed = capsys.readouterr().out
    figures = list(elsewhere.glob("figures/*.png"))
    assert figures or script in SOLUTIONS  # an answer may need no picture
    assert all(str(path.resolve()) in printed for path in figures)
    assert re.sub(r"\[Saved .*\]", "", printed).strip()
    assert not plt.get_fignums(), "a figure was drawn but never shown"


@each_script
def test_opens_as_a_notebook(script):
    source = script.read_text(encoding="utf-8")
    assert source.startswith("# %%")
    assert "__file__" not in source
    for cell in re.split(r"^# %%.*$", source, flags=re.MULTILINE):
        compile(cell, script.name, "exec")


def test_each_lesson_has_its_solutions():
    assert LESSONS
    assert [path.name for path in LESSONS] == [path.name for path in SOLUTIONS]


def test_a_window_that_waits_says_so_first(elsewhere, monkeypatch, capsys):
    monkeypatch.syspath_prepend(TUTORIALS)
    import course

    said = []
    monkeypatch.setattr(plt.figure().canvas, "required_interactive_framework", "tk")
    monkeypatch.setattr(plt, "show", lambda: said.append(capsys.readouterr().out))
    course.show("picture")
    assert "Close its window" in said[0]
    assert not list(elsewhere.iterdir())


def test_each_data_file_is_credited():
    credits = (TUTORIALS / "data" / "README.md").read_text(encoding="utf-8")
    paths = list(TUTORIALS.glob("data/*.csv"))
    assert paths
    for path in paths:
        assert f"## {path.name}" in credits


@pytest.mark.lesson
def test_lesson_6_replicates_the_billionaires(elsewhere, monkeypatch):
    data_path("fp.dta")
    monkeypatch.syspath_prepend(TUTORIALS)
    lesson = runpy.run_path(str(TUTORIALS / "06_poisson_regression.py"))
    assert len(lesson["models"]) == 3
    for number, model in enumerate(lesson["models"], 1):
        case, _ = expected_case(f"billionaires_poisson_{number}")
        r = model.result_
        assert r.n == case["n"]
        # The references come from the shortest decimals of these float32 numbers.
        assert r.params == pytest.approx(
            list(case["coef"].values()), rel=1e-6, abs=1e-6
        )
        assert r.se == pytest.approx(
            list(case["se"]["HC0"].values()), rel=1e-6, abs=1e-6
        )


@pytest.fixture
def uncached(elsewhere, monkeypatch):
    """`course` with an empty cache, and a server on loopback in place of the real one."""
    monkeypatch.syspath_prepend(TUTORIALS)
    import course

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if self.path == "/fp.dta" else 404)
            self.end_headers()
            self.wfile.write(b"a stand-in")

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        url = f"http://127.0.0.1:{server.server_port}/fp.dta"
        checksum = hashlib.sha256(b"a stand-in").hexdigest()
        monkeypatch.setattr(course, "BILLIONAIRES_URL", url)
        monkeypatch.setattr(course, "BILLIONAIRES_SHA256", checksum)
        monkeypatch.setattr(pooch, "os_cache", lambda name: elsewhere / name)
        monkeypatch.setattr(requests, "get", Mock(wraps=requests.get))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("SCRATCHMLE_DATA", raising=False)
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield course
        server.shutdown()


def test_the_billionaires_are_downloaded_once(uncached):
    for _ in range(2):
        assert Path(uncached.billionaires_file()).read_bytes() == b"a stand-in"
    assert requests.get.call_count == 1


@pytest.mark.lesson
def test_offline_the_lesson_runs_and_gives_advice_that_works(
    uncached, elsewhere, capsys
):
    requests.get.side_effect = requests.ConnectionError
    lesson = runpy.run_path(str(TUTORIALS / "06_poisson_regression.py"))
    assert not lesson["models"]
    printed, place = capsys.readouterr().out, elsewhere / "scratchmle" / "fp.dta"
    assert "offline" in printed
    assert uncached.BILLIONAIRES_URL in printed
    assert str(place) in printed

    place.write_bytes(b"a stand-in")
    assert place.samefile(uncached.billionaires_file())


@pytest.mark.parametrize(
    ("setting", "cause"),
    [("BILLIONAIRES_URL", "HTTPError"), ("BILLIONAIRES_SHA256", "wrong checksum")],
)
def test_a_bad_download_is_not_kept(uncached, elsewhere, monkeypatch, setting, cause):
    monkeypatch.setattr(uncached, setting, getattr(uncached, setting)[:-1] + "x")
    with pytest.raises(SystemExit, match=cause):
        uncached.billionaires_file()
    assert not list(elsewhere.glob("scratchmle/*"))


def test_with_a_data_folder_nothing_is_downloaded(uncached, elsewhere, monkeypatch):
    monkeypatch.setenv("SCRATCHMLE_DATA", str(elsewhere))
    with pytest.raises(SystemExit, match=re.escape(str(elsewhere / "fp.dta"))):
        uncached.billionaires_file()
    (elsewhere / "fp.dta").touch()
    assert uncached.billionaires_file() == elsewhere / "fp.dta"
    requests.get.assert_not_called()
