"""The compiled pass, spread over threads."""

from collections.abc import Sequence
from functools import reduce

from ..base.types import Sums, SumsFunction, Vector
from .backend import compiled
from .rows import Rows
from .threads import in_threads, row_chunks


def compiled_pass(
    model: str, rows: Rows, widths: Sequence[int], threads: int
) -> SumsFunction:
    """The twin of `likelihood.chain_rule.numpy_pass`. See blocked_pass.pxi."""
    kernel = compiled().BlockedPass(model, rows, widths)
    k = sum(widths)
    work_per_row = 100 * len(widths) + 10 * k + k * k / 2  # ℓ, the score, the Hessian
    chunks = row_chunks(len(rows.y), work_per_row)
    wave = max(threads, 10**6 // k**2)  # as many chunks' Hessians as we keep at once

    def sums(beta: Vector, order: int) -> Sums:
        def chunk_sums(chunk: slice) -> Sums:
            return Sums(*kernel.sums(beta, order, chunk.start, chunk.stop))

        if len(chunks) == 1:
            return chunk_sums(chunks[0])
        parts = (
            part
            for first in range(0, len(chunks), wave)
            for part in in_threads(chunk_sums, chunks[first : first + wave], threads)
        )
        return reduce(Sums.plus, parts)

    return sums
