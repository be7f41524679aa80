"""Compile a Cython file, and import what it becomes. Lesson 15 uses this too."""

import os
import shutil
import subprocess
import sys
import sysconfig
from importlib.machinery import ExtensionFileLoader
from importlib.util import find_spec, module_from_spec, spec_from_loader
from pathlib import Path
from types import ModuleType

SUFFIX = sysconfig.get_config_var("EXT_SUFFIX")


class CompileError(RuntimeError):
    """Its text is all that Cython and the C compiler said."""


def missing_tools() -> list[str]:
    """What this computer lacks for compiling, each with its cure."""
    header = Path(sysconfig.get_path("include"), "Python.h")
    found = {
        "Cython (pip install cython)": bool(find_spec("Cython")),
        "setuptools (pip install setuptools)": bool(find_spec("setuptools")),
        "Python's headers (on Debian, install python3-dev)": header.exists(),
    }
    if sys.platform != "win32":  # there, setuptools finds Visual C++ off the PATH
        compiler = (
            os.environ.get("CC") or sysconfig.get_config_var("CC") or "cc"
        ).split()
        tool = f"the C compiler '{compiler[0]}' (install GCC or Clang)"
        found[tool] = bool(shutil.which(compiler[0]))
    return [tool for tool in found if not found[tool]]


def cythonize(file: Path, options: list[str], flags: list[str]) -> str:
    """Build the module beside its source, and return the warnings.

    `options` are for Cython, and `flags` for GCC or Clang.
    """
    command = [sys.executable, "-P", "-X", "utf8", "-m", "Cython.Build.Cythonize"]
    environment = dict(os.environ)
    # setuptools puts these last, after Python's own flags, so that they win.
    environment["CPPFLAGS"] = " ".join([os.environ.get("CPPFLAGS", ""), *flags])
    done = subprocess.run(
        [*command, "--inplace", *options, file.name],
        cwd=file.parent,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode:
        raise CompileError(done.stderr)
    return done.stderr


def import_built(file: Path) -> ModuleType:
    """The module that `cythonize` made of this source file."""
    loader = ExtensionFileLoader(file.stem, str(file.with_name(file.stem + SUFFIX)))
    spec = spec_from_loader(file.stem, loader)
    assert spec is not None
    module = module_from_spec(spec)
    loader.exec_module(module)
    return module
