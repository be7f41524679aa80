"""Keep BLAS's threads from fighting ours.

After a call that it spread over threads, BLAS leaves them spinning for a while. One
Cholesky factorisation between two passes can so halve the speed of the next pass.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

# Sizes of matrix that BLAS would spread over threads, but does not need them for.
WAKING_SIZES = range(64, 1000)


class _Limit:
    """The limit is process-wide, so the first fit to begin sets it and the last lifts it."""

    def __init__(self) -> None:
        self.lock, self.holders = threading.Lock(), 0
        self.limiter: Any = None

    def change(self, by: int) -> None:
        with self.lock:
            self.holders += by
            if self.holders and not self.limiter:
                self.limiter = _controller().limit(limits=1, user_api="blas")
            elif not self.holders and self.limiter:
                self.limiter.restore_original_limits()
                self.limiter = None

    def forget_other_threads(self) -> None:
        self.lock, self.holders = threading.Lock(), 0
        self.change(0)


_limit = _Limit()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_limit.forget_other_threads)


@cache
def _controller() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


@contextmanager
def quiet_blas() -> Iterator[None]:
    _limit.change(+1)
    try:
        yield
    finally:
        _limit.change(-1)
