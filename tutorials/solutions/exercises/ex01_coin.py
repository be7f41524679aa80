"""Exercise 1. A coin's likelihood

Read first: 01_likelihood.py

Over these exercises you build a small library of your own, and each uses the earlier
ones. Put your code in place of each `raise` line, and run

    scratchmle check

Arrays arrive as NumPy arrays of floats. They belong to the caller, so leave them as
they are, and return new ones.
"""

import numpy as np

import scratchmle as mle
from scratchmle.course.real_data import compare, load


def coin_loglik(p, tosses):
    """The log-likelihood of p, the chance of heads, for 0 < p < 1.

    `tosses` holds 1 for heads and 0 for tails. With h heads and t tails,

        ℓ(p) = h log p + t log(1 − p)
    """
    heads = np.sum(tosses)
    tails = len(tosses) - heads
    return heads * np.log(p) + tails * np.log(1 - p)


def grid_search(f, candidates):
    """The one of `candidates` at which the function f is highest.

    This is your first optimiser: try everything. `candidates` may be a list of anything
    that f takes. Give f one of them at a time.
    """
    return max(candidates, key=f)


def coin_mle(tosses):
    """The most likely p, by calculus: solve ℓ′(p) = h/p − t/(1 − p) = 0."""
    return np.sum(tosses) / len(tosses)  # p̂ = h/(h + t)


# Given: your code on real data. `scratchmle check 1` runs it once the rest passes.
def on_real_data():
    malignant = load("breast_cancer")["malignant"]
    grid = np.linspace(0.001, 0.999, 999)
    searched = grid_search(lambda p: coin_loglik(p, malignant), grid)
    p = coin_mle(malignant)

    library = mle.distributions.Bernoulli().fit(malignant).result_
    compare(
        "What share of 569 breast tumours is malignant?",
        ("p, on a grid of thousandths", searched, library.params[0]),
        ("p, by calculus", p, library.params[0]),
        ("log-likelihood", coin_loglik(p, malignant), library.loglik),
    )


if __name__ == "__main__":
    on_real_data()
