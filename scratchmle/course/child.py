"""The process that runs a learner's code, so that a crash or a hang ends only this.

It tells its parent of each step beforehand, as a line of JSON. On a timeout or a crash,
it writes the stack to stderr, and exits. It uses no signal, so it works on every system.
"""

import faulthandler
import json
import math
import os
import sys
import threading
import time
from dataclasses import asdict
from pathlib import Path
from typing import Any

from .examining import Watcher, examine, time_kernel
from .findings import Finding, Outcome
from .track import TRACK


class Clock:
    """Ends this process at a deadline.

    A Python thread does so if it can, since the stack stands still while it looks. A
    kernel's loop never lets that thread run, so `faulthandler`'s own follows it up.
    """

    def __init__(self) -> None:
        self.deadline = math.inf
        threading.Thread(target=self.watch, daemon=True).start()

    def start(self, seconds: float) -> None:
        self.deadline = time.monotonic() + seconds
        faulthandler.dump_traceback_later(seconds + 1, exit=True, file=2)

    def stop(self) -> None:
        self.deadline = math.inf
        faulthandler.cancel_dump_traceback_later()

    def watch(self) -> None:
        while time.monotonic() < self.deadline:
            time.sleep(0.1)
        os.write(2, b"\nTimeout (in Python)!\n")
        faulthandler.dump_traceback(file=2)
        os._exit(1)


class Reporter(Watcher):
    def __init__(self, seconds: float) -> None:
        self.seconds, self.clock = seconds, Clock()
        # Keep the pipe for ourselves: not even C's printf may write into it.
        self.pipe = os.fdopen(os.dup(1), "w", encoding="utf-8")
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)

    def send(self, kind: str, content: Any) -> None:
        print(json.dumps([kind, content]), file=self.pipe, flush=True)

    def calling(self, setting: Finding, allowance: float = 1) -> None:
        self.send("calling", vars(setting))
        self.clock.start(allowance * self.seconds)

    def waiting(self, note: str = "") -> None:
        self.clock.stop()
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
