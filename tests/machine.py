"""What tests ask of the machine: the compiled kernels, and a fresh Python."""

import subprocess
import sys

import pytest

from scratchmle.kernels.backend import instruction_sets

needs_kernels = pytest.mark.skipif(
    not instruction_sets(), reason="the compiled kernels are not built"
)


def run_python(code):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout
