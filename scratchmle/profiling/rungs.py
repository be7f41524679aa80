"""Time each rung on more and more rows, for as long as it is quick enough."""

import math
from collections.abc import Callable
from functools import partial
from itertools import count, takewhile
from typing import Any, NamedTuple

from ..base.errors import InputError
from ..base.types import Matrix, Vector
from ..kernels.backend import NUMPY, Backend, instruction_sets, usable_cores
from .agreement import check_parts
from .ladder import PLAIN_PYTHON, REFERENCE, Ladder, Rung
from .measure import best_time, let_blas_rest
from .options import LEAST_ROWS, ROWS_PER_COLUMN
from .own import Function, first_answer, own_call
from .subjects import SUBJECTS, TRIAL_COLUMNS, TRIAL_ROWS
from .timing import PYTHON
from .work import Work, work_for

SHARE = 0.1  # of python_seconds, for one call: it is repeated, and at several sizes
GAIN = 1.1  # a smaller speed-up may be noise, and is not explained as a gain


class Way(NamedTuple):
    """A rung that is yet to be timed."""

    name: str
    prepare: Callable[[Matrix, Vector], Callable[[], Any]]
    why: str
    why_not: str  # if it turns out no faster than the rung before
    is_own: bool = False

    @property
    def may_be_slow(self) -> bool:
        return self.is_own or self.name == PLAIN_PYTHON


class Plan(NamedTuple):
    """A ladder whose rungs agree on a little data."""

    model: str
    work: Work
    ways: list[Way]
    python_trial: float  # plain Python's seconds on that data


def library_ways(model: str, work: Work) -> list[Way]:
    def on(name: str, backend: Backend, why: str, why_not: str = "") -> Way:
        return Way(name, partial(work.prepare, backend), why, why_not or why)

    ways = []
    if SUBJECTS[model].python_power is not None:
        ways.append(on(PLAIN_PYTHON, PYTHON, "interprets one number at a time"))
    why = "C loops over whole arrays"
    if not SUBJECTS[model].has_kernel:
        why = "this model has no kernel"
    ways.append(on(REFERENCE, NUMPY, why, "no gain: each call has a fixed cost"))
    if not (instruction_sets() and SUBJECTS[model].has_kernel):
        return ways
    if work.plain_loop is not None:
        why = "C types, and no temporary arrays"
        why_not = "C types, but no vector instructions"
        ways.append(
            Way("Cython loop", partial(own_call, work.plain_loop, work), why, why_not)
        )
    why_not = "no gain from tuning at this size"
    ways.append(on("tuned kernel", Backend("cython"), work.kernel_trick, why_not))
    if (cores := usable_cores()) > 1:
        why, why_not = "the cores share the work", "no gain: little work, or busy cores"
        ways.append(on(f"{cores} threads", Backend("cython", cores), why, why_not))
    return ways


def plan_ladders(model: str, functions: dict[str, Function]) -> list[Plan]:
    """One ladder; or one for each kind of work that these functions turn out to do."""
    X, y = SUBJECTS[model].simulate(TRIAL_ROWS, TRIAL_COLUMNS)
    works = {} if functions else {work_for(model).title: work_for(model)}
    own: dict[str, list[Way]] = {}
    for name, function in functions.items():
        parts = first_answer(name, function, work_for(model, is_own=True), X, y)
        order = min(max(part.ndim for part in parts), 2)  # ℓ, a gradient or a Hessian
        work = work_for(model, order, is_own=True)
        works[work.title] = work
        way = Way(name, partial(own_call, function, work), "yours", "yours", True)
        own.setdefault(work.title, []).append(way)

    plans = []
    for title, work in works.items():
        ways = library_ways(model, work)
        if taken := {way.name for way in ways} & functions.keys():
            raise InputError(
                f"The ladder has a rung called {taken.pop()!r}. Give yours another name."
            )
        ways += own.get(title, [])
        reference, python_trial = work.prepare(NUMPY, X, y)(), math.inf
        for way in ways:
            answer, seconds, _ = best_time(way.prepare(X, y), 1, brief=True)
            _difference(model, work, way, X, answer, reference)
            if way.name == PLAIN_PYTHON:
                python_trial = seconds
        plans.append(Plan(model, work, ways, python_trial))
    return plans


