"""solver="sgd": run the minibatch steps, and then say how far short of the top they end.

The ordinary driver reads all the rows at every step, which would defeat the purpose. Here
they are read once an epoch. And no stopping rule is ever met, so the steps are counted.
"""

import math
from collections.abc import Callable
from itertools import islice

import numpy as np

from ..base.errors import ConvergenceError, FitError, InputError, listing
from ..base.types import Matrix, Sums, Term, Vector
from ..likelihood.base import Likelihood
from ..likelihood.batches import Batches
from ..likelihood.fixed import interior
from ..linalg import diagonal_sizes
from ..optimize.solvers import NEWTON, Solver
from ..optimize.stochastic_gradient import DECAY, per_epoch, stochastic_gradient_ascent
from ..optimize.stopping import decrement
from ..optimize.trace import Trace
from .optimum import Optimum
from .options import Options
from .separation import check_runaway

NAME = "minibatch gradient ascent"
# By default: the rows in a batch, the batches in an epoch, and how long to go on.
LEAST_BATCH, MOST_BATCHES = 32, 50
LEAST_STEPS, LEAST_EPOCHS = 2000, 10


@np.errstate(all="ignore")
def climb_by_batches(
    likelihood: Likelihood,
    start: Vector,
    options: Options,
    climb: Callable[[Likelihood, Vector, Solver], Optimum],
) -> Optimum:
    """Where the steps end. It is never called the top.

    Noisy steps cannot tell whether there is a top at all. So, unless the user is only
    watching `n_steps`, Newton-Raphson goes on from there by `climb`, to find it or to say
    why there is none. The estimates stay where the minibatches left them.
    """
    walk = Walk(likelihood, start, options)
    try:
        walk.run()
        top = None
        if options.n_steps is None:
            top = climb(likelihood, walk.whole(walk.highest), NEWTON)
    except FitError as error:
        walk.record_pending()
        error.trace = walk.trace
        raise
    failure = walk.finish(top)
    return Optimum(likelihood, walk.whole(walk.phi), walk.sums, walk.trace, failure)


