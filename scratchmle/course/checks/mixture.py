"""Exercise 12."""

import numpy as np

from ...base.types import Matrix, Vector
from ..importing import solution
from ..inputs import Draw, exactly, growing
from ..trials import Slip, Task, Trial
from .shared import loss_for_loglik, mean_for_sum, not_finite

right = solution(12)
log_joint, e_step, m_step = right.log_joint, right.e_step, right.m_step


def mixture(draw: Draw, n: int, k: int) -> tuple:
    K = k + 1
    return draw.numbers(n), draw.shares(K), draw.numbers(K) / 2, draw.positive(K)


def shared_out(draw: Draw, n: int, k: int) -> tuple | None:
    x, r = draw.numbers(n), np.array([draw.shares(k + 1) for _ in range(n)])
    return (x, r) if np.ptp(x) else None


def start(draw: Draw, n: int, k: int) -> tuple | None:
    """Wide components, so that none closes in on a single value within these steps."""
    x, weights, means, sds = mixture(draw, n, k)
    return (x, weights, means, sds + 2, min(n - 1, 3)) if np.ptp(x) else None


def joint(*inputs: Vector) -> Matrix:
    return np.exp(log_joint(*inputs))


def spread(x: Vector, r: Matrix, centres: Vector) -> Vector:
    return np.sum(r * (x[:, None] - centres) ** 2, axis=0)


FAR = exactly(
    ([100], [0.5, 0.5], [0, 1], [1, 1]), ([0, 100], [0.5, 0.5], [0, 1], [1, 1])
)
FROM_AFAR = "Now a value far from every component."
UNDERFLOW = not_finite(
    "exp underflows",
    "Every exp(aᵢₖ) in its row rounds to 0. Stay in logs: "
    "`np.logaddexp.reduce(a, axis=1)` is log Σₖ exp(aᵢₖ), for each row.",
)
JOINT_SLIPS = [
    Slip(
        "weights left out",
        "The weights are not used. Add log πₖ to column k.",
        lambda x, w, m, s: log_joint(x, w, m, s) - np.log(w),
    ),
    Slip(
        "weight for its log",
        "πₖ is added as it is. Everything here is a log, so add log πₖ.",
        lambda x, w, m, s: log_joint(x, w, m, s) - np.log(w) + w,
    ),
    Slip(
        "weight times a log",
        "The log-density is multiplied by πₖ. The log of πₖ·f is log πₖ + log f.",
        lambda x, w, m, s: (log_joint(x, w, m, s) - np.log(w)) * w,
    ),
    Slip(
        "values paired with components",
        "x has shape (n,) and the means (K,), so NumPy pairs them off. To meet every value "
        "with every component, make x a column, `x[:, None]`.",
        lambda x, w, m, s: np.log(w) + right.normal_logpdf(x, m, s),
    ),
]
LOGLIK_SLIPS = [
    mean_for_sum(right.mixture_loglik, 0),
    loss_for_loglik(right.mixture_loglik),
    Slip(
        "sum of logs for log of sum",
        "This adds up every aᵢₖ, as if each value came from all the components. It came "
        "from one or another, so add their densities, and then take the log.",
        lambda *inputs: log_joint(*inputs).sum(),
    ),
    Slip(
        "wrong axis",
        "The inner sum runs down the values. It should run across the components: `axis=1`.",
        lambda *inputs: np.log(joint(*inputs).sum(axis=0)).sum(),
    ),
    Slip(
        "no axis",
        "One log is taken, of the sum of everything. Each value has a log of its own, so "
        "give the inner sum `axis=1`.",
        lambda *inputs: np.log(joint(*inputs).sum()),
    ),
]
E_SLIPS = [
    Slip(
        "responsibilities not normalised",
        "Each row should add up to 1. Divide it by its sum.",
        joint,
    ),
    Slip(
        "wrong axis",
        "Each column adds up to 1, and it is each row that should: sum with `axis=1`.",
        lambda *inputs: joint(*inputs) / joint(*inputs).sum(axis=0),
    ),
    Slip(
        "no axis",
        "The whole table adds up to 1, and each row should: sum with `axis=1`.",
        lambda *inputs: joint(*inputs) / joint(*inputs).sum(),
    ),
    Slip(
        "keepdims left out",
        "The rows' sums have shape (n,), so NumPy lines them up with the columns. Keep them "
        "as a column, with `keepdims=True`.",
        lambda *inputs: joint(*inputs) / joint(*inputs).sum(axis=1),
    ),
    Slip(
        "logs for shares",
        "These are the logs of the responsibilities. End with `np.exp`.",
        lambda *inputs: np.log(e_step(*inputs)),
    ),
    Slip(
        "logs normalised",
        "The logs are divided by their sum. Bayes' rule divides the densities, exp(aᵢₖ).",
        lambda *inputs: log_joint(*inputs) / log_joint(*inputs).sum(axis=1)[:, None],
    ),
]
M_SLIPS = [
    Slip(
        "columns weighted for rows",
        "`r * x` lines x up with the columns of r. Make x a column, `x[:, None]`.",
        lambda x, r: np.sum(r * x, axis=0) / r.sum(axis=0),
        part=1,
    ),
    Slip(
        "counts for weights",
        "The weights are the counts nₖ. Divide them by n.",
        lambda x, r: r.sum(axis=0),
        part=0,
    ),
    Slip(
        "wrong axis",
        "nₖ is summed across the components. It should run down the values: `axis=0`.",
        lambda x, r: r.sum(axis=1) / len(x),
        part=0,
    ),
    Slip(
        "n for nₖ",
        "The means are divided by n. Each component has only nₖ values.",
        lambda x, r: x @ r / len(x),
        part=1,
    ),
    Slip(
        "n for nₖ",
        "The variances are divided by n. Each component has only nₖ values.",
        lambda x, r: np.sqrt(spread(x, r, m_step(x, r)[1]) / len(x)),
        part=2,
    ),
    Slip(
        "variance for σ",
        "The third array holds the variances. Take their square roots.",
        lambda x, r: m_step(x, r)[2] ** 2,
        part=2,
    ),
    Slip(
        "spread about the overall mean",
        "The spread is measured from the mean of all the values. Use each component's own.",
        lambda x, r: np.sqrt(spread(x, r, x.mean()) / r.sum(axis=0)),
        part=2,
    ),
]
EM_SLIPS = [
    Slip(
        "only one step",
        "It never gets beyond one round. Each E step needs the latest parameters, and the "
        "`return` belongs after the loop.",
        lambda *inputs: right.em(*inputs[:-1], 1),
    ),
    Slip(
        "one step too few",
        "It takes only n_steps − 1 rounds. `range(1, n)` has n − 1 numbers.",
        lambda *inputs: right.em(*inputs[:-1], inputs[-1] - 1),
    ),
]

