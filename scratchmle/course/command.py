"""The arguments of `scratchmle course` and `scratchmle check`, and what each prints."""

import argparse
import re
from importlib.util import find_spec

from ..profiling.timing import counted
from .files import write
from .running import SECONDS, check
from .track import TRACK

ABOUT_COURSE = "Write the lessons, their notebooks, data and exercises into a folder."
ABOUT_CHECK = "Check your exercises, and stop at the first thing to mend."


def add_course_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", metavar="FOLDER", help="made if need be; no file in it is overwritten"
    )


def run_course(folder: str) -> int:
    written = write(folder)
    print(f"Wrote {counted(len(written.new), 'file')} in {written.folder.resolve()}")
    if written.kept:
        print(f"Left alone {len(written.kept)} that were there already.")
    if written.different:
        print(
            "These differ from the course's. For a fresh copy, delete one and run this again:"
        )
        print(*(f"    {name}" for name in written.different), sep="\n")
    place = f'"{written.folder}"' if " " in str(written.folder) else written.folder
    print(f"\nStart with README.md, or go straight to the exercises:\n    cd {place}")
    print("    scratchmle check")
    needed = "pandas", "pooch", "Cython", "setuptools"
    if missing := [name.lower() for name in needed if not find_spec(name)]:
        print("\nThe lessons and the Cython exercises also need:")
        print(f"    pip install {' '.join(missing)}")
    return 0


def exercise_number(text: str) -> int:
    """3, or its file's name, which a shell can complete."""
    if found := re.fullmatch(r"(\d+)|(?:.*[/\\])?ex(\d+)[\w.]*", text):
        return int(found[1] or found[2])
    raise argparse.ArgumentTypeError(
        f"expected a number from 1 to {len(TRACK)}, not {text!r}. A folder goes after --folder"
    )


def add_check_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "number",
        nargs="?",
        type=exercise_number,
        metavar="N",
        help="one exercise, with those that it uses (default: the whole track)",
    )
    add("--hint", action="count", default=0, help="show a hint; repeat it for more")
    add("--folder", default=".", help="where the course is (default: here)")
    add("--json", action="store_true", help="go on past failures, and print JSON")
    add(
        "--seconds",
        type=float,
        default=SECONDS,
        metavar="S",
        help=f"how long one call may take (default: {SECONDS:g})",
    )


def run_check(
    number: int | None, hint: int, folder: str, json: bool, seconds: float
) -> int:
    report = check(number, folder, hint=hint, keep_going=json, seconds=seconds)
    print(report.to_json() if json else report)
    return 0 if report.passed else 1
