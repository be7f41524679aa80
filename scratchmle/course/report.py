"""What `check` found, as text for a learner or as JSON for an instructor."""

import json
import textwrap
from dataclasses import asdict, dataclass
from pathlib import Path

from .files import SOLUTIONS
from .findings import FAILED, NOT_CHECKED, PASSED, UNWRITTEN, Finding, Outcome
from .track import TRACK

WIDTH = 80
MARKS = {PASSED: "#", FAILED: "x", UNWRITTEN: ".", NOT_CHECKED: "."}
MOST_PRINTED_LINES = 12


@dataclass(repr=False)
class Report:
    """What `check` found. It prints as the command's text, and is true if all passed.

    Attributes
    ----------
    folder : Path
        The folder of the exercises' files.
    outcomes : list of Outcome
        For each exercise, its `number`, `status` and, if it did not pass, `finding`.
    asked : int or None
        The exercise that was asked for, or None for the whole track.
    hint : int
        How many hints the text shows.
    """

    folder: Path
    outcomes: list[Outcome]
    asked: int | None = None
    hint: int = 0

    @property
    def passed(self) -> bool:
        return self.n_passed == len(self.outcomes)

    @property
    def n_passed(self) -> int:
        return sum(outcome.status == PASSED for outcome in self.outcomes)

    @property
    def to_mend(self) -> Outcome | None:
        return next((each for each in self.outcomes if each.status != PASSED), None)

    @property
    def just_passed(self) -> Outcome | None:
        """The exercise whose ending to show: the last to pass, until the next is begun."""
        stuck = self.to_mend
        if stuck is None:
            return self.outcomes[-1]
        place = self.outcomes.index(stuck)
        is_begun = stuck.status != UNWRITTEN or any(stuck.functions.values())
        return None if is_begun or self.asked or not place else self.outcomes[place - 1]

    def to_json(self) -> str:
        """Every outcome, but for its hints."""
        exercises = [asdict(outcome) for outcome in self.outcomes]
        for exercise in exercises:
            del exercise["hints"]
        summary = {"folder": str(self.folder), "passed": self.passed}
        counts = {"n_passed": self.n_passed, "n_exercises": len(exercises)}
        return json.dumps({**summary, **counts, "exercises": exercises}, indent=2)

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        blocks = [self.progress()]
        if self.just_passed:
            blocks += success(self.just_passed)
        if stuck := self.to_mend:
            blocks += self.trouble(stuck)
        elif self.asked is None:
            blocks.append(
                "That is the whole track. The library in this folder is yours."
            )
        elif self.asked + 1 in TRACK:
            blocks.append(f"Next: {self.where(self.asked + 1)}")
        return "\n\n".join(blocks)

    def progress(self) -> str:
        bar = "".join(MARKS[outcome.status] for outcome in self.outcomes)
        line = f"[{bar}] {self.n_passed} of {len(self.outcomes)} pass"
        used = ", ".join(str(outcome.number) for outcome in self.outcomes[:-1])
        if self.asked is None:
            return line
        return f"{line}: exercise {self.asked}" + (
            f", which uses {used}" if used else ""
        )

    def where(self, number: int) -> str:
        exercise = TRACK[number]
        path = nearby(self.folder / exercise.file)
        return f"{path}   (read first: {', '.join(exercise.lessons)})"

    def trouble(self, stuck: Outcome) -> list[str]:
        assert stuck.finding is not None
        heading = [f"Exercise {stuck.number}. {stuck.title}", self.where(stuck.number)]
        if self.asked not in (None, stuck.number):
            heading.insert(
                0, f"Exercise {self.asked} uses this one, so it comes first."
            )
        heading += [f"  ok  {name}" for name, ok in stuck.functions.items() if ok]
        if stuck.finding.function:
            heading.append(f"  ->  {stuck.finding.function}")
        return ["\n".join(heading), *explanation(stuck.finding), *self.hints(stuck)]

    def hints(self, stuck: Outcome) -> list[str]:
        copy = self.folder.parent / "solutions" / "exercises" / stuck.file
        solution = nearby(copy if copy.exists() else SOLUTIONS / stuck.file)
        hints = [*stuck.hints, f"A solution is in {solution}"]
        shown = [
            wrapped(f"Hint {level} of {len(hints)}: {text}")
            for level, text in enumerate(hints[: self.hint], 1)
        ]
        if self.hint < len(stuck.hints) or (stuck.hints and self.hint < len(hints)):
            level = self.hint + 1
            which = "the next hint" if self.hint else "a hint"
            flags = " ".join(["--hint"] * level)
            shown.append(f"For {which}, add {flags} (in a notebook, hint={level}).")
        return shown


def explanation(finding: Finding) -> list[str]:
    blocks = [wrapped(f"{finding.about} {finding.message}".strip())]
    if finding.lines or finding.error:
        error = [finding.error] if finding.error else []
        blocks.append(indented([*finding.lines, *error]))
    if finding.inputs:
        lines = list(finding.inputs)
        if finding.returned is not None:
            lines += [
                f"# returned   {finding.returned}",
                f"# should be  {finding.expected}",
            ]
        blocks.append(f"The smallest input found to show it:\n{indented(lines)}")
    if finding.variables:
        blocks.append(
            f"Your variables, as that call ended:\n{indented(finding.variables)}"
        )
    if printed := finding.printed.splitlines():
        more = ["..."] if len(printed) > MOST_PRINTED_LINES else []
        blocks.append(f"It printed:\n{indented(printed[:MOST_PRINTED_LINES] + more)}")
    return blocks


def success(outcome: Outcome) -> list[str]:
    blocks = [f"Exercise {outcome.number} passes. {outcome.title}"]
    blocks += filter(None, [outcome.real_data, outcome.ladder])
    if outcome.python_lines:
        blocks.append(
            f"These lines still call Python, row after row:\n{indented(outcome.python_lines)}"
            "\nGive every name in them a C type with `cdef`, and use the C library's "
            "functions,\nnot NumPy's."
        )
    elif outcome.annotation:
        blocks.append("No line in your loops calls Python.")
    if outcome.annotation:
        page = nearby(Path(outcome.annotation))
        blocks[-1] += (
            f"\nTo see each line's C (`cython -a`), open this in a browser:\n    {page}"
        )
    return blocks


def nearby(path: Path) -> Path:
    """As short as the working folder allows."""
    here = Path.cwd().resolve()
    return path.relative_to(here) if path.is_relative_to(here) else path


def wrapped(text: str) -> str:
    """A paragraph, in which no `piece of code` is split."""
    pieces = text.split("`")
    pieces[1::2] = [code.replace(" ", "\0") for code in pieces[1::2]]
    options: dict = {"break_long_words": False, "break_on_hyphens": False}
    return textwrap.fill("`".join(pieces), WIDTH, **options).replace("\0", " ")


def indented(lines: list[str]) -> str:
    return textwrap.indent("\n".join(lines), "    ")
