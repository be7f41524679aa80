"""Refitting a model to many data sets, and counting those with no maximum."""

import warnings
from collections import Counter
from collections.abc import Callable
from dataclasses import fields, replace
from typing import Any

import numpy as np

from ..base.errors import BoundaryWarning, FitError, SingleClassError
from ..base.options import check_count


def refit_many(
    model: Any,
    names: list[str],
    draw: Callable[[np.random.Generator], tuple[tuple, dict]],
    keep: Callable[[Any, tuple, dict], Any],
    count: int,
    seed: Any,
    progress: bool,
) -> tuple[list[Any], Counter[str]]:
    """What `keep` takes from each fit to `draw`'s data, and the failures by cause."""
    from tqdm import tqdm

    check_count("The number of replicates", count, at_least=2)
    options = {option.name for option in fields(model)}
    quiet = replace(
        model,
        **{k: v for k, v in [("verbose", False), ("n_steps", None)] if k in options},
    )
    rng, kept, failures = np.random.default_rng(seed), [], Counter[str]()
    with warnings.catch_warnings(action="ignore", category=BoundaryWarning):
        for _ in tqdm(range(count), "refitting", disable=not progress, leave=False):
            data, more = draw(rng)
            try:
                fitted = quiet.fit(*data, **more)
                if len(fitted.result_.names) != len(names):
                    raise SingleClassError("A class is missing.")
            except (FitError, SingleClassError) as error:
                failures[type(error).__name__] += 1
            else:
                kept.append(keep(fitted, data, more))
    if len(kept) < 2:
        raise FitError(
            f"Only {len(kept)} replicates had a maximum. {failure_note(failures, count)}"
        )
    return kept, failures


def failure_note(failures: Counter[str], count: int) -> str:
    if not failures:
        return f"All {count:,} replicates had a maximum."
    causes = ", ".join(f"{name}: {times:,}" for name, times in failures.most_common())
    return (
        f"{failures.total():,} of {count:,} replicates had no maximum ({causes}). "
        "They are left out, so these figures understate the spread."
    )
