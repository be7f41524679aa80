"""The two builds of a learner's kernel, which are kept until its file changes.

The careful build compiles quickly and checks every index, so that a slip gives an
IndexError on the learner's line, where C would read some other memory. Only a kernel that
has passed gets the fast build, which is the one to time.
"""

import hashlib
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple

from .compiling import SUFFIX, cythonize

BOTH = "language_level=3,wraparound=False,cdivision=True,warn.maybe_uninitialized=True"


class Build(NamedTuple):
    name: str
    options: list[str]  # for Cython
    flags: list[str]  # for the C compiler


UNCHECKED = "boundscheck=False,initializedcheck=False"
CAREFUL = Build("careful", ["-X", BOTH], ["-O0", "-g0"])
FAST = Build("fast", ["-X", f"{BOTH},{UNCHECKED}", "--annotate"], ["-O2", "-g0"])


def built(path: Path, build: Build, announce: Callable[[], None]) -> Path:
    """A copy of the source. Beside it are its module, warnings (.log) and any `cython -a`."""
    source = path.read_bytes()
    if build is CAREFUL:  # even if the file itself turns the checks off
        source = re.sub(rb"(boundscheck\s*[=(]\s*)False", rb"\1True", source)
    recipe = repr([source, build, sys.version, SUFFIX, version("Cython")])
    prefix = f"{path.stem}-{build.name}-"
    cache = cache_beside(path)
    kept = cache / (prefix + hashlib.sha256(recipe.encode()).hexdigest()[:12])
    if (kept / (path.stem + SUFFIX)).exists():
        return kept / path.name

    announce()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        copy = Path(folder, "build", path.name)
        copy.parent.mkdir()
        copy.write_bytes(source)
        warnings = cythonize(copy, build.options, build.flags)
        copy.with_suffix(".log").write_text(warnings, "utf-8")
        for old in cache.glob(f"{prefix}*"):
            shutil.rmtree(old, ignore_errors=True)
        kept.mkdir(exist_ok=True)
        for suffix in (
            ".pyx",
            ".log",
            ".html",
            SUFFIX,
        ):  # the module last: it means "done"
            if (made := copy.with_name(path.stem + suffix)).exists():
                shutil.copy(made, kept)
    return kept / path.name


def cache_beside(path: Path) -> Path:
    """`__pycache__`; or a temporary folder, if the learner's is only for reading."""
    cache = path.parent / "__pycache__"
    if not os.access(cache if cache.exists() else path.parent, os.W_OK):
        return Path(tempfile.mkdtemp(prefix="scratchmle-"))
    cache.mkdir(exist_ok=True)
    return cache
