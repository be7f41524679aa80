"""Ask a family's NumPy formulas and their twin the same small question.

The probe has one row for each of a few values of η and y, and a column that marks each
row. So entry i of the score is row i's ℓ′, and the Hessian's diagonal holds each ℓ″.
"""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ..base.arrays import Features
from ..base.data import Data
from ..base.types import Sums, Vector
from ..kernels.agreement import agree, ask_unless_unedited
from ..kernels.backend import NUMPY, Backend
from ..kernels.rows import Rows
from .chain_rule import numpy_pass
from .design import make_pass, row_arguments
from .family import Family, Parameter
from .links import Link

ETAS = np.array([0.3, -0.7, 1.9, -2.6, 5.0, -6.5, 0.0, 1.1, 40.0, -40.0, -40.0, 40.0])
RESPONSES = np.array([0, 1, 2, 0.4, -1.3, 7, 45])


class Probe(NamedTuple):
    rows: Rows
    widths: Sequence[int]
    beta: Vector
    answer: Vector  # the twin's


_probes: dict[tuple, Probe] = {}


def twins_agree(family: Family, backend: Backend) -> bool:
    # Three predictors try every formula, however many classes there are.
    key = family.kernel, len(family.predictors[:3]), backend.name

    def ask() -> bool:
        if key not in _probes:  # a twin cannot change while Python runs, but NumPy can
            _probes[key] = _probe(family, backend)
        rows, widths, beta, answer = _probes[key]
        return agree(_flat(make_pass(family, rows, widths, NUMPY)(beta, 2)), answer)

    reference = [numpy_pass, *_formulas(family)]
    return ask_unless_unedited((*key, family.title), reference, ask)


def _formulas(family: Family) -> list:
    """Its own functions. Least squares makes `sums` afresh, from a model's `products`."""
    if isinstance(family.sums, partial):
        return [family.row_terms, family.sums.func, *family.sums.args]
    if isinstance(family.row_terms, partial):  # it has been given its link
        links = [a for a in family.row_terms.args if isinstance(a, Link)]
        tails = [f for link in links for f in (link.log_cdf, link.log_survival)]
        return [family.row_terms.func, *tails] if links else [family.row_terms]
    return [family.row_terms, family.sums]


def _probe(family: Family, backend: Backend) -> Probe:
    n = len(ETAS)
    y = np.resize(RESPONSES[family.support.holds(RESPONSES)], n)
    per_row = {} if family.example is None else family.example(y)
    data = Data(Features(np.eye(n), None), y, per_row=per_row)
    y, *extra = row_arguments(family, data)
    parts = [
        np.array([1.3]) if isinstance(p, Parameter) else np.append(0, np.roll(ETAS, a))
        for a, p in enumerate(family.predictors[:3])
    ]
    widths, beta = [len(part) for part in parts], np.concatenate(parts)

    # Weigh each row so that its ℓ is of size 1 at most, and none can hide another.
    rows = Rows(np.eye(n), np.zeros(n), np.ones(n), y, None, tuple(extra))
    alone = [
        make_pass(family, rows.take(slice(i, i + 1)), widths, backend) for i in range(n)
    ]
    sizes = np.array([abs(sums(beta, 0).value) for sums in alone])
    rows = rows._replace(weights=1 / (1 + sizes))
    return Probe(
        rows, widths, beta, _flat(make_pass(family, rows, widths, backend)(beta, 2))
    )


def _flat(sums: Sums) -> Vector:
    return np.concatenate([[sums.value], sums.score, sums.hessian.ravel()])
