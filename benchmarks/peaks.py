"""Small, dirty, simulated problems: does `fit` find the highest peak, or say why not?

    python benchmarks/peaks.py [--problems 1000] [--first 0] [FAMILY ...]

Each likelihood is written again here, and SciPy climbs it from several starts.
docs/peaks.md says what is counted.
"""

import argparse
import json
import warnings
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import optimize, special, stats

import scratchmle as mle
from scratchmle import distributions

FAULTS = ("lower peak", "false error", "false fit")
CLOSE = 1e-4  # heights that differ by less are the same


class Problem(NamedTuple):
    fit: Callable  # scratchmle's
    loglik: Callable  # of a matrix with a column for each point
    starts: list  # each with the unit of each coordinate
    has_maximum: bool | None = None  # None where only the climbs can tell
    is_unbounded: bool = False  # then only regular peaks count


# ---- Dirty data


def size_and_weights(rng):
    n = rng.choice([6, 10, 15, 25, 40, 80])
    kind = rng.integers(5)
    if kind == 0:
        return n, rng.integers(1, 10, n).astype(float)
    return n, rng.lognormal(size=n) if kind == 1 else np.ones(n)


def columns(rng, n, p):
    """X, and a true η. Wild values go in afterwards, like codes for a missing value."""
    while True:
        X = rng.normal(size=(n, p))
        kind = rng.integers(6)
        if kind == 0:
            X = X.round()
        elif kind == 1:
            X[:, -1] = rng.random(n) < 0.3
        elif kind == 2:
            X = rng.standard_t(3, (n, p))
        if np.linalg.matrix_rank(np.c_[np.ones(n), X]) > p:
            break
    eta = rng.choice([-2, 0, 1]) + X @ rng.normal(size=p) * rng.choice([0.3, 1, 2])
    for row in rng.permutation(n)[: rng.choice([0, 0, 1, 1, 2])]:
        X[row, rng.integers(p)] = rng.choice([-1, 1]) * rng.choice([20, 999, 99999999])
    return X, eta.clip(-6, 5)