TASKS = [
    Task(
        log_joint,
        [
            Trial(growing(mixture), JOINT_SLIPS),
            Trial(
                FAR,
                [
                    not_finite(
                        "density underflows", "Add the logs, and never form a density."
                    )
                ],
                FROM_AFAR,
            ),
        ],
        [
            "Column k is your `normal_logpdf` of x, for component k, plus log πₖ.",
            "Make a list of the K columns, and join them with `np.column_stack`.",
        ],
    ),
    Task(
        right.mixture_loglik,
        [Trial(growing(mixture), LOGLIK_SLIPS), Trial(FAR, [UNDERFLOW], FROM_AFAR)],
        [
            "For any m, log Σ exp(a) = m + log Σ exp(a − m). A row's largest a is a safe m.",
            "`np.logaddexp.reduce(a, axis=1)` does that for each row. Then sum the rows.",
        ],
    ),
    Task(
        e_step,
        [Trial(growing(mixture), E_SLIPS), Trial(FAR, [UNDERFLOW], FROM_AFAR)],
        [
            "In logs, the division is a subtraction, of the row's log Σ exp(a).",
            "`np.logaddexp.reduce(a, axis=1, keepdims=True)` has shape (n, 1), so it can be "
            "subtracted from every column.",
        ],
    ),
    Task(
        m_step,
        [Trial(growing(shared_out), M_SLIPS)],
        [
            "Every sum runs down the rows of r, so it has `axis=0` and gives K numbers.",
            "`x[:, None] - means` has shape (n, K), like r.",
        ],
        parts=["weights", "means", "sds"],
    ),
    Task(
        right.em,
        [Trial(growing(start), EM_SLIPS)],
        [
            "Each round's M step gives the parameters for the next round's E step.",
            "In the loop, `weights, means, sds = m_step(x, r)`, with r from `e_step`.",
        ],
        parts=["weights", "means", "sds"],
        tolerance=1e-7,
    ),
]
