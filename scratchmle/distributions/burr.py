"""Burr's type XII, a family for incomes and losses, with survival (1 + (x/s)ᶜ)^−k.

    ℓ = event·log(ck(x/s)^(c−1)/s) − (k + event) log(1 + (x/s)ᶜ)

It has two limits that lie outside the family. As k and s grow together it becomes a
Weibull; as c grows and k shrinks, a Pareto. If one of those fits best, there is no top.
"""

from typing import Any, cast

import numpy as np
import scipy

from ..base.bounds import POSITIVE
from ..base.errors import FitError, NoMaximumError
from ..base.estimator import with_options
from ..base.support import POSITIVES
from ..base.types import Term, Vector
from ..fitting.optimum import Optimum
from ..fitting.pipeline import climb
from ..likelihood.base import Likelihood
from ..likelihood.special import trigamma
from ..models.logistic import softplus
from ..optimize.solvers import Solver
from .base import Derivatives, Distribution, parameter
from .sample import Sample
from .uniform import Pareto
from .weibull import Weibull


@with_options
class BurrXII(Distribution):
    """Positive values with a heavy tail, such as incomes and losses.

    Far out, the survival falls like x^−ck. If the likelihood keeps rising toward a
    Weibull or a Pareto, `fit` raises NoMaximumError, whose `limit` is that fit.

    Parameters
    ----------
    c, k : float, optional
        The two shapes. One that is given is held fixed.
    scale : float, optional
        In the unit of x. If given, it is held fixed.
    {distribution options}

    Attributes
    ----------
    c_, k_, scale_ : float
        The estimates, or the values that were given.
    params_ : dict
        The same, by name.
    result_ : Result
        Standard errors, intervals, ℓ and the solver's steps.

    Examples
    --------
    >>> from scratchmle.distributions import BurrXII
    >>> simulated = BurrXII(c=3, k=2, scale=10).sample(5000, seed=0)
    >>> fit = BurrXII().fit(simulated)
    >>> round(fit.c_), round(fit.k_), round(fit.scale_)
    (3, 2, 10)
    """

    c: float | None = parameter()
    k: float | None = parameter()
    scale: float | None = parameter()

    title = "Burr XII distribution"
    parameters = {"c": POSITIVE, "k": POSITIVE, "scale": POSITIVE}
    support = POSITIVES
    is_lifetime = True

    def loglik(
        self, x: Vector, c: float, k: float, scale: float, event: Term = 1.0
    ) -> Vector:
        w = np.log(x / scale)
        log_front = np.log(c * k / scale) + (c - 1) * w  # log ck(x/s)^(c−1)/s
        return event * log_front - (k + event) * softplus(c * w)

    def derivatives(
        self, x: Vector, c: float, k: float, scale: float, event: Term = 1.0
    ) -> Derivatives:
        w = np.log(x / scale)
        logged = softplus(c * w)  # log(1 + (x/s)ᶜ)
        q = np.exp(c * w - logged)  # (x/s)ᶜ/(1 + (x/s)ᶜ)
        surplus, v = (k + event) * q - event, (k + event) * q * (1 - q)
        by_c = event / c - surplus * w  # ∂ℓ/∂c
        by_k = event / k - logged  # ∂ℓ/∂k
        by_s = c * surplus / scale  # ∂ℓ/∂s
        by_cc = -event / c**2 - v * w**2  # ∂²ℓ/∂c²
        by_kc, by_kk = -q * w, -event / k**2  # ∂²ℓ/∂k∂c, ∂²ℓ/∂k²
        by_sc = (surplus + c * v * w) / scale  # ∂²ℓ/∂s∂c
        by_sk = c * q / scale  # ∂²ℓ/∂s∂k
        by_ss = -c * (surplus + c * v) / scale**2  # ∂²ℓ/∂s²
        return [by_c, by_k, by_s], [[by_cc], [by_kc, by_kk], [by_sc, by_sk, by_ss]]

    def first_guess(self, sample: Sample) -> tuple:
        """For several k, match the mean and variance of log x. Take the likeliest."""
        self.check_lifetimes(sample, "c", "scale")
        logs, psi = np.log(sample.x), scipy.special.digamma
        mean, spread = sample.mean(logs), np.sqrt(sample.variance(logs)) or 1.0
        guesses: list[tuple[float, float, float]] = []
        for k in [self.k] if self.k else [0.25, 1, 4, 16, 64]:
            c = self.c or np.sqrt(trigamma(1) + trigamma(k)) / spread
            guesses.append((c, k, self.scale or np.exp(mean + (psi(k) - psi(1)) / c)))
        event = 1.0 if sample.event is None else sample.event
        return max(
            guesses,
            key=lambda guess: sample.total(
                self.loglik(sample.x, guess[0], guess[1], guess[2], event)
            ),
        )

    def search(self, likelihood: Likelihood, start: Vector, solver: Solver) -> Optimum:
        sample = cast(Sample, likelihood.data)
        likelihood = likelihood.changed(is_trusted=False)  # it may level off
        if solver.n_steps is not None:
            return climb(likelihood, start, solver)
        try:
            optimum = climb(likelihood, start, solver)
        except FitError as error:
            self._check_limits(sample, error.trace)
            raise
        self._check_limits(sample, optimum.trace)
        return optimum

    def _check_limits(self, sample: Sample, trace: Any) -> None:
        """Raise if a limit is at least as likely as the highest point that we reached."""
        free = {name for name in self.parameters if getattr(self, name) is None} - set(
            self.bounds or ()
        )
        data: dict[str, Any] = {"sample_weight": sample.weights, "event": sample.event}
        limits: list[tuple[Distribution, list[str], str]] = []
        if free >= {"k", "scale"}:
            weibull = Weibull(shape=self.c).fit(sample.x, **data)
            u = (sample.x / weibull.params_["scale"]) ** weibull.params_["shape"]
            # ∂ℓ/∂(1/k) at the Weibull. If it is positive, some finite k does better.
            if (
                sample.total(
                    u * u / 2 - u * (1 if sample.event is None else sample.event)
                )
                <= 0
            ):
                limits.append((weibull, ["k", "scale"], "k and scale grow"))
        if free >= {"c", "k"} and self.scale is None:
            limits.append(
                (Pareto().fit(sample.x, **data), ["c", "k"], "c grows and k shrinks")
            )
        limit, names, how = max(
            limits, key=lambda item: item[0].result_.loglik, default=(None, [], "")
        )
        if limit and limit.result_.loglik >= np.nanmax(trace.loglik) - 1e-12 * sample.n:
            name = type(limit).__name__
            error = NoMaximumError(
                f"There is no maximum: the likelihood keeps rising as {how}, toward a "
                f"{name} distribution. Fit {name}() instead; this error's .limit is that fit.",
                names,
                limit,
            )
            error.trace = trace
            raise error from None

    def cumulative(self, x: Vector, c: float, k: float, scale: float) -> Vector:
        return -np.expm1(-k * softplus(c * np.log(x / scale)))

    def quantile(self, q: Vector, c: float, k: float, scale: float) -> Vector:
        t = -np.log1p(-q) / k  # (x/s)ᶜ = eᵗ − 1, taken in logs since it may be huge
        return scale * np.exp((t + np.log(-np.expm1(-t))) / c)