def dirtied(rng, x, positive=True):
    kind = rng.integers(6)
    if kind == 0:  # rounded
        grain = np.subtract(*np.quantile(x, [0.75, 0.25])) * rng.choice([0.2, 1])
        x = np.ceil(x / grain) * grain
    elif kind == 1:  # ties
        x[: len(x) // 4] = x[-1]
    elif kind == 2:  # one wild value
        x[0] *= rng.choice([30, 1e3, 1e6])
    elif kind == 3:  # two groups
        x[: rng.integers(1, len(x))] += rng.choice([3, 15]) * x.std()
    return np.maximum(x, 1e-9) if positive else x


def is_separated(M):
    """Whether some d has Md ≥ 0 and Md ≠ 0, by trying every edge of that cone.

    M has two or three columns, so an edge is at right angles to one or two rows.
    """
    M = np.unique(M, axis=0).astype(np.longdouble)
    if M.shape[1] == 2:
        edges = M[:, ::-1] * [1, -1]
        sizes = np.abs(edges)
    else:
        a, b = (M[rows] for rows in np.triu_indices(len(M), 1))
        plus, minus = (
            a[:, [1, 2, 0]] * b[:, [2, 0, 1]],
            a[:, [2, 0, 1]] * b[:, [1, 2, 0]],
        )
        edges, sizes = plus - minus, np.abs(plus) + np.abs(minus)
    margins, noise = edges @ M.T, 1e-17 * (sizes @ np.abs(M).T)
    return bool(((margins > noise).any(axis=1) != (margins < -noise).any(axis=1)).any())


# ---- Regressions


def starts_for(rng, designs, count, shared=0):
    """Half measure a slope against the typical x, and half against the largest."""
    largest = np.concatenate(
        [*(np.abs(Z).max(axis=0) for Z in designs), np.ones(shared)]
    )
    starts = []
    for i in range(count):
        unit = 1 / largest if i % 2 else np.ones(len(largest))
        starts.append((rng.normal(size=len(unit)) * (i // 2) / 2, unit))
    return starts


def binary(rng, kind):
    n, w = size_and_weights(rng)
    X, eta = columns(rng, n, rng.integers(1, 5 if kind == "firth" else 3))
    y = rng.random(n) < special.expit(2 * eta)
    if y.all() or not y.any():
        y[0] = ~y[0]
    Z = np.c_[np.ones(n), X]
    M = Z * np.where(y, 1, -1)[:, None]
    if kind == "firth":

        def penalised(b):
            variances = w[:, None] * special.expit(M @ b) * special.expit(-M @ b)
            R = np.linalg.qr(np.sqrt(variances.T)[:, :, None] * Z, mode="r")
            half_log_det = np.log(np.abs(R.diagonal(axis1=1, axis2=2))).sum(axis=1)
            return w @ special.log_expit(M @ b) + half_log_det

        fit = partial(mle.LogisticRegression(firth=True).fit, X, y, w)
        return Problem(fit, penalised, starts_for(rng, [Z], 8), True)
    model, log_cdf = {
        "logistic": (mle.LogisticRegression, special.log_expit),
        "probit": (mle.ProbitRegression, special.log_ndtr),
    }[kind]
    fit, starts = partial(model().fit, X, y, w), starts_for(rng, [Z], 2)
    return Problem(fit, lambda b: w @ log_cdf(M @ b), starts, not is_separated(M))


def multinomial(rng):
    n, w = size_and_weights(rng)
    X, eta = columns(rng, n, 1)
    y = np.argmax(np.outer(eta, [0, 2, -2]) + rng.gumbel(size=(n, 3)), axis=1)
    for missing in range(3):
        if missing not in y:
            y[np.argmax(y == np.bincount(y).argmax())] = missing
    Z = np.c_[np.ones(n), X]

    def loglik(b):
        scores = np.array([0 * (Z @ b[:2]), Z @ b[:2], Z @ b[2:]])
        return w @ (scores[y, np.arange(n)] - np.logaddexp.reduce(scores))

    # With one column, separation cuts some class off from the other two.
    cut = any(is_separated(Z * np.where(y == k, 1, -1)[:, None]) for k in range(3))
    fit = partial(mle.LogisticRegression().fit, X, y, w)
    return Problem(fit, loglik, starts_for(rng, [Z, Z], 2), not cut)


def log_poisson(y, eta):
    return y * eta - np.exp(eta) - special.gammaln(y + 1)


def log_negative_binomial(y, eta, log_size):
    log_size = np.minimum(log_size, 14)  # further out, log Γ has too few digits
    size, odds = np.exp(log_size), eta - log_size
    ways = special.gammaln(y + size) - special.gammaln(size) - special.gammaln(y + 1)
    return ways + y * special.log_expit(odds) + size * special.log_expit(-odds)


def log_inflated(y, eta, gamma):
    counted = special.log_expit(-gamma) + log_poisson(y, eta)
    return np.where(y == 0, np.logaddexp(special.log_expit(gamma), counted), counted)


def counts(rng, kind):
    n, w = size_and_weights(rng)
    X, eta = columns(rng, n, rng.integers(1, 3))
    spread = rng.gamma(2, 0.5, n) if rng.random() < 0.5 else 1
    y = rng.poisson(np.exp(eta) * spread) * (rng.random(n) > rng.choice([0, 0.3, 0.5]))
    y[0] += not y.any()
    Z, Y = np.c_[np.ones(n), X], y[:, None]
    k, exists = Z.shape[1], not is_separated(np.r_[-Z, Z[y > 0]])
    if kind == "poisson":
        model, starts = mle.PoissonRegression(), starts_for(rng, [Z], 2)
    elif kind == "negative-binomial":
        model, starts = mle.NegativeBinomialRegression(), starts_for(rng, [Z], 6, 1)
    else:
        G = Z[:, : 2 if kind == "zero-inflated-slope" else 1]
        model = mle.ZeroInflatedPoissonRegression(
            inflate=[0] * (G.shape[1] - 1) or None
        )
        starts, exists = starts_for(rng, [Z, G], 8), None if exists else False

    def loglik(b):
        if kind == "poisson":
            return w @ log_poisson(Y, Z @ b)
        if kind == "negative-binomial":
            return w @ log_negative_binomial(Y, Z @ b[:k], b[k])
        return w @ log_inflated(Y, Z @ b[:k], G @ b[k:])

    return Problem(partial(model.fit, X, y, w), loglik, starts, exists)


def events(rng, n):
    event = rng.random(n) < rng.choice([1, 1, 0.7, 0.2])
    event[rng.integers(n)] = True
    return event


def log_weibull(log_t, event, log_scale, log_shape):
    z = np.exp(log_shape) * (log_t - log_scale)
    return event * (log_shape + z - log_t) - np.exp(z)


def weibull_regression(rng):
    n, w = size_and_weights(rng)
    X, eta = columns(rng, n, 1)
    t = dirtied(rng, np.exp(eta) * rng.weibull(rng.choice([0.5, 1, 4]), n))
    event, Z, logs = events(rng, n), np.c_[np.ones(n), X], np.log(t)[:, None]
    M = np.c_[Z, -logs]  # ℓ is concave in (kβ, k)
    return Problem(
        partial(mle.WeibullRegression().fit, X, t, w, event=event),
        lambda b: w @ log_weibull(logs, event[:, None], Z @ b[:2], b[2]),
        starts_for(rng, [Z], 2, 1),
        not is_separated(np.r_[M, -M[event], [[0, 0, 1]]]),
    )


# ---- Distributions, with positive parameters in logs


def around(rng, centre, count):
    unit = np.ones(len(centre))
    return [(centre + rng.normal(size=len(unit)) * i / 3, unit) for i in range(count)]


def student_t(rng):
    n, w = size_and_weights(rng)
    x = dirtied(rng, rng.standard_t(rng.choice([1, 3, 30]), n), positive=False)
    spread = np.median(np.abs(x - np.median(x))) or x.std()

    def loglik(b):
        df = np.exp(np.minimum(b[2], 14))
        z = (x[:, None] - b[0]) / np.exp(b[1])
        front = -special.betaln(df / 2, 0.5) - np.log(df) / 2 - b[1]
        return w @ (front - (df + 1) / 2 * np.log1p(z * z / df))

    points = [(x.mean(), x.std(), 30), (np.median(x), spread, 4)]
    points += [(loc, spread * rng.lognormal(-1), 1) for loc in rng.choice(x, 5)]
    starts = [
        (np.array([loc / s, np.log(s), np.log(df)]), np.array([s, 1, 1]))
        for loc, s, df in points
    ]
    fit = partial(distributions.StudentT().fit, x, sample_weight=w)
    return Problem(fit, loglik, starts, is_unbounded=True)


def lifetimes(rng, kind):
    n, w = size_and_weights(rng)
    x = stats.burr12.rvs(*rng.choice([0.7, 2, 5], 2), size=n, random_state=rng)
    x, event = dirtied(rng, x), events(rng, n)
    logs, ended, middle = np.log(x)[:, None], event[:, None], np.log(np.median(x))

    def burr(b):
        z = np.exp(b[0]) * (logs - b[2])
        log_hazard = b[0] + b[1] - logs + special.log_expit(z)
        return w @ (ended * log_hazard + np.exp(b[1]) * special.log_expit(-z))

    def gamma(b):
        k, z = np.exp(b[0]), np.exp(logs - b[1])
        density = k * (logs - b[1]) - z - logs - special.gammaln(k)
        return w @ np.where(ended, density, np.log(special.gammaincc(k, z)))

    def weibull(b):
        return w @ log_weibull(logs, ended, b[1], b[0])

    family, loglik, starts = {
        "burr": (distributions.BurrXII, burr, around(rng, [0, 0, middle], 6)),
        "gamma": (distributions.Gamma, gamma, around(rng, [0, np.log(x.mean())], 2)),
        "weibull": (distributions.Weibull, weibull, around(rng, [0, logs.max()], 2)),
    }[kind]
    exists = bool(x[event].min() < x.max())
    fit = partial(family().fit, x, sample_weight=w, event=event)
    return Problem(fit, loglik, starts, None if exists and kind == "burr" else exists)


def beta(rng):
    n, w = size_and_weights(rng)
    odds = dirtied(
        rng, np.divide(*rng.gamma(rng.choice([0.5, 2, 50], 2), size=(n, 2)).T)
    )
    x = np.minimum(odds / (1 + odds), 1 - 1e-12)

    def loglik(b):
        a, c = np.exp(b)
        powers = (a - 1) * (w @ np.log(x)) + (c - 1) * (w @ np.log1p(-x))
        return powers - w.sum() * special.betaln(a, c)

    fit = partial(distributions.Beta().fit, x, sample_weight=w)
    return Problem(fit, loglik, around(rng, [0, 0], 2), bool(np.ptp(x)))


def noncentral(rng):
    n, w = size_and_weights(rng)
    x = rng.noncentral_chisquare(rng.choice([1, 4, 20]), rng.choice([0, 3, 30]), n)
    x = dirtied(rng, x)[:, None]

    def loglik(b):
        order, nc = np.exp(b[0]) / 2 - 1, np.exp(b[1])
        bessel = np.log(special.ive(order, np.sqrt(nc * x)))
        gap = np.sqrt(x) - np.sqrt(nc)
        return w @ (order / 2 * np.log(x / nc) - gap**2 / 2 + bessel - np.log(2))

    fit = partial(distributions.NoncentralChiSquare().fit, x[:, 0], sample_weight=w)
    return Problem(fit, loglik, around(rng, np.log([np.median(x) / 2] * 2), 3), True)


def count_sample(rng, kind):
    n, w = size_and_weights(rng)
    x = rng.poisson(rng.choice([0.3, 3, 50]) * rng.gamma(8, 1 / 8, n))
    x = x * (rng.random(n) > rng.choice([0, 0.4]))
    x[0] += rng.choice([1, 1, 999, 999999])
    family, row = {
        "negative-binomial": (distributions.NegativeBinomial, log_negative_binomial),
        "zero-inflated": (distributions.ZeroInflatedPoisson, log_inflated),
    }[kind]
    fit = partial(family().fit, x, sample_weight=w)
    starts = around(rng, [np.log(x.mean()), 0], 2)
    return Problem(fit, lambda b: w @ row(x[:, None], *b), starts, True)


FAMILIES = {
    "zero-inflated": partial(counts, kind="zero-inflated"),
    "zero-inflated-slope": partial(counts, kind="zero-inflated-slope"),
    "negative-binomial": partial(counts, kind="negative-binomial"),
    "firth": partial(binary, kind="firth"),
    "student-t": student_t,
    "burr": partial(lifetimes, kind="burr"),
    "logistic": partial(binary, kind="logistic"),
    "probit": partial(binary, kind="probit"),
    "multinomial": multinomial,
    "poisson": partial(counts, kind="poisson"),
    "weibull-regression": weibull_regression,
    "gamma": partial(lifetimes, kind="gamma"),
    "weibull": partial(lifetimes, kind="weibull"),
    "beta": beta,
    "noncentral-chi-square": noncentral,
    "negative-binomial-sample": partial(count_sample, kind="negative-binomial"),
    "zero-inflated-sample": partial(count_sample, kind="zero-inflated"),
}


# ---- The reference, and the verdict


def reference(problem):
    """The greatest height that SciPy reaches, and that of its highest regular peak."""
    highest = regular = -np.inf
    for start, unit in problem.starts if problem.has_maximum is not False else ():
        k = len(start)
        nudges = 1e-6 * np.c_[np.zeros(k), np.eye(k), -np.eye(k)]

        def cost(u, unit=unit, nudges=nudges, k=k):
            values = -problem.loglik(unit[:, None] * (u[:, None] + nudges))
            if not np.isfinite(values).all():
                return 1e20, np.zeros(k)
            return values[0], (values[1 : k + 1] - values[k + 1 :]) / 2e-6

        options = {"ftol": 1e-12, "maxfun": 120}
        end = optimize.minimize(
            cost, start, jac=True, method="L-BFGS-B", options=options
        )
        highest = max(highest, -end.fun)
        if problem.has_maximum is None and -end.fun > regular:
            bend = np.array(
                [cost(end.x + h)[1] - cost(end.x - h)[1] for h in np.eye(k) / 1e3]
            )
            bend, slope = (bend + bend.T) * 250, end.jac
            if problem.is_unbounded and end.x[2] > 9:  # t at its normal limit
                if cost(np.append(end.x[:2], 8))[0] < cost(np.append(end.x[:2], 9))[0]:
                    continue  # ℓ rises away from it
                bend, slope = bend[:2, :2], slope[:2]
            if np.abs(bend).max() < 1e15 and np.linalg.eigvalsh(bend)[0] > 1e-3:
                step = np.linalg.solve(bend, slope)
                regular = -end.fun if np.abs(step).max() < 1e-3 else regular
    return float(highest), float(regular)


def verdict(problem, highest, regular):
    """One of FAULTS, or else "fit" or "no maximum"."""
    try:
        height = problem.fit().result_.trace.loglik[-1]  # with Firth's penalty
    except mle.NoMaximumError as error:
        if problem.has_maximum is not None:
            return "false error" if problem.has_maximum else "no maximum"
        reached = -np.inf
        if error.limit is not None:
            reached = error.limit.result_.loglik
        elif error.trace is not None and not problem.is_unbounded:
            reached = np.nanmax(error.trace.loglik)
        is_top = problem.is_unbounded or regular > highest - CLOSE
        return "false error" if is_top and regular > reached + CLOSE else "no maximum"
    except (mle.FitError, ValueError):  # any other cause is a wrong one
        return "false error"
    if problem.has_maximum is False:
        return "false fit"
    close = CLOSE + 1e-9 * abs(height)
    if regular > height + close:
        return "lower peak"
    if highest > height + close and not problem.is_unbounded:
        return "lower peak" if problem.has_maximum else "false fit"
    return "fit"


@np.errstate(all="ignore")
def search(family, seeds, known=None):
    """Each seed's verdict. `known` keeps SciPy's heights, for another run."""
    known, verdicts = {} if known is None else known, {}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", mle.BoundaryWarning)
        for seed in seeds:
            problem = FAMILIES[family](np.random.default_rng(seed))
            # ℓ here is Σwᵢℓᵢ, whether or not the weights are whole numbers.
            problem.fit.func.__self__.set_params(weighting="frequency")
            if str(seed) not in known:
                known[str(seed)] = reference(problem)
            verdicts[seed] = verdict(problem, *known[str(seed)])
    return verdicts


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("families", nargs="*", help=", ".join(FAMILIES))
    parser.add_argument("--problems", type=int, default=1000, help="for each family")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--keep", type=Path, help="a folder for SciPy's heights")
    args = parser.parse_args()
    print(
        "Family | Problems | No maximum | Lower peak | False error | False fit | Seeds"
    )
    for family in args.families or FAMILIES:
        file = args.keep / f"{family}.json" if args.keep else None
        known = json.loads(file.read_text()) if file and file.exists() else {}
        verdicts = search(family, range(args.first, args.first + args.problems), known)
        if file:
            file.parent.mkdir(exist_ok=True)
            file.write_text(json.dumps(known))
        tally = Counter(verdicts.values())
        faulty = [seed for seed, found in verdicts.items() if found in FAULTS]
        row = [tally[found] for found in ("no maximum", *FAULTS)]
        print(family, len(verdicts), *row, faulty[:12], sep=" | ", flush=True)


if __name__ == "__main__":
    main()
