import ast
import os
import tracemalloc
from importlib.resources import files

import pytest
from machine import needs_kernels, run_python
from simulated import binary

import scratchmle as mle
from scratchmle.kernels.backend import compiled, instruction_sets


@pytest.mark.skipif(not os.environ.get("CI"), reason="only CI insists on the kernels")
def test_kernels_are_built():
    assert "portable" in instruction_sets()


@needs_kernels
def test_auto_is_compiled():
    assert mle.LogisticRegression().fit(*binary()).backend_ == "cython"


def test_without_kernels_auto_says_why_once_and_cython_raises():
    printed = run_python("""
import sys, warnings
sys.modules["scratchmle.kernels._portable"] = None  # as if it were never built
import scratchmle as mle
X, y = [[0], [1], [2], [3]], [0, 1, 0, 1]
with warnings.catch_warnings(record=True) as heard:
    warnings.simplefilter("always")
    print([mle.LogisticRegression().fit(X, y).backend_ for _ in range(2)])
print([("C compiler" in str(w.message), w.filename) for w in heard])
try:
    mle.LogisticRegression(backend="cython").fit(X, y)
except mle.InputError as error:
    print("backend='numpy'" in str(error))
""")
    assert printed.splitlines() == [
        "['numpy', 'numpy']",
        "[(True, '<string>')]",
        "True",
    ]


@needs_kernels
@pytest.mark.parametrize("model", [mle.LogisticRegression, mle.RidgeRegression])
@pytest.mark.parametrize("dtype", ["float64", "float32"])
def test_fit_does_not_copy_x(model, dtype):
    X, y = binary(n=100_000, p=20)
    X = X.astype(dtype)
    tracemalloc.start()
    model().fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 4


@needs_kernels
def test_stubs_name_all_that_the_kernels_offer():
    stub = ast.parse(
        files("scratchmle.kernels").joinpath("_portable.pyi").read_text("utf-8")
    )
    declared = {node.name: node for node in stub.body if hasattr(node, "name")}

    def public(thing):
        return {name for name in dir(thing) if not name.startswith("_")}

    assert set(declared) == public(compiled()) - {"np"}
    for name, node in declared.items():
        if isinstance(node, ast.ClassDef):
            members = {
                getattr(item, "name", None) or item.target.id for item in node.body
            }
            assert members - {"__init__"} == public(getattr(compiled(), name))
    assert files("scratchmle").joinpath("py.typed").is_file()
