"""The null fit: a regression's best model with no slopes, where no formula gives it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..base.arrays import Features
from ..base.types import Vector
from ..likelihood.family import Predictor
from ..likelihood.regression import RegressionLikelihood
from .optimum import Optimum
from .pipeline import climb


def climb_without_slopes(
    likelihood: RegressionLikelihood, guess: Sequence[float] | Vector
) -> Optimum:
    """`guess`, like the optimum's `phi`, has a level for each predictor."""
    predictors = tuple(
        p._replace(columns=()) if isinstance(p, Predictor) else p
        for p in likelihood.family.predictors
    )
    family = likelihood.family._replace(predictors=predictors, escapes=None)
    data = replace(likelihood.data, X=Features(np.empty((likelihood.n_rows, 0)), None))
    bare = type(likelihood)(family, data, backend=likelihood.backend)
    bare = bare.changed(arguments=likelihood.arguments)
    return climb(bare.changed(design=bare.rough_design()), np.array(guess, dtype=float))
