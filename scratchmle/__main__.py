"""The command line: `scratchmle profile`, or `python -m scratchmle profile`."""

import argparse
import sys
from collections.abc import Sequence
from typing import NoReturn

from .base.errors import FitError, InputError
from .profiling import DisagreementError, profile
from .profiling.run import COLUMNS, PYTHON_SECONDS, ROWS
from .profiling.subjects import SUBJECTS


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """One line, where argparse would print its whole usage too."""
        self.exit(2, f"scratchmle: error: {message}\n")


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


def make_parser() -> Parser:
    parser = Parser(prog="scratchmle", description="Maximum likelihood from scratch.")
    about = "Check that plain Python, NumPy and Cython agree, and then time them."
    command = parser.add_subparsers(required=True).add_parser(
        "profile", help=about, description=about, argument_default=argparse.SUPPRESS
    )
    add = command.add_argument
    several: dict = {"nargs": "+", "action": "extend"}
    add(
        "--models",
        **several,
        metavar="NAME",
        help=f"any of {', '.join(SUBJECTS)} (default: all)",
    )
    for name, default in ("--rows", ROWS), ("--columns", [COLUMNS]):
        add(
            name,
            **several,
            type=count,
            metavar="N",
            help=f"one size or several (default: {' '.join(map(str, default))})",
        )
    add(
        "--python-seconds",
        type=float,
        metavar="S",
        help="skip plain Python where one model at one size would take longer "
        f"(default: {PYTHON_SECONDS:g})",
    )
    add("--plot", metavar="FILE", help="write a scaling plot: .png, .svg or .pdf")
    add("--json", metavar="FILE", help="write every measurement as JSON")
    add("--no-progress", dest="progress", action="store_false", help="hide the bar")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns the exit status. A bad option exits with 2."""
    parser = make_parser()
    options = parser.parse_args(arguments)
    try:
        print(profile(**vars(options)))
    except InputError as error:
        parser.error(str(error))
    except (DisagreementError, FitError, MemoryError, OSError) as error:
        print(f"scratchmle: error: {str(error) or 'Out of memory.'}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main())
