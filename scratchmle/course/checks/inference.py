"""Exercise 8."""

import numpy as np
from scipy.stats import chi2

from ...base.types import Matrix, Vector
from ..importing import solution
from ..inputs import Draw, exactly, growing
from ..trials import Slip, Task, Trial
from .hessian import hessian, hilltop
from .logistic import beta_and_data, sigmoid
from .score import score

right = solution(8)


def invertible(draw: Draw, n: int, k: int) -> tuple | None:
    beta, X, y = beta_and_data(draw, n, k)
    return (beta, X, y) if n >= k and np.linalg.cond(X) < 20 else None


def two_heights(draw: Draw, n: int, _: int) -> tuple:
    small = -10 * draw.positive()
    return small, small + draw.positive(), min(n, 6)


def bread(beta: Vector, X: Matrix, y: Vector) -> Matrix:
    return np.linalg.inv(-hessian(beta, X, y))


def meat(beta: Vector, X: Matrix, y: Vector, power: int = 2) -> Matrix:
    return (X.T * (y - sigmoid(X @ beta)) ** power) @ X


def weighted_by_column(beta: Vector, X: Matrix, y: Vector) -> Matrix:
    S = X * (y - sigmoid(X @ beta))
    return bread(beta, X, y) @ (S.T @ S) @ bread(beta, X, y)


ERROR_SLIPS = [
    Slip(
        "variances for standard errors",
        "These are the variances. A standard error is the square root of one.",
        lambda H: right.standard_errors(H) ** 2,
    ),
    Slip(
        "diagonal before inverse",
        "This inverts each diagonal entry by itself, as if the other parameters were known, "
        "and so the errors are too small. Invert the whole matrix, and then take its diagonal.",
        lambda H: np.sqrt(-1 / np.diag(H)),
    ),
    Slip(
        "Hessian not negated",
        "This is the root of a negative number. H is negative at a top, so invert −H.",
        lambda H: np.full(len(H), np.nan),
    ),
    Slip(
        "Hessian not inverted",
        "−H is the information, which grows with precision. The covariance is its inverse.",
        lambda H: np.sqrt(-np.diag(H)),
    ),
    Slip(
        "whole matrix for diagonal",
        "This is the root of every entry. The variances are on the diagonal: `np.diag`.",
        lambda H: np.sqrt(np.linalg.inv(-H)),
    ),
]
SANDWICH_SLIPS = [
    Slip(
        "inner for outer product",
        "`.T` does nothing to a vector, so `s @ s.T` is one number, sᵀs. The matrix ssᵀ is "
        "`np.outer(s, s)`.",
        lambda *data: (
            bread(*data) @ np.full_like(meat(*data), meat(*data).trace()) @ bread(*data)
        ),
    ),
    Slip("bread alone", "This is the bread alone, which trusts the model.", bread),
    Slip(
        "one slice of bread",
        "This is bread · meat. There is bread on both sides.",
        lambda *data: bread(*data) @ meat(*data),
    ),
    Slip(
        "bread not inverted",
        "The bread here is H itself. It should be the inverse of −H.",
        lambda *data: hessian(*data) @ meat(*data) @ hessian(*data),
    ),
    Slip(
        "* for @",
        "`*` multiplies entry by entry. The sandwich is a product of matrices: use `@`.",
        lambda *data: bread(*data) * meat(*data) * bread(*data),
    ),
    Slip(
        "scores summed first",
        "The meat is (Σsᵢ)(Σsᵢ)ᵀ, and that is 0 at the maximum. Form each row's sᵢsᵢᵀ "
        "first, and then add them up.",
        lambda *data: (
            bread(*data) @ np.outer(score(*data), score(*data)) @ bread(*data)
        ),
    ),
    Slip(
        "residual not squared",
        "The meat has y − p only once. In sᵢsᵢᵀ it comes twice.",
        lambda b, X, y: bread(b, X, y) @ meat(b, X, y, power=1) @ bread(b, X, y),
    ),
    Slip(
        "standard errors for covariance",
        "These are the standard errors. Return the whole covariance matrix.",
        lambda *data: np.sqrt(np.diag(right.sandwich(*data))),
    ),
    Slip(
        "mean for sum",
        "The meat is a mean over the rows. Like the Hessian, it should be a sum.",
        lambda b, X, y: right.sandwich(b, X, y) / len(y),
    ),
    Slip(
        "columns weighted for rows",
        "`X * r` lines r up with the columns. To scale the rows, write `X * r[:, None]`.",
        weighted_by_column,
    ),
]
TEST_SLIPS = [
    Slip(
        "brackets left out",
        "Only one of the two is doubled. Put brackets round the difference.",
        lambda small, large, df: 2 * large - small,
        part=0,
    ),
    Slip(
        "arguments out of order",
        "`chi2.sf` takes the statistic first, and then df.",
        lambda small, large, df: chi2.sf(df, 2 * (large - small)),
        part=1,
    ),
    Slip(
        "2 left out",
        "The statistic is twice the rise in ℓ. Without the 2, it is not χ².",
        lambda small, large, df: large - small,
        part=0,
    ),
    Slip(
        "models swapped",
        "The statistic is negative. The large model fits better: subtract the small one's ℓ.",
        lambda small, large, df: 2 * (small - large),
        part=0,
    ),
    Slip(
        "lower tail",
        "The p-value is the chance of a smaller statistic. We want a larger: `chi2.sf`.",
        lambda small, large, df: chi2.cdf(2 * (large - small), df),
        part=1,
    ),
    Slip(
        "density for tail",
        "This is the density at the statistic. A p-value is the area beyond it: `chi2.sf`.",
        lambda small, large, df: chi2.pdf(2 * (large - small), df),
        part=1,
    ),
    Slip(
        "df ignored",
        "The p-value always has 1 degree of freedom. Use `df`.",
        lambda small, large, df: chi2.sf(2 * (large - small), 1),
        part=1,
    ),
    Slip(
        "p-value doubled",
        "The p-value is doubled. χ² is a square, so its one tail covers both signs already.",
        lambda small, large, df: 2 * chi2.sf(2 * (large - small), df),
        part=1,
    ),
]
ONE_MINUS = Slip(
    "1 − cdf",
    "The cdf rounds to 1, so 1 − cdf is 0. `chi2.sf` finds the tail directly.",
    lambda *inputs: 0.0,
    part=1,
)

TASKS = [
    Task(
        right.standard_errors,
        [Trial(growing(lambda draw, n, k: (hilltop(draw, k),)), ERROR_SLIPS)],
        [
            "Three steps, in this order: invert −H, take the diagonal, take the roots.",
            "They are `np.linalg.inv`, `np.diag` and `np.sqrt`.",
        ],
    ),
    Task(
        right.sandwich,
        [Trial(growing(invertible), SANDWICH_SLIPS)],
        [
            "Put each row's score in a matrix S of shape (n, k). Then the meat is SᵀS.",
            "S is `X * (y - p)[:, None]`, and the bread comes from your `hessian`.",
        ],
        tolerance=1e-7,
        floor=1e-8,
    ),
    Task(
        right.lr_test,
        [
            Trial(growing(two_heights), TEST_SLIPS),
            Trial(exactly((-300.0, -100.0, 1)), [ONE_MINUS], "Now a tiny p-value."),
        ],
        [
            "The p-value is the area under the χ² density, to the right of the statistic.",
            "That is the survival function, `chi2.sf(statistic, df)`.",
        ],
        parts=["statistic", "p-value"],
        floor=0,
    ),
]
