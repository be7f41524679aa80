"""The way from `fit` to the maths stays short, and imports run one way."""

import ast
import dataclasses
import graphlib
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from simulated import REGRESSIONS, binary, regression

import scratchmle as mle
from scratchmle.base.estimator import Estimator

PACKAGE = Path(mle.__file__).parent
# Each may import only from those before it.
LAYERS = [
    *("base", "report", "linalg", "kernels", "optimize", "likelihood", "fitting"),
    *("inference", "raster", "models", "distributions", "plot", "profiling"),
    *("__init__", "course", "__main__"),
]
ESTIMATORS = [
    thing
    for package in (mle, mle.distributions)
    for thing in vars(package).values()
    if isinstance(thing, type) and issubclass(thing, Estimator)
]


def calls_of(function):
    """(file, name, depth) of each call of one of the package's named functions."""
    calls, depth = [], 0

    def watch(frame, event, _):
        nonlocal depth
        code = frame.f_code
        if code.co_filename.startswith(str(PACKAGE)) and code.co_name[0] != "<":
            if event == "call":
                depth += 1
                calls.append((code.co_filename, code.co_name, depth))
            elif event == "return":
                depth -= 1

    earlier = sys.getprofile()
    sys.setprofile(watch)
    try:
        function()
    finally:
        sys.setprofile(earlier)
    return calls


@pytest.mark.parametrize("table", [np.asarray, pd.DataFrame])
@pytest.mark.parametrize(
    ("model", "most"), [(mle.LogisticRegression, 22), (mle.RidgeRegression, 16)]
)
def test_a_fit_enters_few_files(model, most, table):
    X, y = binary()
    calls = calls_of(lambda: model(backend="numpy").fit(table(X), y))
    assert len({file for file, _, _ in calls}) <= most


def test_the_logistic_formula_is_near_to_fit():
    calls = calls_of(lambda: mle.LogisticRegression(backend="numpy").fit(*binary()))
    names = [name for _, name, _ in calls]
    first = names.index("row_terms")
    assert names[first - 1] == "sums"
    assert calls[first][2] <= 7


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_ancestry_is_short(estimator):
    assert len(estimator.__mro__) - 1 <= 4


def exponential(x, rate):
    return np.log(rate) - rate * x


def fits():
    for name in REGRESSIONS:
        make, X, y, more = regression(name)
        yield pytest.param(make(), (X, y), more, id=name)
    rng = np.random.default_rng(0)
    x = rng.gamma(2, 2, 50)
    for family in "Normal", "Gamma", "Weibull", "Uniform":
        yield pytest.param(getattr(mle.distributions, family)(), (x,), {}, id=family)
    points = rng.normal(size=(50, 200))
    yield pytest.param(mle.RidgeRegression(), (points, x), {}, id="wide")
    yield pytest.param(mle.distributions.MultivariateNormal(), (points[:, :2],), {})
    yield pytest.param(mle.CustomModel(exponential, {"rate": 0.2}), (x,), {})


@pytest.mark.parametrize(("model", "data", "more"), list(fits()))
def test_one_pipeline_and_one_builder_serve_every_model(model, data, more):
    names = [name for _, name, _ in calls_of(lambda: model.fit(*data, **more))]
    assert names.count("find_optimum") == names.count("make_result") == 1
    assert model.result_.options.keys() == model.get_params().keys()
    with pytest.raises(dataclasses.FrozenInstanceError):
        model.result_.loglik = 0
    with pytest.raises(AttributeError, match="never changes"):
        model.likelihood(*data, **more).edges = {}


def imports():
    """Each file of the package, with the files that it imports, even for types alone."""
    found = {}
    for path in PACKAGE.rglob("*.py"):
        targets = set()
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level:
                base = path.parents[node.level - 1].joinpath(
                    *(node.module or "").split(".")
                )
                for alias in node.names:
                    candidates = [
                        base / f"{alias.name}.py",
                        base / alias.name / "__init__.py",
                        base.with_suffix(".py"),
                        base / "__init__.py",
                    ]
                    targets.add(next(file for file in candidates if file.exists()))
        found[path] = targets
    return found


def test_no_file_imports_itself_through_others():
    graph = imports()
    assert len(list(graphlib.TopologicalSorter(graph).static_order())) == len(graph)


def test_folders_import_only_from_those_below_them():
    def layer(path):
        return LAYERS.index(path.relative_to(PACKAGE).parts[0].removesuffix(".py"))

    upward = [
        (path, target)
        for path, targets in imports().items()
        for target in targets
        if layer(target) > layer(path)
    ]
    assert not upward
