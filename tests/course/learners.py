"""Stand in for a learner: a solution, with one function written some other way."""

import re
import textwrap
from pathlib import Path
from types import ModuleType

from scratchmle.course.examining import tasks_of
from scratchmle.course.files import SOLUTIONS
from scratchmle.course.importing import importing_from
from scratchmle.course.judging import Learner, heading, judge
from scratchmle.course.track import TRACK


def task_named(number, function):
    return next(task for task in tasks_of(TRACK[number]) if task.name == function)


def definition(number, function, body):
    """A body of one expression is returned."""
    body = textwrap.dedent(body).strip("\n")
    if "\n" not in body and not re.search(r"\b(return|raise|pass)\b", body):
        body = f"return {body}"
    return f"def {heading(task_named(number, function))}:\n{textwrap.indent(body, '    ')}\n"


def verdict(number, function, body, folder):
    """What the checker finds. A kernel's loops run as plain Python, to save compiling."""
    exercise = TRACK[number]
    if exercise.is_cython:
        source = "from math import exp, fabs, log, log1p\nimport numpy as np\n"
    else:
        source = (SOLUTIONS / exercise.file).read_text("utf-8")
    source += "import math\n" + definition(number, function, body)
    path = Path(folder, f"{exercise.module}.py")
    path.write_text(source, "utf-8")
    module = ModuleType("learner")
    with importing_from(SOLUTIONS):
        exec(compile(source, str(path), "exec"), vars(module))
    return judge(task_named(number, function), Learner(module, path))


def solve(folder, *numbers):
    for number in numbers:
        name = TRACK[number].file
        (folder / "exercises" / name).write_bytes((SOLUTIONS / name).read_bytes())


def rewrite(folder, number, old, new):
    path = folder / "exercises" / TRACK[number].file
    source = path.read_text("utf-8")
    assert old in source
    path.write_text(source.replace(old, new, 1), "utf-8")


def edited(source, *changes):
    """`changes` are old, new, old, new, …"""
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in source, old
        source = source.replace(old, new, 1)
    return source
