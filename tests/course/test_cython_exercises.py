"""Kernels are compiled for the learner. Compiling is slow, so one file holds many."""

import re
from types import SimpleNamespace

import Cython.Compiler.Main
import pytest
from learners import edited, rewrite, solve, task_named

from scratchmle import course
from scratchmle.course import builds, examining
from scratchmle.course.compiling import (
    import_built,
    missing_tools,
)
from scratchmle.course.cython_messages import (
    COMPILE_ERRORS,
    compile_finding,
    never_zeroed,
)
from scratchmle.course.examining import Watcher, examine
from scratchmle.course.files import SOLUTIONS
from scratchmle.course.importing import importing_from
from scratchmle.course.judging import Learner, judge
from scratchmle.course.track import TRACK

pytestmark = pytest.mark.skipif(
    bool(missing_tools()), reason="needs Cython and a compiler"
)


def solved(number):
    source = (SOLUTIONS / TRACK[number].file).read_text("utf-8")
    return source[source.index("\ndef ") : source.index("# Given")]


def kernel(name, *changes):
    return edited(solved(14), "def loglik", f"def {name}", *changes)


HEADER = """# cython: boundscheck=False
from libc.math cimport exp, fabs, log1p
import numpy as np
"""
VARIANTS = [
    kernel("single", "double total", "float total"),
    kernel("past_the_end", "X.shape[1]", "X.shape[1] + 1"),
    kernel("never_set", "total = 0", "total").replace("total", "unset"),
    kernel("never_ends", "    return", "    while total < 0: total -= 1\n    return"),
    kernel("of_ints", "    for i in", "    beta = np.arange(2)\n    for i in"),
    kernel("whole_arrays", "eta = 0", "eta = X @ beta"),
    kernel("crashes", "    for i in", "    (<double*>0)[X.shape[0]] = 1\n    for i in"),
    edited(solved(15), "np.asarray(score), np.asarray(hessian)", "score, hessian"),
]


@pytest.fixture(scope="module")
def variants(tmp_path_factory):
    path = tmp_path_factory.mktemp("variants") / "variants.pyx"
    whole = (SOLUTIONS / TRACK[14].file).read_text("utf-8")
    path.write_text(HEADER + whole + "".join(VARIANTS), "utf-8")
    source = builds.built(path, builds.CAREFUL, lambda: None)
    with importing_from(SOLUTIONS):
        return SimpleNamespace(path=path, source=source, module=import_built(source))


def verdict(variants, name):
    module = SimpleNamespace(loglik=getattr(variants.module, name))
    return judge(task_named(14, "loglik"), Learner(module, variants.path))


def test_the_first_kernels_solution_passes_and_fits_real_data(variants, capsys):
    assert verdict(variants, "loglik") is None
    variants.module.on_real_data()
    assert re.search(r"radius +3.722 +3.722", capsys.readouterr().out)


def test_float_for_double(variants):
    finding = verdict(variants, "single")
    assert finding.slip == "float for double" and finding.returned != finding.expected


def test_an_index_past_the_end_is_caught_though_the_file_turns_checks_off(variants):
    finding = verdict(variants, "past_the_end")
    assert finding.slip == "index out of range"
    assert finding.lines[-1].endswith("eta += X[i, j] * beta[j]")


def test_numpys_arithmetic_on_typed_arrays(variants):
    assert verdict(variants, "whole_arrays").slip == "arithmetic on a typed array"


def test_an_array_of_another_type(variants):
    assert verdict(variants, "of_ints").slip == "array does not match its type"


def test_an_accumulator_that_is_never_set(variants):
    finding = never_zeroed(
        variants.source.with_suffix(".log").read_text(), variants.path
    )
    assert finding.slip == "accumulator never set" and "`unset`" in finding.message


def test_typed_arrays_may_be_returned_as_they_are(variants):
    assert (
        judge(task_named(15, "sums"), Learner(variants.module, variants.path)) is None
    )


def test_an_unchanged_file_is_not_compiled_again(variants):
    assert builds.built(variants.path, builds.CAREFUL, pytest.fail) == variants.source


