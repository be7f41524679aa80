"""`scratchmle profile`: its arguments, and what it prints."""

import argparse
from typing import Any

from .options import CENTRAL, COLUMNS, LADDER_ROWS, PYTHON_SECONDS
from .run import profile
from .subjects import SUBJECTS

ABOUT = "Check that plain Python, NumPy and Cython agree, and then time them."


def count(text: str) -> int:
    """A whole number as people type it: 100000, 100,000, 100_000 or 1e5."""
    first, *thousands = text.split(",")
    try:
        value = float(first + "".join(thousands))
    except ValueError:
        value = float("nan")
    if not value.is_integer() or any(len(part) != 3 for part in thousands):
        raise argparse.ArgumentTypeError(
            f"expected whole numbers with spaces between, such as 1000 1e5, not {text!r}"
        )
    return int(value)


def add_arguments(command: argparse.ArgumentParser) -> None:
    """An option that is not given is left out, so that `profile` supplies its default."""
    command.argument_default = argparse.SUPPRESS
    add = command.add_argument
    several: dict = {"nargs": "+", "action": "extend"}
    add(
        "--models",
        **several,
        metavar="NAME",
        help=f"any of {', '.join(SUBJECTS)} (default: {' '.join(CENTRAL)})",
    )
    add("--all", action="store_true", help="every model")
    for name, default in ("--rows", LADDER_ROWS), ("--columns", COLUMNS):
        add(
            name,
            **several,
            type=count,
            metavar="N",
            help=f"one size or several (default: {default})",
        )
    add(
        "--python-seconds",
        type=float,
        metavar="S",
        help="the time that plain Python may take for one model; with more, it is "
        f"timed on more rows (default: {PYTHON_SECONDS:g})",
    )
    add("--tasks", action="store_true", help="add tables of every task, and of memory")
    add("--plot", metavar="FILE", help="write a scaling plot: .png, .svg or .pdf")
    add("--json", metavar="FILE", help="write every measurement as JSON")
    add("--no-progress", dest="progress", action="store_false", help="hide the bar")


def run(**options: Any) -> None:
    """Profile, and print the report."""
    if "json" not in options:
        options.setdefault("tasks", False)  # nobody would see their times
    report = profile(**options)
    print(report)
    if options.get("tasks"):
        print("", *report.tables(), "\n".join(report.table_notes()), sep="\n\n")
