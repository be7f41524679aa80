"""The numbered exercises, as their stubs describe themselves."""

import re
from pathlib import Path
from typing import NamedTuple

from .files import STUBS


class Exercise(NamedTuple):
    number: int
    title: str
    file: str
    lessons: list[str]  # to read first
    imports: list[int]  # the earlier exercises that its stub imports

    @property
    def module(self) -> str:
        return Path(self.file).stem

    @property
    def topic(self) -> str:
        """The name of its file in checks/."""
        return self.module.partition("_")[2]

    @property
    def is_cython(self) -> bool:
        return self.file.endswith(".pyx")


def read_stub(path: Path) -> Exercise:
    source = path.read_text("utf-8")
    ((number, title),) = re.findall(r'^"""Exercise (\d+)\. (.*)', source)
    (lessons,) = re.findall(r"^Read first: (.*)", source, re.MULTILINE)
    imports = re.findall(r"^from ex(\d\d)_", source, re.MULTILINE)
    return Exercise(
        int(number), title, path.name, lessons.split(", "), list(map(int, imports))
    )


TRACK = {
    exercise.number: exercise
    for exercise in map(read_stub, sorted(STUBS.glob("ex[0-9][0-9]_*.py*")))
}


def with_those_it_uses(number: int) -> list[int]:
    """An exercise, after every earlier one that it rests on."""
    needed = {number}
    for earlier in TRACK[number].imports:
        needed.update(with_those_it_uses(earlier))
    return sorted(needed)
