"""What a model is, apart from its estimates: enough to tell whether it nests in another."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ..base.types import Matrix


class Block(NamedTuple):
    """The parameters of one linear predictor. A plain parameter has only an intercept."""

    places: Sequence[int]  # among the free parameters; none if it is held fixed
    has_intercept: bool = True
    embedding: Matrix | None = (
        None  # its columns are Z times this; None if it has no slopes
    )
    to_user: Matrix | None = None  # from their coefficients to its parameters
    fixed: Any = None  # the value that it is held at
    is_on_edge: bool = False  # whether that is an edge of its range


class Form(NamedTuple):
    distribution: object  # of y, such as "poisson"
    blocks: Sequence[Block]  # the mean's or the scale's first
    link: object = None  # where the same distribution can depend on η in several ways
    # The distributions that are special cases, and whether they lie on an edge.
    nests: Mapping[Any, bool] = {}
