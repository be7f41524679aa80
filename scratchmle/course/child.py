"""The process that runs a learner's code, so that a crash or a hang ends only this.

It tells its parent of each step beforehand, as a line of JSON. `faulthandler` keeps the
time from a thread of C, which works on every system, and even while a kernel holds the
interpreter's lock. On a timeout or a crash it writes the stack to stderr, and exits.
"""

import faulthandler
import json
import os
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Any

from .examining import Watcher, examine, time_kernel
from .findings import Finding, Outcome
from .track import TRACK


class Reporter(Watcher):
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        # Keep the pipe for ourselves: not even C's printf may write into it.
        self.pipe = os.fdopen(os.dup(1), "w", encoding="utf-8")
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)

    def send(self, kind: str, content: Any) -> None:
        print(json.dumps([kind, content]), file=self.pipe, flush=True)

    def calling(self, setting: Finding, allowance: float = 1) -> None:
        self.send("calling", vars(setting))
        faulthandler.dump_traceback_later(allowance * self.seconds, exit=True, file=2)

    def waiting(self, note: str = "") -> None:
        faulthandler.cancel_dump_traceback_later()
        if note:
            self.send("note", note)

    def progress(self, outcome: Outcome) -> None:
        self.send("progress", asdict(outcome))


def serve(folder: Path, seconds: float) -> None:
    """Answer each line of stdin, which asks to check an exercise or to time a kernel."""
    reporter = Reporter(seconds)
    requests = os.fdopen(os.dup(0), encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)  # so that input() cannot wait
    faulthandler.enable(file=2)
    for line in requests:
        kind, content = json.loads(line)
        if kind == "check":
            outcome = examine(TRACK[content], folder, reporter)
        else:
            outcome = Outcome(**content)
            time_kernel(outcome, folder, reporter)
        reporter.waiting()
        reporter.send("done", asdict(outcome))


if __name__ == "__main__":
    serve(Path(sys.argv[1]), float(sys.argv[2]))
