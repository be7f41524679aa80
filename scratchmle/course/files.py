"""Where the course's files are, and how a learner gets a copy of them."""

import os
from pathlib import Path
from typing import NamedTuple

from ..base.errors import InputError
from .notebooks import notebook_of

# A wheel has a copy of tutorials/ beside this file. An editable install has the original.
HERE = Path(__file__).resolve().parent
IN_WHEEL, IN_CLONE = HERE / "tutorials", HERE.parents[1] / "tutorials"
TUTORIALS = IN_WHEEL if IN_WHEEL.is_dir() else IN_CLONE
STUBS, SOLUTIONS = TUTORIALS / "exercises", TUTORIALS / "solutions" / "exercises"
SUFFIXES = {".py", ".pyx", ".md", ".csv", ".txt"}
LESSON = "[0-9][0-9]*_*.py"  # as in 01_likelihood.py and 01b_standard_errors.py


class Written(NamedTuple):
    """What `write` did. Each list holds paths inside `folder`."""

    folder: Path
    new: list[Path]
    kept: list[Path]  # these were there already
    different: list[Path]  # those of `kept` that are not as the course has them


def course_files() -> list[Path]:
    """The course's own files, without what running them leaves behind."""
    paths = (path.relative_to(TUTORIALS) for path in TUTORIALS.rglob("*"))
    return sorted(
        path
        for path in paths
        if path.suffix in SUFFIXES
        and not any(part.startswith((".", "__pycache__")) for part in path.parts)
    )


def contents() -> dict[Path, bytes]:
    """What a learner gets: the course's files, and a notebook beside each lesson."""
    files = {}
    for name in course_files():
        files[name] = (TUTORIALS / name).read_bytes()
        if name.match(LESSON):
            script = (TUTORIALS / name).read_text("utf-8")
            files[name.with_suffix(".ipynb")] = notebook_of(script).encode()
    return files


def write(folder: str | os.PathLike[str]) -> Written:
    """Copy the lessons, their data, the exercises and the solutions into a folder.

    Each lesson is written as a script and as a notebook. No file that exists is changed.
    So to start an exercise afresh, delete its file and call this again.

    Parameters
    ----------
    folder : str or path
        It is made if it does not exist.

    Returns
    -------
    Written
        The `folder`, and the files that are `new`, were `kept`, or are `different`.
    """
    if not isinstance(folder, str | os.PathLike) or not os.fspath(folder):
        raise InputError(f"folder must be a path, such as 'my-course', not {folder!r}.")
    written = Written(Path(folder).expanduser(), [], [], [])
    files = contents()
    for needed in {
        parent for name in files for parent in (written.folder / name).parents
    }:
        if needed.exists() and not needed.is_dir():
            raise InputError(
                f"{needed} is a file, and the course needs a folder of that name. Move "
                "it, or choose another folder."
            )

    for name, content in files.items():
        target = written.folder / name
        if os.path.lexists(target):
            written.kept.append(name)
            if not target.is_file() or target.read_bytes() != content:
                written.different.append(name)
        else:
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(content)
            written.new.append(name)
    return written
