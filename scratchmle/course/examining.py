"""Check one exercise: load it, judge each function, and then run its ending.

This runs a learner's code, so only the child process calls it.
"""

import importlib
from functools import partial
from pathlib import Path
from types import ModuleType

from ..profiling import profile
from .builds import CAREFUL, FAST, Build, built
from .calling import call
from .compiling import CompileError, import_built, missing_tools
from .cython_messages import compile_finding, never_zeroed, python_in_loops
from .files import STUBS
from .findings import FAILED, PASSED, UNWRITTEN, Finding, Outcome
from .importing import importing_from
from .judging import Learner, judge
from .mishaps import error_finding
from .track import Exercise
from .trials import Task

SLOW_WORK = 12  # imports, real data and timing get this many times a call's seconds


class Watcher:
    """Hears of each step before it is taken. This one does nothing about it."""

    def calling(self, setting: Finding, allowance: float = 1) -> None:
        """The learner's code is about to run, for `allowance` times the usual seconds."""

    def waiting(self, note: str = "") -> None:
        """The checker is about to do slow work of its own."""

    def progress(self, outcome: Outcome) -> None:
        """This much is known so far."""


def tasks_of(exercise: Exercise) -> list[Task]:
    return importlib.import_module(f"{__package__}.checks.{exercise.topic}").TASKS


def examine(exercise: Exercise, folder: Path, watcher: Watcher) -> Outcome:
    watcher.waiting()
    tasks = tasks_of(exercise)
    outcome = Outcome(exercise.number, exercise.title, exercise.file)
    outcome.functions = {task.name: False for task in tasks}
    with importing_from(folder):
        outcome.finding = first_finding(folder / exercise.file, tasks, outcome, watcher)
    if outcome.finding is None:
        outcome.status, outcome.hints = PASSED, []
    else:
        outcome.status = UNWRITTEN if outcome.finding.slip == UNWRITTEN else FAILED
        if outcome.finding.slip in ("missing file", "missing tools", "C compiler"):
            outcome.hints = []  # they are about the maths
    return outcome


def first_finding(
    path: Path, tasks: list[Task], outcome: Outcome, watcher: Watcher
) -> Finding | None:
    """It fills in `outcome` as it goes."""
    outcome.hints = list(tasks[0].hints) if len(tasks) == 1 else []
    watcher.progress(outcome)
    module = load(path, watcher)
    if isinstance(module, Finding):
        return module

    for task in tasks:
        outcome.hints = list(task.hints)
        watcher.progress(outcome)
        if finding := judge(task, Learner(module, path, watcher.calling)):
            return finding
        outcome.functions[task.name] = True

    outcome.hints = []
    watcher.progress(outcome)
    about = "Each function passed by itself. This happened on real data."
    setting = Finding("", "", "on_real_data", about)
    watcher.calling(setting, SLOW_WORK)
    ending = call(getattr(module, "on_real_data", lambda: None))
    if ending.error is not None:
        return error_finding(ending.error, path, setting)
    outcome.real_data = ending.printed.strip("\n")
    return None


def load(path: Path, watcher: Watcher, build: Build = CAREFUL) -> ModuleType | Finding:
    if not path.is_file():
        return Finding(
            "missing file",
            f"There is no file {path.name}. To get its stub again, and change nothing else, "
            f'run: scratchmle course "{path.parent.parent}"',
        )
    importer = partial(importlib.import_module, path.stem)
    if path.suffix == ".pyx":
        source = compiled(path, watcher, build)
        if isinstance(source, Finding):
            return source
        importer = partial(import_built, source)

    setting = Finding("", "", about="This happened while the file was being imported.")
    watcher.calling(setting, SLOW_WORK)
    imported = call(importer)
    if imported.error is not None:
        return error_finding(imported.error, path, setting)
    return imported.answer


def compiled(path: Path, watcher: Watcher, build: Build) -> Path | Finding:
    """The source file in its build folder."""
    watcher.waiting()
    if path.read_bytes() == (STUBS / path.name).read_bytes():  # not worth the wait
        return Finding(UNWRITTEN, "It is not written yet: replace its `raise` line.")
    if missing := missing_tools():
        message = (
            f"To compile this exercise, this computer needs {' and '.join(missing)}."
        )
        return Finding("missing tools", message)
    note = f"Compiling {path.name}{' again, for speed' if build is FAST else ''} ..."
    try:
        source = built(path, build, lambda: watcher.waiting(note))
    except CompileError as error:
        return compile_finding(str(error), path)
    return never_zeroed(source.with_suffix(".log").read_text("utf-8"), path) or source


def time_kernel(outcome: Outcome, folder: Path, watcher: Watcher) -> None:
    """Add its place on the ladder, and the lines that hold it back, to a passed kernel."""
    path, (name,) = folder / outcome.file, outcome.functions
    with importing_from(folder):
        module = load(path, watcher, FAST)
        if isinstance(module, Finding):
            outcome.ladder = f"It could not be timed. {module.message}"
            return
        source = Path(module.__file__ or "").with_name(path.name)
        outcome.python_lines = python_in_loops(source, name)
        outcome.annotation = str(source.with_suffix(".html"))

        watcher.waiting("Timing it ...")
        watcher.calling(
            Finding("", "", name, "This happened on the ladder."), SLOW_WORK
        )
        functions = {"your kernel": getattr(module, name)}
        try:
            outcome.ladder = str(profile(functions=functions, progress=False))
        except (
            Exception
        ) as error:  # on the ladder's larger data, their code may do anything
            outcome.ladder = f"It could not be timed. {type(error).__name__}: {error}"
