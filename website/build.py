"""Build the book, the manual and the API reference as a static site, with no network.

The pages are gathered in build/site/source, and Sphinx turns them into build/site/html.
Any warning fails the build.
"""

import argparse
import os
import shutil
import sys
from pathlib import Path

import nbformat
from api import api_pages
from book import ROOT, WEBSITE, Lesson, lessons, parts
from execution import execute_all
from lesson_map import draw_map
from links import Links
from pages import course_zip, front_page, lesson_page, linked_page
from sphinx.cmd.build import build_main

from scratchmle.course.notebooks import notebook_of


def gather(book: list[Lesson], cache: Path, jobs: int) -> dict[Path, str | bytes]:
    """Each file that Sphinx reads. A page has the same place as its file in the project."""
    links = Links()
    files: dict[Path, str | bytes] = {}
    scripts = [
        script for lesson in book for script in (lesson.script, lesson.solutions)
    ]
    notebooks = execute_all(scripts, cache, jobs)
    for lesson in book:
        for script in lesson.script, lesson.solutions:
            page = lesson_page(lesson, script, notebooks[script], links)
            files[script.with_suffix(".ipynb")] = nbformat.writes(page)
        text = (ROOT / lesson.script).read_text("utf-8")
        files[Path("downloads", lesson.script.name)] = text
        files[Path("downloads", f"{lesson.script.stem}.ipynb")] = notebook_of(text)

    files[Path("downloads/scratchmle-course.zip")] = course_zip()
    files[Path("map.svg")] = draw_map(parts(book))
    files[Path("index.md")] = front_page(parts(book), links)
    files |= api_pages(links)
    for path in links.each_target():  # its page may link to more
        files |= linked_page(path, links)
    return files


def save(files: dict[Path, str | bytes], folder: Path) -> None:
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--folder", type=Path, default=ROOT / "build" / "site", help="where to build")
    add("--jobs", type=int, default=min(os.cpu_count() or 1, 4), help="lessons at once")
    options = parser.parse_args()
    if options.jobs < 1:
        parser.error("--jobs must be at least 1")

    folder = options.folder.resolve()
    source, html = folder / "source", folder / "html"
    if (source.exists() or html.exists()) and not (folder / "executed").is_dir():
        parser.error(f"{folder} is not from an earlier build. Choose another --folder.")
    files = gather(lessons(), folder / "executed", options.jobs)
    for old in source, html:  # or a page would outlive its file
        shutil.rmtree(old, ignore_errors=True)
    save(files, source)
    # Sphinx warns only of pages that it reads, so it reads them all afresh.
    strict = ["--fail-on-warning", "--fresh-env", "--quiet"]
    places = ["-c", WEBSITE, "-d", folder / "doctrees", source, html]
    print("Writing the pages", flush=True)
    status = build_main([*strict, "--jobs", str(options.jobs), *map(str, places)])
    if status == 0:
        print(f"Open {(html / 'index.html').as_uri()}")
    return status


if __name__ == "__main__":
    sys.exit(main())
