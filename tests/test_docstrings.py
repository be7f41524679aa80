"""`help()` describes every parameter of everything public, and its examples run."""

import doctest
import inspect
import re
from importlib import import_module
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import scratchmle as mle

PACKAGE = Path(mle.__file__).parent
WITH_EXAMPLES = [
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
    for path in sorted(PACKAGE.rglob("*.py"))
    if ">>>" in path.read_text("utf-8")
]
PUBLIC = [
    pytest.param(thing, id=name)
    for package in (mle, mle.distributions, mle.optimize, mle.plot)
    for name in package.__all__
    if callable(thing := getattr(package, name))
]


@pytest.mark.parametrize("name", WITH_EXAMPLES)
def test_examples_run_and_print_what_is_shown(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, tried = doctest.testmod(import_module(name.removesuffix(".__init__")))
    plt.close("all")
    assert tried and not failed


@pytest.mark.parametrize("thing", PUBLIC)
def test_has_an_example_and_describes_each_parameter(thing):
    text = inspect.cleandoc(thing.__doc__)
    assert re.search(r"^Examples\n-+\n", text, re.MULTILINE) and ">>>" in text
    if thing in (mle.Result, mle.optimize.Trace):  # only a fit makes these
        assert re.search(r"^Attributes\n-+\n", text, re.MULTILINE)
    elif not (isinstance(thing, type) and issubclass(thing, Exception)):
        entries = re.findall(r"^([\w*, ]+?)(?: :.*)?$", text, re.MULTILINE)
        described = {name.strip("* ") for line in entries for name in line.split(",")}
        assert set(inspect.signature(thing).parameters) <= described


@pytest.mark.parametrize("name", ["logistic", "linear", "ridge", "adaboost"])
def test_a_headline_file_opens_with_its_whole_algorithm(name):
    text = import_module(f"scratchmle.models.{name}").__doc__
    assert ">>>" in text
    assert ".fit(" not in text
