"""A classifier that fell back to NumPy in `fit` must predict with NumPy too."""

from .backend import NUMPY, Backend, choose_backend


def backend_to_predict(
    asked: str, n_jobs: int | None, fitted_on: str, *, has_loops: bool = False
) -> Backend:
    """Only a fit checks that the twins agree, so "auto" keeps to a fit's NumPy."""
    backend = choose_backend(asked, n_jobs, has_loops=has_loops)
    if asked == "auto" and fitted_on == "numpy":
        return NUMPY
    return backend
