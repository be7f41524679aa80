"""The compiled pass, spread over threads."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from ..base.types import Sums, SumsFunction, Vector
from .backend import compiled
from .rows import MULTIPLIERS, Rows
from .threads import in_threads, row_chunks


def compiled_pass(
    model: str,
    rows: Rows,
    widths: Sequence[int],
    threads: int,
    checksums: list[Vector] | None = None,
) -> SumsFunction:
    """The twin of `likelihood.chain_rule.numpy_pass`. See blocked_pass.pxi.

    If `checksums` is an empty list, the first pass puts Z's in it, as it reads Z anyway.
    """
    kernel = compiled().BlockedPass(model, rows, widths)
    k = sum(widths)
    work_per_row = 100 * len(widths) + 10 * k + k * k / 2  # ℓ, the score, the Hessian
    chunks = row_chunks(len(rows.y), work_per_row)
    wave = max(threads, 10**6 // k**2)  # as many chunks' Hessians as we keep at once

    def sums(beta: Vector, order: int) -> Sums:
        is_first = checksums is not None and not checksums
        checks = np.zeros((len(chunks), 1 + len(rows.centre))) if is_first else None

        def chunk_sums(i: int) -> Sums:
            also = () if checks is None else (MULTIPLIERS, checks[i])
            return Sums(
                *kernel.sums(beta, order, chunks[i].start, chunks[i].stop, *also)
            )

        if len(chunks) == 1:
            total = chunk_sums(0)
        else:
            places = range(len(chunks))
            waves = (places[first : first + wave] for first in places[::wave])
            parts = (
                part for some in waves for part in in_threads(chunk_sums, some, threads)
            )
            total = reduce(Sums.plus, parts)
        if checksums is not None and checks is not None:
            checksums.append(checks.sum(axis=0))
        return total

    return sums
