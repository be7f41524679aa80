"""`check`: go along the track, and stop at the first thing to mend."""

import os
import sys
from contextlib import closing
from numbers import Integral
from pathlib import Path

from ..base.errors import InputError
from ..base.options import check_count, check_flag, check_number
from .findings import PASSED, Outcome
from .parent import Child
from .report import Report
from .track import TRACK, with_those_it_uses

SECONDS = 5.0


def check(
    number: int | None = None,
    folder: str | os.PathLike[str] = ".",
    *,
    hint: int = 0,
    keep_going: bool = False,
    seconds: float = SECONDS,
    progress: bool = True,
) -> Report:
    """Check your exercises, as `scratchmle check` does. Print the result to read it.

    The files are read afresh each time, and run in a separate process. So a notebook
    needs no restart after an edit, and survives a crash.

    Parameters
    ----------
    number : int, optional
        One exercise, to check with those that it uses. By default, the whole track.
    folder : str or path, default="."
        The folder that `scratchmle course` wrote, or `exercises` inside it.
    hint : int, default=0
        How many hints to show for the function that fails.
    keep_going : bool, default=False
        Whether to go on past a failure, to grade every exercise. No kernel is timed.
    seconds : float, default=5.0
        How long one call may take before it counts as an endless loop.
    progress : bool, default=True
        Whether to say on stderr that a kernel is being compiled or timed.

    Returns
    -------
    Report
        It has `passed`, `outcomes` and `to_json()`.
    """
    numbers = read_number(number)
    check_count("hint", hint, at_least=0)
    check_flag("keep_going", keep_going)
    check_number("seconds", seconds, below=86_400)
    check_flag("progress", progress)
    exercises = find_exercises(folder)
    outcomes = [Outcome(n, TRACK[n].title, TRACK[n].file) for n in numbers]
    report = Report(exercises, outcomes, None if number is None else int(number), hint)

    def say(note: str) -> None:
        if progress:
            print(note, file=sys.stderr, flush=True)

    with closing(Child(exercises, seconds, say)) as child:
        for place, n in enumerate(numbers):
            outcomes[place] = child.check(n)
            if outcomes[place].status != PASSED and not keep_going:
                break
        latest = report.just_passed
        if latest and TRACK[latest.number].is_cython and not keep_going:
            outcomes[outcomes.index(latest)] = child.time(latest)
    return report


def read_number(number: object) -> list[int]:
    """The exercises to check."""
    if number is None:
        return list(TRACK)
    if callable(number):
        raise InputError(
            "check reads your files, so give it an exercise's number, not a function. To "
            "write a file from a cell, begin the cell with, for example, "
            f"%%writefile exercises/{TRACK[1].file}"
        )
    if (
        isinstance(number, bool)
        or not isinstance(number, Integral)
        or number not in TRACK
    ):
        raise InputError(
            f"The exercises are numbered 1 to {len(TRACK)}, not {number!r}."
        )
    return with_those_it_uses(int(number))


def find_exercises(folder: object) -> Path:
    if not isinstance(folder, str | os.PathLike):
        raise InputError(f"folder must be a path, not {folder!r}.")
    given = Path(folder).expanduser().resolve()
    for candidate in given / "exercises", given:
        if any((candidate / exercise.file).is_file() for exercise in TRACK.values()):
            return candidate
    if nearby := sorted(given.glob(f"*/exercises/{TRACK[1].file}")):
        cure = f"There are some in {nearby[0].parents[1]}: go there, or give it as --folder."
    else:
        cure = (
            "To get them, run `scratchmle course my-course`, and then `cd my-course`."
        )
    raise InputError(f"There are no exercises in {given}. {cure}")
