"""The book's lessons and parts, as the lessons and tutorials/README.md describe them."""

import re
from pathlib import Path
from typing import NamedTuple

from scratchmle.course.files import LESSON

WEBSITE = Path(__file__).resolve().parent
ROOT = WEBSITE.parent
NUMBER = r"\d+[a-z]?"


class Lesson(NamedTuple):
    script: Path  # from the project's root
    number: str
    title: str
    needs: list[str]

    @property
    def solutions(self) -> Path:
        return self.script.parent / "solutions" / self.script.name


def read_lesson(path: Path) -> Lesson:
    text = path.read_text("utf-8")
    title = re.search(rf"^# # ({NUMBER})\. (.*)", text, re.MULTILINE)
    needs = re.search(r"^# \*\*Needs:\*\* (.*)", text, re.MULTILINE)
    if not title or not needs:
        raise ValueError(
            f"{path} needs a '# # 1. Title' line and a '# **Needs:**' line."
        )
    return Lesson(
        path.relative_to(ROOT), title[1], title[2], re.findall(NUMBER, needs[1])
    )


def lessons() -> list[Lesson]:
    return [read_lesson(path) for path in sorted((ROOT / "tutorials").glob(LESSON))]


def parts(book: list[Lesson]) -> dict[str, list[Lesson]]:
    """The lessons that are listed under each '### Part' heading."""
    readme = (ROOT / "tutorials" / "README.md").read_text("utf-8")
    sections = re.findall(r"^### Part (.*)\n((?:(?!#).*\n)*)", readme, re.MULTILINE)
    return {
        title: [lesson for lesson in book if f"]({lesson.script.name})" in table]
        for title, table in sections
    }
