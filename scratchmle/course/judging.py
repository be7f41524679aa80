"""Try one function on its trials, and name the first thing that is wrong."""

import inspect
import re
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from . import general_slips
from .calling import Call, call, call_with_dirty_memory
from .comparing import close, items_of, wrong_parts
from .findings import Finding, as_source, as_text
from .mishaps import error_finding, error_text
from .trials import Slip, Task, Trial
from .variables import at_error, at_return, listed


class Learner(NamedTuple):
    """One of a learner's files."""

    module: ModuleType
    path: Path
    # Told of each call beforehand, in case the call never returns.
    announce: Callable[[Finding], None] = lambda finding: None


def judge(task: Task, learner: Learner) -> Finding | None:
    """None if the learner's function is right."""
    function = getattr(learner.module, task.name, None)
    if not callable(function):
        message = (
            f"The file has no function `{task.name}`. Define it at the left margin"
        )
        return Finding("missing function", f"{message}, as `def {heading(task)}:`.")
    if not takes(function, argument_names(task)):
        message = f"Keep the stub's first line, `def {heading(task)}:`."
        return Finding(
            "other arguments", f"It takes other arguments. {message}", task.name
        )

    if task.adapt is not None:
        function = task.adapt(learner.module, function)

    def attempt(inputs: tuple, trial: Trial) -> Call:
        learner.announce(setting(task, trial, inputs))
        return call_with_dirty_memory(learner.module, function, inputs)

    for trial in task.trials:
        calls = [attempt(inputs, trial) for inputs in trial.cases()]
        again = attempt(calls[0].inputs, trial)
        if finding := first_fault(task, trial, calls, again, learner.path, attempt):
            return finding
    return None


def first_fault(
    task: Task,
    trial: Trial,
    calls: list[Call],
    again: Call,
    path: Path,
    attempt: Callable[[tuple, Trial], Call],
) -> Finding | None:
    """`again` repeats the first of `calls`, and `attempt` makes another."""
    names = argument_names(task)

    def report(slip: Slip, shown: Call) -> Finding:
        finding = setting(task, trial, shown.inputs)
        finding.slip, finding.message = slip.name, slip.message
        finding.printed = shown.printed
        return finding

    if changer := next((each for each in calls if each.changed), None):
        return report(
            general_slips.changed_in_place(names[changer.changed[0]]), changer
        )

    wrong = [each for each in calls if not is_right(task, each)]
    if not wrong:
        return None
    shown = wrong[0]
    slip = next((s for s in trial.slips if explains(s, task, calls, wrong)), None)
    if shown.error is not None:
        finding = error_finding(shown.error, path, report(slip or Slip("", ""), shown))
        if slip is not None:
            finding.slip, finding.message = slip.name, slip.message
        elif finding.inputs:
            finding.variables = listed(at_error(shown.error, path, task.name), names)
        return finding

    variables = {}
    if is_right(task, calls[0]) and not is_right(task, again):
        slip = general_slips.REMEMBERS
    elif slip is None:
        slip, shown = general_slips.diagnose(task, calls, wrong, path)
        variables = at_return(lambda: attempt(shown.inputs, trial), path, task.name)
    finding = report(slip, shown)
    finding.variables = listed(variables, names)

    expected = call(task.right, shown.inputs).answer
    digits = 13 if as_text(shown.answer, 4) == as_text(expected, 4) else 6
    finding.returned = as_text(shown.answer, digits)
    finding.expected = as_text(expected, digits)
    if task.accepts is not None:
        finding.expected += ", or another as good"
    return finding


def is_right(task: Task, made: Call) -> bool:
    if made.error is not None:
        return False
    if task.accepts is not None:
        return holds(task.accepts, made.answer, made.inputs)
    return not wrong_parts(made.answer, call(task.right, made.inputs).answer, task)


def holds(test: Callable[..., Any], answer: Any, inputs: tuple) -> bool:
    """An answer too odd to test does not pass the test."""
    return bool(call(lambda *xs: bool(test(answer, *xs)), inputs).answer)


def explains(slip: Slip, task: Task, calls: list[Call], wrong: list[Call]) -> bool:
    """Whether the learner's function behaves as one with this slip would."""
    if wrong[0].error is not None and slip.raises is not None:
        return bool(re.search(slip.raises, error_text(wrong[0].error)))
    answered = [each for each in wrong if each.error is None]
    if not answered:
        return False

    def concerned(answer: Any) -> list:
        items = items_of(answer, task) or [None] * len(task.parts)
        return items if slip.part is None else [items[slip.part]]

    def same(first: list, second: list) -> bool:
        tolerance = max(task.tolerance, 1e-7)
        pairs = zip(first, second, strict=True)
        return all(close(a, b, tolerance, 10 * task.floor) for a, b in pairs)

    def is_imitated(made: Call, mistake: Callable[..., Any]) -> bool:
        mistaken = call(mistake, made.inputs)
        if made.error is not None or mistaken.error is not None:
            return type(made.error) is type(mistaken.error)
        items = concerned(mistaken.answer) if slip.part is None else [mistaken.answer]
        return same(concerned(made.answer), items)

    expected = call(task.right, answered[0].inputs).answer
    if task.accepts is None and same(
        concerned(answered[0].answer), concerned(expected)
    ):
        return False  # what is wrong is another item, or only the last digits
    if slip.shows is not None and wrong[0].error is None:
        return all(holds(slip.shows, each.answer, each.inputs) for each in answered)
    mistake = slip.returns
    return mistake is not None and all(is_imitated(each, mistake) for each in calls)


def setting(task: Task, trial: Trial, inputs: tuple) -> Finding:
    """The call, with no verdict as yet."""
    pairs = zip(argument_names(task), inputs, strict=True)
    lines = [f"{name} = {as_source(value)}" for name, value in pairs]
    return Finding("", "", task.name, trial.about, [*lines, heading(task)])


def argument_names(task: Task) -> list[str]:
    return list(inspect.signature(task.right).parameters)


def heading(task: Task) -> str:
    return f"{task.name}({', '.join(argument_names(task))})"


def takes(function: Callable[..., Any], names: list[str]) -> bool:
    """Whether it can be called with these arguments, in this order."""
    try:
        signature = inspect.signature(function)
        signature.bind(*names)
    except TypeError:
        return False
    except ValueError:  # a compiled function may not tell
        return True
    theirs = list(signature.parameters)[: len(names)]
    return theirs == names or sorted(theirs) != sorted(names)  # renaming is fine
