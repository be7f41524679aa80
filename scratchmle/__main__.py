"""The command line: `scratchmle course`, `scratchmle check` and `scratchmle profile`."""

import argparse
import io
import sys
from collections.abc import Sequence
from typing import NoReturn

from .base.errors import FitError, InputError
from .course import command as course
from .profiling import DisagreementError
from .profiling import command as profile


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """One line, where argparse would print its whole usage too."""
        self.exit(2, f"scratchmle: error: {message}\n")


def make_parser() -> Parser:
    parser = Parser(prog="scratchmle", description="Maximum likelihood from scratch.")
    commands = parser.add_subparsers(required=True)
    for name, about, add_arguments, run in [
        ("course", course.ABOUT_COURSE, course.add_course_arguments, course.run_course),
        ("check", course.ABOUT_CHECK, course.add_check_arguments, course.run_check),
        ("profile", profile.ABOUT, profile.add_arguments, profile.run),
    ]:
        command = commands.add_parser(name, help=about, description=about)
        add_arguments(command)
        command.set_defaults(run=run)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns the exit status. A bad option exits with 2."""
    parser = make_parser()
    options = vars(parser.parse_args(arguments))
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows has no η or ℓ
        sys.stdout.reconfigure(errors="replace")
    try:
        return options.pop("run")(**options) or 0
    except InputError as error:
        parser.error(str(error))
    except (DisagreementError, FitError, MemoryError, OSError) as error:
        print(f"scratchmle: error: {str(error) or 'Out of memory.'}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
