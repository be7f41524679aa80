"""Simulated lifetimes, watched in each of the ways that lose some of them."""

import numpy as np
from simulated import SLOPES, columns

import scratchmle as mle

WAYS = ["right", "visits", "one look", "late", "mixed"]


def watch(t, way, rng, typical=1.5):
    """(the rows that are seen at all, their y, and their event, upper or entry)"""
    n = len(t)
    entry = typical * rng.random(n) * (rng.random(n) < 0.7) * (way in ("late", "mixed"))
    stop, gap = (
        entry + rng.exponential(3 * typical, n),
        typical * rng.uniform(0.2, 1, n),
    )
    visit = entry + np.floor((t - entry) / gap) * gap
    if way in ("right", "late"):
        y, more = np.minimum(t, stop), {"event": 1.0 * (t <= stop)}
    elif way == "one look":
        look = typical * rng.lognormal(0, 0.7, n)
        y, more = (
            np.where(t > look, look, 0),
            {"upper": np.where(t > look, np.inf, look)},
        )
    else:
        is_exact = (rng.random(n) < 0.3) & (way == "mixed")
        y, upper = np.where(is_exact, t, [visit, visit + gap])
        is_lost = (upper > stop) & (way == "mixed")
        y = np.where(
            is_lost,
            np.where(is_exact, stop, np.minimum(y, stop - (stop - entry) % gap)),
            y,
        )
        more = {"upper": np.where(is_lost, np.inf, upper)}
    if way in ("late", "mixed"):
        y, more["entry"] = np.maximum(y, entry), entry
    seen = t > entry
    return seen, y[seen], {name: values[seen] for name, values in more.items()}


MODELS = {
    "weibull": (mle.WeibullRegression, [*SLOPES, 1.6]),
    "lognormal": (mle.LogNormalRegression, [*SLOPES, 0.8]),
    "tobit": (mle.TobitRegression, [*SLOPES, 0.8]),
}
CASES = [f"{model}, {way}" for model in ("weibull", "lognormal") for way in WAYS]
CASES += ["tobit, low", "tobit, both"]


def censored(case, seed=0, n=300):
    """(a maker of the model, X, y, and the other vectors)"""
    name, way = case.split(", ")
    rng, (model, params) = np.random.default_rng(seed), MODELS[name]
    X = columns(rng, n, 3)

    def make(**options):
        return model(**({"high": 1.25} if way == "both" else {}), **options)

    y = make().sample(X, params=params, seed=rng)
    if name == "tobit":
        return make, X, y, {}
    seen, y, more = watch(y, way, rng)
    return make, X[seen], y, more


def truth(case):
    return np.array(MODELS[case.split(", ")[0]][1])
