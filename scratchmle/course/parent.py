"""Start the child process, put questions to it, and explain its death if it dies."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from .findings import FAILED, Finding, Outcome
from .mishaps import death_finding


class Child:
    """A process for one folder's code. After a death, the next question starts another."""

    def __init__(
        self, folder: Path, seconds: float, say: Callable[[str], None]
    ) -> None:
        self.folder, self.seconds, self.say = folder, seconds, say
        self.process: subprocess.Popen | None = None
        self.resources = ExitStack()

    def check(self, number: int) -> Outcome:
        return self.ask("check", number, None)

    def time(self, passed: Outcome) -> Outcome:
        timed = self.ask("time", asdict(passed), passed)
        if timed.finding is None:
            return timed
        return replace(passed, ladder=f"It could not be timed. {timed.finding.message}")

    def ask(self, kind: str, content: Any, so_far: Outcome | None) -> Outcome:
        process = self.process or self.start()
        assert process.stdin and process.stdout
        with suppress(OSError):  # it has died already, and its log will say why
            process.stdin.write(json.dumps([kind, content]) + "\n")
            process.stdin.flush()

        setting = None
        for line in process.stdout:
            if not (line.startswith('["') and line.endswith("]\n")):
                continue  # printed while Python was starting, or cut short by a crash
            event, details = json.loads(line)
            if event == "note":
                self.say(details)
            elif event == "calling":
                setting = Finding(**details)
            elif event == "progress":
                so_far = read_outcome(details)
            else:
                return read_outcome(details)

        process.wait()
        self.log.seek(0)
        log = self.log.read().decode("utf-8", errors="replace")
        self.close()
        if so_far is None or setting is None:
            raise OSError(f"The checker's own process failed:\n{log[-2000:]}")
        finding = death_finding(log, self.folder / so_far.file, setting, self.seconds)
        return replace(so_far, status=FAILED, finding=finding)

    def start(self) -> subprocess.Popen:
        # -B: a .pyc could hide an edit made within the same second. -P: a learner's own
        # random.py, say, must not stand in for a library.
        python = [sys.executable, "-B", "-P", "-X", "utf8"]
        self.log = self.resources.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        self.process = subprocess.Popen(
            [
                *python,
                "-m",
                f"{__package__}.child",
                str(self.folder),
                str(self.seconds),
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.log,
            env={
                **os.environ,
                "MPLBACKEND": "Agg",
            },  # a plot must not wait to be closed
            encoding="utf-8",
            errors="replace",
        )
        return self.process

    def close(self) -> None:
        if self.process is not None:
            with suppress(OSError), self.process:  # closes its pipes, and waits for it
                self.process.kill()
        self.process = None
        self.resources.close()


def read_outcome(details: dict) -> Outcome:
    finding = details["finding"] and Finding(**details["finding"])
    return Outcome(**{**details, "finding": finding})
