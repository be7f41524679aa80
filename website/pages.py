"""The text of each kind of page: the front page, a lesson, a document and a source file."""

import io
import re
import zipfile
from pathlib import Path

from book import NUMBER, ROOT, WEBSITE, Lesson
from execution import NO_DATA
from links import PICTURES, Links, page_of
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

from scratchmle.course.files import contents

LANGUAGES = {".py": "python", ".pyx": "cython", ".pxi": "cython", ".h": "c"}
# A page that is reached by links alone, and kept out of the search.
UNLISTED = "---\norphan: true\nnosearch: true\n---\n"
NO_DATA_NOTE = """\
```{note}
The code that uses Treisman's data is shown without its output. That data may not be passed
on, and was not on the computer that built this site. Run lesson 6 once to download it, and
build the site again.
```"""


def toctree(caption: str, entries: list[str]) -> str:
    return "\n".join(
        ["```{toctree}", f":caption: {caption}", ":hidden:", *entries, "```"]
    )


def front_page(parts: dict[str, list[Lesson]], links: Links) -> str:
    """website/index.md, and the contents of the whole site."""
    origin = Path("index.md")

    def entries(*names: str | Path) -> list[str]:
        return [links.to(Path(name), origin) for name in names]

    readme = (ROOT / "README.md").read_text("utf-8")
    documents = sorted(path.relative_to(ROOT) for path in ROOT.glob("docs/*.md"))
    documents.sort(key=lambda path: readme.rfind(f"]({path.as_posix()})"))
    trees = {"Start here": entries("tutorials/README.md", "tutorials/teaching.md")}
    for title, lessons in parts.items():
        trees[title] = entries(*(lesson.script for lesson in lessons))
    trees["Appendices"] = entries(
        "tutorials/glossary.md", "tutorials/reading.md", "tutorials/data/README.md"
    )
    overview = f"Overview <{links.to(Path('README.md'), origin)}>"
    trees["Manual"] = [overview, *entries(*documents, "CHANGELOG.md")]
    trees["Reference"] = ["api/index"]
    text = links.rewrite((WEBSITE / "index.md").read_text("utf-8"), origin)
    return "\n\n".join([text, *(toctree(*tree) for tree in trees.items())])


def link_needs(markdown: str) -> str:
    """Make a link of each number on a lesson's **Needs:** line."""

    def link(number: re.Match[str]) -> str:
        width = 2 if number[0].isdigit() else 3
        (script,) = ROOT.glob(f"tutorials/{number[0].zfill(width)}_*.py")
        return f"[{number[0]}]({script.name})"

    return re.sub(r"\*\*Needs:.*", lambda line: re.sub(NUMBER, link, line[0]), markdown)


def toolbar(lesson: Lesson) -> str:
    name = lesson.script.stem
    return (
        "{.toolbar}\n"
        f"{{download}}`Notebook </downloads/{name}.ipynb>`\n"
        f"{{download}}`Script </downloads/{name}.py>`\n"
        "{download}`Course folder to run them in </downloads/scratchmle-course.zip>`\n"
        f"[Solutions](solutions/{name}.ipynb)"
    )


def lesson_page(
    lesson: Lesson, script: Path, notebook: NotebookNode, links: Links
) -> NotebookNode:
    """The executed notebook of a lesson or of its solutions, made ready for Sphinx."""
    cells = notebook.cells
    for cell in cells:
        if cell.cell_type == "markdown":
            cell.source = links.rewrite(link_needs(cell.source), script)
        elif names := re.findall(r'course\.show\("(?:\d\w*?_)?(\w+)"', cell.source):
            alt = f"Figure: {', '.join(names).replace('_', ' ')}"
            cell.metadata.mystnb = {"image": {"alt": alt}}

    if script == lesson.script:
        bar = toolbar(lesson)
    else:
        bar = f"{{.toolbar}}\n[Back to lesson {lesson.number}](../{script.stem}.ipynb)"
        notebook.metadata.orphan = True
    title, _, rest = cells[0].source.partition("\n")
    cells[0].source = f"{title}\n\n{bar}\n\n{rest}"

    for place, cell in enumerate(cells):
        if NO_DATA in cell.metadata.get("tags", []):
            cells.insert(place, new_markdown_cell(NO_DATA_NOTE, id="no-data"))
            break
    return notebook


def linked_page(path: Path, links: Links) -> dict[Path, str | bytes]:
    """The page of a file or folder that some other page links to."""
    file, page = ROOT / path, page_of(path)
    if path.suffix in PICTURES:
        return {page: file.read_bytes()}
    if path.suffix == ".md":  # it may or may not be in the contents
        text = links.rewrite(file.read_text("utf-8"), path)
        return {page: f"---\norphan: true\n---\n{text}"}
    if file.is_dir():
        names = sorted(
            child.name for child in file.iterdir() if child.suffix in LANGUAGES
        )
        body = "\n".join(
            f"- [`{name}`]({links.to(path / name, page)})" for name in names
        )
    else:
        lexer = get_lexer_by_name(LANGUAGES.get(path.suffix, "text"))
        code = highlight(
            file.read_text("utf-8"), lexer, HtmlFormatter(linespans="line")
        )
        body = f"``````{{raw}} html\n{code}\n``````"
    return {page: f"{UNLISTED}# `{path.as_posix()}`\n\n{body}\n"}


def course_zip() -> bytes:
    """What `scratchmle course` writes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in contents().items():
            entry = zipfile.ZipInfo(f"scratchmle-course/{name.as_posix()}")  # undated
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
