"""Pictures of fitted models. Each call draws on `ax`, or on a new Axes, and returns it.

To keep a picture, call `ax.figure.savefig("picture.png")`. matplotlib is imported by the
first call, and its global settings are left alone.
"""

from .boosting import (
    animate_boosting,
    boosting_errors,
    boosting_round,
    boosting_weights,
)
from .checks import counts, residuals
from .classifiers import decision_boundary
from .confusion import class_map, confusion_matrix
from .curves import curve
from .distributions import density, qq
from .estimates import coefficients, ridge_path
from .hypotheses import three_tests
from .likelihoods import likelihood
from .mixtures import animate_em, mixture
from .optimisers import animate_paths, convergence, paths
from .style import COLORS, axes

__all__ = [
    "COLORS",
    "animate_boosting",
    "animate_em",
    "animate_paths",
    "axes",
    "boosting_errors",
    "boosting_round",
    "boosting_weights",
    "class_map",
    "coefficients",
    "confusion_matrix",
    "convergence",
    "counts",
    "curve",
    "decision_boundary",
    "density",
    "likelihood",
    "mixture",
    "paths",
    "qq",
    "residuals",
    "ridge_path",
    "three_tests",
]
