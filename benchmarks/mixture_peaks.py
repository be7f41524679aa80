"""Does GaussianMixture find the best regular peak, on small and dirty problems?

    python benchmarks/mixture_peaks.py --problems 300

Each problem is simulated from its seed. The reference is scikit-learn's EM, with no floor
on the variances, from 40 starts of four kinds. This script has its own test of whether a
peak is regular, written from the rule in docs/mixtures.md.
"""

import argparse
import warnings
from collections import Counter
from contextlib import suppress

import numpy as np
from scipy import linalg, stats
from sklearn import mixture

import scratchmle as mle

STARTS = ["kmeans", "k-means++", "random_from_data", "random"] * 10
DIRT = ["none", "rounded", "ties", "outlier", "heavy tails", "too many components"]


def problem(seed):
    """(X, the number of components to fit, what is wrong with it)."""
    rng = np.random.default_rng(seed)
    d, K = rng.choice([1, 1, 2, 2, 3]), rng.choice([2, 2, 3, 4])
    n, dirt = int(K * (d + 1) * 10 ** rng.uniform(0.6, 1.5)), DIRT[seed % len(DIRT)]
    labels = rng.choice(K, n, p=rng.dirichlet(np.full(K, 4)))
    means = rng.normal(size=(K, d)) * rng.uniform(1, 5)
    roots = (np.eye(d) + 0.4 * rng.normal(size=(K, d, d))) * rng.lognormal(
        0, 0.4, (K, 1, 1)
    )
    z = rng.standard_t(3, (n, d)) if dirt == "heavy tails" else rng.normal(size=(n, d))
    X = means[labels] + np.einsum("iab,ib->ia", roots[labels], z)
    if dirt == "rounded":
        X = np.round(X * rng.choice([1, 2, 4]))
    elif dirt == "ties":
        X[: n // 8 + 1] = X[0]
    elif dirt == "outlier":
        X[0] += 10 ** rng.uniform(1, 3) * rng.normal(size=d)
    return X, int(K + (dirt == "too many components") * rng.integers(1, 3)), dirt


def is_regular(Z, weights, means, covariances):
    """Z has standard deviations of 1."""
    d = Z.shape[1]
    if min(np.linalg.eigvalsh(covariances).min(), weights.min()) < 1e-13:
        return False
    squares = np.array(
        [
            np.sum((Z - mean) * np.linalg.solve(covariance, (Z - mean).T).T, axis=1)
            for mean, covariance in zip(means, covariances, strict=True)
        ]
    )
    joint = np.log(weights) - np.linalg.slogdet(covariances)[1] / 2 - squares.T / 2
    shares = np.exp(joint - np.logaddexp.reduce(joint, axis=1, keepdims=True))
    for k, j in np.ndindex(len(weights), len(weights)):
        rows = shares[:, k] > 0.5
        if k != j and np.ptp(joint[:, k] - joint[:, j]) < 0.1:  # twins: a ridge
            return False
        axes = linalg.eigvalsh(covariances[k], covariances[j])
        upright = linalg.eigvalsh(covariances[k], np.diag(covariances[j].diagonal()))
        is_flat = max(axes[0] / axes[-1], upright[0] / upright[-1]) < 0.03**2
        is_inside = not rows.any() or squares[j, rows].min() < stats.chi2.ppf(0.999, d)
        is_inside = is_inside and weights[j] >= 2 * weights[k]
        if rows.sum() < 3 * (d + 1) and axes[0] < 0.1**2 and (is_inside or is_flat):
            return False
    return True


def reference_fits(Z, K):
    fits = []
    for seed, kind in enumerate(STARTS):
        # Two kinds start each component on one row, so the first step needs a floor.
        fit = mixture.GaussianMixture(
            K, init_params=kind, random_state=seed, warm_start=True, max_iter=1
        )
        with suppress(ValueError):  # a covariance became singular
            fit.fit(Z).set_params(reg_covar=0, tol=1e-5, max_iter=200).fit(Z)
            fits.append(fit)
    return sorted(fits, key=lambda fit: -fit.lower_bound_)


def higher_regular_peak(Z, fits, height):
    """The ℓ of a regular peak of scikit-learn's above this height, if there is one."""
    for fit in fits:
        if fit.lower_bound_ * len(Z) < height - 0.1:
            break
        with suppress(ValueError):
            fit.set_params(tol=1e-11, max_iter=3000).fit(Z)
            found = fit.weights_, fit.means_, fit.covariances_
            if fit.converged_ and is_regular(Z, *found):
                return fit.score(Z) * len(Z)
    return -np.inf


def verdict(seed, reference_fits=reference_fits):
    X, K, _ = problem(seed)
    centre, sd = X.mean(axis=0), X.std(axis=0)
    Z = (X - centre) / sd
    try:
        ours = mle.distributions.GaussianMixture(K).fit(X)
    except mle.NoMaximumError:
        theirs = higher_regular_peak(Z, reference_fits(Z, K), -np.inf)
        return "no regular peak" if theirs == -np.inf else "false error"
    found = (
        ours.weights_,
        (ours.means_ - centre) / sd,
        ours.covariances_ / sd / sd[:, None],
    )
    if not is_regular(Z, *found):
        return "collapsed fit"
    height = ours.result_.loglik + len(X) * np.log(sd).sum()
    theirs = higher_regular_peak(Z, reference_fits(Z, K), height)
    if abs(theirs - height) <= 1e-4:
        return "same peak"
    return "lower peak" if theirs > height else "higher peak"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--problems", type=int, default=300)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    options = parser.parse_args()
    warnings.filterwarnings("ignore", module="sklearn")
    counts = {dirt: Counter() for dirt in DIRT}
    for seed in range(options.first, options.first + options.problems):
        outcome, dirt = verdict(seed), problem(seed)[2]
        counts[dirt][outcome] += 1
        if outcome in ("lower peak", "false error", "collapsed fit"):
            print(f"seed {seed} ({dirt}): {outcome}", flush=True)
    for dirt, count in [*counts.items(), ("all", sum(counts.values(), Counter()))]:
        print(f"{dirt}: {dict(sorted(count.items()))}")


if __name__ == "__main__":
    main()
