import os
import warnings

import pytest
from machine import needs_kernels

import scratchmle as mle
from scratchmle.kernels.backend import choose_backend, instruction_sets

os.environ.setdefault("MPLBACKEND", "Agg")

with warnings.catch_warnings():  # without kernels, hear the one warning now
    warnings.simplefilter("ignore", mle.SlowBackendWarning)
    choose_backend("auto")

BACKENDS = ["numpy", pytest.param("cython", marks=needs_kernels)]


@pytest.fixture(params=BACKENDS)
def backend(request):
    return request.param


@pytest.fixture(params=[*BACKENDS, "python"])
def any_backend(request):
    return request.param


@pytest.fixture(params=instruction_sets())
def instruction_set(request, monkeypatch):
    """Run a test once on each build of the kernels that this CPU can run."""
    monkeypatch.setenv("SCRATCHMLE_INSTRUCTION_SET", request.param)
    return request.param
