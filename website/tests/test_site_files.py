"""Every link of the built site leads somewhere, and its downloads are the course's."""

import zipfile
from functools import cache
from html.parser import HTMLParser
from urllib.parse import unquote, urlsplit

import execution
import nbformat
import pytest
from book import ROOT, lessons

from scratchmle.course.files import contents
from scratchmle.course.track import TRACK


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.ids, self.links, self.fetched = {""}, set(), set()
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        self.ids.add(attributes.get("id"))
        if address := attributes.get("href") or attributes.get("src"):
            (self.links if tag == "a" else self.fetched).add(address)


read = cache(Page)


@cache
def follow(folder, path):
    return (folder / unquote(path)).resolve()


def test_every_link_leads_somewhere_and_nothing_is_fetched_from_outside(site):
    broken = []
    for path in site.rglob("*.html"):
        page = read(path)
        for address in page.links | page.fetched:
            url = urlsplit(address)
            if url.scheme or url.netloc:
                is_fine = url.scheme == "data" or address not in page.fetched
            else:
                target = follow(path.parent, url.path) if url.path else path
                is_fine = target.is_file() and (
                    not url.fragment or unquote(url.fragment) in read(target).ids
                )
            if not is_fine:
                broken.append((path.name, address))
    assert not broken


@pytest.mark.parametrize("lesson", lessons(), ids=lambda lesson: lesson.number)
def test_a_lesson_offers_its_notebook_and_its_solutions(lesson, site):
    page = site / lesson.script.with_suffix(".html")
    (link,) = [link for link in read(page).links if link.endswith(".ipynb")]
    notebook = nbformat.read(page.parent / link, nbformat.NO_CONVERT)
    nbformat.validate(notebook)
    assert lesson.title in notebook.cells[0].source
    assert f"solutions/{page.name}" in read(page).links


def test_each_exercise_and_its_solution_has_a_page(site):
    for exercise in TRACK.values():
        for folder in "exercises", "solutions/exercises":
            assert (site / "tutorials" / folder / f"{exercise.file}.html").is_file()


def test_the_only_data_in_the_site_is_the_courses(site):
    (archive,) = site.rglob("*.zip")
    with zipfile.ZipFile(archive) as course:
        names = {name.partition("/")[2] for name in course.namelist()}
    assert names == {name.as_posix() for name in contents()}
    assert not [path for path in site.rglob("*") if path.suffix in {".dta", ".csv"}]


def test_no_page_names_a_folder_of_the_computer_that_built_it(site):
    pages = site.rglob("*.html")
    assert not [page for page in pages if f"{ROOT}/" in page.read_text("utf-8")]


def test_lesson_6_builds_without_its_data(tmp_path, monkeypatch):
    monkeypatch.setenv("SCRATCHMLE_DATA", str(tmp_path))
    (lesson,) = [lesson for lesson in lessons() if lesson.number == "6"]
    notebook = execution.execute(lesson.script, tmp_path, "")
    skipped = [cell for cell in notebook.cells if cell.metadata.get("tags")]
    assert "course.billionaires(" in skipped[0].source
    assert not skipped[0].outputs
    assert any(cell.get("outputs") for cell in notebook.cells)


def test_a_lesson_runs_again_only_when_its_code_or_the_library_changes(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(execution, "ROOT", tmp_path)
    script = lessons()[0].script
    (tmp_path / script.parent).mkdir()

    def run(prose, code="import uuid; print(uuid.uuid4())", library="one"):
        (tmp_path / script).write_text(f"# %% [markdown]\n# {prose}\n# %%\n{code}\n")
        return execution.execute(script, tmp_path, library)

    first, reworded = run("First"), run("Second")
    assert reworded.cells[0].source == "Second"
    assert reworded.cells[1].outputs == first.cells[1].outputs
    assert run("Second", library="two").cells[1].outputs != first.cells[1].outputs
    assert "ZeroDivisionError" in run("Second", "1 / 0", library="two")
