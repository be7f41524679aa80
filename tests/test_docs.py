"""The README and docs/ are true: examples run and print what is shown, links lead somewhere.

A page's ```python blocks run in order, in one namespace. A ```text block that directly
follows one is its output. A block fenced as ```python skip is only compiled.
"""

import re
import runpy
import sys
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import matplotlib.pyplot as plt
import pytest

import scratchmle as mle

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^```([^\n]*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
OUTPUT = re.compile(r"\s*^```text\n(.*?)^```$", re.MULTILINE | re.DOTALL)


class Example(NamedTuple):
    source: str  # padded, so that a traceback gives the page's own line numbers
    runs: bool
    output: str | None


def examples(page):
    text, found = page.read_text("utf-8"), []
    for fence in FENCE.finditer(text):
        if fence[1].startswith("python"):
            padding = "\n" * text.count("\n", 0, fence.start(2))
            shown = OUTPUT.match(text, fence.end())
            runs = fence[1] != "python skip"
            found.append(Example(padding + fence[2], runs, shown and shown[1]))
    return found


def prose(page):
    return FENCE.sub("", page.read_text("utf-8"))


def lines(text):
    return [line.rstrip() for line in text.strip("\n").splitlines()]


def files_in_checkout():
    paths = [*ROOT.iterdir(), *ROOT.glob("docs/**/*"), *ROOT.glob("tutorials/**/*")]
    return {path for path in paths if "cache" not in str(path.relative_to(ROOT))}


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.fixture
def no_display():
    plt.switch_backend("Agg")
    with plt.rc_context():
        yield
    plt.close("all")


@each(list(filter(examples, PAGES)))
def test_examples_run_and_print_what_is_shown(page, no_display, monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    before = files_in_checkout()
    module = ModuleType("example")  # dataclasses and pickle look their module up
    monkeypatch.setitem(sys.modules, module.__name__, module)
    for example in examples(page):
        code = compile(example.source, str(page), "exec")
        if example.runs:
            exec(code, vars(module))
            plt.close("all")
            printed = capsys.readouterr().out
            if example.output is not None:
                assert lines(printed) == lines(example.output), example.source.strip()
    assert files_in_checkout() == before


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings}


@each(PAGES)
def test_relative_links_lead_somewhere(page):
    broken = []
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert not broken


@each(PAGES)
def test_named_source_files_exist(page):
    folders = ["scratchmle", "tests", "tutorials", "docs", "benchmarks"]
    paths = [path for folder in folders for path in (ROOT / folder).rglob("*")]
    named = re.findall(r"`([\w/]+\.(?:py|pyx|pxi))`", prose(page))
    assert not [name for name in named if not any(path.match(name) for path in paths)]


@pytest.mark.parametrize("package", [mle, mle.distributions, mle.optimize, mle.plot])
def test_every_public_name_has_an_example(package):
    code = "".join(example.source for page in PAGES for example in examples(page))
    owner = r"\b(mle|distributions|dist|optimize|plot)\.|from scratchmle.* import .*\b"
    unseen = [n for n in package.__all__ if not re.search(rf"({owner}){n}\b", code)]
    assert not unseen


def test_the_readme_lists_every_page():
    readme = prose(ROOT / "README.md")
    pages = [f"docs/{page.name}" for page in ROOT.glob("docs/*.md")]
    assert not [page for page in pages if f"]({page})" not in readme]


def test_the_readmes_picture_can_be_drawn_again(no_display, tmp_path):
    script = runpy.run_path(str(ROOT / "docs" / "draw_picture.py"))
    script["draw"](tmp_path / "picture.png")
    drawn, kept = (plt.imread(f / "picture.png") for f in (tmp_path, ROOT / "docs"))
    assert drawn.shape == kept.shape