class Walk:
    """The steps, an epoch at a time, and the record of them."""

    sums: Sums  # of all the rows, at the end of the last epoch

    def __init__(self, likelihood: Likelihood, start: Vector, options: Options) -> None:
        self.likelihood, self.start, self.options = likelihood, start, options
        self.inside, self.free = interior(
            likelihood, start, immovable(likelihood, start)
        )
        if not len(self.free):
            raise InputError(
                f"solver='sgd' follows the score, but at the start there is none for "
                f"{listing(likelihood.names)}. Use solver='newton'."
            )
        self.problem = likelihood.problem()
        self.trace = Trace(self.problem.names, bool(options.verbose))
        self.rng = np.random.default_rng(options.seed)

        n = likelihood.n_rows
        self.batch_size = int(
            options.batch_size or max(LEAST_BATCH, math.ceil(n / MOST_BATCHES))
        )
        self.epoch = per_epoch(n, self.batch_size)
        self.last_step = self.epoch * max(
            LEAST_EPOCHS, math.ceil(LEAST_STEPS / self.epoch)
        )
        if options.max_iter is not None:
            self.last_step = options.max_iter
        if options.n_steps is not None:
            self.last_step = options.n_steps

        self.phi = self.highest = start[self.free]
        self.pending = False  # the row for φ is yet to be recorded

    def run(self) -> None:
        fixed_rate = self.options.learning_rate
        f = Batches(self.inside, in_user_units=fixed_rate is not None)
        self._look(order=2)
        if not _is_finite(self.sums):
            raise ConvergenceError(
                "The log-likelihood or a derivative is not finite at the start. "
                "Choose another start."
            )
        best, caution = self.sums, 1.0
        rate = fixed_rate or safe_rates(best.hessian)
        for epoch, t in enumerate(range(0, self.last_step, self.epoch), 1):
            self.record_pending()
            self._take_steps(f, caution * rate, t)
            is_last = t + self.epoch >= self.last_step
            is_due = is_last or epoch.bit_count() == 1
            self._look(order=2 if is_due or self.problem.hessian_is_cheap else 1)

            if fixed_rate is None and self._has_strayed(best, is_last):
                self.phi, self.sums, caution = self.highest, best, caution / 2
                if is_last:
                    self._look(order=2)
            if not _is_finite(self.sums):
                check_runaway(self.inside, self.highest)
                raise ConvergenceError(
                    f"The log-likelihood is not finite after step {len(self.trace):,}. "
                    "Lower the learning_rate, or leave it out."
                )
            if self.sums.value > best.value:
                self.highest, best = self.phi, self.sums
                if fixed_rate is None and best.hessian is not None:
                    rate = safe_rates(best.hessian)  # the curvature changes on the way
            if is_due:
                self.inside.check_batches(self.phi)

    def _take_steps(self, f: Batches, rate: Term, t: int) -> None:
        """An epoch, from step t of the one schedule, rate/(1 + t/DECAY)."""
        steps = stochastic_gradient_ascent(
            f,
            f.point(self.phi),
            rate / (1 + t / DECAY),
            self.batch_size,
            self.rng,
            DECAY + t,
            line_search=self.options.learning_rate is None,
        )
        length = min(self.epoch, self.last_step - t)
        for step, point in enumerate(islice(steps, length), 1):
            self.phi = f.working(point)
            if step < length:
                self._record(math.nan, math.nan)

    def _has_strayed(self, best: Sums, is_last: bool) -> bool:
        """Whether noise has led where other rows forbid, or far downhill.

        Sampling error alone costs about ½ for each parameter. Twice that is allowed, and
        the last steps stand whatever they cost.
        """
        if not _is_finite(self.sums):
            return True
        loss = self._height(self.whole(self.highest), best.value) - self._height_here()
        return loss > len(self.phi) and not is_last

    def finish(self, top: Optimum | None) -> str:
        """Record the last row, and say how far it is from the top."""
        distance, gap = self._distance(), ""
        cure = "Leave out n_steps to learn whether there is a top."
        if top is not None:
            summit = top.likelihood.log_posterior(top.phi, 0).value
            below = max(self._height(top.phi, summit) - self._height_here(), 0)
            # Where ℓ is a parabola, the two measures agree. On an edge it is not.
            by_height = math.sqrt(2 * below)
            is_parabola = by_height / 2 <= distance <= 2 * by_height or below < 1e-6
            if top.likelihood.pinned(top.phi) or not is_parabola:
                distance = by_height
            what = (
                "log-likelihood" if self.likelihood.prior is None else "log-posterior"
            )
            gap = f", and the {what} was {below:.2g} below its maximum"
            cure = "Its steps are noisy: raise max_iter or batch_size to come nearer."
        self._record(self.sums.value, distance)
        return (
            f"After {self.last_step:,} steps, {NAME} was still {distance:.2g} standard "
            f"errors from the top{gap}. {cure} solver='newton' reaches the top."
        )

    def whole(self, phi: Vector) -> Vector:
        """φ, with the parameters that are held."""
        whole = self.start.copy()
        whole[self.free] = phi
        return whole

    def record_pending(self) -> None:
        if self.pending:
            self._record(self.sums.value, self._distance())

    def _look(self, order: int) -> None:
        """Read all the rows."""
        self.sums, self.pending = self.inside.log_posterior(self.phi, order), True

    def _record(self, value: float, distance: float) -> None:
        params, height = self.problem.describe(self.whole(self.phi), value)
        self.trace.record(params, height, distance, NAME)
        self.pending = False

    def _distance(self) -> float:
        if self.sums.hessian is None or not _is_finite(self.sums):
            return math.nan
        return decrement(self.sums) / math.sqrt(self.problem.variance)

    def _height(self, phi: Vector, value: float) -> float:
        return self.problem.describe(phi, value)[1]

    def _height_here(self) -> float:
        return self._height(self.whole(self.phi), self.sums.value)


def immovable(likelihood: Likelihood, phi: Vector) -> dict[int, float]:
    """The parameters on an edge that no step can leave: ℓ has no slope there."""
    pinned = likelihood.pinned(phi)
    if not pinned:
        return {}
    _, score, hessian = likelihood.sums(phi, 2)
    has_slope = np.isfinite(phi + score + hessian.diagonal())
    return {
        j: value
        for j, value in pinned.items()
        if not has_slope[j] or likelihood.names[j] in likelihood.irregular
    }


def safe_rates(hessian: Matrix) -> Vector:
    """A rate for each parameter, such that no direction's step passes its top.

    First make ℓ equally curved along each axis. The rate is then 1/(the most curvature).
    """
    sizes = diagonal_sizes(hessian)
    most = np.abs(np.linalg.eigvalsh(hessian / sizes / sizes[:, None])).max()
    return 1 / (max(most, 1) * sizes**2)


def _is_finite(sums: Sums) -> bool:
    return all(np.isfinite(part).all() for part in sums if part is not None)
