"""The data's own distribution, by Kaplan and Meier, and a fit's to set beside it."""

import numpy as np

from ..base.errors import InputError
from ..base.types import Vector
from ..distributions.base import Distribution
from ..distributions.sample import Sample


def empirical(sample: Sample) -> tuple[Vector, Vector]:
    """Each distinct value that was observed, and its share of the probability.

    This is Kaplan and Meier's estimate, in which a censored row passes its share on to
    the rows that outlast it. With none censored, it is each value's share of the weight.
    A row that entered late is at risk only from then on, so the shares are among those
    who last until the first entry.
    """
    weights = np.ones(len(sample.x)) if sample.weights is None else sample.weights
    values, place = np.unique(sample.x[sample.is_exact], return_inverse=True)
    ended = np.bincount(place, weights[sample.is_exact])
    at_risk = _weight_from(values, sample.x, weights)
    if sample.entry is not None:
        at_risk -= _weight_from(values, _entries(sample), weights)
    hazard = np.minimum(ended / at_risk, 1)
    survival_before = np.cumprod(np.r_[1, 1 - hazard[:-1]])  # S = Π (1 − hazard)
    return values, survival_before * hazard


def _weight_from(values: Vector, times: Vector, weights: Vector) -> Vector:
    """For each value, the weight of the rows whose time is at least that."""
    order = np.argsort(times)
    from_each = np.append(weights[order][::-1].cumsum()[::-1], 0)
    return from_each[np.searchsorted(times[order], values)]


def _entries(sample: Sample) -> Vector:
    """A row that ended just as it entered was at risk a moment earlier."""
    entry = np.zeros(len(sample.x)) if sample.entry is None else sample.entry
    is_at_once = sample.is_exact & (entry == sample.x)
    return np.where(is_at_once, np.nextafter(entry, -1), entry)


def first_entry(sample: Sample) -> float:
    """The age from which the rows say anything; −∞ if that is the very start."""
    if sample.entry is None:
        return -np.inf
    return float(sample.entry[_entries(sample) < sample.x].min()) or -np.inf


def log_survival_at(fit: Distribution, age: float) -> float:
    if age == -np.inf:
        return 0.0
    with np.errstate(all="ignore"):
        return float(fit.log_survival(np.array([age]), *fit.values()).loglik[0])


def quantiles_from(fit: Distribution, shares: Vector, start: float) -> Vector:
    """Among those who last until `start`. By bisection, since 1 − S(start) may round to 1."""
    if start == -np.inf:
        return fit.ppf(shares)
    goal = log_survival_at(fit, start) + np.log1p(-shares)
    low, high = np.full(len(shares), np.log(start)), np.full(len(shares), 700.0)
    with np.errstate(all="ignore"):
        for _ in range(60):
            middle = (low + high) / 2
            is_early = fit.log_survival(np.exp(middle), *fit.values()).loglik > goal
            low, high = (
                np.where(is_early, middle, low),
                np.where(is_early, high, middle),
            )
    return np.exp(high)


def drawable(sample: Sample) -> Sample:
    """The sample, if it has a Kaplan-Meier estimate."""
    if sample.has_intervals and sample.x.any():
        sample = sample.take(
            (sample.x > 0) | (sample.upper < np.inf)
        )  # (0, ∞) is no news
    if sample.has_intervals:
        raise InputError(
            "Kaplan and Meier's estimate needs to know the order in which the rows ended, "
            "and a row that is left-censored or in an interval has no place in it. To "
            "judge the family, rank several with compare."
        )
    if sample.events == 0:
        raise InputError("Every row is censored, so there is no value to draw.")
    if sample.entry is not None:
        _check_always_watched(sample)
    return sample


def _check_always_watched(sample: Sample) -> None:
    """Across a stretch with nobody at risk, the data cannot say how many ended."""
    entry = _entries(sample)
    watched = np.flatnonzero(entry < sample.x)
    watched = watched[np.argsort(entry[watched])]
    reach = np.maximum.accumulate(sample.x[watched])[:-1]
    starts = entry[watched][1:]
    # Nor can it go on once every row at risk has ended, whoever enters just then.
    has_gap = (starts > reach) | (
        (starts == reach)
        & ~np.isin(reach, sample.x[watched][~sample.is_exact[watched]])
    )
    if (has_gap := has_gap & (starts < sample.x[sample.is_exact].max())).any():
        raise InputError(
            f"No row is at risk just after {reach[has_gap][-1]:g}, so Kaplan and Meier's "
            "estimate cannot go on from there. Fit and draw the rows whose entry is at "
            f"least {starts[has_gap][-1]:g}."
        )


def described(sample: Sample, start: float) -> str:
    if sample.is_complete:
        return ""
    return " (Kaplan-Meier)" if start < 0 else f" (Kaplan-Meier, from {start:g} on)"
