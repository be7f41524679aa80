"""The stopwatch and the memory gauge."""

import time
import tracemalloc
from collections.abc import Callable
from typing import Any

ENOUGH_SECONDS = 0.02  # a quick call is repeated for this long
LONG_SECONDS = 0.3  # past this, noise matters less than the wait


def best_time(
    call: Callable[[], Any], least_calls: int, brief: bool = False
) -> tuple[Any, float, int]:
    """The call's answer, its shortest time, and how often it ran.

    Other programs and cold caches only ever add time, so the shortest is the truest.
    With `brief`, even a quick call runs only `least_calls` times.
    """
    best, spent, calls = float("inf"), 0.0, 0
    enough = 0 if brief else ENOUGH_SECONDS
    while spent < (LONG_SECONDS if calls < least_calls else enough):
        start = time.perf_counter()
        answer = call()
        seconds = time.perf_counter() - start
        best, spent, calls = min(best, seconds), spent + seconds, calls + 1
    return answer, best, calls


def peak_bytes(call: Callable[[], Any]) -> int:
    """The most memory that the call holds at once in Python objects and arrays.

    Tracing slows every allocation, so this is never the call that is timed.
    """
    was_tracing = tracemalloc.is_tracing()
    tracemalloc.start()
    try:
        tracemalloc.reset_peak()
        before, _ = tracemalloc.get_traced_memory()
        call()
        return tracemalloc.get_traced_memory()[1] - before
    finally:
        if not was_tracing:
            tracemalloc.stop()


def let_blas_rest() -> None:
    """After a matrix product, BLAS's threads spin for a while on the cores we need."""
    time.sleep(0.2)
