"""One pass over the data, on whichever backend was chosen."""

from collections.abc import Sequence

from ..base.types import SumsFunction
from ..kernels.backend import Backend
from ..kernels.loops import python_pass
from ..kernels.passes import compiled_pass
from ..kernels.rows import Rows
from .chain_rule import numpy_pass
from .family import Family


def make_pass(
    family: Family, rows: Rows, widths: Sequence[int], backend: Backend
) -> SumsFunction:
    if backend.name == "cython":
        return compiled_pass(family.kernel, rows, widths, backend.threads)
    if backend.name == "python":
        return python_pass(family.kernel, rows, widths)
    return numpy_pass(family.row_terms, rows, widths)
