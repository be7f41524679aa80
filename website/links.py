"""Point the links between the project's files at the pages that show those files."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from book import ROOT

from scratchmle.course.files import LESSON

PICTURES = {".png", ".gif", ".svg"}
PIECE = re.compile(
    r"^```(?s:.*?)^```"  # a block of code, which is left alone
    r"|\[(?P<label>[^\[\]]*)\]\((?P<path>[\w./-]*)(?P<anchor>#[^)\s]*)?\)"
    r"|\[[^\[\]]*\]\(\w+:[^)]*\)"  # a link to another site
    r"|`(?P<code>[^`\n]+)`",
    re.MULTILINE,
)


def page_of(path: Path) -> Path:
    """The file that Sphinx reads, to show a file or folder of the project."""
    if (ROOT / path).is_dir():
        return path / "README.md"
    if path.match(LESSON):
        return path.with_suffix(".ipynb")
    if path.suffix in {".md", *PICTURES}:
        return path
    return path.with_name(f"{path.name}.md")


def source_named(code: str) -> Path | None:
    """The source file that a piece of inline code names, if it names one."""
    if re.fullmatch(r"[\w/]+/\w+\.(py|pyx|pxi)", code):
        for path in Path(code), Path("scratchmle", code):
            if (ROOT / path).is_file():
                return path
    return None


class Links:
    """It remembers each file that is linked to, since that file then needs a page."""

    def __init__(self) -> None:
        self.targets: list[Path] = []

    def to(self, path: Path, origin: Path) -> str:
        """The address of `path`'s page, from the page of the file `origin`."""
        if (ROOT / path / "README.md").is_file():
            path /= "README.md"
        if path not in self.targets and not path.match(LESSON):
            self.targets.append(path)
        return posixpath.relpath(page_of(path).as_posix(), origin.parent.as_posix())

    def each_target(self) -> Iterator[Path]:
        """Including those that are added along the way."""
        yield from self.targets

    def rewrite(self, markdown: str, origin: Path) -> str:
        def replace(piece: re.Match[str]) -> str:
            if piece["code"] and (source := source_named(piece["code"])):
                return f"[{piece[0]}]({self.to(source, origin)})"
            if piece["path"]:
                target = (ROOT / origin.parent / piece["path"]).resolve()
                if target.exists() and target.is_relative_to(
                    ROOT
                ):  # or Sphinx will warn
                    address = self.to(target.relative_to(ROOT), origin)
                    return f"[{piece['label']}]({address}{piece['anchor'] or ''})"
            return piece[0]

        return PIECE.sub(replace, markdown)
