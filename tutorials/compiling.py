"""Annotate a few lines of Cython, or compile and import them, in a temporary folder."""

import platform
import re
import shutil
import sys
import tempfile
from pathlib import Path

import course
import matplotlib.pyplot as plt

import scratchmle.kernels
from scratchmle.course.compiling import (
    CompileError,
    cythonize,
    import_built,
    missing_tools,
)
from scratchmle.course.cython_messages import python_in_loops

__all__ = ["FLAGS", "annotate", "compile_kernel", "draw_annotation", "missing_tools"]

# -fno-trapping-math lets `a if test else b` work out both sides. -march=native allows
# every instruction of this CPU, which is safe for code that never leaves it.
FLAGS = ["-O2", "-g0", "-ftree-vectorize", "-fno-trapping-math"]
if (sys.platform, platform.machine()) == ("linux", "x86_64"):
    FLAGS.append("-march=native")


def annotate(source, function):
    """Run `cython -a`, and print and return the yellow lines in the function's loops.

    The page is kept as figures/<function>.html. No C compiler runs.
    """
    from Cython.Compiler import Main  # here, so that missing_tools can report its lack

    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, f"{function}.pyx")
        file.write_text(source.lstrip(), encoding="utf-8")
        if Main.compile(str(file), annotate=True).num_errors:
            raise CompileError(
                "Cython could not translate this. Its reasons are above."
            )
        shutil.copy(file.with_suffix(".html"), course.figure_path(f"{function}.html"))
        yellow = python_in_loops(file, function)
    print(f"Yellow lines in the loops of {function}: {len(yellow)}")
    for line in yellow:
        print(" ", line.removeprefix(f"{file.name}, "))
    return yellow


def draw_annotation(source, function):
    """Draw the page that `annotate` kept, in its own shades of yellow."""
    page = course.figure_path(f"{function}.html").read_text("utf-8")
    scores = re.findall(r'class="cython line score-(\d+)"', page)
    lines = source.strip().splitlines()
    _, ax = plt.subplots(figsize=(6.5, 0.23 * len(lines)))
    ax.set_position((0.01, 0.01, 0.98, 0.98))
    for number, (line, score) in enumerate(zip(lines, scores, strict=False)):
        ax.axhspan(number, number + 1, color=(1, 1, 1 / (1 + int(score) / 10)))
        code = line.partition("#")[0].rstrip()
        ax.text(0.01, number + 0.5, code, family="monospace", size=9, va="center")
    ax.set(ylim=(len(lines), 0), xticks=[], yticks=[])


def compile_kernel(source, flags=FLAGS):
    """The module that `source` becomes. It may include scratchmle's vector maths."""
    kernels = Path(scratchmle.kernels.__file__).parent
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for name in "machine.h", "machine.pxi", "vector_math.pxi":
            shutil.copy(kernels / name, folder)
        file = Path(folder, "kernel.pyx")
        file.write_text(source, encoding="utf-8")
        cythonize(file, [], flags)
        return import_built(file)
