"""`profile`: check that every way of doing the work agrees, and then time them."""

import os
import platform
import time
from collections.abc import Iterable
from itertools import product
from pathlib import Path

import numpy as np

from ..base.options import check_flag, check_number
from ..kernels.backend import instruction_set, instruction_sets, usable_cores
from .options import (
    COLUMNS,
    LADDER_ROWS,
    PYTHON_SECONDS,
    TASK_ROWS,
    check_output,
    check_plot,
    read_models,
    read_sizes,
)
from .own import Functions, read_functions
from .report import Machine, Profile
from .rungs import plan_ladders, sizes_up_to, time_ladders
from .subjects import SUBJECTS
from .tasks import time_backends, trial

# The seconds after which a run with the default rows starts no more fits or tasks.
SHORT_PATIENCE, PATIENCE = 7, 22


def profile(
    models: str | Iterable[str] | None = None,
    *,
    all: bool = False,
    functions: Functions | None = None,
    rows: int | Iterable[int] | None = None,
    columns: int | Iterable[int] = COLUMNS,
    python_seconds: float = PYTHON_SECONDS,
    tasks: bool | None = None,
    plot: str | os.PathLike[str] | None = None,
    json: str | os.PathLike[str] | None = None,
    progress: bool = True,
) -> Profile:
    """Time the same work in plain Python, NumPy and Cython. Print the result to read it.

    Each model gets a ladder, which shows what each rung buys. The data is simulated.

    Parameters
    ----------
    models : str or list of str, optional
        By default "linear", "ridge", "logistic" and "adaboost"; with `functions`,
        "logistic".
    all : bool, default=False
        Whether to take every model.
    functions : function, list or dict of functions, optional
        Your own, to check against NumPy's answer and put on one model's ladder. For
        "logistic", f(beta, X, y) returns ℓ, its gradient, its Hessian, or a tuple of
        some of them. For "linear", f(X, y) returns the coefficients, as f(X, y, alpha)
        does for "ridge". In all three, X begins with a column of ones. For "adaboost",
        f(X, y, weights) returns the least weighted error of any stump.
    rows : int or list of int, optional
        By default 100,000; tasks are timed on 1,000 too.
    columns : int or list of int, default=10
        Each is timed with each number of rows.
    python_seconds : float, default=2.0
        The time that plain Python may take for one model. On a ladder it gets fewer
        rows, as a slow function of yours does, to keep a call to a tenth of this.
    tasks : bool, optional
        Whether to time each model's separate tasks, and trace its memory, for
        `tables()` and `timings`. By default, only if you choose the models or the rows,
        and give no functions.
    plot, json : str or path, optional
        Files to write a scaling plot, or all the measurements, to.
    progress : bool, default=True
        Whether to show a progress bar on stderr.

    Returns
    -------
    Profile

    Raises
    ------
    DisagreementError
        If the answer of a backend, or of a function of yours, is not NumPy's.

    Examples
    --------
    >>> import numpy as np
    >>> import scratchmle as mle
    >>> def mine(beta, X, y):
    ...     return np.sum(y * (X @ beta) - np.logaddexp(0, X @ beta))
    >>> report = mle.profile("logistic", functions=mine, rows=1000, progress=False)
    >>> (ladder,) = report.ladders
    >>> ladder.work, "mine" in [rung.name for rung in ladder.rungs]
    ('log-likelihood', True)
    """
    from tqdm import tqdm

    start = time.perf_counter()
    own = {} if functions is None else read_functions(functions)
    names = read_models(models, all, bool(own))
    lengths, widths = read_sizes(LADDER_ROWS if rows is None else rows, columns)
    check_number("python_seconds", python_seconds, zero=True)
    check_flag("progress", progress)
    is_chosen = all or models is not None or rows is not None
    tasks = is_chosen and not own if tasks is None else tasks
    check_flag("tasks", tasks)
    if plot is not None:
        check_plot(plot, len(widths) * len(sizes_up_to(lengths, widths[0])))
    if json is not None:
        check_output("json", json)
    report = Profile(this_machine(), float(python_seconds))

    fitted = names if tasks or not own else []
    task_rows = read_sizes(TASK_ROWS, widths)[0] if tasks and rows is None else lengths
    cases = list(product(widths, task_rows, fitted))  # every model's small one first
    deadline = start + (PATIENCE if tasks or is_chosen else SHORT_PATIENCE)
    in_a_hurry = rows is None and python_seconds <= PYTHON_SECONDS
    steps = 2 * len(names) + len(cases)
    with tqdm(total=steps, disable=not progress, leave=False, unit="step") as bar:
        plans, trial_seconds = {}, {}
        for name in names:
            bar.set_description(f"Checking {name}")
            if name in fitted:
                trial_seconds[name] = trial(name)
            plans[name] = plan_ladders(name, own)
            bar.update()
        for name in names:
            bar.set_description(f"Timing {name}")
            for plan, p in product(plans[name], widths):
                report.ladders += time_ladders(plan, lengths, p, python_seconds)
            bar.update()
        for p, n, name in cases:
            if in_a_hurry and report.timings and time.perf_counter() > deadline:
                report.left_out.append(f"{name} at {n:,} rows")
                continue
            bar.set_description(f"Fitting {name}, {n:,} x {p:,}")
            forecast = SUBJECTS[name].python_forecast(trial_seconds[name], n, p)
            spare = python_seconds - forecast
            report.timings += time_backends(name, n, p, spare, fit_only=not tasks)
            bar.update()
    report.timings.sort(key=lambda timing: names.index(timing.model))

    if json is not None:
        Path(json).write_text(report.to_json(), encoding="utf-8")
    if plot is not None:
        report.plot().savefig(plot)
    return report


def this_machine() -> Machine:
    return Machine(
        system=f"{platform.system()} {platform.machine()}",
        cores=usable_cores(),
        python=platform.python_version(),
        numpy=np.__version__,
        kernels=instruction_set() if instruction_sets() else None,
    )
