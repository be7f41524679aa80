"""A check for every classifier that is no regression, and so has no intercept."""

from ..base.arrays import Features
from ..base.errors import InputError


def check_has_columns(X: Features) -> None:
    if X.values.shape[1] == 0:  # as from the formula "y ~ 1"
        raise InputError(
            "This classifier needs at least one column to tell the classes apart. Add "
            "one or, to fit the classes' shares alone, use LogisticRegression."
        )
