"""Whatever flags built the kernels, loading them leaves the process's arithmetic alone."""

import sys
from importlib import import_module

import pytest
from conftest import needs_kernels

from scratchmle.kernels.backend import instruction_sets


@needs_kernels
@pytest.mark.parametrize("name", ["plain_loop", *(f"_{s}" for s in instruction_sets())])
def test_tiny_numbers_are_not_rounded_to_zero(name):
    import_module(f"scratchmle.kernels.{name}")
    below_normal = sys.float_info.min / 4
    assert below_normal * 4 == sys.float_info.min