def sizes_up_to(rows: list[int], columns: int) -> list[int]:
    """The rows that were asked for, and 100, 300, 1,000, … on the way to them."""
    steps = (first * 10**power for power in count(2) for first in (1, 3))
    least = max(LEAST_ROWS, ROWS_PER_COLUMN * columns)
    on_the_way = [n for n in takewhile(lambda n: n < max(rows), steps) if n > least]
    return sorted({least, *on_the_way, *rows})


def time_ladders(
    plan: Plan, rows: list[int], columns: int, python_seconds: float
) -> list[Ladder]:
    """A ladder for each number of rows."""
    subject, sizes = SUBJECTS[plan.model], sizes_up_to(rows, columns)
    X, y = subject.simulate(max(rows), columns)
    ways = plan.ways
    if subject.python_forecast(plan.python_trial, sizes[0], columns) > python_seconds:
        ways = [way for way in ways if way.name != PLAIN_PYTHON]

    let_blas_rest()
    times: dict[str, dict[int, float]] = {way.name: {} for way in ways}
    answers: dict[str, dict[int, Any]] = {way.name: {} for way in ways}
    # Fastest first: our threads go before NumPy or your function wakes those of BLAS.
    for way in sorted(reversed(ways), key=lambda way: way.is_own):
        longest = SHARE * python_seconds if way.may_be_slow else math.inf
        per_row = 0.0
        for n in sizes:
            if per_row * n > longest:
                break
            call = way.prepare(X[:n], y[:n])
            least_calls = 1 if way.name == PLAIN_PYTHON else 3
            answer, seconds, _ = best_time(call, least_calls, brief=n not in rows)
            answers[way.name][n], times[way.name][n] = answer, seconds
            per_row = seconds / n

    differences = {
        way.name: max(
            _difference(
                plan.model, plan.work, way, X[:n], answer, answers[REFERENCE][n]
            )
            for n, answer in answers[way.name].items()
        )
        for way in ways
    }
    return [
        Ladder(
            plan.model, plan.work.title, n, columns, rungs(ways, times, differences, n)
        )
        for n in rows
    ]


def rungs(
    ways: list[Way],
    times: dict[str, dict[int, float]],
    differences: dict[str, float],
    rows: int,
) -> list[Rung]:
    """Each way at the most rows that it reached. `ways` has the library's first."""
    found: list[Rung] = []
    for way in ways:
        scaling = {n: seconds for n, seconds in times[way.name].items() if n <= rows}
        n = max(scaling)
        rung = Rung(
            way.name, n, scaling[n], 1.0, way.why, differences[way.name], scaling
        )
        if not found:
            first = rung
        rung = rung._replace(speed_up=first.seconds_per_row / rung.seconds_per_row)
        if found and rung.speed_up < GAIN * found[-1].speed_up:
            rung = rung._replace(why=way.why_not)
        if way.is_own:  # just after the last rung that it beats
            beaten = [
                i for i, other in enumerate(found) if other.speed_up < rung.speed_up
            ]
            found.insert(max(beaten, default=-1) + 1, rung)
        else:
            found.append(rung)
    return found


def _difference(
    model: str, work: Work, way: Way, X: Matrix, answer: Any, reference: Any
) -> float:
    where = f"({model}, {X.shape[0]:,} x {X.shape[1]:,})"
    who = f"from {way.name!r} {where}" if way.is_own else f"on {way.name} {where}"
    return check_parts(answer, reference, work.parts, who, way.is_own)
