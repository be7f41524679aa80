"""Fitting a distribution: by its closed form where there is one, or else by climbing."""

from collections.abc import Mapping
from dataclasses import field, replace
from types import MappingProxyType
from typing import Any, ClassVar, Self

import numpy as np

from ..base.bounds import Range, read_bounds
from ..base.errors import InputError, NoMaximumError
from ..base.estimator import with_options
from ..base.types import Sums, Vector
from ..fitting.pipeline import find_maximum, interior
from ..inference.fingerprint import fingerprint
from ..inference.report import report
from ..inference.result import Result
from ..inference.sandwich import KINDS
from ..kernels.backend import choose_backend
from ..likelihood.base import Likelihood
from ..likelihood.fixed import Held
from ..optimize.driver import Climb
from ..optimize.solvers import Solver, choose_solver
from ..optimize.trace import Trace
from .likelihood import SampleLikelihood
from .sample import Sample, check_no_response, read_sample
from .shared.formulas import Formulas


def parameter() -> Any:
    """A family's parameter: an option that is None until it is given, by name or place."""
    return field(default=None, kw_only=False)


@with_options
class Distribution(Formulas):
    """A parameter that is given is held fixed, and `fit` estimates the others."""

    solver: Any = "auto"
    bounds: Any = None

    is_lifetime: ClassVar[bool] = False  # its formulas take `event`
    nests: ClassVar[Mapping[str, bool]] = MappingProxyType({})  # as in Result
    _own_solvers: ClassVar[tuple[str, ...]] = ("auto",)
    _covariances = tuple(kind for kind in KINDS if kind not in ("HC1", "HC2", "HC3"))

    # ---- What a family says about fitting

    def closed_form(self, sample: Sample) -> tuple | None:
        """The estimates, if a formula gives them for the parameters that are free."""
        return None

    def first_guess(self, sample: Sample) -> tuple:
        """Where to start climbing. Raises NoMaximumError if there is no top to reach."""
        exact = self.closed_form(sample)
        assert exact is not None, "a family needs a closed_form or a first_guess"
        return exact

    def condense(self, sample: Sample) -> Sample:
        """A smaller sample with the same likelihood, where there is one."""
        return sample.tally() if self.support.is_discrete else sample

    # ---- Fitting

    def fit(
        self,
        x: Any,
        y: None = None,
        *,
        sample_weight: Any = None,
        event: Any = None,
        groups: Any = None,
    ) -> Self:
        """`event` is 1 where a lifetime ended, and 0 where it was right-censored."""
        check_no_response(y)
        sample = self._read(x, sample_weight, event, groups)
        self._check_cov(sample.groups)
        choose_backend(self.backend, self.n_jobs)
        return self._keep(sample, self._estimate(sample))

    @np.errstate(all="ignore")
    def _estimate(self, sample: Sample) -> Result:
        likelihood, solver = self._likelihood(sample), choose_solver(self)
        exact = self.closed_form(sample) if likelihood.names else ()
        guess = self._free(self.first_guess(sample) if exact is None else exact)
        inside = _clipped(guess, likelihood)
        if (
            exact is not None
            and (guess == inside).all()
            and not self._wants_steps(likelihood)
        ):
            climb = at_closed_form(likelihood, guess, self.verbose)
        else:
            start = self._start(likelihood, inside)
            climb = self._climb(likelihood, sample, start, solver)
        return self._report(likelihood, climb, sample)

    def _wants_steps(self, likelihood: Likelihood) -> bool:
        """Whether the user asked to climb, even where a formula would do."""
        asked = self.solver != "auto" or not (self.start is self.n_steps is None)
        return asked and bool(likelihood.names)

    def _report(self, likelihood: Likelihood, climb: Climb, sample: Sample) -> Result:
        censored = sample.n - sample.events
        return report(
            likelihood,
            climb,
            self.cov,
            sample.groups,
            fingerprint=fingerprint(sample),
            is_discrete=self.support.is_discrete,
            fixed=self._fixed(),
            nests=dict(self.nests),
            notes=[f"Censored: {censored:,.10g}"] if censored else [],
        )

    def _climb(
        self, likelihood: Likelihood, sample: Sample, start: Vector, solver: Solver
    ) -> Climb:
        return find_maximum(likelihood, start, solver)  # Newton-Raphson, by default

    def likelihood(
        self, x: Any, *, sample_weight: Any = None, event: Any = None
    ) -> Likelihood:
        """ℓ of the parameters that are not held fixed."""
        with np.errstate(all="ignore"):
            return self._likelihood(self._read(x, sample_weight, event, None))

    def as_truth(self, params: Any) -> tuple[Self, Any]:
        fixed = self._fixed()
        if params is None and len(fixed) == len(self.parameters):  # estimate them all
            all_free = replace(self).set_params(**dict.fromkeys(fixed))
            return all_free, list(fixed.values())
        return super().as_truth(params)

    def _read(self, x: Any, sample_weight: Any, event: Any, groups: Any) -> Sample:
        if event is not None and not self.is_lifetime:
            raise InputError(
                f"{self.title} takes no censored data. Use a lifetime family, such as Weibull."
            )
        return read_sample(x, self.support, sample_weight, event, groups)

    def _ranges(self, sample: Sample) -> dict[str, Range]:
        fixed = self._fixed()
        free = {k: allowed for k, allowed in self.parameters.items() if k not in fixed}
        return {**self.parameters, **read_bounds(self.bounds, free)}

    def _whole_likelihood(self, sample: Sample) -> Likelihood:
        return SampleLikelihood(self, sample, self._ranges(sample))

    def _likelihood(self, sample: Sample) -> Likelihood:
        whole, fixed = self._whole_likelihood(sample), self._fixed()
        held = {whole.names.index(name): value for name, value in fixed.items()}
        return Held(whole, held) if held else whole

    def _free(self, values: tuple) -> Vector:
        pairs = zip(self.parameters, values, strict=False)
        return np.array(
            [value for name, value in pairs if getattr(self, name) is None], dtype=float
        )

    def _keep(self, sample: Sample, result: Result) -> Self:
        self._forget_fit()
        self._keep_result(result)
        self.backend_ = "numpy"  # no distribution needs a compiled kernel
        self.params_ = self._by_name(result)
        vars(self).update({f"{name}_": value for name, value in self.params_.items()})
        return self

    def _by_name(self, result: Result) -> dict[str, Any]:
        values = dict(zip(result.names, result.params.tolist(), strict=True))
        values |= result.fixed
        return {name: values[name] for name in self.parameters}

    def _no_maximum(self, name: str, cause: str) -> NoMaximumError:
        return NoMaximumError(
            f"There is no maximum: {cause}, so the data cannot settle the {name} of the "
            f"{self.title}. Hold it fixed, as in {type(self).__name__}({name}=1), "
            "or use more data.",
            [name],
        )

    def _check_lifetimes(self, sample: Sample, spread: str, scale: str) -> None:
        """The two ways in which lifetimes can leave a likelihood without a top."""
        if sample.events == 0:
            raise self._no_maximum(scale, "every row is censored")
        ended = sample.x if sample.event is None else sample.x[sample.event > 0]
        is_free = getattr(self, spread) is None and spread not in (self.bounds or ())
        if is_free and getattr(self, scale) is None and ended.min() == sample.ends[1]:
            raise self._no_maximum(
                spread, "every observed value is the same, and none is larger"
            )


