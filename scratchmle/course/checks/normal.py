"""Exercise 2."""

import numpy as np

from ..importing import solution
from ..inputs import Draw, exactly, growing
from ..trials import Slip, Task, Trial
from .shared import loss_for_loglik, mean_for_sum, not_finite

right = solution(2)
logpdf = right.normal_logpdf


def points(draw: Draw, n: int, _: int) -> tuple:
    return draw.numbers(n), draw.numbers(), draw.positive()


def parameters_first(draw: Draw, n: int, _: int) -> tuple:
    return draw.numbers(), draw.positive(), draw.numbers(n)


def sample(draw: Draw, n: int, _: int) -> tuple | None:
    x = draw.numbers(n)
    return (x,) if np.ptp(x) else None


LOGPDF_SLIPS = [
    Slip(
        "brackets left out",
        "z is x − μ/σ here. Put brackets round x − μ.",
        lambda x, mu, s: logpdf(mu, mu, s) - (x - mu / s) ** 2 / 2,
    ),
    Slip(
        "square's sign",
        "½z² is added, so the density grows away from μ. Subtract it.",
        lambda x, mu, s: 2 * logpdf(mu, mu, s) - logpdf(x, mu, s),
    ),
    Slip(
        "constant left out",
        "The constant −½ log 2π is missing. It does not move the top, but without it you "
        "cannot compare this model's ℓ with another's.",
        lambda x, mu, s: logpdf(x, mu, s) + np.log(2 * np.pi) / 2,
    ),
    Slip(
        "log σ left out",
        "The term −log σ is missing. Without it a wider curve always looks more likely.",
        lambda x, mu, s: logpdf(x, mu, s) + np.log(s),
    ),
    Slip(
        "σ taken for the variance",
        "This treats `sigma` as the variance. It is the standard deviation.",
        lambda x, mu, s: logpdf(x, mu, np.sqrt(s)),
    ),
    Slip(
        "σ not squared",
        "(x − μ)² is divided by σ, and should be divided by σ². Find z first, then square it.",
        lambda x, mu, s: logpdf(mu, mu, s) - (x - mu) ** 2 / (2 * s),
    ),
    Slip(
        "multiplied for divided",
        "(x − μ)² is multiplied by σ². Python reads `a / 2 * b` as (a/2)·b, so write "
        "`a / (2 * b)`.",
        lambda x, mu, s: logpdf(mu, mu, s) - (x - mu) ** 2 / 2 * s**2,
    ),
    Slip(
        "half left out",
        "z² has lost its factor of ½.",
        lambda x, mu, s: logpdf(mu, mu, s) - ((x - mu) / s) ** 2,
    ),
    Slip(
        "π outside the log",
        "This has (log 2)·π. The formula's log 2π means `np.log(2 * np.pi)`.",
        lambda x, mu, s: logpdf(x, mu, s) + (np.log(2 * np.pi) - np.log(2) * np.pi) / 2,
    ),
    Slip(
        "density for its log",
        "This is the density. Return its log.",
        lambda x, mu, s: np.exp(logpdf(x, mu, s)),
    ),
]
UNDERFLOW = not_finite(
    "density underflows",
    "The density rounds to 0 before you take its log. Never form it: log e^a is just a.",
)
MLE_SLIPS = [
    Slip(
        "n − 1 for n",
        "The variance is divided by n − 1. That is the unbiased estimate, but the most "
        "likely one divides by n.",
        lambda x: x.std(ddof=1),
        part=1,
    ),
    Slip(
        "variance for σ",
        "The second number is the variance, σ². Take its square root.",
        np.var,
        part=1,
    ),
    Slip(
        "root before dividing",
        "The square root is taken before the division by n. It goes over both.",
        lambda x: x.std() / np.sqrt(len(x)),
        part=1,
    ),
]
CANCELLATION = Slip(
    "cancellation",
    "mean(x²) − mean(x)² subtracts two huge numbers that are almost equal, and no digit "
    "is left. Subtract the mean first, and then square.",
    shows=lambda answer, x: answer[0] == x.mean(),
    raises="math domain error",
)

TASKS = [
    Task(
        logpdf,
        [
            Trial(growing(points), LOGPDF_SLIPS),
            Trial(
                exactly(([50], 0.0, 1.0), ([5000], 0.0, 1.0)),
                [UNDERFLOW],
                "Now a far value.",
            ),
        ],
        [
            "NumPy's arithmetic works on every entry of an array, so you need no loop.",
            "Begin with `z = (x - mu) / sigma`. The constant is `-0.5 * np.log(2 * np.pi)`.",
        ],
    ),
    Task(
        right.normal_loglik,
        [
            Trial(
                growing(parameters_first),
                [
                    mean_for_sum(right.normal_loglik, 2),
                    loss_for_loglik(right.normal_loglik),
                    Slip(
                        "product of logs",
                        "The logs are multiplied. Densities multiply, so their logs add.",
                        lambda mu, s, x: np.prod(logpdf(x, mu, s)),
                    ),
                    Slip(
                        "log taken twice",
                        "`normal_logpdf` is a log already, so take no other.",
                        lambda mu, s, x: np.sum(np.log(logpdf(x, mu, s))),
                    ),
                    Slip(
                        "arguments out of order",
                        "`normal_logpdf` takes x first: (x, mu, sigma).",
                        lambda mu, s, x: np.sum(logpdf(mu, s, x)),
                    ),
                    Slip(
                        "constant counted once",
                        "−½ log 2π − log σ is counted once. Every value has its own.",
                        lambda mu, s, x: (
                            logpdf(mu, mu, s) - np.sum((x - mu) ** 2) / 2 / s**2
                        ),
                    ),
                ],
            )
        ],
        [
            "You have just written the terms of this sum.",
            "Put `np.sum` round a call of `normal_logpdf`.",
        ],
    ),
    Task(
        right.normal_mle,
        [
            Trial(growing(sample), MLE_SLIPS),
            Trial(
                exactly(([1e9, 1e9 + 1],)), [CANCELLATION], "Now values far from zero."
            ),
        ],
        [
            "Find μ̂ first, since σ̂ needs it.",
            "σ̂² is `np.mean((x - mu) ** 2)`. Return μ̂ and σ̂ with a comma between them.",
        ],
        parts=["mu", "sigma"],
    ),
]