def test_a_crash_or_an_endless_loop_in_a_kernel_gets_a_plain_message(
    variants, tmp_path
):
    """These kernels are built already, so two exercises in Python borrow them."""
    course.write(tmp_path)
    solve(tmp_path, 1, 3, 4)
    built = variants.source.parent
    borrow = f"import sys; sys.path.append({str(built)!r}); import variants; variants"
    rewrite(tmp_path, 3, "eta = X @ beta", f"{borrow}.crashes(beta, X, y)")
    rewrite(
        tmp_path, 4, "p = sigmoid(X @ beta)\n", f"{borrow}.never_ends(beta, X, y)\n"
    )
    _, crashed, stuck = course.check(4, tmp_path, keep_going=True, seconds=1).outcomes
    assert (crashed.finding.slip, crashed.finding.function) == ("crash", "loglik")
    assert re.search("Segmentation|access violation|Bus error", crashed.finding.message)
    assert (stuck.finding.slip, stuck.finding.function) == ("endless loop", "score")


def test_each_compile_error_gets_its_line_and_its_message(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.chdir(tmp_path)
    files = [
        {"cdef inside a block": ("        eta = 0", "        cdef double z = 0")},
        {"cdef left out": ("cdef double eta", "double eta")},
        {"cdef too late": ("    cdef double eta", "    eta = 0\n    cdef double eta")},
        {"unknown name": ("log1p(exp", "log1q(exp")},
        {
            "input changed in place": ("    return", "    y[0] = 1\n    return"),
            "^ for **": ("exp(-fabs(eta))", "2.718 ^ eta"),
            "arithmetic on a typed array": ("X[i, j] * beta[j]", "X[i] * beta"),
            "shape unpacked": ("    return", "    i, j = X.shape\n    return"),
            "too few axes": ("* beta[j]", "* beta[i, j]"),
            "int for double": ("    return", "    i = eta\n    return"),
        },
    ]
    assert {slip.name for slip in COMPILE_ERRORS} < {
        name for file in files for name in file
    }
    path = tmp_path / "wrong.pyx"
    for mistakes in files:
        kernels = [
            kernel(f"f{i}", *change) for i, change in enumerate(mistakes.values())
        ]
        path.write_text(HEADER + "".join(kernels), "utf-8")
        Cython.Compiler.Main.compile(
            path.name, language_level=3
        )  # quicker in this process
        said = re.findall(r"^wrong.pyx:\d.*", capsys.readouterr().err, re.MULTILINE)
        findings = {f.slip: f for f in (compile_finding(line, path) for line in said)}
        for slip, (_, new) in mistakes.items():
            assert any(
                line.strip() in findings[slip].lines[0] for line in new.split("\n")
            )


def test_a_file_that_does_not_compile_fails_its_exercise(tmp_path):
    course.write(tmp_path)
    rewrite(tmp_path, 14, "raise NotImplementedError", "for i in range(3)")
    finding = examine(TRACK[14], tmp_path / "exercises", Watcher()).finding
    assert finding.slip == "compile error"
    assert (
        finding.lines[0].startswith("ex14_kernel.pyx, line")
        and "range(3)" in finding.lines[0]
    )


def test_missing_tools_are_named(monkeypatch):
    monkeypatch.setattr(
        examining, "missing_tools", lambda: ["Cython (pip install cython)"]
    )
    finding = examine(TRACK[14], SOLUTIONS, Watcher()).finding
    assert finding.slip == "missing tools" and "pip install cython" in finding.message


@pytest.mark.lesson
def test_a_kernel_that_passes_is_timed_and_its_python_lines_are_shown(tmp_path):
    course.write(tmp_path)
    solve(tmp_path, *TRACK)
    rewrite(tmp_path, 15, "odds = exp(", "odds = np.exp(")
    report = course.check(15, tmp_path, seconds=30, progress=False)
    assert report.passed, report
    outcome = report.outcomes[-1]
    assert "your kernel" in outcome.ladder and "plain Python" in outcome.ladder
    assert len(outcome.python_lines) == 1 and "np.exp(" in outcome.python_lines[0]
    assert re.search(r"intercept +-19.8494 +-19.8494", repr(report))
