"""Import the exercises of one folder, though another folder's have the same names."""

import importlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import ModuleType

from .files import SOLUTIONS
from .track import TRACK


def forget_exercises() -> dict[str, ModuleType]:
    names = [exercise.module for exercise in TRACK.values()]
    return {name: sys.modules.pop(name) for name in names if name in sys.modules}


@contextmanager
def importing_from(folder: Path) -> Iterator[None]:
    """Inside this block, `import ex01_coin` finds that folder's file."""
    others = forget_exercises()
    sys.path.insert(0, str(folder))
    importlib.invalidate_caches()
    try:
        yield
    finally:
        sys.path.remove(str(folder))
        forget_exercises()
        sys.modules.update(others)


@cache
def solution(number: int) -> ModuleType:
    """The installed solution, which gives the checker its right answers."""
    with importing_from(SOLUTIONS):
        return importlib.import_module(TRACK[number].module)
