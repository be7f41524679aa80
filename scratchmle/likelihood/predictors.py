"""A fit's linear predictors, a run of rows at a time, from its own backend."""

from collections.abc import Callable

from ..base.types import Term, Vector
from ..kernels.backend import compiled
from ..linalg import block_diagonal, times
from .chain_rule import linear_predictors
from .design import design_matrix
from .family import Parameter
from .regression import RegressionLikelihood


def predictors_at(
    likelihood: RegressionLikelihood, phi: Vector
) -> Callable[[slice], list[Term]]:
    """rows ↦ each predictor's η there. A `Parameter`'s is one number."""
    family, rows = likelihood.family, likelihood.design.rows
    widths = [part.width for part in likelihood.parts]
    beta = times(block_diagonal([part.embedding for part in likelihood.parts]), phi)

    def by_numpy(chunk: slice) -> list[Term]:
        some = rows.take(chunk)
        Z = design_matrix(some)
        return linear_predictors([Z[:, :width] for width in widths], beta, some.offset)

    if not (family.kernel and likelihood.backend.name == "cython"):
        return by_numpy
    kernel = compiled().BlockedPass(family.kernel, rows, widths)

    def by_kernel(chunk: slice) -> list[Term]:
        etas = kernel.predictors(beta, chunk.start, chunk.stop)
        pairs = zip(family.predictors, etas, strict=True)
        return [eta[0] if isinstance(p, Parameter) else eta for p, eta in pairs]

    return by_kernel
