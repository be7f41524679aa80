"""Check a score and a Hessian against finite differences, and name the likely slip."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..base.errors import InputError, listing
from ..base.types import Matrix, Params, Vector
from ..likelihood.base import Likelihood
from ..likelihood.custom import CustomLikelihood
from ..likelihood.numerical import Differences
from ..linalg import diagonal_sizes

TOLERANCE = 1e-4


@dataclass(repr=False)
class DerivativeCheck:
    """Whether a score and a Hessian agree with finite differences. True if both do.

    `check_derivatives` returns it, and has an example. It prints its verdict.

    Attributes
    ----------
    ok : bool
        Whether both agree.
    score_error, hessian_error : float
        The largest errors, relative to each entry's scale.
    slips : list of str
        The likely mistakes, in words.
    """

    score_error: float
    hessian_error: float
    slips: list[str]

    @property
    def ok(self) -> bool:
        return not self.slips

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        worst = max(self.score_error, self.hessian_error)
        return (
            " ".join(self.slips)
            or f"The score and Hessian agree with finite differences, to {worst:.0e}."
        )


def check_derivatives(
    model: Any, *data: ArrayLike, at: Params | None = None, **more: ArrayLike | None
) -> DerivativeCheck:
    """Check a model's score and Hessian against finite differences of its ℓ.

    A wrong Hessian may still climb to the top, and then gives wrong standard errors. So
    check any derivative that you worked out yourself.

    Parameters
    ----------
    model : Estimator or Likelihood
        A model, fitted or not; or a likelihood, which already has its data.
    *data : array-like
        The data, as for `fit`.
    at : array-like or dict, optional
        Where to check. By default, at a custom model's start, or else beside the fit.
    **more : array-like
        Any `sample_weight`, `exposure` or `event`, as for `fit`.

    Returns
    -------
    DerivativeCheck
        True if both agree. Otherwise it names the likely slip.

    Examples
    --------
    >>> import numpy as np
    >>> import scratchmle as mle
    >>> model = mle.CustomModel(
    ...     lambda x, rate: np.log(rate) - rate * x,
    ...     start={"rate": 0.5},
    ...     score=lambda x, rate: x - 1 / rate,
    ... )
    >>> mle.check_derivatives(model, [1, 2, 4, 9])
    The score has the wrong sign: it belongs to −ℓ, but we maximise ℓ.
    """
    likelihood = (
        model if isinstance(model, Likelihood) else model.likelihood(*data, **more)
    )
    if at is None and isinstance(likelihood, CustomLikelihood):
        at = likelihood.parameters.start
    # Off the top, where the score is not 0.
    elif at is None and hasattr(model, "result_"):
        at = model.result_.params + np.nan_to_num(model.result_.se) / 10
    elif at is None:
        raise InputError("Say where to check, with at=, or fit the model first.")
    return compare_derivatives(likelihood, likelihood.read(at, "at"))


@np.errstate(all="ignore")
def compare_derivatives(likelihood: Likelihood, theta: Vector) -> DerivativeCheck:
    n, names = likelihood.n, likelihood.names
    if isinstance(likelihood, CustomLikelihood):
        differences = likelihood.differences()
    else:  # the mean of ℓ stands in for its rows
        lower, upper = np.array(
            [likelihood.bounds.get(k, (-np.inf, np.inf)) for k in names]
        ).T
        differences = Differences(
            lambda point: np.array([likelihood.value(point) / n]),
            np.array([n]),
            lower,
            upper,
        )
    _, score, hessian = differences.sums(theta, 2)
    if not np.isfinite(hessian).all():
        raise InputError(
            "Derivatives cannot be checked on a bound, or where ℓ is not finite. "
            "Choose another point."
        )

    sizes = diagonal_sizes(hessian)
    slopes = np.abs(score) + 0.01 * sizes * np.sqrt(n)
    bends = (
        np.abs(hessian)
        + 0.01 * np.outer(sizes, sizes)
        + 1e-3 * np.abs(np.outer(score, score)) / (n + abs(likelihood.value(theta)))
    )
    score_error, score_slip = _slip(
        "score", likelihood.score(theta), score, slopes, names, n
    )
    hessian_error, hessian_slip = _slip(
        "Hessian", likelihood.hessian(theta), hessian, bends, names, n
    )
    # A Hessian that is differenced from a wrong score is wrong too, and says nothing new.
    if (
        score_slip
        and isinstance(likelihood, CustomLikelihood)
        and not likelihood.has_hessian
    ):
        hessian_slip = []
    return DerivativeCheck(score_error, hessian_error, score_slip + hessian_slip)


def _slip(
    what: str,
    given: Matrix,
    numerical: Matrix,
    scale: Matrix,
    names: list[str],
    n: float,
) -> tuple[float, list[str]]:
    """The largest error, and what probably caused it if it is too large."""

    def errors(factor: float) -> Matrix:
        return np.nan_to_num(np.abs(given * factor - numerical) / scale, nan=np.inf)

    worst = float(errors(1).max())
    if worst < TOLERANCE:
        return worst, []
    for factor, cause in [
        (-1, "has the wrong sign: it belongs to −ℓ, but we maximise ℓ"),
        (n, "is the mean over the rows, but should be their sum"),
        (-n, "has the wrong sign, and is the mean over the rows rather than their sum"),
    ]:
        if errors(factor).max() < TOLERANCE:
            return worst, [f"The {what} {cause}."]
    wrong = np.argwhere(errors(1) >= TOLERANCE)
    entries = list(
        dict.fromkeys(", ".join(names[j] for j in sorted(place)) for place in wrong)
    )
    first = tuple(wrong[0])
    hint = " (the wrong sign)" if errors(-1)[first] < TOLERANCE else ""
    count = "one entry" if len(entries) == 1 else f"{len(entries)} entries"
    return worst, [
        f"The {what} is wrong in {count}, {listing(entries)}: it gives {given[first]:.6g} "
        f"where finite differences give {numerical[first]:.6g}{hint}."
    ]
