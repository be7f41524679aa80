"""Compile a few lines of Cython in a temporary folder, and import them."""

import platform
import shutil
import sys
import tempfile
from pathlib import Path

import scratchmle.kernels
from scratchmle.course.compiling import cythonize, import_built, missing_tools

__all__ = ["FLAGS", "compile_kernel", "missing_tools"]

# -fno-trapping-math lets `a if test else b` work out both sides. -march=native allows
# every instruction of this CPU, which is safe for code that never leaves it.
FLAGS = ["-O2", "-g0", "-ftree-vectorize", "-fno-trapping-math"]
if (sys.platform, platform.machine()) == ("linux", "x86_64"):
    FLAGS.append("-march=native")


def compile_kernel(source, flags):
    """The module that `source` becomes. It may include scratchmle's vector maths."""
    kernels = Path(scratchmle.kernels.__file__).parent
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for name in "machine.h", "machine.pxi", "vector_math.pxi":
            shutil.copy(kernels / name, folder)
        file = Path(folder, "kernel.pyx")
        file.write_text(source, encoding="utf-8")
        cythonize(file, [], flags)
        return import_built(file)
