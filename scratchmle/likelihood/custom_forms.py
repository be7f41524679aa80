"""What a function's linear forms tell us: names for β, and coordinates in which to climb."""

from collections.abc import Iterable, Mapping

import numpy as np

from ..base.arrays import Features
from ..base.types import Matrix, Vector
from ..linalg import is_well_conditioned
from .autodiff.forms import Form, flat
from .autodiff.run import Run
from .design import GRAM_MARGIN


def column_labels(
    run: Run, frames: Iterable[Features], places: Mapping[str, Vector]
) -> dict[str, list[str]]:
    """Each coefficient takes the name of the column that it multiplies, if there is one."""
    found: dict[int, set[str]] = {}
    for array, columns in frames:
        for X, used in run.products:
            # All of its columns, in their order, even if only some of its rows.
            is_alike = X.shape[1:] == array.shape[1:] and X.strides == array.strides
            if columns and is_alike and np.may_share_memory(X, array):
                for j, column in zip(used.tolist(), columns, strict=True):
                    found.setdefault(j, set()).add(column)
    names = {j: columns.pop() for j, columns in found.items() if len(columns) == 1}
    return {
        name: [names.get(j, str(i)) for i, j in enumerate(own.tolist())]
        for name, own in places.items()
        if own.ndim == 1
    }


def are_well_conditioned(forms: Iterable[Form]) -> bool:
    jacobians = [flat(form.jacobian) for form in forms]
    return all(is_well_conditioned(X.T @ X, 10 * GRAM_MARGIN) for X in jacobians)


def working_basis(forms: Iterable[Form], is_unbounded: Vector) -> Matrix | None:
    """T, such that with θ = Tφ the predictors' columns are orthogonal; None if θ will do.

    XᵀWX loses twice as many digits as X does. With X = QR, T = R⁻¹ turns X into Q.
    """
    basis, is_open, is_needed = np.eye(len(is_unbounded)), is_unbounded.copy(), False
    for form in sorted(forms, key=lambda form: -len(form.columns)):
        among = is_open[form.columns]
        if among.sum() < 2:
            continue
        columns, X = np.array(form.columns)[among], flat(form.jacobian)
        X = X if among.all() else X[:, among]
        if not np.isfinite(gram := X.T @ X).all():
            X = X[np.isfinite(X).all(axis=1)]
            gram = X.T @ X
        if is_well_conditioned(gram, GRAM_MARGIN):
            is_open[columns] = False
        elif len(X) >= len(columns):
            R = np.asarray(np.linalg.qr(X, mode="r"))
            # Collinear columns are left as they are, for the diagnosis to name.
            if (np.abs(R.diagonal()) > 1e-13 * np.linalg.norm(R, axis=0)).all():
                basis[np.ix_(columns, columns)] = np.linalg.inv(R / np.sqrt(len(X)))
                is_open[columns], is_needed = False, True
    return basis if is_needed else None
