import pytest

from scratchmle.profiling import measure, rungs, tasks


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(measure, "ENOUGH_SECONDS", 1e-9)
    monkeypatch.setattr(rungs, "let_blas_rest", lambda: None)
    monkeypatch.setattr(tasks, "let_blas_rest", lambda: None)