def _clipped(theta: Vector, likelihood: Likelihood) -> Vector:
    """The nearest point within the bounds."""
    ends = [likelihood.bounds.get(name, (-np.inf, np.inf)) for name in likelihood.names]
    return np.array(
        [
            min(max(value, low), high)
            for value, (low, high) in zip(theta, ends, strict=True)
        ]
    )


def at_closed_form(likelihood: Likelihood, theta: Vector, verbose: bool) -> Climb:
    """A climb of no steps, which stands at the estimate."""
    collapsed = {
        name: (value,)
        for name, value in zip(likelihood.names, theta, strict=True)
        if value in likelihood.bounds.get(name, ())
        and value not in likelihood.edges.get(name, ())
    }
    phi = likelihood.working(theta)
    if collapsed:  # as with σ = 0: the density is a spike
        likelihood.edges = {**likelihood.edges, **collapsed}
        sums = Sums(np.inf)
    else:
        inside, free = interior(likelihood, phi)
        sums = inside.log_posterior(phi[free], 2)
    if len(theta) and not sums.value > -np.inf:
        raise InputError(
            "Some of x is impossible under the parameters that are held fixed."
        )
    trace = Trace(likelihood.names, verbose)
    trace.record(theta, sums.value, 0.0, "closed form")
    return Climb(phi, sums, trace)
