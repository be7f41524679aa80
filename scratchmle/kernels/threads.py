"""Threads for the kernels, which release the GIL while they work.

The work is cut into chunks that depend on the data's shape alone, and the answers come
back in order. So any number of threads adds the same numbers in the same order, and
gives the same bits. Between chunks, Python can notice Ctrl-C.
"""

import os
from collections import deque
from collections.abc import Callable, Sequence
from concurrent import futures
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")
Answer = TypeVar("Answer")

BLOCK = 128  # as in blocks.pxi
# Chunk sizes, in multiplications. The smallest outlasts waking a thread several times
# over, and the largest takes a fraction of a second.
LEAST_WORK, MOST_WORK = 4e6, 1e9


def row_chunks(n_rows: int, work_per_row: float) -> list[slice]:
    """About 16 runs of rows, each a whole number of blocks but the last."""
    work = min(max(n_rows * work_per_row / 16, LEAST_WORK), MOST_WORK)
    size = BLOCK * (int(work / work_per_row) // BLOCK + 1)
    return [slice(start, min(start + size, n_rows)) for start in range(0, n_rows, size)]


def in_threads(
    work: Callable[[T], Answer], chunks: Sequence[T], threads: int
) -> list[Answer]:
    """work(chunk) for each chunk, in order.

    Each thread takes the next chunk as it comes free. The caller works too: if it only
    waited, waking it for every answer would take a core from the others.
    """
    if threads == 1 or len(chunks) == 1:
        return list(map(work, chunks))
    answers: list[Any] = [None] * len(chunks)
    waiting = deque(enumerate(chunks))

    def take_chunks() -> None:
        while waiting:
            try:
                place, chunk = waiting.popleft()
            except IndexError:  # another thread took the last one
                return
            answers[place] = work(chunk)

    try:
        others = _start(take_chunks, min(threads, len(chunks)) - 1, threads - 1)
        take_chunks()
    finally:
        waiting.clear()  # after an error or Ctrl-C, the others stop too
    for other in others:
        if not other.cancel():
            other.result()
    return answers


def _start(
    job: Callable[[], None], copies: int, pool_size: int
) -> list[futures.Future]:
    """Start copies of a job in other threads, if Python still allows it.

    Once the main thread has ended it does not, and the caller works alone.
    """
    started = []
    try:
        for _ in range(copies):
            started.append(_pool(pool_size).submit(job))
    except RuntimeError as error:
        if "shutdown" not in str(error):
            raise
    return started


@cache
def _pool(threads: int) -> futures.Executor:
    # Not imported by name: after the main thread's end, even the import would fail.
    return futures.ThreadPoolExecutor(threads, thread_name_prefix="scratchmle")


if hasattr(os, "register_at_fork"):  # a forked child has the pools but no threads
    os.register_at_fork(after_in_child=_pool.cache_clear)
